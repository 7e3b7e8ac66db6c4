package input

import (
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/table"
)

// findColumn returns the index of the named column, or -1 if there is none or name is empty.
func (it *Items) findColumn(name string) int {
	if name == "" {
		return -1
	}
	return table.FindColumn(it.Columns, name)
}

// findCells returns the cells of the named column. purpose goes into the error if there is none.
func (it *Items) findCells(name, purpose string) ([]string, error) {
	column := it.findColumn(name)
	if column < 0 {
		return nil, rpc.Invalid("the items have no column %q %s: they have %q", name, purpose, it.Columns)
	}
	return it.Cells[column], nil
}

// EncodeColumn numbers the distinct values of the named column, with -1 for an empty one. It returns nil if name is
// empty. flag goes into the error if there is no such column.
func (it *Items) EncodeColumn(name, flag string) ([]int32, error) {
	if name == "" {
		return nil, nil
	}
	cells, err := it.findCells(name, "for "+flag)
	codes, codeByValue := make([]int32, len(cells)), map[string]int32{"": -1}
	for position, cell := range cells {
		code, isKnown := codeByValue[cell]
		if !isKnown {
			code = int32(len(codeByValue) - 1)
			codeByValue[cell] = code
		}
		codes[position] = code
	}
	return codes, err
}
