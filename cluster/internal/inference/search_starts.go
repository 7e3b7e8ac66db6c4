package inference

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// RunMultiStartSearch fits the graph from several random starts and from initial, and returns the searches with the
// highest score first. clusterCount is a guess at the number of clusters, or 0.
func (b *Belief) RunMultiStartSearch(graph *state.Graph, initial [][]int32, clusterCount int, hint model.CardinalityHint, seed uint64) []*Search {
	const sweepCount, guidedSweepCount, minWork = 60, 20, 2e6
	starts := []int{3, 6, 10, 16, 0}
	if clusterCount > 0 {
		starts = []int{clusterCount, clusterCount + 2, clusterCount*3/2 + 2, max(clusterCount*2/3, 2), 0}
	}
	searches, scores := make([]*Search, len(starts)), make([]ScoredItem, len(starts))
	b.RunParallel(len(starts), 1, func(_ *Worker, index int) {
		ownSeed := state.Hash(seed + uint64(len(initial)<<8|index))
		var s *Search
		if starts[index] == 0 {
			s = NewSearch(graph, initial, hint, ownSeed)
			s.anneal(sweepCount/6, 0)
		} else {
			s = NewSearch(graph, sampleSets(len(initial), starts[index], hint, ownSeed), hint, ownSeed)
			s.anneal(sweepCount, guidedSweepCount)
		}
		s.improve(max(3*s.work, minWork), true, 0.01)
		searches[index], scores[index] = s, ScoredItem{int32(index), s.ComputeScore()}
	})
	SortByScore(scores)
	ranked := make([]*Search, len(scores))
	for rank, score := range scores {
		ranked[rank] = searches[score.Item]
	}
	return ranked
}

func sampleSets(itemCount, clusterCount int, hint model.CardinalityHint, seed uint64) [][]int32 {
	random := rand.New(rand.NewPCG(seed, 2))
	sets := make([][]int32, itemCount)
	for item := range sets {
		sets[item] = []int32{random.Int32N(int32(clusterCount))}
		if hint.Max != 1 && random.IntN(2) == 0 {
			sets[item] = state.EditSet(sets[item], state.None, random.Int32N(int32(clusterCount)))
		}
	}
	return sets
}

// anneal runs Gibbs sweeps and ends at a local maximum. In the first guidedSweepCount sweeps the noise follows from
// the yes rate, since noise fitted to random sets would say that clusters do not matter.
func (s *Search) anneal(sweepCount, guidedSweepCount int) {
	const referenceWork = 100_000
	s.minErrorRate = tuned.MinSamplingErrorRate
	// A large graph says more in each sweep, and needs fewer.
	scale := min(1, math.Sqrt(referenceWork/float64(2*s.Graph.AnswerCount+1)))
	sweepCount, guidedSweepCount = int(float64(sweepCount)*scale), int(float64(guidedSweepCount)*scale)
	positives := s.CountPositives()
	yesRate := (positives.Successes + 0.5) / (positives.Trials + 1)
	for sweep := range sweepCount {
		if s.refit(); sweep < guidedSweepCount {
			contrast := 0.3 + 0.4*float64(sweep)/float64(guidedSweepCount)
			s.setErrorRates(yesRate*(1-contrast), (1-yesRate)*(1-contrast))
		}
		s.sweep(false)
	}
	s.refit()
	s.converge()
}

// ListSets returns the items' shared sets with the clusters numbered from 0, and the cluster that each number stands
// for. An unassigned item gets the empty set.
func (b *Belief) ListSets(items []int32) (sets [][]int32, clusters []int32) {
	numbers := make([]int32, len(b.Sizes))
	for _, item := range items {
		for _, cluster := range b.GetSharedSet(item) {
			numbers[cluster] = 1
		}
	}
	for cluster, isUsed := range numbers {
		if numbers[cluster] = int32(len(clusters)); isUsed > 0 {
			clusters = append(clusters, int32(cluster))
		}
	}
	byGroup := make([][]int32, len(b.Groups))
	sets = slices.Repeat([][]int32{state.EmptySet}, len(items))
	for index, item := range items {
		if group := b.GetGroup(item); group != nil && !b.IsSingleton(item) {
			if byGroup[group.Index] == nil {
				for _, cluster := range group.Set {
					byGroup[group.Index] = append(byGroup[group.Index], numbers[cluster])
				}
			}
			sets[index] = byGroup[group.Index]
		}
	}
	return sets, clusters
}

