package staged

import (
	"math"
	"slices"

	"github.com/akin/akin/internal/membership"
)

// MissingMembershipOdds are the prior odds that an item has one cluster less than a method assumes of all.
const MissingMembershipOdds = 0.0025

// alternativeScorer compares a membership set with those that differ by one added, removed or exchanged cluster.
type alternativeScorer struct {
	// indicators holds, for each cluster, which distinct sets contain it, as 0 or 1. Its last entry is for no cluster.
	indicators    [][]int
	logYes, logNo []float64
	// removalOdds and additionOdds are the prior odds of a set with one cluster less, and with one more.
	removalOdds, additionOdds float64
}

func newAlternativeScorer(memberships, distinctSets [][]int32, assumed NoiseAssumptions) *alternativeScorer {
	clusterCount := membership.Clusters(memberships)
	r := &alternativeScorer{indicators: make([][]int, clusterCount+1), removalOdds: 1, additionOdds: 1}
	if assumed.HasFixedMembershipCount {
		// Such sets violate the assumptions, so their prior is low and corrected for the number of comparisons.
		r.removalOdds, r.additionOdds = MissingMembershipOdds, 0.01/float64(len(memberships)*max(clusterCount, 1))
	}
	for cluster := range r.indicators {
		r.indicators[cluster] = make([]int, len(distinctSets))
	}
	for setIndex, set := range distinctSets {
		for _, cluster := range set {
			r.indicators[cluster][setIndex] = 1
		}
	}
	for shared := range clusterCount + 1 {
		yes, no := ComputeLogProbabilities(assumed.YesProbability(shared))
		r.logYes, r.logNo = append(r.logYes, yes), append(r.logNo, no)
	}
	return r
}

// computeErrorProbability returns the probability that an alternative to set is the item's true one, given its
// answer counts against each distinct set.
func (r *alternativeScorer) computeErrorProbability(set []int32, counts []BinomialCount, shared []int) float64 {
	noCluster := int32(len(r.indicators) - 1)
	computeLogLikelihood := func(dropped, added int32) (logLikelihood float64) {
		for setIndex, t := range counts {
			count := shared[setIndex] - r.indicators[dropped][setIndex] + r.indicators[added][setIndex]
			logLikelihood += t.Yes*r.logYes[count] + (t.Total-t.Yes)*r.logNo[count]
		}
		return logLikelihood
	}
	baseline, odds := computeLogLikelihood(noCluster, noCluster), 0.0
	for _, dropped := range set {
		odds += r.removalOdds * math.Exp(computeLogLikelihood(dropped, noCluster)-baseline)
	}
	for added := range noCluster {
		if slices.Contains(set, added) {
			continue
		}
		odds += r.additionOdds * math.Exp(computeLogLikelihood(noCluster, added)-baseline)
		for _, dropped := range set {
			odds += math.Exp(computeLogLikelihood(dropped, added) - baseline)
		}
	}
	return 1 - 1/(1+odds)
}
