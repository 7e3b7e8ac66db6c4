package model

import (
	"math"

	"github.com/akin/akin/cluster/internal/state"
)

const (
	// effectCount values of a pair effect, effectSpacing logits apart and centered on 0, are summed out.
	effectCount   = 7
	effectSpacing = 1.2
)

func getEffect(index int) float64 { return float64(index-effectCount/2) * effectSpacing }

// EffectVector holds a log-likelihood or a log-weight for each value of a pair effect.
type EffectVector [effectCount]float32

// Add adds other to the vector.
func (v *EffectVector) Add(other *EffectVector) {
	for i := range v {
		v[i] += other[i]
	}
}

// Subtract subtracts other from the vector.
func (v *EffectVector) Subtract(other *EffectVector) {
	for i := range v {
		v[i] -= other[i]
	}
}

// GetCenter returns the entry for an effect of 0.
func (v *EffectVector) GetCenter() float64 { return float64(v[effectCount/2]) }

// Marginalize returns log Σ exp(v + logWeights).
func (v *EffectVector) Marginalize(logWeights *EffectVector) float64 {
	terms := *v
	terms.Add(logWeights)
	largest, sum := terms[0], 0.0
	for _, term := range terms[1:] {
		if term > largest {
			largest = term
		}
	}
	for _, term := range terms {
		sum += FastExp(float64(term - largest))
	}
	return float64(largest) + FastLog(sum)
}

// PairEffects is the random effect u that all answers on one pair of clusters share, or all answers inside one cluster:
//
//	P(the answers on clusters c and d) = Σ over u of w(u) · ∏ P(answer | u).
//
// So many answers on the same two clusters are not independent, and clusters that the labeler confuses can stay apart.
// The weights w are a discretized normal distribution, averaged over its posterior mean and deviation.
type PairEffects struct {
	// LogWeights holds log w between clusters and inside one. RobustLogWeights mixes in a uniform distribution, for
	// changes of whole clusters, after which the noise would be fitted again.
	LogWeights, RobustLogWeights [2]EffectVector
	// IsActive means that w is wide enough to change an item's conditional.
	IsActive bool

	blocks map[uint64]*EffectVector
	// clusters and linkCounts hold each item's only cluster (or None) and its number of answers when blocks was summed.
	clusters, linkCounts []int32
}

func getBlockKey(c, d int32) uint64 { return uint64(min(c, d))<<32 | uint64(max(c, d)) }

// GetSide returns 1 if the two clusters are the same, and otherwise 0.
func GetSide(c, d int32) int {
	if c == d {
		return 1
	}
	return 0
}

// FitPairEffects sums the answers by pair of clusters, and fits the weights to the sums. clusters holds the cluster of
// each item whose answers count, and None for the others.
func FitPairEffects(graph *state.Graph, table *Table, clusters []int32) *PairEffects {
	e := &PairEffects{blocks: map[uint64]*EffectVector{}, clusters: clusters, linkCounts: make([]int32, len(clusters))}
	var blocksBySide [2][]*EffectVector
	for item, own := range clusters {
		if own == state.None {
			continue
		}
		e.linkCounts[item] = int32(len(graph.Links[item]))
		for _, link := range graph.Links[item] {
			if int(link.Other) > item || clusters[link.Other] == state.None {
				continue
			}
			other := clusters[link.Other]
			side, key := GetSide(own, other), getBlockKey(own, other)
			block := e.blocks[key]
			if block == nil {
				block = new(EffectVector)
				e.blocks[key], blocksBySide[side] = block, append(blocksBySide[side], block)
			}
			block.Add(&table.Effects[link.Class][side])
		}
	}
	for side, blocks := range blocksBySide {
		weights := fitEffectWeights(blocks, side)
		for i, weight := range weights {
			e.LogWeights[side][i] = float32(math.Log(weight + 1e-12))
			e.RobustLogWeights[side][i] = float32(math.Log(weight + tuned.RobustEffectWeight*(1.0/effectCount-weight)))
		}
		e.IsActive = e.IsActive || weights[effectCount/2] < 0.98
	}
	return e
}

// fitEffectWeights returns the posterior mean of w. The prior puts half of its mass on u = 0.
func fitEffectWeights(blocks []*EffectVector, side int) (weights [effectCount]float64) {
	const maxBlockCount = 4000
	type hypothesis struct {
		weights      [effectCount]float64
		logPosterior float64
	}
	hypotheses := []hypothesis{{weights: [effectCount]float64{effectCount / 2: 1}}}
	deviations, shifts := []float64{0.5, 0.8, 1.2, 1.8}, []float64{0, 0.25, 0.5}
	for _, deviation := range deviations {
		// The intercept is fitted to the mean error rate, which lies above the median by up to half the variance.
		for _, shift := range shifts {
			mean, total := shift*deviation*deviation*float64(2*side-1), 0.0
			next := hypothesis{logPosterior: -math.Log(float64(len(deviations) * len(shifts)))}
			for i := range next.weights {
				next.weights[i] = math.Exp(-math.Pow((getEffect(i)-mean)/deviation, 2) / 2)
				total += next.weights[i]
			}
			for i := range next.weights {
				next.weights[i] /= total
			}
			hypotheses = append(hypotheses, next)
		}
	}
	for index := 0; index < len(blocks); index += len(blocks)/maxBlockCount + 1 {
		var ratios [effectCount]float64
		for i, value := range blocks[index] {
			ratios[i] = FastExp(min(float64(value)-blocks[index].GetCenter(), 300))
		}
		for h := range hypotheses {
			var sum float64
			for i, ratio := range ratios {
				sum += ratio * hypotheses[h].weights[i]
			}
			hypotheses[h].logPosterior += math.Log(sum)
		}
	}
	logTotal := math.Inf(-1)
	for _, h := range hypotheses {
		logTotal = LogAdd(logTotal, h.logPosterior)
	}
	for _, h := range hypotheses {
		for i, weight := range h.weights {
			weights[i] += weight * math.Exp(h.logPosterior-logTotal)
		}
	}
	return weights
}

// GetSummedCluster returns the cluster under which the item's answer at linkIndex was summed, or None.
func (e *PairEffects) GetSummedCluster(item int32, linkIndex int) int32 {
	if int32(linkIndex) >= e.linkCounts[item] {
		return state.None
	}
	return e.clusters[item]
}

// GetBlock returns the summed log-likelihoods of the answers on two clusters, or nil if there are none.
func (e *PairEffects) GetBlock(c, d int32) *EffectVector { return e.blocks[getBlockKey(c, d)] }

// ComputeGain returns by how much the effects raise the log-likelihood of the summed answers.
func (e *PairEffects) ComputeGain() float64 {
	// The sum is in fixed point, so that it does not depend on the order of the map.
	const unit = 1 << 16
	var gain int64
	for key, block := range e.blocks {
		gain += int64(unit * (block.Marginalize(&e.LogWeights[GetSide(int32(key>>32), int32(key))]) - block.GetCenter()))
	}
	return float64(gain) / unit
}
