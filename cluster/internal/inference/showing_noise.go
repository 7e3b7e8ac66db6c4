package inference

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// showingEvidence is what one item's conditional contributes to the misplacement rates.
type showingEvidence struct {
	model.MisplacementCase
	// errors holds, by showing, its kind and the probability that the item was misplaced in it.
	errors []kindError
	// acceptance counts the wrong suggestions, and those that were accepted.
	acceptance model.BinomialCount
}

type kindError struct {
	kind        int32
	probability float32
}

func (b *Belief) buildShowingEvidence(w *Worker, item int32) *showingEvidence {
	const maxAlternativeCount = 5
	p, s := &w.Posterior, &w.showings
	result := &showingEvidence{ShowingCount: float64(s.count), errors: make([]kindError, s.count)}
	// The sets that no showing bears on have the same counts, so they are one alternative.
	unrelated := Candidate{}
	var candidates []*Candidate
	for i := range p.Candidates {
		c := &p.Candidates[i]
		if slices.ContainsFunc(b.getCandidateSet(c, item), func(cluster int32) bool { return s.findTerm(cluster) != nil }) {
			candidates = append(candidates, c)
		} else {
			unrelated.Probability += c.Probability
		}
	}
	slices.SortStableFunc(candidates, func(x, y *Candidate) int { return cmp.Compare(y.Probability, x.Probability) })
	if len(candidates) > maxAlternativeCount {
		// The last alternative stands for all the less probable ones.
		last := *candidates[maxAlternativeCount-1]
		for _, c := range candidates[maxAlternativeCount:] {
			last.Probability += c.Probability
		}
		candidates = append(candidates[:maxAlternativeCount-1], &last)
	}
	for _, c := range append(candidates, &unrelated) {
		set := b.getCandidateSet(c, item)
		dropped, misjoined := s.getErrorMasks(set)
		var a model.MisplacementAlternative
		for i := range s.terms {
			term := &s.terms[i]
			if slices.Contains(set, term.cluster) {
				if b.SetPrior != nil && bits.OnesCount64(term.joined|term.missed) < 2 {
					// One showing cannot tell a dropped membership from one that the item never had.
					continue
				}
				a.HitCount += float64(bits.OnesCount64(term.joined))
				a.DropCount += float64(bits.OnesCount64(term.missed &^ misjoined))
				if b.SetPrior == nil {
					a.DropCount += float64(bits.OnesCount64(term.passed&^misjoined)) / 2
				}
				continue
			}
			result.acceptance.Trials += c.Probability * float64(bits.OnesCount64(term.suggested))
			result.acceptance.Successes += c.Probability * float64(bits.OnesCount64(term.suggested&term.joined))
			// If the two clusters may be one, joining the other is no mistake to that extent, and missing it is.
			var mergeProbability float64
			if len(set) == 1 && b.SetPrior == nil {
				mergeProbability = b.mergeProbabilities[[2]int32{min(set[0], term.cluster), max(set[0], term.cluster)}]
				a.HitCount += mergeProbability * float64(bits.OnesCount64(term.joined))
				a.DropCount += mergeProbability * float64(bits.OnesCount64(term.missed&^s.anyJoined&^dropped))
			}
			count := (1 - mergeProbability) * float64(bits.OnesCount64(term.joined&^term.suggested))
			groupShare := (1 - mergeProbability) * sumSelected(&s.groupShares, term.joined&^term.suggested)
			if b.Sizes[term.cluster] <= 2 {
				// Both items of a pair list the same wrong join.
				count, groupShare = count/2, groupShare/2
			}
			a.JoinCount, a.Affinity, a.GroupShare = a.JoinCount+count, a.Affinity+count*term.affinity, a.GroupShare+groupShare
			a.AffinitySum += (1 - mergeProbability) * term.affinity * float64(bits.OnesCount64((term.joined|term.missed)&^term.suggested))
		}
		a.Affinity, a.GroupShare = a.Affinity/(a.JoinCount+1e-9), a.GroupShare/(a.JoinCount+1e-9)
		a.LogBase = math.Log(c.Probability+1e-300) - b.Misplacement.ComputeLogLikelihood(&a, result.ShowingCount, b.Misplacement.NoisyProbability)
		result.Alternatives = append(result.Alternatives, a)
		for index := range result.errors {
			result.errors[index].kind = s.kinds[index]
			result.errors[index].probability += float32(c.Probability * float64((dropped|misjoined)>>index&1))
		}
	}
	return result
}

