package model

import (
	"maps"
	"math"
	"slices"
)

// MaxExactSize is the largest cluster size that has a frequency of its own. Larger sizes share a smooth density.
const MaxExactSize = 3

// SizeDistribution is the prior over disjoint clusters, a Gibbs partition with a learned size distribution:
//
//	P(partition) ∝ ∏ over clusters of s!·ν(s), where ν(s) is the expected number of clusters of size s.
//
// ν is the observed counts for the smallest sizes, smoothed by a kernel density in log size and a power law. It covers
// singletons, pairs of duplicates, a long tail and a few large clusters alike.
type SizeDistribution struct {
	logExactCounts [MaxExactSize + 1]float64
	// logDensities holds log ν at the sizes exp(i·gridSpacing), for sizes above MaxExactSize.
	logDensities           []float64
	logSingletonJoinWeight float64
	// logMemberScale is the log of the clusters' expected members over their linked members.
	logMemberScale float64
}

const gridSpacing = 0.125

// SizeCounts is what SizeDistribution is fitted to.
type SizeCounts struct {
	// BySize holds the expected number of clusters of each size from 2 on.
	BySize         map[int32]float64
	SingletonCount float64
	// UnlinkedMemberCount is the expected number of members that BySize lacks, since no yes links them to their cluster yet.
	UnlinkedMemberCount float64
	// TestedShare is the fraction of the pairs of singletons that would have had a yes if they belonged together.
	// It is negative if the rate at which singletons pair up is learned elsewhere.
	TestedShare float64
	// FalsePositiveRate is the probability of a yes on a pair of singletons that do not belong together.
	// It is 0 under overlap, where the search looks for hidden clusters.
	FalsePositiveRate float64
	// HasNoResolution means that clusters of any size count as errors, even if none so small has been seen.
	HasNoResolution bool
}

// FitSizeDistribution fits ν to the sizes of the clusters of two or more, and to the expected number of singletons.
func FitSizeDistribution(observed SizeCounts, itemCount int) *SizeDistribution {
	counts, singletonCount := observed.BySize, observed.SingletonCount
	distinctSizes := slices.Sorted(maps.Keys(counts))
	var clusterCount, largeCount, memberCount float64
	for _, size := range distinctSizes {
		clusterCount, memberCount = clusterCount+counts[size], memberCount+counts[size]*float64(size)
		largeCount += counts[size] / (1 + math.Pow(float64(tuned.LargeClusterSize)/float64(size), 2))
	}
	// The power law stands for sizes unlike any seen so far.
	tailWeight := math.Pow(1+largeCount, -tuned.TailPower)
	computeDensity := func(size float64) (density float64) {
		for _, center := range distinctSizes {
			z := math.Log(size/float64(center)) / tuned.SizeBandwidth
			density += counts[center] * math.Exp(-z*z/2) / (tuned.SizeBandwidth * math.Sqrt(2*math.Pi) * size)
		}
		return (density + tailWeight*0.6*math.Pow(size, -1.5)) / (clusterCount + tailWeight)
	}
	d := &SizeDistribution{logMemberScale: math.Log1p(observed.UnlinkedMemberCount / (memberCount + 1))}
	smoothCount := tuned.SizeSmoothingCount * (clusterCount + 1) / (clusterCount + tuned.SizeSmoothingCount)
	largerCount, largerMass := clusterCount, 1.0
	for size := int32(2); size <= MaxExactSize; size++ {
		density := computeDensity(float64(size))
		count := counts[size] + smoothCount*density
		if size == 2 {
			// While no large cluster is known, the singletons may be duplicates whose partners have not been found.
			count += singletonCount * singletonCount / float64(itemCount+1) * tuned.PriorPairRate * math.Exp(-2*largeCount)
		}
		d.logExactCounts[size] = math.Log(count)
		largerCount, largerMass = largerCount-counts[size], largerMass-density
	}
	d.logExactCounts[1] = math.Log(singletonCount + tuned.PriorSingletonCount)
	largerMass = max(largerMass, 0.1)
	for logSize := 0.0; logSize < math.Log(float64(2*itemCount+MaxExactSize+1))+2*gridSpacing; logSize += gridSpacing {
		d.logDensities = append(d.logDensities, math.Log((largerCount/largerMass+smoothCount)*computeDensity(math.Exp(logSize))))
	}
	d.logSingletonJoinWeight = math.Log(2) + d.logExactCounts[2] - d.logExactCounts[1]
	if observed.TestedShare >= 0 && singletonCount > 2 {
		d.logSingletonJoinWeight = math.Log(2*d.computeHiddenPairCount(observed, math.Exp(-2*largeCount))) - d.logExactCounts[1]
	}
	return d
}

// computeHiddenPairCount returns how many pairs of singletons belong together, had none been tested. Each cluster of s
// members that has not been found adds s(s − 1)/2 of them.
func (d *SizeDistribution) computeHiddenPairCount(observed SizeCounts, duplicateProbability float64) float64 {
	const maxSize = 200
	singletonCount, tested := observed.SingletonCount, observed.TestedShare
	// The pairs found so far are the tested share of all, under a gamma prior around the smoothed count.
	found := observed.BySize[2]
	priorMean := math.Exp(d.logExactCounts[2])
	if observed.HasNoResolution {
		priorMean = max(priorMean, tuned.HiddenPairRate*singletonCount)
	}
	count := (found + tuned.HiddenPriorShape) / (tested + tuned.HiddenPriorShape/priorMean)
	var largerCount, itemCount float64
	for size := 3.0; size < min(singletonCount, maxSize); size++ {
		pairCount := size * (size - 1) / 2
		missed := math.Pow(1-tested, pairCount-1)
		if observed.HasNoResolution && observed.FalsePositiveRate*singletonCount > size/2 {
			// Where false yeses are as common as a member's true ones, a cluster shows only by several triangles.
			const requiredTriangleCount = 6
			missed = max(missed, math.Exp(-pairCount*(size-2)/3*tested*tested*tested/requiredTriangleCount))
		}
		clusterCount := math.Exp(d.GetLogCount(int32(size))) * (1 - size/singletonCount) * missed
		largerCount, itemCount = largerCount+clusterCount*pairCount, itemCount+clusterCount*size
	}
	// Until a large cluster is known, only the answers so far bound how often two singletons belong together.
	pairCount := singletonCount * singletonCount / 2
	unboundedCount := tuned.PriorMatchCount * duplicateProbability * pairCount / (pairCount*tested + 20)
	return min(count+largerCount*min(singletonCount/(itemCount+1e-9), 1)+unboundedCount, pairCount/4)
}

// GetLogCount returns log ν(size).
func (d *SizeDistribution) GetLogCount(size int32) float64 {
	if size <= MaxExactSize {
		return d.logExactCounts[size]
	}
	position := min(math.Log(float64(size))/gridSpacing, float64(len(d.logDensities)-2))
	index := int(position)
	return d.logDensities[index] + (position-float64(index))*(d.logDensities[index+1]-d.logDensities[index])
}

// ComputeLogJoinWeight returns the log prior weight with which an item joins a cluster of size other items:
// (s + 1)·ν(s + 1)/ν(s), or ν(1) for size 0.
func (d *SizeDistribution) ComputeLogJoinWeight(size int32) float64 {
	switch size {
	case 0:
		return d.logExactCounts[1]
	case 1:
		return d.logSingletonJoinWeight
	}
	return math.Log(float64(size+1)) + d.GetLogCount(size+1) - d.GetLogCount(size) + d.logMemberScale
}
