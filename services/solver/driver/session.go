package driver

import (
	"context"
	"errors"
	"fmt"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/services/solver/input"
	"github.com/akin/akin/services/solver/registry"
)

// maxIdleRounds stops an algorithm that keeps proposing questions that the ledger has.
const maxIdleRounds = 100

// Each of these errors makes a session rebuild its model.
var (
	errRevised    = errors.New("the ledger was revised")
	errRefunded   = errors.New("refunds or questions that were already open have left part of a budget unspent")
	errRoleCapped = errors.New("a cap has stopped either the first labeler or the reviewer")
)

// session is the life of one Ask stream.
type session struct {
	*driver
	link     *link
	ticks    <-chan time.Time
	started  *oraclev1.AskStarted
	answers  input.Unpacker
	window   *window
	progress *solverv1.Progress

	// revision is the one that the model stands on, and latest the highest that the oracle has told of.
	revision, latest int64
	// told counts the ledger's answers as far as the stream has told of them.
	told    int64
	replay  replayState
	budgets budgets
	// reviewBudget is the ReviewBudget that the algorithm was built with.
	reviewBudget int64
	// reached lasts for the whole stream, and hasNewCap says that it has changed since the model was built.
	reached   reachedCaps
	hasNewCap bool
	// caps are the run's as of the replay, and spent is its spending as of the latest event.
	caps  *oraclev1.Caps
	spent *oraclev1.Spending
}

// ask drives the algorithm over one stream, and says what interrupted it, if anything.
func (d *driver) ask(ctx context.Context) (why interruption, err error) {
	if err := d.Asking.Err(); err != nil {
		return why, err
	}
	link, err := dial(ctx, d.Oracle, d.Run, d.Settings)
	if err != nil {
		return why, err
	}
	defer link.hangUp()
	s := &session{driver: d, link: link, ticks: time.Tick(checkpointPause / 4)}
	if d.Settings.GetReviewOnly() {
		s.reached.labeler = reviewOnly
	}
	if err := s.wait(ctx, func() bool { return s.started != nil }); err != nil {
		return why, err
	}
	for err = errRevised; errors.Is(err, errRevised) || errors.Is(err, errRefunded) || errors.Is(err, errRoleCapped); {
		if err = s.catchUp(ctx); err == nil && !s.canReuseEarlier() {
			why, err = s.askRounds(ctx)
		}
	}
	if status.Code(err) == codes.Unavailable || ctx.Err() != nil {
		d.current = false
		return why, err
	}
	if ending := s.end(ctx); err == nil {
		err = ending
	}
	return why, err
}

func (s *session) askRounds(ctx context.Context) (interruption, error) {
	replayedCount := s.model.questions
	for idle := 0; idle < maxIdleRounds; {
		if err := s.propose(); err != nil {
			return interruption{}, err
		}
		if s.window.open() == 0 {
			// The algorithm's budgets are fixed at its start. Requiring a new answer bounds the number of restarts.
			actual := computeBudgets(s.caps, s.spent, s.hasReviewer, s.reached)
			hasUnspentBudget := s.budgets.remaining == 0 && actual.remaining > 0 || s.budgets.reviewRemaining == 0 && actual.reviewRemaining > 0
			// Questions that were open at the start counted as spent, so their answers may have used up reviewBudget.
			isReviewBudgetStale := s.reviewBudget > 0 && s.model.reviewCount >= s.reviewBudget && actual.reviewRemaining > 0
			if hasUnspentBudget && s.model.questions > replayedCount || isReviewBudgetStale {
				return interruption{}, errRefunded
			}
			if s.budgets.remaining > 0 {
				return interruption{}, nil
			}
			return s.budgets.activeLimit, nil
		}
		if err := s.wait(ctx, func() bool { return s.window.ready() || s.hasNewCap }); err != nil {
			return interruption{}, err
		}
		if !s.window.ready() {
			if s.reached.labeler != (interruption{}) && computeBudgets(s.caps, s.spent, s.hasReviewer, s.reached).reviewRemaining == 0 {
				return s.reached.labeler, nil
			}
			// The other role goes on, with an algorithm that does not wait for the capped role's open questions.
			return interruption{}, errRoleCapped
		}
		step := s.window.take(false)
		if idle++; step.Len() > 0 {
			idle = 0
		}
		s.model.observe(step, s.answers.Labelers)
	}
	return interruption{}, fmt.Errorf("the algorithm %s keeps proposing questions that are already answered", s.model.name)
}

func (s *session) propose() error {
	if err := s.Asking.Err(); err != nil {
		return err
	}
	if limit := int(min(int64(s.window.room()), s.budgets.remaining+s.budgets.reviewRemaining)); limit > 0 {
		questions, err := registry.AsMixed(s.model.algorithm).ProposeQuestions(s.Asking, limit)
		if err != nil {
			return Classify(err)
		}
		if len(questions) > 0 {
			s.link.sendQuestions(questions, s.items.Indices)
			s.window.ask(questions)
			s.budgets.charge(questions)
			s.model.rounds++
		}
	}
	s.progress = s.model.progress(false)
	s.link.sendProgress(s.progress)
	s.report()
	return nil
}

// report counts the answers that have come but wait for the rest of their step.
func (s *session) report() {
	progress := proto.CloneOf(s.progress)
	arrived := int64(len(s.window.replies))
	progress.Questions += arrived
	if progress.QuestionsToGo > 0 {
		progress.QuestionsToGo = max(0, progress.QuestionsToGo-arrived)
	}
	s.Report(progress)
}

// wait handles events until done holds. It fails if the run is cancelled or the model goes out of date.
func (s *session) wait(ctx context.Context, done func() bool) error {
	for {
		if s.current && s.latest > s.revision {
			return errRevised
		}
		if done() {
			return nil
		}
		select {
		case event, ok := <-s.link.events:
			if !ok {
				return s.link.broken()
			}
			if err := s.handle(event); err != nil {
				return err
			}
		case <-s.ticks:
			if err := s.saveIfDue(ctx); err != nil {
				return err
			}
		case <-s.Asking.Done():
			return s.Asking.Err()
		}
	}
}
