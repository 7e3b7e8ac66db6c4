package runstate

import (
	"maps"
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/setquestion"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle/ledger"
)

// maxVotes bounds the answers to one question in an import, since finding a question takes time in proportion to them.
const maxVotes = 10_000

// Import commits the answers that go beyond those that the ledger has ever had from the same labelers, and returns
// how many those are. The answers' labelers are indices into labelers.
func (r *Run) Import(answers []ledger.Entry, setAnswers []answer.SetAnswer, labelers []string) (added int, err error) {
	if err := checkVotes(answers, setAnswers); err != nil || len(answers)+len(setAnswers) == 0 {
		return 0, err
	}
	err = r.withCommit(func() error {
		if err := r.checkKind(false); err != nil {
			return err
		}
		for _, a := range answers {
			if err := r.checkPair(a.Pair); err != nil {
				return err
			}
		}
		if err := r.normalizeSetAnswers(setAnswers); err != nil {
			return err
		}
		labelerNumbers, err := r.ledger.Admit(answers, labelers)
		if err != nil {
			return err
		}
		for i := range setAnswers {
			setAnswers[i].Labeler = labelerNumbers[setAnswers[i].Labeler]
		}
		answers, setAnswers = r.ledger.Novel(answers), r.ledger.Sets.RemoveDuplicates(setAnswers)
		for _, a := range answers {
			r.ledger.Add(a)
			r.getQueue(a.IsReview).CloseAnswered(a.Pair)
		}
		for _, a := range setAnswers {
			r.addSetAnswer(r.storeSet(a.Set, a.IsReview), setquestion.Grouping{Groups: a.Groups, Unsure: a.Unsure}, a.Labeler)
		}
		if added = len(answers) + len(setAnswers); added > 0 {
			r.ledger.Head.Simulated = false
			r.revise()
		}
		r.markDirty()
		return nil
	})
	return added, err
}

// normalizeSetAnswers validates answers and normalizes them in place. It changes nothing in the run.
func (r *Run) normalizeSetAnswers(answers []answer.SetAnswer) error {
	known := maps.Clone(r.ledger.Sets.Names)
	for i := range answers {
		a := &answers[i]
		if err := r.checkSet(&a.Set); err != nil {
			return err
		}
		grouping, err := setquestion.NormalizeGrouping(&a.Set, setquestion.Grouping{Groups: a.Groups, Unsure: a.Unsure}, known, setquestion.DescribeIndex)
		if err != nil {
			return rpc.Invalid("set answer %d of the import: %w", i+1, err)
		}
		a.Groups, a.Unsure = grouping.Groups, grouping.Unsure
		for _, group := range a.Groups {
			known.Add(group.Name)
		}
	}
	return nil
}

func checkVotes(answers []ledger.Entry, setAnswers []answer.SetAnswer) error {
	keys := make([]uint64, len(answers))
	for i, a := range answers {
		keys[i] = a.Key()
	}
	slices.Sort(keys)
	for i := maxVotes; i < len(keys); i++ {
		if keys[i] == keys[i-maxVotes] {
			return rpc.Invalid("a pair has more answers than the limit of %d", maxVotes)
		}
	}
	setCounts := map[wire.SetKey]int{}
	for _, a := range setAnswers {
		key := wire.ComputeSetKey(a.Set, a.IsReview)
		if setCounts[key]++; setCounts[key] > maxVotes {
			return rpc.Invalid("a set has more answers than the limit of %d", maxVotes)
		}
	}
	return nil
}
