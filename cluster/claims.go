package cluster

import (
	"fmt"
	"math"
	"slices"

	"github.com/akin/akin/cluster/internal/diagnostics"
	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
	"github.com/akin/akin/internal/membership"
)

// buildResult returns the best sets, with what the answers allow to be claimed of them.
func (e *engine) buildResult() *Result {
	b := e.belief
	sets := e.listBestSets()
	total := e.buildHistogram().Total
	var guessProbabilities []float64
	if total > e.rule.Bound && b.CountAnswers() < tuned.MaxGuessAnswerRatio*len(b.Items) && b.CountAnswers() > 0 {
		guessProbabilities = b.GuessMerges(sets)
	}
	e.repairSets(sets)
	result, numbers := e.describeSets(sets)
	for item, probability := range guessProbabilities {
		if probability < 1 {
			// The model and the linkage disagree, so neither is trusted more than half.
			result.Confidence[item] = probability / 2
		}
	}
	if e.drift.Failure != "" {
		defer func() { result.Stop, result.Reason = Misfit, e.drift.Failure }()
	}
	sizes := slices.DeleteFunc(membership.Sizes(result.Memberships), func(size int) bool { return size < 2 })
	if (e.seed.HasNoClusters || len(sizes) == 0 || b.CountClusters(2) == 0) && len(e.constraints.Labels)+len(e.constraints.Together) == 0 {
		e.claimNothing(result)
		return result
	}
	e.describeBlocks(result, numbers)
	result.Stop, result.Reason = e.explainStop(total)
	if b.Log == nil {
		e.describeBounds(result)
	} else {
		e.describeShowings(result)
	}
	maxConfidence := e.applyChecks(result, len(sizes))
	for item := range result.Confidence {
		if label := b.GetLabel(int32(item)); label == nil || label.IsPartial {
			result.Confidence[item] = min(result.Confidence[item], maxConfidence)
		}
		result.ExpectedWrong += 1 - result.Confidence[item]
	}
	result.Exact = min(math.Exp(-total), maxConfidence)
	if b.Features != nil {
		result.FeatureBits, result.Unasked = b.FeatureGain/math.Ln2, make([]bool, len(b.Items))
		for item := range result.Unasked {
			result.Unasked[item] = b.CountAppearances(int32(item)) == 0
		}
	}
	return result
}

// explainStop says whether the sum of errors meets the stop rule and, if not, what would help.
func (e *engine) explainStop(total float64) (Stop, string) {
	b := e.belief
	pairCount := float64(len(b.Items)) * float64(len(b.Items)-1) / 2
	remedy := "a looser bound (--max-error) or a reviewer (--reviewer) would help"
	if b.ComputeNoiseModelGain() > tuned.MinStructureLogRatio {
		remedy = "the labeler confuses similar items, so a --reviewer, a sharper --question or a looser --max-error would help"
	}
	if e.options.HasReviewer {
		remedy = "a looser bound (--max-error), a sharper --question or an edit would help"
	}
	switch {
	case total <= e.rule.Bound && e.rule.CountsItems:
		return Met, fmt.Sprintf("the expected share of wrong items is at most %g", e.options.MaxError)
	case total <= e.rule.Bound:
		return Met, fmt.Sprintf("the result is exact with probability at least %.4g", math.Exp(-e.rule.Bound))
	case e.planner.GetRemainingBudget() == 0 && b.IsReviewing:
		return Unfinished, "more answers from the reviewer would help"
	case e.planner.GetRemainingBudget() == 0:
		return Unfinished, "more answers would help"
	case float64(b.Graph.AnswerCount) >= pairCount*float64(max(e.options.Repeats, 1)):
		return Exhausted, "every pair has been asked: " + remedy
	default:
		return Stalled, "more answers no longer help: " + remedy
	}
}

func (e *engine) describeBounds(result *Result) {
	bounds := diagnostics.ComputeBounds(e.belief)
	result.Resolution = max(bounds.SingletonClusterSize, bounds.HiddenClusterSize)
	if bounds.HiddenClusterSize > bounds.SingletonClusterSize {
		result.Notes = append(result.Notes, fmt.Sprintf("The resolution is for a cluster whose members all have other clusters too. "+
			"Items in no cluster were searched for clusters of %d or more (--min-cluster).", bounds.SingletonClusterSize))
	}
	// A bound near 1 says nothing, and one that the error bound covers need not be said.
	if share := bounds.SecondClusterShare; share > max(e.options.MaxError, 1/float64(len(e.belief.Items))) && share < 1 {
		result.Notes = append(result.Notes, fmt.Sprintf("No item was found in two clusters. Up to %.2g%% of the items could be without it showing.", 100*share))
	}
}

// applyChecks withdraws the result's claims where the answers contradict the model or a hint, or allow other clusters.
// It returns the most confidence that any item may have.
func (e *engine) applyChecks(result *Result, clusterCount int) (maxConfidence float64) {
	b := e.belief
	maxConfidence = 1
	reject := func(stop Stop, reason string, confidence float64) {
		if maxConfidence = min(maxConfidence, confidence); result.Stop == Met {
			result.Stop, result.Reason = stop, reason
		} else {
			result.Notes = append(result.Notes, "Besides, "+reason+".")
		}
	}
	if e.drift.DiscardedCount > 0 {
		result.Notes = append(result.Notes, fmt.Sprintf("%d answers were not used: they come from a stretch in which the labeler got most spot checks wrong.", e.drift.DiscardedCount))
	}
	if logRatio := diagnostics.ComputeLogBayesFactor(b); logRatio < 0 && b.Log == nil {
		reject(Exhausted, "the answers are too few to tell these clusters from noise", model.Sigmoid(logRatio))
	}
	if e.options.MaxMemberships == 1 && b.Log == nil && diagnostics.ShowsOverlap(b, e.schedule.Order) {
		reject(Misfit, "the answers fit overlapping clusters better than a partition: leave out --memberships", 0.5)
	}
	var violationCount int
	for item, set := range result.Memberships {
		if !b.Hint.Allows(len(set)) && result.Confidence[item] > 0.9 {
			violationCount++
		}
	}
	if violationCount > 0 {
		reject(Misfit, fmt.Sprintf("the answers give %d items a number of clusters that --memberships rules out", violationCount), 1)
	}
	if expected := e.options.Clusters; expected > 0 && (clusterCount > expected || b.CountClusters(1) < expected) {
		reject(Misfit, fmt.Sprintf("the answers show %d clusters, not the %d of --clusters", clusterCount, expected), 1)
	}
	if b.Log == nil && diagnostics.IsNonIdentifiable(b) {
		all := make([]int32, clusterCount)
		for cluster := range all {
			all[cluster] = int32(cluster)
		}
		result.Ambiguities = append(result.Ambiguities, Ambiguity{Clusters: all, Text: "Other clusters would give the same answers as these on every pair."})
		reject(Stalled, "two different sets of clusters explain every answer equally well", 0.5)
	}
	return maxConfidence
}

func (e *engine) claimNothing(result *Result) {
	for item := range result.Memberships {
		result.Memberships[item], result.Confidence[item] = state.EmptySet, 0
	}
	result.ExpectedWrong = float64(len(result.Memberships))
	result.Stop, result.Reason = NoClusters, "the answers show no cluster"
	if e.planner.GetRemainingBudget() == 0 && !e.seed.HasNoClusters && e.belief.Graph.AnswerCount < len(result.Memberships)*(len(result.Memberships)-1)/2 {
		result.Reason = "the answers so far show no cluster"
	}
}
