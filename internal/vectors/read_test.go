package vectors

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/parquet-go/parquet-go"

	"github.com/akin/akin/internal/table"
)

func read(t *testing.T, name, content string, ids ...string) (*Matrix, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return Read(path, ids, Options{ID: "SKU"})
}

// encodeNumPy writes version 1 of the .npy format.
func encodeNumPy(code, fortran, shape string, numbers any) string {
	header := fmt.Sprintf("{'descr': '%s', 'fortran_order': %s, 'shape': (%s), }\n", code, fortran, shape)
	var order binary.ByteOrder = binary.LittleEndian
	if code[0] == '>' {
		order = binary.BigEndian
	}
	data, _ := binary.Append(nil, order, numbers)
	return "\x93NUMPY\x01\x00" + string([]byte{byte(len(header)), 0}) + header + string(data)
}

var goodFiles = map[string]string{
	"single.npy":          encodeNumPy("<f4", "False", "2, 3", []float32{0.5, 1, -2, 4, 0, 1.5}),
	"double.npy":          encodeNumPy(">f8", "False", "2, 3", []float64{0.5, 1, -2, 4, 0, 1.5}),
	"half.npy":            encodeNumPy("<f2", "False", "2, 3", []uint16{0x3800, 0x3c00, 0xc000, 0x4400, 0, 0x3e00}),
	"fortran.npy":         encodeNumPy("<f4", "True", "2, 3", []float32{0.5, 4, 1, 0, -2, 1.5}),
	"ids.csv":             "x,ID,y,z\n4,b,0,1.5\n0.5,a,1,-2\n",
	"own-id.csv":          "sku,x,y,z\nb,4,0,1.5\na,0.5,1,-2\n",
	"no-header.csv":       "b,4,0,1.5\na,0.5,1,-2\n",
	"no-ids.csv":          "x,y,z\n0.5,1,-2\n4,0,1.5\n",
	"bare.csv":            "0.5,1,-2\n4,0,1.5\n",
	"savetxt.txt":         "5e-01 1e+00 -2e+00\n4e+00 0e+00 1.5e+00\n",
	"pandas.csv":          ",0,1,2\n0,0.5,1,-2\n1,4,0,1.5\n",
	"pandas-bare.csv":     "0,1,2\n0.5,1,-2\n4,0,1.5\n",
	"european.csv":        "id;x;y;z\r\na;0,5;1;-2\r\nb;4;0;1,5\r\n",
	"semicolons.csv":      "0,5;1,0;-2,0\n4,0;0,0;1,5\n",
	"list.csv":            "id,text,e\nb,pear,\"[4, 0, 1.5]\"\na,fig,[ 0.5  1.  -2. ]\n",
	"objects.jsonl":       `{"id":"b","embedding":[4,0,1.5]}` + "\n" + `{"id":"a","embedding":[0.5,1,-2]}`,
	"no-ids.jsonl":        `{"text":"fig","vector":[0.5,1,-2]}` + "\n" + `{"text":"pear","vector":[4,0,1.5]}`,
	"arrays.json":         "[[0.5, 1, -2], [4, 0, 1.5]]",
	"by-id.json":          `{"b": [4, 0, 1.5], "a": [0.5, 1, -2]}`,
	"other-id.csv":        "doc,e\nb,[4 0 1.5]\na,[0.5 1 -2]\n",
	"pandas-filtered.csv": ",0,1,2\n3,0.5,1,-2\n7,4,0,1.5\n",
	"index-last.csv":      "x,y,z,__index_level_0__\n4,0,1.5,b\n0.5,1,-2,a\n",
	"lists.jsonl":         "[0.5, 1, -2]\n\n[4, 0, 1.5]\n",
}

func TestEveryFormGivesTheSameVectors(t *testing.T) {
	for name, content := range goodFiles {
		got, err := read(t, name, content, "a", "b")
		if diff := cmp.Diff(&Matrix{3, []float32{0.5, 1, -2, 4, 0, 1.5}}, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", name, err, diff)
		}
	}
}

func TestEveryIntegerTypeOfNumPy(t *testing.T) {
	for code, numbers := range map[string]any{
		"|b1": []bool{false, true}, "|i1": []int8{0, 1}, "|u1": []uint8{0, 1}, "<i2": []int16{0, 1}, ">u2": []uint16{0, 1},
		"<i4": []int32{0, 1}, "<u4": []uint32{0, 1}, ">i8": []int64{0, 1}, "<u8": []uint64{0, 1},
	} {
		got, err := read(t, "v.npy", encodeNumPy(code, "False", "2, 1", numbers), "a", "b")
		if diff := cmp.Diff(&Matrix{1, []float32{0, 1}}, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", code, err, diff)
		}
	}
}

