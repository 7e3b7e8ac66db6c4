// Package files reads and writes the files that users give to akin and get from it: items, answers and memberships.
package files

import (
	"fmt"
	"strings"
)

// MaxItems is the most items that a file may hold.
const MaxItems = 5_000_000

// Index numbers the items that a file of answers speaks of.
type Index struct {
	// IDs holds the id of each item, by its number.
	IDs []string
	// SkipUnknown leaves out answers about items that are not in the index, which are otherwise an error.
	SkipUnknown bool

	numbers    map[string]int32
	isGrowable bool
	// byDigits holds 1 more than the number of each id seen that is a small whole number, as a graph's usually are.
	// It is several times faster than the map.
	byDigits []int32
}

// NewIndex returns an index of these items only.
func NewIndex(ids []string) *Index {
	index := &Index{IDs: ids, numbers: make(map[string]int32, len(ids))}
	for number, id := range ids {
		index.numbers[id] = int32(number)
	}
	return index
}

// OpenIndex returns an index that numbers items as it first meets them.
func OpenIndex() *Index {
	return &Index{numbers: map[string]int32{}, isGrowable: true}
}

// Number returns the number of the item with an id, if it has or can be given one.
func (x *Index) Number(id string) (int32, bool) {
	value, small := parseSmallNumber(id)
	if small && value < len(x.byDigits) && x.byDigits[value] > 0 {
		return x.byDigits[value] - 1, true
	}
	number, ok := x.findOrAdd(id)
	if small && ok {
		if value >= len(x.byDigits) {
			x.byDigits = append(x.byDigits, make([]int32, value+1-len(x.byDigits))...)
		}
		x.byDigits[value] = number + 1
	}
	return number, ok
}

// Resolve is like Number, but a fixed index that lacks 2.0 takes it for 2, and the reverse: data frames write a column
// of integers as floats once it has a missing value.
func (x *Index) Resolve(id string) (int32, bool) {
	number, ok := x.Number(id)
	switch {
	case ok || x.isGrowable:
		return number, ok
	case isIntegerAsFloat(id):
		return x.Number(strings.TrimSuffix(id, floatSuffix))
	case isInteger(id):
		return x.Number(id + floatSuffix)
	}
	return 0, false
}

const floatSuffix = ".0"

func isInteger(text string) bool {
	digits := strings.TrimPrefix(text, "-")
	return digits != "" && strings.Trim(digits, "0123456789") == ""
}

func isIntegerAsFloat(text string) bool {
	integer, hasSuffix := strings.CutSuffix(text, floatSuffix)
	return hasSuffix && isInteger(integer)
}

// describeNearDuplicates returns a clause that names two of the texts that differ only in letter case or by ".0", if any.
func describeNearDuplicates(noun string, texts []string) []string {
	firstByKey := map[string]string{}
	for _, text := range texts {
		key := strings.ToLower(text)
		if isIntegerAsFloat(key) {
			key = strings.TrimSuffix(key, floatSuffix)
		}
		if first, exists := firstByKey[key]; exists {
			return []string{fmt.Sprintf("%.40q and %.40q count as different %s", first, text, noun)}
		}
		firstByKey[key] = text
	}
	return nil
}

// parseSmallNumber reads up to six digits. It takes no leading zero, since 007 and 7 are different ids.
func parseSmallNumber(id string) (value int, ok bool) {
	if id == "" || len(id) > 6 || id[0] == '0' {
		return 0, false
	}
	for _, digit := range []byte(id) {
		if digit < '0' || digit > '9' {
			return 0, false
		}
		value = 10*value + int(digit-'0')
	}
	return value, true
}

func (x *Index) findOrAdd(id string) (int32, bool) {
	number, ok := x.numbers[id]
	if ok || !x.isGrowable || len(x.IDs) == MaxItems {
		return number, ok
	}
	id, number = strings.Clone(id), int32(len(x.IDs))
	x.IDs, x.numbers[id] = append(x.IDs, id), number
	return number, true
}