// SearchStructure looks for clusters that moves of items and disjoint blocks cannot reach, and adopts them if they
// explain the answers better. Disjoint clusters give way to overlap only if that also beats their pair effects.
// It reports whether it adopted a change, and whether that made or redefined an overlapping cluster.
func (b *Belief) SearchStructure() (hasChanged, hasNewCluster bool) {
	if b.Log != nil || b.IsReviewing {
		// Groups show new and overlapping clusters directly, and the search would not trust a reviewer above the first labeler.
		return false, false
	}
	if b.Masses != nil {
		return b.mergeSparseClusters(), false
	}
	errors := b.Counts.CountErrors()
	if errors[0].Successes+errors[1].Successes == 0 && b.SetPrior == nil && b.DifficultShare == 0 {
		return false, false
	}
	items := b.SelectItems(func(item int32, own *ItemBelief) bool { return !b.IsSingleton(item) || own.ReferenceError < 0.5 })
	sets, clusters := b.ListSets(items)
	s := NewSearch(b.Graph.Project(items), sets, b.Hint, b.Seed+uint64(b.Graph.AnswerCount))
	var membershipCount int
	for item, set := range sets {
		s.creditedCounts[item] = uint8(min(len(set), math.MaxUint8))
		membershipCount += len(set)
	}
	s.featureCredit = b.FeatureGain * float64(len(items)) / float64(membershipCount+1)
	maxWork := max(20*s.Graph.AnswerCount, 2e6)
	if b.SetPrior != nil {
		hasChanged = s.improve(maxWork, s.Graph.AnswerCount < tuned.MaxExhaustiveAnswerCount && b.Features == nil, tuned.BirthMargin)
	} else {
		hasChanged = b.searchFromDisjoint(s, maxWork)
	}
	if overlapCount := s.CountOverlaps(); (hasChanged || b.SetPrior != nil) && overlapCount > 0 && float64(overlapCount) < tuned.RareOverlapShare*float64(len(items)) {
		// The search has improved the disjoint clusters too, which is no evidence for the overlap of a few items.
		if disjoint := s.removeOverlap(); s.ComputeScore() < disjoint.ComputeScore()+tuned.OverlapMargin+b.ComputeConfusionGain() {
			s, hasChanged = disjoint, b.SetPrior != nil || b.Features == nil
		}
	}
	if !hasChanged {
		return false, false
	}
	clusterCount := max(len(s.clusterSizes), len(clusters))
	keptCounts, previousSizes := make([]int, clusterCount), make([]int, clusterCount)
	for item, set := range sets {
		for _, cluster := range set {
			if previousSizes[cluster]++; slices.Contains(s.Sets[item], cluster) {
				keptCounts[cluster]++
			}
		}
	}
	for cluster, size := range s.clusterSizes {
		hasNewCluster = hasNewCluster || size > 0 && 3*keptCounts[cluster] < 2*max(size, previousSizes[cluster])
	}
	hadOverlap := b.SetPrior != nil
	b.Adopt(items, s.Sets, clusters)
	return true, b.SetPrior != nil && (hasNewCluster || !hadOverlap)
}

// searchFromDisjoint improves s, which starts from disjoint clusters, and reports whether to adopt its sets.
func (b *Belief) searchFromDisjoint(s *Search, maxWork int) bool {
	clusterCount := s.countClusters()
	s.hint.Max = 1
	s.converge()
	disjointScore := s.ComputeScore()
	if s.hint = b.Hint; b.Hint.Max != 1 {
		s.refit()
		s.converge()
	}
	hasChanged := s.improve(maxWork, false, tuned.BirthMargin)
	if s.CountOverlaps() == 0 {
		// The search does not know that features chose the pairs, so it takes a chain of similar items for one cluster.
		return hasChanged && (b.Features == nil || s.countClusters() >= clusterCount)
	}
	return s.ComputeScore() > disjointScore+tuned.OverlapMargin+b.ComputeConfusionGain()
}

// ComputeConfusionGain is ComputeNoiseModelGain, or 0 if dissimilar items often have a yes. Overlap gives pair effects
// and a slope too, but unlike a labeler's confusion it also joins items that have next to nothing in common.
func (b *Belief) ComputeConfusionGain() float64 {
	// The yeses must exceed the rate by three standard deviations.
	errors := b.Counts.CountDissimilarErrors()
	if expected := tuned.MaxDissimilarYesRate * errors.Trials; errors.Successes > expected+3*math.Sqrt(expected) {
		return 0
	}
	return b.ComputeNoiseModelGain()
}

// removeOverlap returns the disjoint sets that are nearest to s.
func (s *Search) removeOverlap() *Search {
	sets := slices.Clone(s.Sets)
	for item, set := range sets {
		sets[item] = set[:min(len(set), 1)]
	}
	disjoint := NewSearch(s.Graph, sets, model.CardinalityHint{Max: 1}, s.random.Uint64())
	disjoint.featureCredit = s.featureCredit
	for item, count := range s.creditedCounts {
		disjoint.creditedCounts[item] = count
		disjoint.creditedTotal += min(len(sets[item]), int(count)) - int(count)
	}
	disjoint.converge()
	return disjoint
}

func (s *Search) countClusters() (count int) {
	for _, size := range s.clusterSizes {
		if size > 1 {
			count++
		}
	}
	return count
}

// ComputeNoiseModelGain returns by how many nats the pair effects and the similarity explain the answers better than
// one rate for each type of error.
func (b *Belief) ComputeNoiseModelGain() float64 {
	return max(b.Effects.ComputeGain(), 0) + max(b.Counts.ComputeSimilarityGain(), 0)*tuned.SimilarityGainWeight
}
