package inference

import (
	"math"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// An overlapping set is left out if it is so many nats below the best, or below the second best.
const maxGapToBest, maxGapToSecond = 26, 7

// Candidate is a membership set that an item may have. The empty set means a singleton. A nil set stands for many
// clusters, each too improbable to list.
type Candidate struct {
	Set         []int32
	Probability float64

	logLikelihood model.LogLikelihood
	// logWeight is the log prior plus the larger of the regular and the difficult term.
	logPrior, logWeight float64
	// logEffect is the part of logLikelihood.Regular that is due to pair effects.
	logEffect float32
	// isNewCluster means that the set is a singleton's, so that the two items would start a cluster.
	isNewCluster bool
	isExpanded   bool
}

// Posterior is one item's distribution over membership sets, given the sets of all other items.
type Posterior struct {
	Candidates []Candidate
	// Best indexes the most probable candidate, and Error is 1 minus its probability.
	Best  int
	Error float64

	arena []int32
	topTwoLogWeights
	difficultLogOdds     float64
	difficultProbability float64
	difficultLogRatio    float64
}

type topTwoLogWeights struct{ top, second, floor float64 }

var noLogWeights = topTwoLogWeights{math.Inf(-1), math.Inf(-1), math.Inf(-1)}

func (t *topTwoLogWeights) include(logWeight float64) {
	if logWeight <= t.second {
		return
	}
	if t.second = logWeight; logWeight > t.top {
		t.top, t.second = logWeight, t.top
	}
	t.floor = max(t.top-maxGapToBest, t.second-maxGapToSecond)
}

func (p *Posterior) reset(difficultShare float64) {
	p.Candidates, p.arena, p.topTwoLogWeights = p.Candidates[:0], p.arena[:0], noLogWeights
	p.difficultLogOdds = model.Logit(difficultShare)
}

func (p *Posterior) computeLogWeight(logLikelihood model.LogLikelihood, logPrior float64) float64 {
	if difficult := float64(logLikelihood.Difficult) + p.difficultLogOdds; difficult > float64(logLikelihood.Regular) {
		return logPrior + difficult
	}
	return logPrior + float64(logLikelihood.Regular)
}

func (p *Posterior) add(set []int32, logLikelihood model.LogLikelihood, logPrior float64) *Candidate {
	logWeight := p.computeLogWeight(logLikelihood, logPrior)
	p.include(logWeight)
	p.Candidates = append(p.Candidates, Candidate{Set: set, logLikelihood: logLikelihood, logPrior: logPrior, logWeight: logWeight})
	return &p.Candidates[len(p.Candidates)-1]
}

// editSet returns an edit of set that is valid until the next reset.
func (p *Posterior) editSet(set []int32, drop, add int32) []int32 {
	if p.arena == nil {
		p.arena = make([]int32, 0, 1024)
	}
	start := len(p.arena)
	p.arena = state.AppendEditedSet(p.arena, set, drop, add)
	return p.arena[start:len(p.arena):len(p.arena)]
}

// normalize turns the weights into probabilities.
func (p *Posterior) normalize(needsDifficultRatio bool) {
	priorOdds := math.Exp(p.difficultLogOdds)
	var regularSum, difficultSum float64
	for i := range p.Candidates {
		c := &p.Candidates[i]
		c.Probability = model.FastExp(c.logPrior + float64(c.logLikelihood.Regular) - p.top)
		regularSum += c.Probability
		if needsDifficultRatio || priorOdds > 0 {
			difficult := model.FastExp(c.logPrior + float64(c.logLikelihood.Difficult) - p.top)
			difficultSum += difficult
			c.Probability += priorOdds * difficult
		}
	}
	total := regularSum + priorOdds*difficultSum
	p.difficultProbability = priorOdds * difficultSum / total
	if needsDifficultRatio {
		p.difficultLogRatio = math.Log((difficultSum + 1e-80) / (regularSum + 1e-80))
	}
	best, scale := -1.0, 1/total
	for i := range p.Candidates {
		c := &p.Candidates[i]
		if c.Probability *= scale; c.Probability > best && c.Set != nil {
			p.Best, best = i, c.Probability
		}
	}
	p.Error = max(1-best, 0)
}

// GetBestSet returns the most probable set.
func (p *Posterior) GetBestSet() []int32 { return p.Candidates[p.Best].Set }

// recordAlternatives stores the most probable sets after the best in own.
func (p *Posterior) recordAlternatives(own *ItemBelief) {
	const last = AlternativeCount - 1
	own.Alternatives = [AlternativeCount]uint64{}
	var probabilities [AlternativeCount]float64
	for i := range p.Candidates {
		c := &p.Candidates[i]
		if i == p.Best || c.Probability <= probabilities[last] {
			continue
		}
		index := last
		for ; index > 0 && c.Probability > probabilities[index-1]; index-- {
			probabilities[index], own.Alternatives[index] = probabilities[index-1], own.Alternatives[index-1]
		}
		probabilities[index], own.Alternatives[index] = c.Probability, state.FoldSet(c.Set)
	}
	total := 1e-300
	for _, probability := range probabilities {
		total += probability
	}
	for i, probability := range probabilities {
		own.AlternativeShares[i] = uint8(255 * probability / total)
	}
}
