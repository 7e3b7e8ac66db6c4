// Package table reads and writes tables: delimited text, JSON, .xlsx and Parquet.
package table

import (
	"errors"
	"fmt"
	"io/fs"
)

// The limits on a table. They bound memory when a file is damaged or is no table at all.
const (
	MaxFieldBytes = 64 << 10
	MaxRowBytes   = 16 << 20
	// maxMissingCells bounds the cells that short rows leave out, which take memory but no bytes of the file.
	maxMissingCells = 50_000_000
)

var errMostlyMissing = fmt.Errorf("the rows leave out more than the limit of %d million cells: remove the columns that few rows fill",
	maxMissingCells/1_000_000)

// Options are the user's description of one file. What is not given is detected.
type Options struct {
	// Encoding names the character set of a file with no byte-order mark: UTF-8 if not given.
	Encoding string
	// Separator is one character, "tab", "space" or "none".
	Separator string
	// Sheet names a workbook's sheet, or the key under which a JSON document has its rows.
	Sheet string
	// HeaderRow is the line that holds the column names, from 1.
	HeaderRow int
	// NoHeader says that the first row is data.
	NoHeader bool
	// Rename maps column names in the file to the names under which they are read.
	Rename map[string]string
	// Ignore names columns that are not read.
	Ignore []string
	// Null lists cell values that are read as empty.
	Null []string

	// FlagPrefix starts the names of the flags that set these options, as "answers-" does in --answers-sheet.
	FlagPrefix string
	// OnRead, if not nil, receives one line that says what was read.
	OnRead func(summary string)
}

// Flag returns the flag that sets an option for this file, for use in a message.
func (o Options) Flag(option string) string { return "--" + o.FlagPrefix + option }

// Report passes a summary to OnRead.
func (o Options) Report(summary string) {
	if o.OnRead != nil {
		o.OnRead(summary)
	}
}

// Layout is what the caller expects of a kind of file.
type Layout struct {
	// Known lists the column names, in lower case, that identify the header.
	Known []string
	// Positional says that the columns have a fixed order, so that a file may have no header, and may separate
	// its cells by spaces as edge lists do.
	Positional bool
	// Vectors says that the cells are numbers or lists of them. See Reader.GetFloats.
	Vectors bool
	// KeepOriginal enables Reader.GetOriginalRow.
	KeepOriginal bool
	// StoredColumns identifies the header by the columns that a stored run has, if a row has them all.
	StoredColumns []string
	// NoConversion disables the conversions that Reader.HasConvertedCells reports. Runs of schema version 1 hold
	// unconverted cells, and an item whose cells change loses its answers.
	NoConversion bool
}

// Error is a fault in a user's file.
type Error struct {
	Path string
	// Line counts from 1, and is 0 for a fault of the whole file.
	Line int
	Err  error
}

func (e *Error) Error() string {
	if e.Line == 0 {
		return fmt.Sprintf("%s: %v", getDisplayName(e.Path), e.Err)
	}
	return fmt.Sprintf("%s, line %d: %v", getDisplayName(e.Path), e.Line, e.Err)
}

func (e *Error) Unwrap() error { return e.Err }

// Errorf returns an *Error.
func Errorf(path string, line int, format string, args ...any) error {
	return &Error{Path: path, Line: line, Err: fmt.Errorf(format, args...)}
}

// InFile returns err as an *Error that names the file once, or nil.
func InFile(path string, err error) error {
	if err == nil {
		return nil
	}
	if located, ok := errors.AsType[*Error](err); ok {
		return &Error{Path: path, Line: located.Line, Err: located.Err}
	}
	if onPath, ok := errors.AsType[*fs.PathError](err); ok {
		err = onPath.Err
	}
	return &Error{Path: path, Err: err}
}

// newLineError is for code that does not know the file's name, which InFile adds.
func newLineError(line int, format string, args ...any) error {
	return Errorf("", line, format, args...)
}
