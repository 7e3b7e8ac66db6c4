package oracle_test

import (
	"context"
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/services/oracle"
	"github.com/akin/akin/services/oracle/labeler"
)

func budget(questions int64) *oraclev1.AskStart {
	return &oraclev1.AskStart{Caps: &oraclev1.Caps{Budget: &questions}}
}

// agreeable says yes to everything, and counts its questions.
func agreeable(asked *atomic.Int64) script {
	return script{labeler.Traits{Name: "agreeable", InFlight: 3}, func(ctx context.Context, queue labeler.Queue) error {
		return labeler.AnswerEach(ctx, queue, func(q labeler.Question) labeler.Answer {
			asked.Add(1)
			return labeler.Answer{ID: q.ID, Verdict: answer.Yes}
		})
	}}
}

func TestTheBudgetCountsWhatWasOpenAtACrash(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *server) {
		s.with(30).ask(budget(10), star(1, 20)...)
		equal(t, len(s.lease("lost", 4, 0)), 4)
		s.crash()

		var asked atomic.Int64
		wait := s.attach(agreeable(&asked))
		solver := s.ask(&oraclev1.AskStart{}, star(1, 20)...)
		answers, reached := solver.await(20)
		equal(t, len(answers), 6)
		equal(t, reached.GetReason(), "the budget of 10 questions is spent")

		solver = s.ask(budget(0), star(1, 20)...)
		solver.await(14)
		solver.finish()
		must(t, wait())
		equal(t, asked.Load(), 20)
	})
}

func TestAPriceAQuestionCapsAnyLabeler(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(30)
	wait := s.attach(agreeable(new(atomic.Int64)))
	solver := s.ask(&oraclev1.AskStart{Caps: &oraclev1.Caps{MaxCost: new(0.7), QuestionPrice: new(0.1)}}, star(1, 20)...)
	answers, reached := solver.await(20)
	equal(t, len(answers), 7)
	equal(t, reached.GetCost(), true)
	solver.finish()
	must(t, wait())
}

func TestWhatPeopleLeaveUnansweredIsFree(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(30)
	wait := s.attach(script{labeler.Traits{Name: "ann", Human: true}, func(ctx context.Context, queue labeler.Queue) error {
		questions, err := queue.Lease(ctx, labeler.Lease{Limit: 9})
		if len(questions) != 5 {
			t.Errorf("leased %d questions under a budget of 5 (%v)", len(questions), err)
		}
		return queue.Submit(ctx, labeler.Answer{ID: questions[0].ID, Verdict: answer.No})
	}})
	solver := s.ask(budget(5), star(1, 20)...)
	must(t, wait())
	equal(t, s.ledger().GetSpent().GetQuestions(), 1)

	wait = s.attach(agreeable(new(atomic.Int64)))
	answers, _ := solver.await(20)
	equal(t, len(answers), 5)
	solver.finish()
	must(t, wait())
}

// modelTraits prices 40 tokens at 1.
var modelTraits = labeler.Traits{Name: "model", NeedsCap: true, IsBilledByToken: true, TokenPrice: &oraclev1.TokenPrice{Input: 25_000}}

// paid is a model whose every question takes two calls, each of which may cost 1 and does cost 0.25.
func paid(calls *atomic.Int64) script {
	work := func(ctx context.Context, queue labeler.Queue) error {
		for {
			questions, err := queue.Lease(ctx, labeler.Lease{Limit: 1})
			for retries := 0; retries < 2 && err == nil; retries++ {
				var reservation labeler.Reservation
				if reservation, err = queue.Reserve(ctx, retries, labeler.Tokens{Input: 40}); err == nil {
					calls.Add(1)
					err = queue.Settle(ctx, reservation, oraclev1.Settlement_SETTLEMENT_UNSPECIFIED, labeler.Tokens{Input: 10})
				}
			}
			if err == nil {
				err = queue.Submit(ctx, labeler.Answer{ID: questions[0].ID, Verdict: answer.No})
			}
			if err != nil {
				return err
			}
		}
	}
	return script{modelTraits, func(ctx context.Context, queue labeler.Queue) error {
		var group sync.WaitGroup
		errs := make([]error, 8)
		for i := range errs {
			group.Go(func() { errs[i] = work(ctx, queue) })
		}
		group.Wait()
		return errs[0]
	}}
}

