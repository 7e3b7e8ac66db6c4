package describe

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// buildCells returns the cells of 200 rows, each from getRow.
func buildCells(getRow func(i int) []string) [][]string {
	cells := make([][]string, len(getRow(0)))
	for i := range 200 {
		for column, cell := range getRow(i) {
			cells[column] = append(cells[column], cell)
		}
	}
	return cells
}

// spellNumber returns a distinct word of letters for each number.
func spellNumber(number int) string {
	return "wo" + strings.Map(func(r rune) rune { return r - '0' + 'a' }, fmt.Sprintf("%04d", number))
}

func TestCaptionUsesTheInformativeColumns(t *testing.T) {
	for _, c := range []struct {
		columns  string
		getRow   func(i int) []string
		expected string
	}{
		{"source,price,product", func(i int) []string {
			return []string{[]string{"abt", "buy"}[i%2], fmt.Sprint(i, ".99"), "speaker " + spellNumber(i)}
		}, "speaker woaaah"},
		{"key,url,given,family", func(i int) []string {
			return []string{fmt.Sprintf("a3f%xe9-4c", i), "https://example.com/" + spellNumber(i), spellNumber(i % 90), spellNumber(i + 1)}
		}, "woaaah · woaaai"},
		{"body,subject", func(i int) []string {
			return []string{strings.Repeat(spellNumber(i)+" ", 20), "refund " + spellNumber(i/2)}
		}, "refund woaaad · woaaah woaaah …"},
		{"description,title", func(i int) []string {
			return []string{strings.Repeat(spellNumber(i)+" ", 20), spellNumber(i) + " cordless telephone with answering machine"}
		}, "woaaah cordless telephone with…"},
		{"note,kind", func(i int) []string { return []string{strings.Repeat(spellNumber(i), i%7), "fruit"} }, "fruit"},
		{"x,y", func(i int) []string { return []string{fmt.Sprint(i), "0.5"} }, ""},
	} {
		if actual := NewCaptioner(strings.Split(c.columns, ","), buildCells(c.getRow)).GetCaption(7, 30); actual != c.expected {
			t.Errorf("the caption from %s is %q, expected %q", c.columns, actual, c.expected)
		}
	}
}

func TestKeywordsOmitStopWords(t *testing.T) {
	cells := buildCells(func(i int) []string {
		if i < 20 {
			return []string{"Why hasn't my refund arrived? " + fmt.Sprint(i)}
		}
		return []string{"card " + spellNumber(i)}
	})
	vocabulary, members := NewVocabulary(cells, 200), SampleEvenly(20, 20)
	if actual, expected := vocabulary.ListKeywords(members, 20), []string{"arrived", "refund"}; !slices.Equal(actual, expected) {
		t.Errorf("the keywords are %q, expected %q", actual, expected)
	}
	getSimilarity := vocabulary.NewSimilarity(members[:1])
	if similar, unrelated := getSimilarity([]int32{5}), getSimilarity([]int32{50}); similar <= 0 || unrelated != 0 {
		t.Errorf("the similarities are %v and %v, expected a positive one and 0", similar, unrelated)
	}
}
