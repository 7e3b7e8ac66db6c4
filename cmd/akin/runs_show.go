package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/client"
	"github.com/akin/akin/internal/printable"
)

func (c *runsCommand) show() *cobra.Command {
	var asJSON bool
	cmd := c.with(func(cmd *cobra.Command, services client.Client, args []string) error {
		if !asJSON {
			return showRun(cmd, services, args[0])
		}
		outcome, err := storedOutcome(cmd.Context(), services, args[0], oraclev1.ItemView_ITEM_VIEW_IDS)
		if err != nil {
			return err
		}
		return outcome.printJSON(cmd.OutOrStdout(), false)
	}, &cobra.Command{Use: "show RUN", Short: "Show a run and the summary of its result", Example: "  akin runs show items", Args: arguments("RUN")})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the summary as JSON")
	return cmd
}

func storedOutcome(ctx context.Context, services client.Client, run string, view oraclev1.ItemView) (*outcome, error) {
	items, err := services.Items(ctx, run, view)
	if err != nil {
		return nil, err
	}
	return fetchOutcome(ctx, services, run, items)
}

// solverRun returns nil for a run that the solver has never started.
func solverRun(ctx context.Context, services client.Client, name string) (*solverv1.Run, error) {
	got, err := services.Solver.GetRun(ctx, &solverv1.GetRunRequest{Run: name})
	if status.Code(err) == codes.NotFound {
		err = nil
	}
	return got.GetRun(), err
}

func showRun(cmd *cobra.Command, services client.Client, name string) error {
	stored, err := services.Oracle.GetLedger(cmd.Context(), &oraclev1.GetLedgerRequest{Run: name})
	if err != nil {
		return err
	}
	run, err := solverRun(cmd.Context(), services, name)
	if err != nil {
		return err
	}
	p := newPrinter(cmd.OutOrStdout())
	printRun(p, stored.GetLedger(), run)
	if run.GetSummary() != nil {
		outcome, err := storedOutcome(cmd.Context(), services, name, oraclev1.ItemView_ITEM_VIEW_UNSPECIFIED)
		if err != nil {
			return err
		}
		p.linef("")
		outcome.print(p)
	}
	return p.flush()
}

func printRun(p *printer, ledger *oraclev1.Ledger, run *solverv1.Run) {
	p.linef("Run\t%s", ledger.GetRun())
	p.linef("Question\t%s", ledger.GetQuestion())
	if size := run.GetSettings().GetSetSize(); size > 2 {
		p.linef("Set size\t%d", size)
	}
	if column := run.GetSettings().GetDistinctWithin(); column != "" {
		p.linef("Distinct within\t%s", column)
	}
	if column := run.GetSettings().GetBlock(); column != "" {
		p.linef("Block\t%s", column)
	}
	p.linef("State\t%s", describeState(run))
	if run.GetError() != "" {
		p.linef("Error\t%s", run.GetError())
	}
	if run.GetState() == solverv1.RunState_RUN_STATE_RUNNING {
		p.linef("Progress\t%s", describeProgress(run.GetProgress()))
	}
	var labelers []string
	for _, labeler := range ledger.GetLabelers() {
		labelers = append(labelers, english.Sprintf("%s (%d)", labeler.GetName(), labeler.GetAnswers()))
	}
	p.linef("Answers\t%d", ledger.GetAnswers())
	if len(labelers) > 0 {
		p.linef("Labelers\t%s", printable.JoinTruncated(labelers, shownLabelers))
	}
	if caps := ledger.GetCaps(); caps.GetBudget() > 0 {
		p.linef("Budget\t%d of %d spent", ledger.GetSpent().GetQuestions(), caps.GetBudget())
	}
	if caps := ledger.GetCaps(); caps.GetReviewBudget() > 0 {
		p.linef("Review budget\t%d of %d spent", ledger.GetSpent().GetReviewQuestions(), caps.GetReviewBudget())
	}
	if caps := ledger.GetCaps(); caps.GetMaxCost() > 0 {
		p.linef("Maximum cost\t%.4f of %v spent", ledger.GetSpent().GetCost(), caps.GetMaxCost())
	}
}

func (c *runsCommand) similarity() *cobra.Command {
	return c.with(func(cmd *cobra.Command, services client.Client, args []string) error {
		got, err := services.Solver.GetSimilarity(cmd.Context(), &solverv1.GetSimilarityRequest{Run: args[0], A: args[1], B: args[2]})
		if err == nil {
			_, err = fmt.Fprintln(cmd.OutOrStdout(), got.GetShared())
		}
		return err
	}, &cobra.Command{
		Use: "similarity RUN A B", Short: "Print how many clusters two items share",
		Example: "  akin runs similarity items x1 x9", Args: arguments("RUN", "A", "B"),
	})
}

func (c *runsCommand) name() *cobra.Command {
	return c.with(func(cmd *cobra.Command, services client.Client, args []string) error {
		clusters, err := parseClusterIDs(args[1])
		if err != nil {
			return err
		}
		_, err = services.Solver.NameCluster(cmd.Context(), &solverv1.NameClusterRequest{Run: args[0], Cluster: clusters[0], Name: args[2]})
		return err
	}, &cobra.Command{
		Use: "name RUN CLUSTER NAME", Short: "Name a cluster, for every later result and export",
		Example: `  akin runs name items 3 "Garden tools"`, Args: arguments("RUN", "CLUSTER", "NAME"),
	})
}
