package queue

import (
	"slices"
	"time"
)

// heldBy lists the questions on the chosen leases.
func (q *Queue) heldBy(chosen func(*Lease) bool) []Question {
	if q.held == 0 {
		return nil
	}
	return q.where(func(open Question) bool { return open.lease != nil && chosen(open.lease) })
}

// Renew moves up to limit of a holder's questions to a new lease of theirs, and returns them.
func (q *Queue) Renew(lease *Lease, limit int) []Question {
	held := q.heldBy(func(old *Lease) bool { return old.Holder == lease.Holder })
	held = held[:min(len(held), limit)]
	for _, question := range held {
		q.hold(question, lease)
	}
	return held
}

// Release takes back those of the questions that the holder has. With isUnbilled, it returns those whose charges the
// caller must cancel.
func (q *Queue) Release(holder string, ids []uint64, isUnbilled bool) (refunded []Question) {
	for _, id := range ids {
		if held := q.open[id]; held.lease != nil && held.lease.Holder == holder {
			isRefunded := isUnbilled && held.IsRefundable
			if q.giveBack(held, held.Paid && !isRefunded); isRefunded {
				refunded = append(refunded, held)
			}
		}
	}
	return refunded
}

// ListSessionIDs returns the ids of a session's questions, without exceptIDs.
func (q *Queue) ListSessionIDs(session string, exceptIDs []uint64) (ids []uint64) {
	slices.Sort(exceptIDs)
	for _, held := range q.heldBy(func(lease *Lease) bool { return lease.Session == session }) {
		if _, isExcepted := slices.BinarySearch(exceptIDs, held.ID); !isExcepted {
			ids = append(ids, held.ID)
		}
	}
	return ids
}

// EndSession takes back a session's questions, and returns their number. Whoever is asked them next is charged again.
func (q *Queue) EndSession(session string) int {
	abandoned := q.heldBy(func(lease *Lease) bool { return lease.Session == session })
	for _, held := range abandoned {
		q.giveBack(held, false)
	}
	return len(abandoned)
}

// Expire takes back the questions whose leases have run out, and returns when to call it again, or zero.
func (q *Queue) Expire(now time.Time) time.Time {
	if q.nextExpiry.IsZero() || now.Before(q.nextExpiry) {
		return q.nextExpiry
	}
	q.nextExpiry = time.Time{}
	for _, held := range q.heldBy(func(lease *Lease) bool { return !lease.Expires.IsZero() }) {
		if now.Before(held.lease.Expires) {
			q.hold(held, held.lease)
		} else {
			q.giveBack(held, held.Paid)
		}
	}
	return q.nextExpiry
}

func (q *Queue) giveBack(held Question, paid bool) {
	q.count(held, -1)
	held.lease, held.Paid, held.IsRefundable = nil, paid, false
	q.open[held.ID], q.returned = held, append(q.returned, held.ID)
}

// DropAll forgets every question that is not held.
func (q *Queue) DropAll() {
	for _, id := range q.returned {
		if q.open[id].lease == nil {
			delete(q.open, id)
		}
	}
	q.waiting, q.returned = nil, nil
}
