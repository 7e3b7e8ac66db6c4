package solver

import (
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
)

const (
	sweepPause = time.Second
	// ephemeralLife is how long an ephemeral run outlasts the last request for it, since its client may have died.
	ephemeralLife = 10 * time.Minute
)

func (s *Service) sweep() {
	for ticks := time.Tick(sweepPause); ; {
		select {
		case <-ticks:
			s.adoptOrphans()
			s.dropForgotten(time.Now().Add(-ephemeralLife))
		case <-s.life.Done():
			return
		}
	}
}

func (s *Service) adoptOrphans() {
	if !s.config.Adopt || s.stored == nil || s.config.Oracle == nil {
		return
	}
	records, err := s.stored.Running(s.life)
	s.warn("cannot look for runs to take over", "", err)
	for _, record := range records {
		name := record.Run.GetName()
		if s.unsavedFailure(record) != nil {
			continue
		}
		leave := s.enter(name)
		err := s.hold(s.life, s.stored, name)
		leave()
		if code := status.Code(err); code != codes.Aborted && code != codes.ResourceExhausted {
			s.warn("cannot take over", name, err)
		}
	}
}

// dropForgotten deletes the ephemeral runs that have ended, and that nobody has asked about since the given time.
func (s *Service) dropForgotten(since time.Time) {
	var forgotten []string
	s.mu.Lock()
	for name, asked := range s.ephemeral {
		if asked.Before(since) && s.held[name] == nil {
			forgotten = append(forgotten, name)
		}
	}
	s.mu.Unlock()
	for _, name := range forgotten {
		var err error
		if ledger, _ := s.ledger(s.life, name); ledger.GetInMemory() {
			_, err = s.DeleteRun(s.life, &solverv1.DeleteRunRequest{Run: name, DeleteAnswers: true})
		} else {
			_, err = s.forget(s.life, name)
		}
		s.warn("cannot drop a forgotten run", name, err)
	}
}

func (s *Service) warn(message, run string, err error) {
	if err != nil && s.life.Err() == nil {
		s.config.Logger.Warn(message, "run", run, "error", err)
	}
}
