package solver_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle"
	"github.com/akin/akin/services/solver"
)

// eachMode runs a test in lockstep and pipelined.
func eachMode(t *testing.T, test func(t *testing.T, settings *solverv1.Settings)) {
	for _, inFlight := range []int32{4096, 8} {
		t.Run(fmt.Sprint("in-flight-", inFlight), func(t *testing.T) {
			t.Parallel()
			test(t, &solverv1.Settings{Algorithm: testAlgorithm, Seed: 1, InFlight: inFlight})
		})
	}
}

const testAlgorithm = "adaptive"

func TestRowOrderAndTransportChangeNothing(t *testing.T) {
	eachMode(t, func(t *testing.T, settings *solverv1.Settings) {
		ids := numbers(80)
		want := allInOne(t, nil).solve(ids, settings)
		exact(t, want)

		remote := startNode(t, rpc.Config{Listen: "0"}, &oracle.Config{}, nil)
		apart := startNode(t, rpc.Config{}, nil, &solver.Config{
			Oracle: oraclev1.NewOracleServiceClient(dial(t, remote.server.Addr(), rpc.DialConfig{})),
		})
		slices.Reverse(ids)
		got := apart.solve(ids, settings)
		slices.Reverse(got.Items)
		same(t, "the result", got, want)
	})
}

func TestCapsStopARunAndAreKept(t *testing.T) {
	eachMode(t, func(t *testing.T, settings *solverv1.Settings) {
		n := allInOne(t, nil)
		for _, step := range []struct {
			caps      *oraclev1.Caps
			stop      solverv1.Stop
			questions int64
		}{
			{&oraclev1.Caps{Budget: new(int64(30)), QuestionPrice: new(0.1)}, solverv1.Stop_STOP_BUDGET, 30},
			{nil, solverv1.Stop_STOP_BUDGET, 30},
			{&oraclev1.Caps{Budget: new(int64(0)), MaxCost: new(5.05)}, solverv1.Stop_STOP_COST, 50},
		} {
			settings.Caps = step.caps
			summary := n.solve(numbers(80), settings).GetSummary()
			same(t, "the stop", summary.GetStop(), step.stop)
			same(t, "the questions", summary.GetQuestions(), step.questions)
		}
		settings.Caps = &oraclev1.Caps{MaxCost: new(0.0)}
		exact(t, n.solve(numbers(80), settings))
	})
}

func TestCancelKeepsEveryAnswer(t *testing.T) {
	eachMode(t, func(t *testing.T, settings *solverv1.Settings) {
		n := allInOne(t, nil)
		n.put(numbers(80))
		n.create(settings)
		before := n.answer(t.Context(), 25)
		summary := must(n.CancelRun(t.Context(), &solverv1.CancelRunRequest{Run: runName})).GetRun().GetSummary()
		same(t, "the stop", summary.GetStop(), solverv1.Stop_STOP_CANCELLED)
		same(t, "the questions", summary.GetQuestions(), 25)
		same(t, "the items", len(n.result().GetItems()), 80)

		must(n.ResumeRun(t.Context(), &solverv1.ResumeRunRequest{Run: runName}))
		_, after := n.finish()
		exact(t, n.result())
		askedOnce(t, append(before, after...))
	})
}

func TestClustersKeepIDsAndNamesAsItemsComeAndGo(t *testing.T) {
	eachMode(t, func(t *testing.T, settings *solverv1.Settings) {
		n := allInOne(t, nil)
		ids := exact(t, n.solve(numbers(80), settings))
		must(n.NameCluster(t.Context(), &solverv1.NameClusterRequest{Run: runName, Cluster: ids[3], Name: " threes "}))

		changed := numbers(90)[5:]
		for i := range 20 {
			changed = append(changed, fmt.Sprint(1000*(i+1)+3))
		}
		result := n.solve(changed, settings)
		same(t, "the ids", exact(t, result), ids)
		same(t, "the items", len(result.GetItems()), len(changed))
		named := result.GetClusters()[ids[3]-1]
		same(t, "the named cluster", fmt.Sprint(named.GetName(), named.GetSize(), group(named.GetTypical()[0])), "threes41 3")
	})
}

func TestCorrectionsReachARunUnderWay(t *testing.T) {
	eachMode(t, func(t *testing.T, settings *solverv1.Settings) {
		n, ctx := allInOne(t, nil), t.Context()
		n.put(numbers(80))
		lies := &oraclev1.ImportAnswersRequest{Run: runName}
		for _, id := range numbers(20)[1:] {
			lies.Records = append(lies.Records, &oraclev1.Record{A: "0", B: id, Verdict: labelerv1.Verdict_VERDICT_YES, Labeler: "liar"})
		}
		imports := must(n.oracle.ImportAnswers(ctx))
		check(t, imports.Send(lies))
		must(imports.CloseAndRecv())
		n.create(settings)
		before := n.answer(ctx, 10)
		must(n.oracle.DropLabeler(ctx, &oraclev1.DropLabelerRequest{Run: runName, Labeler: "liar"}))
		run, after := n.finish()
		exact(t, n.result())
		askedOnce(t, append(before, after...))
		same(t, "the questions", run.GetSummary().GetQuestions(), int64(len(before)+len(after)))
	})
}

