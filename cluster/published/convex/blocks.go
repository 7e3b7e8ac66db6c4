package convex

import (
	"cmp"
	"slices"

	"github.com/akin/akin/cluster/published/internal/eigen"
	"github.com/akin/akin/cluster/published/internal/staged"
	"github.com/akin/akin/internal/membership"
)

// blockTolerance is how far an item's mean entry in a block of a partial clustering may lie from 0 or 1.
const blockTolerance = 0.25

// findBlocks rounds K to disjoint blocks, largest first. An index belongs to the block in which its entries have the
// highest mean, if that is above one half. Means, unlike single entries, are robust to a little high-rank noise.
func findBlocks(k eigen.Matrix) [][]int32 {
	var blocks [][]int32
	isAssigned := make([]bool, len(k))
	weights := k.MultiplyVector(slices.Repeat([]float32{1}, len(k)))
	for _, pivot := range sortByDescendingWeight(weights) {
		if isAssigned[pivot] || weights[pivot] < 1 {
			continue
		}
		block := []int32{pivot}
		for range 3 {
			block = findBlockMembers(k, block, isAssigned)
		}
		if len(block) > 1 {
			blocks = append(blocks, block)
		}
		for _, i := range block {
			isAssigned[i] = true
		}
	}
	means := computeBlockMeans(k, blocks)
	clear(blocks)
	for i := range k {
		best, highest := -1, float32(0.5)
		for b := range means {
			if means[b][i] > highest {
				best, highest = b, means[b][i]
			}
		}
		if best >= 0 {
			blocks[best] = append(blocks[best], int32(i))
		}
	}
	blocks = slices.DeleteFunc(blocks, func(block []int32) bool { return len(block) < 2 })
	slices.SortStableFunc(blocks, func(a, b []int32) int { return len(b) - len(a) })
	return blocks
}

func sortByDescendingWeight(weights []float32) []int32 {
	order := staged.ListRange(0, len(weights))
	slices.SortStableFunc(order, func(i, j int32) int { return cmp.Compare(weights[j], weights[i]) })
	return order
}

// findBlockMembers lists the unassigned indices whose mean entry in the block is above one half.
func findBlockMembers(k eigen.Matrix, block []int32, isAssigned []bool) []int32 {
	var members []int32
	for i, mean := range computeBlockMean(k, block) {
		if mean > 0.5 && !isAssigned[i] {
			members = append(members, int32(i))
		}
	}
	return members
}

// computeBlockMean returns each row's mean over the block's columns.
func computeBlockMean(k eigen.Matrix, block []int32) []float32 {
	weights, weight := make([]float32, len(k)), 1/float32(len(block))
	if len(block) > len(k)/16 {
		for _, j := range block {
			weights[j] = weight
		}
		return k.MultiplyVector(weights)
	}
	for _, j := range block {
		for i := range weights {
			weights[i] += weight * k.At(i, int(j))
		}
	}
	return weights
}

func computeBlockMeans(k eigen.Matrix, blocks [][]int32) [][]float32 {
	means := make([][]float32, len(blocks))
	for b, block := range blocks {
		means[b] = computeBlockMean(k, block)
	}
	return means
}

// isPartialClustering reports whether K is ones on the blocks and zeros elsewhere, to within blockTolerance.
func isPartialClustering(k eigen.Matrix, blocks [][]int32) bool {
	memberships := membership.FromMembers(len(k), blocks)
	rest := slices.DeleteFunc(staged.ListRange(0, len(k)), func(i int32) bool { return memberships[i] != nil })
	for b, means := range computeBlockMeans(k, append(slices.Clip(blocks), rest)) {
		for i, mean := range means {
			if slices.Contains(memberships[i], int32(b)) {
				mean = 1 - mean
			} else if memberships[i] == nil && b == len(blocks) {
				mean -= k[i][i] / float32(len(rest)) // A's diagonal is 1 whatever the clusters
			}
			if mean > blockTolerance {
				return false
			}
		}
	}
	return true
}
