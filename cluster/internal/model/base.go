package model

import (
	"math"

	"github.com/akin/akin/cluster/internal/state"
)

// SetCounts counts items by cluster, and by the cardinality of their membership set.
type SetCounts struct{ Clusters, Cardinalities []float64 }

// Add counts a set with a weight.
func (c *SetCounts) Add(set []int32, weight float64) {
	c.Cardinalities = state.Extend(c.Cardinalities, len(set)+1)
	c.Cardinalities[len(set)] += weight
	for _, cluster := range set {
		c.Clusters = state.Extend(c.Clusters, int(cluster)+1)
		c.Clusters[cluster] += weight
	}
}

// CardinalityHint is the user's bounds on the number of an item's clusters. A Max of 0 means no bound.
type CardinalityHint struct{ Min, Max int }

// Allows reports whether cardinality is within the bounds. An item that shares no cluster counts as a singleton.
func (h CardinalityHint) Allows(cardinality int) bool {
	return max(cardinality, 1) >= h.Min && (h.Max == 0 || cardinality <= h.Max)
}

// BaseDistribution is the conditional Bernoulli distribution over membership sets:
//
//	P(set) = π(|set|) · ∏ over its clusters of w(c) / e(|set|), where e(k) is the sum of all products of k weights.
type BaseDistribution struct {
	// Clusters lists the clusters that have members.
	Clusters []int32
	// LogWeights is indexed by cluster, and LogShares (log π) and logTotals (log e) by cardinality.
	LogWeights, LogShares, logTotals []float64
}

// FitBaseDistribution fits the distribution to counts. unseenCount is the pseudo-count of each cardinality.
func FitBaseDistribution(counts SetCounts, hint CardinalityHint, unseenCount float64) *BaseDistribution {
	d := &BaseDistribution{LogWeights: make([]float64, len(counts.Clusters))}
	itemCount, largest := 0.0, 0
	for cardinality, count := range counts.Cardinalities {
		if itemCount += count; count >= 0.5 {
			largest = cardinality
		}
	}
	var weights []float64
	for cluster, count := range counts.Clusters {
		d.LogWeights[cluster] = math.Inf(-1)
		if count >= 0.5 {
			d.Clusters, weights = append(d.Clusters, int32(cluster)), append(weights, count/max(itemCount-count+1, 1))
		}
	}
	cardinalities := make([]float64, min(largest+2, len(weights))+1)
	copy(cardinalities, counts.Cardinalities)
	totals := d.matchCounts(weights, counts.Clusters, cardinalities)
	for i, cluster := range d.Clusters {
		d.LogWeights[cluster] = math.Log(weights[i])
	}
	for cardinality, count := range cardinalities {
		pseudoCount := unseenCount
		if cardinality > largest+1 {
			pseudoCount /= 20
		}
		if !hint.Allows(cardinality) {
			pseudoCount /= 100
		}
		d.LogShares = append(d.LogShares, math.Log((max(count, 0)+pseudoCount)/(itemCount+1)))
		d.logTotals = append(d.logTotals, math.Log(totals[cardinality]))
	}
	return d
}

// matchCounts scales weights until the distribution expects each cluster's count, and returns e by cardinality.
func (d *BaseDistribution) matchCounts(weights, counts, cardinalities []float64) []float64 {
	const iterationCount = 3
	totals := make([]float64, len(cardinalities))
	for iteration := 0; ; iteration++ {
		clear(totals)
		totals[0] = 1
		for _, weight := range weights {
			for cardinality := len(totals) - 1; cardinality > 0; cardinality-- {
				totals[cardinality] += weight * totals[cardinality-1]
			}
		}
		if iteration == iterationCount {
			return totals
		}
		for i, weight := range weights {
			expected, totalWithout := 0.0, 1.0
			for cardinality := 1; cardinality < len(cardinalities); cardinality++ {
				expected += cardinalities[cardinality] * min(weight*totalWithout/totals[cardinality], 1)
				totalWithout = max(totals[cardinality]-weight*totalWithout, 0)
			}
			weights[i] *= Clamp((counts[d.Clusters[i]]+0.5)/(expected+0.5), 0.5, 2)
		}
	}
}

// Covers reports whether the cluster has a weight.
func (d *BaseDistribution) Covers(cluster int32) bool {
	return int(cluster) < len(d.LogWeights) && !math.IsInf(d.LogWeights[cluster], -1)
}

// SumLogWeights returns the sum of log w over a set.
func (d *BaseDistribution) SumLogWeights(set []int32) (sum float64) {
	for _, cluster := range set {
		sum += d.LogWeights[cluster]
	}
	return sum
}

// ComputeEdit returns the change in SumLogWeights and in cardinality from dropping and adding a cluster.
func (d *BaseDistribution) ComputeEdit(drop, add int32) (logWeight float64, cardinality int) {
	if drop != state.None {
		logWeight, cardinality = -d.LogWeights[drop], -1
	}
	if add != state.None {
		logWeight, cardinality = logWeight+d.LogWeights[add], cardinality+1
	}
	return logWeight, cardinality
}

// ComputeConditionalProbability returns the probability of a set among those of its cardinality, from its SumLogWeights.
func (d *BaseDistribution) ComputeConditionalProbability(cardinality int, logWeight float64) float64 {
	return FastExp(logWeight - d.logTotals[cardinality])
}
