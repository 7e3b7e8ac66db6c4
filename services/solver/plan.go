package solver

import (
	"context"

	"github.com/akin/akin/cluster"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/services/solver/plan"
	"github.com/akin/akin/services/solver/registry"
)

// Plan implements solverv1.SolverServiceServer.
func (s *Service) Plan(ctx context.Context, request *solverv1.PlanRequest) (*solverv1.PlanResponse, error) {
	if err := s.takeSlot(); err != nil {
		return nil, err
	}
	defer s.slots.Release(1)
	return plan.Plan(ctx, request, func(problem cluster.Problem) (cluster.Algorithm, error) {
		entry, err := registry.Find(registry.Default)
		if err != nil {
			return nil, err
		}
		return entry.New(problem)
	})
}
