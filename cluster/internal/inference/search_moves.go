package inference

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// searchMove is a change of whole clusters.
type searchMove struct {
	apply func()
	// isBirth means that it adds a cluster, which must raise the score by a margin.
	isBirth bool
}

// improve tries births, deaths, merges and splits until none raises the score or maxWork is done. With isExhaustive it
// tries every cluster, and not only those that the answers point at. It reports whether it kept a change.
func (s *Search) improve(maxWork int, isExhaustive bool, birthMargin float64) (hasChanged bool) {
	maxWork += s.work
	hasConverged := false
	for hasImproved := true; hasImproved && s.work < maxWork; {
		hasImproved = false
		for _, move := range s.listMoves(isExhaustive) {
			if !hasConverged {
				s.converge()
				hasConverged = true
			}
			margin := 0.01
			if move.isBirth {
				margin = birthMargin
			}
			if s.work < maxWork && s.try(margin, move.apply) {
				hasImproved, hasChanged = true, true
			}
		}
	}
	return hasChanged
}

// try applies a change, lets the items around it respond, and keeps the outcome if the score rises by margin.
func (s *Search) try(margin float64, apply func()) bool {
	before := s.ComputeScore()
	s.undoLog = s.undoLog[:0]
	if apply(); len(s.undoLog) == 0 {
		return false
	}
	s.relax()
	if s.ComputeScore() > before+margin {
		s.refit()
		return true
	}
	for _, replaced := range slices.Backward(s.undoLog) {
		s.replaceSet(replaced.item, replaced.set)
	}
	s.refitPrior()
	return false
}

// relax gives greedy steps to the items that a trial has changed and to their reference items, until none moves.
func (s *Search) relax() {
	const maxPassCount = 6
	isDue := make([]bool, len(s.Sets))
	for pass, done := 0, 0; pass < maxPassCount && done < len(s.undoLog); pass++ {
		for _, replaced := range s.undoLog[done:] {
			isDue[replaced.item] = true
			for _, link := range s.Graph.Links[replaced.item] {
				isDue[link.Other] = true
			}
		}
		done = len(s.undoLog)
		s.refitPrior()
		for item := range isDue {
			if isDue[item] {
				isDue[item] = false
				s.step(int32(item), true)
			}
		}
	}
}

type clusterPair struct{ a, b int32 }

// blockStatistics counts the yeses that each cluster alone explains, and those between clusters that none explains.
type blockStatistics struct {
	inside  []model.BinomialCount
	between map[clusterPair]model.BinomialCount
	// commonCounts holds the number of items in both clusters, and overlapCounts the number with any other cluster.
	commonCounts  map[clusterPair]float64
	overlapCounts []float64
}

func (s *Search) computeBlockStatistics() blockStatistics {
	b := blockStatistics{
		inside: make([]model.BinomialCount, len(s.clusterSizes)), between: map[clusterPair]model.BinomialCount{},
		commonCounts: map[clusterPair]float64{}, overlapCounts: make([]float64, len(s.clusterSizes)),
	}
	// A sample of a large graph's answers gives the rates between clusters well enough.
	const maxBetweenCount = 50_000
	stride := int32(s.Graph.AnswerCount/maxBetweenCount + 1)
	s.Graph.VisitAnswers(s.Sets, func(item int32, link state.Link) {
		own, other, isYes := s.Sets[item], s.Sets[link.Other], s.Graph.Classes[link.Class].IsPositive()
		sharedCount := state.CountShared(own, other)
		for _, c := range own {
			if sharedCount == 1 && slices.Contains(other, c) {
				b.inside[c].Add(isYes, 1)
			}
			for _, d := range other {
				if sharedCount == 0 && item%stride == 0 {
					pair := clusterPair{min(c, d), max(c, d)}
					count := b.between[pair]
					count.Add(isYes, 1)
					b.between[pair] = count
				}
			}
		}
	})
	for _, set := range s.setCounts {
		for i, c := range set.Set {
			if len(set.Set) > 1 {
				b.overlapCounts[c] += set.Count
			}
			for _, d := range set.Set[i+1:] {
				b.commonCounts[clusterPair{c, d}] += set.Count
			}
		}
	}
	return b
}

