package eigen

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"
)

func TestLeadingReachesTheFullDecomposition(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for _, n := range []int{1, 2, 5, 40, 120} {
		m, dense := NewMatrix(n), mat.NewSymDense(n, nil)
		for i, row := range m {
			for j := range row {
				row[j] = float32(rng.NormFloat64())
				dense.SetSym(j, i, float64(row[j]))
			}
		}
		var full mat.EigenSym
		full.Factorize(dense, false)
		expected := full.Values(nil)
		slices.SortFunc(expected, func(a, b float64) int { return cmp.Compare(math.Abs(b), math.Abs(a)) })
		var pairs []Pair
		for range 20 {
			pairs = m.ComputeLeadingPairs(pairs, 6, 5, rng)
		}
		for i, p := range pairs[:min(3, n)] {
			residual := m.MultiplyVector(p.Vector)
			axpy(float32(-p.Value), p.Vector, residual)
			if math.Abs(p.Value-expected[i]) > 1e-3 || dot(residual, residual) > 1e-4 {
				t.Errorf("n=%d: value %d is %v with a squared residual of %v, expected %v", n, i, p.Value, dot(residual, residual), expected[i])
			}
		}
	}
}

func TestLeadingOfZero(t *testing.T) {
	for _, p := range NewMatrix(9).ComputeLeadingPairs(nil, 3, 4, rand.New(rand.NewPCG(1, 1))) {
		if p.Value != 0 {
			t.Errorf("got the eigenvalue %v", p.Value)
		}
	}
}
