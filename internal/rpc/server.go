// Package rpc sets up every server and client of akin in the same way: gRPC with its middleware, JSON over HTTP,
// pages and metrics, all behind one token.
package rpc

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"
	"google.golang.org/grpc"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/reflection"
	"google.golang.org/grpc/test/bufconn"
)

const (
	// MaxMessageBytes bounds every gRPC message and HTTP request body.
	MaxMessageBytes = 32 << 20
	// DefaultMaxStreams is the default of Config.MaxStreams.
	DefaultMaxStreams = 2048

	shutdownGrace = 10 * time.Second
	pingInterval  = 20 * time.Second
	memoryBuffer  = 256 << 10
)

// Config says where a server listens and whom it admits. The zero value serves this process alone, through Conn.
type Config struct {
	// Listen is the address for gRPC, and HTTP the one for JSON, pages and metrics. Either may be empty. A bare port
	// number means loopback, and ":port" every interface.
	Listen, HTTP string
	// Token must come with every request, if set. Only loopback may be served without one.
	Token string
	// TLSCert and TLSKey name PEM files. With them, both addresses speak TLS only.
	TLSCert, TLSKey string
	// MaxStreams bounds the streams open at once over all clients, and likewise the HTTP requests. Each holds buffers
	// while its client stalls.
	MaxStreams int
	// Logger gets a line for each call: failures of the server as errors, the rest at debug level. Nil discards.
	Logger *slog.Logger
}

// Server is a grpc.ServiceRegistrar. Register services and routes, then call Serve or Start.
type Server struct {
	// Metrics is served at /metrics. Services may add to it.
	Metrics *prometheus.Registry

	config   Config
	grpc     *grpc.Server
	health   *health.Server
	routes   *routes
	conn     *grpc.ClientConn
	memory   *bufconn.Listener
	grpcPort net.Listener
	httpPort net.Listener
	closing  context.Context
	close    context.CancelFunc
}

// NewServer binds the configured addresses.
func NewServer(config Config) (*Server, error) {
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	config.MaxStreams = cmp.Or(config.MaxStreams, DefaultMaxStreams)
	s := &Server{config: config, Metrics: prometheus.NewRegistry(), health: health.NewServer()}
	if err := s.bind(); err != nil {
		return nil, err
	}
	s.memory = bufconn.Listen(memoryBuffer)
	var err error
	s.conn, err = dial("passthrough:///memory", DialConfig{Token: config.Token},
		grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return s.memory.DialContext(ctx) }))
	if err != nil {
		return nil, err
	}
	s.closing, s.close = context.WithCancel(context.Background())
	s.grpc = grpc.NewServer(append(s.middleware(),
		grpc.MaxRecvMsgSize(MaxMessageBytes),
		grpc.WaitForHandlers(true),
		grpc.KeepaliveParams(keepalive.ServerParameters{Time: pingInterval, Timeout: 3 * pingInterval}),
		grpc.KeepaliveEnforcementPolicy(keepalive.EnforcementPolicy{MinTime: pingInterval / 2}))...)
	grpc_health_v1.RegisterHealthServer(s.grpc, s.health)
	reflection.Register(s.grpc)
	s.routes = newRoutes(s)
	return s, nil
}

// RegisterService implements grpc.ServiceRegistrar.
func (s *Server) RegisterService(desc *grpc.ServiceDesc, impl any) {
	s.grpc.RegisterService(desc, impl)
	s.health.SetServingStatus(desc.ServiceName, grpc_health_v1.HealthCheckResponse_SERVING)
}

// Conn is an in-memory connection to the server, which carries its token. The server closes it.
func (s *Server) Conn() *grpc.ClientConn { return s.conn }

// Addr is the bound gRPC address, or empty.
func (s *Server) Addr() string {
	if s.grpcPort == nil {
		return ""
	}
	return s.grpcPort.Addr().String()
}

// URL is the base of the HTTP routes, such as http://127.0.0.1:7071, or empty.
func (s *Server) URL() string {
	switch {
	case s.httpPort == nil:
		return ""
	case s.config.TLSCert != "":
		return "https://" + s.httpPort.Addr().String()
	default:
		return "http://" + s.httpPort.Addr().String()
	}
}

// Serve runs until ctx ends. It then lets unary calls finish, and ends streams with Unavailable, so that their
// clients reconnect.
func (s *Server) Serve(ctx context.Context) error {
	web := &http.Server{
		Handler:           s.routes,
		ReadHeaderTimeout: 10 * time.Second,
		IdleTimeout:       2 * time.Minute,
		ErrorLog:          slog.NewLogLogger(s.config.Logger.Handler(), slog.LevelWarn),
	}
	group, ctx := errgroup.WithContext(ctx)
	serve := func(serve func(net.Listener) error, port net.Listener) {
		if port == nil {
			return
		}
		group.Go(func() error {
			if err := serve(port); !errors.Is(err, http.ErrServerClosed) && !errors.Is(err, grpc.ErrServerStopped) {
				return err
			}
			return nil
		})
	}
	serve(s.grpc.Serve, s.memory)
	serve(s.grpc.Serve, s.grpcPort)
	serve(web.Serve, s.httpPort)
	<-ctx.Done()
	s.shutdown(web)
	return group.Wait()
}

// Start serves in the background. The function that it returns shuts the server down and waits for that.
func (s *Server) Start() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan struct{})
	go func() {
		defer close(done)
		if err := s.Serve(ctx); err != nil {
			s.config.Logger.Error("serving failed", "error", err)
		}
	}()
	return func() { cancel(); <-done }
}

func (s *Server) shutdown(web *http.Server) {
	s.health.Shutdown()
	s.close()
	grace, cancel := context.WithTimeout(context.Background(), shutdownGrace)
	defer cancel()
	if web.Shutdown(grace) != nil {
		_ = web.Close()
	}
	defer context.AfterFunc(grace, s.grpc.Stop)()
	s.grpc.GracefulStop()
	_ = s.conn.Close()
}

func (s *Server) bind() (err error) {
	var certificates []tls.Certificate
	if s.config.TLSCert != "" || s.config.TLSKey != "" {
		certificate, err := tls.LoadX509KeyPair(s.config.TLSCert, s.config.TLSKey)
		if err != nil {
			return Invalid("TLS needs a certificate and its key, as PEM files: %w", err)
		}
		certificates = append(certificates, certificate)
	}
	if s.grpcPort, err = listen(s.config.Listen, s.config.Token, certificates, "h2"); err != nil {
		return err
	}
	s.httpPort, err = listen(s.config.HTTP, s.config.Token, certificates, "http/1.1")
	if err != nil && s.grpcPort != nil {
		_ = s.grpcPort.Close()
	}
	return err
}

func listen(address, token string, certificates []tls.Certificate, protocol string) (net.Listener, error) {
	if address == "" {
		return nil, nil
	}
	if _, _, err := net.SplitHostPort(address); err != nil {
		address = net.JoinHostPort("127.0.0.1", address)
	}
	resolved, err := net.ResolveTCPAddr("tcp", address)
	if err != nil {
		return nil, Invalid("%w: give the address to listen on as HOST:PORT", err)
	}
	if token == "" && !resolved.IP.IsLoopback() {
		return nil, Invalid("other machines could reach %s: set a token (AKIN_TOKEN), or listen on 127.0.0.1", address)
	}
	port, err := net.ListenTCP("tcp", resolved)
	if err != nil {
		return nil, fmt.Errorf("%w: choose another address", err)
	}
	if certificates == nil {
		return port, nil
	}
	return tls.NewListener(port, &tls.Config{Certificates: certificates, NextProtos: []string{protocol}}), nil
}
