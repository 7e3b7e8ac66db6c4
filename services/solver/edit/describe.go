package edit

import (
	"fmt"
	"strings"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/printable"
)

// maxListedCount is the number of items or clusters up to which a description lists them. With 40 characters for each,
// it keeps a description within the ledger's 1,024 bytes.
const maxListedCount = 2

// describe returns a line for c. A correction that is stored only as an answer has no description of its own.
func (e *editor) describe(c *constraint) string {
	if c.description != "" {
		return c.description
	}
	if c.pair == nil {
		return "an imported edit"
	}
	relation := "apart"
	if c.pair.isTogether {
		relation = "together"
	}
	return fmt.Sprintf("Keep %s %s", e.describeItems([]int32{e.Items.Position(c.pair.A), e.Items.Position(c.pair.B)}), relation)
}

func (e *editor) describeMove(move *solverv1.Move, positions, targetIDs []int32) string {
	items := e.describeItems(positions)
	switch leftIDs := move.GetLeaveClusters(); {
	case move.GetKeepClusters() && len(leftIDs) == 0:
		return fmt.Sprintf("Add %s to %s", items, e.describeClusters(targetIDs...))
	case move.GetKeepClusters() && len(targetIDs) == 0:
		return fmt.Sprintf("Remove %s from %s", items, e.describeClusters(leftIDs...))
	}
	return fmt.Sprintf("Move %s to %s", items, e.describeClusters(targetIDs...))
}

func (e *editor) describeItems(positions []int32) string {
	if len(positions) > maxListedCount {
		return printable.FormatCount(len(positions), "item")
	}
	ids := make([]string, len(positions))
	for i, position := range positions {
		ids[i] = quote(e.Items.IDs[position])
	}
	return strings.Join(ids, " and ")
}

func (e *editor) describeClusters(ids ...int32) string {
	if len(ids) == 0 {
		return "no cluster"
	}
	if len(ids) > maxListedCount {
		return printable.FormatCount(len(ids), "cluster")
	}
	titles := make([]string, len(ids))
	for i, id := range ids {
		titles[i] = fmt.Sprint("cluster ", id)
		if index := e.findClusterIndex(id); index >= 0 && e.Outcome.GetClusterName(index, e.UserNames) != "" {
			titles[i] += " " + quote(e.Outcome.GetClusterName(index, e.UserNames))
		}
	}
	return strings.Join(titles, " and ")
}

func quote(text string) string { return fmt.Sprintf(`"%.40s"`, printable.Line(text)) }
