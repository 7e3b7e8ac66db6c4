// Package queue orders a run's open questions and tracks who holds each. It has no lock and no clock of its own.
package queue

import (
	"cmp"
	"slices"
	"time"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/services/oracle/question"
)

// Queue holds one role's pairs that wait their turn, at eight bytes each, and the questions that have been given an id.
// A set has its id from the start.
type Queue struct {
	// Repeats is how many standing answers a pair may have.
	Repeats int
	// Count is the ledger's count of a pair's standing answers, with the turns that have ever been answered.
	Count func(answer.Pair) (standing int, answered question.Turns)
	// Known is told of each pair that leaves the queue because the ledger has it.
	Known func(answer.Pair)

	isReview bool
	waiting  []answer.Pair
	open     map[uint64]Question
	// returned holds the ids of open questions that nobody holds, which go out first. Some may be stale.
	returned []uint64

	held, unpaid int
	leases       uint64
	nextExpiry   time.Time
}

// Question is a pair or a set with an id.
type Question struct {
	ID uint64
	// Pair is zero for a set, and Set is nil for a pair.
	answer.Pair
	Set      *answer.Set
	IsReview bool
	// Paid says that it has been counted against the caps.
	Paid bool
	// IsRefundable says that the current lease is the one that was charged, so no earlier holder can have billed it.
	IsRefundable bool
	lease        *Lease
	order        uint64
}

// ComputeSize counts the question's items, examples and names.
func (q Question) ComputeSize() int {
	if q.Set == nil {
		return 2
	}
	size := len(q.Set.Items) + len(q.Set.Names)
	for _, members := range q.Set.Examples {
		size += len(members)
	}
	return size
}

// Held reports whether the question is on lease.
func (q Question) Held() bool { return q.lease != nil }

// GetSession returns the session of the question's lease, which must exist.
func (q Question) GetSession() string { return q.lease.Session }

// Lease is someone's hold on some questions.
type Lease struct {
	Holder, Session string
	// Expires is zero for a lease that lasts as long as its session.
	Expires time.Time
}

// New returns an empty queue with one answer a pair.
func New(isReview bool, count func(answer.Pair) (int, question.Turns), known func(answer.Pair)) *Queue {
	return &Queue{isReview: isReview, Repeats: 1, Count: count, Known: known, open: map[uint64]Question{}}
}

// Waiting counts the questions that nobody holds.
func (q *Queue) Waiting() int { return len(q.waiting) + len(q.open) - q.held }

// IsEmpty reports whether no question is open.
func (q *Queue) IsEmpty() bool { return len(q.open) == 0 }

// Held counts the questions on lease.
func (q *Queue) Held() int { return q.held }

// Unpaid counts the questions on lease that will be paid for only when answered.
func (q *Queue) Unpaid() int { return q.unpaid }

// Push adds pairs, but not those that the ledger has or the open questions will give.
func (q *Queue) Push(pairs []answer.Pair) {
	for _, pair := range pairs {
		if _, wanted := q.idFor(pair); wanted {
			q.waiting = append(q.waiting, pair)
		}
	}
}

// PushSet opens a set's question.
func (q *Queue) PushSet(set Question) {
	q.leases++
	set.order = q.leases
	q.open[set.ID], q.returned = set, append(q.returned, set.ID)
}

// idFor returns the id under which to ask a pair, if it still needs asking.
func (q *Queue) idFor(pair answer.Pair) (uint64, bool) {
	standing, answered := q.Count(pair)
	if standing >= q.Repeats {
		q.Known(pair)
		return 0, false
	}
	var next uint64
	for id := range answered.Free(pair, q.Repeats, q.isReview) {
		if q.IsOpen(id) {
			standing++
		} else if next == 0 {
			next = id
		}
	}
	return next, standing < q.Repeats
}

// IsOpen reports whether the id is that of an open question.
func (q *Queue) IsOpen(id uint64) bool {
	_, ok := q.open[id]
	return ok
}

// IsHeld reports whether the id is that of a question on lease.
func (q *Queue) IsHeld(id uint64) bool { return q.open[id].Held() }

// IsHeldBy reports whether the id is that of a question that holder has on lease.
func (q *Queue) IsHeldBy(holder string, id uint64) bool {
	open := q.open[id]
	return open.Held() && open.lease.Holder == holder
}

// HoldsPair reports whether holder has a question about the pair on lease.
func (q *Queue) HoldsPair(holder string, pair answer.Pair) bool {
	_, answered := q.Count(pair)
	for id := range answered.Free(pair, q.Repeats, q.isReview) {
		if q.IsHeldBy(holder, id) {
			return true
		}
	}
	return false
}

