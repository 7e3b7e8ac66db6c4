package client

import (
	"cmp"
	"context"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/vectors"
)

// Fit infers clusters from answers, which number the items by their rows. The embeddings may be nil.
func (c Client) Fit(
	ctx context.Context, settings *solverv1.Settings, items *files.Items, embeddings *vectors.Matrix, answers *files.Answers,
) (*Result, error) {
	stream, err := c.Solver.Fit(ctx)
	if err != nil {
		return nil, err
	}
	build := func(i int) *solverv1.Item { return fitItem(items, embeddings, i) }
	err = rpc.SendBatches(len(items.IDs), build, func(batch []*solverv1.Item) error {
		request := &solverv1.FitRequest{Settings: settings, Items: batch}
		settings = nil
		return stream.Send(request)
	})
	if err == nil {
		err = sendPacked(answers.List, answers.Sets, answers.Labelers, func(batch *oraclev1.Answers) error {
			if answers.Edges {
				batch.Verdicts = nil
			}
			return stream.Send(&solverv1.FitRequest{Answers: batch})
		})
	}
	if err == nil {
		err = rpc.SendBatches(len(answers.Constraints), func(i int) *oraclev1.Constraint { return answers.Constraints[i] },
			func(batch []*oraclev1.Constraint) error { return stream.Send(&solverv1.FitRequest{Constraints: batch}) })
	}
	return settle(cmp.Or(err, stream.CloseSend()), func() (*Result, error) {
		result := newResult(items.IDs)
		return result, rpc.Each(stream, func(response *solverv1.FitResponse) error {
			result.add(response.GetPage())
			return nil
		})
	})
}

func fitItem(items *files.Items, embeddings *vectors.Matrix, i int) *solverv1.Item {
	item := &solverv1.Item{Id: items.IDs[i], Fields: map[string]string{}}
	for column, name := range items.Columns {
		item.Fields[name] = items.Cells[column][i]
	}
	if embeddings != nil {
		item.Vector = embeddings.Values[i*embeddings.Dimensions:][:embeddings.Dimensions]
	}
	return item
}
