package runstate

import (
	"cmp"
	"context"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle/queue"
	"github.com/akin/akin/services/oracle/store"
)

// These series hold the first labeler's pairs, and the ids of its sets, that were open when the solver last stopped asking.
const (
	openSeries     = "open"
	openSetsSeries = openSeries + "-sets"
)

func saveOpen(open *queue.Queue) store.Change {
	change := store.Change{Drop: []string{openSeries}}
	for series, message := range map[string]proto.Message{
		openSeries: wire.PackPairs(open.Pairs(maxHeld)), openSetsSeries: &oraclev1.PackedQuestions{Ids: open.ListSetIDs()},
	} {
		if data, _ := proto.Marshal(message); len(data) > 0 { // Numbers always marshal.
			change.Blocks = append(change.Blocks, store.Block{Series: series, Entries: 1, Data: data})
		}
	}
	return change
}

func (r *Run) readOpen(ctx context.Context) (pairs []answer.Pair, setIDs []uint64, err error) {
	if r.subscription != nil {
		return r.getQueue(false).Pairs(maxHeld), r.getQueue(false).ListSetIDs(), nil
	}
	var packedPairs oraclev1.Pairs
	var sets oraclev1.PackedQuestions
	err = cmp.Or(r.writer.ReadMessage(ctx, r.ledger.Head, openSeries, &packedPairs), r.writer.ReadMessage(ctx, r.ledger.Head, openSetsSeries, &sets))
	if err != nil {
		return nil, nil, err
	}
	pairs, err = wire.UnpackPairs(&packedPairs)
	return pairs, sets.GetIds(), err
}

// OpenQuestions lists the first labeler's questions that are open, or were when the solver stopped asking and have no
// answer since.
func (r *Run) OpenQuestions(ctx context.Context) (questions []queue.Question, err error) {
	err = r.withCommit(func() error {
		pairs, setIDs, err := r.readOpen(ctx)
		if err != nil {
			return err
		}
		for _, id := range setIDs {
			if stored := r.ledger.Sets.Find(id); stored != nil && r.needsAnswer(stored) {
				questions = append(questions, newSetQuestion(stored))
			}
		}
		fresh := r.newQueue(false, func(answer.Pair) {})
		fresh.Repeats = r.getQueue(false).Repeats
		fresh.Push(slices.DeleteFunc(pairs, func(pair answer.Pair) bool { return !r.hasItems(pair) }))
		lease := &queue.Lease{}
		for next, ok := fresh.Next(); ok; next, ok = fresh.Next() {
			fresh.Take(next, lease)
			questions = append(questions, next)
		}
		return nil
	})
	return questions, err
}
