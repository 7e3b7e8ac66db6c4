// Package bench is the service that runs experiments: it queues their trials, stores the outcomes and writes reports.
package bench

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"runtime"
	"sync"

	"github.com/prometheus/client_golang/prometheus"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/client"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/bench/trial"
)

// Config is what the service needs.
type Config struct {
	// DB keeps experiments and trials. On PostgreSQL every service that shares it takes trials from one queue.
	DB *database.DB
	// Oracle must reach the same replica as Solver does, since a trial's ledger lives in that replica's memory.
	Oracle oraclev1.OracleServiceClient
	Solver solverv1.SolverServiceClient
	// Workers is how many trials run at once: one a core if 0.
	Workers int
	// Adopt resumes every unfinished experiment at the start. Without it no trial runs until one is created here.
	Adopt bool
	// Logger may be nil.
	Logger *slog.Logger
}

// Service implements benchv1.BenchServiceServer.
type Service struct {
	benchv1.UnimplementedBenchServiceServer
	store  *store
	queue  queue
	runner trial.Runner
	trials *prometheus.CounterVec

	startWorkers func() error
}

// New opens the service's tables.
func New(ctx context.Context, config Config) (*Service, error) {
	if config.Workers < 0 {
		return nil, rpc.Invalid("the number of workers cannot be negative")
	}
	stored, err := openStore(ctx, config.DB)
	if err != nil {
		return nil, err
	}
	s := &Service{
		store:  stored,
		runner: trial.Runner{Client: client.Client{Oracle: config.Oracle, Solver: config.Solver}},
		trials: prometheus.NewCounterVec(prometheus.CounterOpts{
			Name: "akin_bench_trials_total", Help: "Trials finished here, by outcome: exact, inexact or failed.",
		}, []string{"outcome"}),
	}
	workers := cmp.Or(config.Workers, runtime.GOMAXPROCS(0))
	logger := cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	if config.DB.Pool() == nil {
		s.queue = newLocalQueue(workers, s.work, logger)
	} else if s.queue, err = newSharedQueue(ctx, config.DB, workers, s.work, logger); err != nil {
		return nil, err
	}
	s.startWorkers = sync.OnceValue(s.queue.start)
	if config.Adopt {
		if err := s.adopt(ctx); err != nil {
			return nil, errors.Join(err, s.Close())
		}
	}
	return s, nil
}

func (s *Service) adopt(ctx context.Context) error {
	if err := s.startWorkers(); err != nil {
		return err
	}
	names, err := s.store.names(ctx)
	for _, name := range names {
		err = errors.Join(err, s.resume(ctx, name))
	}
	return err
}

// Register serves the API as gRPC and as JSON.
func (s *Service) Register(server *rpc.Server) error {
	benchv1.RegisterBenchServiceServer(server, s)
	return errors.Join(server.Metrics.Register(s.trials), server.Gateway(benchv1.RegisterBenchServiceHandler))
}

// Close interrupts the trials under way. They start again from their seeds, elsewhere or later.
func (s *Service) Close() error { return s.queue.close() }
