package outcome

import (
	"cmp"
	"slices"

	"github.com/akin/akin/cluster"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
)

const leastCertainItems = 20

// Summary says why the run stopped, and what the outcome is worth.
func (o *Outcome) Summary() *solverv1.Summary {
	result := &o.Result
	summary := &solverv1.Summary{
		Stop: o.Stop, Reason: result.Reason, Algorithm: o.Algorithm,
		Items: int32(len(o.IDs)), Clusters: int32(len(o.Clusters)), Questions: o.Questions, Rounds: o.Rounds,
		Resolution: int32(result.Resolution), Features: o.Features, FeatureBits: result.FeatureBits, Notes: result.Notes,
		// A result of the first release has only pairs, and no stored ItemsShown.
		ItemsShown: cmp.Or(o.ItemsShown, 2*o.Questions), ReviewQuestions: o.ReviewQuestions,
	}
	if o.Final && result.Confidence != nil {
		summary.Exact, summary.ExpectedWrong = new(result.Exact), new(result.ExpectedWrong)
	}
	if result.Noise != nil {
		summary.Noise = noise("", *result.Noise)
	}
	for labeler, name := range o.Labelers[:min(len(o.Labelers), len(result.Labelers))] {
		labelerNoise := noise(name, result.Labelers[labeler])
		labelerNoise.Reviewer = slices.Contains(o.Reviewers, name)
		summary.Labelers = append(summary.Labelers, labelerNoise)
	}
	for position, row := range result.Memberships {
		if len(row) == 0 {
			summary.Unclustered++
		}
		if result.Unasked != nil && result.Unasked[position] {
			summary.Unasked++
		}
	}
	for _, position := range leastCertain(result.Confidence) {
		summary.LeastCertain = append(summary.LeastCertain, o.placement(position))
	}
	for _, ambiguity := range result.Ambiguities {
		summary.Ambiguities = append(summary.Ambiguities,
			&solverv1.Ambiguity{Clusters: o.clusterIDs(ambiguity.Clusters), Text: ambiguity.Text})
	}
	return summary
}

func noise(labeler string, n cluster.Noise) *solverv1.Noise {
	return &solverv1.Noise{Labeler: labeler, Answers: n.Answers, FalseYes: n.FalseYes, FalseNo: n.FalseNo, Unsure: n.Unsure, Misplaced: n.Misplaced}
}

func leastCertain(confidence []float64) []int32 {
	var least []int32
	for position, value := range confidence {
		if value >= 1 || len(least) == leastCertainItems && value >= confidence[least[leastCertainItems-1]] {
			continue
		}
		least = append(least, int32(position))
		slices.SortStableFunc(least, func(a, b int32) int { return cmp.Compare(confidence[a], confidence[b]) })
		least = least[:min(len(least), leastCertainItems)]
	}
	return least
}

func (o *Outcome) placement(position int32) *solverv1.Placement {
	placement := &solverv1.Placement{Id: o.IDs[position], Clusters: o.clusterIDs(o.Result.Memberships[position])}
	if o.Result.Confidence != nil {
		placement.Confidence = &o.Result.Confidence[position]
	}
	placement.Unasked = o.Result.Unasked != nil && o.Result.Unasked[position]
	return placement
}

func (o *Outcome) clusterIDs(numbers []int32) []int32 {
	ids := make([]int32, len(numbers))
	for i, number := range numbers {
		ids[i] = o.Clusters[number]
	}
	return ids
}
