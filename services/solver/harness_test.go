package solver_test

import (
	"cmp"
	"context"
	"strconv"
	"sync"
	"testing"
	"time"

	gocmp "github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/durationpb"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle"
	"github.com/akin/akin/services/solver"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const (
	runName = "run"
	groups  = 4
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func same[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if diff := gocmp.Diff(want, got, protocmp.Transform()); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func fails(t testing.TB, what string, err error, want codes.Code) {
	t.Helper()
	if status.Code(err) != want {
		t.Errorf("%s: got %v (%v), want %v", what, status.Code(err), err, want)
	}
}

// node is one process's worth of services, with clients for them.
type node struct {
	solverv1.SolverServiceClient
	t      testing.TB
	oracle oraclev1.OracleServiceClient
	server *rpc.Server
	solver *solver.Service
	stop   func()
	// inMemory is for the ledgers that put creates.
	inMemory bool
}

// startNode serves a solver, an oracle or both. The solver uses the node's own oracle if it is given no other.
func startNode(t testing.TB, listen rpc.Config, oracleConfig *oracle.Config, solverConfig *solver.Config) *node {
	server := must(rpc.NewServer(listen))
	n := &node{SolverServiceClient: solverv1.NewSolverServiceClient(server.Conn()), t: t, server: server}
	n.oracle = oraclev1.NewOracleServiceClient(server.Conn())
	closeOracle, closeSolver := func() {}, func() {}
	if oracleConfig != nil {
		service := must(oracle.New(t.Context(), *oracleConfig))
		check(t, service.Register(server))
		closeOracle = func() { service.Close() }
	}
	if solverConfig != nil {
		config := *solverConfig
		config.Oracle = cmp.Or(config.Oracle, n.oracle)
		n.oracle = config.Oracle
		service := must(solver.New(t.Context(), config))
		check(t, service.Register(server))
		n.solver, closeSolver = service, service.Close
	}
	stopServer := server.Start()
	n.stop = sync.OnceFunc(func() { closeSolver(); stopServer(); closeOracle() })
	t.Cleanup(n.stop)
	return n
}

// allInOne keeps its runs in memory if db is nil.
func allInOne(t testing.TB, db *database.DB) *node {
	return startNode(t, rpc.Config{}, &oracle.Config{DB: db}, &solver.Config{DB: db})
}

func dial(t testing.TB, address string, config rpc.DialConfig) *grpc.ClientConn {
	conn := must(rpc.Dial(address, config))
	t.Cleanup(func() { _ = conn.Close() })
	return conn
}

// numbers are the ids of the items. An item's true cluster is its number modulo groups.
func numbers(count int) []string {
	ids := make([]string, count)
	for i := range ids {
		ids[i] = strconv.Itoa(i)
	}
	return ids
}

func group(id string) int { return must(strconv.Atoi(id)) % groups }

func truthful(q *labelerv1.Question) *labelerv1.Answer {
	if group(q.GetA().GetId()) == group(q.GetB().GetId()) {
		return &labelerv1.Answer{Id: q.GetId(), Verdict: labelerv1.Verdict_VERDICT_YES}
	}
	return &labelerv1.Answer{Id: q.GetId(), Verdict: labelerv1.Verdict_VERDICT_NO}
}

func (n *node) put(ids []string) {
	request := &oraclev1.PutItemsRequest{Header: &oraclev1.ItemsHeader{Run: runName, InMemory: n.inMemory}}
	for _, id := range ids {
		request.Items = append(request.Items, &oraclev1.Item{Id: id})
	}
	stream := must(n.oracle.PutItems(n.t.Context()))
	check(n.t, stream.Send(request))
	must(stream.CloseAndRecv())
}

// answer leases and answers count questions, or with a negative count goes on until ctx ends. It waits out outages.
func (n *node) answer(ctx context.Context, count int) (asked []*labelerv1.Question) {
	for len(asked) != count && ctx.Err() == nil {
		err := rpc.Retry(ctx, func() error {
			limit := 4096
			if count > 0 {
				limit = count - len(asked)
			}
			lease, err := n.oracle.Lease(ctx, &oraclev1.LeaseRequest{
				Run: runName, Labeler: "tester", Limit: int32(limit), Resume: true, Wait: durationpb.New(time.Second),
			})
			if err != nil || len(lease.GetQuestions()) == 0 {
				return err
			}
			submit := &oraclev1.SubmitRequest{Run: runName, Labeler: "tester", Late: true}
			for _, question := range lease.GetQuestions() {
				submit.Answers = append(submit.Answers, truthful(question))
			}
			if _, err = n.oracle.Submit(context.WithoutCancel(ctx), submit); err == nil {
				asked = append(asked, lease.GetQuestions()...)
			}
			return err
		})
		if err != nil && ctx.Err() == nil {
			n.t.Errorf("labeling: %v", err)
			break
		}
	}
	return asked
}

func (n *node) create(settings *solverv1.Settings) {
	must(n.CreateRun(n.t.Context(), &solverv1.CreateRunRequest{Run: runName, Settings: settings}))
}

// finish answers until the run ends, and returns its last state and the questions answered.
func (n *node) finish() (run *solverv1.Run, asked []*labelerv1.Question) {
	run = n.watchWhile(func(ctx context.Context) { asked = n.answer(ctx, -1) })
	return run, asked
}

func (n *node) watchWhile(label func(context.Context)) (run *solverv1.Run) {
	ctx, stop := context.WithCancel(n.t.Context())
	var labeling sync.WaitGroup
	labeling.Go(func() { label(ctx) })
	defer labeling.Wait()
	defer stop()
	check(n.t, rpc.Each(must(n.WatchRun(ctx, &solverv1.WatchRunRequest{Run: runName})), func(event *solverv1.WatchRunResponse) error {
		run = event.GetRun()
		return nil
	}))
	return run
}

func (n *node) result() *solverv1.ResultPage {
	whole := new(solverv1.ResultPage)
	stream := must(n.GetResult(n.t.Context(), &solverv1.GetResultRequest{Run: runName}))
	check(n.t, rpc.Each(stream, func(response *solverv1.GetResultResponse) error {
		proto.Merge(whole, response.GetPage())
		return nil
	}))
	return whole
}

func (n *node) solve(ids []string, settings *solverv1.Settings) *solverv1.ResultPage {
	n.put(ids)
	n.create(settings)
	if run, _ := n.finish(); run.GetState() != solverv1.RunState_RUN_STATE_FINISHED {
		n.t.Fatalf("the run ended as %v", run)
	}
	return n.result()
}

// exact checks that a result is a success and is the truth, and returns each group's cluster id.
func exact(t testing.TB, result *solverv1.ResultPage) (ids [groups]int32) {
	t.Helper()
	same(t, "the stop", result.GetSummary().GetStop(), solverv1.Stop_STOP_MET)
	same(t, "the clusters", len(result.GetClusters()), groups)
	for _, item := range result.GetItems() {
		id := &ids[group(item.GetId())]
		if len(item.GetClusters()) != 1 || *id != 0 && *id != item.GetClusters()[0] {
			t.Fatalf("item %v is misplaced", item)
		}
		*id = item.GetClusters()[0]
	}
	return ids
}

func askedOnce(t testing.TB, asked []*labelerv1.Question) {
	t.Helper()
	seen := map[[2]string]bool{}
	for _, q := range asked {
		pair := [2]string{min(q.GetA().GetId(), q.GetB().GetId()), max(q.GetA().GetId(), q.GetB().GetId())}
		if seen[pair] {
			t.Fatalf("%v was asked twice", pair)
		}
		seen[pair] = true
	}
}
