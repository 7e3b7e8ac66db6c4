package solver_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
)

func TestUnmetNeedFailsTheRunAsBadUsage(t *testing.T) {
	n := allInOne(t, nil)
	n.put(numbers(40))
	for _, settings := range []*solverv1.Settings{{Algorithm: "triangles"}, {FeatureColumns: []string{"absent"}}, {VectorSource: "absent"}} {
		n.create(settings)
		run, asked := n.finish()
		same(t, run.GetError(), fmt.Sprint(run.GetState(), codes.Code(run.GetErrorCode()), len(asked)), "RUN_STATE_FAILED InvalidArgument 0")
	}
	exact(t, n.solve(numbers(40), nil))
}

func TestWatchEndsWithDiagnosticsAndTheLastState(t *testing.T) {
	n := allInOne(t, nil)
	n.solve(numbers(80), &solverv1.Settings{Algorithm: "convex", YesRates: &solverv1.YesRates{Same: 1}})
	var events []string
	stream := must(n.WatchRun(t.Context(), &solverv1.WatchRunRequest{Run: runName, Diagnostics: true}))
	check(t, rpc.Each(stream, func(event *solverv1.WatchRunResponse) error {
		for _, diagnostic := range event.GetDiagnostics() {
			events = append(events, diagnostic.GetName())
		}
		if event.GetRun() != nil {
			events = append(events, event.GetRun().GetState().String())
		}
		return nil
	}))
	same(t, fmt.Sprint(events), slices.Contains(events, "steps") && events[len(events)-1] == "RUN_STATE_FINISHED", true)
}

func TestCheckpointServesAsAResultUnderWay(t *testing.T) {
	t.Parallel()
	n := allInOne(t, nil)
	n.put(numbers(200))
	n.create(&solverv1.Settings{InFlight: 8})
	n.answer(t.Context(), 50)
	for ticks := time.Tick(50 * time.Millisecond); ; <-ticks {
		if _, err := must(n.GetResult(t.Context(), &solverv1.GetResultRequest{Run: runName})).Recv(); err == nil {
			break
		}
	}
	result := n.result()
	same(t, "the stop", result.GetSummary().GetStop(), solverv1.Stop_STOP_UNFINISHED)
	same(t, "the items", len(result.GetItems()), 200)
}

func TestListRunsInPages(t *testing.T) {
	n, ctx := allInOne(t, nil), t.Context()
	want := []string{"a", "b", "c", "d", "e"}
	for _, name := range want {
		must(n.converse(truthful, &solverv1.SolveRequest{Run: name, Items: inlineItems("1")}))
	}
	var got []string
	for request := (&solverv1.ListRunsRequest{PageSize: 2}); ; {
		page := must(n.ListRuns(ctx, request))
		for _, run := range page.GetRuns() {
			got = append(got, run.GetName())
		}
		if request.PageToken = page.GetNextPageToken(); request.PageToken == "" {
			break
		}
	}
	same(t, "the runs", got, want)
}

func TestItemsKnownByContentMayComeInAnyOrder(t *testing.T) {
	firstQuestions := func(texts []string) (asked []string) {
		n := allInOne(t, nil)
		request := &oraclev1.PutItemsRequest{Header: &oraclev1.ItemsHeader{Run: runName, Columns: []string{"text"}, RowNumberIds: true}}
		for _, text := range texts {
			request.Items = append(request.Items, &oraclev1.Item{Values: []string{text}})
		}
		stream := must(n.oracle.PutItems(t.Context()))
		check(t, stream.Send(request))
		must(stream.CloseAndRecv())
		n.create(nil)
		for _, q := range n.answer(t.Context(), 5) {
			asked = append(asked, q.GetA().GetFields()["text"]+" "+q.GetB().GetFields()["text"])
		}
		return asked
	}
	texts := strings.Fields("ant bee cat dog eel fox gnu hen ibis jay kiwi lark mole newt owl pig quail rat seal toad")
	want := firstQuestions(texts)
	slices.Reverse(texts)
	same(t, "the questions", firstQuestions(texts), want)
}

func TestStalledClientHoldsUpNoOtherRun(t *testing.T) {
	n := allInOne(t, nil)
	items := inlineItems(numbers(200)...)
	for _, item := range items {
		item.Fields = map[string]string{"text": strings.Repeat("x", 10_000)}
	}
	// Its questions fill the stream's buffers, and it reads only the first.
	stalled := must(n.Solve(t.Context()))
	check(t, stalled.Send(&solverv1.SolveRequest{Settings: &solverv1.Settings{Algorithm: "cliques"}, Items: items}))
	for questions := []*labelerv1.Question(nil); len(questions) == 0; {
		questions = must(stalled.Recv()).GetQuestions()
	}
	exact(t, n.solve(numbers(40), nil))
}
