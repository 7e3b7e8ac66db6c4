package files

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func newTitledItems(ids ...string) *Items {
	return &Items{IDs: ids, Columns: []string{"title"}, Cells: [][]string{slices.Clone(ids)}}
}

func TestLinkMatchesColumnsByName(t *testing.T) {
	first := &Items{IDs: []string{"a"}, Columns: []string{"Title", "source"}, Cells: [][]string{{"lamp"}, {"web"}}}
	second := &Items{IDs: []string{"b"}, Columns: []string{"price", "title"}, Cells: [][]string{{"9"}, {"lantern"}}}
	actual, unmatched, err := LinkItems([2]string{"abt", "buy"}, [2]*Items{first, second}, nil)
	expected := &Items{
		IDs: []string{"a", "b"}, Columns: []string{"source", "Title", "input_source", "price"},
		Cells: [][]string{{"abt", "buy"}, {"lamp", "lantern"}, {"web", ""}, {"", "9"}},
	}
	if diff := cmp.Diff(expected, actual); err != nil || diff != "" || !slices.Equal(unmatched, expected.Columns[2:]) {
		t.Errorf("error %v, unmatched columns %q (-expected +actual):\n%s", err, unmatched, diff)
	}
}

func TestLinkedItemsKeepTheirStoredIDs(t *testing.T) {
	var stored *Items
	for _, step := range []struct{ first, second, expected string }{
		{"1", "2", "1 2"},
		{"1 2", "2", "1 abt:2 2"},
		{"1 2", "3", "1 abt:2 3"},
	} {
		tables := [2]*Items{newTitledItems(strings.Fields(step.first)...), newTitledItems(strings.Fields(step.second)...)}
		stored, _, _ = LinkItems([2]string{"abt", "buy"}, tables, stored)
		if actual := strings.Join(stored.IDs, " "); actual != step.expected {
			t.Errorf("%q and %q give the ids %q, expected %q", step.first, step.second, actual, step.expected)
		}
	}
}

func TestAppendRefusesAnotherItemUnderAStoredID(t *testing.T) {
	additions := newTitledItems("2")
	additions.Cells[0][0] = "other"
	if err := newTitledItems("1", "2").Append(additions); err == nil || !strings.Contains(err.Error(), `the id "2"`) {
		t.Errorf("the error is %v", err)
	}
}
