package edit

import (
	"fmt"
	"slices"

	"github.com/akin/akin/cluster/answer"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
)

func (e *editor) buildMove(move *solverv1.Move) (*constraint, error) {
	positions, err := e.findPositions(move.GetItems()...)
	if err != nil {
		return nil, err
	}
	if len(positions) == 0 {
		return nil, rpc.Invalid("a move needs at least one item")
	}
	targetIDs := uniteIDs(move.GetClusters())
	if err := e.checkClustersExist(targetIDs...); err != nil {
		return nil, err
	}
	if move.GetNewCluster() {
		e.newClusterID = e.present.NextID
		targetIDs = append(targetIDs, e.newClusterID)
	}
	c := &constraint{kind: kindMove, description: e.describeMove(move, positions, targetIDs)}
	e.addMoves(c, positions, func(ids []int32) []int32 {
		if !move.GetKeepClusters() {
			return targetIDs
		}
		for _, id := range move.GetLeaveClusters() {
			ids = removeID(ids, id)
		}
		return uniteIDs(ids, targetIDs...)
	})
	e.addAnchors(c, 0)
	return c, nil
}

// addMoves labels each of positions with exactly the clusters that getIDs returns for its present ones.
func (e *editor) addMoves(c *constraint, positions []int32, getIDs func(presentIDs []int32) []int32) {
	for _, position := range positions {
		c.labels = append(c.labels, label{item: e.Items.Indices[position], ids: uniteIDs(getIDs(e.present.Sets[position]))})
	}
}

// buildMerge makes every member an anchor. With only a few, the answers would separate the others again.
func (e *editor) buildMerge(merge *solverv1.Merge) (*constraint, error) {
	ids := merge.GetClusters()
	if len(ids) < 2 || len(uniteIDs(ids)) < len(ids) {
		return nil, rpc.Invalid("a merge needs two or more different clusters")
	}
	if err := e.checkClustersExist(ids...); err != nil {
		return nil, err
	}
	c := &constraint{kind: kindMerge, mergedIDs: ids, description: fmt.Sprintf("Merge %s into %s", e.describeClusters(ids[1:]...), e.describeClusters(ids[0]))}
	for position, set := range e.present.Sets {
		if slices.ContainsFunc(set, func(id int32) bool { return slices.Contains(ids, id) }) {
			c.labels = append(c.labels, e.newAnchor(int32(position), ids[0]))
		}
	}
	return c, nil
}

func (e *editor) buildSplit(split *solverv1.Split) (*constraint, error) {
	id := split.GetCluster()
	positions, err := e.findPositions(split.GetItems()...)
	if err != nil {
		return nil, err
	}
	if err := e.checkClustersExist(id); err != nil {
		return nil, err
	}
	for _, position := range positions {
		if !slices.Contains(e.present.Sets[position], id) {
			return nil, rpc.Invalid("the item %.80q is not in %s", e.Items.IDs[position], e.describeClusters(id))
		}
	}
	others := slices.DeleteFunc(e.listMembers(id)[id], func(position int32) bool {
		_, found := slices.BinarySearch(positions, position)
		return found
	})
	if len(positions) == 0 || len(others) == 0 {
		return nil, rpc.Invalid("a split needs some of the members of %s, but not all", e.describeClusters(id))
	}
	e.newClusterID = e.present.NextID
	c := &constraint{kind: kindSplit, description: fmt.Sprintf("Split %s from %s", e.describeItems(positions), e.describeClusters(id))}
	e.addMoves(c, positions, func(ids []int32) []int32 { return uniteIDs(removeID(ids, id), e.newClusterID) })
	c.labels = append(c.labels, e.newAnchor(e.selectDissimilar(others, positions), id))
	e.addAnchors(c, id)
	return c, nil
}

func (e *editor) buildCorrection(correction *solverv1.Correction) (*constraint, error) {
	positions, err := e.findPositions(correction.GetA(), correction.GetB())
	if err != nil {
		return nil, err
	}
	if len(positions) < 2 {
		return nil, rpc.Invalid("a correction pairs %.80q with itself: name two items", correction.GetA())
	}
	pair := answer.Pair{A: e.Items.Indices[e.positionByID[correction.GetA()]], B: e.Items.Indices[e.positionByID[correction.GetB()]]}
	c := &constraint{kind: kindPair, pair: &pairStatement{pair, correction.GetTogether()}}
	c.description = e.describe(c)
	return c, nil
}

func (e *editor) buildAcceptance(acceptance *solverv1.Acceptance) (*constraint, error) {
	ids := uniteIDs(acceptance.GetClusters())
	positions, err := e.findPositions(acceptance.GetItems()...)
	if err != nil {
		return nil, err
	}
	if err := e.checkClustersExist(ids...); err != nil {
		return nil, err
	}
	if len(ids) > 0 == (len(positions) > 0) {
		return nil, rpc.Invalid("an acceptance needs either clusters or items")
	}
	if index := slices.IndexFunc(positions, func(position int32) bool { return e.present.Sets[position] == nil }); index >= 0 {
		return nil, rpc.Conflict("the item %.80q has not been placed yet", e.Items.IDs[positions[index]])
	}
	c := &constraint{kind: kindAccept}
	if len(positions) > 0 {
		c.description = "Accept " + e.describeItems(positions)
		e.addMoves(c, positions, func(ids []int32) []int32 { return ids })
		e.addAnchors(c, 0)
		return c, nil
	}
	c.description = "Accept " + e.describeClusters(ids...)
	for position, set := range e.present.Sets {
		accepted := slices.DeleteFunc(slices.Clone(set), func(id int32) bool { return !slices.Contains(ids, id) })
		if len(accepted) > 0 {
			c.labels = append(c.labels, label{item: e.Items.Indices[position], ids: accepted, isPartial: !e.isPartition})
		}
	}
	return c, nil
}
