package inference

import (
	"math"
	"slices"

	"github.com/akin/akin/cluster/internal/state"
)

// memberEdge is an answer between two members of a cluster, which are numbered by their index among the members.
type memberEdge struct {
	other  int32
	weight float32
}

// buildMemberGraph returns the answers among members, with weight 1 for a yes and -1 for a no.
func buildMemberGraph(graph *state.Graph, members []int32) (edges [][]memberEdge, indices map[int32]int32) {
	indices = make(map[int32]int32, len(members))
	for index, item := range members {
		indices[item] = int32(index)
	}
	edges = make([][]memberEdge, len(members))
	for index, item := range members {
		for _, link := range graph.Links[item] {
			other, isMember := indices[link.Other]
			if class := graph.Classes[link.Class]; isMember && class.IsPositive() {
				edges[index] = append(edges[index], memberEdge{other, 1})
			} else if isMember && class.IsInformative() {
				edges[index] = append(edges[index], memberEdge{other, -1})
			}
		}
	}
	return edges, indices
}

// proposeSplits returns subsets of a cluster's members that may be joined to the others by mistake: the subtrees of a
// spanning forest of the yeses, which include every part that hangs on a single yes, and one side of a bisection.
// featureSide is one side of a bisection by the features alone.
func (b *Belief) proposeSplits(members []int32) (subsets [][]int32, featureSide []int32) {
	const minSplitSize, minBisectionSize = 4, 6
	if len(members) < minSplitSize {
		return nil, nil
	}
	edges, indices := buildMemberGraph(b.Graph, members)
	subsets = listSubtrees(edges, members)
	if len(members) < minBisectionSize {
		return subsets, nil
	}
	centerWeights(edges)
	if b.Features != nil {
		featureEdges := make([][]memberEdge, len(members))
		for index, item := range members {
			total, start := 1.0, len(edges[index])
			b.Features.VisitNeighbors(item, func(_ int32, weight float64) { total += weight })
			b.Features.VisitNeighbors(item, func(neighbor int32, weight float64) {
				if other, isMember := indices[neighbor]; isMember {
					edges[index] = append(edges[index], memberEdge{other, float32(weight / total)})
				}
			})
			featureEdges[index] = edges[index][start:]
		}
		featureSide = bisect(featureEdges, members, b.Seed)
	}
	side := bisect(edges, members, b.Seed)
	subsets = append(slices.DeleteFunc(subsets, func(subset []int32) bool { return isSameSubset(subset, side) }), side)
	return slices.DeleteFunc(subsets, func(subset []int32) bool { return isSameSubset(subset, featureSide) }), featureSide
}

func isSameSubset(x, y []int32) bool {
	return len(x) == len(y) && !slices.ContainsFunc(x[:min(len(x), 8)], func(item int32) bool { return !slices.Contains(y, item) })
}

// listSubtrees returns the subtrees of a breadth-first spanning forest that hold from 2 to half of the members.
// It lists large subtrees only if they are whole components.
func listSubtrees(edges [][]memberEdge, members []int32) (subtrees [][]int32) {
	const maxSubtreeSize, unvisited = 48, -2
	parents := slices.Repeat([]int32{unvisited}, len(members))
	order := make([]int32, 0, len(members))
	visitComponent := func(root int32) {
		parents[root], order = state.None, append(order, root)
		for next := len(order) - 1; next < len(order); next++ {
			for _, edge := range edges[order[next]] {
				if edge.weight > 0 && parents[edge.other] == unvisited {
					parents[edge.other], order = order[next], append(order, edge.other)
				}
			}
		}
	}
	root := 0
	for index := range edges {
		if len(edges[index]) > len(edges[root]) {
			root = index
		}
	}
	visitComponent(int32(root))
	for index := range int32(len(members)) {
		if parents[index] == unvisited {
			visitComponent(index)
		}
	}
	sizes := slices.Repeat([]int32{1}, len(members))
	for _, index := range slices.Backward(order) {
		if parents[index] != state.None {
			sizes[parents[index]] += sizes[index]
		}
	}
	// In preorder every subtree is a contiguous range.
	preorder, nextFree := make([]int32, len(members)), make([]int32, len(members))
	var rootPosition int32
	for _, index := range order {
		position := &rootPosition
		if parents[index] != state.None {
			position = &nextFree[parents[index]]
		}
		start, size := *position, sizes[index]
		preorder[start], nextFree[index], *position = members[index], start+1, start+size
		if size > 1 && 2*int(size) <= len(members) && (size <= maxSubtreeSize || parents[index] == state.None) {
			subtrees = append(subtrees, preorder[start:start+size:start+size])
		}
	}
	return subtrees
}

// centerWeights subtracts the yes rate from each answer, since a yes says little where nearly all answers are yeses.
func centerWeights(edges [][]memberEdge) {
	const minYesWeight = 0.15
	yesCount, answerCount := float32(1), float32(2)
	for _, own := range edges {
		for _, edge := range own {
			yesCount, answerCount = yesCount+max(edge.weight, 0), answerCount+1
		}
	}
	for _, own := range edges {
		for i := range own {
			if own[i].weight > 0 {
				own[i].weight = max(1-yesCount/answerCount, minYesWeight)
			} else {
				own[i].weight = -yesCount / answerCount
			}
		}
	}
}

// bisect returns the smaller side of a cut of a signed graph, by power iteration on its normalized adjacency matrix.
func bisect(edges [][]memberEdge, members []int32, seed uint64) []int32 {
	const iterationCount = 16
	values := make([]float64, len(edges))
	for index := range values {
		values[index] = float64(state.Hash(seed+uint64(members[index]))>>40)/(1<<23) - 1
	}
	for range iterationCount {
		var mean, squares float64
		for index, own := range edges {
			sum, degree := 0.0, 0.3
			for _, edge := range own {
				sum, degree = sum+float64(edge.weight)*values[edge.other], degree+math.Abs(float64(edge.weight))
			}
			values[index] = 0.2*values[index] + sum/degree
			mean, squares = mean+values[index]/float64(len(values)), squares+values[index]*values[index]/float64(len(values))
		}
		// Clipping keeps the vector from concentrating on a few members.
		scale := 1 / math.Sqrt(squares-mean*mean+1e-12)
		for index, value := range values {
			values[index] = min(max((value-mean)*scale, -1.5), 1.5)
		}
	}
	var sides [2][]int32
	for index, value := range values {
		side := 0
		if value > 0 {
			side = 1
		}
		sides[side] = append(sides[side], members[index])
	}
	return slices.MinFunc(sides[:], func(x, y []int32) int { return len(x) - len(y) })
}
