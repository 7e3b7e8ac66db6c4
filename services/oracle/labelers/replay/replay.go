// Package replay is the labeler that gives recorded answers.
package replay

import (
	"cmp"
	"context"
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/setquestion"
	"github.com/akin/akin/internal/table"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/question"
)

// Unrecorded is the labeler of the "unsure" given to a question that the file does not answer. Dropping it frees
// those questions for another labeler.
const Unrecorded = "unrecorded"

// Labeler gives a question's recorded votes one after another, in the order of the file.
type Labeler struct {
	path  string
	items *files.Index
	// recorded is sorted by pair.
	recorded *files.Answers
}

// Open reads a file of answers. In a list of edges, every pair that is not listed is a no.
func Open(path string, options table.Options) (*Labeler, error) {
	items := files.OpenIndex()
	recorded, err := files.ReadAnswers(path, options, items)
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(recorded.List, func(a, b answer.Answer) int { return cmp.Compare(a.Key(), b.Key()) })
	return &Labeler{path, files.NewIndex(items.IDs), recorded}, nil
}

// Traits implements labeler.Labeler.
func (*Labeler) Traits() labeler.Traits {
	return labeler.Traits{Name: "replay", InFlight: labeler.ProgramInFlight}
}

// Label implements labeler.Labeler.
func (l *Labeler) Label(ctx context.Context, queue labeler.Queue) error {
	run := queue.Run()
	numbers, matched := make([]int32, run.IndexLimit), false
	indices := slices.Repeat([]int32{-1}, len(l.items.IDs)+1)
	for _, index := range run.Order {
		number, ok := l.items.Number(queue.Item(index).ID)
		if !ok {
			number = int32(len(l.items.IDs))
		}
		numbers[index], indices[number], matched = number, index, matched || ok
	}
	if !matched {
		return rpc.Invalid("%s names none of the run's items: check that the two files use the same ids", l.path)
	}
	answerSet := l.newSetAnswerFunc(func(number int32) int32 { return indices[number] })
	return labeler.AnswerEach(ctx, queue, func(q labeler.Question) labeler.Answer {
		if q.Set != nil {
			return answerSet(q)
		}
		list, key := l.recorded.List, answer.Pair{A: numbers[q.A], B: numbers[q.B]}.Key()
		first, listed := slices.BinarySearchFunc(list, key, func(a answer.Answer, key uint64) int { return cmp.Compare(a.Key(), key) })
		switch at := first + question.GetRepeatIndex(q.ID); {
		case at < len(list) && list[at].Key() == key:
			return q.Reply(list[at], l.recorded.Labelers[list[at].Labeler])
		case l.recorded.Edges && !listed:
			return q.Reply(answer.Answer{Verdict: answer.No}, "")
		default:
			return q.ReplyUnsure(Unrecorded)
		}
	})
}

// newSetAnswerFunc returns a function that gives each recorded answer once, to a set with the same items and names.
func (l *Labeler) newSetAnswerFunc(toIndex setquestion.ItemMap) func(labeler.Question) labeler.Answer {
	unused := map[wire.SetKey][]answer.SetAnswer{}
	for _, recorded := range toIndex.RemapAnswers(l.recorded.Sets) {
		key := wire.ComputeSetKey(recorded.Set, false)
		unused[key] = append(unused[key], recorded)
	}
	return func(q labeler.Question) labeler.Answer {
		key := wire.ComputeSetKey(*q.Set, false)
		if len(unused[key]) == 0 {
			return q.ReplyUnsure(Unrecorded)
		}
		next := unused[key][0]
		unused[key] = unused[key][1:]
		return labeler.Answer{ID: q.ID, Grouping: &labeler.Grouping{Groups: next.Groups, Unsure: next.Unsure}, Labeler: l.recorded.Labelers[next.Labeler]}
	}
}
