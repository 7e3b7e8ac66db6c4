package oracle

import (
	"context"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/names"
	"github.com/akin/akin/services/oracle/runstate"
	"github.com/akin/akin/services/oracle/store"
)

const (
	// idleTime is how long a run that nobody uses stays locked and indexed, in case another call follows.
	idleTime = 15 * time.Second
)

// ownedRun is a run that this process has locked.
type ownedRun struct {
	name string
	// opened is closed once the fields up to simulator are set. Run is nil if opening failed.
	opened chan struct{}
	*runstate.Run
	inMemory bool
	// claim lets other replicas find a run that lives in this one's memory.
	claim *store.Writer

	simulation atomic.Pointer[simulators]
	// users and idle are guarded by the service's lock.
	users int
	idle  *time.Timer
}

func (h *ownedRun) isOpen() bool {
	select {
	case <-h.opened:
		return h.Run != nil
	default:
		return false
	}
}

// placement says where a run is to be created, if it does not exist.
type placement int

const (
	mustExist placement = iota
	inStore
	inMemory
)

// withRun runs work while this process holds a run. If another does, it returns a *database.LockedError.
func (s *Service) withRun(ctx context.Context, name string, place placement, work func(*ownedRun) error) error {
	if err := names.Check("run", name); err != nil {
		return err
	}
	for {
		run, first, err := s.enter(name)
		if err != nil {
			return err
		}
		if first {
			err = s.open(ctx, run, place)
			close(run.opened)
		}
		select {
		case <-run.opened:
		case <-ctx.Done():
			err = ctx.Err()
		}
		if err == nil && run.Run != nil {
			defer s.leave(run)
			return work(run)
		}
		s.leave(run)
		if err != nil {
			return err
		}
	}
}

func (s *Service) enter(name string) (run *ownedRun, first bool, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return nil, false, rpc.Unavailable("the server is shutting down")
	}
	if run = s.ownedRuns[name]; run != nil && run.isOpen() && run.Failed() {
		s.evict(run)
	}
	if s.ownedRuns[name] == nil {
		if !s.makeRoom() {
			return nil, false, rpc.Exhausted("the server has reached its limit of %d runs at once: try again later", s.config.MaxRuns)
		}
		run, first = &ownedRun{name: name, opened: make(chan struct{})}, true
		s.ownedRuns[name] = run
	}
	run.users++
	return run, first, nil
}

func (s *Service) makeRoom() bool {
	for _, run := range s.ownedRuns {
		if len(s.ownedRuns) < s.config.MaxRuns {
			break
		}
		if run.users == 0 && !run.inMemory {
			s.evict(run)
		}
	}
	return len(s.ownedRuns) < s.config.MaxRuns
}

func (s *Service) open(ctx context.Context, run *ownedRun, place placement) (err error) {
	defer func() {
		if err != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			s.evict(run)
		}
	}()
	_, err = s.stored.Head(ctx, run.name)
	missing := status.Code(err) == codes.NotFound
	if err != nil && (!missing || place == mustExist && !s.replicated()) {
		return err
	}
	home := s.stored
	if run.inMemory = missing && place == inMemory || s.stored == s.memory; run.inMemory {
		if home = s.memory; s.replicated() {
			if run.claim, err = s.stored.Lock(ctx, run.name, s.config.Advertise); err != nil {
				return err
			}
		}
	}
	writer, err := home.Lock(ctx, run.name, s.config.Advertise)
	if err != nil {
		return err
	}
	run.Run, err = runstate.Open(ctx, writer, s.runConfig)
	return err
}

func (s *Service) replicated() bool { return s.config.DB != nil && s.config.DB.Pool() != nil }

func (s *Service) leave(run *ownedRun) {
	// Exists may wait for the run's own lock, so it is not called under the service's.
	exists := run.isOpen() && run.Exists()
	s.mu.Lock()
	defer s.mu.Unlock()
	if run.users--; run.users > 0 || !run.isOpen() {
		return
	}
	switch {
	case s.closed || run.Failed() || !exists && !run.Exists():
		s.evict(run)
	case run.inMemory:
	case run.idle != nil:
		run.idle.Reset(idleTime)
	default:
		run.idle = time.AfterFunc(idleTime, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			if run.users == 0 {
				s.evict(run)
			}
		})
	}
}

// evict gives a run up. Calling it again does nothing.
func (s *Service) evict(run *ownedRun) {
	if s.ownedRuns[run.name] != run {
		return
	}
	delete(s.ownedRuns, run.name)
	if run.idle != nil {
		run.idle.Stop()
	}
	if run.Run != nil {
		run.Close()
	}
	if run.claim != nil {
		run.claim.Release()
	}
}

// find returns a run's head and its store, for reading. It takes no lock on a stored run, so any process can read one.
func (s *Service) find(ctx context.Context, name string) (*store.Store, store.Head, error) {
	if err := names.Check("run", name); err != nil {
		return nil, store.Head{}, err
	}
	s.mu.Lock()
	from := s.stored
	if run := s.ownedRuns[name]; run != nil && run.isOpen() && run.inMemory {
		from = s.memory
	}
	s.mu.Unlock()
	head, err := from.Head(ctx, name)
	if status.Code(err) == codes.NotFound && s.replicated() {
		// It may live in another replica's memory.
		if locked := s.withRun(ctx, name, mustExist, func(*ownedRun) error { return nil }); status.Code(locked) == codes.Aborted {
			err = locked
		}
	}
	return from, head, err
}
