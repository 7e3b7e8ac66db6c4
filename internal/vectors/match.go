package vectors

import (
	"errors"
	"fmt"
	"slices"

	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/table"
)

// match gives each item its vector: by id if the rows have ids, and otherwise by order.
func (r *rows) match(ids []string) (m *Matrix, isByID bool, err error) {
	if r.keys == nil {
		return &r.Matrix, false, checkCount(r.rows(), len(ids))
	}
	byID, err := r.orderByID(ids)
	switch {
	case r.hasIDColumn:
	case countsFrom(0, r.keys) || countsFrom(1, r.keys):
		if err == nil && !slices.Equal(r.keys, ids) {
			return nil, false, errors.New(`the first column may hold ids or row numbers: name it "id", or remove it`)
		}
		return &r.Matrix, false, checkCount(r.rows(), len(ids))
	case err == nil || r.coversMostIDs(ids):
	case r.isKeySeparate:
		return &r.Matrix, false, checkCount(r.rows(), len(ids))
	case slices.ContainsFunc(r.keys, isNumber):
		m, err = r.prependKeys(len(ids))
		return m, false, err
	}
	return byID, true, err
}

func isNumber(cell string) bool {
	_, err := parseNumbers(nil, []string{cell})
	return err == nil
}

func (r *rows) orderByID(ids []string) (*Matrix, error) {
	index, lineOf := files.NewIndex(ids), make([]int, len(ids))
	order := make([]int, len(ids))
	for row, id := range r.keys {
		item, known := index.Resolve(id)
		if !known {
			return nil, table.Errorf("", r.lines[row], "no item has the id %.60q: correct it, or remove the row", id)
		}
		if lineOf[item] > 0 {
			return nil, table.Errorf("", r.lines[row], "the id %.60q is also on line %d: give each item one vector", id, lineOf[item])
		}
		lineOf[item], order[item] = r.lines[row], row
	}
	if item := slices.Index(lineOf, 0); item >= 0 {
		return nil, fmt.Errorf("there is no vector for the item %.60q, row %d of the items", ids[item], item+1)
	}
	if slices.IsSorted(order) {
		return &r.Matrix, nil
	}
	m := &Matrix{Dimensions: r.Dimensions, Values: make([]float32, 0, len(r.Values))}
	for _, row := range order {
		m.Values = append(m.Values, r.row(row)...)
	}
	return m, nil
}

// coversMostIDs reports whether the keys name most of the items, and so are ids with a few mistakes.
func (r *rows) coversMostIDs(ids []string) bool {
	index, named := files.NewIndex(r.keys), 0
	for _, id := range ids {
		if _, ok := index.Number(id); ok {
			named++
		}
	}
	return 10*named >= 9*len(ids)
}

func (r *rows) prependKeys(items int) (*Matrix, error) {
	m := &Matrix{Values: make([]float32, 0, len(r.Values)+len(r.keys))}
	for row := range r.keys {
		vector, err := parseNumbers(nil, r.keys[row:row+1])
		if err == nil {
			err = m.add(append(vector, r.row(row)...))
		}
		if err != nil {
			return nil, table.Errorf("", r.lines[row], "%w", err)
		}
	}
	return m, checkCount(m.rows(), items)
}
