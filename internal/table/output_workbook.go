package table

import (
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/akin/akin/internal/printable"
)

// The limits of a sheet. MaxSheetRows does not count the header.
const (
	MaxSheetRows    = excelize.TotalRows - 1
	maxSheetColumns = excelize.MaxColumns
)

// writeWorkbook writes one sheet. Text is stored as strings, so no cell is a formula and 007 keeps its zeros.
func (o Output) writeWorkbook(w io.Writer) (err error) {
	book := excelize.NewFile()
	defer func() { err = errors.Join(err, book.Close()) }()
	stream, err := book.NewStreamWriter(book.GetSheetName(0))
	if err != nil {
		return err
	}
	if err := stream.SetPanes(&excelize.Panes{Freeze: true, YSplit: 1, TopLeftCell: "A2", ActivePane: "bottomLeft"}); err != nil {
		return err
	}
	values, rowCount, alteredCount := make([]any, len(o.Header)), 0, 0
	writeRow := func(row []string, types []ColumnType) error {
		if rowCount++; rowCount-1 > MaxSheetRows {
			return fmt.Errorf("a sheet holds at most %d rows: write .csv or .parquet", MaxSheetRows)
		}
		for i, cell := range row {
			if values[i] = convertCell(cell, types[i]); !fitsSheet(cell) {
				alteredCount++
			}
		}
		return stream.SetRow("A"+strconv.Itoa(rowCount), values)
	}
	if err := writeRow(o.Header, make([]ColumnType, len(o.Header))); err != nil {
		return err
	}
	for row := range o.Rows {
		if err := writeRow(row, o.Types); err != nil {
			return err
		}
	}
	if alteredCount > 0 && o.OnWarning != nil {
		o.OnWarning(fmt.Sprintf("The workbook alters %s with control characters or over %d characters; .csv and .parquet do not.",
			printable.FormatCount(alteredCount, "cell"), excelize.TotalCellChars))
	}
	if err := stream.Flush(); err != nil {
		return err
	}
	return book.Write(w)
}

// convertCell returns a cell as a Go value of its column's type, or nil if it is empty.
func convertCell(cell string, columnType ColumnType) any {
	switch {
	case cell == "":
		return nil
	case columnType == Integer:
		value, _ := strconv.ParseInt(cell, 10, 64)
		return value
	case columnType == Float:
		value, _ := strconv.ParseFloat(cell, 64)
		return value
	case columnType == Boolean:
		return cell == "true"
	}
	return cell
}

// fitsSheet reports whether a cell is within the length limit, and has only characters that XML 1.0 allows.
func fitsSheet(cell string) bool {
	isForbidden := func(r rune) bool { return r < ' ' && r != '\t' && r != '\n' && r != '\r' || r == 0xfffe || r == 0xffff }
	isTooLong := len(cell) > excelize.TotalCellChars && len(utf16.Encode([]rune(cell))) > excelize.TotalCellChars
	return !isTooLong && !strings.ContainsFunc(cell, isForbidden)
}
