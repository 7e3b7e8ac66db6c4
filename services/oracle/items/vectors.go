package items

import (
	"context"
	"errors"
	"math"
	"slices"

	"google.golang.org/protobuf/proto"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/store"
)

const (
	vectorsPrefix = "vectors/"
	maxDimensions = 1 << 16
)

// The final line break, which no name holds, keeps one source's series from being a prefix of another's.
func vectorsSeries(source string) string { return vectorsPrefix + source + "\n" }

// PutVectors adds a batch to a source. The caller keeps two from running at once.
func PutVectors(ctx context.Context, to *store.Writer, head store.Head, request *oraclev1.PutVectorsRequest) error {
	vectors, series := request.GetVectors(), vectorsSeries(request.GetSource())
	if err := checkVectors(head, vectors); err != nil {
		return err
	}
	var change store.Change
	var position int64
	var err error
	if request.GetReplace() {
		change.Drop = []string{series}
	} else if position, err = lengthIfAlike(ctx, to.Store, head, request); err != nil {
		return err
	}

	width := int(vectors.GetDimensions())
	for indices, values := vectors.GetIndices(), vectors.GetValues(); len(indices) > 0; {
		n := min(len(indices), store.BlockBytes/(4*width))
		data, err := proto.Marshal(&oraclev1.Vectors{Dimensions: int32(width), Indices: indices[:n], Values: values[:n*width]})
		if err != nil {
			return err
		}
		change.Blocks = append(change.Blocks, store.Block{Series: series, Position: position, Entries: int64(n), Data: data})
		indices, values, position = indices[n:], values[n*width:], position+int64(n)
	}
	return to.Apply(ctx, change)
}

func checkVectors(head store.Head, vectors *oraclev1.Vectors) error {
	width, indices := int(vectors.GetDimensions()), vectors.GetIndices()
	if len(indices) > 0 && (width < 1 || width > maxDimensions) {
		return rpc.Invalid("vectors of %d numbers are outside the limits of 1 and %d", width, maxDimensions)
	}
	if len(vectors.GetValues()) != width*len(indices) {
		return rpc.Invalid("%d numbers do not make %d vectors of %d", len(vectors.GetValues()), len(indices), width)
	}
	for row, index := range indices {
		if index < 0 || index >= head.GetIndexLimit() {
			return rpc.Invalid("there is a vector for index %d, which no item has", index)
		}
		for _, value := range vectors.Values[row*width:][:width] {
			if !(math.Abs(float64(value)) <= math.MaxFloat32) {
				return rpc.Invalid("the vector for index %d holds %v: every number must be finite", index, value)
			}
		}
	}
	return nil
}

// lengthIfAlike counts a source's vectors, and refuses a batch whose vectors are of another length.
func lengthIfAlike(ctx context.Context, from *store.Store, head store.Head, request *oraclev1.PutVectorsRequest) (int64, error) {
	length, err := from.Length(ctx, head.GetRun(), vectorsSeries(request.GetSource()))
	if err != nil || len(request.GetVectors().GetIndices()) == 0 {
		return length, err
	}
	return length, scanVectors(ctx, from, head, request.GetSource(), min(length, 1), func(first *oraclev1.Vectors) error {
		if width := request.GetVectors().GetDimensions(); width != first.GetDimensions() {
			return rpc.Invalid("the vectors of %q have %d numbers, and these have %d: replace them all", request.GetSource(), first.GetDimensions(), width)
		}
		return nil
	})
}

// ScanVectors passes on a source's vectors in the order that they were put.
func ScanVectors(ctx context.Context, from *store.Store, head store.Head, source string, visit func(*oraclev1.Vectors) error) error {
	length, err := from.Length(ctx, head.GetRun(), vectorsSeries(source))
	if err != nil {
		return err
	}
	return scanVectors(ctx, from, head, source, length, visit)
}

func scanVectors(ctx context.Context, from *store.Store, head store.Head, source string, length int64, visit func(*oraclev1.Vectors) error) error {
	return from.Scan(ctx, head, vectorsSeries(source), length, func(block store.Block) error {
		vectors, err := decodeVectors(from, block)
		if err != nil {
			return err
		}
		return visit(vectors)
	})
}

// removeVectors returns the blocks of every source that hold a vector for one of the indices, without those vectors.
// Each keeps its Entries, so that the blocks after it keep their positions.
func removeVectors(ctx context.Context, from *store.Store, head store.Head, indices map[int32]bool) (blocks []store.Block, err error) {
	if len(indices) == 0 {
		return nil, nil
	}
	allSeries, err := from.ListSeries(ctx, head.GetRun(), vectorsPrefix)
	for _, series := range allSeries {
		err = errors.Join(err, from.ScanAll(ctx, head, series, func(block store.Block) error {
			stored, err := decodeVectors(from, block)
			if err != nil || !slices.ContainsFunc(stored.GetIndices(), func(index int32) bool { return indices[index] }) {
				return err
			}
			kept, width := &oraclev1.Vectors{Dimensions: stored.GetDimensions()}, int(stored.GetDimensions())
			for row, index := range stored.GetIndices() {
				if !indices[index] {
					kept.Indices, kept.Values = append(kept.Indices, index), append(kept.Values, stored.Values[row*width:][:width]...)
				}
			}
			block.Data, err = proto.Marshal(kept)
			blocks = append(blocks, block)
			return err
		}))
	}
	return blocks, err
}

func decodeVectors(from *store.Store, block store.Block) (*oraclev1.Vectors, error) {
	vectors := &oraclev1.Vectors{}
	if proto.Unmarshal(block.Data, vectors) != nil {
		return nil, from.Damaged(errors.New("a block of vectors cannot be read"))
	}
	return vectors, nil
}
