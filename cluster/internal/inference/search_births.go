package inference

import (
	"math"
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// minBirthScore is the score of growCluster below which a birth is not tried.
const minBirthScore = -6

// listBirths proposes a new cluster around each of the items with the most unexplained yeses.
func (s *Search) listBirths(falsePositiveRate float64) (moves []searchMove) {
	const maxSeedCount, minLogRatio = 24, 4
	var seeds []ScoredItem
	var singletons []int32
	var amongSingletons model.BinomialCount
	for item := range int32(len(s.Sets)) {
		if score := ComputeHiddenClusterLogRatio(func(visit func(int32, float64)) { s.visitSteps(item, visit) }); score > 0 {
			seeds = append(seeds, ScoredItem{item, score})
		}
		var own model.BinomialCount
		for _, link := range s.Graph.Links[item] {
			if len(s.Sets[item]) == 0 && len(s.Sets[link.Other]) == 0 {
				own.Add(s.Graph.Classes[link.Class].IsPositive(), 0.5)
			}
		}
		if own.Trials > 1 {
			singletons, amongSingletons = append(singletons, item), amongSingletons.Plus(own)
		}
	}
	if amongSingletons.ComputeLogLikelihoodRatio(falsePositiveRate) > minLogRatio {
		// Under heavy noise no single item leads to a cluster, but the singletons as a whole still do.
		moves = append(moves, searchMove{isBirth: true, apply: func() { s.createCluster(singletons) }})
	}
	SortByScore(seeds)
	for _, seed := range seeds[:min(len(seeds), maxSeedCount+min(len(s.prior.Base.Clusters), 2*maxSeedCount))] {
		if _, score := s.growCluster(seed.Item); score > minBirthScore {
			moves = append(moves, searchMove{isBirth: true, apply: func() {
				if members, score := s.growCluster(seed.Item); score > minBirthScore {
					s.createCluster(members)
				}
			}})
		}
	}
	return moves
}

func (s *Search) createCluster(members []int32) {
	cluster := int32(len(s.clusterSizes))
	for _, item := range members {
		set := s.Sets[item]
		if s.hint.Max == 1 {
			set = state.EmptySet
		}
		s.assign(item, state.EditSet(set, state.None, cluster))
	}
}

// growCluster grows a cluster from seed by adding the item that gains most each time, and cuts it where the gain in
// log-likelihood, less the cost of naming the members, is highest.
func (s *Search) growCluster(seed int32) (members []int32, score float64) {
	const minSize, maxSize, maxStepsWithoutGain = 3, 400, 8
	var frontier []ScoredItem
	positions := map[int32]int{}
	add := func(item int32) {
		members, positions[item] = append(members, item), state.None
		s.visitSteps(item, func(other int32, step float64) {
			position, ok := positions[other]
			if !ok {
				position, positions[other], frontier = len(frontier), len(frontier), append(frontier, ScoredItem{Item: other})
			}
			if position != state.None {
				frontier[position].Score += step
			}
		})
	}
	add(seed)
	// The seed's yeses all gain alike, so those that agree with each other go first.
	tieBreaks := make([]float64, len(frontier))
	for index, candidate := range frontier {
		if candidate.Score > 0 {
			s.visitSteps(candidate.Item, func(other int32, step float64) {
				if position, ok := positions[other]; ok && position != state.None && frontier[position].Score > 0 {
					tieBreaks[index] += 1e-3 * step
				}
			})
		}
	}
	for index, tieBreak := range tieBreaks {
		frontier[index].Score += tieBreak
	}
	score = math.Inf(-1)
	gain, bestSize, itemCount := -math.Log(float64(len(s.Sets))), 0, float64(len(s.Sets))
	for len(frontier) > 0 && len(members) < min(maxSize, bestSize+maxStepsWithoutGain) {
		best := slices.MaxFunc(frontier, func(x, y ScoredItem) int { return int(math.Copysign(1, x.Score-y.Score)) })
		if s.work += len(frontier) / 4; best.Score <= 0 {
			break
		}
		frontier[positions[best.Item]].Score = math.Inf(-1)
		gain += best.Score - math.Log((itemCount-float64(len(members)))/float64(len(members)+1))
		if add(best.Item); gain > score && len(members) >= minSize {
			score, bestSize = gain, len(members)
		}
	}
	return members[:bestSize], score
}
