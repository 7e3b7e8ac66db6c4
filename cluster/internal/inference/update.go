package inference

import (
	"cmp"
	"math"
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// itemEvidence is what one item's conditional contributes to the parameters.
type itemEvidence struct {
	noiseCase    model.NoiseCase
	softmaxCases []model.SoftmaxCase
	// setChanges is the posterior counts of its sets, less the count of the assigned one.
	setChanges []model.SetCount
	showings   *showingEvidence
}

// Update is one EM step: it moves blocks, computes every assigned item's conditional, fits the parameters to those, and
// moves the items. Afterwards every item is stale. It returns the number of moves, and renumbers the groups.
func (b *Belief) Update() (moveCount int) {
	const maxNoiseCaseCount, maxOptionCount = 6000, 60_000
	startCount := b.MoveCount
	if b.Log != nil && b.SetPrior != nil {
		for index := range b.Log.Showings {
			b.resolveUnnamedGroups(&b.Log.Showings[index])
		}
	}
	b.Refresh(b.SelectItems(func(item int32, own *ItemBelief) bool {
		return own.IsStale && (b.Sizes[b.Sets[item][0]] <= 2 || own.isAdopted)
	}), nil)
	b.InvalidateClusters()
	b.AnalyzeClusters()
	items := b.SelectItems(func(int32, *ItemBelief) bool { return true })
	// The softmax corrects the size prior, so it must be fitted after it.
	b.fitSizePrior()
	b.Prepare()
	optionCount := min(len(b.ranking.lists[0]), 128) + min(len(b.ranking.lists[1]), 2*tuned.UnlistedOptionCount)
	if b.SetPrior != nil {
		optionCount += 3 * len(b.SetPrior.Base.Clusters)
	}
	noiseStride, softmaxStride := len(items)/maxNoiseCaseCount+1, len(items)*optionCount/maxOptionCount+1
	counts := b.countAnswers()
	evidence := make([]itemEvidence, len(items))
	b.RunParallel(len(items), itemChunkSize, func(w *Worker, index int) {
		item, own := items[index], &evidence[index]
		b.computeConditional(w, item, true)
		if index%noiseStride == 0 && b.Masses == nil && b.Graph.AnswerCount > 0 {
			own.noiseCase = b.buildNoiseCase(w, item, counts)
			own.noiseCase.Weight *= float64(noiseStride)
		}
		if b.Log != nil && w.showings.count > 0 && index%noiseStride == 0 {
			own.showings = b.buildShowingEvidence(w, item)
		}
		if b.Items[item].IsTraining && b.SetPrior != nil && b.Log == nil {
			own.setChanges = b.listSetChanges(&w.Posterior, item)
		}
		if (b.Features != nil || b.ModelsSelectionBias) && b.Items[item].IsAdmitted && index%softmaxStride == 0 && b.CountAppearances(item) > 0 {
			own.softmaxCases = b.buildSoftmaxCases(w, item)
		}
	})
	noiseCases := b.buildBlockNoiseCases(counts)
	var softmaxCases, firstCases []model.SoftmaxCase
	var setChanges []model.SetCount
	var showings []*showingEvidence
	for _, own := range evidence {
		if own.showings != nil {
			showings = append(showings, own.showings)
		}
		if setChanges = append(setChanges, own.setChanges...); len(own.noiseCase.Alternatives) > 0 {
			noiseCases = append(noiseCases, own.noiseCase)
		}
		if len(own.softmaxCases) > 0 {
			softmaxCases, firstCases = append(softmaxCases, own.softmaxCases...), append(firstCases, own.softmaxCases[0])
		}
	}
	b.Softmax = model.FitSoftmax(softmaxCases, b.Softmax, tuned.SoftmaxIterationCount)
	b.applyMoves(items)
	if b.Features != nil {
		b.FeatureGain = max(b.Softmax.ComputeGain(firstCases), 0)
	}
	b.fitDifficultShare(items)
	b.refitNoise(counts, noiseCases)
	if b.Log != nil {
		b.fitMisplacement(showings)
	}
	b.fitPriors(setChanges)
	b.fitTemperingPower()
	b.InvalidateClusters()
	for _, item := range items {
		b.Items[item].IsStale = true
	}
	return b.MoveCount - startCount
}

// countsTowardNoise reports whether the noise is learned from the answers on a pair. The expansion around the
// assignment holds only if one of the two items is reliable, and difficult items have a noise of their own.
func (b *Belief) countsTowardNoise(x, y int32) bool {
	const maxGuessProbability = 0.3
	return model.GetGuessProbability(min(b.Packed[x].UncertaintyLevel(), b.Packed[y].UncertaintyLevel())) < maxGuessProbability &&
		(b.DifficultShare == 0 || !b.isDifficult[x] && !b.isDifficult[y])
}

func (b *Belief) countAnswers() *model.SufficientStatistics {
	b.isDifficult = state.Extend(b.isDifficult, len(b.Items))
	for item := range b.Items {
		b.isDifficult[item] = b.Items[item].DifficultProbability > 0.5
	}
	counts := model.NewSufficientStatistics(b.Graph)
	b.Graph.VisitAnswers(b.Sets, func(item int32, link state.Link) {
		if b.Masses != nil || b.countsTowardNoise(item, link.Other) {
			counts.Add(link.Class, state.CountShared(b.Sets[item], b.Sets[link.Other]), 1)
		}
	})
	if b.Masses != nil {
		b.countUnlisted(counts)
	}
	return counts
}

func (b *Belief) refitNoise(counts *model.SufficientStatistics, cases []model.NoiseCase) {
	evidence := model.NoiseEvidence{Counts: counts, Cases: cases, TreeEdgeCount: float64(b.AssignedCount - b.CountClusters(1)), IsGraph: b.Graph.IsEdgeList}
	b.Counts = counts
	b.setNoise(evidence.FitNoise(b.Noise, b.Graph.LabelerCount))
}

// buildNoiseCase lists the item's most probable alternatives. Those under which it would share a cluster with none of
// its reference items have the same likelihood, and count as one.
func (b *Belief) buildNoiseCase(w *Worker, item int32, counts *model.SufficientStatistics) model.NoiseCase {
	const maxAlternativeCount = 6
	p, assigned := &w.Posterior, b.GetSharedSet(item)
	var related []*Candidate
	assignedLogPrior := math.Inf(-1)
	var unrelatedPrior float64
	for i := range p.Candidates {
		switch c := &p.Candidates[i]; {
		case c.Set != nil && slices.Equal(c.Set, assigned):
			assignedLogPrior = c.logPrior + w.showings.sumLogRatios(c.Set)
		case slices.ContainsFunc(c.Set, func(cluster int32) bool { return w.accumulator.positions[cluster] > 0 }):
			related = append(related, c)
		default:
			unrelatedPrior += model.FastExp(c.logPrior)
		}
	}
	if math.IsInf(assignedLogPrior, -1) {
		return model.NoiseCase{}
	}
	result := model.NoiseCase{Weight: 1}
	add := func(set []int32, logPrior float64) {
		alternative := model.Alternative{LogPriorRatio: logPrior - assignedLogPrior}
		for _, link := range b.Graph.Links[item] {
			other := b.Sets[link.Other]
			if from, to := state.CountShared(assigned, other), state.CountShared(set, other); from != to && b.countsTowardNoise(item, link.Other) {
				alternative.Changes = append(alternative.Changes, model.CellChange{From: counts.GetCell(link.Class, from), To: counts.GetCell(link.Class, to)})
			}
		}
		result.Alternatives = append(result.Alternatives, alternative)
	}
	add(state.EmptySet, math.Log(unrelatedPrior+1e-300))
	slices.SortStableFunc(related, func(x, y *Candidate) int { return cmp.Compare(y.Probability, x.Probability) })
	for _, c := range related[:min(len(related), maxAlternativeCount)] {
		add(c.Set, c.logPrior+w.showings.sumLogRatios(c.Set))
	}
	// Both items of a pair list the same split, and both singletons the same join.
	if len(assigned) == 1 && b.Sizes[assigned[0]] == 2 || len(assigned) == 0 && len(related) > 0 && related[0].isNewCluster {
		result.Weight = 0.5
	}
	return result
}

func (b *Belief) listSetChanges(p *Posterior, item int32) (changes []model.SetCount) {
	const minProbability = 1e-3
	for i := range p.Candidates {
		if c := &p.Candidates[i]; c.Probability > minProbability && p.Error > minProbability && len(c.Set) > 0 && b.SetPrior.Allows(c.Set) {
			changes = append(changes, model.SetCount{Set: slices.Clone(c.Set), Count: c.Probability})
		}
	}
	var total float64
	for _, change := range changes {
		total += change.Count
	}
	if best := p.GetBestSet(); len(best) > 0 && b.SetPrior.Allows(best) && total > 0 && slices.Equal(best, b.Sets[item]) {
		return append(changes, model.SetCount{Set: b.Sets[item], Count: -min(total, 1)})
	}
	return nil
}

// fitDifficultShare sets DifficultShare to its maximum likelihood, or to 0 if the evidence for difficult items is weak.
func (b *Belief) fitDifficultShare(items []int32) {
	const maxItemCount, minAnswerCount, maxLogRatio = 20_000, 6, 8
	var ratios []float64
	for index := 0; index < len(items) && b.Masses == nil; index += len(items)/maxItemCount + 1 {
		if len(b.Graph.Links[items[index]]) >= minAnswerCount && b.Items[items[index]].IsTraining {
			ratios = append(ratios, math.Exp(min(float64(b.Items[items[index]].difficultLogRatio), maxLogRatio)))
		}
	}
	bestFit := tuned.MinDifficultLogRatio
	if b.DifficultShare > 0 {
		bestFit /= 2
	}
	b.DifficultShare = 0
	// Noise that is a little higher for every item also favors difficult items, but makes none of them stand out.
	const outlierRatio = 300
	if len(slices.DeleteFunc(slices.Clone(ratios), func(ratio float64) bool { return ratio < outlierRatio })) < 2+len(ratios)/outlierRatio {
		return
	}
	for share := tuned.MaxDifficultShare; share*float64(len(ratios)) > 0.5; share *= 0.75 {
		var fit float64
		for _, ratio := range ratios {
			fit += math.Log1p(share * (ratio - 1))
		}
		if fit > bestFit {
			b.DifficultShare, bestFit = share, fit
		}
	}
}
