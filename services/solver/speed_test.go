package solver_test

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"google.golang.org/protobuf/types/known/durationpb"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/database/databasetest"
	"github.com/akin/akin/internal/rpc"
)

// answerPacked is the fastest labeler possible, for a new run whose indices are the items' numbers.
func (n *node) answerPacked(ctx context.Context) {
	for {
		lease, err := n.oracle.Lease(ctx, &oraclev1.LeaseRequest{
			Run: runName, Labeler: "tester", Limit: 4096, Packed: true, Wait: durationpb.New(time.Second),
		})
		if err != nil {
			return
		}
		pairs, answers := lease.GetPacked().GetPairs(), &oraclev1.PackedAnswers{Ids: lease.GetPacked().GetIds()}
		for i, a := range pairs.GetA() {
			verdict := labelerv1.Verdict_VERDICT_NO
			if a%groups == pairs.GetB()[i]%groups {
				verdict = labelerv1.Verdict_VERDICT_YES
			}
			answers.Verdicts = append(answers.Verdicts, verdict)
		}
		_, _ = n.oracle.Submit(ctx, &oraclev1.SubmitRequest{Run: runName, Labeler: "tester", Packed: answers})
	}
}

// BenchmarkRun times all but the inference, which is trivial for this algorithm: items in, questions through the
// oracle and SQLite, and the result stored and read.
func BenchmarkRun(b *testing.B) {
	for _, items := range []int{10_000, 100_000, 1_000_000} {
		b.Run(fmt.Sprint(items), func(b *testing.B) {
			var questions int64
			for b.Loop() {
				n := allInOne(b, databasetest.Open(b, b.TempDir()))
				n.put(numbers(items))
				n.create(&solverv1.Settings{Algorithm: "disjoint"})
				n.watchWhile(n.answerPacked)
				questions += n.result().GetSummary().GetQuestions()
				n.stop()
			}
			b.ReportMetric(float64(questions)/b.Elapsed().Seconds(), "questions/s")
		})
	}
}

// BenchmarkBusyLabeler reports the share of the time for which a labeler's 64 places are filled.
func BenchmarkBusyLabeler(b *testing.B) {
	const inFlight, delay = 64, 50 * time.Millisecond
	var answered atomic.Int64
	for b.Loop() {
		n := allInOne(b, databasetest.Open(b, b.TempDir()))
		stream := must(n.Solve(b.Context()))
		check(b, stream.Send(&solverv1.SolveRequest{
			Run: runName, Settings: &solverv1.Settings{Algorithm: testAlgorithm, InFlight: inFlight}, Items: inlineItems(numbers(2000)...),
		}))
		var sending sync.Mutex
		check(b, rpc.Each(stream, func(response *solverv1.SolveResponse) error {
			for _, question := range response.GetQuestions() {
				time.AfterFunc(delay, func() {
					sending.Lock()
					defer sending.Unlock()
					answered.Add(1)
					_ = stream.Send(&solverv1.SolveRequest{Answers: []*labelerv1.Answer{truthful(question)}})
				})
			}
			return nil
		}))
	}
	b.ReportMetric(100*float64(answered.Load())*delay.Seconds()/inFlight/b.Elapsed().Seconds(), "%busy")
}

// BenchmarkFit times a graph's edge list through the Fit stream.
func BenchmarkFit(b *testing.B) {
	for _, items := range []int32{160, 1600} {
		edges := new(oraclev1.Answers)
		for a := range items {
			for other := a % groups; other < a; other += groups {
				edges.A, edges.B = append(edges.A, a), append(edges.B, other)
			}
		}
		request := &solverv1.FitRequest{
			Settings: &solverv1.Settings{Algorithm: "convex", UnlistedNo: true}, Items: inlineItems(numbers(int(items))...), Answers: edges,
		}
		b.Run(fmt.Sprint(len(edges.A), "-edges"), func(b *testing.B) {
			n := allInOne(b, nil)
			for b.Loop() {
				must(n.fit(request))
			}
		})
	}
}

// BenchmarkCalls times the calls on a finished run.
func BenchmarkCalls(b *testing.B) {
	for _, items := range []int{1000, 100_000} {
		n, ctx := allInOne(b, databasetest.Open(b, b.TempDir())), b.Context()
		n.put(numbers(items))
		n.create(&solverv1.Settings{Algorithm: "disjoint"})
		n.watchWhile(n.answerPacked)
		run := func(name string, call func()) {
			b.Run(fmt.Sprint(name, "/", items), func(b *testing.B) {
				for b.Loop() {
					call()
				}
			})
		}
		run("GetRun", func() { n.state() })
		run("ListRuns", func() { must(n.ListRuns(ctx, &solverv1.ListRunsRequest{})) })
		run("GetResult", func() { n.result() })
		run("NameCluster", func() { must(n.NameCluster(ctx, &solverv1.NameClusterRequest{Run: runName, Cluster: 1, Name: "one"})) })
		run("GetSimilarity", func() { must(n.GetSimilarity(ctx, &solverv1.GetSimilarityRequest{Run: runName, A: "1", B: "999"})) })
		run("ExportReport", func() { n.export() })
		run("ResumeRun", func() {
			must(n.ResumeRun(ctx, &solverv1.ResumeRunRequest{Run: runName}))
			n.watchWhile(func(context.Context) {})
		})
	}
}
