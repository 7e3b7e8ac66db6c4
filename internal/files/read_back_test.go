package files

import (
	"encoding/csv"
	"errors"
	"flag"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/table"
)

// TestMain fixes the seed of the property tests. -rapid.seed=0 draws a random one.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	m.Run()
}

// awkwardText is made of separators, quotes, formulas, and the words that mean something to a reader.
var awkwardText = rapid.Custom(func(t *rapid.T) string {
	pieces := rapid.SampledFrom([]string{
		",", ";", "|", "\t", " ", "\n", "\n\n", `"`, "'", "=", "-", "+", "@", "#", "% ", ":", "```", "sep=;", `{"`, "[", `\`, "<&>", "_x000D_",
		"a", "b", "from", "to", "answer", "id", "cluster", "Total", "NaN", "1", "1.0", "007", "1E+20", "é", "无", "👩",
	})
	return strings.Join(rapid.SliceOfN(pieces, 0, 5).Draw(t, "pieces"), "")
})

var (
	cleanText = rapid.Map(awkwardText, table.Clean)
	idsOfRun  = rapid.SliceOfNDistinct(cleanText.Filter(func(id string) bool { return id != "" }), 2, 6, rapid.ID)
)

func checkEqual(t *rapid.T, err error, got, expected any) {
	t.Helper()
	if diff := cmp.Diff(expected, got, cmpopts.EquateEmpty()); err != nil || diff != "" {
		t.Fatalf("%v (-expected +got)\n%s", err, diff)
	}
}

func mustWrite(t *rapid.T, path string, write func(io.Writer) error) {
	if err := table.WriteFile(path, write); err != nil {
		t.Fatal(err)
	}
}

func drawResult(t *rapid.T, ids []string) *Result {
	result := &Result{IDs: ids, Names: rapid.MapOf(rapid.Int32Range(1, 3), cleanText).Draw(t, "names")}
	for range ids {
		clusters := rapid.SliceOfDistinct(rapid.Int32Range(1, 3), rapid.ID).Draw(t, "clusters")
		result.Rows = append(result.Rows, slices.Sorted(slices.Values(clusters)))
	}
	if rapid.Bool().Draw(t, "hasConfidence") {
		result.Confidence = rapid.SliceOfN(rapid.Float64Range(0, 1), len(ids), len(ids)).Draw(t, "confidence")
		result.Unasked = rapid.SliceOfN(rapid.Bool(), len(ids), len(ids)).Draw(t, "unasked")
	}
	return result
}

func checkMemberships(t *rapid.T, path string, expected *Result) {
	m, err := ReadMemberships(path, table.Options{})
	checkEqual(t, err, nil, nil)
	checkEqual(t, nil, m.IDs, expected.IDs)
	for item, row := range m.Rows {
		var clusters []int32
		for _, index := range row {
			id, _ := strconv.Atoi(m.Clusters[index])
			clusters = append(clusters, int32(id))
		}
		checkEqual(t, nil, slices.Sorted(slices.Values(clusters)), expected.Rows[item])
	}
}

// forEachFormat checks a property for each format of a result, with the path of a file to write.
func forEachFormat(t *testing.T, property func(t *rapid.T, path string)) {
	for _, extension := range append([]string{".csv.gz"}, table.OutputExtensions...) {
		t.Run(extension, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "out"+extension)
			rapid.Check(t, func(t *rapid.T) { property(t, path) })
		})
	}
}

func TestAResultIsReadBack(t *testing.T) {
	forEachFormat(t, func(t *rapid.T, path string) {
		result := drawResult(t, idsOfRun.Draw(t, "ids"))
		mustWrite(t, path, func(w io.Writer) error {
			if table.GetExtension(path) == ".json" {
				return result.WriteJSON(w)
			}
			return result.GetTable().Write(w, table.GetExtension(path))
		})
		checkMemberships(t, path, result)
	})
}

func TestATableWithItemsIsReadBack(t *testing.T) {
	forEachFormat(t, func(t *rapid.T, path string) {
		ids := idsOfRun.Draw(t, "ids")
		original := &OriginalTable{Header: []string{"note", rapid.SampledFrom([]string{"id", "Ticket ID"}).Draw(t, "key"), "text"}}
		for _, id := range ids {
			original.Rows = append(original.Rows, []string{"n" + awkwardText.Draw(t, "note"), id, awkwardText.Draw(t, "text")})
		}
		result := drawResult(t, ids)
		mustWrite(t, path, func(w io.Writer) error {
			return result.JoinItems(&Items{Original: original}).Write(w, table.GetExtension(path))
		})
		checkMemberships(t, path, result)

		items, err := ReadItems(path, ItemOptions{KeepOriginal: true})
		checkEqual(t, err, nil, nil)
		checkEqual(t, nil, items.IDs, ids)
		checkEqual(t, nil, items.Original.Header, append(original.Header, "cluster", "cluster_name", "confidence"))
		for item, row := range items.Original.Rows {
			checkEqual(t, nil, append(row, "")[:3], original.Rows[item])
		}
	})
}

func TestAFilledInRoundIsReadBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "round.csv")
	rapid.Check(t, func(t *rapid.T) {
		ids, columns := idsOfRun.Draw(t, "ids"), rapid.SliceOfNDistinct(cleanText, 0, 2, rapid.ID).Draw(t, "columns")
		values := rapid.SliceOfN(cleanText, len(columns), len(columns))
		var expected []answer.Answer
		var questions []Question
		for b := 1; b < len(ids); b++ {
			for _, a := range []int{b - 1, 0} {
				questions = append(questions, Question{IDs: []string{ids[a], ids[b]}, Values: [][]string{values.Draw(t, "a"), values.Draw(t, "b")}})
			}
			expected = append(expected, newVote(int32(b-1), int32(b), answer.No))
		}
		mustWrite(t, path, func(w io.Writer) error {
			var blank strings.Builder
			writeErr := WriteQuestions(&blank, columns, questions)
			rows, readErr := csv.NewReader(strings.NewReader(blank.String())).ReadAll()
			for row := 1; row < len(rows); row += 2 {
				rows[row][2] = "no"
			}
			return errors.Join(writeErr, readErr, csv.NewWriter(w).WriteAll(rows))
		})
		answers, err := ReadAnswers(path, table.Options{}, NewIndex(ids))
		checkEqual(t, err, answers, &Answers{List: expected, Labelers: []string{""}, Blank: len(expected)})
	})
}

func TestJoinItemsKeepsTheUsersCells(t *testing.T) {
	path := writeTestFile(t, "items.csv", "Export\n\n,Cluster,id,tag,tag\n0,old,x,  e\u0301 ,\"=1\"\n1,,y\n")
	items := mustReadItems(t, path, ItemOptions{KeepOriginal: true, Options: table.Options{Ignore: []string{"tag"}}})
	result := &Result{IDs: items.IDs, Rows: [][]int32{{1, 2}, nil}, Names: map[int32]string{1: "tea", 2: "rum"}, Confidence: []float64{1, 0.5}}
	var text strings.Builder
	if err := result.JoinItems(items).Write(&text, ".csv"); err != nil {
		t.Fatal(err)
	}
	assertEqual(t, text.String(), ",input_Cluster,id,tag,tag,cluster,cluster_name,confidence\n"+
		"0,old,x,\"  e\u0301 \",'=1,\"[1,2]\",tea; rum,1\n1,,y,,,,,0.5\n")
}

func TestAWorkbookWarnsOfCellsThatItAlters(t *testing.T) {
	result := &Result{IDs: []string{"\x1b[0m", strings.Repeat("x", 40_000), strings.Repeat("无", 30_000)}, Rows: make([][]int32, 3)}
	output, warning := result.GetTable(), ""
	output.OnWarning = func(message string) { warning = message }
	assertContains(t, fmt.Sprint(output.Write(io.Discard, ".xlsx"), warning), "<nil>The workbook alters 2 cells")
}

func TestImageCopiesHaveDistinctPortablePaths(t *testing.T) {
	result := &Result{Rows: [][]int32{{1, 2}, {1}, {1}, nil}, Names: map[int32]string{2: "../cats: big?."}}
	assertEqual(t, PlanImageCopies(result, [][]string{{"a.jpg"}, {"trip/A.jpg"}, {"a (2).jpg"}, {"b.png"}}), []ImageCopy{
		{"a.jpg", "1/a.jpg"}, {"a.jpg", "2 .. cats big/a.jpg"}, {"trip/A.jpg", "1/A (2).jpg"},
		{"a (2).jpg", "1/a (2) (2).jpg"}, {"b.png", "no cluster/b.png"},
	})
}
