package rpc

import (
	"context"
	"crypto/subtle"
	"errors"
	"log/slog"
	"runtime/debug"

	grpcprom "github.com/grpc-ecosystem/go-grpc-middleware/providers/prometheus"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/auth"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/logging"
	"github.com/grpc-ecosystem/go-grpc-middleware/v2/interceptors/recovery"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health/grpc_health_v1"
)

var (
	errNoToken = Errorf(codes.Unauthenticated, "the token is missing or wrong: send the server's AKIN_TOKEN as a bearer token")
	errClosing = Unavailable("the server is shutting down")
)

func (s *Server) middleware() []grpc.ServerOption {
	metrics := grpcprom.NewServerMetrics(grpcprom.WithServerHandlingTimeHistogram())
	s.Metrics.MustRegister(metrics, collectors.NewGoCollector(),
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))

	log := logging.LoggerFunc(func(ctx context.Context, level logging.Level, message string, fields ...any) {
		s.config.Logger.Log(ctx, slog.Level(level), message, fields...)
	})
	logOptions := []logging.Option{logging.WithLogOnEvents(logging.FinishCall), logging.WithLevels(logLevel)}
	onPanic := recovery.WithRecoveryHandler(func(cause any) error {
		s.config.Logger.Error("panic", "cause", cause, "stack", string(debug.Stack()))
		return Errorf(codes.Internal, "internal error: %v", cause)
	})
	return []grpc.ServerOption{
		grpc.ChainUnaryInterceptor(
			metrics.UnaryServerInterceptor(),
			logging.UnaryServerInterceptor(log, logOptions...),
			auth.UnaryServerInterceptor(s.authenticate),
			unaryStatus,
			recovery.UnaryServerInterceptor(onPanic)),
		grpc.ChainStreamInterceptor(
			metrics.StreamServerInterceptor(),
			logging.StreamServerInterceptor(log, logOptions...),
			auth.StreamServerInterceptor(s.authenticate),
			s.superviseStreams(),
			recovery.StreamServerInterceptor(onPanic)),
	}
}

func logLevel(code codes.Code) logging.Level {
	switch code {
	case codes.Internal, codes.Unknown, codes.DataLoss:
		return logging.LevelError
	case codes.Unauthenticated, codes.ResourceExhausted:
		return logging.LevelWarn
	default:
		return logging.LevelDebug
	}
}

func (s *Server) admits(token string) bool {
	return s.config.Token == "" || subtle.ConstantTimeCompare([]byte(token), []byte(s.config.Token)) == 1
}

func (s *Server) authenticate(ctx context.Context) (context.Context, error) {
	if method, _ := grpc.Method(ctx); method == grpc_health_v1.Health_Check_FullMethodName {
		return ctx, nil // A Kubernetes probe cannot send a token.
	}
	if token, _ := auth.AuthFromMD(ctx, "bearer"); !s.admits(token) {
		return nil, errNoToken
	}
	return ctx, nil
}

func unaryStatus(ctx context.Context, request any, _ *grpc.UnaryServerInfo, handler grpc.UnaryHandler) (any, error) {
	response, err := handler(ctx, request)
	return response, toStatus(err)
}

// superviseStreams bounds the open streams, and ends them when the server closes.
func (s *Server) superviseStreams() grpc.StreamServerInterceptor {
	open := semaphore.NewWeighted(int64(s.config.MaxStreams))
	return func(service any, stream grpc.ServerStream, _ *grpc.StreamServerInfo, handler grpc.StreamHandler) error {
		if !open.TryAcquire(1) {
			return Exhausted("the server has reached its limit of %d open streams: try again later", s.config.MaxStreams)
		}
		defer open.Release(1)
		ctx, cancel := context.WithCancelCause(stream.Context())
		defer cancel(nil)
		defer context.AfterFunc(s.closing, func() { cancel(errClosing) })()
		err := handler(service, &closableStream{stream, ctx})
		if errors.Is(context.Cause(ctx), errClosing) {
			return errClosing
		}
		return toStatus(err)
	}
}

// closableStream wakes a handler that waits for its client when the server closes, which gRPC does not do.
type closableStream struct {
	grpc.ServerStream
	ctx context.Context
}

func (s *closableStream) Context() context.Context { return s.ctx }

func (s *closableStream) RecvMsg(message any) error {
	if err := s.ctx.Err(); err != nil {
		return err
	}
	received := make(chan error, 1)
	go func() { received <- s.ServerStream.RecvMsg(message) }()
	select {
	case err := <-received:
		return err
	case <-s.ctx.Done():
		return s.ctx.Err()
	}
}
