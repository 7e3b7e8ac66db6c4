package main

import (
	"fmt"
	"strconv"

	"github.com/spf13/cobra"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/client"
)

func parseClusterIDs(args ...string) ([]int32, error) {
	ids := make([]int32, len(args))
	for i, arg := range args {
		id, err := strconv.ParseInt(arg, 10, 32)
		if err != nil {
			return nil, usagef("CLUSTER is a cluster's number, as akin runs show gives it, not %q", arg)
		}
		ids[i] = int32(id)
	}
	return ids, nil
}

// requireArguments requires the named arguments, and accepts more.
func requireArguments(names ...string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		return arguments(names...)(cmd, args[:min(len(args), len(names))])
	}
}

func registerOverrule(cmd *cobra.Command, request *solverv1.EditRunRequest) {
	cmd.Flags().BoolVar(&request.Overrule, "overrule", false, "if this contradicts an earlier edit, let this one win")
}

// withEdit gives a command the action of making one edit to the run that its first argument names. setEdit sets
// request.Edit from the other arguments.
func (c *runsCommand) withEdit(setEdit func(request *solverv1.EditRunRequest, args []string) error, cmd *cobra.Command) *cobra.Command {
	request := &solverv1.EditRunRequest{Wait: true}
	registerOverrule(cmd, request)
	return c.with(func(cmd *cobra.Command, services client.Client, args []string) error {
		if err := setEdit(request, args[1:]); err != nil {
			return err
		}
		request.Run = args[0]
		return sendEdit(cmd, services, request)
	}, cmd)
}

func sendEdit(cmd *cobra.Command, services client.Client, request *solverv1.EditRunRequest) error {
	response, err := services.Edits.EditRun(cmd.Context(), request)
	switch {
	case err != nil:
		return err
	case response.GetUnchanged():
		say(cmd.ErrOrStderr(), "The run has these labels already.")
	case response.GetWithdrawn() > 0:
		say(cmd.ErrOrStderr(), "Recorded, in place of %s: %s.", count(response.GetWithdrawn(), "answer"), response.GetDescription())
	case response.GetNewCluster() != 0:
		say(cmd.ErrOrStderr(), "Recorded: %s. The new cluster is %s.", response.GetDescription(), fmt.Sprint(response.GetNewCluster()))
	default:
		say(cmd.ErrOrStderr(), "Recorded: %s.", response.GetDescription())
	}
	return nil
}

func (c *runsCommand) newMoveCommand() *cobra.Command {
	return c.withEdit(func(request *solverv1.EditRunRequest, args []string) error {
		clusters, err := parseClusterIDs(args[1:]...)
		request.Edit = &solverv1.EditRunRequest_Move{Move: &solverv1.Move{Items: args[:1], Clusters: clusters}}
		return err
	}, &cobra.Command{
		Use: "move RUN ID [CLUSTER...]", Short: "Put an item in exactly these clusters, or in none",
		Example: "  akin runs move items x9 3", Args: requireArguments("RUN", "ID"),
	})
}

func (c *runsCommand) newMergeCommand() *cobra.Command {
	return c.withEdit(func(request *solverv1.EditRunRequest, args []string) error {
		clusters, err := parseClusterIDs(args...)
		request.Edit = &solverv1.EditRunRequest_Merge{Merge: &solverv1.Merge{Clusters: clusters}}
		return err
	}, &cobra.Command{
		Use: "merge RUN CLUSTER CLUSTER...", Short: "Make clusters one, with the id and name of the first",
		Example: "  akin runs merge items 3 7", Args: requireArguments("RUN", "CLUSTER", "a second CLUSTER"),
	})
}

func (c *runsCommand) newSplitCommand() *cobra.Command {
	return c.withEdit(func(request *solverv1.EditRunRequest, args []string) error {
		clusters, err := parseClusterIDs(args[0])
		if err == nil {
			request.Edit = &solverv1.EditRunRequest_Split{Split: &solverv1.Split{Cluster: clusters[0], Items: args[1:]}}
		}
		return err
	}, &cobra.Command{
		Use: "split RUN CLUSTER ID...", Short: "Start a new cluster with these members, and place the others again",
		Example: "  akin runs split items 3 x1 x9", Args: requireArguments("RUN", "CLUSTER", "ID"),
	})
}

func (c *runsCommand) newAcceptCommand() *cobra.Command {
	return c.withEdit(func(request *solverv1.EditRunRequest, args []string) error {
		clusters, err := parseClusterIDs(args...)
		request.Edit = &solverv1.EditRunRequest_Accept{Accept: &solverv1.Acceptance{Clusters: clusters}}
		return err
	}, &cobra.Command{
		Use: "accept RUN CLUSTER...", Short: "Keep the present members of these clusters in them",
		Example: "  akin runs accept items 3 7", Args: requireArguments("RUN", "CLUSTER"),
	})
}

func (c *runsCommand) newUndoCommand() *cobra.Command {
	return c.with(func(cmd *cobra.Command, services client.Client, args []string) error {
		response, err := services.Edits.UndoEdit(cmd.Context(), &solverv1.UndoEditRequest{Run: args[0], Wait: true})
		if err == nil {
			say(cmd.ErrOrStderr(), "Undone: %s.", response.GetDescription())
		}
		return err
	}, &cobra.Command{Use: "undo RUN", Short: "Withdraw the last edit", Example: "  akin runs undo items", Args: arguments("RUN")})
}

func (c *runsCommand) newEditsCommand() *cobra.Command {
	return c.with(func(cmd *cobra.Command, services client.Client, args []string) error {
		response, err := services.Edits.ListEdits(cmd.Context(), &solverv1.ListEditsRequest{Run: args[0]})
		if err != nil {
			return err
		}
		p := newPrinter(cmd.OutOrStdout())
		for i, description := range response.GetDescriptions() {
			p.linef("%d\t%s", i+1, description)
		}
		return p.flush()
	}, &cobra.Command{Use: "edits RUN", Short: "List the standing edits, oldest first", Example: "  akin runs edits items", Args: arguments("RUN")})
}
