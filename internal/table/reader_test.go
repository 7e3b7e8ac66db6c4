package table

import (
	"compress/gzip"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
)

var (
	withID = Layout{Known: []string{"id"}}
	pairs  = Layout{Known: []string{"a", "b"}, Positional: true}
)

func writeTestFile(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// readAll returns the columns in lower case, and then the rows.
func readAll(path string, options Options, layout Layout) ([][]string, error) {
	r, err := Open(path, options, layout)
	if err != nil {
		return nil, err
	}
	defer r.Close()
	rows := [][]string{nil}
	for _, name := range r.Columns {
		rows[0] = append(rows[0], strings.ToLower(name))
	}
	for r.Next() {
		rows = append(rows, append([]string(nil), r.Row()...))
	}
	return rows, r.Err()
}

func assertRows(t *testing.T, path string, options Options, layout Layout, expected [][]string) {
	t.Helper()
	got, err := readAll(path, options, layout)
	if err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(expected, got); diff != "" {
		t.Errorf("(-expected +got)\n%s", diff)
	}
}

const clean = "id,name\n007,\"Café, \"\"hot\"\"\"\n2,\"two\nlines\"\n3,\n"

var cleanRows = [][]string{{"id", "name"}, {"007", `Café, "hot"`}, {"2", "two\nlines"}, {"3", ""}}

func TestEveryWayOfSavingGivesTheSameTable(t *testing.T) {
	separated := func(by string) string {
		return strings.ReplaceAll(strings.ReplaceAll(clean, ",", by), "Café"+by, "Café,")
	}
	utf16 := func(order unicode.Endianness) string {
		text, _ := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(separated("\t"))
		return text
	}
	for name, content := range map[string]string{
		"clean":             clean,
		"gzip":              compress(t, clean),
		"comment":           "# Drinks, hot and cold\n" + clean,
		"pretty JSON":       "{\n \"id\": \"007\",\n \"name\": \"Caf\\u00e9, \\\"hot\\\"\"\n}\n" + `{"id":2,"name":"two\nlines"}{"id":3,"name":NaN}`,
		"JSON response":     `{"count":3,"errors":[],"result":{"rows":[{"id":"007","name":"Café, \"hot\""},{"id":2,"name":"two\nlines"},{"id":3}]}}`,
		"JSON of lists":     `{"id":["007",2,3],"name":["Café, \"hot\"","two\nlines",null]}`,
		"pandas columns":    `{"id":{"0":"007","1":2,"2":3},"name":{"0":"Café, \"hot\"","1":"two\nlines","2":null}}`,
		"pandas index":      `{"0":{"id":"007","name":"Café, \"hot\""},"1":{"id":2,"name":"two\nlines"},"2":{"id":3,"name":null}}`,
		"pandas split":      `{"columns":["id","name"],"index":[0,1,2],"data":[["007","Café, \"hot\""],[2,"two\nlines"],[3,null]]}`,
		"pandas table":      `{"schema":{"fields":[{"name":"id"}]},"data":[{"id":"007","name":"Café, \"hot\""},{"id":2,"name":"two\nlines"},{"id":3}]}`,
		"JSON arrays":       `[["id","name"],["007","Café, \"hot\""],[2,"two\nlines"],[3]]`,
		"semicolons":        separated(";"),
		"tabs":              separated("\t"),
		"bars":              separated("|"),
		"spaces":            separated(", "),
		"byte-order mark":   "\ufeff" + clean,
		"UTF-16LE":          utf16(unicode.LittleEndian),
		"UTF-16BE":          utf16(unicode.BigEndian),
		"CRLF":              strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":                strings.ReplaceAll(clean, "\n", "\r"),
		"no last newline":   strings.TrimSuffix(clean, "\n"),
		"blank rows":        "\n" + strings.Replace(clean, "\n", "\n  \n,\n", 1) + ",,\n\n",
		"title":             "Our drinks, 2024\n\n" + clean,
		"padded title":      "Our drinks;\n" + separated(";"),
		"export details":    "Exported by,Ann\nRows,3\n\n" + clean,
		"sep line":          "sep=;\n" + separated(";"),
		"code fence":        "```csv\n" + clean + "```\n",
		"header case":       strings.Replace(clean, "id,name", " ID , Name", 1),
		"decomposed":        strings.Replace(clean, "é", "e\u0301", 1),
		"unseen characters": strings.Replace(clean, ", \"", ",\u00a0\x00\"", 1),
		"short row":         strings.Replace(clean, "3,\n", "3\n", 1),
		"empty column":      "id,name,\n007,\"Café, \"\"hot\"\"\",\n2,\"two\nlines\",\n3,,\n",
		"joined files":      strings.Replace(clean, "3,\n", "id,name\n3,\n", 1),
		"JSON Lines":        `{"id":"007","name":"Café, \"hot\""}` + "\r\n\n" + `{"Name":"two\nlines","id":2}` + "\n" + `{"id":3,"name":null}`,
	} {
		t.Run(name, func(t *testing.T) { assertRows(t, writeTestFile(t, "t.CSV", content), Options{}, withID, cleanRows) })
	}
	t.Run("named encoding", func(t *testing.T) {
		assertRows(t, writeTestFile(t, "t.csv", strings.Replace(clean, "é", "\xe9", 1)), Options{Encoding: "windows-1252"}, withID, cleanRows)
	})
	t.Run("JSON array", func(t *testing.T) {
		content := "\n[\n" + `{"id":"007",` + "\n" + `"name":"Café, \"hot\""}, {"id":2,"name":"two\nlines"},{"id":3}]`
		assertRows(t, writeTestFile(t, "t.json", content), Options{}, withID, cleanRows)
	})
}

func TestLayouts(t *testing.T) {
	for name, c := range map[string]struct {
		content  string
		options  Options
		layout   Layout
		expected string
	}{
		"a state named ID":                      {"name,note,state\nBo,\"a\nb\",OR\nCy,c,ID\n", Options{}, withID, "name|note|state/Bo|a\nb|OR/Cy|c|ID"},
		"a percent sign in a name":              {"% done,task\n50%,write\n0%,ship\n", Options{}, withID, "% done|task/50%|write/0%|ship"},
		"colons after names":                    {"Name:,Town:\nAnn,Rye\n", Options{}, withID, "name:|town:/Ann|Rye"},
		"repeated names":                        {"id,tag,tag,tag (2),id\n1,a,b,c,d\n", Options{}, withID, "id|tag|tag (2)|tag (2) (2)|id (2)/1|a|b|c|d"},
		"TSV without quoting":                   {"id\ttext\n1\t\"I said\n2\ta 27\"\n3\t\"bye", Options{}, withID, `id|text/1|"I said/2|a 27"/3|"bye`},
		"TSV with quoting":                      {"text\tid\n\"a\n\"\t1\n\"b\tc\"\t2\n", Options{}, withID, "text|id/a|1/b\tc|2"},
		"known names in a sentence":             {"a,b,text\n1,2,from a bank to a card\n", Options{}, pairs, "a|b|text/1|2|from a bank to a card"},
		"a known name between other separators": {"name,note\nAnn,x;id;y\nBo,p;q;r\n", Options{}, withID, "name|note/Ann|x;id;y/Bo|p;q;r"},
		"a fence as a value":                    {"id\n```\n2\n", Options{}, withID, "id/```/2"},
		"nested objects":                        {`[{"id":1,"user":null},{"id":2,"user":{"name":"\u65e0","tags":[ "\u00e9" ]}}]`, Options{}, withID, `id|user.name|user.tags/1||/2|无|["é"]`},
		"NaN in a string":                       {`{"id":"NaN \"NaN","n":-Infinity}` + "\n" + `{"id":2,"n":NaN}`, Options{}, withID, `id|n/NaN "NaN|-Inf/2|`},
		"keys that differ in case":              {`[{"n":1,"N":2}]`, Options{}, withID, "n|n (2)/1|2"},
		"rows by key":                           {`{"x":{"n":1},"y":{"n":2},"z":{"n":3}}`, Options{}, withID, "key|n/x|1/y|2/z|3"},
		"values by key":                         {`{"x":"p","y":"q"}`, Options{}, pairs, "key|value/x|p/y|q"},
		"a chosen JSON array":                   {`{"p":[{"id":1}],"q":{"r":[{"id":2}]}}`, Options{Sheet: "q.r"}, withID, "id/2"},
		"rename, ignore and null":               {"no,x,n\n1,a,-1\n", Options{Rename: map[string]string{"NO": "id"}, Ignore: []string{"x"}, Null: []string{"-1"}}, withID, "id|n/1|"},
		"one column with commas":                {"text\nhello\nwell, well\nbye\n", Options{}, withID, "text/hello/well, well/bye"},
		"one column, told so":                   {"name\nDoe, J\nRoe, K\n", Options{Separator: "none"}, withID, "name/Doe, J/Roe, K"},
		"only ids":                              {"id\n1\n2\n", Options{}, withID, "id/1/2"},
		"only ids under a title":                {"Birds\n\nid\n1\n2\n", Options{}, withID, "id/1/2"},
		"a value named id":                      {"word\nego\nid\n", Options{}, withID, "word/ego/id"},
		"title and no known name":               {"Drinks\n\nname;size\ntea;1,5\nmilk;2,5\n", Options{}, withID, "name|size/tea|1,5/milk|2,5"},
		"unnamed first column":                  {",name\n0,tea\n1,milk\n", Options{}, withID, "column 1|name/0|tea/1|milk"},
		"an item called total":                  {"id,n\ntotal,1\nsum,2\n", Options{}, withID, "id|n/total|1/sum|2"},
		"years as names":                        {"town,2020,2021\nRye,5,6\n", Options{}, withID, "town|2020|2021/Rye|5|6"},
		"stray quotes":                          {"id\tname\n1\t12\" pizza\n2\t\"Hi\" she said\n", Options{}, withID, `id|name/1|12" pizza/2|"Hi" she said`},
		"space after a quote":                   {"id,name\n\"1\" ,tea\n", Options{}, withID, "id|name/1|tea"},
		"header on a given line":                {"x,y\nname,size\ntea,1\n", Options{HeaderRow: 2}, withID, "name|size/tea|1"},
		"no header, told so":                    {"tea,hot\nmilk,cold\n", Options{NoHeader: true}, withID, "column 1|column 2/tea|hot/milk|cold"},
		"bare edges":                            {"# A graph\n# Nodes: 3\n0 1\n1  2\n", Options{}, pairs, "column 1|column 2/0|1/1|2"},
		"bare edges by name":                    {"ann,bob\nbob,cy\n", Options{}, pairs, "column 1|column 2/ann|bob/bob|cy"},
		"ids with spaces":                       {"a,b\nAnn Lee,Bo Wu\n", Options{}, pairs, "a|b/Ann Lee|Bo Wu"},
		"a later key":                           {`{"id":1}` + "\n" + `{"id":2,"tags":["x"]}`, Options{}, withID, `id|tags/1|/2|["x"]`},
		"mostly empty last column":              {"name,note\ntea,\nmilk,\nrum,dark\n", Options{}, withID, "name|note/tea|/milk|/rum|dark"},
	} {
		t.Run(name, func(t *testing.T) {
			var expected [][]string
			for row := range strings.SplitSeq(c.expected, "/") {
				expected = append(expected, strings.Split(row, "|"))
			}
			assertRows(t, writeTestFile(t, "t.csv", c.content), c.options, c.layout, expected)
		})
	}
}

func TestRefusalsNameTheLineAndTheWayForward(t *testing.T) {
	for name, c := range map[string]struct {
		content  string
		line     int
		expected string
	}{
		"empty":              {"\n \n", 0, "empty"},
		"not UTF-8":          {"id,name\n1,tea\n2,caf\xe9\n", 3, "--encoding"},
		"not UTF-8, far in":  {"id\n" + strings.Repeat("12345678\n", 50_000) + "\xe9\n", 50_002, "--encoding"},
		"unmarked UTF-16":    {"i\x00d\x00\n\x00", 0, "--encoding utf-16le"},
		"open quote":         {"id,name\n1,\"tea\n2,milk\n3,\"rum\"\n", 2, "quote"},
		"wide row":           {"id,name\n1,tea\n2,milk, cold\n3,rum\n", 3, "3 cells"},
		"title or header":    {"name\nDoe, J\nRoe, K\n", 2, "--separator none"},
		"title of a list":    {"Drinks\n\nname\ntea\nmilk\n", 1, "--header-row 3"},
		"no header":          {"1,tea\n2,milk\n", 1, "--no-header"},
		"two separators":     {"x,y;z\np,q;r\n", 0, "--separator"},
		"half-named header":  {"name,email,,\nAnn,a@x,gold,call\nBo,b@x,new,mail\n", 2, "--header-row 1"},
		"comment or header":  {"# of seats,name\ntwo,Ann\nfour,Bo\n", 1, "--header-row 2"},
		"title with a comma": {"Drinks, 2024\nid,name\n1,tea\n", 1, "--header-row 2"},
		"JSON arrays":        {`[["tea","hot"],["rum","dark"]]`, 1, "--no-header"},
		"two JSON arrays":    {`{"teas":[{"id":1}],"rums":[{"id":2}]}`, 0, `["teas" "rums"]: choose one with --sheet`},
		"square JSON":        {`{"p":{"x":1,"y":2},"q":{"x":3,"y":4}}`, 0, "outer or the inner keys"},
		"truncated gzip":     {compress(t, "id\n"+strings.Repeat("12345678\n", 9000))[:60], 0, "truncated"},
		"truncated Parquet":  {parquetMagic + "\x00\x15\x00", 0, "Parquet"},
		"old workbook":       {oleMagic + "\xa1\xb1", 0, "save it as .xlsx"},
		"endless row":        {"id,name\n1,\"" + strings.Repeat("x", MaxRowBytes+8192), 0, "16 MiB"},
		"broken JSON":        {`{"id":1}` + "\n" + `{"id":`, 2, "not valid JSON"},
		"JSON but no object": {`{"id":1}` + "\n7\n", 2, "JSON object"},
	} {
		t.Run(name, func(t *testing.T) {
			_, err := readAll(writeTestFile(t, "t.csv", c.content), Options{}, withID)
			located, ok := errors.AsType[*Error](err)
			if !ok || located.Line != c.line || !strings.Contains(located.Err.Error(), c.expected) {
				t.Errorf("got %v, expected line %d and %q", err, c.line, c.expected)
			}
		})
	}
}

func compress(t testing.TB, content string) string {
	t.Helper()
	var compressed strings.Builder
	w := gzip.NewWriter(&compressed)
	if _, err := w.Write([]byte(content)); err != nil || w.Close() != nil {
		t.Fatal(err)
	}
	return compressed.String()
}

func TestAMessageNamesTheFlagOfItsOwnFile(t *testing.T) {
	for content, expected := range map[string]string{
		"id\ncaf\xe9\n": "--items-encoding", "1,tea\n2,rum\n": "--items-no-header", "x,y;z\np,q;r\n": "--items-separator",
	} {
		if _, err := readAll(writeTestFile(t, "t.csv", content), Options{FlagPrefix: "items-"}, withID); !strings.Contains(fmt.Sprint(err), expected) {
			t.Errorf("got %v, expected %s", err, expected)
		}
	}
}

func TestTheSummaryCountsEverySkippedRow(t *testing.T) {
	for content, expected := range map[string]string{
		"Title\n\na,b\n1,2\n,\na,b\n3,4\n": "2 rows, 2 columns (a, b); skipped 1 row above the table (--header-row moves its start); " +
			"skipped 1 blank row; skipped 1 repeated header.",
		"# Graph\n1 2\n# Part two\n2 3\n": "2 rows, 2 columns, no header; skipped 2 comments.",
	} {
		r, err := Open(writeTestFile(t, "t.csv", content), Options{}, pairs)
		if err != nil {
			t.Fatal(err)
		}
		for r.Next() {
		}
		if r.Close(); !strings.HasSuffix(r.Summarize(), "t.csv: "+expected) {
			t.Errorf("got %q, expected %q", r.Summarize(), expected)
		}
	}
}

func TestLongIntegersInAWorkbookKeepTheirDigits(t *testing.T) {
	book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "t.xlsx")
	bold, err := book.NewStyle(&excelize.Style{Font: &excelize.Font{Bold: true}})
	for i, value := range []any{"id", 7, 4006381333948, "1.5E+10", nil, int64(1234567890123456789)} {
		err = errors.Join(err, book.SetCellValue("Sheet1", fmt.Sprint("B", i+1), value))
	}
	if err := errors.Join(err, book.SetCellStyle("Sheet1", "B1", "B6", bold), book.SaveAs(path)); err != nil {
		t.Fatal(err)
	}
	assertRows(t, path, Options{}, withID, [][]string{{"id"}, {"7"}, {"4006381333948"}, {"1.5E+10"}, {"1234567890123456789"}})
}

