package acquisition

import (
	"cmp"
	"math"
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/inference"
	"github.com/akin/akin/cluster/internal/state"
)

// BlockPlanner chooses questions about merges and splits.
type BlockPlanner struct {
	*Planner
	// CountsItems means that a wrong block costs as much as its items, and not as much as one error.
	CountsItems bool
}

// NewBlockPlanner returns a planner for the blocks of planner's belief.
func NewBlockPlanner(planner *Planner, countsItems bool) *BlockPlanner {
	return &BlockPlanner{planner, countsItems}
}

// AnalyzeClusters brings up to date the blocks whose questions are answered, and those of clusters that have changed.
// It returns the number of block moves.
func (p *BlockPlanner) AnalyzeClusters() int {
	for cluster, keys := range p.openKeys {
		if !slices.ContainsFunc(keys, p.hasOpenKey) {
			if delete(p.openKeys, cluster); int(cluster) < len(p.belief.Clusters) {
				p.belief.InvalidateCluster(cluster)
			}
		}
	}
	return p.belief.AnalyzeClusters()
}

// VisitBlocks visits each block with its expected cost and the reduction rate of its best question.
func (p *BlockPlanner) VisitBlocks(visit func(block *inference.Block, cost, reductionRate float64)) {
	followerCounts := p.belief.CountFollowers()
	for cluster := range p.belief.Clusters {
		blocks := p.belief.Clusters[cluster].Blocks
		for index := range blocks {
			block := &blocks[index]
			cost, rate := block.Error, 0.0
			if p.CountsItems {
				cost *= float64(len(block.Members)) * (1 + float64(followerCounts[cluster])/float64(p.belief.Sizes[cluster]+1))
			}
			if !block.IsExhausted {
				if rate = p.getMaxReductionRate(); p.UsesSets() {
					// Under correlated errors the evidence has a limit, which a few items come close to.
					rate = tuned.ShowingReductionRate
					if !p.belief.IsReviewing && float64(block.Moves[0].AnswerCount)*tuned.BlockCorrelation*p.belief.GetPersistence() > tuned.MaxBlockDesignEffect {
						rate = 0
					}
				} else if block.IsWhole {
					rate *= block.Moves[0].Probability / block.Error
				}
				// Answers on the same two clusters share their effect, so each says less than the one before.
				if p.belief.IsReviewing && !block.Moves[0].HasYes {
					rate *= tuned.UnlinkedReviewFactor
				} else if !p.belief.IsReviewing {
					rate /= 1 + math.Pow(float64(block.Moves[0].AnswerCount)*min(p.belief.Channel.MeanDivergence, 2)/tuned.BlockSaturation, 2)
				}
			}
			visit(block, cost, rate)
		}
	}
}

type rankedBlock struct {
	*inference.Block
	gain float64
}

// AskAboutBlocks queues questions for the blocks whose gain is above minGain, the highest first. An item takes part in
// one block's questions a round, since the answers on one block often settle those that overlap it. It reports whether
// it asked or found a block exhausted.
func (p *BlockPlanner) AskAboutBlocks(minGain float64) (hasProgressed bool) {
	var ranked []rankedBlock
	p.VisitBlocks(func(block *inference.Block, cost, rate float64) {
		if cost*rate > minGain && p.openKeys[block.Cluster] == nil {
			ranked = append(ranked, rankedBlock{block, cost * rate})
		}
	})
	slices.SortStableFunc(ranked, func(x, y rankedBlock) int { return cmp.Compare(y.gain, x.gain) })
	if p.UsesSets() {
		return p.askAboutBlocksInSets(ranked, minGain)
	}
	isBusy := map[int32]bool{}
	for _, block := range ranked {
		if p.GetRemainingBudget() == 0 || slices.ContainsFunc(block.Members, func(item int32) bool { return isBusy[item] }) {
			continue
		}
		// The questions about a small part's own members test it too.
		if !block.IsWhole && len(block.Members) <= 4 && slices.ContainsFunc(block.Members, func(item int32) bool { return p.IsWaiting(item) || p.GetGain(item) > max(minGain, block.gain/4) }) {
			continue
		}
		if hasProgressed = true; !p.belief.IsCurrent(block.Block) {
			p.belief.InvalidateCluster(block.Cluster)
			continue
		}
		if block.IsExhausted = !p.askAboutBlock(block.Block, block.gain, minGain); !block.IsExhausted {
			for _, item := range block.Members {
				isBusy[item] = true
			}
		}
	}
	return hasProgressed
}

// askAboutBlock compares members of the block with the rest of their cluster, or with the clusters that it may be part of.
func (p *BlockPlanner) askAboutBlock(block *inference.Block, gain, minGain float64) (hasAsked bool) {
	const maxTargetCount = 4
	// Weak answers come several at a time.
	count := max(min(int(math.Log(gain/minGain)/p.belief.GetAskedChannel().MeanDivergence/2), len(block.Members), 8), min(block.Moves[0].AnswerCount/4, 8), 1)
	if p.belief.IsReviewing {
		count = 1
	}
	if !block.IsWhole {
		for range count {
			hasAsked = p.askAcross(block, block.Cluster, PurposeSplit, gain) || hasAsked
		}
	}
	for index, move := range block.Moves[:min(len(block.Moves), maxTargetCount)] {
		share := move.Probability / block.Moves[0].Probability
		if move.Target == state.None || hasAsked && !block.IsWhole || gain*share <= minGain || hasAsked && share < 0.3 && index > 0 {
			continue
		}
		for range count {
			hasAsked = p.askAcross(block, move.Target, PurposeMerge, gain*share) || hasAsked
		}
	}
	return hasAsked
}

// askAcross queues a pair of a member of the block and another member of cluster, both as reliable as it can find.
func (p *BlockPlanner) askAcross(block *inference.Block, cluster int32, purpose Purpose, gain float64) bool {
	const sampleSize, maxTryCount = 6, 400
	group := p.belief.PureGroups[cluster]
	if group == nil {
		return false
	}
	pairCount := len(block.Members) * len(group.Members)
	for maxVoteCount := 1; maxVoteCount <= p.repeats && pairCount > 0; maxVoteCount++ {
		best, bestQuality, foundCount, start := answer.Pair{}, 0.0, 0, p.random.IntN(pairCount)
		for try := 0; try < min(pairCount, maxTryCount) && foundCount < sampleSize; try++ {
			// A prime stride visits every pair once, in a scattered order.
			index := (start + try*1_000_003) % pairCount
			pair := answer.Pair{A: block.Members[index%len(block.Members)], B: group.Members[index/len(block.Members)]}
			if cluster == block.Cluster && slices.Contains(block.Members, pair.B) || !p.canAsk(pair.A, pair.B, maxVoteCount) {
				continue
			}
			foundCount++
			if quality := p.getQuality(pair.A) * p.getQuality(pair.B); quality > bestQuality {
				best, bestQuality = pair, quality
			}
		}
		if bestQuality > 0 && p.enqueue(Question{Pair: best, Purpose: purpose, Gain: float32(gain)}, noItems) {
			p.openKeys[block.Cluster] = append(p.openKeys[block.Cluster], best.Key())
			p.items[best.A].referenceCount++
			p.items[best.B].referenceCount++
			return true
		}
	}
	return false
}
