// Package solver is the service that keeps runs and their results. It reads items and answers from an oracle.
//
// What a run should do is written to the store, and whichever process holds the run's lock makes it so. One process
// on SQLite and many replicas on PostgreSQL therefore work in the same way.
package solver

import (
	"cmp"
	"context"
	"hash/maphash"
	"log/slog"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/solver/review"
	"github.com/akin/akin/services/solver/store"
)

// DefaultMaxRuns is the default of Config.MaxRuns.
const DefaultMaxRuns = 128

// Config sets a service up.
type Config struct {
	// DB keeps the runs. With none they last as long as the service.
	DB *database.DB
	// Oracle has the runs' items and answers. Only Fit and Plan work without one.
	Oracle oraclev1.OracleServiceClient
	// Adopt makes the service a replica: it takes over the runs whose process has gone, and passes requests on to
	// whichever process holds a run. Otherwise it drives only the runs that it is asked to, and refuses a held one.
	Adopt bool
	// MaxRuns bounds the runs, fits and plans under way at once. Each holds its items and answers in memory.
	MaxRuns int
	// Review configures the review page.
	Review review.Config
	// Logger gets a line when a run starts or ends. Nil discards.
	Logger *slog.Logger
}

// Service implements solverv1.SolverServiceServer.
type Service struct {
	solverv1.UnimplementedSolverServiceServer
	config Config
	// life ends with Close, and workers counts the goroutines that must end before it returns.
	life    context.Context
	end     context.CancelFunc
	workers sync.WaitGroup
	slots   *semaphore.Weighted
	stored  *store.Store
	edits   *editService

	// gates order the starts and ends of each run within this process. A hash of its name picks the gate.
	gates    [64]sync.Mutex
	gateSeed maphash.Seed

	mu   sync.Mutex
	held map[string]*holding
	// unsaved has the runs that failed while the store could not be written.
	unsaved map[string]*store.Record
	// ephemeral says when each run that lives in memory was last asked about.
	ephemeral map[string]time.Time
	memoryDB  *database.DB
	memory    *store.Store
}

// New returns a service, which the caller must close.
func New(ctx context.Context, config Config) (*Service, error) {
	config.MaxRuns = cmp.Or(config.MaxRuns, DefaultMaxRuns)
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	s := &Service{
		config: config, slots: semaphore.NewWeighted(int64(config.MaxRuns)), gateSeed: maphash.MakeSeed(),
		held: map[string]*holding{}, unsaved: map[string]*store.Record{}, ephemeral: map[string]time.Time{},
	}
	s.edits = &editService{service: s}
	if config.DB != nil {
		var err error
		if s.stored, err = store.Open(ctx, config.DB); err != nil {
			return nil, err
		}
	}
	s.life, s.end = context.WithCancel(context.WithoutCancel(ctx))
	s.workers.Go(s.sweep)
	return s, nil
}

// Register serves the service as gRPC and JSON, and each run's results page at /runs/NAME/.
func (s *Service) Register(server *rpc.Server) error {
	solverv1.RegisterSolverServiceServer(server, s)
	server.Handle("/runs/{run}/", s.livePage())
	server.Handle(review.Pattern, review.NewHandler(s.edits, s.config.Review))
	solverv1.RegisterEditServiceServer(server, s.edits)
	return cmp.Or(server.Gateway(solverv1.RegisterSolverServiceHandler), server.Gateway(solverv1.RegisterEditServiceHandler))
}

// Close stops driving runs. They stay under way in the store, for the next process to take over.
func (s *Service) Close() {
	s.mu.Lock()
	s.end()
	s.mu.Unlock()
	s.workers.Wait()
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.memoryDB != nil {
		_ = s.memoryDB.Close() // It holds nothing that could be lost.
	}
}

func (s *Service) oracle() (oraclev1.OracleServiceClient, error) {
	if s.config.Oracle == nil {
		return nil, rpc.Conflict("this solver has no oracle, so it can only fit and plan")
	}
	return s.config.Oracle, nil
}

// enter shuts a run's gate, and returns the function that opens it.
func (s *Service) enter(run string) (leave func()) {
	gate := &s.gates[maphash.String(s.gateSeed, run)%uint64(len(s.gates))]
	gate.Lock()
	return gate.Unlock
}

func (s *Service) takeSlot() error {
	if !s.slots.TryAcquire(1) {
		return rpc.Exhausted("the server has reached its limit of %d runs at once: wait for one to end, or cancel one", s.config.MaxRuns)
	}
	return nil
}

// storeOf returns the store that has a run, or would have it.
func (s *Service) storeOf(run string) (*store.Store, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if _, ok := s.ephemeral[run]; ok {
		s.ephemeral[run] = time.Now()
	} else if s.stored != nil {
		return s.stored, nil
	}
	// Opening this late spares a lone fit the cost.
	if s.memory == nil {
		db, err := database.OpenMemory(s.life)
		if err != nil {
			return nil, err
		}
		if s.memory, err = store.Open(s.life, db); err != nil {
			_ = db.Close()
			return nil, err
		}
		s.memoryDB = db
	}
	return s.memory, nil
}
