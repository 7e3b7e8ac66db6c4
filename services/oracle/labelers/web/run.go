package web

import (
	"context"
	"errors"
	"sync"
	"time"

	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/labeler"
)

const (
	// pairsPerUser is the pair on screen and the next. A set is leased alone, since the next one improves with its answer.
	pairsPerUser = 2
	// leaseTTL and Site.idleTimeout are for a pair. getTimeoutFactor scales them for a set.
	leaseTTL = 45 * time.Second
	// pollTimeout is how long a request waits for news.
	pollTimeout = 2 * time.Second
)

// runHandler hands one run's questions to people and takes their answers.
type runHandler struct {
	site   *Site
	link   string
	queue  labeler.Queue
	closed context.Context
	close  context.CancelFunc

	mu           sync.Mutex
	leasesByUser map[string]userLeases
}

// userLeases is what someone was last given.
type userLeases struct {
	ids    []uint64
	idleAt time.Time
}

// lease returns the questions that someone holds, topped up. With wait, it gives new ones a moment to arrive.
func (h *runHandler) lease(ctx context.Context, name string, wait bool) ([]labeler.Question, error) {
	request := labeler.Lease{Holder: name, Limit: 1, TTL: leaseTTL, Resume: true, NoWait: true}
	questions, err := h.queue.Lease(ctx, request)
	if err == nil && len(questions) == 0 && wait {
		if err := h.releaseIdleLeases(ctx); err != nil {
			return nil, err
		}
		poll, cancel := context.WithTimeout(ctx, pollTimeout)
		defer cancel()
		request.NoWait = false
		if questions, err = h.queue.Lease(poll, request); poll.Err() != nil {
			err = nil
		}
	}
	if err == nil && len(questions) > 0 {
		request.TTL, request.NoWait = leaseTTL*getTimeoutFactor(questions[0]), true
		if questions[0].Set == nil {
			request.Limit = pairsPerUser
		}
		questions, err = h.queue.Lease(ctx, request)
	}
	if errors.Is(err, labeler.ErrDone) || errors.Is(err, labeler.ErrCapReached) {
		h.waitForStop(ctx)
		return nil, nil
	}
	h.recordLeases(name, questions)
	return questions, err
}

func getTimeoutFactor(question labeler.Question) time.Duration {
	if question.Set == nil {
		return 1
	}
	return time.Duration(max(1, len(question.Set.Items)/2))
}

// waitForStop returns when the run stops, or a poll has waited long enough.
func (h *runHandler) waitForStop(ctx context.Context) {
	select {
	case <-h.closed.Done():
	case <-ctx.Done():
	case <-time.After(pollTimeout):
	}
}

func (h *runHandler) recordLeases(name string, questions []labeler.Question) {
	if len(questions) == 0 {
		return
	}
	leases := userLeases{idleAt: time.Now().Add(h.site.idleTimeout * getTimeoutFactor(questions[0]))}
	for _, question := range questions {
		leases.ids = append(leases.ids, question.ID)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	h.leasesByUser[name] = leases
}

// releaseIdleLeases frees the questions of those who have not answered for a while. An answer that they give later still counts.
func (h *runHandler) releaseIdleLeases(ctx context.Context) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	for name, leases := range h.leasesByUser {
		if !time.Now().Before(leases.idleAt) {
			if err := h.queue.Release(ctx, name, leases.ids...); err != nil {
				return err
			}
			delete(h.leasesByUser, name)
		}
	}
	return nil
}

// save commits an answer or an undo. Sending the same one twice is harmless.
func (h *runHandler) save(ctx context.Context, r request) error {
	id, ok := h.site.signer.verifyTicket(h.link, getQuestionPurpose(r.Name), r.ID)
	if !ok {
		return rpc.Invalid("that question was not given to you")
	}
	if r.Answer == "undo" {
		return h.queue.Withdraw(ctx, r.Name, id)
	}
	given, ok := decodeAnswer(r)
	if !ok {
		return rpc.Invalid("the answer must be yes, no, unsure, accept or undo")
	}
	given.ID = id
	if r.Again {
		return h.queue.Correct(ctx, given)
	}
	return h.queue.Submit(ctx, given)
}

func getQuestionPurpose(name string) string { return "question for " + name }
