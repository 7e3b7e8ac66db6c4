package oracle_test

import (
	"sync/atomic"
	"testing"

	"google.golang.org/grpc/codes"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/database/databasetest"
	"github.com/akin/akin/services/oracle"
)

func TestASecondProcessOnAFolderMayReadButNotWork(t *testing.T) {
	folder := t.TempDir()
	one, other := serve(t, folder, oracle.Config{}).with(2), serve(t, folder, oracle.Config{})
	one.ask(&oraclev1.AskStart{})
	one.imported(record("x0", "x1", yes, ""))
	_, err := other.put(header(), numbered(2)...)
	refused(t, err, codes.Aborted, "the run things is in use by another process")
	equal(t, len(other.answers()), 1)
	one.stop()
	other.with(2)
}

func replicas(t *testing.T) (*server, *server) {
	location := databasetest.Postgres(t)
	return serve(t, location, oracle.Config{}), serve(t, location, oracle.Config{})
}

func TestTwoReplicasTogetherKeepABudget(t *testing.T) {
	one, other := replicas(t)
	one.with(200)
	other.with(200)
	var asked atomic.Int64
	waits := []func() error{one.attach(agreeable(&asked)), other.attach(agreeable(&asked))}
	solver := other.ask(budget(100), star(1, 199)...)
	answers, _ := solver.await(199)
	solver.finish()
	for _, wait := range waits {
		must(t, wait())
	}
	equal(t, []int64{asked.Load(), int64(len(answers))}, []int64{100, 100})
}

func TestAReplicaTakesOverFromTheLedger(t *testing.T) {
	one, other := replicas(t)
	one.with(9).ask(budget(5), star(1, 8)...)
	ids := other.lease("ann", 3, 0)
	other.submitted("ann", yes, ids[:2]...)
	must(t, one.db.Close())
	one.stop()

	solver := other.ask(&oraclev1.AskStart{})
	equal(t, len(solver.replay()), 2)
	solver.ask(star(3, 8)...)
	equal(t, len(other.lease("ann", 9, 0)), 2)
}

func TestAnyReplicaFindsARunInAnothersMemory(t *testing.T) {
	one, other := replicas(t)
	h := header()
	h.InMemory = true
	_, err := one.put(h, numbered(2)...)
	must(t, err)
	other.imported(record("x0", "x1", yes, ""))
	equal(t, other.answers(), []string{"x0 x1 YES imported"})
	_, err = other.DeleteLedger(other.ctx, &oraclev1.DeleteLedgerRequest{Run: run, DeleteRealAnswers: true})
	must(t, err)
	_, err = one.GetLedger(one.ctx, &oraclev1.GetLedgerRequest{Run: run})
	refused(t, err, codes.NotFound, "no run named")
}

func TestAnOutageMidRunLosesNothingAndAsksNothingTwice(t *testing.T) {
	s := serve(t, databasetest.Postgres(t), oracle.Config{}).with(201)
	var asked atomic.Int64
	wait := s.attach(agreeable(&asked))
	solver := s.ask(budget(200))
	for round := range int32(4) {
		solver.ask(star(50*round+1, 50*round+50)...)
		early, _ := solver.await(1)
		databasetest.Disconnect(t, s.location)
		solver.await(50 - len(early))
	}
	solver.finish()
	must(t, wait())
	s.crash()
	equal(t, []int64{asked.Load(), int64(len(s.answers()))}, []int64{200, 200})
}
