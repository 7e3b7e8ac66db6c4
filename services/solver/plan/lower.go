package plan

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/combin"
	"gonum.org/v1/gonum/stat/distuv"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/combinatorics"
)

// coinBits is the entropy of a coin with the given chance.
func coinBits(chance float64) float64 { return stat.Entropy([]float64{chance, 1 - chance}) / math.Ln2 }

// rowBits is the entropy of one item's clusters.
func (p problem) rowBits() float64 {
	if p.perItem > 0 {
		return combin.LogGeneralizedBinomial(float64(p.clusters), float64(p.perItem)) / math.Ln2
	}
	return float64(p.clusters) * coinBits(p.p)
}

// mostShared is the most clusters that two items can share.
func (p problem) mostShared() int {
	if p.perItem > 0 {
		return p.perItem
	}
	return p.clusters
}

// sharedChance is the chance that two random items share so many clusters (eq. 91 for the uniform ensemble).
func (p problem) sharedChance(shared int) float64 {
	if d := p.perItem; d > 0 {
		return combinatorics.Binomial(d, shared) * combinatorics.Binomial(p.clusters-d, d-shared) / combinatorics.Binomial(p.clusters, d)
	}
	return distuv.Binomial{N: float64(p.clusters), P: p.p * p.p}.Prob(float64(shared))
}

// lowerBound is Theorem 7 or 8 of Huleihel et al. Its yes/no forms all divide by the information in the answer to a
// random pair.
func (p problem) lowerBound() *solverv1.PlanEstimate {
	theorem, equation := 7, 104
	if p.perItem > 0 {
		theorem, equation = 8, 107
	}
	answerBits := p.capacity()
	if !p.noise.Counts {
		var yes, noiseBits float64
		for shared := range p.mostShared() + 1 {
			yes += p.sharedChance(shared) * p.noise.YesProbability(shared)
			noiseBits += p.sharedChance(shared) * coinBits(p.noise.YesProbability(shared))
		}
		answerBits = max(coinBits(min(yes, 1))-noiseBits, 1e-15)
		if equation++; p.noise.Sigma > 0 {
			equation++
		}
	}
	bits := float64(p.items) * max(0, p.rowBits()-float64(p.clusters)*p.miss)
	return &solverv1.PlanEstimate{Source: fmt.Sprintf("Theorem %d, eq. %d", theorem, equation), Questions: bits / answerBits}
}

// floor is the entropy of the rows, less that of the clusters' order, over the capacity of an answer.
func (p problem) floor() *solverv1.PlanEstimate {
	order, _ := math.Lgamma(float64(p.clusters + 1))
	bits := max(0, float64(p.items)*p.rowBits()-order/math.Ln2)
	return &solverv1.PlanEstimate{Source: "entropy over capacity", Questions: bits / p.capacity()}
}

// capacity is the most that one answer can tell, in bits. A yes/no channel needs only its two extreme inputs, and
// for two inputs the capacity has a closed form.
func (p problem) capacity() float64 {
	if p.noise.Counts {
		return math.Log2(float64(p.mostShared() + 1))
	}
	low, high := p.noise.YesProbability(0), p.noise.YesProbability(p.mostShared())
	slope := (coinBits(high) - coinBits(low)) / (high - low)
	return math.Log2(1+math.Exp2(-slope)) + low*slope - coinBits(low)
}
