package runstate

import (
	"fmt"

	"google.golang.org/protobuf/proto"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/wire"
)

// costTolerance keeps ten questions at 0.1 within a cap of 1.
const costTolerance = 1e-12

// PutCaps commits changes to the caps, unless they could not be applied to one of the labelers.
func (r *Run) PutCaps(changes *oraclev1.Caps, labelers ...*oraclev1.LabelerTraits) (caps *oraclev1.Caps, err error) {
	err = r.withCommit(func() error {
		err := r.setCaps(changes, labelers...)
		caps = proto.CloneOf(r.ledger.Head.GetCaps())
		return err
	})
	return caps, err
}

func (r *Run) setCaps(changes *oraclev1.Caps, labelers ...*oraclev1.LabelerTraits) error {
	if err := wire.CheckCaps(changes); err != nil {
		return err
	}
	caps, isPriceGiven := proto.CloneOf(r.ledger.Head.GetCaps()), changes != nil && changes.QuestionPrice != nil
	proto.Merge(caps, changes)
	caps.RequireOwner = false
	for _, traits := range labelers {
		if err := checkCapsApply(caps, isPriceGiven, traits); err != nil {
			return err
		}
		if err := r.checkKind(traits.GetSimulated()); err != nil && traits != nil && traits.GetBilling() != oraclev1.Billing_BILLING_PER_INPUT_TOKEN {
			return err
		}
	}
	if !proto.Equal(caps, r.ledger.Head.GetCaps()) {
		r.ledger.Head.Caps = caps
		r.markDirty()
	}
	r.isPriceGiven = isPriceGiven
	for _, traits := range labelers {
		r.priceEarlierSpending(traits)
	}
	for _, session := range r.sessions {
		r.priceEarlierSpending(session.traits)
	}
	return nil
}

// checkCapsApply refuses a labeler that needs a cap and has none, or whose spending max_cost would count as 0.
func checkCapsApply(caps *oraclev1.Caps, isPriceGiven bool, traits *oraclev1.LabelerTraits) error {
	if traits.GetReviewer() {
		return checkReviewCapsApply(caps, traits)
	}
	if traits.GetNeedsCap() && !hasCap(caps) {
		return rpc.Invalid("%s is paid by the answer: cap the run with --budget or --max-cost", traits.GetName())
	}
	if caps.GetMaxCost() == 0 || hasPrice(caps, isPriceGiven, traits) {
		return nil
	}
	remedy := "--price X, the price of a question"
	switch traits.GetBilling() {
	case oraclev1.Billing_BILLING_PER_TOKEN:
		remedy = "--price IN,OUT, the price of a million tokens (for server:NAME, a flag of akin serve), or " + remedy
	case oraclev1.Billing_BILLING_PER_INPUT_TOKEN:
		remedy = "--embed-price X, the price of a million embedded tokens"
	}
	return rpc.Invalid("the run has a maximum cost of %v, so it needs %s", caps.GetMaxCost(), remedy)
}

func checkReviewCapsApply(caps *oraclev1.Caps, traits *oraclev1.LabelerTraits) error {
	switch {
	case caps.GetReviewBudget() > 0:
		return nil
	case caps.GetMaxCost() > 0 && !hasPrice(caps, false, traits):
		return rpc.Invalid("the run has a maximum cost of %v and the reviewer has no price, so it needs --review-budget", caps.GetMaxCost())
	case caps.GetMaxCost() == 0 && traits.GetNeedsCap():
		return rpc.Invalid("%s is paid by the answer: cap it with --review-budget", traits.GetName())
	default:
		return nil
	}
}

// hasPrice reports whether the cost of a labeler's work is known. isPriceGiven tells a question_price of 0 from none.
func hasPrice(caps *oraclev1.Caps, isPriceGiven bool, traits *oraclev1.LabelerTraits) bool {
	if traits.GetReviewer() {
		return traits.GetHuman() || traits.GetTokenPrice() != nil || traits.GetBilling() == oraclev1.Billing_BILLING_UNSPECIFIED
	}
	switch traits.GetBilling() {
	case oraclev1.Billing_BILLING_PER_QUESTION:
		return caps.GetQuestionPrice() > 0 || isPriceGiven
	case oraclev1.Billing_BILLING_PER_TOKEN:
		return caps.GetQuestionPrice() > 0 || traits.GetTokenPrice() != nil
	case oraclev1.Billing_BILLING_PER_INPUT_TOKEN:
		return traits.GetTokenPrice() != nil
	default:
		return true
	}
}

func hasCap(caps *oraclev1.Caps) bool { return caps.GetBudget() > 0 || caps.GetMaxCost() > 0 }

func (r *Run) isCapped() bool {
	return hasCap(r.ledger.Head.GetCaps()) || r.ledger.Head.GetCaps().GetReviewBudget() > 0
}

// findExceededCap returns the cap that questionCount more questions in a role and a further cost would exceed, or nil.
// Questions that people hold are charged only when answered, but are reserved meanwhile.
func (r *Run) findExceededCap(isReview bool, questionCount int64, cost float64) *oraclev1.CapReached {
	caps, spent := r.ledger.Head.GetCaps(), r.ledger.Head.GetSpent()
	budgetName, budget, askedCount := "budget", caps.GetBudget(), spent.GetQuestions()
	pricedCount := int64(r.getQueue(false).Unpaid())
	if isReview {
		budgetName, budget, askedCount = "review budget", caps.GetReviewBudget(), spent.GetReviewQuestions()
	} else {
		pricedCount += questionCount
	}
	if budget > 0 && questionCount > 0 && askedCount+questionCount+int64(r.getQueue(isReview).Unpaid()) > budget {
		return &oraclev1.CapReached{Review: isReview, Reason: fmt.Sprintf("the %s of %d questions is spent", budgetName, budget)}
	}
	cost += float64(pricedCount) * caps.GetQuestionPrice()
	if limit := caps.GetMaxCost(); limit > 0 && spent.GetCost()+cost > limit*(1+costTolerance) {
		return &oraclev1.CapReached{Review: isReview, Cost: true, Reason: fmt.Sprintf("another question could pass the maximum cost of %g", limit)}
	}
	return nil
}

// findReachedCap returns the cap that blocks a role's next question, once no lease or reservation could change that.
func (r *Run) findReachedCap(isReview bool) *oraclev1.CapReached {
	roleQueue, refused := r.getQueue(isReview), *r.subscription.refused.get(isReview)
	if !r.isCapped() || roleQueue.Held() > 0 {
		return nil
	}
	for _, reserved := range r.reservations {
		if reserved.session.traits.GetReviewer() == isReview || r.ledger.Head.GetCaps().GetMaxCost() > 0 {
			return nil
		}
	}
	switch next, ok := roleQueue.Next(); {
	case !ok:
		return nil
	case refused != nil:
		return refused
	case next.Paid:
		return nil
	default:
		return r.findExceededCap(isReview, 1, 0)
	}
}
