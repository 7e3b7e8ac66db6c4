package main

import (
	"github.com/spf13/cobra"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/client"
	"github.com/akin/akin/internal/files"
)

// amending is like with, for an action that changes the answers of the run that args[0] names.
func (c *runsCommand) amending(action runsAction, cmd *cobra.Command) *cobra.Command {
	return c.with(func(cmd *cobra.Command, services client.Client, args []string) error {
		if err := action(cmd, services, args); err != nil {
			return err
		}
		return refit(cmd, services, args[0])
	}, cmd)
}

// refit brings a run's result up to date with its answers, so that no export rests on one that was withdrawn.
// A run that is under way learns of the change by itself.
func refit(cmd *cobra.Command, services client.Client, name string) error {
	run, err := solverRun(cmd.Context(), services, name)
	if err != nil || run == nil || run.GetState() == solverv1.RunState_RUN_STATE_RUNNING {
		return err
	}
	settings := run.GetSettings()
	if algorithm := settings.GetAlgorithm(); algorithm != "" && algorithm != "adaptive" {
		say(cmd.ErrOrStderr(), "Run akin solve again to bring the result up to date.")
		return nil
	}
	defer showActivity(cmd, "Updating the result")()
	settings.Fit, settings.Labeler, settings.Caps = true, "", nil
	if _, err := services.Solver.CreateRun(cmd.Context(), &solverv1.CreateRunRequest{Run: name, Settings: settings}); err != nil {
		return err
	}
	if err := services.Watch(cmd.Context(), name, func(*solverv1.Progress) {}); err != nil {
		return err
	}
	say(cmd.ErrOrStderr(), "The stored result is up to date. Run akin solve again to ask whatever is now in doubt.")
	return nil
}

func (c *runsCommand) withdraw() *cobra.Command {
	request := &oraclev1.CorrectAnswerRequest{}
	cmd := c.amending(func(cmd *cobra.Command, services client.Client, args []string) error {
		request.Run, request.Answer = args[0], &oraclev1.Record{A: args[1], B: args[2]}
		corrected, err := services.Oracle.CorrectAnswer(cmd.Context(), request)
		if err == nil {
			say(cmd.ErrOrStderr(), "Withdrew %s.", count(corrected.GetWithdrawn(), "answer"))
		}
		return err
	}, &cobra.Command{
		Use: "withdraw RUN A B", Short: "Take back the answers on a pair of items, which may then be asked again",
		Example: "  akin runs withdraw items x1 x9", Args: arguments("RUN", "A", "B"),
	})
	cmd.Flags().StringVar(&request.OnlyLabeler, "labeler", "", "withdraw only the answers given under this `NAME`")
	return cmd
}

func (c *runsCommand) dropLabeler() *cobra.Command {
	return c.amending(func(cmd *cobra.Command, services client.Client, args []string) error {
		dropped, err := services.Oracle.DropLabeler(cmd.Context(), &oraclev1.DropLabelerRequest{Run: args[0], Labeler: args[1]})
		if err == nil {
			say(cmd.ErrOrStderr(), "Withdrew %s.", count(dropped.GetWithdrawn(), "answer"))
		}
		return err
	}, &cobra.Command{
		Use: "drop-labeler RUN NAME", Short: "Take back every answer of one labeler",
		Example: "  akin runs drop-labeler items w3", Args: arguments("RUN", "NAME"),
	})
}

func (c *runsCommand) importFile() *cobra.Command {
	var layout tableFlags
	cmd := c.amending(func(cmd *cobra.Command, services client.Client, args []string) error {
		items, err := services.Items(cmd.Context(), args[0], oraclev1.ItemView_ITEM_VIEW_IDS)
		if err != nil {
			return err
		}
		answers, err := readAnswers(args[1], layout.Options, files.NewIndex(items.IDs))
		if err != nil {
			return err
		}
		return importAnswers(cmd, services, args[0], answers)
	}, &cobra.Command{
		Use: "import RUN ANSWERS", Short: "Add answers that were gathered elsewhere",
		Example: "  akin runs import items replies.csv", Args: arguments("RUN", "ANSWERS"),
	})
	layout.register(cmd)
	return cmd
}

func importAnswers(cmd *cobra.Command, services client.Client, run string, answers *files.Answers) error {
	defer showActivity(cmd, "Importing the answers")()
	imported, err := services.ImportAnswers(cmd.Context(), run, answers)
	if err == nil {
		say(cmd.ErrOrStderr(), "Imported %s; the run had %d of the file's already.", count(imported.Added, "answer"), imported.Known)
	}
	if err == nil && len(answers.Constraints) > 0 {
		say(cmd.ErrOrStderr(), "Imported %s of the file's %d.", count(imported.AddedConstraints, "constraint"), len(answers.Constraints))
	}
	return err
}
