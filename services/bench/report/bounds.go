package report

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/simulate"
	"github.com/akin/akin/services/bench/grid"
)

// bound is a number of questions that figures draw in for reference.
type bound struct {
	label     string
	questions float64
}

// AddBounds asks the solver what theory says of each instance.
func (r *Report) AddBounds(ctx context.Context, solver solverv1.SolverServiceClient) error {
	for _, p := range r.panels {
		for _, alike := range groupBy(p.cells, func(c *cell) string { return c.Instance.String() }) {
			plan, err := alike[0].plan(ctx, solver)
			if err != nil {
				return err
			}
			for _, c := range alike {
				c.bounds = c.boundsFrom(plan, p.GetMarks())
			}
		}
	}
	return nil
}

// plan is nil for an instance that no theorem covers.
func (c *cell) plan(ctx context.Context, solver solverv1.SolverServiceClient) (*solverv1.PlanResponse, error) {
	uniform, iid := c.GetSetup().GetTruth().GetUniform(), c.GetSetup().GetTruth().GetIid()
	noise, err := simulate.ParseNoise(c.GetSetup().GetLabeler())
	if err != nil || uniform == nil && iid == nil || len(noise.Crowd) > 0 || noise.HasCorrelatedErrors() {
		return nil, err
	}
	request := &solverv1.PlanRequest{
		Items: int32(c.Items()), Clusters: uniform.GetClusters() + iid.GetClusters(), Memberships: uniform.GetMemberships(), P: iid.GetP(),
		Counts: noise.Counts, Sigma: noise.Sigma, SkipSimulation: true,
	}
	if noise.FalseNo > 0 || noise.FalseYes > 0 {
		request.YesSame, request.YesDifferent = noise.YesProbability(1), noise.YesProbability(0)
	}
	plan, err := solver.Plan(ctx, request)
	if rpc.IsUsage(err) {
		return nil, nil
	}
	return plan, err
}

func (c *cell) boundsFrom(plan *solverv1.PlanResponse, marks map[string]float64) []bound {
	bounds := []bound{{"all pairs", grid.AllPairs(c.Items())}}
	for _, sufficient := range plan.GetSufficient() {
		if sufficient.GetAlgorithm() == grid.Algorithm(c.GetSetup()) {
			label := fmt.Sprintf("sufficient for %s (%s), capped at all pairs", sufficient.GetAlgorithm(), sufficient.GetSource())
			bounds = append(bounds, bound{label, sufficient.GetQuestions()})
		}
	}
	for _, lower := range plan.GetLower() {
		bounds = append(bounds, bound{"published lower bound (" + lower.GetSource() + ")", lower.GetQuestions()})
	}
	bounds = append(bounds, bound{"floor: entropy over capacity", plan.GetFloor().GetQuestions()})
	for _, label := range slices.Sorted(maps.Keys(marks)) {
		bounds = append(bounds, bound{label, marks[label]})
	}
	return slices.DeleteFunc(bounds, func(b bound) bool { return !(b.questions >= 1 && b.questions <= math.MaxInt64) })
}
