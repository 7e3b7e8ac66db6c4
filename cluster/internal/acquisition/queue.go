// Package acquisition chooses the questions that are expected to remove the most error.
package acquisition

import (
	"cmp"
	"hash/adler32"
	"hash/crc32"
	"math"
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/inference"
	"github.com/akin/akin/cluster/internal/state"
	"github.com/akin/akin/cluster/internal/tuning"
)

var tuned = &tuning.Default

// Purpose says why a question is asked.
type Purpose uint8

// The purposes. Those from PurposeSeed on test the model rather than reduce an error that it knows of.
const (
	PurposeAssign Purpose = iota
	PurposeConfirm
	PurposeMerge
	PurposeSplit
	PurposeSeed
	PurposeAudit
	PurposeFollowUp
	PurposeDiscover
)

// Question is a pair or a set, with the reason for asking it.
type Question struct {
	// Pair is the question if Set is nil.
	answer.Pair
	Set      *answer.Set
	IsReview bool
	Purpose  Purpose
	// Gain is the error that the answer is expected to remove, or 0 for a test of the model.
	Gain float32
}

// GetKey identifies the question, whatever the order of its items and names.
func (q *Question) GetKey() uint64 {
	if q.Set == nil {
		return q.Key()
	}
	key := uint64(toIndex(q.IsReview))
	for _, item := range q.Set.Items {
		key += state.Hash(uint64(item) + 1)
	}
	for _, name := range q.Set.Names {
		key += state.Hash(uint64(crc32.ChecksumIEEE([]byte(name)))<<32 | uint64(adler32.Checksum([]byte(name))))
	}
	// No pair has the top bit.
	return key | 1<<63
}

// Queue holds the questions that have no answer yet.
type Queue struct {
	// IsClosed means that nothing more may be asked.
	IsClosed bool

	belief  *inference.Belief
	budget  int64
	repeats int
	// pending holds the questions that are not yet proposed, and open all questions.
	pending []Question
	open    map[uint64]openQuestion
	// waitCounts holds, by item, the open questions that it waits for.
	waitCounts []int32
	// waitingMembers holds the items that wait for each open set, and answeredSets the keys of the answered ones.
	waitingMembers map[uint64][]int32
	answeredSets   map[uint64]bool
	// setAnswerCounts is indexed by state.Source.
	setAnswerCounts [2]int
}

type openQuestion struct {
	waitingItems [2]int32
	purpose      Purpose
}

var noItems = [2]int32{state.None, state.None}

// NewQueue returns an empty queue. budget caps the answers if it is not 0, and repeats the answers on one pair.
func NewQueue(belief *inference.Belief, budget int64, repeats int) *Queue {
	return &Queue{
		belief: belief, budget: budget, repeats: max(repeats, 1), open: map[uint64]openQuestion{}, waitCounts: make([]int32, len(belief.Items)),
		waitingMembers: map[uint64][]int32{}, answeredSets: map[uint64]bool{},
	}
}

// GetRemainingBudget returns how many more questions may be queued.
func (q *Queue) GetRemainingBudget() int64 {
	switch {
	case q.IsClosed:
		return 0
	case q.budget == 0:
		return math.MaxInt64 / 2
	default:
		source := q.belief.GetAskedSource()
		return max(q.budget-int64(q.belief.Graph.SourceCounts[source]+q.setAnswerCounts[source]+len(q.open)), 0)
	}
}

// GetOpenCount returns the number of questions without an answer, proposed or not.
func (q *Queue) GetOpenCount() int { return len(q.open) }

// GetPendingCount returns the number of questions that are not yet proposed.
func (q *Queue) GetPendingCount() int { return len(q.pending) }

// IsWaiting reports whether the item waits for an answer.
func (q *Queue) IsWaiting(item int32) bool { return q.waitCounts[item] > 0 }

// IsOpen reports whether the pair is queued or proposed, and has no answer yet.
func (q *Queue) IsOpen(pair answer.Pair) bool { return q.hasOpenKey(pair.Key()) }

func (q *Queue) hasOpenKey(key uint64) bool {
	_, isOpen := q.open[key]
	return isOpen
}

// canAsk reports whether a pair is not open, has fewer than maxVoteCount answers, and has had no "unsure".
func (q *Queue) canAsk(a, b int32, maxVoteCount int) bool {
	if a == b || q.IsOpen(answer.Pair{A: a, B: b}) || q.isDecided(a, b) {
		return false
	}
	voteCount, hasUnsure := q.belief.Graph.CountVotes(a, b, q.belief.GetAskedSource())
	return voteCount < maxVoteCount && !hasUnsure
}

func (q *Queue) isDecided(a, b int32) bool {
	return q.belief.Constraints != nil && q.belief.Constraints.DecidesPair(a, b)
}

