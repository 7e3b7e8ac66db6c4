package runstate

import (
	"slices"
	"time"

	"github.com/akin/akin/services/oracle/ledger"
	"github.com/akin/akin/services/oracle/queue"
)

const (
	// activeHolderTimeout is how long after their last request someone counts as available for a repeated pair.
	activeHolderTimeout = 45 * time.Second
	// maxDeferredQuestions bounds the questions that one request passes over.
	maxDeferredQuestions = 1024
)

// recordActiveHolder notes a request by a person or a tool, and forgets holders that have gone idle.
func (r *Run) recordActiveHolder(holder string) {
	now := time.Now()
	for name, lastSeen := range r.activeHolders {
		if now.Sub(lastSeen) > activeHolderTimeout {
			delete(r.activeHolders, name)
		}
	}
	r.activeHolders[holder] = now
}

// shouldDefer reports whether holder has seen a question and another active holder has not, whose vote would be independent.
func (r *Run) shouldDefer(holder string, next queue.Question) bool {
	if !r.hasSeen(holder, next) {
		return false
	}
	for other := range r.activeHolders {
		if !r.hasSeen(other, next) {
			return true
		}
	}
	return false
}

func (r *Run) hasSeen(holder string, next queue.Question) bool {
	labeler, hasAnswered := r.ledger.Labeler(holder)
	roleQueue, sets := r.getQueue(next.IsReview), r.ledger.Sets
	if stored := sets.Find(next.ID); stored != nil {
		isOwn := func(earlier *ledger.SetEntry) bool { return hasAnswered && earlier.Labeler == labeler }
		isHeld := func(repeat *ledger.StoredSet) bool { return roleQueue.IsHeldBy(holder, repeat.ID) }
		return slices.ContainsFunc(sets.ListActiveAnswers(stored.Key), isOwn) || slices.ContainsFunc(sets.ListRepeats(stored.Key), isHeld)
	}
	for earlier, isActive := range r.ledger.On(next.Pair) {
		if isActive && hasAnswered && earlier.Labeler == labeler {
			return true
		}
	}
	return roleQueue.HoldsPair(holder, next.Pair)
}
