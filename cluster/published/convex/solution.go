package convex

import (
	"context"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/published/internal/eigen"
	"github.com/akin/akin/cluster/published/internal/staged"
	"github.com/akin/akin/internal/combinatorics"
)

// solution is one solve on the remaining items.
type solution struct {
	step
	assignmentModel assignmentModel
	// clusters are the blocks of K that are significant, after completeClusters, as positions.
	clusters [][]int32
	// isClean means that K is a partial clustering with just these blocks, and isZero that it has no block at all.
	isClean, isZero bool
}

type solveFunc func(ctx context.Context, kappa float64) (*solution, error)

// newSolveFunc returns the function that solves at a given κ, or nil if the remaining items have no usable answers.
func (p *peeling) newSolveFunc() solveFunc {
	observed := countAnswersWithin(p.grid, p.remaining)
	if observed.Yes == 0 {
		return nil
	}
	rates, ok := p.getRates()
	if !ok {
		return nil
	}
	// A pair with no answer counts as a no, which scales both rates by the fraction of pairs answered.
	answeredFraction := observed.Total / float64(combinatorics.CountPairs(len(p.remaining)))
	scaled := cluster.YesRates{Same: answeredFraction * rates.Same, Different: answeredFraction * rates.Different}
	a := buildAdjacency(p.grid, p.remaining)
	answers := countAnswersWithin(p.grid, staged.ListRange(0, p.grid.ColumnCount)).Total
	return func(ctx context.Context, kappa float64) (*solution, error) {
		k, err := newProgram(a, scaled, kappa, p.b1).solve(ctx, roundingPrecision, p.newRNG())
		if err != nil {
			return nil, err
		}
		solved := p.roundSolution(k, rates)
		solved.kappa, solved.rate, solved.answerCount = kappa, answeredFraction, answers
		return solved, nil
	}
}

func (p *peeling) roundSolution(k eigen.Matrix, rates cluster.YesRates) *solution {
	blocks := findBlocks(k)
	solved := &solution{isZero: len(blocks) == 0, assignmentModel: assignmentModel{p.grid, p.remaining, rates}}
	var kept [][]int32
	for _, block := range blocks {
		positions := make([]int32, len(block))
		for i, index := range block {
			positions[i] = p.remaining[index]
		}
		if isSignificant(p.grid, positions, len(p.remaining), rates) {
			kept, solved.clusters = append(kept, block), append(solved.clusters, positions)
		}
	}
	solved.clusters = solved.assignmentModel.completeClusters(solved.clusters)
	solved.itemCount, solved.heatmap = len(p.remaining), buildHeatmap(k, kept)
	solved.isClean = len(kept) == len(blocks) && isPartialClustering(k, kept)
	return solved
}

// filterConfirmed returns those of the solution's clusters that would use at most errorFraction of the error that the stop
// rule allows, and the expected errors per clustered item.
func (p *peeling) filterConfirmed(solved *solution, errorFraction float64) (confirmed [][]int32, expectedErrors float64) {
	clusteredCount := 0
	for c, expected := range solved.assignmentModel.computeExpectedErrors(solved.clusters) {
		expectedErrors, clusteredCount = expectedErrors+expected, clusteredCount+len(solved.clusters[c])
		if expected <= errorFraction*staged.ComputeErrorBound(p.grid.ColumnCount, p.options) {
			confirmed = append(confirmed, solved.clusters[c])
		}
	}
	return confirmed, expectedErrors / float64(max(clusteredCount, 1))
}
