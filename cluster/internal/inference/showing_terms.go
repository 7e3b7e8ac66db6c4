package inference

import (
	"math"
	"math/bits"
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// maxShowingCount is how many of an item's latest showings count.
const maxShowingCount = 64

// showingTerm is what an item's showings say of one cluster. Each mask has a bit for each showing.
type showingTerm struct {
	cluster int32
	// joined is where the item was put in a group of the cluster, and suggested where it was shown in one. missed is
	// where it was not though the cluster had a group or a listed name, and passed where it only had another item.
	joined, suggested, missed, passed uint64
	affinity                          float64
	// logRatio is the log-likelihood ratio of the item's being a member.
	logRatio float64
	// anchor is the cluster's anchor in the latest showing, and repeatCount how often it had the same outcome.
	anchor, repeatCount int32
}

// showingBuffer holds one item's terms.
type showingBuffer struct {
	terms []showingTerm
	// positions holds, by cluster, 1 + its index in terms.
	positions []int32
	count     int
	// The arrays are indexed by showing. logJoins is for the group that the item joined last.
	logDrops, logJoins, groupShares [maxShowingCount]float64
	kinds                           [maxShowingCount]int32
	// anyJoined is where the item was put in some group.
	anyJoined uint64
	// splitSide, if not nil, marks anchors, and splitItems items, that count as the cluster splitCluster.
	splitSide    map[int32]bool
	splitItems   map[int32]bool
	splitCluster int32
	// isForItem means that the terms are for the item's own conditional, and not for a block's.
	isForItem     bool
	entryClusters []int32
}

func (s *showingBuffer) findTerm(cluster int32) *showingTerm {
	if int(cluster) < len(s.positions) && s.positions[cluster] > 0 {
		return &s.terms[s.positions[cluster]-1]
	}
	return nil
}

func (s *showingBuffer) internTerm(cluster int32) *showingTerm {
	if s.positions[cluster] == 0 {
		s.terms = append(s.terms, showingTerm{cluster: cluster, anchor: state.None})
		s.positions[cluster] = int32(len(s.terms))
	}
	return &s.terms[s.positions[cluster]-1]
}

func (b *Belief) getAnchorCluster(s *showingBuffer, anchor int32) int32 {
	if s.splitSide != nil && s.splitSide[anchor] {
		return s.splitCluster
	}
	return b.Log.Anchors[anchor].Cluster
}

// findMajorityCluster returns the disjoint cluster that most of the selected items have. preferred wins a tie.
func (b *Belief) findMajorityCluster(showing *state.Showing, mask uint64, preferred int32) int32 {
	best, bestCount := preferred, 0
	for item := range showing.SelectItems(mask) {
		cluster, count := b.Sets[item][0], 0
		for other := range showing.SelectItems(mask) {
			if b.Sets[other][0] == cluster {
				count++
			}
		}
		if count > bestCount || count == bestCount && cluster == preferred {
			best, bestCount = cluster, count
		}
	}
	return best
}

// loadShowings computes the item's terms. With features, w.features must be the item's. In the item's own
// conditional (isForItem), an unnamed group has the cluster of its other members.
func (b *Belief) loadShowings(w *Worker, item int32, isForItem bool) {
	s := &w.showings
	s.isForItem = isForItem
	for _, term := range s.terms {
		s.positions[term.cluster] = 0
	}
	appearances := b.Log.Appearances[item]
	appearances = appearances[max(len(appearances)-maxShowingCount, 0):]
	s.terms, s.positions, s.count, s.anyJoined = s.terms[:0], state.Extend(s.positions, len(b.Sizes)+1), 0, 0
	for _, appearance := range appearances {
		if showing := &b.Log.Showings[appearance.Showing]; showing.Unsure>>appearance.Position&1 == 0 {
			b.loadShowing(w, showing, appearance.Position)
			s.count++
		}
	}
}

func (b *Belief) loadShowing(w *Worker, showing *state.Showing, position uint8) {
	s, m := &w.showings, b.Misplacement
	bit, drop := uint64(1)<<s.count, m.Scale(m.Drop, showing.Kind)
	if !s.isForItem {
		// A fragment of a cluster is made of the items that the labeler sees least in it.
		drop = m.Scale(m.Drop+tuned.StrictDropRate*b.fragmentation, showing.Kind)
	}
	logDrop, groupShare := model.FastLog(drop), 1/float64(max(showing.GroupCount-1, 1))
	s.logDrops[s.count], s.groupShares[s.count], s.kinds[s.count] = logDrop, groupShare, showing.Kind
	// getWeight discounts an outcome that the same name has had before, since the labeler may be repeating a mistake.
	getWeight := func(term *showingTerm, anchor int32, earlier uint64) float64 {
		if term.repeatCount++; term.anchor != anchor || earlier == 0 || b.Log.Kinds[showing.Kind].IsReview {
			term.anchor, term.repeatCount = anchor, 0
			if earlier == 0 || b.Log.Kinds[showing.Kind].IsReview {
				return 1
			}
		}
		return b.repeatWeights[min(bits.OnesCount64(earlier)+int(term.repeatCount), len(b.repeatWeights)-1)]
	}
	s.entryClusters = s.entryClusters[:0]
	for _, entry := range showing.Entries {
		cluster := b.getAnchorCluster(s, entry.Anchor)
		if s.isForItem && b.OverlapCount == 0 && b.Log.Anchors[entry.Anchor].Name == "" && entry.Members>>position&1 != 0 {
			cluster = b.findMajorityCluster(showing, entry.Members&^(1<<position), cluster)
		}
		if s.isForItem && entry.Members == 1<<position && b.Log.Anchors[entry.Anchor].JoinCount == 1 && !entry.IsListed && !b.Log.Anchors[entry.Anchor].IsOwners {
			// An item that is alone under a new name may be of any cluster that was not present.
			cluster = state.None
		}
		s.entryClusters = append(s.entryClusters, cluster)
	}
	for index, entry := range showing.Entries {
		cluster := s.entryClusters[index]
		if cluster == state.None || entry.Members>>position&1 == 0 || s.internTerm(cluster).joined&bit != 0 {
			continue
		}
		term := s.internTerm(cluster)
		term.affinity = b.getAffinity(w, cluster)
		rate := m.Slip*groupShare + m.Confusion*term.affinity
		rate += float64(b.Log.Anchors[entry.Anchor].Error)
		if entry.Suggested>>position&1 != 0 {
			rate, term.suggested = m.Acceptance, term.suggested|bit
		}
		hitRate := 1 - drop
		if s.isForItem && b.SetPrior == nil && !entry.IsListed && bits.OnesCount64(entry.Members) == 2 && (slices.Index(s.entryClusters, cluster) < index || slices.Contains(s.entryClusters[index+1:], cluster)) {
			// A pair beside another group of its cluster is a split group, or else the other item's slip.
			hitRate = min(hitRate, m.Scale(m.Split, showing.Kind)+b.fragmentation)
		}
		s.logJoins[s.count] = getWeight(term, entry.Anchor, term.joined) * model.FastLog(hitRate/m.Scale(rate, showing.Kind))
		term.joined, term.logRatio, s.anyJoined = term.joined|bit, term.logRatio+s.logJoins[s.count], s.anyJoined|bit
	}
	for index, entry := range showing.Entries {
		if cluster := s.entryClusters[index]; cluster != state.None {
			if term := s.internTerm(cluster); (term.joined|term.missed)&bit == 0 {
				term.logRatio += getWeight(term, entry.Anchor, term.missed) * logDrop
				term.missed, term.suggested, term.affinity = term.missed|bit, term.suggested|entry.Suggested>>position&1*bit, b.getAffinity(w, cluster)
			}
		}
	}
	// Two clusters with the same members in a showing are one group.
	const maxGuessProbability = 0.2
	skipped := showing.Unsure | 1<<position
	for _, entry := range showing.Entries {
		if (s.isForItem || b.Log.Anchors[entry.Anchor].Cluster == state.None) && !entry.IsListed && entry.Members>>position&1 != 0 {
			skipped |= entry.Members
		}
	}
	for index, other := range showing.Items {
		guessProbability := model.GetGuessProbability(b.Packed[other].UncertaintyLevel())
		if b.IsSingleton(other) {
			guessProbability = 0
		}
		if skipped>>index&1 != 0 || guessProbability > maxGuessProbability {
			continue
		}
		for _, cluster := range b.Sets[other] {
			if s.splitSide != nil && s.splitItems[other] && len(b.Sets[other]) == 1 {
				cluster = s.splitCluster
			}
			if term := s.internTerm(cluster); (term.joined|term.missed|term.passed)&bit == 0 {
				// Either of the two items may have been left out.
				term.logRatio += getWeight(term, state.None, term.passed) * model.FastLog(min(2*drop+guessProbability, 1))
				term.passed |= bit
			}
		}
	}
}

// getAffinity returns how much the cluster resembles the item whose features are in w, from 0 to 1.
func (b *Belief) getAffinity(w *Worker, cluster int32) float64 {
	if b.Features == nil || int(cluster) >= len(w.features.ByCluster) {
		return 0
	}
	return w.features.ByCluster[cluster].GetAffinity()
}

// getErrorMasks returns the showings in which an item with the set was left out of a cluster, and put in a wrong one.
func (s *showingBuffer) getErrorMasks(set []int32) (dropped, misjoined uint64) {
	misjoined = s.anyJoined
	var joined uint64
	for _, cluster := range set {
		if term := s.findTerm(cluster); term != nil {
			dropped, joined = dropped|term.missed|term.passed, joined|term.joined
		}
	}
	if joined == 0 {
		return dropped, misjoined
	}
	misjoined = 0
	for i := range s.terms {
		if term := &s.terms[i]; term.joined != 0 && !slices.Contains(set, term.cluster) {
			misjoined |= term.joined
		}
	}
	return dropped, misjoined
}

// getMoveShare returns the probability that an item that was put in a wrong group is missing from its own.
func (b *Belief) getMoveShare() float64 {
	const overlapWeight, minShare = 3, 0.1
	return max(1-overlapWeight*float64(b.OverlapCount)/float64(b.AssignedCount+1), minShare)
}

// getCandidateSet returns the clusters whose terms apply to a candidate. A singleton may have a group of its own.
func (b *Belief) getCandidateSet(c *Candidate, item int32) []int32 {
	if c.Set != nil && len(c.Set) == 0 && b.IsSingleton(item) {
		return b.Sets[item]
	}
	return c.Set
}

// applyMoveTerms counts a drop and a wrong join in one showing as a single mistake.
func (b *Belief) applyMoveTerms(w *Worker, item int32) {
	p, s, logShare := &w.Posterior, &w.showings, math.Log(b.getMoveShare())
	p.topTwoLogWeights = noLogWeights
	for i := range p.Candidates {
		c := &p.Candidates[i]
		set := b.getCandidateSet(c, item)
		var change float64
		if len(set) > len(c.Set) {
			if term := s.findTerm(set[0]); term != nil && term.joined != 0 {
				change = max(term.logRatio, 0)
			}
		} else if dropped, misjoined := s.getErrorMasks(set); dropped&misjoined != 0 {
			var loss float64
			for _, cluster := range set {
				if term := s.findTerm(cluster); term != nil {
					loss += s.sumLogJoins(term.joined) - term.logRatio
				}
			}
			// The terms may have been discounted, so the moves get back at most their share of what was lost.
			moves := dropped & misjoined
			share := float64(bits.OnesCount64(moves)) / float64(bits.OnesCount64(dropped))
			change = max(min(loss*share, -s.sumLogDrops(moves))+logShare*float64(bits.OnesCount64(moves)), 0)
		}
		c.logLikelihood = c.logLikelihood.Plus(model.LogLikelihood{Regular: float32(change), Difficult: float32(change)})
		c.logWeight = p.computeLogWeight(c.logLikelihood, c.logPrior)
		p.include(c.logWeight)
	}
}

func (s *showingBuffer) sumLogJoins(mask uint64) float64 { return sumSelected(&s.logJoins, mask) }

func (s *showingBuffer) sumLogDrops(mask uint64) float64 { return sumSelected(&s.logDrops, mask) }

func sumSelected(values *[maxShowingCount]float64, mask uint64) (sum float64) {
	for ; mask != 0; mask &= mask - 1 {
		sum += values[bits.TrailingZeros64(mask)]
	}
	return sum
}

func (s *showingBuffer) sumLogRatios(set []int32) (sum float64) {
	for _, cluster := range set {
		if term := s.findTerm(cluster); term != nil {
			sum += term.logRatio
		}
	}
	return sum
}
