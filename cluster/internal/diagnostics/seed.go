// Package diagnostics tests the model itself. The posterior covers only the alternatives that inference has found, so
// these questions go where a missing cluster, an overlap or a change in the labeler would show.
package diagnostics

import (
	"math"
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/acquisition"
	"github.com/akin/akin/cluster/internal/inference"
	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
	"github.com/akin/akin/cluster/internal/tuning"
	"github.com/akin/akin/internal/membership"
)

var tuned = &tuning.Default

// SeedSample is the first items, among which all pairs are asked when many random pairs get a yes and the answers seem
// noisy. Local moves cannot tell heavy noise from dense overlap, or from no clusters at all; a search from several
// starts on a complete sample can.
type SeedSample struct {
	// IsPending means that the sample has grown, and Resolve is due once its questions are answered.
	IsPending bool
	// HasNoClusters means that even the largest sample showed no cluster.
	HasNoClusters bool

	belief *inference.Belief
	queue  *acquisition.Queue
	order  []int32
	// maxPairCount bounds the sample's pairs.
	maxPairCount float64
	size         int
	clusterCount int
	// previous is the best fit of the last, smaller sample.
	previous [][]int32
}

// NewSeedSample returns a sample of the first items of order. minClusterSize, clusterCount and budget are the user's
// options, or 0.
func NewSeedSample(b *inference.Belief, queue *acquisition.Queue, order []int32, minClusterSize, clusterCount int, budget int64) *SeedSample {
	const minPairCount, membersToShow = 6000, 10
	itemCount := float64(len(order))
	maxPairCount := model.Clamp(20*itemCount, minPairCount, 2e5)
	if minClusterSize > 0 {
		maxPairCount = max(maxPairCount, min(math.Pow(membersToShow*itemCount/float64(minClusterSize), 2)/2, 2e6))
	}
	if budget > 0 {
		maxPairCount = min(maxPairCount, float64(budget)/3)
	}
	return &SeedSample{belief: b, queue: queue, order: order, maxPairCount: maxPairCount, clusterCount: clusterCount}
}

// computeRequiredSize returns the least size of a sample for the given rates among random pairs. Finer clusters can
// pass as false noes until the sample is large, the more so the more pairs seem to share a cluster.
func computeRequiredSize(shareRate, falsePositiveRate, falseNegativeRate float64, hint model.CardinalityHint) int {
	yesRate, errorSum := falsePositiveRate+shareRate*(1-falseNegativeRate-falsePositiveRate), falsePositiveRate+falseNegativeRate
	switch {
	case hint.Max == 1 && errorSum > 0.3 && yesRate > tuned.SeedYesRate:
		return tuned.SeedSize
	case hint.Max == 1 || yesRate < tuned.SeedYesRate || errorSum < tuned.SeedErrorRate:
		return 0
	case shareRate > 0.82 && falseNegativeRate > 0.05, falsePositiveRate > 0.57:
		return 3 * tuned.WideSeedSize
	case shareRate > 0.7, shareRate > 0.4 && falseNegativeRate > 0.12, falsePositiveRate > 0.25:
		return tuned.WideSeedSize
	default:
		return tuned.SeedSize
	}
}

// Check grows the sample if the present model calls for a larger one.
func (s *SeedSample) Check() {
	b := s.belief
	if b.Masses != nil || s.IsPending || len(s.order) < 2 {
		return
	}
	// The labeler number is one that nobody has, so that no labeler's effect applies.
	class := state.ObservationClass{Verdict: answer.Yes, Labeler: int32(b.Graph.LabelerCount)}
	var share model.BinomialCount
	var falsePositiveRate float64
	items := slices.DeleteFunc(slices.Clone(s.order[:min(len(s.order), 100)]), func(item int32) bool { return b.Sets[item] == nil })
	for index, item := range items {
		for _, other := range items[:index] {
			share.Add(state.CountShared(b.Sets[item], b.Sets[other]) > 0, 1)
		}
		if b.Features != nil {
			class.SimilarityBin = model.QuantizeSimilarity(b.Features.Features.CosineSimilarity(item, items[(index+len(items)/2)%len(items)]))
		}
		falsePositiveRate += b.Noise.ComputeLikelihood(class, 0, 0) / float64(len(items))
	}
	if b.Channel.IsCounting {
		falsePositiveRate = b.Channel.FalsePositiveRate()
	}
	errors := b.Counts.CountErrors()
	if errors[0].Successes+errors[1].Successes < 2 {
		return
	}
	required := computeRequiredSize(share.Successes/max(share.Trials, 1), falsePositiveRate, b.Channel.FalseNegativeRate(), b.Hint)
	if min(required, s.getMaxSize()) > s.size {
		s.grow(min(required, max(s.size*3/2, tuned.SeedSize)))
	}
}

// Reopen must follow the opening of the queue. A sample that showed no clusters may now grow. One that grew while
// nothing could be asked has shown nothing, and starts again.
func (s *SeedSample) Reopen() {
	s.IsPending, s.HasNoClusters = s.IsPending || s.HasNoClusters, false
	if 4*s.belief.Graph.Project(s.order[:s.size]).AnswerCount < s.size*(s.size-1) {
		s.size, s.IsPending = 0, false
		s.Check()
	}
}

