package convex

import (
	"math"

	"github.com/akin/akin/cluster/published/internal/eigen"
)

// splitting is the state v, whose clip is the current K, and its reflection m = 2·clip(v) − v + gain.
type splitting struct {
	a    [][]uint8
	gain [2]float32
	v, m eigen.Matrix
	row  []float32
}

func newSplitting(p program, stepSize float64) *splitting {
	n := len(p.a)
	s := &splitting{
		a: p.a, gain: [2]float32{float32(-p.c2 * stepSize), float32(p.c1 * stepSize)},
		v: eigen.NewMatrix(n), m: eigen.NewMatrix(n), row: make([]float32, n),
	}
	for i, row := range s.a {
		for j, a := range row {
			s.v[i][j] = s.gain[a&1]
			s.m[i][j] = 2 * clip(s.gain[a&1])
		}
	}
	return s
}

// runStep moves v by the difference between the low-rank matrix and clip(v), and returns that difference's norm.
func (s *splitting) runStep(lowRank []eigen.Pair) float64 {
	total := 0.0
	for i, a := range s.a {
		k, v, m := s.row[:len(a)], s.v[i], s.m[i]
		eigen.ReconstructRow(k, i, lowRank)
		vectorLength := getVectorLength(len(a))
		if vectorLength > 0 {
			total += float64(updateRowAVX2(a[:vectorLength], k, v, m, s.gain))
		}
		total += float64(updateRow(a[vectorLength:], k[vectorLength:], v[vectorLength:], m[vectorLength:], s.gain))
	}
	return math.Sqrt(2 * total)
}

// updateRow is runStep on one row. It returns the sum of the squared differences.
func updateRow(a []uint8, k, v, m []float32, gain [2]float32) (squares float32) {
	k, v, m = k[:len(a)], v[:len(a)], m[:len(a)]
	for j := range a {
		difference := k[j] - clip(v[j])
		updated := v[j] + difference
		v[j], m[j] = updated, 2*clip(updated)-updated+gain[a[j]&1]
		squares += difference * difference
	}
	return squares
}

// clip limits x to [0,1]. Floats of either sign compare with 0 and 1 as their bits do, and integers need no branch.
func clip(x float32) float32 {
	const one = 0x3f800000
	return math.Float32frombits(uint32(min(max(int32(math.Float32bits(x)), 0), one)))
}
