package truth

import (
	"context"
	"slices"

	"github.com/akin/akin/cluster/features"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/labeler"
)

// buildSimilarity returns the cosine similarity of two items, given by index: that of l.Embeddings if there are any,
// and otherwise that of the shown columns.
func (l Labeler) buildSimilarity(ctx context.Context, queue labeler.Queue) (similarity func(a, b int32) float32, err error) {
	run := queue.Run()
	positions, columns := make([]int32, run.IndexLimit), make([][]string, len(run.Columns))
	for position, index := range run.Order {
		positions[index] = int32(position)
		for column, value := range queue.Item(index).Values {
			columns[column] = append(columns[column], value)
		}
	}
	var itemFeatures features.Features
	if l.Embeddings != nil {
		itemFeatures, err = features.FromVectors(ctx, l.Embeddings.Dimensions, slices.Clone(l.Embeddings.Values))
	} else {
		itemFeatures, err = features.FromColumns(ctx, columns)
	}
	if err != nil {
		return nil, err
	}
	if itemFeatures == nil {
		return nil, rpc.Invalid("the noise setting similar needs items that can be compared: give them text, numbers or --embeddings")
	}
	return func(a, b int32) float32 { return itemFeatures.CosineSimilarity(positions[a], positions[b]) }, nil
}
