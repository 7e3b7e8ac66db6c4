package solver

import (
	"context"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
)

// DeleteRun implements solverv1.SolverServiceServer.
func (s *Service) DeleteRun(ctx context.Context, request *solverv1.DeleteRunRequest) (*solverv1.DeleteRunResponse, error) {
	oracle, err := s.oracle()
	if err != nil {
		return nil, err
	}
	// The oracle goes first, since it may refuse, and then nothing must be lost.
	_, err = oracle.DeleteLedger(ctx, &oraclev1.DeleteLedgerRequest{Run: request.GetRun(), DeleteRealAnswers: request.GetDeleteAnswers()})
	if code := status.Code(err); code != codes.OK && code != codes.NotFound {
		return nil, err
	}
	existed, forgetErr := s.forget(ctx, request.GetRun())
	if forgetErr != nil || existed {
		err = forgetErr
	}
	return &solverv1.DeleteRunResponse{}, err
}

// forget deletes the solver's part of a run, waits until this process has let go of it, and says if there was one.
func (s *Service) forget(ctx context.Context, name string) (existed bool, err error) {
	runs, err := s.storeOf(name)
	if err != nil {
		return false, err
	}
	if existed, err = runs.Delete(ctx, name); err != nil {
		return false, err
	}
	s.nudge(name)
	if h := s.holding(name); h != nil {
		select {
		case <-h.done:
		case <-ctx.Done():
			return existed, ctx.Err()
		}
	}
	if runs == s.stored {
		// Releasing the lock removes any file that a killed process left for it.
		if lock, err := runs.Lock(ctx, name); err == nil {
			lock.Release()
		}
		if err := s.config.DB.Purge(ctx); err != nil {
			return existed, err
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.unsaved, name)
	if s.held[name] == nil {
		delete(s.ephemeral, name)
	}
	return existed, nil
}
