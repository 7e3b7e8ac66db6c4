package labeler

import (
	"context"

	"github.com/akin/akin/cluster/answer"
)

// AnswerEach is the whole of Label for a labeler that knows each answer at once.
func AnswerEach(ctx context.Context, queue Queue, reply func(Question) Answer) error {
	var answers []Answer
	for window := queue.Run().InFlight; ; {
		questions, err := queue.Lease(ctx, Lease{Limit: window})
		if err != nil {
			return err
		}
		answers = answers[:0]
		for _, question := range questions {
			answers = append(answers, reply(question))
		}
		if err := queue.Submit(ctx, answers...); err != nil {
			return err
		}
	}
}

// Reply is an answer to the question with the verdict of another.
func (q Question) Reply(vote answer.Answer, labeler string) Answer {
	return Answer{ID: q.ID, Verdict: vote.Verdict, Shared: vote.Shared, Labeler: labeler}
}

// ReplyUnsure is the answer that says nothing about a pair, or about any item of a set.
func (q Question) ReplyUnsure(labeler string) Answer {
	reply := Answer{ID: q.ID, Verdict: answer.Unsure, Labeler: labeler}
	if q.Set != nil {
		reply.Grouping = &Grouping{Unsure: q.Set.Items}
	}
	return reply
}
