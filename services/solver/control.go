package solver

import (
	"context"
	"crypto/rand"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/timestamppb"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/solver/driver"
	"github.com/akin/akin/services/solver/registry"
	"github.com/akin/akin/services/solver/store"
)

// CreateRun implements solverv1.SolverServiceServer.
func (s *Service) CreateRun(ctx context.Context, request *solverv1.CreateRunRequest) (*solverv1.CreateRunResponse, error) {
	if request.GetValidateOnly() {
		return &solverv1.CreateRunResponse{}, s.validate(ctx, request.GetRun(), request.GetSettings())
	}
	run, err := s.start(ctx, request.GetRun(), request.GetSettings(), request.GetEphemeral())
	return &solverv1.CreateRunResponse{Run: run}, err
}

func (s *Service) validate(ctx context.Context, name string, settings *solverv1.Settings) error {
	entry, settings, err := checked(settings)
	if err != nil {
		return err
	}
	ledger, err := s.ledger(ctx, name)
	if err != nil {
		return err
	}
	return driver.Validate(entry, settings, int(ledger.GetItems()))
}

// ResumeRun implements solverv1.SolverServiceServer.
func (s *Service) ResumeRun(ctx context.Context, request *solverv1.ResumeRunRequest) (*solverv1.ResumeRunResponse, error) {
	run, _, err := s.current(ctx, request.GetRun())
	if err != nil {
		return nil, err
	}
	settings := proto.CloneOf(run.GetSettings())
	settings.Fit, settings.UnlistedNo = false, false
	if settings.Caps != nil {
		settings.Caps.RequireOwner = false // The client that resumes need not be the one that started.
	}
	run, err = s.start(ctx, run.GetName(), settings, run.GetEphemeral())
	return &solverv1.ResumeRunResponse{Run: run}, err
}

// checked returns the settings' algorithm, and a copy of them that names it.
func checked(settings *solverv1.Settings) (registry.Entry, *solverv1.Settings, error) {
	entry, err := registry.Find(settings.GetAlgorithm())
	if err != nil {
		return entry, nil, err
	}
	named := &solverv1.Settings{Algorithm: entry.Name}
	proto.Merge(named, settings)
	return entry, named, driver.Check(entry, named)
}

func (s *Service) ledger(ctx context.Context, run string) (*oraclev1.Ledger, error) {
	oracle, err := s.oracle()
	if err != nil {
		return nil, err
	}
	response, err := oracle.GetLedger(ctx, &oraclev1.GetLedgerRequest{Run: run})
	return response.GetLedger(), err
}

func (s *Service) start(ctx context.Context, name string, settings *solverv1.Settings, ephemeral bool) (*solverv1.Run, error) {
	_, settings, err := checked(settings)
	if err != nil {
		return nil, err
	}
	ledger, err := s.ledger(ctx, name)
	if err != nil {
		return nil, err
	}
	defer s.enter(name)()
	ephemeral = s.markEphemeral(name, ephemeral || ledger.GetInMemory())
	runs, err := s.storeOf(name)
	if err != nil {
		return nil, err
	}
	if err := s.claim(ctx, runs, name); err != nil {
		return nil, err
	}
	now := timestamppb.Now()
	record := &store.Record{Ledger: ledger.GetRunId(), Request: rand.Text(), Run: &solverv1.Run{
		Name: name, State: solverv1.RunState_RUN_STATE_RUNNING, Settings: settings, Ephemeral: ephemeral,
		Progress: driver.Before("starting", ledger), CreateTime: now, UpdateTime: now,
	}}
	switch earlier, err := runs.Get(ctx, name); {
	case status.Code(err) == codes.NotFound:
	case err != nil:
		return nil, err
	case earlier.Ledger != record.Ledger:
		// The record is of another run, whose ledger has been deleted.
		if _, err := runs.Delete(ctx, name); err != nil {
			return nil, err
		}
	case earlier.Running() && !earlier.Cancel && proto.Equal(earlier.Run.GetSettings(), settings) && s.unsavedFailure(earlier) == nil:
		return earlier.Run, nil
	default:
		record.Run.CreateTime, record.Run.Summary = earlier.Run.GetCreateTime(), earlier.Run.GetSummary()
	}
	if err := runs.Start(ctx, record); err != nil {
		return nil, err
	}
	if h := s.holding(name); h != nil {
		h.record.Store(record)
		h.progress.Store(nil)
	}
	s.nudge(name)
	return record.Run, nil
}

// markEphemeral reports whether a run lives in memory. One that is under way stays where it is.
func (s *Service) markEphemeral(name string, wanted bool) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.held[name] == nil {
		if delete(s.ephemeral, name); wanted {
			s.ephemeral[name] = time.Now()
		}
	}
	_, ephemeral := s.ephemeral[name]
	return ephemeral
}

// claim makes sure that some process will act on what the caller, inside the run's gate, writes to its record.
func (s *Service) claim(ctx context.Context, runs *store.Store, name string) error {
	// A process that only lists runs holds a lock for an instant.
	const tries, pause = 5, 50 * time.Millisecond
	for range tries {
		err := s.hold(ctx, runs, name)
		if status.Code(err) != codes.Aborted {
			return err
		}
		if s.config.Adopt {
			return nil
		}
		time.Sleep(pause)
	}
	return rpc.Errorf(codes.Aborted, "run %q is in use by another process: stop that one, or reach it with --server", name)
}

// CancelRun implements solverv1.SolverServiceServer.
func (s *Service) CancelRun(ctx context.Context, request *solverv1.CancelRunRequest) (*solverv1.CancelRunResponse, error) {
	if err := s.cancel(ctx, request.GetRun()); err != nil {
		return nil, err
	}
	run, err := s.follow(ctx, request.GetRun(), func(*solverv1.Run) error { return nil })
	return &solverv1.CancelRunResponse{Run: run}, err
}

func (s *Service) cancel(ctx context.Context, name string) error {
	defer s.enter(name)()
	runs, err := s.storeOf(name)
	if err != nil {
		return err
	}
	if record, err := runs.Get(ctx, name); err != nil || !record.Running() {
		return err
	}
	if _, err := s.oracle(); err != nil {
		return err
	}
	// An interrupted run needs a holder, to work out its result so far. If none can be had now, the mark will keep.
	if err := s.hold(ctx, runs, name); err != nil && status.Code(err) != codes.Aborted && status.Code(err) != codes.ResourceExhausted {
		return err
	}
	defer s.nudge(name)
	return runs.Cancel(ctx, name)
}
