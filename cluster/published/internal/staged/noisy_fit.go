package staged

import (
	"cmp"
	"math"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/internal/membership"
)

// NoiseAssumptions are the model of a method for noisy answers.
type NoiseAssumptions struct {
	// YesProbability is the probability of a yes for a pair that shares the given number of clusters.
	YesProbability func(shared int) float64
	// HasFixedMembershipCount means that every item has the same number of clusters.
	HasFixedMembershipCount bool
}

// CheckNoisyFit returns the result of a method for noisy answers. It changes no membership. The answers must have the assumed rates,
// and each item's set must explain them far better than any set with a cluster added, dropped or exchanged.
func (g *Grid) CheckNoisyFit(memberships [][]int32, assumed NoiseAssumptions, options cluster.Options) *cluster.Result {
	distinctSets, members := g.groupColumns(memberships)
	alternatives := newAlternativeScorer(memberships, distinctSets, assumed)
	_, setIndices := membership.Distinct(memberships)
	bySharedCount, bySetAndSharedCount := map[stratum]BinomialCount{}, map[stratum]BinomialCount{}
	counts, shared := make([]BinomialCount, len(distinctSets)), make([]int, len(distinctSets))
	expectedWrong := 0.0
	for position, set := range memberships {
		itemCounts := make([]BinomialCount, len(set)+1)
		for setIndex := range distinctSets {
			counts[setIndex], shared[setIndex] = g.CountAnswers(position, members[setIndex]), membership.Shared(set, distinctSets[setIndex])
			itemCounts[shared[setIndex]].Add(counts[setIndex])
		}
		expectedWrong += alternatives.computeErrorProbability(set, counts, shared)
		for sharedCount, binomial := range itemCounts {
			if position < g.ColumnCount { // a pair of two columns is seen from both ends
				binomial = BinomialCount{binomial.Yes / 2, binomial.Total / 2}
			}
			addCount(bySharedCount, stratum{sharedCount: sharedCount}, binomial)
			addCount(bySetAndSharedCount, stratum{setIndices[position], sharedCount}, binomial)
		}
	}
	rates := g.EstimateYesRates(memberships)
	var result *cluster.Result
	switch {
	case hasExcessErrors(bySharedCount, assumed) || hasExcessErrors(bySetAndSharedCount, assumed):
		result = NewResult(memberships, cluster.Misfit, "the clusters leave more answers unexplained than the assumed noise allows "+
			"(yes rates %.3g,%.3g overall); check the method's settings, or try --algorithm adaptive", rates.Same, rates.Different)
	case expectedWrong > ComputeErrorBound(len(memberships), options):
		result = NewResult(memberships, cluster.Exhausted, "the answers leave about %.2g items likely to be wrong; "+
			"--algorithm adaptive can continue from them", expectedWrong)
	default:
		result = NewResult(memberships, cluster.Met, "the answers have the assumed noise and single out each item's clusters")
	}
	result.Noise = &cluster.Noise{FalseYes: rates.Different, FalseNo: 1 - rates.Same}
	return result
}

// ComputeErrorBound returns the expected number of wrong items that the stop rule allows.
func ComputeErrorBound(itemCount int, options cluster.Options) float64 {
	return cmp.Or(options.MaxError*float64(itemCount), 1-cmp.Or(options.Confidence, 0.95))
}

// stratum identifies the pairs that share sharedCount clusters, optionally only those of one membership set.
type stratum struct {
	setIndex    int32
	sharedCount int
}

func addCount(counts map[stratum]BinomialCount, key stratum, binomial BinomialCount) {
	binomial.Add(counts[key])
	counts[key] = binomial
}

// hasExcessErrors is a one-sided test with a false positive rate under 0.001.
func hasExcessErrors(counts map[stratum]BinomialCount, assumed NoiseAssumptions) bool {
	for key, binomial := range counts {
		probability := assumed.YesProbability(key.sharedCount)
		isWorse := binomial.Rate() > probability == (key.sharedCount == 0)
		if isWorse && binomial.ComputeLogLikelihoodRatio(probability) > math.Log(1000*float64(len(counts))) {
			return true
		}
	}
	return false
}
