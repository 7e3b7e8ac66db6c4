// Package vectors gets embeddings for a run's items, from a user's file or from a model, and stores them at the oracle.
package vectors

import (
	"fmt"
	"math"
	"slices"

	"github.com/akin/akin/internal/printable"
	"github.com/akin/akin/internal/table"
)

// MaxDimensions is the most numbers that a vector may have.
const MaxDimensions = 16384

// Matrix holds vectors of one length, end to end.
type Matrix struct {
	Dimensions int
	Values     []float32
}

func (m *Matrix) rows() int { return len(m.Values) / max(m.Dimensions, 1) }

func (m *Matrix) row(i int) []float32 { return m.Values[i*m.Dimensions : (i+1)*m.Dimensions] }

// add appends a vector. The first sets the length of all.
func (m *Matrix) add(vector []float32) error {
	if m.Dimensions == 0 {
		m.Dimensions = len(vector)
	}
	if len(vector) != m.Dimensions {
		return fmt.Errorf("the vector has %d numbers but those before it have %d", len(vector), m.Dimensions)
	}
	m.Values = append(m.Values, vector...)
	return check(vector)
}

func check(vector []float32) error {
	if err := checkLength(len(vector)); err != nil {
		return err
	}
	for _, v := range vector {
		if math.IsNaN(float64(v)) || math.IsInf(float64(v), 0) {
			return fmt.Errorf("the vector holds %v: every number must be finite", v)
		}
	}
	return nil
}

func checkLength(dimensions int) error {
	if dimensions < 1 || dimensions > MaxDimensions {
		return fmt.Errorf("a vector has %d numbers: the limits are 1 and %d", dimensions, MaxDimensions)
	}
	return nil
}

// Options say how to read a table of vectors.
type Options struct {
	table.Options
	// ID is a name that the column of ids may have, besides "id".
	ID string
}

// Read returns a vector for each of the ids, in their order, from a .npy file or a table. Its errors are *table.Error.
func Read(path string, ids []string, options Options) (m *Matrix, err error) {
	file, err := table.Load(path)
	if err != nil {
		return nil, err
	}
	switch extension := table.GetExtension(path); {
	case file.HasMagic(numPyMagic) || extension == ".npy":
		if m, err = readNumPy(file, len(ids)); err == nil {
			options.Report(table.FormatSummary(path, printable.FormatCount(m.rows(), "row"), m.describe(matchedByOrder)))
		}
	case slices.Contains([]string{".npz", ".pt", ".pkl", ".safetensors", ".h5"}, extension):
		err = fmt.Errorf("%s files cannot be read: save the vectors with numpy.save", extension)
	default:
		m, err = readTable(file, ids, options)
	}
	return m, table.InFile(path, err)
}

const matchedByOrder = "order"

// describe returns the clause for the summary of what was read.
func (m *Matrix) describe(matchedBy string) string {
	return fmt.Sprintf("vectors of %s, matched to the items by %s", printable.FormatCount(m.Dimensions, "number"), matchedBy)
}

func checkCount(vectors, items int) error {
	if vectors == items {
		return nil
	}
	return fmt.Errorf("there are %d vectors for %d items, so row %d has no match: give one vector an item, in the items' order",
		vectors, items, min(vectors, items)+1)
}
