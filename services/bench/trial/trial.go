// Package trial runs one trial through the oracle and solver services.
package trial

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/client"
	"github.com/akin/akin/internal/rpc"
)

const cleanUpTimeout = 10 * time.Second

// Runner runs trials. It is safe for concurrent use.
type Runner struct{ client.Client }

// Run gives the outcome of a setup at a seed, which may be a failure. The data set is the one that the truth names.
// If a replica dies the trial starts again. An error means that ctx ended, or that the services stayed out of reach.
func (r Runner) Run(ctx context.Context, setup *benchv1.Setup, data *benchv1.DataSet, seed int32, timeout time.Duration) (*benchv1.Trial, error) {
	limited, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	drawn := draw(setup.GetTruth(), data, uint64(seed))
	var outcome *benchv1.Trial
	err := rpc.Retry(limited, func() (err error) {
		outcome, err = r.attempt(limited, setup, drawn, seed)
		if code := status.Code(err); code == codes.NotFound || code == codes.Aborted || code == codes.Canceled {
			// The run lived in the memory of a replica that has gone.
			return rpc.Unavailable("%w", err)
		}
		return err
	})
	switch {
	case err == nil:
		return outcome, nil
	case ctx.Err() != nil:
		return nil, ctx.Err()
	case limited.Err() != nil || status.Code(err) == codes.DeadlineExceeded:
		err = fmt.Errorf("no result within the timeout of %v", timeout)
	case status.Code(err) == codes.Unavailable:
		return nil, err
	}
	return &benchv1.Trial{Seed: seed, Error: err.Error()}, nil
}

func (r Runner) attempt(ctx context.Context, setup *benchv1.Setup, drawn instance, seed int32) (*benchv1.Trial, error) {
	settings, err := drawn.settings(setup, seed)
	if err != nil {
		return nil, err
	}
	run := "trial-" + rand.Text()
	defer r.cleanUp(ctx, run)
	if _, err := r.PutItems(ctx, &oraclev1.ItemsHeader{Run: run, InMemory: true}, drawn.items); err != nil {
		return nil, err
	}
	if _, err := r.Oracle.Simulate(ctx, &oraclev1.SimulateRequest{Run: run, Simulation: drawn.buildSimulation(setup)}); err != nil {
		return nil, err
	}
	start := time.Now()
	_, err = r.Solver.CreateRun(ctx, &solverv1.CreateRunRequest{Run: run, Settings: settings, Ephemeral: true})
	if status.Code(err) == codes.ResourceExhausted {
		return nil, rpc.Unavailable("%w", err)
	} else if err != nil {
		return nil, err
	}
	diagnostics, err := r.await(ctx, run, setup.GetDiagnostics())
	if err != nil {
		return nil, err
	}
	elapsed := time.Since(start)
	result, err := r.Result(ctx, run, drawn.items.IDs)
	if err != nil {
		return nil, err
	}
	if result.Summary.GetStop() == solverv1.Stop_STOP_CANCELLED {
		return nil, rpc.Unavailable("the solver cancelled the trial's run")
	}
	response, err := r.Oracle.GetLedger(ctx, &oraclev1.GetLedgerRequest{Run: run})
	if err != nil {
		return nil, err
	}
	outcome := score(drawn.truth, result, diagnostics, seed)
	outcome.Seconds, outcome.ItemsShown = elapsed.Seconds(), response.GetLedger().GetSpent().GetItemsShown()
	return outcome, nil
}

// await waits for a run to end, and returns its diagnostics with their parts joined.
func (r Runner) await(ctx context.Context, run string, wanted bool) (diagnostics []*solverv1.Diagnostic, err error) {
	stream, err := r.Solver.WatchRun(ctx, &solverv1.WatchRunRequest{Run: run, Diagnostics: wanted})
	if err != nil {
		return nil, err
	}
	var state *solverv1.Run
	err = rpc.Each(stream, func(event *solverv1.WatchRunResponse) error {
		state = cmp.Or(event.GetRun(), state)
		for _, part := range event.GetDiagnostics() {
			if last := len(diagnostics) - 1; last >= 0 && diagnostics[last].GetName() == part.GetName() {
				diagnostics[last].Values = append(diagnostics[last].Values, part.GetValues()...)
			} else {
				diagnostics = append(diagnostics, part)
			}
		}
		return nil
	})
	if err == nil && state.GetState() == solverv1.RunState_RUN_STATE_INTERRUPTED {
		err = rpc.Unavailable("the solver stopped during the trial's run")
	}
	return diagnostics, cmp.Or(err, client.Failure(state))
}

// cleanUp frees the run's memory. If it cannot, the servers drop the run themselves in time.
func (r Runner) cleanUp(ctx context.Context, run string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), cleanUpTimeout)
	defer cancel()
	if _, err := r.Solver.DeleteRun(ctx, &solverv1.DeleteRunRequest{Run: run}); err != nil {
		_, _ = r.Oracle.DeleteLedger(ctx, &oraclev1.DeleteLedgerRequest{Run: run})
	}
}
