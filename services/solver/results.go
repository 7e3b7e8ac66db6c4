package solver

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"google.golang.org/grpc/codes"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/solver/edit"
	"github.com/akin/akin/services/solver/outcome"
)

// lineage fails if the run has no outcome at all.
func (s *Service) lineage(ctx context.Context, run string) (outcome.Lineage, error) {
	runs, err := s.storeOf(run)
	if err != nil {
		return outcome.Lineage{}, err
	}
	lineage, err := runs.Lineage(ctx, run)
	if err == nil && lineage.Latest() == nil {
		if lineage.IsResultDamaged {
			return lineage, rpc.Errorf(codes.DataLoss, "the stored result of run %q is damaged: run `akin solve` again "+
				"to recompute it from the stored answers", run)
		}
		if _, err = runs.Get(ctx, run); err == nil {
			err = rpc.Conflict("run %q has no result yet: let it go on, or cancel it for the result so far", run)
		}
	}
	return lineage, err
}

// result is the run's last result or, if it never had one, its checkpoint.
func (s *Service) result(ctx context.Context, run string) (*outcome.Outcome, map[int32]string, error) {
	lineage, err := s.lineage(ctx, run)
	return cmp.Or(lineage.Result, lineage.Checkpoint), lineage.Names, err
}

// GetResult implements solverv1.SolverServiceServer.
func (s *Service) GetResult(request *solverv1.GetResultRequest, stream solverv1.SolverService_GetResultServer) error {
	result, names, err := s.result(stream.Context(), request.GetRun())
	if err != nil {
		return err
	}
	view := outcome.View{Items: !request.GetOmitItems(), Diagnostics: request.GetDiagnostics(), Names: names}
	return result.Send(view, func(page *solverv1.ResultPage) error { return stream.Send(&solverv1.GetResultResponse{Page: page}) })
}

// NameCluster implements solverv1.SolverServiceServer.
func (s *Service) NameCluster(ctx context.Context, request *solverv1.NameClusterRequest) (*solverv1.NameClusterResponse, error) {
	name := strings.TrimSpace(request.GetName())
	if err := edit.CheckName(name); err != nil {
		return nil, err
	}
	lineage, err := s.lineage(ctx, request.GetRun())
	if err != nil {
		return nil, err
	}
	has := func(o *outcome.Outcome) bool { return o != nil && slices.Contains(o.Clusters, request.GetCluster()) }
	if !has(lineage.Result) && !has(lineage.Checkpoint) {
		return nil, rpc.NotFound("run %q has no cluster %d", request.GetRun(), request.GetCluster())
	}
	runs, err := s.storeOf(request.GetRun())
	if err != nil {
		return nil, err
	}
	return &solverv1.NameClusterResponse{}, runs.Name(ctx, request.GetRun(), request.GetCluster(), name)
}

// GetSimilarity implements solverv1.SolverServiceServer.
func (s *Service) GetSimilarity(ctx context.Context, request *solverv1.GetSimilarityRequest) (*solverv1.GetSimilarityResponse, error) {
	result, _, err := s.result(ctx, request.GetRun())
	if err != nil {
		return nil, err
	}
	a, err := result.Position(request.GetA())
	if err != nil {
		return nil, err
	}
	b, err := result.Position(request.GetB())
	if err != nil {
		return nil, err
	}
	return &solverv1.GetSimilarityResponse{Shared: result.Similarity()(a, b), Clusters: result.Common(a, b)}, nil
}

// StreamSimilarity implements solverv1.SolverServiceServer.
func (s *Service) StreamSimilarity(request *solverv1.StreamSimilarityRequest, stream solverv1.SolverService_StreamSimilarityServer) error {
	result, _, err := s.result(stream.Context(), request.GetRun())
	if err != nil {
		return err
	}
	similarity := result.Similarity()
	for _, a := range result.Listing {
		row := &solverv1.StreamSimilarityResponse{Id: result.IDs[a], Shared: make([]int32, len(result.Listing))}
		for i, b := range result.Listing {
			row.Shared[i] = similarity(a, b)
		}
		if err := stream.Send(row); err != nil {
			return err
		}
	}
	return nil
}
