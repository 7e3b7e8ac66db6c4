package inference

import (
	"cmp"
	"math"
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// anchorIndex lists each cluster's anchors and members during one pass over the clusters.
type anchorIndex struct{ anchors, members [][]int32 }

func (b *Belief) buildAnchorIndex() *anchorIndex {
	index := &anchorIndex{b.ListAnchors(), make([][]int32, len(b.Sizes))}
	for _, group := range b.Groups {
		for _, cluster := range group.Set {
			if index.members[cluster] == nil {
				index.members[cluster] = slices.Clip(group.Members)
			} else {
				index.members[cluster] = append(index.members[cluster], group.Members...)
			}
		}
	}
	return index
}

// analyzeAnchoredCluster evaluates the cluster's merges, and the splits along its anchors.
func (b *Belief) analyzeAnchoredCluster(w *Worker, cluster int32, index *anchorIndex) {
	const negligibleError = 1e-9
	own := &b.Clusters[cluster]
	blocks := append(b.proposeAnchorSplits(cluster, index.anchors[cluster]), Block{Members: slices.Clone(index.members[cluster]), Anchors: index.anchors[cluster], IsWhole: true})
	for _, block := range blocks {
		block.Cluster = cluster
		if b.evaluateAnchorBlock(w, &block); block.Error > negligibleError {
			b.temperBlock(&block)
			own.Blocks = append(own.Blocks, block)
		}
	}
}

// recordAnchorBlockErrors sets every item's BlockError. A single item's alternatives are in its own conditional.
func (b *Belief) recordAnchorBlockErrors() {
	for item := range b.Items {
		b.Items[item].BlockError = 0
	}
	b.mergeProbabilities = map[[2]int32]float64{}
	for cluster := range b.Clusters {
		own := &b.Clusters[cluster]
		own.Blocks, own.meanError = slices.DeleteFunc(own.Blocks, func(block Block) bool { return len(block.Members) < 2 }), 0
		for _, block := range own.Blocks {
			own.meanError += (1 - own.meanError) * float32(block.Error*min(float64(len(block.Members))/float64(max(b.Sizes[cluster], 1)), 1))
			for _, move := range block.Moves {
				if block.IsWhole && move.HasYes {
					b.mergeProbabilities[[2]int32{min(block.Cluster, move.Target), max(block.Cluster, move.Target)}] = min(move.Probability*(1+b.fragmentation), 1)
				}
			}
			for _, item := range block.Members {
				b.Items[item].BlockError += (1 - b.Items[item].BlockError) * float32(block.Error)
			}
		}
	}
}

// evaluateAnchorBlock computes the conditional of some anchors' cluster. Each item is summed over its own clusters,
// so it counts once however often it was shown.
func (b *Belief) evaluateAnchorBlock(w *Worker, block *Block) {
	const negligibleLogOdds = 22
	u, s, cluster := &w.block, &w.showings, block.Cluster
	size := max(int32(len(block.Members)), 1)
	summary := b.gatherRelations(u, block.Members, cluster)
	side := cluster
	if !block.IsWhole {
		if !b.allowsMove(block, state.None) {
			return
		}
		side = int32(len(b.Sizes))
		s.splitCluster, s.splitSide, s.splitItems = side, map[int32]bool{}, map[int32]bool{}
		for _, anchor := range block.Anchors {
			s.splitSide[anchor] = true
		}
		for _, item := range block.Members {
			s.splitItems[item] = true
		}
		defer func() { s.splitSide = nil }()
	}
	b.gatherShowingRelations(w, block, side)
	computeLogOdds := func(r *blockRelation, targetSize int32) float64 {
		featureFactor := 1.0
		if targetShare := float64(targetSize) / float64(b.AssignedCount); b.Features != nil && b.SetPrior == nil && len(block.Members) > 0 {
			priorSum := r.priorSum + max(summary.restPriorSum, 1e-3*float64(size))*targetShare
			if r.cluster == cluster {
				priorSum = summary.ownPriorSum + 1e-3
			}
			featureFactor = priorSum / float64(size) / targetShare
		}
		logPrior := b.computeJoinLogPrior(size, targetSize, featureFactor, 0, b.computeVariantOdds(size+targetSize)*r.shareSum/float64(size))
		if b.SetPrior != nil {
			logPrior = math.Log(tuned.OverlapMergeOdds)
		} else if r.cluster == cluster {
			// The block may also belong to any other cluster.
			share := min(featureFactor*float64(targetSize)/float64(b.AssignedCount), 0.99)
			logPrior = -model.LogAdd(-logPrior, -model.Logit(share))
		}
		return logPrior + r.vectors[1].GetCenter() - r.vectors[0].GetCenter() + b.computeShowingLogRatio(&r.showings, b.SetPrior != nil && 5*size < 4*targetSize)
	}
	if !block.IsWhole {
		r := u.getRelation(cluster)
		block.Error = model.Sigmoid(-computeLogOdds(r, b.Sizes[cluster]-size))
		block.Moves = []BlockMove{{Target: state.None, Probability: block.Error, AnswerCount: r.showings.countItems(), HasYes: true}}
		return
	}
	if b.SetPrior != nil {
		for _, target := range b.SetPrior.Base.Clusters {
			u.getRelation(target)
		}
	}
	if len(b.ranking.lists[0]) <= model.MaxDenseClusterCount {
		for _, target := range b.ranking.lists[0] {
			u.getRelation(target)
		}
	}
	var logTotal float64
	for i := range u.relations {
		r := &u.relations[i]
		// Of two whole clusters, the smaller one moves.
		if b.Sizes[r.cluster] == 0 || cmp.Or(cmp.Compare(b.Sizes[r.cluster], b.Sizes[cluster]), cmp.Compare(cluster, r.cluster)) <= 0 {
			continue
		}
		if logOdds := computeLogOdds(r, b.Sizes[r.cluster]); logOdds > -negligibleLogOdds && b.allowsMove(block, r.cluster) {
			logTotal = model.LogAdd(logTotal, logOdds)
			block.Moves = append(block.Moves, BlockMove{
				Target: r.cluster, Probability: logOdds, AnswerCount: r.showings.countItems() + r.showings.splitCount, HasYes: r.hasYes || r.showings.hasYes,
				IsReversed: r.showings.itemCounts[1] < r.showings.itemCounts[0],
			})
		}
	}
	for i := range block.Moves {
		block.Moves[i].Probability = math.Exp(block.Moves[i].Probability - logTotal)
	}
	block.Error = -math.Expm1(-logTotal)
	slices.SortStableFunc(block.Moves, func(x, y BlockMove) int { return cmp.Compare(y.Probability, x.Probability) })
}
