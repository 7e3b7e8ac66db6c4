package solver

import (
	"context"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
)

const (
	watchPause  = 100 * time.Millisecond
	maxPageSize = 1000
)

// GetRun implements solverv1.SolverServiceServer.
func (s *Service) GetRun(ctx context.Context, request *solverv1.GetRunRequest) (*solverv1.GetRunResponse, error) {
	run, _, err := s.current(ctx, request.GetRun())
	return &solverv1.GetRunResponse{Run: run}, err
}

// ListRuns implements solverv1.SolverServiceServer.
func (s *Service) ListRuns(ctx context.Context, request *solverv1.ListRunsRequest) (*solverv1.ListRunsResponse, error) {
	size := int(request.GetPageSize())
	if size <= 0 || size > maxPageSize {
		size = maxPageSize
	}
	runs, err := s.storeOf("")
	if err != nil {
		return nil, err
	}
	records, err := runs.List(ctx, request.GetPageToken(), size+1)
	if err != nil {
		return nil, err
	}
	response, bytes := new(solverv1.ListRunsResponse), 0
	for i, record := range records {
		if i == size || bytes > rpc.BatchBytes {
			response.NextPageToken = records[i-1].Run.GetName()
			break
		}
		run := record.Run
		if record.Running() {
			if run, _, err = s.current(ctx, run.GetName()); status.Code(err) == codes.NotFound {
				continue
			} else if err != nil {
				return nil, err
			}
		}
		response.Runs = append(response.Runs, run)
		bytes += proto.Size(run)
	}
	return response, nil
}

// WatchRun implements solverv1.SolverServiceServer.
func (s *Service) WatchRun(request *solverv1.WatchRunRequest, stream solverv1.SolverService_WatchRunServer) error {
	send := func(run *solverv1.Run) error { return stream.Send(&solverv1.WatchRunResponse{Run: run}) }
	run, err := s.follow(stream.Context(), request.GetRun(), send)
	if err != nil {
		return err
	}
	if request.GetDiagnostics() && run.GetState() == solverv1.RunState_RUN_STATE_FINISHED {
		result, _, err := s.result(stream.Context(), run.GetName())
		if err != nil {
			return err
		}
		for part := range result.Diagnostics() {
			if err := stream.Send(&solverv1.WatchRunResponse{Diagnostics: []*solverv1.Diagnostic{part}}); err != nil {
				return err
			}
		}
	}
	return send(run)
}

// follow passes each new state of a running run to changed, and returns the state that it ends in.
func (s *Service) follow(ctx context.Context, name string, changed func(*solverv1.Run) error) (*solverv1.Run, error) {
	var last *solverv1.Run
	for ticks := time.Tick(watchPause); ; {
		run, done, err := s.current(ctx, name)
		if s.life.Err() != nil {
			return nil, rpc.Unavailable("the solver is shutting down")
		}
		if err != nil || run.GetState() != solverv1.RunState_RUN_STATE_RUNNING {
			return run, err
		}
		if !proto.Equal(run, last) {
			if err := changed(run); err != nil {
				return nil, err
			}
			last = run
		}
		select {
		case <-ticks:
		case <-done:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}
