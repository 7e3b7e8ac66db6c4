//go:build e2e

package bench_test

import (
	"os"
	"path/filepath"
	"strconv"
	"testing"
	"time"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	"github.com/akin/akin/internal/akintest"
	"github.com/akin/akin/internal/database/databasetest"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/bench"
)

func TestMain(m *testing.M) { akintest.Main(m) }

// longGrid has plain cells and a search, and lasts long enough to be interrupted.
const longGrid = `
seeds: 12
truth: {uniform: {items: 600, clusters: 7, memberships: 2}}
algorithm:
  - {name: triangles, search: {over: sample, from: 100, share: 0.5, tolerance: 0.3}}
  - {name: adaptive, confidence: [0.9, 0.99]}
  - {name: triangles, sample: [200, 300]}
plot: {show: questions, against: sample}
`

var undisturbedReport files

func undisturbed(t *testing.T) files {
	if undisturbedReport == nil {
		u, stop := start(t, t.TempDir(), bench.Config{})
		defer stop()
		u.create(longGrid)
		undisturbedReport = u.report()
	}
	return undisturbedReport
}

type server struct {
	*akintest.Process
	address string
}

func serve(t testing.TB, data string, env []string, args ...string) server {
	process := akintest.Start(t, t.TempDir(), env, append([]string{"serve", "--data", data, "--listen", "127.0.0.1:0", "--http", ""}, args...)...)
	return server{process, process.Await(`grpc=(\S+) `)}
}

func dial(t testing.TB, addresses string) user {
	conn, err := rpc.Dial(addresses, rpc.DialConfig{})
	check(t, err)
	t.Cleanup(func() { _ = conn.Close() })
	return user{benchv1.NewBenchServiceClient(conn), t}
}

func TestKilledCommandResumes(t *testing.T) {
	folder := t.TempDir()
	check(t, os.WriteFile(filepath.Join(folder, "test.yaml"), []byte(longGrid), 0o600))
	// This bench is given no work: it only shows what the command has stored.
	observer, _ := start(t, filepath.Join(folder, ".akin"), bench.Config{})
	var before *benchv1.Status
	for range 2 {
		command := akintest.Start(t, folder, nil, "bench", "run", "test.yaml")
		command.Await(`test: .*to go`)
		before = observer.await(before.GetFinished() + 5)
		command.Kill()
	}
	if before.GetLeft() == 0 {
		t.Fatal("the experiment ended before the last kill")
	}
	last := akintest.Run(t, folder, nil, 0, "bench", "run", "test.yaml")
	if kept, _ := strconv.Atoi(last.Await(`(\d+) trials stored`)); kept < int(before.GetFinished()) {
		t.Errorf("%d trials were kept, of %d that had finished", kept, before.GetFinished())
	}
	report := files{}
	paths, err := filepath.Glob(filepath.Join(folder, "test-report", "*"))
	check(t, err)
	for _, path := range paths {
		report[filepath.Base(path)], err = os.ReadFile(path)
		check(t, err)
	}
	report.checkSame(t, undisturbed(t))
}

func TestKilledReplicasChangeNothing(t *testing.T) {
	want := undisturbed(t)
	// The victims lie in one chain of bench, solver and oracle, or leave a bench whose solver and oracle have died.
	for name, victims := range map[string][3]int{"one chain": {0, 0, 0}, "under a living bench": {1, 1, 0}} {
		t.Run(name, func(t *testing.T) {
			data := databasetest.Postgres(t)
			from := func(replicas [2]server, first int) string {
				return replicas[first].address + "," + replicas[1-first].address
			}
			var oracles, solvers, benches [2]server
			for i := range 2 {
				oracles[i] = serve(t, data, nil, "oracle")
			}
			for i := range 2 {
				solvers[i] = serve(t, data, nil, "solver", "--oracle", from(oracles, i))
			}
			for i := range 2 {
				benches[i] = serve(t, data, nil, "bench", "--solver", from(solvers, i))
			}
			u := dial(t, from(benches, 0))
			u.create(longGrid)
			if u.await(10).GetLeft() == 0 {
				t.Fatal("the experiment ended before the kills")
			}
			oracles[victims[0]].Kill()
			solvers[victims[1]].Kill()
			benches[victims[2]].Kill()
			u.report().checkSame(t, want)
		})
	}
}

func TestLostConnectionsChangeNothing(t *testing.T) {
	data := databasetest.Postgres(t)
	u := dial(t, serve(t, data, nil).address)
	u.create(longGrid)
	u.await(10)
	databasetest.Exec(t, data, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE pid <> pg_backend_pid()
		AND application_name IN (SELECT unnest(attempted_by) FROM river_job UNION SELECT current_setting('application_name'))`)
	u.report().checkSame(t, undisturbed(t))
}

// BenchmarkWorkers times one grid on one process and on two, each held to one core. It needs two idle cores.
func BenchmarkWorkers(b *testing.B) {
	const grid = "seeds: 60\ntruth: {uniform: {items: 1000, clusters: 8, memberships: 2}}\nalgorithm: {name: triangles, sample: 600}"
	var seconds [3]float64
	for b.Loop() {
		for workers := 1; workers <= 2; workers++ {
			data := databasetest.Postgres(b)
			var servers []server
			for range workers {
				servers = append(servers, serve(b, data, []string{"GOMAXPROCS=1"}))
			}
			u, start := dial(b, servers[0].address), time.Now()
			u.create(grid)
			if status := u.await(all); status.GetFailed() > 0 {
				b.Fatal(status)
			}
			seconds[workers] += time.Since(start).Seconds()
			for _, s := range servers {
				s.Kill()
			}
		}
	}
	b.ReportMetric(seconds[1]/float64(b.N), "s/one-worker")
	b.ReportMetric(seconds[2]/float64(b.N), "s/two-workers")
	b.ReportMetric(seconds[1]/seconds[2], "speed-up")
}
