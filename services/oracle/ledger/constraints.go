package ledger

import (
	"context"

	"google.golang.org/protobuf/proto"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/services/oracle/store"
)

func getConstraintsSeries(head store.Head) string { return "constraints/" + head.GetRunId() }

// ReadConstraints returns the constraints that are active as of head, oldest first, as they were appended.
func ReadConstraints(ctx context.Context, from *store.Store, head store.Head) (constraints []*oraclev1.Constraint, err error) {
	err = scanTagged(ctx, from, head, getConstraintsSeries(head), head.GetConstraintRevision(), func(entry taggedEntry) error {
		switch {
		case entry.tag == constraintTag:
			constraint := &oraclev1.Constraint{}
			constraints = append(constraints, constraint)
			return proto.Unmarshal(entry.message, constraint)
		case entry.tag == constraintWithdrawalTag && len(constraints) > 0:
			constraints = constraints[:len(constraints)-1]
			return nil
		default:
			return errBadBlock
		}
	})
	return constraints, err
}

// AppendConstraint logs a constraint, which the caller must not modify afterwards.
func (l *Ledger) AppendConstraint(constraint *oraclev1.Constraint) {
	l.constraints = append(l.constraints, constraint)
	l.logConstraintChange(constraintTag, constraint)
}

// WithdrawConstraint withdraws the last active constraint and returns it, or returns nil if there is none.
func (l *Ledger) WithdrawConstraint() *oraclev1.Constraint {
	if len(l.constraints) == 0 {
		return nil
	}
	last := l.constraints[len(l.constraints)-1]
	l.constraints = l.constraints[:len(l.constraints)-1]
	l.logConstraintChange(constraintWithdrawalTag, nil)
	return last
}

func (l *Ledger) logConstraintChange(tag entryTag, message proto.Message) {
	l.constraintsTail.appendTagged(getConstraintsSeries, l.Head, l.Head.GetConstraintRevision(), tag, 0, message)
	l.Head.ConstraintRevision++
	l.Head.Constraints = int32(len(l.constraints))
}
