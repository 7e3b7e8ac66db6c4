package convex

import (
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/floats"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/published/internal/eigen"
	"github.com/akin/akin/cluster/published/internal/staged"
)

const (
	maxEmbeddingDimensions = 64
	// minSameClusterCosine is the cosine from which two items count as members of one cluster. Those of different clusters have
	// a cosine near or below 0.
	minSameClusterCosine = 0.8
)

// estimateRates estimates p and q without clusters. It embeds the items by those eigenvectors of the centered
// answers that exceed the noise spectrum, and takes the yes rates of the pairs with a high cosine and of those
// with a low one. It fails if no eigenvalue does.
func estimateRates(grid *staged.Grid, positions []int32, rng *rand.Rand) (rates cluster.YesRates, ok bool) {
	total := countAnswersWithin(grid, positions)
	mean := total.Rate()
	if mean == 0 || mean == 1 {
		return cluster.YesRates{Same: 1}, mean == 1
	}
	centered := eigen.NewMatrix(len(positions))
	visitAnswers(grid, positions, func(i, j int, yes float64) { centered[i][j] = float32(yes - mean) })
	points := embedItems(centered, total.Total, mean*(1-mean), rng)
	var same, different staged.BinomialCount
	visitAnswers(grid, positions, func(i, j int, yes float64) {
		if cosine := floats.Dot(points[i], points[j]); cosine >= minSameClusterCosine {
			same.Add(staged.BinomialCount{Yes: yes, Total: 1})
		} else if cosine < 1-minSameClusterCosine {
			different.Add(staged.BinomialCount{Yes: yes, Total: 1})
		}
	})
	rates = cluster.YesRates{Same: same.Rate(), Different: different.Rate()}
	return rates, rates.Same > rates.Different
}

// embedItems gives each item a unit vector, which is empty if no eigenvalue exceeds the noise spectrum.
func embedItems(centered eigen.Matrix, answerCount, variance float64, rng *rand.Rand) [][]float64 {
	// Independent entries give eigenvalues up to 2·√(the summed variance of a row).
	edge := 1.1 * 2 * math.Sqrt(2*answerCount/float64(len(centered))*variance)
	var pairs []eigen.Pair
	for count := 4; count <= maxEmbeddingDimensions; count *= 2 {
		pairs = centered.ComputeLeadingPairs(pairs, count, 2*searchDepth, rng)
		if math.Abs(pairs[len(pairs)-1].Value) <= edge {
			break
		}
	}
	points := make([][]float64, len(centered))
	for i := range points {
		for _, p := range pairs {
			if p.Value > edge {
				points[i] = append(points[i], float64(p.Vector[i])*math.Sqrt(p.Value))
			}
		}
		if length := floats.Norm(points[i], 2); length > 0 {
			floats.Scale(1/length, points[i])
		}
	}
	return points
}

// visitAnswers visits the answered pairs of a group of positions, by their indices in it, with i > j.
func visitAnswers(grid *staged.Grid, positions []int32, visit func(i, j int, yes float64)) {
	for i, position := range positions {
		for j, other := range positions[:i] {
			switch {
			case grid.Yes[position].Has(int(other)):
				visit(i, j, 1)
			case grid.Known[position].Has(int(other)):
				visit(i, j, 0)
			}
		}
	}
}
