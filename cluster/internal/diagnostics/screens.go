package diagnostics

import (
	"math"
	"math/rand/v2"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/acquisition"
	"github.com/akin/akin/cluster/internal/inference"
	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// Screens asks the questions that the model sees no need for, at a bounded share of the run's cost.
type Screens struct {
	belief *inference.Belief
	queue  *acquisition.Queue
	random *rand.Rand
	// minClusterSize is the user's option, or 0. costScale is below 1 under a short budget.
	minClusterSize int
	costScale      float64

	// auditCounts counts the audits between clusters and inside one.
	auditCounts [2]int
	followUps   followUpState
	// shortSetCounts holds the size of the batch that was asked, by cardinality and number of clusters.
	shortSetCounts map[[2]int]int
}

// NewScreens returns the screens of a run.
func NewScreens(b *inference.Belief, queue *acquisition.Queue, minClusterSize int, budget int64) *Screens {
	s := &Screens{belief: b, queue: queue, random: rand.New(rand.NewPCG(b.Seed, uint64(b.Graph.AnswerCount))), minClusterSize: minClusterSize, costScale: 1, shortSetCounts: map[[2]int]int{}}
	if budget > 0 {
		s.costScale = model.Clamp(float64(budget)/float64(10*len(b.Items)+1), 0.2, 1)
	}
	s.followUps.counts = map[uint64]int{}
	return s
}

// SkipEarlierAnswers takes the answers so far to have had their screens, so that a resumed run does not repeat them.
func (s *Screens) SkipEarlierAnswers() {
	answerCount := s.belief.Graph.AnswerCount
	for side := range s.auditCounts {
		s.auditCounts[side] = min(int(s.getAuditTarget(side, true))+1, answerCount/8)
	}
	s.followUps.spentCount = int(tuned.FollowUpShare * float64(answerCount))
	s.belief.Prepare()
	for _, r := range s.buildResidualGraph().residuals {
		s.followUps.counts[r.Key()] = math.MaxInt32
	}
}

// Ask queues the questions that are due, and returns their number. isFinal means that the run would otherwise end.
func (s *Screens) Ask(isFinal bool) (count int) {
	if s.queue.GetRemainingBudget() == 0 {
		return 0
	}
	reliable := s.belief.SelectItems(func(item int32, own *inference.ItemBelief) bool { return own.IsTraining && s.isReliable(item) })
	return s.askAudits(reliable, isFinal) + s.askAmongSingletons(reliable, isFinal) + s.askAmongShortSets(reliable) + s.askFollowUps()
}

// isReliable reports whether an answer that contradicts the item's set is more probably noise, or a fault of the model,
// than a sign that the item is misplaced.
func (s *Screens) isReliable(item int32) bool {
	const maxGuessProbability = 0.2
	return s.belief.Sets[item] != nil && float64(s.belief.Items[item].ReferenceError) <= maxGuessProbability
}

// isControl reports whether a pair belongs to the sixteenth of all pairs from which audits are drawn. It tells audits
// apart in a ledger, which does not record why a question was asked.
func isControl(pair answer.Pair) bool { return state.Hash(pair.Key())%16 == 0 }

func (s *Screens) getAuditTarget(side int, isFinal bool) float64 {
	b := s.belief
	answerCount := float64(b.Graph.AnswerCount)
	target := min(tuned.AuditShare*answerCount, math.Sqrt(answerCount))
	if side == 0 && (b.Features == nil || b.Hint.Max == 1) {
		// Without features, placing an item asks random pairs between clusters anyway.
		target /= 2
	}
	if isFinal {
		target += tuned.MinAuditCount
	}
	return target * s.costScale
}

// askAudits asks random pairs inside clusters and between them. Questions chosen for their gain form few cycles, and
// only a cycle can contradict the model.
func (s *Screens) askAudits(reliable []int32, isFinal bool) (count int) {
	const triesPerAudit = 400
	b := s.belief
	for side := range s.auditCounts {
		for ; float64(s.auditCounts[side]) < s.getAuditTarget(side, isFinal) && len(reliable) > 1; s.auditCounts[side]++ {
			for try := range triesPerAudit {
				item, other := reliable[s.random.IntN(len(reliable))], reliable[s.random.IntN(len(reliable))]
				if members := b.GetGroup(item).Members; side == 1 && b.SetPrior == nil {
					other = members[s.random.IntN(len(members))]
				}
				// Small clusters may have no control pair left.
				if min(state.CountShared(b.Sets[item], b.Sets[other]), 1) == side && (isControl(answer.Pair{A: item, B: other}) || try > triesPerAudit/2) &&
					!b.IsSingleton(item) && s.isReliable(other) && s.queue.EnqueueIfNew(item, other, acquisition.PurposeAudit) {
					count++
					break
				}
			}
		}
	}
	return count
}

// computeVisibleSize returns how many members a cluster needs, with all pairs asked, to stand out from the noise among
// itemCount items, if each pair gives divergence nats.
func computeVisibleSize(divergence, itemCount float64) float64 {
	size := 2.0
	for size < itemCount && size*(size-1)/2*divergence < size*math.Log(itemCount*math.E/size) {
		size++
	}
	return size
}

// askAmongSingletons looks for clusters among the items that fit none. It asks all pairs within batches of them, each
// just large enough for its answers to tell a cluster from noise.
func (s *Screens) askAmongSingletons(reliable []int32, isFinal bool) (count int) {
	const minBatchSize, expectedHitCount = 8, 4
	b := s.belief
	singletons, askedCount := s.listSingletons(reliable)
	singletonCount := float64(len(singletons))
	// Without a large cluster, the prior itself expects singletons to pair up.
	if len(singletons) < 2 || b.CountClusters(2*tuned.LargeClusterSize) == 0 || b.FeatureGain > 0.3 && b.SetPrior == nil {
		return 0
	}
	pairCount := tuned.SingletonShare * s.costScale * float64(b.Graph.AnswerCount)
	if b.Channel.ErrorRate() > 0.12 {
		pairCount += tuned.NoisySingletonPairCount * s.costScale
	}
	visibleSize := computeVisibleSize(b.Channel.Divergence[1][0], min(singletonCount, 200))
	if isFinal && visibleSize > 2 && singletonCount > float64(len(b.Items))/10 {
		// Among scattered pairs, the yeses of a cluster that is not yet known pass as noise.
		size := min(tuned.FinalBatchFactor*visibleSize*s.costScale, math.Sqrt(8*float64(len(b.Items))), singletonCount)
		count = s.queue.EnqueueAllPairs(singletons[:int(size)], acquisition.PurposeDiscover)
	}
	batchSize := max(minBatchSize, 2*pairCount/singletonCount)
	if s.minClusterSize > 0 && isFinal {
		share := min(float64(s.minClusterSize)/singletonCount, 1)
		pairCount = model.Clamp(expectedHitCount/(share*share), pairCount, 20*float64(len(b.Items)))
		batchSize = max(minBatchSize, 2*pairCount/singletonCount)
	}
	if visibleSize > 4 {
		// Under noise a single yes means nothing, so one large batch is better than many small ones.
		if batchSize = math.Sqrt(2 * pairCount); s.minClusterSize > 0 && isFinal {
			batchSize = max(batchSize, min(2*visibleSize*singletonCount/float64(s.minClusterSize), 300))
			pairCount = batchSize * batchSize / 2
		}
	}
	if askedCount >= 0.7*min(pairCount, singletonCount*(singletonCount-1)/2) && (!isFinal || singletonCount*(singletonCount-1)/2 > pairCount) {
		return count
	}
	for start := 0; start < len(singletons) && askedCount+float64(count) < pairCount; start += int(batchSize) {
		count += s.queue.EnqueueAllPairs(singletons[start:min(start+int(batchSize), len(singletons))], acquisition.PurposeDiscover)
	}
	return count
}

// listSingletons returns the singletons among items, and the number of answers among them.
func (s *Screens) listSingletons(items []int32) (singletons []int32, answerCount float64) {
	b := s.belief
	for _, item := range items {
		if b.IsSingleton(item) && b.Items[item].Error < 0.5 {
			singletons = append(singletons, item)
			for _, link := range b.Graph.Links[item] {
				if b.IsSingleton(link.Other) {
					answerCount += 0.5
				}
			}
		}
	}
	return singletons, answerCount
}

// askAmongShortSets asks among some items that have fewer clusters than is usual. Such an item may lack a cluster that
// is not yet known, and since it makes a poor reference item, placing would never bring two of them together.
func (s *Screens) askAmongShortSets(reliable []int32) (count int) {
	b := s.belief
	if b.SetPrior == nil {
		return 0
	}
	var byCardinality [][]int32
	usual := 0
	for _, item := range reliable {
		cardinality := len(b.GetSharedSet(item))
		byCardinality = state.Extend(byCardinality, cardinality+1)
		if byCardinality[cardinality] = append(byCardinality[cardinality], item); len(byCardinality[cardinality]) > len(byCardinality[usual]) {
			usual = cardinality
		}
	}
	batchSize := int(2*computeVisibleSize(b.Channel.Divergence[1][0], 100)*s.costScale) + 8
	for cardinality := 1; cardinality < usual; cardinality++ {
		// The batch changes only when the clusters do.
		if key := [2]int{cardinality, len(b.SetPrior.Base.Clusters)}; s.shortSetCounts[key] < batchSize {
			batch := byCardinality[cardinality][:min(len(byCardinality[cardinality]), batchSize)]
			s.shortSetCounts[key] = len(batch)
			for index, item := range batch {
				for _, other := range batch[:index] {
					if state.CountShared(b.Sets[item], b.Sets[other]) == 0 || b.Channel.IsCounting {
						count += toIndex(s.queue.EnqueueIfNew(item, other, acquisition.PurposeDiscover))
					}
				}
			}
		}
	}
	return count
}
