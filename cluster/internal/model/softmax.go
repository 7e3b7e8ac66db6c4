package model

import (
	"math"

	"gonum.org/v1/gonum/mat"
)

// Covariates describes how an item relates to a cluster. The constants in covariates.go index it.
type Covariates [CovariateCount]float32

// Softmax is the learned part of the prior. An item chooses option o with probability
//
//	(1 − φ)·exp(base[o] + weights·x[o])/Z + φ·exp(base[o])/Z₀,
//
// where φ, the FallbackWeight, is the probability that the item's features say nothing.
type Softmax struct {
	Weights        Covariates
	FallbackWeight float64
}

// ComputeScore returns weights·x.
func (s *Softmax) ComputeScore(x *Covariates) float64 {
	var score float32
	for i, weight := range &s.Weights {
		score += weight * x[i]
	}
	return float64(score)
}

// SoftmaxOption is one option of a SoftmaxCase.
type SoftmaxOption struct {
	Covariates Covariates
	LogBase    float32
	// Likelihood is the probability of the item's answers under this option, up to a common factor.
	Likelihood float32
}

// SoftmaxCase is one item's choice. A case whose likelihoods are all equal has no gradient, so the prior never learns
// from its own unchecked predictions.
type SoftmaxCase struct {
	Options []SoftmaxOption
	// FallbackLikelihood is the probability of the answers under the fallback, or 0 if the case has none.
	FallbackLikelihood float64
}

const softmaxParameterCount = CovariateCount + 1

type softmaxVector [softmaxParameterCount]float64

// FitSoftmax returns the posterior mode, by quasi-Newton steps from start. The curvature starts as the outer product of
// the cases' gradients (Berndt, Hall, Hall and Hausman, 1974), and then takes BFGS updates.
func FitSoftmax(cases []SoftmaxCase, start Softmax, iterationCount int) Softmax {
	const maxStep, tolerance = 2, 0.05
	current := start
	logPosterior, gradient, curvature := current.evaluate(cases, true)
	for stepScale := 1.0; iterationCount > 0; iterationCount-- {
		var cholesky mat.Cholesky
		var step, change, product mat.VecDense
		if !cholesky.Factorize(curvature) || cholesky.SolveVecTo(&step, gradient) != nil || mat.Dot(&step, gradient) < tolerance {
			break
		}
		step.ScaleVec(stepScale*min(1, maxStep/mat.Norm(&step, math.Inf(1))), &step)
		next := current
		for i := range next.Weights {
			next.Weights[i] += float32(step.AtVec(i))
		}
		next.FallbackWeight = Sigmoid(Logit(current.FallbackWeight) + step.AtVec(CovariateCount))
		nextLogPosterior, nextGradient, _ := next.evaluate(cases, false)
		change.SubVec(gradient, nextGradient)
		product.MulVec(curvature, &step)
		if slope := mat.Dot(&change, &step); slope > 0.05*mat.Dot(&product, &step) {
			curvature.SymRankOne(curvature, -1/mat.Dot(&product, &step), &product)
			curvature.SymRankOne(curvature, 1/slope, &change)
		} else if nextLogPosterior > logPosterior {
			curvature.SymRankOne(curvature, -0.7/mat.Dot(&product, &step), &product)
		}
		if stepScale /= 2; nextLogPosterior > logPosterior {
			current, logPosterior, gradient, stepScale = next, nextLogPosterior, nextGradient, 1
		}
	}
	return current
}

func (s *Softmax) evaluate(cases []SoftmaxCase, needsCurvature bool) (logPosterior float64, _ *mat.VecDense, _ *mat.SymDense) {
	var gradient softmaxVector
	var curvature [softmaxParameterCount * softmaxParameterCount]float64
	for i, weight := range s.Weights {
		prior := weightPriors[i]
		deviation := prior.upperDeviation
		if float64(weight) < prior.mode {
			deviation = prior.lowerDeviation
		}
		z := (float64(weight) - prior.mode) / deviation
		logPosterior -= z * z / 2
		gradient[i] = -z / deviation
		curvature[i*softmaxParameterCount+i] = 1 / (deviation * deviation)
	}
	logPosterior += tuned.PriorFallbackCount*math.Log(s.FallbackWeight) + tuned.PriorFeatureCount*math.Log1p(-s.FallbackWeight)
	gradient[CovariateCount] = tuned.PriorFallbackCount*(1-s.FallbackWeight) - tuned.PriorFeatureCount*s.FallbackWeight
	curvature[len(curvature)-1] = tuned.PriorFallbackCount

	var probabilities []float64
	for _, c := range cases {
		var explained, fallbackWeight float64
		probabilities, explained = s.computeProbabilities(c.Options, probabilities[:0])
		if c.FallbackLikelihood > 0 {
			fallbackWeight = s.FallbackWeight
		}
		likelihood := explained + fallbackWeight*(c.FallbackLikelihood-explained)
		logPosterior += math.Log(likelihood)
		var sums Covariates
		for i, probability := range probabilities {
			residual := float32((1 - fallbackWeight) * probability * (float64(c.Options[i].Likelihood) - explained) / likelihood)
			if residual > 1e-7 || residual < -1e-7 {
				for j, x := range &c.Options[i].Covariates {
					sums[j] += residual * x
				}
			}
		}
		own := softmaxVector{CovariateCount: (c.FallbackLikelihood - explained) / likelihood * fallbackWeight * (1 - fallbackWeight)}
		for i, sum := range sums {
			own[i] = float64(sum)
		}
		for i, x := range own {
			gradient[i] += x
			for j := i; needsCurvature && x != 0 && j < len(own); j++ {
				curvature[i*softmaxParameterCount+j] += x * own[j]
			}
		}
	}
	return logPosterior, mat.NewVecDense(len(gradient), gradient[:]), mat.NewSymDense(len(gradient), curvature[:])
}

// computeProbabilities appends the options' probabilities, and returns the likelihood of the case under them.
func (s *Softmax) computeProbabilities(options []SoftmaxOption, probabilities []float64) (_ []float64, likelihood float64) {
	largest, total := math.Inf(-1), 0.0
	for i := range options {
		score := s.ComputeScore(&options[i].Covariates) + float64(options[i].LogBase)
		if probabilities = append(probabilities, score); score > largest {
			largest = score
		}
	}
	for i, score := range probabilities {
		probabilities[i] = FastExp(score - largest)
		total += probabilities[i]
	}
	for i := range probabilities {
		probabilities[i] /= total
		likelihood += probabilities[i] * float64(options[i].Likelihood)
	}
	return probabilities, likelihood + 1e-300
}

// ComputeGain returns by how many nats a case is more probable than under zero weights, on average.
func (s *Softmax) ComputeGain(cases []SoftmaxCase) (gain float64) {
	var probabilities []float64
	for _, c := range cases {
		var with, without float64
		probabilities, with = s.computeProbabilities(c.Options, probabilities[:0])
		probabilities, without = new(Softmax).computeProbabilities(c.Options, probabilities[:0])
		if c.FallbackLikelihood > 0 {
			with += s.FallbackWeight * (c.FallbackLikelihood - with)
		}
		gain += math.Log(with/without) / float64(len(cases))
	}
	return gain
}
