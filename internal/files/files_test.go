package files

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/table"
)

func writeTestFile(t testing.TB, name, content string) string {
	t.Helper()
	return writeFileIn(t, t.TempDir(), name, content)
}

func writeFileIn(t testing.TB, directory, name, content string) string {
	t.Helper()
	path := filepath.Join(directory, name)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
		t.Fatal(err)
	}
	return path
}

func assertEqual(t *testing.T, got, expected any) {
	t.Helper()
	if diff := cmp.Diff(expected, got); diff != "" {
		t.Errorf("(-expected +got)\n%s", diff)
	}
}

func assertRefused(t *testing.T, err error, expected string) {
	t.Helper()
	if _, located := errors.AsType[*table.Error](err); !located || !strings.Contains(err.Error(), expected) {
		t.Errorf("got %v, expected an error with %q", err, expected)
	}
}

func assertContains(t *testing.T, text, expected string) {
	t.Helper()
	if !strings.Contains(text, expected) {
		t.Errorf("%q is not in %q", expected, text)
	}
}

// captureSummary returns options that store what was read in *summary.
func captureSummary() (options table.Options, summary *string) {
	summary = new(string)
	return table.Options{OnRead: func(line string) { *summary = line }}, summary
}

func mustReadItems(t *testing.T, path string, options ItemOptions) *Items {
	t.Helper()
	items, err := ReadItems(path, options)
	if err != nil {
		t.Fatal(err)
	}
	return items
}

func TestTheKeyColumn(t *testing.T) {
	for _, c := range []struct {
		content  string
		options  ItemOptions
		expected string
	}{
		{"name,unique_id\nAnn,0\nBo,1\n", ItemOptions{}, "unique_id"},
		{"name,ownerId,issueKey\nAnn,7,K1\nBo,7,K2\n", ItemOptions{}, "issueKey"},
		{"Ticket ID,Requester ID\nT1,7\nT2,8\n", ItemOptions{}, "Ticket ID"},
		{"name,Ticket ID,Requester ID\nAnn,T1,7\nBo,T2,8\n", ItemOptions{}, ""},
		{"paid,PAID,name\nx,y,Ann\nz,w,Bo\n", ItemOptions{}, ""},
		{"key,name\nK1,Ann\n,Bo\n", ItemOptions{}, ""},
		{"key,name\nK1,Ann\nK2,Bo\n", ItemOptions{ValueColumns: []string{"KEY"}}, ""},
		{"id,name\n1,Ann\n1,Bo\n", ItemOptions{NoID: true}, ""},
	} {
		items := mustReadItems(t, writeTestFile(t, "items.csv", c.content), c.options)
		if items.IDColumn != c.expected || items.Numbered != (c.expected == "") || slices.Contains(items.Columns, c.expected) {
			t.Errorf("%q: got %+v, expected the key %q", c.content, items, c.expected)
		}
	}
}

func TestALongCellIsCutAndReported(t *testing.T) {
	log := "x" + strings.Repeat("é", table.MaxFieldBytes)
	options, summary := captureSummary()
	items := mustReadItems(t, writeTestFile(t, "items.csv", "id,log\n1,"+log), ItemOptions{Options: options, KeepOriginal: true})
	if items.Cells[0][0] != log[:table.MaxFieldBytes-1] || items.Original.Rows[0][1] != log {
		t.Errorf("got %d bytes, and %d in the original", len(items.Cells[0][0]), len(items.Original.Rows[0][1]))
	}
	assertContains(t, *summary, "only the first 64 KiB of 1 cell")
}

func TestAnUnnamedColumnMayBeFilledLate(t *testing.T) {
	items := mustReadItems(t, writeTestFile(t, "items.csv", "name,town,\n"+strings.Repeat("Ann,Rye,\n", 300)+"Bo,Ely,call\n"), ItemOptions{})
	assertEqual(t, items.Columns, []string{"name", "town", "column 3"})
	assertEqual(t, [][]string{items.Values(0), items.Values(300)}, [][]string{{"Ann", "Rye", ""}, {"Bo", "Ely", "call"}})
}

func TestIntegerIDsWrittenAsFloats(t *testing.T) {
	path := writeTestFile(t, "answers.csv", "a,b,answer\n1,2.0,1\n2,3.0,0\n")
	for _, index := range []*Index{OpenIndex(), NewIndex([]string{"1", "2", "3"}), NewIndex([]string{"1.0", "2.0", "3.0"})} {
		answers, err := ReadAnswers(path, table.Options{}, index)
		if err != nil {
			t.Fatal(err)
		}
		assertEqual(t, answers.List, []answer.Answer{newVote(0, 1, answer.Yes), newVote(1, 2, answer.No)})
	}
}

