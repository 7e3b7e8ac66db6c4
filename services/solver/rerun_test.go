package solver_test

import (
	"context"
	"slices"
	"testing"
	"time"

	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
)

func TestAFinishedRunReturnsItsStoredResult(t *testing.T) {
	eachMode(t, func(t *testing.T, settings *solverv1.Settings) {
		n, ids := allInOne(t, nil), numbers(80)
		expected := n.solve(ids, settings)
		exact(t, expected)
		same(t, "the result with equal settings", n.solve(ids, settings), expected)

		fitSettings := proto.CloneOf(settings)
		fitSettings.Fit = true
		same(t, "the result of a fit", n.solve(ids, fitSettings), expected)

		settings.InFlight, settings.Caps = 16, &oraclev1.Caps{Budget: new(int64(5000))}
		slices.Reverse(ids)
		slices.Reverse(expected.Items)
		same(t, "the result with other caps and row order", n.solve(ids, settings), expected)
	})
}

func TestAStoredResultIsNotReusedAfterAChange(t *testing.T) {
	for name, change := range map[string]func(*node, *solverv1.Settings) (ids []string){
		"stop rule": func(_ *node, settings *solverv1.Settings) []string {
			settings.MaxError = 0.1
			return numbers(40)
		},
		"items": func(*node, *solverv1.Settings) []string { return numbers(41) },
		"answers": func(n *node, _ *solverv1.Settings) []string {
			must(n.oracle.DropLabeler(n.t.Context(), &oraclev1.DropLabelerRequest{Run: runName, Labeler: "tester"}))
			return numbers(40)
		},
	} {
		t.Run(name, func(t *testing.T) {
			n, settings := allInOne(t, nil), &solverv1.Settings{Seed: 1}
			stored := n.solve(numbers(40), settings)
			exact(t, stored)
			ids := change(n, settings)
			settings.Fit = true
			if actual := n.solve(ids, settings); proto.Equal(actual.GetSummary(), stored.GetSummary()) {
				t.Errorf("the stored summary was returned: %v", actual.GetSummary())
			}
		})
	}
}

func TestRefundedQuestionsDoNotCountAgainstTheBudget(t *testing.T) {
	const budget, refundCount = 30, 10
	eachMode(t, func(t *testing.T, settings *solverv1.Settings) {
		n := allInOne(t, nil)
		n.put(numbers(80))
		settings.Caps = &oraclev1.Caps{Budget: new(int64(budget))}
		n.create(settings)
		run := n.watchWhile(func(ctx context.Context) {
			for answerCount := 0; answerCount < refundCount; {
				lease := must(n.oracle.Lease(ctx, &oraclev1.LeaseRequest{Run: runName, Labeler: "tester", Limit: 1, Wait: durationpb.New(time.Second)}))
				for _, question := range lease.GetQuestions() {
					submit := &oraclev1.SubmitRequest{Run: runName, Labeler: "tester", Unbilled: true}
					submit.Answers = append(submit.Answers, truthful(question))
					must(n.oracle.Submit(ctx, submit))
					answerCount++
				}
			}
			n.answer(ctx, -1)
		})
		same(t, "the stop", run.GetSummary().GetStop(), solverv1.Stop_STOP_BUDGET)
		same(t, "the answers", run.GetSummary().GetQuestions(), budget+refundCount)
		ledger := must(n.oracle.GetLedger(t.Context(), &oraclev1.GetLedgerRequest{Run: runName})).GetLedger()
		same(t, "the charged questions", ledger.GetSpent().GetQuestions(), budget)
	})
}
