package diagnostics

import (
	"math"
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/inference"
	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
	"github.com/akin/akin/internal/membership"
)

// ComputeLogBayesFactor compares the clusters of a small run with pure noise. It is +Inf where there are too many
// answers for that to be in question, or where the features or the choice of pairs are evidence too.
func ComputeLogBayesFactor(b *inference.Belief) float64 {
	const maxAnswerCount, maxErrorRate, minApartShare = 2000, 0.35, 0.05
	errors := b.Counts.CountErrors()
	hasRepeats := slices.ContainsFunc(b.Graph.Classes, func(class state.ObservationClass) bool { return !class.IsFirstVote() })
	isNearCoinToss := b.Channel.FalseNegativeRate() > maxErrorRate && (errors[0].Trials < minApartShare*errors[1].Trials || b.Channel.FalsePositiveRate() > maxErrorRate)
	if hasRepeats || b.Graph.IsEdgeList || errors[0].Successes+errors[1].Successes == 0 ||
		!isNearCoinToss && (b.Graph.AnswerCount > maxAnswerCount || b.Features != nil || b.ModelsSelectionBias) {
		return math.Inf(1)
	}
	items := b.SelectItems(func(item int32, _ *inference.ItemBelief) bool { return len(b.Graph.Links[item]) > 0 })
	sets, _ := b.ListSets(items)
	search := inference.NewSearch(b.Graph.Project(items), sets, b.Hint, 0)
	if errors[0].Trials < minApartShare*errors[1].Trials {
		if isNearCoinToss {
			return math.Inf(-1)
		}
		// One cluster is the same explanation as a labeler who nearly always says yes, and the more probable of the two.
		return math.Inf(1)
	}
	return search.ComputeLogBayesFactor()
}

// ShowsOverlap reports whether overlapping clusters explain the answers among the first items of order far better than
// the disjoint ones that the user asked for.
func ShowsOverlap(b *inference.Belief, order []int32) bool {
	const itemCount, minLogRatio, minOverlapShare = 56, 15, 0.05
	if b.Channel.ErrorRate() < 0.002 || b.Masses != nil {
		return false
	}
	items := order[:min(len(order), itemCount)]
	graph := b.Graph.Project(items)
	sets, _ := b.ListSets(items)
	best := b.RunMultiStartSearch(graph, sets, 0, model.CardinalityHint{}, b.Seed)[0]
	return float64(best.CountOverlaps()) > minOverlapShare*float64(len(items)) &&
		best.ComputeScore() > b.RunMultiStartSearch(graph, sets, 0, b.Hint, b.Seed)[0].ComputeScore()+minLogRatio
}

// IsNonIdentifiable reports whether other clusters, no more numerous, imply the same answer on every pair. That takes
// few clusters with hardly a member of their own, such as four with two to an item.
func IsNonIdentifiable(b *inference.Belief) bool {
	const maxClusterCount, copyCount, startCount = 6, 3, 4
	clusterCount := b.CountClusters(2)
	if b.SetPrior == nil || clusterCount > maxClusterCount {
		return false
	}
	var items []int32
	for _, group := range b.Groups {
		if len(group.Members) > 0 && !b.IsSingleton(group.Members[0]) {
			items = append(items, slices.Repeat(group.Members[:1], copyCount)...)
		}
	}
	sets, _ := b.ListSets(items)
	graph := state.NewGraph(len(items))
	for item := range int32(len(items)) {
		for other := range item {
			class := state.ObservationClass{Verdict: answer.No}
			if sharedCount := state.CountShared(sets[item], sets[other]); b.Channel.IsCounting {
				class = state.ObservationClass{Verdict: answer.Count, SharedCount: uint8(sharedCount)}
			} else if sharedCount > 0 {
				class.Verdict = answer.Yes
			}
			graph.AddAnswer(answer.Pair{A: item, B: other}, class)
		}
	}
	minScore := inference.NewSearch(graph, sets, b.Hint, 0).ComputeScore() - tuned.ParameterPenalty
	for start := range uint64(startCount) {
		for _, other := range b.RunMultiStartSearch(graph, sets, clusterCount, b.Hint, b.Seed+start) {
			if errors := other.CountErrors(); errors[0].Successes+errors[1].Successes == 0 && other.ComputeScore() > minScore &&
				len(membership.Wrong(sets, other.Sets)) > len(items)/8 {
				return true
			}
		}
	}
	return false
}

// Bounds says how large a cluster, or how common a second cluster, the screens could have missed.
type Bounds struct {
	// SingletonClusterSize is the size from which a cluster of items that are in no other would have shown.
	SingletonClusterSize int
	// HiddenClusterSize is the same for a cluster whose members all have other clusters too. It is 0 for disjoint clusters.
	HiddenClusterSize int
	// SecondClusterShare bounds the fraction of the items that have a second cluster, where none was found. It is 0
	// where that does not apply.
	SecondClusterShare float64
}

// ComputeBounds returns the bounds that the answers so far have reached.
func ComputeBounds(b *inference.Belief) (bounds Bounds) {
	// So many expected hits make it improbable that there is none.
	const hitCount = 3
	var singletonCount, amongSingletons, unrelatedCount float64
	for item := range int32(len(b.Items)) {
		if b.IsSingleton(item) {
			singletonCount += float64(1 - b.Items[item].ReferenceError)
		}
	}
	b.Graph.VisitAnswers(b.Sets, func(item int32, link state.Link) {
		if class := b.Graph.Classes[link.Class]; !class.IsInformative() || !class.IsFirstVote() {
			return
		}
		if b.IsSingleton(item) && b.IsSingleton(link.Other) {
			amongSingletons++
		} else if b.Channel.IsCounting || state.CountShared(b.Sets[item], b.Sets[link.Other]) == 0 {
			unrelatedCount++
		}
	})
	divergence, falsePositiveRate := b.Channel.Divergence[1][0], b.Channel.FalsePositiveRate()
	// An excess of yeses shows once it is well above the variation of the false ones.
	visibleShare := (hitCount + 5*math.Sqrt(unrelatedCount*falsePositiveRate*(1-falsePositiveRate))) /
		max(1-2*b.Channel.ErrorRate(), 0.01) / (unrelatedCount + 1)
	bounds.SingletonClusterSize = 2
	// With features, the prior holds what is known of singletons, and the confidences include it.
	if testedShare := 2 * amongSingletons / (singletonCount*singletonCount - singletonCount); singletonCount > 2 && b.Features == nil {
		size := computeVisibleSize(divergence, min(singletonCount, 200))
		if testedShare < 0.95 {
			size = max(size, math.Sqrt(2*hitCount/(testedShare+1e-9)))
		}
		bounds.SingletonClusterSize = int(math.Ceil(min(size, singletonCount)))
	}
	itemCount := float64(len(b.Items))
	if b.SetPrior != nil {
		// Members of one cluster tend to share others too, so only about a quarter of their pairs say anything of it.
		size := max(2*math.Sqrt(visibleShare)*itemCount, 1.5*computeVisibleSize(divergence/4, itemCount))
		bounds.HiddenClusterSize = int(math.Ceil(min(size, itemCount)))
	} else if clusterCount := b.CountClusters(tuned.LargeClusterSize); b.Hint.Max != 1 && clusterCount > 1 {
		bounds.SecondClusterShare = min(visibleShare*float64(clusterCount-1)/2, 1)
	}
	return bounds
}
