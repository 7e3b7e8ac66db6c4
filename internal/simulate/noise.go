package simulate

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat/distuv"
)

const maxWorkerCount = 10_000

// Noise describes the errors of a simulated labeler. The zero value makes none.
type Noise struct {
	// Counts answers with the exact number of shared clusters.
	Counts bool
	// FalseNo is the probability of a no for a pair that shares a cluster, and FalseYes of a yes for one that does not.
	FalseNo, FalseYes float64
	// Sigma, if positive, dithers: the answer is yes when the shared count plus N(0, Sigma²) is positive.
	Sigma float64
	// Crowd holds the error rates of several workers. Each question goes to a random one, and repeats are redrawn.
	Crowd []float64

	// Misplace is the probability that an item of a set leaves its group, and Naming says how new groups are named. Of the
	// other settings, only Unsure and Fresh apply to sets.
	Misplace float64
	Naming   Naming

	// Unsure is the fraction of pairs, and of items in sets, that get "unsure".
	Unsure float64
	// HardFraction of the items are hard: a question about one is answered wrongly with probability HardError.
	HardFraction, HardError float64
	// Fresh draws a new answer each time that a pair is asked. Otherwise every repeat gets the same answer.
	Fresh bool

	// Similar, if not nil, holds the yes probabilities at a similarity of 1. FalseNo and FalseYes then apply at a
	// similarity of 0, and the probit is linear in the square root of the similarity. It requires Labeler.Similarity.
	Similar *Rates
	// FamilySize, if positive, groups that many consecutive clusters into a family. Two items that share a family but
	// no cluster get a yes with probability FamilyYes.
	FamilySize int
	FamilyYes  float64
	// Workers, if positive, is the number of workers, who differ by Effects.Worker. Each question goes to a random
	// one, and repeats are redrawn.
	Workers int
	Effects Effects
	// Drift, if not nil, replaces FalseNo and FalseYes after some number of answers. See Labeler.NewAnswerFunc.
	Drift *Drift
}

// Rates are the probabilities of a yes for a pair that shares a cluster and for one that does not.
type Rates struct{ Same, Different float64 }

func (r Rates) getYesProbability(sharedCount int) float64 {
	if sharedCount > 0 {
		return r.Same
	}
	return r.Different
}

// Effects correlate the errors without changing their mean rates. Each is the fraction of the variance of an answer's
// latent normal score that is due to one random effect. Their sum must be below 1.
type Effects struct {
	// Cluster is common to the pairs within one cluster, or between the same two clusters.
	Cluster float64
	// Item is split equally between the two items of a pair.
	Item float64
	// Pair is common to the repeats of a question.
	Pair float64
	// Worker is common to one worker's answers.
	Worker float64
}

func (e Effects) sumVariances() float64 { return e.Cluster + e.Item + e.Pair + e.Worker }

// Drift is a change to new Rates once AnswerCount answers have been given.
type Drift struct {
	AnswerCount int64
	Rates
}

// Flip returns the noise that inverts each answer with probability q.
func Flip(q float64) Noise { return Noise{FalseNo: q, FalseYes: q} }

// YesRates returns the noise with these probabilities of a yes for a pair that shares a cluster and for one that does not.
func YesRates(same, different float64) Noise { return Noise{FalseNo: 1 - same, FalseYes: different} }

// Validate returns an error for a value that is out of range, and for settings that conflict or would have no effect.
func (n Noise) Validate() error {
	probabilities := slices.Concat(n.Crowd, []float64{n.FalseNo, n.FalseYes, n.Unsure, n.HardFraction, n.HardError, n.FamilyYes, n.Misplace})
	if n.Similar != nil {
		probabilities = append(probabilities, n.Similar.Same, n.Similar.Different)
	}
	if n.Drift != nil {
		probabilities = append(probabilities, n.Drift.Same, n.Drift.Different)
	}
	kinds := []bool{n.Counts, n.FalseNo+n.FalseYes > 0, n.Sigma > 0, len(n.Crowd) > 0}
	firstKind := slices.Index(kinds, true)
	switch effects := n.Effects; {
	case slices.ContainsFunc(probabilities, func(p float64) bool { return !isProbability(p) }):
		return errors.New("a rate must be between 0 and 1")
	case !(n.Sigma >= 0) || math.IsInf(n.Sigma, 0):
		return errors.New("sigma must be a positive number")
	case firstKind >= 0 && slices.Contains(kinds[firstKind+1:], true):
		return errors.New("choose one of counts, error rates, sigma and crowd")
	case n.Counts && (n.HardFraction > 0 || n.FamilySize > 0):
		return errors.New("counts are exact, so hard and families do not apply")
	case (n.Similar != nil || n.Drift != nil) && (n.Counts || n.Sigma > 0 || len(n.Crowd) > 0):
		return errors.New("similar and drift modify flip or yes, so they cannot be combined with counts, sigma or crowd")
	case n.FamilySize < 0 || n.FamilySize == 1:
		return fmt.Errorf("the size of families must be at least 2, not %d", n.FamilySize)
	case n.Workers < 0 || n.Workers > maxWorkerCount:
		return fmt.Errorf("the number of workers must be from 1 to %d, not %d", maxWorkerCount, n.Workers)
	case n.Workers > 0 && len(n.Crowd) > 0:
		return errors.New("choose one of workers and crowd")
	case !(min(effects.Cluster, effects.Item, effects.Pair, effects.Worker) >= 0 && effects.sumVariances() < 1):
		return errors.New("the variances of the cluster, item, pair and worker effects must be at least 0, with a sum below 1")
	case effects.sumVariances() > 0 && (n.Counts || firstKind < 0 && n.HardFraction == 0 && n.FamilySize == 0 && n.Similar == nil && n.Drift == nil):
		return errors.New("random effects need errors to correlate: add an error rate, such as flip=0.1")
	}
	return nil
}

func isProbability(value float64) bool { return value >= 0 && value <= 1 }

// YesProbability returns the probability of a yes from FalseNo, FalseYes or Sigma, for a pair that shares sharedCount clusters.
func (n Noise) YesProbability(sharedCount int) float64 {
	if n.Sigma > 0 {
		return distuv.UnitNormal.CDF(float64(sharedCount) / n.Sigma)
	}
	return Rates{Same: 1 - n.FalseNo, Different: n.FalseYes}.getYesProbability(sharedCount)
}

// CountWorkers returns the number of workers among whom the questions are divided, or 0 for a single labeler.
func (n Noise) CountWorkers() int { return max(len(n.Crowd), n.Workers) }

// HasCorrelatedErrors reports whether Similar, FamilySize, Effects or Drift is set.
func (n Noise) HasCorrelatedErrors() bool {
	return n.Similar != nil || n.FamilySize > 0 || n.Effects != Effects{} || n.Drift != nil
}