func TestVectorsInParquet(t *testing.T) {
	type row struct {
		SKU    string    `parquet:"sku"`
		Tags   []string  `parquet:"tags,list"`
		Values []float64 `parquet:"values,list"`
	}
	var content strings.Builder
	if err := parquet.Write(&content, []row{{"b", []string{"x"}, []float64{4, 0}}, {"a", nil, []float64{0.5, 1}}}); err != nil {
		t.Fatal(err)
	}
	got, err := read(t, "v.parquet", content.String(), "a", "b")
	if diff := cmp.Diff(&Matrix{2, []float32{0.5, 1, 4, 0}}, got); err != nil || diff != "" {
		t.Errorf("%v\n%s", err, diff)
	}
}

func TestBadVectorsAreRefusedByRow(t *testing.T) {
	nan := float32(math.NaN())
	for _, c := range []struct{ name, content, expected string }{
		{"v.npy", encodeNumPy("<f4", "False", "2, 2", []float32{1, 2, nan, 4}), "row 2 (index 1): the vector holds NaN"},
		{"v.npy", encodeNumPy("<f2", "False", "2, 1", []uint16{0x7c00, 0}), "row 1 (index 0): the vector holds +Inf"},
		{"v.npy", encodeNumPy("<f4", "False", "3, 1", []float32{1, 2, 3}), "3 vectors for 2 items, so row 3"},
		{"v.npy", encodeNumPy("<f4", "False", "2, 2", []float32{1, 2, 3}), "ends before its last vector"},
		{"v.npy", encodeNumPy("<f4", "False", "2, 99999999999", []float32{1}), "the limits are"},
		{"v.npy", encodeNumPy("|O", "False", "2,", []byte{}), "a row an item"},
		{"v.npy", "\x93NUMPY\x01\x00\x02\x00{}", "not a NumPy array"},
		{"v.csv", "id,x,y\na,1,2\nb,3\n", "line 3: the vector lacks a number"},
		{"v.csv", "id,x,y\na,1,2\nb,3,inf\n", "line 3: the vector holds +Inf"},
		{"v.csv", "id,x,y\na,1,1e99\nb,3,4\n", "line 2: the vector holds +Inf"},
		{"v.csv", "id,x,y\na,1,two\nb,3,4\n", `line 2: "two" is not a number`},
		{"v.csv", "id,x,y\na,1,2\nc,3,4\n", `line 3: no item has the id "c"`},
		{"v.csv", "id,x,y\na,1,2\na,3,4\n", `line 3: the id "a" is also on line 2`},
		{"v.csv", "id,x,y\na,1,2\n", `no vector for the item "b", row 2`},
		{"v.csv", "0.5,2\nnan,4\n", "line 2: the vector holds NaN"},
		{"v.csv", "n/a,2\n0.5,4\n", `line 1: "n/a" is not a number`},
		{"v.csv", "0.5,2\n", "1 vectors for 2 items"},
		{"v.jsonl", "[1,2]\n[1,2,3]\n", "line 2: the vector has 3 numbers but those before it have 2"},
		{"v.jsonl", `{"id":"a","vector":[]}`, "line 1: a vector has 0 numbers"},
	} {
		_, err := read(t, c.name, c.content, "a", "b")
		if _, ok := errors.AsType[*table.Error](err); !ok || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%q: got %v, expected %q", c.content, err, c.expected)
		}
	}
}

func TestNumericFirstColumn(t *testing.T) {
	got, err := read(t, "v.csv", "20,0.5\n10,1.5\n", "10", "20")
	if diff := cmp.Diff(&Matrix{1, []float32{1.5, 0.5}}, got); err != nil || diff != "" {
		t.Errorf("numeric ids: %v\n%s", err, diff)
	}
	if _, err := read(t, "v.csv", ",0,1\n0,0.5,1\n1,1.5,2\n", "1", "0"); !strings.Contains(fmt.Sprint(err), "ids or row numbers") {
		t.Errorf("row numbers that are also ids: got %v", err)
	}
}

func FuzzRead(f *testing.F) {
	for name, content := range goodFiles {
		f.Add(filepath.Ext(name) == ".npy", content)
	}
	f.Fuzz(func(t *testing.T, isArray bool, content string) {
		name := map[bool]string{true: "v.npy", false: "v.csv"}[isArray]
		if m, err := read(t, name, content, "a", "b"); err == nil && (m.rows() != 2 || check(m.row(1)) != nil) {
			t.Errorf("got %v for two items", m)
		}
	})
}
