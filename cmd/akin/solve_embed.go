package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"google.golang.org/protobuf/proto"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/client"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle/embeddings"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/openai"
)

// embedFlags say which vectors to buy.
type embedFlags struct {
	config embeddings.Config
	price  float64
}

func (f *embedFlags) register(flags *pflag.FlagSet) {
	flags.StringVar(&f.config.Model, "embed", "", "judge likeness from the vectors of this OpenAI-compatible `MODEL`")
	flags.Float64Var(&f.price, "embed-price", 0, "the price `X` of a million embedded tokens (default: IN of --price IN,OUT)")
}

func (f *embedFlags) isSet() bool { return f.config.Model != "" }

// resolve completes the configuration from the environment and the labeler's flags.
func (f *embedFlags) resolve(cmd *cobra.Command, options *labelerOptions) (err error) {
	hasOwnPrice := cmd.Flags().Changed("embed-price")
	switch {
	case hasOwnPrice && (!f.isSet() || !wire.IsAmount(f.price)):
		return usagef("--embed-price needs --embed, and a finite price of 0 or more")
	case !f.isSet():
		return nil
	case hasOwnPrice:
		f.config.Price = &oraclev1.TokenPrice{Input: f.price}
	case len(options.price) == 2:
		f.config.Price = &oraclev1.TokenPrice{Input: options.price[0]}
	}
	f.config.Timeout = options.options.Timeout
	f.config.Endpoint, err = openai.ReadEmbeddingEndpoint(os.Getenv)
	return err
}

// buyEmbeddings points the settings at the model's vectors, unless a cap leaves some of them unbought.
func (c *solveCommand) buyEmbeddings(cmd *cobra.Command, services client.Client) error {
	ctx, config := cmd.Context(), c.embed.config
	pending, err := embeddings.ListPending(ctx, services.Oracle, c.name, config.Model)
	if err != nil {
		return err
	}
	settings := proto.CloneOf(&c.settings)
	settings.VectorSource = pending.Source
	if _, err := services.Solver.CreateRun(ctx, &solverv1.CreateRunRequest{Run: c.name, Settings: settings, ValidateOnly: true}); err != nil {
		return err
	}
	if !pending.IsEmpty() && c.settings.GetFit() {
		say(cmd.ErrOrStderr(), "--budget 0 buys no embeddings, so this result uses the items' columns.")
		return nil
	}

	progress := newProgress(cmd.ErrOrStderr())
	config.OnProgress = func(doneCount, totalCount int) {
		progress.update(float64(doneCount)/float64(totalCount), english.Sprintf("%d/%d items embedded", doneCount, totalCount))
	}
	config.OnRejected = func(itemID, reason string) {
		progress.clear()
		say(cmd.ErrOrStderr(), "The item %q gets no embedding: %s", itemID, shorten(reason, 200))
	}
	err = pending.Fetch(ctx, config)
	progress.clear()
	if errors.Is(err, labeler.ErrCapReached) {
		say(cmd.ErrOrStderr(), "--max-cost does not cover all the embeddings, so this result uses the items' columns. Those bought are kept.")
		return nil
	}
	c.settings.VectorSource = pending.Source
	return err
}
