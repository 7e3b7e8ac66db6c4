package files

import (
	"regexp"
	"slices"

	"github.com/akin/akin/internal/table"
)

// keyName matches a name whose last word says that it identifies a row: "Ticket ID", unique_id, userId, _id.$oid.
var keyName = regexp.MustCompile(`(^|[^\pL])(?i:id|uid|uuid|guid|oid|key|sku|identifier)$|\p{Ll}(Id|ID|Key)$`)

func isKeyName(name string) bool {
	return keyName.MatchString(name) || name == table.ParquetIndexColumn
}

// promoteKeyColumn replaces row numbers by the values of the one obvious key, if there is one. A candidate has the name
// of a key and distinct, filled cells. It is obvious if it is the only candidate or the first column.
func (t *Items) promoteKeyColumn(excludedNames []string) {
	var candidates []int
	for column, name := range t.Columns {
		if isKeyName(name) && table.FindColumn(excludedNames, name) < 0 && areValidIDs(t.Cells[column]) {
			candidates = append(candidates, column)
		}
	}
	if len(candidates) == 1 || slices.Contains(candidates, 0) {
		t.IDs = t.Cells[candidates[0]]
		t.removeIDColumn(candidates[0])
	}
}

func areValidIDs(cells []string) bool {
	lineByID := make(map[string]int32, len(cells))
	for _, cell := range cells {
		if checkID(cell, lineByID) != nil {
			return false
		}
		lineByID[cell] = 0
	}
	return true
}
