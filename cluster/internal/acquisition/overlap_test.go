package acquisition

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/akin/akin/cluster/internal/inference"
	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

func TestAlternativeSamplesFollowThePosterior(t *testing.T) {
	const clusterCount = 6
	anySet := rapid.Map(rapid.SliceOfNDistinct(rapid.Int32Range(0, clusterCount-1), 0, 4, rapid.ID), func(set []int32) []int32 { return slices.Sorted(slices.Values(set)) })
	rapid.Check(t, func(t *rapid.T) {
		var posterior inference.Posterior
		var total float64
		for index, set := range rapid.SliceOfN(anySet, 2, 8).Draw(t, "sets") {
			posterior.Candidates = append(posterior.Candidates, inference.Candidate{Set: set, Probability: rapid.Float64Range(0.01, 0.1).Draw(t, "probability")})
			if index != posterior.Best {
				total += posterior.Candidates[index].Probability
			}
		}
		reference := anySet.Draw(t, "reference")
		var expected, actual [model.MaxChannelLevels]float64
		for _, c := range posterior.Candidates[1:] {
			expected[min(state.CountShared(c.Set, reference), 2)] += c.Probability / total
		}
		var samples alternativeSamples
		samples.sample(&posterior, clusterCount, rapid.Uint64().Draw(t, "seed"))
		level := samples.computeLevelShares(reference, 3, &actual)
		bestLevel, hitCount := samples.countHits(reference)
		if level != state.CountShared(posterior.GetBestSet(), reference) || bestLevel != min(level, 1) || float64(hitCount) != (1-actual[0])*sampleCount {
			t.Fatalf("level %d, best level %d, hits %d, shares %v", level, bestLevel, hitCount, actual)
		}
		for level := range expected {
			// Even spacing misses each set's share by less than one sample.
			if math.Abs(actual[level]-expected[level]) > float64(len(posterior.Candidates))/sampleCount {
				t.Fatalf("shares %v, expected %v", actual, expected)
			}
		}
	})
}
