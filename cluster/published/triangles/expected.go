package triangles

import (
	"math"

	"github.com/akin/akin/internal/combinatorics"
	"github.com/akin/akin/internal/simulate"
)

// computeUniformRates is, for two items that share ℓ = 0…Δ clusters, the probability that a third says yes to both, in the
// uniform ensemble. It sums over how many of the third's clusters the two share, each has alone, and neither has.
// With flips it equals eq. 42, and with dither eq. 98. An ℓ that cannot occur has the rate −Inf.
func computeUniformRates(clusterCount, membershipCount int, noise simulate.Noise) []float64 {
	rates := make([]float64, membershipCount+1)
	for shared := range rates {
		exclusive, neither := membershipCount-shared, clusterCount-2*membershipCount+shared
		if neither < 0 {
			rates[shared] = math.Inf(-1)
			continue
		}
		for both := range shared + 1 {
			for first := range exclusive + 1 {
				for second := range exclusive + 1 {
					ways := combinatorics.Binomial(shared, both) * combinatorics.Binomial(exclusive, first) * combinatorics.Binomial(exclusive, second) *
						combinatorics.Binomial(neither, membershipCount-both-first-second)
					rates[shared] += ways * noise.YesProbability(both+first) * noise.YesProbability(both+second)
				}
			}
		}
		rates[shared] /= combinatorics.Binomial(clusterCount, membershipCount)
	}
	return rates
}

// computeMinGap returns the least difference between the rates of two neighboring overlaps.
func computeMinGap(rates []float64) float64 {
	gap := 1.0
	for shared := 1; shared < len(rates); shared++ {
		if !math.IsInf(rates[shared], -1) {
			gap = min(gap, rates[shared]-rates[shared-1])
		}
	}
	return gap
}

// iidModel is the ensemble with independent memberships, under flips.
type iidModel struct {
	// same is the probability of a yes for a pair that shares a cluster, and lift how much lower it is for one that does not.
	same, lift float64
	// disjointProbabilities holds, for each n, the probability that an item has none of n given clusters.
	disjointProbabilities []float64
}

func newIIDModel(clusterCount int, p float64, noise simulate.Noise) iidModel {
	e := iidModel{same: noise.YesProbability(1), lift: noise.YesProbability(1) - noise.YesProbability(0)}
	for size := range clusterCount + 1 {
		e.disjointProbabilities = append(e.disjointProbabilities, math.Pow(1-p, float64(size)))
	}
	return e
}

// computeYesRate is eq. 60: the probability of a yes for an item with size clusters.
func (e iidModel) computeYesRate(size int) float64 {
	return e.same - e.lift*e.disjointProbabilities[size]
}

// computeTriangleRate is eq. 72: the probability that a third item says yes to two with these sizes and this overlap.
func (e iidModel) computeTriangleRate(sizeA, sizeB, shared int) float64 {
	return e.same*e.same - e.same*e.lift*(e.disjointProbabilities[sizeA]+e.disjointProbabilities[sizeB]) + e.lift*e.lift*e.disjointProbabilities[sizeA+sizeB-shared]
}

// inferSize is Algorithms 10 and 11.
func (e iidModel) inferSize(yesRate float64) int {
	return findNearest(yesRate, 0, len(e.disjointProbabilities)-1, e.computeYesRate)
}

// inferOverlap is Algorithms 12 and 13, over the whole range that the sizes allow and whatever the pair's own answer.
func (e iidModel) inferOverlap(rate float64, sizeA, sizeB int) int {
	low, high := max(0, sizeA+sizeB-(len(e.disjointProbabilities)-1)), min(sizeA, sizeB)
	return findNearest(rate, low, high, func(shared int) float64 { return e.computeTriangleRate(sizeA, sizeB, shared) })
}

// uniformModel is the ensemble with Δ clusters an item, as the rate for each overlap.
type uniformModel []float64

func (u uniformModel) inferSize(float64) int { return len(u) - 1 }

// inferOverlap is Algorithms 7, 8, 15 and 16.
func (u uniformModel) inferOverlap(rate float64, _, _ int) int {
	return findNearest(rate, 0, len(u)-1, func(shared int) float64 { return u[shared] })
}

// findNearest returns the number from low to high whose expected rate is nearest to observed.
func findNearest(observed float64, low, high int, expected func(int) float64) int {
	best, distance := low, math.Inf(1)
	for i := low; i <= high; i++ {
		if d := math.Abs(observed - expected(i)); d < distance {
			best, distance = i, d
		}
	}
	return best
}

// computeHoeffdingSize returns the number of third items after which every pair's rate is within half a gap of its mean, with
// probability 1 − n^−ε.
func computeHoeffdingSize(itemCount int, gap, epsilon float64) float64 {
	return 2 * (math.Ln2 + (2+epsilon)*math.Log(float64(max(itemCount, 1)))) / (gap * gap)
}

// ComputeUniformSampleSize is eq. 53 under flips and eq. 94 under dither. It is infinite where two overlaps have the same rate.
func ComputeUniformSampleSize(itemCount, clusterCount, membershipCount int, noise simulate.Noise, epsilon float64) float64 {
	gap := computeMinGap(computeUniformRates(clusterCount, membershipCount, noise))
	if gap < 1e-12 {
		return math.Inf(1)
	}
	return computeHoeffdingSize(itemCount, gap, epsilon) + 2
}

// ComputeBlindSampleSize is eq. 90, which needs each count within a sixth of a gap.
func ComputeBlindSampleSize(itemCount, clusterCount, membershipCount int, noise simulate.Noise, epsilon float64) float64 {
	return 9*(ComputeUniformSampleSize(itemCount, clusterCount, membershipCount, noise, epsilon)-2) + 2
}

// ComputeIIDSampleSize is eq. 80.
func ComputeIIDSampleSize(itemCount, clusterCount int, p float64, noise simulate.Noise, epsilon float64) float64 {
	e := newIIDModel(clusterCount, p, noise)
	return computeHoeffdingSize(itemCount, e.lift*e.lift*p*e.disjointProbabilities[clusterCount-1], epsilon) + 2
}
