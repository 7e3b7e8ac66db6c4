package acquisition

import (
	"math"
	"math/bits"

	"github.com/akin/akin/cluster/internal/inference"
	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// decisiveDivergence is the evidence of an answer, in nats, from which one answer excludes an alternative.
const decisiveDivergence = 3.5

// chooseGroups offers the groups of overlapping sets. The alternatives to the best set are sampled into bit sets, so a
// group costs a few population counts.
func (p *Planner) chooseGroups(buffer *planBuffer, posterior *inference.Posterior, item int32, result *plan, request *Request) {
	const maxGroupCount = 400
	b := p.belief
	if result.isConfirming && b.GetAskedChannel().MeanDivergence > decisiveDivergence {
		flattenAlternatives(posterior, tuned.FlattenPower/b.GetAskedChannel().MeanDivergence, min(max(request.MinError, request.MinGain), p.FinalGain))
	}
	seed := state.Hash(uint64(item)<<20 ^ uint64(len(b.Graph.Links[item])))
	if !buffer.alternatives.sample(posterior, len(b.SetPrior.Base.LogWeights), seed) {
		return
	}
	if stride := len(p.referenceGroups)/maxGroupCount + 1; stride > 1 {
		// A sample of many groups nearly always holds a good one, but a rare cluster may have only one that is informative.
		keptCount := len(result.choices)
		if p.rankGroups(buffer, posterior, result, stride, seed); len(result.choices) > 0 && result.choices[0].worth > 0.3*min(b.GetAskedChannel().MeanDivergence, 1) {
			return
		}
		result.choices = result.choices[:min(keptCount, len(result.choices))]
	}
	p.rankGroups(buffer, posterior, result, 1, seed)
}

// flattenAlternatives evens out the alternatives above minProbability. Where one answer excludes any of them, the best
// question is the one that tests the most, however probable each is.
func flattenAlternatives(posterior *inference.Posterior, power, minProbability float64) {
	for index := range posterior.Candidates {
		if c := &posterior.Candidates[index]; index != posterior.Best && c.Probability > 0 {
			c.Probability = model.FastExp(power*math.Log(c.Probability)) * c.Probability / (c.Probability + minProbability)
		}
	}
}

// rankGroups offers every stride-th reference group.
func (p *Planner) rankGroups(buffer *planBuffer, posterior *inference.Posterior, result *plan, stride int, seed uint64) {
	channel, samples := p.belief.GetAskedChannel(), &buffer.alternatives
	// With two levels, a worth follows from two small numbers that many groups share.
	var cache [2][sampleCount + 1]float32
	var minWorth float64
	for index := int(seed % uint64(stride)); index < len(p.referenceGroups); index += stride {
		group := p.referenceGroups[index]
		var worth float64
		if channel.LevelCount == 2 {
			level, hitCount := samples.countHits(group.Set)
			if cache[level][hitCount] == 0 {
				share := float64(hitCount) / sampleCount
				cache[level][hitCount] = float32(computeWorth(channel, posterior, result, level, &[model.MaxChannelLevels]float64{1 - share, share})) + 1e-30
			}
			worth = float64(cache[level][hitCount])
		} else {
			var shares [model.MaxChannelLevels]float64
			worth = computeWorth(channel, posterior, result, min(samples.computeLevelShares(group.Set, channel.LevelCount, &shares), channel.LevelCount-1), &shares)
		}
		if !result.isConfirming {
			// Rare clusters must be excluded in the end, and a reference item that has more of them does some of that now.
			worth *= 1 + tuned.BreadthBonus*float64(len(group.Set))
		}
		if worth < max(minWorth, 1e-9) {
			continue
		}
		// A trace of randomness breaks ties, which spreads the questions over equal groups.
		if p.offer(buffer, result, group, worth*(1-float64(state.Hash(seed^uint64(index))>>54)*1e-5)); len(result.choices) > 0 {
			minWorth = result.choices[0].worth * minRelativeWorth
		}
	}
}

// computeWorth returns the worth of a question whose level is given for the best set, and as shares for the alternatives.
func computeWorth(channel *model.Channel, posterior *inference.Posterior, result *plan, level int, shares *[model.MaxChannelLevels]float64) (worth float64) {
	if result.isConfirming {
		for alternative, share := range shares[:channel.LevelCount] {
			worth += share * channel.Divergence[level][alternative]
		}
		return worth
	}
	for alternative := range shares[:channel.LevelCount] {
		shares[alternative] *= posterior.Error
	}
	shares[level] += 1 - posterior.Error
	return channel.ComputeInformation(shares)
}

const sampleCount = 128

// sampleBits has a bit for each sampled alternative.
type sampleBits [sampleCount / 64]uint64

// alternativeSamples holds, by cluster, which sampled alternatives have it, and whether the best set does.
type alternativeSamples struct {
	byCluster []sampleBits
	inBest    []uint8
}

// sample draws evenly spaced alternatives in proportion to their probabilities, for the clusters below clusterCount.
// It reports whether there are any.
func (s *alternativeSamples) sample(posterior *inference.Posterior, clusterCount int, seed uint64) bool {
	s.byCluster, s.inBest = state.Extend(s.byCluster, clusterCount), state.Extend(s.inBest, clusterCount)
	clear(s.byCluster[:clusterCount])
	clear(s.inBest[:clusterCount])
	for _, cluster := range posterior.GetBestSet() {
		if int(cluster) < clusterCount {
			s.inBest[cluster] = 1
		}
	}
	var total float64
	for index := range posterior.Candidates {
		if index != posterior.Best {
			total += posterior.Candidates[index].Probability
		}
	}
	if total == 0 {
		return false
	}
	position, drawnCount := float64(seed>>11)/(1<<53), 0
	for index := range posterior.Candidates {
		if index == posterior.Best {
			continue
		}
		if position += posterior.Candidates[index].Probability / total * sampleCount; int(position) <= drawnCount {
			continue
		}
		end := min(int(position), sampleCount)
		low, high := getLowBits(end)&^getLowBits(drawnCount), getLowBits(end-64)&^getLowBits(drawnCount-64)
		for _, cluster := range posterior.Candidates[index].Set {
			if int(cluster) < clusterCount {
				s.byCluster[cluster][0] |= low
				s.byCluster[cluster][1] |= high
			}
		}
		drawnCount = end
	}
	return true
}

func getLowBits(count int) uint64 { return 1<<uint(max(count, 0)) - 1 }

func (b sampleBits) count() int { return bits.OnesCount64(b[0]) + bits.OnesCount64(b[1]) }

// countHits returns whether the best set shares a cluster with set, as 0 or 1, and how many alternatives do.
func (s *alternativeSamples) countHits(set []int32) (bestLevel, hitCount int) {
	var low, high uint64
	for _, cluster := range set {
		bestLevel |= int(s.inBest[cluster])
		low, high = low|s.byCluster[cluster][0], high|s.byCluster[cluster][1]
	}
	return bestLevel & 1, sampleBits{low, high}.count()
}

// computeLevelShares fills in the share of the alternatives at each level with set, and returns the best set's level.
func (s *alternativeSamples) computeLevelShares(set []int32, levelCount int, shares *[model.MaxChannelLevels]float64) (bestLevel int) {
	// above[level] is the alternatives that share more than level clusters with set.
	var above [model.MaxChannelLevels - 1]sampleBits
	for _, cluster := range set {
		bestLevel += int(s.inBest[cluster])
		own := &s.byCluster[cluster]
		for level := levelCount - 2; level > 0; level-- {
			above[level][0] |= above[level-1][0] & own[0]
			above[level][1] |= above[level-1][1] & own[1]
		}
		above[0][0] |= own[0]
		above[0][1] |= own[1]
	}
	remaining := sampleCount
	for level := range levelCount - 1 {
		count := above[level].count()
		shares[level], remaining = float64(remaining-count)/sampleCount, count
	}
	shares[levelCount-1] = float64(remaining) / sampleCount
	return bestLevel
}
