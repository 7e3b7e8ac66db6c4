package main

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/spf13/cobra"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/client"
)

const (
	redrawInterval   = 200 * time.Millisecond
	spendingInterval = time.Second
)

// watch shows the run's progress until it ends. It draws by the clock, since the solver reports nothing during a long step.
func (c *solveCommand) watch(ctx context.Context, cmd *cobra.Command, services client.Client) error {
	var latest atomic.Pointer[solverv1.Progress]
	if c.usesLabelerKind("terminal") || c.noProgress {
		return services.Watch(ctx, c.name, latest.Store)
	}
	ended := make(chan error, 1)
	go func() { ended <- services.Watch(ctx, c.name, latest.Store) }()
	progress := newProgress(cmd.ErrOrStderr())
	defer progress.clear()
	var (
		spent    string
		lastRead time.Time
	)
	for ticks := time.Tick(redrawInterval); ; {
		select {
		case err := <-ended:
			return err
		case <-ticks:
		}
		if (c.labeler.costsMoney() || c.reviewer.costsMoney()) && time.Since(lastRead) > spendingInterval {
			if stored, err := services.Oracle.GetLedger(ctx, &oraclev1.GetLedgerRequest{Run: c.name}); err == nil {
				spent = describeSpending(stored.GetLedger().GetSpent())
			}
			lastRead = time.Now()
		}
		if state := latest.Load(); state.GetItems() > 0 {
			progress.update(shareDone(state), spent+describeProgress(state))
		}
	}
}

func describeSpending(spent *oraclev1.Spending) (text string) {
	if spent.GetCost() > 0 {
		text = english.Sprintf("cost %.2f, ", spent.GetCost())
	}
	if tokens := spent.GetInputTokens() + spent.GetOutputTokens(); tokens > 0 {
		text += count(tokens, "token") + ", "
	}
	return text
}
