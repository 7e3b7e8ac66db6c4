package inference

import (
	"cmp"
	"math"
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// clusterRanking orders the clusters that SetPrior does not cover by their prior weight.
type clusterRanking struct {
	// lists and totals have an entry for the clusters of two or more, and one for the singletons.
	lists        [2][]int32
	totals       [2]float64
	logItemCount float32
	// joinWeights caches the exponential of SizeDistribution.ComputeLogJoinWeight by size.
	joinWeights []float64
	moveCount   int
	isValid     bool
}

// option is a single cluster that an item may join, staying a singleton, or the clusters that are not listed.
type option struct {
	Covariates model.Covariates
	// weight is its prior weight by size alone.
	weight        float64
	set           []int32
	logLikelihood model.LogLikelihood
	isNewCluster  bool
	// prior is its probability before any answer, and fallbackPrior what that would be with no features.
	prior, fallbackPrior float64
}

func (b *Belief) isCovered(cluster int32) bool {
	return b.SetPrior != nil && b.SetPrior.Base.Covers(cluster)
}

// getJoinWeight returns the prior weight of joining the size members of the cluster that are not item.
func (b *Belief) getJoinWeight(cluster, size, item int32) float64 {
	weights := b.ranking.joinWeights
	switch member := b.PureGroups[cluster].Members[0]; {
	case int(size) >= len(weights):
		return math.Exp(b.SizePrior.ComputeLogJoinWeight(size))
	case b.Sizes[cluster] == 1 && member != item:
		return weights[1] * b.getPartnerWeight(member)
	case size == 2 && b.Sizes[cluster] == 2:
		// If the pair is two singletons, the item can still join either.
		probability := b.getPairProbability(cluster)
		return probability*weights[2] + 2*(1-probability)*weights[1]
	default:
		return weights[size]
	}
}

// getPartnerWeight returns the probability that a singleton can start a new cluster, which it does only if it is in no
// known one. Its novelty treats items as independent, whereas the neighbors of an item that no known cluster has
// accepted are probably in the same case, so with features each of its answers raises the weight.
func (b *Belief) getPartnerWeight(item int32) float64 {
	weight := float64(b.novelties[item]) + 1e-9
	if b.Features == nil || b.SetPrior != nil {
		return weight
	}
	answerCount := float64(b.CountAppearances(item))
	return max(weight, tuned.PartnerFloor*answerCount*answerCount/(answerCount*answerCount+tuned.PartnerAnswerCount*tuned.PartnerAnswerCount))
}

// rankClusters brings the ranking up to date. With very many clusters, it lets a few moves pass.
func (b *Belief) rankClusters() {
	const clustersPerMove, spareSizeCount = 256, 8
	r := &b.ranking
	if count := len(r.lists[0]) + len(r.lists[1]); r.isValid && count > model.MaxDenseClusterCount && (b.MoveCount-r.moveCount)*clustersPerMove < count {
		return
	}
	r.lists, r.totals, r.moveCount, r.isValid = [2][]int32{r.lists[0][:0], r.lists[1][:0]}, [2]float64{}, b.MoveCount, true
	maxSize := 0
	if len(b.Sizes) > 0 {
		maxSize = int(slices.Max(b.Sizes))
	}
	for size := len(r.joinWeights); size < maxSize+spareSizeCount; size++ {
		r.joinWeights = append(r.joinWeights, math.Exp(b.SizePrior.ComputeLogJoinWeight(int32(size))))
	}
	for index, size := range b.Sizes {
		cluster := int32(index)
		if group := b.PureGroups[cluster]; group != nil && len(group.Members) > 0 && !b.isCovered(cluster) {
			list := getListIndex(size)
			r.lists[list] = append(r.lists[list], cluster)
			r.totals[list] += b.getJoinWeight(cluster, size, state.None)
		}
	}
	r.logItemCount = model.GetLog(int32(len(b.Items)))
	slices.SortStableFunc(r.lists[0], func(x, y int32) int { return cmp.Compare(b.Sizes[y], b.Sizes[x]) })
	// Singletons that are probably in a known cluster would only lengthen the list.
	r.lists[1] = slices.DeleteFunc(r.lists[1], func(cluster int32) bool {
		return b.novelties[b.PureGroups[cluster].Members[0]] < 0.5
	})
}

func getListIndex(size int32) int {
	if size == 1 {
		return 1
	}
	return 0
}

// listOptions lists staying a singleton, the clusters that the item's answers or neighbors are in, the largest other
// clusters, some singletons, and all the rest as one option for each list of the ranking.
func (b *Belief) listOptions(w *Worker, item int32) {
	a, r := &w.accumulator, &b.ranking
	w.options = append(w.options[:0], option{set: state.EmptySet, logLikelihood: a.total})
	w.options[0].weight = r.joinWeights[0]
	w.seenKeys.clear()
	restWeights := r.totals
	var mates []int32
	if b.Constraints != nil {
		const maxMateCount = 48
		mates = b.Constraints.ListBlockMates(item)
		mates = mates[:min(len(mates), maxMateCount)]
		for list := range restWeights {
			restWeights[list] *= b.Constraints.GetAllowedShare(item)
		}
	}
	add := func(cluster int32) bool {
		group := b.PureGroups[cluster]
		if group == nil || len(group.Members) == 0 || b.isCovered(cluster) || !w.seenKeys.add(state.HashCluster(cluster)) {
			return false
		}
		if b.ForbidsCluster(item, cluster) && b.GetLabel(item) == nil {
			return true
		}
		size := b.Sizes[cluster]
		restWeights[getListIndex(size)] -= b.getJoinWeight(cluster, size, state.None)
		if slices.Contains(b.Sets[item], cluster) {
			size--
		}
		if size > 0 && (b.Sizes[cluster] > 1 || b.getPartnerWeight(group.Members[0]) > tuned.MinNovelty) {
			w.options = append(w.options, option{set: group.Set, logLikelihood: a.computeTotalWith(cluster), isNewCluster: size == 1})
			o := &w.options[len(w.options)-1]
			o.weight = b.getJoinWeight(cluster, size, item)
			b.setCovariates(w, &o.Covariates, item, cluster, size)
			o.logLikelihood.Regular += b.computeUnlistedTerm(w, item, cluster)
		}
		return true
	}
	for _, clusters := range [][]int32{b.Sets[item], a.clusters, w.features.NeighborClusters} {
		for _, cluster := range clusters {
			add(cluster)
		}
	}
	for _, mate := range mates {
		for _, cluster := range b.Sets[mate] {
			add(cluster)
		}
	}
	for list, clusters := range r.lists {
		remaining := tuned.UnlistedOptionCount
		if list == 0 && len(clusters) <= model.MaxDenseClusterCount {
			remaining = len(clusters)
		}
		// Each item starts at another singleton, so that their questions spread over all pairs.
		start := list * int(state.Hash(uint64(item))>>33)
		for i := 0; i < len(clusters) && remaining > 0; i++ {
			if add(clusters[(start+i)%len(clusters)]) {
				remaining--
			}
		}
		if remaining == 0 && restWeights[list] > 1e-3*r.totals[list] && (list == 1 || len(clusters) > model.MaxDenseClusterCount) {
			rest := option{logLikelihood: a.total, isNewCluster: list == 1}
			rest.weight = restWeights[list]
			size := max(b.Sizes[clusters[len(clusters)/2]], int32(2-list))
			if rest.Covariates.SetSize(size); b.Features != nil {
				rest.Covariates.SetFeatures(&model.ClusterFeatures{}, r.logItemCount-model.GetLog(size), w.features.BestMargin)
			}
			if b.ModelsSelectionBias {
				rest.Covariates[model.CovariateLogUnanswered] = float32(math.Log1p(float64(size)))
			}
			w.options = append(w.options, rest)
		}
	}
}

// setCovariates describes the item against a cluster that has size other members.
func (b *Belief) setCovariates(w *Worker, x *model.Covariates, item, cluster, size int32) {
	if x.SetSize(size); size == 2 && b.Sizes[cluster] == 2 && b.IsPure(cluster) {
		x.SetPairProbability(b.getPairProbability(cluster))
	}
	if b.Features != nil {
		x.SetFeatures(&w.features.ByCluster[cluster], b.ranking.logItemCount-model.GetLog(size), w.features.BestMargin)
	}
	if b.ModelsSelectionBias {
		var pairCount int32
		for _, index := range w.accumulator.getObservations(cluster) {
			if b.Graph.Classes[b.Graph.Links[item][w.accumulator.observations[index].linkIndex].Class].IsFirstVote() {
				pairCount++
			}
		}
		x[model.CovariateAnswered], x[model.CovariateLogUnanswered] = float32(min(pairCount, 1)), float32(math.Log1p(float64(max(size-pairCount, 0))))
	}
}

// addDisjointCandidates adds the options to the posterior. Where SetPrior applies, the priors are on its scale.
func (b *Belief) addDisjointCandidates(w *Worker, item int32) {
	b.listOptions(w, item)
	if b.SetPrior != nil {
		logItemCount := math.Log(b.SetPrior.ItemCount + 1)
		for i := range w.options {
			o := &w.options[i]
			logPrior := math.Log(o.weight) + b.Softmax.ComputeScore(&o.Covariates) - logItemCount
			w.Posterior.add(o.set, o.logLikelihood, logPrior).isNewCluster = o.isNewCluster
		}
		return
	}
	largest, total, fallbackTotal := math.Inf(-1), 0.0, 0.0
	for i := range w.options {
		o := &w.options[i]
		if o.prior = b.Softmax.ComputeScore(&o.Covariates); o.prior > largest {
			largest = o.prior
		}
	}
	for i := range w.options {
		o := &w.options[i]
		o.prior, o.fallbackPrior = o.weight*model.FastExp(o.prior-largest), o.weight
		total, fallbackTotal = total+o.prior, fallbackTotal+o.fallbackPrior
	}
	fallbackWeight := 0.0
	if b.usesFallback() {
		fallbackWeight = b.Softmax.FallbackWeight
	}
	if b.Features != nil {
		b.recordPriors(w, item, total)
	}
	for i := range w.options {
		o := &w.options[i]
		o.fallbackPrior /= fallbackTotal
		o.prior = (1-fallbackWeight)*o.prior/total + fallbackWeight*o.fallbackPrior
		w.Posterior.add(o.set, o.logLikelihood, model.FastLog(o.prior+1e-300)).isNewCluster = o.isNewCluster
	}
}

func (b *Belief) usesFallback() bool {
	return b.Features != nil && !b.ModelsSelectionBias && b.SetPrior == nil
}

// recordPriors stores the softmax's prior of the item's own cluster, and its shares of the rest for the most probable
// other clusters. The shares are tempered, since the softmax is fitted to first choices.
func (b *Belief) recordPriors(w *Worker, item int32, total float64) {
	const last = priorClusterCount - 1
	own := &b.Items[item]
	own.priorClusters, own.ownPrior = [priorClusterCount]clusterProbability{}, 0
	otherTotal := float32(1e-30)
	for i := range w.options {
		o := &w.options[i]
		if len(o.set) == 1 && slices.Equal(o.set, b.Sets[item]) {
			own.ownPrior = float32(o.prior / total)
			continue
		}
		if len(o.set) == 0 || o.isNewCluster {
			continue
		}
		share := float32(math.Sqrt(o.prior / total * o.weight))
		if otherTotal += share; share > own.priorClusters[last].probability {
			index := last
			for ; index > 0 && share > own.priorClusters[index-1].probability; index-- {
				own.priorClusters[index] = own.priorClusters[index-1]
			}
			own.priorClusters[index] = clusterProbability{o.set[0], share}
		}
	}
	for i := range own.priorClusters {
		own.priorClusters[i].probability /= otherTotal
	}
}
