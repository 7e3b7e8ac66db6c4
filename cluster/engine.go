package cluster

import (
	"context"
	"fmt"
	"math"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/acquisition"
	"github.com/akin/akin/cluster/internal/diagnostics"
	"github.com/akin/akin/cluster/internal/inference"
	"github.com/akin/akin/cluster/internal/stopping"
	"github.com/akin/akin/cluster/internal/tuning"
)

var tuned = &tuning.Default

// engine is the loop that alternates inference and acquisition.
type engine struct {
	options     Options
	constraints Constraints
	rule        stopping.Decider
	belief      *inference.Belief
	planner     *acquisition.BlockPlanner
	schedule    *acquisition.Schedule
	seed        *diagnostics.SeedSample
	screens     *diagnostics.Screens
	drift       *diagnostics.DriftMonitor

	// setAnswers holds those that the belief does not have yet.
	setAnswers []answer.SetAnswer
	// itemLimit is how many items of the schedule the loop covers.
	itemLimit  int
	isFinished bool
	// hasTestedMerges means that the run was about to end, so that a merge needs only to be probable.
	hasTestedMerges bool
	// updatedAnswerCount and updatedPlacedCount are the answers and the placed items at the last update.
	updatedAnswerCount, updatedPlacedCount int
	// earlierAnswerCount and earlierPlacedCount start the window over which the cost of an item is measured, and
	// nextAnswerCount and nextPlacedCount replace them once the placed items have grown by half.
	earlierAnswerCount, earlierPlacedCount, nextAnswerCount, nextPlacedCount int
	// decidedAnswerCount is the number of answers when decision was made.
	decidedAnswerCount int
	// needsUpdate means that the last update moved many items, or that a test of the model has new answers.
	needsUpdate bool
	// idleUpdateCount and idleStepCount count those since the last answer or admitted item.
	idleUpdateCount, idleStepCount int
	// finalScreenCount counts the rounds of screens that have kept the run from ending since the clusters last changed.
	finalScreenCount int
	// minGain is the threshold of the last round, and decision where it is heading.
	minGain  float64
	decision stopping.Decision
}

// run works until there are questions to propose, answers to wait for, or nothing left to do.
func (e *engine) run(ctx context.Context) error {
	for hasProgressed := true; hasProgressed && !e.isFinished && e.planner.GetPendingCount() == 0; {
		if err := ctx.Err(); err != nil {
			return err
		}
		if prior := e.belief.SetPrior; prior != nil && len(prior.Base.Clusters) > MaxOverlappingClusters {
			return &ConfigError{Message: fmt.Sprintf("the answers show over %d overlapping clusters, which is the limit: "+
				"a partition (--memberships 1) has none", MaxOverlappingClusters)}
		}
		e.belief.CanTestMerges = e.planner.UsesSets() && e.planner.GetRemainingBudget() > 0 && !e.hasTestedMerges
		e.belief.SetTempered(e.schedule.IsDone(e.itemLimit) && (!e.options.HasReviewer || e.belief.IsReviewing || e.planner.IsClosed))
		hasProgressed = e.step()
		if e.options.Anchored && !e.planner.UsesSets() {
			e.planner.GroupByFirstItem()
		}
	}
	return nil
}

// step asks, changes the state or finishes, and then returns true. It returns false only while answers are awaited.
func (e *engine) step() bool {
	b := e.belief
	switch {
	case len(e.setAnswers) > 0:
		e.absorbSetAnswers()
		return true
	case e.seed.IsPending && e.planner.GetOpenCount() > 0:
		return false
	case e.seed.IsPending:
		e.checkLabeler()
		if adoptedCount := e.seed.Resolve(); adoptedCount > 0 {
			e.restartSchedule(adoptedCount)
		}
		e.isFinished, e.needsUpdate = e.seed.HasNoClusters, true
		return true
	case e.isUpdateDue():
		e.update()
		return true
	case !e.schedule.IsDone(e.itemLimit):
		e.planner.AnalyzeClusters()
		request := e.schedule.GetRequest()
		if !e.planner.Sets.IsPresorted || !e.planner.UsesSets() {
			e.planner.AskAboutBlocks(max(request.MinGain, request.MinError) * tuned.PlacementBlockFactor)
		}
		return e.schedule.Step(e.itemLimit, b.SetPrior == nil && (b.ModelsSelectionBias || b.Masses != nil))
	default:
		return e.confirm()
	}
}

