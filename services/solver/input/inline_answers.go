package input

import (
	"slices"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/setquestion"
)

const (
	maxInlineAnswers  = 100_000_000
	maxInlineLabelers = 1_000_000
)

// InlineAnswers gathers the answers that travel in a call itself.
type InlineAnswers struct {
	Unpacker
	Batches    []Batch
	count      int
	knownNames setquestion.KnownNames
}

// Add takes the next batch, whose indices must be below the given number of items. With no verdicts, all are yes.
func (in *InlineAnswers) Add(batch *oraclev1.Answers, items int) error {
	if batch == nil {
		return nil
	}
	if len(batch.GetVerdicts()) == 0 {
		batch.Verdicts = slices.Repeat([]labelerv1.Verdict{labelerv1.Verdict_VERDICT_YES}, len(batch.GetA()))
	}
	answers, err := in.Unpack(batch)
	if err != nil {
		return err
	}
	if in.count += answers.Len(); in.count > maxInlineAnswers || len(in.Labelers) > maxInlineLabelers {
		return rpc.Invalid("one fit is limited to %d answers, from %d labelers", maxInlineAnswers, maxInlineLabelers)
	}
	for _, a := range answers.Pairs {
		if a.A == a.B || min(a.A, a.B) < 0 || int(max(a.A, a.B)) >= items {
			return rpc.Invalid("an answer is on items %d and %d: it needs two different numbers from 0 to %d", a.A, a.B, items-1)
		}
		if err := in.checkLabeler(a.Labeler); err != nil {
			return err
		}
	}
	if in.knownNames == nil {
		in.knownNames = setquestion.KnownNames{}
	}
	for i := range answers.Sets {
		if err := in.checkLabeler(answers.Sets[i].Labeler); err != nil {
			return err
		}
		if err := setquestion.NormalizeAnswer(&answers.Sets[i], items, in.knownNames, setquestion.DescribeIndex); err != nil {
			return rpc.Invalid("set %d of a batch is not valid: %w", i+1, err)
		}
	}
	in.Batches = append(in.Batches, answers)
	return nil
}

func (in *InlineAnswers) checkLabeler(labeler int32) error {
	if labeler < 0 || int(labeler) >= max(len(in.Labelers), 1) {
		return rpc.Invalid("an answer is from labeler %d, but only %d are named", labeler, len(in.Labelers))
	}
	return nil
}
