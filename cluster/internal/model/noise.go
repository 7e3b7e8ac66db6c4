package model

import (
	"math"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/state"
)

const (
	similarityBinCount = 16
	// centerSimilarity is the square root of the cosine at which the intercepts apply.
	centerSimilarity = 0.45
	minErrorRate     = 1e-8
	// countErrorDecay is the factor by which a wrong count becomes less probable for each unit that it is off.
	countErrorDecay = 0.4
)

// QuantizeSimilarity returns the ObservationClass.SimilarityBin of a cosine similarity.
func QuantizeSimilarity(cosine float32) uint8 {
	return 1 + uint8(min(math.Sqrt(float64(max(cosine, 0)))*similarityBinCount, similarityBinCount-1))
}

func getCenteredSimilarity(bin uint8) float64 {
	if bin == 0 {
		return 0
	}
	return (float64(bin)-0.5)/similarityBinCount - centerSimilarity
}

// The indices of Noise.parameters. A parameter with two entries has one for each side: 0 for a pair that shares no
// cluster, and 1 for a pair that does.
const (
	parameterIntercept     = 0
	parameterSlope         = 2
	parameterConcentration = 4
	parameterMultipleGain  = 6
	parameterCountError    = 7
	parameterReviewError   = 8
	parameterFirstLabeler  = 10
)

// Noise is the likelihood of one answer. For a pair with similarity x that shares a cluster (s = 1) or none (s = 0),
//
//	logit P(yes) = intercept[s] + slope[s]·x + labelerEffect[s] + multipleGain·[the pair shares several] + u,
//
// where u is the effect of the pair of clusters (see PairEffects). Later votes on one pair follow a Pólya urn with
// that mean. A count is wrong with one probability. The reviewer has two error rates of its own, and no other term.
type Noise struct {
	parameters []float64
	// errorScale multiplies every error rate. It is the posterior probability that the labeler errs at all.
	errorScale float64
}

// NewNoise returns the noise with the given error rates for every pair and labeler.
func NewNoise(falsePositiveRate, falseNegativeRate float64) *Noise {
	parameters := make([]float64, parameterFirstLabeler)
	parameters[parameterIntercept], parameters[parameterIntercept+1] = Logit(falsePositiveRate), -Logit(falseNegativeRate)
	parameters[parameterConcentration], parameters[parameterConcentration+1] = math.Log(8), math.Log(8)
	parameters[parameterCountError] = Logit((falsePositiveRate + falseNegativeRate) / 2)
	parameters[parameterReviewError], parameters[parameterReviewError+1] = Logit(tuned.PriorErrorCount/tuned.PriorReviewCount), Logit(tuned.PriorErrorCount/tuned.PriorReviewCount)
	return &Noise{parameters: parameters, errorScale: 1}
}

// computeYesRate returns P(yes) for a first vote, with effect added to its logit. An effect alone never makes two
// clusters look like one, or one like two.
func (n *Noise) computeYesRate(class state.ObservationClass, level int, effect float64) float64 {
	if class.Source != state.SourceLabeler {
		errorRate := minErrorRate
		if class.Source == state.SourceReviewer {
			errorRate = max(Sigmoid(n.parameters[parameterReviewError+min(level, 1)]), minErrorRate)
		}
		if level > 0 {
			return 1 - errorRate
		}
		return errorRate
	}
	rate := n.computeUnboundedYesRate(class, level, effect)
	if effect == 0 {
		return rate
	}
	apart, together := n.computeUnboundedYesRate(class, 0, 0), n.computeUnboundedYesRate(class, 1, 0)
	if level == 0 {
		return min(rate, apart+tuned.MaxEffectShare*max(together-apart, 0))
	}
	share := tuned.MaxInsideEffectShare
	if class.SimilarityBin == 0 {
		// Without features, nothing but a high yes rate tells one cluster from several.
		share = tuned.MaxInsideEffectShareWithoutFeatures
	}
	return max(rate, together-share*max(together-apart, 0))
}

func (n *Noise) computeUnboundedYesRate(class state.ObservationClass, level int, effect float64) float64 {
	side := min(level, 1)
	logit := n.parameters[parameterIntercept+side] + n.parameters[parameterSlope+side]*getCenteredSimilarity(class.SimilarityBin) + effect
	if index := parameterFirstLabeler + 2*int(class.Labeler) + side; index < len(n.parameters) {
		logit += n.parameters[index]
	}
	if side == 0 {
		return Clamp(n.errorScale*Sigmoid(logit), minErrorRate, 1-minErrorRate)
	}
	if level > 1 {
		logit += n.parameters[parameterMultipleGain]
	}
	return 1 - Clamp(n.errorScale*Sigmoid(-logit), minErrorRate, 1-minErrorRate)
}

func (n *Noise) computeCountErrorRate() float64 {
	return Clamp(n.errorScale*Sigmoid(n.parameters[parameterCountError]), minErrorRate, 0.9)
}

