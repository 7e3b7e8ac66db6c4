package table

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"
)

// peekBytes is how much text the separator is judged by.
const peekBytes = 256 << 10

var separatorNames = map[string]rune{"tab": '\t', `\t`: '\t', "space": ' ', "none": noSeparator}

func parseSeparator(name string) (rune, error) {
	if separator, ok := separatorNames[strings.ToLower(name)]; ok {
		return separator, nil
	}
	separator, size := utf8.DecodeRuneInString(name)
	if size != len(name) || strings.ContainsRune("\"\r\n\x00\ufffd", separator) {
		return 0, fmt.Errorf("the separator %q must be one character, tab, space or none", name)
	}
	return separator, nil
}

func getSeparatorName(separator rune) string {
	for _, name := range []string{"tab", "space", "none"} {
		if separatorNames[name] == separator {
			return name
		}
	}
	return "'" + string(separator) + "'"
}

// chooseSeparator returns the separator of the text that begins with start.
func chooseSeparator(start []byte, extension string, options Options, layout Layout) (rune, error) {
	if options.Separator != "" {
		return parseSeparator(options.Separator)
	}
	firstLine, _, _ := bytes.Cut(start, []byte("\n"))
	if declared, ok := strings.CutPrefix(string(firstLine), "sep="); ok && len(declared) == 1 {
		return parseSeparator(declared)
	}
	var best []rune
	var bestRank []int
	for _, separator := range []rune{',', '\t', ';', '|'} {
		rank := rankSeparator(start, separator, options, layout)
		switch order := slices.Compare(rank, bestRank); {
		case order > 0:
			best, bestRank = []rune{separator}, rank
		case order == 0 && rank != nil:
			best = append(best, separator)
		}
	}
	switch {
	case len(best) == 0 && layout.Positional && rankSeparator(start, ' ', options, layout) != nil:
		return ' ', nil
	case len(best) == 0:
		return noSeparator, nil
	case len(best) == 1:
		return best[0], nil
	case extension == ".tsv" && slices.Contains(best, '\t'):
		return '\t', nil
	}
	return 0, fmt.Errorf("both %s and %s could separate the columns: choose with %s",
		getSeparatorName(best[0]), getSeparatorName(best[1]), options.Flag("separator"))
}

// regularPercentage is the percentage of rows as wide as the header from which a table counts as regular.
const regularPercentage = 80

// rankSeparator returns a key by which separators are compared, or nil if this one does not give a table. In order, it
// prefers the stored columns, known names in the first row, rows that all have one width, known names in a later header,
// a regular table, and a header near the top.
func rankSeparator(start []byte, separator rune, options Options, layout Layout) []int {
	rows, _, err := sampleRecords(newDelimited(bytes.NewReader(start), separator))
	headerIndex := locateHeader(rows, options, layout)
	if headerIndex < 0 || len(rows[headerIndex].cells) < 2 {
		return nil
	}
	header, regularCount, splitCount := rows[headerIndex], 0, 0
	for _, row := range rows[headerIndex:] {
		if len(row.cells) == len(header.cells) {
			regularCount++
		}
		if len(row.cells) > 1 {
			splitCount++
		}
	}
	knownCount, isStored := header.countKnown(layout), header.hasNames(layout.StoredColumns)
	if knownCount == 0 && !isStored && headerIndex > 0 && 2*splitCount <= len(rows) {
		return nil
	}
	percentage := 100 * regularCount / len(rows[headerIndex:])
	return []int{
		convertBool(isStored), rows[0].countKnown(layout), convertBool(regularCount == len(rows) && err == nil),
		knownCount, min(percentage, regularPercentage), -headerIndex, percentage,
	}
}

func convertBool(value bool) int {
	if value {
		return 1
	}
	return 0
}
