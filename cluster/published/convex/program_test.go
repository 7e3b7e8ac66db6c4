package convex

import (
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/simulate"
)

// solveReference is textbook ADMM on CP1, in double precision and with a full decomposition a step.
func solveReference(p program) *mat.Dense {
	n, step := len(p.a), 1/math.Sqrt(p.c1*p.c2)
	z, dual := mat.NewDense(n, n, nil), mat.NewDense(n, n, nil)
	for range 400 {
		var difference, vectors, k mat.Dense
		difference.Sub(z, dual)
		var full mat.EigenSym
		full.Factorize(mat.NewSymDense(n, difference.RawMatrix().Data), true)
		full.VectorsTo(&vectors)
		values := full.Values(nil)
		for i, value := range values {
			values[i] = math.Copysign(max(0, math.Abs(value)-step), value)
		}
		k.Product(&vectors, mat.NewDiagDense(n, values), vectors.T())
		dual.Add(dual, &k)
		z.Apply(func(i, j int, x float64) float64 {
			return min(1, max(0, x+step*[]float64{-p.c2, p.c1}[p.a[max(i, j)][min(i, j)]]))
		}, dual)
		dual.Sub(dual, z)
	}
	return z
}

// computeObjective is CP1 as printed.
func computeObjective(p program, k *mat.Dense) float64 {
	var svd mat.SVD
	svd.Factorize(k, mat.SVDNone)
	total := 0.0
	for i, value := range svd.Values(nil) {
		total += value
		for j := range p.a {
			a := p.a[max(i, j)][min(i, j)]
			total += []float64{p.c2, p.c1}[a] * math.Abs(float64(a)-k.At(i, j))
		}
	}
	return total
}

func TestSolveEqualsTheReference(t *testing.T) {
	for seed, kappa := range []float64{1, 1.3, 1.7, 2.2, 3, 6} {
		labeler := simulate.Labeler{Truth: simulate.Planted([]int{22, 12, 6}, uint64(seed)), Noise: simulate.Flip(0.2), Seed: uint64(seed)}
		a := make([][]uint8, 40)
		for i := range int32(40) {
			a[i] = make([]uint8, i+1)
			for j := range i + 1 {
				if i == j || labeler.Answer(answer.Pair{A: i, B: j}, 0).Together() {
					a[i][j] = 1
				}
			}
		}
		p := newProgram(a, cluster.YesRates{Same: 0.8, Different: 0.2}, kappa, 2)
		expected := solveReference(p)
		for precision, tolerance := range map[precision]float64{{1e-5, 2000, 2000, 40}: 1e-4, roundingPrecision: 1e-2} {
			k, err := p.solve(t.Context(), precision, rand.New(rand.NewPCG(1, 1)))
			if err != nil {
				t.Fatal(err)
			}
			actual := mat.NewDense(40, 40, nil)
			actual.Apply(func(i, j int, _ float64) float64 { return float64(k.At(i, j)) }, actual)
			if math.Abs(computeObjective(p, actual)/computeObjective(p, expected)-1) > tolerance {
				t.Errorf("κ=%v, %v: objective %v, expected %v", kappa, precision, computeObjective(p, actual), computeObjective(p, expected))
			}
			if precision != roundingPrecision && !mat.EqualApprox(actual, expected, 0.02) {
				t.Errorf("κ=%v: K differs from the reference's", kappa)
			}
		}
	}
}
