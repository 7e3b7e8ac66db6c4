package runstate

import (
	"context"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle/question"
	"github.com/akin/akin/services/oracle/queue"
	"github.com/akin/akin/services/oracle/store"
)

// pendingSeriesPrefix and a labeler's name make the series of its pendingQuestions, which has one block.
const pendingSeriesPrefix = "pending/"

// pendingQuestions are those that an idempotent labeler was sent, and whose answers the ledger lacks. They are committed
// before they are sent, so that after a crash the same ids fetch the answers that were paid for.
type pendingQuestions struct {
	// pairs has a zero pair for a set.
	pairs map[uint64]answer.Pair
	// isDirty is not set by an answer, since recovery skips answered questions.
	isDirty bool
}

func (r *Run) loadPending(ctx context.Context, traits *oraclev1.LabelerTraits) (*pendingQuestions, error) {
	labeler := traits.GetName()
	if traits.GetReviewer() {
		labeler = "review/" + labeler
	}
	if pending := r.pending[labeler]; pending != nil {
		return pending, nil
	}
	var packed oraclev1.PackedQuestions
	if err := r.writer.ReadMessage(ctx, r.ledger.Head, pendingSeriesPrefix+labeler, &packed); err != nil {
		return nil, err
	}
	pairs, err := wire.UnpackPairs(packed.GetPairs())
	if err != nil || len(pairs) != len(packed.GetIds()) {
		return nil, r.writer.Damaged(wire.ErrRagged)
	}
	pending := &pendingQuestions{pairs: map[uint64]answer.Pair{}}
	for i, id := range packed.GetIds() {
		pending.pairs[id] = pairs[i]
	}
	r.pending[labeler] = pending
	return pending, nil
}

func (r *Run) encodeDirtyPending() (blocks []store.Block) {
	for labeler, pending := range r.pending {
		if !pending.isDirty {
			continue
		}
		pending.isDirty = false
		ids := slices.Collect(maps.Keys(pending.pairs))
		pairs := make([]answer.Pair, len(ids))
		for i, id := range ids {
			pairs[i] = pending.pairs[id]
		}
		data, _ := proto.Marshal(&oraclev1.PackedQuestions{Ids: ids, Pairs: wire.PackPairs(pairs)}) // Numbers always marshal.
		blocks = append(blocks, store.Block{Series: pendingSeriesPrefix + labeler, Entries: 1, Data: data})
	}
	return blocks
}

// leaseRecoverable leases up to limit of the questions that were pending when the session attached, at no charge.
func (r *Run) leaseRecoverable(session *Session, lease *queue.Lease, limit int) (leased []queue.Question) {
	for len(session.recoverableIDs) > 0 && len(leased) < limit {
		id := session.recoverableIDs[0]
		if session.recoverableIDs = session.recoverableIDs[1:]; len(session.recoverableIDs) == 0 {
			r.notifyWaiters()
		}
		pair, isPending := session.pending.pairs[id]
		if unanswered, ok := r.findUnanswered(id, pair); !isPending || !ok {
			delete(session.pending.pairs, id)
		} else if recovered, ok := session.getQueue().Reopen(unanswered, lease); ok {
			leased, session.recoveringIDs = append(leased, recovered), append(session.recoveringIDs, id)
		}
	}
	return leased
}

// findUnanswered returns the question with an id, and reports whether it still needs an answer. pair is ignored for a set.
func (r *Run) findUnanswered(id uint64, pair answer.Pair) (queue.Question, bool) {
	if stored := r.ledger.Sets.Find(id); stored != nil {
		return newSetQuestion(stored), r.needsAnswer(stored)
	}
	isReview := question.IsReviewPair(id)
	activeCount, answeredTurns := r.ledger.Count(pair, isReview)
	return queue.Question{ID: id, Pair: pair, IsReview: isReview},
		r.checkPair(pair) == nil && !answeredTurns.Has(question.Turn(id)) && activeCount < r.getQueue(isReview).Repeats
}

// isRecovering reports whether a labeler has yet to fetch its pending answers. The solver is held back meanwhile, since
// with its budget spent it would finish without them.
func (r *Run) isRecovering() bool {
	for _, session := range r.sessions {
		for len(session.recoveringIDs) > 0 && !session.getQueue().IsHeld(session.recoveringIDs[0]) {
			session.recoveringIDs = session.recoveringIDs[1:]
		}
		if session.isAsking() && len(session.recoverableIDs)+len(session.recoveringIDs) > 0 {
			return true
		}
	}
	return false
}
