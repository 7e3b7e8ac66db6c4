package runstate

import (
	"cmp"
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle/items"
	"github.com/akin/akin/services/oracle/store"
)

const (
	// maxBacklog bounds the pairs that wait and the answers that the solver has yet to read.
	maxBacklog = 1 << 23
	// maxHeld bounds the questions on lease.
	maxHeld = wire.MaxInFlight
)

var errSuperseded = rpc.Errorf(codes.Aborted, "another solver has taken over the run")

// Subscription is the solver's side of a run.
type Subscription struct {
	run      *Run
	start    *oraclev1.AskStart
	progress *oraclev1.Progress
	events   PendingEvents
	// labelers counts the names that the solver has been told.
	labelers int
	// refused is set once a cap has refused a paid call, and isCapSent once the solver has heard of a cap.
	refused   byRole[*oraclev1.CapReached]
	isCapSent byRole[bool]
	// abortCause is set if the oracle has ended the subscription.
	abortCause error
}

// PendingEvents is what the solver has yet to hear, in the order in which to tell it. All of it is committed.
type PendingEvents struct {
	// Replay, if it has a Ledger, is the head as of which to send every standing constraint, and the standing
	// answers on Present items.
	Replay                store.Head
	Present               items.Present
	Answers, Known        []answer.Answer
	SetAnswers, KnownSets []*oraclev1.SetAnswer
	// Labelers continues the list of names, as far as the answers need. It must travel with the next of them.
	Labelers []string
	Revised  int64
	Caps     []*oraclev1.CapReached
	Spent    *oraclev1.Spending
}

func (e *PendingEvents) countAnswers() int {
	return len(e.Answers) + len(e.Known) + len(e.SetAnswers) + len(e.KnownSets)
}

// Ask starts the solver's side, in place of any earlier one, which may be a stream that has broken unnoticed.
// hosted are the labelers that the server runs for it, and may include nil.
func (r *Run) Ask(start *oraclev1.AskStart, hosted ...*oraclev1.LabelerTraits) (*Subscription, *oraclev1.Ledger, error) {
	if err := wire.CheckQueueSettings(start.GetRepeats(), start.GetInFlight()); err != nil {
		return nil, nil, err
	}
	subscription := &Subscription{run: r, start: start}
	var head store.Head
	err := r.withCommit(func() error {
		if err := r.setCaps(start.GetCaps(), hosted...); err != nil {
			return err
		}
		r.subscription, r.getQueue(false).Repeats, head = subscription, int(cmp.Or(start.GetRepeats(), 1)), r.ledger.Head.Clone()
		r.dropWaiting()
		r.restartOwnerTimer()
		r.notifyWaiters()
		return nil
	})
	return subscription, head.Ledger, err
}

func (s *Subscription) abort(cause error) {
	s.abortCause, s.run.subscription = cause, nil
	s.run.dropWaiting()
	s.run.notifyWaiters()
}

// GetAbortCause returns why the oracle has ended the subscription, or nil.
func (s *Subscription) GetAbortCause() error {
	s.run.mu.Lock()
	defer s.run.mu.Unlock()
	return s.abortCause
}

// Store is where to read a replay.
func (s *Subscription) Store() *store.Store { return s.run.writer.Store }

