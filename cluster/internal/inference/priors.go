package inference

import (
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// fitPriors fits everything that is indexed by cluster to the assignment, and renumbers the groups. setChanges turns
// the counts of the assigned sets into posterior counts.
func (b *Belief) fitPriors(setChanges []model.SetCount) {
	b.dropUnsharedClusters()
	b.enforceConstraints()
	if b.Log != nil {
		b.followJoiners()
	}
	b.Compact()
	b.Clusters = state.Extend(b.Clusters, len(b.Sizes))
	var sharingPairCount float64
	for cluster, size := range b.Sizes {
		if sharingPairCount += float64(size) * float64(size-1); size <= 1 {
			b.Clusters[cluster] = ClusterBelief{}
		}
	}
	b.ShareProbability = min(sharingPairCount/(float64(b.AssignedCount)*float64(b.AssignedCount)+1), 0.5)
	if hadOverlap := b.SetPrior != nil; hadOverlap != (b.OverlapCount > 0) {
		b.Softmax = model.NewSoftmax()
	}
	if b.SetPrior = nil; b.OverlapCount > 0 {
		if b.fitSetPrior(setChanges); b.Log != nil {
			b.fitUntestedOffsets()
		}
	}
	if b.Features != nil {
		b.Features.Update(b.Assignment)
	}
	b.fitPairEffects()
	b.ranking.isValid = false
}

// dropUnsharedClusters removes from overlapping sets the clusters that have no other member.
func (b *Belief) dropUnsharedClusters() {
	for _, group := range b.Groups {
		if len(group.Set) > 1 && len(group.Members) == 1 {
			b.moveItem(group.Members[0], slices.DeleteFunc(slices.Clone(group.Set), func(cluster int32) bool { return b.Sizes[cluster] == 1 && b.GetKey(cluster) == state.None }))
		}
	}
}

func (b *Belief) fitSetPrior(setChanges []model.SetCount) {
	const minCoveredSize = 3
	var sets []model.SetCount
	indices := map[uint64]int{}
	clusterCounts := make([]float64, len(b.Sizes))
	add := func(set []int32, count float64) {
		key := state.HashSet(set)
		index, ok := indices[key]
		if !ok {
			index, indices[key], sets = len(sets), len(sets), append(sets, model.SetCount{Set: set})
		}
		sets[index].Count += count
		for _, cluster := range set {
			clusterCounts[cluster] += count
		}
	}
	isCovered := func(cluster int32) bool {
		return b.Sizes[cluster] >= minCoveredSize || b.Sizes[cluster] > 0 && !b.IsPure(cluster)
	}
	for _, group := range b.Groups {
		var count float64
		for _, item := range group.Members {
			if b.Items[item].countedKey = 0; b.Items[item].IsTraining && isCovered(group.Set[0]) {
				b.Items[item].countedKey, count = state.HashSet(group.Set), count+1
			}
		}
		if count > 0 {
			add(group.Set, count)
		}
	}
	for _, change := range setChanges {
		if !slices.ContainsFunc(change.Set, func(cluster int32) bool { return !isCovered(cluster) }) {
			add(change.Set, change.Count)
		}
	}
	// A cluster or a cardinality whose items all await their turn must stay possible.
	largest := 0
	for _, set := range sets {
		if set.Count >= 0.5 {
			largest = max(largest, len(set.Set))
		}
	}
	for _, group := range b.Groups {
		if isCovered(group.Set[0]) && (len(group.Set) > largest+2 || slices.ContainsFunc(group.Set, func(cluster int32) bool { return clusterCounts[cluster] < 0.6 })) {
			add(group.Set, 1)
			largest = max(largest, len(group.Set))
		}
	}
	sets = slices.DeleteFunc(sets, func(set model.SetCount) bool { return set.Count <= 1e-6 })
	b.SetPrior = model.FitSetPrior(sets, b.Hint, tuned.UnseenCardinalityCount)
	b.SetPrior.ListCommonSets(sets)
}

// RefitPriors fits the priors to the present training items, and renumbers the groups.
func (b *Belief) RefitPriors() {
	b.fitSizePrior()
	b.fitPriors(nil)
}

// getSeparateProbability returns the probability that a small cluster is not part of another, or 1 for a large cluster.
func (b *Belief) getSeparateProbability(cluster int32) float64 {
	const minProbability = 0.1
	if int(cluster) >= len(b.Clusters) || b.Sizes[cluster] > tuned.LargeClusterSize {
		return 1
	}
	return max(1-float64(b.Clusters[cluster].meanError), minProbability)
}

func (b *Belief) fitSizePrior() {
	counts := model.SizeCounts{BySize: map[int32]float64{}, HasNoResolution: b.HasNoResolution}
	if b.SetPrior == nil {
		counts.FalsePositiveRate = b.Channel.FalsePositiveRate()
	}
	var testedCount float64
	getNovelty := func(item int32) float64 {
		if !b.Items[item].IsAdmitted || !b.IsSingleton(item) {
			return 0
		}
		return float64(1 - b.Items[item].ReferenceError)
	}
	for cluster, size := range b.Sizes {
		switch {
		case size == 1 && b.IsPure(int32(cluster)):
			item := b.PureGroups[cluster].Members[0]
			novelty := getNovelty(item)
			if counts.SingletonCount += novelty; b.Items[item].IsAdmitted && b.CountAppearances(item) <= 1 && b.Features == nil && !b.ModelsSelectionBias {
				counts.UnlinkedMemberCount += 1 - novelty
			}
			for _, link := range b.Graph.Links[item] {
				if class := b.Graph.Classes[link.Class]; class.IsInformative() && class.IsFirstVote() {
					testedCount += novelty * getNovelty(link.Other)
				}
			}
			if b.Log != nil {
				for _, appearance := range b.Log.Appearances[item] {
					for _, other := range b.Log.Showings[appearance.Showing].Items {
						if other != item {
							testedCount += novelty * getNovelty(other)
						}
					}
				}
			}
		case size == 2 && b.IsPure(int32(cluster)):
			probability := b.getPairProbability(int32(cluster))
			counts.BySize[2] += probability * b.getSeparateProbability(int32(cluster))
			counts.SingletonCount += 2 * (1 - probability)
		case size > 1:
			counts.BySize[size] += b.getSeparateProbability(int32(cluster))
		}
	}
	counts.TestedShare = min(testedCount/(counts.SingletonCount*counts.SingletonCount+1), 1) * (1 - b.Channel.FalseNegativeRate())
	if b.Features != nil && b.FeatureGain > tuned.MinFeatureGain || b.ModelsSelectionBias {
		// The members of a hidden cluster would be neighbors, and the softmax learns how often those belong together.
		counts.TestedShare = -1
	}
	b.SizePrior, b.ranking = model.FitSizeDistribution(counts, len(b.Items)), clusterRanking{}
}