// ComputeLikelihood returns the probability of an answer of the given class, given that it is not "unsure", for a pair
// that shares level clusters.
func (n *Noise) ComputeLikelihood(class state.ObservationClass, level int, effect float64) float64 {
	switch class.Verdict {
	case answer.Unsure:
		return 1
	case answer.Count:
		if distance := math.Abs(float64(int(class.SharedCount) - level)); distance > 0 {
			return n.computeCountErrorRate() * math.Pow(countErrorDecay, distance)
		}
		return 1 - n.computeCountErrorRate()
	default:
	}
	yesRate := n.computeYesRate(class, level, effect)
	if !class.IsFirstVote() {
		concentration := math.Exp(n.parameters[parameterConcentration+min(level, 1)])
		yesRate = (yesRate*concentration + float64(class.EarlierYesCount)) / (concentration + float64(class.EarlierYesCount+class.EarlierNoCount))
	}
	if class.Verdict == answer.Yes {
		return yesRate
	}
	return 1 - yesRate
}

// addGradient adds weight times the gradient of log ComputeLikelihood to gradient. It assumes errorScale = 1.
func (n *Noise) addGradient(class state.ObservationClass, level int, weight float64, gradient []float64) {
	switch class.Verdict {
	case answer.Unsure:
		return
	case answer.Count:
		if rate := n.computeCountErrorRate(); int(class.SharedCount) == level {
			gradient[parameterCountError] -= weight * rate
		} else {
			gradient[parameterCountError] += weight * (1 - rate)
		}
		return
	default:
	}
	side := min(level, 1)
	rate, likelihood := n.computeYesRate(class, level, 0), n.ComputeLikelihood(class, level, 0)
	byYesRate, yesRate := weight/likelihood, likelihood
	if class.Verdict == answer.No {
		byYesRate, yesRate = -byYesRate, 1-likelihood
	}
	concentration := math.Exp(n.parameters[parameterConcentration+side])
	byRate := byYesRate * concentration / (concentration + float64(class.EarlierYesCount+class.EarlierNoCount))
	byLogit := byRate * rate * (1 - rate)
	if class.Source != state.SourceLabeler {
		if class.Source == state.SourceReviewer {
			gradient[parameterReviewError+side] += byLogit * float64(1-2*side)
		}
		return
	}
	gradient[parameterConcentration+side] += byRate * (rate - yesRate)
	gradient[parameterIntercept+side] += byLogit
	gradient[parameterSlope+side] += byLogit * getCenteredSimilarity(class.SimilarityBin)
	if level > 1 {
		gradient[parameterMultipleGain] += byLogit
	}
	if index := parameterFirstLabeler + 2*int(class.Labeler) + side; index < len(gradient) {
		gradient[index] += byLogit
	}
}

// Rates are mean error rates over some answers.
type Rates struct {
	AnswerCount, UnsureCount float64
	// YesRates holds P(yes) for a pair that shares no cluster, one, and several.
	YesRates [3]float64
	// IsCounting means that most of the answers are counts.
	IsCounting bool
}

// FalsePositiveRate is P(yes) for a pair that shares no cluster.
func (r Rates) FalsePositiveRate() float64 { return r.YesRates[0] }

// FalseNegativeRate is P(no) for a pair that shares one cluster.
func (r Rates) FalseNegativeRate() float64 { return 1 - r.YesRates[1] }

// ErrorRate is the mean of the two error rates.
func (r Rates) ErrorRate() float64 { return (r.FalsePositiveRate() + r.FalseNegativeRate()) / 2 }

// ComputeRates averages the noise over the counted answers from one source.
func (n *Noise) ComputeRates(counts *SufficientStatistics, source state.Source) (rates Rates) {
	var weights [3]float64
	var countAnswerCount float64
	add := func(class state.ObservationClass, level int, weight float64) {
		rate := n.computeYesRate(class, level, 0)
		if class.Verdict == answer.Count {
			if rate = n.computeCountErrorRate(); level > 0 {
				rate = 1 - rate
			}
		}
		rates.YesRates[level] += weight * rate
		weights[level] += weight
	}
	// A small weight on every level defines the rate of a level that has no answers.
	const defaultWeight = 1e-6
	for level := range weights {
		add(state.ObservationClass{Verdict: answer.Yes, Source: source}, level, defaultWeight*defaultWeight)
	}
	counts.visit(func(class state.ObservationClass, level int, count float64) {
		if class.Source != source {
			return
		}
		if rates.AnswerCount += count; !class.IsInformative() {
			rates.UnsureCount += count
			return
		}
		if class.Verdict == answer.Count {
			countAnswerCount += count
		}
		for other := range weights {
			if min(other, 1) == min(level, 1) {
				add(class, other, count)
			} else {
				add(class, other, count*defaultWeight)
			}
		}
	})
	for level, weight := range weights {
		rates.YesRates[level] /= weight
	}
	rates.IsCounting = 2*countAnswerCount > rates.AnswerCount-rates.UnsureCount
	return rates
}
