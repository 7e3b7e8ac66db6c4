package trial

import (
	"slices"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/client"
	"github.com/akin/akin/internal/membership"
)

// The diagnostics of the triangles methods from which inferences are judged.
const (
	sampleItems    = "sample"
	sampleOverlaps = "sample-overlaps"
)

func score(truth [][]int32, result *client.Result, diagnostics []*solverv1.Diagnostic, seed int32) *benchv1.Trial {
	scores := membership.Score(truth, result.Rows)
	outcome := &benchv1.Trial{
		Seed: seed, Stop: result.Summary.GetStop(), Questions: result.Summary.GetQuestions(), Rounds: result.Summary.GetRounds(),
		ReviewQuestions: result.Summary.GetReviewQuestions(), Wrong: int32(scores.Wrong), Clusters: int32(scores.FoundClusters),
		Precision: scores.Precision, Recall: scores.Recall, F1: scores.F1,
	}
	var sample, overlaps []float32
	for _, diagnostic := range diagnostics {
		switch {
		case diagnostic.GetName() == sampleItems:
			sample = diagnostic.GetValues()
		case diagnostic.GetName() == sampleOverlaps:
			overlaps = diagnostic.GetValues()
		case seed == 1:
			outcome.Diagnostics = append(outcome.Diagnostics, diagnostic)
		}
	}
	if len(overlaps) > 0 {
		outcome.RightInferences, outcome.WrongInferences = judgeInferences(truth, sample, overlaps)
	}
	return outcome
}

// judgeInferences compares the inferred numbers of shared clusters, for each pair of the sample, with the true ones.
func judgeInferences(truth [][]int32, sample, overlaps []float32) (right, wrong int64) {
	for i, row := range slices.Collect(slices.Chunk(overlaps, len(sample))) {
		for j, inferred := range row[:i] {
			if int(inferred) == membership.Shared(truth[int(sample[i])], truth[int(sample[j])]) {
				right++
			} else {
				wrong++
			}
		}
	}
	return right, wrong
}
