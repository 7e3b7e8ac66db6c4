package features

import (
	"context"
	"slices"
)

const (
	descentRoundCount = 2
	// linkCount is the number of an item's forward links, and the number of reverse links that it has room for.
	linkCount = 10
)

// runNNDescent improves the graph by NN-descent (Dong, Charikar and Li, 2011): a neighbor's neighbor is likely a
// neighbor. Each round reads a copy of the adjacency lists and changes one item's list at a time, so it needs no locks.
func runNNDescent(ctx context.Context, vectors vectorSpace, g *neighborGraph) error {
	current, previous := make([]adjacencyList, vectors.countItems()), make([]adjacencyList, vectors.countItems())
	for range descentRoundCount {
		current, previous = previous, current
		buildAdjacencyLists(current, g)
		order := orderDepthFirst(current)
		err := runInParallel(ctx, len(order), func() func(int) {
			e := descentWorker{neighborGraph: g, query: newQuery(vectors), current: current, previous: previous, seen: make([]int32, len(order))}
			return func(i int) { e.refineNeighbors(order[i]) }
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// adjacencyList holds an item's nearest neighbors, then some of its reverse neighbors.
type adjacencyList struct {
	count int32
	items [2 * linkCount]int32
}

func (l *adjacencyList) getItems() []int32 { return l.items[:l.count] }

func (l *adjacencyList) addItem(item int32) {
	if int(l.count) < len(l.items) && !slices.Contains(l.getItems(), item) {
		l.items[l.count] = item
		l.count++
	}
}

func buildAdjacencyLists(lists []adjacencyList, g *neighborGraph) {
	clear(lists)
	for item := range lists {
		nearest := g.Neighbors(int32(item))
		for _, n := range nearest[:min(len(nearest), linkCount)] {
			lists[item].addItem(n.Item)
		}
	}
	for item := range lists {
		nearest := g.Neighbors(int32(item))
		for _, n := range nearest[:min(len(nearest), linkCount)] {
			lists[n.Item].addItem(int32(item))
		}
	}
}

// orderDepthFirst orders the items depth first, so that one item's candidates are still in the cache for the next.
func orderDepthFirst(lists []adjacencyList) []int32 {
	order, seen := make([]int32, 0, len(lists)), make([]bool, len(lists))
	var stack []int32
	for root := range lists {
		if !seen[root] {
			seen[root], stack = true, append(stack, int32(root))
		}
		for len(stack) > 0 {
			item := stack[len(stack)-1]
			stack, order = stack[:len(stack)-1], append(order, item)
			for _, next := range slices.Backward(lists[item].getItems()) {
				if !seen[next] {
					seen[next], stack = true, append(stack, next)
				}
			}
		}
	}
	return order
}

// descentWorker compares an item with its neighbors' neighbors. Each goroutine has its own.
type descentWorker struct {
	*neighborGraph
	*query
	current, previous []adjacencyList
	// seen holds item+1 for the items that item has been compared with.
	seen []int32
}

func (e *descentWorker) refineNeighbors(item int32) {
	e.setItem(item)
	mark := item + 1
	e.seen[item] = mark
	for _, n := range e.Neighbors(item) {
		e.seen[n.Item] = mark
	}
	for _, via := range e.previous[item].getItems() {
		for _, other := range e.previous[via].getItems() {
			e.seen[other] = mark
		}
	}
	compareCandidate := func(other int32) {
		if e.seen[other] != mark {
			e.seen[other] = mark
			e.insertNeighbor(item, other, e.computeSimilarity(other))
		}
	}
	for _, via := range e.current[item].getItems() {
		compareCandidate(via)
		for _, other := range e.current[via].getItems() {
			compareCandidate(other)
		}
	}
}
