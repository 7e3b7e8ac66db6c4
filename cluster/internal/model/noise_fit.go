package model

import (
	"math"
	"slices"

	"github.com/akin/akin/cluster/internal/state"
)

// CellChange moves one answer between two cells of SufficientStatistics.
type CellChange struct{ From, To int32 }

// Alternative is a local change of the assignment.
type Alternative struct {
	// LogPriorRatio is its log prior odds against the assignment.
	LogPriorRatio float64
	Changes       []CellChange

	// maxLogOdds ends the expansion a little beyond where the alternative would replace the assignment.
	maxLogOdds float64
}

// NoiseCase is the mutually exclusive alternatives of one item or block.
type NoiseCase struct {
	Alternatives []Alternative
	Weight       float64
	// IsBlock means that the case overlaps others. Its term is then bounded, since the product would count the entropy
	// of its items again.
	IsBlock bool
}

// NoiseEvidence approximates the marginal likelihood of the noise θ by its expansion around the assignment z:
//
//	P(answers | θ) ∝ P(answers | z, θ) · ∏ over cases (1 + Σ over alternatives prior odds × likelihood ratio).
//
// An answer that alone put an item in its cluster thus says nothing of the noise, whereas counting the answers that
// contradict z would take it for a correct one.
type NoiseEvidence struct {
	Counts *SufficientStatistics
	Cases  []NoiseCase
	// IsGraph means that the answers are a graph's edges, where a cluster may have few of its possible edges.
	IsGraph bool

	// TreeEdgeCount is the number of answers that it takes to connect the members of each cluster.
	TreeEdgeCount float64

	hasSimilarity                        bool
	maxFalseNegativeRate                 float64
	logLikelihoods, expectedCounts, odds []float64
}

// computeLogLikelihood evaluates the expansion, and leaves each cell's expected count in expectedCounts.
func (e *NoiseEvidence) computeLogLikelihood(noise *Noise) (sum float64) {
	counts := e.Counts
	e.logLikelihoods = state.Extend(e.logLikelihoods, len(counts.counts))
	e.expectedCounts = append(e.expectedCounts[:0], counts.counts...)
	for cell, count := range counts.counts {
		e.logLikelihoods[cell] = math.Log(noise.ComputeLikelihood(counts.classes[cell/counts.levelCount], cell%counts.levelCount, 0))
		sum += count * e.logLikelihoods[cell]
	}
	for _, c := range e.Cases {
		e.odds = e.odds[:0]
		largest := 0.0
		for _, alternative := range c.Alternatives {
			logOdds := min(e.computeLogOdds(alternative), alternative.maxLogOdds)
			e.odds, largest = append(e.odds, logOdds), max(largest, logOdds)
		}
		total := math.Exp(-largest)
		for i, logOdds := range e.odds {
			e.odds[i] = math.Exp(logOdds - largest)
			total += e.odds[i]
		}
		scale := c.Weight / total
		if stayProbability := math.Exp(-largest) / total; c.IsBlock {
			sum, scale = sum+c.Weight*(1-stayProbability), scale*stayProbability
		} else {
			sum += c.Weight * (largest + math.Log(total))
		}
		for i, alternative := range c.Alternatives {
			weight := scale * e.odds[i]
			if e.computeLogOdds(alternative) > alternative.maxLogOdds {
				continue
			}
			for _, change := range alternative.Changes {
				e.expectedCounts[change.From] -= weight
				e.expectedCounts[change.To] += weight
			}
		}
	}
	return sum
}

func (e *NoiseEvidence) computeLogOdds(alternative Alternative) float64 {
	logOdds := alternative.LogPriorRatio
	for _, change := range alternative.Changes {
		logOdds += e.logLikelihoods[change.To] - e.logLikelihoods[change.From]
	}
	return logOdds
}

// computeLogPrior returns the log prior density of the parameters, and adds its gradient to gradient.
func (e *NoiseEvidence) computeLogPrior(parameters, gradient []float64) (sum float64) {
	addNormal := func(index int, mean, deviation float64) {
		z := (parameters[index] - mean) / deviation
		sum -= z * z / 2
		gradient[index] -= z / deviation
	}
	// The logit of an error rate is sign times the parameter. Its mode under this prior is the mean of a beta posterior.
	addErrorRate := func(index int, sign, maxRate float64) {
		rate := Clamp(Sigmoid(sign*parameters[index]), 1e-300, 1-1e-12)
		sum += tuned.PriorErrorCount*math.Log(rate) + tuned.PriorCorrectCount*math.Log1p(-rate)
		gradient[index] += sign * (tuned.PriorErrorCount*(1-rate) - tuned.PriorCorrectCount*rate)
		if !e.IsGraph && rate > maxRate {
			addNormal(index, sign*Logit(maxRate), 0.02)
		}
	}
	addErrorRate(parameterIntercept, 1, tuned.MaxFalsePositiveRate)
	if e.hasSimilarity {
		// Without a prior on the most similar pairs, every yes could be put down to similarity.
		const highSimilarity = 0.45
		logit := parameters[parameterIntercept] + highSimilarity*parameters[parameterSlope]
		rate, excess := Clamp(Sigmoid(logit), 1e-300, 1-1e-12), max(logit-Logit(tuned.MaxSimilarFalsePositiveRate), 0)/0.1
		sum += tuned.PriorSimilarCount*math.Log1p(-rate) - excess*excess/2
		derivative := -tuned.PriorSimilarCount*rate - excess/0.1
		gradient[parameterIntercept] += derivative
		gradient[parameterSlope] += derivative * highSimilarity
	}
	addErrorRate(parameterIntercept+1, -1, tuned.MaxFalseNegativeRate)
	// A prior that expects too many matches is no evidence of false noes: only a cycle inside a cluster can show one.
	if limit := -Logit(min(e.maxFalseNegativeRate, 0.9)); parameters[parameterIntercept+1] < limit && !e.IsGraph {
		addNormal(parameterIntercept+1, limit, 0.1)
	}
	addErrorRate(parameterCountError, 1, tuned.MaxFalsePositiveRate)
	addNormal(parameterMultipleGain, 0, 1)
	for side := range 2 {
		rate := Clamp(Sigmoid(parameters[parameterReviewError+side]), 1e-300, 1-1e-12)
		sum += tuned.PriorErrorCount*math.Log(rate) + tuned.PriorReviewCount*math.Log1p(-rate)
		gradient[parameterReviewError+side] += tuned.PriorErrorCount*(1-rate) - tuned.PriorReviewCount*rate
		// A labeler says yes more readily to similar items, if anything.
		if addNormal(parameterSlope+side, tuned.SlopeMean, tuned.SlopeDeviation); parameters[parameterSlope+side] < 0 {
			addNormal(parameterSlope+side, 0, 0.3)
		}
		// A low concentration would let a run of equal votes pass as one mistake that was repeated.
		if addNormal(parameterConcentration+side, math.Log(8), 0.7); parameters[parameterConcentration+side] < math.Log(float64(4+4*side)) {
			addNormal(parameterConcentration+side, math.Log(float64(4+4*side)), 0.02)
		}
	}
	for index := parameterFirstLabeler; index < len(parameters); index++ {
		addNormal(index, 0, tuned.LabelerDeviation)
	}
	return sum
}

