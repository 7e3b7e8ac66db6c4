package solver_test

import (
	"math"
	"slices"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/solver"
)

func inlineItems(ids ...string) (items []*solverv1.Item) {
	for _, id := range ids {
		items = append(items, &solverv1.Item{Id: id})
	}
	return items
}

// converse plays the client of a Solve stream. It closes its side once reply gives nil.
func (n *node) converse(reply func(*labelerv1.Question) *labelerv1.Answer, opening ...*solverv1.SolveRequest) (*solverv1.ResultPage, error) {
	stream := must(n.Solve(n.t.Context()))
	for _, request := range opening {
		_ = stream.Send(request)
	}
	result, closed := new(solverv1.ResultPage), false
	return result, rpc.Each(stream, func(response *solverv1.SolveResponse) error {
		proto.Merge(result, response.GetResult())
		for _, question := range response.GetQuestions() {
			if answer := reply(question); answer != nil {
				_ = stream.Send(&solverv1.SolveRequest{Answers: []*labelerv1.Answer{answer}})
			} else if !closed {
				closed = stream.CloseSend() == nil
			}
		}
		return nil
	})
}

func TestSolveStreamLeavesNothingBehind(t *testing.T) {
	eachMode(t, func(t *testing.T, settings *solverv1.Settings) {
		n, items := allInOne(t, nil), inlineItems(numbers(60)...)
		for _, item := range items {
			item.Vector = make([]float32, groups)
			item.Vector[group(item.GetId())] = 1
		}
		result := must(n.converse(truthful,
			&solverv1.SolveRequest{Settings: settings, Items: items[:10], MoreItems: true}, &solverv1.SolveRequest{Items: items[10:]}))
		exact(t, result)
		same(t, "the items", len(result.GetItems()), 60)
		same(t, "the runs left", len(must(n.ListRuns(t.Context(), &solverv1.ListRunsRequest{})).GetRuns()), 0)
		same(t, "the ledgers left", len(must(n.oracle.ListLedgers(t.Context(), &oraclev1.ListLedgersRequest{})).GetLedgers()), 0)
	})
}

func TestNamedSolveStreamContinues(t *testing.T) {
	eachMode(t, func(t *testing.T, settings *solverv1.Settings) {
		n := allInOne(t, nil)
		opening := &solverv1.SolveRequest{Run: runName, Settings: settings, Items: inlineItems(numbers(60)...)}
		var asked []*labelerv1.Question
		upTo := func(limit int) func(*labelerv1.Question) *labelerv1.Answer {
			return func(question *labelerv1.Question) *labelerv1.Answer {
				if len(asked) == limit {
					return nil
				}
				asked = append(asked, question)
				return truthful(question)
			}
		}
		summary := must(n.converse(upTo(15), opening)).GetSummary()
		same(t, "the stop", summary.GetStop(), solverv1.Stop_STOP_CANCELLED)
		same(t, "the questions", summary.GetQuestions(), 15)
		exact(t, must(n.converse(upTo(-1), opening)))
		askedOnce(t, asked)
	})
}

func TestSolveStreamRefusesBadAnswers(t *testing.T) {
	n := allInOne(t, nil)
	for what, reply := range map[string]func(*labelerv1.Question) *labelerv1.Answer{
		"no verdict": func(q *labelerv1.Question) *labelerv1.Answer { return &labelerv1.Answer{Id: q.GetId()} },
		"no such question": func(*labelerv1.Question) *labelerv1.Answer {
			return &labelerv1.Answer{Id: 1 << 52, Verdict: labelerv1.Verdict_VERDICT_NO}
		},
	} {
		_, err := n.converse(reply, &solverv1.SolveRequest{Settings: &solverv1.Settings{Algorithm: testAlgorithm}, Items: inlineItems(numbers(20)...)})
		fails(t, what, err, codes.InvalidArgument)
	}
}

func (n *node) fit(request *solverv1.FitRequest) (*solverv1.ResultPage, error) {
	stream := must(n.Fit(n.t.Context()))
	_ = stream.Send(request)
	_ = stream.CloseSend()
	result := new(solverv1.ResultPage)
	return result, rpc.Each(stream, func(response *solverv1.FitResponse) error {
		proto.Merge(result, response.GetPage())
		return nil
	})
}

func TestFitOfAnEdgeList(t *testing.T) {
	ids, edges := numbers(60), new(oraclev1.Answers)
	slices.Reverse(ids)
	for a := range ids {
		for b := range a {
			if group(ids[a]) == group(ids[b]) {
				edges.A, edges.B = append(edges.A, int32(a)), append(edges.B, int32(b))
			}
		}
	}
	result := must(startNode(t, rpc.Config{}, nil, &solver.Config{}).fit(&solverv1.FitRequest{
		Settings: &solverv1.Settings{Algorithm: "convex", UnlistedNo: true}, Items: inlineItems(ids...), Answers: edges,
	}))
	exact(t, result)
	same(t, "the first item", result.GetItems()[0].GetId(), ids[0])
}

func TestFitRefusesBadInput(t *testing.T) {
	n := startNode(t, rpc.Config{}, nil, &solver.Config{})
	two, zero, one := inlineItems("a", "b"), []int32{0}, []int32{1}
	for what, request := range map[string]*solverv1.FitRequest{
		"no items":        {},
		"no id":           {Items: inlineItems("")},
		"a repeated id":   {Items: inlineItems("a", "b", "a")},
		"ragged vectors":  {Items: []*solverv1.Item{{Id: "a", Vector: []float32{1}}, {Id: "b"}}},
		"not a number":    {Items: []*solverv1.Item{{Id: "a", Vector: []float32{float32(math.NaN())}}}},
		"a huge field":    {Items: []*solverv1.Item{{Id: "a", Fields: map[string]string{"text": string(make([]byte, 1<<16+1))}}}},
		"ragged answers":  {Items: two, Answers: &oraclev1.Answers{A: zero}},
		"an unknown item": {Items: two, Answers: &oraclev1.Answers{A: zero, B: []int32{2}}},
		"an item itself":  {Items: two, Answers: &oraclev1.Answers{A: one, B: one}},
		"no verdict":      {Items: two, Answers: &oraclev1.Answers{A: zero, B: one, Verdicts: []labelerv1.Verdict{0}}},
		"nobody's answer": {Items: two, Answers: &oraclev1.Answers{A: zero, B: one, Labelers: one}},
	} {
		request.Settings = &solverv1.Settings{Algorithm: testAlgorithm}
		_, err := n.fit(request)
		fails(t, what, err, codes.InvalidArgument)
	}
}
