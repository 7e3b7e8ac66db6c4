package input

import (
	"maps"
	"math"
	"slices"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/table"
	"github.com/akin/akin/internal/vectors"
)

const (
	maxColumns = 4096
	// maxInlineBytes bounds the memory that one call's items take.
	maxInlineBytes = 2 << 30
	stringBytes    = 16
)

// Inline gathers the items that travel in a call itself. Their indices are the order of their arrival.
type Inline struct {
	ids        []string
	cells      map[string][]string
	dimensions int
	vectors    []float32
	textBytes  int
}

// Len is the number of items so far.
func (in *Inline) Len() int { return len(in.ids) }

// Add takes the next items.
func (in *Inline) Add(items []*solverv1.Item) error {
	if len(in.ids)+len(items) > files.MaxItems {
		return rpc.Invalid("there are more items than the limit of %d", files.MaxItems)
	}
	for _, item := range items {
		if item.GetId() == "" {
			return rpc.Invalid("item %d has no id", len(in.ids)+1)
		}
		if err := in.addVector(item); err != nil {
			return err
		}
		if err := in.addFields(item); err != nil {
			return err
		}
		in.ids = append(in.ids, item.GetId())
		in.textBytes += len(item.GetId())
		if in.textBytes+4*len(in.vectors)+stringBytes*len(in.ids)*len(in.cells) > maxInlineBytes {
			return rpc.Invalid("the items pass the limit of %d GiB for one call: send fewer fields, or store them with PutItems",
				maxInlineBytes>>30)
		}
	}
	return nil
}

func (in *Inline) addFields(item *solverv1.Item) error {
	if in.cells == nil {
		in.cells = map[string][]string{}
	}
	for column, value := range item.GetFields() {
		if max(len(column), len(value)) > table.MaxFieldBytes {
			return rpc.Invalid("item %.80q has a field past the limit of %d KiB", item.GetId(), table.MaxFieldBytes>>10)
		}
		in.cells[column] = append(in.padded(column), value)
		in.textBytes += len(value)
		if len(in.cells) > maxColumns || stringBytes*len(in.ids)*len(in.cells) > maxInlineBytes {
			return rpc.Invalid("the items have too many different fields: the limit is %d, or less for many items", maxColumns)
		}
	}
	return nil
}

// padded is a column with an empty cell for each of the latest items that lack it.
func (in *Inline) padded(column string) []string {
	return append(in.cells[column], make([]string, len(in.ids)-len(in.cells[column]))...)
}

func (in *Inline) addVector(item *solverv1.Item) error {
	vector := item.GetVector()
	if len(in.ids) == 0 {
		in.dimensions = len(vector)
	}
	if len(vector) != in.dimensions {
		return rpc.Invalid("item %.80q has a vector of %d numbers, and the first item one of %d", item.GetId(), len(vector), in.dimensions)
	}
	if slices.ContainsFunc(vector, func(x float32) bool { return math.IsNaN(float64(x)) || math.IsInf(float64(x), 0) }) {
		return rpc.Invalid("the vector of item %.80q holds a number that is not finite", item.GetId())
	}
	in.vectors = append(in.vectors, vector...)
	return nil
}

// Given returns what has come, in its own order, with the vectors if there are any.
func (in *Inline) Given() (*files.Items, *vectors.Matrix, error) {
	if len(in.ids) == 0 {
		return nil, nil, rpc.Invalid("no items were sent")
	}
	items := &files.Items{IDs: in.ids, Columns: slices.Sorted(maps.Keys(in.cells))}
	for _, column := range items.Columns {
		items.Cells = append(items.Cells, in.padded(column))
	}
	if in.dimensions == 0 {
		return items, nil, nil
	}
	return items, &vectors.Matrix{Dimensions: in.dimensions, Values: in.vectors}, nil
}

// Arranged is Given by position.
func (in *Inline) Arranged() (*Items, *vectors.Matrix, error) {
	given, embeddings, err := in.Given()
	if err != nil {
		return nil, nil, err
	}
	items := &Items{IDs: given.IDs, Indices: count(len(given.IDs)), Columns: given.Columns, Cells: given.Cells}
	items.arrange(false)
	for i, id := range items.IDs[1:] {
		if id == items.IDs[i] {
			return nil, nil, rpc.Invalid("two items have the id %.80q", id)
		}
	}
	if embeddings != nil {
		embeddings.Values = make([]float32, len(in.vectors))
		for index, position := range items.Listing {
			copyRow(embeddings, position, in.vectors, index)
		}
	}
	return items, embeddings, nil
}
