package table

import (
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// maxWorkbookBytes bounds a workbook once it is unpacked.
const maxWorkbookBytes = 2 << 30

// sheet reads one sheet of a workbook, each cell as the spreadsheet shows it.
type sheet struct {
	book *excelize.File
	name string
	rows *excelize.Rows
	line int
	// margin counts the empty columns to the left of the table.
	margin int

	// expandsIntegers gives all the digits of an integer that is shown in scientific notation, such as a barcode.
	expandsIntegers, hasExpandedInteger bool
	// rawRows is a second iterator, for unformatted values. It advances to rawLine only on demand.
	rawRows *excelize.Rows
	rawLine int
}

func openSheet(file *File, options Options, layout Layout) (*sheet, error) {
	content, err := file.OpenBytes()
	if err != nil {
		return nil, err
	}
	defer content.Close()
	book, err := excelize.OpenReader(content, excelize.Options{UnzipSizeLimit: maxWorkbookBytes})
	if err == nil && book.SheetCount == 0 {
		err = errors.Join(errors.New("it has no sheet"), book.Close())
	}
	if err != nil {
		return nil, fmt.Errorf("cannot be read as a workbook (%w): save it again as .xlsx or CSV, with no password", err)
	}
	s := &sheet{book: book, expandsIntegers: !layout.NoConversion}
	if s.name, err = chooseSheet(book, options, layout); err == nil {
		s.margin = measureMargin(sampleSheet(book, s.name))
		s.rows, err = book.Rows(s.name)
	}
	if err != nil {
		return nil, errors.Join(err, book.Close())
	}
	return s, nil
}

// chooseSheet returns the named sheet, or else the only visible one with a known column, or with anything at all.
func chooseSheet(book *excelize.File, options Options, layout Layout) (string, error) {
	names := book.GetSheetList()
	if name := options.Sheet; name != "" {
		if i := FindColumn(names, name); i >= 0 {
			return names[i], nil
		}
		return "", fmt.Errorf("no sheet is named %q: the sheets are %q", name, names)
	}
	if len(names) == 1 {
		return names[0], nil
	}
	var filled, known []string
	for _, name := range names {
		if visible, _ := book.GetSheetVisible(name); !visible {
			continue
		}
		if rows := sampleSheet(book, name); len(rows) > 0 {
			filled = append(filled, name)
			if rows[locateHeader(rows, Options{}, layout)].countKnown(layout) > 0 {
				known = append(known, name)
			}
		}
	}
	switch {
	case len(known) == 1:
		return known[0], nil
	case len(filled) == 1:
		return filled[0], nil
	case len(filled) == 0:
		return "", errEmptyFile
	}
	return "", fmt.Errorf("the workbook has the sheets %q: choose one with %s", filled, options.Flag("sheet"))
}

// sampleSheet leaves errors to the reading proper.
func sampleSheet(book *excelize.File, name string) []record {
	rows, err := book.Rows(name)
	if err != nil {
		return nil
	}
	defer func() { _ = rows.Close() }()
	first, _, _ := sampleRecords(&sheet{rows: rows})
	return first
}

func measureMargin(rows []record) int {
	margin := math.MaxInt
	for _, row := range rows {
		margin = min(margin, slices.IndexFunc(row.cells, isFilled))
	}
	return margin
}

func isFilled(cell string) bool { return cell != "" }

func (s *sheet) read() (record, error) {
	if !s.rows.Next() {
		if err := s.rows.Error(); err != nil {
			return record{}, err
		}
		return record{}, io.EOF
	}
	s.line++
	cells, err := s.rows.Columns()
	if err == nil && s.expandsIntegers && slices.ContainsFunc(cells, isScientific) {
		err = s.expandIntegers(cells)
	}
	if slices.IndexFunc(cells, isFilled) >= s.margin {
		cells = cells[s.margin:]
	}
	return record{cells: cells, line: s.line}, err
}

var scientificNotation = regexp.MustCompile(`^-?\d(\.\d+)?E\+\d+$`)

func isScientific(cell string) bool {
	return strings.Contains(cell, "E+") && scientificNotation.MatchString(cell)
}

// expandIntegers replaces the current row's rounded integers by their stored values.
func (s *sheet) expandIntegers(cells []string) (err error) {
	if s.rawRows == nil {
		if s.rawRows, err = s.book.Rows(s.name); err != nil {
			return err
		}
	}
	for s.rawLine < s.line && s.rawRows.Next() {
		s.rawLine++
	}
	rawCells, err := s.rawRows.Columns(excelize.Options{RawCellValue: true})
	for i, raw := range rawCells[:min(len(rawCells), len(cells))] {
		value, parseErr := strconv.ParseFloat(raw, 64)
		if parseErr == nil && raw != cells[i] && isScientific(cells[i]) && value == math.Trunc(value) && math.Abs(value) < 1e21 {
			cells[i], s.hasExpandedInteger = strconv.FormatFloat(value, 'f', -1, 64), true
			if !strings.ContainsAny(raw, ".eE") {
				cells[i] = raw // It may have more digits than a float64.
			}
		}
	}
	return err
}

func (s *sheet) getNotes() []string {
	if s.book.SheetCount == 1 {
		return nil
	}
	return []string{fmt.Sprintf("only the sheet %q", s.name)}
}

func (s *sheet) hasConvertedCells() bool { return s.hasExpandedInteger }

func (s *sheet) Close() error {
	if s.rawRows != nil {
		_ = s.rawRows.Close() // It was only read.
	}
	return errors.Join(s.rows.Close(), s.book.Close())
}