// FitNoise returns the most probable noise, searching from start. The prior also has a point mass on a labeler that
// never errs, whose posterior probability scales the error rates down.
func (e *NoiseEvidence) FitNoise(start *Noise, labelerCount int) *Noise {
	parameters := slices.Clone(start.parameters)
	if labelerCount > 1 {
		parameters = state.Extend(parameters, parameterFirstLabeler+2*labelerCount)
	}
	e.computeLogLikelihood(&Noise{parameters: parameters, errorScale: 1})
	for _, c := range e.Cases {
		for i := range c.Alternatives {
			c.Alternatives[i].maxLogOdds = max(e.computeLogOdds(c.Alternatives[i]), 0) + 1
		}
	}
	e.hasSimilarity = slices.ContainsFunc(e.Counts.classes, func(class state.ObservationClass) bool { return class.SimilarityBin > 0 })
	if !e.IsGraph {
		e.Counts = e.Counts.shrinkFalseNegatives()
	}
	errors := e.Counts.CountErrors()
	e.maxFalseNegativeRate = tuned.MaxHiddenErrorRatio * (errors[1].Successes + tuned.PriorErrorCount) /
		(max(errors[1].Trials-e.TreeEdgeCount, errors[1].Successes) + tuned.PriorCorrectCount)
	parameters = maximize(parameters, e.estimateInverseCurvatures(&Noise{parameters: parameters, errorScale: 1}), 50, func(x, gradient []float64) float64 {
		noise := &Noise{parameters: x, errorScale: 1}
		clear(gradient)
		logPosterior := e.computeLogLikelihood(noise) + e.computeLogPrior(x, gradient)
		for cell, count := range e.expectedCounts {
			if count != 0 {
				noise.addGradient(e.Counts.classes[cell/e.Counts.levelCount], cell%e.Counts.levelCount, count, gradient)
			}
		}
		return logPosterior
	})
	noise := &Noise{parameters: parameters, errorScale: 1}
	noise.errorScale = e.computeNoisyProbability(noise)
	return noise
}

// computeNoisyProbability returns the posterior probability that the labeler errs at all. The evidence for a noisy
// labeler is the likelihood at the fitted rates, times the prior mass of rates that low.
func (e *NoiseEvidence) computeNoisyProbability(fitted *Noise) float64 {
	rates := fitted.ComputeRates(e.Counts, state.SourceLabeler)
	logOdds := tuned.NoisyLogOdds + max(e.computeLogLikelihood(fitted)-e.computeLogLikelihood(&Noise{parameters: fitted.parameters}), -1)
	for _, rate := range []float64{rates.FalsePositiveRate(), rates.FalseNegativeRate()} {
		logOdds += math.Log(min(rate/tuned.TypicalErrorRate, 1)) / 2
	}
	return Sigmoid(logOdds)
}

// estimateInverseCurvatures returns the inverse of the sum of each parameter's squared gradients over the answers.
func (e *NoiseEvidence) estimateInverseCurvatures(noise *Noise) []float64 {
	curvatures, gradient := slices.Repeat([]float64{0.5}, len(noise.parameters)), make([]float64, len(noise.parameters))
	e.Counts.visit(func(class state.ObservationClass, level int, count float64) {
		noise.addGradient(class, level, 1, gradient)
		labeler := min(parameterFirstLabeler+2*int(class.Labeler), len(gradient))
		for _, indices := range [2][2]int{{0, parameterFirstLabeler}, {labeler, min(labeler+2, len(gradient))}} {
			for i := indices[0]; i < indices[1]; i++ {
				curvatures[i], gradient[i] = curvatures[i]+count*gradient[i]*gradient[i], 0
			}
		}
	})
	for i, curvature := range curvatures {
		curvatures[i] = 1 / curvature
	}
	return curvatures
}
