package table

import (
	"encoding/json/jsontext"
	"io"
	"iter"
	"slices"
)

// ColumnType is the type of a written column, in the formats that have types.
type ColumnType int

// A cell of any type but Text is in JSON syntax, or is empty for null.
const (
	Text ColumnType = iota
	Integer
	Float
	Boolean
)

// Output is a table to be written.
type Output struct {
	// Header may have empty and repeated names. NameColumns replaces them in formats that need distinct ones.
	Header []string
	Types  []ColumnType
	// Rows gives a cell for each column, in a slice that it may reuse.
	Rows iter.Seq[[]string]
	// OnWarning, if not nil, is told of cells that the format cannot hold unchanged.
	OnWarning func(message string)
}

// OutputExtensions lists the formats that Output.Write has.
var OutputExtensions = []string{".csv", ".json", ".xlsx", ".parquet"}

// IsDelimitedPath reports whether path may hold CSV, since its extension names no other format of tables.
func IsDelimitedPath(path string) bool {
	extension := GetExtension(path)
	return extension == ".csv" || !slices.Contains(OutputExtensions, extension) && !IsJSONLines(extension)
}

// Write writes the table in the format of an extension, and as CSV for an unknown one.
func (o Output) Write(w io.Writer, extension string) error {
	switch extension {
	case ".json":
		return o.writeJSON(w)
	case ".xlsx":
		return o.writeWorkbook(w)
	case ".parquet":
		return o.writeParquet(w)
	}
	out := NewWriter(w)
	out.Write(o.Header...)
	for row := range o.Rows {
		out.Write(row...)
	}
	return out.Flush()
}

// writeJSON writes an array with an object a row.
func (o Output) writeJSON(w io.Writer) error {
	names := NameColumns(o.Header)
	return WriteJSONArray(w, func(yield func(jsontext.Value) bool) {
		var object []byte
		for row := range o.Rows {
			object = append(object[:0], '{')
			for i, cell := range row {
				// Invalid UTF-8, as in the name of an image, becomes U+FFFD.
				object, _ = jsontext.AppendQuote(object, names[i])
				switch object = append(object, ':'); {
				case o.Types[i] == Text:
					object, _ = jsontext.AppendQuote(object, cell)
				case cell == "":
					object = append(object, "null"...)
				default:
					object = append(object, cell...)
				}
				object = append(object, ',')
			}
			if object[len(object)-1] = '}'; !yield(object) {
				return
			}
		}
	})
}

// WriteJSONArray writes an array with each element on a line of its own.
func WriteJSONArray(w io.Writer, elements iter.Seq[jsontext.Value]) error {
	if _, err := io.WriteString(w, "["); err != nil {
		return err
	}
	separator := []byte("\n")
	for element := range elements {
		if _, err := w.Write(slices.Concat(separator, element)); err != nil {
			return err
		}
		separator = []byte(",\n")
	}
	_, err := io.WriteString(w, "\n]\n")
	return err
}
