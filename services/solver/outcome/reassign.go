package outcome

import (
	"cmp"
	"maps"
	"slices"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/services/solver/input"
)

// minTypicalCount is the number of members up to which Reassign fills a cluster's Typical.
const minTypicalCount = 5

// Assignment is an editable copy of an outcome's memberships, in terms of cluster ids.
type Assignment struct {
	// Sets holds the ascending cluster ids of each position. Replace a set to change it, since sets share memory.
	Sets [][]int32
	// Confidence and Unasked are nil where the outcome's are.
	Confidence []float64
	Unasked    []bool
	// Names holds the nonempty values of Result.Names by cluster id.
	Names  map[int32]string
	NextID int32
}

// GetAssignment returns a copy of the outcome's memberships. Inherit must have been called.
func (o *Outcome) GetAssignment() *Assignment {
	a := &Assignment{
		Sets:       membership.Renumber(o.Result.Memberships, o.Clusters),
		Confidence: slices.Clone(o.Result.Confidence), Unasked: slices.Clone(o.Result.Unasked),
		Names: map[int32]string{}, NextID: o.NextID,
	}
	for index, name := range o.Result.Names {
		if name != "" {
			a.Names[o.Clusters[index]] = name
		}
	}
	return a
}

// Reassign returns a copy of the outcome with the memberships of a, which it keeps. It drops the ambiguities of every
// cluster whose members have changed.
func (o *Outcome) Reassign(a *Assignment) *Outcome {
	next := *o
	usedIDs, changedIDs := map[int32]bool{}, map[int32]bool{}
	for position, before := range membership.Renumber(o.Result.Memberships, o.Clusters) {
		for _, id := range a.Sets[position] {
			usedIDs[id] = true
		}
		if !slices.Equal(before, a.Sets[position]) {
			for _, id := range slices.Concat(before, a.Sets[position]) {
				changedIDs[id] = true
			}
		}
	}
	next.Clusters, next.NextID = slices.Sorted(maps.Keys(usedIDs)), a.NextID
	indexByID := input.Invert(next.Clusters)
	result := &next.Result
	result.Memberships, result.Confidence, result.Unasked = membership.Renumber(a.Sets, indexByID), a.Confidence, a.Unasked
	for position, confidence := range a.Confidence {
		result.ExpectedWrong += o.Result.Confidence[position] - confidence
	}
	result.ExpectedWrong = max(result.ExpectedWrong, 0)
	result.Names = nil
	if len(a.Names) > 0 {
		result.Names = convertEach(next.Clusters, func(id int32) string { return a.Names[id] })
	}
	next.Typical = o.updateTypical(&next)
	result.Ambiguities = nil
	for _, ambiguity := range o.Result.Ambiguities {
		if ids := o.clusterIDs(ambiguity.Clusters); !slices.ContainsFunc(ids, func(id int32) bool { return changedIDs[id] }) {
			ambiguity.Clusters = convertEach(ids, func(id int32) int32 { return indexByID[id] })
			result.Ambiguities = append(result.Ambiguities, ambiguity)
		}
	}
	if len(changedIDs) > 0 {
		// Similarity would prefer the factor to the memberships.
		result.Diagnostics = slices.DeleteFunc(slices.Clone(result.Diagnostics), func(d cluster.Diagnostic) bool { return d.Name == realFactor })
	}
	return &next
}

// updateTypical returns, for each cluster of next, its typical members in o that are still members, and then others.
func (o *Outcome) updateTypical(next *Outcome) [][]int32 {
	typical := make([][]int32, len(next.Clusters))
	for index, id := range next.Clusters {
		if previous, found := slices.BinarySearch(o.Clusters, id); found {
			typical[index] = slices.DeleteFunc(slices.Clone(o.Typical[previous]), func(position int32) bool {
				return !slices.Contains(next.Result.Memberships[position], int32(index))
			})
		}
	}
	for position, set := range next.Result.Memberships {
		for _, index := range set {
			if len(typical[index]) < minTypicalCount && !slices.Contains(typical[index], int32(position)) {
				typical[index] = append(typical[index], int32(position))
			}
		}
	}
	return typical
}

// WithClusterIDs returns a copy of the outcome in which the cluster at each index of Clusters has the id at that
// index of ids.
func (o *Outcome) WithClusterIDs(ids []int32) *Outcome {
	next := *o
	order := make([]int32, len(ids))
	for index, id := range ids {
		order[index], next.NextID = int32(index), max(next.NextID, id+1)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(ids[a], ids[b]) })
	next.renumber(order, ids)
	return &next
}

// HasOverlap reports whether some item is in several clusters.
func (o *Outcome) HasOverlap() bool {
	return slices.ContainsFunc(o.Result.Memberships, func(set []int32) bool { return len(set) > 1 })
}
