package triangles

import (
	"math"
	"math/bits"
	"testing"

	"github.com/akin/akin/internal/combinatorics"
	"github.com/akin/akin/internal/simulate"
)

// enumerateRates averages, over every membership set of k bits by its weight, the probability that it says yes to both a and b.
func enumerateRates(k int, a, b uint, noise simulate.Noise, weight func(size int) float64) (both, first float64) {
	for set := range uint(1) << k {
		yes := weight(bits.OnesCount(set)) * noise.YesProbability(bits.OnesCount(set&a))
		first += yes
		both += yes * noise.YesProbability(bits.OnesCount(set&b))
	}
	return both, first
}

// makeOverlappingSets returns two membership sets with the given sizes and overlap.
func makeOverlappingSets(sizeA, sizeB, shared int) (a, b uint) {
	return 1<<sizeA - 1, (1<<sizeB - 1) << (sizeA - shared)
}

func assertNear(t *testing.T, actual, expected float64, labels ...any) {
	t.Helper()
	if math.Abs(actual-expected) > 1e-9*max(1, expected) {
		t.Errorf("%v: got %v, expected %v", labels, actual, expected)
	}
}

func TestUniformRatesEqualEnumeration(t *testing.T) {
	for _, noise := range []simulate.Noise{{}, simulate.Flip(0.1), simulate.YesRates(0.7, 0.1), {Sigma: 0.5}, {Sigma: 2}} {
		for k := 2; k <= 11; k++ {
			for d := 1; d < k; d++ {
				rates := computeUniformRates(k, d, noise)
				for shared := max(0, 2*d-k); shared <= d; shared++ {
					a, b := makeOverlappingSets(d, d, shared)
					expected, _ := enumerateRates(k, a, b, noise, func(size int) float64 {
						if size != d {
							return 0
						}
						return 1 / combinatorics.Binomial(k, d)
					})
					assertNear(t, rates[shared], expected, noise, k, d, shared)
				}
			}
		}
	}
}

func TestIIDRatesEqualEnumeration(t *testing.T) {
	const k, p = 7, 0.3
	weight := func(size int) float64 { return math.Pow(p, float64(size)) * math.Pow(1-p, float64(k-size)) }
	for _, noise := range []simulate.Noise{{}, simulate.Flip(0.1), simulate.YesRates(0.7, 0.1)} {
		e := newIIDModel(k, p, noise)
		for sizeA := range k + 1 {
			for sizeB := range k + 1 {
				for shared := max(0, sizeA+sizeB-k); shared <= min(sizeA, sizeB); shared++ {
					a, b := makeOverlappingSets(sizeA, sizeB, shared)
					both, first := enumerateRates(k, a, b, noise, weight)
					assertNear(t, e.computeTriangleRate(sizeA, sizeB, shared), both, noise, sizeA, sizeB, shared)
					assertNear(t, e.computeYesRate(sizeA), first, noise, sizeA)
					if e.inferSize(first) != sizeA || e.inferOverlap(both, sizeA, sizeB) != shared {
						t.Errorf("sizes %d and %d with overlap %d are not inferred from their own rates", sizeA, sizeB, shared)
					}
				}
			}
		}
	}
}

func TestFormulasAreThePrintedOnes(t *testing.T) {
	const n, k, d, q, p = 1000, 10, 3, 0.1, 0.2
	c, noise := combinatorics.Binomial, simulate.Flip(q)
	for l, rate := range computeUniformRates(k, d, noise) {
		assertNear(t, rate, (1-q)*(1-q)-2*(1-2*q)*(1-q)*c(k-d, d)/c(k, d)+(1-2*q)*(1-2*q)*c(k-2*d+l, d)/c(k, d), "eq. 42")
	}
	logarithm, step := math.Log(2*n*n*n), c(k-2*d+1, d)-c(k-2*d, d)
	base := c(k, d) * c(k, d) * logarithm / (math.Pow(1-2*q, 4) * step * step)
	assertNear(t, ComputeUniformSampleSize(n, k, d, noise, 1), 2*base+2, "eq. 53")
	assertNear(t, ComputeBlindSampleSize(n, k, d, noise, 1), 18*base+2, "eq. 90")
	assertNear(t, ComputeIIDSampleSize(n, k, p, noise, 1), 2*logarithm/(p*p*math.Pow(1-2*q, 4)*math.Pow(1-p, 2*k-2))+2, "eq. 80")
}

func TestSplitCounts(t *testing.T) {
	means, ok := splitCounts([]float64{0, 50, 100, 50, 0, 0, 0, 80, 80, 0, 0, 0, 0, 3}, 3)
	if !ok || means[0] != 2 || means[1] != 7.5 || means[2] != 13 {
		t.Errorf("got %v, %v", means, ok)
	}
	if means, ok := splitCounts([]float64{1, 10, 45, 120, 210, 252, 210, 120, 45, 10, 1}, 2); ok {
		t.Errorf("one Gaussian was split at %v", means)
	}
}
