package vectors

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"codeberg.org/sbinet/npyio/npy"
	"codeberg.org/sbinet/npyio/npy/float16"

	"github.com/akin/akin/internal/table"
)

const numPyMagic = "\x93NUMPY"

// numberTypes maps NumPy's codes to a size in bytes and a decoder. The library's own decoding makes a call for each
// number and has no 16-bit floats, so it reads only the header.
var numberTypes = map[string]struct {
	size   int
	decode func(io.Reader, binary.ByteOrder, []float32) error
}{
	"f2": {2, newDecoder(halfToFloat)},
	"f4": {4, newDecoder(toFloat[float32])},
	"f8": {8, newDecoder(toFloat[float64])},
	"i1": {1, newDecoder(toFloat[int8])},
	"u1": {1, newDecoder(toFloat[uint8])},
	"b1": {1, newDecoder(toFloat[uint8])},
	"i2": {2, newDecoder(toFloat[int16])},
	"u2": {2, newDecoder(toFloat[uint16])},
	"i4": {4, newDecoder(toFloat[int32])},
	"u4": {4, newDecoder(toFloat[uint32])},
	"i8": {8, newDecoder(toFloat[int64])},
	"u8": {8, newDecoder(toFloat[uint64])},
}

func halfToFloat(bits uint16) float32 { return float16.Float16Frombits(bits).Float32() }

func toFloat[T int8 | uint8 | int16 | uint16 | int32 | uint32 | int64 | uint64 | float32 | float64](v T) float32 {
	return float32(v)
}

func newDecoder[T any](convert func(T) float32) func(io.Reader, binary.ByteOrder, []float32) error {
	return func(r io.Reader, order binary.ByteOrder, to []float32) error {
		for chunk := make([]T, 1<<14); len(to) > 0; to = to[len(chunk):] {
			chunk = chunk[:min(len(chunk), len(to))]
			if err := binary.Read(r, order, chunk); err != nil {
				return errTruncated
			}
			for i, v := range chunk {
				to[i] = convert(v)
			}
		}
		return nil
	}
}

var (
	errNotNumPy  = errors.New("this is not a NumPy array of numbers: save the vectors with numpy.save")
	errTruncated = errors.New("the file ends before its last vector: save it again")
)

func readNumPy(input *table.File, items int) (*Matrix, error) {
	file, err := input.OpenBytes()
	if err != nil {
		return nil, err
	}
	defer file.Close()
	header, err := readHeader(file)
	if err != nil {
		return nil, err
	}
	shape, code := header.Descr.Shape, strings.Trim(header.Descr.Type, "'")
	numbers, ok := numberTypes[strings.TrimLeft(code, "<>|")]
	if !ok || len(shape) != 2 {
		return nil, fmt.Errorf("the array has type %.20q and shape %v: save floats with a row an item, all of one length", code, shape)
	}
	if err := checkCount(shape[0], items); err != nil {
		return nil, err
	}
	if err := checkLength(shape[1]); err != nil {
		return nil, err
	}
	if uncompressed, ok := file.(*os.File); ok {
		if info, err := uncompressed.Stat(); err == nil && info.Size() < int64(items*shape[1]*numbers.size) {
			return nil, errTruncated
		}
	}
	var order binary.ByteOrder = binary.LittleEndian
	if code[0] == '>' {
		order = binary.BigEndian
	}
	m := &Matrix{Dimensions: shape[1], Values: make([]float32, items*shape[1])}
	if err := numbers.decode(file, order, m.Values); err != nil {
		return nil, err
	}
	if header.Descr.Fortran {
		byRow := make([]float32, len(m.Values))
		for i, v := range m.Values {
			byRow[i%items*m.Dimensions+i/items] = v
		}
		m.Values = byRow
	}
	for i := range items {
		if err := check(m.row(i)); err != nil {
			return nil, fmt.Errorf("row %d (index %d): %w", i+1, i, err)
		}
	}
	return m, nil
}

// readHeader leaves r at the first number. The library panics on some damaged headers.
func readHeader(r io.Reader) (header npy.Header, err error) {
	defer func() {
		if recover() != nil {
			err = errNotNumPy
		}
	}()
	reader, err := npy.NewReader(r)
	if err != nil {
		return header, errNotNumPy
	}
	return reader.Header, nil
}
