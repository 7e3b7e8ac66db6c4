// Package factor turns a similarity matrix AAᵀ back into the membership matrix A, as in Appendices A and D of
// Huleihel, Mazumdar, Médard and Pal, "Same-Cluster Querying for Overlapping Clusters" (NeurIPS 2019).
//
// A real factorization gives each item a point whose dot products are the similarities. It is A up to a rotation,
// and a binary factorization finds the rotation.
package factor

import (
	"math"

	"gonum.org/v1/gonum/blas"
	"gonum.org/v1/gonum/blas/blas64"
	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/lapack/lapack64"
	"gonum.org/v1/gonum/mat"
)

// MaxClusters is the largest rank that the methods built on this package accept.
const MaxClusters = 64

// tolerance separates rounding error from a true difference between numbers that come from small integers.
const tolerance = 1e-6

// Basis is a set of items with independent membership vectors.
type Basis struct {
	// Items index the similarity matrix.
	Items []int
	// lower holds their points: the Cholesky factor of their similarities.
	lower blas64.Triangular
}

// NewBasis picks as many independent items as it can, up to maxRank, by Cholesky factorization with pivoting.
func NewBasis(similarity mat.Symmetric, maxRank int) *Basis {
	n := similarity.SymmetricDim()
	work := mat.NewSymDense(n, nil)
	work.CopySym(similarity)
	pivots := make([]int, n)
	upper, rank, _ := lapack64.Pstrf(work.RawSymmetric(), pivots, 1e-9*max(1, mat.Max(work)), make([]float64, 2*n))
	rank = min(rank, maxRank)
	lower := blas64.Triangular{Uplo: blas.Lower, Diag: blas.NonUnit, N: rank, Stride: max(rank, 1), Data: make([]float64, rank*rank)}
	for i := range rank {
		for j := range i + 1 {
			lower.Data[i*rank+j] = upper.Data[j*upper.Stride+i]
		}
	}
	return &Basis{pivots[:rank], lower}
}

// SolvePoint solves for an item's point, given its similarity to each item of the basis.
func (b *Basis) SolvePoint(similarity func(basisItem int) float64) []float64 {
	point := make([]float64, len(b.Items))
	for i, item := range b.Items {
		point[i] = similarity(item)
	}
	blas64.Trsv(blas.NoTrans, b.lower, blas64.Vector{N: len(point), Inc: 1, Data: point})
	return point
}

// GetPoint returns the point of Items[index].
func (b *Basis) GetPoint(index int) []float64 {
	rank := len(b.Items)
	return b.lower.Data[index*rank : (index+1)*rank]
}

// HasSimilarity reports whether two points have the given similarity.
func HasSimilarity(a, b []float64, similarity float64) bool {
	return math.Abs(floats.Dot(a, b)-similarity) < tolerance
}
