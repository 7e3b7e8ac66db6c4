package cluster

import (
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/state"
)

// setRepair makes a result's sets satisfy the constraints. Inference already honors labels and column rules, but takes
// a corrected pair only as a nearly certain answer, and the best sets include guesses that the assignment lacks.
type setRepair struct {
	*engine
	sets [][]int32
	// nextCluster is the first unused cluster number.
	nextCluster int32
}

func (e *engine) repairSets(sets [][]int32) {
	const maxPassCount = 8
	if e.belief.Constraints == nil {
		return
	}
	r := setRepair{e, sets, int32(len(e.belief.Sizes))}
	for range maxPassCount {
		hasChanged := r.separateForbidden()
		for _, pair := range e.constraints.Apart {
			hasChanged = r.separate(pair) || hasChanged
		}
		for _, pair := range e.constraints.Together {
			hasChanged = r.join(pair) || hasChanged
		}
		if !hasChanged {
			return
		}
	}
}

// isRequired reports whether a label puts the item in the cluster.
func (r *setRepair) isRequired(item, cluster int32) bool {
	label := r.belief.GetLabel(item)
	return label != nil && slices.Contains(label.Keys, r.belief.GetKey(cluster))
}

// separateForbidden withdraws the guesses that put an item in a cluster with another guess that its values exclude.
func (r *setRepair) separateForbidden() (hasChanged bool) {
	b := r.belief
	guesses := map[int32][]int32{}
	for index, set := range r.sets {
		item := int32(index)
		for _, cluster := range set {
			if !b.Constraints.HasColumnRules() || int(cluster) >= len(b.Sizes) || slices.Contains(b.Sets[item], cluster) {
				continue
			}
			if b.ForbidsCluster(item, cluster) || slices.ContainsFunc(guesses[cluster][:min(len(guesses[cluster]), 64)], func(other int32) bool { return b.Constraints.ForbidsPair(item, other) }) {
				r.sets[item], hasChanged = state.EditSet(r.sets[item], cluster, state.None), true
			} else {
				guesses[cluster] = append(guesses[cluster], item)
			}
		}
	}
	return hasChanged
}

// orderByError returns the pair with the less certain item first.
func (r *setRepair) orderByError(pair answer.Pair) [2]int32 {
	if r.belief.GetError(pair.A) < r.belief.GetError(pair.B) {
		return [2]int32{pair.B, pair.A}
	}
	return [2]int32{pair.A, pair.B}
}

func (r *setRepair) separate(pair answer.Pair) (hasChanged bool) {
	for _, item := range r.orderByError(pair) {
		for _, cluster := range r.sets[item] {
			if slices.Contains(r.sets[pair.A+pair.B-item], cluster) && !r.isRequired(item, cluster) {
				r.sets[item], hasChanged = state.EditSet(r.sets[item], cluster, state.None), true
			}
		}
	}
	return hasChanged
}

// join adds one item of the pair to a cluster of the other or, if none will take it, both to a new cluster.
func (r *setRepair) join(pair answer.Pair) (hasChanged bool) {
	b := r.belief
	if state.CountShared(r.sets[pair.A], r.sets[pair.B]) > 0 {
		return false
	}
	isFixed := func(item int32) bool { return b.GetLabel(item) != nil && !b.GetLabel(item).IsPartial }
	for _, item := range r.orderByError(pair) {
		for _, cluster := range r.sets[pair.A+pair.B-item] {
			if !isFixed(item) && r.admits(cluster, item) {
				r.addCluster(item, cluster)
				return true
			}
		}
	}
	if isFixed(pair.A) || isFixed(pair.B) {
		return false
	}
	r.addCluster(pair.A, r.nextCluster)
	r.addCluster(pair.B, r.nextCluster)
	r.nextCluster++
	return true
}

// admits reports whether no member of the cluster must stay apart from the item.
func (r *setRepair) admits(cluster, item int32) bool {
	for other, set := range r.sets {
		if pair := (answer.Pair{A: item, B: int32(other)}); slices.Contains(set, cluster) &&
			(r.belief.Constraints.ForbidsPair(item, pair.B) || slices.ContainsFunc(r.constraints.Apart, func(apart answer.Pair) bool { return apart.Key() == pair.Key() })) {
			return false
		}
	}
	return true
}

// addCluster adds a cluster to the item. Among disjoint clusters it replaces the item's own, unless a constraint needs that.
func (r *setRepair) addCluster(item, cluster int32) {
	isNeeded := func(own int32) bool {
		return r.isRequired(item, own) || slices.ContainsFunc(r.constraints.Together, func(pair answer.Pair) bool {
			return (pair.A == item || pair.B == item) && slices.Contains(r.sets[pair.A+pair.B-item], own)
		})
	}
	set := r.sets[item]
	if r.belief.SetPrior == nil && !slices.ContainsFunc(set, isNeeded) {
		set = nil
	}
	r.sets[item] = state.EditSet(set, state.None, cluster)
}
