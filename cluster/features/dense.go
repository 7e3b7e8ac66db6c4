package features

import (
	"math"
)

// denseMatrix holds a vector for each item, in row-major order.
type denseMatrix struct {
	dimensions int
	values     []float32
}

func (d *denseMatrix) Vector(item int32) Vector { return Vector{Value: d.getRow(int(item))} }
func (d *denseMatrix) Dimensions() int          { return d.dimensions }
func (d *denseMatrix) countItems() int          { return len(d.values) / d.dimensions }

func (d *denseMatrix) getRow(item int) []float32 {
	return d.values[item*d.dimensions : (item+1)*d.dimensions : (item+1)*d.dimensions]
}

// scaleNumbers gives every column the same range. Unit variance would instead amplify near-constant
// columns. The range is from the 1st to the 99th percentile of the distinct values, and a missing value is the mean.
func scaleNumbers(columns []column) *denseMatrix {
	d := &denseMatrix{dimensions: len(columns), values: make([]float32, len(columns)*len(columns[0].cells))}
	for c, col := range columns {
		trimCount := (len(col.distinct) + 50) / 100
		low, high := col.distinct[trimCount], col.distinct[len(col.distinct)-1-trimCount]
		scaleValue := func(v float64) float64 { return min(max((v-low)/(high-low), -0.5), 1.5) }
		var sum, filledCount float64
		for _, v := range col.numbers {
			if !math.IsNaN(v) {
				sum += scaleValue(v)
				filledCount++
			}
		}
		for item, v := range col.numbers {
			if !math.IsNaN(v) {
				d.getRow(item)[c] = float32(scaleValue(v) - sum/filledCount)
			}
		}
	}
	return d.projectOntoSphere()
}

// maxCoordinateDimensions is the dimension up to which vectors are treated as coordinates rather than directions.
const maxCoordinateDimensions = 32

// standardizeEmbeddings centers and normalizes the vectors, so that unrelated items have a similarity near 0.
func standardizeEmbeddings(d *denseMatrix) *denseMatrix {
	if d.dimensions <= maxCoordinateDimensions {
		d.centerRows(func([]float32) bool { return true })
		return d.projectOntoSphere()
	}
	d.normalizeRows()
	d.centerRows(func(row []float32) bool { return computeSquaredNorm(row) > 0 })
	d.normalizeRows()
	return d
}

// centerRows subtracts their mean from the rows that satisfy isSelected.
func (d *denseMatrix) centerRows(isSelected func(row []float32) bool) {
	sum, count := make([]float64, d.dimensions), 0.0
	for item := range d.countItems() {
		if row := d.getRow(item); isSelected(row) {
			count++
			for i, v := range row {
				sum[i] += float64(v)
			}
		}
	}
	for item := range d.countItems() {
		if row := d.getRow(item); isSelected(row) {
			for i := range row {
				row[i] = float32((float64(row[i]) - sum[i]/count) / 2) // halved, so that it cannot overflow
			}
		}
	}
}

func (d *denseMatrix) normalizeRows() {
	for item := range d.countItems() {
		row := d.getRow(item)
		if squaredNorm := computeSquaredNorm(row); squaredNorm > 0 {
			scaleVector(row, row, 1/math.Sqrt(squaredNorm))
		}
	}
}

// projectOntoSphere maps centered points to unit vectors by inverse stereographic projection. Plain normalization would
// discard each point's distance from the center, which in few dimensions is much of its information.
func (d *denseMatrix) projectOntoSphere() *denseMatrix {
	radius := math.Sqrt(computeSquaredNorm(d.values) / float64(d.countItems()))
	sphere := &denseMatrix{dimensions: d.dimensions + 1, values: make([]float32, len(d.values)+d.countItems())}
	if radius == 0 {
		return sphere
	}
	for item := range d.countItems() {
		squaredNorm := computeSquaredNorm(d.getRow(item)) / (radius * radius)
		scaleVector(sphere.getRow(item), d.getRow(item), 2/radius/(squaredNorm+1))
		sphere.getRow(item)[d.dimensions] = float32((squaredNorm - 1) / (squaredNorm + 1))
	}
	return sphere
}

func computeSquaredNorm(values []float32) (sum float64) {
	for _, v := range values {
		sum += float64(v) * float64(v)
	}
	return sum
}

func scaleVector(destination, source []float32, factor float64) {
	for i, v := range source {
		destination[i] = float32(float64(v) * factor)
	}
}
