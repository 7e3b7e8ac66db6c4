package llm

import (
	"cmp"
	"context"
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/openai"
	"github.com/akin/akin/services/oracle/remote"
)

// runSetTask makes one request for the task's only question, and returns the task again if that stays open.
func (s *session) runSetTask(ctx, inFlightCtx context.Context, t *task) ([]task, error) {
	question := t.questions[0]
	indices, items := s.selectItems(question.Set)
	if len(items) < getMinItemCount(question.Set) {
		return nil, s.queue.Skip(inFlightCtx, question, t.charge.IsPrepaid, nil)
	}
	sentDialect := s.chat.getDialect()
	result, err := s.askSet(ctx, inFlightCtx, &t.charge, question.Set, items)
	if remote.GetKind(err) == remote.Rejected {
		return s.handleRejection(ctx, inFlightCtx, t, items, sentDialect, err)
	} else if err != nil {
		return nil, err
	}
	grouping := readGrouping(result.text, indices, question.Set.Names)
	if err := s.recordReply(t, result, grouping.isReadable); err != nil {
		return nil, err
	}
	if !grouping.isReadable && !t.isFinal(result) {
		return []task{*t}, nil
	}
	controlErr := s.checkGrouping(ctx, inFlightCtx, question.Set, grouping, indices)
	for _, index := range question.Set.Items {
		if !slices.Contains(indices, index) {
			grouping.Unsure = append(grouping.Unsure, index)
		}
	}
	return nil, cmp.Or(s.queue.Submit(inFlightCtx, labeler.Answer{ID: question.ID, Grouping: &grouping.Grouping}), controlErr)
}

func (s *session) askSet(ctx, inFlightCtx context.Context, charge *openai.Charge, set *answer.Set, items []labeler.Item) (reply, error) {
	p, err := s.buildSetPrompt(set, items)
	if err != nil {
		return reply{}, err
	}
	return s.chat.complete(ctx, inFlightCtx, p, charge, nil)
}

// getMinItemCount is the fewest items of which set still asks something.
func getMinItemCount(set *answer.Set) int {
	if len(set.Names) > 0 {
		return 1
	}
	return 2
}

// selectItems returns the items of set that the model is shown: not the skipped ones, nor those past maxSetBytes.
func (s *session) selectItems(set *answer.Set) (indices []int32, items []labeler.Item) {
	maxBytes := s.maxSetBytes.Load()
	for _, index := range set.Items {
		item := s.queue.Item(index)
		if s.skips.has(item) {
			continue
		}
		if maxBytes > 0 && len(items) >= getMinItemCount(set) && countBytes(items...)+countBytes(item) > maxBytes {
			break
		}
		indices, items = append(indices, index), append(items, item)
	}
	return indices, items
}

// shrinkSets halves the size of later sets after the server has rejected items that it takes one by one. It reports
// whether fewer of them would now be sent.
func (s *session) shrinkSets(set *answer.Set, items []labeler.Item) bool {
	if set == nil || len(items) <= getMinItemCount(set) {
		return false
	}
	s.maxSetBytes.Store(max(1, countBytes(items...)/2))
	return true
}

// countBytes counts at least 1 for each item.
func countBytes(items ...labeler.Item) (byteCount int64) {
	for _, item := range items {
		byteCount++
		for _, value := range item.Values {
			byteCount += int64(len(value))
		}
	}
	return byteCount
}
