package oracle_test

import (
	"testing"

	"google.golang.org/grpc/codes"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle"
)

func newMove(id string, keys ...string) *oraclev1.Constraint {
	return &oraclev1.Constraint{
		Kind: oraclev1.ConstraintKind_CONSTRAINT_KIND_MOVE, Items: []*oraclev1.ConstraintItem{{Id: id, Keys: keys}}, Description: "move " + id,
	}
}

func (s *server) appendConstraints(constraints ...*oraclev1.Constraint) {
	s.t.Helper()
	_, err := s.AppendConstraints(s.ctx, &oraclev1.AppendConstraintsRequest{Run: run, Constraints: constraints})
	must(s.t, err)
}

func (s *server) listConstraints() (constraints []*oraclev1.Constraint) {
	s.t.Helper()
	stream, err := s.ListConstraints(s.ctx, &oraclev1.ListConstraintsRequest{Run: run})
	must(s.t, err)
	must(s.t, rpc.Each(stream, func(batch *oraclev1.ListConstraintsResponse) error {
		constraints = append(constraints, batch.GetConstraints()...)
		return nil
	}))
	return constraints
}

func TestConstraintsAreReplayedAndWithdrawnInReverseOrder(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *server) {
		solver := s.with(3).ask(&oraclev1.AskStart{})
		constraints := []*oraclev1.Constraint{newMove("x2", "7"), newMove("x1"), newMove("x0", "7", "8")}
		constraints[0].KeyNames, constraints[0].Undo = map[string]string{"7": "refunds"}, []byte{0xff}
		s.appendConstraints(constraints[:2]...)
		equal(t, solver.next().GetRevised(), s.ledger().GetRevision())
		s.crash()

		solver = s.ask(&oraclev1.AskStart{})
		constraints[0].Items[0].Index, constraints[1].Items[0].Index = 2, 1
		withdrawal, err := s.WithdrawConstraint(s.ctx, &oraclev1.WithdrawConstraintRequest{Run: run})
		must(t, err)
		equal(t, withdrawal, &oraclev1.WithdrawConstraintResponse{Constraint: constraints[1], Revision: 3})
		equal(t, solver.next().GetRevised(), s.ledger().GetRevision())
		s.appendConstraints(constraints[2])
		s.crash()

		_, replayed := s.ask(&oraclev1.AskStart{}).replaySets()
		equal(t, replayed, []*oraclev1.Constraint{constraints[0], constraints[2]})
		equal(t, s.listConstraints(), replayed)
		equal(t, s.ledger().GetConstraints(), 2)
	})
}

func TestARefusedChangeOfConstraintsChangesNothing(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(2)
	s.appendConstraints(newMove("x0"))
	_, err := s.WithdrawConstraint(s.ctx, &oraclev1.WithdrawConstraintRequest{Run: run, ExpectedRevision: new(int64(0))})
	refused(t, err, codes.Aborted, "at revision 1, not 0")
	_, err = s.WithdrawConstraint(s.ctx, &oraclev1.WithdrawConstraintRequest{Run: run, ExpectedRevision: new(int64(1))})
	must(t, err)
	_, err = s.WithdrawConstraint(s.ctx, &oraclev1.WithdrawConstraintRequest{Run: run})
	refused(t, err, codes.FailedPrecondition, "no constraint")

	appendAtRevision := func(revision int64, last *oraclev1.Constraint) error {
		_, err := s.AppendConstraints(s.ctx, &oraclev1.AppendConstraintsRequest{
			Run: run, Constraints: []*oraclev1.Constraint{newMove("x0"), last}, ExpectedRevision: &revision,
		})
		return err
	}
	refused(t, appendAtRevision(0, newMove("x1")), codes.Aborted, "at revision 2, not 0")
	refused(t, appendAtRevision(2, newMove("x9")), codes.InvalidArgument, `no item with the id "x9"`)
	refused(t, appendAtRevision(2, newMove("x\n")), codes.InvalidArgument, "one line")
	refused(t, appendAtRevision(2, &oraclev1.Constraint{}), codes.InvalidArgument, "needs a kind")
	equal(t, s.listConstraints(), nil)
}

func TestAConstraintFollowsItsItemWhenRowNumbersChange(t *testing.T) {
	s := serve(t, "", oracle.Config{})
	putTexts := func(texts ...string) {
		var items []*oraclev1.Item
		for _, text := range texts {
			items = append(items, item("", text))
		}
		_, err := s.put(&oraclev1.ItemsHeader{Run: run, Columns: []string{"text"}, RowNumberIds: true}, items...)
		must(t, err)
	}
	putTexts("a", "b", "c")
	s.appendConstraints(newMove("3"), newMove("2"))
	putTexts("c", "a")
	constraints := s.listConstraints()
	equal(t, constraints[0].GetItems(), []*oraclev1.ConstraintItem{{Id: "1", Index: 2}})
	equal(t, constraints[1].GetItems()[0].GetRemoved(), true)
}
