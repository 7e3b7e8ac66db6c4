package factor

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/mat"
)

// maxSplitsPerItem is how many random splits may fail for one item. Each works with a substantial probability if any can.
const maxSplitsPerItem = 60

// CompleteDiagonal fills in the diagonal of a similarity matrix G of the given rank, which no question gives.
// For disjoint groups I and J without i, whose block of G has the full rank, G(i,i) = G(i,J)·G(I,J)⁻¹·G(I,i).
// It returns the observed rank: a lower one if the items are too few, a higher one if the given rank is wrong.
func CompleteDiagonal(g *mat.SymDense, rank int, rng *rand.Rand) (observedRank int) {
	n := g.SymmetricDim()
	if n < 3 {
		return 0
	}
	isKnown := make([]bool, n)
	for i, failureCount := 0, 0; i < n; {
		others := slices.DeleteFunc(rng.Perm(n), func(j int) bool { return j == i })
		left, right := findIndependentBlock(g, others[:n/2], others[n/2:])
		var inverse mat.Dense
		switch {
		case len(left) > rank:
			return len(left)
		case len(left) < rank || len(right) != rank || inverse.Inverse(extractBlock(g, left, right)) != nil:
			observedRank = max(observedRank, min(len(left), rank-1))
			if failureCount++; failureCount == maxSplitsPerItem {
				return observedRank
			}
			continue
		}
		for j := range n {
			if !isKnown[j] && !slices.Contains(left, j) && !slices.Contains(right, j) {
				only := []int{j}
				g.SetSym(j, j, math.Round(mat.Inner(extractBlock(g, only, right).RowView(0), &inverse, extractBlock(g, only, left).RowView(0))))
				isKnown[j] = true
			}
		}
		for failureCount = 0; i < n && isKnown[i]; {
			i++
		}
	}
	return rank
}

// findIndependentBlock narrows a block of g to independent rows and independent columns.
func findIndependentBlock(g mat.Matrix, rows, columns []int) (keptRows, keptColumns []int) {
	selectIndependent := func(m mat.Matrix, indices []int) (kept []int) {
		var products mat.SymDense
		products.SymOuterK(1, m)
		for _, i := range NewBasis(&products, len(indices)).Items {
			kept = append(kept, indices[i])
		}
		return kept
	}
	b := extractBlock(g, rows, columns)
	return selectIndependent(b, rows), selectIndependent(b.T(), columns)
}

func extractBlock(g mat.Matrix, rows, columns []int) *mat.Dense {
	b := mat.NewDense(len(rows), len(columns), nil)
	b.Apply(func(i, j int, _ float64) float64 { return g.At(rows[i], columns[j]) }, b)
	return b
}
