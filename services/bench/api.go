package bench

import (
	"context"
	"slices"
	"strings"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/bench/grid"
	"github.com/akin/akin/services/bench/report"
)

const (
	watchInterval = 100 * time.Millisecond
	// watchRest keeps the watching of a large experiment to a small part of one core.
	watchRest = 20
	fileChunk = 1 << 20
)

// CreateExperiment implements benchv1.BenchServiceServer.
func (s *Service) CreateExperiment(ctx context.Context, request *benchv1.CreateExperimentRequest) (*benchv1.CreateExperimentResponse, error) {
	g, err := grid.New(request.GetExperiment())
	if err != nil {
		return nil, rpc.Invalid("%w", err)
	}
	if err := s.checkAlgorithms(ctx, g); err != nil {
		return nil, err
	}
	if err := s.startWorkers(); err != nil {
		return nil, err
	}
	if err := s.store.put(ctx, g); err != nil {
		return nil, err
	}
	status, err := s.status(ctx, g.GetName())
	if err != nil {
		return nil, err
	}
	_ = s.queue.fault(g.GetName()) // What was dropped is queued again below.
	return &benchv1.CreateExperimentResponse{Status: status}, s.resume(ctx, g.GetName())
}

func (s *Service) checkAlgorithms(ctx context.Context, g *grid.Grid) error {
	known, err := s.runner.Solver.ListAlgorithms(ctx, &solverv1.ListAlgorithmsRequest{})
	if err != nil {
		return err
	}
	for _, cell := range g.All() {
		if name := grid.Algorithm(cell.GetSetup()); !slices.Contains(known.GetNames(), name) {
			return rpc.Invalid("there is no algorithm %q: choose one of %s", name, strings.Join(known.GetNames(), ", "))
		}
	}
	return nil
}

func (s *Service) status(ctx context.Context, name string) (status *benchv1.Status, err error) {
	e, err := s.store.get(ctx, name)
	if err == nil {
		err = s.store.withTrials(ctx, name, outcomesOnly, func(stored grid.Stored) { status = e.Status(stored) })
	}
	return status, err
}

// WatchExperiment implements benchv1.BenchServiceServer. It polls the store, since any replica may finish a trial.
func (s *Service) WatchExperiment(request *benchv1.WatchExperimentRequest, stream benchv1.BenchService_WatchExperimentServer) error {
	var last *benchv1.Status
	for ctx := stream.Context(); ; {
		start := time.Now()
		status, err := s.status(ctx, request.GetName())
		pause := max(watchInterval, watchRest*min(time.Since(start), watchInterval))
		if err == nil && !proto.Equal(status, last) {
			last = status
			err = stream.Send(&benchv1.WatchExperimentResponse{Status: status})
		}
		if err != nil || status.GetLeft() == 0 {
			return err
		}
		if err := s.queue.fault(request.GetName()); err != nil {
			// Not the fault's own code, which a client might wait out: nothing runs a dropped trial by itself.
			return rpc.Errorf(codes.Aborted, "a trial was dropped, so run the experiment again: %v", err)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pause):
		}
	}
}

// ListExperiments implements benchv1.BenchServiceServer.
func (s *Service) ListExperiments(ctx context.Context, _ *benchv1.ListExperimentsRequest) (*benchv1.ListExperimentsResponse, error) {
	names, err := s.store.names(ctx)
	if err != nil {
		return nil, err
	}
	response := &benchv1.ListExperimentsResponse{}
	for _, name := range names {
		status, err := s.status(ctx, name)
		if err != nil {
			return nil, err
		}
		response.Experiments = append(response.Experiments, status)
	}
	return response, nil
}

// ExportReport implements benchv1.BenchServiceServer.
func (s *Service) ExportReport(request *benchv1.ExportReportRequest, stream benchv1.BenchService_ExportReportServer) error {
	ctx := stream.Context()
	e, err := s.store.get(ctx, request.GetName())
	if err != nil {
		return err
	}
	var results *report.Report
	err = s.store.withTrials(ctx, e.GetName(), withDiagnostics, func(stored grid.Stored) { results = report.New(e.Grid, stored) })
	if err != nil {
		return err
	}
	if err := results.AddBounds(ctx, s.runner.Solver); err != nil {
		return err
	}
	files, err := results.Files()
	if err != nil {
		return err
	}
	for _, file := range files {
		for content := range slices.Chunk(file.Content, fileChunk) {
			if err := stream.Send(&benchv1.ExportReportResponse{File: file.Name, Content: content}); err != nil {
				return err
			}
		}
	}
	return nil
}

// DeleteExperiment implements benchv1.BenchServiceServer.
func (s *Service) DeleteExperiment(ctx context.Context, request *benchv1.DeleteExperimentRequest) (*benchv1.DeleteExperimentResponse, error) {
	return &benchv1.DeleteExperimentResponse{}, s.store.remove(ctx, request.GetName())
}
