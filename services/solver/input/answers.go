package input

import (
	"context"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/setquestion"
	"github.com/akin/akin/internal/wire"
)

// Batch is some answers to pairs and to sets.
type Batch struct {
	Pairs []answer.Answer
	Sets  []answer.SetAnswer
}

// Len is the number of answers.
func (b Batch) Len() int { return len(b.Pairs) + len(b.Sets) }

// RemapIndices turns the answers' indices into positions, and leaves out the items that are absent. It overwrites
// batch.Pairs.
func (it *Items) RemapIndices(batch Batch) Batch {
	remapped := Batch{Pairs: batch.Pairs[:0], Sets: setquestion.ItemMap(it.Position).RemapAnswers(batch.Sets)}
	for _, next := range batch.Pairs {
		if next.A, next.B = it.Position(next.A), it.Position(next.B); next.A >= 0 && next.B >= 0 {
			remapped.Pairs = append(remapped.Pairs, next)
		}
	}
	return remapped
}

// Unpacker reads the batches of answers on one stream, all of them and in order.
type Unpacker struct {
	// Labelers holds the names that the stream has given so far. Its answers name labelers by their indices here.
	Labelers []string
}

// Unpack returns a batch's answers, with the items' indices.
func (u *Unpacker) Unpack(packed *oraclev1.Answers) (Batch, error) {
	u.Labelers = append(u.Labelers, packed.GetNewLabelers()...)
	pairs, err := wire.Unpack(packed)
	return Batch{Pairs: pairs, Sets: wire.UnpackSetAnswers(packed)}, err
}

// ListBatches passes a run's standing answers to visit, with the stream's labelers. Each kind comes oldest first.
func (it *Items) ListBatches(ctx context.Context, oracle oraclev1.OracleServiceClient, run string,
	visit func(batch Batch, labelers []string),
) error {
	stream, err := oracle.ListAnswers(ctx, &oraclev1.ListAnswersRequest{Run: run, Packed: true})
	if err != nil {
		return err
	}
	var unpacker Unpacker
	return rpc.Each(stream, func(response *oraclev1.ListAnswersResponse) error {
		batch, err := unpacker.Unpack(response.GetPacked())
		visit(it.RemapIndices(batch), unpacker.Labelers)
		return err
	})
}

// Roster numbers labelers in the order in which they are first met, whatever numbers a stream gave them.
type Roster struct {
	// Names is indexed by the roster's numbers.
	Names   []string
	numbers map[string]int32
}

// Number returns a labeler's number, and gives a new labeler the next one.
func (r *Roster) Number(name string) int32 {
	number, known := r.numbers[name]
	if !known {
		if r.numbers == nil {
			r.numbers = map[string]int32{}
		}
		number = int32(len(r.Names))
		r.numbers[name], r.Names = number, append(r.Names, name)
	}
	return number
}

// Renumber changes the answers' labelers from indices into streamNames to the roster's numbers.
func (r *Roster) Renumber(answers []answer.Answer, streamNames []string) {
	lastIndex, number := int32(-1), int32(0)
	for i := range answers {
		if index := answers[i].Labeler; index != lastIndex {
			lastIndex, number = index, r.numberByIndex(index, streamNames)
		}
		answers[i].Labeler = number
	}
}

// RenumberBatch is Renumber for both kinds of answers.
func (r *Roster) RenumberBatch(batch Batch, streamNames []string) {
	r.Renumber(batch.Pairs, streamNames)
	for i := range batch.Sets {
		batch.Sets[i].Labeler = r.numberByIndex(batch.Sets[i].Labeler, streamNames)
	}
}

func (r *Roster) numberByIndex(index int32, streamNames []string) int32 {
	if int(index) >= len(streamNames) {
		return r.Number("")
	}
	return r.Number(streamNames[index])
}
