package driver

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"testing"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/client"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle"
	"github.com/akin/akin/services/solver/outcome"
	"github.com/akin/akin/services/solver/registry"
)

// scriptLength is the number of questions that scriptedAlgorithm has for each role.
const scriptLength = 20

// scriptedAlgorithm asks the first labeler pairs and sets in turn, and then the reviewer the same. It ignores its
// budgets unless they are spent at its start, so that the oracle's caps have to stop it.
type scriptedAlgorithm struct {
	problem cluster.Problem
	// answerCounts and startCounts are for the first labeler and the reviewer.
	answerCounts, startCounts map[bool]int
	// isAsked marks the questions that are proposed or answered. Answers may come in any order.
	isAsked map[scriptedKey]bool
}

type scriptedKey struct {
	firstItem int32
	isReview  bool
}

func (a *scriptedAlgorithm) Observe(answers []answer.Answer) {
	for _, next := range answers {
		a.answerCounts[next.IsReview]++
		a.isAsked[scriptedKey{min(next.A, next.B), next.IsReview}] = true
	}
}

func (a *scriptedAlgorithm) ObserveSets(answers []answer.SetAnswer) {
	for _, next := range answers {
		a.answerCounts[next.IsReview]++
		a.isAsked[scriptedKey{slices.Min(next.Items), next.IsReview}] = true
	}
}

func (a *scriptedAlgorithm) ProposeQuestions(_ context.Context, limit int) (questions []cluster.Question, _ error) {
	if a.startCounts == nil {
		a.startCounts = maps.Clone(a.answerCounts)
	}
	for _, isReview := range []bool{false, true} {
		budget := a.problem.Budget
		if isReview {
			budget = a.problem.ReviewBudget
		}
		if isReview && !a.problem.HasReviewer || budget > 0 && int64(a.startCounts[isReview]) >= budget {
			continue
		}
		for item := range int32(scriptLength) {
			key := scriptedKey{item, isReview}
			if a.isAsked[key] || len(questions) == limit {
				continue
			}
			a.isAsked[key] = true
			question := cluster.Question{A: item, B: item + 1, IsReview: isReview}
			if item%2 == 1 {
				question.Set = &answer.Set{Items: []int32{item, item + 1, item + 2}}
			}
			questions = append(questions, question)
		}
	}
	return questions, nil
}

func (*scriptedAlgorithm) Propose(context.Context, int) ([]answer.Pair, error) {
	return nil, errors.ErrUnsupported
}

func (*scriptedAlgorithm) Progress() cluster.Progress { return cluster.Progress{} }

func (a *scriptedAlgorithm) Result(context.Context) (*cluster.Result, error) {
	result := &cluster.Result{Memberships: make([][]int32, a.problem.Items)}
	if a.answerCounts[false] == scriptLength {
		result.Stop = cluster.Met
	}
	return result, nil
}

// startScriptedRun returns a function that drives one run, whose labeler and reviewer are simulated.
func startScriptedRun(t *testing.T) func(*solverv1.Settings) *outcome.Outcome {
	check := func(err error) {
		if t.Helper(); err != nil {
			t.Fatal(err)
		}
	}
	server, err := rpc.NewServer(rpc.Config{})
	check(err)
	service, err := oracle.New(t.Context(), oracle.Config{})
	check(err)
	check(service.Register(server))
	t.Cleanup(service.Close)
	t.Cleanup(server.Start())
	services, items := client.New(server.Conn()), &files.Items{}
	for item := range scriptLength + 2 {
		items.IDs = append(items.IDs, strconv.Itoa(item))
	}
	_, err = services.PutItems(t.Context(), &oraclev1.ItemsHeader{Run: "run", InMemory: true}, items)
	check(err)
	simulation := &oraclev1.Simulation{Memberships: make([]int32, len(items.IDs)), ReviewerNoise: new("")}
	_, err = services.Oracle.Simulate(t.Context(), &oraclev1.SimulateRequest{Run: "run", Simulation: simulation})
	check(err)
	entry := registry.Entry{Name: "scripted", IsMixed: true, New: func(problem cluster.Problem) (cluster.Algorithm, error) {
		return &scriptedAlgorithm{problem: problem, answerCounts: map[bool]int{}, isAsked: map[scriptedKey]bool{}}, nil
	}}
	return func(settings *solverv1.Settings) *outcome.Outcome {
		final, err := Drive(t.Context(), Job{
			Run: "run", Settings: settings, Algorithm: entry, Oracle: services.Oracle, Asking: t.Context(), Report: func(*solverv1.Progress) {},
		})
		check(err)
		return final
	}
}

func TestEachRoleGoesOnWhenTheOtherIsCapped(t *testing.T) {
	for _, inFlight := range []int32{2, lockstepFrom} {
		for _, test := range []struct {
			budget, reviewBudget, expectedQuestions, expectedReviews int64
			expectedStop                                             solverv1.Stop
		}{
			{0, 0, scriptLength, scriptLength, solverv1.Stop_STOP_MET},
			{0, 5, scriptLength, 5, solverv1.Stop_STOP_MET},
			{6, 0, 6, scriptLength, solverv1.Stop_STOP_BUDGET},
			{6, 30, 6, scriptLength, solverv1.Stop_STOP_BUDGET},
			{6, 5, 6, 5, solverv1.Stop_STOP_BUDGET},
		} {
			t.Run(fmt.Sprint(inFlight, test), func(t *testing.T) {
				caps := &oraclev1.Caps{Budget: &test.budget, ReviewBudget: &test.reviewBudget}
				final := startScriptedRun(t)(&solverv1.Settings{InFlight: inFlight, SetSize: 3, Caps: caps})
				if final.Questions != test.expectedQuestions || final.ReviewQuestions != test.expectedReviews || final.Stop != test.expectedStop {
					t.Errorf("the run ended as %v after %d questions and %d reviews", final.Stop, final.Questions, final.ReviewQuestions)
				}
				if expected := int64(scriptLength / 2 * (2 + 3)); test.budget == 0 && final.ItemsShown != expected {
					t.Errorf("%d items were shown, expected %d", final.ItemsShown, expected)
				}
			})
		}
	}
}
