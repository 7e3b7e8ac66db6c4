// Package question numbers questions. A pair's id is a function of the pair and
// of how often it was asked before, so it needs no memory and is the same after a restart. A set's id is a function of
// its number in the ledger. Ids stay below 2^53, which any JSON reader holds exactly.
package question

import (
	"iter"
	"math"

	"github.com/akin/akin/cluster/answer"
)

const (
	// IndexLimit bounds the indices of items, so that a pair's number has at most PairBits bits.
	IndexLimit = 1 << 23
	PairBits   = 45
	// TurnLimit bounds the ids of one pair.
	TurnLimit = 1 << (53 - PairBits)
	// firstReviewTurn starts the turns of the reviewer's pairs.
	firstReviewTurn = TurnLimit - 32
)

// ID numbers the asking of a pair, in either order, that follows turn earlier ones. It is never 0.
func ID(pair answer.Pair, turn int) uint64 {
	low, high := uint64(min(pair.A, pair.B)), uint64(max(pair.A, pair.B))
	return uint64(turn)<<PairBits | (high*(high-1)/2 + low + 1)
}

// Turn is the turn that ID was given.
func Turn(id uint64) int { return int(id >> PairBits) }

// IsReviewPair reports whether a pair's id is one of the reviewer's.
func IsReviewPair(id uint64) bool { return Turn(id) >= firstReviewTurn }

// GetRepeatIndex returns how many askings in the same role precede that of a pair's id.
func GetRepeatIndex(id uint64) int { return Turn(id) % firstReviewTurn }

// Pair is the pair that ID was given, lower index first. It reports false for a number that ID never returns.
func Pair(id uint64) (answer.Pair, bool) {
	number := id & (1<<PairBits - 1)
	if number == 0 || Turn(id) >= TurnLimit {
		return answer.Pair{}, false
	}
	// The root is exact enough: its argument has at most 48 bits.
	high := uint64(1+math.Sqrt(float64(8*number-7))) / 2
	return answer.Pair{A: int32(number - 1 - high*(high-1)/2), B: int32(high)}, high < IndexLimit
}

// Sets take the numbers of PairBits bits that no pair has, in every turn.
const (
	firstSetNumber = IndexLimit*(IndexLimit-1)/2 + 1
	setsPerTurn    = 1<<PairBits - firstSetNumber
	// SetLimit bounds the numbers of a run's sets.
	SetLimit = setsPerTurn * TurnLimit
)

// GetSetID returns the id of the set with a number below SetLimit.
func GetSetID(number int) uint64 {
	return uint64(number/setsPerTurn)<<PairBits | (firstSetNumber + uint64(number%setsPerTurn))
}

// GetSetNumber is the inverse of GetSetID. It reports false for any other id.
func GetSetNumber(id uint64) (number int, isSet bool) {
	offset := int64(id&(1<<PairBits-1)) - firstSetNumber
	if offset < 0 || Turn(id) >= TurnLimit {
		return 0, false
	}
	return Turn(id)*setsPerTurn + int(offset), true
}

// IsSet reports whether an id is in the range of sets.
func IsSet(id uint64) bool {
	_, isSet := GetSetNumber(id)
	return isSet
}

// NoTurn is the turn of an answer to no question, such as an imported one.
const NoTurn = -1

// Turns is a set of turns.
type Turns [TurnLimit / 64]uint64

// Add puts a turn in the set, unless it is NoTurn.
func (t *Turns) Add(turn int) {
	if turn != NoTurn {
		t[turn/64] |= 1 << (turn % 64)
	}
}

// Has reports whether the set has a turn.
func (t *Turns) Has(turn int) bool { return turn < TurnLimit && t[turn/64]&(1<<(turn%64)) != 0 }

// Free yields the ids of a pair's first n turns in a role that are not in the set. Past the role's last they start again.
func (t Turns) Free(pair answer.Pair, n int, isReview bool) iter.Seq[uint64] {
	firstTurn, turnCount := 0, firstReviewTurn
	if isReview {
		firstTurn, turnCount = firstReviewTurn, TurnLimit-firstReviewTurn
	}
	return func(yield func(uint64) bool) {
		for offset, left := 0, n; left > 0; offset++ {
			if offset < turnCount && t.Has(firstTurn+offset) {
				continue
			}
			if left--; !yield(ID(pair, firstTurn+offset%turnCount)) {
				return
			}
		}
	}
}
