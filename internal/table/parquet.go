package table

import (
	"bytes"
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"
)

const parquetBatchRows = 64

// parquetRows reads a Parquet file with a column for each leaf of its schema. A field of a struct gets a dotted name,
// and a list becomes a JSON array.
type parquetRows struct {
	content   io.Closer
	columns   []parquetColumn
	layout    Layout
	rowGroups []parquet.RowGroup
	// groupRows reads the current row group into buffer, of which pending is the part not yet returned.
	groupRows       parquet.Rows
	buffer, pending []parquet.Row
	rowCount        int
	scratch         []byte
}

type parquetColumn struct {
	name   string
	isList bool
	// elementLevel is the least definition level at which a list has an element, which may be null.
	elementLevel int
	format       valueFormatter
	// isNumeric says that the values need no quotes in a JSON array.
	isNumeric, isFloat bool
	hasBinaryValue     bool
}

func openParquet(file *File, layout Layout) (rows *parquetRows, err error) {
	content, err := file.OpenBytes()
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = content.Close() // It was only read.
		}
	}()
	defer recoverParquetError(&err)
	reader, size, err := getRandomAccess(content)
	if err != nil {
		return nil, err
	}
	parquetFile, err := parquet.OpenFile(reader, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true))
	if err != nil {
		return nil, newParquetError(err)
	}
	rows = &parquetRows{content: content, layout: layout, rowGroups: parquetFile.RowGroups(), buffer: make([]parquet.Row, parquetBatchRows)}
	for _, field := range parquetFile.Root().Columns() {
		rows.addColumns(field, Clean(field.Name()), 0)
	}
	if len(rows.columns) == 0 {
		return nil, errEmptyFile
	}
	return rows, nil
}

// getRandomAccess reads content into memory unless it is a file.
func getRandomAccess(content io.Reader) (io.ReaderAt, int64, error) {
	if file, ok := content.(*os.File); ok {
		size, err := file.Seek(0, io.SeekEnd)
		return file, size, err
	}
	data, err := io.ReadAll(content)
	return bytes.NewReader(data), int64(len(data)), err
}

func newParquetError(cause any) error {
	return fmt.Errorf("cannot be read as Parquet (%v): save it again", cause)
}

// recoverParquetError turns a panic of the library, which damaged metadata can cause, into *err.
func recoverParquetError(err *error) {
	if cause := recover(); cause != nil {
		*err = newParquetError(cause)
	}
}

// addColumns adds the leaves under node. The levels that only encode a list add nothing to name.
func (p *parquetRows) addColumns(node *parquet.Column, name string, elementLevel int) {
	if node.Repeated() {
		elementLevel = node.MaxDefinitionLevel()
	}
	if node.Leaf() {
		column := parquetColumn{name: name, isList: node.MaxRepetitionLevel() > 0, elementLevel: elementLevel}
		column.format, column.isNumeric = chooseFormatter(node.Type())
		column.isFloat = node.Type().Kind() == parquet.Float || node.Type().Kind() == parquet.Double
		p.columns = append(p.columns, column)
	}
	for _, child := range node.Columns() {
		childName := name
		if isListLevel := len(node.Columns()) == 1 && (child.Repeated() || node.Repeated()); !isListLevel {
			childName += "." + Clean(child.Name())
		}
		p.addColumns(child, childName, elementLevel)
	}
}

func (p *parquetRows) getColumnNames() []string {
	var names []string
	for _, column := range p.columns {
		names = append(names, column.name)
	}
	return names
}

func (p *parquetRows) read() (row record, err error) {
	defer recoverParquetError(&err)
	for len(p.pending) == 0 {
		if err := p.readBatch(); err != nil {
			return row, err
		}
	}
	p.rowCount++
	row = record{cells: make([]string, len(p.columns)), line: p.rowCount}
	for index, values := range p.pending[0].Range {
		column := &p.columns[index]
		switch {
		case !column.isList:
			row.cells[index] = column.formatValue(values[0])
		case values[0].DefinitionLevel() < column.elementLevel && len(values) == 1:
		case p.layout.Vectors && column.isFloat && !slices.ContainsFunc(values, parquet.Value.IsNull):
			if row.floats == nil {
				row.floats = make([][]float32, len(p.columns))
			}
			row.cells[index], row.floats[index] = "[]", convertToFloats(values)
		default:
			row.cells[index] = p.formatList(column, values)
		}
	}
	p.pending = p.pending[1:]
	return row, nil
}

// readBatch fills pending, possibly with no rows. It returns io.EOF after the last row group.
func (p *parquetRows) readBatch() error {
	if p.groupRows == nil {
		if len(p.rowGroups) == 0 {
			return io.EOF
		}
		p.groupRows, p.rowGroups = p.rowGroups[0].Rows(), p.rowGroups[1:]
	}
	rowCount, err := p.groupRows.ReadRows(p.buffer)
	p.pending = p.buffer[:rowCount]
	if rowCount == 0 && errors.Is(err, io.EOF) {
		// Closing releases the memory of the values, so it waits for a read that returns none.
		err, p.groupRows = p.groupRows.Close(), nil
	}
	if err != nil && !errors.Is(err, io.EOF) {
		return newParquetError(err)
	}
	return nil
}

func (c *parquetColumn) formatValue(value parquet.Value) string {
	if value.IsNull() {
		return ""
	}
	text, isText := c.format(value)
	c.hasBinaryValue = c.hasBinaryValue || !isText
	return text
}

func (p *parquetRows) formatList(column *parquetColumn, values []parquet.Value) string {
	list := append(p.scratch[:0], '[')
	for i, value := range values {
		if i > 0 {
			list = append(list, ',')
		}
		switch text := column.formatValue(value); {
		case value.IsNull() || column.isNumeric && text == "":
			list = append(list, "null"...)
		case column.isNumeric:
			list = append(list, text...)
		default:
			list, _ = jsontext.AppendQuote(list, text) // A formatter returns valid UTF-8.
		}
	}
	p.scratch = append(list, ']')
	return string(p.scratch)
}

func convertToFloats(values []parquet.Value) []float32 {
	floats := make([]float32, len(values))
	for i, value := range values {
		if floats[i] = value.Float(); value.Kind() == parquet.Double {
			floats[i] = float32(value.Double())
		}
	}
	return floats
}

func (p *parquetRows) getNotes() []string {
	var names []string
	for _, column := range p.columns {
		if column.hasBinaryValue {
			names = append(names, column.name)
		}
	}
	if names == nil {
		return nil
	}
	return []string{"skipped the binary values of " + strings.Join(names, ", ")}
}

func (p *parquetRows) hasConvertedCells() bool { return false }

func (p *parquetRows) Close() error {
	if p.groupRows != nil {
		_ = p.groupRows.Close() // It was only read.
	}
	return p.content.Close()
}
