package table

import (
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
)

const (
	// maxSampleRows is how many rows the layout is detected from, and maxPreambleRows how far down the header may be.
	maxSampleRows   = 200
	maxPreambleRows = 30
)

var errEmptyFile = errors.New("the file is empty")

// sampleRecords returns the first rows that are not blank, the number of blank rows among them, and the error that
// cut them short, if any.
func sampleRecords(from source) (rows []record, blankCount int, err error) {
	_, hasMultilineRows := from.(*delimited)
	for byteCount, nextLine := 0, 1; len(rows) < maxSampleRows && byteCount < MaxRowBytes; {
		row, err := from.read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return rows, blankCount, err
		}
		lineCount := 1
		for _, cell := range row.cells {
			if byteCount += len(cell) + 16; hasMultilineRows {
				lineCount += strings.Count(cell, "\n")
			}
		}
		row.cells = slices.Clone(row.cells)
		if row.clean(true); row.width() > 0 {
			row.followsBlankLine, nextLine = row.line > nextLine, row.line+lineCount
			rows = append(rows, row)
		} else {
			blankCount++
		}
	}
	return rows, blankCount, nil
}

// findMode returns the most common value, the greatest of those that are equally common, or 0 for no values.
func findMode(values []int) int {
	counts, mode := map[int]int{}, 0
	for _, value := range values {
		if counts[value]++; counts[value] > counts[mode] || counts[value] == counts[mode] && value > mode {
			mode = value
		}
	}
	return mode
}

// isComment reports whether rows[index] is marked as no part of the table. In a table of items, a marked row with as
// many cells as the next may be its header, as in "% complete,task".
func isComment(rows []record, index int, layout Layout) bool {
	row := rows[index]
	if row.isFence() || strings.HasPrefix(row.cells[0], "sep=") {
		return true
	}
	if !row.hasCommentMark() || row.countKnown(layout) > 1 && layout.Positional && row.cells[0] != "%" {
		return false
	}
	if layout.Positional || row.width() == 1 || index+1 == len(rows) {
		return true
	}
	next := rows[index+1]
	return len(row.cells) != len(next.cells) || next.hasCommentMark() || next.countKnown(layout) > row.countKnown(layout)
}

// canBeHeader is false for a comment, an export detail, and a row that fills at most half of the table's columns
// and has no known name.
func canBeHeader(rows []record, index, tableWidth int, layout Layout) bool {
	row := rows[index]
	if isComment(rows, index, layout) || row.isExportDetail() && row.countKnown(layout) == 0 {
		return false
	}
	filledCount := row.countFilled()
	if row.countKnown(layout) > 0 && (filledCount > 1 || len(row.cells) >= tableWidth) {
		return true
	}
	if row.cells[0] == "" && (filledCount > 1 || tableWidth == 2) {
		filledCount++ // A data frame's index has no name.
	}
	return 2*filledCount > tableWidth
}

// locateHeader returns the index of the first row that can be the header, or -1.
func locateHeader(rows []record, options Options, layout Layout) int {
	if options.HeaderRow > 0 {
		return slices.IndexFunc(rows, func(row record) bool { return row.line == options.HeaderRow })
	}
	topRows := rows[:min(len(rows), maxPreambleRows)]
	if index := slices.IndexFunc(topRows, func(row record) bool { return row.hasNames(layout.StoredColumns) }); index >= 0 {
		return index
	}
	var widths []int
	for index, row := range rows {
		if !isComment(rows, index, layout) && !row.isExportDetail() {
			widths = append(widths, row.width())
		}
	}
	tableWidth := findMode(widths)
	for index, row := range topRows {
		if !canBeHeader(rows, index, tableWidth, layout) {
			continue
		}
		if row.countKnown(layout) > 0 && row.countFilled() >= min(2, tableWidth) {
			return index
		}
		return index + measurePreamble(topRows[index:], tableWidth, layout)
	}
	return min(0, len(rows)-1)
}

