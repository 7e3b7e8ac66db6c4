package solver_test

import (
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/database/databasetest"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle"
	"github.com/akin/akin/services/solver"
)

// twoSolvers starts a run at the first of two solvers on one database, and answers a few of its questions.
func twoSolvers(t *testing.T, adopt bool, test func(t *testing.T, holder, other *node)) {
	t.Parallel()
	databasetest.Each(t, func(t *testing.T, location string) {
		shared := startNode(t, rpc.Config{}, &oracle.Config{DB: databasetest.Open(t, location)}, nil).oracle
		start := func() *node {
			return startNode(t, rpc.Config{}, nil, &solver.Config{DB: databasetest.Open(t, location), Oracle: shared, Adopt: adopt})
		}
		holder, other := start(), start()
		holder.put(numbers(80))
		holder.create(&solverv1.Settings{Algorithm: testAlgorithm})
		holder.answer(t.Context(), 20)
		test(t, holder, other)
	})
}

func (n *node) state() solverv1.RunState {
	return must(n.GetRun(n.t.Context(), &solverv1.GetRunRequest{Run: runName})).GetRun().GetState()
}

func TestReplicaTakesOver(t *testing.T) {
	twoSolvers(t, true, func(t *testing.T, holder, other *node) {
		holder.stop()
		run, asked := other.finish()
		exact(t, other.result())
		same(t, "the questions", run.GetSummary().GetQuestions(), int64(20+len(asked)))
	})
}

func TestAnyReplicaControlsAnyRun(t *testing.T) {
	twoSolvers(t, true, func(t *testing.T, holder, other *node) {
		other.create(&solverv1.Settings{Algorithm: testAlgorithm, Seed: 5})
		run := must(other.CancelRun(t.Context(), &solverv1.CancelRunRequest{Run: runName})).GetRun()
		same(t, "the stop", run.GetSummary().GetStop(), solverv1.Stop_STOP_CANCELLED)
		same(t, "the seed", run.GetSettings().GetSeed(), 5)
		same(t, "the result", other.result(), holder.result())
	})
}

func TestLoneProcessRefusesAHeldRunAndResumesAnInterruptedOne(t *testing.T) {
	twoSolvers(t, false, func(t *testing.T, holder, other *node) {
		resume := &solverv1.ResumeRunRequest{Run: runName}
		_, err := other.ResumeRun(t.Context(), resume)
		fails(t, "a held run", err, codes.Aborted)
		same(t, "while held", other.state(), solverv1.RunState_RUN_STATE_RUNNING)
		holder.stop()
		same(t, "once the holder has gone", other.state(), solverv1.RunState_RUN_STATE_INTERRUPTED)
		must(other.ResumeRun(t.Context(), resume))
		other.finish()
		exact(t, other.result())
	})
}

func TestRunOutlivesARestartOfTheOracle(t *testing.T) {
	eachMode(t, func(t *testing.T, settings *solverv1.Settings) {
		config := &oracle.Config{DB: databasetest.Open(t, t.TempDir())}
		first := startNode(t, rpc.Config{Listen: "0"}, config, nil)
		client := oraclev1.NewOracleServiceClient(dial(t, first.server.Addr(), rpc.DialConfig{}))
		n := startNode(t, rpc.Config{}, nil, &solver.Config{Oracle: client})
		n.put(numbers(80))
		n.create(settings)
		before := n.answer(t.Context(), 30)
		first.stop()
		startNode(t, rpc.Config{Listen: first.server.Addr()}, config, nil)
		_, after := n.finish()
		exact(t, n.result())
		askedOnce(t, append(before, after...))
	})
}

func TestRunOutlivesADatabaseOutage(t *testing.T) {
	t.Parallel()
	location := databasetest.Postgres(t)
	n := allInOne(t, databasetest.Open(t, location))
	n.put(numbers(80))
	n.create(&solverv1.Settings{Algorithm: testAlgorithm})
	before := n.answer(t.Context(), 30)
	databasetest.Disconnect(t, location)
	_, after := n.finish()
	exact(t, n.result())
	askedOnce(t, append(before, after...))
}

func TestEphemeralRunIsNeverStoredAndExpires(t *testing.T) {
	n, ctx := allInOne(t, databasetest.Open(t, t.TempDir())), t.Context()
	n.inMemory = true
	exact(t, n.solve(numbers(40), &solverv1.Settings{Algorithm: testAlgorithm}))
	same(t, "the stored runs", len(must(n.ListRuns(ctx, &solverv1.ListRunsRequest{})).GetRuns()), 0)
	n.solver.DropForgotten(time.Now().Add(-time.Hour))
	same(t, "a run still in use", n.state(), solverv1.RunState_RUN_STATE_FINISHED)

	n.solver.DropForgotten(time.Now().Add(time.Hour))
	_, err := n.GetRun(ctx, &solverv1.GetRunRequest{Run: runName})
	fails(t, "the run", err, codes.NotFound)
	_, err = n.oracle.GetLedger(ctx, &oraclev1.GetLedgerRequest{Run: runName})
	fails(t, "its ledger", err, codes.NotFound)
}
