package cluster

import "math"

// Progress implements Algorithm.
func (s *Solver) Progress() Progress {
	e, itemCount := s.engine, float64(s.problem.Items)
	progress := Progress{Phase: "starting", FalseYes: -1, FalseNo: -1, ExpectedWrong: itemCount, QuestionsToGo: -1}
	if e == nil {
		return progress
	}
	b := e.belief
	switch {
	case e.isFinished:
		progress.Phase = "finished"
	case e.schedule.IsDone(len(b.Items)):
		progress.Phase = "confirming"
	case !e.seed.IsPending:
		progress.Phase = "placing"
	}
	if b.Graph.AnswerCount > 0 {
		progress.FalseYes, progress.FalseNo = b.Channel.FalsePositiveRate(), b.Channel.FalseNegativeRate()
	}
	progress.Clusters = b.CountClusters(2)
	// A sample is exact enough for a progress bar, and keeps this cheap.
	const sampleSize, maxSettledError = 2000, 0.05
	stride := len(b.Items)/sampleSize + 1
	var wrongCount, settledCount float64
	for item := 0; item < len(b.Items); item += stride {
		errorProbability := b.GetError(int32(item))
		if wrongCount += errorProbability; errorProbability < maxSettledError {
			settledCount++
		}
	}
	progress.Settled, progress.ExpectedWrong = int(min(settledCount*float64(stride), itemCount)), min(wrongCount*float64(stride), itemCount)
	if progress.QuestionsToGo = 0; !e.isFinished {
		pairCount := itemCount*(itemCount-1)/2*float64(max(e.options.Repeats, 1)) - float64(b.Graph.AnswerCount)
		openCount := float64(e.planner.GetOpenCount())
		estimate := e.estimateRemainingQuestions()
		if e.planner.UsesSets() {
			estimate = max(estimate, (progress.ExpectedWrong-e.rule.Bound)/float64(e.planner.GetSetSize()))
		}
		progress.QuestionsToGo = int64(max(min(estimate, pairCount, float64(e.planner.GetRemainingBudget())+openCount), openCount))
	}
	return progress
}

// estimateRemainingQuestions extrapolates the cost of the items placed last, and adds that of confirming them all.
func (e *engine) estimateRemainingQuestions() float64 {
	b := e.belief
	itemCount, answerCount := float64(len(b.Items)), float64(b.CountAnswers())
	if e.planner.UsesSets() {
		return e.estimateRemainingShowings() / (tuned.SetFillShare * float64(e.planner.GetSetSize()))
	}
	if e.schedule.IsDone(len(b.Items)) {
		return max(e.decision.QuestionCount-(answerCount-float64(e.decidedAnswerCount)), 0) + 2*tuned.MinAuditCount
	}
	// Until some items are placed, a typical run is the best guess.
	const typicalCost, typicalItemCount = 6, 4
	activeCount := float64(e.schedule.AdmittedCount - e.schedule.GetPlacedCount())
	placedCount := float64(e.schedule.GetPlacedCount()) + activeCount/2
	cost := (answerCount - float64(e.earlierAnswerCount) + typicalCost*typicalItemCount) / (max(placedCount-float64(e.earlierPlacedCount), 0) + typicalItemCount)
	// Where clusters keep turning up, an item's cost grows with the number of items before it.
	newShare := float64(b.CountClusters(1)-b.CountClusters(3)) / float64(b.AssignedCount+1)
	if b.Features == nil && b.SetPrior == nil {
		cost *= math.Pow((itemCount+placedCount)/(2*placedCount+1), newShare)
	}
	var confirmationCost float64
	if !e.rule.CountsItems {
		confirmationCost = min(b.Channel.ErrorRate()*20, 1) * math.Log(e.schedule.GetRequest().MinError*itemCount/e.rule.Bound+1) / b.Channel.MeanDivergence / 2
	}
	return cost*(itemCount-placedCount) + confirmationCost*itemCount
}

// estimateRemainingShowings is estimateRemainingQuestions for sets, in items shown.
func (e *engine) estimateRemainingShowings() float64 {
	const typicalCost, typicalItemCount, maxCost = 1.2, 30, 2.5
	b := e.belief
	itemCount, answerCount, placedCount := float64(len(b.Items)), float64(b.CountAnswers()), float64(e.schedule.GetPlacedCount())
	if e.schedule.IsDone(len(b.Items)) {
		return max(e.decision.QuestionCount-(answerCount-float64(e.decidedAnswerCount)), 0)
	}
	cost := (answerCount - float64(e.earlierAnswerCount) + typicalCost*typicalItemCount) / (max(placedCount-float64(e.earlierPlacedCount), 0) + typicalItemCount)
	cost = min(cost, maxCost)
	// The items whose one showing may be a slip are shown again until the rule is met.
	slipCount := b.Misplacement.Scale(b.Misplacement.Slip, 0) * itemCount
	return cost*(itemCount-placedCount) + min(cost, 1)*itemCount*max(1-e.rule.Target/slipCount, 0.1)*b.Misplacement.NoisyProbability
}
