package edit

import (
	"cmp"
	"maps"
	"slices"

	"github.com/akin/akin/services/solver/outcome"
)

// Enforce returns a copy of an algorithm's outcome that satisfies the series, and in which each cluster that a
// constraint mentions has the id that it mentions. o.Inherit must have been called.
func (s *Series) Enforce(o *outcome.Outcome, isPartition bool) *outcome.Outcome {
	if s.IsEmpty() {
		return o
	}
	r := s.resolve(o.Indices, isPartition)
	o = o.WithClusterIDs(r.matchClusterIDs(o, s.getNextID(o)))
	return o.Reassign(s.apply(r, o.GetAssignment()))
}

// getNextID returns the lowest cluster id above those of o and of the series.
func (s *Series) getNextID(o *outcome.Outcome) int32 { return max(o.NextID, s.getMaxID()+1) }

// matchClusterIDs returns an id for each cluster of o. An id that labels mention goes to the cluster that holds the
// largest fraction of those labels. A cluster whose id is thereby taken gets a new one, from nextID on.
func (r *resolution) matchClusterIDs(o *outcome.Outcome, nextID int32) []int32 {
	type match struct{ id, clusterIndex int32 }
	labelCounts, matchCounts := map[int32]int{}, map[match]int{}
	for position, l := range r.labels {
		for _, id := range l.ids {
			labelCounts[id]++
			for _, clusterIndex := range o.Result.Memberships[position] {
				matchCounts[match{id, clusterIndex}]++
			}
		}
	}
	getScore := func(m match) float64 {
		score := float64(matchCounts[m]) / float64(labelCounts[m.id])
		if o.Clusters[m.clusterIndex] == m.id {
			score += 1e-9 // A tie keeps the inherited id.
		}
		return score
	}
	ids, isTaken := make([]int32, len(o.Clusters)), map[int32]bool{}
	for _, m := range slices.SortedFunc(maps.Keys(matchCounts), func(a, b match) int {
		return cmp.Or(cmp.Compare(getScore(b), getScore(a)), cmp.Compare(a.id, b.id), cmp.Compare(a.clusterIndex, b.clusterIndex))
	}) {
		if ids[m.clusterIndex] == 0 && !isTaken[m.id] {
			ids[m.clusterIndex], isTaken[m.id] = m.id, true
		}
	}
	for clusterIndex, id := range o.Clusters {
		switch {
		case ids[clusterIndex] != 0:
		case isTaken[id] || r.mergedInto[id] != 0:
			ids[clusterIndex] = nextID
			nextID++
		default:
			ids[clusterIndex] = id
		}
	}
	return ids
}

// apply changes a so that it satisfies r, which is a resolution of the series, and returns it.
func (s *Series) apply(r *resolution, a *outcome.Assignment) *outcome.Assignment {
	s.applyLabels(r, a)
	if r.partition != nil {
		r.applyPairsToPartition(a)
	} else {
		r.applyPairsWithOverlap(a)
	}
	return a
}

func (s *Series) applyLabels(r *resolution, a *outcome.Assignment) {
	a.NextID = max(a.NextID, s.getMaxID()+1)
	maps.Copy(a.Names, s.getNames())
	isMerged := func(id int32) bool { return r.mergedInto[id] != 0 }
	for position, l := range r.labels {
		if slices.ContainsFunc(a.Sets[position], isMerged) {
			a.Sets[position] = mapIDs(a.Sets[position], r.resolveID)
		}
		switch {
		case l.ids == nil:
			continue
		case l.isExact() || r.partition != nil:
			a.Sets[position] = l.ids
		default:
			a.Sets[position] = uniteIDs(a.Sets[position], l.ids...)
		}
		if l.isExact() && a.Confidence != nil {
			a.Confidence[position] = 1
		}
		if l.isExact() && a.Unasked != nil {
			a.Unasked[position] = false
		}
	}
}
