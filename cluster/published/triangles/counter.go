package triangles

import (
	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/published/internal/staged"
)

// maxDiagnosticSample bounds the sample whose inferred overlaps are kept as a diagnostic.
const maxDiagnosticSample = 1000

// triangleCounter infers overlaps with the sampled items from the triangles in a grid.
type triangleCounter struct {
	grid  *staged.Grid
	model model
	// sizes are the inferred numbers of clusters of the sampled items.
	sizes   []int
	scratch []int
}

func newTriangleCounter(grid *staged.Grid, model model) *triangleCounter {
	c := &triangleCounter{grid: grid, model: model, sizes: make([]int, grid.ColumnCount), scratch: make([]int, grid.ColumnCount)}
	for position := range c.sizes {
		c.sizes[position] = c.inferSize(position)
	}
	return c
}

// countPartners returns how many items of the sample an item is asked against.
func (c *triangleCounter) countPartners(position int) float64 {
	if position < c.grid.ColumnCount {
		return float64(c.grid.ColumnCount - 1)
	}
	return float64(c.grid.ColumnCount)
}

func (c *triangleCounter) inferSize(position int) int {
	return c.model.inferSize(float64(c.grid.Yes[position].Len()) / c.countPartners(position))
}

// inferOverlaps infers how many clusters an item shares with each of the first count positions. The slice is reused.
func (c *triangleCounter) inferOverlaps(position, count int) []int {
	size, yes, thirdItemCount := c.inferSize(position), c.grid.Yes[position], c.countPartners(position)-1
	for j := range count {
		c.scratch[j] = c.model.inferOverlap(float64(yes.CountCommon(c.grid.Yes[j]))/thirdItemCount, size, c.sizes[j])
	}
	if position < count {
		c.scratch[position] = size
	}
	return c.scratch[:count]
}

// buildHistogram counts the sample's pairs by their triangles.
func (c *triangleCounter) buildHistogram() []float64 {
	histogram := make([]float64, c.grid.ColumnCount-1)
	for i, yes := range c.grid.Yes[:c.grid.ColumnCount] {
		for _, other := range c.grid.Yes[:i] {
			histogram[yes.CountCommon(other)]++
		}
	}
	return histogram
}

func (c *triangleCounter) buildDiagnostics() []cluster.Diagnostic {
	var diagnostics []cluster.Diagnostic
	sample := c.grid.ColumnCount
	if rates, ok := c.model.(uniformModel); ok {
		diagnostics = append(diagnostics, newSeries("triangle-expected", rates, float64(sample-2)))
	}
	if sample <= maxDiagnosticSample {
		inferred := cluster.Diagnostic{Name: "sample-overlaps", Columns: sample}
		for position := range sample {
			for _, shared := range c.inferOverlaps(position, sample) {
				inferred.Values = append(inferred.Values, float32(shared))
			}
		}
		diagnostics = append(diagnostics, inferred)
	}
	return diagnostics
}

func newSeries(name string, values []float64, scale float64) cluster.Diagnostic {
	d := cluster.Diagnostic{Name: name, Columns: 1}
	for _, value := range values {
		d.Values = append(d.Values, float32(max(0, value*scale)))
	}
	return d
}
