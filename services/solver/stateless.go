package solver

import (
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/solver/driver"
	"github.com/akin/akin/services/solver/edit"
	"github.com/akin/akin/services/solver/input"
	"github.com/akin/akin/services/solver/outcome"
	"github.com/akin/akin/services/solver/registry"
)

// uploadPatience keeps a stalled client from holding one of the server's runs.
const uploadPatience = time.Minute

const maxConstraintBytes = 256 << 20

// Fit implements solverv1.SolverServiceServer.
func (s *Service) Fit(stream solverv1.SolverService_FitServer) error {
	result, view, err := s.fit(stream)
	if err != nil {
		return err
	}
	return result.Send(view, func(page *solverv1.ResultPage) error { return stream.Send(&solverv1.FitResponse{Page: page}) })
}

func (s *Service) fit(stream solverv1.SolverService_FitServer) (result *outcome.Outcome, view outcome.View, err error) {
	if err := s.takeSlot(); err != nil {
		return nil, view, err
	}
	defer s.slots.Release(1)
	var upload fitUpload
	if err := rpc.Each(rpc.Impatient(stream, uploadPatience), upload.add); err != nil {
		return nil, view, err
	}
	items, vectors, err := upload.items.Arranged()
	if err != nil {
		return nil, view, err
	}
	series, err := upload.parseConstraints(items)
	if err == nil {
		result, err = driver.Fit(stream.Context(), upload.algorithm, upload.settings, items, vectors, &upload.answers, series)
	}
	return result, outcome.View{Items: true, Diagnostics: upload.diagnostics}, err
}

type fitUpload struct {
	algorithm       registry.Entry
	settings        *solverv1.Settings
	diagnostics     bool
	items           input.Inline
	answers         input.InlineAnswers
	constraints     []*oraclev1.Constraint
	constraintBytes int
}

func (u *fitUpload) add(request *solverv1.FitRequest) (err error) {
	if u.settings == nil {
		settings := &solverv1.Settings{Fit: true}
		proto.Merge(settings, request.GetSettings())
		if u.algorithm, u.settings, err = checked(settings); err != nil {
			return err
		}
		u.diagnostics = request.GetDiagnostics()
	}
	if err := u.items.Add(request.GetItems()); err != nil {
		return err
	}
	for _, constraint := range request.GetConstraints() {
		if u.constraintBytes += proto.Size(constraint); u.constraintBytes > maxConstraintBytes {
			return rpc.Invalid("one fit is limited to %d MiB of constraints", maxConstraintBytes>>20)
		}
		u.constraints = append(u.constraints, constraint)
	}
	return u.answers.Add(request.GetAnswers(), u.items.Len())
}

// parseConstraints finds the items that the constraints name by id.
func (u *fitUpload) parseConstraints(items *input.Items) (*edit.Series, error) {
	for _, constraint := range u.constraints {
		for _, item := range constraint.GetItems() {
			position, isFound := slices.BinarySearchFunc(items.IDs, item.GetId(), input.CompareIDs)
			if !isFound {
				return nil, rpc.Invalid("a constraint names the item %.80q, which was not sent", item.GetId())
			}
			item.Index, item.Removed = items.Indices[position], false
		}
	}
	series, err := edit.NewSeries(u.constraints)
	if err != nil {
		return nil, rpc.Invalid("%w", err)
	}
	return series, nil
}

// ListAlgorithms implements solverv1.SolverServiceServer.
func (*Service) ListAlgorithms(context.Context, *solverv1.ListAlgorithmsRequest) (*solverv1.ListAlgorithmsResponse, error) {
	return &solverv1.ListAlgorithmsResponse{Names: registry.Names()}, nil
}
