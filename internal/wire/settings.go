package wire

import (
	"math"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
)

// The limits of the settings that the solver passes on to the oracle.
const (
	MaxRepeats  = 100
	MaxInFlight = 1 << 20
)

// IsAmount reports whether x is finite and not negative.
func IsAmount(x float64) bool { return x >= 0 && x <= math.MaxFloat64 }

// CheckCaps refuses a negative or infinite cap or price.
func CheckCaps(caps *oraclev1.Caps) error {
	if caps.GetBudget() < 0 || !IsAmount(caps.GetMaxCost()) || !IsAmount(caps.GetQuestionPrice()) {
		return rpc.Invalid("--budget, --max-cost and --price must be finite and not negative")
	}
	if caps.GetReviewBudget() < 0 {
		return rpc.Invalid("--review-budget must not be negative")
	}
	return nil
}

// CheckQueueSettings refuses values outside their limits. 0 stands for the default.
func CheckQueueSettings(repeats, inFlight int32) error {
	if repeats < 0 || repeats > MaxRepeats {
		return rpc.Invalid("--repeats %d is outside the limits of 1 and %d", repeats, MaxRepeats)
	}
	if inFlight < 0 || inFlight > MaxInFlight {
		return rpc.Invalid("--in-flight %d is outside the limits of 1 and %d", inFlight, MaxInFlight)
	}
	return nil
}
