package driver

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/solver/input"
)

const (
	// lockstepFrom is the in-flight number from which a labeler is taken to be a fast program.
	lockstepFrom = 1024
	// maxRound bounds the memory that open questions take.
	maxRound = 1 << 18
)

// window holds the open questions, and the answers that the algorithm has not yet observed. It hands answers over by
// counts alone, never by the clock or by how they were batched on the way, so that runs can be reproduced.
//
// In lockstep a step is a whole round, in the order proposed. Otherwise twice the labeler's in-flight number is kept
// open, so that it always has a backlog, and a step is a quarter of that, in the order answered.
type window struct {
	inFlight int
	asked    map[questionKey]question
	// waiting counts the open questions with no reply yet, and ranks all that were ever asked.
	waiting, ranks int
	replies        []reply
	// answered counts the replies that answer an open question.
	answered int
	step     input.Batch
}

// questionKey is equal for repeats of a question. A pair's is its Key, and a set's is a hash.
type questionKey uint64

// Pair.Key leaves these bits clear, since positions are below 2^30.
const (
	reviewBit questionKey = 1 << 63
	setBit    questionKey = 1 << 62
)

// computeKey returns the key of set, or of pair if set is nil.
func computeKey(pair answer.Pair, set *answer.Set, isReview bool) questionKey {
	switch {
	case set != nil:
		hash := wire.ComputeSetKey(*set, isReview)
		return questionKey(binary.LittleEndian.Uint64(hash[:])) | setBit
	case isReview:
		return questionKey(pair.Key()) | reviewBit
	}
	return questionKey(pair.Key())
}

type question struct {
	// first is the item that the algorithm put first, which the ledger need not keep.
	first, times int32
	rank         int
}

type reply struct {
	// Answer is the reply if set is nil.
	answer.Answer
	set *answer.SetAnswer
	// rank is 0 for an answer that nobody was waiting for.
	rank int
}

func newWindow(inFlight int) *window {
	return &window{inFlight: inFlight, asked: map[questionKey]question{}}
}

func (w *window) lockstep() bool { return w.inFlight >= lockstepFrom }

// open counts the questions whose answers the algorithm has yet to observe.
func (w *window) open() int { return w.waiting + w.answered }

// room is the most questions to propose now.
func (w *window) room() int {
	if w.lockstep() {
		return maxRound
	}
	return 2*w.inFlight - w.open()
}

func (w *window) ask(questions []cluster.Question) {
	for _, next := range questions {
		key := computeKey(next.Pair, next.Set, next.IsReview)
		w.ranks++
		w.asked[key] = question{next.A, w.asked[key].times + 1, w.ranks}
	}
	w.waiting += len(questions)
}

// closeQuestion ends the wait for one answer to a question, if there is such a wait.
func (w *window) closeQuestion(key questionKey) (question, bool) {
	asked, ok := w.asked[key]
	if !ok {
		return asked, false
	}
	w.waiting--
	if asked.times--; asked.times == 0 {
		delete(w.asked, key)
	} else {
		w.asked[key] = asked
	}
	return asked, true
}

// closeKnown ends the waits for answers that the algorithm has observed before.
func (w *window) closeKnown(batch input.Batch) {
	for _, next := range batch.Pairs {
		w.closeQuestion(computeKey(next.Pair, nil, next.IsReview))
	}
	for _, next := range batch.Sets {
		w.closeQuestion(computeKey(answer.Pair{}, &next.Set, next.IsReview))
	}
}

func (w *window) receive(batch input.Batch) {
	waitingBefore := w.waiting
	for _, next := range batch.Pairs {
		asked, ok := w.closeQuestion(computeKey(next.Pair, nil, next.IsReview))
		if ok && next.A != asked.first {
			next.A, next.B = next.B, next.A
		}
		w.replies = append(w.replies, reply{Answer: next, rank: asked.rank})
	}
	for _, next := range batch.Sets {
		asked, _ := w.closeQuestion(computeKey(answer.Pair{}, &next.Set, next.IsReview))
		w.replies = append(w.replies, reply{set: &next, rank: asked.rank})
	}
	w.answered += waitingBefore - w.waiting
}

func (w *window) stepSize() int {
	if w.lockstep() {
		return w.open()
	}
	return min(w.open(), max(1, w.open()/4))
}

// ready reports whether a whole step's answers have come.
func (w *window) ready() bool { return w.answered >= w.stepSize() }

// take returns the next step's answers, or with all every answer that has come. The batch lasts until the next call.
func (w *window) take(all bool) input.Batch {
	if w.lockstep() {
		slices.SortStableFunc(w.replies, func(a, b reply) int { return cmp.Compare(a.rank, b.rank) })
	}
	remainingCount := w.stepSize()
	w.step = input.Batch{Pairs: w.step.Pairs[:0]}
	for _, next := range w.replies {
		if next.rank > 0 {
			if remainingCount--; remainingCount < 0 && !all {
				break
			}
			w.answered--
		}
		if next.set != nil {
			w.step.Sets = append(w.step.Sets, *next.set)
		} else {
			w.step.Pairs = append(w.step.Pairs, next.Answer)
		}
	}
	w.replies = slices.Delete(w.replies, 0, w.step.Len())
	return w.step
}
