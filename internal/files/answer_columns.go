package files

import (
	"slices"
	"strings"

	"github.com/akin/akin/internal/table"
)

var (
	// firstNames[i] and secondNames[i] are a pair of names for the columns a and b.
	firstNames  = []string{"a", "id1", "item1", "node1", "id_l", "source", "from", "left"}
	secondNames = []string{"b", "id2", "item2", "node2", "id_r", "target", "to", "right"}

	answerLayout = table.Layout{
		Known:      slices.Concat(firstNames, secondNames, []string{"answer", "shared", "labeler"}),
		Positional: true,
	}
)

// answerColumns holds the index of each column, or -1.
type answerColumns struct {
	a, b, verdict, shared, labeler int
	// unread lists the other columns of a list of edges, one of which may be the answer under another name.
	unread []int
	// hasFloatIDs says, for a and for b, that the column has 2.0 where the other has 2.
	hasFloatIDs [2]bool
}

func (c answerColumns) isEdgeList() bool { return c.verdict < 0 && c.shared < 0 }

func findAnswerColumns(rows *table.Reader, options table.Options) (answerColumns, error) {
	if rows.Headless && len(rows.Columns) > 2 {
		return answerColumns{a: 0, b: 1, verdict: 2, shared: -1, labeler: slices.Index(rows.Columns, "column 4")}, nil
	}
	c := answerColumns{verdict: rows.Column("answer"), shared: rows.Column("shared"), labeler: rows.Column("labeler")}
	var candidates []int
	for column, name := range rows.Columns {
		isIndex := !rows.Headless && len(rows.Columns) > 2 && (table.IsDataFrameIndex(name) || column == 0 && strings.EqualFold(name, "index"))
		if !isIndex && column != c.verdict && column != c.shared && column != c.labeler {
			candidates = append(candidates, column)
		}
	}
	if c.a, c.b = findPairColumns(rows, candidates, max(c.verdict, c.shared)); c.a < 0 || c.b < 0 {
		return c, rows.Errorf("expected the columns a, b and answer, but found %q: name them with %s COLUMN=a,COLUMN=b",
			rows.Columns, options.Flag("rename"))
	}
	if c.isEdgeList() {
		c.unread = slices.DeleteFunc(candidates, func(column int) bool { return column == c.a || column == c.b })
	}
	return c, nil
}

// findPairColumns returns the columns a and b by their names, or else the only two candidates, or the only two that
// precede the answer.
func findPairColumns(rows *table.Reader, candidates []int, answerColumn int) (a, b int) {
	for i := range firstNames {
		if a, b = rows.Column(firstNames[i]), rows.Column(secondNames[i]); a >= 0 && b >= 0 {
			return a, b
		}
	}
	if a, b = rows.Column(firstNames...), rows.Column(secondNames...); a >= 0 && b >= 0 {
		return a, b
	}
	if precedingCount, _ := slices.BinarySearch(candidates, answerColumn); len(candidates) == 2 || precedingCount == 2 {
		return candidates[0], candidates[1]
	}
	return -1, -1
}

// findFloatIDs finds a column of ids that a data frame wrote as floats. Index.Resolve does that for a fixed index.
func findFloatIDs(rows *table.Reader, c answerColumns, items *Index) [2]bool {
	isFloatBeside := func(column, other int) bool {
		return items.isGrowable && rows.MatchSample(column, isIntegerAsFloat) && rows.MatchSample(other, isInteger)
	}
	return [2]bool{isFloatBeside(c.a, c.b), isFloatBeside(c.b, c.a)}
}
