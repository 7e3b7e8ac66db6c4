package main

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/akin/akin/examples/everyday"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/table"
)

type demoCommand struct {
	output  outputFlags
	noise   float64
	seed    uint64
	setSize int32
	save    string
}

func newDemoCommand() *cobra.Command {
	c := &demoCommand{}
	cmd := &cobra.Command{
		Use:   "demo",
		Short: "Solve a shipped example with a simulated noisy labeler",
		Long: `Sort everyday things into overlapping clusters, with a simulated labeler that gets some answers wrong.
It sorts sets of items and names the groups. For comparison, the example is then solved with pairs.
akin is told neither the number of clusters nor the noise. The example is model-labelled. Nothing is stored.`,
		Example: `  akin demo
  akin demo --noise 0.15
  akin demo --save example && akin solve example/items.csv   # answer the questions yourself`,
		Args: arguments(),
		RunE: func(cmd *cobra.Command, _ []string) error { return c.run(cmd) },
	}
	flags := cmd.Flags()
	flags.Float64Var(&c.noise, "noise", 0.05, "the `SHARE` of items in sets, and of pairs, that get a wrong answer")
	flags.Int32Var(&c.setSize, "set-size", 10, "show up to `N` items in a question; 2 asks only pairs")
	flags.Uint64Var(&c.seed, "seed", 1, "`N` seeds every random choice")
	flags.StringVar(&c.save, "save", "", "only copy the example's items.csv and truth.csv into `DIR`")
	c.output.register(flags)
	flags.Lookup("out").Usage = "write the result to this .csv, .json, .xlsx or .parquet `FILE`"
	return cmd
}

func (c *demoCommand) run(cmd *cobra.Command) error {
	if c.save != "" {
		if err := os.CopyFS(c.save, everyday.Files); err != nil {
			return usagef("cannot save the example: %w", err)
		}
		say(cmd.ErrOrStderr(), "Saved items.csv and truth.csv in %s. Their question is: %s", c.save, everyday.Question)
		return nil
	}
	if !(c.noise >= 0 && c.noise < 0.5) {
		return usagef("--noise must be at least 0 and below 0.5, not %v", c.noise)
	}
	// The example goes through files, as a user's items would.
	directory, err := os.MkdirTemp("", "akin-demo")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(directory) }()
	if err := os.CopyFS(directory, everyday.Files); err != nil {
		return err
	}
	outcome, err := c.solve(cmd, directory, c.setSize)
	if err != nil {
		return err
	}
	if c.output.out != "" {
		if err := c.output.writeResult(cmd, outcome); err != nil {
			return err
		}
	}
	if c.output.json {
		return cmp.Or(outcome.printJSON(cmd.OutOrStdout(), false), outcome.unmet())
	}
	return cmp.Or(c.print(cmd, directory, outcome), outcome.unmet())
}

func (c *demoCommand) solve(cmd *cobra.Command, directory string, setSize int32) (*outcome, error) {
	defer cmd.SetContext(cmd.Context()) // solveCommand.solve leaves a cancelled one.
	solve := &solveCommand{name: "demo", question: everyday.Question, output: c.output, store: storeFlags{inMemory: true}}
	solve.labeler.spec = fmt.Sprintf("truth:%s?flip=%v&misplace=%[2]v&true-names", filepath.Join(directory, "truth.csv"), c.noise)
	solve.settings.Seed, solve.settings.SetSize = c.seed, setSize
	return solve.solve(cmd, filepath.Join(directory, "items.csv"))
}

func (c *demoCommand) print(cmd *cobra.Command, directory string, solved *outcome) error {
	truth, err := files.ReadMemberships(filepath.Join(directory, "truth.csv"), table.Options{})
	if err != nil {
		return err
	}
	rows, err := truth.Align(solved.IDs)
	if err != nil {
		return err
	}
	countRight := func(o *outcome) int { return len(rows) - len(membership.Wrong(rows, o.Rows)) }
	p := newPrinter(cmd.OutOrStdout())
	p.linef("Asked a simulated labeler %q It gets %s of its answers wrong.", everyday.Question, percent(c.noise))
	p.linef("")
	solved.print(p)
	p.linef("Checked\t%d of %d items match the example's model-labelled truth", countRight(solved), len(rows))
	if c.setSize > 2 {
		withPairs, err := c.solve(cmd, directory, 2)
		if err != nil {
			return err
		}
		summary := withPairs.Summary
		p.linef("With pairs\t%s, which showed each item %.1f times; %d items match", count(summary.GetQuestions(), "question"),
			float64(summary.GetItemsShown())/float64(len(rows)), countRight(withPairs))
	}
	p.linef("All pairs\t%s", count(solved.allPairs(), "question"))
	p.linef("")
	p.linef("Next, with your own items: akin solve items.csv --out clusters.csv")
	return p.flush()
}
