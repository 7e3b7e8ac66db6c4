package runstate

import (
	"cmp"
	"fmt"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/setquestion"
	"github.com/akin/akin/services/oracle/ledger"
	"github.com/akin/akin/services/oracle/names"
	"github.com/akin/akin/services/oracle/question"
	"github.com/akin/akin/services/oracle/queue"
)

// maxSkippedItems bounds Ledger.skipped_items.
const maxSkippedItems = 1000

// Submission is a batch of answers to questions.
type Submission struct {
	// IDs are those of the pairs.
	IDs []uint64
	// Answers have no pairs or turns yet, and their labelers are indices into Names.
	Answers    []ledger.Entry
	SetAnswers []SetSubmission
	Names      []string
	Traits     *oraclev1.LabelerTraits
	// Late accepts answers to questions that are not open, but could have been.
	Late bool
	// IsUnbilled refunds the charges of the questions' leases.
	IsUnbilled bool
	// SkippedItems is added to Ledger.skipped_items.
	SkippedItems map[string]string
}

// Submit commits answers, and returns how many were new. If it refuses an answer to a pair, it commits nothing. If it
// refuses an answer to a set, it commits the others before it returns the error.
func (r *Run) Submit(s Submission) (added int, err error) {
	var setErr error
	err = r.withCommit(func() error {
		if err := r.checkKind(s.Traits.GetSimulated()); err != nil {
			return err
		}
		if err := r.resolvePairs(s); err != nil {
			return err
		}
		labelerNumbers, err := r.ledger.Admit(s.Answers, s.Names)
		if err != nil {
			return err
		}
		for i, id := range s.IDs {
			if r.accept(id, s.Answers[i], s) {
				added++
			}
		}
		for _, a := range s.SetAnswers {
			a.Labeler = labelerNumbers[a.Labeler]
			isAdded, err := r.acceptSetAnswer(a, s)
			if setErr = cmp.Or(setErr, err); isAdded {
				added++
			}
		}
		r.config.Metrics.answers.Add(float64(added))
		r.recordSkippedItems(s.SkippedItems)
		r.markDirty()
		return nil
	})
	return added, cmp.Or(err, setErr)
}

// resolvePairs gives each of a submission's answers the pair, turn and role of its id.
func (r *Run) resolvePairs(s Submission) (err error) {
	for i, id := range s.IDs {
		a := &s.Answers[i]
		if a.Pair, err = r.pairOf(id); err != nil {
			return err
		}
		a.Turn, a.IsReview = question.Turn(id), question.IsReviewPair(id)
		if !s.Late && !r.getQueue(a.IsReview).IsOpen(id) && !r.wasAnswered(*a) {
			return newNotOpenError(id)
		}
	}
	return nil
}

func newNotOpenError(id uint64) error {
	return rpc.Invalid("question %d is not open: if it was leased before a restart, submit its answer as late", id)
}

func (r *Run) newUnknownQuestionError(id uint64) error {
	return rpc.Invalid("run %q has no question %d", r.writer.Run, id)
}

func (r *Run) recordSkippedItems(reasons map[string]string) {
	head := r.ledger.Head
	for id, reason := range reasons {
		if head.SkippedItems == nil {
			head.SkippedItems = map[string]string{}
		}
		if len(head.SkippedItems) < maxSkippedItems {
			head.SkippedItems[id] = fmt.Sprintf("%.500s", reason)
		}
	}
}

func (r *Run) pairOf(id uint64) (answer.Pair, error) {
	pair, ok := question.Pair(id)
	if !ok || pair.B >= r.ledger.Head.GetIndexLimit() {
		return pair, r.newUnknownQuestionError(id)
	}
	return pair, nil
}

func (r *Run) wasAnswered(a ledger.Entry) bool {
	_, answered := r.ledger.Count(a.Pair, a.IsReview)
	return answered.Has(a.Turn)
}

// voteHistory summarizes the active answers to a pair or a set in one role, for a labeler that submits another.
type voteHistory struct {
	activeCount int
	// hasOwn means that the labeler gave one, and hasOwnOnID that it gave one under the same question id.
	hasOwn, hasOwnOnID bool
}

func (h *voteHistory) add(isSameLabeler, isSameID bool) {
	h.activeCount++
	h.hasOwn, h.hasOwnOnID = h.hasOwn || isSameLabeler, h.hasOwnOnID || isSameLabeler && isSameID
}

