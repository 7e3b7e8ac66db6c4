package runstate

import (
	"context"
	"math/rand/v2"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/wire"
)

// reservation is the upper bound of a call's charge, which counts until the call is settled.
type reservation struct {
	session *Session
	amount  charge
}

func checkCharge(amount charge) error {
	if min(amount.questions, amount.inputTokens, amount.outputTokens) < 0 || !wire.IsAmount(amount.cost) {
		return rpc.Invalid("retries, cost and token counts must be finite and not negative")
	}
	return nil
}

// Reserve commits the upper bound of a call's charge. It waits while settling other calls might make room under max_cost.
func (r *Run) Reserve(ctx context.Context, request *oraclev1.ReserveRequest) (id uint64, err error) {
	amount := charge{
		questions: int64(request.GetRetries()), inputTokens: request.GetInputTokens(), outputTokens: request.GetOutputTokens(), cost: request.GetCost(),
	}
	if err := checkCharge(amount); err != nil {
		return 0, err
	}
	err = r.withCommit(func() error {
		var session *Session
		var exceeded *oraclev1.CapReached
		var refusal error
		err := r.waitUntil(ctx, func() bool {
			if session, refusal = r.findSession(request.GetSession(), false); refusal != nil {
				return true
			}
			exceeded = r.findExceededCap(session.traits.GetReviewer(), amount.questions, amount.computeCallCost(session.traits.GetTokenPrice()))
			return !exceeded.GetCost() || len(r.reservations) == 0
		})
		if err != nil {
			return err
		}
		if refusal != nil {
			return refusal
		}
		if err := checkCapsApply(r.ledger.Head.GetCaps(), r.isPriceGiven, session.traits); err != nil {
			return err
		}
		if exceeded != nil {
			if r.subscription != nil && session.role != oraclev1.SessionRole_SESSION_ROLE_PURCHASER {
				*r.subscription.refused.get(exceeded.GetReview()) = exceeded
				r.notifyWaiters()
			}
			return rpc.Exhausted("%s", exceeded.GetReason())
		}
		// The id is random so that it cannot be mistaken for one from before a restart.
		id = rand.Uint64()
		r.reservations[id] = reservation{session, amount}
		r.recordSpend(session.traits, amount)
		r.markDirty()
		return nil
	})
	return id, err
}

// Settle replaces a reservation with the call's real charge. A reservation whose session has ended counts in full.
func (r *Run) Settle(request *oraclev1.SettleRequest) error {
	billed := charge{inputTokens: request.GetInputTokens(), outputTokens: request.GetOutputTokens(), cost: request.GetCost()}
	if err := checkCharge(billed); err != nil {
		return err
	}
	return r.withCommit(func() error {
		if reserved, ok := r.reservations[request.GetReservation()]; ok {
			delete(r.reservations, request.GetReservation())
			switch request.GetSettlement() {
			case oraclev1.Settlement_SETTLEMENT_UNSPECIFIED:
				billed.questions = reserved.amount.questions
				r.recordSpend(reserved.session.traits, billed.subtract(reserved.amount))
			case oraclev1.Settlement_SETTLEMENT_UNBILLED:
				r.recordSpend(reserved.session.traits, charge{}.subtract(reserved.amount))
			}
		}
		spent := r.ledger.Head.GetSpent()
		spent.InputTokens += billed.inputTokens
		spent.OutputTokens += billed.outputTokens
		r.config.Metrics.tokens.WithLabelValues("input").Add(float64(billed.inputTokens))
		r.config.Metrics.tokens.WithLabelValues("output").Add(float64(billed.outputTokens))
		r.markDirty()
		return nil
	})
}
