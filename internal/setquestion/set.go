// Package setquestion validates and normalizes set questions and their answers, whatever their source.
package setquestion

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/akin/akin/cluster/answer"
)

// CheckSet validates a set question. isPresent reports whether an index is that of an item in the run.
func CheckSet(set *answer.Set, isPresent func(int32) bool, describeItem func(int32) string) error {
	switch itemCount := len(set.Items); {
	case itemCount > answer.MaxSetSize || itemCount == 0 || itemCount == 1 && len(set.Names) == 0:
		return fmt.Errorf("it has %d items, and needs 2 to %d, or 1 with a listed name", itemCount, answer.MaxSetSize)
	case len(set.Names) > MaxNames:
		return fmt.Errorf("it lists %d names, and the limit is %d", len(set.Names), MaxNames)
	case slices.Contains(set.Names, "") || len(slices.Compact(slices.Sorted(slices.Values(set.Names)))) < len(set.Names):
		return errors.New("its names must be distinct and not empty")
	case len(set.Examples) > 0 && len(set.Examples) != len(set.Names):
		return fmt.Errorf("it has examples for %d names, and lists %d", len(set.Examples), len(set.Names))
	}
	for _, item := range slices.Concat(set.Items, slices.Concat(set.Examples...)) {
		if !isPresent(item) {
			return fmt.Errorf("the run has no item %s", describeItem(item))
		}
	}
	if err := checkMembers(set, set.Items, describeItem); err != nil {
		return fmt.Errorf("it %w", err)
	}
	for _, group := range set.Suggestion {
		if err := checkMembers(set, group.Items, describeItem); err != nil {
			return fmt.Errorf("its suggestion %w", err)
		}
	}
	return nil
}

// DescribeIndex names an item in an error where its id is not at hand.
func DescribeIndex(index int32) string { return "of index " + strconv.Itoa(int(index)) }

// CountItemsShown returns the reading cost of a set, or of a pair if set is nil, in tenths of an item.
func CountItemsShown(set *answer.Set) (tenths int64) {
	const itemCost, nameCost = 10, 3
	if set == nil {
		return 2 * itemCost
	}
	return int64(itemCost*len(set.Items) + nameCost*len(set.Names))
}

// RemoveAbsentItems returns an answer on the items that isPresent accepts, without modifying the original. It reports
// false if too few are left to make a question.
func RemoveAbsentItems(a answer.SetAnswer, isPresent func(int32) bool) (answer.SetAnswer, bool) {
	isAbsent := func(item int32) bool { return !isPresent(item) }
	hasAbsent := func(items []int32) bool { return slices.ContainsFunc(items, isAbsent) }
	if !hasAbsent(a.Items) && !slices.ContainsFunc(a.Examples, hasAbsent) {
		return a, true
	}
	filterItems := func(items []int32) []int32 { return slices.DeleteFunc(slices.Clone(items), isAbsent) }
	filterGroups := func(groups []answer.Group) (kept []answer.Group) {
		for _, group := range groups {
			if group.Items = filterItems(group.Items); isInformative(group) {
				kept = append(kept, group)
			}
		}
		return kept
	}
	a.Items, a.Unsure = filterItems(a.Items), filterItems(a.Unsure)
	a.Groups, a.Suggestion, a.Examples = filterGroups(a.Groups), filterGroups(a.Suggestion), slices.Clone(a.Examples)
	for index, members := range a.Examples {
		a.Examples[index] = filterItems(members)
	}
	return a, len(a.Items) > 1 || len(a.Items) == 1 && len(a.Names) > 0
}
