package main

import (
	"cmp"
	"context"
	"crypto/rand"
	"net/url"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/akin/akin/cluster/answer"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/table"
)

type solveCommand struct {
	settingsFlags
	labeler, reviewer labelerFlags
	caps              capFlags
	embed             embedFlags
	store             storeFlags
	output            outputFlags
	layout            tableFlags
	ids               idFlags

	name, question         string
	show                   []string
	answers, reviewAnswers string
	labels                 string
	// secondID is --second-id of akin link.
	secondID        string
	addsItems       bool
	isDetached      bool
	noProgress      bool
	withdrawsEdited bool
	hasDefaultName  bool
	// labelerStop, if set, has the stop and reason with which the labeler ended the run.
	labelerStop *solverv1.Summary
}

func newSolveCommand() *cobra.Command {
	c := &solveCommand{}
	cmd := &cobra.Command{
		Use:   "solve ITEMS",
		Short: "Ask questions, infer the clusters and write them",
		Long: `Ask questions, infer the clusters and write them. ITEMS is a table (CSV, TSV, JSON, .xlsx, Parquet),
plain text with an item a line, a directory of images, or - for standard input.

Every answer is kept. Ctrl-C writes the result so far, and the same command again goes on from there.
A run keeps its stop rule, set size, --distinct-within and --block until a flag changes them.

Labelers:
  web, terminal           people
  llm:MODEL               an OpenAI-compatible endpoint (OPENAI_BASE_URL, OPENAI_API_KEY)
  exec:COMMAND            a program that reads questions and writes answers as JSON Lines
  http(s)://, grpc://     your own service
  offline:FILE            write the next questions to FILE; bring the replies back with --answers
  server:NAME             with --server, a labeler that its operator named
  none                    with --server, tools that call Lease and Submit
  truth:FILE[?flip=0.1]   a simulator over known clusters
  replay:FILE             recorded answers

Exit codes: 0 the stop rule was met; 3 a result was written, but the rule was not met; 2 bad usage or input;
1 any other failure.`,
		Example: `  akin solve items.csv --out clusters.csv
  akin solve photos/ --share --question "Is this the same bird species?"
  akin solve tickets.xlsx --labeler llm:gpt-4.1-mini --question "Same root cause?" --budget 5000
  akin solve tickets.xlsx --reviewer web --review-budget 50
  akin solve today.csv --add --run tickets
  akin solve items.csv --labeler "exec:python3 judge.py" --memberships 1`,
		Args: arguments("ITEMS"),
		RunE: c.run,
	}
	c.register(cmd)
	cmd.Flags().BoolVar(&c.addsItems, "add", false, "ITEMS holds only new items for the run that --run names")
	return cmd
}

// run takes the path of the items, or the two paths of akin link.
func (c *solveCommand) run(cmd *cobra.Command, paths []string) error {
	outcome, err := c.solve(cmd, paths...)
	if err != nil || c.isDetached {
		return err
	}
	if c.store.address == "" && isTerminal(cmd.ErrOrStderr()) {
		defer say(cmd.ErrOrStderr(), "To read and edit the clusters in a browser: akin review %q", c.name)
	}
	return outcome.deliver(cmd, c.output)
}

func (c *solveCommand) register(cmd *cobra.Command, fileRoles ...string) {
	flags := cmd.Flags()
	c.output.register(flags)
	flags.StringVar(&c.question, "question", "", "the `TEXT` that says what \"together\" means (default \"Do these two belong to a common group?\")")
	flags.StringSliceVar(&c.show, "show", nil, "the only `COLUMNS` that a labeler gets (default: all)")
	c.labeler.register(flags)
	flags.Int32Var(&c.settings.SetSize, "set-size", 0,
		"show up to `N` items in a question, from 2 to 64 (default: 8 for web and terminal, 10 for llm:, else 2)")
	c.registerReviewer(flags)
	c.caps.register(flags)
	flags.Int32Var(&c.settings.Repeats, "repeats", 1, "ask a question up to `N` times, for labelers whose votes are independent")
	flags.Int32Var(&c.settings.InFlight, "in-flight", 0, "keep up to `N` questions open at once (default: suits the labeler)")
	flags.StringVar(&c.answers, "answers", "", "first import the answers in this `FILE`")
	registerLabels(flags, &c.labels)
	c.settingsFlags.register(cmd)
	flags.Lookup("max-error").Usage += " (default 0.02 for web, terminal, offline: and llm:)"
	c.embed.register(flags)
	c.ids.register(cmd)
	c.layout.register(cmd, append(fileRoles, "answers", "embeddings", "labeler", "labels")...)
	flags.StringVar(&c.name, "run", "", "the run's `NAME` (default: the base name of ITEMS)")
	flags.BoolVar(&c.withdrawsEdited, "withdraw-edited", false, "accept items whose shown values have changed, and set aside their answers")
	c.store.register(flags)
	flags.BoolVar(&c.isDetached, "detach", false, "with --server: start the run and return, leaving it to go on without this command")
	flags.BoolVar(&c.noProgress, "no-progress", false, "do not show progress")
	flags.StringVar(&c.store.local.HTTP, "watch", "", "serve the live results page at `ADDR` (default: a free port on loopback, for web)")
}

