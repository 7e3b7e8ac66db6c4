package convex

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/published/internal/staged"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/simulate"
)

const (
	kappaGrowth = 1.1
	// clusterErrorFraction is how much of the allowed error one cluster may use, since a run takes several.
	clusterErrorFraction = 0.1
)

// peeling holds the accepted clusters and the remaining items. A copy can continue without changing the original.
type peeling struct {
	options cluster.Options
	kappa   float64
	b1      float64

	grid      *staged.Grid
	remaining []int32
	clusters  [][]int32
	steps     []step
	notes     []string
}

func (p *peeling) newRNG() *rand.Rand {
	return rand.New(rand.NewPCG(p.options.Seed, uint64(len(p.remaining))))
}

// getRates returns the given rates, or else those of the accepted clusters, or else a spectral estimate.
func (p *peeling) getRates() (rates cluster.YesRates, ok bool) {
	switch {
	case p.options.YesRates != nil:
		return *p.options.YesRates, true
	case len(p.clusters) > 0:
		rates = p.grid.EstimateYesRates(p.getMemberships())
		return rates, rates.Same > rates.Different
	default:
		return estimateRates(p.grid, p.remaining, p.newRNG())
	}
}

func (p *peeling) acceptSolution(solved *solution) {
	solved.acceptedCount = len(solved.clusters)
	p.steps = append(slices.Clip(p.steps), solved.step)
	p.clusters = slices.Concat(p.clusters, solved.clusters)
	memberships := p.getMemberships()
	p.remaining = slices.DeleteFunc(slices.Clone(p.remaining), func(position int32) bool { return memberships[position] != nil })
}

func (p *peeling) getMemberships() [][]int32 {
	return membership.FromMembers(p.grid.ColumnCount, p.clusters)
}

// solveOnce is CP1 itself: it takes whatever blocks one solution has.
func (p *peeling) solveOnce(ctx context.Context) error {
	solve := p.newSolveFunc()
	if solve == nil {
		return nil
	}
	solved, err := solve(ctx, p.kappa)
	if err != nil {
		return err
	}
	p.acceptSolution(solved)
	if !solved.isClean {
		p.notes = []string{"The solution is no partial clustering, so its blocks were found by rounding. A higher --kappa or --algorithm peel may give a clean one."}
	}
	return nil
}

// peelAtKappa takes clusters for as long as the first κ gives some that the answers confirm.
func (p *peeling) peelAtKappa(ctx context.Context) error {
	for solve := p.newSolveFunc(); solve != nil; solve = p.newSolveFunc() {
		solved, err := solve(ctx, p.kappa)
		if err != nil {
			return err
		}
		// With fewer remaining items, a stricter bound costs fewer questions.
		errorFraction := clusterErrorFraction * float64(len(p.remaining)) / float64(p.grid.ColumnCount)
		if solved.clusters, _ = p.filterConfirmed(solved, errorFraction); len(solved.clusters) == 0 {
			break
		}
		p.acceptSolution(solved)
	}
	return nil
}

// peelClusters is RecoverFullObs: take the blocks of the first partial clustering, and start again on the rest.
func (p *peeling) peelClusters(ctx context.Context) error {
	for solve := p.newSolveFunc(); solve != nil; solve = p.newSolveFunc() {
		solved, err := p.raiseKappa(ctx, solve)
		if err != nil {
			return err
		}
		if p.acceptSolution(solved); len(solved.clusters) == 0 {
			break
		}
	}
	return nil
}

// raiseKappa is RecoverBigFullObs. If K becomes zero with no partial clustering on the way, as one uncertain item can
// make it, the rounding with the fewest expected errors is better than none.
func (p *peeling) raiseKappa(ctx context.Context, solve solveFunc) (*solution, error) {
	var best *solution
	minErrors := math.Inf(1)
	for kappa := p.kappa; ; kappa *= kappaGrowth {
		solved, err := solve(ctx, kappa)
		if err != nil {
			return nil, err
		}
		if solved.isZero && (solved.isClean || best != nil) {
			return cmp.Or(best, solved), nil
		}
		if len(solved.clusters) == 0 {
			continue
		}
		confirmed, expectedErrors := p.filterConfirmed(solved, clusterErrorFraction)
		if solved.isClean || len(confirmed) == len(solved.clusters) {
			return solved, nil
		}
		if expectedErrors < minErrors {
			best, minErrors = solved, expectedErrors
		}
	}
}

func (p *peeling) buildResult() *cluster.Result {
	memberships := p.getMemberships()
	rates, known := p.getRates()
	var result *cluster.Result
	switch {
	case len(p.clusters) == 0 && !known:
		result = staged.NewResult(memberships, cluster.NoClusters, "the answers show no cluster from which to learn their noise; give --yes-rates if you know them")
	case len(p.clusters) == 0:
		result = staged.NewResult(memberships, cluster.NoClusters, "no cluster is large enough for the convex program to find; try --algorithm adaptive")
	case len(p.remaining) > 0:
		result = staged.NewResult(memberships, cluster.Partial, "%d items are unclustered: the method found no further cluster large enough to trust", len(p.remaining))
	default:
		noise := simulate.YesRates(rates.Same, rates.Different)
		result = p.grid.CheckNoisyFit(memberships, staged.NoiseAssumptions{YesProbability: noise.YesProbability, HasFixedMembershipCount: true}, p.options)
	}
	if len(p.clusters) > 0 && result.Noise == nil {
		observed := p.grid.EstimateYesRates(memberships)
		result.Noise = &cluster.Noise{FalseYes: observed.Different, FalseNo: 1 - observed.Same}
	}
	result.Notes, result.Diagnostics = p.notes, buildDiagnostics(p.steps)
	return result
}
