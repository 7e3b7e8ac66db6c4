package table

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json/jsontext"
	"math"
	"math/big"
	"strconv"
	"time"
	"unicode/utf8"
	"uuid"

	"codeberg.org/sbinet/npyio/npy/float16"
	"github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/format"
)

// valueFormatter returns the text of a Parquet value that is not null, or false for binary data such as an image.
type valueFormatter func(parquet.Value) (text string, isText bool)

const (
	timestampLayout = "2006-01-02 15:04:05.999999999"
	timeLayout      = "15:04:05.999999999"
	// unixEpochJulianDay is the day from which an INT96 timestamp counts to 1970-01-01.
	unixEpochJulianDay = 2440588
	secondsPerDay      = 24 * 60 * 60
	// maxHexBytes is the length up to which a binary value is taken for a key, and shown in hexadecimal.
	maxHexBytes = 32
)

// chooseFormatter follows https://parquet.apache.org/docs/file-format/types/logicaltypes/.
func chooseFormatter(valueType parquet.Type) (formatter valueFormatter, isNumeric bool) {
	var logicalType format.LogicalTypeValue
	if annotation := valueType.LogicalType(); annotation != nil {
		logicalType = annotation.Value
	}
	var formatText func(parquet.Value) string
	switch logical := logicalType.(type) {
	case *format.DateType:
		formatText = func(v parquet.Value) string {
			return time.Unix(getInteger(v)*secondsPerDay, 0).UTC().Format(time.DateOnly)
		}
	case *format.TimeType:
		formatText = func(v parquet.Value) string { return convertToTime(v, logical.Unit).Format(timeLayout) }
	case *format.TimestampType:
		formatText = func(v parquet.Value) string {
			if logical.IsAdjustedToUTC {
				return convertToTime(v, logical.Unit).Format(timestampLayout + "-07:00")
			}
			return convertToTime(v, logical.Unit).Format(timestampLayout)
		}
	case *format.UUIDType:
		formatText = func(v parquet.Value) string { return uuid.UUID(getBytes(v)).String() }
	case *format.DecimalType:
		formatText, isNumeric = func(v parquet.Value) string { return formatDecimal(v, int(logical.Scale)) }, true
	case *format.Float16Type:
		formatText, isNumeric = func(v parquet.Value) string {
			return formatFloat(float64(float16.Float16Frombits(binary.LittleEndian.Uint16(getBytes(v))).Float32()), 32)
		}, true
	case *format.IntType:
		if !logical.IsSigned {
			formatText, isNumeric = formatUnsigned, true
		}
	}
	if formatText == nil {
		kind := valueType.Kind()
		return formatPhysical, kind != parquet.ByteArray && kind != parquet.FixedLenByteArray && kind != parquet.Int96
	}
	return func(v parquet.Value) (string, bool) { return formatText(v), true }, isNumeric
}

func formatPhysical(v parquet.Value) (string, bool) {
	switch v.Kind() {
	case parquet.Boolean:
		return strconv.FormatBool(v.Boolean()), true
	case parquet.Int32, parquet.Int64:
		return strconv.FormatInt(getInteger(v), 10), true
	case parquet.Int96:
		words := v.Int96()
		nanoseconds := int64(words[1])<<32 | int64(words[0])
		return time.Unix((int64(words[2])-unixEpochJulianDay)*secondsPerDay, nanoseconds).UTC().Format(timestampLayout), true
	case parquet.Float:
		return formatFloat(float64(v.Float()), 32), true
	case parquet.Double:
		return formatFloat(v.Double(), 64), true
	}
	switch data := getBytes(v); {
	case utf8.Valid(data):
		return string(data), true
	case len(data) <= maxHexBytes:
		return hex.EncodeToString(data), true
	}
	return "", false
}

// getBytes panics, as the library does on damaged metadata, if a logical type is on a physical type that has no bytes.
// ByteArray would take such a value's number for the length of a nil slice.
func getBytes(v parquet.Value) []byte {
	if kind := v.Kind(); kind != parquet.ByteArray && kind != parquet.FixedLenByteArray {
		panic("a column of bytes holds a value of type " + kind.String())
	}
	return v.ByteArray()
}

func getInteger(v parquet.Value) int64 {
	if v.Kind() == parquet.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func formatUnsigned(v parquet.Value) string {
	if v.Kind() == parquet.Int32 {
		return strconv.FormatUint(uint64(v.Uint32()), 10)
	}
	return strconv.FormatUint(v.Uint64(), 10)
}

// formatFloat returns an empty cell for NaN, which data frames store for a missing value.
func formatFloat(value float64, bitSize int) string {
	switch {
	case math.IsNaN(value):
		return ""
	case math.IsInf(value, 0):
		return strconv.FormatFloat(value, 'g', -1, bitSize)
	}
	return string(jsontext.AppendFloat(nil, value, bitSize))
}

func convertToTime(v parquet.Value, unit format.TimeUnit) time.Time {
	count, unitsPerSecond := getInteger(v), int64(time.Second/unit.Value.Duration())
	return time.Unix(count/unitsPerSecond, count%unitsPerSecond*int64(unit.Value.Duration())).UTC()
}

// formatDecimal reads the unscaled value from an integer, or from big-endian bytes in two's complement.
func formatDecimal(v parquet.Value, scale int) string {
	unscaled := new(big.Int)
	if v.Kind() == parquet.Int32 || v.Kind() == parquet.Int64 {
		unscaled.SetInt64(getInteger(v))
	} else if data := getBytes(v); unscaled.SetBytes(data).Bit(max(8*len(data)-1, 0)) == 1 {
		unscaled.Sub(unscaled, new(big.Int).Lsh(big.NewInt(1), uint(8*len(data))))
	}
	// No writer exceeds 76 digits. The bound keeps a damaged scale from exhausting memory.
	scale = min(max(scale, 0), 76)
	divisor := new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(scale)), nil)
	return new(big.Rat).SetFrac(unscaled, divisor).FloatString(scale)
}
