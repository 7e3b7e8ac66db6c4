package oracle_test

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle"
	"github.com/akin/akin/services/oracle/labeler"
)

func (s *solver) askReviewer(pairs ...answer.Pair) {
	_ = s.Send(&oraclev1.AskRequest{ReviewPairs: wire.PackPairs(pairs)})
}

func TestTheReviewerIsAskedWhatTheFirstLabelerWasWithinItsOwnBudget(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *server) {
		var firstCount, reviewCount atomic.Int64
		waits := []func() error{s.with(9).attach(agreeable(&firstCount)), s.attach(labeler.AsReviewer(agreeable(&reviewCount)))}
		solver := s.ask(&oraclev1.AskStart{Caps: &oraclev1.Caps{ReviewBudget: new(int64(2)), QuestionPrice: new(1.0)}}, star(1, 3)...)
		solver.await(3)
		solver.askReviewer(star(1, 3)...)
		reviews, reached := solver.await(3)
		equal(t, reached, &oraclev1.CapReached{Review: true, Reason: "the review budget of 2 questions is spent"})
		equal(t, reviews[1], answer.Answer{Pair: answer.Pair{B: 2}, Labeler: 1, Verdict: answer.Yes, IsReview: true})

		solver.ask(star(4, 8)...)
		answers, reached := solver.await(5)
		equal(t, reached, nil)
		equal(t, len(answers), 5)
		solver.askReviewer(star(1, 1)...)
		equal(t, solver.unpack(solver.next().GetKnown()), reviews[:1])
		solver.finish()
		for _, wait := range waits {
			must(t, wait())
		}

		s.crash()
		equal(t, []int64{firstCount.Load(), reviewCount.Load(), s.ledger().GetReviewAnswers()}, []int64{8, 2, 2})
		equal(t, s.ledger().GetSpent(), &oraclev1.Spending{Questions: 8, Cost: 8, ItemsShown: 16, ReviewQuestions: 2, ReviewItemsShown: 4})
		equal(t, s.answers()[3], "x0 x1 YES reviewer:agreeable")
		equal(t, s.ask(&oraclev1.AskStart{}).replay()[3:5], reviews)
	})
}

func TestEachRoleLeasesItsOwnQuestionsUnderOtherIDs(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(3)
	solver := s.ask(&oraclev1.AskStart{})
	_ = solver.Send(&oraclev1.AskRequest{
		Pairs: wire.PackPairs(star(1, 1)), ReviewPairs: wire.PackPairs(star(1, 1)),
		Sets: []*oraclev1.IndexSet{newSet(0, 1, 2), {Items: []int32{0, 1, 2}, Review: true}},
	})
	isReviewByID := map[uint64]bool{}
	for _, isReview := range []bool{false, true} {
		response, err := s.Lease(s.ctx, &oraclev1.LeaseRequest{Run: run, Limit: 9, Review: isReview, Wait: durationpb.New(time.Minute)})
		must(t, err)
		set, pair := response.GetQuestions()[0], response.GetQuestions()[1]
		equal(t, []bool{set.GetReview(), pair.GetReview()}, []bool{isReview, isReview})
		isReviewByID[set.GetId()], isReviewByID[pair.GetId()] = isReview, isReview
		must(t, s.submitGroups("ann", set.GetId()))
		equal(t, s.submitted("ann", no, pair.GetId()), 1)
	}
	equal(t, len(isReviewByID), 4)
	equal(t, []int64{s.ledger().GetAnswers(), s.ledger().GetReviewAnswers()}, []int64{4, 2})
	equal(t, s.ledger().GetSpent(), &oraclev1.Spending{Questions: 2, ItemsShown: 5, ReviewQuestions: 2, ReviewItemsShown: 5})
}

func TestAPaidReviewerNeedsACapThatApplies(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(2)
	model := labeler.AsReviewer(script{traits: labeler.Traits{Name: "model", NeedsCap: true, IsBilledByToken: true}}).Traits().Message()
	putCaps := func(caps *oraclev1.Caps) error {
		_, err := s.PutCaps(s.ctx, &oraclev1.PutCapsRequest{Run: run, Caps: caps, Labelers: []*oraclev1.LabelerTraits{model}})
		return err
	}
	refused(t, putCaps(&oraclev1.Caps{Budget: new(int64(5))}), codes.InvalidArgument, "--review-budget")
	refused(t, putCaps(&oraclev1.Caps{MaxCost: new(1.0), QuestionPrice: new(0.1)}), codes.InvalidArgument, "has no price")
	refused(t, putCaps(&oraclev1.Caps{ReviewBudget: new(int64(-1))}), codes.InvalidArgument, "negative")
	must(t, putCaps(&oraclev1.Caps{ReviewBudget: new(int64(5))}))
}

func TestAHostedReviewersTokensCountAgainstTheMaximumCost(t *testing.T) {
	traits := labeler.Traits{Name: "model", IsBilledByToken: true, TokenPrice: &oraclev1.TokenPrice{Input: 1e6}}
	model := script{traits, func(ctx context.Context, queue labeler.Queue) error {
		for tokens := (labeler.Tokens{Input: 2}); ; {
			questions, err := queue.Lease(ctx, labeler.Lease{Limit: 1})
			if err != nil {
				return err
			}
			reservation, err := queue.Reserve(ctx, 0, tokens)
			if err != nil {
				must(t, queue.Refund(ctx, questions...))
				return err
			}
			must(t, queue.Settle(ctx, reservation, oraclev1.Settlement_SETTLEMENT_UNSPECIFIED, tokens))
			must(t, queue.Submit(ctx, questions[0].ReplyUnsure("")))
		}
	}}
	s := serve(t, "", oracle.Config{Labelers: map[string]labeler.Labeler{"large": model}}).with(9)
	solver := s.ask(&oraclev1.AskStart{Reviewer: "large", Caps: &oraclev1.Caps{MaxCost: new(5.0)}})
	solver.askReviewer(star(1, 8)...)
	reviews, reached := solver.await(8)
	solver.finish()
	equal(t, []bool{len(reviews) == 2, reached.GetReview(), reached.GetCost()}, []bool{true, true, true})
	equal(t, s.ledger().GetSpent(), &oraclev1.Spending{Cost: 4, ReviewCost: 4, InputTokens: 4, ReviewQuestions: 2, ReviewItemsShown: 4})
}

func TestASimulatedReviewerErrsIndependently(t *testing.T) {
	const pairCount = 400
	s, inMemory := serve(t, "", oracle.Config{}), header()
	inMemory.InMemory = true
	_, err := s.put(inMemory, numbered(pairCount+1)...)
	must(t, err)
	_, err = s.Simulate(s.ctx, &oraclev1.SimulateRequest{Run: run, Simulation: &oraclev1.Simulation{
		Memberships: make([]int32, pairCount+1), Noise: "flip=0.25", ReviewerNoise: new("flip=0.25"),
	}})
	must(t, err)
	solver := s.ask(&oraclev1.AskStart{}, star(1, pairCount)...)
	answers, _ := solver.await(pairCount)
	solver.askReviewer(star(1, pairCount)...)
	reviews, _ := solver.await(pairCount)
	solver.finish()
	commonErrorCount := 0
	for i, review := range reviews {
		if review.IsReview && review.Together() && answers[i].Together() {
			commonErrorCount++
		}
	}
	if commonErrorCount < 10 || commonErrorCount > 40 {
		t.Errorf("both labelers erred on %d pairs, expected about %d", commonErrorCount, pairCount/16)
	}
}
