package table

import (
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/akin/akin/internal/printable"
)

// Reader gives the rows of a table below its header, with every cell cleaned. Summarize says what it skipped.
type Reader struct {
	// Columns holds a distinct name for each column. It grows when a row is the first to fill an unnamed last column.
	Columns []string
	// Headless says that the file has no header.
	Headless bool
	// Separator is that of delimited text, and 0 for other formats.
	Separator rune

	path         string
	options      Options
	layout       Layout
	file         io.Closer
	source       source
	quoteEscaper *quoteEscaper

	// header has a cell for each column of the file, and maxWidth is the length to which it may grow.
	header   []string
	maxWidth int
	// selection holds the index in the file of each of Columns, and is nil if no column is ignored.
	selection []int
	// hasHeaderRow is false for a format that keeps its column names apart from its rows.
	hasHeaderRow bool
	// isFenced says that the table is in a Markdown code block.
	isFenced bool

	sampled []record
	// sampleErr is due once the sampled rows have been returned.
	sampleErr     error
	row           record
	line          int
	selectedCells []string
	err           error

	rowCount, blankCount, preambleCount, repeatedHeaderCount, missingCellCount int
}

func (r *Reader) readHeader() error {
	r.sampled, r.blankCount, r.sampleErr = sampleRecords(r.source)
	if r.header != nil {
		return r.setColumns()
	}
	_, isJSONArrays := r.source.(*jsonRows)
	index, isHeader, err := findHeader(r.sampled, r.options, r.layout, isJSONArrays)
	if err != nil {
		if r.sampleErr != nil {
			return r.sampleErr
		}
		return err
	}
	first, width := r.sampled[index], 0
	r.isFenced = slices.ContainsFunc(r.sampled[:index], record.isFence)
	r.sampled, r.preambleCount, r.Headless = r.sampled[index:], index, !isHeader
	r.maxWidth = max(r.maxWidth, len(first.cells))
	for _, row := range r.sampled {
		width = max(width, min(row.width(), r.maxWidth))
	}
	r.header = make([]string, width)
	if isHeader {
		copy(r.header, first.cells)
		r.sampled, r.hasHeaderRow = r.sampled[1:], true
	}
	if err := r.setColumns(); err != nil {
		return &Error{Line: first.line, Err: err}
	}
	return nil
}

// Next moves to the next row. It returns false at the end or on an error, which Err then gives.
func (r *Reader) Next() bool {
	for r.err == nil {
		if r.err = r.readRecord(); r.err != nil {
			break
		}
		switch width := r.row.width(); {
		case width == 0:
			r.blankCount++
		case r.isFenced && r.row.isFence():
		case r.isRepeatedHeader(width):
			r.repeatedHeaderCount++
		default:
			r.rowCount, r.line = r.rowCount+1, r.row.line
			r.err = r.fitRow(width)
			return r.err == nil
		}
	}
	return false
}

func (r *Reader) readRecord() (err error) {
	switch {
	case len(r.sampled) > 0:
		r.row, r.sampled = r.sampled[0], r.sampled[1:]
	case r.sampleErr != nil:
		err = r.sampleErr
	default:
		r.row, err = r.source.read()
		r.row.clean(r.layout.KeepOriginal)
	}
	return err
}

// isRepeatedHeader finds the header of a second file that was concatenated to the first.
func (r *Reader) isRepeatedHeader(width int) bool {
	return r.hasHeaderRow && width > 1 && slices.Equal(r.row.cells[:width], r.header)
}

// fitRow gives the row a cell for each column.
func (r *Reader) fitRow(width int) error {
	if width > len(r.header) {
		if width > r.maxWidth {
			return r.Errorf("the row has %d cells but the table has %d columns: put quotes around a cell that holds the separator",
				width, len(r.header))
		}
		r.header = padCells(r.header, width)
		if err := r.setColumns(); err != nil {
			return err
		}
	}
	if len(r.row.cells) < len(r.header) {
		if r.missingCellCount += len(r.header) - len(r.row.cells); r.missingCellCount > maxMissingCells {
			return r.Errorf("%w", errMostlyMissing)
		}
		r.row.cells = padCells(r.row.cells, len(r.header))
	}
	for _, null := range r.options.Null {
		for i, cell := range r.row.cells {
			if cell == null {
				r.row.cells[i] = ""
			}
		}
	}
	r.selectedCells = r.selectedCells[:0]
	for _, index := range r.selection {
		r.selectedCells = append(r.selectedCells, r.row.cells[index])
	}
	return nil
}

