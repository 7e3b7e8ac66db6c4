package inference

import (
	"math"
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// UseSets makes the belief take answers to sets. Its blocks then follow the anchors.
func (b *Belief) UseSets() {
	b.Log, b.Misplacement = state.NewShowingLog(len(b.Items)), model.NewMisplacement()
	b.cachePersistence()
}

// CountAppearances returns the number of the item's answers, on pairs and on sets.
func (b *Belief) CountAppearances(item int32) int {
	if b.Log == nil {
		return len(b.Graph.Links[item])
	}
	return len(b.Graph.Links[item]) + len(b.Log.Appearances[item])
}

// CountAnswers returns the number of answers, where an answer to a set counts once for each of its items.
func (b *Belief) CountAnswers() int {
	if b.Log == nil {
		return b.Graph.AnswerCount
	}
	return b.Graph.AnswerCount + b.Log.AppearanceCount
}

// allowsSeveralGroups reports whether enough items were put in several groups for that to be more than a slip.
func (b *Belief) allowsSeveralGroups() bool {
	return b.Hint.Max != 1 && (b.SetPrior != nil || float64(b.Log.MultipleCount) > tuned.MinMultipleShare*float64(b.Log.AppearanceCount))
}

// AddSetAnswers adds answers to the log, gives each new group a cluster, and merges those that repeat a known cluster.
// maxSetSize is the size from which showings count as small. isSeeded means that the assignment already reflects the answers.
func (b *Belief) AddSetAnswers(answers []answer.SetAnswer, maxSetSize int, isSeeded bool) {
	start := len(b.Log.Showings)
	for index := range answers {
		a := &answers[index]
		b.Log.Add(a, state.ShowingKind{Labeler: a.Labeler, IsReview: a.IsReview, IsSmall: 2*len(a.Items) <= maxSetSize})
	}
	var newAnchors, items []int32
	allowsOverlap, hasNewOverlap := b.allowsSeveralGroups(), false
	for index := start; index < len(b.Log.Showings); index++ {
		showing := &b.Log.Showings[index]
		if allowsOverlap {
			b.resolveUnnamedGroups(showing)
		}
		for _, entry := range showing.Entries {
			anchor := &b.Log.Anchors[entry.Anchor]
			if allowsOverlap && anchor.Name == "" && anchor.Cluster == state.None {
				continue
			}
			if anchor.Cluster == state.None && anchor.Name == "" && !allowsOverlap && isSeeded {
				anchor.Cluster = b.findMajorityCluster(showing, entry.Members, state.None)
			} else if anchor.Cluster == state.None && entry.Members != 0 {
				anchor.Cluster, newAnchors = b.NewCluster(), append(newAnchors, entry.Anchor)
			}
			for item := range showing.SelectItems(entry.Members) {
				if isSeeded || !b.allowsJoin(item, anchor.Cluster) {
					continue
				}
				if b.Sets[item] == nil || b.IsSingleton(item) && !b.isAnchoredIn(showing, b.Sets[item][0]) {
					b.moveItem(item, []int32{anchor.Cluster})
				} else if allowsOverlap && (b.SetPrior == nil || !b.SetPrior.Base.Covers(anchor.Cluster)) {
					b.moveItem(item, state.EditSet(b.Sets[item], state.None, anchor.Cluster))
					hasNewOverlap = true
				}
			}
		}
		b.markShowing(showing)
		items = append(items, showing.Items...)
	}
	slices.Sort(items)
	items = slices.Compact(items)
	for _, item := range items {
		if b.Sets[item] == nil {
			b.moveItem(item, state.EmptySet)
		}
	}
	if isSeeded {
		// The rates must fit the assignment before anything moves.
		b.fitSeededRates(items)
		return
	}
	b.AnalyzeClusters()
	// The members of a group that is no known cluster can only move to it together.
	for _, index := range newAnchors {
		if cluster := b.Log.Anchors[index].Cluster; cluster != state.None && b.Sizes[cluster] < 2 && !allowsOverlap {
			for item := range b.Log.ListJoiners(index) {
				if b.allowsJoin(item, cluster) {
					b.moveItem(item, []int32{cluster})
				}
			}
		}
	}
	if hasNewOverlap {
		b.RefitPriors()
	}
	b.Refresh(items, nil)
}

func (b *Belief) isAnchoredIn(showing *state.Showing, cluster int32) bool {
	return slices.ContainsFunc(showing.Entries, func(entry state.Entry) bool {
		return entry.Members != 0 && b.Log.Anchors[entry.Anchor].Cluster == cluster
	})
}

// markShowing marks the items and clusters that a showing bears on.
func (b *Belief) markShowing(showing *state.Showing) {
	b.Clusters = state.Extend(b.Clusters, len(b.Sizes))
	for _, entry := range showing.Entries {
		if cluster := b.Log.Anchors[entry.Anchor].Cluster; cluster != state.None {
			b.Clusters[cluster].changeCount++
		}
	}
	for _, item := range showing.Items {
		b.Items[item].IsStale = true
		for _, cluster := range b.Sets[item] {
			b.Clusters[cluster].changeCount++
		}
	}
}

func (b *Belief) moveAnchor(index, cluster int32) {
	anchor := &b.Log.Anchors[index]
	anchor.Cluster = cluster
	for _, showing := range anchor.Showings {
		for _, item := range b.Log.Showings[showing].Items {
			b.Items[item].IsStale = true
		}
	}
}

// followJoiners moves each anchor to the disjoint cluster that holds most of its items, and releases one whose cluster
// is empty.
func (b *Belief) followJoiners() {
	counts := map[int32]int{}
	for index := range int32(len(b.Log.Anchors)) {
		cluster := b.Log.Anchors[index].Cluster
		if b.Log.Anchors[index].IsOwners {
			continue
		}
		best := cluster
		if cluster != state.None && b.Sizes[cluster] == 0 {
			best = state.None
		}
		if b.OverlapCount == 0 {
			clear(counts)
			for item := range b.Log.ListJoiners(index) {
				if own := b.Sets[item][0]; b.Sizes[own] > 1 || own == cluster || best == state.None {
					if counts[own]++; counts[own] > counts[best] || counts[own] == counts[best] && own == cluster {
						best = own
					}
				}
			}
			if counts[best] == counts[cluster] && counts[cluster] > 0 {
				best = cluster
			}
		}
		if best != cluster {
			b.moveAnchor(index, best)
		}
	}
}

// ListAnchors returns the anchors of each cluster, oldest first.
func (b *Belief) ListAnchors() [][]int32 {
	anchors := make([][]int32, len(b.Sizes))
	for index, anchor := range b.Log.Anchors {
		if anchor.Cluster != state.None {
			anchors[anchor.Cluster] = append(anchors[anchor.Cluster], int32(index))
		}
	}
	return anchors
}

// RankNames returns, by cluster, its few named anchors with the most items, the best first. The owner's name ranks above
// a labeler's, and that above a placeholder.
func (b *Belief) RankNames() [][]int32 {
	const maxCount = 4
	getRank := func(index int32) int64 {
		anchor := &b.Log.Anchors[index]
		if anchor.IsOwners {
			return math.MaxInt64
		}
		if _, text := answer.SplitName(anchor.Name); text != "" {
			return int64(anchor.JoinCount) + math.MaxInt32
		}
		return int64(anchor.JoinCount)
	}
	ranked := make([][]int32, len(b.Sizes))
	for index, anchor := range b.Log.Anchors {
		if anchor.Cluster != state.None && anchor.Name != "" {
			names := ranked[anchor.Cluster]
			position := len(names)
			for position > 0 && getRank(int32(index)) > getRank(names[position-1]) {
				position--
			}
			ranked[anchor.Cluster] = slices.Insert(names, position, int32(index))[:min(len(names)+1, maxCount)]
		}
	}
	return ranked
}

// fitUntestedOffsets corrects the prior of an overlapping cluster for the items that were shown before it was known,
// which SetPrior counts as non-members.
func (b *Belief) fitUntestedOffsets() {
	const maxItemCount = 4000
	w := b.workers[0]
	testedCounts, itemCount := make([]float64, len(b.Sizes)), 0.0
	for item := int32(0); int(item) < len(b.Items); item += int32(len(b.Items)/maxItemCount + 1) {
		if b.Items[item].IsTraining {
			b.loadShowings(w, item, false)
			for _, term := range w.showings.terms {
				testedCounts[term.cluster]++
			}
			itemCount++
		}
	}
	b.untestedOffsets = b.untestedOffsets[:0]
	for _, count := range testedCounts {
		b.untestedOffsets = append(b.untestedOffsets, tuned.UntestedWeight*math.Log((itemCount+tuned.PriorTestedCount)/(count+tuned.PriorTestedCount)))
	}
}
