package edit

import (
	"slices"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/services/solver/input"
	"github.com/akin/akin/services/solver/outcome"
)

// IsPartition reports whether each item of a run is taken to have at most one cluster, which makes "together"
// transitive. latest is the run's latest outcome, or nil.
func IsPartition(settings *solverv1.Settings, latest *outcome.Outcome) bool {
	if maxCount := settings.GetMaxMemberships(); maxCount > 0 {
		return maxCount == 1
	}
	return settings.GetMinMemberships() <= 1 && latest != nil && !latest.HasOverlap()
}

// resolution is the consistent part of a series, for one list of items. Its items are positions in that list.
type resolution struct {
	// labels has nil ids for an item with no label. Its ids are those left after all merges.
	labels []label
	pairs  []pairStatement
	// mergedInto maps the id of a merged cluster to the one that it was merged into.
	mergedInto map[int32]int32
	// overruled lists the statements, other than anchors, that contradict later ones.
	overruled []statementID
	// partition is nil if clusters may overlap.
	partition   *components
	pairsByItem map[int32][]pairStatement
}

// statementID identifies a constraint's pair, or its label with the given index.
type statementID struct {
	constraint *constraint
	labelIndex int
}

// resolve keeps each statement that is consistent with the later ones, and then each anchor that is consistent with
// those. indices holds the oracle's index of the item at each position.
func (s *Series) resolve(indices []int32, isPartition bool) *resolution {
	r := &resolution{labels: make([]label, len(indices)), mergedInto: map[int32]int32{}, pairsByItem: map[int32][]pairStatement{}}
	for _, c := range s.active {
		for _, id := range c.mergedIDs {
			if from, to := r.resolveID(id), r.resolveID(c.mergedIDs[0]); from != to {
				r.mergedInto[from] = to
			}
		}
		isPartition = isPartition && !slices.ContainsFunc(c.labels, func(l label) bool { return len(l.ids) > 1 })
	}
	if isPartition {
		r.partition = newComponents()
	}
	positions := newPositionIndex(indices)
	for _, isAnchor := range []bool{false, true} {
		for _, c := range slices.Backward(s.active) {
			if c.pair != nil && !isAnchor {
				pair := pairStatement{answer.Pair{A: positions.get(c.pair.A), B: positions.get(c.pair.B)}, c.pair.isTogether}
				if min(pair.A, pair.B) >= 0 && !r.addPair(pair) {
					r.overruled = append(r.overruled, statementID{constraint: c})
				}
			}
			for i, l := range c.labels {
				if l.item = positions.get(l.item); l.item < 0 || l.isAnchor != isAnchor {
					continue
				}
				if l.ids = mapIDs(l.ids, r.resolveID); !r.addLabel(l) && !isAnchor {
					r.overruled = append(r.overruled, statementID{c, i})
				}
			}
		}
	}
	return r
}

// positionIndex maps the oracle's indices to positions.
type positionIndex []int32

func newPositionIndex(indices []int32) positionIndex { return input.Invert(indices) }

// get returns -1 for an absent item.
func (p positionIndex) get(index int32) int32 {
	if index < 0 || int(index) >= len(p) {
		return -1
	}
	return p[index]
}

// resolveID returns the id that a cluster has after all merges.
func (r *resolution) resolveID(id int32) int32 {
	for r.mergedInto[id] != 0 {
		id = r.mergedInto[id]
	}
	return id
}

func (l label) isExact() bool { return l.ids != nil && !l.isPartial }

// addLabel reports whether l was consistent. If not, it changes nothing.
func (r *resolution) addLabel(l label) bool {
	if l.isPartial && len(l.ids) == 0 {
		return true
	}
	previous, combined := r.labels[l.item], l
	if previous.ids != nil {
		combined = label{l.item, uniteIDs(previous.ids, l.ids...), previous.isPartial && l.isPartial, previous.isAnchor}
		if previous.isExact() && len(combined.ids) > len(previous.ids) || l.isExact() && len(combined.ids) > len(l.ids) {
			return false
		}
	}
	r.labels[l.item] = combined
	if slices.ContainsFunc(r.pairsByItem[l.item], r.contradictsLabels) || r.partition != nil && !r.partition.addLabel(l.item, l.ids) {
		r.labels[l.item] = previous
		return false
	}
	return true
}

// addPair reports whether pair was consistent. If not, it changes nothing.
func (r *resolution) addPair(pair pairStatement) bool {
	index := slices.IndexFunc(r.pairsByItem[pair.A], func(other pairStatement) bool { return other.Key() == pair.Key() })
	if index >= 0 {
		return r.pairsByItem[pair.A][index].isTogether == pair.isTogether
	}
	if r.contradictsLabels(pair) || r.partition != nil && !r.partition.addPair(pair) {
		return false
	}
	r.pairs = append(r.pairs, pair)
	r.pairsByItem[pair.A], r.pairsByItem[pair.B] = append(r.pairsByItem[pair.A], pair), append(r.pairsByItem[pair.B], pair)
	return true
}

func (r *resolution) contradictsLabels(pair pairStatement) bool {
	a, b := r.labels[pair.A], r.labels[pair.B]
	if isShared := membership.Shared(a.ids, b.ids) > 0; isShared || !pair.isTogether {
		return isShared && !pair.isTogether
	}
	return a.isExact() && (b.isExact() || len(a.ids) == 0) || b.isExact() && len(b.ids) == 0
}

// getNames returns the names that constraints give, by cluster id.
func (s *Series) getNames() map[int32]string {
	names := map[int32]string{}
	for _, c := range s.active {
		for id, name := range c.names {
			names[id] = name
		}
	}
	return names
}

// Compile returns the consistent constraints on the items with the given oracle's indices, which it numbers by
// position. userNames holds the names that users gave, by cluster id, and may be nil.
func (s *Series) Compile(indices []int32, isPartition bool, userNames map[int32]string) (compiled cluster.Constraints) {
	if s.IsEmpty() {
		return compiled
	}
	r, names, keyByID := s.resolve(indices, isPartition), s.getNames(), map[int32]int32{}
	getKey := func(id int32) int32 {
		if _, hasKey := keyByID[id]; !hasKey {
			name := userNames[id]
			if name == "" {
				name = names[id]
			}
			keyByID[id], compiled.Names = int32(len(compiled.Names)), append(compiled.Names, name)
		}
		return keyByID[id]
	}
	for _, l := range r.labels {
		if l.ids != nil {
			keys := mapIDs(l.ids, getKey)
			compiled.Labels = append(compiled.Labels, cluster.Label{Item: l.item, Keys: keys, IsPartial: l.isPartial})
		}
	}
	for _, pair := range r.pairs {
		if pair.isTogether {
			compiled.Together = append(compiled.Together, pair.Pair)
		} else {
			compiled.Apart = append(compiled.Apart, pair.Pair)
		}
	}
	return compiled
}

// ListConfirmedIDs returns, for each of the oracle's indices, the clusters in which a binding edit has put that item.
// The set is nil for an item that is no more than an anchor.
func (s *Series) ListConfirmedIDs(indices []int32, isPartition bool) [][]int32 {
	sets := make([][]int32, len(indices))
	for position, l := range s.resolve(indices, isPartition).labels {
		if !l.isAnchor {
			sets[position] = l.ids
		}
	}
	return sets
}
