package model

import (
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/state"
)

// SufficientStatistics counts answers by observation class and by level, the number of clusters that the pair shares.
type SufficientStatistics struct {
	classes    []state.ObservationClass
	levelCount int
	counts     []float64
}

// NewSufficientStatistics returns zero counts for the classes that graph has now.
func NewSufficientStatistics(graph *state.Graph) *SufficientStatistics {
	return &SufficientStatistics{graph.Classes, graph.LevelCount, make([]float64, len(graph.Classes)*graph.LevelCount)}
}

// GetCell returns the index of a class and a level among the counts.
func (s *SufficientStatistics) GetCell(class uint32, level int) int32 {
	return int32(int(class)*s.levelCount + min(level, s.levelCount-1))
}

// Add counts an answer with a weight.
func (s *SufficientStatistics) Add(class uint32, level int, weight float64) {
	s.counts[s.GetCell(class, level)] += weight
}

func (s *SufficientStatistics) visit(visit func(class state.ObservationClass, level int, count float64)) {
	for cell, count := range s.counts {
		if count > 0 {
			visit(s.classes[cell/s.levelCount], cell%s.levelCount, count)
		}
	}
}

// CountErrors returns the contradicting answers among the informative ones, for pairs that share no cluster and for
// pairs that do.
func (s *SufficientStatistics) CountErrors() (errors [2]BinomialCount) {
	s.visit(func(class state.ObservationClass, level int, count float64) {
		if class.IsInformative() {
			errors[min(level, 1)].Add(class.IsPositive() != (level > 0), count)
		}
	})
	return errors
}

// ComputeSimilarityGain returns by how much a rate for each similarity raises the log-likelihood of the counted answers, against one
// rate for each type of error.
func (s *SufficientStatistics) ComputeSimilarityGain() (gain float64) {
	var errors [2][similarityBinCount + 1]BinomialCount
	s.visit(func(class state.ObservationClass, level int, count float64) {
		if class.IsInformative() {
			errors[min(level, 1)][class.SimilarityBin].Add(class.IsPositive() != (level > 0), count)
		}
	})
	for _, bins := range errors {
		var all BinomialCount
		for _, bin := range bins {
			// Each bin's own rate costs one nat.
			if all = all.Plus(bin); bin.Trials > 0 {
				gain += bin.ComputeMaxLogLikelihood() - 1
			}
		}
		gain -= all.ComputeMaxLogLikelihood()
	}
	return gain
}

// SplitByLabeler returns the counts of each labeler.
func (s *SufficientStatistics) SplitByLabeler(labelerCount int) []*SufficientStatistics {
	parts := make([]*SufficientStatistics, labelerCount)
	for labeler := range parts {
		parts[labeler] = &SufficientStatistics{levelCount: s.levelCount}
	}
	for index, class := range s.classes {
		part := parts[class.Labeler]
		part.classes, part.counts = append(part.classes, class), append(part.counts, s.counts[index*s.levelCount:][:s.levelCount]...)
	}
	return parts
}

// CountDissimilarErrors counts the yeses on pairs that share no cluster and whose features have next to nothing in common.
func (s *SufficientStatistics) CountDissimilarErrors() (errors BinomialCount) {
	const maxSimilarity = 0.06
	s.visit(func(class state.ObservationClass, level int, count float64) {
		if level == 0 && class.IsInformative() && class.SimilarityBin > 0 && class.SimilarityBin <= QuantizeSimilarity(maxSimilarity) {
			errors.Add(class.IsPositive(), count)
		}
	})
	return errors
}

// ShrinkFalseNegativeRate returns the rate of noes inside clusters, drawn toward that of a labeler who mostly says yes
// there. Clusters that the labeler confuses would otherwise pass as one with many false noes.
func ShrinkFalseNegativeRate(errors [2]BinomialCount, maxPriorCount float64) float64 {
	observed := errors[1].Successes / (errors[1].Trials + 1e-9)
	expected := max(tuned.TypicalFalseNegativeRate, 1.4*(errors[0].Successes+3)/(errors[0].Trials+10))
	priorCount := min(tuned.FalseNegativePriorRatio*errors[1].Trials, maxPriorCount)
	return min(observed, (errors[1].Successes+priorCount*expected)/(errors[1].Trials+priorCount+1e-9))
}

// shrinkFalseNegatives returns the counts with ShrinkFalseNegativeRate applied to the pairs that are not dissimilar.
func (s *SufficientStatistics) shrinkFalseNegatives() *SufficientStatistics {
	isSimilar := func(class state.ObservationClass) bool {
		return class.SimilarityBin == 0 || getCenteredSimilarity(class.SimilarityBin) > tuned.HighSimilarity
	}
	errors := [2]BinomialCount{s.CountErrors()[0]}
	s.visit(func(class state.ObservationClass, level int, count float64) {
		if level > 0 && class.IsInformative() && isSimilar(class) {
			errors[1].Add(!class.IsPositive(), count)
		}
	})
	maxPriorCount := tuned.MaxFalseNegativePriorCount
	if slices.ContainsFunc(s.classes, func(class state.ObservationClass) bool { return class.SimilarityBin > 0 }) {
		maxPriorCount = tuned.MaxSimilarPriorCount
	}
	rate, observed := ShrinkFalseNegativeRate(errors, maxPriorCount), errors[1].Successes/(errors[1].Trials+1e-9)
	if rate >= observed {
		return s
	}
	shrunk := &SufficientStatistics{s.classes, s.levelCount, slices.Clone(s.counts)}
	for cell := range shrunk.counts {
		if class := s.classes[cell/s.levelCount]; cell%s.levelCount > 0 && class.Verdict == answer.Yes && isSimilar(class) {
			shrunk.counts[cell] *= (1 - rate) / rate * observed / (1 - observed + 1e-9)
		}
	}
	return shrunk
}
