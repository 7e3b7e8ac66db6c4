// Package ledger keeps a run's answers, sets and constraints: logs that only grow, and their indices in memory.
// A withdrawal is another
// entry, and a correction is a withdrawal and an answer.
package ledger

import (
	"context"
	"iter"
	"slices"

	"google.golang.org/protobuf/types/known/timestamppb"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/question"
	"github.com/akin/akin/services/oracle/store"
)

// MaxLabelers bounds the names in one run.
const MaxLabelers = 50_000

// ErrTooManyLabelers refuses answers that would pass MaxLabelers.
var ErrTooManyLabelers = rpc.Invalid("the run would have more labelers than the limit of %d", MaxLabelers)

// Ledger is ahead of its store by what Unwritten has yet to return. It is not safe for concurrent use.
type Ledger struct {
	// Head is kept up to date with the answers. The rest of it is the caller's to change.
	Head store.Head
	Sets *Sets

	index    index
	labelers map[string]int32
	// votes numbers the distinct answers without their pairs, of which there are few.
	votes       []Entry
	voteNumbers map[Entry]int

	constraints []*oraclev1.Constraint

	answers, withdrawals, setsTail, constraintsTail tail
}

// Load reads a run's answers.
func Load(ctx context.Context, from *store.Store, head store.Head) (*Ledger, error) {
	l := &Ledger{Head: head, labelers: map[string]int32{}, voteNumbers: map[Entry]int{}}
	for number, labeler := range head.GetLabelers() {
		l.labelers[labeler.GetName()] = int32(number)
	}
	var err error
	if l.Sets, err = readSets(ctx, from, head); err != nil {
		return nil, err
	}
	if l.constraints, err = ReadConstraints(ctx, from, head); err != nil {
		return nil, err
	}
	return l, scanLog(ctx, from, head, func(batch []Entry, withdrawn func(int) bool) error {
		for i, a := range batch {
			l.index.add(a.Pair, l.voteNumber(a), withdrawn(i))
		}
		return nil
	})
}

func (l *Ledger) voteNumber(a Entry) int {
	a.Pair = answer.Pair{}
	number, ok := l.voteNumbers[a]
	if !ok {
		number = len(l.votes)
		l.votes, l.voteNumbers[a] = append(l.votes, a), number
	}
	return number
}

// Labeler finds a labeler's number.
func (l *Ledger) Labeler(name string) (int32, bool) {
	number, ok := l.labelers[name]
	return number, ok
}

// Admit readies answers for Add, whose labelers are indices into names: it gives them the ledger's own numbers, and
// returns the number of each name. If they would pass a limit, it changes nothing.
func (l *Ledger) Admit(answers []Entry, names []string) ([]int32, error) {
	numbers, fresh := make([]int32, len(names)), map[string]int32{}
	var newcomers []*oraclev1.LabelerCount
	for i, name := range names {
		number, ok := l.labelers[name]
		if !ok {
			if number, ok = fresh[name]; !ok {
				number = int32(len(l.labelers) + len(fresh))
				fresh[name], newcomers = number, append(newcomers, &oraclev1.LabelerCount{Name: name})
			}
		}
		numbers[i] = number
	}
	if len(l.labelers)+len(fresh) > MaxLabelers {
		return nil, ErrTooManyLabelers
	}
	if len(l.votes)+len(answers) > voteLimit {
		votes := map[Entry]bool{}
		for _, a := range answers {
			a.Pair, a.Labeler = answer.Pair{}, numbers[a.Labeler]
			if _, ok := l.voteNumbers[a]; !ok {
				if votes[a] = true; len(l.votes)+len(votes) > voteLimit {
					return nil, rpc.Invalid("the run would have more combinations of labeler and answer than the limit of %d", voteLimit)
				}
			}
		}
	}

	for name, number := range fresh {
		l.labelers[name] = number
	}
	l.Head.Labelers = append(l.Head.Labelers, newcomers...)
	for i := range answers {
		answers[i].Labeler = numbers[answers[i].Labeler]
	}
	return numbers, nil
}

