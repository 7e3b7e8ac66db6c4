//go:build slow && linux

package main

import (
	"context"
	"strconv"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/wire"
)

// timeSolver uses a run that Solve takes to its end.
func (s *stopwatch) timeSolver() {
	c, run := s.solver, s.name
	var items []*solverv1.Item
	for item := range s.truth {
		items = append(items, &solverv1.Item{Id: strconv.Itoa(item)})
	}
	settings := &solverv1.Settings{InFlight: 4096}
	s.once("solver Solve", func() error {
		stream, err := c.Solve(s.ctx)
		s.must(err)
		s.must(stream.Send(&solverv1.SolveRequest{Run: run, Settings: settings, Items: items}))
		s.must(until(stream, func(response *solverv1.SolveResponse) bool {
			if len(response.GetQuestions()) > 0 {
				s.must(stream.Send(&solverv1.SolveRequest{Answers: s.reply(response.GetQuestions())}))
			}
			return response.GetResult() != nil
		}))
		return finish(stream)
	})
	s.must(s.checkResult(s.ctx))

	s.thrice("solver GetRun", unary(s, c.GetRun, &solverv1.GetRunRequest{Run: run}))
	s.thrice("solver WatchRun", drained(s, c.WatchRun, &solverv1.WatchRunRequest{Run: run}))
	s.thrice("solver ListRuns", unary(s, c.ListRuns, &solverv1.ListRunsRequest{}))
	s.thrice("solver ListAlgorithms", unary(s, c.ListAlgorithms, &solverv1.ListAlgorithmsRequest{}))
	s.thrice("solver GetResult", drained(s, c.GetResult, &solverv1.GetResultRequest{Run: run}))
	s.thrice("solver NameCluster", unary(s, c.NameCluster, &solverv1.NameClusterRequest{Run: run, Cluster: 1, Name: "first"}))
	s.thrice("solver GetSimilarity", unary(s, c.GetSimilarity, &solverv1.GetSimilarityRequest{Run: run, A: "1", B: "999"}))
	s.thrice("solver ExportReport", drained(s, c.ExportReport, &solverv1.ExportReportRequest{Run: run}))
	s.once("solver StreamSimilarity", s.readThousandSimilarityRows)
	s.once("solver Plan", unary(s, c.Plan, &solverv1.PlanRequest{Items: int32(len(items)), Clusters: 6, Memberships: 2, YesSame: 0.95, YesDifferent: 0.05}))

	answers, err := s.ledger(s.ctx)
	s.must(err)
	fit := &solverv1.FitRequest{Settings: &solverv1.Settings{}, Items: items, Answers: wire.Pack(answers)}
	s.once("solver Fit", func() error {
		stream, err := c.Fit(s.ctx)
		s.must(err)
		s.must(stream.Send(fit))
		return finish(stream)
	})
	s.once("solver ResumeRun", func() error {
		s.must(unary(s, c.ResumeRun, &solverv1.ResumeRunRequest{Run: run})())
		return s.wait(s.ctx)
	})

	// No labeler is left, so a run that needs more answers stays open.
	strict := &solverv1.Settings{InFlight: 4096, Confidence: 0.999999, MinCluster: 2}
	s.once("solver CreateRun", unary(s, c.CreateRun, &solverv1.CreateRunRequest{Run: run, Settings: strict}))
	s.once("solver CancelRun", unary(s, c.CancelRun, &solverv1.CancelRunRequest{Run: run}))
	s.once("solver DeleteRun", unary(s, c.DeleteRun, &solverv1.DeleteRunRequest{Run: run, DeleteAnswers: true}))
	if unary(s, s.oracle.GetLedger, &oraclev1.GetLedgerRequest{Run: run})() == nil {
		s.Error("the deleted run still has a ledger")
	}
}

// readThousandSimilarityRows stops early, since the whole matrix grows with the square of the items.
func (s *stopwatch) readThousandSimilarityRows() error {
	ctx, cancel := context.WithCancel(s.ctx)
	defer cancel()
	stream, err := s.solver.StreamSimilarity(ctx, &solverv1.StreamSimilarityRequest{Run: s.name})
	s.must(err)
	return until(stream, func(row *solverv1.StreamSimilarityResponse) bool { return row.GetId() == "999" })
}
