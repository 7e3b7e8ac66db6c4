package model

import "math"

// Misplacement is the likelihood of one item's part in a set answer. A cluster is present in a showing if it has a
// group, a listed name or another item there. Each present cluster of the item is left out with probability Drop, and
// the item is put in a wrong group g with probability
//
//	f(g) = Slip/(number of groups) + Confusion·affinity(g),
//
// where affinity is the fraction of the item's neighbors in g's cluster, or with probability Acceptance if g was
// suggested. So one slip counts once, however many members the group has.
type Misplacement struct {
	Drop, Slip, Confusion, Acceptance float64
	// Split is the probability that a cluster has a new group beside its listed name or another group.
	Split float64
	// NoisyProbability is the posterior probability that the labelers err at all. It scales every rate.
	NoisyProbability float64
	// Factors scales the rates by state.ShowingKind.
	Factors []float64
}

// NewMisplacement returns the rates before any answer.
func NewMisplacement() *Misplacement {
	rate := tuned.PriorErrorCount / tuned.PriorCorrectCount
	return &Misplacement{Drop: rate, Slip: rate / 2, Confusion: rate / 2, Acceptance: tuned.PriorAcceptance, Split: rate, NoisyProbability: 0.5}
}

// Scale returns a rate as it applies to a kind of showing.
func (m *Misplacement) Scale(rate float64, kind int32) float64 {
	if int(kind) < len(m.Factors) {
		rate *= m.Factors[kind]
	}
	return Clamp(rate*m.NoisyProbability, minErrorRate, 0.6)
}

// GetPersistence returns the probability that a labeler's mistake would be made again. Slips are independent, whereas
// mistakes that follow similarity, and split groups, come from how the labeler sees the items.
func (m *Misplacement) GetPersistence(hasFeatures bool) float64 {
	systematic := m.NoisyProbability * m.Split
	if hasFeatures {
		systematic += m.NoisyProbability * m.Confusion * tuned.TypicalAffinity
	}
	return tuned.MaxPersistence * systematic / (systematic + m.Slip + tuned.PersistenceScale)
}

// MisplacementAlternative counts what an item's showings hold if it has one membership set.
type MisplacementAlternative struct {
	// LogBase is the log weight of the set without the terms that the counts stand for.
	LogBase                        float64
	HitCount, DropCount, JoinCount float64
	// GroupShare and Affinity are the means of 1/(number of groups) and of the affinity over the wrong joins.
	GroupShare, Affinity float64
	// AffinitySum adds up the affinities of all wrong groups, joined or not.
	AffinitySum float64
}

// MisplacementCase is one item's alternatives.
type MisplacementCase struct {
	Alternatives []MisplacementAlternative
	ShowingCount float64
}

// ComputeLogLikelihood returns the terms that the alternative's counts stand for, with the rates multiplied by scale.
func (m *Misplacement) ComputeLogLikelihood(a *MisplacementAlternative, showingCount, scale float64) float64 {
	sum := a.HitCount*FastLog(1-scale*m.Drop) - scale*(m.Slip*showingCount+m.Confusion*a.AffinitySum)
	if a.DropCount > 0 {
		sum += a.DropCount * FastLog(scale*m.Drop)
	}
	if a.JoinCount > 0 {
		sum += a.JoinCount * FastLog(scale*(m.Slip*a.GroupShare+m.Confusion*a.Affinity))
	}
	return sum
}

// Fit sets Drop, Slip, Confusion and NoisyProbability by EM. An item with one showing hardly moves the rates, so all
// items count, and not only those that were asked again because of a conflict.
func (m *Misplacement) Fit(cases []MisplacementCase) {
	const iterationCount = 25
	var weights []float64
	weigh := func(c *MisplacementCase, scale float64) (logTotal float64) {
		weights = weights[:0]
		largest, total := math.Inf(-1), 0.0
		for i := range c.Alternatives {
			weights = append(weights, c.Alternatives[i].LogBase+m.ComputeLogLikelihood(&c.Alternatives[i], c.ShowingCount, scale))
			largest = max(largest, weights[i])
		}
		for i := range weights {
			weights[i] = FastExp(weights[i] - largest)
			total += weights[i]
		}
		for i := range weights {
			weights[i] /= total
		}
		return largest + math.Log(total)
	}
	for range iterationCount {
		var drop, slip, confusion BinomialCount
		for index := range cases {
			c := &cases[index]
			weigh(c, 1)
			slip.Trials += c.ShowingCount
			for i, weight := range weights {
				a := &c.Alternatives[i]
				drop.Successes, drop.Trials = drop.Successes+weight*a.DropCount, drop.Trials+weight*(a.DropCount+a.HitCount)
				confusion.Trials += weight * a.AffinitySum
				if a.JoinCount > 0 {
					share := m.Slip * a.GroupShare / (m.Slip*a.GroupShare + m.Confusion*a.Affinity)
					slip.Successes, confusion.Successes = slip.Successes+weight*a.JoinCount*share, confusion.Successes+weight*a.JoinCount*(1-share)
				}
			}
		}
		// The rates that few answers bear on are drawn toward multiples of Drop.
		m.Drop = min((drop.Successes+tuned.PriorErrorCount)/(drop.Trials+tuned.PriorCorrectCount), tuned.MaxDropRate)
		m.Slip = min((slip.Successes+tuned.PriorSlipCount)/(slip.Trials+tuned.PriorSlipCount/m.Drop), tuned.MaxSlipRate)
		// A labeler who often picks a wrong group also leaves items out.
		m.Drop = max(m.Drop, m.Slip/tuned.MaxSlipRatio)
		m.Confusion = min((confusion.Successes+tuned.PriorSlipCount)/(confusion.Trials+tuned.PriorSlipCount/m.Drop), 1)
	}
	var logRatio float64
	for index := range cases {
		logRatio += weigh(&cases[index], 1) - weigh(&cases[index], minErrorRate)
	}
	m.NoisyProbability = Sigmoid(tuned.NoisyLogOdds + max(logRatio, -2) + tuned.NoisyRatePower*math.Log(min(m.Drop/tuned.TypicalErrorRate, 1)))
}

// GetFragmentation is near 1 for a strict labeler, who keeps starting new groups for known clusters, and near 0 for one
// whose split groups are no more than slips would give.
func (m *Misplacement) GetFragmentation() float64 {
	ratio := m.NoisyProbability * m.Split / (tuned.FragmentationScale + m.Slip/3)
	return ratio * ratio / (1 + ratio*ratio)
}
