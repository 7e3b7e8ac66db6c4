package table

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// OpenText opens a file as UTF-8 text whose lines end in "\n". The byte-order mark gives the file's character set,
// or else the name does, or else it is UTF-8.
func OpenText(path, characterSet string) (io.ReadCloser, error) {
	file, err := Load(path)
	if err != nil {
		return nil, err
	}
	return file.openText(Options{Encoding: characterSet})
}

func (f *File) openText(options Options) (io.ReadCloser, error) {
	decoder := transform.Transformer(transform.Nop)
	if options.Encoding != "" {
		named, err := htmlindex.Get(options.Encoding)
		if err != nil {
			return nil, Errorf(f.Path, 0, "the encoding %q is unknown: try utf-8, utf-16le, windows-1252 or shift_jis", options.Encoding)
		}
		decoder = named.NewDecoder()
	}
	content, err := f.OpenBytes()
	if err != nil {
		return nil, InFile(f.Path, err)
	}
	decoded := transform.NewReader(bufio.NewReaderSize(content, 64<<10),
		transform.Chain(unicode.BOMOverride(decoder), encoding.UTF8Validator))
	return &text{Closer: content, path: f.Path, encodingFlag: options.Flag("encoding"), decoded: decoded}, nil
}

// text turns "\r\n" and "\r" into "\n", and counts lines so that a bad byte can be found.
type text struct {
	io.Closer
	path, encodingFlag string
	decoded            io.Reader
	lines              int
	afterCR            bool
}

func (t *text) Read(p []byte) (int, error) {
	n, err := t.decoded.Read(p)
	if t.afterCR || bytes.IndexByte(p[:n], '\r') >= 0 {
		n = t.unifyLineEnds(p[:n])
	}
	t.lines += bytes.Count(p[:n], []byte{'\n'})
	switch {
	case errors.Is(err, encoding.ErrInvalidUTF8):
		err = Errorf(t.path, t.lines+1, "the text is not UTF-8: name its character set, as in %s windows-1252", t.encodingFlag)
	case err != nil && !errors.Is(err, io.EOF):
		err = InFile(t.path, err)
	}
	return n, err
}

func (t *text) unifyLineEnds(p []byte) int {
	n := 0
	for _, b := range p {
		secondHalf := b == '\n' && t.afterCR
		if t.afterCR = b == '\r'; t.afterCR {
			b = '\n'
		}
		if !secondHalf {
			p[n] = b
			n++
		}
	}
	return n
}

var errLongRow = fmt.Errorf("the row is longer than the limit of %d MiB: is a quote left open?", MaxRowBytes>>20)

// lineSource is a table of one column with a row a line, in which quotes have no meaning.
type lineSource struct {
	scanner    *bufio.Scanner
	lineNumber int
}

func newLineScanner(r io.Reader) *bufio.Scanner {
	scanner := bufio.NewScanner(r)
	scanner.Buffer(make([]byte, 64<<10), MaxRowBytes)
	return scanner
}

// scanLine returns the next line, or io.EOF. It does not return the partial line that precedes a read error.
func scanLine(scanner *bufio.Scanner) (string, error) {
	hasLine := scanner.Scan()
	switch err := scanner.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return "", errLongRow
	case err != nil:
		return "", err
	case !hasLine:
		return "", io.EOF
	}
	return scanner.Text(), nil
}

func (s *lineSource) read() (record, error) {
	line, err := scanLine(s.scanner)
	s.lineNumber++
	return record{cells: []string{line}, line: s.lineNumber}, err
}
