package main

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/client"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/vectors"
	"github.com/akin/akin/services/oracle/labeler"
)

// labelerGrace is how long a labeler has to hand in answers that were under way, and so paid for, when a run ends early.
const labelerGrace = 15 * time.Second

// upload brings the oracle's run up to date with the user's files. It buys embeddings last, once all else is accepted.
func (c *solveCommand) upload(cmd *cobra.Command, services client.Client, path string, input solveInput, labelers []labeler.Labeler) error {
	ctx := cmd.Context()
	header, err := c.buildItemsHeader(ctx, services, path)
	if err != nil {
		return err
	}
	uploaded := input.items
	if c.addsItems {
		uploaded = input.items.Slice(input.storedCount)
	}
	stopActivity := showActivity(cmd, "Storing the items")
	put, err := services.PutItems(ctx, header, uploaded)
	stopActivity()
	if err != nil {
		return err
	}
	if !put.GetCreated() {
		say(cmd.ErrOrStderr(), "Continuing the run %q from %s.", c.name, count(put.GetLedger().GetAnswers(), "answer"))
		if put.GetAdded()+put.GetRemoved() > 0 || c.addsItems {
			say(cmd.ErrOrStderr(), "Items: %d added, %d left out.", put.GetAdded(), put.GetRemoved())
		}
		if put.GetWithdrawn() > 0 {
			say(cmd.ErrOrStderr(), "Set aside %s on edited items.", count(put.GetWithdrawn(), "answer"))
		}
	}
	if c.settings.GetReviewOnly() && !c.settings.GetFit() {
		say(cmd.ErrOrStderr(), "Only the reviewer is asked, since --labeler is not given.")
	}
	for _, answers := range []*files.Answers{input.answers, input.reviewAnswers} {
		if answers != nil {
			if err := importAnswers(cmd, services, c.name, answers); err != nil {
				return err
			}
		}
	}
	if input.labels != nil {
		if err := sendEdit(cmd, services, &solverv1.EditRunRequest{Run: c.name, Edit: input.labels}); err != nil {
			return err
		}
	}
	if err := c.putCaps(ctx, services, labelers); err != nil {
		return err
	}
	switch {
	case c.embeddings != "":
		c.settings.VectorSource, err = vectors.Store(ctx, services.Oracle, c.name, input.embeddings)
	case c.embed.isSet():
		err = c.buyEmbeddings(cmd, services)
	}
	return err
}

// putCaps has the oracle store the caps, provided that they apply to all that this command may pay for.
func (c *solveCommand) putCaps(ctx context.Context, services client.Client, labelers []labeler.Labeler) error {
	if c.settings.GetFit() {
		return nil
	}
	request := &oraclev1.PutCapsRequest{Run: c.name, Caps: c.settings.GetCaps(), Labeler: c.settings.GetLabeler(), Reviewer: c.settings.GetReviewer()}
	for _, local := range labelers {
		request.Labelers = append(request.Labelers, local.Traits().Message())
	}
	if c.labeler.spec == "none" {
		request.Labelers = append(request.Labelers, labeler.Traits{}.Message())
	}
	if c.embed.isSet() {
		request.Labelers = append(request.Labelers, c.embed.config.GetTraits())
	}
	_, err := services.Oracle.PutCaps(ctx, request)
	return err
}

func (c *solveCommand) startDetached(cmd *cobra.Command, services client.Client) error {
	_, err := services.Solver.CreateRun(cmd.Context(), &solverv1.CreateRunRequest{Run: c.name, Settings: &c.settings})
	if err == nil {
		say(cmd.ErrOrStderr(), "Started the run %q. Follow it with akin runs show, and stop it with akin runs cancel.", c.name)
	}
	return err
}

func fetchOutcome(ctx context.Context, services client.Client, run string, items *files.Items) (*outcome, error) {
	result, err := services.Result(ctx, run, items.IDs)
	if err != nil {
		return nil, err
	}
	stored, err := services.Oracle.GetLedger(ctx, &oraclev1.GetLedgerRequest{Run: run})
	if err != nil {
		return nil, err
	}
	ledger := stored.GetLedger()
	return &outcome{Result: result, items: items, ledger: ledger, pairCount: ledger.GetAnswers() - ledger.GetSetAnswers()}, nil
}

// ask runs the solver until it stops, a labeler fails, or the user interrupts. labelers are those in this process.
func (c *solveCommand) ask(cmd *cobra.Command, services client.Client, labelers []labeler.Labeler) error {
	// A Ctrl-C must not cut off answers on their way to the ledger, so only the watching ends with it.
	lasting, stopLabeler := context.WithCancel(context.WithoutCancel(cmd.Context()))
	defer stopLabeler()
	watching, stopWatching := context.WithCancelCause(cmd.Context())
	defer stopWatching(nil)

	var sessions []*labeler.Session
	for _, local := range labelers {
		session, err := labeler.Attach(lasting, services.Oracle, c.name, local)
		if err != nil {
			return err
		}
		defer session.Close()
		sessions = append(sessions, session)
	}
	if c.store.address != "" && !c.settings.GetFit() {
		owner, err := labeler.Connect(lasting, services.Oracle, c.name, oraclev1.SessionRole_SESSION_ROLE_OWNER, nil)
		if err != nil {
			return err
		}
		defer owner.Close()
		c.settings.Caps.RequireOwner = true
	}
	request := &solverv1.CreateRunRequest{Run: c.name, Settings: &c.settings, Ephemeral: c.store.inMemory}
	if _, err := services.Solver.CreateRun(lasting, request); err != nil {
		return err
	}
	var labeling errgroup.Group
	for _, session := range sessions {
		labeling.Go(func() error {
			err := session.Serve(lasting)
			if err != nil {
				stopWatching(err)
			}
			return err
		})
	}

	err := c.watch(watching, cmd, services)
	if errors.Is(context.Cause(watching), labeler.ErrDeferred) {
		err = c.endOfflineRound(lasting, services)
	} else if watching.Err() != nil {
		err = c.cancelRun(lasting, services)
	}
	if err != nil || cmd.Context().Err() != nil {
		defer time.AfterFunc(labelerGrace, stopLabeler).Stop()
	}
	// A Ctrl-C at a terminal also reaches a program that labels, whose death is then no failure.
	failure := labeling.Wait()
	if errors.Is(failure, labeler.ErrUninformative) {
		c.labelerStop = &solverv1.Summary{Stop: solverv1.Stop_STOP_MISFIT, Reason: failure.Error()}
	} else if failure != nil && cmd.Context().Err() == nil && !errors.Is(failure, labeler.ErrDeferred) {
		return failure
	}
	return err
}

// applyLabelerStop replaces the solver's reason to stop. After a misfit it also removes the solver's confidence, which
// assumes that the answers are informative.
func (o *outcome) applyLabelerStop(stop *solverv1.Summary) {
	o.Summary.Stop, o.Summary.Reason = stop.GetStop(), stop.GetReason()
	if stop.GetStop() == solverv1.Stop_STOP_MISFIT {
		o.Confidence, o.Summary.Exact, o.Summary.ExpectedWrong, o.Summary.LeastCertain = nil, nil, nil, nil
	}
}

func (c *solveCommand) cancelRun(ctx context.Context, services client.Client) error {
	cancelled, err := services.Solver.CancelRun(ctx, &solverv1.CancelRunRequest{Run: c.name})
	return cmp.Or(err, client.Failure(cancelled.GetRun()))
}
