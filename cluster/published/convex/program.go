package convex

import (
	"context"
	"math"
	"math/rand/v2"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/published/internal/eigen"
)

const (
	// guardVectorCount is how many eigenvectors are tracked beyond those in the solution.
	guardVectorCount = 2
	// stepDepth products a step are enough to track eigenvectors that move little. searchDepth products, at the
	// start and at the end, find any that the guard vectors miss.
	stepDepth, searchDepth = 2, 5
)

// precision holds the convergence criteria of a solve.
type precision struct {
	// tolerance bounds the residual and the eigenvalues' drift, relative to the solution.
	tolerance float64
	maxSteps  int
	// maxStepsWithoutGain is how many steps the residual may stay above its minimum.
	maxStepsWithoutGain int
	// extraRank is how many eigenvectors are tracked beyond the most that a partial clustering can have.
	extraRank int
}

// roundingPrecision is enough for a K that is read only as above or below one half.
var roundingPrecision = precision{tolerance: 0.01, maxSteps: 60, maxStepsWithoutGain: 5, extraRank: 8}

// program is CP1. As K lies in [0,1] and A in {0,1}, |A−K| is linear in K, which leaves
//
//	minimise ‖K‖* − Σ gain(A)·K   subject to 0 ≤ K ≤ 1,   with gain(1) = c1 and gain(0) = −c2.
type program struct {
	// a is the lower triangle of A.
	a      [][]uint8
	c1, c2 float64
}

// newProgram weighs the answers as the paper's experiments do. rates are those of the graph, where a pair with no
// answer is a no.
func newProgram(a [][]uint8, rates cluster.YesRates, kappa, b1 float64) program {
	n, t := float64(len(a)), rates.Same/4+3*rates.Different/4
	scale := b1 / (kappa * math.Sqrt(n*math.Log(n)))
	return program{a, scale * math.Sqrt((1-t)/t), scale * math.Sqrt(t/(1-t))}
}

// computeMaxBlocks bounds the rank of any partial clustering that solves the program: a block costs 1 in the nuclear
// norm for each member, so it needs at least 1/c1 of them.
func (p program) computeMaxBlocks() int {
	n := float64(len(p.a))
	return int(n * min(p.c1, 2*math.Sqrt(p.c1*p.c2)))
}

// solve runs Douglas–Rachford splitting, which is ADMM with its two state matrices folded into one. The prox of the
// box and the linear term is a clip; that of the nuclear norm shrinks the eigenvalues of m, of which only the few
// above the threshold matter.
//
// With every such eigenvalue the residual never rises. Where it does, the solution has too high a rank to
// track or to be a partial clustering, and solve returns the K that it has.
func (p program) solve(ctx context.Context, target precision, rng *rand.Rand) (eigen.Matrix, error) {
	n := len(p.a)
	threshold := 2 / math.Sqrt(p.c1*p.c2) // the step size, which makes the gains a little larger than the entries of K
	maxRank := min(n, p.computeMaxBlocks()+target.extraRank)
	floor := 10 * target.tolerance * threshold // smaller eigenvalues are noise
	s := newSplitting(p, threshold)
	var pairs, previous []eigen.Pair
	width, depth := min(n, 2*guardVectorCount), searchDepth
	minResidual, stepsWithoutGain, hasConverged := math.Inf(1), 0, false
	for step := 0; step < target.maxSteps && stepsWithoutGain < target.maxStepsWithoutGain; step++ {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		pairs = s.m.ComputeLeadingPairs(pairs, width, depth, rng)
		for width < maxRank && math.Abs(pairs[width-1].Value) > 1.25*threshold {
			width = min(2*width, maxRank)
			pairs = s.m.ComputeLeadingPairs(pairs, width, searchDepth, rng)
		}
		kept := shrinkEigenvalues(pairs, threshold)
		// Noise always has eigenvalues just at the threshold, so the last search looks only for one clearly above it.
		if hasConverged && areEigenvaluesStable(previous, kept, target.tolerance, 2.5*floor) {
			break
		}
		residual := s.runStep(kept)
		hasConverged = residual <= target.tolerance*max(computeNorm(kept), math.Sqrt(float64(n))) &&
			areEigenvaluesStable(previous, kept, target.tolerance, floor)
		if depth = stepDepth; hasConverged {
			depth = searchDepth
		}
		if stepsWithoutGain++; residual < 1.05*minResidual {
			minResidual, stepsWithoutGain = min(minResidual, residual), 0
		}
		previous, width = kept, min(len(kept)+max(guardVectorCount, len(kept)/4), maxRank)
	}
	for _, row := range s.v {
		for j, v := range row {
			row[j] = clip(v)
		}
	}
	return s.v, nil
}

// areEigenvaluesStable reports whether the eigenvalues above a floor have converged. A small cluster that is still growing
// is masked in the residual by a large one, but not here.
func areEigenvaluesStable(before, after []eigen.Pair, tolerance, floor float64) bool {
	for i, p := range after {
		size := math.Abs(p.Value)
		if size > floor && (i >= len(before) || math.Abs(size-math.Abs(before[i].Value)) > tolerance*size) {
			return false
		}
	}
	return true
}

// shrinkEigenvalues moves the eigenvalues toward 0 by the threshold, and returns those that do not reach it.
func shrinkEigenvalues(pairs []eigen.Pair, threshold float64) []eigen.Pair {
	var kept []eigen.Pair
	for _, p := range pairs {
		if math.Abs(p.Value) > threshold {
			kept = append(kept, eigen.Pair{Value: p.Value - math.Copysign(threshold, p.Value), Vector: p.Vector})
		}
	}
	return kept
}

func computeNorm(pairs []eigen.Pair) float64 {
	total := 0.0
	for _, p := range pairs {
		total = math.Hypot(total, p.Value)
	}
	return total
}
