package edit

import (
	"fmt"
	"maps"
	"slices"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/akin/akin/internal/membership"
)

// ConflictError says that an edit contradicts a standing one. Both fields are descriptions.
type ConflictError struct{ Edit, Standing string }

func (e *ConflictError) Error() string {
	return fmt.Sprintf("the edit [%s] contradicts the earlier edit [%s]: undo that one, or overrule it", e.Edit, e.Standing)
}

// GRPCStatus lets the status package read the code.
func (e *ConflictError) GRPCStatus() *status.Status {
	return status.New(codes.FailedPrecondition, e.Error())
}

// labelBrokenPairs adds to c a label for both items of each standing pair that holds now and that c's labels would
// break. That makes c contradict the pair. Without it, the pair would move an item that the edit does not mention.
func (e *editor) labelBrokenPairs(c *constraint, standing *resolution) {
	if c.pair != nil || c.kind == kindLabels || len(standing.pairs) == 0 {
		return
	}
	edited, alone := e.CopyAssignment(), new(Series).add(c)
	alone.applyLabels(alone.resolve(e.Items.Indices, e.isPartition), edited)
	for _, pair := range standing.pairs {
		if !isSatisfied(pair, e.present) || isSatisfied(pair, edited) {
			continue
		}
		for _, position := range []int32{pair.A, pair.B} {
			exact := label{item: e.Items.Indices[position], ids: uniteIDs(edited.Sets[position])}
			if index := slices.IndexFunc(c.labels, func(l label) bool { return l.item == exact.item }); index >= 0 {
				c.labels[index] = exact
			} else {
				c.labels = append(c.labels, exact)
			}
		}
	}
}

// findContradicted returns the latest standing constraint that c contradicts, or nil. before and after resolve the
// series without and with c.
func (e *editor) findContradicted(c *constraint, before, after *resolution) *constraint {
	wasOverruled := map[statementID]bool{}
	for _, statement := range before.overruled {
		wasOverruled[statement] = true
	}
	for _, statement := range after.overruled {
		if !wasOverruled[statement] {
			return statement.constraint
		}
	}
	for _, earlier := range slices.Backward(e.Series.active) {
		if c.kind == kindMerge && earlier.countDistinctIDs(after) < earlier.countDistinctIDs(before) ||
			c.pair != nil && e.contradictsAnchors(*c.pair, earlier, before) {
			return earlier
		}
	}
	return nil
}

// countDistinctIDs returns how many of the clusters that c declares distinct are still distinct in r.
func (c *constraint) countDistinctIDs(r *resolution) int {
	source, created := c.getSplitIDs()
	return len(mapIDs(slices.AppendSeq([]int32{source, created}, maps.Keys(c.names)), r.resolveID))
}

// contradictsAnchors reports whether pair denies what earlier says of an edited item and an anchor, or of two merged
// items. r resolves the series that has earlier.
func (e *editor) contradictsAnchors(pair pairStatement, earlier *constraint, r *resolution) bool {
	var stated []label
	for _, l := range earlier.labels {
		if l.item == pair.A || l.item == pair.B {
			l.ids = mapIDs(l.ids, r.resolveID)
			if membership.Shared(l.ids, r.labels[e.Items.Position(l.item)].ids) == len(l.ids) {
				stated = append(stated, l)
			}
		}
	}
	if len(stated) != 2 || stated[0].isAnchor && stated[1].isAnchor && earlier.kind != kindMerge {
		return false
	}
	if membership.Shared(stated[0].ids, stated[1].ids) > 0 {
		return !pair.isTogether
	}
	return pair.isTogether && r.partition != nil
}
