package llm

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/openai"
	"github.com/akin/akin/services/oracle/remote"
)

const (
	// A question is "unsure" after maxUnreadableReplies, and maxConsecutiveUnreadable on any questions end the run.
	maxUnreadableReplies     = 3
	maxConsecutiveUnreadable = 15
)

// session is the labeler's work on one run.
type session struct {
	*Labeler
	queue    labeler.Queue
	chat     *chat
	skips    *skipList
	controls controlState
	// diagnosis is held by handleRejection.
	diagnosis sync.Mutex

	consecutiveUnreadable, consecutiveRejected atomic.Int32
	// maxSetBytes bounds the text of the items that are sent for one set. It is 0 until the server rejects a set for its size.
	maxSetBytes atomic.Int64
}

// task is the questions of one request: some pairs, or one set.
type task struct {
	questions []labeler.Question
	charge    openai.Charge
	// replyCount counts the earlier replies that left these questions open.
	replyCount int
}

// split makes a task of each question, so that one cannot spoil the others.
func (t task) split(questions []labeler.Question) (tasks []task) {
	for single := range slices.Chunk(questions, 1) {
		tasks = append(tasks, task{single, openai.Charge{QuestionCount: 1, IsPrepaid: t.charge.IsPrepaid}, t.replyCount})
	}
	return tasks
}

// isFinal reports whether what this reply leaves open is unsure, and is not asked again.
func (t task) isFinal(result reply) bool {
	return len(t.questions) == 1 && (result.isRefusal || t.replyCount >= maxUnreadableReplies)
}

// answerQuestions is a pool.Work. On an error it refunds the questions that were never billed.
func (s *session) answerQuestions(ctx, inFlightCtx context.Context, questions []labeler.Question) error {
	var tasks []task
	batch := task{charge: openai.Charge{IsPrepaid: true}}
	for _, question := range questions {
		if question.Set != nil || s.skips.hasAny(s.getItems(question)) {
			tasks = append(tasks, batch.split([]labeler.Question{question})...)
		} else {
			batch.questions, batch.charge.QuestionCount = append(batch.questions, question), batch.charge.QuestionCount+1
		}
	}
	if len(batch.questions) > 0 {
		tasks = append(tasks, batch)
	}
	for len(tasks) > 0 {
		remaining, err := s.runTask(ctx, inFlightCtx, &tasks[0])
		if err != nil {
			var unbilled []labeler.Question
			for _, unfinished := range tasks {
				if unfinished.charge.IsPrepaid {
					unbilled = append(unbilled, unfinished.questions...)
				}
			}
			return cmp.Or(s.queue.Refund(inFlightCtx, unbilled...), err)
		}
		tasks = append(tasks[1:], remaining...)
	}
	return nil
}

// getItems returns a pair's items in a random order that is fixed for the question, since models favor one side.
func (s *session) getItems(question labeler.Question) []labeler.Item {
	items := []labeler.Item{s.queue.Item(question.A), s.queue.Item(question.B)}
	if rand.NewPCG(s.queue.Run().Seed, question.ID).Uint64()&1 == 1 {
		slices.Reverse(items)
	}
	return items
}

// runTask makes one request, and returns the tasks for the questions that it leaves open.
func (s *session) runTask(ctx, inFlightCtx context.Context, t *task) ([]task, error) {
	if t.questions[0].Set != nil {
		return s.runSetTask(ctx, inFlightCtx, t)
	}
	var pairs [][2]labeler.Item
	for _, question := range t.questions {
		pairs = append(pairs, [2]labeler.Item(s.getItems(question)))
	}
	if len(pairs) == 1 && s.skips.hasAny(pairs[0][:]) {
		return nil, s.queue.Skip(inFlightCtx, t.questions[0], t.charge.IsPrepaid, nil)
	}
	sentDialect := s.chat.getDialect()
	result, err := s.askPairs(ctx, inFlightCtx, &t.charge, pairs...)
	switch {
	case remote.GetKind(err) == remote.Rejected && len(pairs) > 1:
		return t.split(t.questions), nil
	case remote.GetKind(err) == remote.Rejected:
		return s.handleRejection(ctx, inFlightCtx, t, pairs[0][:], sentDialect, err)
	case err != nil:
		return nil, err
	}
	return s.submitReply(ctx, inFlightCtx, t, result)
}

func (s *session) askPairs(ctx, inFlightCtx context.Context, charge *openai.Charge, pairs ...[2]labeler.Item) (reply, error) {
	p, err := s.buildPairPrompt(pairs...)
	if err != nil {
		return reply{}, err
	}
	return s.chat.complete(ctx, inFlightCtx, p, charge, nil)
}

// recordReply counts a reply to a task, and returns an error if too many in a row were unreadable.
func (s *session) recordReply(t *task, result reply, isReadable bool) error {
	s.consecutiveRejected.Store(0)
	t.replyCount++
	if isReadable {
		s.consecutiveUnreadable.Store(0)
	} else if !result.isRefusal && s.consecutiveUnreadable.Add(1) >= maxConsecutiveUnreadable {
		return fmt.Errorf("the last %d replies of llm:%s were unreadable, such as %.80q: try another model, or ?plain",
			maxConsecutiveUnreadable, s.spec.model, s.config.Endpoint.Redact(result.text))
	}
	return nil
}

func (s *session) submitReply(ctx, inFlightCtx context.Context, t *task, result reply) ([]task, error) {
	verdicts := readVerdicts(result.text, len(t.questions))
	if err := s.recordReply(t, result, len(verdicts) > 0); err != nil {
		return nil, err
	}
	var answers []labeler.Answer
	var unanswered []labeler.Question
	var controlErr error
	for i, question := range t.questions {
		switch verdict, ok := verdicts[i+1]; {
		case ok:
			answers = append(answers, labeler.Answer{ID: question.ID, Verdict: verdict})
			controlErr = cmp.Or(controlErr, s.checkVerdict(ctx, inFlightCtx, question, verdict))
		case t.isFinal(result):
			answers = append(answers, labeler.Answer{ID: question.ID, Verdict: answer.Unsure})
		default:
			unanswered = append(unanswered, question)
		}
	}
	return t.split(unanswered), cmp.Or(s.queue.Submit(inFlightCtx, answers...), controlErr)
}
