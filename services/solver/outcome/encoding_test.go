package outcome

import (
	"encoding/json/v2"
	"os"
	"reflect"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/akin/akin/cluster"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/services/solver/report"
)

func readFixture(t *testing.T, name string) []byte {
	t.Helper()
	data, err := os.ReadFile("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// Each .gob fixture was stored by the first release, and its .json file is what that release decodes from it.
// Never regenerate them.
func TestReleasedOutcomesDecodeWithoutLoss(t *testing.T) {
	for _, name := range []string{"noisy", "ambiguous", "diagnostics", "checkpoint"} {
		t.Run(name, func(t *testing.T) {
			expected := new(storedEnvelope)
			if err := json.Unmarshal(readFixture(t, name+".json"), expected, json.RejectUnknownMembers(true)); err != nil {
				t.Fatal(err)
			}
			decoded, err := Decode(readFixture(t, name+".gob"))
			if err != nil {
				t.Fatal(err)
			}
			actual, err := decoded.toStored()
			if err != nil {
				t.Fatal(err)
			}
			if diff := cmp.Diff(expected, actual, cmpopts.EquateEmpty()); diff != "" {
				t.Errorf("(-expected +actual):\n%s", diff)
			}
		})
	}
}

// findZeroFields returns the paths of the struct fields in value that hold their zero value.
func findZeroFields(path string, value reflect.Value) (paths []string) {
	switch {
	case value.IsZero():
		return []string{path}
	case value.Kind() == reflect.Pointer:
		return findZeroFields(path, value.Elem())
	case value.Kind() == reflect.Slice && value.Type().Elem().Kind() == reflect.Struct:
		return findZeroFields(path, value.Index(0))
	case value.Kind() == reflect.Struct:
		for field, fieldValue := range value.Fields() {
			paths = append(paths, findZeroFields(path+"."+field.Name, fieldValue)...)
		}
	}
	return paths
}

func TestEveryFieldSurvivesEncoding(t *testing.T) {
	expected := &Outcome{
		Final: true, IDs: []string{"a", "b", "c"}, Indices: []int32{5, 0, 2}, Listing: []int32{2, 0, 1},
		Clusters: []int32{4, 9}, NextID: 11, Typical: [][]int32{{0}, {0}}, Stop: solverv1.Stop_STOP_UNFINISHED,
		Algorithm: "adaptive", Features: "text", Labelers: []string{"ann"}, Questions: 3, Rounds: 2,
		ItemsShown: 9, ReviewQuestions: 1, Reviewers: []string{"ann"},
		History: []report.Point{{Questions: 1, ExpectedWrong: 2.5, Settled: 1}}, Fingerprint: []byte{7},
		Result: cluster.Result{
			Memberships: [][]int32{{0, 1}, {}, nil}, Confidence: []float64{1, 0.5, 0}, Unasked: []bool{false, false, true},
			Names: []string{"refunds", ""}, Stop: cluster.Stalled, Reason: "reason", Exact: 0.1, ExpectedWrong: 1.5, Resolution: 2, FeatureBits: 0.7, Notes: []string{"note"},
			Noise:       &cluster.Noise{Answers: 3, FalseYes: 0.1, FalseNo: 0.2, Unsure: 0.3, Misplaced: 0.05},
			Labelers:    []cluster.Noise{{Answers: 3, FalseYes: 0.4, FalseNo: 0.5, Unsure: 0.6, Misplaced: 0.15}},
			Ambiguities: []cluster.Ambiguity{{Clusters: []int32{0, 1}, Text: "text"}},
			Diagnostics: []cluster.Diagnostic{{Name: "steps", Columns: 1, Values: []float32{8}}},
		},
	}
	if paths := findZeroFields("Outcome", reflect.ValueOf(expected)); len(paths) > 0 {
		t.Fatalf("set %v in this test, and add them to the schema", paths)
	}
	data, err := expected.Encode()
	if err != nil {
		t.Fatal(err)
	}
	actual, err := Decode(data)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(expected, actual); diff != "" {
		t.Errorf("(-expected +actual):\n%s", diff)
	}
}

func TestCorruptDataIsRejectedOrSafeToRead(t *testing.T) {
	original := readFixture(t, "ambiguous.gob")
	for offset := range original {
		if _, err := Decode(original[:offset]); err == nil {
			t.Fatalf("data truncated to %d bytes was accepted", offset)
		}
		data := slices.Clone(original)
		data[offset] ^= 1 << (offset % 8)
		if decoded, err := Decode(data); err == nil {
			if err := decoded.Send(View{Items: true, Diagnostics: true}, func(*solverv1.ResultPage) error { return nil }); err != nil {
				t.Fatal(err)
			}
		}
	}
}