// Add logs an admitted answer.
func (l *Ledger) Add(a Entry) {
	l.index.add(a.Pair, l.voteNumber(a), false)
	l.answers.appendAnswer(l.Head, a)
	l.Head.Logged++
	l.countAnswers(a.Labeler, a.IsReview, 1)
}

func (l *Ledger) countAnswers(labeler int32, isReview bool, change int64) {
	l.Head.Answers += change
	l.Head.Labelers[labeler].Answers += change
	if isReview {
		l.Head.ReviewAnswers += change
	}
}

// Count returns the number of a pair's standing answers in a role, and the turns that have ever been answered.
func (l *Ledger) Count(pair answer.Pair, isReview bool) (standing int, answered question.Turns) {
	for s := range l.index.on(pair) {
		vote := &l.votes[s.vote()]
		if answered.Add(vote.Turn); !s.withdrawn() && vote.IsReview == isReview {
			standing++
		}
	}
	return standing, answered
}

// On yields each answer that a pair has ever had, and whether it stands, in no particular order.
func (l *Ledger) On(pair answer.Pair) iter.Seq2[Entry, bool] {
	return func(yield func(Entry, bool) bool) {
		for s := range l.index.on(pair) {
			a := l.votes[s.vote()]
			if a.Pair = pair; !yield(a, !s.withdrawn()) {
				return
			}
		}
	}
}

// Novel removes from admitted answers one for each like it that the ledger has ever had.
func (l *Ledger) Novel(answers []Entry) []Entry {
	matched := map[Entry]int{}
	return slices.DeleteFunc(answers, func(a Entry) bool {
		a.Pair = answer.Pair{A: min(a.A, a.B), B: max(a.A, a.B)}
		had := 0
		for earlier := range l.On(a.Pair) {
			if earlier.Answer == a.Answer {
				had++
			}
		}
		if had == 0 || matched[a] == had {
			return false
		}
		matched[a]++
		return true
	})
}

// Withdraw takes back a labeler's answers on a pair, or Anyone's, and returns how many stood.
func (l *Ledger) Withdraw(pair answer.Pair, labeler int32) int64 {
	return l.withdraw(l.index.on(pair), scope{pair.Key(), labeler})
}

// ListPairsOn returns the pair of each standing answer on one of the items.
func (l *Ledger) ListPairsOn(items map[int32]bool) (pairs []answer.Pair) {
	if len(items) == 0 {
		return nil
	}
	for s := range l.index.all {
		if pair, _ := question.Pair(s.pair()); !s.withdrawn() && (items[pair.A] || items[pair.B]) {
			pairs = append(pairs, pair)
		}
	}
	return pairs
}

// Drop takes back all of a labeler's answers, and returns how many stood.
func (l *Ledger) Drop(labeler int32) int64 {
	return l.withdraw(l.index.all, scope{0, labeler}) + l.WithdrawSetAnswers(l.Sets.ActiveAnswers(), labeler)
}

// HasHistory reports whether the run has ever had an answer or a constraint.
func (l *Ledger) HasHistory() bool {
	return l.Head.Logged > 0 || len(l.Sets.answers) > 0 || l.Head.GetConstraintRevision() > 0
}

func (l *Ledger) withdraw(slots iter.Seq[*slot], covered scope) (withdrawn int64) {
	for s := range slots {
		if vote := &l.votes[s.vote()]; !s.withdrawn() && (covered.labeler == Anyone || covered.labeler == vote.Labeler) {
			*s |= withdrawnBit
			l.countAnswers(vote.Labeler, vote.IsReview, -1)
			withdrawn++
		}
	}
	if withdrawn > 0 {
		l.withdrawals.appendWithdrawal(l.Head, covered)
		l.Head.Withdrawals++
	}
	return withdrawn
}

// Unwritten returns what has changed since the last call, for the caller to write.
func (l *Ledger) Unwritten() store.Change {
	l.Head.UpdateTime = timestamppb.Now()
	change := store.Change{Blocks: slices.Concat(l.answers, l.withdrawals, l.setsTail, l.constraintsTail), Head: l.Head.Clone()}
	l.answers, l.withdrawals, l.setsTail, l.constraintsTail = nil, nil, nil, nil
	return change
}
