package simulate

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/akin/akin/cluster/answer"
)

func (l *Labeler) haveCommonFamily(pair answer.Pair) bool {
	familySize := l.Noise.FamilySize
	return familySize > 0 && slices.ContainsFunc(l.Truth[pair.A], func(a int32) bool {
		return slices.ContainsFunc(l.Truth[pair.B], func(b int32) bool { return int(a)/familySize == int(b)/familySize })
	})
}

// applySimilarity adds √similarity · (Φ⁻¹(rate at similarity 1) − Φ⁻¹(rate at similarity 0)) to the probit of probability.
func (l *Labeler) applySimilarity(probability float64, pair answer.Pair, sharedCount int) float64 {
	if l.Noise.Similar == nil {
		return probability
	}
	slope := computeProbit(l.Noise.Similar.getYesProbability(sharedCount)) - computeProbit(l.Noise.YesProbability(sharedCount))
	similarity := float64(min(max(l.Similarity(pair.A, pair.B), 0), 1))
	return distuv.UnitNormal.CDF(computeProbit(probability) + slope*math.Sqrt(similarity))
}

// applyEffects conditions probability on the random effects, in a Gaussian copula:
//
//	P(yes | z) = Φ((Φ⁻¹(probability) + Σ √vᵢ zᵢ) / √(1 − Σ vᵢ))
//
// where vᵢ is an effect's variance and zᵢ is standard normal. The mean over z is probability. Pairs that share a
// cluster and pairs that do not have independent effects.
func (l *Labeler) applyEffects(probability float64, pair answer.Pair, sharedCount int, worker int32) float64 {
	effects := l.Noise.Effects
	if effects == (Effects{}) {
		return probability
	}
	generator := splitMix(l.Seed).derive(uint64(min(sharedCount, 1)))
	itemGenerator, a, b := generator.derive(itemEffectStream), l.getKey(pair.A), l.getKey(pair.B)
	score := computeProbit(probability) +
		math.Sqrt(effects.Cluster)*l.computeClusterEffect(generator.derive(clusterEffectStream), pair, sharedCount) +
		math.Sqrt(effects.Item/2)*(itemGenerator.derive(a).peekNormal()+itemGenerator.derive(b).peekNormal()) +
		math.Sqrt(effects.Pair)*generator.derive(pairEffectStream).derivePair(a, b).peekNormal() +
		math.Sqrt(effects.Worker)*generator.derive(workerEffectStream).derive(uint64(worker)).peekNormal()
	return distuv.UnitNormal.CDF(score / math.Sqrt(1-effects.sumVariances()))
}

// computeClusterEffect returns a standard normal number: the normalized sum of the effects of the pair's shared
// clusters or, if there are none, of every pair of one cluster from each item.
func (l *Labeler) computeClusterEffect(generator splitMix, pair answer.Pair, sharedCount int) float64 {
	var sum, termCount float64
	keysA, keysB := l.getClusterKeys(min(pair.A, pair.B)), l.getClusterKeys(max(pair.A, pair.B))
	for _, a := range keysA {
		for _, b := range keysB {
			if sharedCount == 0 || a == b {
				sum += generator.derivePair(a, b).peekNormal()
				termCount++
			}
		}
	}
	return sum / math.Sqrt(termCount)
}

// getClusterKeys treats an item in no cluster as a singleton cluster.
func (l *Labeler) getClusterKeys(item int32) []uint64 {
	if len(l.Truth[item]) == 0 {
		return []uint64{^l.getKey(item)}
	}
	keys := make([]uint64, len(l.Truth[item]))
	for i, cluster := range l.Truth[item] {
		keys[i] = uint64(cluster)
	}
	return keys
}
