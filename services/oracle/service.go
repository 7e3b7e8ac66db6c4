// Package oracle is the service that stands in front of labelers. It holds each run's items and answers, hands out
// its questions, and is the only place that spends.
package oracle

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"google.golang.org/grpc"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/runstate"
	"github.com/akin/akin/services/oracle/store"
)

// DefaultMaxRuns is the default of Config.MaxRuns.
const DefaultMaxRuns = 1024

// DefaultOwnerTimeout is the default of Config.OwnerTimeout. It allows for a change of replica.
const DefaultOwnerTimeout = 10 * time.Second

// Config sets up the service.
type Config struct {
	// DB keeps the runs. With none, all of them live in memory.
	DB *database.DB
	// Labelers are the only ones that a client can have the server run, by these names.
	Labelers map[string]labeler.Labeler
	// MaxRuns bounds the runs in use at once, and those in memory. Each keeps an index of its answers.
	MaxRuns int
	// Advertise is the gRPC address at which other replicas reach this one, and Dial is how it reaches them.
	// Without it, they refuse calls that would change a run while this one holds it.
	Advertise string
	Dial      rpc.DialConfig
	// OwnerTimeout is how long a run with Caps.require_owner waits for its client to reconnect.
	OwnerTimeout time.Duration
	// Logger hears of failures that no client is waiting for. Nil discards.
	Logger *slog.Logger
}

// Service implements OracleService.
type Service struct {
	oraclev1.UnimplementedOracleServiceServer
	config         Config
	memoryDB       *database.DB
	runConfig      runstate.Config
	failureCounter *prometheus.CounterVec
	// stored is the same as memory if there is no DB.
	stored, memory *store.Store

	// self reaches this service, for the labelers that it runs itself. It starts when one first does.
	self     func() (oraclev1.OracleServiceClient, error)
	stopSelf func()

	mu        sync.Mutex
	ownedRuns map[string]*ownedRun
	peers     map[string]*grpc.ClientConn
	closed    bool
}

// New brings the tables up to date.
func New(ctx context.Context, config Config) (*Service, error) {
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	config.MaxRuns = cmp.Or(config.MaxRuns, DefaultMaxRuns)
	s := &Service{config: config, ownedRuns: map[string]*ownedRun{}, peers: map[string]*grpc.ClientConn{}, stopSelf: func() {}}
	s.self = sync.OnceValues(s.startSelf)
	s.runConfig = runstate.Config{Metrics: runstate.NewMetrics(), OwnerTimeout: cmp.Or(config.OwnerTimeout, DefaultOwnerTimeout)}
	s.failureCounter = newFailureCounter()

	var err error
	if s.memoryDB, err = database.OpenMemory(ctx); err != nil {
		return nil, err
	}
	s.memory, err = store.Open(ctx, s.memoryDB)
	if s.stored = s.memory; err == nil && config.DB != nil {
		s.stored, err = store.Open(ctx, config.DB)
	}
	if err != nil {
		return nil, errors.Join(err, s.memoryDB.Close())
	}
	return s, nil
}

// Register serves the service over gRPC and as JSON.
func (s *Service) Register(server *rpc.Server) error {
	server.Metrics.MustRegister(append(s.runConfig.Metrics.GetCollectors(), s.failureCounter)...)
	server.RegisterService(s.forwarding(), s)
	return server.Gateway(oraclev1.RegisterOracleServiceHandler)
}

func (s *Service) startSelf() (oraclev1.OracleServiceClient, error) {
	server, err := rpc.NewServer(rpc.Config{MaxStreams: 4 * s.config.MaxRuns})
	if err != nil {
		return nil, err
	}
	oraclev1.RegisterOracleServiceServer(server, s)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.stopSelf = server.Start()
	return oraclev1.NewOracleServiceClient(server.Conn()), nil
}

// Close gives up every run. Stop the server first, and close the DB afterwards.
func (s *Service) Close() {
	s.mu.Lock()
	stopSelf := s.stopSelf
	s.mu.Unlock()
	stopSelf()

	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = true
	for _, run := range s.ownedRuns {
		if run.isOpen() {
			s.evict(run)
		}
	}
	for _, peer := range s.peers {
		_ = peer.Close()
	}
	_ = s.memoryDB.Close()
}
