package table

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"
)

// Writer writes CSV in which no cell is a formula to a spreadsheet. Reader gives the original cells back.
type Writer struct {
	csv *csv.Writer
	row []string
}

// NewWriter returns a Writer, which must be flushed.
func NewWriter(w io.Writer) *Writer { return &Writer{csv: csv.NewWriter(w)} }

// Write adds a row. Flush reports any error.
func (w *Writer) Write(cells ...string) {
	w.row = w.row[:0]
	for _, cell := range cells {
		w.row = append(w.row, escapeFormula(cell))
	}
	_ = w.csv.Write(w.row) // The buffer keeps its first error for Flush.
}

// Flush writes what is buffered, and returns the first error of any write.
func (w *Writer) Flush() error {
	w.csv.Flush()
	return w.csv.Error()
}

// isFormula holds for a formula, and for a formula behind apostrophes so that escaping can be undone.
func isFormula(cell string) bool {
	cell = strings.TrimLeft(cell, "' ")
	if cell == "" || !strings.ContainsRune("=+-@\t\r", rune(cell[0])) {
		return false
	}
	_, err := strconv.ParseFloat(cell, 64)
	return err != nil || strings.Trim(cell, "+-.0123456789eE") != ""
}

func escapeFormula(cell string) string {
	if isFormula(cell) {
		return "'" + cell
	}
	return cell
}

func unescapeFormula(cell string) string {
	if strings.HasPrefix(cell, "'") && isFormula(cell) {
		return cell[1:]
	}
	return cell
}
