package table

import (
	"encoding/csv"
	"errors"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestFormulasStayText(t *testing.T) {
	var text strings.Builder
	w := NewWriter(&text)
	w.Write("=1+1", "+A1", "-2+3", "@SUM(A1)", "\t=1", "'=1", "-Inf", "-5", "it's")
	if err := w.Flush(); err != nil {
		t.Fatal(err)
	}
	got, _ := csv.NewReader(strings.NewReader(text.String())).Read()
	expected := []string{"'=1+1", "'+A1", "'-2+3", "'@SUM(A1)", "'\t=1", "''=1", "'-Inf", "-5", "it's"}
	if !slices.Equal(got, expected) {
		t.Errorf("got %q, expected %q", got, expected)
	}
}

func TestWhatIsWrittenIsReadBack(t *testing.T) {
	path := filepath.Join(t.TempDir(), "t.csv")
	cell := rapid.Map(rapid.StringOf(rapid.RuneFrom([]rune("'=+-@1a,;|\t\" \né#"))), Clean)
	rapid.Check(t, func(t *rapid.T) {
		expected := [][]string{{"id", "name"}}
		for _, id := range rapid.SliceOf(cell.Filter(func(id string) bool { return id != "" })).Draw(t, "ids") {
			expected = append(expected, []string{id, cell.Draw(t, "name")})
		}
		var text strings.Builder
		w := NewWriter(&text)
		for _, row := range expected {
			w.Write(row...)
		}
		if err := errors.Join(w.Flush(), os.WriteFile(path, []byte(text.String()), 0o600)); err != nil {
			t.Fatal(err)
		}
		got, err := readAll(path, Options{}, withID)
		if err != nil || !slices.EqualFunc(got, expected, slices.Equal) {
			t.Fatalf("got %q, %v, expected %q", got, err, expected)
		}
	})
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	path := writeTestFile(t, "out.csv", "old")
	for _, c := range []struct {
		err      error
		expected string
	}{{errors.New("disk full"), "old"}, {nil, "new"}} {
		err := WriteFile(path, func(w io.Writer) error {
			_, err := io.WriteString(w, "new")
			return errors.Join(err, c.err)
		})
		content, _ := os.ReadFile(path)
		beside, _ := os.ReadDir(filepath.Dir(path))
		if !errors.Is(err, c.err) || string(content) != c.expected || len(beside) != 1 {
			t.Errorf("got %v, %q and %d files, expected %v, %q and 1", err, content, len(beside), c.err, c.expected)
		}
	}
}
