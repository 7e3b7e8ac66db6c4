package question

import (
	"testing"

	"pgregory.net/rapid"

	"github.com/akin/akin/cluster/answer"
)

func TestAnIDGivesBackItsPairAndTurn(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		high := rapid.Int32Range(1, IndexLimit-1).Draw(t, "high")
		turn := rapid.IntRange(0, TurnLimit-1).Draw(t, "turn")
		for _, low := range []int32{0, rapid.Int32Range(0, high-1).Draw(t, "low"), high - 1} {
			id := ID(answer.Pair{A: high, B: low}, turn)
			if pair, ok := Pair(id); !ok || pair != (answer.Pair{A: low, B: high}) || Turn(id) != turn || id >= 1<<53 {
				t.Fatalf("(%d, %d) became %d and then %v", low, high, id, pair)
			}
		}
	})
}

func TestAnyNumberIsOneQuestionOrNone(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		id := rapid.Uint64().Draw(t, "id")
		if pair, ok := Pair(id); ok && (pair.A < 0 || pair.A >= pair.B || ID(pair, Turn(id)) != id) {
			t.Fatalf("%d gave %v", id, pair)
		}
	})
}

func TestSetIDsAreApartFromPairIDs(t *testing.T) {
	for _, number := range []int{0, 1, setsPerTurn - 1, setsPerTurn, SetLimit - 1} {
		id := GetSetID(number)
		_, isPair := Pair(id)
		if actual, isSet := GetSetNumber(id); !isSet || isPair || actual != number || id >= 1<<53 {
			t.Errorf("set %d has the id %d, which gives set %d; isPair = %v", number, id, actual, isPair)
		}
	}
	if lastPair := ID(answer.Pair{A: IndexLimit - 2, B: IndexLimit - 1}, TurnLimit-1); IsSet(lastPair) {
		t.Errorf("the id %d of the last pair is that of a set", lastPair)
	}
}
