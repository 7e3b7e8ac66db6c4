package main

import (
	"context"

	"google.golang.org/protobuf/proto"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/client"
)

// endOfflineRound stops a run whose questions are in their file. A fit replaces it, so that it is not stored as
// cancelled. Only the adaptive solver can fit a part of its own answers.
func (c *solveCommand) endOfflineRound(ctx context.Context, services client.Client) error {
	err := c.cancelRun(ctx, services)
	if err != nil {
		return err
	}
	run, err := solverRun(ctx, services, c.name)
	c.labelerStop = &solverv1.Summary{Stop: solverv1.Stop_STOP_UNFINISHED, Reason: c.describeOfflineRound(run.GetProgress().GetQuestionsToGo())}
	if err != nil || run.GetSettings().GetAlgorithm() != "adaptive" {
		return err
	}
	settings := proto.CloneOf(&c.settings)
	settings.Fit = true
	if _, err := services.Solver.CreateRun(ctx, &solverv1.CreateRunRequest{Run: c.name, Settings: settings}); err != nil {
		return err
	}
	return services.Watch(ctx, c.name, func(*solverv1.Progress) {})
}

// describeOfflineRound says why the stop rule is not met. questionsToGo is negative if unknown.
func (c *solveCommand) describeOfflineRound(questionsToGo int64) string {
	offline := &c.labeler
	if offline.writtenCount == 0 {
		offline = &c.reviewer
	}
	reason := english.Sprintf("waiting for the answers to %s in %s", count(offline.writtenCount, "question"), offline.argument())
	if questionsToGo >= 0 {
		reason += english.Sprintf("; about %d to go, these included", max(questionsToGo, int64(offline.writtenCount)))
	}
	return reason
}
