package driver

import (
	"cmp"
	"math"
	"strings"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/solver/registry"
)

const (
	// DefaultInFlight suits a program that answers at once.
	DefaultInFlight = 4096
	// personSetsInFlight is the default for people who answer sets, each of which should profit from the answers before it.
	personSetsInFlight = 4
)

// Check refuses settings that are invalid whatever the items are.
func Check(entry registry.Entry, s *solverv1.Settings) error {
	within := func(x, low, high float64) bool { return x >= low && x <= high }
	for _, rule := range []struct {
		holds   bool
		message string
	}{
		{min(s.GetClusters(), s.GetMinCluster(), s.GetSample()) >= 0, "clusters, min-cluster and sample may not be negative"},
		{min(s.GetMinMemberships(), s.GetMaxMemberships()) >= 0, "memberships may not be negative"},
		{s.GetMaxMemberships() == 0 || s.GetMinMemberships() <= s.GetMaxMemberships(), "the fewest memberships exceed the most"},
		{s.GetClusters() == 0 || s.GetMinMemberships() <= s.GetClusters(), "an item cannot have more memberships than there are clusters"},
		{s.GetClusters() <= cluster.MaxOverlappingClusters || s.GetMaxMemberships() == 1,
			"the limit is 4,096 overlapping clusters: a partition (memberships 1) may have more"},
		{s.GetConfidence() >= 0 && s.GetConfidence() < 1, "confidence must be above 0 and below 1, such as 0.95"},
		{s.GetMaxError() >= 0 && s.GetMaxError() < 1, "max-error must be a share above 0 and below 1, such as 0.01"},
		{within(s.GetYesRates().GetSame(), 0, 1) && within(s.GetYesRates().GetDifferent(), 0, 1), "yes-rates must be from 0 to 1"},
		{within(s.GetKappa(), 0, math.MaxFloat64), "kappa must be a positive number"},
		{s.GetSetSize() == 0 || s.GetSetSize() >= 2 && s.GetSetSize() <= answer.MaxSetSize, "set-size must be from 2 to 64"},
		{s.GetBlock() == "" || !strings.EqualFold(s.GetBlock(), s.GetDistinctWithin()),
			"block and distinct-within name the same column, so no two items could share a cluster"},
		{entry.IsMixed || s.GetSetSize() <= 2, "the algorithm " + entry.Name + " asks only pairs: leave out set-size"},
		{entry.IsMixed || !s.GetHasReviewer() && s.GetReviewer()+s.GetDistinctWithin()+s.GetBlock() == "",
			"the algorithm " + entry.Name + " takes no reviewer, distinct-within or block: use " + registry.Default},
		{s.GetFit() || !s.GetUnlistedNo(), "unlisted pairs can be taken as \"no\" only in a fit"},
		{!s.GetNoFeatures() || len(s.GetFeatureColumns()) == 0 && s.GetVectorSource() == "", "no-features rules out feature columns and vectors"},
	} {
		if !rule.holds {
			return rpc.Invalid("%s", rule.message)
		}
	}
	return cmp.Or(wire.CheckQueueSettings(s.GetRepeats(), s.GetInFlight()), wire.CheckCaps(s.GetCaps()))
}

// buildOptions takes the start of the Ask stream, or nil if nothing will be asked.
func buildOptions(s *solverv1.Settings, started *oraclev1.AskStarted) cluster.Options {
	labeler := started.GetLabeler()
	o := cluster.Options{
		Seed: s.GetSeed(), Clusters: int(s.GetClusters()), MinCluster: int(s.GetMinCluster()),
		MinMemberships: int(s.GetMinMemberships()), MaxMemberships: int(s.GetMaxMemberships()),
		Confidence: s.GetConfidence(), MaxError: s.GetMaxError(), Repeats: int(s.GetRepeats()),
		InFlight: int(cmp.Or(s.GetInFlight(), labeler.GetInFlight(), DefaultInFlight)),
		Anchored: s.GetAnchored() || labeler.GetHuman(), UnlistedNo: s.GetUnlistedNo(), Batched: s.GetBatched(),
		Sample: int(s.GetSample()), Kappa: s.GetKappa(), Params: s.GetParams(),
		SetSize: int(s.GetSetSize()), Presorted: s.GetSetSize() > 2 && (s.GetPresorted() || labeler.GetHuman()),
		HasReviewer: started != nil && s.GetHasReviewer() || started.GetReviewer() != nil,
	}
	if o.Presorted && s.GetInFlight() == 0 {
		o.InFlight = personSetsInFlight
	}
	if rates := s.GetYesRates(); rates != nil {
		o.YesRates = &cluster.YesRates{Same: rates.GetSame(), Different: rates.GetDifferent()}
	}
	return o
}
