package review

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"github.com/akin/akin/internal/describe"
	"github.com/akin/akin/services/solver/edit"
	"github.com/akin/akin/services/solver/input"
	"github.com/akin/akin/services/solver/outcome"
)

const (
	// unclusteredID is the id under which the page lists the items in no cluster.
	unclusteredID = 0
	// minCertainConfidence is the confidence below which the page marks an item as doubtful.
	minCertainConfidence = 0.9
)

// textIndex is derived from a run's items alone.
type textIndex struct {
	items      *input.Items
	captioner  *describe.Captioner
	vocabulary *describe.Vocabulary
	// getSearchTexts returns each item's id and cells in lower case.
	getSearchTexts  func() []string
	getPositionByID func() map[string]int32
}

func newTextIndex(items *input.Items) *textIndex {
	return &textIndex{
		items: items, captioner: describe.NewCaptioner(items.Columns, items.Cells), vocabulary: describe.NewVocabulary(items.Cells, len(items.IDs)),
		getSearchTexts: sync.OnceValue(func() []string {
			texts, values := make([]string, len(items.IDs)), []string{}
			for position, id := range items.IDs {
				values = append(values[:0], id)
				for _, cells := range items.Cells {
					values = append(values, cells[position])
				}
				texts[position] = strings.ToLower(strings.Join(values, "\n"))
			}
			return texts
		}),
		getPositionByID: sync.OnceValue(func() map[string]int32 {
			positions := make(map[string]int32, len(items.IDs))
			for position, id := range items.IDs {
				positions[id] = int32(position)
			}
			return positions
		}),
	}
}

// clusterIndex is derived from one version of a run. Its positions are those of the run's items.
type clusterIndex struct {
	*textIndex
	*outcome.Assignment
	version string
	// confirmedIDs holds the clusters in which the owner has put each item. It is nil for an item that was not edited.
	confirmedIDs [][]int32
	clusters     []*clusterEntry
	clusterByID  map[int32]*clusterEntry
}

type clusterEntry struct {
	id int32
	// outcomeIndex is the index in Outcome.Clusters, or -1 for unclusteredID.
	outcomeIndex     int
	members, typical []int32
	expectedWrong    float64
	doubtfulCount    int
	confirmedCount   int
}

func (c *clusterEntry) isAccepted() bool { return c.confirmedCount == len(c.members) }

func newClusterIndex(text *textIndex, run *Run) *clusterIndex {
	x := &clusterIndex{
		textIndex: text, Assignment: run.CopyAssignment(), version: run.Version, clusterByID: map[int32]*clusterEntry{},
		confirmedIDs: run.Series.ListConfirmedIDs(run.Items.Indices, edit.IsPartition(run.Settings, run.Outcome)),
	}
	if run.Outcome == nil {
		return x
	}
	x.clusters = append(x.clusters, &clusterEntry{id: unclusteredID, outcomeIndex: -1})
	for index, id := range run.Outcome.Clusters {
		c := &clusterEntry{id: id, outcomeIndex: index}
		for _, position := range run.Outcome.Typical[index] {
			if position = run.Items.Position(run.Outcome.Indices[position]); position >= 0 {
				c.typical = append(c.typical, position)
			}
		}
		x.clusters = append(x.clusters, c)
	}
	for _, c := range x.clusters {
		x.clusterByID[c.id] = c
	}
	for _, position := range run.Items.Listing {
		if len(x.Sets[position]) == 0 {
			x.addMember(x.clusterByID[unclusteredID], position)
		}
		for _, id := range x.Sets[position] {
			x.addMember(x.clusterByID[id], position)
		}
	}
	x.clusters = slices.DeleteFunc(x.clusters, func(c *clusterEntry) bool { return len(c.members) == 0 })
	return x
}

func (x *clusterIndex) addMember(c *clusterEntry, position int32) {
	c.members = append(c.members, position)
	confidence := x.getConfidence(position, c.id)
	if c.expectedWrong += 1 - confidence; confidence < minCertainConfidence {
		c.doubtfulCount++
	}
	if x.isConfirmed(position, c.id) {
		c.confirmedCount++
	}
}

func (x *clusterIndex) isConfirmed(position, clusterID int32) bool {
	ids := x.confirmedIDs[position]
	return ids != nil && (slices.Contains(ids, clusterID) || len(ids) == 0 && clusterID == unclusteredID)
}

// getConfidence is 1 for a confirmed member, and for any if the algorithm gives no confidence.
func (x *clusterIndex) getConfidence(position, clusterID int32) float64 {
	if x.Confidence == nil || x.isConfirmed(position, clusterID) {
		return 1
	}
	return x.Confidence[position]
}

// indexCache keeps the indexes of the run that was last requested.
type indexCache struct {
	mu   sync.Mutex
	last *clusterIndex
}

func (c *indexCache) get(run *Run) *clusterIndex {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.last == nil || c.last.items != run.Items:
		c.last = newClusterIndex(newTextIndex(run.Items), run)
	case c.last.version != run.Version:
		c.last = newClusterIndex(c.last.textIndex, run)
	}
	return c.last
}

// sortMembers returns a cluster's members in the order of its card: those that match the search, a few typical ones,
// and the rest from the least certain up.
func (x *clusterIndex) sortMembers(c *clusterEntry, isMatch func(position int32) bool) []int32 {
	const typicalCount = 3
	type rankedMember struct {
		position int32
		rank     float64
	}
	ranked := make([]rankedMember, len(c.members))
	for i, position := range c.members {
		ranked[i] = rankedMember{position, x.getConfidence(position, c.id)}
		if slices.Contains(c.typical[:min(len(c.typical), typicalCount)], position) && ranked[i].rank >= minCertainConfidence {
			ranked[i].rank = -1
		}
		if isMatch(position) {
			ranked[i].rank -= 3
		}
	}
	slices.SortStableFunc(ranked, func(a, b rankedMember) int { return cmp.Compare(a.rank, b.rank) })
	members := make([]int32, len(ranked))
	for i, member := range ranked {
		members[i] = member.position
	}
	return members
}
