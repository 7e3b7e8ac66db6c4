package factor

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/mat"

	"github.com/akin/akin/cluster/published/internal/eigen"
)

const (
	maxDenoisingRounds = 8
	maxBasisAttempts   = 20
)

// FactorizeNoisy factorizes a similarity matrix of the given rank in which some entries are wrong. It overwrites the
// matrix. The items whose errors it cannot repair, at most half, get a nil membership set.
func FactorizeNoisy(ctx context.Context, similarity eigen.Matrix, rank int, rng *rand.Rand) (*Factorization, error) {
	n := len(similarity)
	distances := denoiseMatrix(similarity, rank, rng)
	median := slices.Sorted(slices.Values(distances))[n/2]
	for attempt := range maxBasisAttempts {
		// Wrong entries invalidate a basis, so try the less noisy half of the items first, then all, then a few at random.
		var trusted []int
		for _, i := range rng.Perm(n) {
			if attempt == 0 && distances[i] <= median || attempt == 1 || attempt > 1 && len(trusted) <= min(n/2, 10*rank) {
				trusted = append(trusted, i)
			}
		}
		factorization, err := factorizeWithBasis(ctx, similarity, trusted, rank)
		if !errors.Is(err, ErrNoFactorization) {
			return factorization, err
		}
	}
	return nil, ErrNoFactorization
}

// denoiseMatrix alternates between the nearest matrix of the given rank and the nearest of integers. It returns how far each
// row had to move in the last rounding.
func denoiseMatrix(similarity eigen.Matrix, rank int, rng *rand.Rand) []float64 {
	var pairs []eigen.Pair
	distances, lowRank := make([]float64, len(similarity)), make([]float32, len(similarity))
	for round, changed := 0, true; changed && round < maxDenoisingRounds; round++ {
		pairs, changed = similarity.ComputeLeadingPairs(pairs, rank, 5, rng), false
		clear(distances)
		for i, row := range similarity {
			eigen.ReconstructRow(lowRank[:len(row)], i, pairs)
			for j := range row {
				rounded := max(0, math.Round(float64(lowRank[j])))
				distance := math.Abs(rounded - float64(lowRank[j]))
				distances[i] += distance
				distances[j] += distance
				changed = changed || row[j] != float32(rounded)
				row[j] = float32(rounded)
			}
		}
	}
	return distances
}

// factorizeWithBasis takes a basis among the trusted items, and factorizes the items whose points then have the right
// length. A wrong similarity to the basis almost never leaves the length right.
func factorizeWithBasis(ctx context.Context, similarity eigen.Matrix, trusted []int, rank int) (*Factorization, error) {
	submatrix := mat.NewSymDense(len(trusted), nil)
	for i, a := range trusted {
		for j, b := range trusted[:i+1] {
			submatrix.SetSym(j, i, float64(similarity.At(a, b)))
		}
	}
	basis := NewBasis(submatrix, rank)
	if len(basis.Items) < rank {
		return nil, ErrNoFactorization
	}
	var consistent []int
	var points [][]float64
	for i := range similarity {
		point := basis.SolvePoint(func(b int) float64 { return float64(similarity.At(i, trusted[b])) })
		if HasSimilarity(point, point, float64(similarity.At(i, i))) {
			consistent, points = append(consistent, i), append(points, point)
		}
	}
	if 2*len(consistent) < len(similarity) {
		return nil, ErrNoFactorization
	}
	factorization, err := basis.FactorizeBinary(ctx, points)
	if err != nil {
		return nil, err
	}
	memberships := make([][]int32, len(similarity))
	for index, i := range consistent {
		memberships[i] = factorization.Memberships[index]
	}
	return &Factorization{memberships, factorization.IsUnique}, nil
}

// Regression assigns an item by least squares on its similarities to items whose memberships are known.
type Regression struct {
	memberships [][]int32
	normal      mat.Cholesky
}

// NewRegression skips nil membership sets. It fails if the others do not have full rank.
func NewRegression(memberships [][]int32, clusterCount int) (*Regression, bool) {
	cooccurrence := mat.NewSymDense(clusterCount, nil)
	for _, set := range memberships {
		for i, a := range set {
			for _, b := range set[i:] {
				cooccurrence.SetSym(int(a), int(b), cooccurrence.At(int(a), int(b))+1)
			}
		}
	}
	r := &Regression{memberships: memberships}
	return r, r.normal.Factorize(cooccurrence) && r.normal.Cond() < 1/tolerance
}

// PredictMemberships returns the least-squares membership vector, rounded to the size largest entries, or each by itself if size is 0.
func (r *Regression) PredictMemberships(similarities []int, size int) []int32 {
	sums := make([]float64, r.normal.SymmetricDim())
	for i, set := range r.memberships {
		for _, cluster := range set {
			sums[cluster] += float64(similarities[i])
		}
	}
	weights := mat.NewVecDense(len(sums), sums)
	_ = r.normal.SolveVecTo(weights, weights) // it fails only on a condition that NewRegression has ruled out
	set := []int32{}
	for len(set) < size || size == 0 && floats.Max(sums) > 0.5 {
		cluster := floats.MaxIdx(sums)
		set, sums[cluster] = append(set, int32(cluster)), math.Inf(-1)
	}
	slices.Sort(set)
	return set
}
