package cluster

import (
	"fmt"
	"math"
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/inference"
	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// Checkpoint implements Checkpointer.
func (s *Solver) Checkpoint() *Result {
	if s.engine == nil {
		return &Result{Memberships: make([][]int32, s.problem.Items), Confidence: make([]float64, s.problem.Items)}
	}
	e := s.engine
	sets := slices.Clone(e.belief.Sets)
	for item, set := range sets {
		if set != nil && e.belief.IsSingleton(int32(item)) && e.belief.Items[item].Error+e.belief.Items[item].ReferenceError > 0.5 {
			sets[item] = nil
		}
	}
	e.repairSets(sets)
	result, _ := e.describeSets(sets)
	return result
}

// describeSets returns a result with the sets, their confidences and the noise, and the number that each cluster has in it.
func (e *engine) describeSets(sets [][]int32) (*Result, []int32) {
	b := e.belief
	result := &Result{Memberships: make([][]int32, len(sets)), Confidence: make([]float64, len(sets))}
	numbers := make([]int32, len(b.Sizes))
	for _, set := range sets {
		for _, cluster := range set {
			numbers = state.Extend(numbers, int(cluster)+1)
			numbers[cluster]++
		}
	}
	const minSize = 2
	var clusterCount int32
	for cluster, size := range numbers {
		if numbers[cluster] = state.None; size >= minSize || b.GetKey(int32(cluster)) != state.None {
			numbers[cluster], clusterCount = clusterCount, clusterCount+1
		}
	}
	renumbered := map[uint64][]int32{}
	for item, set := range sets {
		if set == nil {
			continue
		}
		key := state.HashSet(set)
		if renumbered[key] == nil {
			renumbered[key] = state.EmptySet
			for _, cluster := range set {
				renumbered[key] = state.EditSet(renumbered[key], state.None, numbers[cluster])
			}
		}
		result.Memberships[item], result.Confidence[item] = renumbered[key], model.Clamp(1-b.GetError(int32(item)), 0, 1)
	}
	for item, set := range result.Memberships {
		// A singleton has a cluster of its own only if every item must have one.
		if set != nil && len(set) == 0 && e.options.MinMemberships > 0 {
			result.Memberships[item], clusterCount = []int32{clusterCount}, clusterCount+1
		}
	}
	e.describeNoise(result)
	e.describeNames(result, numbers, clusterCount)
	return result, numbers
}

func (e *engine) describeNoise(result *Result) {
	b := e.belief
	counts := model.NewSufficientStatistics(b.Graph)
	b.Graph.VisitAnswers(b.Sets, func(item int32, link state.Link) {
		counts.Add(link.Class, state.CountShared(b.Sets[item], b.Sets[link.Other]), 1)
	})
	describe := func(counts *model.SufficientStatistics) Noise {
		rates := b.Noise.ComputeRates(counts, state.SourceLabeler)
		if review := b.Noise.ComputeRates(counts, state.SourceReviewer); review.AnswerCount > 0 && rates.AnswerCount == 0 {
			rates = review
		}
		return Noise{
			Answers: int64(math.Round(rates.AnswerCount)), FalseYes: rates.FalsePositiveRate(), FalseNo: rates.FalseNegativeRate(),
			Unsure: rates.UnsureCount / max(rates.AnswerCount, 1),
		}
	}
	result.Noise = new(describe(counts))
	for _, own := range counts.SplitByLabeler(b.Graph.LabelerCount) {
		result.Labelers = append(result.Labelers, describe(own))
	}
}

// listBestSets returns each item's most probable set. An item that no yes links to it is a singleton in the assignment.
func (e *engine) listBestSets() [][]int32 {
	b := e.belief
	sets := slices.Clone(b.Sets)
	singletons := b.SelectItems(func(item int32, _ *inference.ItemBelief) bool {
		return len(sets[item]) == 1 && b.Sizes[sets[item][0]] <= 2 && b.IsPure(sets[item][0]) && (b.GetKey(sets[item][0]) == state.None || b.GetLabel(item) == nil)
	})
	b.Prepare()
	if b.Log != nil && b.SetPrior != nil {
		// The assignment also lacks the clusters that no group gave an item.
		others := b.SelectItems(func(item int32, own *inference.ItemBelief) bool { return own.HasGuess && !b.IsSingleton(item) })
		b.RunParallel(len(others), 16, func(w *inference.Worker, index int) {
			if b.ComputeConditional(w, others[index]); len(w.Posterior.GetBestSet()) > 0 {
				sets[others[index]] = slices.Clone(w.Posterior.GetBestSet())
			}
		})
	}
	best := make([][]int32, len(sets))
	b.RunParallel(len(singletons), 16, func(w *inference.Worker, index int) {
		b.ComputeConditional(w, singletons[index])
		best[singletons[index]] = slices.Clone(w.Posterior.GetBestSet())
	})
	for _, item := range singletons {
		// A pair stays unless both of its items are more probably singletons.
		if members := b.GetGroup(item).Members; len(members) == 2 && item == members[0] && b.GetKey(b.Sets[item][0]) == state.None && len(best[members[0]])+len(best[members[1]]) == 0 {
			sets[members[0]], sets[members[1]] = state.EmptySet, state.EmptySet
		}
	}
	// An item that joins another singleton follows it wherever that one goes.
	var resolve func(item int32) []int32
	resolve = func(item int32) []int32 {
		if set := best[item]; len(set) > 0 && b.IsSingleton(item) {
			if best[item] = nil; len(set) == 1 && b.Sizes[set[0]] == 1 && b.IsPure(set[0]) {
				set = resolve(b.PureGroups[set[0]].Members[0])
			}
			sets[item] = set
		}
		return sets[item]
	}
	for _, item := range singletons {
		resolve(item)
	}
	return sets
}

func (e *engine) describeBlocks(result *Result, numbers []int32) {
	const maxAmbiguityCount, minProbability = 20, 0.05
	e.planner.VisitBlocks(func(block *inference.Block, _, _ float64) {
		move := block.Moves[0]
		if move.Probability < minProbability || len(result.Ambiguities) == maxAmbiguityCount || numbers[block.Cluster] == state.None {
			return
		}
		if block.IsWhole && numbers[move.Target] != state.None {
			result.Ambiguities = append(result.Ambiguities, Ambiguity{
				Clusters: []int32{numbers[block.Cluster], numbers[move.Target]}, Text: fmt.Sprintf("These clusters may be one: the probability is %.0f%%.", 100*move.Probability),
			})
		} else if !block.IsWhole {
			result.Ambiguities = append(result.Ambiguities, Ambiguity{
				Clusters: []int32{numbers[block.Cluster]},
				Text:     fmt.Sprintf("%d of its members may belong elsewhere: the probability is %.0f%%.", len(block.Members), 100*block.Error),
			})
		}
	})
}

// describeShowings adds the misplacement rates and the resolution of a run with sets.
func (e *engine) describeShowings(result *Result) {
	b := e.belief
	var all model.BinomialCount
	byLabeler := make([]model.BinomialCount, len(result.Labelers))
	for kind, count := range b.MisplacedCounts {
		labeler := b.Log.Kinds[kind].Labeler
		byLabeler = state.Extend(byLabeler, int(labeler)+1)
		byLabeler[labeler], all = byLabeler[labeler].Plus(count), all.Plus(count)
	}
	result.Labelers = state.Extend(result.Labelers, len(byLabeler))
	for labeler, count := range byLabeler {
		result.Labelers[labeler].Misplaced = count.Successes / max(count.Trials, 1)
	}
	if b.Graph.AnswerCount == 0 {
		result.Noise.FalseYes, result.Noise.FalseNo = 0, 0
	}
	result.Noise.Misplaced = all.Successes / max(all.Trials, 1)
	var pairCount float64
	for _, showing := range b.Log.Showings {
		labeler := b.Log.Kinds[showing.Kind].Labeler
		result.Labelers = state.Extend(result.Labelers, int(labeler)+1)
		result.Labelers[labeler].Answers++
		result.Noise.Answers++
		pairCount += float64(len(showing.Items)*(len(showing.Items)-1)) / 2
	}
	// A cluster whose members all have other clusters shows once two of them are in one question.
	const hitCount = 3
	if result.Resolution = 2; b.SetPrior != nil {
		result.Resolution = int(math.Ceil(float64(len(b.Items)) * min(math.Sqrt(hitCount/(pairCount+1)), 1)))
	}
}

// describeNames names the clusters as the owner did or, failing that, the labelers.
func (e *engine) describeNames(result *Result, numbers []int32, clusterCount int32) {
	b := e.belief
	setName := func(cluster int32, name string) {
		if _, text := answer.SplitName(name); text != "" && cluster != state.None && numbers[cluster] != state.None {
			result.Names = state.Extend(result.Names, int(clusterCount))
			result.Names[numbers[cluster]] = text
		}
	}
	if b.Log != nil {
		for cluster, anchors := range b.RankNames() {
			if anchors != nil {
				setName(int32(cluster), b.Log.Anchors[anchors[0]].Name)
			}
		}
	}
	for key, name := range e.constraints.Names {
		if b.Constraints != nil && key < len(b.Constraints.KeyClusters) {
			setName(b.Constraints.KeyClusters[key], name)
		}
	}
}
