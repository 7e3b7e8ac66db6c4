package model

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/akin/akin/cluster/internal/state"
)

// maxCommonSetCount is how many sets are scored for every item.
const maxCommonSetCount = 1536

// SetCount is how many items have a membership set.
type SetCount struct {
	Set   []int32
	Count float64
}

// SetPrior is the prior over overlapping membership sets: for each cardinality k, a Dirichlet process around the base
// distribution,
//
//	P(set) = π(k) · (count(set) + α(k)·base(set | k)) / (count(k) + α(k)).
//
// So clusters that occur together are learned, and an unseen set keeps some weight.
type SetPrior struct {
	Base *BaseDistribution
	// ItemCount is the number of items that it was fitted to.
	ItemCount float64
	// CommonSets lists the most probable nonempty sets in lexical order, and UncommonMass is the probability of all others.
	CommonSets   []CommonSet
	UncommonMass float64

	known         map[uint64]knownSet
	byCardinality []cardinalityPrior
}

type knownSet struct {
	count    float32
	isCommon bool
}

type cardinalityPrior struct {
	count, concentration float64
	// isComplete means that every set of this cardinality is common.
	isComplete bool
}

// CommonSet is a set that is scored for every item.
type CommonSet struct {
	Set []int32
	Key uint64
	// LogPriorWithout is LogPrior for an item that was itself counted under the set.
	LogPrior, LogPriorWithout float64
	// HasSamePrefix means that it differs from the set before it only in its last cluster.
	HasSamePrefix bool
}

// FitSetPrior fits the prior to the counts of distinct sets.
func FitSetPrior(sets []SetCount, hint CardinalityHint, unseenCount float64) *SetPrior {
	var counts SetCounts
	p := &SetPrior{known: make(map[uint64]knownSet, len(sets))}
	for _, s := range sets {
		counts.Add(s.Set, s.Count)
		p.ItemCount += s.Count
		p.known[state.HashSet(s.Set)] = knownSet{count: float32(s.Count)}
	}
	p.Base = FitBaseDistribution(counts, hint, unseenCount)
	p.byCardinality = make([]cardinalityPrior, len(p.Base.LogShares))
	for cardinality, observed := range p.groupByCardinality(sets) {
		own := &p.byCardinality[cardinality]
		for _, o := range observed {
			own.count += o.count
		}
		// α maximizes the leave-one-out probability of the sets, with a slight preference for the base distribution.
		best := math.Inf(-1)
		for concentration := 4.0; concentration < 1e7; concentration *= 3 {
			fit := 0.1 * math.Log(concentration)
			for _, o := range observed {
				fit += o.count * math.Log((max(o.count-1, 0)+concentration*o.base)/(own.count-1+concentration))
			}
			if fit > best {
				own.concentration, best = concentration, fit
			}
		}
	}
	return p
}

type observedSet struct{ count, base float64 }

func (p *SetPrior) groupByCardinality(sets []SetCount) [][]observedSet {
	observed := make([][]observedSet, len(p.byCardinality))
	for _, s := range sets {
		if cardinality := len(s.Set); s.Count > 0 && p.Allows(s.Set) {
			observed[cardinality] = append(observed[cardinality], observedSet{s.Count, p.Base.ComputeConditionalProbability(cardinality, p.Base.SumLogWeights(s.Set))})
		}
	}
	return observed
}

// ComputeLogEvidence returns the log-probability of the sets that the prior was fitted to, each given those before it.
func (p *SetPrior) ComputeLogEvidence(sets []SetCount) (sum float64) {
	for cardinality, observed := range p.groupByCardinality(sets) {
		own := p.byCardinality[cardinality]
		best := math.Inf(-1)
		for _, concentration := range []float64{own.concentration, 1e7} {
			evidence := own.count*p.Base.LogShares[cardinality] + LogGamma(concentration) - LogGamma(concentration+own.count)
			for _, o := range observed {
				evidence += LogGamma(o.count+concentration*o.base) - LogGamma(concentration*o.base)
			}
			best = max(best, evidence)
		}
		sum += best
	}
	return sum
}

