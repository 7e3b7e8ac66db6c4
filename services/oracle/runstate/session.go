package runstate

import (
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"

	"google.golang.org/protobuf/proto"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle/names"
	"github.com/akin/akin/services/oracle/queue"
)

// Session is an attached labeler.
type Session struct {
	ID     string
	run    *Run
	traits *oraclev1.LabelerTraits
	role   oraclev1.SessionRole
	// pending is nil unless the labeler is idempotent. Of its questions from before this session, recoverableIDs have
	// yet to be leased again and recoveringIDs have been.
	pending                       *pendingQuestions
	recoverableIDs, recoveringIDs []uint64
	// finished says that the solver has, and ended why the session can do no more.
	finished bool
	ended    error
}

// Attach starts a session, which the caller must Close.
func (r *Run) Attach(ctx context.Context, start *oraclev1.LabelStart) (*Session, error) {
	traits := start.GetLabeler()
	if price := traits.GetTokenPrice(); !wire.IsAmount(price.GetInput()) || !wire.IsAmount(price.GetOutput()) {
		return nil, rpc.Invalid("token_price must be finite and not negative")
	}
	if traits.GetName() != "" {
		if err := names.Check("labeler", traits.GetName()); err != nil {
			return nil, err
		}
	}
	session := &Session{ID: rand.Text(), run: r, traits: traits, role: start.GetRole()}
	return session, r.withLock(func() (err error) {
		if session.role == oraclev1.SessionRole_SESSION_ROLE_UNSPECIFIED {
			if err := r.checkKind(traits.GetSimulated()); err != nil {
				return err
			}
		}
		if traits.GetIdempotent() {
			if session.pending, err = r.loadPending(ctx, traits); err != nil {
				return err
			}
			session.recoverableIDs = slices.Sorted(maps.Keys(session.pending.pairs))
		}
		r.sessions[session.ID] = session
		r.priceEarlierSpending(traits)
		r.notifyWaiters()
		return nil
	})
}

// ListLabelerNames returns the distinct names, sorted, of the attached first labelers and of hosted, which may be nil.
func (r *Run) ListLabelerNames(hosted *oraclev1.LabelerTraits) []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	labelerNames := map[string]bool{hosted.GetName(): true}
	for _, session := range r.sessions {
		if session.isLabeling(false) {
			labelerNames[session.traits.GetName()] = true
		}
	}
	delete(labelerNames, "")
	return slices.Sorted(maps.Keys(labelerNames))
}

// FindReviewer returns the traits of an attached reviewer, or nil.
func (r *Run) FindReviewer() *oraclev1.LabelerTraits {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, session := range r.sessions {
		if session.isLabeling(true) {
			return session.traits
		}
	}
	return nil
}

func (s *Session) isLabeling(isReview bool) bool {
	return s.role == oraclev1.SessionRole_SESSION_ROLE_UNSPECIFIED && !s.finished && s.traits.GetReviewer() == isReview
}

func (s *Session) getQueue() *queue.Queue { return s.run.getQueue(s.traits.GetReviewer()) }

func (r *Run) checkKind(simulated bool) error {
	switch head := r.ledger.Head; {
	case head.GetAnswers() == 0 || head.GetSimulated() == simulated:
		return nil
	case simulated:
		return rpc.Conflict("run %q holds real answers, which a simulator's may not join: simulate under another --run name", head.GetRun())
	default:
		return rpc.Conflict("run %q holds simulated answers, which real ones may not join: "+
			"use another --run name, or `akin runs delete` this one", head.GetRun())
	}
}

// toolTraits describes any tool that calls Lease without a session.
var toolTraits = &oraclev1.LabelerTraits{Billing: oraclev1.Billing_BILLING_PER_QUESTION}

// findSession returns a session with toolTraits in the role of isReview if id is empty.
func (r *Run) findSession(id string, isReview bool) (*Session, error) {
	if id == "" {
		return &Session{run: r, traits: withRole(toolTraits, isReview)}, nil
	}
	session, ok := r.sessions[id]
	if !ok {
		return nil, rpc.Unavailable("the session has ended: open another Label stream")
	}
	return session, session.ended
}

// Close gives back what the session holds. Its reservations go on counting in full.
func (s *Session) Close() {
	r := s.run
	r.mu.Lock()
	defer r.mu.Unlock()
	delete(r.sessions, s.ID)
	maps.DeleteFunc(r.reservations, func(_ uint64, reserved reservation) bool { return reserved.session == s })
	r.config.Metrics.abandoned.Add(float64(s.getQueue().EndSession(s.ID)))
	if s.role == oraclev1.SessionRole_SESSION_ROLE_OWNER {
		r.restartOwnerTimer()
	}
	r.notifyWaiters()
}

func (s *Session) isAsking() bool { return s.run.subscription != nil && !s.finished }

func (s *Session) getStatus() *oraclev1.QueueStatus {
	head := s.run.ledger.Head
	status := &oraclev1.QueueStatus{
		Asking: s.isAsking(), Finished: s.finished,
		Answers: head.GetAnswers(), Spent: proto.CloneOf(head.GetSpent()), Caps: proto.CloneOf(head.GetCaps()),
	}
	if subscription := s.run.subscription; subscription != nil {
		status.Progress, status.Seed = subscription.progress, subscription.start.GetSeed()
		if !s.traits.GetReviewer() {
			status.InFlight = subscription.start.GetInFlight()
		}
	}
	return status
}

// Status returns the state of the run once the solver has started or stopped since the last, or at ctx's deadline.
func (s *Session) Status(ctx context.Context, last *oraclev1.QueueStatus) (status *oraclev1.QueueStatus, err error) {
	err = s.run.withLock(func() error {
		err := s.run.waitUntil(ctx, func() bool {
			return last == nil || s.ended != nil || s.isAsking() != last.GetAsking() || s.finished != last.GetFinished()
		})
		if err != nil && !errors.Is(err, context.DeadlineExceeded) {
			return err
		}
		status = s.getStatus()
		return s.ended
	})
	return status, err
}
