package factor

import (
	"context"
	"errors"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The ways in which a binary factorization fails.
var (
	ErrNoFactorization = errors.New("no memberships give these similarities")
	ErrTooLarge        = errors.New("the search for memberships that give these similarities is too large")
)

// maxSteps bounds a search to some seconds. Rank 20 takes at most 2²¹ steps.
const maxSteps = 1 << 27

// Factorization is a binary factorization.
type Factorization struct {
	// Memberships are by point.
	Memberships [][]int32
	// IsUnique is false if other clusters, not merely these in another order, give the same similarities.
	IsUnique bool
}

// FactorizeBinary finds memberships with the similarities of the points, which must include those of the basis.
func (b *Basis) FactorizeBinary(ctx context.Context, points [][]float64) (*Factorization, error) {
	if axes := findUnitPoints(points); len(axes) == len(b.Items) {
		if slices.ContainsFunc(axes, func(axis []float64) bool { return !isAxis(axis, points) }) {
			return nil, ErrNoFactorization
		}
		return &Factorization{projectOntoAxes(axes, points), true}, nil
	}
	s := search{ctx: ctx, basis: b, points: points}
	s.findAxes(make([]float64, 0, len(b.Items)), 0)
	s.findFrames(nil, s.axes)
	switch {
	case s.err != nil:
		return nil, s.err
	case len(s.frames) == 0:
		return nil, ErrNoFactorization
	}
	return &Factorization{projectOntoAxes(s.frames[0], points), len(s.frames) == 1}, nil
}

// findUnitPoints is Algorithm 5: an item with just one cluster lies on that cluster's axis.
func findUnitPoints(points [][]float64) (axes [][]float64) {
	for _, point := range points {
		if HasSimilarity(point, point, 1) && isOrthogonal(point, axes) {
			axes = append(axes, point)
		}
	}
	return axes
}

func isOrthogonal(point []float64, others [][]float64) bool {
	return !slices.ContainsFunc(others, func(other []float64) bool { return !HasSimilarity(point, other, 0) })
}

// isAxis reports whether every point lies at 0 or 1 along a unit vector, as it does along a cluster's axis.
func isAxis(axis []float64, points [][]float64) bool {
	return !slices.ContainsFunc(points, func(point []float64) bool { return !HasSimilarity(axis, point, 0) && !HasSimilarity(axis, point, 1) })
}

func projectOntoAxes(axes, points [][]float64) [][]int32 {
	memberships := make([][]int32, len(points))
	for i, point := range points {
		memberships[i] = []int32{}
		for cluster, axis := range axes {
			if floats.Dot(axis, point) > 0.5 {
				memberships[i] = append(memberships[i], int32(cluster))
			}
		}
	}
	return memberships
}

// search is Algorithm 4. The paper tries every binary matrix Q with QQᵀ equal to the basis's similarities. Trying
// each column of Q by itself, and then combining the columns, turns C(k,Δ)^k cases into at most 2^k.
type search struct {
	ctx    context.Context
	basis  *Basis
	points [][]float64

	axes   [][]float64
	frames [][][]float64
	steps  int
	err    error
}

func (s *search) countSteps(steps int) bool {
	if s.steps += steps; s.steps > maxSteps {
		s.err = ErrTooLarge
	} else if s.err == nil && s.steps%1024 < steps {
		s.err = s.ctx.Err()
	}
	return s.err == nil
}

// findAxes decides for one basis item after another whether it is in the cluster. The basis's points are
// triangular, so each choice fixes one more coordinate of the axis, and a branch ends once its length passes 1.
func (s *search) findAxes(axis []float64, squared float64) {
	rank, next := len(s.basis.Items), len(axis)
	if squared > 1+tolerance || !s.countSteps(1) {
		return
	}
	if next == rank {
		if squared > 1-tolerance && isAxis(axis, s.points) {
			s.axes = append(s.axes, slices.Clone(axis))
		}
		return
	}
	point := s.basis.GetPoint(next)
	partialDot := floats.Dot(point[:next], axis)
	for member := range 2 {
		coordinate := (float64(member) - partialDot) / point[next]
		s.findAxes(append(axis, coordinate), squared+coordinate*coordinate)
	}
}

// findFrames looks for up to two full sets of orthogonal axes.
func (s *search) findFrames(frame, candidates [][]float64) {
	missing := len(s.basis.Items) - len(frame)
	if missing == 0 {
		s.frames = append(s.frames, slices.Clone(frame))
		return
	}
	for i := 0; i+missing <= len(candidates) && len(s.frames) < 2 && s.countSteps(len(candidates)); i++ {
		compatible := slices.DeleteFunc(slices.Clone(candidates[i+1:]), func(axis []float64) bool { return !HasSimilarity(axis, candidates[i], 0) })
		s.findFrames(append(frame, candidates[i]), compatible)
	}
}
