package table

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"strings"
)

// quoteEscaper makes TSV without quoting safe for a CSV parser. In such a file a cell may start with a quote that it
// never closes, and the parser would take the following rows for part of that cell.
//
// A line with such a cell is a whole row if it and the next line both have the table's number of tabs. The first two
// lines of a real multi-line cell do not, unless the cell also holds tabs.
type quoteEscaper struct {
	scanner  *bufio.Scanner
	tabCount int
	// nextLine and nextErr are one line of lookahead.
	nextLine       string
	nextErr        error
	isInQuotedCell bool
	hasEscaped     bool
	output         bytes.Buffer
}

// newQuoteEscaper takes the table's number of tabs from start, the beginning of text.
func newQuoteEscaper(text io.Reader, start []byte) *quoteEscaper {
	e := &quoteEscaper{scanner: newLineScanner(text)}
	var tabCounts []int
	for line := range bytes.Lines(start) {
		if tabCount := bytes.Count(line, []byte{'\t'}); tabCount > 0 {
			tabCounts = append(tabCounts, tabCount)
		}
	}
	e.tabCount = max(findMode(tabCounts), 1)
	e.nextLine, e.nextErr = scanLine(e.scanner)
	return e
}

func (e *quoteEscaper) Read(p []byte) (int, error) {
	for e.output.Len() < len(p) && e.nextErr == nil {
		line := e.nextLine
		e.nextLine, e.nextErr = scanLine(e.scanner)
		e.output.WriteString(e.escapeLine(line))
		e.output.WriteByte('\n')
	}
	if e.output.Len() == 0 {
		return 0, e.nextErr
	}
	return e.output.Read(p)
}

func (e *quoteEscaper) escapeLine(line string) string {
	if e.isInQuotedCell {
		e.isInQuotedCell = !hasOddQuotes(line)
		return line
	}
	if !strings.Contains(line, `"`) {
		return line
	}
	cells := strings.Split(line, "\t")
	if !slices.ContainsFunc(cells, func(cell string) bool { return strings.HasPrefix(cell, `"`) && hasOddQuotes(cell) }) {
		return line
	}
	isRowNext := errors.Is(e.nextErr, io.EOF) || strings.Count(e.nextLine, "\t") == e.tabCount
	if len(cells)-1 != e.tabCount || !isRowNext {
		e.isInQuotedCell = hasOddQuotes(line)
		return line
	}
	e.hasEscaped = true
	for i, cell := range cells {
		cells[i] = `"` + strings.ReplaceAll(cell, `"`, `""`) + `"`
	}
	return strings.Join(cells, "\t")
}

func hasOddQuotes(text string) bool { return strings.Count(text, `"`)%2 == 1 }
