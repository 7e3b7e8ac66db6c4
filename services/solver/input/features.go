package input

import (
	"context"
	"slices"

	"github.com/akin/akin/cluster/features"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/vectors"
)

// ListVectors reads the vectors of one source by position. They must cover every item.
func ListVectors(ctx context.Context, oracle oraclev1.OracleServiceClient, run, source string, items *Items) (*vectors.Matrix, error) {
	stream, err := oracle.ListVectors(ctx, &oraclev1.ListVectorsRequest{Run: run, Source: source})
	if err != nil {
		return nil, err
	}
	embeddings := new(vectors.Matrix)
	covered := make([]bool, len(items.IDs))
	err = rpc.Each(stream, func(response *oraclev1.ListVectorsResponse) error {
		batch := response.GetVectors()
		if embeddings.Dimensions == 0 {
			embeddings.Dimensions = int(batch.GetDimensions())
			embeddings.Values = make([]float32, len(items.IDs)*embeddings.Dimensions)
		}
		for i, index := range batch.GetIndices() {
			if position := items.Position(index); position >= 0 {
				copyRow(embeddings, position, batch.GetValues(), i)
				covered[position] = true
			}
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if missing := slices.Index(covered, false); missing >= 0 {
		return nil, rpc.Invalid("item %q has no vector from %q: supply one for every item", items.IDs[missing], source)
	}
	return embeddings, nil
}

func copyRow(to *vectors.Matrix, position int32, from []float32, row int) {
	copy(to.Values[int(position)*to.Dimensions:], from[row*to.Dimensions:][:to.Dimensions])
}

// Features are what the items say of themselves.
type Features struct {
	// Features is nil if they say nothing.
	features.Features
	// Source is "columns", "vectors" or empty.
	Source string
}

// BuildFeatures uses up the vectors, if there are any, and otherwise reads the columns that the settings choose.
func BuildFeatures(ctx context.Context, settings *solverv1.Settings, items *Items, embeddings *vectors.Matrix) (built Features, err error) {
	if embeddings != nil {
		built.Source = "vectors"
		built.Features, err = features.FromVectors(ctx, embeddings.Dimensions, embeddings.Values)
	} else {
		var columns [][]string
		if columns, err = items.selectFeatureCells(settings); err == nil {
			built.Source = "columns"
			built.Features, err = features.FromColumns(ctx, columns)
		}
	}
	if err != nil || built.Features == nil {
		return Features{}, err
	}
	return built, nil
}

// selectFeatureCells returns the columns that the settings name, or else all but those of DistinctWithin and Block.
func (it *Items) selectFeatureCells(settings *solverv1.Settings) (selected [][]string, err error) {
	for _, name := range settings.GetFeatureColumns() {
		cells, err := it.findCells(name, "to use as a feature")
		if err != nil {
			return nil, err
		}
		selected = append(selected, cells)
	}
	if selected != nil {
		return selected, nil
	}
	for column, cells := range it.Cells {
		if column != it.findColumn(settings.GetDistinctWithin()) && column != it.findColumn(settings.GetBlock()) {
			selected = append(selected, cells)
		}
	}
	return selected, nil
}
