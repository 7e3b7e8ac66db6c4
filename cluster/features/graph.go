package features

import (
	"slices"
)

// maxNeighbors is the number of neighbors that an item keeps.
const maxNeighbors = 32

// neighborGraph holds each item's nearest neighbors so far. Only one goroutine at a time may change an item's list.
type neighborGraph struct {
	lists  []Neighbor
	counts []uint8
}

func newNeighborGraph(itemCount int) *neighborGraph {
	return &neighborGraph{lists: make([]Neighbor, itemCount*maxNeighbors), counts: make([]uint8, itemCount)}
}

func (g *neighborGraph) Neighbors(item int32) []Neighbor {
	start := int(item) * maxNeighbors
	end := start + int(g.counts[item])
	return g.lists[start:end:end]
}

func (g *neighborGraph) isEmpty() bool {
	return !slices.ContainsFunc(g.counts, func(count uint8) bool { return count > 0 })
}

// insertNeighbor adds other to item's neighbors if it is among the most similar so far. A similarity of 0 is never added.
func (g *neighborGraph) insertNeighbor(item, other int32, similarity float32) {
	list := g.Neighbors(item)
	if similarity == 0 || len(list) == maxNeighbors && similarity <= list[maxNeighbors-1].Similarity {
		return
	}
	for _, n := range list {
		if n.Item == other {
			return
		}
	}
	if len(list) < maxNeighbors {
		g.counts[item]++
		list = g.Neighbors(item)
	}
	index := len(list) - 1
	for ; index > 0 && list[index-1].Similarity < similarity; index-- {
		list[index] = list[index-1]
	}
	list[index] = Neighbor{Item: other, Similarity: min(similarity, 1)}
}

// query compares many items with one, whose vector is scattered into a dense slice so that each needs a single pass.
type query struct {
	vectors   vectorSpace
	scattered []float32
	vector    Vector
}

func newQuery(vectors vectorSpace) *query {
	return &query{vectors: vectors, scattered: make([]float32, vectors.Dimensions())}
}

func (p *query) setItem(item int32) {
	p.vector.Erase(p.scattered)
	p.vector = p.vectors.Vector(item)
	p.vector.AddTo(p.scattered, 1)
}

func (p *query) computeSimilarity(other int32) float32 {
	return p.vectors.Vector(other).DotDense(p.scattered)
}
