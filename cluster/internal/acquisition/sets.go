package acquisition

import (
	"cmp"
	"math"
	"slices"

	"github.com/akin/akin/cluster/internal/inference"
	"github.com/akin/akin/cluster/internal/state"
)

// SetOptions says what set questions a labeler takes.
type SetOptions struct {
	// MaxSize is the most items in a question. Below 3, there are no sets.
	MaxSize int
	// IsPresorted means that a person answers on a page.
	IsPresorted bool
}

// subject is an item to show, with the clusters that should be present for its answer to be informative.
type subject struct {
	item    int32
	purpose Purpose
	gain    float64
	// shares holds each cluster's part of the gain, the largest first.
	shares []clusterShare
	// scale turns a share into the error that the cluster's absence would leave unnoticed. It is 0 for disjoint
	// clusters, where the item would just be shown again.
	scale float64
	// block, if not nil, is what the item stands for. hidden is then a cluster whose name must not be listed, or None.
	block  *inference.Block
	hidden int32
	// suggestion is the set in which the item may be shown at first.
	suggestion []int32
}

type clusterShare struct {
	cluster int32
	share   float64
}

// UsesSets reports whether the planner asks sets.
func (p *Planner) UsesSets() bool { return p.Sets.MaxSize > 2 }

func (p *Planner) isNamed(cluster int32) bool {
	return int(cluster) < len(p.names) && p.names[cluster] != nil
}

// planSubject sets the item's reduction rate, and returns its subject if the request selects it.
func (p *Planner) planSubject(w *inference.Worker, item int32, request *Request) *subject {
	const minShare, maxShowingCount = 0.002, 24
	b, posterior, own := p.belief, &w.Posterior, &p.items[item]
	isRequired := request.IsRequired != nil && request.IsRequired(item) && b.GetLabel(item) == nil
	if !isRequired && (posterior.Error <= request.MinError || posterior.Error <= request.MinGain) || p.GetRemainingBudget() == 0 {
		return nil
	}
	s := &subject{item: item, purpose: request.Purpose, hidden: state.None}
	if best := posterior.GetBestSet(); posterior.Error < tuned.MaxSuggestionError {
		s.suggestion = slices.Clone(best)
	}
	total := p.listShares(&p.buffers[w.Index], posterior, s)
	slices.SortStableFunc(s.shares, func(x, y clusterShare) int { return cmp.Compare(y.share, x.share) })
	// Names cost little, whereas each unnamed cluster takes an item's position.
	var rate, unnamedWeight float64 = 0, 1
	for i := range s.shares {
		if s.shares[i].share /= total; p.isNamed(s.shares[i].cluster) {
			rate += s.shares[i].share
		} else {
			rate, unnamedWeight = rate+s.shares[i].share*unnamedWeight, unnamedWeight*tuned.UnnamedDecay
		}
	}
	if end := slices.IndexFunc(s.shares, func(c clusterShare) bool { return c.share < minShare*s.shares[0].share }); end > 0 && b.SetPrior == nil {
		s.shares = s.shares[:end]
	}
	count := b.CountAppearances(item)
	if rate *= tuned.ShowingReductionRate * p.computeJudgeableProbability(item); !b.IsReviewing {
		rate *= math.Pow(1-b.GetPersistence(), float64(count)/2)
	}
	if count > maxShowingCount+b.CountClusters(1)/p.Sets.MaxSize {
		rate = 0
	}
	own.reductionRate, own.linkCount = float32(rate), int32(count)
	if s.gain = posterior.Error * rate; !isRequired && s.gain <= request.MinGain {
		return nil
	}
	return s
}

// listShares fills in the subject's shares, and returns the total that they are to be divided by.
func (p *Planner) listShares(buffer *planBuffer, posterior *inference.Posterior, s *subject) (total float64) {
	if p.belief.SetPrior == nil {
		for index := range posterior.Candidates {
			c := &posterior.Candidates[index]
			share := c.Probability
			if index != posterior.Best {
				// A mistake would be made again unless the right cluster is present.
				share *= 1 + p.belief.GetPersistence()/(posterior.Error+1e-12)
			}
			if len(c.Set) == 1 {
				s.shares = append(s.shares, clusterShare{c.Set[0], share})
			}
			if c.Set == nil || len(c.Set) == 1 {
				total += share
			}
		}
		return total + 1e-300
	}
	buffer.marginals = state.Extend(buffer.marginals, len(p.belief.Sizes))
	for index := range posterior.Candidates {
		c := &posterior.Candidates[index]
		for _, cluster := range c.Set {
			if buffer.marginals[cluster] == 0 {
				s.shares = append(s.shares, clusterShare{cluster: cluster})
			}
			buffer.marginals[cluster] += c.Probability + 1e-300
		}
	}
	for i := range s.shares {
		marginal := min(buffer.marginals[s.shares[i].cluster], 1)
		s.shares[i].share = marginal * (1 - marginal + tuned.SureClusterShare*posterior.Error)
		total, buffer.marginals[s.shares[i].cluster] = total+s.shares[i].share, 0
	}
	s.scale = total
	return total + 1e-300
}

// askAboutItemsInSets is AskAboutItems for sets.
func (p *Planner) askAboutItemsInSets(items []int32, request Request) (moveCount int) {
	p.names = p.belief.RankNames()
	subjects := make([]*subject, len(items))
	moveCount = p.belief.Refresh(items, func(w *inference.Worker, index int) { subjects[index] = p.planSubject(w, items[index], &request) })
	subjects = slices.DeleteFunc(subjects, func(s *subject) bool { return s == nil || p.IsWaiting(s.item) })
	for _, s := range p.packSubjects(subjects) {
		p.items[s.item].reductionRate = 0
	}
	return moveCount
}

