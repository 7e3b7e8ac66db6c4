package staged

import (
	"math"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/internal/membership"
)

// BinomialCount counts answers.
type BinomialCount struct{ Yes, Total float64 }

// Add counts more answers.
func (t *BinomialCount) Add(other BinomialCount) {
	t.Yes, t.Total = t.Yes+other.Yes, t.Total+other.Total
}

// Rate is the fraction of yeses, or 0 with no answers.
func (t BinomialCount) Rate() float64 { return t.Yes / max(t.Total, 1) }

// ComputeLogLikelihoodRatio returns Chernoff's exponent: answers with the given probability of a yes deviate this far
// from it with probability at most exp(−ratio).
func (t BinomialCount) ComputeLogLikelihoodRatio(probability float64) float64 {
	computeTerm := func(count, probability float64) float64 {
		if count == 0 {
			return 0
		}
		return count * math.Log(count/(t.Total*probability))
	}
	return computeTerm(t.Yes, probability) + computeTerm(t.Total-t.Yes, 1-probability)
}

// CountAnswers counts a position's answers against a set of columns.
func (g *Grid) CountAnswers(position int, partners BitSet) BinomialCount {
	return BinomialCount{float64(g.Yes[position].CountCommon(partners)), float64(g.Known[position].CountCommon(partners))}
}

// groupColumns groups the columns by their membership sets.
func (g *Grid) groupColumns(memberships [][]int32) (distinctSets [][]int32, members []BitSet) {
	distinctSets, index := membership.Distinct(memberships[:g.ColumnCount])
	members = NewBitSets(len(distinctSets), g.ColumnCount)
	for column, setIndex := range index {
		members[setIndex].Add(column)
	}
	return distinctSets, members
}

// EstimateYesRates returns the observed yes rates of the items with a cluster, given memberships.
func (g *Grid) EstimateYesRates(memberships [][]int32) cluster.YesRates {
	distinctSets, members := g.groupColumns(memberships)
	var counts [2]BinomialCount
	for position, set := range memberships {
		for setIndex := 0; len(set) > 0 && setIndex < len(distinctSets); setIndex++ {
			counts[min(1, membership.Shared(set, distinctSets[setIndex]))].Add(g.CountAnswers(position, members[setIndex]))
		}
	}
	return cluster.YesRates{Same: counts[1].Rate(), Different: counts[0].Rate()}
}

// ComputeLogProbabilities returns the logarithms of the probabilities of a yes and a no, kept finite.
func ComputeLogProbabilities(probability float64) (yes, no float64) {
	probability = min(max(probability, 1e-9), 1-1e-9)
	return math.Log(probability), math.Log1p(-probability)
}
