package solver

import (
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/client"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/vectors"
	"github.com/akin/akin/services/solver/input"
)

// upload passes a Solve stream's items to the oracle. If they have vectors, it points the settings at those.
func (s *Service) upload(stream solverv1.SolverService_SolveServer, request *solverv1.SolveRequest,
	header *oraclev1.ItemsHeader, settings *solverv1.Settings,
) error {
	oracle, err := s.oracle()
	if err != nil {
		return err
	}
	if err := s.takeSlot(); err != nil {
		return err
	}
	defer s.slots.Release(1)
	var inline input.Inline
	for {
		if err := inline.Add(request.GetItems()); err != nil {
			return err
		}
		if !request.GetMoreItems() {
			break
		}
		if request, err = rpc.Impatient(stream, uploadPatience).Recv(); err != nil {
			return rpc.Invalid("more items were promised, but none came: %w", err)
		}
	}
	items, embeddings, err := inline.Given()
	if err != nil {
		return err
	}
	_, err = client.Client{Oracle: oracle}.PutItems(stream.Context(), header, items)
	if err == nil && embeddings != nil && !settings.GetNoFeatures() {
		settings.VectorSource, err = vectors.Store(stream.Context(), oracle, header.GetRun(), embeddings)
	}
	return err
}
