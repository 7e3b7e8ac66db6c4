package driver

import (
	"math"

	"github.com/akin/akin/cluster"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
)

// uncapped is small enough for two of it to be added.
const uncapped = math.MaxInt64 / 2

// budgets says how many more questions the first labeler and the reviewer may be asked.
type budgets struct {
	remaining, reviewRemaining int64
	// activeLimit is the cap that determines remaining.
	activeLimit interruption
}

// reachedCaps holds the caps that the oracle has reported for each role. A cap on token costs shows in no other way.
type reachedCaps struct{ labeler, reviewer interruption }

// computeBudgets returns what the caps permit, as far as can be known before asking.
func computeBudgets(caps *oraclev1.Caps, spent *oraclev1.Spending, hasReviewer bool, reached reachedCaps) budgets {
	b := budgets{remaining: uncapped}
	if budget := caps.GetBudget(); budget > 0 {
		b.remaining, b.activeLimit = max(budget-spent.GetQuestions(), 0), budgetSpent(budget)
	}
	if caps.GetMaxCost() > 0 && caps.GetQuestionPrice() > 0 {
		const rounding = 1e-9 // 0.3 / 0.1 is just under 3.
		if affordable := (caps.GetMaxCost()-spent.GetCost())/caps.GetQuestionPrice() + rounding; affordable < float64(min(b.remaining, 1<<60)) {
			b.remaining, b.activeLimit = max(int64(affordable), 0), costReached(caps.GetMaxCost())
		}
	}
	if reached.labeler != (interruption{}) {
		b.remaining, b.activeLimit = 0, reached.labeler
	}
	if hasReviewer && reached.reviewer == (interruption{}) {
		if b.reviewRemaining = uncapped; caps.GetReviewBudget() > 0 {
			b.reviewRemaining = max(caps.GetReviewBudget()-spent.GetReviewQuestions(), 0)
		}
	}
	return b
}

// applyTo sets the algorithm's budgets, which include the answers that the ledger has.
func (b budgets) applyTo(options *cluster.Options, ledger *oraclev1.Ledger) {
	if b.remaining != uncapped {
		options.Budget = max(1, ledger.GetAnswers()-ledger.GetReviewAnswers()+b.remaining)
	}
	if b.reviewRemaining != uncapped && options.HasReviewer {
		// A ReviewBudget of 0 would be no cap.
		options.ReviewBudget = ledger.GetReviewAnswers() + b.reviewRemaining
		options.HasReviewer = options.ReviewBudget > 0
	}
}

// charge counts proposed questions.
func (b *budgets) charge(questions []cluster.Question) {
	for _, question := range questions {
		if question.IsReview {
			b.reviewRemaining = max(b.reviewRemaining-1, 0)
		} else {
			b.remaining = max(b.remaining-1, 0)
		}
	}
}
