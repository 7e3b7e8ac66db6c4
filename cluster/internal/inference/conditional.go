package inference

import (
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// itemChunkSize is how many items a worker takes at a time.
const itemChunkSize = 16

// Prepare must come between any change and the next ComputeConditional in parallel.
func (b *Belief) Prepare() {
	b.Table.Extend(b.Graph)
	b.rankClusters()
}

// ComputeConditional computes the item's distribution over membership sets in w.Posterior, and records its summary.
// It changes nothing that the conditional of another item reads.
func (b *Belief) ComputeConditional(w *Worker, item int32) { b.computeConditional(w, item, false) }

func (b *Belief) computeConditional(w *Worker, item int32, needsDifficultRatio bool) {
	own, p := &b.Items[item], &w.Posterior
	b.loadAnswers(w, item)
	if b.Features != nil {
		b.Features.Gather(&w.features, b.Assignment, item)
	}
	if b.Log != nil {
		b.loadShowings(w, item, true)
		for i := range w.showings.terms {
			w.accumulator.addTerm(w.showings.terms[i].cluster, w.showings.terms[i].logRatio)
		}
	}
	p.reset(b.DifficultShare)
	b.addDisjointCandidates(w, item)
	if b.SetPrior != nil {
		b.addOverlappingCandidates(w, item)
	}
	if b.Log != nil && w.showings.anyJoined != 0 {
		b.applyMoveTerms(w, item)
	}
	if b.Effects.IsActive {
		b.applyPairEffects(w, item)
	}
	if b.Constraints != nil {
		b.applyConstraints(w, item)
	}
	p.normalize(needsDifficultRatio)
	p.recordAlternatives(own)
	own.Error, own.DifficultProbability, own.IsStale = float32(p.Error), float32(p.difficultProbability), false
	if needsDifficultRatio {
		own.difficultLogRatio = float32(p.difficultLogRatio)
	}
	if own.bestCluster = 0; len(p.GetBestSet()) == 1 {
		own.bestCluster = p.GetBestSet()[0] + 1
	}
	set := b.chooseSet(w, item)
	own.isAdopted = false
	own.HasGuess = len(p.GetBestSet()) > len(set)
	referenceError := b.computeReferenceError(w, set)
	own.ReferenceError, own.novelty = float32(referenceError), float32(p.Candidates[0].Probability)
	if len(set) == 0 {
		own.novelty = float32(1 - referenceError)
	} else if index := slices.IndexFunc(p.Candidates, func(c Candidate) bool { return c.isNewCluster && slices.Equal(c.Set, set) }); index > 0 && b.Features == nil {
		// The item's other possible partners are no evidence for this one.
		own.novelty /= own.novelty + float32(p.Candidates[index].Probability) + 1e-30
	}
	if b.temperingLoss > 0 && !b.hasReviewedYes(w, item) {
		p.Error = b.temper(p.Error)
		own.Error = float32(p.Error)
	}
	own.isMoving = !slices.Equal(set, b.GetSharedSet(item)) || b.Sets[item] == nil
	if b.GetLabel(item) != nil && len(set) > 0 {
		own.isMoving, own.novelty = !slices.Equal(set, b.Sets[item]), float32(toIndex(b.IsSingleton(item)))
	}
}

func toIndex(condition bool) int {
	if condition {
		return 1
	}
	return 0
}

func (b *Belief) loadAnswers(w *Worker, item int32) {
	links := b.Graph.Links[item]
	w.accumulator.reset(b.Table, len(b.Sizes))
	// In a loop of their own, the reads that miss the cache overlap.
	w.References = w.References[:0]
	for _, link := range links {
		w.References = append(w.References, b.Packed[link.Other])
	}
	for i, reference := range w.References {
		if reference.IsAssigned() {
			w.accumulator.addObservation(i, links[i].Class, reference.UncertaintyLevel(), b.Groups[reference.GroupIndex()].Set)
		}
	}
}

// chooseSet returns the set to assign: the best one, provided that a yes links the item to it. Until then the item stays
// a singleton, so that a guess from the prior never becomes evidence about other items. A plausible pair is assigned
// even if it is not the best, since under noise only a third member can confirm it.
func (b *Belief) chooseSet(w *Worker, item int32) []int32 {
	p := &w.Posterior
	if label := b.GetLabel(item); label != nil && len(label.Keys) > 0 {
		return b.getCandidateSet(&p.Candidates[p.Best], item)
	}
	if best := p.GetBestSet(); b.hasYes(w, item, best) {
		if b.Log != nil && len(best) > 1 && len(b.Graph.Links[item]) == 0 {
			// A group is evidence for one cluster alone.
			return slices.DeleteFunc(slices.Clone(best), func(cluster int32) bool { return !b.hasYes(w, item, []int32{cluster}) })
		}
		return best
	}
	set, probability := state.EmptySet, tuned.MinPairProbability
	for i := range w.options {
		if c := &p.Candidates[i]; p.Best == 0 && c.isNewCluster && c.Probability > probability && b.hasYes(w, item, c.Set) {
			set, probability = c.Set, c.Probability
		}
	}
	return set
}

func (b *Belief) hasYes(w *Worker, item int32, set []int32) bool {
	for _, cluster := range set {
		if term := w.showings.findTerm(cluster); term != nil && term.joined != 0 {
			return true
		}
		for _, index := range w.accumulator.getObservations(cluster) {
			if b.Graph.Classes[b.Graph.Links[item][w.accumulator.observations[index].linkIndex].Class].IsPositive() {
				return true
			}
		}
	}
	return false
}

// getPairProbability returns the probability that the two members of a cluster are not singletons.
func (b *Belief) getPairProbability(cluster int32) float64 {
	members := b.PureGroups[cluster].Members
	return 1 - float64(b.novelties[members[0]]+b.novelties[members[len(members)-1]])/2
}

// computeReferenceError returns the probability that an item that is assigned set is in another known cluster instead.
// A singleton or a pair is defined by its own members, so it misleads nobody by being new.
func (b *Belief) computeReferenceError(w *Worker, set []int32) float64 {
	p := &w.Posterior
	if len(set) > 0 && p.Best > 0 && !p.Candidates[p.Best].isNewCluster {
		return p.Error
	}
	known, total := 0.0, 1e-300
	for i := range p.Candidates {
		switch c := &p.Candidates[i]; {
		case c.isNewCluster && len(set) == 0:
		case c.isNewCluster || c.Set != nil && len(c.Set) == 0:
			total += c.Probability
		default:
			known, total = known+c.Probability, total+c.Probability
		}
	}
	return known / total
}

// Refresh computes the conditionals of items, and moves those whose best set has changed. visit, if not nil, sees each
// posterior, in parallel. It returns the number of moves.
func (b *Belief) Refresh(items []int32, visit func(w *Worker, index int)) (moveCount int) {
	b.Prepare()
	b.RunParallel(len(items), itemChunkSize, func(w *Worker, index int) {
		if b.ComputeConditional(w, items[index]); visit != nil {
			visit(w, index)
		}
	})
	return b.applyMoves(items)
}

// applyMoves moves items one at a time, or two of them could each move to suit the other for ever.
func (b *Belief) applyMoves(items []int32) (moveCount int) {
	w := b.workers[0]
	for _, item := range items {
		own := &b.Items[item]
		switch {
		case !own.isMoving:
		case b.Sets[item] == nil && b.CountAppearances(item) == 0:
			b.moveItem(item, state.EmptySet)
		default:
			if b.ComputeConditional(w, item); own.isMoving {
				b.moveItem(item, b.chooseSet(w, item))
				moveCount++
			}
		}
		b.publishUncertainty(item)
	}
	return moveCount
}

// moveItem assigns a set, and marks the items and clusters that this concerns.
func (b *Belief) moveItem(item int32, set []int32) {
	previous := b.Sets[item]
	if !b.Move(item, set) {
		return
	}
	if b.Constraints != nil {
		b.Constraints.Count(item, previous, -1)
		b.Constraints.Count(item, b.Sets[item], 1)
	}
	b.Items[item].isMoving, b.Items[item].BlockError = false, 0
	b.Clusters = state.Extend(b.Clusters, len(b.Sizes))
	for _, changed := range [][]int32{previous, b.Sets[item]} {
		if len(changed) == 1 {
			b.Clusters[changed[0]].changeCount++
		}
	}
	for _, link := range b.Graph.Links[item] {
		b.Items[link.Other].IsStale = true
	}
}

// publishUncertainty lets other items see how reliable a reference the item is.
func (b *Belief) publishUncertainty(item int32) {
	own := &b.Items[item]
	b.novelties[item] = own.novelty
	level := model.QuantizeUncertainty(float64(own.ReferenceError) + float64(own.DifficultProbability)*tuned.DifficultGuessRate)
	if level != b.Packed[item].UncertaintyLevel() {
		for _, link := range b.Graph.Links[item] {
			b.Items[link.Other].IsStale = true
		}
		b.SetUncertaintyLevel(item, level)
	}
}

// Adopt assigns sets[i] to items[i], and fits the priors to the outcome. Its clusters are numbered from 0, apart from
// those of the assignment: clusters gives the existing cluster that each number stands for, or None for a new one.
func (b *Belief) Adopt(items []int32, sets [][]int32, clusters []int32) {
	var renumbered []int32
	for i, item := range items {
		renumbered = state.EmptySet
		for _, number := range sets[i] {
			for int(number) >= len(clusters) {
				clusters = append(clusters, state.None)
			}
			if clusters[number] == state.None {
				clusters[number] = b.NewCluster()
			}
			renumbered = state.EditSet(renumbered, state.None, clusters[number])
		}
		if b.Sets[item] == nil || !slices.Equal(renumbered, b.GetSharedSet(item)) {
			b.moveItem(item, renumbered)
			b.Items[item].IsStale, b.Items[item].isAdopted = true, b.Features != nil
			b.SetUncertaintyLevel(item, 0)
		}
	}
	b.enforceConstraints()
	b.refitNoise(b.countAnswers(), nil)
	b.RefitPriors()
}

// Unassign removes every item's set.
func (b *Belief) Unassign() {
	masses := b.Masses
	b.Assignment, b.Clusters, b.DifficultShare = state.NewAssignment(len(b.Items)), nil, 0
	b.Masses, b.ranking = masses, clusterRanking{}
	if b.Constraints != nil {
		b.Constraints.ClearCounts()
	}
	clear(b.Items)
	clear(b.novelties)
}
