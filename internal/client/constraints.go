package client

import (
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
)

// makePortable returns a copy of constraint without the fields that have a meaning only in one run.
func makePortable(constraint *oraclev1.Constraint) *oraclev1.Constraint {
	portable := proto.CloneOf(constraint)
	portable.Undo = nil
	for _, item := range portable.GetItems() {
		item.Index, item.Removed = 0, false
	}
	return portable
}

// listConstraints returns a run's constraints in portable form, and their revision.
func (c Client) listConstraints(ctx context.Context, run string, includeRemoved bool) (constraints []*oraclev1.Constraint, revision int64, err error) {
	stream, err := c.Oracle.ListConstraints(ctx, &oraclev1.ListConstraintsRequest{Run: run})
	if err != nil {
		return nil, 0, err
	}
	err = rpc.Each(stream, func(batch *oraclev1.ListConstraintsResponse) error {
		revision = batch.GetRevision()
		for _, constraint := range batch.GetConstraints() {
			itemCount := len(constraint.GetItems())
			constraint.Items = slices.DeleteFunc(constraint.GetItems(), func(item *oraclev1.ConstraintItem) bool { return item.GetRemoved() && !includeRemoved })
			isPair := constraint.GetKind() == oraclev1.ConstraintKind_CONSTRAINT_KIND_PAIR
			if remainingCount := len(constraint.GetItems()); remainingCount == itemCount || remainingCount > 0 && !isPair {
				constraints = append(constraints, makePortable(constraint))
			}
		}
		return nil
	})
	return constraints, revision, err
}

// prepareConstraintImport returns the request that appends those of imported that the run lacks. Later constraints
// overrule earlier ones, so it refuses two lists of which neither continues the other.
func (c Client) prepareConstraintImport(ctx context.Context, run string, imported []*oraclev1.Constraint) (*oraclev1.AppendConstraintsRequest, error) {
	if len(imported) == 0 {
		return nil, nil
	}
	stored, revision, err := c.listConstraints(ctx, run, false)
	if err != nil {
		return nil, err
	}
	sharedCount := min(len(stored), len(imported))
	for i := range sharedCount {
		if !proto.Equal(stored[i], makePortable(imported[i])) {
			return nil, rpc.Conflict("constraint %d of the file, %.80q, differs from that of run %q, %.80q: "+
				"import into another --run, or remove the file's constraint lines", i+1, imported[i].GetDescription(), run, stored[i].GetDescription())
		}
	}
	return &oraclev1.AppendConstraintsRequest{Run: run, Constraints: imported[sharedCount:], ExpectedRevision: &revision}, nil
}
