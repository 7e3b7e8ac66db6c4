package edit

import (
	"cmp"
	"slices"

	"github.com/akin/akin/cluster/features"
)

const (
	maxAnchorCount = 3
	// minAnchorConfidence applies to all of a cluster's anchors but the first.
	minAnchorConfidence = 0.9
	// maxComparedCount bounds the items on each side whose text selectDissimilar reads.
	maxComparedCount = 500
)

func (e *editor) newAnchor(position, clusterID int32) label {
	return label{item: e.Items.Indices[position], ids: []int32{clusterID}, isPartial: true, isAnchor: true}
}

// addAnchors anchors each cluster, other than skippedID, that c's items are in before or after the edit.
func (e *editor) addAnchors(c *constraint, skippedID int32) {
	var ids []int32
	isListed := map[int32]bool{}
	for _, l := range c.labels {
		position := e.Items.Position(l.item)
		ids, isListed[position] = append(append(ids, l.ids...), e.present.Sets[position]...), true
	}
	ids = removeID(normalizeIDs(ids), skippedID)
	membersByID := e.listMembers(ids...)
	for _, id := range ids {
		members := slices.DeleteFunc(membersByID[id], func(position int32) bool { return isListed[position] })
		e.sortByReliability(members, id)
		for rank, position := range members[:min(len(members), maxAnchorCount)] {
			if rank == 0 || getConfidence(e.present, position) >= minAnchorConfidence {
				c.labels, isListed[position] = append(c.labels, e.newAnchor(position, id)), true
			}
		}
	}
}

// sortByReliability puts the typical members of a cluster first, and sorts each part by descending confidence.
func (e *editor) sortByReliability(members []int32, clusterID int32) {
	bonuses := map[int32]float64{}
	if index := e.findClusterIndex(clusterID); index >= 0 {
		for _, position := range e.Outcome.Typical[index] {
			bonuses[e.Items.Position(e.Outcome.Indices[position])] = 1 - minAnchorConfidence
		}
	}
	getScore := func(position int32) float64 { return getConfidence(e.present, position) + bonuses[position] }
	slices.SortStableFunc(members, func(a, b int32) int { return cmp.Compare(getScore(b), getScore(a)) })
}

// selectDissimilar returns the one of the more confident candidates whose words are rarest among the selected items.
// It is the candidate least likely to belong with them.
func (e *editor) selectDissimilar(candidates, selected []int32) int32 {
	wordCounts := map[string]float64{}
	for _, position := range selected[:min(len(selected), maxComparedCount)] {
		for _, word := range e.listWords(position) {
			wordCounts[word]++
		}
	}
	e.sortByReliability(candidates, 0)
	minConfidence := min(minAnchorConfidence, getConfidence(e.present, candidates[len(candidates)/2]))
	best, bestSimilarity := candidates[0], -1.0
	for _, position := range candidates[:min(len(candidates), maxComparedCount)] {
		if getConfidence(e.present, position) < minConfidence {
			break
		}
		words, similarity := e.listWords(position), 0.0
		for _, word := range words {
			similarity += wordCounts[word] / float64(len(words))
		}
		if bestSimilarity < 0 || similarity < bestSimilarity {
			best, bestSimilarity = position, similarity
		}
	}
	return best
}

func (e *editor) listWords(position int32) (words []string) {
	for _, cells := range e.Items.Cells {
		words = append(words, features.SplitWords(cells[position])...)
	}
	slices.Sort(words)
	return slices.Compact(words)
}
