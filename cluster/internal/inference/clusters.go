package inference

import (
	"cmp"
	"math"
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// ClusterBelief is the uncertainty about one cluster as a whole.
type ClusterBelief struct {
	// Blocks lists the cluster's blocks whose error probability is not negligible.
	Blocks []Block

	// inside is the log-likelihood of the answers among its members.
	inside model.EffectVector
	// meanError is the mean BlockError of its members.
	meanError float32
	// changeCount counts its new answers and moves since Blocks was computed.
	changeCount int32
}

const alwaysDue = math.MaxInt32 / 16

// InvalidateClusters makes the next AnalyzeClusters cover every cluster.
func (b *Belief) InvalidateClusters() {
	b.Clusters = state.Extend(b.Clusters, len(b.Sizes))
	for cluster := range b.Clusters {
		b.InvalidateCluster(int32(cluster))
	}
}

// InvalidateCluster makes the next AnalyzeClusters cover the cluster.
func (b *Belief) InvalidateCluster(cluster int32) { b.Clusters[cluster].changeCount = alwaysDue }

// IsCurrent reports whether the block's members are still in its cluster.
func (b *Belief) IsCurrent(block *Block) bool {
	return !slices.ContainsFunc(block.Members, func(item int32) bool {
		return len(b.Sets[item]) != 1 && b.Log == nil || !slices.Contains(b.Sets[item], block.Cluster)
	})
}

// AnalyzeClusters evaluates the blocks of each cluster that has changed enough, and applies the moves that are more
// probable than not. It returns the number of applied moves.
func (b *Belief) AnalyzeClusters() (moveCount int) {
	const maxPassCount = 12
	for pass := range maxPassCount {
		b.Prepare()
		due := b.analyzeDueClusters()
		if pass == maxPassCount-1 {
			break
		}
		applied := b.applyBlockMoves(due, pass)
		if moveCount += applied; applied == 0 {
			break
		}
	}
	if b.Log != nil {
		if moveCount > 0 && b.SetPrior != nil {
			b.RefitPriors()
		}
		b.recordAnchorBlockErrors()
	}
	return moveCount
}

// analyzeDueClusters evaluates the blocks of the clusters whose changes have reached a fraction of their size, which
// bounds the work for each answer. It returns those clusters.
func (b *Belief) analyzeDueClusters() (due []int32) {
	const membersPerChange = 8
	b.Clusters = state.Extend(b.Clusters, len(b.Sizes))
	for index := range b.Clusters {
		if own, cluster := &b.Clusters[index], int32(index); own.changeCount > 0 && own.changeCount >= b.Sizes[cluster]/membersPerChange {
			if *own = (ClusterBelief{inside: own.inside}); b.Log != nil || b.canMoveBlocks(cluster) {
				due = append(due, cluster)
			} else if group := b.PureGroups[cluster]; group != nil {
				b.recordBlockErrors(group.Members, nil)
			}
		}
	}
	if b.Log != nil && len(due) > 0 {
		index := b.buildAnchorIndex()
		due = slices.DeleteFunc(due, func(cluster int32) bool { return b.Sizes[cluster] < 2 && index.anchors[cluster] == nil })
		b.RunParallel(len(due), 4, func(w *Worker, position int) { b.analyzeAnchoredCluster(w, due[position], index) })
		return due
	}
	b.RunParallel(len(due), 4, func(_ *Worker, index int) { b.sumInside(due[index]) })
	b.RunParallel(len(due), 4, func(w *Worker, index int) { b.analyzeCluster(w, due[index]) })
	return due
}

func (b *Belief) sumInside(cluster int32) {
	own, group := &b.Clusters[cluster], b.PureGroups[cluster]
	own.inside = model.EffectVector{}
	for _, item := range group.Members {
		for _, link := range b.Graph.Links[item] {
			if link.Other < item && b.Packed[link.Other].GroupIndex() == group.Index {
				own.inside.Add(&b.Table.Effects[link.Class][1])
			}
		}
	}
}

func (b *Belief) analyzeCluster(w *Worker, cluster int32) {
	const negligibleError = 1e-9
	members := slices.Clone(b.PureGroups[cluster].Members)
	own := &b.Clusters[cluster]
	subsets, featureSide := b.proposeSplits(members)
	for index, candidate := range append(subsets, members, featureSide) {
		if len(candidate) < 2 {
			continue
		}
		if block := b.evaluateBlock(w, candidate, cluster, index > len(subsets)); block.Error > negligibleError {
			b.temperBlock(&block)
			own.Blocks = append(own.Blocks, block)
		}
	}
	b.recordBlockErrors(members, own.Blocks)
	for _, item := range members {
		own.meanError += b.Items[item].BlockError / float32(len(members))
	}
}

func (b *Belief) recordBlockErrors(members []int32, blocks []Block) {
	for _, item := range members {
		b.Items[item].BlockError = 0
	}
	for _, block := range blocks {
		for _, item := range block.Members {
			b.Items[item].BlockError += (1 - b.Items[item].BlockError) * float32(block.Error)
		}
	}
}

// applyBlockMoves applies at most one move to each cluster, the most probable moves first. Like an item, a block joins
// a cluster only on a yes. Splits end after the first passes, so that a split and a merge cannot undo each other for ever.
func (b *Belief) applyBlockMoves(clusters []int32, pass int) (moveCount int) {
	const maxSplitPassCount = 3
	var blocks []Block
	for _, cluster := range clusters {
		for _, block := range b.Clusters[cluster].Blocks {
			index := slices.IndexFunc(block.Moves, func(move BlockMove) bool { return move.HasYes })
			minOdds := tuned.MinMoveOdds
			if b.CanTestMerges && block.IsWhole && b.Sizes[cluster] > 1 {
				// Once merged, only one of two names is listed, and a mistake is slow to show. But no test of a strict
				// labeler is decisive.
				minOdds *= math.Pow(tuned.MinTestableMergeOdds/minOdds, 1-b.fragmentation)
			}
			if index >= 0 && !block.isSpeculative && (block.IsWhole || pass < maxSplitPassCount) && block.Moves[index].Probability > max(minOdds*(1-block.Error), 0.1) {
				block.Moves = block.Moves[index : index+1]
				blocks = append(blocks, block)
			}
		}
	}
	slices.SortStableFunc(blocks, func(x, y Block) int { return cmp.Compare(y.Moves[0].Probability, x.Moves[0].Probability) })
	isChanged, isGrown := map[int32]bool{}, map[int32]bool{}
	for _, block := range blocks {
		target := block.Moves[0].Target
		// Several groups of one round may repeat the same cluster.
		if isChanged[block.Cluster] || isChanged[target] && (!isGrown[target] || b.Sizes[target] <= tuned.LargeClusterSize) {
			continue
		}
		isGrown[block.Cluster], isGrown[target] = false, b.Log != nil && target != state.None
		if !b.allowsMove(&block, target) {
			continue
		}
		if target == state.None {
			target = b.NewCluster()
		}
		for _, anchor := range block.Anchors {
			b.moveAnchor(anchor, target)
		}
		for _, group := range b.Groups {
			if b.OverlapCount == 0 || b.Log != nil {
				break
			}
			if block.IsWhole && len(group.Set) > 1 && slices.Contains(group.Set, block.Cluster) {
				block.Members = slices.Concat(block.Members, group.Members)
			}
		}
		for _, item := range block.Members {
			b.moveItem(item, state.EditSet(b.Sets[item], block.Cluster, target))
			own := &b.Items[item]
			own.IsStale = true
			for i := range own.priorClusters {
				if prior := &own.priorClusters[i]; prior.cluster == target {
					own.ownPrior, prior.probability = own.ownPrior+(1-own.ownPrior)*prior.probability, 0
				}
			}
		}
		if key := b.GetKey(block.Cluster); key != state.None && block.IsWhole {
			b.clusterKeys = state.Extend(b.clusterKeys, len(b.Sizes))
			b.Constraints.KeyClusters[key], b.clusterKeys[target], b.clusterKeys[block.Cluster] = target, key+1, 0
		}
		for _, cluster := range [2]int32{block.Cluster, target} {
			isChanged[cluster] = true
			b.InvalidateCluster(cluster)
		}
		moveCount++
	}
	return moveCount
}

// CountFollowers returns, by cluster, the singletons whose best set is that cluster although no yes links them to it.
func (b *Belief) CountFollowers() []int32 {
	counts := make([]int32, len(b.Sizes))
	for _, item := range b.SelectItems(func(item int32, own *ItemBelief) bool { return own.bestCluster > 0 && b.IsSingleton(item) }) {
		counts[b.Items[item].bestCluster-1]++
	}
	return counts
}
