package convex

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestVectorKernelEqualsTheScalarOne(t *testing.T) {
	const n = 64
	if getVectorLength(n) == 0 {
		t.Skip("this processor lacks AVX2")
	}
	rng, gain := rand.New(rand.NewPCG(1, 1)), [2]float32{-0.7, 1.3}
	a, k, v, m := make([]uint8, n), make([]float32, n), make([]float32, n), make([]float32, n)
	for j := range n {
		a[j], k[j], v[j] = uint8(rng.IntN(2)), rng.Float32(), float32(rng.NormFloat64())
	}
	expectedV, expectedM := slices.Clone(v), slices.Clone(m)
	actual, expected := updateRowAVX2(a, k, v, m, gain), updateRow(a, k, expectedV, expectedM, gain)
	isNear := func(x, y float32) bool { return math.Abs(float64(x-y)) < 1e-4 }
	if !isNear(actual, expected) || !slices.EqualFunc(v, expectedV, isNear) || !slices.EqualFunc(m, expectedM, isNear) {
		t.Errorf("got %v, %v, %v\nwant %v, %v, %v", actual, v, m, expected, expectedV, expectedM)
	}
}
