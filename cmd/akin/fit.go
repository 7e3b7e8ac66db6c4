package main

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/akin/akin/internal/files"
)

type fitCommand struct {
	settingsFlags
	server          serverFlags
	output          outputFlags
	layout          tableFlags
	ids             idFlags
	items, unlisted string
	labels          string
}

func newFitCommand() *cobra.Command {
	c := &fitCommand{}
	cmd := &cobra.Command{
		Use:   "fit ANSWERS",
		Short: "Infer clusters from answers or graph edges that you already have",
		Long: `Infer clusters from answers or graph edges that you already have. It asks nothing and stores nothing.
ANSWERS has the columns a,b,answer[,labeler], or a,b,shared for counts, or just a,b for edges, or
question,id,group[,name][,labeler] for sets. It may also be the .jsonl file of akin runs export RUN answers.`,
		Example: `  akin fit answers.csv --items items.csv --out clusters.csv
  akin fit edges.csv --memberships 1`,
		Args: arguments("ANSWERS"),
		RunE: func(cmd *cobra.Command, args []string) error { return c.run(cmd, args[0]) },
	}
	flags := cmd.Flags()
	c.output.register(flags)
	flags.StringVar(&c.items, "items", "", "the `FILE` of items (default: those that the answers name)")
	c.ids.register(cmd)
	flags.StringVar(&c.unlisted, "unlisted", "", "what a pair with no row means, `unknown|no` (default: no for edges, else unknown)")
	registerLabels(flags, &c.labels)
	c.register(cmd)
	c.layout.register(cmd, "items", "embeddings", "labels")
	c.server.register(flags)
	return cmd
}

func (c *fitCommand) run(cmd *cobra.Command, path string) error {
	if c.unlisted != "" && c.unlisted != "no" && c.unlisted != "unknown" {
		return usagef("--unlisted must be unknown or no, not %q", c.unlisted)
	}
	if err := cmp.Or(c.check(cmd), c.output.check(path, c.items, c.labels, c.embeddings)); err != nil {
		return err
	}
	items, answers, err := c.read(cmd, path)
	if err != nil {
		return err
	}
	embeddings, err := c.forItems(items, c.layout.getOptions("embeddings"))
	if err != nil {
		return err
	}
	if c.unlisted == "no" && len(answers.Sets) > 0 {
		return usagef("--unlisted no is for pairs, and %s holds answers to sets", path)
	}
	c.settings.Fit, c.settings.UnlistedNo = true, c.unlisted == "no" || c.unlisted == "" && answers.Edges

	services, err := c.server.openSolver(cmd)
	if err != nil {
		return err
	}
	defer services.close()
	stopActivity := showActivity(cmd, "Inferring the clusters")
	result, err := services.Fit(cmd.Context(), &c.settings, items, embeddings, answers)
	stopActivity()
	if err != nil {
		return err
	}
	return (&outcome{Result: result, items: items, pairCount: int64(len(answers.List))}).deliver(cmd, c.output)
}

func (c *fitCommand) read(cmd *cobra.Command, path string) (*files.Items, *files.Answers, error) {
	defer showActivity(cmd, "Reading the input")()
	items, index := &files.Items{}, files.OpenIndex()
	if c.items != "" {
		var err error
		items, err = files.ReadItems(c.items, files.ItemOptions{
			Options: c.layout.getOptions("items"), ID: c.ids.id, NoID: c.ids.noID, KeepOriginal: c.output.withItems,
			ValueColumns: c.listValueColumns(),
		})
		if err != nil {
			return nil, nil, err
		}
		index = files.NewIndex(items.IDs)
	}
	answers, err := readAnswers(path, c.layout.Options, index)
	if err == nil && c.labels != "" {
		err = addLabelConstraint(answers, index, c.labels, c.layout.getOptions("labels"))
	}
	items.IDs = index.IDs
	return items, answers, cmp.Or(err, c.output.checkItemCount(items))
}
