package direct

import (
	"context"
	"errors"
	"slices"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/published/internal/factor"
	"github.com/akin/akin/cluster/published/internal/staged"
)

func (m *method) Result(ctx context.Context) (*cluster.Result, error) {
	if m.failure != nil {
		return staged.NewResult(nil, m.failure.Stop, "%s", m.failure.Reason), nil
	}
	if m.basis == nil {
		return &cluster.Result{}, nil
	}
	positions, points := m.solvePoints()
	factorization, err := m.basis.FactorizeBinary(ctx, points)
	if errors.Is(err, factor.ErrNoFactorization) || errors.Is(err, factor.ErrTooLarge) {
		result := staged.NewResult(nil, cluster.Misfit, "%v; check --clusters, or try --algorithm adaptive", err)
		result.Diagnostics = []cluster.Diagnostic{m.buildRealFactor(positions, points)}
		return result, nil
	}
	if err != nil {
		return nil, err
	}
	memberships := make([][]int32, m.answers.CountItems())
	for index, position := range positions {
		memberships[position] = factorization.Memberships[index]
	}
	if m.stageCount < 4 {
		return &cluster.Result{Memberships: memberships}, nil
	}
	result := m.answers.CheckNoiselessFit(memberships, "exact counts")
	result.Resolution = staged.ComputeResolution(len(memberships), m.sampleSize)
	if !factorization.IsUnique {
		staged.MarkAmbiguous(result)
	}
	return result, nil
}

// solvePoints solves for every item that has all its answers against the basis.
func (m *method) solvePoints() (positions []int32, points [][]float64) {
	for position := range m.answers.CountItems() {
		if index := slices.Index(m.basis.Items, position); index >= 0 {
			positions, points = append(positions, int32(position)), append(points, m.basis.GetPoint(index))
			continue
		}
		isComplete := true
		point := m.basis.SolvePoint(func(b int) float64 {
			count, known := m.answers.GetSharedCount(int32(position), int32(b))
			isComplete = isComplete && known
			return float64(count)
		})
		if isComplete {
			positions, points = append(positions, int32(position)), append(points, point)
		}
	}
	return positions, points
}

// buildRealFactor returns a point for each item. Their dot products are the similarities even where no memberships give those.
func (m *method) buildRealFactor(positions []int32, points [][]float64) cluster.Diagnostic {
	k := len(m.basis.Items)
	values := make([]float32, m.answers.CountItems()*k)
	for index, position := range positions {
		for c, coordinate := range points[index] {
			values[int(m.answers.GetItem(position))*k+c] = float32(coordinate)
		}
	}
	return cluster.Diagnostic{Name: "factor", Columns: k, Values: values}
}
