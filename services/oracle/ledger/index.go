package ledger

import (
	"iter"
	"math/bits"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/services/oracle/question"
)

// slot is one answer in eight bytes: the pair's number, the number of its vote, and whether it was withdrawn.
// It is 0 if empty.
type slot uint64

const (
	withdrawnBit = 1
	pairShift    = 64 - question.PairBits
	voteLimit    = 1 << (pairShift - 1)
	shardBits    = 8
)

func (s slot) pair() uint64    { return uint64(s >> pairShift) }
func (s slot) vote() int       { return int(s>>1) & (voteLimit - 1) }
func (s slot) withdrawn() bool { return s&withdrawnBit != 0 }

// index finds the answers on a pair, at about 11 bytes an answer and with no pointer for the collector to follow.
// It is a multimap by linear probing, in shards that grow one at a time.
type index [1 << shardBits]struct {
	slots []slot
	used  int
}

func mix(pair uint64) uint64 {
	const golden = 0x9e3779b97f4a7c15
	h := pair * golden
	return (h ^ h>>32) * golden
}

func shardOf(pair uint64) uint64 { return mix(pair) >> (64 - shardBits) }

func home(pair uint64, size int) int {
	place, _ := bits.Mul64(mix(pair)<<shardBits, uint64(size))
	return int(place)
}

func (x *index) add(pair answer.Pair, vote int, withdrawn bool) {
	s := slot(question.ID(pair, 0)<<pairShift | uint64(vote)<<1)
	if withdrawn {
		s |= withdrawnBit
	}
	shard := &x[shardOf(s.pair())]
	if shard.used++; shard.used*6 > len(shard.slots)*5 {
		grown := make([]slot, max(8, len(shard.slots)*3/2))
		for _, old := range shard.slots {
			if old != 0 {
				put(grown, old)
			}
		}
		shard.slots = grown
	}
	put(shard.slots, s)
}

func put(slots []slot, s slot) {
	i := home(s.pair(), len(slots))
	for slots[i] != 0 {
		if i++; i == len(slots) {
			i = 0
		}
	}
	slots[i] = s
}

// on yields the slots of a pair's answers, in no particular order.
func (x *index) on(pair answer.Pair) iter.Seq[*slot] {
	return func(yield func(*slot) bool) {
		number := question.ID(pair, 0)
		slots := x[shardOf(number)].slots
		for i := home(number, len(slots)); len(slots) > 0 && slots[i] != 0; {
			if slots[i].pair() == number && !yield(&slots[i]) {
				return
			}
			if i++; i == len(slots) {
				i = 0
			}
		}
	}
}

func (x *index) all(yield func(*slot) bool) {
	for shard := range x {
		for i, s := range x[shard].slots {
			if s != 0 && !yield(&x[shard].slots[i]) {
				return
			}
		}
	}
}