// enqueue queues a pair that can be asked, for which waitingItems then wait. It reports whether the budget allowed it.
func (q *Queue) enqueue(question Question, waitingItems [2]int32) bool {
	if q.GetRemainingBudget() == 0 {
		return false
	}
	question.IsReview = q.belief.IsReviewing
	q.open[question.GetKey()], q.pending = openQuestion{waitingItems, question.Purpose}, append(q.pending, question)
	for _, item := range waitingItems {
		if item != state.None {
			q.waitCounts[item]++
		}
	}
	return true
}

// enqueueSet queues a set unless it has been asked, and reports whether it did.
func (q *Queue) enqueueSet(question Question, waitingItems []int32) bool {
	question.IsReview = q.belief.IsReviewing
	key := question.GetKey()
	if q.answeredSets[key] || q.hasOpenKey(key) || !q.enqueue(question, noItems) {
		return false
	}
	q.waitingMembers[key] = waitingItems
	for _, item := range waitingItems {
		q.waitCounts[item]++
	}
	return true
}

// CloseSet records that a set has an answer.
func (q *Queue) CloseSet(a *answer.SetAnswer) {
	key := (&Question{Set: &a.Set, IsReview: a.IsReview}).GetKey()
	q.answeredSets[key] = true
	q.setAnswerCounts[toIndex(a.IsReview)]++
	q.closeKey(key)
}

// EnqueueIfNew queues a pair unless it has been asked, and reports whether it did.
func (q *Queue) EnqueueIfNew(a, b int32, purpose Purpose) bool {
	return q.canAsk(a, b, 1) && q.enqueue(Question{Pair: answer.Pair{A: a, B: b}, Purpose: purpose}, noItems)
}

// EnqueueAllPairs queues every pair among items that has not been asked, and returns their number.
func (q *Queue) EnqueueAllPairs(items []int32, purpose Purpose) (count int) {
	isAsked := map[int32]bool{}
	for index, a := range items {
		if q.GetRemainingBudget() == 0 {
			break
		}
		clear(isAsked)
		for _, link := range q.belief.Graph.Links[a] {
			isAsked[link.Other] = true
		}
		for _, b := range items[:index] {
			if pair := (answer.Pair{A: a, B: b}); !isAsked[b] && !q.IsOpen(pair) && !q.isDecided(a, b) && q.enqueue(Question{Pair: pair, Purpose: purpose}, noItems) {
				count++
			}
		}
	}
	return count
}

// Close ends the wait for an answer on pair. It returns the question's purpose, and whether it was open.
func (q *Queue) Close(pair answer.Pair) (Purpose, bool) { return q.closeKey(pair.Key()) }

func (q *Queue) closeKey(key uint64) (Purpose, bool) {
	question, isOpen := q.open[key]
	if !isOpen {
		return 0, false
	}
	delete(q.open, key)
	for _, item := range q.waitingMembers[key] {
		q.waitCounts[item]--
	}
	delete(q.waitingMembers, key)
	for _, item := range question.waitingItems {
		if item != state.None {
			q.waitCounts[item]--
		}
	}
	return question.purpose, true
}

// Take returns at most limit questions to propose.
func (q *Queue) Take(limit int) (questions []Question) {
	for ; len(q.pending) > 0 && len(questions) < limit; q.pending = q.pending[1:] {
		// An answer may have come unasked while its question was queued.
		if q.hasOpenKey(q.pending[0].GetKey()) {
			questions = append(questions, q.pending[0])
		}
	}
	return questions
}

// Abandon forgets the open questions, and closes the queue.
func (q *Queue) Abandon() {
	q.pending, q.IsClosed = nil, true
	clear(q.open)
	clear(q.waitingMembers)
	clear(q.waitCounts)
}

// TrimToWindows withdraws the pending questions from index keepCount on that would fill only part of the labeler's last
// window of windowSize questions.
func (q *Queue) TrimToWindows(windowSize, keepCount int) {
	if windowSize > 0 && len(q.pending) > windowSize {
		end := max(len(q.pending)/windowSize*windowSize, keepCount)
		for _, question := range q.pending[end:] {
			q.closeKey(question.GetKey())
		}
		q.pending = q.pending[:end]
	}
}

// GroupByFirstItem orders the pending questions into runs that share their first item.
func (q *Queue) GroupByFirstItem() {
	useCounts := map[int32]int{}
	for _, question := range q.pending {
		useCounts[question.A]++
		useCounts[question.B]++
	}
	for index := range q.pending {
		if question := &q.pending[index]; useCounts[question.B] > useCounts[question.A] {
			question.A, question.B = question.B, question.A
		}
	}
	slices.SortStableFunc(q.pending, func(x, y Question) int { return cmp.Compare(x.A, y.A) })
}
