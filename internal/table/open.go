package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
)

// Open opens the table at path. Its errors are *Error.
func Open(path string, options Options, layout Layout) (*Reader, error) {
	file, err := Load(path)
	if err != nil {
		return nil, err
	}
	return file.Open(options, layout)
}

// Open opens the file as a table, in the format that its content has. Its errors are *Error.
func (f *File) Open(options Options, layout Layout) (*Reader, error) {
	r := &Reader{path: f.Path, options: options, layout: layout}
	err := r.openSource(f)
	if err == nil {
		err = r.readHeader()
	}
	if err != nil {
		r.Close()
		return nil, InFile(f.Path, err)
	}
	return r, nil
}

// OpenLines opens plain text as a table with a row a line, and one column of the given name.
func (f *File) OpenLines(options Options, layout Layout, column string) (*Reader, error) {
	text, err := f.openText(options)
	if err != nil {
		return nil, err
	}
	return &Reader{
		Columns: []string{column}, Headless: true, header: []string{column}, maxWidth: 1,
		path: f.Path, options: options, layout: layout, file: text, source: &lineSource{scanner: newLineScanner(text)},
	}, nil
}

func (r *Reader) openSource(file *File) error {
	switch extension := GetExtension(file.Path); {
	case file.HasMagic(parquetMagic) || extension == ".parquet":
		rows, err := openParquet(file, r.layout)
		if err == nil {
			r.file, r.source, r.header = rows, rows, rows.getColumnNames()
		}
		return err
	case slices.Contains([]string{".ods", ".numbers", ".zip", ".bz2", ".xz", ".zst", ".feather", ".arrow"}, extension):
		return fmt.Errorf("%s files cannot be read: save the table as CSV, .xlsx or Parquet", extension)
	case file.HasMagic(oleMagic):
		return errors.New("an .xls or encrypted workbook cannot be read: save it as .xlsx or CSV, with no password")
	case file.HasMagic(zipMagic):
		sheet, err := openSheet(file, r.options, r.layout)
		if err == nil {
			r.file, r.source, r.maxWidth = sheet, sheet, maxSheetColumns
		}
		return err
	default:
		text, err := file.openText(r.options)
		if err != nil {
			return err
		}
		r.file = text
		return r.openTextSource(text, extension)
	}
}

func (r *Reader) openTextSource(text io.Reader, extension string) error {
	buffered := bufio.NewReaderSize(text, peekBytes)
	start, err := buffered.Peek(peekBytes)
	if err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	if firstLine, _, _ := bytes.Cut(start, []byte("\n")); bytes.IndexByte(firstLine, 0) >= 0 {
		return fmt.Errorf("this is not UTF-8 text: if it is UTF-16, give %s utf-16le", r.options.Flag("encoding"))
	}
	if isJSON(extension, start) {
		rows, err := readJSON(buffered, extension, r.options, r.layout)
		if err == nil {
			r.source, r.header = rows, rows.columns
		}
		return err
	}
	if lastLineEnd := bytes.LastIndexByte(start, '\n'); err == nil && lastLineEnd >= 0 {
		start = start[:lastLineEnd+1]
	}
	if r.Separator, err = chooseSeparator(start, extension, r.options, r.layout); err != nil {
		return err
	}
	if text = buffered; r.Separator == '\t' && !r.layout.NoConversion {
		r.quoteEscaper = newQuoteEscaper(text, start)
		text = r.quoteEscaper
	}
	rows := newDelimited(text, r.Separator)
	rows.keepsIndentation = r.layout.KeepOriginal && r.Separator != ' ' && r.Separator != '\t'
	r.source = rows
	return nil
}
