package main

import (
	"cmp"
	"context"
	"log/slog"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/grpc"

	"github.com/akin/akin/internal/client"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle"
	"github.com/akin/akin/services/solver"
	"github.com/akin/akin/services/solver/review"
)

// services are the oracle and the solver, in this process or behind --server.
type services struct {
	client.Client
	conn *grpc.ClientConn
	// server and db are nil behind --server, and db also where nothing is stored.
	server  *rpc.Server
	db      *database.DB
	oracle  *oracle.Service
	logger  *slog.Logger
	closers []func()
}

// onClose adds a step to close, which takes them in reverse order.
func (s *services) onClose(step func()) { s.closers = append(s.closers, step) }

func (s *services) close() {
	for _, step := range slices.Backward(s.closers) {
		step()
	}
	s.closers = nil
}

// startServices starts a server in this process, with whatever the steps add to it. Nothing is stored if data is empty.
func startServices(ctx context.Context, config rpc.Config, data string, steps ...func(*services) error) (*services, error) {
	server, err := rpc.NewServer(config)
	if err != nil {
		return nil, err
	}
	s := &services{server: server, conn: server.Conn(), Client: client.New(server.Conn()), logger: config.Logger}
	if data != "" {
		if s.db, err = database.Open(ctx, data); err == nil {
			s.onClose(func() { _ = s.db.Close() })
		}
	}
	// The solver and the bench stop before the server, since they reach other services through it.
	stopServer := func() {}
	s.onClose(func() {
		stopServer()
		if s.oracle != nil {
			s.oracle.Close()
		}
	})
	for _, step := range steps {
		if err == nil {
			err = step(s)
		}
	}
	stopServer = server.Start()
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func withOracle(ctx context.Context, config oracle.Config) func(*services) error {
	return func(s *services) error {
		config.DB, config.Logger = s.db, s.logger
		service, err := oracle.New(ctx, config)
		if err != nil {
			return err
		}
		s.oracle = service
		return service.Register(s.server)
	}
}

func withSolver(ctx context.Context, config solver.Config) func(*services) error {
	return func(s *services) error {
		config.DB, config.Oracle, config.Logger = s.db, s.Oracle, s.logger
		service, err := solver.New(ctx, config)
		if err != nil {
			return err
		}
		s.onClose(service.Close)
		return service.Register(s.server)
	}
}

// dialFlags say how to reach a server.
type dialFlags struct {
	tokenFile string
	config    rpc.DialConfig
}

func (f *dialFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.tokenFile, "token-file", "", "the `FILE` that holds the server's token (default: $AKIN_TOKEN)")
	flags.BoolVar(&f.config.TLS, "tls", false, "reach servers over TLS")
	flags.StringVar(&f.config.CA, "tls-ca", "", "reach servers over TLS, trusting the authorities in this PEM `FILE`")
}

// token never comes from a flag, which other users of the machine could read.
func (f *dialFlags) token() (string, error) {
	if f.tokenFile == "" {
		return os.Getenv("AKIN_TOKEN"), nil
	}
	content, err := os.ReadFile(f.tokenFile)
	if err != nil {
		return "", usagef("--token-file: %w", err)
	}
	token := strings.TrimSpace(string(content))
	if token == "" {
		return "", usagef("--token-file %s is empty", f.tokenFile)
	}
	return token, nil
}

func (f *dialFlags) dial(address string) (*grpc.ClientConn, error) {
	config := f.config
	var err error
	if config.Token, err = f.token(); err != nil {
		return nil, err
	}
	return rpc.Dial(address, config)
}

// serverFlags are for a command that stores nothing.
type serverFlags struct {
	dialFlags
	address string
}

func (f *serverFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.address, "server", "", "use the running service at `ADDR` (default: all services in this process)")
	f.dialFlags.register(flags)
}

func (f *serverFlags) connect() (*services, error) {
	conn, err := f.dial(f.address)
	if err != nil {
		return nil, err
	}
	return &services{Client: client.New(conn), conn: conn, closers: []func(){func() { _ = conn.Close() }}}, nil
}

// openSolver gives a solver that needs no oracle and no store.
func (f *serverFlags) openSolver(cmd *cobra.Command) (*services, error) {
	if f.address != "" {
		return f.connect()
	}
	ctx := context.WithoutCancel(cmd.Context())
	return startServices(ctx, rpc.Config{}, "", withSolver(ctx, solver.Config{}))
}

// storeFlags say where runs are kept.
type storeFlags struct {
	serverFlags
	data string
	// inMemory keeps nothing.
	inMemory bool
	// local is how the services in this process are served, beyond this process.
	local rpc.Config
	// review configures their review page.
	review review.Config
}

func (f *storeFlags) register(flags *pflag.FlagSet) {
	registerData(flags, &f.data)
	f.serverFlags.register(flags)
}

func registerData(flags *pflag.FlagSet, data *string) {
	flags.StringVar(data, "data", "", "where runs are kept, `DIR|URL`: a folder or postgres://... (default: $AKIN_DATA, or .akin)")
}

func dataLocation(flag string) string { return cmp.Or(flag, os.Getenv("AKIN_DATA"), ".akin") }

// open gives an oracle and a solver. If they are in this process, it adds what the steps add. They outlast a Ctrl-C,
// so that the result so far can still be had.
func (f *storeFlags) open(cmd *cobra.Command, steps ...func(*services) error) (*services, error) {
	if f.address != "" {
		if f.data != "" {
			return nil, usagef("give --data or --server, not both: a server keeps its own runs")
		}
		return f.connect()
	}
	data := dataLocation(f.data)
	if f.inMemory {
		data = ""
	}
	ctx := context.WithoutCancel(cmd.Context())
	core := []func(*services) error{withOracle(ctx, oracle.Config{}), withSolver(ctx, solver.Config{Review: f.review})}
	return startServices(cmd.Context(), f.local, data, append(core, steps...)...)
}
