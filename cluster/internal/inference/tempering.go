package inference

import (
	"math"
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// fitTemperingPower sets the power of the posterior odds (Grünwald and van Ommen, 2017). Where mistakes follow the
// features, the prior is trained on those mistakes and then agrees with them, so the plain posterior is too certain.
func (b *Belief) fitTemperingPower() {
	const evidenceScale = 3
	var weight float64
	switch {
	case b.Features == nil || b.SetPrior != nil && b.Log == nil:
	case b.SetPrior != nil:
		// A membership whose name was never listed for the item trains the prior as absent.
		weight = tuned.UntestedTemperingWeight
	case b.Log != nil:
		// Few items are shown twice, so the answers cannot rule such mistakes out.
		weight = tuned.SetTemperingWeight * b.Misplacement.NoisyProbability * (1 - b.fragmentation)
	default:
		weight = model.Sigmoid((b.ComputeNoiseModelGain() - 2*tuned.MinStructureLogRatio) / evidenceScale)
		// Frequent noes inside clusters are conflicts that the model does see.
		errors := b.Counts.CountErrors()[1]
		weight *= max(1-errors.Successes/(errors.Trials+1)/tuned.TypicalFalseNegativeRate, 0)
	}
	if b.temperingLoss = tuned.MaxTemperingLoss * weight; b.temperingLoss < 0.01 || !b.isTempered {
		b.temperingLoss = 0
	}
}

// SetTempered turns tempering on or off. It is off while items are placed, where it would only raise the cost.
func (b *Belief) SetTempered(isTempered bool) {
	if isTempered == b.isTempered {
		return
	}
	previous := b.temperingLoss
	b.isTempered = isTempered
	if b.fitTemperingPower(); b.temperingLoss != previous {
		b.InvalidateClusters()
		for item := range b.Items {
			b.Items[item].IsStale = true
		}
	}
}

// temper returns an error probability with its odds raised to the tempering power, if that makes it larger.
func (b *Belief) temper(probability float64) float64 {
	if b.temperingLoss == 0 || probability >= 0.5 {
		return probability
	}
	odds := math.Pow(probability/(1-probability), 1-b.temperingLoss)
	return odds / (1 + odds)
}

// temperBlock tempers the block's error, and scales its moves to match.
func (b *Belief) temperBlock(block *Block) {
	if tempered := b.temper(block.Error); tempered > block.Error {
		for i := range block.Moves {
			block.Moves[i].Probability *= tempered / block.Error
		}
		block.Error = tempered
	}
}

// hasReviewedYes reports whether the reviewer put the item, whose conditional is in w, together with another.
func (b *Belief) hasReviewedYes(w *Worker, item int32) bool {
	for index := range w.showings.count {
		if w.showings.anyJoined>>index&1 != 0 && b.Log.Kinds[w.showings.kinds[index]].IsReview {
			return true
		}
	}
	return b.Graph.SourceCounts[state.SourceReviewer] > 0 && slices.ContainsFunc(b.Graph.Links[item], func(link state.Link) bool {
		return b.Graph.Classes[link.Class].Source != state.SourceLabeler && b.Graph.Classes[link.Class].IsPositive()
	})
}
