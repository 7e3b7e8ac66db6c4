// Package eigen finds the few leading eigenpairs of a dense symmetric matrix, from initial estimates.
package eigen

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"
	"gonum.org/v1/gonum/mat"
)

// maxCheapBasisSize is the size up to which the small eigenproblem costs less than the products do.
const maxCheapBasisSize = 48

var blas gonum.Implementation

// Matrix is the lower triangle of a symmetric matrix: row i has i+1 entries. Single precision halves the memory
// that every product has to read.
type Matrix [][]float32

// NewMatrix returns the n×n matrix of zeros.
func NewMatrix(n int) Matrix {
	cells := make([]float32, n*(n+1)/2)
	m := make(Matrix, n)
	for i := range m {
		m[i], cells = cells[:i+1:i+1], cells[i+1:]
	}
	return m
}

// At reads either triangle.
func (m Matrix) At(i, j int) float32 { return m[max(i, j)][min(i, j)] }

// MultiplyVector returns the product with a vector.
func (m Matrix) MultiplyVector(vector []float32) []float32 { return m.multiply([][]float32{vector})[0] }

// Pair is an estimate of an eigenvalue and its unit vector.
type Pair struct {
	Value  float64
	Vector []float32
}

// ReconstructRow sets row to the first entries of row i of Σ value·vector·vectorᵀ.
func ReconstructRow(row []float32, i int, pairs []Pair) {
	clear(row)
	for _, p := range pairs {
		axpy(float32(p.Value)*p.Vector[i], p.Vector[:len(row)], row)
	}
}

// ComputeLeadingPairs estimates the count eigenpairs of largest magnitude, largest first, by Rayleigh–Ritz on a block Krylov
// space. The space starts from the guesses, filled up at random, and takes up to depth products with the matrix.
func (m Matrix) ComputeLeadingPairs(guesses []Pair, count, depth int, rng *rand.Rand) []Pair {
	count = min(count, len(m))
	maxBasisSize := min(len(m), max(2*count, maxCheapBasisSize))
	var basis, images [][]float32
	for _, guess := range guesses[:min(count, len(guesses))] {
		basis = extendBasis(basis, guess.Vector)
	}
	for len(basis) < count {
		vector := make([]float32, len(m))
		for i := range vector {
			vector[i] = float32(rng.NormFloat64())
		}
		basis = extendBasis(basis, vector)
	}
	for step := 1; len(images) < len(basis); step++ {
		block := m.multiply(basis[len(images):])
		images = append(images, block...)
		for i := 0; step < depth && i < len(block) && len(basis) < maxBasisSize; i++ {
			basis = extendBasis(basis, block[i])
		}
	}
	return computeRitzPairs(basis, images, count)
}

// multiply reads each row once for all the vectors, while it is in the cache.
func (m Matrix) multiply(vectors [][]float32) [][]float32 {
	products := make([][]float32, len(vectors))
	for v := range products {
		products[v] = make([]float32, len(m))
	}
	for i, row := range m {
		for v, vector := range vectors {
			products[v][i] = row[i]*vector[i] + dotAxpy(row[:i], vector, products[v], vector[i])
		}
	}
	return products
}

// extendBasis adds to an orthonormal basis the part of a vector that lies outside it, unless that is only rounding error.
func extendBasis(basis [][]float32, vector []float32) [][]float32 {
	vector = slices.Clone(vector)
	before := dot(vector, vector)
	for range 2 { // one pass leaves too much behind when little of the vector is new
		for _, b := range basis {
			axpy(-dot(b, vector), b, vector)
		}
	}
	after := dot(vector, vector)
	if after <= 1e-11*before {
		return basis
	}
	blas.Sscal(len(vector), float32(1/math.Sqrt(float64(after))), vector, 1)
	return append(basis, vector)
}

func computeRitzPairs(basis, images [][]float32, count int) []Pair {
	if count == 0 {
		return nil
	}
	projected := mat.NewSymDense(len(basis), nil)
	for i := range basis {
		for j := range i + 1 {
			projected.SetSym(j, i, float64(dot(basis[i], images[j])))
		}
	}
	var decomposition mat.EigenSym
	if !decomposition.Factorize(projected, true) {
		panic("eigen: the matrix is not finite")
	}
	values, weights := decomposition.RawValues(), decomposition.RawQ()
	order := make([]int, len(values))
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(math.Abs(values[b]), math.Abs(values[a])) })
	pairs := make([]Pair, count)
	for p, column := range order[:count] {
		pairs[p] = Pair{values[column], make([]float32, len(basis[0]))}
		for i, b := range basis {
			axpy(float32(weights.At(i, column)), b, pairs[p].Vector)
		}
	}
	return pairs
}

// dot and axpy run over the length of x.
func dot(x, y []float32) float32 { return blas.Sdot(len(x), x, 1, y, 1) }

func axpy(alpha float32, x, y []float32) { blas.Saxpy(len(x), alpha, x, 1, y, 1) }

// dotAxpy returns row·x and adds alpha·row to y: a row of the lower triangle is also a column of the upper.
func dotAxpy(row, x, y []float32, alpha float32) (sum float32) {
	x, y = x[:len(row)], y[:len(row)]
	vectorLength := getVectorLength(len(row))
	if vectorLength == 0 {
		axpy(alpha, row, y)
		return dot(row, x)
	}
	sum = dotAxpyAVX2(row[:vectorLength], x, y, alpha)
	for j := vectorLength; j < len(row); j++ {
		sum += row[j] * x[j]
		y[j] += alpha * row[j]
	}
	return sum
}