func TestReadMemberships(t *testing.T) {
	for content, expectedSummary := range map[string]string{
		"id,cluster\nx,0\ny,-1\n":                  "-1 counts as a cluster (give --null=-1 if it means none)",
		"id,cluster\nx,Billing\ny,billing\n":       `"Billing" and "billing" count as different clusters`,
		",item,cluster\n0,x,['p']\n1,y,['q']\n":    `ids from "item"`,
		"text,Ticket ID,label\ntea,x,p\nrum,y,q\n": `ids from "Ticket ID"; 2 clusters from "label"`,
		"cluster,item\np,x\nq,y\n":                 `ids from "item"`,
	} {
		options, summary := captureSummary()
		m, err := ReadMemberships(writeTestFile(t, "truth.csv", content), options)
		if err != nil {
			t.Fatal(err)
		}
		assertEqual(t, m.IDs, []string{"x", "y"})
		assertEqual(t, m.Rows, [][]int32{{0}, {1}})
		assertContains(t, *summary, expectedSummary)
		_, err = m.Align([]string{"z"})
		assertRefused(t, err, `"z" is not listed`)
	}
}

func TestReadItems(t *testing.T) {
	named := Items{IDs: []string{"007", "8"}, Columns: []string{"text"}, Cells: [][]string{{"tea", "a, b"}}}
	numbered := Items{IDs: []string{"1", "2"}, Numbered: true, Columns: named.Columns, Cells: named.Cells}
	for _, c := range []struct {
		name, content, id string
		expected          Items
	}{
		{"ids.csv", "text,ID\ntea,007\n\"a, b\",8\n", "", named},
		{"sku.csv", "SKU;text\n007;tea\n8;a, b\n", "sku", named},
		{"excel.txt", "id\ttext\n007\ttea\n8\ta, b\n", "", named},
		{"key.csv", "Ticket ID,text\n007,tea\n8,\"a, b\"\n", "", named},
		{"export.txt", "Key\ttext\n007\ttea\n8\ta, b\n", "", named},
		{"none.csv", "text\ntea\n\"a, b\"\n", "", numbered},
		{"lines.txt", "tea\r\n\r\n a, b ", "", numbered},
	} {
		t.Run(c.name, func(t *testing.T) {
			path := writeTestFile(t, c.name, c.content)
			got, err := ReadItems(path, ItemOptions{ID: c.id})
			if err != nil {
				t.Fatal(err)
			}
			c.expected.Directory = filepath.Dir(path)
			got.IDColumn = ""
			assertEqual(t, *got, c.expected)
		})
	}
}

func TestBadItems(t *testing.T) {
	for content, expected := range map[string]string{
		"id,text\n1,a\n2,b\n1,c\n":               `line 4: the id "1" is also on line 2`,
		"id,text\n1,a\n,b\n":                     "line 3: the item has no id",
		"id,name,price\n1,tea,2\nTotal,,2\n,,\n": "line 3: this looks like a row of totals",
		"id,text\n":                              "no items",
		"":                                       "empty",
	} {
		_, err := ReadItems(writeTestFile(t, "items.csv", content), ItemOptions{})
		assertRefused(t, err, expected)
	}
	_, err := ReadItems(writeTestFile(t, "items.csv", "id,text\n1,a\n"), ItemOptions{ID: "sku"})
	assertRefused(t, err, `the columns are ["id" "text"]`)
}

func TestReadImages(t *testing.T) {
	directory := t.TempDir()
	_, err := ReadItems(directory, ItemOptions{})
	assertRefused(t, err, "no images")
	for _, name := range []string{"b.JPG", "trip/a.png", "notes.txt", "._b.jpg", ".cache/c.png"} {
		writeFileIn(t, directory, name, name)
	}
	options, summary := captureSummary()
	items, err := ReadItems(directory, ItemOptions{Options: options})
	if err != nil {
		t.Fatal(err)
	}
	assertContains(t, *summary, "2 images; ids are their paths; skipped 1 file of other types (1 .txt)")
	assertEqual(t, items.IDs, []string{"b.JPG", "trip/a.png"})
	assertEqual(t, items.Cells, [][]string{items.IDs})
}

func TestAnIndexNumbersIDsAsAMapWould(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		index, expected := OpenIndex(), map[string]int32{}
		for _, id := range rapid.SliceOf(rapid.StringMatching(`[0179x]{1,2}(00000)?`)).Draw(t, "ids") {
			if _, seen := expected[id]; !seen {
				expected[id] = int32(len(expected))
			}
			if got, _ := index.Number(id); got != expected[id] {
				t.Fatalf("%q is number %d, expected %d", id, got, expected[id])
			}
		}
	})
}

func newVote(a, b int32, verdict answer.Verdict) answer.Answer {
	return answer.Answer{Pair: answer.Pair{A: a, B: b}, Verdict: verdict}
}

