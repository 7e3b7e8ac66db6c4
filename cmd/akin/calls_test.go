//go:build slow && linux

package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/sys/unix"
	"google.golang.org/grpc"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
)

// stopwatch notes the CPU time that a server spends on each call, which other work on the machine barely changes.
type stopwatch struct {
	desk
	*remoteRun
	ctx   context.Context
	bench benchv1.BenchServiceClient
	clock int32
	times map[string]time.Duration
}

func newStopwatch(t *testing.T, items int) *stopwatch {
	d := desk{t, t.TempDir()}
	server, address := d.serveAll()
	conn := d.dial(address)
	return &stopwatch{
		desk: d, remoteRun: newRemoteRun(conn, conn, "timed", items, 1), ctx: t.Context(),
		bench: benchv1.NewBenchServiceClient(conn), times: map[string]time.Duration{},
		clock: int32(^server.Pid()<<3 | 2), // What clock_getcpuclockid returns.
	}
}

func (s *stopwatch) now() time.Duration {
	var now unix.Timespec
	s.must(unix.ClockGettime(s.clock, &now))
	return time.Duration(now.Nano())
}

// once times a call, and keeps the least of its times.
func (s *stopwatch) once(name string, call func() error) {
	s.Helper()
	start := s.now()
	if err := call(); err != nil {
		s.Fatalf("%s: %v", name, err)
	}
	if took := s.now() - start; s.times[name] == 0 || took < s.times[name] {
		s.times[name] = took
	}
}

// thrice is for calls that can be repeated.
func (s *stopwatch) thrice(name string, call func() error) {
	s.Helper()
	for range 3 {
		s.once(name, call)
	}
}

func unary[Q, R any](s *stopwatch, method func(context.Context, *Q, ...grpc.CallOption) (*R, error), request *Q) func() error {
	return func() error {
		_, err := method(s.ctx, request)
		return err
	}
}

func drained[Q, R any](
	s *stopwatch, method func(context.Context, *Q, ...grpc.CallOption) (grpc.ServerStreamingClient[R], error), request *Q,
) func() error {
	return func() error {
		stream, err := method(s.ctx, request)
		if err != nil {
			return err
		}
		return rpc.Each(stream, func(*R) error { return nil })
	}
}

// until reads a stream up to the message that done accepts.
func until[R any](stream rpc.Receiver[R], done func(*R) bool) error {
	for {
		message, err := stream.Recv()
		if err != nil || done(message) {
			return err
		}
	}
}

// finish closes a stream's sending side and reads the rest.
func finish[Q, R any](stream grpc.BidiStreamingClient[Q, R]) error {
	_ = stream.CloseSend() // It never fails.
	if err := until(stream, func(*R) bool { return false }); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

func TestEveryCallAtAHundredTimesTheSize(t *testing.T) {
	small, large := newStopwatch(t, 1000), newStopwatch(t, 100_000)
	for _, s := range []*stopwatch{small, large} {
		s.timeOracle()
		s.timeSolver()
		s.timeBench()
	}
	var rows strings.Builder
	for _, service := range []grpc.ServiceDesc{
		oraclev1.OracleService_ServiceDesc, solverv1.SolverService_ServiceDesc, benchv1.BenchService_ServiceDesc,
	} {
		names, prefix := map[string]bool{}, strings.Split(service.ServiceName, ".")[1]+" "
		for _, method := range service.Methods {
			names[prefix+method.MethodName] = true
		}
		for _, stream := range service.Streams {
			names[prefix+stream.StreamName] = true
		}
		for _, name := range slices.Sorted(maps.Keys(names)) {
			a, b := small.times[name].Seconds(), large.times[name].Seconds()
			if a == 0 || b == 0 {
				t.Errorf("%s was not timed", name)
			}
			fmt.Fprintf(&rows, "| %s | %.1f | %.1f | %.0f |\n", name, 1000*a, 1000*b, b/a)
		}
	}
	t.Logf("milliseconds of the server's CPU time, small and large, and their ratio:\n%s", &rows)
}

// timeBench runs an experiment of one small trial for each thousand items.
func (s *stopwatch) timeBench() {
	const name = "timed"
	truth := &benchv1.Truth{Model: &benchv1.Truth_Planted{Planted: &benchv1.Planted{Sizes: []int32{20, 20}}}}
	cell := &benchv1.Cell{Seeds: int32(len(s.truth) / 1000), Setup: &benchv1.Setup{
		Truth: truth, Settings: &solverv1.Settings{Algorithm: "disjoint"},
	}}
	experiment := &benchv1.Experiment{Name: name, Panels: []*benchv1.Panel{{Title: name, Cells: []*benchv1.Cell{cell}}}}
	s.once("bench CreateExperiment", unary(s, s.bench.CreateExperiment, &benchv1.CreateExperimentRequest{Experiment: experiment}))
	s.once("bench WatchExperiment", drained(s, s.bench.WatchExperiment, &benchv1.WatchExperimentRequest{Name: name}))
	s.thrice("bench ListExperiments", unary(s, s.bench.ListExperiments, &benchv1.ListExperimentsRequest{}))
	s.thrice("bench ExportReport", drained(s, s.bench.ExportReport, &benchv1.ExportReportRequest{Name: name}))
	s.once("bench DeleteExperiment", unary(s, s.bench.DeleteExperiment, &benchv1.DeleteExperimentRequest{Name: name}))
}
