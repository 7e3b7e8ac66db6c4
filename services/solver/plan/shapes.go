package plan

import (
	"fmt"

	"github.com/akin/akin/internal/simulate"
)

const (
	// A range's sample has rangeSampleSize items, or more if that would leave a cluster fewer than rangeItemsPerCluster.
	rangeSampleSize, rangeItemsPerCluster = 400, 4
	// The same for the estimate of the stated problem.
	statedSampleSize, statedItemsPerCluster = 4000, 80

	// The text signal of the easy and the hard case, for topics and for duplicates.
	strongSignal, weakSignal, weakDuplicateSignal = 0.4, 0.15, 0.5
	// Where the request gives no number of clusters, these bound it.
	fewClusters, manyClusters, overlappingClusters = 10, 100, 16
	// hardOutlierFraction of the items of a hard partition are in no cluster.
	hardOutlierFraction = 0.02
)

// hardNoise stands for a person or a model where the request gives no noise, and confuses related clusters.
var hardNoise = simulate.Noise{FalseNo: 0.06, FalseYes: 0.03, Misplace: 0.06, FamilySize: 3, FamilyYes: 0.1}

// shape is a kind of clustering, with its easy and its hard case.
type shape struct {
	name       string
	easy, hard scenario
}

// listShapes returns the shapes that agree with the request. Their scenarios have no set size.
func (p problem) listShapes() []shape {
	switch {
	case p.perItem == 1:
		return []shape{p.buildPartitionShape(fmt.Sprintf("%d clusters", p.clusters), p.clusters, p.clusters)}
	case p.clusters > 0:
		stated := p.buildStatedScenario().generateTruth
		return []shape{p.buildShape(fmt.Sprintf("%d overlapping clusters", p.clusters), p.clusters, stated, stated)}
	}
	fewCount, manyCount := min(fewClusters, p.items), min(max(fewClusters, p.items/3), manyClusters, p.items)
	generateOverlap := func(clusterCount, maxMemberships int) func(int) [][]int32 {
		return func(itemCount int) [][]int32 {
			return simulate.UniformRange(itemCount, clusterCount, 1, maxMemberships, p.seed)
		}
	}
	shapes := []shape{
		p.buildPartitionShape(fmt.Sprintf("up to %d clusters", fewCount), 2, fewCount),
		p.buildPartitionShape(fmt.Sprintf("up to %d clusters", manyCount), fewCount, manyCount),
		p.buildShape(fmt.Sprintf("up to %d that overlap", overlappingClusters), overlappingClusters, generateOverlap(5, 2), generateOverlap(overlappingClusters, 3)),
	}
	if manyCount == fewCount {
		shapes = shapes[1:]
	}
	if p.mayHaveFeatures() {
		generateDuplicates := func(itemsPerPair int) func(int) [][]int32 {
			return func(itemCount int) [][]int32 {
				return simulate.DuplicatePairs(itemCount, max(1, itemCount/itemsPerPair), p.seed)
			}
		}
		duplicates := p.buildShape("duplicates", 0, generateDuplicates(20), generateDuplicates(3))
		duplicates.easy.textSignal, duplicates.hard.textSignal = 1, weakDuplicateSignal
		shapes = append(shapes, duplicates)
	}
	return shapes
}

func (p problem) mayHaveFeatures() bool { return p.hasFeatures == nil || *p.hasFeatures }

// buildPartitionShape has equal clusters in the easy case, and in the hard one a long tail with outliers.
func (p problem) buildPartitionShape(name string, easyCount, hardCount int) shape {
	generateEasy := func(itemCount int) [][]int32 { return simulate.Uniform(itemCount, easyCount, 1, p.seed) }
	generateHard := func(itemCount int) [][]int32 {
		const zipfExponent = 0.5
		return simulate.WithOutliers(simulate.LongTail(itemCount, min(hardCount, itemCount), zipfExponent, p.seed), hardOutlierFraction, p.seed)
	}
	return p.buildShape(name, hardCount, generateEasy, generateHard)
}

// buildShape gives the easy case whatever the request leaves open at its best, and the hard case at its worst.
func (p problem) buildShape(name string, clusterCount int, generateEasy, generateHard func(int) [][]int32) shape {
	sampleSize := max(rangeSampleSize, rangeItemsPerCluster*clusterCount)
	s := shape{
		name: name,
		easy: scenario{generateTruth: generateEasy, sampleSize: sampleSize, noise: p.noise},
		hard: scenario{generateTruth: generateHard, sampleSize: sampleSize, noise: p.noise},
	}
	s.easy.noise.Naming = simulate.TrueNames
	if !p.isNoiseKnown {
		s.hard.noise = hardNoise
	}
	if p.mayHaveFeatures() {
		s.easy.textSignal = strongSignal
	}
	if p.hasFeatures != nil && *p.hasFeatures {
		s.hard.textSignal = weakSignal
	}
	return s
}

// buildStatedScenario returns the ensemble of the published methods' theorems, with pairs and no features.
func (p problem) buildStatedScenario() scenario {
	meanMemberships := max(1, p.perItem, int(p.p*float64(p.clusters)))
	return scenario{
		generateTruth: func(itemCount int) [][]int32 {
			if p.perItem > 0 {
				return simulate.Uniform(itemCount, p.clusters, p.perItem, p.seed)
			}
			return simulate.IID(itemCount, p.clusters, p.p, p.seed)
		},
		sampleSize: max(statedSampleSize, statedItemsPerCluster*p.clusters/meanMemberships), noise: p.noise, setSize: 2,
	}
}
