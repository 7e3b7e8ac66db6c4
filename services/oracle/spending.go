package oracle

import (
	"context"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
)

// PutCaps implements OracleService.
func (s *Service) PutCaps(ctx context.Context, request *oraclev1.PutCapsRequest) (*oraclev1.PutCapsResponse, error) {
	labelers := request.GetLabelers()
	for index, name := range []string{request.GetLabeler(), request.GetReviewer()} {
		hosted, err := s.findLabeler(name, index == 1)
		if err != nil {
			return nil, err
		}
		if hosted != nil {
			labelers = append(labelers, hosted.Traits().Message())
		}
	}
	response := &oraclev1.PutCapsResponse{}
	return response, s.withRun(ctx, request.GetRun(), mustExist, func(run *ownedRun) (err error) {
		response.Caps, err = run.PutCaps(request.GetCaps(), labelers...)
		return err
	})
}

// Reserve implements OracleService.
func (s *Service) Reserve(ctx context.Context, request *oraclev1.ReserveRequest) (*oraclev1.ReserveResponse, error) {
	if request.GetSession() == "" {
		return nil, rpc.Invalid("a reservation needs the session of a Label stream")
	}
	response := &oraclev1.ReserveResponse{}
	return response, s.withRun(ctx, request.GetRun(), mustExist, func(run *ownedRun) (err error) {
		response.Reservation, err = run.Reserve(ctx, request)
		return err
	})
}

// Settle implements OracleService.
func (s *Service) Settle(ctx context.Context, request *oraclev1.SettleRequest) (*oraclev1.SettleResponse, error) {
	return &oraclev1.SettleResponse{}, s.withRun(ctx, request.GetRun(), mustExist, func(run *ownedRun) error { return run.Settle(request) })
}
