package inference

import (
	"cmp"
	"maps"
	"math"
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// GuessMerges joins the disjoint fragments that a short budget has left unasked. It fits the yes rate as a logistic
// function of similarity, and merges by average linkage while that rate is above a half and no answer says otherwise.
// It changes sets, and returns for each item the probability that the merges that moved it are right.
func (b *Belief) GuessMerges(sets [][]int32) (probabilities []float64) {
	const sampleSize = 8
	probabilities = slices.Repeat([]float64{1}, len(sets))
	if b.Features == nil || b.SetPrior != nil || b.Constraints != nil || b.Masses != nil || b.ModelsSelectionBias {
		return probabilities
	}
	var samples []model.LinkageSample
	members, noCounts := map[int32][]int32{}, map[int32]map[int32]int{}
	getCluster := func(item int32) int32 {
		if len(sets[item]) == 0 {
			return -item - 1
		}
		return sets[item][0]
	}
	similarity := b.Features.Features.CosineSimilarity
	b.visitImpliedPairs(func(x, y int32, isYes bool) {
		samples = append(samples, model.LinkageSample{Similarity: float64(similarity(x, y)), IsYes: isYes})
		for _, ends := range [2][2]int32{{getCluster(x), getCluster(y)}, {getCluster(y), getCluster(x)}} {
			if noCounts[ends[0]] == nil {
				noCounts[ends[0]] = map[int32]int{}
			}
			noCounts[ends[0]][ends[1]] += 1 - 2*toIndex(isYes)
		}
	})
	linkage := model.FitLinkage(samples)
	type candidate struct {
		x, y        int32
		probability float64
	}
	for item := range int32(len(sets)) {
		members[getCluster(item)] = append(members[getCluster(item)], item)
	}
	for hasMerged := true; hasMerged; {
		scores := map[[2]int32]float64{}
		for item := range int32(len(sets)) {
			for _, neighbor := range b.Features.Features.Neighbors(item) {
				x, y := getCluster(item), getCluster(neighbor.Item)
				key := [2]int32{min(x, y), max(x, y)}
				if _, isScored := scores[key]; isScored || x == y || noCounts[x][y] > 0 || linkage.Predict(float64(neighbor.Similarity)) < tuned.MinGuessProbability {
					continue
				}
				var mean model.BinomialCount
				for i := 0; i < len(members[x]); i += len(members[x])/sampleSize + 1 {
					for j := 0; j < len(members[y]); j += len(members[y])/sampleSize + 1 {
						mean = mean.Plus(model.BinomialCount{Successes: linkage.Predict(float64(similarity(members[x][i], members[y][j]))), Trials: 1})
					}
				}
				scores[key] = mean.Successes / mean.Trials
			}
		}
		var candidates []candidate
		for _, key := range slices.SortedFunc(maps.Keys(scores), func(x, y [2]int32) int { return slices.Compare(x[:], y[:]) }) {
			if scores[key] > tuned.MinGuessProbability {
				candidates = append(candidates, candidate{key[0], key[1], scores[key]})
			}
		}
		slices.SortStableFunc(candidates, func(x, y candidate) int { return cmp.Compare(y.probability, x.probability) })
		isChanged := map[int32]bool{}
		for _, c := range candidates {
			// The smaller one moves, and an item in no cluster never receives any.
			source, target := c.x, c.y
			if source >= 0 && len(members[source]) > len(members[target]) {
				source, target = target, source
			}
			if isChanged[source] || isChanged[target] || target < 0 {
				continue
			}
			for _, item := range members[source] {
				sets[item], probabilities[item] = []int32{target}, math.Min(probabilities[item], c.probability)
			}
			for other, count := range noCounts[source] {
				if noCounts[target] == nil {
					noCounts[target] = map[int32]int{}
				}
				noCounts[target][other] += count
				noCounts[other][target] += count
			}
			members[target], isChanged[source], isChanged[target] = append(members[target], members[source]...), true, true
		}
		hasMerged = len(isChanged) > 0
	}
	return probabilities
}

// visitImpliedPairs visits each answer on a pair, and each pair of items in a showing with whether they shared a group.
func (b *Belief) visitImpliedPairs(visit func(x, y int32, isYes bool)) {
	b.Graph.VisitAnswers(b.Sets, func(item int32, link state.Link) {
		if class := b.Graph.Classes[link.Class]; class.IsInformative() {
			visit(item, link.Other, class.IsPositive())
		}
	})
	if b.Log == nil {
		return
	}
	for _, showing := range b.Log.Showings {
		for i, x := range showing.Items {
			for j, y := range showing.Items[:i] {
				if pair := uint64(1)<<i | 1<<j; showing.Unsure&pair == 0 {
					visit(x, y, slices.ContainsFunc(showing.Entries, func(entry state.Entry) bool { return entry.Members&pair == pair }))
				}
			}
		}
	}
}