func (e *engine) isUpdateDue() bool {
	answerCount, placedCount := e.belief.CountAnswers(), e.schedule.GetPlacedCount()
	if e.belief.AssignedCount == 0 {
		return false
	}
	if e.schedule.IsDone(e.itemLimit) {
		// Each of a reviewer's answers says far more of the noise than one of the first labeler's.
		if e.belief.IsReviewing && answerCount > e.updatedAnswerCount+max(e.belief.CountReviewedItems()/3, 20) {
			return true
		}
		return placedCount > e.updatedPlacedCount+placedCount/16 || float64(answerCount) > tuned.FinalUpdateGrowth*float64(e.updatedAnswerCount)+4
	}
	return float64(placedCount) >= tuned.UpdateGrowth*float64(e.updatedPlacedCount)+4 || float64(answerCount) > 1.5*float64(e.updatedAnswerCount)+30
}

// update fits the model, searches for missing clusters, and queues the tests of the model that are due.
func (e *engine) update() {
	const restartCount = 64
	b := e.belief
	if b.CountAnswers() > e.updatedAnswerCount || e.schedule.GetPlacedCount() > e.updatedPlacedCount && e.schedule.AdmittedCount >= b.AssignedCount {
		e.idleUpdateCount = 0
	}
	e.idleUpdateCount++
	e.checkLabeler()
	clusterCount := b.CountClusters(2)
	e.needsUpdate = b.Update() > b.AssignedCount/500
	e.schedule.StableUpdateCount++
	if e.idleUpdateCount <= tuned.MaxIdleUpdateCount {
		hasChanged, hasNewCluster := b.SearchStructure()
		if e.needsUpdate = e.needsUpdate || hasChanged; hasNewCluster {
			e.screens.RecordDiscovery()
			e.restartSchedule(min(e.schedule.AdmittedCount, restartCount))
		}
	}
	if b.CountClusters(2) > clusterCount+clusterCount/20 {
		e.schedule.StableUpdateCount = 0
	}
	e.rule.SetMargin(b.Features != nil || b.Log != nil || b.ComputeNoiseModelGain() > tuned.MinStructureLogRatio)
	e.planner.Reset()
	if !e.schedule.IsDone(e.itemLimit) {
		e.schedule.Reactivate()
	}
	e.updatedAnswerCount, e.updatedPlacedCount = b.CountAnswers(), e.schedule.GetPlacedCount()
	if 2*e.updatedPlacedCount > 3*e.nextPlacedCount || e.updatedPlacedCount < e.nextPlacedCount {
		e.earlierAnswerCount, e.earlierPlacedCount = e.nextAnswerCount, min(e.nextPlacedCount, e.updatedPlacedCount)
		e.nextAnswerCount, e.nextPlacedCount = e.updatedAnswerCount, e.updatedPlacedCount
	}
	if b.Log != nil || b.IsReviewing {
		if e.planner.UsesSets() {
			e.planner.AskSetAudits()
		}
		return
	}
	if e.seed.Check(); !e.seed.IsPending && e.finalScreenCount == 0 {
		e.screens.Ask(false)
	}
}

// checkLabeler ends the asking if the labeler's answers have become useless.
func (e *engine) checkLabeler() {
	if e.drift.Check(); e.drift.Failure != "" && !e.planner.IsClosed {
		e.planner.Abandon()
		e.itemLimit = len(e.belief.Items)
	}
}

func (e *engine) restartSchedule(admittedCount int) {
	e.schedule.Restart(admittedCount)
	e.rule.Restart()
	e.finalScreenCount = 0
	e.belief.RefitPriors()
	e.planner.Reset()
	e.minGain, e.updatedPlacedCount = math.Inf(1), e.schedule.GetPlacedCount()
}

// buildHistogram collects the errors of all items and blocks.
func (e *engine) buildHistogram() *stopping.Histogram {
	b, histogram := e.belief, new(stopping.Histogram)
	var total float64
	for item := range int32(len(b.Items)) {
		if b.Sets[item] != nil {
			histogram.Add(float64(b.Items[item].Error), e.planner.GetReductionRate(item))
			total += b.GetError(item)
		} else {
			histogram.Add(1, 0)
			total++
		}
	}
	e.planner.VisitBlocks(func(_ *inference.Block, cost, reductionRate float64) { histogram.Add(cost, reductionRate) })
	if e.rule.CountsItems {
		histogram.Total = total
	}
	return histogram
}

