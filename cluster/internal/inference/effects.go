package inference

import (
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// clusterEffect is an item's answers with the members of one cluster.
type clusterEffect struct {
	cluster int32
	// vectors is the log-likelihood if the item is not a member, and if it is. summed is the part of it that
	// PairEffects already holds.
	vectors [2]model.EffectVector
	summed  model.EffectVector
	// unrelatedGain is what the effect adds to the log-likelihood if the item is in a cluster with no other answers.
	unrelatedGain float64
}

// applyPairEffects replaces, in each candidate's likelihood, independent answers by their predictive probability given
// all other answers on the same pair of clusters.
func (b *Belief) applyPairEffects(w *Worker, item int32) {
	const maxExactCount = 5
	p := &w.Posterior
	var unrelatedGain float64
	for _, e := range b.sumClusterEffects(w, item) {
		unrelatedGain += e.unrelatedGain
	}
	if len(w.clusterEffects) == 0 {
		return
	}
	// Only the most probable clusters are looked up against each of the others.
	exact := make([]int, 0, maxExactCount+1)
	for i := range p.Candidates {
		if c := &p.Candidates[i]; len(c.Set) == 1 && !c.isNewCluster && (len(exact) < maxExactCount || c.logWeight > p.Candidates[exact[maxExactCount-1]].logWeight) {
			index := len(exact)
			for index > 0 && p.Candidates[exact[index-1]].logWeight < c.logWeight {
				index--
			}
			exact = slices.Insert(exact, index, i)[:min(len(exact)+1, maxExactCount)]
		}
	}
	summedCluster := b.Effects.GetSummedCluster(item, 0)
	p.topTwoLogWeights = noLogWeights
	for i := range p.Candidates {
		c, gain := &p.Candidates[i], unrelatedGain
		isExact := slices.Contains(exact, i)
		if isExact || slices.ContainsFunc(c.Set, func(cluster int32) bool { return w.accumulator.positions[cluster] > 0 }) {
			for j := range w.clusterEffects {
				if e := &w.clusterEffects[j]; slices.Contains(c.Set, e.cluster) {
					gain += b.computeEffectGain(e, e.cluster, summedCluster) - e.unrelatedGain
				} else if isExact {
					gain += b.computeEffectGain(e, c.Set[0], summedCluster) - e.unrelatedGain
				}
			}
		}
		c.logEffect = float32(gain)
		c.logLikelihood.Regular += c.logEffect
		c.logWeight = p.computeLogWeight(c.logLikelihood, c.logPrior)
		p.include(c.logWeight)
	}
}

// sumClusterEffects groups the item's answers with reliable reference items by their cluster.
func (b *Belief) sumClusterEffects(w *Worker, item int32) []clusterEffect {
	a := &w.accumulator
	w.clusterEffects = w.clusterEffects[:0]
	for position, cluster := range a.clusters {
		e, answerCount := clusterEffect{cluster: cluster}, 0
		for _, index := range a.byCluster[position] {
			linkIndex := int(a.observations[index].linkIndex)
			link := b.Graph.Links[item][linkIndex]
			if !b.hasPairEffects(link.Other) {
				continue
			}
			answerCount++
			vectors := &b.Table.Effects[link.Class]
			e.vectors[0].Add(&vectors[0])
			e.vectors[1].Add(&vectors[1])
			if own := b.Effects.GetSummedCluster(item, linkIndex); own != state.None && b.Effects.GetSummedCluster(link.Other, 0) == cluster {
				e.summed.Add(&vectors[model.GetSide(own, cluster)])
			}
		}
		if answerCount > 0 {
			e.unrelatedGain = e.vectors[0].Marginalize(&b.Effects.LogWeights[0]) - e.vectors[0].GetCenter()
			w.clusterEffects = append(w.clusterEffects, e)
		}
	}
	return w.clusterEffects
}

// hasPairEffects reports whether an item's answers count toward the effects of its cluster.
func (b *Belief) hasPairEffects(item int32) bool {
	const maxGuessProbability = 0.1
	set := b.Sets[item]
	return len(set) == 1 && b.Sizes[set[0]] > 1 && model.GetGuessProbability(b.Packed[item].UncertaintyLevel()) <= maxGuessProbability
}

// computeEffectGain returns what the effect adds to the log-likelihood of e if the item is in cluster.
func (b *Belief) computeEffectGain(e *clusterEffect, cluster, summedCluster int32) float64 {
	side := model.GetSide(cluster, e.cluster)
	var others model.EffectVector
	if block := b.Effects.GetBlock(cluster, e.cluster); block != nil {
		if others = *block; cluster == summedCluster {
			others.Subtract(&e.summed)
		}
	} else if side == 0 {
		return e.unrelatedGain
	}
	all := others
	all.Add(&e.vectors[side])
	logWeights := &b.Effects.LogWeights[side]
	return all.Marginalize(logWeights) - others.Marginalize(logWeights) - e.vectors[side].GetCenter()
}

func (b *Belief) fitPairEffects() {
	const minErrorRate, maxOverlapShare = 0.002, 0.1
	clusters := slices.Repeat([]int32{state.None}, len(b.Items))
	isApplicable := b.Channel.ErrorRate() > minErrorRate && b.Masses == nil && !b.Channel.IsCounting &&
		float64(b.OverlapCount) <= maxOverlapShare*float64(b.AssignedCount)
	for item := range int32(len(b.Items)) {
		if isApplicable && b.hasPairEffects(item) {
			clusters[item] = b.Sets[item][0]
		}
	}
	b.Table.Extend(b.Graph)
	b.Effects = model.FitPairEffects(b.Graph, b.Table, clusters)
	b.Effects.IsActive = b.Effects.IsActive && isApplicable
}
