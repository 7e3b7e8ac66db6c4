package inference

import (
	"cmp"
	"math"
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// Block is several items of one cluster that may belong elsewhere together, which no single item's conditional shows.
// If it is the whole cluster, its moves are merges. Otherwise they are splits.
type Block struct {
	Members []int32
	// Anchors are those that move with it. It is nil unless the run has sets.
	Anchors []int32
	Cluster int32
	IsWhole bool
	// IsExhausted means that no question is left that would test it.
	IsExhausted bool
	// isSpeculative means that some split near this one may be probable, but this very one is not.
	isSpeculative bool
	// Moves lists the alternatives, the most probable first, and Error is their total probability.
	Moves []BlockMove
	Error float64
}

// BlockMove puts a block in the cluster Target, or in a new one if that is state.None.
type BlockMove struct {
	Target      int32
	Probability float64
	// AnswerCount counts the answers between the block and the target, or the rest of its cluster.
	AnswerCount int
	// HasYes means that some answer links the block to the target.
	HasYes bool
	// IsReversed means that fewer of the target's members have been tested against the block than the reverse.
	IsReversed bool

	// logPriorRatio is its log-odds against staying, less the log-likelihood ratio of independent answers.
	logPriorRatio float64
}

// canMoveBlocks reports whether the cluster is near enough to disjoint for blocks to move into or out of it.
func (b *Belief) canMoveBlocks(cluster int32) bool {
	const minPureShare = 0.8
	group := b.PureGroups[cluster]
	return group != nil && len(group.Members) > 1 && float64(len(group.Members)) >= minPureShare*float64(b.Sizes[cluster])
}

// evaluateBlock computes the conditional of a block, given the sets of all other items.
func (b *Belief) evaluateBlock(w *Worker, members []int32, cluster int32, isByFeatures bool) Block {
	const negligibleLogOdds = 22
	u := &w.block
	block := Block{Members: members, Cluster: cluster, IsWhole: len(members) == len(b.PureGroups[cluster].Members)}
	size := int32(len(members))
	summary := b.gatherRelations(u, members, cluster)
	// stayLogOdds and each move's log-odds are against the block being a cluster of its own.
	var stayLogOdds, stayLogRatio float64
	if !block.IsWhole {
		own := u.getRelation(cluster)
		others := b.Clusters[cluster].inside
		others.Subtract(&own.vectors[1])
		restSize, mixing := b.Sizes[cluster]-size, b.computeNeighborMixing(u, members, cluster)
		stayLogRatio = own.vectors[1].GetCenter() - own.vectors[0].GetCenter()
		stayLogOdds = b.computeJoinLogPrior(size, restSize, mixing*float64(b.AssignedCount)/float64(restSize), mixing, 0) +
			b.computeJoinLogLikelihood(own, &others, summary.mass, b.ClusterMasses[cluster]-summary.mass)
		if isByFeatures && b.Masses == nil {
			block.isSpeculative = stayLogOdds > -math.Log(tuned.MinMoveOdds)
			stayLogOdds = min(stayLogOdds, b.computeSummedStayLogOdds(u, members, cluster))
			block.isSpeculative = block.isSpeculative && stayLogOdds > -tuned.SpeculativeLogOdds
		}
		if stayLogOdds > negligibleLogOdds && !slices.ContainsFunc(u.relations[1:], func(r blockRelation) bool { return r.hasYes }) {
			return block
		}
		if !b.allowsMove(&block, state.None) {
			return block
		}
		block.Moves = append(block.Moves, BlockMove{Target: state.None, AnswerCount: own.answerCount, logPriorRatio: stayLogRatio - stayLogOdds, HasYes: true})
	}
	if len(b.ranking.lists[0]) <= model.MaxDenseClusterCount {
		for _, target := range b.ranking.lists[0] {
			u.getRelation(target)
		}
	}
	logOdds := make([]float64, len(block.Moves), len(u.relations))
	for i := range u.relations {
		r := &u.relations[i]
		// Of two whole clusters, the smaller one moves.
		if r.cluster == cluster || !b.canMoveBlocks(r.cluster) || block.IsWhole && cmp.Or(cmp.Compare(b.Sizes[r.cluster], b.Sizes[cluster]), cmp.Compare(cluster, r.cluster)) < 0 {
			continue
		}
		targetSize := b.Sizes[r.cluster]
		featureFactor, mixing := 1.0, 1.0
		if b.Features != nil && b.SetPrior == nil {
			targetShare := float64(targetSize) / float64(b.AssignedCount)
			priorSum := r.priorSum + max(summary.restPriorSum, 1e-3*float64(size))*targetShare
			featureFactor = priorSum / float64(size) / targetShare
			mixing = min(priorSum/(priorSum+summary.ownPriorSum)*float64(size+targetSize-1)/float64(targetSize), 1)
		} else if b.Features != nil {
			mixing = b.computeNeighborMixing(u, members, r.cluster)
			featureFactor = mixing
		}
		both := b.Clusters[r.cluster].inside
		both.Add(&summary.inside)
		// However well the features separate it, a block may be a variant of the cluster that is most like it.
		variantOdds := b.computeVariantOdds(size+targetSize) * r.shareSum / float64(size)
		odds := b.computeJoinLogPrior(size, targetSize, featureFactor, mixing, variantOdds) + b.computeJoinLogLikelihood(r, &both, summary.mass, b.ClusterMasses[r.cluster])
		if block.IsWhole && size <= model.MaxExactSize && b.Features != nil && b.SetPrior == nil {
			odds += b.computeFragmentLogOdds(size)
		}
		if odds > stayLogOdds-negligibleLogOdds && b.allowsMove(&block, r.cluster) {
			logRatio := r.vectors[1].GetCenter() - r.vectors[0].GetCenter() - stayLogRatio
			block.Moves, logOdds = append(block.Moves, BlockMove{Target: r.cluster, AnswerCount: r.answerCount, logPriorRatio: odds - stayLogOdds - logRatio, HasYes: r.hasYes}), append(logOdds, odds)
		}
	}
	logTotal := stayLogOdds
	for _, odds := range logOdds {
		logTotal = model.LogAdd(logTotal, odds)
	}
	for i, odds := range logOdds {
		block.Moves[i].Probability = math.Exp(odds - logTotal)
	}
	block.Error = -math.Expm1(stayLogOdds - logTotal)
	slices.SortStableFunc(block.Moves, func(x, y BlockMove) int { return cmp.Compare(y.Probability, x.Probability) })
	return block
}

// computeFragmentLogOdds returns what a small cluster's log-odds of being part of another gain when it is left out of
// the size distribution, where it would be evidence for itself.
func (b *Belief) computeFragmentLogOdds(size int32) float64 {
	const minRemainingShare = 0.15
	return -math.Log(max(1-math.Exp(-b.SizePrior.GetLogCount(size)), minRemainingShare))
}

// computeVariantOdds returns the factor that turns a ratio of ν into the prior odds that two neighboring sets of items,
// of size items in all, are variants of one cluster.
func (b *Belief) computeVariantOdds(size int32) float64 {
	clusterCount := len(b.ranking.lists[0])
	if b.SetPrior != nil {
		clusterCount += len(b.SetPrior.Base.Clusters)
	}
	return float64(max(clusterCount, 1)) / float64(size)
}

// computeSummedStayLogOdds returns the log-odds that a cluster is one, against all the splits near a bisection. The sum
// over each member's side cancels both the entropy of the sides and the evidence of the member's first yes.
func (b *Belief) computeSummedStayLogOdds(u *blockBuffer, members []int32, cluster int32) float64 {
	group := b.PureGroups[cluster].Index
	findFirstYes := func(item int32) int32 {
		for _, link := range b.Graph.Links[item] {
			if b.Packed[link.Other].GroupIndex() == group && b.Graph.Classes[link.Class].IsPositive() {
				return link.Other
			}
		}
		return state.None
	}
	var relation blockRelation
	inside := b.Clusters[cluster].inside
	for _, item := range members {
		firstYes := findFirstYes(item)
		for _, link := range b.Graph.Links[item] {
			if b.Packed[link.Other].GroupIndex() == group && !u.isMember(link.Other) && link.Other != firstYes && findFirstYes(link.Other) != item {
				relation.add(&b.Table.Effects[link.Class])
				inside.Subtract(&b.Table.Effects[link.Class][1])
			}
		}
	}
	size := int32(len(members))
	return b.computeJoinLogPrior(size, b.Sizes[cluster]-size, 0, 0, b.computeVariantOdds(b.Sizes[cluster])) + b.computeJoinLogLikelihood(&relation, &inside, 0, 0)
}

// computeJoinLogPrior returns the log prior odds that a block of s items and a cluster of t items are one cluster:
//
//	log [ν(s+t) / (ν(s)·ν(t))] + log C(s+t, s).
//
// The binomial coefficient is the entropy of which side each item fell on. Features predict the sides, so its first
// factor is scaled by featureFactor, the members' prior probability of the cluster against that of a random item, and
// the others count by mixing, which is 1 if the features do not separate the two sides and 0 if they do completely.
func (b *Belief) computeJoinLogPrior(s, t int32, featureFactor, mixing, variantOdds float64) float64 {
	logFactor := math.Log(featureFactor)
	if logFactor < 0 {
		// Each member's dissimilarity is further evidence, though not independent of the others'.
		logFactor *= min(math.Sqrt(float64(s)), tuned.MaxFeatureRepeatCount)
	}
	first := math.Log(float64(s+t) / float64(min(s, t)))
	entropy := model.LogGamma(float64(s+t+1)) - model.LogGamma(float64(s+1)) - model.LogGamma(float64(t+1))
	return b.SizePrior.GetLogCount(s+t) - b.SizePrior.GetLogCount(s) - b.SizePrior.GetLogCount(t) + model.LogAdd(first+logFactor+mixing*(entropy-first), math.Log(variantOdds))
}

// computeJoinLogLikelihood returns the log-likelihood ratio of the two sides of a relation being one cluster. inside
// holds the answers within each side.
func (b *Belief) computeJoinLogLikelihood(r *blockRelation, inside *model.EffectVector, blockMass, clusterMass float64) float64 {
	if b.Masses != nil {
		return r.vectors[1].GetCenter() - r.vectors[0].GetCenter() + b.unlistedStep*(blockMass*clusterMass-float64(r.answerCount))
	}
	if r.answerCount == 0 {
		return 0
	}
	logWeights, all := &b.Effects.RobustLogWeights, *inside
	all.Add(&r.vectors[1])
	return all.Marginalize(&logWeights[1]) - inside.Marginalize(&logWeights[1]) - r.vectors[0].Marginalize(&logWeights[0])
}

// computeNeighborMixing compares the share of the block's neighbors that are other members of the cluster with what it
// would be if the features did not separate the two. It is 1 without features.
func (b *Belief) computeNeighborMixing(u *blockBuffer, members []int32, cluster int32) float64 {
	if b.Features == nil {
		return 1
	}
	otherCount := float64(b.Sizes[cluster])
	if b.Sets[members[0]][0] == cluster {
		otherCount -= float64(len(members))
	}
	expected := otherCount / (otherCount + float64(len(members)) - 1)
	// One neighbor's worth of smoothing keeps a block with few neighbors on either side near 1.
	across, total := expected*tuned.MixingSmoothing, tuned.MixingSmoothing
	for _, item := range members {
		b.Features.VisitNeighbors(item, func(neighbor int32, weight float64) {
			if u.isMember(neighbor) {
				total += weight
			} else if slices.Contains(b.Sets[neighbor], cluster) {
				across, total = across+weight, total+weight
			}
		})
	}
	return min(across/total/expected, 1)
}

// buildBlockNoiseCases turns the blocks into cases for the noise.
func (b *Belief) buildBlockNoiseCases(counts *model.SufficientStatistics) (cases []model.NoiseCase) {
	const maxMoveCount = 4
	u := &b.workers[0].block
	for cluster := range b.Clusters {
		for _, block := range b.Clusters[cluster].Blocks {
			if b.Masses != nil || b.Log != nil || block.isSpeculative || !b.IsCurrent(&block) {
				continue
			}
			u.reset(len(b.Items), len(b.Sizes), block.Members)
			result := model.NoiseCase{Weight: 1, IsBlock: true}
			// Moves to clusters with which the block has no yes differ little from its becoming a cluster of its own.
			for _, move := range block.Moves[:min(len(block.Moves), maxMoveCount)] {
				alternative := model.Alternative{LogPriorRatio: move.logPriorRatio}
				for _, item := range block.Members {
					for _, link := range b.Graph.Links[item] {
						set := b.Sets[link.Other]
						if len(set) == 1 && !u.isMember(link.Other) && (set[0] == block.Cluster || set[0] == move.Target) && b.countsTowardNoise(item, link.Other) {
							side := model.GetSide(set[0], block.Cluster)
							alternative.Changes = append(alternative.Changes, model.CellChange{From: counts.GetCell(link.Class, side), To: counts.GetCell(link.Class, 1-side)})
						}
					}
				}
				result.Alternatives = append(result.Alternatives, alternative)
			}
			cases = append(cases, result)
		}
	}
	return cases
}
