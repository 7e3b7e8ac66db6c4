package vectors

import (
	"context"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
)

// NumbersPerMessage is about how many numbers travel in one message.
const NumbersPerMessage = 1 << 19

// Store puts a vector for each of a run's items, in the order in which the items were put, in place of any that were
// stored so before. It returns the name of their source, for the run's settings.
func Store(ctx context.Context, oracle oraclev1.OracleServiceClient, run string, m *Matrix) (source string, err error) {
	const fromFile = "file"
	var indices []int32
	err = ListItems(ctx, oracle, run, oraclev1.ItemView_ITEM_VIEW_IDS, func(batch *oraclev1.ListItemsResponse) {
		for _, item := range batch.Items {
			indices = append(indices, item.Index)
		}
	})
	if err != nil {
		return "", err
	}
	if err := checkCount(m.rows(), len(indices)); err != nil {
		return "", rpc.Invalid("%w", err)
	}
	for start, size := 0, NumbersPerMessage/m.Dimensions; start < len(indices) && err == nil; start += size {
		end := min(start+size, len(indices))
		batch := Matrix{m.Dimensions, m.Values[start*m.Dimensions : end*m.Dimensions]}
		err = put(ctx, oracle, &oraclev1.PutVectorsRequest{
			Run: run, Source: fromFile, Replace: start == 0, Vectors: batch.message(indices[start:end]),
		})
	}
	return fromFile, err
}

func (m *Matrix) message(indices []int32) *oraclev1.Vectors {
	return &oraclev1.Vectors{Dimensions: int32(m.Dimensions), Indices: indices, Values: m.Values}
}

func put(ctx context.Context, oracle oraclev1.OracleServiceClient, request *oraclev1.PutVectorsRequest) error {
	return rpc.Retry(ctx, func() error {
		_, err := oracle.PutVectors(ctx, request)
		return err
	})
}

// ListItems passes on a run's items in batches.
func ListItems(
	ctx context.Context, oracle oraclev1.OracleServiceClient, run string, view oraclev1.ItemView,
	visit func(*oraclev1.ListItemsResponse),
) error {
	stream, err := oracle.ListItems(ctx, &oraclev1.ListItemsRequest{Run: run, View: view})
	if err != nil {
		return err
	}
	return rpc.Each(stream, func(batch *oraclev1.ListItemsResponse) error {
		visit(batch)
		return nil
	})
}
