package ledger

import (
	"context"
	"iter"

	"google.golang.org/protobuf/proto"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/setquestion"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle/question"
	"github.com/akin/akin/services/oracle/store"
)

func getSetsSeries(head store.Head) string { return "sets/" + head.GetRunId() }

// StoredSet is one asking of a set. Its exported fields never change.
type StoredSet struct {
	answer.Set
	ID       uint64
	IsReview bool
	Key      wire.SetKey
	answers  []*SetEntry
}

// WasAnswered reports whether the set has ever had an answer.
func (s *StoredSet) WasAnswered() bool { return len(s.answers) > 0 }

// SetEntry is an answer to a StoredSet. Its exported fields never change.
type SetEntry struct {
	Question *StoredSet
	setquestion.Grouping
	Labeler     int32
	index       int
	isWithdrawn bool
}

// getAnswer returns the entry with its set, and shares their slices.
func (e *SetEntry) getAnswer() answer.SetAnswer {
	return answer.SetAnswer{Set: e.Question.Set, Groups: e.Groups, Unsure: e.Unsure, Labeler: e.Labeler, IsReview: e.Question.IsReview}
}

// PackPresent returns the entry as a message on the items that isPresent accepts, or nil if too few are left.
func (e *SetEntry) PackPresent(isPresent func(int32) bool) *oraclev1.SetAnswer {
	present, ok := setquestion.RemoveAbsentItems(e.getAnswer(), isPresent)
	if !ok {
		return nil
	}
	packed := wire.PackSetAnswer(present)
	packed.QuestionId = e.Question.ID
	return packed
}

// Sets is the content of a run's series of sets.
type Sets struct {
	// Names has every name that was listed or proposed.
	Names     setquestion.KnownNames
	questions []*StoredSet
	answers   []*SetEntry
	byKey     map[wire.SetKey][]*StoredSet
}

func readSets(ctx context.Context, from *store.Store, head store.Head) (*Sets, error) {
	s := &Sets{Names: setquestion.KnownNames{}, byKey: map[wire.SetKey][]*StoredSet{}}
	return s, scanTagged(ctx, from, head, getSetsSeries(head), head.SetEntries, func(entry taggedEntry) error {
		switch {
		case entry.tag == setTag:
			var message oraclev1.IndexSet
			err := proto.Unmarshal(entry.message, &message)
			s.addQuestion(wire.UnpackSet(&message), message.GetReview())
			return err
		case entry.tag == setAnswerTag:
			var message oraclev1.SetAnswer
			err := proto.Unmarshal(entry.message, &message)
			stored := s.Find(message.GetQuestionId())
			if err != nil || stored == nil || message.GetLabeler() < 0 || int(message.GetLabeler()) >= len(head.GetLabelers()) {
				return errBadBlock
			}
			s.addAnswer(stored, setquestion.UnpackGrouping(message.GetGrouping()), message.GetLabeler())
			return nil
		case entry.tag == setWithdrawalTag && entry.argument < uint64(len(s.answers)):
			s.answers[entry.argument].isWithdrawn = true
			return nil
		default:
			return errBadBlock
		}
	})
}

func (s *Sets) addQuestion(set answer.Set, isReview bool) *StoredSet {
	stored := &StoredSet{Set: set, ID: question.GetSetID(len(s.questions)), IsReview: isReview, Key: wire.ComputeSetKey(set, isReview)}
	s.questions, s.byKey[stored.Key] = append(s.questions, stored), append(s.byKey[stored.Key], stored)
	for _, name := range set.Names {
		s.Names.Add(name)
	}
	return stored
}

func (s *Sets) addAnswer(stored *StoredSet, grouping setquestion.Grouping, labeler int32) *SetEntry {
	entry := &SetEntry{Question: stored, Grouping: grouping, Labeler: labeler, index: len(s.answers)}
	s.answers, stored.answers = append(s.answers, entry), append(stored.answers, entry)
	for _, group := range grouping.Groups {
		s.Names.Add(group.Name)
	}
	return entry
}

// Find returns the set with a question id, or nil.
func (s *Sets) Find(id uint64) *StoredSet {
	if number, isSet := question.GetSetNumber(id); isSet && number < len(s.questions) {
		return s.questions[number]
	}
	return nil
}

// ListRepeats returns every asking of the sets with a key, oldest first.
func (s *Sets) ListRepeats(key wire.SetKey) []*StoredSet { return s.byKey[key] }

// ListActiveAnswers returns the active answers to the sets with a key.
func (s *Sets) ListActiveAnswers(key wire.SetKey) (active []*SetEntry) {
	for _, stored := range s.byKey[key] {
		for _, entry := range stored.answers {
			if !entry.isWithdrawn {
				active = append(active, entry)
			}
		}
	}
	return active
}

// ActiveAnswers yields every answer that is not withdrawn, oldest first.
func (s *Sets) ActiveAnswers() iter.Seq[*SetEntry] {
	return func(yield func(*SetEntry) bool) {
		for _, entry := range s.answers {
			if !entry.isWithdrawn && !yield(entry) {
				return
			}
		}
	}
}

// ReadSetAnswers returns PackPresent of the answers that are active as of head, oldest first.
func ReadSetAnswers(ctx context.Context, from *store.Store, head store.Head, isPresent func(int32) bool) (answers []*oraclev1.SetAnswer, err error) {
	sets, err := readSets(ctx, from, head)
	if err != nil {
		return nil, err
	}
	for entry := range sets.ActiveAnswers() {
		if packed := entry.PackPresent(isPresent); packed != nil {
			answers = append(answers, packed)
		}
	}
	return answers, nil
}

// AddSet logs a set that setquestion.CheckSet accepts, and gives it an id.
func (l *Ledger) AddSet(set answer.Set, isReview bool) *StoredSet {
	l.logSetChange(setTag, 0, wire.PackSet(set, isReview))
	return l.Sets.addQuestion(set, isReview)
}

// AddSetAnswer logs a normalized grouping from a labeler that Admit has numbered.
func (l *Ledger) AddSetAnswer(stored *StoredSet, grouping setquestion.Grouping, labeler int32) *SetEntry {
	l.logSetChange(setAnswerTag, 0, &oraclev1.SetAnswer{QuestionId: stored.ID, Grouping: grouping.Pack(), Labeler: labeler})
	l.countAnswers(labeler, stored.IsReview, 1)
	l.Head.SetAnswers++
	return l.Sets.addAnswer(stored, grouping, labeler)
}

// WithdrawSetAnswers withdraws those of the active entries that are from labeler, or from Anyone, and returns their number.
func (l *Ledger) WithdrawSetAnswers(entries iter.Seq[*SetEntry], labeler int32) (withdrawnCount int64) {
	for entry := range entries {
		if labeler == Anyone || entry.Labeler == labeler {
			entry.isWithdrawn = true
			l.logSetChange(setWithdrawalTag, entry.index, nil)
			l.countAnswers(entry.Labeler, entry.Question.IsReview, -1)
			l.Head.SetAnswers--
			withdrawnCount++
		}
	}
	return withdrawnCount
}

func (l *Ledger) logSetChange(tag entryTag, argument int, message proto.Message) {
	l.setsTail.appendTagged(getSetsSeries, l.Head, l.Head.SetEntries, tag, argument, message)
	l.Head.SetEntries++
}
