// Package describe chooses the text that stands for an item or a cluster.
package describe

import (
	"cmp"
	"math"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// Separator stands between the values of a caption.
	Separator = " · "

	maxCaptionColumnCount = 3
	// minRelativeScore is the fraction of the best column's score that another needs to be in captions.
	minRelativeScore = 0.4
	columnSampleSize = 1000
	// sufficientLength is the mean length in runes from which a caption takes no further column.
	sufficientLength = 40
)

var titleColumn = regexp.MustCompile(`(?i)name|title|subject|headline`)

// Captioner describes items by their most informative columns.
type Captioner struct {
	// Columns lists the indices of the columns that captions use, in the order in which they appear there.
	Columns []int
	cells   [][]string
}

// NewCaptioner chooses among the named columns, whose cells are indexed by column and then by item.
func NewCaptioner(names []string, cells [][]string) *Captioner {
	c := &Captioner{cells: cells}
	scores, meanLengths := make([]float64, len(cells)), make([]float64, len(cells))
	ranked := make([]int, len(cells))
	for column := range cells {
		ranked[column] = column
		if scores[column], meanLengths[column] = scoreColumn(cells[column]); titleColumn.MatchString(names[column]) {
			scores[column] *= 1.5
		}
	}
	slices.SortStableFunc(ranked, func(a, b int) int { return cmp.Compare(scores[b], scores[a]) })
	totalLength := 0.0
	for _, column := range ranked[:min(len(ranked), maxCaptionColumnCount)] {
		if scores[column] > minRelativeScore*scores[ranked[0]] && totalLength < sufficientLength {
			c.Columns, totalLength = append(c.Columns, column), totalLength+meanLengths[column]
		}
	}
	// A long column would push the others out of a truncated caption, so it comes last.
	slices.SortFunc(c.Columns, func(a, b int) int {
		return cmp.Or(cmp.Compare(max(meanLengths[a], sufficientLength), max(meanLengths[b], sufficientLength)), a-b)
	})
	return c
}

// scoreColumn returns a number from 0 to 1 that is high for a column of filled, varied, readable text.
func scoreColumn(cells []string) (score, meanLength float64) {
	counts := map[string]float64{}
	var sampleSize, filledCount, readability float64
	for _, item := range SampleEvenly(len(cells), columnSampleSize) {
		if sampleSize++; cells[item] != "" {
			counts[cells[item]]++
			filledCount++
			readability += scoreReadability(cells[item])
			meanLength += float64(utf8.RuneCountInString(cells[item]))
		}
	}
	if filledCount == 0 {
		return 0, 0
	}
	// The floor keeps a constant column for items that have no other text.
	entropy := 0.01
	for _, count := range counts {
		entropy -= count / filledCount * math.Log(count/filledCount)
	}
	return readability / sampleSize * entropy / math.Log(filledCount+1), meanLength / filledCount
}

// scoreReadability is 0 for a number, low for a code or an address, and 1 for words.
func scoreReadability(cell string) float64 {
	const maxLength, fullLength = 200, 6
	var letterCount, digitCount, length float64
	for _, r := range Truncate(cell, maxLength) {
		if length++; unicode.IsLetter(r) {
			letterCount++
		} else if unicode.IsDigit(r) {
			digitCount++
		}
	}
	if letterCount == 0 {
		return 0
	}
	score := letterCount / (letterCount + digitCount) * min(1, length/fullLength)
	if !strings.Contains(cell, " ") && (digitCount > 0 || strings.Contains(cell, "://")) {
		score /= 4
	}
	return score
}

// GetCaption joins an item's values in Columns, or if it has none its first value with a letter. It may be empty.
func (c *Captioner) GetCaption(item int32, maxLength int) string {
	var values []string
	for _, column := range c.Columns {
		if cell := c.cells[column][item]; cell != "" {
			values = append(values, Truncate(cell, maxLength))
		}
	}
	for _, cells := range c.cells {
		if values == nil && strings.ContainsFunc(cells[item], unicode.IsLetter) {
			values = append(values, cells[item])
		}
	}
	return Truncate(strings.Join(values, Separator), maxLength)
}

// GetLabel returns an item's caption. If that is empty, it returns id followed by the item's numbers.
func (c *Captioner) GetLabel(item int32, id string, maxLength int) string {
	label := c.GetCaption(item, maxLength)
	if label != "" {
		return label
	}
	label, separator := id, ": "
	for _, cells := range c.cells[:min(len(c.cells), maxLength)] {
		if cells[item] != "" {
			label, separator = label+separator+cells[item], Separator
		}
	}
	return Truncate(label, maxLength)
}

// Truncate cuts text after maxLength runes, and marks the cut with an ellipsis.
func Truncate(text string, maxLength int) string {
	for offset := range text {
		if maxLength--; maxLength < 0 {
			return text[:offset] + "…"
		}
	}
	return text
}

// SampleEvenly returns at most maxCount evenly spaced indices below count.
func SampleEvenly(count, maxCount int) []int32 {
	indices := make([]int32, min(count, maxCount))
	for i := range indices {
		indices[i] = int32(i * count / len(indices))
	}
	return indices
}
