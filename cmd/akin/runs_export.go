package main

import (
	"context"
	"io"
	"strings"

	"github.com/spf13/cobra"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/client"
	"github.com/akin/akin/internal/table"
)

func (c *runsCommand) export() *cobra.Command {
	var output outputFlags
	var imageDirectory string
	var omitsRemoved, allColumns bool
	cmd := c.with(func(cmd *cobra.Command, services client.Client, args []string) error {
		run, what, out := args[0], "clusters", output.out
		if len(args) > 1 {
			what = args[1]
		} else if table.GetExtension(out) == ".html" {
			what = "report"
		}
		switch {
		case what == "clusters":
			return exportClusters(cmd, services, run, output)
		case output.withItems:
			return usagef("--with-items is for exporting clusters")
		case what == "answers":
			return exportAnswers(cmd, services, run, out, !omitsRemoved)
		case what == "images":
			outcome, err := fetchCompleteOutcome(cmd.Context(), services, run, oraclev1.ItemView_ITEM_VIEW_UNSPECIFIED)
			if err != nil {
				return err
			}
			return exportImages(cmd, outcome, imageDirectory, out)
		}
		write, known := map[string]func(context.Context, string, io.Writer) error{
			"questions": services.WriteQuestions,
			"report": func(ctx context.Context, run string, w io.Writer) error {
				return services.WriteReport(ctx, run, allColumns, w)
			},
			"similarity": services.WriteSimilarity,
		}[what]
		if !known {
			return usagef("cannot export %q: choose clusters, images, answers, questions, report or similarity", what)
		}
		if !table.IsDelimitedPath(out) {
			return usagef("cannot export the %s as %s: give --out another extension", what, table.GetExtension(out))
		}
		return writeOutput(cmd, out, func(w io.Writer) error { return write(cmd.Context(), run, w) })
	}, &cobra.Command{
		Use:   "export RUN [clusters|images|answers|questions|report|similarity]",
		Short: "Write a run's clusters, images, answers, open questions or report",
		Long: `Write a part of a run:
  clusters     the result, as CSV, JSON, .xlsx or Parquet (the default)
  images       a copy of each image, in a directory for each cluster
  answers      every standing answer, as CSV; for --out FILE.jsonl, with no loss and with the constraints
  questions    the questions that are open, as CSV to fill in
  report       the results page, as one HTML file (the default for --out FILE.html)
  similarity   the number of clusters that each two items share, as a CSV matrix`,
		Example: `  akin runs export items --out clusters.csv
  akin runs export photos images --images photos --out sorted
  akin runs export items answers --out answers.jsonl
  akin runs export items --out report.html`,
		Args: cobra.RangeArgs(1, 2),
	})
	cmd.Flags().StringVarP(&output.out, "out", "o", "", "write to this `FILE`, or for images this directory (default: standard output)")
	output.registerWithItems(cmd.Flags())
	cmd.Flags().StringVar(&imageDirectory, "images", "", "for images: the `DIR` from which the items' image paths start")
	cmd.Flags().BoolVar(&omitsRemoved, "omit-removed", false, "answers: leave out those on items that are no longer in the run")
	cmd.Flags().BoolVar(&allColumns, "all-columns", false, "report: include the columns that labelers are not shown")
	return cmd
}

func exportAnswers(cmd *cobra.Command, services client.Client, run, path string, includeRemoved bool) error {
	if table.IsJSONLines(table.GetExtension(path)) {
		return writeOutput(cmd, path, func(w io.Writer) error { return services.WriteLedger(cmd.Context(), run, includeRemoved, w) })
	}
	if !table.IsDelimitedPath(path) {
		return usagef("cannot export the answers as %s: give --out the extension .csv or .jsonl", table.GetExtension(path))
	}
	return writeOutput(cmd, path, func(w io.Writer) error {
		omissions, err := services.WriteAnswers(cmd.Context(), run, includeRemoved, w)
		if err == nil && len(omissions) > 0 {
			say(cmd.ErrOrStderr(), "CSV leaves out %s. --out FILE.jsonl keeps everything.", strings.Join(omissions, "; "))
		}
		return err
	})
}

func exportClusters(cmd *cobra.Command, services client.Client, run string, output outputFlags) error {
	if err := output.check(); err != nil {
		return err
	}
	view := oraclev1.ItemView_ITEM_VIEW_IDS
	if output.withItems {
		view = oraclev1.ItemView_ITEM_VIEW_UNSPECIFIED
	}
	outcome, err := fetchCompleteOutcome(cmd.Context(), services, run, view)
	if err != nil {
		return err
	}
	return output.writeResult(cmd, outcome)
}

// fetchCompleteOutcome refuses a result that lacks some of the run's items.
func fetchCompleteOutcome(ctx context.Context, services client.Client, run string, view oraclev1.ItemView) (*outcome, error) {
	outcome, err := storedOutcome(ctx, services, run, view)
	if err == nil && outcome.Missing > 0 {
		err = usagef("the result predates %s: run akin solve again to place them", count(outcome.Missing, "item"))
	}
	return outcome, err
}