func TestShortRowsUnderAWideHeaderAreBounded(t *testing.T) {
	r, err := Open(writeTestFile(t, "t.csv", "id"+strings.Repeat(",c", 10_000)+"\n"+strings.Repeat("1\n", 6000)), Options{}, withID)
	if err != nil {
		t.Fatal(err)
	}
	defer r.Close()
	rows := 0
	for r.Next() {
		rows++
	}
	if rows != maxMissingCells/10_000 || !errors.Is(r.Err(), errMostlyMissing) {
		t.Errorf("got %d rows and %v", rows, r.Err())
	}
}

func TestWorkbook(t *testing.T) {
	book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "t.xlsx")
	fill := func(sheet string, rows ...[]any) {
		_, err := book.NewSheet(sheet)
		for i, row := range rows {
			err = errors.Join(err, book.SetSheetRow(sheet, fmt.Sprint("C", i+1), &row))
		}
		if err = errors.Join(err, book.SaveAs(path)); err != nil {
			t.Fatal(err)
		}
	}
	fill("Drinks", []any{"Our drinks"}, nil, []any{"ID", "name"}, []any{"007", `Café, "hot"`}, []any{2, "two\nlines"}, []any{3})
	assertRows(t, path, Options{}, withID, cleanRows)

	fill("Notes", []any{"note"})
	assertRows(t, path, Options{}, withID, cleanRows)

	fill("Food", []any{"id"})
	if _, err := readAll(path, Options{}, withID); err == nil || !strings.Contains(err.Error(), "--sheet") {
		t.Errorf("two sheets: got %v", err)
	}
	assertRows(t, path, Options{Sheet: "drinks"}, withID, cleanRows)
}

func FuzzOpen(f *testing.F) {
	for _, seed := range []string{clean, "sep=;\na;b", `{"a":1}`, `[{"a":[1]}]`, "0 1\n", "a\tb\n\"\t1\n", `{"a":{"0":NaN},"b":{"0":{"c":1}}}`,
		`{"columns":["a"],"index":[3],"data":[[1]]}`, `{"p":[{"a":1}]}`, "a, b\n \"1\n\", 2", "\"\n", "\xff\xfea\x00", "x\n\n\"a\" b,c\n"} {
		f.Add(seed, false, false)
		f.Add(seed, true, true)
	}
	f.Fuzz(func(t *testing.T, content string, positional, asJSON bool) {
		name := "t.csv"
		if asJSON {
			name = "t.json"
		}
		rows, err := readAll(writeTestFile(t, name, content), Options{}, Layout{Known: pairs.Known, Positional: positional, KeepOriginal: true})
		if _, located := errors.AsType[*Error](err); err != nil && !located {
			t.Errorf("%v does not name the file", err)
		}
		for _, row := range rows {
			if len(row) == 0 || len(row) < len(rows[0]) {
				t.Errorf("row %q under %q", row, rows[0])
			}
		}
	})
}
