package rpc_test

import (
	"bytes"
	"context"
	"crypto/x509"
	"encoding/pem"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// echo fails GetRun in the way that the run's name asks for, and returns each Solve message's run as a phase.
type echo struct {
	solverv1.UnimplementedSolverServiceServer
	name string
}

func (e echo) GetRun(_ context.Context, request *solverv1.GetRunRequest) (*solverv1.GetRunResponse, error) {
	switch request.GetRun() {
	case "panic":
		panic("boom")
	case "wrapped":
		return nil, fmt.Errorf("reading: %w", rpc.NotFound("no such run"))
	case "plain":
		return nil, errors.New("disk on fire")
	case "cancelled":
		return nil, fmt.Errorf("waiting: %w", context.Canceled)
	}
	return &solverv1.GetRunResponse{Run: &solverv1.Run{Name: e.name}}, nil
}

func (echo) Solve(stream solverv1.SolverService_SolveServer) error {
	return rpc.Each(stream, func(request *solverv1.SolveRequest) error {
		return stream.Send(&solverv1.SolveResponse{Progress: &solverv1.Progress{Phase: request.GetRun()}})
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func serve(t *testing.T, config rpc.Config, name string, more ...func(*rpc.Server)) (*rpc.Server, func()) {
	t.Helper()
	server := must(rpc.NewServer(config))
	solverv1.RegisterSolverServiceServer(server, echo{name: name})
	if err := server.Gateway(solverv1.RegisterSolverServiceHandler); err != nil {
		t.Fatal(err)
	}
	for _, add := range more {
		add(server)
	}
	stop := server.Start()
	t.Cleanup(stop)
	return server, stop
}

func dial(t *testing.T, address string, config rpc.DialConfig) *grpc.ClientConn {
	conn := must(rpc.Dial(address, config))
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

func getRun(t *testing.T, conn *grpc.ClientConn, run string) (string, error) {
	response, err := solverv1.NewSolverServiceClient(conn).GetRun(t.Context(), &solverv1.GetRunRequest{Run: run})
	return response.GetRun().GetName(), err
}

// openStream returns a stream whose handler is known to be running, or the error that ended it.
func openStream(t *testing.T, conn *grpc.ClientConn) (solverv1.SolverService_SolveClient, error) {
	stream := must(solverv1.NewSolverServiceClient(conn).Solve(t.Context()))
	_ = stream.Send(&solverv1.SolveRequest{Run: "hello"})
	response, err := stream.Recv()
	if err == nil && response.GetProgress().GetPhase() != "hello" {
		t.Fatalf("the echo is %v", response)
	}
	return stream, err
}

func TestErrorsKeepKindAndText(t *testing.T) {
	direct, _ := serve(t, rpc.Config{}, "one")
	proxy := must(rpc.NewServer(rpc.Config{}))
	proxy.Forward(&solverv1.SolverService_ServiceDesc, direct.Conn())
	defer proxy.Start()()
	for _, conn := range []*grpc.ClientConn{direct.Conn(), proxy.Conn()} {
		for run, want := range map[string]string{
			"wrapped": "NotFound reading: no such run", "plain": "Internal disk on fire",
			"panic": "Internal internal error: boom", "cancelled": "Canceled waiting: context canceled", "fine": "OK <nil>",
		} {
			_, err := getRun(t, conn, run)
			if got := fmt.Sprintf("%v %v", status.Code(err), err); got != want {
				t.Errorf("%s: got %q, want %q", run, got, want)
			}
		}
		stream := must(openStream(t, conn))
		_ = stream.CloseSend()
		if _, err := stream.Recv(); !errors.Is(err, io.EOF) {
			t.Errorf("a closed stream ended with %v", err)
		}
	}
}

func TestOnlyLoopbackIsServedWithoutToken(t *testing.T) {
	for _, config := range []rpc.Config{{Listen: ":0"}, {Listen: "0.0.0.0:0"}, {HTTP: "[::]:0"}, {Listen: "0", HTTP: ":0"}} {
		if _, err := rpc.NewServer(config); !rpc.IsUsage(err) || !strings.Contains(err.Error(), "token") {
			t.Errorf("%+v: got %v, want a refusal that asks for a token", config, err)
		}
	}
	if server, _ := serve(t, rpc.Config{Listen: "0"}, ""); !strings.HasPrefix(server.Addr(), "127.0.0.1:") {
		t.Errorf("a bare port is bound to %s", server.Addr())
	}
}

func TestLimits(t *testing.T) {
	server, _ := serve(t, rpc.Config{MaxStreams: 1}, "")
	if _, err := getRun(t, server.Conn(), strings.Repeat("x", rpc.MaxMessageBytes)); status.Code(err) != codes.ResourceExhausted {
		t.Errorf("an oversized message gave %v", err)
	}
	first := must(openStream(t, server.Conn()))
	if _, err := openStream(t, server.Conn()); status.Code(err) != codes.ResourceExhausted {
		t.Errorf("a stream past the limit gave %v", err)
	}
	_ = first.CloseSend()
	_, _ = first.Recv()
	must(openStream(t, server.Conn()))
}

func TestClientMovesToTheNextReplica(t *testing.T) {
	one, stopOne := serve(t, rpc.Config{Listen: "0"}, "one")
	two, stopTwo := serve(t, rpc.Config{Listen: "0"}, "two")
	conn := dial(t, one.Addr()+", "+two.Addr(), rpc.DialConfig{})
	stream := must(openStream(t, conn))
	chosen := must(getRun(t, conn, ""))
	map[string]func(){"one": stopOne, "two": stopTwo}[chosen]()
	if _, err := stream.Recv(); status.Code(err) != codes.Unavailable || !strings.Contains(err.Error(), "shutting down") {
		t.Errorf("an idle stream ended with %v at shutdown", err)
	}
	var name string
	err := rpc.Retry(t.Context(), func() (err error) { name, err = getRun(t, conn, ""); return err })
	if err != nil || name == chosen {
		t.Errorf("got %q, %v from the replicas", name, err)
	}
}

func TestTLS(t *testing.T) {
	// httptest has a certificate for 127.0.0.1, and a client that trusts it.
	sample := httptest.NewTLSServer(nil)
	defer sample.Close()
	write := func(kind string, der []byte) string {
		path := filepath.Join(t.TempDir(), "file.pem")
		if err := os.WriteFile(path, pem.EncodeToMemory(&pem.Block{Type: kind, Bytes: der}), 0o600); err != nil {
			t.Fatal(err)
		}
		return path
	}
	cert := write("CERTIFICATE", sample.Certificate().Raw)
	key := write("PRIVATE KEY", must(x509.MarshalPKCS8PrivateKey(sample.TLS.Certificates[0].PrivateKey)))
	server, _ := serve(t, rpc.Config{Listen: "0", HTTP: "0", TLSCert: cert, TLSKey: key}, "safe")

	if name, err := getRun(t, dial(t, server.Addr(), rpc.DialConfig{CA: cert}), ""); name != "safe" {
		t.Errorf("over TLS: %v", err)
	}
	for _, config := range []rpc.DialConfig{{}, {TLS: true}} {
		if _, err := getRun(t, dial(t, server.Addr(), config), ""); err == nil {
			t.Errorf("%+v was let in, without TLS or without trusting the certificate", config)
		}
	}
	if _, body := fetch(sample.Client(), "GET", server.URL()+"/metrics", ""); !strings.Contains(body, `grpc_method="GetRun"`) {
		t.Errorf("the metrics lack the call: %.200s", body)
	}
	if _, err := rpc.NewServer(rpc.Config{TLSCert: cert}); !rpc.IsUsage(err) {
		t.Errorf("a certificate with no key gave %v", err)
	}
}

func TestTokensStayOutOfTheLog(t *testing.T) {
	var log bytes.Buffer
	logger := slog.New(slog.NewTextHandler(&log, &slog.HandlerOptions{Level: slog.LevelDebug}))
	server, stop := serve(t, rpc.Config{Listen: "0", Token: "secret-right", Logger: logger}, "")
	_, _ = getRun(t, dial(t, server.Addr(), rpc.DialConfig{Token: "secret-wrong"}), "")
	_, _ = getRun(t, server.Conn(), "panic")
	stop()
	if text := log.String(); strings.Contains(text, "secret-") || !strings.Contains(text, "Unauthenticated") {
		t.Errorf("the log is:\n%s", text)
	}
}

type silent chan struct{}

func (s silent) Recv() (*string, error) { <-s; return nil, io.EOF }

func TestImpatientGivesUpOnASilentClient(t *testing.T) {
	client := make(silent)
	defer close(client)
	if _, err := rpc.Impatient(client, time.Millisecond).Recv(); status.Code(err) != codes.DeadlineExceeded {
		t.Errorf("got %v", err)
	}
}

func TestBatchesAreBoundedAndComplete(t *testing.T) {
	item, sent := &solverv1.Item{Id: strings.Repeat("x", 1000)}, 0
	err := rpc.SendBatches(1000, func(int) *solverv1.Item { return item }, func(batch []*solverv1.Item) error {
		if sent += len(batch); 1000*(len(batch)-1) > rpc.BatchBytes {
			t.Errorf("a batch has %d items of 1,000 bytes", len(batch))
		}
		return nil
	})
	if err != nil || sent != 1000 {
		t.Errorf("sent %d: %v", sent, err)
	}
}