// Allows reports whether the set has a positive probability.
func (p *SetPrior) Allows(set []int32) bool {
	return p.AllowsCardinality(len(set)) && !slices.ContainsFunc(set, func(cluster int32) bool { return !p.Base.Covers(cluster) })
}

// AllowsCardinality reports whether sets of the cardinality have a positive probability.
func (p *SetPrior) AllowsCardinality(cardinality int) bool { return cardinality < len(p.byCardinality) }

// IsComplete reports whether CommonSets holds every set of the cardinality.
func (p *SetPrior) IsComplete(cardinality int) bool {
	return p.AllowsCardinality(cardinality) && p.byCardinality[cardinality].isComplete
}

// GetCount returns the count of the set with the given hash, and whether it is in CommonSets.
func (p *SetPrior) GetCount(key uint64) (count float64, isCommon bool) {
	known := p.known[key]
	return float64(known.count), known.isCommon
}

// ComputeLogProbability returns log P(set) from its cardinality, its SumLogWeights and its count.
func (p *SetPrior) ComputeLogProbability(cardinality int, logWeight, count float64) float64 {
	own := &p.byCardinality[cardinality]
	base := p.Base.ComputeConditionalProbability(cardinality, logWeight)
	return p.Base.LogShares[cardinality] + FastLog((max(count, 0)+own.concentration*base)/(own.count+own.concentration)+1e-300)
}

// ListCommonSets fills CommonSets with every set of the cardinalities that are probable and have few enough, and then
// with the most frequent of sets, which it reorders.
func (p *SetPrior) ListCommonSets(sets []SetCount) {
	add := func(set []int32) {
		key := state.HashSet(set)
		if known := p.known[key]; len(set) > 0 && !known.isCommon && p.Allows(set) {
			p.known[key] = knownSet{known.count, true}
			logWeight, count := p.Base.SumLogWeights(set), float64(known.count)
			p.CommonSets = append(p.CommonSets, CommonSet{
				Set: set, Key: key,
				LogPrior: p.ComputeLogProbability(len(set), logWeight, count), LogPriorWithout: p.ComputeLogProbability(len(set), logWeight, count-1),
			})
		}
	}
	clusters := p.Base.Clusters
	for cardinality := range p.byCardinality {
		own := &p.byCardinality[cardinality]
		setCount := combin.GeneralizedBinomial(float64(len(clusters)), float64(cardinality))
		unseenMass := math.Exp(p.Base.LogShares[cardinality]) * own.concentration / (own.count + own.concentration)
		if cardinality > 1 && (setCount+float64(len(p.CommonSets)) > maxCommonSetCount || unseenMass < setCount/4000) {
			continue
		}
		own.isComplete = true
		for _, indices := range combin.Combinations(len(clusters), cardinality) {
			set := make([]int32, cardinality)
			for i, index := range indices {
				set[i] = clusters[index]
			}
			add(set)
		}
	}
	slices.SortStableFunc(sets, func(x, y SetCount) int { return cmp.Compare(y.Count, x.Count) })
	for _, s := range sets[:min(len(sets), maxCommonSetCount/2)] {
		if s.Count >= 0.5 {
			add(s.Set)
		}
	}
	getPrefix := func(s CommonSet) []int32 { return s.Set[:len(s.Set)-1] }
	slices.SortFunc(p.CommonSets, func(x, y CommonSet) int {
		return cmp.Or(slices.Compare(getPrefix(x), getPrefix(y)), slices.Compare(x.Set, y.Set))
	})
	p.UncommonMass = 1 - math.Exp(p.Base.LogShares[0])
	for i := range p.CommonSets {
		p.CommonSets[i].HasSamePrefix = i > 0 && slices.Equal(getPrefix(p.CommonSets[i]), getPrefix(p.CommonSets[i-1]))
		p.UncommonMass -= math.Exp(p.CommonSets[i].LogPrior)
	}
}