func TestRetriesCountAgainstBothCaps(t *testing.T) {
	for caps, most := range map[*oraclev1.Caps]int64{{Budget: new(int64(21))}: 21, {MaxCost: new(5.0)}: 17} {
		s := serve(t, "", oracle.Config{}).with(100)
		var calls atomic.Int64
		wait := s.attach(paid(&calls))
		_, reached := s.ask(&oraclev1.AskStart{Caps: caps}, star(1, 99)...).await(99)
		must(t, wait())
		equal(t, reached.GetCost(), caps.MaxCost != nil)
		equal(t, calls.Load(), most)
		equal(t, s.ledger().GetSpent().GetCost(), float64(most)/4)
		equal(t, s.ledger().GetSpent().GetInputTokens(), most*10)
	}
}

func TestAReservationOutlivesACrash(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *server) {
		reserve := script{modelTraits, func(ctx context.Context, queue labeler.Queue) error {
			_, err := queue.Reserve(ctx, 0, labeler.Tokens{Input: 120})
			if errors.Is(err, labeler.ErrCapReached) {
				return errors.ErrUnsupported
			}
			return err
		}}
		s.with(2).ask(&oraclev1.AskStart{Caps: &oraclev1.Caps{MaxCost: new(5.0)}})
		must(t, s.attach(reserve)())
		s.crash()
		s.ask(&oraclev1.AskStart{})
		if err := s.attach(reserve)(); !errors.Is(err, errors.ErrUnsupported) {
			t.Fatalf("a second 3 was reserved under a cap of 5: %v", err)
		}
	})
}

func TestAPaidLabelerNeedsACap(t *testing.T) {
	var calls atomic.Int64
	s := serve(t, "", oracle.Config{Labelers: map[string]labeler.Labeler{"model": paid(&calls)}}).with(2)
	_, err := s.open(&oraclev1.AskStart{Labeler: "model"})
	refused(t, err, codes.InvalidArgument, "--budget or --max-cost")
	equal(t, calls.Load(), 0)
}

func TestAMaximumCostWithNoPriceIsRefused(t *testing.T) {
	unpriced := paid(new(atomic.Int64))
	unpriced.traits.TokenPrice = nil
	s := serve(t, "", oracle.Config{Labelers: map[string]labeler.Labeler{"model": unpriced, "program": agreeable(new(atomic.Int64))}}).with(2)
	for name, remedy := range map[string]string{"model": "--price IN,OUT", "program": "--price X"} {
		_, err := s.open(&oraclev1.AskStart{Labeler: name, Caps: &oraclev1.Caps{MaxCost: new(5.0)}})
		refused(t, err, codes.InvalidArgument, remedy)
		equal(t, s.ledger().GetCaps().GetMaxCost(), 0)
	}
	s.ask(&oraclev1.AskStart{Caps: &oraclev1.Caps{MaxCost: new(5.0)}}, star(1, 1)...)
	_, err := s.Lease(s.ctx, &oraclev1.LeaseRequest{Run: run})
	refused(t, err, codes.InvalidArgument, "--price X")
}

func TestALaterPriceAppliesToTheSameLabelersEarlierQuestions(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(30)
	other := agreeable(new(atomic.Int64))
	other.traits.Name = "other"
	s.answerWith(other, &oraclev1.AskStart{}, star(1, 3)...)
	s.answerWith(agreeable(new(atomic.Int64)), &oraclev1.AskStart{}, star(4, 7)...)
	s.answerWith(agreeable(new(atomic.Int64)), &oraclev1.AskStart{Caps: &oraclev1.Caps{QuestionPrice: new(0.5)}}, star(8, 9)...)
	equal(t, s.ledger().GetSpent().GetCost(), 3)
}

func TestAnIdempotentLabelerFetchesItsAnswersAfterACrash(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *server) {
		var sent []labeler.Question
		service := script{labeler.Traits{Name: "service", InFlight: 3, IsIdempotent: true}, func(ctx context.Context, queue labeler.Queue) (err error) {
			sent, err = queue.Lease(ctx, labeler.Lease{Limit: 4})
			return err
		}}
		s.with(30).ask(budget(4), star(1, 20)...)
		must(t, s.attach(service)())
		equal(t, len(sent), 4)
		s.crash()

		// The budget is spent, so the solver asks nothing.
		service.label = agreeable(new(atomic.Int64)).label
		wait := s.attach(service)
		solver := s.ask(&oraclev1.AskStart{})
		solver.replay()
		solver.finish()
		must(t, wait())
		equal(t, s.answers(), []string{"x0 x1 YES service", "x0 x2 YES service", "x0 x3 YES service", "x0 x4 YES service"})
		equal(t, s.ledger().GetSpent().GetQuestions(), 4)
	})
}

