package inference

import (
	"math"
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// setScore is a common set's score for one item.
type setScore struct {
	logLikelihood       model.LogLikelihood
	logPrior, logWeight float64
}

// addOverlappingCandidates scores the common sets, and then the sets around the best, since there are too many to list.
func (b *Belief) addOverlappingCandidates(w *Worker, item int32) {
	a, p, prior := &w.accumulator, &w.Posterior, b.SetPrior
	countedKey := b.Items[item].countedKey
	b.computeLogPriorOffsets(w, item)
	w.setScores = state.Extend(w.setScores, len(prior.CommonSets))
	scores, best := w.setScores[:len(prior.CommonSets)], p.topTwoLogWeights
	var prefixOffset float64
	for i := range scores {
		common, score := &prior.CommonSets[i], &scores[i]
		last := len(common.Set) - 1
		if !common.HasSamePrefix {
			a.moveTo(common.Set[:last])
			prefixOffset = w.sumLogPriorOffsets(common.Set[:last])
		}
		score.logLikelihood, score.logPrior = a.computeTotalWith(common.Set[last]), common.LogPrior
		if common.Key == countedKey {
			score.logPrior = common.LogPriorWithout
		}
		score.logPrior += prefixOffset + w.logPriorOffsets[common.Set[last]]
		score.logWeight = p.computeLogWeight(score.logLikelihood, score.logPrior)
		best.include(score.logWeight)
	}
	for i := range scores {
		if score := &scores[i]; score.logWeight > best.floor {
			p.add(prior.CommonSets[i].Set, score.logLikelihood, score.logPrior)
		}
	}
	w.seenKeys.clear()
	if set := b.Sets[item]; set != nil && prior.Allows(set) {
		a.moveTo(set)
		b.newSetEditor(w, item, set).consider(state.None, state.None, a.total)
	}
	b.exploreEdits(w, item)
	if b.Channel.IsCounting && p.top > p.second+1 {
		// Counts can fit two sets that are many edits apart, with nothing between them.
		const maxSetCount = 20_000
		a.moveTo(nil)
		b.enumerateSets(w, item, prior.Base.Clusters, maxSetCount)
	}
}

// computeLogPriorOffsets computes the softmax's term for each cluster. A set's log prior adds those of its clusters.
func (b *Belief) computeLogPriorOffsets(w *Worker, item int32) {
	const maxOffset = 7
	w.logPriorOffsets = state.Extend(w.logPriorOffsets, len(b.SetPrior.Base.LogWeights))
	clear(w.logPriorOffsets)
	if copy(w.logPriorOffsets, b.untestedOffsets); b.Features == nil {
		return
	}
	for _, cluster := range b.SetPrior.Base.Clusters {
		x := b.getSetCovariates(w, item, cluster)
		w.logPriorOffsets[cluster] += math.Log(model.FastExp(min(b.Softmax.ComputeScore(&x), maxOffset)) + tuned.MinFeatureFactor)
	}
}

func (b *Belief) getSetCovariates(w *Worker, item, cluster int32) (x model.Covariates) {
	if b.Features != nil {
		b.setCovariates(w, &x, item, cluster, max(b.Sizes[cluster], 3))
	}
	return x
}

func (w *Worker) sumLogPriorOffsets(set []int32) (sum float64) {
	for _, cluster := range set {
		sum += w.logPriorOffsets[cluster]
	}
	return sum
}

// enumerateSets lists the sets that add some of clusters to the accumulator's and exceed no count answer. It tries at
// most setCount sets, and returns how many of those are left.
func (b *Belief) enumerateSets(w *Worker, item int32, clusters []int32, setCount int) int {
	const contradictionStep = -2.5
	a := &w.accumulator
	editor := b.newSetEditor(w, item, slices.Clone(a.set))
	for i, cluster := range clusters {
		if setCount <= 0 || !b.SetPrior.AllowsCardinality(len(a.set)+1) {
			break
		}
		if slices.ContainsFunc(a.getObservations(cluster), func(index int32) bool { return a.observations[index].step.Regular < contradictionStep }) {
			continue
		}
		setCount--
		editor.consider(state.None, cluster, a.computeTotalWith(cluster))
		// A cluster that no reference item has changes no count, and the edits of the probable sets cover it.
		if len(a.getObservations(cluster)) > 0 {
			a.addCluster(cluster)
			setCount = b.enumerateSets(w, item, clusters[i+1:], setCount)
			a.dropCluster(cluster)
		}
	}
	return setCount
}

// exploreEdits lists the sets one edit from each probable set.
func (b *Belief) exploreEdits(w *Worker, item int32) {
	const maxStepCount, minProbability, minSwapProbability = 6, 0.04, 0.3
	p, prior := &w.Posterior, b.SetPrior
	for range maxStepCount {
		next, total := state.None, 0.0
		for i := range p.Candidates {
			c := &p.Candidates[i]
			if c.logWeight < p.top-4 {
				continue
			}
			total += model.FastExp(c.logWeight - p.top)
			if !c.isExpanded && (next == state.None || c.logWeight > p.Candidates[next].logWeight) && len(c.Set) > 0 && prior.Allows(c.Set) {
				next = i
			}
		}
		if next == state.None {
			return
		}
		source := p.Candidates[next]
		probability, isTop := math.Exp(source.logWeight-p.top)/total, source.logWeight == p.top
		// Where the common sets are nearly all there is, the others matter only to an item that is nearly placed.
		if probability < minProbability && !isTop || probability < minSwapProbability && prior.UncommonMass < 0.02 || probability < 0.9 && prior.UncommonMass < 1e-3 {
			return
		}
		p.Candidates[next].isExpanded = true
		editor := b.newSetEditor(w, item, source.Set)
		includeSwaps := (probability > minSwapProbability || isTop) && !prior.IsComplete(len(source.Set))
		w.accumulator.visitEdits(source.Set, prior.Base.Clusters, includeSwaps, editor.consider)
	}
}

// setEditor scores the edits of one set for one item.
type setEditor struct {
	prior                     *model.SetPrior
	w                         *Worker
	set                       []int32
	key, countedKey           uint64
	logWeight, logPriorOffset float64
}

func (b *Belief) newSetEditor(w *Worker, item int32, set []int32) setEditor {
	return setEditor{b.SetPrior, w, set, state.HashSet(set), b.Items[item].countedKey, b.SetPrior.Base.SumLogWeights(set), w.sumLogPriorOffsets(set)}
}

// computeLogBase returns the log probability of an edit under SetPrior, and whether the edit is a common set.
func (e setEditor) computeLogBase(drop, add int32) (logBase float64, isCommon bool) {
	logWeight, cardinality := e.prior.Base.ComputeEdit(drop, add)
	key := e.key ^ state.HashCluster(drop) ^ state.HashCluster(add)
	count, isCommon := e.prior.GetCount(key)
	if key == e.countedKey {
		count--
	}
	return e.prior.ComputeLogProbability(len(e.set)+cardinality, e.logWeight+logWeight, count), isCommon
}

// consider adds an edit to the posterior, unless it is negligible, common or already listed.
func (e setEditor) consider(drop, add int32, logLikelihood model.LogLikelihood) {
	p, cardinality, offset := &e.w.Posterior, len(e.set), e.logPriorOffset
	if drop != state.None {
		cardinality, offset = cardinality-1, offset-e.w.logPriorOffsets[drop]
	}
	if add != state.None {
		cardinality, offset = cardinality+1, offset+e.w.logPriorOffsets[add]
	}
	if !e.prior.AllowsCardinality(cardinality) || e.prior.IsComplete(cardinality) ||
		p.computeLogWeight(logLikelihood, e.prior.Base.LogShares[cardinality]+offset) <= p.floor {
		return
	}
	logBase, isCommon := e.computeLogBase(drop, add)
	if !isCommon && p.computeLogWeight(logLikelihood, logBase+offset) > p.floor && e.w.seenKeys.add(e.key^state.HashCluster(drop)^state.HashCluster(add)) {
		p.add(p.editSet(e.set, drop, add), logLikelihood, logBase+offset)
	}
}
