// These tests are too slow for the race detector, which covers the parallel passes in parallel_test.go.
//go:build !race

package cluster

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/features"
	"github.com/akin/akin/internal/simulate"
)

// Whatever the labeler says and in whatever order, the engine soon asks, waits for an open question, or ends.
func TestEveryStepAsksChangesTheStateOrEnds(t *testing.T) {
	t.Parallel()
	const maxSilentStepCount = 400
	noises := []simulate.Noise{{}, simulate.Flip(0.05), simulate.Flip(0.35), simulate.YesRates(0.6, 0.01), {Unsure: 0.5}, {Counts: true}, {Sigma: 1}}
	for seed := range uint64(60) {
		r := rand.New(rand.NewPCG(seed, 9))
		n := 1 + r.IntN(50)
		truth := [][][]int32{simulate.LongTail(n, 1+r.IntN(n), 1, seed), simulate.IID(n, 1+r.IntN(6), 0.3, seed), simulate.DuplicatePairs(n, n/4, seed)}[r.IntN(3)]
		problem := Problem{Items: n, Options: Options{
			Seed: seed, MaxError: 0.02 * float64(r.IntN(2)), Budget: int64(r.IntN(2) * r.IntN(300)), Repeats: r.IntN(3), MaxMemberships: r.IntN(2), InFlight: 1 + r.IntN(16),
		}}
		var err error
		if r.IntN(2) == 0 {
			texts := simulate.GenerateTexts(truth, simulate.TextOptions{Signal: r.Float64()}, seed)
			if problem.Features, err = features.FromColumns(t.Context(), [][]string{texts}); err != nil {
				t.Fatal(err)
			}
		}
		solver, labeler := NewSolver(problem), simulate.Labeler{Truth: truth, Noise: noises[r.IntN(len(noises))], Seed: seed}
		if _, err = solver.Propose(t.Context(), 0); err != nil {
			t.Fatal(err)
		}
		var open []answer.Pair
		for e := solver.engine; !e.isFinished; {
			for stepCount := 0; !e.isFinished && e.planner.GetPendingCount() == 0 && e.step(); stepCount++ {
				if stepCount > maxSilentStepCount {
					t.Fatalf("seed %d: %d steps without a question", seed, stepCount)
				}
			}
			for _, question := range e.planner.Take(2*problem.InFlight - len(open)) {
				open = append(open, question.Pair)
			}
			if (len(open) == 0) != e.isFinished {
				t.Fatalf("seed %d: %d open questions, finished %v", seed, len(open), e.isFinished)
			}
			if len(open) > 0 {
				index := r.IntN(len(open))
				solver.Observe([]answer.Answer{labeler.Answer(open[index], 0)})
				open = slices.Delete(open, index, index+1)
			}
		}
		if result, err := solver.Result(t.Context()); err != nil || len(result.Memberships) != n || !(result.ExpectedWrong >= 0) {
			t.Fatalf("seed %d: %+v, %v", seed, result, err)
		}
	}
}
