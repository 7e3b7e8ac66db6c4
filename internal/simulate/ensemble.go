// Package simulate draws true clusters and item texts, and answers questions about them, for demos, plans, benchmarks
// and tests. A truth holds each item's membership set: its clusters in ascending order.
package simulate

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/akin/akin/internal/membership"
)

// Uniform puts each item in membershipCount of the clusters, chosen at random. It requires membershipCount <= clusterCount.
func Uniform(itemCount, clusterCount, membershipCount int, seed uint64) [][]int32 {
	return UniformRange(itemCount, clusterCount, membershipCount, membershipCount, seed)
}

// UniformRange is Uniform with each item's number of clusters drawn uniformly from minMemberships to maxMemberships.
func UniformRange(itemCount, clusterCount, minMemberships, maxMemberships int, seed uint64) [][]int32 {
	rng := rand.New(rand.NewPCG(seed, ensembleStream))
	permutation := make([]int32, clusterCount)
	for cluster := range permutation {
		permutation[cluster] = int32(cluster)
	}
	truth := make([][]int32, itemCount)
	for item := range truth {
		size := minMemberships + rng.IntN(maxMemberships-minMemberships+1)
		for i := range size {
			j := i + rng.IntN(clusterCount-i)
			permutation[i], permutation[j] = permutation[j], permutation[i]
		}
		truth[item] = slices.Clone(permutation[:size])
		slices.Sort(truth[item])
	}
	return truth
}

// IID puts each item in each cluster with probability p.
func IID(itemCount, clusterCount int, p float64, seed uint64) [][]int32 {
	rng := rand.New(rand.NewPCG(seed, ensembleStream))
	truth := make([][]int32, itemCount)
	for item := range truth {
		truth[item] = []int32{}
		for cluster := range int32(clusterCount) {
			if rng.Float64() < p {
				truth[item] = append(truth[item], cluster)
			}
		}
	}
	return truth
}

// Planted is a partition into clusters of the given sizes, with the items shuffled.
func Planted(sizes []int, seed uint64) [][]int32 { return shufflePartition(sizes, 0, seed) }

// LongTail is a partition that follows Zipf's law. Each cluster has one item, and a part of the remaining items in
// proportion to rank^-exponent. It requires clusterCount <= itemCount.
func LongTail(itemCount, clusterCount int, exponent float64, seed uint64) [][]int32 {
	sizes, assignedCount := make([]int, clusterCount), 0
	for cluster, fraction := range computeZipfCDF(clusterCount, exponent) {
		cumulativeCount := int(math.Round(fraction * float64(itemCount-clusterCount)))
		sizes[cluster], assignedCount = 1+cumulativeCount-assignedCount, cumulativeCount
	}
	return Planted(sizes, seed)
}

// DuplicatePairs has pairCount clusters of two items, and leaves the other items in no cluster.
// It requires 2*pairCount <= itemCount.
func DuplicatePairs(itemCount, pairCount int, seed uint64) [][]int32 {
	return shufflePartition(slices.Repeat([]int{2}, pairCount), itemCount-2*pairCount, seed)
}

// WithOutliers returns a copy of truth in which a random fraction of the items is in no cluster.
func WithOutliers(truth [][]int32, fraction float64, seed uint64) [][]int32 {
	truth = slices.Clone(truth)
	for _, item := range sampleItems(rand.New(rand.NewPCG(seed, outlierStream)), len(truth), fraction) {
		truth[item] = []int32{}
	}
	return truth
}

// WithSecondCluster returns a copy of truth in which the items of a random fraction each gain a second cluster, if
// they have exactly one. With probability correlation it is the cluster numbered after the item's own, cyclically.
// Otherwise it is uniform over the other clusters. It requires at least two clusters.
func WithSecondCluster(truth [][]int32, fraction, correlation float64, seed uint64) [][]int32 {
	rng, clusterCount := rand.New(rand.NewPCG(seed, secondClusterStream)), int32(membership.Clusters(truth))
	truth = slices.Clone(truth)
	for _, item := range sampleItems(rng, len(truth), fraction) {
		if len(truth[item]) != 1 {
			continue
		}
		offset := int32(1)
		if rng.Float64() >= correlation {
			offset += rng.Int32N(clusterCount - 1)
		}
		first, second := truth[item][0], (truth[item][0]+offset)%clusterCount
		truth[item] = []int32{min(first, second), max(first, second)}
	}
	return truth
}

func shufflePartition(sizes []int, outlierCount int, seed uint64) [][]int32 {
	truth := slices.Repeat([][]int32{{}}, outlierCount)
	for cluster, size := range sizes {
		truth = append(truth, slices.Repeat([][]int32{{int32(cluster)}}, size)...)
	}
	rng := rand.New(rand.NewPCG(seed, ensembleStream))
	rng.Shuffle(len(truth), func(i, j int) { truth[i], truth[j] = truth[j], truth[i] })
	return truth
}

func sampleItems(rng *rand.Rand, itemCount int, fraction float64) []int {
	return rng.Perm(itemCount)[:int(math.Round(fraction*float64(itemCount)))]
}

// computeZipfCDF returns the cumulative distribution of rank^-exponent over ranks 1 to rankCount.
func computeZipfCDF(rankCount int, exponent float64) []float64 {
	cdf := make([]float64, rankCount)
	for i := range cdf {
		cdf[i] = math.Pow(float64(i+1), -exponent)
	}
	floats.CumSum(cdf, cdf)
	floats.Scale(1/cdf[rankCount-1], cdf)
	return cdf
}