func TestReadAnswers(t *testing.T) {
	votes := []answer.Answer{newVote(0, 1, answer.Yes), newVote(0, 2, answer.No)}
	edges := []answer.Answer{newVote(0, 1, answer.Yes), newVote(0, 2, answer.Yes)}
	nobody := []string{""}
	for content, expected := range map[string]Answers{
		"a,b,answer\nx,y,yes\nx,z,no\n":                    {List: votes, Labelers: nobody},
		"Answer;B;A;note\n TRUE;y;x;\nNo.;z;x;hm\n;z;y;\n": {List: votes, Labelers: nobody, Blank: 1},
		"x,y,1\nx,z,0\n": {List: votes, Labelers: nobody},
		"this,that,answer\nx,y,1\nx,z,0\nx,w,1\n":       {List: votes, Labelers: nobody, Unknown: 1},
		"a,b,weight\nx,y,2\nx,z,1\n":                    {List: edges, Labelers: nobody, Edges: true},
		"source,target\nx,y\ny,y\nx,z\n":                {List: edges, Labelers: nobody, Edges: true, Loops: 1},
		",first,second,answer\n0,x,y,1\n1,x,z,0\n":      {List: votes, Labelers: nobody},
		"source,id1,id2,answer\nweb,x,y,1\nweb,x,z,0\n": {List: votes, Labelers: nobody},
		",a,b\n0,x,y\n1,x,z\n":                          {List: edges, Labelers: nobody, Edges: true},
		"a,b,shared,labeler\nx,y,2,ann\nz,y,0,bob\n": {
			List: []answer.Answer{
				{Pair: answer.Pair{A: 0, B: 1}, Verdict: answer.Count, Shared: 2},
				{Pair: answer.Pair{A: 2, B: 1}, Verdict: answer.Count, Labeler: 1},
			},
			Labelers: []string{"ann", "bob"},
		},
	} {
		index := NewIndex([]string{"x", "y", "z"})
		index.SkipUnknown = true
		got, err := ReadAnswers(writeTestFile(t, "answers.csv", content), table.Options{}, index)
		if err != nil {
			t.Fatal(err)
		}
		assertEqual(t, *got, expected)
	}
}

func TestBadAnswers(t *testing.T) {
	for content, expected := range map[string]string{
		"a,b,answer\nx,y,maybe\n":      `line 2: the answer "maybe"`,
		"a,b,answer\nx,w,yes\n":        `line 2: no item has the id "w"`,
		"a,b,answer\nx,,yes\n":         "line 2: the row names no item under b",
		"a,b,shared\nx,y,1.5\n":        "line 2: \"1.5\" is not a count",
		"a,b,match\nx,y,no\n":          `--rename "match=answer"`,
		"a,b,p\nx,y,0.98\ny,x,0.02\n":  `line 3: "p" holds "0.02"`,
		"a,b,p\nx,y,2%\n":              `"p" holds "2%"`,
		"a,b,verdict\nx,y,Non-match\n": `"verdict" holds "Non-match"`,
		"n,p,q,answer\n0,x,y,yes\n":    "--rename COLUMN=a",
		"a,b,answer,Answer\nx,y,1,0\n": "two columns",
		"a,answer\nx,no\n":             "expected the columns",
	} {
		_, err := ReadAnswers(writeTestFile(t, "answers.csv", content), table.Options{}, NewIndex([]string{"x", "y"}))
		assertRefused(t, err, expected)
	}
}

func TestAResultAsCSV(t *testing.T) {
	result := &Result{
		IDs: []string{"=1+1", "007", "z"}, Rows: [][]int32{{2, 5}, nil, {5}}, Confidence: []float64{0.99999999, 0.5, 1},
		Names: map[int32]string{5: "tea"}, Unasked: []bool{false, false, true},
	}
	var text strings.Builder
	if err := result.GetTable().Write(&text, ".csv"); err != nil {
		t.Fatal(err)
	}
	assertEqual(t, text.String(), "id,cluster,confidence,name,unasked\n"+
		"'=1+1,2,0.999999,,false\n'=1+1,5,0.999999,tea,false\n007,,0.5,,false\nz,5,1,tea,true\n")
}

func FuzzReaders(f *testing.F) {
	for _, seed := range []string{"a,b,answer\nx,y,1\n", "id,cluster\n1,[2]\n", "0 1 1 w\n", `{"a":1,"b":2,"shared":3}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, content string) {
		path, index := writeTestFile(t, "t.txt", content), OpenIndex()
		if answers, err := ReadAnswers(path, table.Options{}, index); err == nil {
			for _, a := range answers.List {
				if a.A == a.B || int(max(a.A, a.B)) >= len(index.IDs) || int(a.Labeler) >= len(answers.Labelers) {
					t.Errorf("%+v among %q and %q", a, index.IDs, answers.Labelers)
				}
			}
		}
		if items, err := ReadItems(path, ItemOptions{}); err == nil && len(NewIndex(items.IDs).numbers) != len(items.IDs) {
			t.Errorf("repeated ids in %q", items.IDs)
		}
		if m, err := ReadMemberships(path, table.Options{}); err == nil && len(m.Rows) != len(m.IDs) {
			t.Errorf("%d rows for %q", len(m.Rows), m.IDs)
		}
	})
}

func BenchmarkReadEdges(b *testing.B) {
	text := []byte("a,b\n")
	for i := range 300_000 {
		text = fmt.Appendf(text, "%d,%d\n", i/300, i*7%1100)
	}
	path := writeTestFile(b, "edges.csv", string(text))
	for b.Loop() {
		if _, err := ReadAnswers(path, table.Options{}, OpenIndex()); err != nil {
			b.Fatal(err)
		}
	}
}