func TestNewSettingsReplaceARunUnderWay(t *testing.T) {
	n := allInOne(t, nil)
	n.put(numbers(80))
	n.create(&solverv1.Settings{Algorithm: "disjoint"})
	before := n.answer(t.Context(), 10)
	n.create(&solverv1.Settings{Algorithm: testAlgorithm, Seed: 7})
	run, after := n.finish()
	same(t, "the seed", run.GetSettings().GetSeed(), 7)
	exact(t, n.result())
	askedOnce(t, append(before, after...))
}

func TestSimilarity(t *testing.T) {
	n, ctx := allInOne(t, nil), t.Context()
	order := numbers(40)
	slices.Reverse(order)
	ids := exact(t, n.solve(order, &solverv1.Settings{Algorithm: testAlgorithm}))
	same(t, "a pair", must(n.GetSimilarity(ctx, &solverv1.GetSimilarityRequest{Run: runName, A: "1", B: "13"})),
		&solverv1.GetSimilarityResponse{Shared: 1, Clusters: []int32{ids[1]}})
	_, err := n.GetSimilarity(ctx, &solverv1.GetSimilarityRequest{Run: runName, A: "1", B: "absent"})
	fails(t, "an unknown item", err, codes.NotFound)

	var rows []string
	check(t, rpc.Each(must(n.StreamSimilarity(ctx, &solverv1.StreamSimilarityRequest{Run: runName})), func(row *solverv1.StreamSimilarityResponse) error {
		rows = append(rows, row.GetId())
		for i, id := range order {
			same(t, row.GetId()+" with "+id, row.GetShared()[i] == 1, group(id) == group(row.GetId()))
		}
		return nil
	}))
	same(t, "the rows", rows, order)
}

func TestRefusals(t *testing.T) {
	n, ctx := startNode(t, rpc.Config{}, &oracle.Config{}, &solver.Config{MaxRuns: 1}), t.Context()
	create := func(settings *solverv1.Settings) error {
		_, err := n.CreateRun(ctx, &solverv1.CreateRunRequest{Run: runName, Settings: settings})
		return err
	}
	good := &solverv1.Settings{Algorithm: testAlgorithm}
	fails(t, "no items", create(good), codes.NotFound)
	n.put(numbers(20))
	for _, bad := range []*solverv1.Settings{
		{Algorithm: "guess"}, {Confidence: 1}, {Confidence: math.NaN()}, {MaxError: -1}, {Clusters: 5000}, {Repeats: -1},
		{MinMemberships: 3, MaxMemberships: 2}, {UnlistedNo: true}, {Caps: &oraclev1.Caps{Budget: new(int64(-1))}},
	} {
		fails(t, bad.String(), create(bad), codes.InvalidArgument)
	}

	check(t, create(good))
	check(t, create(good))
	_, err := must(n.GetResult(ctx, &solverv1.GetResultRequest{Run: runName})).Recv()
	fails(t, "a result too early", err, codes.FailedPrecondition)
	_, err = must(n.Fit(ctx)).Recv()
	fails(t, "one run too many", err, codes.ResourceExhausted)
	n.finish()

	for name, want := range map[string]codes.Code{"two\nlines": codes.InvalidArgument, strings.Repeat("x", 201): codes.InvalidArgument, "fine": codes.NotFound} {
		_, err = n.NameCluster(ctx, &solverv1.NameClusterRequest{Run: runName, Cluster: 99, Name: name})
		fails(t, "the name "+name, err, want)
	}
}

func TestDeleteStopsARunButSparesRealAnswers(t *testing.T) {
	n, ctx := allInOne(t, nil), t.Context()
	n.put(numbers(40))
	n.create(&solverv1.Settings{Algorithm: testAlgorithm})
	n.answer(ctx, 5)
	_, err := n.DeleteRun(ctx, &solverv1.DeleteRunRequest{Run: runName})
	fails(t, "without the flag", err, codes.FailedPrecondition)
	same(t, "the run", must(n.ListRuns(ctx, &solverv1.ListRunsRequest{})).GetRuns()[0].GetState(), solverv1.RunState_RUN_STATE_RUNNING)

	must(n.DeleteRun(ctx, &solverv1.DeleteRunRequest{Run: runName, DeleteAnswers: true}))
	_, err = n.GetRun(ctx, &solverv1.GetRunRequest{Run: runName})
	fails(t, "the deleted run", err, codes.NotFound)
	_, err = n.DeleteRun(ctx, &solverv1.DeleteRunRequest{Run: runName})
	fails(t, "deleting again", err, codes.NotFound)
}