// measurePreamble counts the leading rows that are a title or export details although they could be a header. The
// real header then has two of three signs: a known name, a blank line above it, and more cells than any of them.
func measurePreamble(rows []record, tableWidth int, layout Layout) int {
	maxFilledCount := rows[0].countFilled()
	for index := 1; index < len(rows); index++ {
		row := rows[index]
		isKnown, isWider := row.countKnown(layout) > rows[0].countKnown(layout), row.countFilled() > maxFilledCount
		followsDetails := row.followsBlankLine && maxFilledCount <= 2
		if isKnown && (isWider || followsDetails) || isWider && followsDetails && row.countFilled() >= tableWidth {
			return index
		}
		maxFilledCount = max(maxFilledCount, row.countFilled())
	}
	return 0
}

// findHeader returns the index of the table's first row, and whether that row names the columns. Where the rows are
// ambiguous, its error names the flag that settles them. isHeaderRare is for a format that often has no header.
func findHeader(rows []record, options Options, layout Layout, isHeaderRare bool) (index int, isHeader bool, err error) {
	if len(rows) == 0 {
		return 0, false, errEmptyFile
	}
	if options.NoHeader {
		for index < len(rows)-1 && isComment(rows, index, layout) {
			index++
		}
		return index, false, nil
	}
	headerFlag := options.Flag("header-row")
	if index = locateHeader(rows, options, layout); index < 0 {
		return 0, false, newLineError(options.HeaderRow, "%s must name one of the first %d rows that are not blank", headerFlag, maxSampleRows)
	}
	first, below := rows[index], rows[index+1:]
	if options.HeaderRow > 0 || first.countKnown(layout) > 0 || first.hasNames(layout.StoredColumns) {
		return index, true, nil
	}
	if above := findRivalAbove(rows, index, layout); above != nil {
		advice := ""
		if len(above.cells) == 1 {
			advice = ", or if the file has one column " + options.Flag("separator") + " none"
		}
		return 0, false, newLineError(first.line, "this line has more cells than line %d: give %s %d if it names the columns, "+
			"or else %s %d%s", above.line, headerFlag, first.line, headerFlag, above.line, advice)
	}
	isData := looksLikeData(first, below, layout)
	switch {
	case isData && layout.Positional:
		return index, false, nil
	case isData || layout.Positional || isHeaderRare:
		return 0, false, newLineError(first.line, "cannot tell whether %.60q names the columns: give %s %d if it does, "+
			"or else add a header or give %s", strings.Join(first.cells, ","), headerFlag, first.line, options.Flag("no-header"))
	case looksLikeTitle(first, below, layout):
		return 0, false, newLineError(first.line, "cannot tell whether %.60q is a title: give %s %d if it is, or else %s %d",
			strings.Join(first.cells, ","), headerFlag, below[0].line, headerFlag, first.line)
	}
	return index, true, nil
}

// findRivalAbove returns a skipped row that could be the header instead of rows[index], or nil. Such a row adjoins the
// table, and is either short or has several names.
func findRivalAbove(rows []record, index int, layout Layout) *record {
	for above := index - 1; above >= 0 && !rows[above+1].followsBlankLine; above-- {
		row := rows[above]
		isShort := above == index-1 && len(row.cells) < len(rows[index].cells)
		if (isShort || row.countFilled() > 1) && !isComment(rows, above, layout) && !row.isExportDetail() {
			return &row
		}
	}
	return nil
}

// looksLikeTitle reports whether a row with no known name could also be a title or a comment above the header.
func looksLikeTitle(first record, below []record, layout Layout) bool {
	switch {
	case len(below) < 2:
		return false
	case first.width() == 1:
		return below[0].followsBlankLine && !below[1].followsBlankLine
	}
	return strings.HasPrefix(first.cells[0], "# ") || slices.Contains(layout.Known, strings.ToLower(below[0].cells[0]))
}

// looksLikeData reports whether a row is of a kind with those below it: numbers, or values that recur.
func looksLikeData(first record, below []record, layout Layout) bool {
	numberCount := 0
	for column, cell := range first.cells {
		if cell == "" {
			continue
		}
		if _, err := strconv.ParseFloat(cell, 64); err == nil {
			numberCount++
		}
		recurs := func(row record) bool {
			if slices.Equal(row.cells, first.cells) {
				return false
			}
			return column < len(row.cells) && row.cells[column] == cell || layout.Positional && slices.Contains(row.cells, cell)
		}
		if slices.ContainsFunc(below, recurs) {
			return true
		}
	}
	_, err := strconv.ParseFloat(first.cells[0], 64)
	return err == nil || layout.Positional && numberCount > 0
}