// confirm asks about the items and blocks with the highest gain, until the stop rule is met or out of reach.
func (e *engine) confirm() bool {
	const maxIdleStepCount, maxFinalScreenCount, maxRoundSize = 60, 6, 1 << 17
	b, p := e.belief, e.planner
	e.idleStepCount++
	moveCount := b.Refresh(b.SelectItems(func(item int32, own *inference.ItemBelief) bool { return own.IsStale && !p.IsWaiting(item) }), nil)
	moveCount += p.AnalyzeClusters()
	if p.GetRemainingBudget() > 0 && e.idleStepCount <= maxIdleStepCount {
		histogram := e.buildHistogram()
		e.decision = e.rule.Decide(histogram, b.CountAnswers(), len(b.Items), b.CountClustered())
		minGain := e.decision.MinGain
		e.decidedAnswerCount = b.CountAnswers()
		if p.UsesSets() {
			minGain = max(minGain, min(e.minGain, 0.3)/tuned.SetThresholdStep)
		} else if e.rule.CountsItems || e.options.Budget > 0 {
			// Each answer also teaches the prior, which often makes the least uncertain items certain enough unasked.
			minGain = max(minGain, min(e.minGain, 0.3)/tuned.ThresholdStep)
		}
		if !math.IsInf(minGain, 1) {
			e.minGain, p.FinalGain = minGain, e.decision.MinGain
			var ranked []inference.ScoredItem
			for _, item := range b.SelectItems(func(item int32, _ *inference.ItemBelief) bool { return p.GetGain(item) > minGain && !p.IsWaiting(item) }) {
				ranked = append(ranked, inference.ScoredItem{Item: item, Score: p.GetGain(item)})
			}
			inference.SortByScore(ranked)
			// What is left of a budget goes out in small rounds, each to the items that then have the highest gain.
			items := make([]int32, min(int64(len(ranked)), min(p.GetRemainingBudget(), 4*maxRoundSize)*int64(max(e.options.SetSize, 1))/4+8, maxRoundSize))
			for index := range items {
				items[index] = ranked[index].Item
			}
			hasProgressed := p.AskAboutBlocks(minGain)
			keepCount := p.GetPendingCount()
			p.ListUncertainMembers()
			p.AskAboutItems(items, acquisition.Request{Purpose: acquisition.PurposeConfirm, MinGain: minGain, AllowsBatching: len(items) < len(b.Items)/50+4 && minGain == e.decision.MinGain})
			if p.TrimToWindows(e.options.InFlight, keepCount); hasProgressed || len(items) > 0 || minGain > e.decision.MinGain {
				return true
			}
		}
	}
	if p.GetOpenCount() > 0 {
		return false
	}
	switch {
	case moveCount > 0 && e.idleStepCount < maxIdleStepCount && e.idleStepCount%8 > 0:
	case (e.needsUpdate || b.CountAnswers() > e.updatedAnswerCount+b.CountAnswers()/50) && (e.idleUpdateCount < e.getMaxIdleUpdateCount() || b.CountAnswers() > e.updatedAnswerCount):
		e.update()
	case b.CanTestMerges:
		e.hasTestedMerges = true
		b.InvalidateClusters()
	case e.finalScreenCount >= maxFinalScreenCount || b.Log != nil || b.IsReviewing || e.screens.Ask(true) == 0:
		e.isFinished = !e.startReview()
	default:
		e.finalScreenCount++
	}
	return true
}

func (e *engine) getMaxIdleUpdateCount() int {
	if e.planner.GetRemainingBudget() == 0 {
		return tuned.MaxIdleUpdateCount
	}
	return 3
}

// observe adds answers to the belief.
func (e *engine) observe(answers []answer.Answer) {
	b := e.belief
	e.drift.Record(answers, true)
	b.AddAnswers(answers, func(a answer.Answer) bool {
		purpose, wasOpen := e.planner.Close(a.Pair)
		if purpose >= acquisition.PurposeAudit && b.Contradicts(a) {
			e.needsUpdate = true
		}
		return !wasOpen || e.options.Repeats > 1
	})
	if len(answers) > 0 {
		e.isFinished, e.idleStepCount = false, 0
	}
}
