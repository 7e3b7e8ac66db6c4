package runstate

import (
	"math"
	"slices"
	"strings"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/setquestion"
	"github.com/akin/akin/services/oracle/queue"
)

// charge is an amount to add to a run's spending. A negative one is a refund.
type charge struct {
	questions, inputTokens, outputTokens int64
	// shownTenths counts the items shown, in tenths.
	shownTenths int64
	// cost is in addition to the price of the questions and tokens.
	cost float64
}

func newQuestionCharge(asked queue.Question) charge {
	return charge{questions: 1, shownTenths: setquestion.CountItemsShown(asked.Set)}
}

func (c charge) add(other charge) charge {
	return charge{
		c.questions + other.questions, c.inputTokens + other.inputTokens, c.outputTokens + other.outputTokens,
		c.shownTenths + other.shownTenths, c.cost + other.cost,
	}
}

func (c charge) subtract(other charge) charge {
	return c.add(charge{-other.questions, -other.inputTokens, -other.outputTokens, -other.shownTenths, -other.cost})
}

// computeCallCost is the cost of a charge without the price of its questions.
func (c charge) computeCallCost(price *oraclev1.TokenPrice) float64 {
	return c.cost + (float64(c.inputTokens)*price.GetInput()+float64(c.outputTokens)*price.GetOutput())/1e6
}

// recordSpend is the only place where questions and cost are counted.
func (r *Run) recordSpend(traits *oraclev1.LabelerTraits, amount charge) {
	if amount == (charge{}) {
		return
	}
	head := r.ledger.Head
	questionCount, itemsShown := &head.Spent.Questions, &head.Spent.ItemsShown
	if traits.GetReviewer() {
		questionCount, itemsShown = &head.Spent.ReviewQuestions, &head.Spent.ReviewItemsShown
	}
	*questionCount += amount.questions
	*itemsShown = (math.Round(*itemsShown*10) + float64(amount.shownTenths)) / 10
	r.config.Metrics.questions.add(float64(amount.questions))
	r.addCost(traits, amount)
	// Every labeler that spends gets an entry, so that a ledger with none is known to predate the entries.
	unpriced := r.getUnpriced(traits.GetName())
	if !hasPrice(head.GetCaps(), r.isPriceGiven, traits) {
		unpriced.Questions += amount.questions
		unpriced.InputTokens += amount.inputTokens
		unpriced.OutputTokens += amount.outputTokens
	}
}

func (r *Run) addCost(traits *oraclev1.LabelerTraits, amount charge) {
	head := r.ledger.Head
	cost := amount.computeCallCost(traits.GetTokenPrice())
	if traits.GetReviewer() {
		head.Spent.ReviewCost = max(0, head.Spent.ReviewCost+cost)
	} else {
		cost += float64(amount.questions) * head.GetCaps().GetQuestionPrice()
	}
	head.Spent.Cost = max(0, head.Spent.Cost+cost)
	r.config.Metrics.cost.add(cost)
}

func (r *Run) getUnpriced(labeler string) *oraclev1.Spending {
	head := r.ledger.Head
	if head.Unpriced == nil {
		head.Unpriced = map[string]*oraclev1.Spending{}
	}
	if head.Unpriced[labeler] == nil {
		head.Unpriced[labeler] = &oraclev1.Spending{}
	}
	return head.Unpriced[labeler]
}

// priceEarlierSpending adds the cost of what a labeler spent while it had no price, if it has one now.
func (r *Run) priceEarlierSpending(traits *oraclev1.LabelerTraits) {
	unpriced := r.ledger.Head.GetUnpriced()[traits.GetName()]
	amount := charge{questions: unpriced.GetQuestions(), inputTokens: unpriced.GetInputTokens(), outputTokens: unpriced.GetOutputTokens()}
	if amount == (charge{}) || traits.GetBilling() == oraclev1.Billing_BILLING_UNSPECIFIED ||
		!hasPrice(r.ledger.Head.GetCaps(), r.isPriceGiven, traits) {
		return
	}
	r.addCost(traits, amount)
	unpriced.Reset()
	r.markDirty()
}

// migrateUnpriced attributes the tokens of a ledger that has neither a cost nor Ledger.unpriced to its latest model.
func (r *Run) migrateUnpriced() {
	head := r.ledger.Head
	if len(head.GetUnpriced()) > 0 || head.GetSpent().GetCost() > 0 || head.GetSpent().GetInputTokens() == 0 {
		return
	}
	for _, labeler := range slices.Backward(head.GetLabelers()) {
		if strings.HasPrefix(labeler.GetName(), "llm:") {
			unpriced := r.getUnpriced(labeler.GetName())
			unpriced.InputTokens, unpriced.OutputTokens = head.GetSpent().GetInputTokens(), head.GetSpent().GetOutputTokens()
			return
		}
	}
}
