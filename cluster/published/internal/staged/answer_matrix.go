package staged

import (
	"cmp"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
)

// The states of a cell.
const (
	cellUnasked uint8 = iota
	cellPending
	cellVoted
	cellCounted
)

// cell is what is known of a pair. Its value is the shared count, or the yes votes less the no votes.
type cell struct {
	state uint8
	value int8
}

// getSharedCount returns 1 for a yes. It is not known after "unsure" or a tie.
func (c cell) getSharedCount() (sharedCount int, isKnown bool) {
	if c.state == cellCounted {
		return int(c.value), true
	}
	return int(min(max(c.value, 0), 1)), c.value != 0
}

// A page holds one position's pairs with a run of later positions, so that a sample's answers take two bytes each
// and scattered ones do not take a row each.
const pageSize = 64

type page [pageSize]cell

// AnswerMatrix holds a run's answers by position.
type AnswerMatrix struct {
	items, positions []int32
	pages            map[uint64]*page
	unlistedNo       bool
	pendingCount     int
	// HasCounts and HasVotes report which kinds of answer the matrix holds: shared counts, and yes or no.
	HasCounts, HasVotes bool
}

// NewAnswerMatrix draws the order of the items. Adding items keeps the order of the others, and so most of a sample.
func NewAnswerMatrix(problem cluster.Problem) *AnswerMatrix {
	rng := rand.New(rand.NewPCG(problem.Seed, 0))
	draws := make([]uint64, problem.Items)
	for item := range draws {
		draws[item] = rng.Uint64()
	}
	matrix := &AnswerMatrix{
		items:      ListRange(0, problem.Items),
		positions:  make([]int32, problem.Items),
		pages:      map[uint64]*page{},
		unlistedNo: problem.UnlistedNo,
		HasVotes:   problem.UnlistedNo,
	}
	slices.SortFunc(matrix.items, func(a, b int32) int { return cmp.Compare(draws[a], draws[b]) })
	for position, item := range matrix.items {
		matrix.positions[item] = int32(position)
	}
	return matrix
}

// CountItems returns the number of items.
func (b *AnswerMatrix) CountItems() int { return len(b.items) }

// GetItem returns the index of the item at a position.
func (b *AnswerMatrix) GetItem(position int32) int32 { return b.items[position] }

// GetSharedCount returns the answer for two positions: a count, or 1 for yes and 0 for no. Several votes give their majority.
func (b *AnswerMatrix) GetSharedCount(i, j int32) (sharedCount int, isKnown bool) {
	c := b.getCell(i, j)
	if c.state == cellUnasked {
		return 0, b.unlistedNo
	}
	return c.getSharedCount()
}

func computePageKey(i, j int32) uint64 { return uint64(min(i, j))<<32 | uint64(max(i, j)/pageSize) }

func (b *AnswerMatrix) getCell(i, j int32) cell {
	if p := b.pages[computePageKey(i, j)]; p != nil {
		return p[max(i, j)%pageSize]
	}
	return cell{}
}

func (b *AnswerMatrix) getOrCreateCell(i, j int32) *cell {
	p := b.pages[computePageKey(i, j)]
	if p == nil {
		p = new(page)
		b.pages[computePageKey(i, j)] = p
	}
	return &p[max(i, j)%pageSize]
}

func (b *AnswerMatrix) markPending(i, j int32) {
	b.getOrCreateCell(i, j).state = cellPending
	b.pendingCount++
}

func (b *AnswerMatrix) recordAnswer(a answer.Answer) {
	if a.A == a.B {
		return
	}
	c := b.getOrCreateCell(b.positions[a.A], b.positions[a.B])
	if c.state == cellPending {
		b.pendingCount--
	}
	switch {
	case a.Verdict == answer.Count:
		*c, b.HasCounts = cell{cellCounted, int8(min(a.Shared, math.MaxInt8))}, true
	case c.state == cellCounted:
	case a.Verdict == answer.Yes:
		*c, b.HasVotes = cell{cellVoted, min(c.value, math.MaxInt8-1) + 1}, true
	case a.Verdict == answer.No:
		*c, b.HasVotes = cell{cellVoted, max(c.value, math.MinInt8+1) - 1}, true
	default:
		c.state = cellVoted
	}
}

// iterateAnswers yields every pair that has an answer, the lower position first, in no fixed order.
func (b *AnswerMatrix) iterateAnswers() iter.Seq2[answer.Pair, cell] {
	return func(yield func(answer.Pair, cell) bool) {
		for key, p := range b.pages {
			for offset, c := range p {
				if c.state >= cellVoted && !yield(answer.Pair{A: int32(key >> 32), B: int32(key)*pageSize + int32(offset)}, c) {
					return
				}
			}
		}
	}
}
