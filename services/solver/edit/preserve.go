package edit

import (
	"slices"

	"github.com/akin/akin/services/solver/outcome"
)

// PreserveClusters returns a copy of fitted that still has every cluster of previous that no constraint mentions. It is
// for a fit after an edit, which has no new answers that could justify the loss of an unrelated cluster. Both outcomes
// must satisfy the series.
func (s *Series) PreserveClusters(previous, fitted *outcome.Outcome, isPartition bool) *outcome.Outcome {
	r, a, before := s.resolve(fitted.Indices, isPartition), fitted.GetAssignment(), previous.GetAssignment()
	sets := outcome.Rearrange(before.Sets, previous.Indices, fitted.Indices)
	confidence := outcome.Rearrange(before.Confidence, previous.Indices, fitted.Indices)
	// lossBalances holds, by cluster id, the members that have left minus those that have stayed.
	lossBalances := map[int32]int{}
	for position, set := range sets {
		for _, id := range set {
			if slices.Contains(a.Sets[position], id) {
				lossBalances[id]--
			} else {
				lossBalances[id]++
			}
		}
	}
	for _, l := range r.labels {
		for _, id := range l.ids {
			delete(lossBalances, id)
		}
	}
	for position, set := range sets {
		index := slices.IndexFunc(set, func(id int32) bool { return lossBalances[id] > 0 })
		if index < 0 {
			continue
		}
		a.Sets[position] = set
		if name := before.Names[set[index]]; name != "" {
			a.Names[set[index]] = name
		}
		if a.Confidence != nil && confidence != nil {
			a.Confidence[position] = min(a.Confidence[position], confidence[position])
		}
	}
	return fitted.Reassign(s.apply(r, a))
}
