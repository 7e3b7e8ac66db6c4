// Package stopping decides how small a gain is still worth a question, and estimates the questions that are left.
package stopping

import (
	"math"

	"github.com/akin/akin/cluster/internal/tuning"
)

var tuned = &tuning.Default

const defaultConfidence = 0.95

// Rule is the stop rule, as a bound on a sum of error probabilities.
type Rule struct {
	// Bound meets the rule. Target is lower, since the probabilities rest on a model that is itself an estimate.
	Bound, Target float64
	// CountsItems means that the sum is the expected number of wrong items. Otherwise it is that of independent errors,
	// and the result is exact with probability exp(−sum).
	CountsItems bool
}

// NewRule returns the rule for a mean error of at most maxError or, if that is 0, an exact result with the given confidence.
func NewRule(confidence, maxError float64, itemCount int) Rule {
	if maxError > 0 {
		bound := maxError * float64(itemCount)
		return Rule{bound, bound * tuned.MaxErrorMargin, true}
	}
	if confidence == 0 {
		confidence = defaultConfidence
	}
	return Rule{Bound: -math.Log(confidence), Target: -math.Log(confidence) * tuned.ExactMargin}
}

const (
	binCount   = 256
	binsPerNat = 8
	// maxGain is the gain at the top of the first bin.
	maxGain = 1
	minGain = 1e-13
)

// Histogram holds errors by the logarithm of the gain of their best question.
type Histogram struct {
	// Total is the sum of the errors, and Irreducible the part that no question would lower.
	Total, Irreducible float64

	errors [binCount]float64
	// counts holds the number of errors, and costs the questions that would lower all of them by a factor of e.
	counts, costs [binCount]float64
}

// Add counts an error of which the best question would remove the fraction reductionRate.
func (h *Histogram) Add(errorSize, reductionRate float64) {
	h.Total += errorSize
	gain := errorSize * reductionRate
	if gain < minGain {
		h.Irreducible += errorSize
		return
	}
	bin := min(max(int(-math.Log(gain/maxGain)*binsPerNat), 0), binCount-1)
	h.errors[bin] += errorSize
	h.counts[bin]++
	h.costs[bin] += -1 / math.Log1p(-min(reductionRate, 0.999))
}

func getLowerEdge(bin int) float64 { return maxGain * math.Exp(-float64(bin+1)/binsPerNat) }

// project returns the error that would be left, and the questions that it would take, if every gain above the lower
// edge of lastBin were brought below it.
func (h *Histogram) project(lastBin int) (remainingError, questionCount float64) {
	remainingError = h.Total
	for bin, count := range h.counts[:lastBin+1] {
		if count == 0 {
			continue
		}
		// The last question overshoots the edge by half of its step.
		logRatio := (float64(lastBin-bin)+0.5)/binsPerNat + 0.5*count/h.costs[bin]
		remainingError += h.errors[bin] * math.Expm1(-logRatio)
		// A search through many equal alternatives ends when they run out, rather than decaying for ever.
		questionCount += max(min(logRatio*h.costs[bin], 2*h.costs[bin]+count*logRatio), count)
	}
	return remainingError, questionCount
}

// Decision is the outcome of Decider.Decide.
type Decision struct {
	// MinGain is the gain above which a question is worth asking. It is +Inf if the target is met.
	MinGain float64
	// QuestionCount estimates the questions that this takes.
	QuestionCount float64
}

// Decider applies a rule over the rounds of a run.
type Decider struct {
	Rule
	// checkpointError and checkpointCount are the least error at a measurement of progress, and the answers at the last.
	checkpointError float64
	checkpointCount int
	// IsStalled means that the last answers removed too little of the error, whatever gain was expected of them.
	IsStalled                    bool
	wasSlow, hasCorrelatedErrors bool
	// Allowance is the error above the target that is left to a reviewer. IsReviewing means that its turn has come.
	Allowance   float64
	IsReviewing bool
}

