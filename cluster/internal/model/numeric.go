// Package model holds the likelihood of the answers and the prior over membership sets, and fits their parameters.
// docs/how-it-works.md gives the formulas together.
package model

import (
	"math"

	"github.com/akin/akin/cluster/internal/tuning"
)

var tuned = &tuning.Default

// FastExp is e^x to about four digits, at a third of the cost of math.Exp. It is exact at 0.
func FastExp(x float64) float64 {
	if x < -700 {
		return 0
	}
	x = min(x, 700) * math.Log2E
	whole := math.Floor(x)
	fraction := x - whole
	power := math.Float64frombits(uint64(int64(whole)+1023) << 52)
	return power * (1 + fraction*(0.6951786+fraction*(0.2261697+fraction*0.0786517)))
}

// Sigmoid is the inverse of Logit.
func Sigmoid(x float64) float64 { return 1 / (1 + math.Exp(-x)) }

// Logit returns the log-odds of a probability.
func Logit(p float64) float64 { return math.Log(p / (1 - p)) }

// LogAdd returns log(e^a + e^b).
func LogAdd(a, b float64) float64 {
	if a < b {
		a, b = b, a
	}
	if math.IsInf(b, -1) {
		return a
	}
	return a + math.Log1p(math.Exp(b-a))
}

// LogGamma returns the log of the gamma function of a positive x.
func LogGamma(x float64) float64 {
	value, _ := math.Lgamma(x)
	return value
}

// Clamp limits x to the interval from low to high.
func Clamp(x, low, high float64) float64 { return min(max(x, low), high) }

func log32(x float32) float32 { return float32(math.Log(float64(x))) }

// BinomialCount is a number of successes in a number of trials.
type BinomialCount struct{ Successes, Trials float64 }

// Add counts one trial with a weight.
func (c *BinomialCount) Add(isSuccess bool, weight float64) {
	if c.Trials += weight; isSuccess {
		c.Successes += weight
	}
}

// Plus returns the pooled count.
func (c BinomialCount) Plus(other BinomialCount) BinomialCount {
	return BinomialCount{c.Successes + other.Successes, c.Trials + other.Trials}
}

// Minus returns the count without other.
func (c BinomialCount) Minus(other BinomialCount) BinomialCount {
	return BinomialCount{c.Successes - other.Successes, c.Trials - other.Trials}
}

// ComputeLogLikelihood returns the log-probability of the trials, in their order, at a success rate.
func (c BinomialCount) ComputeLogLikelihood(rate float64) (sum float64) {
	if c.Successes > 0 {
		sum += c.Successes * math.Log(rate)
	}
	if failures := c.Trials - c.Successes; failures > 0 {
		sum += failures * math.Log1p(-rate)
	}
	return sum
}

// ComputeMaxLogLikelihood is ComputeLogLikelihood at the observed rate.
func (c BinomialCount) ComputeMaxLogLikelihood() float64 {
	return c.ComputeLogLikelihood(c.Successes / c.Trials)
}

// ComputeLogLikelihoodRatio compares the observed rate with the given one. It is negative if the observed rate is lower.
func (c BinomialCount) ComputeLogLikelihoodRatio(rate float64) float64 {
	return math.Copysign(c.ComputeMaxLogLikelihood()-c.ComputeLogLikelihood(rate), c.Successes-rate*c.Trials)
}

var logTable = func() (table [1024]float32) {
	for n := range table {
		table[n] = log32(float32(n))
	}
	return table
}()

// GetLog returns the natural logarithm of n.
func GetLog(n int32) float32 {
	if int(n) < len(logTable) {
		return logTable[n]
	}
	return log32(float32(n))
}

// FastLog is the natural logarithm of a positive, normal x to about five digits, at a third of the cost of math.Log.
func FastLog(x float64) float64 {
	// The exponent is chosen so that the mantissa lies between √½ and √2.
	bits := math.Float64bits(x)
	exponent := int64(bits-math.Float64bits(math.Sqrt2/2)) >> 52
	mantissa := math.Float64frombits(bits - uint64(exponent<<52))
	z := (mantissa - 1) / (mantissa + 1)
	return float64(exponent)*math.Ln2 + z*(2+z*z*(2.0/3+z*z*0.41))
}
