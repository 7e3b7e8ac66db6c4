package inference

import (
	"math"
	"math/rand/v2"
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// Search looks for overlapping clusters. It holds one set for each item of a graph, and scores them together by the
// log joint probability of the sets and the answers. For speed, its noise is one rate for each type of error.
type Search struct {
	Graph *state.Graph
	// Sets has the empty set for an item that shares no cluster.
	Sets [][]int32

	hint   model.CardinalityHint
	random *rand.Rand
	// minErrorRate is the least error rate that its steps assume.
	minErrorRate float64
	// featureCredit stands in for the feature prior, in nats for each of an item's first creditedCounts memberships.
	featureCredit  float64
	creditedCounts []uint8
	creditedTotal  int

	setCounts    []model.SetCount
	setIndices   map[uint64]int
	clusterSizes []int
	// answerCounts is indexed by class and level.
	answerCounts []float64
	prior        *model.SetPrior
	table        *model.Table

	accumulator likelihoodAccumulator
	edits       []setEdit
	// undoLog holds the sets that the present trial has replaced, oldest first.
	undoLog []replacedSet
	// work counts the answers read, which bounds a search without a clock.
	work int
}

type setEdit struct {
	drop, add int32
	logWeight float64
}

type replacedSet struct {
	item int32
	set  []int32
}

// NewSearch starts a search from sets, on a graph from state.Graph.Project.
func NewSearch(graph *state.Graph, sets [][]int32, hint model.CardinalityHint, seed uint64) *Search {
	s := &Search{
		Graph: graph, Sets: slices.Clone(sets), hint: hint, random: rand.New(rand.NewPCG(seed, 1)), minErrorRate: tuned.MinGreedyErrorRate,
		setIndices: map[uint64]int{}, answerCounts: make([]float64, len(graph.Classes)*graph.LevelCount), creditedCounts: make([]uint8, len(sets)),
	}
	for _, set := range sets {
		s.countSet(set, 1)
	}
	graph.VisitAnswers(sets, func(item int32, link state.Link) {
		s.answerCounts[s.getCell(link.Class, state.CountShared(sets[item], sets[link.Other]))]++
	})
	s.refit()
	return s
}

func (s *Search) getCell(class uint32, level int) int {
	return int(class)*s.Graph.LevelCount + min(level, s.Graph.LevelCount-1)
}

func (s *Search) countSet(set []int32, sign int) {
	key := state.HashSet(set)
	index, ok := s.setIndices[key]
	if !ok {
		index, s.setIndices[key], s.setCounts = len(s.setCounts), len(s.setCounts), append(s.setCounts, model.SetCount{Set: set})
	}
	s.setCounts[index].Count += float64(sign)
	for _, cluster := range set {
		s.clusterSizes = state.Extend(s.clusterSizes, int(cluster)+1)
		s.clusterSizes[cluster] += sign
	}
}

// CountErrors returns the answers that contradict the sets, for pairs that share no cluster and for pairs that do.
func (s *Search) CountErrors() (errors [2]model.BinomialCount) {
	for cell, count := range s.answerCounts {
		class, level := s.Graph.Classes[cell/s.Graph.LevelCount], cell%s.Graph.LevelCount
		isError := class.IsPositive() != (level > 0)
		if class.Verdict == answer.Count {
			isError = int(class.SharedCount) != level
		}
		errors[min(level, 1)].Add(isError, count)
	}
	return errors
}

// CountPositives returns the positive answers among all.
func (s *Search) CountPositives() (positives model.BinomialCount) {
	for cell, count := range s.answerCounts {
		positives.Add(s.Graph.Classes[cell/s.Graph.LevelCount].IsPositive(), count)
	}
	return positives
}

func estimateErrorRate(errors model.BinomialCount, maxRate float64) float64 {
	return min((errors.Successes+tuned.PriorErrorCount)/(errors.Trials+tuned.PriorCorrectCount), maxRate)
}

func (s *Search) estimateErrorRates() (falsePositiveRate, falseNegativeRate float64) {
	errors := s.CountErrors()
	falsePositiveRate = estimateErrorRate(errors[0], tuned.MaxFalsePositiveRate)
	if s.Graph.IsEdgeList {
		return falsePositiveRate, estimateErrorRate(errors[1], 0.95-falsePositiveRate)
	}
	errors[1].Successes = errors[1].Trials * model.ShrinkFalseNegativeRate(errors, tuned.MaxFalseNegativePriorCount)
	return falsePositiveRate, estimateErrorRate(errors[1], min(tuned.MaxFalseNegativeRate, 0.95-falsePositiveRate))
}

func (s *Search) refit() {
	s.refitPrior()
	falsePositiveRate, falseNegativeRate := s.estimateErrorRates()
	s.setErrorRates(falsePositiveRate, falseNegativeRate)
}

func (s *Search) setErrorRates(falsePositiveRate, falseNegativeRate float64) {
	s.table = model.NewUnsmoothedTable(model.NewNoise(max(falsePositiveRate, s.minErrorRate), max(falseNegativeRate, s.minErrorRate)), s.Graph)
}

func (s *Search) refitPrior() {
	s.setCounts = slices.DeleteFunc(s.setCounts, func(set model.SetCount) bool { return set.Count == 0 })
	clear(s.setIndices)
	for index, set := range s.setCounts {
		s.setIndices[state.HashSet(set.Set)] = index
	}
	s.prior = model.FitSetPrior(s.setCounts, s.hint, tuned.SearchUnseenCardinalityCount)
	s.work += 16 * len(s.setCounts)
}

// ComputeLogLikelihood returns the log-probability of the answers given the sets, at the estimated error rates.
func (s *Search) ComputeLogLikelihood() float64 {
	falsePositiveRate, falseNegativeRate := s.estimateErrorRates()
	noise := model.NewNoise(falsePositiveRate, falseNegativeRate)
	// The prior on the error rates decides where there are few answers.
	sum := tuned.PriorCorrectCount * (math.Log1p(-falsePositiveRate) + math.Log1p(-falseNegativeRate))
	for cell, count := range s.answerCounts {
		if count > 0 {
			sum += count * math.Log(noise.ComputeLikelihood(s.Graph.Classes[cell/s.Graph.LevelCount], cell%s.Graph.LevelCount, 0))
		}
	}
	return sum
}

// ComputeScore returns the log joint probability, less a penalty for each fitted cluster weight and cardinality share.
func (s *Search) ComputeScore() float64 {
	s.refitPrior()
	var cardinalities uint64
	for _, set := range s.setCounts {
		cardinalities |= 1 << min(len(set.Set), 63)
	}
	parameterCount := len(s.prior.Base.Clusters) - 1
	for ; cardinalities > 0; cardinalities &= cardinalities - 1 {
		parameterCount++
	}
	return s.ComputeLogLikelihood() + s.prior.ComputeLogEvidence(s.setCounts) + s.featureCredit*float64(s.creditedTotal) -
		tuned.ParameterPenalty*float64(parameterCount)
}

// ComputeLogBayesFactor compares the sets with no clusters at all, or one that holds every item.
func (s *Search) ComputeLogBayesFactor() float64 {
	best := math.Inf(-1)
	for _, set := range [][]int32{state.EmptySet, {0}} {
		best = max(best, NewSearch(s.Graph, slices.Repeat([][]int32{set}, len(s.Sets)), s.hint, 0).ComputeScore())
	}
	return s.ComputeScore() - best
}

// CountOverlaps returns the number of items with several clusters.
func (s *Search) CountOverlaps() (count int) {
	for _, set := range s.setCounts {
		if len(set.Set) > 1 {
			count += int(set.Count)
		}
	}
	return count
}

// assign changes an item's set as part of the present trial.
func (s *Search) assign(item int32, set []int32) {
	s.undoLog = append(s.undoLog, replacedSet{item, s.Sets[item]})
	s.replaceSet(item, set)
}

func (s *Search) replaceSet(item int32, set []int32) {
	previous, credited := s.Sets[item], int(s.creditedCounts[item])
	s.countSet(previous, -1)
	s.countSet(set, 1)
	s.Sets[item], s.creditedTotal = set, s.creditedTotal+min(len(set), credited)-min(len(previous), credited)
	s.work += len(s.Graph.Links[item])
	for _, link := range s.Graph.Links[item] {
		if from, to := state.CountShared(previous, s.Sets[link.Other]), state.CountShared(set, s.Sets[link.Other]); from != to {
			s.answerCounts[s.getCell(link.Class, from)]--
			s.answerCounts[s.getCell(link.Class, to)]++
		}
	}
}

// scoreEdits fills s.edits with the item's present set, first, and the plausible sets one edit from it.
func (s *Search) scoreEdits(item int32) {
	const maxGap = 12
	a, set, base := &s.accumulator, s.Sets[item], s.prior.Base
	a.reset(s.table, len(s.clusterSizes))
	for index, link := range s.Graph.Links[item] {
		if other := s.Sets[link.Other]; len(other) > 0 {
			a.addObservation(index, link.Class, 0, other)
		}
	}
	s.work += len(s.Graph.Links[item])
	a.moveTo(set)
	key, logWeight := state.HashSet(set), base.SumLogWeights(set)
	s.edits = s.edits[:0]
	add := func(drop, add int32, logLikelihood model.LogLikelihood) {
		change, cardinality := base.ComputeEdit(drop, add)
		cardinality += len(set)
		score := float64(logLikelihood.Regular) + s.featureCredit*float64(min(cardinality, int(s.creditedCounts[item])))
		if len(s.edits) > 0 && (s.hint.Max == 1 && cardinality > 1 || !s.prior.AllowsCardinality(cardinality) || score+base.LogShares[cardinality] < s.edits[0].logWeight-maxGap) {
			return
		}
		var count float64
		if index, ok := s.setIndices[key^state.HashCluster(drop)^state.HashCluster(add)]; ok {
			if count = s.setCounts[index].Count; len(s.edits) == 0 {
				count--
			}
		}
		s.edits = append(s.edits, setEdit{drop, add, score + s.prior.ComputeLogProbability(cardinality, logWeight+change, count)})
	}
	add(state.None, state.None, a.total)
	a.visitEdits(set, a.clusters, true, add)
}

// step moves the item to a set at most one edit away: the best one if isGreedy, and otherwise a Gibbs sample.
func (s *Search) step(item int32, isGreedy bool) (hasMoved bool) {
	s.scoreEdits(item)
	chosen, best := 0, math.Inf(-1)
	for index, edit := range s.edits {
		if !isGreedy && len(s.edits) > 1 {
			edit.logWeight -= math.Log(s.random.ExpFloat64())
		}
		if edit.logWeight > best+1e-3 {
			chosen, best = index, edit.logWeight
		}
	}
	if chosen > 0 {
		s.assign(item, state.EditSet(s.Sets[item], s.edits[chosen].drop, s.edits[chosen].add))
	}
	return chosen > 0
}

// sweep gives every item a step, and reports whether any moved.
func (s *Search) sweep(isGreedy bool) (hasMoved bool) {
	for item := range s.Sets {
		hasMoved = s.step(int32(item), isGreedy) || hasMoved
	}
	s.undoLog = s.undoLog[:0]
	return hasMoved
}

// converge runs greedy sweeps to a local maximum.
func (s *Search) converge() {
	const maxSweepCount = 4
	for range maxSweepCount {
		hasMoved := s.sweep(true)
		if s.refit(); !hasMoved {
			return
		}
	}
}

// ComputeCertainShare returns the fraction of the items whose set is at least 90% probable, given the others.
func (s *Search) ComputeCertainShare() float64 {
	var count float64
	for item := range s.Sets {
		s.scoreEdits(int32(item))
		var odds float64
		for _, edit := range s.edits[1:] {
			odds += math.Exp(edit.logWeight - s.edits[0].logWeight)
		}
		if odds < 1.0/9 {
			count++
		}
	}
	return count / float64(max(len(s.Sets), 1))
}
