// Package features converts the content of items into vectors, and finds each item's nearest neighbors.
// The result depends on the input alone, not on the number of cores.
package features

import (
	"context"
	"fmt"
	"math"
	"slices"
)

// Features describe how similar items are, before any answer. They are safe for concurrent use.
type Features interface {
	// Neighbors returns up to a few dozen items most similar to item, nearest first, without item itself.
	// The caller must not modify the slice.
	Neighbors(item int32) []Neighbor
	// CosineSimilarity is at most 1, for items with equal content, and near 0 for unrelated ones.
	CosineSimilarity(a, b int32) float32
	// Vector returns the item as a vector of unit length or zero, whose dot products are the cosine similarities.
	Vector(item int32) Vector
	// Dimensions bounds the indices of every Vector.
	Dimensions() int
}

// Neighbor is an item and its cosine similarity to another.
type Neighbor struct {
	Item       int32
	Similarity float32
}

// FromColumns builds features from the items' cells, given by column and then by item.
// It returns nil if no column is informative.
func FromColumns(ctx context.Context, cells [][]string) (Features, error) {
	columns := selectInformativeColumns(cells)
	if len(columns) == 0 {
		return nil, nil
	}
	if !slices.ContainsFunc(columns, func(c column) bool { return c.kind != numberColumn }) {
		return buildIndex(ctx, scaleNumbers(columns))
	}
	vectors, err := buildTFIDFMatrix(ctx, columns)
	if err != nil {
		return nil, err
	}
	return buildIndex(ctx, vectors)
}

// FromVectors builds features from a vector for each item, in row-major order. It retains and modifies values.
// It returns nil if all the vectors are the same.
func FromVectors(ctx context.Context, dimensions int, values []float32) (Features, error) {
	if dimensions < 1 || len(values)%dimensions != 0 {
		return nil, fmt.Errorf("the number of values, %d, is not a positive multiple of the dimensions, %d", len(values), dimensions)
	}
	for i, v := range values {
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			return nil, fmt.Errorf("the vector of item %d contains the non-finite value %v", i/dimensions+1, v)
		}
	}
	if len(values) == 0 || slices.Equal(values[dimensions:], values[:len(values)-dimensions]) {
		return nil, nil
	}
	return buildIndex(ctx, standardizeEmbeddings(&denseMatrix{dimensions: dimensions, values: values}))
}

// vectorSpace holds a vector of unit length or zero for each item.
type vectorSpace interface {
	Vector(item int32) Vector
	Dimensions() int
	countItems() int
	// initializeGraph finds each item's initial neighbors, and reports whether they are already the true nearest.
	initializeGraph(ctx context.Context, g *neighborGraph) (isExact bool, err error)
}

type indexedFeatures struct {
	vectorSpace
	*neighborGraph
}

func buildIndex(ctx context.Context, vectors vectorSpace) (Features, error) {
	g := newNeighborGraph(vectors.countItems())
	isExact, err := vectors.initializeGraph(ctx, g)
	if err == nil && !isExact {
		err = runNNDescent(ctx, vectors, g)
	}
	if err != nil || g.isEmpty() {
		return nil, err
	}
	return indexedFeatures{vectors, g}, nil
}

func (f indexedFeatures) CosineSimilarity(a, b int32) float32 {
	return min(1, f.Vector(min(a, b)).Dot(f.Vector(max(a, b))))
}
