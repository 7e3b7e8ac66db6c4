package inference

import (
	"slices"

	"github.com/akin/akin/cluster/internal/state"
)

// proposeAnchorSplits returns the subtrees of a spanning tree of the anchors that few items tie to the rest. The root
// is the anchor with the most items.
func (b *Belief) proposeAnchorSplits(cluster int32, anchors []int32) (blocks []Block) {
	const maxTieCount = 8
	if b.SetPrior != nil {
		// Under overlap, an unnamed group rests on the items that are not in it as much as on those that tie it.
		anchors = slices.DeleteFunc(slices.Clone(anchors), func(anchor int32) bool { return b.Log.Anchors[anchor].Name == "" })
	}
	if len(anchors) < 2 {
		return nil
	}
	nodesByItem, itemsByNode := map[int32][]int{}, make([][]int32, len(anchors))
	root := 0
	for node, anchor := range anchors {
		for item := range b.Log.ListJoiners(anchor) {
			if !slices.Contains(nodesByItem[item], node) {
				nodesByItem[item], itemsByNode[node] = append(nodesByItem[item], node), append(itemsByNode[node], item)
			}
		}
		if b.Log.Anchors[anchor].JoinCount > b.Log.Anchors[anchors[root]].JoinCount {
			root = node
		}
	}
	// A node that no item ties to the tree starts a subtree of the root.
	parents, depths, order := slices.Repeat([]int{state.None}, len(anchors)), make([]int, len(anchors)), []int{root}
	parents[root] = root
	for next, unreached := 0, 0; next < len(anchors); next++ {
		for ; next == len(order); unreached++ {
			if parents[unreached] == state.None {
				parents[unreached], depths[unreached], order = root, 1, append(order, unreached)
			}
		}
		for _, item := range itemsByNode[order[next]] {
			for _, node := range nodesByItem[item] {
				if parents[node] == state.None {
					parents[node], depths[node], order = order[next], depths[order[next]]+1, append(order, node)
				}
			}
		}
	}
	// An item ties every subtree below the lowest common ancestor of its nodes, and is inside that one.
	tieCounts, lastItems, inside := make([]int, len(anchors)), slices.Repeat([]int32{state.None}, len(anchors)), make([][]int32, len(anchors))
	for node, items := range itemsByNode {
		for _, item := range items {
			nodes := nodesByItem[item]
			if nodes[0] != node {
				continue
			}
			top := node
			for _, other := range nodes[1:] {
				for top != other {
					if depths[other] > depths[top] {
						top, other = other, top
					}
					if lastItems[top] != item {
						tieCounts[top], lastItems[top] = tieCounts[top]+1, item
					}
					top = parents[top]
				}
			}
			if slices.Contains(b.Sets[item], cluster) {
				inside[top] = append(inside[top], item)
			}
		}
	}
	subtrees := make([][]int32, len(anchors))
	for _, node := range slices.Backward(order[1:]) {
		subtrees[node] = append(subtrees[node], anchors[node])
		if tieCounts[node] <= maxTieCount && len(inside[node]) > 1 && len(inside[node]) < int(b.Sizes[cluster]) {
			blocks = append(blocks, Block{Members: slices.Clip(inside[node]), Anchors: slices.Clip(subtrees[node])})
		}
		subtrees[parents[node]], inside[parents[node]] = append(subtrees[parents[node]], subtrees[node]...), append(inside[parents[node]], inside[node]...)
	}
	return blocks
}
