package features

import (
	"math"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

type columnKind uint8

const (
	// textColumn is compared by its words and character n-grams.
	textColumn columnKind = iota
	// numberColumn is compared by magnitude.
	numberColumn
	// linkColumn is a URL or an image's path, which only counts when two are the same.
	linkColumn
)

type column struct {
	kind  columnKind
	cells []string
	// numbers is NaN where a cell holds none, and distinct lists the values in ascending order.
	numbers, distinct []float64
}

// minKindFraction is the fraction of its non-empty cells that determines a column's kind. It tolerates a few invalid cells.
const minKindFraction = 0.9

// selectInformativeColumns classifies the columns, and drops those that are constant or are identifiers.
func selectInformativeColumns(cells [][]string) []column {
	var columns []column
	for _, c := range cells {
		if col, ok := classifyColumn(c); ok {
			columns = append(columns, col)
		}
	}
	return columns
}

func classifyColumn(cells []string) (col column, isInformative bool) {
	col.cells = cells
	switch {
	case !slices.ContainsFunc(cells, func(cell string) bool { return cell != cells[0] }):
		return col, false
	case isMostly(cells, func(cell string) bool { return !math.IsNaN(parseNumber(cell)) }):
		col.kind = numberColumn
		col.numbers = make([]float64, len(cells))
		for i, cell := range cells {
			col.numbers[i] = parseNumber(cell)
		}
		col.distinct = slices.DeleteFunc(slices.Clone(col.numbers), math.IsNaN)
		slices.Sort(col.distinct)
		col.distinct = slices.Clone(slices.Compact(col.distinct))
		return col, len(col.distinct) > 1 && !col.isRowNumber()
	case isMostly(cells, isLink):
		col.kind = linkColumn
		return col, hasDuplicateKey(cells, strings.TrimSpace)
	case isMostly(cells, isCode):
		return col, hasDuplicateKey(cells, func(cell string) string { return strings.Join(SplitWords(cell), "") })
	}
	return col, true
}

// isMostly reports whether minKindFraction of the non-missing cells satisfy predicate. It is false for an empty column.
func isMostly(cells []string, predicate func(cell string) bool) bool {
	filledCount, mismatchCount := 0, 0
	for _, cell := range cells {
		if cell = strings.TrimSpace(cell); cell == "" || isMissing(cell) {
			continue
		}
		filledCount++
		if !predicate(cell) {
			if mismatchCount++; float64(mismatchCount) > (1-minKindFraction)*float64(len(cells)) {
				return false
			}
		}
	}
	return filledCount > 0 && float64(filledCount-mismatchCount) >= minKindFraction*float64(filledCount)
}

// isMissing recognizes the missing-value markers of R, pandas and databases.
func isMissing(cell string) bool {
	return slices.Contains([]string{"NA", "N/A", "n/a", "NaN", "nan", "NULL", "null", "None"}, cell)
}

// parseNumber returns NaN for anything but a number in float32 range, with a decimal point or a decimal comma.
func parseNumber(cell string) float64 {
	v, err := strconv.ParseFloat(strings.Replace(strings.TrimSpace(cell), ",", ".", 1), 64)
	if err != nil || math.Abs(v) > math.MaxFloat32 {
		return math.NaN()
	}
	return v
}

// isRowNumber reports whether the column is a permutation of consecutive numbers.
func (c column) isRowNumber() bool {
	n := len(c.distinct)
	return n == len(c.cells) && c.distinct[n-1]-c.distinct[0] == float64(n-1)
}

func isLink(cell string) bool {
	for _, scheme := range []string{"http://", "https://", "data:"} {
		if strings.HasPrefix(cell, scheme) && !strings.Contains(cell, " ") {
			return true
		}
	}
	imageExtensions := []string{".avif", ".bmp", ".gif", ".heic", ".jpeg", ".jpg", ".png", ".svg", ".tif", ".tiff", ".webp"}
	return slices.Contains(imageExtensions, strings.ToLower(path.Ext(cell)))
}

// isCode is true of serial numbers and UUIDs, but not of e-mail addresses, whose substrings are informative.
func isCode(cell string) bool {
	return !strings.ContainsAny(cell, " @") && strings.ContainsFunc(cell, unicode.IsDigit) &&
		!strings.ContainsFunc(cell, func(r rune) bool { return r > unicode.MaxASCII })
}

// hasDuplicateKey reports whether two cells have the same key, other than an empty one.
func hasDuplicateKey(cells []string, computeKey func(string) string) bool {
	seen := map[string]bool{}
	for _, cell := range cells {
		k := computeKey(cell)
		if seen[k] {
			return true
		}
		seen[k] = k != ""
	}
	return false
}
