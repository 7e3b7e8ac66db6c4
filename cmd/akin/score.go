package main

import (
	"github.com/spf13/cobra"

	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/printable"
	"github.com/akin/akin/internal/table"
)

type scoreReport struct {
	Items int `json:"items"`
	// Unscored counts the found items that the truth does not list.
	Unscored      int      `json:"unscored"`
	TrueClusters  int      `json:"true_clusters"`
	FoundClusters int      `json:"found_clusters"`
	Wrong         int      `json:"wrong"`
	Precision     float64  `json:"precision"`
	Recall        float64  `json:"recall"`
	F1            float64  `json:"f1"`
	Omega         float64  `json:"omega"`
	NMI           float64  `json:"nmi"`
	WrongIDs      []string `json:"wrong_ids"`
}

func newScoreCommand() *cobra.Command {
	var (
		layout tableFlags
		asJSON bool
	)
	cmd := &cobra.Command{
		Use:   "score FOUND TRUTH",
		Short: "Compare found clusters with true ones",
		Long: `Compare found clusters with true ones. Both files have the columns id and cluster, a row a membership.
The items of TRUTH are scored, so it may cover only a sample.`,
		Example: "  akin score clusters.csv truth.csv",
		Args:    arguments("FOUND", "TRUTH"),
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := score(args[0], args[1], layout.getOptions("found"), layout.Options)
			if err != nil {
				return err
			}
			if asJSON {
				return printJSON(cmd.OutOrStdout(), report)
			}
			return report.print(newPrinter(cmd.OutOrStdout()))
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the scores as JSON")
	layout.register(cmd, "found")
	return cmd
}

func score(foundPath, truthPath string, foundOptions, truthOptions table.Options) (*scoreReport, error) {
	found, err := files.ReadMemberships(foundPath, foundOptions)
	if err != nil {
		return nil, err
	}
	truth, err := files.ReadMemberships(truthPath, truthOptions)
	if err != nil {
		return nil, err
	}
	rows, err := found.Align(truth.IDs)
	if err != nil {
		return nil, err
	}
	s := membership.Score(truth.Rows, rows)
	report := &scoreReport{
		Items: s.Items, Unscored: len(found.IDs) - len(truth.IDs), TrueClusters: s.TrueClusters, FoundClusters: s.FoundClusters,
		Wrong: s.Wrong, Precision: s.Precision, Recall: s.Recall, F1: s.F1, Omega: s.Omega, NMI: s.NMI, WrongIDs: []string{},
	}
	if s.Wrong > 0 {
		for _, item := range membership.Wrong(truth.Rows, rows) {
			report.WrongIDs = append(report.WrongIDs, truth.IDs[item])
		}
	}
	return report, nil
}

func (r *scoreReport) print(p *printer) error {
	p.linef("Items\t%d", r.Items)
	if r.Unscored > 0 {
		p.linef("Not scored\t%s that the truth does not list", count(r.Unscored, "item"))
	}
	p.linef("Clusters\t%d found, %d true", r.FoundClusters, r.TrueClusters)
	p.linef("Wrong items\t%d (%s) %s", r.Wrong, percent(float64(r.Wrong)/float64(r.Items)), printable.JoinTruncated(r.WrongIDs, 8))
	p.linef("Pair precision\t%.4f", r.Precision)
	p.linef("Pair recall\t%.4f", r.Recall)
	p.linef("Pair F1\t%.4f", r.F1)
	p.linef("Omega index\t%.4f", r.Omega)
	p.linef("Overlapping NMI\t%.4f", r.NMI)
	return p.flush()
}
