package model

import "math"

// MaxChannelLevels is the most levels that a Channel tells apart.
const MaxChannelLevels = 5

// maxDivergence caps the worth of one answer in nats: beyond it, the question that excludes more alternatives is better.
const maxDivergence = 6

// Channel gives the worth of a question, whoever answers it.
type Channel struct {
	Rates
	// LevelCount is how many levels the answers tell apart.
	LevelCount int
	// Divergence is the Kullback-Leibler divergence, in nats, of an answer at the first level from one at the second.
	Divergence [MaxChannelLevels][MaxChannelLevels]float64
	// MeanDivergence is the typical evidence from one answer that tells two membership sets apart.
	MeanDivergence float64
	// MaxReductionRate is the fraction of an error probability that such an answer is expected to remove.
	MaxReductionRate float64

	entropies [3]float64
}

// NewChannel returns the channel of a labeler with the given mean rates.
func NewChannel(rates Rates) *Channel {
	c := &Channel{Rates: rates, LevelCount: 2}
	if rates.IsCounting {
		c.LevelCount = MaxChannelLevels
	} else if rates.YesRates[2] > rates.YesRates[1]+0.05 {
		c.LevelCount = 3
	}
	for level, rate := range rates.YesRates {
		c.entropies[level] = ComputeBinaryEntropy(rate)
	}
	for truth := range c.LevelCount {
		for alternative := range c.LevelCount {
			p, q := rates.YesRates[min(truth, 2)], rates.YesRates[min(alternative, 2)]
			if rates.IsCounting && truth != alternative {
				p, q = rates.YesRates[1], rates.YesRates[0]*countErrorDecay
			}
			c.Divergence[truth][alternative] = min(p*math.Log(p/q)+(1-p)*math.Log((1-p)/(1-q)), maxDivergence)
		}
	}
	c.MeanDivergence = max((c.Divergence[0][1]+c.Divergence[1][0])/2, 1e-3)
	c.MaxReductionRate = -math.Expm1(-c.MeanDivergence)
	return c
}

// ComputeInformation returns the mutual information between an answer and a level with the given probabilities.
func (c *Channel) ComputeInformation(probabilities *[MaxChannelLevels]float64) float64 {
	var yesRate, entropy float64
	for level, probability := range probabilities[:c.LevelCount] {
		if c.IsCounting {
			entropy += ComputeEntropyTerm(probability)
		} else {
			yesRate += probability * c.YesRates[level]
			entropy -= probability * c.entropies[level]
		}
	}
	if c.IsCounting {
		return entropy
	}
	return ComputeBinaryEntropy(yesRate) + entropy
}

// ComputeBinaryEntropy returns the entropy of a Bernoulli variable in nats.
func ComputeBinaryEntropy(p float64) float64 { return ComputeEntropyTerm(p) + ComputeEntropyTerm(1-p) }

// ComputeEntropyTerm returns −p ln p.
func ComputeEntropyTerm(p float64) float64 {
	if p < 1e-300 {
		return 0
	}
	return -p * FastLog(p)
}