// SetMargin aims further below a bound on the mean error if the errors are correlated, since the probabilities are
// then less accurate.
func (d *Decider) SetMargin(hasCorrelatedErrors bool) {
	if d.hasCorrelatedErrors = hasCorrelatedErrors; d.CountsItems {
		if d.Target = d.Bound * tuned.IndependentErrorMargin; hasCorrelatedErrors {
			d.Target = d.Bound * tuned.MaxErrorMargin
		}
	}
}

// Restart forgets the progress so far. It must follow a change of the clusters, which may raise the error.
func (d *Decider) Restart() { d.checkpointCount, d.IsStalled, d.wasSlow = 0, false, false }

// Decide returns the highest threshold that would meet the target. If that would cost far more than the answerCount
// answers so far, or is impossible, it returns the least gain that is worth a question for its own sake.
func (d *Decider) Decide(h *Histogram, answerCount, itemCount, clusteredCount int) Decision {
	const noisyError = 5
	floor := tuned.MinGain
	isUseless := h.Total > tuned.UselessErrorShare*min(h.Total+float64(clusteredCount), float64(itemCount))
	if d.Allowance > 0 && !d.IsReviewing {
		floor, isUseless = tuned.MinGainBeforeReview, false
	} else if isUseless {
		floor = tuned.MinGainWhileUseless
	}
	if !d.CountsItems && h.Total > 1.5*d.checkpointError+noisyError {
		// The answers have changed the model, so the progress so far says nothing.
		d.Restart()
	}
	if d.checkpointCount == 0 || float64(answerCount) > tuned.StallGrowth*float64(d.checkpointCount)+float64(min(itemCount, 100)) {
		isSlow := d.checkpointCount > 0 && h.Total > d.checkpointError/2 && d.checkpointError-h.Total < floor*float64(answerCount-d.checkpointCount)
		// An error of a few items comes and goes with single answers, and under independent errors it also rises while
		// the prior is being learned. It must then be slow twice.
		d.IsStalled, d.wasSlow = isSlow && !isUseless && (d.wasSlow || h.Total > noisyError && d.hasCorrelatedErrors), isSlow
		if d.checkpointCount == 0 || h.Total < d.checkpointError {
			d.checkpointError = h.Total
		}
		d.checkpointCount = answerCount
	}
	if d.IsReviewing && d.CountsItems {
		return d.decideReview(h)
	}
	if h.Total <= d.Target || d.Allowance > 0 && h.Total <= d.Bound+d.Allowance || d.IsStalled {
		return Decision{MinGain: math.Inf(1)}
	}
	target := max(d.Target, h.Irreducible+(d.Bound-h.Irreducible)/4)
	maxQuestionCount := tuned.MaxCostRatio * float64(answerCount+itemCount)
	var atFloor Decision
	if d.Allowance > 0 {
		maxQuestionCount = 0
	}
	if d.CountsItems && h.Total <= d.Bound {
		// The margin below the bound is worth only cheap questions.
		floor, maxQuestionCount = tuned.MinMarginGain, 0
	}
	for bin := range binCount {
		remainingError, questionCount := h.project(bin)
		decision := Decision{getLowerEdge(bin), questionCount}
		if decision.MinGain >= floor {
			atFloor = decision
		} else if questionCount > maxQuestionCount || h.Irreducible > d.Bound {
			break
		}
		if remainingError <= target && h.Irreducible < d.Bound {
			return decision
		}
	}
	return atFloor
}

// decideReview aims well below the bound, since the mistakes that the first labeler repeats make the error look too low.
func (d *Decider) decideReview(h *Histogram) Decision {
	if h.Total <= d.Bound*tuned.ReviewMargin {
		return Decision{MinGain: math.Inf(1)}
	}
	var decision Decision
	for bin := 0; getLowerEdge(bin) >= tuned.MinReviewGain; bin++ {
		remainingError, questionCount := h.project(bin)
		if decision = (Decision{getLowerEdge(bin), questionCount}); remainingError <= d.Bound*tuned.ReviewMargin {
			break
		}
	}
	return decision
}
