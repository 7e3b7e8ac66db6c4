package llm

import (
	"context"
	"slices"
	"strings"
	"sync"

	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/remote"
)

// maxConsecutiveRejected questions with no reply between them show that the model cannot take this kind of item at all.
const maxConsecutiveRejected = 10

// placeholderItem is one that every model accepts.
var placeholderItem = labeler.Item{ID: "example"}

// skipList holds the ids of the items that the model rejects. It is safe for concurrent use.
type skipList struct {
	// reasonPrefix marks this model's entries in the ledger's list.
	reasonPrefix string
	ids          sync.Map
}

func newSkipList(labelerName string, storedReasons map[string]string) *skipList {
	list := &skipList{reasonPrefix: labelerName + ": "}
	for id, reason := range storedReasons {
		if strings.HasPrefix(reason, list.reasonPrefix) {
			list.ids.Store(id, nil)
		}
	}
	return list
}

func (l *skipList) has(item labeler.Item) bool {
	_, isSkipped := l.ids.Load(item.ID)
	return isSkipped
}

func (l *skipList) hasAny(items []labeler.Item) bool { return slices.ContainsFunc(items, l.has) }

// handleRejection finds out by experiment why a single question was rejected, since servers word their errors differently.
// Items that are rejected by themselves are skipped from now on. If a request with no item is rejected too, the run ends.
// If only their set is, fewer of its items are sent.
func (s *session) handleRejection(ctx, inFlightCtx context.Context, t *task, items []labeler.Item, sentDialect dialect, rejection error) ([]task, error) {
	// One diagnosis at a time, since concurrent questions often share the item at fault.
	s.diagnosis.Lock()
	defer s.diagnosis.Unlock()
	set := t.questions[0].Set
	if s.skips.hasAny(items) || s.chat.getDialect() != sentDialect {
		return []task{*t}, nil
	}
	if set != nil {
		if _, remaining := s.selectItems(set); len(remaining) < len(items) {
			return []task{*t}, nil
		}
	}
	reasons := map[string]string{}
	for _, item := range items {
		_, err := s.askPairs(ctx, inFlightCtx, &t.charge, [2]labeler.Item{item, placeholderItem})
		if remote.GetKind(err) == remote.Rejected {
			reasons[item.ID] = s.skips.reasonPrefix + err.Error()
		} else if err != nil {
			return nil, err
		}
	}
	if len(reasons) == len(items) {
		control, err := s.buildPairPrompt([2]labeler.Item{placeholderItem, placeholderItem})
		if err == nil {
			err = s.chat.negotiateDialect(ctx, inFlightCtx, control, &t.charge)
		}
		if err != nil || s.chat.getDialect() != sentDialect {
			return []task{*t}, err
		}
	}
	if len(reasons) == 0 && s.shrinkSets(set, items) {
		return []task{*t}, nil
	}
	if s.consecutiveRejected.Add(1) >= maxConsecutiveRejected {
		return nil, rejection
	}
	for id := range reasons {
		s.skips.ids.Store(id, nil)
	}
	return nil, s.queue.Skip(inFlightCtx, t.questions[0], t.charge.IsPrepaid, reasons)
}