// Request acts on a message from the solver.
func (s *Subscription) Request(request *oraclev1.AskRequest) error {
	pairs, pairsErr := wire.UnpackPairs(request.GetPairs())
	reviewPairs, reviewErr := wire.UnpackPairs(request.GetReviewPairs())
	if err := cmp.Or(pairsErr, reviewErr); err != nil {
		return err
	}
	r := s.run
	return r.withLock(func() error {
		if r.subscription != s {
			return errSuperseded
		}
		if err := r.checkQuestions(request.GetSets(), pairs, reviewPairs); err != nil {
			return err
		}
		s.progress = cmp.Or(request.GetProgress(), s.progress)
		questionCount := len(pairs) + len(reviewPairs) + len(request.GetSets())
		if request.GetReplay() {
			s.events, s.isCapSent = PendingEvents{Replay: r.ledger.Head.Clone(), Present: r.present}, byRole[bool]{}
			r.dropWaiting()
		} else if questionCount == 0 {
			return nil
		}
		if questionCount+r.getQueue(false).Waiting()+r.getQueue(true).Waiting()+s.events.countAnswers() > maxBacklog {
			return rpc.Exhausted("the questions that wait and the answers not yet read are past the limit of %d", maxBacklog)
		}
		s.pushPairs(pairs, false)
		s.pushPairs(reviewPairs, true)
		for _, set := range request.GetSets() {
			*s.isCapSent.get(set.GetReview()) = false
			r.pushSet(wire.UnpackSet(set), set.GetReview())
		}
		r.notifyWaiters()
		return nil
	})
}

func (r *Run) checkQuestions(sets []*oraclev1.IndexSet, pairLists ...[]answer.Pair) error {
	for _, pairs := range pairLists {
		for _, pair := range pairs {
			if err := r.checkPair(pair); err != nil {
				return err
			}
		}
	}
	for _, set := range sets {
		if err := r.checkSet(new(wire.UnpackSet(set))); err != nil {
			return err
		}
	}
	return nil
}

func (s *Subscription) pushPairs(pairs []answer.Pair, isReview bool) {
	if len(pairs) > 0 {
		*s.isCapSent.get(isReview) = false
		s.run.getQueue(isReview).Push(pairs)
	}
}

// serveKnown answers a pair from the ledger.
func (r *Run) serveKnown(pair answer.Pair, isReview bool) {
	for known, stands := range r.ledger.On(pair) {
		if stands && known.IsReview == isReview && r.subscription != nil {
			if r.subscription.events.Known = append(r.subscription.events.Known, known.Answer); len(r.subscription.events.Known) == 1 {
				r.notifyWaiters()
			}
			return
		}
	}
}

// Next waits for events.
func (s *Subscription) Next(ctx context.Context) (events PendingEvents, err error) {
	r := s.run
	err = r.withCommit(func() error {
		err := r.waitUntil(ctx, func() bool {
			if r.subscription != s {
				return true
			}
			if r.isRecovering() {
				return false
			}
			s.addCapEvents()
			return s.events.Replay.Ledger != nil || s.events.countAnswers() > 0 || s.events.Revised > 0 || len(s.events.Caps) > 0
		})
		if err != nil {
			return err
		}
		if r.subscription != s {
			return errSuperseded
		}
		events, s.events = s.events, PendingEvents{}
		events.Spent = proto.CloneOf(r.ledger.Head.GetSpent())
		for _, labeler := range r.ledger.Head.GetLabelers()[s.labelers:] {
			events.Labelers, s.labelers = append(events.Labelers, labeler.GetName()), s.labelers+1
		}
		return nil
	})
	return events, err
}

func (s *Subscription) addCapEvents() {
	for _, isReview := range roles {
		if isSent := s.isCapSent.get(isReview); !*isSent {
			if reached := s.run.findReachedCap(isReview); reached != nil {
				s.events.Caps, *isSent = append(s.events.Caps, reached), true
			}
		}
	}
}

// End stops asking, and saves the open questions. If the solver has finished, so have the labelers. Otherwise they
// wait for the next Ask. Calling it again does nothing.
func (s *Subscription) End(finished bool) error {
	r := s.run
	var open store.Change
	err := r.withLock(func() error {
		if r.subscription != s {
			return nil
		}
		r.subscription, open = nil, saveOpen(r.getQueue(false))
		r.dropWaiting()
		if finished {
			for _, roleQueue := range r.queues {
				roleQueue.DropAll()
			}
			for _, session := range r.sessions {
				session.finished = session.role == oraclev1.SessionRole_SESSION_ROLE_UNSPECIFIED
			}
		}
		r.markDirty()
		return nil
	})
	if err != nil {
		return err
	}
	return r.commit(0, open)
}
