package runstate

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
)

// AppendConstraints commits constraints, all or none, after it has set the indices of their items. It returns the new
// constraint revision. expectedRevision may be nil.
func (r *Run) AppendConstraints(ctx context.Context, constraints []*oraclev1.Constraint, expectedRevision *int64) (revision int64, err error) {
	err = r.withCommit(func() error {
		if err := r.checkConstraintRevision(expectedRevision); err != nil {
			return err
		}
		shown, err := r.loadShown(ctx)
		if err != nil {
			return err
		}
		for _, constraint := range constraints {
			for _, item := range constraint.GetItems() {
				if item.Index, err = shown.FindIndex(item.GetId()); err != nil {
					return err
				}
				item.Removed = false
			}
		}
		for _, constraint := range constraints {
			r.ledger.AppendConstraint(constraint)
			r.revise()
		}
		revision = r.ledger.Head.GetConstraintRevision()
		return nil
	})
	return revision, err
}

// WithdrawConstraint commits the withdrawal of the last active constraint. expectedRevision may be nil.
func (r *Run) WithdrawConstraint(ctx context.Context, expectedRevision *int64) (*oraclev1.WithdrawConstraintResponse, error) {
	response := &oraclev1.WithdrawConstraintResponse{}
	return response, r.withCommit(func() error {
		if err := r.checkConstraintRevision(expectedRevision); err != nil {
			return err
		}
		shown, err := r.loadShown(ctx)
		if err != nil {
			return err
		}
		withdrawn := r.ledger.WithdrawConstraint()
		if withdrawn == nil {
			return rpc.Conflict("run %q has no constraint to withdraw", r.writer.Run)
		}
		r.revise()
		response.Constraint, response.Revision = proto.CloneOf(withdrawn), r.ledger.Head.GetConstraintRevision()
		shown.UpdateConstraint(response.Constraint)
		return nil
	})
}

func (r *Run) checkConstraintRevision(expected *int64) error {
	if actual := r.ledger.Head.GetConstraintRevision(); expected != nil && *expected != actual {
		return rpc.Errorf(codes.Aborted, "the constraints of run %q are at revision %d, not %d: list them again", r.writer.Run, actual, *expected)
	}
	return nil
}
