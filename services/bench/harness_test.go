package bench_test

import (
	"bytes"
	"context"
	"encoding/csv"
	"errors"
	"math"
	"path"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	"github.com/akin/akin/internal/client"
	"github.com/akin/akin/internal/database/databasetest"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/bench"
	"github.com/akin/akin/services/bench/spec"
	"github.com/akin/akin/services/oracle"
	"github.com/akin/akin/services/solver"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// user calls a bench about the experiment named "test".
type user struct {
	benchv1.BenchServiceClient
	t testing.TB
}

// start runs the three services in this process.
func start(t *testing.T, location string, config bench.Config) (u user, stop func()) {
	t.Helper()
	server, err := rpc.NewServer(rpc.Config{})
	check(t, err)
	clients := client.New(server.Conn())
	oracleService, err := oracle.New(t.Context(), oracle.Config{})
	check(t, err)
	solverService, err := solver.New(t.Context(), solver.Config{Oracle: clients.Oracle})
	check(t, err)
	config.DB, config.Oracle, config.Solver = databasetest.Open(t, location), clients.Oracle, clients.Solver
	benchService, err := bench.New(t.Context(), config)
	check(t, err)
	check(t, errors.Join(oracleService.Register(server), solverService.Register(server), benchService.Register(server)))
	stopServer := server.Start()
	stop = sync.OnceFunc(func() {
		err := benchService.Close()
		solverService.Close()
		oracleService.Close()
		stopServer()
		check(t, err)
	})
	t.Cleanup(stop)
	return user{benchv1.NewBenchServiceClient(server.Conn()), t}, stop
}

func (u user) tryCreate(text string) (*benchv1.Status, error) {
	u.t.Helper()
	experiment, err := spec.Read(strings.NewReader(text), "test.yaml")
	check(u.t, err)
	var created *benchv1.CreateExperimentResponse
	err = rpc.Retry(u.t.Context(), func() error {
		created, err = u.CreateExperiment(u.t.Context(), &benchv1.CreateExperimentRequest{Experiment: experiment})
		return err
	})
	return created.GetStatus(), err
}

func (u user) create(text string) *benchv1.Status {
	u.t.Helper()
	status, err := u.tryCreate(text)
	check(u.t, err)
	return status
}

// await returns once so many trials have finished, or all.
func (u user) await(finished int32) (status *benchv1.Status) {
	u.t.Helper()
	ctx, cancel := context.WithCancel(u.t.Context())
	defer cancel()
	check(u.t, rpc.Retry(ctx, func() error {
		stream, err := u.WatchExperiment(ctx, &benchv1.WatchExperimentRequest{Name: "test"})
		for err == nil && (status == nil || status.GetLeft() > 0 && status.GetFinished() < finished) {
			var event *benchv1.WatchExperimentResponse
			event, err = stream.Recv()
			status = event.GetStatus()
		}
		return err
	}))
	return status
}

const all = math.MaxInt32

// report waits for the end of the experiment.
func (u user) report() files {
	u.t.Helper()
	u.await(all)
	stream, err := u.ExportReport(u.t.Context(), &benchv1.ExportReportRequest{Name: "test"})
	check(u.t, err)
	report := files{}
	check(u.t, rpc.Each(stream, func(part *benchv1.ExportReportResponse) error {
		report[part.GetFile()] = append(report[part.GetFile()], part.GetContent()...)
		return nil
	}))
	return report
}

type files map[string][]byte

func (f files) rows(t testing.TB, name string) (rows []map[string]string) {
	t.Helper()
	records, err := csv.NewReader(bytes.NewReader(f[name])).ReadAll()
	check(t, err)
	for _, record := range records[1:] {
		row := map[string]string{}
		for i, column := range records[0] {
			row[column] = record[i]
		}
		rows = append(rows, row)
	}
	return rows
}

// checkSame compares the tables and figures of two reports, timings aside.
func (f files) checkSame(t testing.TB, want files) {
	t.Helper()
	timings := cmpopts.IgnoreMapEntries(func(column, _ string) bool { return column == "seconds" })
	for name, content := range want {
		switch path.Ext(name) {
		case ".csv":
			if diff := cmp.Diff(want.rows(t, name), f.rows(t, name), timings); diff != "" {
				t.Errorf("%s differs: %s", name, diff)
			}
		case ".png":
			if !bytes.Equal(content, f[name]) {
				t.Errorf("%s differs", name)
			}
		}
	}
}
