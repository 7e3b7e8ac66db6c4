package model

import (
	"slices"

	"github.com/akin/akin/cluster/features"
	"github.com/akin/akin/cluster/internal/state"
)

// keywords counts how many items with each term are in each cluster. One word can decide one of an item's several
// clusters, which a similarity over all terms dilutes.
type keywords struct {
	terms []termCounts
	// countedSets holds the set under which each item was counted, so that it is no evidence for itself.
	countedSets map[int32][]int32
}

type termCounts struct {
	itemCount float32
	clusters  []clusterCount
}

type clusterCount struct {
	cluster   int32
	itemCount float32
}

// rebuild counts the members of the clusters whose entry in columns is not 0. It counts none for disjoint clusters,
// where the centroids suffice, or for dense vectors, which have no terms.
func (k *keywords) rebuild(f features.Features, assignment *state.Assignment, columns []int32) {
	const maxItemCount = 20_000
	if first := f.Vector(0); assignment.OverlapCount == 0 || first.Index == nil && len(first.Value) > 0 {
		return
	}
	k.terms, k.countedSets = make([]termCounts, f.Dimensions()), map[int32][]int32{}
	for item, set := range assignment.Sets {
		set = slices.DeleteFunc(slices.Clone(set), func(cluster int32) bool { return columns[cluster] == 0 })
		if len(set) == 0 || len(k.countedSets) == maxItemCount {
			continue
		}
		k.countedSets[int32(item)] = set
		for _, dimension := range f.Vector(int32(item)).Index {
			k.terms[dimension].add(set)
		}
	}
}

func (t *termCounts) add(set []int32) {
	t.itemCount++
	for _, cluster := range set {
		index := slices.IndexFunc(t.clusters, func(count clusterCount) bool { return count.cluster == cluster })
		if index < 0 {
			index, t.clusters = len(t.clusters), append(t.clusters, clusterCount{cluster: cluster})
		}
		t.clusters[index].itemCount++
	}
}

// compare stores in buffer how precisely the item's terms predict each cluster.
func (k *keywords) compare(f features.Features, buffer *FeatureBuffer, item int32) {
	if k.terms == nil {
		return
	}
	// Each term counts as seen on smoothingCount more items, so that a rare one says little.
	const smoothingCount = 2
	countedSet, isCounted := k.countedSets[item]
	vector := f.Vector(item)
	for i, dimension := range vector.Index {
		term := &k.terms[dimension]
		itemCount := term.itemCount + smoothingCount
		if isCounted {
			itemCount--
		}
		for _, count := range term.clusters {
			if slices.Contains(countedSet, count.cluster) {
				count.itemCount--
			}
			own, precision := &buffer.ByCluster[count.cluster], count.itemCount/itemCount
			own.keyword = max(own.keyword, precision)
			own.termPrecision += vector.Value[i] * vector.Value[i] * precision
		}
	}
}
