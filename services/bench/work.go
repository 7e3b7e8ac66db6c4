package bench

import (
	"context"
	"fmt"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	"github.com/akin/akin/services/bench/grid"
)

// maxDeaths keeps a trial that kills its worker, as by using up the memory, from killing every worker in turn.
const maxDeaths = 3

// job is a trial in a queue.
type job struct {
	Experiment string        `json:"experiment"`
	Revision   string        `json:"revision"`
	Timeout    time.Duration `json:"timeout"`
	grid.Task
}

// worker does a job, of which so many earlier attempts ended with their process. An error is not the trial's own
// failure, which is an outcome, but means that no outcome could be had or kept.
type worker func(ctx context.Context, j job, deaths int) error

// queue hands jobs to a worker, each at least once.
type queue interface {
	start() error
	// add leaves out the jobs that are waiting or under way already.
	add(ctx context.Context, jobs []job) error
	// fault returns, once, the error for which the queue dropped one of an experiment's jobs.
	fault(experiment string) error
	close() error
}

// work is safe to repeat at any point: a trial is a function of its seed, and only its first outcome is kept.
func (s *Service) work(ctx context.Context, j job, deaths int) error {
	e, err := s.store.get(ctx, j.Experiment)
	if status.Code(err) == codes.NotFound || err == nil && e.revision != j.Revision {
		return nil
	} else if err != nil {
		return err
	}
	cell := e.Cell(j.Cell)
	if cell == nil {
		return fmt.Errorf("experiment %q was queued by another version of akin", j.Experiment)
	}
	setup, key := cell.At(j.Value)
	finished, err := s.store.hasTrial(ctx, j.Experiment, key, j.Seed)
	if err != nil {
		return err
	}
	if !finished {
		outcome := &benchv1.Trial{Seed: j.Seed, Error: fmt.Sprintf("%d workers died while they ran this trial", deaths)}
		if deaths < maxDeaths {
			if outcome, err = s.runner.Run(ctx, setup, cell.Data, j.Seed, j.Timeout); err != nil {
				return err
			}
		}
		if err := s.store.addTrial(ctx, j.Experiment, key, outcome); err != nil {
			return err
		}
		s.trials.WithLabelValues(outcomeLabel(outcome)).Inc()
	}
	if cell.GetSearch() == nil {
		return nil
	}
	return s.advance(ctx, e, cell)
}

func outcomeLabel(trial *benchv1.Trial) string {
	switch {
	case trial.GetError() != "":
		return "failed"
	case grid.Exact(trial):
		return "exact"
	default:
		return "inexact"
	}
}

// resume queues every trial of an experiment that can start now.
func (s *Service) resume(ctx context.Context, name string) error {
	e, err := s.store.get(ctx, name)
	if err != nil {
		return err
	}
	return s.advance(ctx, e, e.All()...)
}

func (s *Service) advance(ctx context.Context, e *experiment, cells ...*grid.Cell) error {
	var jobs []job
	err := s.store.withTrials(ctx, e.GetName(), outcomesOnly, func(stored grid.Stored) {
		jobs = nil
		for _, cell := range cells {
			for _, task := range cell.Course(stored).Next {
				jobs = append(jobs, job{e.GetName(), e.revision, e.TrialTimeout(), task})
			}
		}
	})
	if err != nil {
		return err
	}
	return s.queue.add(ctx, jobs)
}
