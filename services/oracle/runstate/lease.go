package runstate

import (
	"context"
	"errors"
	"time"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/queue"
)

// Lease asks for questions.
type Lease struct {
	Holder, Session string
	Limit           int
	// MaxSize bounds the items, examples and names of the questions together. The first question may exceed it.
	MaxSize int
	// IsReview gives the role if there is no Session.
	IsReview bool
	// TTL is 0 for as long as the session lasts.
	TTL, Wait time.Duration
	Resume    bool
}

// Leased is the reply. It may have no questions.
type Leased struct {
	Questions []queue.Question
	Text      string
	Status    *oraclev1.QueueStatus
}

// Lease hands out questions. Their sets are committed first, and so is the lease under a cap or for an idempotent labeler.
func (r *Run) Lease(ctx context.Context, request Lease) (leased Leased, err error) {
	waitCtx, cancel := context.WithTimeout(ctx, request.Wait)
	defer cancel()
	var version int64
	err = r.withLock(func() error {
		var refusal error
		var session *Session
		err := r.waitUntil(waitCtx, func() bool {
			if session, refusal = r.findSession(request.Session, request.IsReview); refusal == nil && session.isAsking() && ctx.Err() == nil {
				if refusal = r.checkLease(session); refusal == nil && !r.isPaused() {
					leased.Questions = r.takeQuestions(session, request)
				}
			}
			return refusal != nil || session.finished || len(leased.Questions) > 0
		})
		if err != nil && !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		if refusal != nil {
			return refusal
		}
		if len(leased.Questions) > 0 {
			version = r.setsVersion
		}
		if len(leased.Questions) > 0 && (r.isCapped() && !session.traits.GetHuman() || session.pending != nil) {
			r.version++
			version = r.version
		}
		leased.Text, leased.Status = r.ledger.Head.GetQuestion(), session.getStatus()
		return nil
	})
	if err != nil || version == 0 {
		return leased, err
	}
	return leased, r.commit(version, noExtra)
}

func (r *Run) checkLease(session *Session) error {
	if session.role != oraclev1.SessionRole_SESSION_ROLE_UNSPECIFIED {
		return rpc.Invalid("a session with the role %s leases no questions", session.role)
	}
	if err := checkCapsApply(r.ledger.Head.GetCaps(), r.isPriceGiven, session.traits); err != nil {
		return err
	}
	if refused := *r.subscription.refused.get(session.traits.GetReviewer()); refused != nil {
		return rpc.Exhausted("%s", refused.GetReason())
	}
	r.priceEarlierSpending(session.traits)
	return r.checkKind(session.traits.GetSimulated())
}

func (r *Run) takeQuestions(session *Session, request Lease) (taken []queue.Question) {
	lease := &queue.Lease{Holder: request.Holder, Session: request.Session}
	if request.TTL > 0 {
		lease.Expires = time.Now().Add(request.TTL)
	}
	if request.Resume {
		taken = session.getQueue().Renew(lease, request.Limit)
	}
	taken = append(taken, r.leaseRecoverable(session, lease, request.Limit-len(taken))...)
	taken = r.leaseWaiting(session, lease, request, taken)
	if len(taken) > 0 && request.TTL > 0 {
		// Waiters have a new expiry to watch for.
		r.notifyWaiters()
	}
	return taken
}

// leaseWaiting appends questions that nobody holds to taken, within the limits of request and the caps, and charges them.
func (r *Run) leaseWaiting(session *Session, lease *queue.Lease, request Lease, taken []queue.Question) []queue.Question {
	roleQueue := session.getQueue()
	spreadsRepeats := roleQueue.Repeats > 1 && (session.traits.GetHuman() || session.ID == "")
	if spreadsRepeats {
		r.recordActiveHolder(request.Holder)
	}
	var charged charge
	var deferred []queue.Question
	size := 0
	for len(taken) < request.Limit && roleQueue.Held() < maxHeld && len(deferred) < maxDeferredQuestions {
		next, ok := roleQueue.Next()
		if !ok || !next.Paid && r.findExceededCap(next.IsReview, charged.questions+1, 0) != nil {
			break
		}
		if spreadsRepeats && r.shouldDefer(request.Holder, next) {
			deferred = append(deferred, roleQueue.Skip(next))
			continue
		}
		if size += next.ComputeSize(); size > request.MaxSize && len(taken) > 0 {
			break
		}
		if !next.Paid && !session.traits.GetHuman() {
			next.Paid, next.IsRefundable, charged = true, true, charged.add(newQuestionCharge(next))
		}
		roleQueue.Take(next, lease)
		taken = append(taken, next)
		if session.pending != nil {
			session.pending.pairs[next.ID], session.pending.isDirty = next.Pair, true
		}
	}
	roleQueue.Restore(deferred)
	r.recordSpend(session.traits, charged)
	return taken
}

// Release takes back questions unanswered. If they are unbilled, it commits the refund of their leases' charges.
func (r *Run) Release(holder string, request *oraclev1.ReleaseRequest) error {
	return r.withCommit(func() error {
		for _, roleQueue := range r.queues {
			ids := request.GetIds()
			if request.GetSession() != "" {
				ids = roleQueue.ListSessionIDs(request.GetSession(), request.GetKeptIds())
			}
			for _, refunded := range roleQueue.Release(holder, ids, request.GetUnbilled()) {
				r.refundQuestion(refunded)
				r.version++
			}
		}
		r.notifyWaiters()
		return nil
	})
}

func (r *Run) refundQuestion(refunded queue.Question) {
	session, _ := r.findSession(refunded.GetSession(), refunded.IsReview)
	if session == nil {
		return
	}
	r.recordSpend(session.traits, charge{}.subtract(newQuestionCharge(refunded)))
	if session.pending != nil {
		delete(session.pending.pairs, refunded.ID)
		session.pending.isDirty = true
	}
}
