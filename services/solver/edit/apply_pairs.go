package edit

import (
	"slices"

	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/services/solver/outcome"
)

func isSatisfied(pair pairStatement, a *outcome.Assignment) bool {
	return membership.Shared(a.Sets[pair.A], a.Sets[pair.B]) > 0 == pair.isTogether
}

func getConfidence(a *outcome.Assignment, position int32) float64 {
	if a.Confidence == nil {
		return 0
	}
	return a.Confidence[position]
}

// orderByConfidence returns the positions of pair, the less confident one first.
func orderByConfidence(pair pairStatement, a *outcome.Assignment) (first, second int32) {
	if getConfidence(a, pair.B) < getConfidence(a, pair.A) {
		return pair.B, pair.A
	}
	return pair.A, pair.B
}

func allocateID(a *outcome.Assignment) int32 {
	a.NextID++
	return a.NextID - 1
}

// applyPairsToPartition moves each component as a whole, so that no move breaks a pair that is already satisfied.
func (r *resolution) applyPairsToPartition(a *outcome.Assignment) {
	assign := func(c *component, ids ...int32) {
		for _, position := range c.items {
			a.Sets[position] = normalizeIDs(ids)
		}
	}
	isVisited := map[*component]bool{}
	for _, pair := range r.pairs {
		c := r.partition.find(pair.A)
		if !pair.isTogether || isVisited[c] {
			continue
		}
		isVisited[c] = true
		id, bestConfidence := c.id, -1.0
		for _, position := range c.items {
			if c.id == 0 && len(a.Sets[position]) > 0 && getConfidence(a, position) >= bestConfidence {
				id, bestConfidence = a.Sets[position][0], getConfidence(a, position)
			}
		}
		if id == 0 {
			id = allocateID(a)
		}
		assign(c, id)
	}
	for _, pair := range r.pairs {
		if isSatisfied(pair, a) {
			continue
		}
		first, second := orderByConfidence(pair, a)
		c := r.partition.find(first)
		if c.id != 0 {
			c = r.partition.find(second)
		}
		if len(c.items) == 1 {
			assign(c)
		} else {
			assign(c, allocateID(a))
		}
	}
}

func (r *resolution) applyPairsWithOverlap(a *outcome.Assignment) {
	r.separatePairs(a)
	for _, pair := range r.pairs {
		if pair.isTogether && !isSatisfied(pair, a) {
			r.joinPair(pair, a)
		}
	}
	r.separatePairs(a)
}

// separatePairs removes one item of each pair that must be apart from each cluster that the two share.
func (r *resolution) separatePairs(a *outcome.Assignment) {
	for _, pair := range r.pairs {
		if pair.isTogether {
			continue
		}
		first, second := orderByConfidence(pair, a)
		for _, id := range a.Sets[first] {
			if !slices.Contains(a.Sets[second], id) {
				continue
			}
			removed := first
			if slices.Contains(r.labels[first].ids, id) {
				removed = second
			}
			a.Sets[removed] = removeID(a.Sets[removed], id)
		}
	}
}

// joinPair adds one item of pair to a cluster of the other, if possible one that holds nothing that it must be apart from.
func (r *resolution) joinPair(pair pairStatement, a *outcome.Assignment) {
	added, other := orderByConfidence(pair, a)
	if r.labels[added].isExact() {
		added, other = other, added
	}
	index := slices.IndexFunc(a.Sets[other], func(id int32) bool {
		return !slices.ContainsFunc(r.pairsByItem[added], func(p pairStatement) bool {
			return !p.isTogether && slices.Contains(a.Sets[p.A+p.B-added], id)
		})
	})
	if index < 0 && !r.labels[other].isExact() {
		a.Sets[other], index = uniteIDs(a.Sets[other], allocateID(a)), len(a.Sets[other])
	}
	a.Sets[added] = uniteIDs(a.Sets[added], a.Sets[other][max(index, 0)])
}
