//go:build e2e && unix

package oracle_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/akin/akin/services/oracle"
)

// ownPostgres starts a server that the test may restart, and returns its URL and a function that crashes and restarts it.
func ownPostgres(t *testing.T) (location string, crash func()) {
	found, _ := filepath.Glob("/usr/lib/postgresql/*/bin/pg_ctl")
	if path, err := exec.LookPath("pg_ctl"); err == nil {
		found = append(found, path)
	}
	if len(found) == 0 {
		t.Skip("install PostgreSQL to test restarting it")
	}
	// A socket's path is limited to about 100 bytes, which t.TempDir can pass.
	folder, err := os.MkdirTemp("", "akin-pg")
	must(t, err)
	t.Cleanup(func() { must(t, os.RemoveAll(folder)) })
	command := []string{found[len(found)-1], "--pgdata", filepath.Join(folder, "data"), "--log", filepath.Join(folder, "log")}
	if os.Getuid() == 0 {
		must(t, exec.Command("chown", "postgres", folder).Run())
		command = append([]string{"runuser", "-u", "postgres", "--"}, command...)
	}
	control := func(args ...string) {
		pgCtl := exec.Command(command[0], append(command[1:], args...)...)
		pgCtl.Dir = folder
		if output, err := pgCtl.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, output)
		}
	}
	control("init", "-o", "--auth=trust --username=akin --no-sync")
	control("start", "-o", "-c listen_addresses= -k "+folder)
	t.Cleanup(func() { control("stop", "--mode=immediate") })
	return fmt.Sprintf("postgres://akin@/postgres?host=%s", folder), func() { control("restart", "--mode=immediate") }
}

func TestRestartingPostgreSQLLosesNoAnswerAndPassesNoBudget(t *testing.T) {
	location, crash := ownPostgres(t)
	only := serve(t, location, oracle.Config{}).with(4001)
	spendBudget(t, only, only, crash)
}

// A restart would let either replica take the run, which ends the streams that spendBudget holds.
func TestTwoReplicasPassNoBudget(t *testing.T) {
	location, _ := ownPostgres(t)
	spendBudget(t, serve(t, location, oracle.Config{}).with(4001), serve(t, location, oracle.Config{}), func() {})
}

// spendBudget labels through both servers and asks through the second, with a crash in each round.
func spendBudget(t *testing.T, one, other *server, crash func()) {
	const allowed, restarts = 3000, 5
	var asked atomic.Int64
	waits := []func() error{one.attach(agreeable(&asked)), other.attach(agreeable(&asked))}

	solver, heard := other.ask(budget(allowed)), 0
	for round := range int32(restarts) {
		solver.ask(star(500*round+1, 500*round+500)...)
		early, _ := solver.await(50)
		crash()
		late, _ := solver.await(500 - len(early))
		heard += len(early) + len(late)
	}
	solver.ask(star(500*restarts+1, 4000)...)
	rest, reached := solver.await(4000)
	solver.finish()
	for _, wait := range waits {
		must(t, wait())
	}
	crash()
	equal(t, reached != nil, true)
	equal(t, []int{heard + len(rest), int(asked.Load()), len(other.answers())}, []int{allowed, allowed, allowed})
}