func (s *SeedSample) getMaxSize() int {
	if !s.queue.IsClosed {
		return min(len(s.order), int(math.Sqrt(2*s.maxPairCount)))
	}
	// Answers that exist cost only time, which this bounds.
	const maxLinkCount = 400_000
	size := 0
	for linkCount := 0; size < len(s.order) && linkCount < maxLinkCount && len(s.belief.Graph.Links[s.order[size]]) > 0; size++ {
		linkCount += min(len(s.belief.Graph.Links[s.order[size]]), 2*size)
	}
	return size
}

func (s *SeedSample) grow(size int) {
	s.size, s.IsPending = min(size, s.getMaxSize()), true
	s.queue.EnqueueAllPairs(s.order[:s.size], acquisition.PurposeSeed)
}

// Resolve fits the sample, and grows it unless the fits agree. It returns the sample's size if it replaced the whole
// assignment by the sample's best fit, and otherwise 0.
func (s *SeedSample) Resolve() (adoptedCount int) {
	b, items := s.belief, s.order[:s.size]
	graph := b.Graph.Project(items)
	sets, _ := b.ListSets(items)
	current := inference.NewSearch(graph, sets, b.Hint, 0)
	clusterCount := s.clusterCount
	if s.previous != nil {
		sets = append(slices.Clone(s.previous), slices.Repeat([][]int32{state.EmptySet}, s.size-len(s.previous))...)
		clusterCount = len(slices.DeleteFunc(membership.Sizes(s.previous), func(size int) bool { return size == 0 }))
	}
	searches := b.RunMultiStartSearch(graph, sets, min(clusterCount, s.size), b.Hint, b.Seed)
	if searches[0].CountOverlaps() > 0 && b.SetPrior == nil {
		disjoint := b.RunMultiStartSearch(graph, current.Sets, 0, model.CardinalityHint{Max: 1}, b.Seed)
		modelGain := b.ComputeNoiseModelGain() * float64(graph.AnswerCount) / float64(b.Graph.AnswerCount)
		if searches[0].ComputeScore() < disjoint[0].ComputeScore()+tuned.OverlapMargin+modelGain {
			searches = disjoint
		}
	}
	best := searches[0]
	hasClusters := best.ComputeLogBayesFactor() > tuned.MinStructureLogRatio
	positives := best.CountPositives()
	yesRate := positives.Successes / max(positives.Trials, 1)
	isOneCluster := !hasClusters && yesRate > 0.75 && s.size >= min(2*tuned.WideSeedSize, s.getMaxSize())
	// With few yeses there are many small clusters, which placing items finds faster than a larger sample.
	isSparse := yesRate < tuned.SeedYesRate && !s.queue.IsClosed
	if !isOneCluster && !isSparse && s.size < s.getMaxSize() && (!hasClusters || !s.isStable(searches)) {
		growth := 1.25
		if s.previous = best.Sets; !hasClusters && s.size > 80 || s.queue.IsClosed {
			growth = 1.6
		}
		s.grow(int(float64(s.size)*growth) + 1)
		return 0
	}
	s.IsPending, s.previous = false, nil
	s.HasNoClusters = !hasClusters && !isOneCluster && !isSparse && graph.AnswerCount >= 100
	gain := best.ComputeScore() - current.ComputeScore()
	if b.AssignedCount > 2*s.size {
		// The assignment rests on answers beyond the sample too, so a fit that is merely simpler does not beat it.
		gain = min(gain, best.ComputeLogLikelihood()-current.ComputeLogLikelihood()) - tuned.MinStructureLogRatio
	}
	if !hasClusters || gain < tuned.MinStructureLogRatio {
		return 0
	}
	b.Unassign()
	for _, item := range items {
		b.Items[item].IsTraining = true
	}
	b.Adopt(items, best.Sets, nil)
	return s.size
}

// isStable reports whether the best fit is certain enough to place other items by.
func (s *SeedSample) isStable(searches []*inference.Search) bool {
	const minAgreement, minCertainShare = 0.93, 0.7
	best := searches[0]
	if best.CountOverlaps() == 0 {
		return best.ComputeCertainShare() > 0.5
	}
	computeAgreement := func(other [][]int32) float64 { return membership.Score(best.Sets[:len(other)], other).F1 }
	isRepeated := computeAgreement(searches[1].Sets) > 0.98 && computeAgreement(searches[2].Sets) > minAgreement ||
		s.previous != nil && computeAgreement(s.previous) > minAgreement
	errors := best.CountErrors()
	requiredSize := computeRequiredSize(errors[1].Trials/(errors[0].Trials+errors[1].Trials),
		errors[0].Successes/(errors[0].Trials+1), errors[1].Successes/(errors[1].Trials+1), s.belief.Hint)
	return isRepeated && best.ComputeCertainShare() > minCertainShare && s.size >= requiredSize
}
