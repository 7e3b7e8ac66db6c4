package files

import (
	"errors"
	"fmt"
	"slices"
	"strconv"

	"github.com/akin/akin/internal/table"
)

// Append adds to a run's items those of additions that it lacks, so that adding a file twice adds it once.
// Columns are matched by name.
func (t *Items) Append(additions *Items) error {
	switch {
	case t.Numbered && !additions.Numbered:
		return errors.New("the run's items have no ids, but these have: give --no-id")
	case !t.Numbered && additions.Numbered:
		return errors.New("the run's items have ids, but these have none: name their column with --id")
	}
	aligned := &Items{IDs: additions.IDs, Columns: t.Columns}
	for _, name := range t.Columns {
		if column := table.FindColumn(additions.Columns, name); column >= 0 {
			aligned.Cells = append(aligned.Cells, additions.Cells[column])
		}
	}
	if len(aligned.Cells) != len(t.Columns) || len(additions.Columns) != len(t.Columns) {
		return fmt.Errorf("the columns are %.200q, but the run's are %.200q: match them with --rename or --ignore", additions.Columns, t.Columns)
	}
	if t.Numbered && t.containsBlock(aligned) {
		return nil
	}
	index := NewIndex(t.IDs)
	for item, id := range aligned.IDs {
		if t.Numbered {
			id = strconv.Itoa(len(t.IDs) + 1)
		} else if existing, exists := index.Number(id); exists && t.hasSameValues(int(existing), aligned, item) {
			continue
		} else if exists {
			return fmt.Errorf("the run has another item with the id %.60q: give each new item an id of its own", id)
		}
		t.IDs = append(t.IDs, id)
		for column, cells := range aligned.Cells {
			t.Cells[column] = append(t.Cells[column], cells[item])
		}
	}
	return nil
}

// containsBlock reports whether all of other's rows occur in t, adjacent and in order.
func (t *Items) containsBlock(other *Items) bool {
	for start := len(t.IDs) - len(other.IDs); start >= 0; start-- {
		matchCount := 0
		for matchCount < len(other.IDs) && t.hasSameValues(start+matchCount, other, matchCount) {
			matchCount++
		}
		if matchCount == len(other.IDs) {
			return true
		}
	}
	return false
}

func (t *Items) hasSameValues(item int, other *Items, otherItem int) bool {
	return slices.Equal(t.Values(item), other.Values(otherItem))
}

// Slice returns the ids and cells of the items from index start on.
func (t *Items) Slice(start int) *Items {
	sliced := &Items{IDs: t.IDs[start:], Numbered: t.Numbered, Columns: t.Columns}
	for _, cells := range t.Cells {
		sliced.Cells = append(sliced.Cells, cells[start:])
	}
	return sliced
}