// padCells appends empty cells up to a length.
func padCells(cells []string, length int) []string {
	return append(cells, make([]string, max(length-len(cells), 0))...)
}

// Row returns a cell for each column. The slice is valid until the next call of Next, and the strings for ever.
func (r *Reader) Row() []string {
	if r.selection != nil {
		return r.selectedCells
	}
	return r.row.cells[:len(r.Columns)]
}

// GetFloats returns the row's list of floats in a column, if the file stores it as numbers and Layout.Vectors is set.
// The cell's text is then "[]". Otherwise it returns nil.
func (r *Reader) GetFloats(column int) []float32 {
	if r.row.floats == nil {
		return nil
	}
	return r.row.floats[r.getFileIndex(column)]
}

// GetOriginalHeader returns the file's own column names, which may be empty or repeated, ignored ones included.
func (r *Reader) GetOriginalHeader() []string { return r.header }

// GetOriginalRow returns the row's cells before cleaning, by GetOriginalHeader. It may lack empty cells at the end.
// It needs Layout.KeepOriginal.
func (r *Reader) GetOriginalRow() []string {
	return r.row.originalCells[:min(len(r.row.originalCells), len(r.header))]
}

// MatchSample reports whether the first rows all have a cell in the column for which isMatch holds. It must be called
// before Next.
func (r *Reader) MatchSample(column int, isMatch func(cell string) bool) bool {
	index := r.getFileIndex(column)
	return len(r.sampled) > 0 && !slices.ContainsFunc(r.sampled, func(row record) bool {
		return index >= len(row.cells) || !isMatch(row.cells[index])
	})
}

// IsSampleRectangular reports whether the table starts in the first row, and its first rows have a cell for each column.
// It must be called before Next.
func (r *Reader) IsSampleRectangular() bool {
	return r.preambleCount == 0 && !slices.ContainsFunc(r.sampled, func(row record) bool { return len(row.cells) < len(r.header) })
}

// Line returns the line on which the row starts, or the row's number in a format that has no lines.
func (r *Reader) Line() int { return r.line }

// HasConvertedCells reports whether Layout.NoConversion would have changed a row so far.
func (r *Reader) HasConvertedCells() bool {
	annotated, ok := r.source.(annotatedSource)
	return ok && annotated.hasConvertedCells() || r.quoteEscaper != nil && r.quoteEscaper.hasEscaped
}

// Summarize returns one line that says what was read and skipped, with the caller's own clauses.
func (r *Reader) Summarize(clauses ...string) string {
	size := printable.FormatCount(r.rowCount, "row") + ", " + printable.FormatCount(len(r.Columns), "column")
	if r.Headless {
		size += ", no header"
	} else {
		size += fmt.Sprintf(" (%.200s)", printable.JoinTruncated(r.Columns, 6))
	}
	clauses = slices.Concat([]string{size}, clauses)
	if annotated, ok := r.source.(annotatedSource); ok {
		clauses = append(clauses, annotated.getNotes()...)
	}
	addSkipped := func(count int, noun, suffix string) {
		if count > 0 {
			clauses = append(clauses, "skipped "+printable.FormatCount(count, noun)+suffix)
		}
	}
	addSkipped(r.preambleCount, "row", " above the table ("+r.options.Flag("header-row")+" moves its start)")
	addSkipped(r.blankCount, "blank row", "")
	addSkipped(r.repeatedHeaderCount, "repeated header", "")
	if text, ok := r.source.(*delimited); ok {
		addSkipped(text.commentCount, "comment", "")
	}
	return FormatSummary(r.path, clauses...)
}

// Errorf returns an *Error on the latest row's line, or on the whole file before the first row.
func (r *Reader) Errorf(format string, args ...any) error {
	return Errorf(r.path, r.line, format, args...)
}

// Err returns the *Error that ended the rows early, or nil.
func (r *Reader) Err() error {
	if errors.Is(r.err, io.EOF) {
		return nil
	}
	return InFile(r.path, r.err)
}

// Close releases the file.
func (r *Reader) Close() {
	if r.file != nil {
		_ = r.file.Close() // It was only read.
	}
}