// closeQuestion closes and charges an answered question, and returns it as it was asked. It reports false if the answer
// has been submitted before. A second labeler's answer to a question is another vote.
func (r *Run) closeQuestion(answered queue.Question, history voteHistory, submission Submission) (queue.Question, bool) {
	traits, roleQueue := submission.Traits, r.getQueue(answered.IsReview)
	asked, isOpen := roleQueue.Close(answered.ID)
	if !isOpen {
		asked = answered
	}
	for _, pending := range r.pending {
		delete(pending.pairs, answered.ID)
	}
	if submission.IsUnbilled && asked.IsRefundable {
		r.refundQuestion(asked)
	}
	if history.hasOwnOnID && !isOpen || history.hasOwn && history.activeCount >= roleQueue.Repeats {
		return asked, false
	}
	if !asked.Paid && (traits.GetHuman() || asked.Held()) {
		r.recordSpend(withRole(traits, asked.IsReview), newQuestionCharge(asked))
	}
	r.ledger.Head.Simulated = traits.GetSimulated()
	return asked, true
}

// accept logs an answer to a pair, unless it has been submitted before.
func (r *Run) accept(id uint64, a ledger.Entry, submission Submission) bool {
	var history voteHistory
	for earlier, isActive := range r.ledger.On(a.Pair) {
		if isActive && earlier.IsReview == a.IsReview {
			history.add(earlier.Labeler == a.Labeler, earlier.Turn == a.Turn)
		}
	}
	asked, isNew := r.closeQuestion(queue.Question{ID: id, Pair: a.Pair, IsReview: a.IsReview}, history, submission)
	if !isNew {
		return false
	}
	a.Pair = asked.Pair
	r.ledger.Add(a)
	if r.subscription != nil && r.hasItems(a.Pair) {
		r.subscription.events.Answers = append(r.subscription.events.Answers, a.Answer)
	}
	return true
}

// revise tells the solver that its answers are no longer those of the ledger.
func (r *Run) revise() {
	r.ledger.Head.Revision++
	if r.subscription != nil {
		r.subscription.events.Revised = r.ledger.Head.GetRevision()
	}
	r.markDirty()
}

// Correction replaces or withdraws answers on a pair or a set.
type Correction struct {
	// Answer has the pair, unless QuestionID names it. With no Labeler there is no replacement.
	Answer answer.Answer
	// Grouping is the replacement if QuestionID names a set.
	Grouping   setquestion.Grouping
	QuestionID uint64
	Labeler    string
	// Only names the one labeler whose answers to withdraw, or is empty.
	Only string
}

// Correct commits a correction, and returns how many answers it withdrew.
func (r *Run) Correct(c Correction) (withdrawn int64, err error) {
	err = r.withCommit(func() (err error) {
		if question.IsSet(c.QuestionID) {
			withdrawn, err = r.correctSet(c)
		} else {
			withdrawn, err = r.correctPair(c)
		}
		if err == nil && (withdrawn > 0 || c.Labeler != "") {
			r.revise()
		}
		return err
	})
	return withdrawn, err
}

func (r *Run) correctPair(c Correction) (withdrawnCount int64, err error) {
	if c.QuestionID != 0 {
		c.Answer.IsReview = question.IsReviewPair(c.QuestionID)
		c.Answer.Pair, err = r.pairOf(c.QuestionID)
	} else {
		err = r.checkPair(c.Answer.Pair)
	}
	replacement := []ledger.Entry{{Answer: c.Answer, Turn: question.NoTurn}}
	if err == nil && c.Labeler != "" {
		_, err = r.ledger.Admit(replacement, []string{c.Labeler})
	}
	if err != nil {
		return 0, err
	}
	if only, ok := r.findLabelerScope(c.Only); ok {
		withdrawnCount = r.ledger.Withdraw(c.Answer.Pair, only)
	}
	if c.Labeler != "" {
		r.ledger.Add(replacement[0])
		r.getQueue(c.Answer.IsReview).CloseAnswered(c.Answer.Pair)
	}
	return withdrawnCount, nil
}

// findLabelerScope returns the number of a named labeler, or ledger.Anyone if name is empty.
func (r *Run) findLabelerScope(name string) (int32, bool) {
	if name == "" {
		return ledger.Anyone, true
	}
	return r.ledger.Labeler(name)
}

// Drop withdraws all of a labeler's answers, and returns how many stood.
func (r *Run) Drop(name string) (withdrawn int64, err error) {
	err = r.withCommit(func() error {
		labeler, ok := r.ledger.Labeler(name)
		if !ok {
			return rpc.NotFound("nobody named %.80q has answered in run %q: `akin runs show` lists its labelers", name, r.writer.Run)
		}
		if name == names.SkippedLabeler {
			r.ledger.Head.SkippedItems = nil
			r.markDirty()
		}
		if withdrawn = r.ledger.Drop(labeler); withdrawn > 0 {
			r.revise()
		}
		return nil
	})
	return withdrawn, err
}
