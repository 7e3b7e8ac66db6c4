package table

import (
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// source gives a file's rows, and then io.EOF. A row's cells are valid until the next is read.
type source interface {
	read() (record, error)
}

// annotatedSource is a source that may skip or convert part of its file.
type annotatedSource interface {
	// getNotes returns clauses for the summary of what was read.
	getNotes() []string
	hasConvertedCells() bool
}

// record is a row as the file has it.
type record struct {
	cells []string
	line  int
	// originalCells holds the cells as they were before clean, under Layout.KeepOriginal.
	originalCells []string
	// floats holds, by column, the lists of floats that a source did not format as text.
	floats [][]float32
	// followsBlankLine is set only in sampled records.
	followsBlankLine bool
}

// invisibleReplacer replaces the invisible characters of copied and exported text.
var invisibleReplacer = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "\ufeff", "", "\x00", "")

// Clean trims a cell and composes its accents, so that text which looks the same is the same.
func Clean(cell string) string {
	for i := range len(cell) {
		if cell[i] >= utf8.RuneSelf || cell[i] == 0 {
			cell = norm.NFC.String(invisibleReplacer.Replace(cell))
			break
		}
	}
	return strings.TrimSpace(cell)
}

func (r *record) clean(keepOriginal bool) {
	if keepOriginal {
		r.originalCells = slices.Clone(r.cells)
	}
	for i, cell := range r.cells {
		r.cells[i] = Clean(cell)
	}
}

// width counts the cells up to the last that holds anything.
func (r record) width() int {
	width := len(r.cells)
	for width > 0 && r.cells[width-1] == "" {
		width--
	}
	return width
}

func (r record) countFilled() int {
	filledCount := 0
	for _, cell := range r.cells {
		if cell != "" {
			filledCount++
		}
	}
	return filledCount
}

func (r record) countKnown(layout Layout) int {
	knownCount := 0
	for _, cell := range r.cells {
		if slices.Contains(layout.Known, strings.ToLower(cell)) {
			knownCount++
		}
	}
	return knownCount
}

// hasNames reports whether the row, as a header, would have each of the names. It is false for no names.
func (r record) hasNames(names []string) bool {
	if len(names) == 0 {
		return false
	}
	columns := NameColumns(r.cells)
	return !slices.ContainsFunc(names, func(name string) bool { return !slices.Contains(columns, name) })
}

func (r record) isFence() bool { return strings.HasPrefix(r.cells[0], "```") && r.width() == 1 }

// hasCommentMark is false for a column named "#" or "#id".
func (r record) hasCommentMark() bool {
	first := r.cells[0]
	isMarked := strings.HasPrefix(first, "#") || strings.HasPrefix(first, "%")
	return isMarked && (r.width() == 1 || strings.Contains(first, " ") || first == "%")
}

// isExportDetail reports whether the row is a key and a value, such as "Exported by:" and a name.
func (r record) isExportDetail() bool {
	width := r.width()
	return strings.HasSuffix(r.cells[0], ":") && (width == 1 || width == 2 && !strings.HasSuffix(r.cells[1], ":"))
}
