package plan

import (
	"context"
	"errors"
	"math"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/features"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/combinatorics"
	"github.com/akin/akin/internal/simulate"
	"github.com/akin/akin/services/solver/registry"
)

const (
	// maxSimulatedItems and maxQuestions bound one simulated run.
	maxSimulatedItems = 50_000
	maxQuestions      = 3_000_000
	simulatedInFlight = 4096
)

var errTooLarge = errors.New("the simulation takes too long")

// scenario is one simulated problem.
type scenario struct {
	// generateTruth returns the memberships of a sample of itemCount items.
	generateTruth func(itemCount int) [][]int32
	// sampleSize is the most items to simulate.
	sampleSize int
	// textSignal is simulate.TextOptions.Signal, or 0 for items with no features.
	textSignal float64
	noise      simulate.Noise
	setSize    int
}

// estimate runs the algorithm on the scenario. For more items than its sample, it extrapolates from two runs: finding
// the clusters costs about the same at any size, and placing the items grows with their number.
func (p problem) estimate(ctx context.Context, newAlgorithm cluster.Factory, s scenario) (*solverv1.PlanEstimate, error) {
	size := min(p.items, s.sampleSize)
	estimate, err := p.simulateRun(ctx, newAlgorithm, s, size)
	if err != nil || size == p.items {
		return estimate, err
	}
	smallerSize := size / 4
	smaller, err := p.simulateRun(ctx, newAlgorithm, s, smallerSize)
	if err != nil {
		return nil, err
	}
	// The difference of two runs is noisy, so the marginal cost is kept within these multiples of the mean cost.
	const minMarginalRatio, maxMarginalRatio = 0.25, 1.5
	meanCost := estimate.Questions / float64(size)
	marginalCost := (estimate.Questions - smaller.Questions) / float64(size-smallerSize)
	marginalCost = min(max(marginalCost, minMarginalRatio*meanCost), maxMarginalRatio*meanCost)
	p.scaleEstimate(estimate, 1+marginalCost*float64(p.items-size)/max(estimate.Questions, 1))
	return estimate, nil
}

// scaleEstimate multiplies an estimate by factor, up to the number of pairs.
func (p problem) scaleEstimate(estimate *solverv1.PlanEstimate, factor float64) {
	factor = min(factor, float64(combinatorics.CountPairs(p.items))/max(estimate.Questions, 1))
	estimate.Questions, estimate.ItemsShown = estimate.Questions*factor, estimate.ItemsShown*factor
}

func (p problem) simulateRun(ctx context.Context, newAlgorithm cluster.Factory, s scenario, itemCount int) (*solverv1.PlanEstimate, error) {
	if itemCount > maxSimulatedItems {
		return nil, errTooLarge
	}
	labeler := simulate.Labeler{Truth: s.generateTruth(itemCount), Noise: s.noise, Seed: p.seed}
	simulated := cluster.Problem{Items: itemCount, Seed: p.seed, InFlight: simulatedInFlight, SetSize: s.setSize, MaxError: p.maxError}
	if p.maxError == 0 {
		// Each item gets the share of the allowed error that it would have in the whole problem.
		simulated.Confidence = 1 - p.miss*float64(itemCount)/float64(p.items)
	}
	var err error
	if s.textSignal > 0 {
		texts := simulate.GenerateTexts(labeler.Truth, simulate.TextOptions{Signal: s.textSignal}, p.seed)
		if simulated.Features, err = features.FromColumns(ctx, [][]string{texts}); err != nil {
			return nil, err
		}
	}
	algorithm, err := newAlgorithm(simulated)
	if err != nil {
		return nil, err
	}
	return answerUntilFinished(ctx, registry.AsMixed(algorithm), labeler)
}

// answerUntilFinished answers an algorithm's questions in lockstep, and counts them.
func answerUntilFinished(ctx context.Context, algorithm cluster.MixedAlgorithm, labeler simulate.Labeler) (*solverv1.PlanEstimate, error) {
	estimate, setLabeler := &solverv1.PlanEstimate{Algorithm: "adaptive", Source: "simulation"}, simulate.NewSetLabeler(labeler, nil)
	for ; estimate.Questions < maxQuestions && ctx.Err() == nil; estimate.Rounds++ {
		questions, err := algorithm.ProposeQuestions(ctx, math.MaxInt32)
		if err != nil || len(questions) == 0 {
			return estimate, err
		}
		var pairs []answer.Answer
		var sets []answer.SetAnswer
		for _, question := range questions {
			if question.Set == nil {
				pairs, estimate.ItemsShown = append(pairs, labeler.Answer(question.Pair, 0)), estimate.ItemsShown+2
			} else {
				sets, estimate.ItemsShown = append(sets, setLabeler.Answer(*question.Set, 0)), estimate.ItemsShown+float64(len(question.Set.Items))
			}
		}
		algorithm.Observe(pairs)
		algorithm.ObserveSets(sets)
		estimate.Questions += float64(len(questions))
	}
	return nil, errTooLarge
}
