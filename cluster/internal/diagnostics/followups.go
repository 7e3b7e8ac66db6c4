package diagnostics

import (
	"cmp"
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/acquisition"
	"github.com/akin/akin/cluster/internal/inference"
	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// followUpState limits the follow-ups.
type followUpState struct {
	// counts holds the follow-ups of each residual.
	counts     map[uint64]int
	spentCount int
	// discoveryCount counts the clusters that the search has added.
	discoveryCount int
}

// residual is an answer that contradicts the sets of two reliable items.
type residual struct {
	answer.Pair
	isYes bool
	// priority is high if the two items have more residuals than the noise explains.
	priority float64
}

// residualGraph holds the residuals by item, for a no and for a yes.
type residualGraph struct {
	residuals []residual
	partners  [2]map[int32][]int32
	// noEnds holds, by cluster, the ends of the residual noes inside it, and yesEnds the ends of all residual yeses.
	noEnds  map[int32][]int32
	yesEnds []int32
}

// RecordDiscovery earns more follow-ups, since where one cluster was missing others probably are.
func (s *Screens) RecordDiscovery() { s.followUps.discoveryCount++ }

func (s *Screens) buildResidualGraph() *residualGraph {
	b := s.belief
	g := &residualGraph{partners: [2]map[int32][]int32{{}, {}}, noEnds: map[int32][]int32{}}
	b.Graph.VisitAnswers(b.Sets, func(item int32, link state.Link) {
		class, level := b.Graph.Classes[link.Class], state.CountShared(b.Sets[item], b.Sets[link.Other])
		isYes := class.IsPositive() && level < max(int(class.SharedCount), 1)
		if !isYes && (class.IsPositive() || level == 0) || !class.IsInformative() || !class.IsFirstVote() || !s.isReliable(item) || !s.isReliable(link.Other) {
			return
		}
		g.residuals = append(g.residuals, residual{Pair: answer.Pair{A: item, B: link.Other}, isYes: isYes})
		partners := g.partners[toIndex(isYes)]
		partners[item], partners[link.Other] = append(partners[item], link.Other), append(partners[link.Other], item)
		if isYes {
			g.yesEnds = append(g.yesEnds, item, link.Other)
		} else {
			cluster := findSharedCluster(b.Sets[item], b.Sets[link.Other])
			g.noEnds[cluster] = append(g.noEnds[cluster], item, link.Other)
		}
	})
	logRatios := map[int32]float64{}
	for index := range g.residuals {
		r := &g.residuals[index]
		for _, item := range [2]int32{r.A, r.B} {
			key := item<<1 | int32(toIndex(r.isYes))
			logRatio, ok := logRatios[key]
			if !ok {
				logRatio = s.computeExcessLogRatio(item, r.isYes)
				logRatios[key] = logRatio
			}
			r.priority += logRatio
		}
	}
	slices.SortStableFunc(g.residuals, func(x, y residual) int { return cmp.Compare(y.priority, x.priority) })
	return g
}

// computeExcessLogRatio returns the log Bayes factor for some of the item's pairs having one shared cluster more than
// the assignment says or, if isYes is false, one less.
func (s *Screens) computeExcessLogRatio(item int32, isYes bool) float64 {
	b := s.belief
	return inference.ComputeHiddenClusterLogRatio(func(visit func(int32, float64)) {
		for _, link := range b.Graph.Links[item] {
			if level := state.CountShared(b.Sets[item], b.Sets[link.Other]); isYes && s.isReliable(link.Other) {
				visit(link.Other, b.Table.GetStep(link.Class, level))
			} else if level > 0 && s.isReliable(link.Other) {
				visit(link.Other, -b.Table.GetStep(link.Class, level-1))
			}
		}
	})
}

func toIndex(value bool) int {
	if value {
		return 1
	}
	return 0
}

func findSharedCluster(a, b []int32) int32 {
	return a[slices.IndexFunc(a, func(cluster int32) bool { return slices.Contains(b, cluster) })]
}

// askFollowUps asks, for each residual, pairs that would contradict the model in the same way if a cluster or a
// membership were missing. Under noise alone the follow-ups seldom give new residuals, and die out. Where structure is
// missing they multiply, until the search has the evidence to add it.
func (s *Screens) askFollowUps() (count int) {
	const baseCount, countPerDiscovery, strongPriority = 20, 300, 9
	b, f := s.belief, &s.followUps
	if b.Hint.Max == 1 {
		return 0
	}
	b.Prepare()
	answerCount := float64(min(b.Graph.AnswerCount, 200_000))
	budget := int(s.costScale*(baseCount+tuned.FollowUpShare*answerCount+countPerDiscovery*float64(f.discoveryCount))) - f.spentCount
	strongBudget := max(budget, int(s.costScale*(baseCount+tuned.MaxFollowUpShare*answerCount))-f.spentCount)
	if b.SetPrior == nil && b.ComputeConfusionGain() > strongPriority {
		// Correlated errors give many items an excess of residuals.
		strongBudget = budget
	}
	if strongBudget <= 0 {
		return 0
	}
	// A missing cluster raises only one of the two error rates, so the lower is the better guide to the noise.
	noiseRate := min(b.Channel.FalsePositiveRate(), b.Channel.FalseNegativeRate())
	quota := int(model.Clamp(tuned.FollowUpOffspring/(noiseRate+1e-9), 2, 128))
	g := s.buildResidualGraph()
	for _, r := range g.residuals {
		if count >= strongBudget || count >= budget && r.priority < strongPriority {
			break
		}
		previousCount := f.counts[r.Key()]
		if r.isYes && previousCount < quota {
			count += s.closeTriangles(g, r)
		}
		for try := previousCount; try < min(2*previousCount+4, quota); try++ {
			f.counts[r.Key()]++
			count += toIndex(s.followUp(g, r, try))
		}
	}
	f.spentCount += count
	return count
}

// closeTriangles compares each end of a residual yes with the other end's other residual yeses.
func (s *Screens) closeTriangles(g *residualGraph, r residual) (count int) {
	const maxCount = 3
	for _, ends := range [2][2]int32{{r.A, r.B}, {r.B, r.A}} {
		limit := count + maxCount
		for _, other := range slices.Backward(g.partners[1][ends[1]]) {
			if count += toIndex(s.askIfUnrelated(ends[0], other)); count == limit {
				break
			}
		}
	}
	return count
}

// followUp compares an end of the residual with an item that the try-th follow-up draws.
func (s *Screens) followUp(g *residualGraph, r residual, try int) bool {
	const drawCount = 8
	b := s.belief
	item, partner := r.A, r.B
	if try%2 == 1 {
		item, partner = partner, item
	}
	draw := func(items []int32) int32 { return items[s.random.IntN(len(items))] }
	for attempt := range drawCount {
		var hasAsked bool
		switch kind := try / 2 % 4; {
		case !r.isYes:
			// If a cluster is two that overlap, its noes join the members that have only one or only the other.
			hasAsked = s.queue.EnqueueIfNew(item, draw(g.noEnds[findSharedCluster(b.Sets[item], b.Sets[partner])]), acquisition.PurposeFollowUp)
		case kind == 0 && attempt < drawCount/2:
			hasAsked = s.askIfUnrelated(item, draw(b.GetGroup(partner).Members))
		case kind == 1 && attempt < drawCount/2:
			hasAsked = s.askIfUnrelated(item, draw(g.yesEnds))
		case b.Features != nil && len(b.Features.Features.Neighbors(item)) > 0 && attempt < drawCount-1:
			neighbors := b.Features.Features.Neighbors(item)
			hasAsked = s.askIfUnrelated(item, neighbors[s.random.IntN(min(len(neighbors), 4+try+4*attempt))].Item)
		default:
			hasAsked = s.askIfUnrelated(item, s.random.Int32N(int32(len(b.Items))))
		}
		if hasAsked {
			return true
		}
	}
	return false
}

// askIfUnrelated asks a pair unless a known cluster would explain a yes.
func (s *Screens) askIfUnrelated(item, other int32) bool {
	b := s.belief
	return s.isReliable(other) && (b.Channel.IsCounting || state.CountShared(b.Sets[item], b.Sets[other]) == 0) &&
		s.queue.EnqueueIfNew(item, other, acquisition.PurposeFollowUp)
}