var errNoQuestion = usagef(`a model needs to be told what "together" means: give --question`)

func (c *solveCommand) solve(cmd *cobra.Command, paths ...string) (*outcome, error) {
	ctx, quit := context.WithCancel(cmd.Context())
	defer quit()
	cmd.SetContext(ctx)
	if err := c.checkFlags(cmd, paths); err != nil {
		return nil, err
	}
	input, err := c.readInput(cmd, paths)
	if err != nil {
		return nil, err
	}
	c.labeler.options.Embeddings = input.embeddings
	labelers, err := c.buildLabelers(cmd, input.items, quit)
	if err != nil {
		return nil, err
	}
	// The store is private to its owner, so other users of this machine must not reach it through the page's port.
	c.store.local.Token = rand.Text()
	services, err := c.openServices(cmd, input.items)
	if err != nil {
		return nil, err
	}
	defer services.close()
	if err := c.upload(cmd, services.Client, paths[0], input, labelers); err != nil {
		return nil, err
	}
	if c.isDetached {
		return nil, c.startDetached(cmd, services.Client)
	}
	if services.server != nil && services.server.URL() != "" {
		say(cmd.ErrOrStderr(), "See the results so far at %s/runs/%s/?token=%s", services.server.URL(), url.PathEscape(c.name), c.store.local.Token)
	}
	if err := c.ask(cmd, services.Client, labelers); err != nil {
		return nil, err
	}
	outcome, err := fetchOutcome(context.WithoutCancel(ctx), services.Client, c.name, input.items)
	if err == nil {
		outcome, err = c.waitForReview(cmd, services, outcome)
	}
	if err == nil && c.labelerStop != nil {
		outcome.applyLabelerStop(c.labelerStop)
	}
	return outcome, err
}

func (c *solveCommand) checkFlags(cmd *cobra.Command, paths []string) (err error) {
	if err := cmp.Or(checkStandardInput(paths, c.name, c.usesLabelerKind("terminal")), c.checkLabelers()); err != nil {
		return err
	}
	if c.hasDefaultName = c.name == ""; c.hasDefaultName {
		var names []string
		for _, path := range paths {
			names = append(names, runName(path))
		}
		c.name = strings.Join(names, "-")
	}
	c.question, c.labeler.options.Table = strings.TrimSpace(c.question), c.layout.getOptions("labeler")
	if size := c.settings.GetSetSize(); cmd.Flags().Changed("set-size") && (size < 2 || size > answer.MaxSetSize) {
		return usagef("--set-size must be from 2 to %d, not %d", answer.MaxSetSize, size)
	}
	if c.store.local.HTTP != "" && c.store.address != "" {
		return usagef("--watch is for a run in this process: a server shows its runs at /runs/NAME/")
	}
	if c.settings.Caps, err = c.caps.changes(cmd, &c.labeler, &c.reviewer); err != nil {
		return err
	}
	return cmp.Or(c.check(cmd), checkPositive(cmd, "repeats", "in-flight"), c.embed.resolve(cmd, &c.labeler.labelerOptions),
		c.output.check(slices.Concat(paths, []string{c.answers, c.reviewAnswers, c.labels, c.embeddings, c.labeler.file(), c.reviewer.file()})...))
}

// runName is the base name of a file or directory, without the extension.
func runName(path string) string {
	path = table.TrimGzipExtension(path)
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	base := filepath.Base(path)
	return cmp.Or(strings.TrimSuffix(base, filepath.Ext(base)), base)
}