func TestARunStopsBuyingOnceItsOwnerDisconnects(t *testing.T) {
	s := serve(t, "", oracle.Config{OwnerTimeout: time.Hour}).with(30)
	owner, err := labeler.Connect(s.ctx, s, run, oraclev1.SessionRole_SESSION_ROLE_OWNER, nil)
	must(t, err)
	start := &oraclev1.AskStart{Caps: &oraclev1.Caps{RequireOwner: true}}
	solver := s.ask(start, star(1, 20)...)
	equal(t, len(s.lease("tool", 1, 0)), 1)
	_, err = s.put(header(), numbered(31)...)
	refused(t, err, codes.FailedPrecondition, "under way")

	owner.Close()
	for err != nil { // The oracle learns of the disconnection asynchronously.
		_, err = s.put(header(), numbered(31)...)
	}
	_, err = solver.Recv()
	refused(t, err, codes.Unavailable, "items have changed")
	s.ask(start, star(1, 20)...)
	response, err := s.Lease(s.ctx, &oraclev1.LeaseRequest{Run: run, Wait: durationpb.New(20 * time.Millisecond)})
	must(t, err)
	equal(t, len(response.GetQuestions()), 0)

	s = serve(t, "", oracle.Config{OwnerTimeout: time.Millisecond}).with(2)
	_, err = s.ask(start).Recv()
	refused(t, err, codes.Canceled, "has disconnected")
}

func TestARepeatedPairGoesToAnotherPerson(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(30)
	solver := s.ask(&oraclev1.AskStart{Repeats: 2}, star(1, 5)...)
	s.submitted("ann", yes, s.lease("ann", 4, 0)...)
	s.submitted("bob", yes, s.lease("bob", 1, 0)...)
	solver.ask(star(1, 5)...)
	s.submitted("ann", yes, s.lease("ann", 5, 0)...)
	s.submitted("bob", yes, s.lease("bob", 5, 0)...)
	equal(t, len(slices.Compact(slices.Sorted(slices.Values(s.answers())))), 10)

	// With nobody else at work, the same person answers again.
	s = serve(t, "", oracle.Config{}).with(2)
	s.ask(&oraclev1.AskStart{Repeats: 2}, answer.Pair{B: 1}, answer.Pair{B: 1})
	equal(t, len(s.lease("ann", 2, 0)), 2)
}

func TestMetricsCountSpendingAndFailures(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(30)
	s.answerWith(agreeable(new(atomic.Int64)), &oraclev1.AskStart{Caps: &oraclev1.Caps{QuestionPrice: new(0.5)}}, star(1, 4)...)
	wait := s.attach(script{labeler.Traits{Name: "broken"}, func(context.Context, labeler.Queue) error { return errors.ErrUnsupported }})
	s.ask(&oraclev1.AskStart{})
	refused(t, wait(), codes.Unknown, "unsupported")

	response, err := http.Get(s.rpc.URL() + "/metrics")
	must(t, err)
	defer http.DefaultClient.CloseIdleConnections()
	defer response.Body.Close()
	metrics, err := io.ReadAll(response.Body)
	must(t, err)
	for _, line := range []string{"questions_total 4", "answers_total 4", "cost_total 2", `labeler_failures_total{kind="fatal"} 1`} {
		if !strings.Contains(string(metrics), "akin_oracle_"+line+"\n") {
			t.Errorf("the metrics lack %s", line)
		}
	}
}

func TestTheTokensOfALedgerWithoutUnpricedEntriesArePriced(t *testing.T) {
	s := serve(t, t.TempDir(), oracle.Config{}).with(2)
	s.imported(record("x0", "x1", yes, "llm:judge"))
	released := s.ledger()
	released.Spent = &oraclev1.Spending{Questions: 1, InputTokens: 80}
	encoded, err := proto.Marshal(released)
	must(t, err)
	must(t, s.db.Write(s.ctx, func(tx *database.Tx) error {
		_, err := tx.Exec("UPDATE oracle_ledgers SET ledger = $1", encoded)
		return err
	}))
	s.crash()
	traits := modelTraits
	traits.Name = "llm:judge"
	for range 2 {
		_, err = s.PutCaps(s.ctx, &oraclev1.PutCapsRequest{Run: run, Caps: budget(9).GetCaps(), Labelers: []*oraclev1.LabelerTraits{traits.Message()}})
		must(t, err)
		equal(t, s.ledger().GetSpent().GetCost(), 2)
	}
}
