package runstate

import (
	"cmp"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/services/oracle/question"
	"github.com/akin/akin/services/oracle/queue"
)

// roles lists the values of isReview.
var roles = [...]bool{false, true}

// byRole holds a value for the first labeler, and one for the reviewer.
type byRole[T any] [2]T

func (b *byRole[T]) get(isReview bool) *T {
	if isReview {
		return &b[1]
	}
	return &b[0]
}

func (r *Run) getQueue(isReview bool) *queue.Queue { return *r.queues.get(isReview) }

// newQueue returns an empty queue that reads the ledger's answers of one role.
func (r *Run) newQueue(isReview bool, known func(answer.Pair)) *queue.Queue {
	return queue.New(isReview, func(pair answer.Pair) (int, question.Turns) { return r.ledger.Count(pair, isReview) }, known)
}

func (r *Run) resetQueues() {
	for _, isReview := range roles {
		*r.queues.get(isReview) = r.newQueue(isReview, func(pair answer.Pair) { r.serveKnown(pair, isReview) })
	}
}

// expireLeases takes back the expired leases of both roles, and returns the time of the next expiry, or zero.
func (r *Run) expireLeases() (nextExpiry time.Time) {
	for _, roleQueue := range r.queues {
		if expiry := roleQueue.Expire(time.Now()); !expiry.IsZero() && (nextExpiry.IsZero() || expiry.Before(nextExpiry)) {
			nextExpiry = expiry
		}
	}
	return nextExpiry
}

func (r *Run) dropWaiting() {
	for _, roleQueue := range r.queues {
		roleQueue.DropWaiting()
	}
}

// withRole returns traits, which may be nil, or a copy of them in the other role.
func withRole(traits *oraclev1.LabelerTraits, isReview bool) *oraclev1.LabelerTraits {
	if traits.GetReviewer() == isReview {
		return traits
	}
	changed := proto.CloneOf(cmp.Or(traits, &oraclev1.LabelerTraits{}))
	changed.Reviewer = isReview
	return changed
}
