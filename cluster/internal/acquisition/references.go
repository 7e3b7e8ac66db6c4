package acquisition

import (
	"math"
	"math/bits"
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// minRelativeWorth is the share of the best worth below which no help to a reference item makes up for a worse question.
const minRelativeWorth = 0.5

// askAboutItem queues an item's planned questions, and reports whether it could ask any.
func (p *Planner) askAboutItem(item int32, own *plan, purpose Purpose) (hasAsked bool) {
	b, gain := p.belief, float32(p.GetGain(item))
	for remaining := own.questionCount; remaining > 0 && len(own.choices) > 0; {
		reference, index, isHelped := p.chooseReference(item, own, purpose)
		if reference == state.None {
			break
		}
		waitingItems := [2]int32{item, state.None}
		if isHelped && purpose == PurposeConfirm || b.IsSingleton(reference) {
			waitingItems[1] = reference
		}
		if !p.enqueue(Question{Pair: answer.Pair{A: item, B: reference}, Purpose: purpose, Gain: gain}, waitingItems) {
			break
		}
		hasAsked, remaining = true, remaining-1
		p.items[item].questionCount++
		p.items[reference].referenceCount++
		// The more an answer says, the less a second one from the same group adds.
		own.choices[index].worth *= math.Exp(-min(b.GetAskedChannel().MeanDivergence, 3) / 2)
		slices.SortStableFunc(own.choices, func(x, y choice) int { return int(math.Copysign(1, y.worth-x.worth)) })
	}
	return hasAsked
}

// chooseReference picks the member of a good group with whom a question helps most, counting both items.
func (p *Planner) chooseReference(item int32, own *plan, purpose Purpose) (reference int32, choiceIndex int, isHelped bool) {
	const drawCount, maxVisitCount, maxNearestSize = 3, 12, 2
	b, topWorth := p.belief, own.choices[0].worth
	helpWeight := tuned.ReferenceWorth
	if purpose == PurposeConfirm && own.isConfirming {
		helpWeight = min(b.GetAskedChannel().MeanDivergence/topWorth, 3)
	}
	reference, bestValue := state.None, 0.0
	for index, c := range own.choices {
		relativeWorth := c.worth / topWorth
		if reference != state.None && (relativeWorth < minRelativeWorth || relativeWorth+helpWeight < bestValue) {
			break
		}
		groupQuality := p.getGroupQuality(c.group)
		consider := func(other int32, maxVoteCount int) (isGood bool) {
			help, quality := p.computeHelp(other, own.bestBits, float64(b.Items[item].Error)), p.getQuality(other)/groupQuality
			if value := (relativeWorth + help*helpWeight) * quality; value > bestValue {
				if !p.canAsk(item, other, maxVoteCount) {
					return false
				}
				reference, choiceIndex, isHelped, bestValue = other, index, help > 0.2, value
			}
			return quality > 0.9
		}
		if b.Features != nil && len(c.group.Members) <= maxNearestSize {
			// A tiny cluster may not be real, so its member that is most like the item stands for it.
			for _, neighbor := range b.Features.Features.Neighbors(item) {
				if b.GetGroup(neighbor.Item) == c.group && reference == state.None && p.canAsk(item, neighbor.Item, 1) {
					return neighbor.Item, index, false
				}
			}
		}
		for range drawCount {
			if other := p.drawUncertainMember(c.group); other != state.None {
				consider(other, 1)
			}
		}
		members := c.group.Members
		// A pair is asked again only if no new one is left.
		for maxVoteCount := 1; len(members) > 0 && maxVoteCount <= p.repeats && (reference == state.None || maxVoteCount == 1 && relativeWorth > bestValue); maxVoteCount++ {
			start := p.random.IntN(len(members))
			for i := range members {
				if consider(members[(start+i)%len(members)], maxVoteCount) || i >= maxVisitCount && reference != state.None {
					break
				}
			}
		}
	}
	return reference, choiceIndex, isHelped
}

// computeHelp returns the share of a full answer's evidence that reference needs, and would get from an item with the
// given set and error probability.
func (p *Planner) computeHelp(reference int32, setBits uint64, errorProbability float64) float64 {
	need := p.computeNeed(reference)
	if need == 0 {
		return 0
	}
	b := p.belief
	own, topLevel := &b.Items[reference], b.GetAskedChannel().LevelCount-1
	level := min(bits.OnesCount64(b.GetGroup(reference).Bits&setBits), topLevel)
	var divergence float64
	for i, alternative := range own.Alternatives {
		divergence += float64(own.AlternativeShares[i]) * b.GetAskedChannel().Divergence[level][min(bits.OnesCount64(alternative&setBits), topLevel)]
	}
	return need * ((1-errorProbability)*divergence/255/b.GetAskedChannel().MeanDivergence + 0.4*errorProbability)
}

// computeNeed is 0 for an item that will be certain enough once its open questions are answered, and about 1 for any other.
func (p *Planner) computeNeed(item int32) float64 {
	b := p.belief
	ratio := float64(b.Items[item].Error) * p.getMaxReductionRate() / p.FinalGain
	if ratio <= 1 || p.IsWaiting(item) {
		return 0
	}
	// Under overlap, a question that is meant for another item tests only some of this one's alternatives.
	referenceWorth := 1.0
	if b.SetPrior != nil {
		referenceWorth = 0.5
	}
	answerCount := math.Log(ratio)/b.GetAskedChannel().MeanDivergence - referenceWorth*float64(p.items[item].referenceCount)
	if answerCount <= 0 {
		return 0
	}
	return 1 + min(answerCount, 10)/30
}

// getQuality returns the share of an answer's worth that is left, given the reference item's own uncertainty.
// An item on which many open answers rest must be all the more certain.
func (p *Planner) getQuality(item int32) float64 {
	b := p.belief
	own := &b.Items[item]
	guessProbability := float64(own.ReferenceError)*(1+0.2*float64(p.items[item].referenceCount)) + float64(own.DifficultProbability)*tuned.DifficultGuessRate
	quality := max(1/(1+guessProbability*(2+0.15/(b.GetAskedChannel().ErrorRate()+0.002))), 1e-3)
	if b.IsSingleton(item) {
		return p.computeJudgeableProbability(item)
	}
	return quality
}

// getGroupQuality is near 1 if some member is a reliable reference item. It reads only what a parallel refresh leaves alone.
func (p *Planner) getGroupQuality(group *state.Group) float64 {
	const sampleSize = 6
	b := p.belief
	if len(group.Members) == 1 && b.IsSingleton(group.Members[0]) {
		return p.computeJudgeableProbability(group.Members[0]) + 1e-300
	}
	level := uint8(math.MaxUint8)
	for _, item := range group.Members[:min(len(group.Members), sampleSize)] {
		if level = min(level, b.Packed[item].UncertaintyLevel()); level == 0 {
			return 1
		}
	}
	if len(group.Members) == 0 {
		return 1
	}
	return 1 / (1 + model.GetGuessProbability(level)*(2+0.15/(b.GetAskedChannel().ErrorRate()+0.002)))
}

// drawUncertainMember returns a random member of the group that needs an answer, or None.
func (p *Planner) drawUncertainMember(group *state.Group) int32 {
	// Draws keep to the end of a long list, so that the items in use over all groups stay in the cache.
	const cachedCount, minCachedCount = 8192, 64
	for int(group.Index) < len(p.uncertainMembers) && len(p.uncertainMembers[group.Index]) > 0 {
		members := p.uncertainMembers[group.Index]
		count := min(len(members), max(cachedCount/(len(p.referenceGroups)+1), minCachedCount))
		index := len(members) - count + p.random.IntN(count)
		if item := members[index]; p.belief.Packed[item].GroupIndex() == group.Index && p.computeNeed(item) > 0 {
			return item
		}
		members[index] = members[len(members)-1]
		p.uncertainMembers[group.Index] = members[:len(members)-1]
	}
	return state.None
}

func (p *Planner) enlist(item int32) {
	if group := p.belief.GetGroup(item); group != nil && len(group.Members) > 1 && p.computeNeed(item) > 0 {
		p.uncertainMembers = state.Extend(p.uncertainMembers, int(group.Index)+1)
		p.uncertainMembers[group.Index] = append(p.uncertainMembers[group.Index], item)
	}
}

// ListUncertainMembers brings each group's list of members that need an answer up to date.
func (p *Planner) ListUncertainMembers() {
	for index := range p.uncertainMembers {
		p.uncertainMembers[index] = p.uncertainMembers[index][:0]
	}
	for item := range int32(len(p.items)) {
		p.enlist(item)
	}
}
