package features

import "gonum.org/v1/gonum/blas/gonum"

// Vector is sparse, with ascending indices, or dense when Index is nil.
type Vector struct {
	Index []int32
	Value []float32
}

var blas gonum.Implementation

// Dot returns the dot product of two vectors of one Features: both sparse or both dense.
func (v Vector) Dot(w Vector) float32 {
	if v.Index == nil {
		return w.DotDense(v.Value)
	}
	var sum float32
	for i, j := 0, 0; i < len(v.Index) && j < len(w.Index); {
		switch a, b := v.Index[i], w.Index[j]; {
		case a < b:
			i++
		case a > b:
			j++
		default:
			sum += v.Value[i] * w.Value[j]
			i++
			j++
		}
	}
	return sum
}

// DotDense returns the dot product with a slice of Features.Dimensions numbers, such as a sum made by AddTo.
func (v Vector) DotDense(dense []float32) float32 {
	if v.Index == nil {
		return blas.Sdot(len(v.Value), v.Value, 1, dense, 1)
	}
	var sum float32
	for i, index := range v.Index {
		sum += v.Value[i] * dense[index]
	}
	return sum
}

// AddTo adds scale times the vector to a slice of Features.Dimensions numbers.
func (v Vector) AddTo(dense []float32, scale float32) {
	if v.Index == nil {
		blas.Saxpy(len(v.Value), scale, v.Value, 1, dense, 1)
		return
	}
	for i, index := range v.Index {
		dense[index] += scale * v.Value[i]
	}
}

// Erase zeroes the entries of dense that AddTo changes, so that a large scratch slice can be reused.
func (v Vector) Erase(dense []float32) {
	if v.Index == nil {
		clear(dense[:len(v.Value)])
		return
	}
	for _, index := range v.Index {
		dense[index] = 0
	}
}
