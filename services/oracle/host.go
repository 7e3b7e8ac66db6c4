package oracle

import (
	"cmp"
	"context"
	"maps"
	"slices"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/simulate"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/labelers/truth"
)

// hosted is a labeler that the service runs for one Ask stream, or the lack of one.
type hosted struct {
	traits *oraclev1.LabelerTraits
	cancel context.CancelFunc
	done   chan struct{}
}

func (h hosted) stop() {
	h.cancel()
	<-h.done
}

// simulators holds a run's simulated labelers, by whether they review.
type simulators map[bool]labeler.Labeler

// findLabeler returns the labeler that the operator offers under a name, or nil if name is empty.
func (s *Service) findLabeler(name string, isReview bool) (labeler.Labeler, error) {
	offered, ok := s.config.Labelers[name]
	if name != "" && !ok {
		return nil, rpc.Invalid("the server offers no labeler named %.80q: choose from %q, or answer the questions as a client",
			name, slices.Sorted(maps.Keys(s.config.Labelers)))
	}
	if ok && isReview {
		return labeler.AsReviewer(offered), nil
	}
	return offered, nil
}

// host starts the labeler of the given name, or else the run's simulator of that role, if it has one.
func (s *Service) host(ctx context.Context, run *ownedRun, name string, isReview bool, fail func(error)) (hosted, error) {
	chosen, err := s.findLabeler(name, isReview)
	if err != nil {
		return hosted{}, err
	}
	if simulation := run.simulation.Load(); name == "" && simulation != nil {
		chosen = (*simulation)[isReview]
	}
	h := hosted{cancel: func() {}, done: make(chan struct{})}
	if chosen == nil {
		close(h.done)
		return h, nil
	}
	self, err := s.self()
	if err != nil {
		return h, err
	}
	ctx, h.cancel = context.WithCancel(ctx)
	session, err := labeler.Attach(ctx, self, run.name, chosen)
	if err != nil {
		h.cancel()
		return h, err
	}
	h.traits = chosen.Traits().Message()
	go func() {
		defer close(h.done)
		if err := session.Serve(ctx); err != nil {
			fail(err)
		}
	}()
	return h, nil
}

// ListLabelers implements OracleService.
func (s *Service) ListLabelers(context.Context, *oraclev1.ListLabelersRequest) (*oraclev1.ListLabelersResponse, error) {
	offered := map[string]*oraclev1.LabelerTraits{}
	for name, labeler := range s.config.Labelers {
		offered[name] = labeler.Traits().Message()
	}
	return &oraclev1.ListLabelersResponse{Labelers: offered}, nil
}

// Simulate implements OracleService.
func (s *Service) Simulate(ctx context.Context, request *oraclev1.SimulateRequest) (*oraclev1.SimulateResponse, error) {
	simulation := cmp.Or(request.GetSimulation(), &oraclev1.Simulation{})
	noise, noiseErr := simulate.ParseNoise(simulation.GetNoise())
	reviewerNoise, reviewerErr := simulate.ParseNoise(simulation.GetReviewerNoise())
	if err := cmp.Or(noiseErr, reviewerErr); err != nil {
		return nil, rpc.Invalid("%w", err)
	}
	rows, err := unpackRows(simulation)
	if err != nil {
		return nil, err
	}
	clusters := func(ids []string) ([][]int32, error) {
		if len(ids) != len(rows) {
			return nil, rpc.Invalid("the simulation has clusters for %d items, and the run has %d", len(rows), len(ids))
		}
		return rows, nil
	}
	labelers := simulators{false: truth.Labeler{Clusters: clusters, Noise: noise}}
	if simulation.ReviewerNoise != nil {
		labelers[true] = labeler.AsReviewer(truth.Labeler{Clusters: clusters, Noise: reviewerNoise})
	}
	return &oraclev1.SimulateResponse{}, s.withRun(ctx, request.GetRun(), mustExist, func(run *ownedRun) error {
		if !run.inMemory {
			return rpc.Conflict("run %q is stored, and a truth never is: put its items with in_memory, or attach a truth: labeler", run.name)
		}
		run.simulation.Store(&labelers)
		return nil
	})
}

func unpackRows(simulation *oraclev1.Simulation) ([][]int32, error) {
	mismatch := rpc.Invalid("the simulation's memberships do not add up to its clusters")
	rows, rest := make([][]int32, len(simulation.GetMemberships())), simulation.GetClusters()
	for i, size := range simulation.GetMemberships() {
		if size < 0 || int(size) > len(rest) {
			return nil, mismatch
		}
		slices.Sort(rest[:size])
		rows[i], rest = slices.Compact(rest[:size:size]), rest[size:]
	}
	if len(rest) > 0 {
		return nil, mismatch
	}
	return rows, nil
}
