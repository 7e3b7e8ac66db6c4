package solver

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/retry"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/solver/driver"
	"github.com/akin/akin/services/solver/edit"
	"github.com/akin/akin/services/solver/outcome"
	"github.com/akin/akin/services/solver/registry"
	"github.com/akin/akin/services/solver/store"
)

// refitDelay lets a quick series of edits share one fit.
const refitDelay = 1500 * time.Millisecond

// refitScheduler keeps at most one background fit for each run.
type refitScheduler struct {
	mu    sync.Mutex
	byRun map[string]*backgroundFit
	// features lets the fits of one review share their features.
	features driver.FeatureCache
}

type backgroundFit struct {
	cancel func()
	// done is closed once err is set.
	done chan struct{}
	err  error
}

// replace cancels the run's fit, if it has one, and registers next.
func (r *refitScheduler) replace(run string, next *backgroundFit) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if previous := r.byRun[run]; previous != nil {
		previous.cancel()
	}
	if r.byRun == nil {
		r.byRun = map[string]*backgroundFit{}
	}
	r.byRun[run] = next
}

func (r *refitScheduler) remove(run string, fit *backgroundFit) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.byRun[run] == fit {
		delete(r.byRun, run)
	}
}

// get returns the run's fit, or nil.
func (r *refitScheduler) get(run string) *backgroundFit {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.byRun[run]
}

// refit starts a fit of a finished run in the background. With waits, it returns when that has ended.
func (e *editService) refit(ctx context.Context, name string, waits bool) error {
	s, delay := e.service, refitDelay
	if waits {
		delay = 0
	}
	runs, err := s.storeOf(name)
	if err != nil {
		return err
	}
	edited, err := runs.Lineage(ctx, name)
	if err != nil {
		return err
	}
	s.mu.Lock()
	if s.life.Err() != nil {
		s.mu.Unlock()
		return nil
	}
	fitCtx, cancel := context.WithCancel(s.life)
	fit := &backgroundFit{cancel: cancel, done: make(chan struct{})}
	e.refits.replace(name, fit)
	s.workers.Go(func() {
		defer cancel()
		defer close(fit.done)
		defer e.refits.remove(name, fit)
		if retry.Sleep(fitCtx, delay) != nil {
			return
		}
		// After a cancellation or a stale outcome, whatever caused it produces the next result.
		if err := s.fitStoredRun(fitCtx, runs, name, edited.Version, &e.refits.features); err != nil && fitCtx.Err() == nil && !errors.Is(err, store.ErrStaleOutcome) {
			s.warn("cannot fit the edited run", name, err)
			fit.err = fmt.Errorf("the edit is stored, but the other items could not be placed again: %w", err)
		}
	})
	s.mu.Unlock()
	if !waits {
		return nil
	}
	return fit.wait(ctx)
}

func (f *backgroundFit) wait(ctx context.Context) error {
	select {
	case <-f.done:
		return f.err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// fitStoredRun replaces the result of a finished run by a fit of its answers and constraints, if its lineage still has
// the given version. The run keeps its state and settings. A published algorithm cannot learn from constraints, so its
// result stays.
func (s *Service) fitStoredRun(ctx context.Context, runs *store.Store, name, version string, features *driver.FeatureCache) error {
	lineage, err := runs.Lineage(ctx, name)
	if err != nil || lineage.Version != version || lineage.Result == nil || lineage.Result.Algorithm != registry.Default {
		return err
	}
	record, err := runs.Get(ctx, name)
	if err != nil || record.Run.GetState() != solverv1.RunState_RUN_STATE_FINISHED {
		return err
	}
	if err := s.slots.Acquire(ctx, 1); err != nil {
		return err
	}
	defer s.slots.Release(1)
	settings := proto.CloneOf(record.Run.GetSettings())
	settings.Fit = true
	fitted, err := s.driveJob(ctx, lineage, driver.Job{
		Run: name, Settings: settings, FeatureCache: features, Asking: ctx, Report: func(*solverv1.Progress) {},
		Save: func(context.Context, *outcome.Outcome) error { return nil },
	})
	if err != nil {
		return err
	}
	if previous := lineage.Result; fitted.Stop == solverv1.Stop_STOP_UNFINISHED && previous.Stop != solverv1.Stop_STOP_MET {
		// The fit cannot know why the asking stopped.
		fitted.Stop, fitted.Result.Stop, fitted.Result.Reason = previous.Stop, previous.Result.Stop, previous.Result.Reason
	}
	if fitted, err = s.constrainOutcome(ctx, record.Run, fitted, lineage); err != nil {
		return err
	}
	series, err := s.loadSeries(ctx, name)
	if err != nil {
		return err
	}
	lineage.Result = series.PreserveClusters(lineage.Result, fitted, edit.IsPartition(settings, fitted))
	return runs.ReplaceOutcomes(ctx, name, lineage)
}

// constrainOutcome returns a copy of an algorithm's outcome that has lasting cluster ids and satisfies the run's
// constraints. lineage must have been read before the call.
func (s *Service) constrainOutcome(ctx context.Context, run *solverv1.Run, next *outcome.Outcome, lineage outcome.Lineage) (*outcome.Outcome, error) {
	inherited := *next
	inherited.Inherit(lineage)
	var series *edit.Series
	load := func() (err error) {
		series, err = s.loadSeries(ctx, run.GetName())
		return err
	}
	if !next.Final {
		// A checkpoint is also saved when the oracle has become unavailable.
		if load() != nil {
			return &inherited, nil
		}
	} else if err := rpc.Retry(ctx, load); err != nil {
		return nil, err
	}
	return series.Enforce(&inherited, edit.IsPartition(run.GetSettings(), &inherited)), nil
}
