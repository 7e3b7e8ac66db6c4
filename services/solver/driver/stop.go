package driver

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/akin/akin/cluster"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/services/solver/outcome"
)

// interruption is a reason to stop that the algorithm cannot know. The zero value is none.
type interruption struct {
	stop   solverv1.Stop
	reason string
}

var (
	cancelled  = interruption{solverv1.Stop_STOP_CANCELLED, "the run was stopped before it was done"}
	reviewOnly = interruption{solverv1.Stop_STOP_UNFINISHED, "only the reviewer was asked: raise --review-budget, or give --labeler too"}
)

func budgetSpent(budget int64) interruption {
	return interruption{solverv1.Stop_STOP_BUDGET, fmt.Sprintf("the budget of %d questions is spent", budget)}
}

func costReached(limit float64) interruption {
	return interruption{solverv1.Stop_STOP_COST, fmt.Sprintf("the cap of %g on cost is reached", limit)}
}

func capReached(reached *oraclev1.CapReached) interruption {
	if reached.GetCost() {
		return interruption{solverv1.Stop_STOP_COST, reached.GetReason()}
	}
	return interruption{solverv1.Stop_STOP_BUDGET, reached.GetReason()}
}

var stops = map[cluster.Stop]solverv1.Stop{
	cluster.Unfinished: solverv1.Stop_STOP_UNFINISHED,
	cluster.Met:        solverv1.Stop_STOP_MET,
	cluster.Exhausted:  solverv1.Stop_STOP_EXHAUSTED,
	cluster.Stalled:    solverv1.Stop_STOP_STALLED,
	cluster.NoClusters: solverv1.Stop_STOP_NO_CLUSTERS,
	cluster.Misfit:     solverv1.Stop_STOP_MISFIT,
	cluster.Partial:    solverv1.Stop_STOP_PARTIAL,
}

// explain settles why a run stopped. An interruption overrules all but success, since the algorithm's other verdicts
// rest on the answers that were cut short. Such a verdict stays as a note.
func (i interruption) explain(o *outcome.Outcome) {
	result := &o.Result
	if i == (interruption{}) || result.Stop == cluster.Met {
		o.Stop = stops[result.Stop]
		if result.Stop == cluster.Unfinished {
			result.Reason = cmp.Or(result.Reason, "more answers would help")
		}
		return
	}
	if result.Stop != cluster.Unfinished && result.Reason != "" {
		result.Notes = append(slices.Clip(result.Notes), "From the answers so far: "+result.Reason+".")
	}
	o.Stop, result.Stop, result.Reason = i.stop, cluster.Unfinished, i.reason
}
