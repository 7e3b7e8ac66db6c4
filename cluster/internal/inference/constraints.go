package inference

import (
	"cmp"
	"maps"
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// excludedLogLikelihood is added to a membership set that a constraint rules out.
const excludedLogLikelihood = -1e4

// ForbidsCluster reports whether a constraint on the cluster's members keeps the item out.
func (b *Belief) ForbidsCluster(item, cluster int32) bool {
	c := b.Constraints
	if c == nil {
		return false
	}
	if group := b.PureGroups[cluster]; group != nil && len(group.Members) == 1 && group.Members[0] != item && c.Labels[group.Members[0]].IsEmpty() {
		return true
	}
	return c.ForbidsCluster(item, cluster, slices.Contains(b.Sets[item], cluster))
}

// GetLabel returns the item's label, or nil.
func (b *Belief) GetLabel(item int32) *state.Label {
	if b.Constraints == nil {
		return nil
	}
	return b.Constraints.Labels[item]
}

// GetKey returns the key of the cluster's labeled members, or state.None.
func (b *Belief) GetKey(cluster int32) int32 {
	if cluster == state.None || int(cluster) >= len(b.clusterKeys) {
		return state.None
	}
	return b.clusterKeys[cluster] - 1
}

// applyConstraints rules out the candidates that violate a constraint. As terms of the likelihood, labels also train the prior.
func (b *Belief) applyConstraints(w *Worker, item int32) {
	p, label := &w.Posterior, b.GetLabel(item)
	var required []int32
	if label != nil {
		required = b.Constraints.GetLabeledSet(item)
	}
	p.topTwoLogWeights = noLogWeights
	for i := range p.Candidates {
		c := &p.Candidates[i]
		isAllowed := b.SetPrior == nil || !slices.ContainsFunc(c.Set, func(cluster int32) bool { return b.ForbidsCluster(item, cluster) })
		if label != nil {
			set := c.Set
			if len(required) > 0 {
				set = b.getCandidateSet(c, item)
			}
			isAllowed = c.Set != nil && state.CountShared(set, required) == len(required) && (len(set) == len(required) || label.IsPartial && isAllowed)
		}
		if !isAllowed {
			c.logLikelihood = c.logLikelihood.Plus(model.LogLikelihood{Regular: excludedLogLikelihood, Difficult: excludedLogLikelihood})
			c.logWeight += excludedLogLikelihood
		}
		p.include(c.logWeight)
	}
	if label != nil && p.top < excludedLogLikelihood/2 {
		p.add(required, w.accumulator.total, 0)
	}
}

// allowsMove reports whether the constraints let a block move to target, which is state.None for a new cluster.
func (b *Belief) allowsMove(block *Block, target int32) bool {
	if b.Constraints == nil {
		return true
	}
	key := b.GetKey(block.Cluster)
	if block.IsWhole && key != state.None && b.GetKey(target) != state.None {
		return false
	}
	return !slices.ContainsFunc(block.Members, func(item int32) bool {
		label := b.GetLabel(item)
		return label != nil && (!block.IsWhole && slices.Contains(label.Keys, key) || !label.IsPartial && key == state.None) ||
			target != state.None && b.ForbidsCluster(item, target)
	})
}

// enforceConstraints gives each key the cluster that holds most of its items, and moves the items that then violate a
// constraint. It must follow every change that does not come from a conditional.
func (b *Belief) enforceConstraints() {
	c := b.Constraints
	if c == nil {
		return
	}
	b.matchKeys()
	for _, item := range c.LabeledItems {
		set := c.GetLabeledSet(item)
		if c.Labels[item].IsPartial && (len(b.Sets[item]) > 1 || len(set) == 0) {
			for _, cluster := range b.Sets[item] {
				set = state.EditSet(set, state.None, cluster)
			}
		}
		b.moveItem(item, set)
		b.Items[item].IsAdmitted, b.Items[item].IsTraining = true, true
	}
	for item := range int32(len(b.Items)) {
		if !c.HasColumnRules() {
			break
		}
		isForbidden := func(cluster int32) bool {
			return b.ForbidsCluster(item, cluster) && (c.Labels[item] == nil || !slices.Contains(c.Labels[item].Keys, b.GetKey(cluster)))
		}
		if slices.ContainsFunc(b.Sets[item], isForbidden) {
			b.moveItem(item, slices.DeleteFunc(slices.Clone(b.Sets[item]), isForbidden))
		}
	}
	if b.Log != nil {
		for key, anchor := range b.keyAnchors {
			if anchor != state.None && b.Log.Anchors[anchor].Cluster != c.KeyClusters[key] {
				b.moveAnchor(anchor, c.KeyClusters[key])
			}
		}
	}
}

func (b *Belief) matchKeys() {
	c := b.Constraints
	// A key's last cluster wins a tie, and is kept if its items have all left.
	votes := map[[2]int32]int{}
	for key, cluster := range c.KeyClusters {
		if cluster != state.None && b.Sizes[cluster] > 0 {
			votes[[2]int32{int32(key), cluster}] = 1
		}
	}
	isUsed := make([]bool, len(c.KeyClusters))
	for _, item := range c.LabeledItems {
		for _, key := range c.Labels[item].Keys {
			isUsed[key] = true
			for _, cluster := range b.Sets[item] {
				if !b.IsSingleton(item) || cluster == c.KeyClusters[key] {
					votes[[2]int32{key, cluster}] += 2
				}
			}
		}
	}
	c.KeyClusters, b.clusterKeys = slices.Repeat([]int32{state.None}, len(c.KeyClusters)), make([]int32, len(b.Sizes))
	match := func(key, cluster int32) {
		b.clusterKeys = state.Extend(b.clusterKeys, len(b.Sizes))
		c.KeyClusters[key], b.clusterKeys[cluster] = cluster, key+1
	}
	// Of two clusters that hold all of a key's items, the smaller is the more probable.
	for _, pair := range slices.SortedFunc(maps.Keys(votes), func(x, y [2]int32) int {
		return cmp.Or(votes[y]-votes[x], cmp.Compare(b.Sizes[x[1]], b.Sizes[y[1]]), slices.Compare(x[:], y[:]))
	}) {
		if c.KeyClusters[pair[0]] == state.None && b.clusterKeys[pair[1]] == 0 {
			match(pair[0], pair[1])
		}
	}
	for key, cluster := range c.KeyClusters {
		if cluster == state.None && isUsed[key] {
			match(int32(key), b.NewCluster())
		}
	}
}

// NameKeys lets set questions list the labeled clusters by the owner's names. It must follow UseSets.
func (b *Belief) NameKeys(names []string) {
	if b.Constraints == nil {
		return
	}
	b.keyAnchors = slices.Repeat([]int32{state.None}, len(b.Constraints.KeyClusters))
	for key, name := range names[:min(len(names), len(b.keyAnchors))] {
		if name != "" {
			b.keyAnchors[key] = b.Log.InternAnchor(name)
			b.Log.Anchors[b.keyAnchors[key]].IsOwners = true
		}
	}
	b.enforceConstraints()
}

// allowsJoin reports whether a set answer may put the item in the cluster before its conditional is computed.
func (b *Belief) allowsJoin(item, cluster int32) bool {
	return b.GetLabel(item) == nil && !b.ForbidsCluster(item, cluster)
}
