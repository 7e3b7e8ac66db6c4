package staged

import (
	"iter"
	"math/bits"
)

// BitSet is a set of small numbers, a bit each.
type BitSet []uint64

// NewBitSets returns count empty sets of the numbers below size.
func NewBitSets(count, size int) []BitSet {
	words := (size + 63) / 64
	cells := make(BitSet, count*words)
	sets := make([]BitSet, count)
	for i := range sets {
		sets[i] = cells[i*words : (i+1)*words : (i+1)*words]
	}
	return sets
}

// Has reports whether i is a member.
func (s BitSet) Has(i int) bool { return s[i/64]>>(uint(i)%64)&1 == 1 }

// Add makes i a member.
func (s BitSet) Add(i int) { s[i/64] |= 1 << (uint(i) % 64) }

// Remove deletes i.
func (s BitSet) Remove(i int) { s[i/64] &^= 1 << (uint(i) % 64) }

// CountCommon counts the members of both sets.
func (s BitSet) CountCommon(other BitSet) int {
	common := 0
	for w, word := range s {
		common += bits.OnesCount64(word & other[w])
	}
	return common
}

// Len counts the members.
func (s BitSet) Len() int { return s.CountCommon(s) }

// Intersect returns a new set of the members of both.
func (s BitSet) Intersect(other BitSet) BitSet {
	intersection := make(BitSet, len(s))
	for w := range intersection {
		intersection[w] = s[w] & other[w]
	}
	return intersection
}

// Subtract removes the members of the other set.
func (s BitSet) Subtract(other BitSet) {
	for w := range s {
		s[w] &^= other[w]
	}
}

// All yields the members in ascending order.
func (s BitSet) All() iter.Seq[int] {
	return func(yield func(int) bool) {
		for w, word := range s {
			for ; word != 0; word &= word - 1 {
				if !yield(w*64 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
