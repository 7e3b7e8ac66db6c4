package client

import (
	"context"
	"slices"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/setquestion"
	"github.com/akin/akin/internal/wire"
)

// answerBatch is small enough for the buffers of one message to serve the next.
const answerBatch = 4096

// sendPacked sends answers as the batches of one stream.
func sendPacked(pairs []answer.Answer, sets []answer.SetAnswer, labelers []string, send func(*oraclev1.Answers) error) error {
	sendBatch := func(batch *oraclev1.Answers) error {
		batch.NewLabelers, labelers = labelers, nil
		return send(batch)
	}
	for chunk := range slices.Chunk(pairs, answerBatch) {
		if err := sendBatch(wire.Pack(chunk)); err != nil {
			return err
		}
	}
	return rpc.SendBatches(len(sets), func(i int) *oraclev1.SetAnswer { return wire.PackSetAnswer(sets[i]) },
		func(batch []*oraclev1.SetAnswer) error { return sendBatch(&oraclev1.Answers{Sets: batch}) })
}

// ImportCounts counts what an import added, and the answers that the run had already.
type ImportCounts struct {
	Added, Known     int64
	AddedConstraints int
}

// ImportAnswers adds answers and constraints to a run. Answers number the items by their rows in the run's present items.
func (c Client) ImportAnswers(ctx context.Context, run string, answers *files.Answers) (counts ImportCounts, err error) {
	appendRequest, err := c.prepareConstraintImport(ctx, run, answers.Constraints)
	if err != nil {
		return counts, err
	}
	if len(answers.List)+len(answers.Sets) > 0 {
		imported, err := c.importPacked(ctx, run, answers)
		if err != nil {
			return counts, err
		}
		counts.Added, counts.Known = imported.GetAdded(), imported.GetKnown()
	}
	if counts.AddedConstraints = len(appendRequest.GetConstraints()); counts.AddedConstraints > 0 {
		_, err = c.Oracle.AppendConstraints(ctx, appendRequest)
	}
	return counts, err
}

func (c Client) importPacked(ctx context.Context, run string, answers *files.Answers) (*oraclev1.ImportAnswersResponse, error) {
	var indices []int32
	err := c.eachItemBatch(ctx, run, oraclev1.ItemView_ITEM_VIEW_IDS, func(batch *oraclev1.ListItemsResponse) {
		for _, item := range batch.GetItems() {
			indices = append(indices, item.GetIndex())
		}
	})
	if err != nil {
		return nil, err
	}
	isRowMissing := slices.ContainsFunc(answers.List, func(vote answer.Answer) bool { return int(max(vote.A, vote.B)) >= len(indices) })
	sets := setquestion.ItemMap(func(row int32) int32 {
		if int(row) >= len(indices) {
			isRowMissing = true
			return -1
		}
		return indices[row]
	}).RemapAnswers(answers.Sets)
	if isRowMissing {
		return nil, rpc.Conflict("the items of the run %q changed during the import: try again", run)
	}
	stream, err := c.Oracle.ImportAnswers(ctx)
	if err != nil {
		return nil, err
	}
	err = sendPacked(answers.List, sets, answers.Labelers, func(batch *oraclev1.Answers) error {
		for i := range batch.GetA() {
			batch.A[i], batch.B[i] = indices[batch.GetA()[i]], indices[batch.GetB()[i]]
		}
		return stream.Send(&oraclev1.ImportAnswersRequest{Run: run, Packed: batch})
	})
	return settle(err, stream.CloseAndRecv)
}
