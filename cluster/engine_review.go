package cluster

import "math"

// getReviewAllowance returns the error that the first labeler may leave to the reviewer.
func (e *engine) getReviewAllowance() float64 {
	switch {
	case !e.options.HasReviewer || !e.rule.CountsItems:
		return 0
	case e.options.ReviewBudget == 0:
		return e.rule.Bound
	default:
		return tuned.ReviewYield * float64(e.options.ReviewBudget)
	}
}

// startReview turns the questions to the reviewer, if there is one who has not had a turn, and reports whether it did.
// The reviewer gets a random audit, and then what the first labeler has left least certain.
func (e *engine) startReview() bool {
	if !e.options.HasReviewer || e.belief.IsReviewing || e.planner.IsClosed {
		return false
	}
	e.belief.IsReviewing, e.rule.IsReviewing, e.minGain, e.idleStepCount = true, true, math.Inf(1), 0
	e.hasTestedMerges = false
	e.rule.Restart()
	e.planner.StartReview(e.options.ReviewBudget)
	return true
}