// Next is the question that Take would lease.
func (q *Queue) Next() (Question, bool) {
	for ; len(q.returned) > 0; q.returned = q.returned[1:] {
		next, ok := q.open[q.returned[0]]
		if !ok || next.lease != nil {
			continue
		}
		if next.Set != nil {
			return next, true
		}
		if standing, _ := q.Count(next.Pair); standing < q.Repeats {
			return next, true
		}
		delete(q.open, next.ID)
	}
	for ; len(q.waiting) > 0; q.waiting = q.waiting[1:] {
		if id, wanted := q.idFor(q.waiting[0]); wanted {
			return Question{ID: id, Pair: q.waiting[0], IsReview: q.isReview}, true
		}
	}
	q.returned, q.waiting = nil, nil
	return Question{}, false
}

// Take leases the question that Next has just returned, whose Paid the caller may have set.
func (q *Queue) Take(next Question, lease *Lease) {
	q.pop()
	q.startLease(next, lease)
}

// Skip passes over the question that Next has just returned. The caller must give it to Restore.
func (q *Queue) Skip(next Question) Question {
	q.pop()
	q.open[next.ID] = next
	return next
}

// Restore puts skipped questions at the front of the queue.
func (q *Queue) Restore(skipped []Question) {
	for _, question := range slices.Backward(skipped) {
		q.returned = slices.Insert(q.returned, 0, question.ID)
	}
}

// Reopen leases a question that was charged for earlier, unless it is on lease.
func (q *Queue) Reopen(reopened Question, lease *Lease) (Question, bool) {
	if q.IsHeld(reopened.ID) {
		return Question{}, false
	}
	reopened.Paid = true
	q.startLease(reopened, lease)
	return reopened, true
}

func (q *Queue) pop() {
	if len(q.returned) > 0 {
		q.returned = q.returned[1:]
	} else {
		q.waiting = q.waiting[1:]
	}
}

func (q *Queue) startLease(next Question, lease *Lease) {
	q.leases++
	next.order = q.leases
	q.hold(next, lease)
	q.count(next, 1)
}

func (q *Queue) hold(held Question, lease *Lease) {
	held.lease = lease
	q.open[held.ID] = held
	if !lease.Expires.IsZero() && (q.nextExpiry.IsZero() || lease.Expires.Before(q.nextExpiry)) {
		q.nextExpiry = lease.Expires
	}
}

func (q *Queue) count(held Question, change int) {
	q.held += change
	if !held.Paid {
		q.unpaid += change
	}
}

// Close removes an answered question, if it is open.
func (q *Queue) Close(id uint64) (Question, bool) {
	closed, ok := q.open[id]
	if closed.lease != nil {
		q.count(closed, -1)
	}
	delete(q.open, id)
	return closed, ok
}

// CloseAnswered removes a pair's open questions, if the ledger now has all the answers that the pair may have.
func (q *Queue) CloseAnswered(pair answer.Pair) {
	if q.IsEmpty() {
		return
	}
	if standing, answered := q.Count(pair); standing >= q.Repeats {
		for id := range answered.Free(pair, q.Repeats, q.isReview) {
			q.Close(id)
		}
	}
}

// DropWaiting forgets the questions that are neither held nor paid for.
func (q *Queue) DropWaiting() {
	q.waiting = nil
	for _, id := range q.returned {
		if returned := q.open[id]; returned.lease == nil && !returned.Paid {
			delete(q.open, id)
		}
	}
	q.returned = slices.DeleteFunc(q.returned, func(id uint64) bool { return !q.IsOpen(id) })
}

// ListSetIDs returns the ids of the open sets, in the order in which they are asked.
func (q *Queue) ListSetIDs() (ids []uint64) {
	for _, open := range q.where(func(open Question) bool { return open.Set != nil }) {
		ids = append(ids, open.ID)
	}
	return ids
}

// Pairs lists up to limit of the open and waiting pairs, in the order in which they are asked.
func (q *Queue) Pairs(limit int) []answer.Pair {
	var pairs []answer.Pair
	for _, open := range q.where(func(open Question) bool { return open.Set == nil }) {
		pairs = append(pairs, open.Pair)
	}
	pairs = append(pairs, q.waiting[:min(len(q.waiting), limit)]...)
	return pairs[:min(len(pairs), limit)]
}

// where lists open questions in the order in which they were leased.
func (q *Queue) where(chosen func(Question) bool) []Question {
	var found []Question
	for _, open := range q.open {
		if chosen(open) {
			found = append(found, open)
		}
	}
	slices.SortFunc(found, func(a, b Question) int { return cmp.Compare(a.order, b.order) })
	return found
}
