package main

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/client"
	"github.com/akin/akin/internal/database"
)

// runsCommand holds what the commands under `akin runs` share.
type runsCommand struct{ store storeFlags }

// runsAction is the work of one of them.
type runsAction func(cmd *cobra.Command, services client.Client, args []string) error

func newRunsCommand() *cobra.Command {
	c := &runsCommand{}
	cmd := &cobra.Command{
		Use:   "runs",
		Short: "List, show, export, amend and delete stored runs",
		Example: `  akin runs list
  akin runs export items --out report.html`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	c.store.register(cmd.PersistentFlags())
	cmd.AddCommand(c.list(), c.show(), c.export(), c.similarity(), c.name(),
		c.newMoveCommand(), c.newMergeCommand(), c.newSplitCommand(), c.newAcceptCommand(), c.newLabelCommand(), c.newCorrectCommand(),
		c.newUndoCommand(), c.newEditsCommand(),
		c.withdraw(), c.dropLabeler(), c.importFile(), c.cancel(), c.delete())
	return cmd
}

// isAbsent reports whether the store is a local one that has not been created.
func (f *storeFlags) isAbsent() bool {
	data := dataLocation(f.data)
	if f.address != "" || database.IsURL(data) {
		return false
	}
	_, err := os.Stat(filepath.Join(data, database.FileName))
	return errors.Is(err, fs.ErrNotExist)
}

// with gives a command its action, on services that are open while it runs.
func (c *runsCommand) with(action runsAction, cmd *cobra.Command) *cobra.Command {
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		// Looking must not leave an empty store behind.
		if c.store.inMemory = c.store.isAbsent(); c.store.inMemory && len(args) > 0 {
			return usagef("%s holds no runs: give the --data or --server that the run was made with", dataLocation(c.store.data))
		}
		services, err := c.store.open(cmd)
		if err != nil {
			return err
		}
		defer services.close()
		return action(cmd, services.Client, args)
	}
	return cmd
}

type runListing struct {
	Run       string    `json:"run"`
	State     string    `json:"state"`
	Items     int32     `json:"items"`
	Answers   int64     `json:"answers"`
	Simulated bool      `json:"simulated"`
	Clusters  int32     `json:"clusters"`
	Updated   time.Time `json:"updated"`
}

func (c *runsCommand) list() *cobra.Command {
	var asJSON bool
	cmd := c.with(func(cmd *cobra.Command, services client.Client, _ []string) error {
		runs, err := listRuns(cmd.Context(), services)
		switch {
		case err != nil:
			return err
		case asJSON:
			return printJSON(cmd.OutOrStdout(), list(runs))
		case len(runs) == 0:
			say(cmd.ErrOrStderr(), "There are no runs yet: akin solve makes one.")
			return nil
		}
		p := newPrinter(cmd.OutOrStdout())
		p.linef("RUN\tSTATE\tITEMS\tANSWERS\tCLUSTERS\tUPDATED")
		for _, run := range runs {
			p.linef("%s\t%s\t%d\t%d\t%d\t%s", run.Run, run.State, run.Items, run.Answers, run.Clusters, run.Updated.Local().Format("2006-01-02 15:04"))
		}
		return p.flush()
	}, &cobra.Command{Use: "list", Short: "List the stored runs", Example: "  akin runs list", Args: arguments()})
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON")
	return cmd
}

// listRuns lists every run that the oracle has, since the solver knows none that never started.
func listRuns(ctx context.Context, services client.Client) ([]runListing, error) {
	solved := map[string]*solverv1.Run{}
	for request := (&solverv1.ListRunsRequest{}); ; {
		page, err := services.Solver.ListRuns(ctx, request)
		if err != nil {
			return nil, err
		}
		for _, run := range page.GetRuns() {
			solved[run.GetName()] = run
		}
		if request.PageToken = page.GetNextPageToken(); request.GetPageToken() == "" {
			break
		}
	}
	stored, err := services.Oracle.ListLedgers(ctx, &oraclev1.ListLedgersRequest{})
	var runs []runListing
	for _, ledger := range stored.GetLedgers() {
		run := solved[ledger.GetRun()]
		runs = append(runs, runListing{
			Run: ledger.GetRun(), State: describeState(run), Items: ledger.GetItems(), Answers: ledger.GetAnswers(),
			Simulated: ledger.GetSimulated(), Clusters: run.GetSummary().GetClusters(), Updated: ledger.GetUpdateTime().AsTime(),
		})
	}
	return runs, err
}

// describeState gives a finished run's way of stopping, and any other's state.
func describeState(run *solverv1.Run) string {
	switch {
	case run == nil:
		return "new"
	case run.GetState() == solverv1.RunState_RUN_STATE_FINISHED:
		return enumWord(run.GetSummary().GetStop().String(), "STOP_")
	}
	return enumWord(run.GetState().String(), "RUN_STATE_")
}

func (c *runsCommand) cancel() *cobra.Command {
	return c.with(func(cmd *cobra.Command, services client.Client, args []string) error {
		_, err := services.Solver.CancelRun(cmd.Context(), &solverv1.CancelRunRequest{Run: args[0]})
		return err
	}, &cobra.Command{
		Use: "cancel RUN", Short: "Stop a run that is under way, and keep its result so far",
		Example: "  akin runs cancel items --server localhost:7070", Args: arguments("RUN"),
	})
}

func (c *runsCommand) delete() *cobra.Command {
	var withAnswers bool
	cmd := c.with(func(cmd *cobra.Command, services client.Client, args []string) error {
		_, err := services.Solver.DeleteRun(cmd.Context(), &solverv1.DeleteRunRequest{Run: args[0], DeleteAnswers: withAnswers})
		if err == nil {
			say(cmd.ErrOrStderr(), "Deleted the run %q.", args[0])
		}
		return err
	}, &cobra.Command{
		Use: "delete RUN", Short: "Delete a run",
		Example: "  akin runs delete items --delete-answers", Args: arguments("RUN"),
	})
	cmd.Flags().BoolVar(&withAnswers, "delete-answers", false, "delete the run even though it holds real answers")
	return cmd
}
