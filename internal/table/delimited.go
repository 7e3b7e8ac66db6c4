package table

import (
	"bytes"
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
)

// noSeparator reads a file as one column. It is a character that text does not hold.
const noSeparator = '\uffff'

// delimited reads CSV with any separator.
type delimited struct {
	csv     *csv.Reader
	rowText *rowTextBuffer
	// keepsIndentation preserves the spaces that start a cell, where they do not precede its opening quote.
	keepsIndentation bool
	// commentCount counts the comment lines of a file separated by spaces.
	commentCount int
}

func newDelimited(r io.Reader, separator rune) *delimited {
	rowText := &rowTextBuffer{source: r}
	return &delimited{csv: newCSVReader(rowText, separator), rowText: rowText}
}

func newCSVReader(r io.Reader, separator rune) *csv.Reader {
	reader := csv.NewReader(r)
	reader.Comma = separator
	reader.FieldsPerRecord = -1
	reader.ReuseRecord = true
	reader.TrimLeadingSpace = separator != '\t'
	if separator == ' ' {
		reader.Comment = '#'
	}
	return reader
}

func (d *delimited) read() (record, error) {
	cells, err := d.csv.Read()
	raw := d.rowText.takeUntil(d.csv.InputOffset())
	if d.csv.Comment != 0 {
		for line := range bytes.Lines(raw) {
			if line[0] == '#' {
				d.commentCount++
			}
		}
	}
	var line int
	if err == nil {
		line, _ = d.csv.FieldPos(0)
		if d.keepsIndentation {
			d.restoreIndentation(cells, raw)
		}
	} else if parseErr, ok := errors.AsType[*csv.ParseError](err); ok {
		line = parseErr.StartLine
		cells, err = d.parseStrayQuotes(strings.Trim(string(raw), "\n"), parseErr)
	}
	for i, cell := range cells {
		cells[i] = unescapeFormula(cell)
	}
	return record{cells: cells, line: line}, err
}

// restoreIndentation undoes csv.Reader.TrimLeadingSpace for the unquoted cells of the row whose text is raw.
func (d *delimited) restoreIndentation(cells []string, raw []byte) {
	lines := bytes.Split(bytes.TrimLeft(raw, "\n"), []byte{'\n'})
	firstLine, _ := d.csv.FieldPos(0)
	for i, cell := range cells {
		line, column := d.csv.FieldPos(i)
		text := lines[line-firstLine]
		before, rest := text[:min(column-1, len(text))], text[min(column-1, len(text)):]
		if !bytes.HasPrefix(rest, []byte{'"'}) {
			cells[i] = string(before[len(bytes.TrimRight(before, " ")):]) + cell
		}
	}
}

// parseStrayQuotes reads a row such as `12" pizza` or `"Hi" she said`, whose quotes are part of the text. The
// library's lazy mode is kept to one line, since it lets a quote left open swallow the rows below.
func (d *delimited) parseStrayQuotes(row string, parseErr *csv.ParseError) ([]string, error) {
	if parseErr.Line != parseErr.StartLine || strings.Count(row, `"`)%2 == 1 && errors.Is(parseErr, csv.ErrQuote) {
		return nil, newLineError(parseErr.StartLine, `a quote is left open: close it, and write a quote inside a quoted cell as ""`)
	}
	if errors.Is(parseErr, csv.ErrBareQuote) {
		lazy := newCSVReader(strings.NewReader(row), d.csv.Comma)
		lazy.LazyQuotes = true
		return lazy.Read()
	}
	cells := strings.Split(row, string(d.csv.Comma))
	for i, cell := range cells {
		cell = strings.TrimFunc(cell, unicode.IsSpace)
		if strings.Count(cell, `"`)%2 == 1 {
			return nil, newLineError(parseErr.StartLine, `text follows a closing quote: write a quote inside a quoted cell as ""`)
		}
		if strings.HasPrefix(cell, `"`) && strings.HasSuffix(cell, `"`) {
			cells[i] = cell[1 : len(cell)-1]
		}
	}
	return cells, nil
}

// rowTextBuffer keeps the text of the row being read, and bounds its length.
type rowTextBuffer struct {
	source io.Reader
	buffer []byte
	// taken counts the bytes of buffer that belong to earlier rows, and offset is where they end in the text.
	taken  int
	offset int64
}

func (r *rowTextBuffer) Read(p []byte) (int, error) {
	r.buffer, r.taken = slices.Delete(r.buffer, 0, r.taken), 0
	if len(r.buffer) > MaxRowBytes {
		return 0, errLongRow
	}
	n, err := r.source.Read(p)
	r.buffer = append(r.buffer, p[:n]...)
	return n, err
}

func (r *rowTextBuffer) takeUntil(offset int64) []byte {
	start := r.taken
	r.taken += int(offset - r.offset)
	r.offset = offset
	return r.buffer[start:r.taken]
}
