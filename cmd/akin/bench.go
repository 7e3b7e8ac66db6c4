package main

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/akin/akin/experiments"
	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/table"
	"github.com/akin/akin/services/bench"
)

func newBenchCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "bench",
		Short: "Run experiments on simulated labelers, and write their reports",
		Example: `  akin bench run quick
  akin bench examples quick > mine.yaml
  akin bench run mine.yaml --out report`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error { return cmd.Help() },
	}
	cmd.AddCommand(newBenchRunCommand(), newBenchExamplesCommand(), newBenchListCommand(), newBenchReportCommand(), newBenchDeleteCommand())
	return cmd
}

func withBench(ctx context.Context, config bench.Config) func(*services) error {
	return func(s *services) error {
		config.DB, config.Oracle, config.Solver, config.Logger = s.db, s.Oracle, s.Solver, s.logger
		service, err := bench.New(ctx, config)
		if err != nil {
			return err
		}
		s.onClose(func() { _ = service.Close() })
		return service.Register(s.server)
	}
}

// benchFlags say where the bench is.
type benchFlags struct {
	storeFlags
	workers int
}

// attach gives a command these flags, and has it run with a client of the bench.
func (f *benchFlags) attach(cmd *cobra.Command, run func(*cobra.Command, benchv1.BenchServiceClient, []string) error) *cobra.Command {
	f.register(cmd.Flags())
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		s, err := f.open(cmd, withBench(cmd.Context(), bench.Config{Workers: f.workers}))
		if err != nil {
			return err
		}
		defer s.close()
		return run(cmd, benchv1.NewBenchServiceClient(s.conn), args)
	}
	return cmd
}

func newBenchExamplesCommand() *cobra.Command {
	return &cobra.Command{
		Use:       "examples [NAME]",
		Short:     "List the shipped experiments, or print one",
		Example:   "  akin bench examples quick > mine.yaml",
		ValidArgs: experiments.Names(),
		Args:      cobra.MatchAll(cobra.MaximumNArgs(1), cobra.OnlyValidArgs),
		RunE: func(cmd *cobra.Command, args []string) error {
			text := strings.Join(experiments.Names(), "\n") + "\n"
			if len(args) > 0 {
				text, _ = experiments.Text(args[0])
			}
			_, err := io.WriteString(cmd.OutOrStdout(), text)
			return err
		},
	}
}

func newBenchListCommand() *cobra.Command {
	return new(benchFlags).attach(&cobra.Command{
		Use: "list", Short: "List the stored experiments", Example: "  akin bench list", Args: cobra.NoArgs,
	}, func(cmd *cobra.Command, client benchv1.BenchServiceClient, _ []string) error {
		stored, err := client.ListExperiments(cmd.Context(), &benchv1.ListExperimentsRequest{})
		if err != nil {
			return err
		}
		p := newPrinter(cmd.OutOrStdout())
		p.linef("EXPERIMENT\tTRIALS\tFAILED\tLEFT")
		for _, status := range stored.GetExperiments() {
			p.linef("%s\t%d\t%d\t%d", status.GetName(), status.GetFinished(), status.GetFailed(), status.GetLeft())
		}
		return p.flush()
	})
}

func newBenchDeleteCommand() *cobra.Command {
	return new(benchFlags).attach(&cobra.Command{
		Use: "delete NAME", Short: "Stop an experiment and delete its trials", Example: "  akin bench delete quick", Args: arguments("NAME"),
	}, func(cmd *cobra.Command, client benchv1.BenchServiceClient, args []string) error {
		_, err := client.DeleteExperiment(cmd.Context(), &benchv1.DeleteExperimentRequest{Name: args[0]})
		return err
	})
}

func newBenchReportCommand() *cobra.Command {
	var out reportFolder
	cmd := &cobra.Command{
		Use: "report NAME", Short: "Write the report of a stored experiment, finished or not",
		Example: "  akin bench report quick --out report", Args: arguments("NAME"),
	}
	out.register(cmd)
	return new(benchFlags).attach(cmd, func(cmd *cobra.Command, client benchv1.BenchServiceClient, args []string) error {
		return out.write(cmd, client, args[0])
	})
}

type reportFolder struct{ path string }

func (f *reportFolder) register(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.path, "out", "", "the `DIR` for the report's files (default: NAME-report)")
}

func (f *reportFolder) create(experiment string) error {
	f.path = cmp.Or(f.path, experiment+"-report")
	if err := os.MkdirAll(f.path, 0o777); err != nil {
		return usagef("cannot make the folder for the report (choose another with --out): %w", err)
	}
	return nil
}

// write fetches an experiment's report, and prints the path of its page.
func (f *reportFolder) write(cmd *cobra.Command, client benchv1.BenchServiceClient, experiment string) error {
	var files map[string][]byte
	err := rpc.Retry(cmd.Context(), func() error {
		files = map[string][]byte{}
		stream, err := client.ExportReport(cmd.Context(), &benchv1.ExportReportRequest{Name: experiment})
		if err != nil {
			return err
		}
		return rpc.Each(stream, func(part *benchv1.ExportReportResponse) error {
			name := filepath.Base(part.GetFile())
			files[name] = append(files[name], part.GetContent()...)
			return nil
		})
	})
	if err == nil {
		err = f.create(experiment)
	}
	for name, content := range files {
		if err == nil {
			err = table.WriteFile(filepath.Join(f.path, name), func(w io.Writer) error {
				_, err := w.Write(content)
				return err
			})
		}
	}
	if err == nil {
		_, err = fmt.Fprintln(cmd.OutOrStdout(), filepath.Join(f.path, "report.html"))
	}
	return err
}
