package factor

import (
	"errors"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/akin/akin/cluster/published/internal/eigen"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/simulate"
)

func computeSimilarities(memberships [][]int32) *mat.SymDense {
	g := mat.NewSymDense(len(memberships), nil)
	for i := range memberships {
		for j := range i + 1 {
			g.SetSym(j, i, float64(membership.Shared(memberships[i], memberships[j])))
		}
	}
	return g
}

func factorizeMatrix(t testing.TB, g *mat.SymDense) (*Factorization, error) {
	t.Helper()
	basis := NewBasis(g, MaxClusters)
	points := make([][]float64, g.SymmetricDim())
	for i := range points {
		points[i] = basis.SolvePoint(func(b int) float64 { return g.At(i, b) })
		for j := range i + 1 {
			if !HasSimilarity(points[i], points[j], g.At(i, j)) {
				t.Fatalf("the real factor misses entry %d,%d", i, j)
			}
		}
	}
	return basis.FactorizeBinary(t.Context(), points)
}

func TestBinaryRecoversTheMemberships(t *testing.T) {
	for name, truth := range map[string][][]int32{
		"partition":          simulate.Uniform(100, 6, 1, 1),
		"2 of 8":             simulate.Uniform(200, 8, 2, 1),
		"3 of 20":            simulate.Uniform(300, 20, 3, 1),
		"7 of 20":            simulate.Uniform(300, 20, 7, 1),
		"iid with unit rows": simulate.IID(300, 8, 0.2, 1),
		"iid with none":      simulate.IID(300, 20, 0.5, 1),
	} {
		factorization, err := factorizeMatrix(t, computeSimilarities(truth))
		if err != nil || !factorization.IsUnique || len(membership.Wrong(truth, factorization.Memberships)) > 0 {
			t.Errorf("%s: got %v, %v", name, factorization, err)
		}
	}
}

// The complements of sets with half of the clusters have the same similarities, contrary to Lemma 3.
func TestHalfOfTheClustersIsNeverUnique(t *testing.T) {
	for membershipCount := 2; membershipCount <= 4; membershipCount++ {
		g := computeSimilarities(simulate.Uniform(300, 2*membershipCount, membershipCount, 1))
		factorization, err := factorizeMatrix(t, g)
		if err != nil || factorization.IsUnique || !mat.Equal(g, computeSimilarities(factorization.Memberships)) {
			t.Errorf("%d memberships: got %v, %v", membershipCount, factorization, err)
		}
	}
}

func TestSomeSimilaritiesHaveNoBinaryFactor(t *testing.T) {
	if _, err := factorizeMatrix(t, mat.NewSymDense(2, []float64{2, 0, 0, 2})); !errors.Is(err, ErrNoFactorization) {
		t.Errorf("two clusters gave two disjoint rows of two: %v", err)
	}
}

func TestCompleteDiagonal(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	for seed := range uint64(10) {
		expected := computeSimilarities(simulate.IID(50, 8, 0.3, seed))
		for rank, expectedRank := range map[int]int{7: 8, 8: 8, 9: 8} {
			g := mat.NewSymDense(50, nil)
			g.CopySym(expected)
			for i := range 50 {
				g.SetSym(i, i, 0)
			}
			if actual := CompleteDiagonal(g, rank, rng); actual != expectedRank || rank == expectedRank && !mat.Equal(g, expected) {
				t.Errorf("seed %d, given rank %d: observed rank %d, or a wrong diagonal", seed, rank, actual)
			}
		}
	}
}

func TestFactorizeNoisyRepairsWrongEntries(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	truth := simulate.Uniform(200, 8, 2, 1)
	g := eigen.NewMatrix(len(truth))
	for i, row := range g {
		for j := range row {
			if row[j] = float32(membership.Shared(truth[i], truth[j])); rng.Float64() < 0.03 {
				row[j] = float32(rng.IntN(3))
			}
		}
	}
	factorization, err := FactorizeNoisy(t.Context(), g, 8, rng)
	if err != nil || len(membership.Wrong(truth, factorization.Memberships)) > 0 {
		t.Errorf("got %v, %v", factorization, err)
	}
}

func BenchmarkBinary20(b *testing.B) {
	g := computeSimilarities(simulate.Uniform(300, 20, 7, 1))
	for b.Loop() {
		if _, err := factorizeMatrix(b, g); err != nil {
			b.Fatal(err)
		}
	}
}
