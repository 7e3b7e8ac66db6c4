package main

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/table"
	"github.com/akin/akin/internal/vectors"
)

// settingsFlags say how to infer clusters, for both solve and fit.
type settingsFlags struct {
	settings    solverv1.Settings
	memberships string
	yesRates    []float64
	embeddings  string
}

func (f *settingsFlags) register(cmd *cobra.Command) {
	flags, s := cmd.Flags(), &f.settings
	flags.Int32Var(&s.Clusters, "clusters", 0, "the number `K` of clusters, if known (default: learned)")
	flags.StringVar(&f.memberships, "memberships", "", "clusters per item as `N|MIN-MAX`, if known; 1 means a partition (default: learned)")
	flags.Int32Var(&s.MinCluster, "min-cluster", 0, "look for clusters down to `N` items (default: learned)")
	flags.StringVar(&s.DistinctWithin, "distinct-within", "", "items with the same value in this `COLUMN` never share a cluster")
	flags.StringVar(&s.Block, "block", "", "only items with the same value in this `COLUMN` can share a cluster")
	flags.Float64Var(&s.Confidence, "confidence", 0.95, "stop when the whole result is exact with probability `P`")
	flags.Float64Var(&s.MaxError, "max-error", 0, "instead, stop when the expected share of wrong items is at most `E`")
	flags.Uint64Var(&s.Seed, "seed", 1, "`N` seeds every random choice")
	flags.StringSliceVar(&s.FeatureColumns, "features", nil, "judge likeness from these `COLUMNS` only (default: all)")
	flags.BoolVar(&s.NoFeatures, "no-features", false, "use the answers only, and nothing that the items say")
	flags.StringVar(&f.embeddings, "embeddings", "", "judge likeness from the vectors in this .npy, Parquet, CSV or JSON `FILE`")
	flags.StringVar(&s.Algorithm, "algorithm", "adaptive", "the `NAME` of the method; see docs/algorithms.md for the published ones")
	flags.Float64SliceVar(&f.yesRates, "yes-rates", nil, "for a published method: the chances of a yes, `SAME,DIFFERENT`")
	flags.Lookup("yes-rates").DefValue = ""
	flags.Int32Var(&s.Sample, "sample", 0, "for a published method: the sample size `N`")
	flags.Float64Var(&s.Kappa, "kappa", 0, "for the convex method: the weight `X` of the answers")
	flags.StringToStringVar(&s.Params, "param", nil, "for a published method: any other parameter, `KEY=VALUE`")
	flags.Lookup("param").DefValue = ""
}

// check refuses what is wrong whatever the items are. The solver checks the ranges; only here can a zero that the
// user gave be told from none.
func (f *settingsFlags) check(cmd *cobra.Command) error {
	if err := checkPositive(cmd, "clusters", "min-cluster", "confidence", "max-error", "sample", "kappa"); err != nil {
		return err
	}
	for _, group := range [][]string{{"confidence", "max-error"}, {"no-features", "features", "embeddings"}, {"no-features", "embeddings", "embed"}} {
		if err := checkAtMostOne(cmd, group...); err != nil {
			return err
		}
	}
	s := &f.settings
	if s.GetMaxError() > 0 {
		s.Confidence = 0
	}
	if f.yesRates != nil {
		if len(f.yesRates) != 2 {
			return usagef("--yes-rates takes two numbers, as in 0.9,0.1")
		}
		s.YesRates = &solverv1.YesRates{Same: f.yesRates[0], Different: f.yesRates[1]}
	}
	if f.memberships == "" {
		return nil
	}
	var err error
	s.MinMemberships, s.MaxMemberships, err = parseMemberships(f.memberships)
	return err
}

func parseMemberships(text string) (least, most int32, err error) {
	low, high, isRange := strings.Cut(text, "-")
	if !isRange {
		high = low
	}
	from, lowErr := strconv.ParseUint(low, 10, 16)
	to, highErr := strconv.ParseUint(high, 10, 16)
	if lowErr != nil || highErr != nil || to < max(from, 1) {
		return 0, 0, usagef("--memberships %q must be a number such as 1, or a range such as 0-3", text)
	}
	return int32(from), int32(to), nil
}

// listValueColumns returns the columns whose values the settings need, so that none is taken for the id.
func (f *settingsFlags) listValueColumns() []string {
	return slices.Concat(f.settings.GetFeatureColumns(), []string{f.settings.GetDistinctWithin(), f.settings.GetBlock()})
}

// forItems matches the flags to the items, and reads their embeddings if there are any.
func (f *settingsFlags) forItems(items *files.Items, options table.Options) (embeddings *vectors.Matrix, err error) {
	s := &f.settings
	var featuresErr, distinctErr, blockErr error
	s.FeatureColumns, featuresErr = selectColumns("features", s.GetFeatureColumns(), items)
	s.DistinctWithin, distinctErr = selectColumn("distinct-within", s.GetDistinctWithin(), items)
	s.Block, blockErr = selectColumn("block", s.GetBlock(), items)
	if err := cmp.Or(featuresErr, distinctErr, blockErr); err != nil || f.embeddings == "" {
		return nil, err
	}
	return vectors.Read(f.embeddings, items.IDs, vectors.Options{Options: options, ID: items.IDColumn})
}

func checkPositive(cmd *cobra.Command, names ...string) error {
	for _, name := range names {
		if cmd.Flags().Changed(name) {
			flag := cmd.Flags().Lookup(name)
			if value, _ := strconv.ParseFloat(flag.Value.String(), 64); !(value > 0) {
				return usagef("--%s must be above 0, not %s", name, flag.Value)
			}
		}
	}
	return nil
}

func checkAtMostOne(cmd *cobra.Command, names ...string) error {
	given := ""
	for _, name := range names {
		if !cmd.Flags().Changed(name) {
			continue
		}
		if given != "" {
			return usagef("give --%s or --%s, not both", given, name)
		}
		given = name
	}
	return nil
}
