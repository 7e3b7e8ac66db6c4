package model

import (
	"math"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/state"
)

// guessProbabilities holds, by uncertainty level, the probability that a reference item's membership set is wrong.
var guessProbabilities = [...]float64{0, 0.002, 0.006, 0.015, 0.04, 0.1, 0.2, 0.35, 0.5, 0.7, 0.85, 0.97}

// QuantizeUncertainty returns the uncertainty level nearest to a probability.
func QuantizeUncertainty(probability float64) (level uint8) {
	for int(level)+1 < len(guessProbabilities) && probability > (guessProbabilities[level]+guessProbabilities[level+1])/2 {
		level++
	}
	return level
}

// GetGuessProbability is the inverse of QuantizeUncertainty.
func GetGuessProbability(level uint8) float64 { return guessProbabilities[level] }

// LogLikelihood holds an item's log-likelihood if it is regular, and if it is difficult to judge.
type LogLikelihood struct{ Regular, Difficult float32 }

// Plus returns the sum.
func (l LogLikelihood) Plus(other LogLikelihood) LogLikelihood {
	return LogLikelihood{l.Regular + other.Regular, l.Difficult + other.Difficult}
}

// Minus returns the difference.
func (l LogLikelihood) Minus(other LogLikelihood) LogLikelihood {
	return LogLikelihood{l.Regular - other.Regular, l.Difficult - other.Difficult}
}

// Table holds the log-likelihoods of every observation class in the form that sums over membership sets need.
type Table struct {
	// Cells has, from each GetOffset on, the log-likelihood at level 0 and then the step up from each level.
	Cells []LogLikelihood
	// TopLevel is the level from which the steps are zero.
	TopLevel int
	// Effects holds, by class, the log-likelihood under each pair effect, for a pair that shares no cluster and one that does.
	Effects [][2]EffectVector

	noise            *Noise
	shareProbability float64
	uncertaintyCount int
}

// NewTable returns an empty table; call Extend before use. shareProbability is the probability that two random items
// share a cluster. It stands in for a reference item's membership set when that set is wrong:
//
//	P(answer) = (1 − e)·P(answer | level) + e·P(answer | a random pair), where e is the reference item's error probability.
func NewTable(noise *Noise, shareProbability float64) *Table {
	return &Table{noise: noise, shareProbability: shareProbability, uncertaintyCount: len(guessProbabilities)}
}

// NewUnsmoothedTable returns a table for uncertainty level 0 alone, with no Effects.
func NewUnsmoothedTable(noise *Noise, graph *state.Graph) *Table {
	table := &Table{noise: noise, uncertaintyCount: 1}
	table.Extend(graph)
	return table
}

// Extend adds the classes that graph has gained.
func (t *Table) Extend(graph *state.Graph) {
	if t.TopLevel != graph.LevelCount-1 {
		t.TopLevel, t.Cells, t.Effects = graph.LevelCount-1, nil, nil
	}
	likelihoods := make([]float64, graph.LevelCount)
	for _, class := range graph.Classes[len(t.Cells)/t.uncertaintyCount/(t.TopLevel+2):] {
		for level := range likelihoods {
			likelihoods[level] = t.noise.ComputeLikelihood(class, level, 0)
		}
		for _, guessProbability := range guessProbabilities[:t.uncertaintyCount] {
			t.appendCells(class, likelihoods, guessProbability)
		}
		if t.uncertaintyCount > 1 {
			var vectors [2]EffectVector
			for side := range vectors {
				for i := range vectors[side] {
					vectors[side][i] = float32(math.Log(t.noise.ComputeLikelihood(class, side, getEffect(i))))
				}
			}
			t.Effects = append(t.Effects, vectors)
		}
	}
}

func (t *Table) appendCells(class state.ObservationClass, likelihoods []float64, guessProbability float64) {
	randomPair, coinToss := likelihoods[0]+t.shareProbability*(likelihoods[1]-likelihoods[0]), 0.5
	switch class.Verdict {
	case answer.Unsure:
		coinToss = 1
	case answer.Count:
		coinToss = math.Pow(0.5, float64(class.SharedCount)+1)
		randomPair = coinToss
	default:
	}
	var previous LogLikelihood
	for _, likelihood := range likelihoods {
		regular := likelihood + guessProbability*(randomPair-likelihood)
		current := LogLikelihood{float32(math.Log(regular)), float32(math.Log(regular + tuned.DifficultGuessRate*(coinToss-regular)))}
		if class.Source != state.SourceLabeler {
			current.Difficult = current.Regular
		}
		t.Cells, previous = append(t.Cells, current.Minus(previous)), current
	}
	t.Cells = append(t.Cells, LogLikelihood{})
}

// GetOffset returns where the cells of a class begin, for a reference item at an uncertainty level.
func (t *Table) GetOffset(class uint32, uncertaintyLevel uint8) int32 {
	return int32((int(class)*t.uncertaintyCount + int(uncertaintyLevel)) * (t.TopLevel + 2))
}

// GetStep returns what an answer's log-likelihood gains if its pair shares one cluster more than level.
func (t *Table) GetStep(class uint32, level int) float64 {
	return float64(t.Cells[int(t.GetOffset(class, 0))+1+min(level, t.TopLevel)].Regular)
}
