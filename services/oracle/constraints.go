package oracle

import (
	"context"
	"strings"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/items"
	"github.com/akin/akin/services/oracle/ledger"
	"github.com/akin/akin/services/oracle/store"
)

const maxDescriptionBytes = 1024

// AppendConstraints implements OracleService.
func (s *Service) AppendConstraints(ctx context.Context, request *oraclev1.AppendConstraintsRequest) (*oraclev1.AppendConstraintsResponse, error) {
	for _, constraint := range request.GetConstraints() {
		if kind := constraint.GetKind(); kind == oraclev1.ConstraintKind_CONSTRAINT_KIND_UNSPECIFIED || oraclev1.ConstraintKind_name[int32(kind)] == "" {
			return nil, rpc.Invalid("a constraint needs a kind: move, merge, split, pair, labels or accept")
		}
		if text := constraint.GetDescription(); len(text) > maxDescriptionBytes || strings.ContainsAny(text, "\r\n") {
			return nil, rpc.Invalid("a constraint's description must be one line of at most %d bytes", maxDescriptionBytes)
		}
	}
	response := &oraclev1.AppendConstraintsResponse{}
	return response, s.withRun(ctx, request.GetRun(), mustExist, func(run *ownedRun) (err error) {
		response.Revision, err = run.AppendConstraints(ctx, request.GetConstraints(), request.ExpectedRevision)
		return err
	})
}

// WithdrawConstraint implements OracleService.
func (s *Service) WithdrawConstraint(ctx context.Context, request *oraclev1.WithdrawConstraintRequest) (*oraclev1.WithdrawConstraintResponse, error) {
	var response *oraclev1.WithdrawConstraintResponse
	err := s.withRun(ctx, request.GetRun(), mustExist, func(run *ownedRun) (err error) {
		response, err = run.WithdrawConstraint(ctx, request.ExpectedRevision)
		return err
	})
	return response, err
}

// ListConstraints implements OracleService.
func (s *Service) ListConstraints(request *oraclev1.ListConstraintsRequest, stream oraclev1.OracleService_ListConstraintsServer) error {
	from, head, err := s.find(stream.Context(), request.GetRun())
	if err != nil {
		return err
	}
	constraints, err := readConstraints(stream.Context(), from, head)
	if err != nil {
		return err
	}
	send := func(batch []*oraclev1.Constraint) error {
		return stream.Send(&oraclev1.ListConstraintsResponse{Constraints: batch, Revision: head.GetConstraintRevision()})
	}
	if len(constraints) == 0 {
		return send(nil)
	}
	return sendInBatches(constraints, send)
}

// readConstraints returns the active constraints, with the ids that their items have as of head.
func readConstraints(ctx context.Context, from *store.Store, head store.Head) ([]*oraclev1.Constraint, error) {
	constraints, err := ledger.ReadConstraints(ctx, from, head)
	if err != nil || len(constraints) == 0 {
		return nil, err
	}
	ids, err := items.Load(ctx, from, head, oraclev1.ItemView_ITEM_VIEW_IDS)
	if err != nil {
		return nil, err
	}
	for _, constraint := range constraints {
		ids.UpdateConstraint(constraint)
	}
	return constraints, nil
}
