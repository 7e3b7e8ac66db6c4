package inference

import (
	"math"
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// buildSoftmaxCases returns the choices that the item's prior is fitted to. Among disjoint clusters that is its one
// cluster. Under overlap the sets are too many to normalize, so it is a pseudo-likelihood (Besag, 1975): each cluster
// given the others, and whether it has each cluster given the others.
func (b *Belief) buildSoftmaxCases(w *Worker, item int32) (cases []model.SoftmaxCase) {
	var result model.SoftmaxCase
	p := &w.Posterior
	base := p.computeLogWeight(p.Candidates[p.Best].logLikelihood, 0)
	getLikelihood := func(logLikelihood model.LogLikelihood) float32 {
		return float32(model.FastExp(min(p.computeLogWeight(logLikelihood, 0)-base, 40)))
	}
	result.Options = make([]model.SoftmaxOption, len(w.options))
	for i := range w.options {
		result.Options[i] = model.SoftmaxOption{Covariates: w.options[i].Covariates, LogBase: float32(model.FastLog(w.options[i].weight))}
		result.Options[i].Likelihood = getLikelihood(p.Candidates[i].logLikelihood)
		if o := &w.options[i]; (o.isNewCluster || len(o.set) == 1 && b.Sizes[o.set[0]] == 2) && (o.set == nil || w.accumulator.positions[o.set[0]] == 0) {
			// No answer tells a singleton from an item with an unasked partner, so such partners must earn their prior.
			result.Options[i].Likelihood *= float32(1 - tuned.UnaskedPairDiscount)
		}
		if b.usesFallback() {
			result.FallbackLikelihood += w.options[i].fallbackPrior*float64(result.Options[i].Likelihood) + 1e-300
		}
	}
	if b.SetPrior == nil {
		if len(result.Options) < 2 {
			return nil
		}
		return []model.SoftmaxCase{result}
	}
	set := p.GetBestSet()
	if !b.SetPrior.Allows(set) {
		set = state.EmptySet
	}
	var setCovariates model.Covariates
	for _, cluster := range set {
		x := b.getSetCovariates(w, item, cluster)
		setCovariates.AddScaled(&x, 1)
	}
	editor, logItemCount := b.newSetEditor(w, item, set), math.Log(b.SetPrior.ItemCount+1)
	buildOption := func(drop, add int32, logLikelihood model.LogLikelihood) model.SoftmaxOption {
		logBase, _ := editor.computeLogBase(drop, add)
		logLikelihood.Regular += p.Candidates[p.Best].logEffect
		o := model.SoftmaxOption{Covariates: setCovariates, Likelihood: getLikelihood(logLikelihood)}
		for side, cluster := range [2]int32{drop, add} {
			if cluster != state.None {
				x := b.getSetCovariates(w, item, cluster)
				o.Covariates.AddScaled(&x, float32(2*side-1))
				logBase += float64(2*side-1) * b.getUntestedOffset(cluster)
			}
		}
		o.LogBase = float32(logBase + logItemCount)
		return o
	}
	w.accumulator.moveTo(set)
	stay := buildOption(state.None, state.None, w.accumulator.total)
	// The first choices are those of the set's clusters. The disjoint options are alternatives to a single one.
	cases = make([]model.SoftmaxCase, max(len(set), 1))
	if len(set) <= 1 {
		cases[0] = result
	}
	for index := range set {
		cases[index].Options = append(cases[index].Options, stay)
	}
	w.accumulator.visitEdits(set, b.SetPrior.Base.Clusters, true, func(drop, add int32, logLikelihood model.LogLikelihood) {
		_, change := b.SetPrior.Base.ComputeEdit(drop, add)
		if len(set)+change == 0 || !b.SetPrior.AllowsCardinality(len(set)+change) {
			return
		}
		if o := buildOption(drop, add, logLikelihood); change == 0 || len(set) == 0 {
			index := max(slices.Index(set, drop), 0)
			cases[index].Options = append(cases[index].Options, o)
		} else if o.Likelihood != stay.Likelihood {
			cases = append(cases, model.SoftmaxCase{Options: []model.SoftmaxOption{stay, o}})
		}
	})
	return cases
}

func (b *Belief) getUntestedOffset(cluster int32) float64 {
	if int(cluster) >= len(b.untestedOffsets) {
		return 0
	}
	return b.untestedOffsets[cluster]
}