// fitMisplacement fits the rates of set answers.
func (b *Belief) fitMisplacement(evidence []*showingEvidence) {
	const priorCount = 4
	m := b.Misplacement
	var cases []model.MisplacementCase
	var acceptance, all model.BinomialCount
	b.MisplacedCounts = make([]model.BinomialCount, len(b.Log.Kinds))
	for _, own := range evidence {
		cases, acceptance = append(cases, own.MisplacementCase), acceptance.Plus(own.acceptance)
		for _, e := range own.errors {
			count := model.BinomialCount{Successes: float64(e.probability), Trials: 1}
			b.MisplacedCounts[e.kind], all = b.MisplacedCounts[e.kind].Plus(count), all.Plus(count)
		}
	}
	m.Fit(cases)
	m.Acceptance = (acceptance.Successes + 1) / (acceptance.Trials + 1/tuned.PriorAcceptance)
	m.Factors = m.Factors[:0]
	for kind, count := range b.MisplacedCounts {
		priorFactor := 1.0
		if b.Log.Kinds[kind].IsReview {
			priorFactor = tuned.ReviewerErrorFactor
		}
		m.Factors = append(m.Factors, (count.Successes+priorCount*priorFactor)/(count.Trials*all.Successes/(all.Trials+1)+priorCount))
	}
	splits := b.countSplitGroups()
	m.Split = (splits.Successes + 1) / (splits.Trials + tuned.DropsPerSplit/m.Drop)
	b.cachePersistence()
}

func (b *Belief) cachePersistence() {
	b.persistence = b.Misplacement.GetPersistence(b.Features != nil)
	b.fragmentation = b.Misplacement.GetFragmentation() * float64(toIndex(b.Features != nil))
	for index := range b.repeatWeights {
		b.repeatWeights[index] = math.Pow(1-b.persistence, float64(index)/2)
	}
}

// countSplitGroups counts the clusters with members in a showing, and those that also have a second, new group there.
func (b *Belief) countSplitGroups() (count model.BinomialCount) {
	for index := range b.Log.Showings {
		entries := b.Log.Showings[index].Entries
		for position, entry := range entries {
			if cluster := b.Log.Anchors[entry.Anchor].Cluster; cluster != state.None && bits.OnesCount64(entry.Members) > 1 {
				var probability float64
				for _, earlier := range entries[:position*toIndex(!entry.IsListed)] {
					if other := b.Log.Anchors[earlier.Anchor].Cluster; other == cluster {
						probability = 1
					} else {
						probability = max(probability, b.mergeProbabilities[[2]int32{min(cluster, other), max(cluster, other)}])
					}
				}
				count = count.Plus(model.BinomialCount{Successes: probability, Trials: 1})
			}
		}
	}
	return count
}

// GetPersistence returns the probability that a mistake in a set answer would be made again.
func (b *Belief) GetPersistence() float64 { return b.persistence }

// fitSeededRates fits the rates to the items' conditionals, and moves nothing.
func (b *Belief) fitSeededRates(items []int32) {
	b.Prepare()
	evidence := make([]*showingEvidence, len(items))
	b.RunParallel(len(items), itemChunkSize, func(w *Worker, index int) {
		b.ComputeConditional(w, items[index])
		evidence[index] = b.buildShowingEvidence(w, items[index])
	})
	b.fitMisplacement(evidence)
}
