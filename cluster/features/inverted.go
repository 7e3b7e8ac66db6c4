package features

import (
	"context"
	"math"
	"slices"
)

const (
	// An item reads at least minPostings entries of the index. With few items, each reads its part of totalPostings.
	minPostings, totalPostings = 2000, 100_000_000
	// candidateCount is the number of best partial matches whose exact similarity is computed.
	candidateCount = 2 * maxNeighbors
)

// invertedIndex lists the items that have each term, in ascending order, with the term's weight in each.
type invertedIndex struct {
	starts   []int
	postings []posting
}

type posting struct {
	item   int32
	weight float32
}

// initializeGraph matches each item on its rarest terms, which weigh the most and have the shortest lists.
func (s *sparseMatrix) initializeGraph(ctx context.Context, g *neighborGraph) (isExact bool, err error) {
	budget := max(minPostings, totalPostings/s.countItems())
	index := s.buildInvertedIndex(budget)
	return false, runInParallel(ctx, s.countItems(), func() func(int) {
		m := indexSearcher{invertedIndex: index, scores: make([]float32, s.countItems())}
		p := newQuery(s)
		return func(i int) {
			item := int32(i)
			p.setItem(item)
			for _, other := range m.findCandidates(item, s.vectors[item], budget) {
				g.insertNeighbor(item, other, p.computeSimilarity(other))
			}
		}
	})
}

// buildInvertedIndex indexes the terms that are rare enough to be read in full, and each item's rareTermCount rarest terms.
func (s *sparseMatrix) buildInvertedIndex(budget int) *invertedIndex {
	const rareTermCount = 8
	counts := make([]int, s.sharedDimensions)
	for _, v := range s.vectors {
		for _, dimension := range v.Index {
			if int(dimension) < s.sharedDimensions {
				counts[dimension]++
			}
		}
	}
	visitPostings := func(visit func(dimension int32, p posting)) {
		for item, v := range s.vectors {
			for i, dimension := range v.Index {
				if int(dimension) < s.sharedDimensions && (i < rareTermCount || counts[dimension] <= budget/4) {
					visit(dimension, posting{int32(item), v.Value[i]})
				}
			}
		}
	}
	index := &invertedIndex{starts: make([]int, s.sharedDimensions+2)}
	visitPostings(func(dimension int32, _ posting) { index.starts[dimension+2]++ })
	for i := 1; i < len(index.starts); i++ {
		index.starts[i] += index.starts[i-1]
	}
	index.postings = make([]posting, index.starts[s.sharedDimensions+1])
	visitPostings(func(dimension int32, p posting) {
		index.postings[index.starts[dimension+1]] = p
		index.starts[dimension+1]++
	})
	index.starts = index.starts[:s.sharedDimensions+1]
	return index
}

// getPostings returns at most limit postings of a term: those around the item's own, so that items see different ones.
func (x *invertedIndex) getPostings(dimension, item int32, limit int) []posting {
	list := x.postings[x.starts[dimension]:x.starts[dimension+1]]
	if len(list) <= limit {
		return list
	}
	position, _ := slices.BinarySearchFunc(list, item, func(p posting, item int32) int { return int(p.item - item) })
	start := min(max(position-limit/2, 0), len(list)-limit)
	return list[start : start+limit]
}

// indexSearcher searches the index. Each goroutine has its own.
type indexSearcher struct {
	*invertedIndex
	scores  []float32
	matched []int32
}

// findCandidates returns about candidateCount other items with the largest dot products over the postings that the budget allows.
func (m *indexSearcher) findCandidates(item int32, v Vector, budget int) []int32 {
	matched, scores := m.matched[:0], m.scores
	for i, remaining := 0, budget; i < len(v.Index) && remaining > 0 && int(v.Index[i]) < len(m.starts)-1; i++ {
		list, weight := m.getPostings(v.Index[i], item, budget/4), v.Value[i]
		remaining -= len(list)
		for _, p := range list {
			if scores[p.item] == 0 {
				matched = append(matched, p.item)
			}
			scores[p.item] += weight * p.weight
		}
	}
	scores[item] = 0

	// The top bits of a positive float sort as it does, so a histogram of them finds the threshold with no sorting.
	const binCount = 512
	computeBin := func(score float32) int {
		return max(0, min(binCount-1, binCount-1+int(math.Float32bits(score)>>18)-int(math.Float32bits(1)>>18)))
	}
	var histogram [binCount]int32
	for _, other := range matched {
		histogram[computeBin(scores[other])]++
	}
	thresholdBin, ties := binCount-1, int32(candidateCount)
	for ; thresholdBin > 0 && histogram[thresholdBin] < ties; thresholdBin-- {
		ties -= histogram[thresholdBin]
	}
	candidates := matched[:0]
	for _, other := range matched {
		bin := computeBin(scores[other])
		scores[other] = 0
		if bin == thresholdBin {
			ties--
		}
		if other != item && (bin > thresholdBin || bin == thresholdBin && ties >= -candidateCount) {
			candidates = append(candidates, other)
		}
	}
	m.matched = matched
	return candidates
}
