package staged

import (
	"fmt"
	"slices"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/internal/membership"
)

// NewResult returns a result with a formatted reason.
func NewResult(memberships [][]int32, stop cluster.Stop, format string, args ...any) *cluster.Result {
	return &cluster.Result{Memberships: memberships, Stop: stop, Reason: fmt.Sprintf(format, args...)}
}

// CheckNoiselessFit returns the result of a method that allows no error: memberships must reproduce every answer.
func (b *AnswerMatrix) CheckNoiselessFit(memberships [][]int32, assumption string) *cluster.Result {
	var contradicted, unsure, listedTogether int64
	for pair, c := range b.iterateAnswers() {
		shared := membership.Shared(memberships[pair.A], memberships[pair.B])
		listedTogether += int64(min(shared, 1))
		if c.state == cellVoted {
			shared = min(shared, 1)
		}
		if answered, known := c.getSharedCount(); !known {
			unsure++
		} else if answered != shared {
			contradicted++
		}
	}
	if b.unlistedNo {
		contradicted += membership.PairsTogether(memberships) - listedTogether
	}
	switch {
	case unsure > 0:
		return NewResult(memberships, cluster.Misfit, "%d pairs got \"unsure\" or a tie, which this method cannot use; try --algorithm adaptive", unsure)
	case contradicted > 0:
		return NewResult(memberships, cluster.Misfit, "%d answers contradict the assumption of %s; try --algorithm adaptive", contradicted, assumption)
	default:
		return NewResult(memberships, cluster.Met, "the clusters reproduce every answer")
	}
}

// checkHints revokes a success that has no cluster, or that contradicts options.
func checkHints(result *cluster.Result, options cluster.Options) {
	if result.Stop != cluster.Met {
		return
	}
	sizes := membership.Sizes(result.Memberships)
	clusterCount := len(sizes)
	nonSingletonCount := len(slices.DeleteFunc(sizes, func(size int) bool { return size < 2 }))
	violationCount := 0
	for _, set := range result.Memberships {
		if len(set) < options.MinMemberships || options.MaxMemberships > 0 && len(set) > options.MaxMemberships {
			violationCount++
		}
	}
	switch {
	case nonSingletonCount == 0:
		result.Stop, result.Reason = cluster.NoClusters, "no two items were found to share a cluster"
	case options.Clusters > 0 && (options.Clusters < nonSingletonCount || options.Clusters > clusterCount):
		result.Stop = cluster.Misfit
		result.Reason = fmt.Sprintf("the answers show %d clusters, not the %d of --clusters", clusterCount, options.Clusters)
	case violationCount > 0:
		result.Stop = cluster.Misfit
		result.Reason = fmt.Sprintf("%d items have more or fewer clusters than --memberships allows", violationCount)
	}
}

// MarkAmbiguous revokes a success whose clusters are not the only ones that fit.
func MarkAmbiguous(result *cluster.Result) {
	if result.Stop != cluster.Met {
		return
	}
	result.Stop = cluster.Exhausted
	result.Reason = "which items share clusters is settled, but other clusters would explain the answers just as well"
	result.Ambiguities = []cluster.Ambiguity{{
		Clusters: ListRange(0, membership.Clusters(result.Memberships)),
		Text:     "These clusters are one of several factorisations that give the same answers.",
	}}
}
