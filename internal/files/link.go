package files

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/akin/akin/internal/table"
)

// SourceColumn holds, in linked items, the name of the table that each came from.
const SourceColumn = "source"

// LinkItems returns two tables as one, with the column SourceColumn first and the others matched by name, and the
// columns that only one table has. If the tables share an id, every id gets its source as a prefix, as in "abt:17".
// An item of stored, which may be nil, keeps its form of id.
func LinkItems(sources [2]string, tables [2]*Items, stored *Items) (linked *Items, unmatchedColumns []string, err error) {
	if len(tables[0].IDs)+len(tables[1].IDs) > MaxItems {
		return nil, nil, errTooManyItems
	}
	linked = &Items{Numbered: tables[0].Numbered && tables[1].Numbered, IDColumn: tables[0].IDColumn, Directory: tables[0].Directory}
	var targets [2][]int
	linked.Columns, targets = matchColumns(tables[0].Columns, tables[1].Columns)
	linked.Cells = make([][]string, len(linked.Columns))
	for side, items := range tables {
		for item := range items.IDs {
			for column, cell := range arrangeRow(sources[side], items.Values(item), targets[side], len(linked.Columns)) {
				linked.Cells[column] = append(linked.Cells[column], cell)
			}
		}
	}
	for column := 1; column < len(linked.Columns); column++ {
		if !slices.Contains(targets[0], column) || !slices.Contains(targets[1], column) {
			unmatchedColumns = append(unmatchedColumns, linked.Columns[column])
		}
	}
	if tables[0].Original != nil {
		linked.Original = linkOriginals(sources, [2]*OriginalTable{tables[0].Original, tables[1].Original})
	}
	if linked.Numbered {
		linked.IDs = numberRows(len(linked.Cells[0]))
	} else {
		linked.IDs = linkIDs(sources, tables, stored)
	}
	return linked, unmatchedColumns, nil
}

// matchColumns returns the linked header, and for each of the two headers the index in it of each column.
func matchColumns(first, second []string) (linked []string, targets [2][]int) {
	linked = []string{SourceColumn}
	for side, header := range [2][]string{first, second} {
		for _, name := range table.NameColumns(header) {
			if table.FindColumn(linked[:1], name) == 0 {
				name = inputPrefix + name
			}
			index := table.FindColumn(linked, name)
			if index < 0 || slices.Contains(targets[side], index) {
				index, linked = len(linked), append(linked, name)
			}
			targets[side] = append(targets[side], index)
		}
	}
	return table.NameColumns(linked), targets
}

// arrangeRow returns a linked row of the given width, with cells[i] at targets[i].
func arrangeRow(source string, cells []string, targets []int, width int) []string {
	row := make([]string, width)
	row[0] = source
	for i, cell := range cells {
		row[targets[i]] = cell
	}
	return row
}

func linkOriginals(sources [2]string, originals [2]*OriginalTable) *OriginalTable {
	header, targets := matchColumns(originals[0].Header, originals[1].Header)
	linked := &OriginalTable{Header: header}
	for side, original := range originals {
		for _, row := range original.Rows {
			linked.Rows = append(linked.Rows, arrangeRow(sources[side], row, targets[side], len(header)))
		}
	}
	return linked
}

func linkIDs(sources [2]string, tables [2]*Items, stored *Items) (ids []string) {
	// sourceByID holds the source of each stored id.
	sourceByID := map[string]string{}
	if stored != nil && len(stored.Columns) > 0 && stored.Columns[0] == SourceColumn {
		for item, id := range stored.IDs {
			sourceByID[id] = stored.Cells[0][item]
		}
	}
	addPrefix := func(side int, id string) string { return fmt.Sprintf("%s:%s", sources[side], id) }
	firstIDs := NewIndex(tables[0].IDs)
	needsPrefix := tables[0].Numbered || tables[1].Numbered || slices.ContainsFunc(tables[1].IDs, func(id string) bool {
		_, isShared := firstIDs.Number(id)
		return isShared
	})
	for side, items := range tables {
		for _, id := range items.IDs {
			if prefixed := addPrefix(side, id); sourceByID[id] != sources[side] && (needsPrefix || sourceByID[prefixed] != "") {
				id = prefixed
			}
			ids = append(ids, id)
		}
	}
	return ids
}

// numberRows returns the ids of rowCount items that have none of their own.
func numberRows(rowCount int) []string {
	ids := make([]string, rowCount)
	for row := range ids {
		ids[row] = strconv.Itoa(row + 1)
	}
	return ids
}