// askAboutBlocksInSets shows a member of each block beside the clusters that it may belong to.
func (p *BlockPlanner) askAboutBlocksInSets(ranked []rankedBlock, minGain float64) (hasProgressed bool) {
	const maxCopyCount = 3
	b := p.belief
	p.names = b.RankNames()
	var subjects []*subject
	isUsed := map[int32]bool{}
	for _, block := range ranked {
		if hasProgressed = true; !b.IsCurrent(block.Block) {
			b.InvalidateCluster(block.Cluster)
			continue
		}
		copyCount := 1
		if b.SetPrior != nil || b.GetPersistence() > tuned.MaxPersistence/2 && !b.IsReviewing {
			// One item says less where it may be in both clusters, or the labeler confuses them.
			copyCount = min(int(math.Log(block.gain/minGain)/2)+1, maxCopyCount)
		}
		for index := range copyCount {
			if s := p.buildBlockSubject(block, index, isUsed); s != nil {
				subjects, isUsed[s.item] = append(subjects, s), true
			} else if index == 0 {
				block.IsExhausted = true
			}
		}
	}
	for _, s := range p.packSubjects(subjects) {
		s.block.IsExhausted = true
	}
	return hasProgressed
}

func (p *BlockPlanner) buildBlockSubject(block rankedBlock, copyIndex int, isUsed map[int32]bool) *subject {
	b := p.belief
	s := &subject{purpose: PurposeMerge, gain: block.gain, block: block.Block, hidden: block.Cluster}
	members := block.Members
	switch first := block.Moves[0]; {
	case !block.IsWhole:
		s.purpose, s.hidden, s.shares = PurposeSplit, state.None, []clusterShare{{block.Cluster, 1}}
	case b.SetPrior != nil && first.IsReversed == (copyIndex%2 == 0):
		members, s.hidden, s.shares = p.listMembers(first.Target), first.Target, []clusterShare{{block.Cluster, 1}}
	default:
		for _, move := range block.Moves {
			s.shares = append(s.shares, clusterShare{move.Target, move.Probability / block.Error})
		}
		if b.SetPrior == nil {
			s.scale = block.gain
		}
	}
	if s.item = p.chooseRepresentative(members, func(item int32) bool { return !isUsed[item] && !p.IsWaiting(item) }); s.item == state.None {
		return nil
	}
	for _, cluster := range b.Sets[s.item] {
		if cluster != s.hidden && cluster != block.Cluster {
			s.shares = append(s.shares, clusterShare{cluster, 0.5})
		}
	}
	return s
}

// listMembers returns some members of the cluster.
func (p *Planner) listMembers(cluster int32) (members []int32) {
	const groupSampleSize = 8
	b := p.belief
	if group := b.PureGroups[cluster]; group != nil && b.OverlapCount == 0 {
		return group.Members
	}
	for _, group := range b.Groups {
		if slices.Contains(group.Set, cluster) {
			start := p.random.IntN(max(len(group.Members)-groupSampleSize, 0) + 1)
			members = append(members, group.Members[start:min(start+groupSampleSize, len(group.Members))]...)
		}
	}
	return members
}

// chooseRepresentative returns a reliable item among members that satisfies isFree, or None. Items take turns, so
// that no single mistake decides much.
func (p *Planner) chooseRepresentative(members []int32, isFree func(item int32) bool) int32 {
	const sampleSize, showingCost = 16, 0.03
	b := p.belief
	best, bestCost := int32(state.None), math.Inf(1)
	start := p.random.IntN(max(len(members), 1))
	for i := 0; i < len(members) && (i < sampleSize || best == state.None); i++ {
		item := members[(start+i)%len(members)]
		cost := float64(b.Items[item].ReferenceError) + showingCost*float64(b.CountAppearances(item)+len(b.Sets[item]))
		if cost < bestCost && isFree(item) && p.computeJudgeableProbability(item) > 0 {
			best, bestCost = item, cost
		}
	}
	return best
}

// AskSetAudits shows again some random items that were put in a group once. Nothing else reveals how often a labeler
// picks a wrong group.
func (p *Planner) AskSetAudits() {
	const maxRootCount = 3
	b := p.belief
	items := b.SelectItems(func(item int32, own *inference.ItemBelief) bool {
		return own.IsTraining && !b.IsSingleton(item) && b.CountAppearances(item) > 0
	})
	count := float64(len(items))
	target := int(min(tuned.SetAuditShare*count, maxRootCount*math.Sqrt(count)) * b.Misplacement.NoisyProbability)
	if b.IsReviewing || target-p.auditCount < p.Sets.MaxSize/2 || p.GetRemainingBudget() < int64(len(b.Items)/p.Sets.MaxSize) && p.budget > 0 {
		return
	}
	items = slices.DeleteFunc(items, func(item int32) bool { return b.CountAppearances(item) > 1 || p.IsWaiting(item) })
	p.random.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	items, p.auditCount = items[:min(len(items), target-p.auditCount)], target
	p.askAboutItemsInSets(items, Request{Purpose: PurposeAudit, IsRequired: func(int32) bool { return true }})
}

// SkipEarlierAudits takes the answers so far to have had their audits.
func (p *Planner) SkipEarlierAudits() {
	p.auditCount = len(p.belief.SelectItems(func(item int32, _ *inference.ItemBelief) bool { return p.belief.CountAppearances(item) > 1 }))
}