func (s *Search) listMoves(isExhaustive bool) (moves []searchMove) {
	const minLogRatio, minSupport, minCommonShare = 4, 1.25, 0.6
	b := s.computeBlockStatistics()
	// Disjoint clusters are merged and dissolved by the full model, which knows the features and the pair effects.
	isEligible := func(cluster int32) bool {
		return isExhaustive || b.overlapCounts[cluster] > 0.2*float64(s.clusterSizes[cluster])
	}
	merges := map[clusterPair]bool{}
	for pair, count := range b.between {
		if (isEligible(pair.a) || isEligible(pair.b)) && (2*count.Successes > count.Trials || isExhaustive && 4*count.Successes > count.Trials) {
			merges[pair] = true
		}
	}
	for pair, count := range b.commonCounts {
		if count > minCommonShare*float64(min(s.clusterSizes[pair.a], s.clusterSizes[pair.b])) {
			merges[pair] = true
		}
	}
	for _, pair := range slices.SortedFunc(maps.Keys(merges), func(x, y clusterPair) int { return cmp.Or(cmp.Compare(x.a, y.a), cmp.Compare(x.b, y.b)) }) {
		moves = append(moves, searchMove{apply: func() { s.merge(pair.a, pair.b) }})
	}
	var inside model.BinomialCount
	for _, count := range b.inside {
		inside = inside.Plus(count)
	}
	falsePositiveRate, _ := s.estimateErrorRates()
	for _, cluster := range s.prior.Base.Clusters {
		own, size := b.inside[cluster], s.clusterSizes[cluster]
		if isEligible(cluster) && (isExhaustive || size < 8 || own.Successes < minSupport*float64(size)) {
			moves = append(moves, searchMove{apply: func() { s.merge(state.None, cluster) }})
		}
		others := inside.Minus(own)
		// Every cluster may hide two, so the false yeses are a second reference for its noes.
		expectedRate := max((others.Successes+1)/(others.Trials+1.1), 1-2*falsePositiveRate)
		if own.Trials-own.Successes >= 2 && size >= 6 && (isExhaustive || own.ComputeLogLikelihoodRatio(expectedRate) < -minLogRatio) {
			for _, sharesRest := range []bool{false, true} {
				moves = append(moves, searchMove{isBirth: true, apply: func() { s.split(cluster, sharesRest) }})
			}
		}
	}
	return append(moves, s.listBirths(falsePositiveRate)...)
}

func (s *Search) listMembers(cluster int32) (members []int32) {
	for item, set := range s.Sets {
		if slices.Contains(set, cluster) {
			members = append(members, int32(item))
		}
	}
	return members
}

// merge moves the members of source into target, which may be None.
func (s *Search) merge(target, source int32) {
	if target == state.None || s.clusterSizes[target] > 0 {
		for _, item := range s.listMembers(source) {
			s.assign(item, state.EditSet(s.Sets[item], source, target))
		}
	}
}

// split bisects a cluster. With sharesRest, the members that have no no across the cut stay in both halves.
func (s *Search) split(cluster int32, sharesRest bool) {
	members := s.listMembers(cluster)
	if len(members) == 0 || sharesRest && s.hint.Max == 1 {
		return
	}
	edges, _ := buildMemberGraph(s.Graph, members)
	for index, item := range members {
		// A yes that another cluster explains says nothing of this one.
		edges[index] = slices.DeleteFunc(edges[index], func(edge memberEdge) bool {
			return edge.weight > 0 && (sharesRest || state.CountShared(s.Sets[item], s.Sets[members[edge.other]]) > 1)
		})
	}
	if !sharesRest {
		centerWeights(edges)
	}
	isLeaving := map[int32]bool{}
	for _, item := range bisect(edges, members, s.random.Uint64()) {
		isLeaving[item] = true
	}
	second := int32(len(s.clusterSizes))
	for index, item := range members {
		if sharesRest && !slices.ContainsFunc(edges[index], func(edge memberEdge) bool { return isLeaving[members[edge.other]] != isLeaving[item] }) {
			s.assign(item, state.EditSet(s.Sets[item], state.None, second))
		} else if isLeaving[item] {
			s.assign(item, state.EditSet(s.Sets[item], cluster, second))
		}
	}
}

// visitSteps visits the item's answers with what each would gain if its pair shared one more cluster.
func (s *Search) visitSteps(item int32, visit func(other int32, step float64)) {
	s.work += len(s.Graph.Links[item])
	for _, link := range s.Graph.Links[item] {
		if step := s.table.GetStep(link.Class, state.CountShared(s.Sets[item], s.Sets[link.Other])); step != 0 {
			visit(link.Other, step)
		}
	}
}

// ScoredItem is an item with a number to rank it by.
type ScoredItem struct {
	Item  int32
	Score float64
}

// SortByScore puts the highest score first.
func SortByScore(items []ScoredItem) {
	slices.SortFunc(items, func(x, y ScoredItem) int { return cmp.Or(cmp.Compare(y.Score, x.Score), cmp.Compare(x.Item, y.Item)) })
}

// ComputeHiddenClusterLogRatio returns the log Bayes factor for an item being in an unknown cluster, of any probable
// size, from the gains of its answers if their pairs shared one more cluster.
func ComputeHiddenClusterLogRatio(visitSteps func(visit func(other int32, step float64))) float64 {
	shares := [...]float64{0.015, 0.06, 0.25}
	factors := [len(shares)]float64{1, 1, 1}
	previousStep, ratio := 0.0, 1.0
	visitSteps(func(_ int32, step float64) {
		if step != previousStep {
			previousStep, ratio = step, model.FastExp(step)
		}
		for i, share := range shares {
			factors[i] = min(factors[i]*(1-share+share*ratio), 1e100)
		}
	})
	return math.Log((factors[0] + factors[1] + factors[2]) / float64(len(shares)))
}
