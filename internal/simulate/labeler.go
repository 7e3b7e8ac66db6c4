package simulate

import (
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/membership"
)

// Labeler answers from the truth. It keeps no state, so it is safe for concurrent use.
type Labeler struct {
	// Truth holds each item's membership set, in ascending order.
	Truth [][]int32
	Noise Noise
	Seed  uint64
	// Keys, if not nil, replace the items' indices in every draw. With a hash of each item's id, answers stay the
	// same when items are added or reordered.
	Keys []uint64
	// Similarity is required by Noise.Similar. It must be symmetric, and its value is clamped to [0, 1].
	// The CosineSimilarity method of features.Features is suitable.
	Similarity func(a, b int32) float32
}

// Answer returns the answer to the repeatIndex-th asking of pair, counted from 0, at the rates before any Noise.Drift.
// The order of the pair's items does not matter.
func (l Labeler) Answer(pair answer.Pair, repeatIndex int) answer.Answer {
	noise := &l.Noise
	generator := splitMix(l.Seed).derivePair(l.getKey(pair.A), l.getKey(pair.B))
	workerCount := noise.CountWorkers()
	if noise.Fresh || workerCount > 0 {
		generator = generator.derive(uint64(repeatIndex))
	}
	result := answer.Answer{Pair: pair}
	if workerCount > 0 {
		result.Labeler = int32(generator.drawIndex(workerCount))
	}
	sharedCount := membership.Shared(l.Truth[pair.A], l.Truth[pair.B])
	switch {
	case noise.Unsure > 0 && generator.drawUniform() < noise.Unsure:
		result.Verdict = answer.Unsure
	case noise.Counts:
		result.Verdict, result.Shared = answer.Count, uint16(sharedCount)
	case generator.drawUniform() < l.computeYesProbability(pair, sharedCount, result.Labeler):
		result.Verdict = answer.Yes
	default:
		result.Verdict = answer.No
	}
	return result
}

// NewAnswerFunc returns a function like Answer that also applies Noise.Drift. It counts its own calls, starting from
// answerCount, so it is not safe for concurrent use.
func (l Labeler) NewAnswerFunc(answerCount int64) func(pair answer.Pair, repeatIndex int) answer.Answer {
	drift := l.Noise.Drift
	if drift == nil {
		return l.Answer
	}
	drifted := l
	drifted.Noise.FalseNo, drifted.Noise.FalseYes = 1-drift.Same, drift.Different
	return func(pair answer.Pair, repeatIndex int) answer.Answer {
		if answerCount++; answerCount > drift.AnswerCount {
			return drifted.Answer(pair, repeatIndex)
		}
		return l.Answer(pair, repeatIndex)
	}
}

func (l *Labeler) computeYesProbability(pair answer.Pair, sharedCount int, worker int32) float64 {
	var probability float64
	switch noise := &l.Noise; {
	case noise.HardFraction > 0 && (l.IsHard(pair.A) || l.IsHard(pair.B)):
		probability = Flip(noise.HardError).YesProbability(sharedCount)
	case sharedCount == 0 && l.haveCommonFamily(pair):
		probability = noise.FamilyYes
	case len(noise.Crowd) > 0:
		probability = Flip(noise.Crowd[worker]).YesProbability(sharedCount)
	default:
		probability = noise.YesProbability(sharedCount)
	}
	return l.applyEffects(l.applySimilarity(probability, pair, sharedCount), pair, sharedCount, worker)
}

// IsHard reports whether item is among the Noise.HardFraction of hard items.
func (l Labeler) IsHard(item int32) bool {
	generator := splitMix(^l.Seed).derive(l.getKey(item))
	return generator.drawUniform() < l.Noise.HardFraction
}

func (l *Labeler) getKey(item int32) uint64 {
	if l.Keys != nil {
		return l.Keys[item]
	}
	return uint64(item)
}
