package solver

import (
	"context"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/types/known/timestamppb"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/services/solver/driver"
	"github.com/akin/akin/services/solver/outcome"
	"github.com/akin/akin/services/solver/registry"
	"github.com/akin/akin/services/solver/store"
)

// pollPause is how long it may take one replica to notice what another has written.
const pollPause = 500 * time.Millisecond

const recomputedResultNote = "The stored result was damaged, so it was recomputed from the stored answers. " +
	"Cluster ids may have changed, and named clusters must be named again."

// serve drives a run for one request and stores how it ended, unless the request is overtaken first.
func (s *Service) serve(h *holding, record *store.Record) {
	s.config.Logger.Info("run started", "run", h.name, "algorithm", record.Run.GetSettings().GetAlgorithm())
	ctx, abandon := context.WithCancel(s.life)
	defer abandon()
	asking, cancel := context.WithCancel(ctx)
	defer cancel()
	if record.Cancel {
		cancel()
	}
	var monitor sync.WaitGroup
	driven := make(chan struct{})
	monitor.Go(func() { s.monitor(ctx, h, record, driven, cancel, abandon) })
	final, err := s.drive(ctx, asking, h, record)
	if status.Code(err) == codes.Canceled && ctx.Err() == nil {
		// The oracle has stopped the run, whose owner has disconnected. It ends as if the owner had cancelled it.
		cancel()
		final, err = s.drive(ctx, asking, h, record)
	}
	close(driven)
	monitor.Wait()

	if err == nil {
		err = s.save(ctx, h, record, final)
	}
	if err == nil {
		s.config.Logger.Info("run finished", "run", h.name, "questions", final.Questions, "stop", final.Stop.String())
	} else if ctx.Err() == nil && !errors.Is(err, store.ErrSuperseded) && !errors.Is(err, database.ErrLockLost) {
		s.fail(ctx, h, record, err)
	}
}

func (s *Service) drive(ctx, asking context.Context, h *holding, record *store.Record) (*outcome.Outcome, error) {
	lineage, err := h.store.Lineage(ctx, h.name)
	if err != nil {
		return nil, err
	}
	return s.driveJob(ctx, lineage, driver.Job{
		Run: h.name, Settings: record.Run.GetSettings(), Asking: asking, Report: h.progress.Store,
		Save: func(ctx context.Context, checkpoint *outcome.Outcome) error {
			return s.save(ctx, h, record, checkpoint)
		},
	})
}

// driveJob completes job from the service and the run's lineage, and drives it. A panic becomes an error.
func (s *Service) driveJob(ctx context.Context, lineage outcome.Lineage, job driver.Job) (final *outcome.Outcome, err error) {
	defer func() {
		if cause := recover(); cause != nil {
			s.config.Logger.Error("panic", "run", job.Run, "cause", cause, "stack", string(debug.Stack()))
			err = fmt.Errorf("internal error: %v", cause)
		}
	}()
	if job.Algorithm, err = registry.Find(job.Settings.GetAlgorithm()); err != nil {
		return nil, err
	}
	job.Oracle, job.Earlier, job.UserNames = s.config.Oracle, lineage.Latest(), lineage.Names
	return driver.Drive(ctx, job)
}

// save stores the run's progress, with its next outcome if there is one.
func (s *Service) save(ctx context.Context, h *holding, record *store.Record, next *outcome.Outcome) error {
	record = h.withProgress(record)
	record.Run.UpdateTime = timestamppb.Now()
	if next == nil {
		return h.lock.Save(ctx, record, nil, "")
	}
	for {
		lineage, err := h.store.Lineage(ctx, h.name)
		if err != nil {
			return err
		}
		saved, err := s.constrainOutcome(ctx, record.Run, next, lineage)
		if err != nil {
			return err
		}
		if saved.Final {
			// A reused result may carry the note from the run that recomputed it.
			saved.Result.Notes = slices.DeleteFunc(slices.Clone(saved.Result.Notes), func(note string) bool { return note == recomputedResultNote })
			if lineage.IsResultDamaged {
				saved.Result.Notes = append(saved.Result.Notes, recomputedResultNote)
			}
			record.Run.State, record.Run.Summary = solverv1.RunState_RUN_STATE_FINISHED, saved.Summary()
		}
		if err := h.lock.Save(ctx, record, saved, lineage.Version); !errors.Is(err, store.ErrStaleOutcome) {
			return err
		}
	}
}

func (s *Service) fail(ctx context.Context, h *holding, record *store.Record, cause error) {
	s.warn("run failed", h.name, cause)
	record = h.withProgress(record)
	record.Run.State, record.Run.ErrorCode = solverv1.RunState_RUN_STATE_FAILED, int32(status.Code(cause))
	record.Run.Error, _, _ = strings.Cut(strings.ToValidUTF8(cause.Error(), "?"), "\n")
	if s.save(ctx, h, record, nil) != nil {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.unsaved[h.name] = record
	}
}

// monitor follows the stored record while a run is driven, and stores the progress for other replicas to show.
func (s *Service) monitor(ctx context.Context, h *holding, record *store.Record, driven <-chan struct{}, cancel, abandon func()) {
	var shared *solverv1.Progress
	for ticks := time.Tick(pollPause); ; {
		select {
		case <-driven:
			return
		case <-h.lock.Lost():
			abandon()
			return
		case <-h.nudge:
		case <-ticks:
		}
		// The store's own faults are left for the driver to meet.
		fresh, err := h.store.Get(ctx, h.name)
		if status.Code(err) == codes.NotFound || err == nil && fresh.Request != record.Request {
			abandon()
			return
		}
		if err == nil && fresh.Cancel {
			cancel()
		}
		if progress := h.progress.Load(); s.config.Adopt && progress != shared && s.save(ctx, h, record, nil) == nil {
			shared = progress
		}
	}
}
