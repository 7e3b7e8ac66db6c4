package features

import (
	"context"
	"math/rand/v2"
)

const (
	// Up to maxExactItems, comparing all pairs costs no more than searching.
	maxExactItems = 2048
	treeCount     = 5
	maxBranches   = 48
	maxLeafItems  = 256
)

// initializeGraph builds a forest of random pivot trees, and compares all pairs within each leaf.
func (d *denseMatrix) initializeGraph(ctx context.Context, g *neighborGraph) (isExact bool, err error) {
	if d.countItems() <= maxExactItems {
		d.compareAllPairs(g, listItems(d.countItems()))
		return true, ctx.Err()
	}
	forest := make([][][]int32, treeCount)
	err = runInParallel(ctx, treeCount, func() func(int) {
		return func(tree int) {
			c := treeBuilder{d, rand.New(rand.NewPCG(1, uint64(tree)))}
			forest[tree] = c.appendLeaves(ctx, nil, listItems(d.countItems()))
		}
	})
	for _, leaves := range forest {
		if err != nil {
			break
		}
		err = runInParallel(ctx, len(leaves), func() func(int) {
			return func(leaf int) { d.compareAllPairs(g, leaves[leaf]) }
		})
	}
	return false, err
}

func listItems(n int) []int32 {
	items := make([]int32, n)
	for i := range items {
		items[i] = int32(i)
	}
	return items
}

func (d *denseMatrix) compareAllPairs(g *neighborGraph, items []int32) {
	for i, a := range items {
		v := d.Vector(a)
		for _, b := range items[:i] {
			similarity := v.DotDense(d.getRow(int(b)))
			g.insertNeighbor(a, b, similarity)
			g.insertNeighbor(b, a, similarity)
		}
	}
}

// treeBuilder builds one tree.
type treeBuilder struct {
	*denseMatrix
	rng *rand.Rand
}

// appendLeaves recursively assigns each item to the nearest of a few random pivots, and appends the leaves.
// Many branches need few passes over the vectors, and a pass costs more in memory reads than in arithmetic.
func (c treeBuilder) appendLeaves(ctx context.Context, leaves [][]int32, items []int32) [][]int32 {
	if len(items) <= maxLeafItems || ctx.Err() != nil {
		return append(leaves, items)
	}
	pivots := make([][]float32, min(maxBranches, 2*len(items)/maxLeafItems+1))
	for i := range pivots {
		pivots[i] = c.getRow(int(items[c.rng.IntN(len(items))]))
	}
	groups := make([][]int32, len(pivots))
	for _, item := range items {
		v, nearest, maxSimilarity := c.Vector(item), 0, float32(-2)
		for i := range pivots {
			i = (i + int(item)) % len(pivots) // distributes ties among the pivots
			if similarity := v.DotDense(pivots[i]); similarity > maxSimilarity {
				nearest, maxSimilarity = i, similarity
			}
		}
		groups[nearest] = append(groups[nearest], item)
	}
	for _, group := range groups {
		if half := len(group) / 2; len(group) == len(items) {
			leaves = c.appendLeaves(ctx, c.appendLeaves(ctx, leaves, group[:half]), group[half:])
		} else {
			leaves = c.appendLeaves(ctx, leaves, group)
		}
	}
	return leaves
}
