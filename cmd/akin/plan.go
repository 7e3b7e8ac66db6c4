package main

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/spf13/cobra"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/akin/akin/cluster/features"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/files"
)

type planCommand struct {
	request  solverv1.PlanRequest
	flip     float64
	yesRates []float64
	labeler  labelerFlags
	asJSON   bool
	server   serverFlags
	layout   tableFlags
	ids      idFlags
}

func newPlanCommand() *cobra.Command {
	c := &planCommand{}
	cmd := &cobra.Command{
		Use:   "plan [ITEMS]",
		Short: "Estimate the questions and their cost before spending",
		Long: `Estimate the questions and their cost before spending. It runs the solver on simulated problems of the size
of ITEMS, from easy to hard, and prints the range. What you know narrows it: --clusters, --memberships, --flip.
With --clusters it adds the published methods' theorems and the lower bounds.`,
		Example: `  akin plan items.csv
  akin plan items.csv --labeler llm --clusters 40 --price 0.0003
  akin plan --items 5000 --clusters 8 --memberships 2 --flip 0.05 --price 0.02`,
		Args: cobra.MaximumNArgs(1),
		RunE: c.run,
	}
	flags, r := cmd.Flags(), &c.request
	flags.Int32VarP(&r.Items, "items", "n", 0, "in place of ITEMS, the number `N` of items")
	flags.Int32VarP(&r.Clusters, "clusters", "k", 0, "the number `K` of clusters (default: unknown)")
	flags.Int32Var(&r.Memberships, "memberships", 0, "with --clusters: every item is in `N` clusters (default 1, a partition)")
	flags.Float64Var(&r.P, "p", 0, "instead, an item is in each cluster with probability `P`")
	flags.StringVar(&c.labeler.spec, "labeler", "", "take the default set size and stop rule of this `SPEC`, which is not run (default: web for ITEMS)")
	flags.Int32Var(&r.SetSize, "set-size", 0, "also estimate sets of up to `N` items (default: that of --labeler)")
	flags.Float64Var(&c.flip, "flip", 0, "the labeler is wrong with probability `Q` (default: unknown)")
	flags.Float64SliceVar(&c.yesRates, "yes-rates", nil, "instead, its chances of a yes are `SAME,DIFFERENT`")
	flags.Lookup("yes-rates").DefValue = ""
	flags.Float64Var(&r.Sigma, "sigma", 0, "instead, it says yes when the shared clusters plus normal noise of deviation `S` are above 0")
	flags.BoolVar(&r.Counts, "counts", false, "instead, it says how many clusters two items share")
	flags.Float64Var(&r.Confidence, "confidence", 0.95, "the target probability `P` of an exact result")
	flags.Float64Var(&r.MaxError, "max-error", 0, "instead, the allowed share `E` of wrong items (default: that of --labeler)")
	flags.Float64Var(&r.Price, "price", 0, "the price `X` of a question")
	flags.BoolVar(&r.SkipSimulation, "no-simulation", false, "print only the formulas")
	flags.Uint64Var(&r.Seed, "seed", 1, "`N` seeds the simulation")
	flags.BoolVar(&c.asJSON, "json", false, "print the plan as JSON")
	c.ids.register(cmd)
	c.layout.register(cmd)
	c.server.register(flags)
	return cmd
}

func (c *planCommand) check(cmd *cobra.Command) error {
	err := cmp.Or(
		checkPositive(cmd, "clusters", "memberships", "p", "sigma", "confidence", "max-error", "set-size"),
		checkAtMostOne(cmd, "confidence", "max-error"),
		checkAtMostOne(cmd, "memberships", "p"),
		checkAtMostOne(cmd, "flip", "yes-rates", "sigma", "counts"),
	)
	r := &c.request
	if r.GetClusters() > 0 && r.GetP() == 0 {
		r.Memberships = cmp.Or(r.GetMemberships(), 1)
	}
	if cmd.Flags().Changed("flip") {
		r.YesSame, r.YesDifferent = 1-c.flip, c.flip
	}
	r.SetSize = cmp.Or(r.GetSetSize(), c.labeler.getDefaultSetSize(cmd.InOrStdin()))
	if !cmd.Flags().Changed("confidence") && slices.Contains(maxErrorLabelerKinds, c.labeler.kind()) {
		r.MaxError = cmp.Or(r.GetMaxError(), defaultMaxError)
	}
	if c.yesRates != nil {
		if len(c.yesRates) != 2 || c.yesRates[0] == 0 {
			return usagef("--yes-rates takes two numbers, the larger first, as in 0.9,0.1")
		}
		r.YesSame, r.YesDifferent = c.yesRates[0], c.yesRates[1]
	}
	return err
}

// describeItems puts the size of the items at path into the request, and whether they have features.
func (c *planCommand) describeItems(cmd *cobra.Command, path string) error {
	defer showActivity(cmd, "Reading "+path)()
	items, err := files.ReadItems(path, files.ItemOptions{Options: c.layout.Options, ID: c.ids.id, NoID: c.ids.noID})
	if err != nil {
		return err
	}
	const sampleSize = 1000
	sample := make([][]string, len(items.Cells))
	for column, cells := range items.Cells {
		for i := range min(len(cells), sampleSize) {
			sample[column] = append(sample[column], cells[i*max(len(cells), sampleSize)/sampleSize])
		}
	}
	built, err := features.FromColumns(cmd.Context(), sample)
	c.request.Items, c.request.HasFeatures = int32(len(items.IDs)), new(built != nil)
	return err
}

func (c *planCommand) run(cmd *cobra.Command, paths []string) error {
	if (len(paths) > 0) == cmd.Flags().Changed("items") {
		return usagef("give either a file of ITEMS or their number with --items")
	}
	if len(paths) > 0 {
		c.labeler.spec = cmp.Or(c.labeler.spec, "web")
	}
	if err := c.check(cmd); err != nil {
		return err
	}
	if len(paths) > 0 {
		if err := c.describeItems(cmd, paths[0]); err != nil {
			return err
		}
	}
	services, err := c.server.openSolver(cmd)
	if err != nil {
		return err
	}
	defer services.close()
	stopActivity := showActivity(cmd, "Simulating")
	plan, err := services.Solver.Plan(cmd.Context(), &c.request)
	stopActivity()
	if err != nil {
		return err
	}
	if !c.asJSON {
		return c.print(newPrinter(cmd.OutOrStdout()), plan)
	}
	text, err := protojson.MarshalOptions{UseProtoNames: true, EmitDefaultValues: true}.Marshal(plan)
	if err != nil {
		return err
	}
	return printJSON(cmd.OutOrStdout(), json.RawMessage(text))
}
