package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	"github.com/akin/akin/experiments"
	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/table"
	"github.com/akin/akin/services/bench/spec"
)

type benchRunCommand struct {
	benchFlags
	out        reportFolder
	fresh      bool
	encoding   string
	experiment *benchv1.Experiment
}

func newBenchRunCommand() *cobra.Command {
	c := &benchRunCommand{}
	cmd := &cobra.Command{
		Use:   "run FILE.yaml",
		Short: "Run an experiment and write its report",
		Long: `Run an experiment file, or a shipped experiment by its name, and write a page, figures, CSV and JSON.

Trials are stored as they finish. The same command again runs only those that are missing or failed, so it resumes
an experiment or extends an edited one. The exit code is 3 if a trial failed.`,
		Example: `  akin bench run quick
  akin bench run mine.yaml --out report
  akin bench run mine.yaml --server 127.0.0.1:7090`,
		Args:    arguments("FILE.yaml"),
		PreRunE: func(_ *cobra.Command, args []string) error { return c.read(args[0]) },
	}
	c.out.register(cmd)
	cmd.Flags().BoolVar(&c.fresh, "fresh", false, "discard the experiment's stored trials first, as after a change to an algorithm")
	cmd.Flags().IntVar(&c.workers, "workers", 0, "the trials at once in this process (default: one a core)")
	cmd.Flags().StringVar(&c.encoding, "encoding", "", "the `CHARSET` of a file with no byte-order mark (default: UTF-8)")
	c.attach(cmd, c.run)
	cmd.MarkFlagsMutuallyExclusive("workers", "server")
	return cmd
}

// read prefers a file to a shipped experiment of the same name.
func (c *benchRunCommand) read(path string) error {
	shipped, found := experiments.Text(path)
	text := io.NopCloser(strings.NewReader(shipped))
	var err error
	if info, statErr := os.Stat(path); !found || statErr == nil && !info.IsDir() {
		if text, err = table.OpenText(path, c.encoding); err != nil {
			return usagef("%w (the shipped experiments are %s)", err, strings.Join(experiments.Names(), ", "))
		}
	}
	defer text.Close()
	c.experiment, err = spec.Read(text, path)
	return err
}

func (c *benchRunCommand) run(cmd *cobra.Command, client benchv1.BenchServiceClient, _ []string) error {
	name := c.experiment.GetName()
	if err := c.out.create(name); err != nil {
		return err
	}
	last, err := c.follow(cmd, client)
	switch {
	case err != nil && cmd.Context().Err() != nil && c.address != "":
		return fmt.Errorf("interrupted: the server goes on with the experiment, until `akin bench delete %s`", name)
	case err != nil && cmd.Context().Err() != nil:
		return errors.New("interrupted: the finished trials are kept, and the same command runs the rest")
	case err != nil:
		return err
	}
	say(cmd.ErrOrStderr(), "%s: %s finished", name, count(last.GetFinished(), "trial"))
	if err := c.out.write(cmd, client, name); err != nil || last.GetFailed() == 0 {
		return err
	}
	return exitError{fmt.Errorf("%s failed, the first with: %s", count(last.GetFailed(), "trial"), last.GetFirstError()), exitUnmet}
}

// follow starts the experiment and shows its progress to the end, across restarts of the server.
func (c *benchRunCommand) follow(cmd *cobra.Command, client benchv1.BenchServiceClient) (last *benchv1.Status, err error) {
	ctx, name := cmd.Context(), c.experiment.GetName()
	err = rpc.Retry(ctx, func() error {
		if c.fresh {
			_, err := client.DeleteExperiment(ctx, &benchv1.DeleteExperimentRequest{Name: name})
			if err != nil && status.Code(err) != codes.NotFound {
				return err
			}
		}
		created, err := client.CreateExperiment(ctx, &benchv1.CreateExperimentRequest{Experiment: c.experiment})
		last = created.GetStatus()
		return err
	})
	if err != nil {
		return nil, err
	}
	if kept := last.GetFinished(); kept > 0 {
		say(cmd.ErrOrStderr(), "%s: %s stored already (--fresh discards them), ~%d to go", name, count(kept, "trial"), last.GetLeft())
	} else {
		say(cmd.ErrOrStderr(), "%s: ~%s to go", name, count(last.GetLeft(), "trial"))
	}
	bar := newProgress(cmd.ErrOrStderr())
	defer bar.clear()
	err = rpc.Retry(ctx, func() error {
		stream, err := client.WatchExperiment(ctx, &benchv1.WatchExperimentRequest{Name: name})
		if err != nil {
			return err
		}
		return rpc.Each(stream, func(event *benchv1.WatchExperimentResponse) error {
			last = event.GetStatus()
			bar.update(float64(last.GetFinished())/float64(last.GetFinished()+last.GetLeft()),
				english.Sprintf("%s, ~%d to go, %d failed", count(last.GetFinished(), "trial"), last.GetLeft(), last.GetFailed()))
			return nil
		})
	})
	return last, err
}
