package runstate

import (
	"reflect"
	"slices"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/setquestion"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle/ledger"
	"github.com/akin/akin/services/oracle/queue"
)

// SetSubmission is an answer to a set. Its Labeler is an index into Submission.Names.
type SetSubmission struct {
	ID       uint64
	Grouping setquestion.Grouping
	Labeler  int32
}

// GetSet returns the set with a question id, which must not be modified.
func (r *Run) GetSet(id uint64) (set *answer.Set, err error) {
	err = r.withLock(func() error {
		stored, err := r.findSet(id)
		if err == nil {
			set = &stored.Set
		}
		return err
	})
	return set, err
}

func (r *Run) findSet(id uint64) (*ledger.StoredSet, error) {
	if stored := r.ledger.Sets.Find(id); stored != nil {
		return stored, nil
	}
	return nil, r.newUnknownQuestionError(id)
}

func (r *Run) checkSet(set *answer.Set) error {
	if err := setquestion.CheckSet(set, r.present.Has, setquestion.DescribeIndex); err != nil {
		return rpc.Invalid("a set is malformed: %w", err)
	}
	return nil
}

func newSetQuestion(stored *ledger.StoredSet) queue.Question {
	return queue.Question{ID: stored.ID, Set: &stored.Set, IsReview: stored.IsReview}
}

// pushSet queues a set, unless the ledger has its answers or the open questions will give them.
func (r *Run) pushSet(set answer.Set, isReview bool) {
	key, roleQueue := wire.ComputeSetKey(set, isReview), r.getQueue(isReview)
	active := r.ledger.Sets.ListActiveAnswers(key)
	if len(active) >= roleQueue.Repeats {
		r.subscription.events.KnownSets = r.appendSetEvent(r.subscription.events.KnownSets, active[0])
		return
	}
	missingCount := roleQueue.Repeats - len(active)
	for _, stored := range r.ledger.Sets.ListRepeats(key) {
		if roleQueue.IsOpen(stored.ID) {
			missingCount--
		}
	}
	if missingCount > 0 {
		roleQueue.PushSet(newSetQuestion(r.storeSet(set, isReview)))
	}
}

// storeSet logs a set, or returns an identical one that is neither open nor answered, so that it keeps its id.
func (r *Run) storeSet(set answer.Set, isReview bool) *ledger.StoredSet {
	for _, stored := range r.ledger.Sets.ListRepeats(wire.ComputeSetKey(set, isReview)) {
		if !stored.WasAnswered() && !r.getQueue(isReview).IsOpen(stored.ID) && reflect.DeepEqual(stored.Set, set) {
			return stored
		}
	}
	r.version++
	r.setsVersion = r.version
	return r.ledger.AddSet(set, isReview)
}

// needsAnswer reports whether a stored set may still be asked under its id.
func (r *Run) needsAnswer(stored *ledger.StoredSet) bool {
	return !stored.WasAnswered() && r.checkSet(&stored.Set) == nil &&
		len(r.ledger.Sets.ListActiveAnswers(stored.Key)) < r.getQueue(stored.IsReview).Repeats
}

func (r *Run) appendSetEvent(events []*oraclev1.SetAnswer, entry *ledger.SetEntry) []*oraclev1.SetAnswer {
	if message := entry.PackPresent(r.present.Has); message != nil {
		return append(events, message)
	}
	return events
}

func (r *Run) normalizeGrouping(stored *ledger.StoredSet, grouping setquestion.Grouping) (setquestion.Grouping, error) {
	normalized, err := setquestion.NormalizeGrouping(&stored.Set, grouping, r.ledger.Sets.Names, setquestion.DescribeIndex)
	if err != nil {
		return normalized, rpc.Invalid("question %d: %w", stored.ID, err)
	}
	return normalized, nil
}

// acceptSetAnswer is accept for a set. It refuses a malformed answer, and leaves its question open.
func (r *Run) acceptSetAnswer(a SetSubmission, submission Submission) (isAdded bool, err error) {
	stored, err := r.findSet(a.ID)
	if err != nil {
		return false, err
	}
	if !submission.Late && !r.getQueue(stored.IsReview).IsOpen(a.ID) && !stored.WasAnswered() {
		return false, newNotOpenError(a.ID)
	}
	grouping, err := r.normalizeGrouping(stored, a.Grouping)
	if err != nil {
		return false, err
	}
	var history voteHistory
	for _, earlier := range r.ledger.Sets.ListActiveAnswers(stored.Key) {
		history.add(earlier.Labeler == a.Labeler, earlier.Question == stored)
	}
	if _, isAdded = r.closeQuestion(newSetQuestion(stored), history, submission); !isAdded {
		return false, nil
	}
	entry := r.addSetAnswer(stored, grouping, a.Labeler)
	if r.subscription != nil {
		r.subscription.events.SetAnswers = r.appendSetEvent(r.subscription.events.SetAnswers, entry)
	}
	return true, nil
}

// addSetAnswer logs an answer, and closes the waiting repeats that it makes unnecessary.
func (r *Run) addSetAnswer(stored *ledger.StoredSet, grouping setquestion.Grouping, labeler int32) *ledger.SetEntry {
	entry, roleQueue := r.ledger.AddSetAnswer(stored, grouping, labeler), r.getQueue(stored.IsReview)
	if roleQueue.IsEmpty() || len(r.ledger.Sets.ListActiveAnswers(stored.Key)) < roleQueue.Repeats {
		return entry
	}
	for _, repeat := range r.ledger.Sets.ListRepeats(stored.Key) {
		if !roleQueue.IsHeld(repeat.ID) {
			roleQueue.Close(repeat.ID)
		}
	}
	return entry
}

func (r *Run) correctSet(c Correction) (withdrawnCount int64, err error) {
	stored, err := r.findSet(c.QuestionID)
	if err != nil {
		return 0, err
	}
	var grouping setquestion.Grouping
	var labelers []int32
	if c.Labeler != "" {
		if grouping, err = r.normalizeGrouping(stored, c.Grouping); err != nil {
			return 0, err
		}
		if labelers, err = r.ledger.Admit(nil, []string{c.Labeler}); err != nil {
			return 0, err
		}
	}
	if only, ok := r.findLabelerScope(c.Only); ok {
		withdrawnCount = r.ledger.WithdrawSetAnswers(slices.Values(r.ledger.Sets.ListActiveAnswers(stored.Key)), only)
	}
	if c.Labeler != "" {
		r.addSetAnswer(stored, grouping, labelers[0])
	}
	return withdrawnCount, nil
}

// listSetAnswersOn returns the active answers to the sets that hold one of the items.
func (r *Run) listSetAnswersOn(items map[int32]bool) (entries []*ledger.SetEntry) {
	for entry := range r.ledger.Sets.ActiveAnswers() {
		if slices.ContainsFunc(entry.Question.Items, func(item int32) bool { return items[item] }) {
			entries = append(entries, entry)
		}
	}
	return entries
}
