package features

import (
	"context"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"
)

// sparseMatrix holds TF-IDF vectors. The first dimensions are the terms that several items have, rarest first.
// After them each item has a dimension of its own, which stands for all its other terms.
type sparseMatrix struct {
	vectors          []Vector
	sharedDimensions int
}

func (s *sparseMatrix) Vector(item int32) Vector { return s.vectors[item] }
func (s *sparseMatrix) Dimensions() int          { return s.sharedDimensions + len(s.vectors) }
func (s *sparseMatrix) countItems() int          { return len(s.vectors) }

// termBudget bounds the terms of all items together, at 8 bytes each. Beyond it, each item keeps its highest-weighted terms.
const (
	termBudget         = 48 << 20
	minTerms, maxTerms = 32, 1024
)

func buildTFIDFMatrix(ctx context.Context, columns []column) (*sparseMatrix, error) {
	terms, err := buildVocabulary(ctx, columns)
	if err != nil {
		return nil, err
	}
	itemCount := len(columns[0].cells)
	s := &sparseMatrix{vectors: make([]Vector, itemCount), sharedDimensions: len(terms.idf)}
	return s, runInParallel(ctx, itemCount, func() func(int) {
		w := vectorizer{
			vocabulary: terms, columns: columns, limit: min(max(termBudget/itemCount, minTerms), maxTerms),
			sums: make([]float32, s.sharedDimensions),
		}
		return func(item int) { s.vectors[item] = w.buildVector(item) }
	})
}

// vocabulary maps terms to dimensions through a table of hashes, large enough that few terms collide.
type vocabulary struct {
	// slots holds a term's dimension, or -1 if no two items have it.
	slots []int32
	shift int
	// idf is each dimension's inverse document frequency, and uniqueTermIDF that of a term of one item.
	idf           []float32
	uniqueTermIDF float32
}

func buildVocabulary(ctx context.Context, columns []column) (*vocabulary, error) {
	itemCount, size := len(columns[0].cells), 0
	for _, col := range columns {
		for _, cell := range col.cells {
			size += len(cell)
		}
	}
	tableBits := min(bits.Len(uint(size))+8, 23)
	v := &vocabulary{slots: make([]int32, 1<<tableBits), shift: 32 - tableBits}
	err := runInParallel(ctx, itemCount, func() func(int) {
		var s tokenizer
		var slots []uint32
		seen := make([]uint64, len(v.slots)/64)
		return func(item int) {
			for c := range columns {
				for _, t := range s.tokenizeCell(columns, c, item) {
					if slot := t.hash >> v.shift; seen[slot/64]&(1<<(slot%64)) == 0 {
						seen[slot/64] |= 1 << (slot % 64)
						slots = append(slots, slot)
					}
				}
			}
			for _, slot := range slots {
				atomic.AddInt32(&v.slots[slot], 1)
				seen[slot/64] = 0
			}
			slots = slots[:0]
		}
	})
	v.assignDimensions(itemCount, len(columns))
	return v, err
}

// assignDimensions replaces the count in each slot with a dimension.
func (v *vocabulary) assignDimensions(itemCount, columns int) {
	exponent := computeIDFExponent(v.slots, columns)
	computeIDF := func(count uint64) float32 {
		return float32(math.Pow(math.Log(float64(itemCount+1)/float64(count)), exponent))
	}
	var sharedTerms []uint64
	for slot, count := range v.slots {
		if count > 1 {
			sharedTerms = append(sharedTerms, uint64(count)<<32|uint64(slot))
		}
		v.slots[slot] = -1
	}
	slices.Sort(sharedTerms)
	v.idf, v.uniqueTermIDF = make([]float32, len(sharedTerms)), computeIDF(1)
	for dimension, countAndSlot := range sharedTerms {
		v.slots[uint32(countAndSlot)] = int32(dimension)
		v.idf[dimension] = computeIDF(countAndSlot >> 32)
	}
}

// computeIDFExponent returns the exponent that up-weights rare terms. In sentences they are few and mostly irrelevant.
// In records of names, addresses and part numbers they are many, and are what discriminates the items.
func computeIDFExponent(counts []int32, columns int) float64 {
	const rareCount = 4
	rare, total := 0.0, 1.0
	for _, count := range counts {
		total += float64(count)
		if count <= rareCount {
			rare += float64(count)
		}
	}
	return min(max(8*float64(min(columns, 2))*rare/total, 0.5), 1.2)
}

// vectorizer builds items' vectors. Each goroutine has its own.
type vectorizer struct {
	*vocabulary
	tokenizer
	columns []column
	limit   int
	// sums holds the squared weights of the current item, in the dimensions that nonzero lists.
	sums    []float32
	nonzero []int32
	ranks   []uint64
}

func (w *vectorizer) buildVector(item int) Vector {
	var uniqueWeight float32
	w.nonzero = w.nonzero[:0]
	for c := range w.columns {
		terms := w.tokenizeCell(w.columns, c, item)
		lengthNormalizer := float32(1 / math.Sqrt(float64(len(terms)))) // so that a long cell does not dominate a short one
		for _, t := range terms {
			dimension := w.slots[t.hash>>w.shift]
			if dimension < 0 {
				uniqueWeight += lengthNormalizer * square(t.weight*w.uniqueTermIDF)
				continue
			}
			if w.sums[dimension] == 0 {
				w.nonzero = append(w.nonzero, dimension)
			}
			w.sums[dimension] += lengthNormalizer * square(t.weight*w.idf[dimension])
		}
	}
	if len(w.nonzero) > w.limit {
		// The bits of positive floats sort as the floats do, and integers sort several times as fast as a comparison.
		w.ranks = w.ranks[:0]
		for _, dimension := range w.nonzero {
			w.ranks = append(w.ranks, uint64(^math.Float32bits(w.sums[dimension]))<<32|uint64(dimension))
		}
		slices.Sort(w.ranks)
		for index, rank := range w.ranks {
			w.nonzero[index] = int32(uint32(rank))
		}
		for _, dimension := range w.nonzero[w.limit:] {
			w.sums[dimension] = 0
		}
		w.nonzero = w.nonzero[:w.limit]
	}
	slices.Sort(w.nonzero)

	v := Vector{Index: make([]int32, 0, len(w.nonzero)+1), Value: make([]float32, 0, len(w.nonzero)+1)}
	total := uniqueWeight
	for _, dimension := range w.nonzero {
		v.Index, v.Value = append(v.Index, dimension), append(v.Value, w.sums[dimension])
		total += w.sums[dimension]
		w.sums[dimension] = 0
	}
	if uniqueWeight > 0 {
		v.Index, v.Value = append(v.Index, int32(len(w.sums)+item)), append(v.Value, uniqueWeight)
	}
	for i, squared := range v.Value {
		v.Value[i] = float32(math.Sqrt(float64(squared / total)))
	}
	return v
}

func square(x float32) float32 { return x * x }
