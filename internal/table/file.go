package table

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// StandardInput is the path that stands for standard input.
const StandardInput = "-"

// The first bytes of binary formats.
const (
	gzipMagic    = "\x1f\x8b"
	zipMagic     = "PK\x03\x04"
	parquetMagic = "PAR1\x15"
	// oleMagic starts an .xls workbook, and an encrypted .xlsx one.
	oleMagic = "\xd0\xcf\x11\xe0"

	magicLength   = 8
	gzipExtension = ".gz"
)

// File is an input that can be opened more than once, even if it is a pipe. It is decompressed if it is gzip data.
type File struct {
	Path string
	// pipeContent holds all of an input that is not a regular file, and is nil otherwise.
	pipeContent  []byte
	isCompressed bool
	// magic holds the first bytes of the decompressed content.
	magic string
}

// Load finds a file's format. It reads a pipe to its end. Its errors are *Error.
func Load(path string) (*File, error) {
	f := &File{Path: path}
	var err error
	if path == StandardInput {
		f.pipeContent, err = io.ReadAll(os.Stdin)
	} else if info, statErr := os.Stat(path); statErr == nil && !info.Mode().IsRegular() {
		f.pipeContent, err = os.ReadFile(path)
	}
	if err == nil {
		err = f.readMagic()
	}
	if f.isCompressed = f.HasMagic(gzipMagic); f.isCompressed {
		err = f.readMagic()
	}
	if err != nil {
		return nil, InFile(path, err)
	}
	return f, nil
}

func (f *File) readMagic() error {
	content, err := f.OpenBytes()
	if err != nil {
		return err
	}
	defer content.Close()
	magic, err := io.ReadAll(io.LimitReader(content, magicLength))
	f.magic = string(magic)
	return err
}

// HasMagic reports whether the content starts with magic, of at most 8 bytes.
func (f *File) HasMagic(magic string) bool { return strings.HasPrefix(f.magic, magic) }

// memoryFile is a closable bytes.Reader.
type memoryFile struct{ *bytes.Reader }

func (memoryFile) Close() error { return nil }

// OpenBytes opens the decompressed content.
func (f *File) OpenBytes() (content io.ReadCloser, err error) {
	if f.pipeContent != nil {
		content = memoryFile{bytes.NewReader(f.pipeContent)}
	} else if content, err = os.Open(f.Path); err != nil {
		return nil, err
	}
	if !f.isCompressed {
		return content, nil
	}
	decompressor, err := gzip.NewReader(content)
	if err != nil {
		return nil, errors.Join(newGzipError(err), content.Close())
	}
	return gzipFile{content, decompressor}, nil
}

// gzipFile keeps a truncated file from being taken for a short one.
type gzipFile struct {
	io.Closer
	decompressor *gzip.Reader
}

func (g gzipFile) Read(p []byte) (int, error) {
	n, err := g.decompressor.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		err = newGzipError(err)
	}
	return n, err
}

func newGzipError(cause error) error {
	return fmt.Errorf("the gzip data is truncated or damaged (%s)", cause.Error())
}

// GetExtension returns the extension of path in lower case, and for a .gz file the extension before that.
func GetExtension(path string) string { return strings.ToLower(filepath.Ext(TrimGzipExtension(path))) }

// TrimGzipExtension returns path without a final .gz.
func TrimGzipExtension(path string) string {
	if strings.EqualFold(filepath.Ext(path), gzipExtension) {
		return path[:len(path)-len(gzipExtension)]
	}
	return path
}

func getDisplayName(path string) string {
	if path == StandardInput {
		return "standard input"
	}
	return path
}

// FormatSummary returns the line that says what was read from path.
func FormatSummary(path string, clauses ...string) string {
	return fmt.Sprintf("Read %s: %s.", getDisplayName(path), strings.Join(clauses, "; "))
}
