package convex

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/published/internal/staged"
)

// isSignificant reports whether a block is too large and too dense for any group of its size, among itemCount items
// with no clusters, to match it with probability over 0.01.
func isSignificant(grid *staged.Grid, block []int32, itemCount int, rates cluster.YesRates) bool {
	inside := countAnswersWithin(grid, block)
	size := float64(len(block))
	logGroupCount := size * math.Log(math.E*float64(itemCount)/size)
	return inside.Rate() > rates.Different && inside.ComputeLogLikelihoodRatio(rates.Different) > logGroupCount+math.Log(100)
}

// countAnswersWithin counts the answers to the pairs of a group of positions.
func countAnswersWithin(grid *staged.Grid, positions []int32) staged.BinomialCount {
	group := staged.NewBitSets(1, grid.ColumnCount)[0]
	var count staged.BinomialCount
	for _, position := range positions {
		count.Add(grid.CountAnswers(int(position), group))
		group.Add(int(position))
	}
	return count
}

// buildAdjacency returns the lower triangle of A for a group of positions.
func buildAdjacency(grid *staged.Grid, positions []int32) [][]uint8 {
	a := make([][]uint8, len(positions))
	for i, position := range positions {
		row, yes := make([]uint8, i+1), grid.Yes[position]
		for j, other := range positions[:i] {
			row[j] = uint8(yes[uint32(other)/64] >> (uint32(other) % 64) & 1)
		}
		row[i] = 1
		a[i] = row
	}
	return a
}

// assignmentModel gives each remaining item's posterior over some clusters and no cluster.
type assignmentModel struct {
	grid      *staged.Grid
	remaining []int32
	rates     cluster.YesRates
}

// visitPosteriors visits the remaining items with the index of their own cluster and the posterior over all. The last index is for
// none of the clusters.
func (b assignmentModel) visitPosteriors(clusters [][]int32, visit func(position int32, own int, posterior []float64)) {
	sameYes, sameNo := staged.ComputeLogProbabilities(b.rates.Same)
	otherYes, otherNo := staged.ComputeLogProbabilities(b.rates.Different)
	noCluster := len(clusters)
	members, own := staged.NewBitSets(noCluster, b.grid.ColumnCount), slices.Repeat([]int{noCluster}, b.grid.ColumnCount)
	unassignedCount := len(b.remaining)
	for c, cluster := range clusters {
		unassignedCount -= len(cluster)
		for _, position := range cluster {
			members[c].Add(int(position))
			own[position] = c
		}
	}
	posterior := make([]float64, noCluster+1)
	for _, position := range b.remaining {
		for c := range clusters {
			t := b.grid.CountAnswers(int(position), members[c])
			posterior[c] = t.Yes*(sameYes-otherYes) + (t.Total-t.Yes)*(sameNo-otherNo)
		}
		// The prior of no cluster is its observed frequency.
		posterior[noCluster] = math.Log(max(staged.MissingMembershipOdds, float64(unassignedCount*noCluster)/float64(len(b.remaining))))
		total := floats.LogSumExp(posterior)
		for c, score := range posterior {
			posterior[c] = math.Exp(score - total)
		}
		visit(position, own[position], posterior)
	}
}

// completeClusters adds to each cluster the unassigned items whose posterior favors it. At the paper's constants K
// is near 0 for the members with the fewest yeses, which could never be clustered once their cluster was removed.
func (b assignmentModel) completeClusters(clusters [][]int32) [][]int32 {
	completed := make([][]int32, len(clusters)+1)
	b.visitPosteriors(clusters, func(position int32, own int, posterior []float64) {
		if own == len(clusters) {
			own = floats.MaxIdx(posterior)
		}
		completed[own] = append(completed[own], position)
	})
	return completed[:len(clusters)]
}

// computeExpectedErrors is, for each cluster, the expected number of false and missing members.
func (b assignmentModel) computeExpectedErrors(clusters [][]int32) []float64 {
	expected := make([]float64, len(clusters))
	b.visitPosteriors(clusters, func(_ int32, own int, posterior []float64) {
		for c := range clusters {
			if c == own {
				expected[c] += 1 - posterior[c]
			} else {
				expected[c] += posterior[c]
			}
		}
	})
	return expected
}
