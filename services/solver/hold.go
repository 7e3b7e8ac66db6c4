package solver

import (
	"context"
	"sync/atomic"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/solver/store"
)

// holding is this process's hold on a run. It lasts while the run's record says that it is running.
type holding struct {
	name  string
	store *store.Store
	lock  *store.Lock
	// nudge says that the record has changed, and done is closed when the hold ends.
	nudge chan struct{}
	done  chan struct{}

	record   atomic.Pointer[store.Record]
	progress atomic.Pointer[solverv1.Progress]
}

// now is the record with the latest progress, or nil if none has been read yet.
func (h *holding) now() *store.Record {
	record := h.record.Load()
	if record == nil {
		return nil
	}
	return h.withProgress(record)
}

func (h *holding) withProgress(record *store.Record) *store.Record {
	next := *record
	next.Run = proto.CloneOf(record.Run)
	if progress := h.progress.Load(); progress != nil {
		next.Run.Progress = progress
	}
	return &next
}

func (s *Service) holding(run string) *holding {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.held[run]
}

// hold makes this process follow a run's record from the moment that the caller leaves the run's gate.
// It fails as Aborted if another process does so already.
func (s *Service) hold(ctx context.Context, runs *store.Store, name string) error {
	if s.holding(name) != nil {
		return nil
	}
	if err := s.takeSlot(); err != nil {
		return err
	}
	lock, err := runs.Lock(ctx, name)
	if err != nil {
		s.slots.Release(1)
		return err
	}
	h := &holding{name: name, store: runs, lock: lock, nudge: make(chan struct{}, 1), done: make(chan struct{})}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.life.Err() != nil {
		lock.Release()
		return rpc.Unavailable("the solver is shutting down")
	}
	s.held[name] = h
	s.workers.Go(func() {
		for record := s.nextRequest(h); record != nil; record = s.nextRequest(h) {
			s.serve(h, record)
		}
	})
	return nil
}

// nudge tells the run's holder, if that is this process, to read the record again. Others poll.
func (s *Service) nudge(run string) {
	if h := s.holding(run); h != nil {
		select {
		case h.nudge <- struct{}{}:
		default:
		}
	}
}

// nextRequest returns the record if there is work to do, and otherwise ends the hold.
func (s *Service) nextRequest(h *holding) *store.Record {
	defer s.enter(h.name)()
	record, err := h.store.Get(s.life, h.name)
	if status.Code(err) != codes.NotFound {
		s.warn("cannot read the run", h.name, err)
	}
	select {
	case <-h.lock.Lost():
	default:
		if err == nil && record.Running() && s.unsavedFailure(record) == nil {
			h.record.Store(record)
			return record
		}
	}
	h.lock.Release()
	s.slots.Release(1)
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.held, h.name)
	close(h.done)
	return nil
}

// unsavedFailure returns how a request failed, if that could not be stored.
func (s *Service) unsavedFailure(record *store.Record) *store.Record {
	s.mu.Lock()
	defer s.mu.Unlock()
	if failure := s.unsaved[record.Run.GetName()]; failure != nil && failure.Request == record.Request {
		return failure
	}
	return nil
}

// current returns a run as it is now. If this process holds it, done is closed when that ends.
func (s *Service) current(ctx context.Context, name string) (run *solverv1.Run, done <-chan struct{}, err error) {
	runs, err := s.storeOf(name)
	if err != nil {
		return nil, nil, err
	}
	if h := s.holding(name); h != nil {
		if record := h.now(); record != nil {
			return record.Run, h.done, nil
		}
	}
	record, err := runs.Get(ctx, name)
	if err != nil {
		return nil, nil, err
	}
	if failure := s.unsavedFailure(record); failure != nil {
		return failure.Run, nil, nil
	}
	if record.Running() && !s.config.Adopt {
		run, err = s.checkOrphan(ctx, runs, record.Run)
		return run, nil, err
	}
	return record.Run, nil, nil
}

// checkOrphan marks a running run as interrupted if no process holds it.
func (s *Service) checkOrphan(ctx context.Context, runs *store.Store, run *solverv1.Run) (*solverv1.Run, error) {
	defer s.enter(run.GetName())()
	lock, err := runs.Lock(ctx, run.GetName())
	if status.Code(err) == codes.Aborted {
		return run, nil
	}
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	// It may have ended just before the lock was taken.
	record, err := runs.Get(ctx, run.GetName())
	if err != nil {
		return nil, err
	}
	if record.Running() {
		record.Run.State = solverv1.RunState_RUN_STATE_INTERRUPTED
	}
	return record.Run, nil
}
