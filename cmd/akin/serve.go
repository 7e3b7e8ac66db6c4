package main

import (
	"context"
	"log/slog"
	"net"
	"os"

	"github.com/spf13/cobra"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/client"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/bench"
	"github.com/akin/akin/services/oracle"
	"github.com/akin/akin/services/solver"
)

const (
	defaultListen = "127.0.0.1:7070"
	defaultHTTP   = "127.0.0.1:7071"
)

type serveCommand struct {
	dialFlags
	config   rpc.Config
	labelers offeredLabelers

	data, oracle, solver, advertise, logLevel string
	maxRuns, workers                          int
	isPrivate                                 bool
}

// flagOwners names the service to which a flag belongs, for those that are not common to all.
var flagOwners = map[string]string{
	"labeler": "oracle", "price": "oracle", "images": "oracle", "labeler-timeout": "oracle", "advertise": "oracle",
	"oracle": "solver", "max-runs": "solver", "solver": "bench", "workers": "bench",
}

func newServeCommand() *cobra.Command {
	c := &serveCommand{}
	cmd := &cobra.Command{
		Use:   "serve [oracle|solver|bench]",
		Short: "Serve one service, or all three in one process",
		Long: `Serve one service, or all three in one process, over gRPC and as JSON over HTTP.

Anywhere but on loopback a token is required, from $AKIN_TOKEN or --token-file. A client can never make the server
run a command, open a path or call a URL: it picks a labeler that --labeler names here, or answers by itself.`,
		Example: `  akin serve
  akin serve --labeler judge=llm:gpt-4.1-mini --price 0.4,1.6
  akin serve oracle --listen 7080 --http ""
  akin serve solver --oracle 127.0.0.1:7080`,
		ValidArgs: []string{"oracle", "solver", "bench"},
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			only := ""
			if len(args) > 0 {
				only = args[0]
			}
			return c.run(cmd, only)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&c.config.Listen, "listen", defaultListen, "the `ADDR` for gRPC")
	flags.StringVar(&c.config.HTTP, "http", defaultHTTP, "the `ADDR` for JSON, pages and metrics, or \"\" for none")
	registerData(flags, &c.data)
	c.register(flags)
	flags.StringVar(&c.config.TLSCert, "tls-cert", "", "serve TLS only, with the certificate in this PEM `FILE`")
	flags.StringVar(&c.config.TLSKey, "tls-key", "", "the PEM `FILE` of that certificate's key")
	flags.BoolVar(&c.isPrivate, "private", false, "never take over the runs and trials of other processes, and advertise no address to replicas")
	flags.IntVar(&c.config.MaxStreams, "max-streams", rpc.DefaultMaxStreams, "the most streams open at once")
	flags.StringVar(&c.logLevel, "log-level", "info", "the `LEVEL` of the log: debug, info, warn or error")
	c.labelers.register(flags)
	flags.StringVar(&c.advertise, "advertise", "", "oracle: the `ADDR` at which its replicas reach this one (default: from --listen)")
	flags.StringVar(&c.oracle, "oracle", "", "solver: the oracle's `ADDR`, or its replicas' with commas between")
	flags.IntVar(&c.maxRuns, "max-runs", solver.DefaultMaxRuns, "solver: the most runs under way at once")
	flags.StringVar(&c.solver, "solver", "", "bench: the solver's `ADDR`, or its replicas' with commas between")
	flags.IntVar(&c.workers, "workers", 0, "bench: the trials at once (default: one a core)")
	return cmd
}

func (c *serveCommand) check(cmd *cobra.Command, only string) error {
	for flag, owner := range flagOwners {
		needsOwnProcess := flag == "oracle" || flag == "solver"
		if cmd.Flags().Changed(flag) && only != owner && (only != "" || needsOwnProcess) {
			return usagef("--%s belongs to akin serve %s", flag, owner)
		}
	}
	switch {
	case only == "solver" && c.oracle == "":
		return usagef("akin serve solver needs --oracle ADDR")
	case only == "bench" && c.solver == "":
		return usagef("akin serve bench needs --solver ADDR")
	}
	var level slog.Level
	if err := level.UnmarshalText([]byte(c.logLevel)); err != nil {
		return usagef("--log-level must be debug, info, warn or error, not %q", c.logLevel)
	}
	c.config.Logger = slog.New(slog.NewTextHandler(cmd.ErrOrStderr(), &slog.HandlerOptions{Level: level}))
	var err error
	c.config.Token, err = c.token()
	return err
}

func (c *serveCommand) run(cmd *cobra.Command, only string) error {
	if err := c.check(cmd, only); err != nil {
		return err
	}
	ctx := context.WithoutCancel(cmd.Context())
	serveOracle := func(s *services) error {
		labelers, err := c.labelers.build(cmd, s.server, c.config.Token)
		if err != nil {
			return err
		}
		dial := c.dialFlags.config
		dial.Token = c.config.Token
		return withOracle(ctx, oracle.Config{Labelers: labelers, Advertise: c.advertised(s.server), Dial: dial})(s)
	}
	serveSolver := withSolver(ctx, solver.Config{Adopt: !c.isPrivate, MaxRuns: c.maxRuns, Review: newReviewConfig(&c.labelers.images)})
	serveBench := withBench(ctx, bench.Config{Adopt: !c.isPrivate, Workers: c.workers})
	steps := map[string][]func(*services) error{
		"":       {serveOracle, serveSolver, serveBench},
		"oracle": {serveOracle},
		"solver": {c.reach(c.oracle), forwardOracle, serveSolver},
		"bench":  {c.reach(c.solver), serveBench},
	}[only]
	s, err := startServices(cmd.Context(), c.config, dataLocation(c.data), steps...)
	if err != nil {
		return err
	}
	defer s.close()
	s.logger.Info("serving", "grpc", s.server.Addr(), "http", s.server.URL(), "data", s.db.String(), "version", buildVersion())
	<-cmd.Context().Done()
	s.logger.Info("stopping")
	return nil
}

// reach has the later steps use the server at an address.
func (c *serveCommand) reach(address string) func(*services) error {
	return func(s *services) error {
		conn, err := c.dial(address)
		if err != nil {
			return err
		}
		s.onClose(func() { _ = conn.Close() })
		s.conn, s.Client = conn, client.New(conn)
		return nil
	}
}

// forwardOracle lets the clients of a lone solver do with one address.
func forwardOracle(s *services) error {
	s.server.Forward(&oraclev1.OracleService_ServiceDesc, s.conn)
	return s.server.Gateway(oraclev1.RegisterOracleServiceHandler)
}

// advertised gives the host's name in place of an address that means every interface.
func (c *serveCommand) advertised(server *rpc.Server) string {
	if c.advertise != "" || c.isPrivate {
		return c.advertise
	}
	host, port, _ := net.SplitHostPort(server.Addr())
	if name, err := os.Hostname(); err == nil && net.ParseIP(host).IsUnspecified() {
		return net.JoinHostPort(name, port)
	}
	return server.Addr()
}
