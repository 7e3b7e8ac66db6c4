package rpc

import (
	"context"
	"net"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/health"
	"google.golang.org/grpc/health/grpc_health_v1"
	"google.golang.org/grpc/status"
	"google.golang.org/grpc/test/bufconn"
)

func TestForeignPingsSuitADefaultServer(t *testing.T) {
	for interval, expected := range map[time.Duration]codes.Code{0: codes.Unavailable, ForeignPingInterval: codes.Canceled} {
		synctest.Test(t, func(t *testing.T) {
			listener, server := bufconn.Listen(memoryBuffer), grpc.NewServer()
			grpc_health_v1.RegisterHealthServer(server, health.NewServer())
			go func() { _ = server.Serve(listener) }()
			defer server.Stop()
			conn, err := dial("passthrough:///memory", DialConfig{PingInterval: interval},
				grpc.WithContextDialer(func(ctx context.Context, _ string) (net.Conn, error) { return listener.DialContext(ctx) }))
			if err != nil {
				t.Fatal(err)
			}
			defer conn.Close()

			// The stream stays silent, as a slow labeler's does.
			ctx, cancel := context.WithCancel(t.Context())
			defer time.AfterFunc(time.Hour, cancel).Stop()
			defer cancel()
			stream, err := grpc_health_v1.NewHealthClient(conn).Watch(ctx, &grpc_health_v1.HealthCheckRequest{})
			if err == nil {
				err = Each(stream, func(*grpc_health_v1.HealthCheckResponse) error { return nil })
			}
			if status.Code(err) != expected {
				t.Errorf("with a ping interval of %v: %v", interval, err)
			}
		})
	}
}
