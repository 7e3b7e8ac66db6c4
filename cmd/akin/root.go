package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"runtime/debug"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
)

// version is set by the release script. Other builds report what the Go toolchain recorded.
var version string

func commands() []*cobra.Command {
	return []*cobra.Command{
		newDemoCommand(),
		newSolveCommand(),
		newLinkCommand(),
		newReviewCommand(),
		newFitCommand(),
		newScoreCommand(),
		newPlanCommand(),
		newRunsCommand(),
		newBenchCommand(),
		newServeCommand(),
		newHealthCommand(),
	}
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "akin",
		Short: "Sort items into clusters by asking as few questions as possible",
		Long: `akin sorts items into clusters, overlapping or not, by asking "do these two belong together?"
as few times as it can. People, a language model or your own program give the answers.`,
		Example: `  akin demo
  akin solve items.csv --out clusters.csv`,
		Version:       buildVersion(),
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.AddCommand(commands()...)
	keepFlagOrder(root)
	useGroupedFlags(root)
	return root
}

// keepFlagOrder has --help list flags as they were registered, the most used first.
func keepFlagOrder(cmd *cobra.Command) {
	cmd.Flags().SortFlags = false
	for _, sub := range cmd.Commands() {
		keepFlagOrder(sub)
	}
}

func init() { cobra.EnableCommandSorting = false }

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

// execute runs a command line and returns its exit code.
func execute(ctx context.Context, args []string, stdin io.Reader, stdout, stderr io.Writer) int {
	root := newRootCommand()
	root.SetArgs(args)
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		if err := cmd.ValidateRequiredFlags(); err != nil {
			return err
		}
		err := cmd.ValidateFlagGroups()
		started = err == nil
		return err
	}
	cmd, err := root.ExecuteContextC(ctx)
	if err == nil {
		return exitMet
	}
	if !started {
		err = usagef("%v (see %s --help)", err, cmd.CommandPath())
	}
	switch code := status.Code(err); {
	case ctx.Err() != nil && (errors.Is(err, context.Canceled) || code == codes.Canceled):
		err = errors.New("interrupted")
	case code == codes.Unavailable && cmd.Flags().Changed("server"):
		err = fmt.Errorf("the server is not available: check --server and --tls, and that akin serve is running (%w)", err)
	}
	say(stderr, "akin: %s", err.Error())
	return exitCode(err)
}

// arguments requires exactly the named arguments.
func arguments(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) < len(names):
			return fmt.Errorf("%s is missing", names[len(args)])
		case len(args) > len(names):
			return fmt.Errorf("the argument %q is one too many", args[len(names)])
		}
		return nil
	}
}
