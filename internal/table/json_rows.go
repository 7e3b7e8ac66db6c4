package table

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"
	"io"
	"slices"
	"strings"
)

const (
	// maxJSONColumns stops objects whose keys are really values from making a table of quadratic size.
	maxJSONColumns = 4096
	// maxFlattenedDepth is the depth below which a nested object stays JSON text.
	maxFlattenedDepth = 8
)

var errTooManyKeys = fmt.Errorf("the objects have more than the limit of %d different keys", maxJSONColumns)

// jsonRows holds JSON values as a table with a column for each key. It holds them all, since the last may bring a
// new key.
type jsonRows struct {
	// columns is nil if the rows are arrays, whose header is found as in delimited text.
	columns []string
	rows    []record

	text                 []byte
	layout               Layout
	flattenedDepth       int
	indexByKey           map[string]int
	notes                []string
	hasConverted         bool
	missingCellCount     int
	lastOffset, lastLine int
	// lastRowByColumn holds the number, from 1, of the last row that set each column.
	lastRowByColumn []int
	nextColumn      int
}

// getLine returns the line of an offset, in time proportional to its distance from the previous one.
func (t *jsonRows) getLine(offset int) int {
	if offset < t.lastOffset {
		t.lastOffset, t.lastLine = 0, 0
	}
	t.lastLine += bytes.Count(t.text[t.lastOffset:offset], []byte("\n"))
	t.lastOffset = offset
	return t.lastLine + 1
}

// addRows adds a row for each value. They are all objects, all arrays or all scalars.
func (t *jsonRows) addRows(values []jsonValue) error {
	t.rows = slices.Grow(t.rows, len(values))
	for _, value := range values {
		line := t.getLine(value.offset)
		switch kind := value.Kind(); {
		case isComposite(values[0]) && kind != values[0].Kind() || !isComposite(values[0]) && isComposite(value):
			return newLineError(line, `expected the same form as in the first row: JSON objects such as {"id": "x1", "text": "..."}, or arrays`)
		case kind == '[':
			row := record{line: line}
			for _, element := range value.getMembers() {
				row.cells = append(row.cells, t.formatCell(element))
			}
			t.rows = append(t.rows, row)
		case kind == '{':
			if err := t.addRow(line, value.getMembers()); err != nil {
				return err
			}
		default:
			if err := t.addRow(line, zipMembers([]string{"text"}, []jsonValue{value})); err != nil {
				return err
			}
		}
	}
	return nil
}

func isComposite(value jsonValue) bool { return value.Kind() == '{' || value.Kind() == '[' }

func (t *jsonRows) addRow(line int, members memberSequence) error {
	t.rows = append(t.rows, record{cells: make([]string, len(t.columns)), line: line})
	t.nextColumn = 0
	t.setCells("", members, 0)
	if len(t.columns) > maxJSONColumns {
		return &Error{Line: line, Err: errTooManyKeys}
	}
	if t.missingCellCount += len(t.columns); t.missingCellCount > maxMissingCells {
		return &Error{Line: line, Err: errMostlyMissing}
	}
	return nil
}

// setCells sets cells of the last row. The members of a nested object get dotted names.
func (t *jsonRows) setCells(prefix string, members memberSequence, depth int) {
	for name, value := range members {
		if value.Kind() == '{' && depth < t.flattenedDepth {
			t.hasConverted = true
			t.setCells(prefix+name+".", value.getMembers(), depth+1)
		} else if len(t.columns) <= maxJSONColumns {
			column := t.claimColumn(prefix + name)
			t.rows[len(t.rows)-1].cells[column] = t.formatCell(value)
			t.missingCellCount--
		}
	}
}

// claimColumn returns the column of a key in any letter case. A key that the last row already has gets another column.
func (t *jsonRows) claimColumn(key string) int {
	// Rows usually have their keys in one order.
	column := t.nextColumn
	if column >= len(t.columns) || t.columns[column] != key || t.lastRowByColumn[column] == len(t.rows) {
		column = t.findFreeColumn(key)
	}
	t.lastRowByColumn[column], t.nextColumn = len(t.rows), column+1
	return column
}

func (t *jsonRows) findFreeColumn(key string) int {
	for name, occurrence := key, 2; ; name, occurrence = getRepeatName(key, occurrence), occurrence+1 {
		column, exists := t.indexByKey[strings.ToLower(name)]
		if !exists {
			column = len(t.columns)
			t.indexByKey[strings.ToLower(name)] = column
			t.columns, t.lastRowByColumn = append(t.columns, name), append(t.lastRowByColumn, 0)
			row := &t.rows[len(t.rows)-1]
			row.cells = append(row.cells, "")
		}
		if t.lastRowByColumn[column] != len(t.rows) || t.layout.NoConversion {
			return column
		}
		t.hasConverted = true
	}
}

// formatCell returns a value's text. An array stays JSON, but on one line and without needless escapes.
func (t *jsonRows) formatCell(value jsonValue) string {
	switch {
	case value.Kind() == 'n':
		return ""
	case value.Kind() == '"' && bytes.IndexByte(value.Value, '\\') < 0:
		return string(value.Value[1 : len(value.Value)-1])
	case value.Kind() == '"':
		text, _ := jsontext.AppendUnquote(nil, value.Value) // An unpaired surrogate becomes U+FFFD.
		return string(text)
	case isComposite(value) && !t.layout.NoConversion && !t.layout.Vectors:
		text, _ := jsontext.AppendFormat(nil, value.Value, jsonOptions) // The value is valid.
		t.hasConverted = t.hasConverted || !bytes.Equal(text, value.Value)
		return string(text)
	}
	return string(value.Value)
}

// removeNullParents removes the empty column "user" that null values add beside the column "user.name".
func (t *jsonRows) removeNullParents() {
	parents := map[string]bool{}
	for _, name := range t.columns {
		for i := range len(name) {
			if name[i] == '.' {
				parents[name[:i]] = true
			}
		}
	}
	for column := len(t.columns) - 1; column >= 0 && t.hasConverted; column-- {
		hasValue := func(row record) bool { return column < len(row.cells) && row.cells[column] != "" }
		if !parents[t.columns[column]] || slices.ContainsFunc(t.rows, hasValue) {
			continue
		}
		t.columns = slices.Delete(t.columns, column, column+1)
		for i, row := range t.rows {
			if column < len(row.cells) {
				t.rows[i].cells = slices.Delete(row.cells, column, column+1)
			}
		}
	}
}

func (t *jsonRows) read() (record, error) {
	if len(t.rows) == 0 {
		return record{}, io.EOF
	}
	row := t.rows[0]
	t.rows[0], t.rows = record{}, t.rows[1:]
	return row, nil
}

func (t *jsonRows) getNotes() []string { return t.notes }

func (t *jsonRows) hasConvertedCells() bool { return t.hasConverted }
