package edit

import "slices"

// noCluster is the id of a component whose item is in no cluster.
const noCluster = -1

// components is a union-find structure over the items that must share the one cluster that each has in a partition.
type components struct {
	byItem map[int32]*component
	byID   map[int32]*component
}

type component struct {
	parent *component
	// id is the cluster's id, noCluster, or 0 if unknown.
	id    int32
	items []int32
	apart []*component
}

func newComponents() *components {
	return &components{byItem: map[int32]*component{}, byID: map[int32]*component{}}
}

func (c *component) findRoot() *component {
	for c.parent != nil {
		c = c.parent
	}
	return c
}

func (cs *components) find(item int32) *component {
	if cs.byItem[item] == nil {
		cs.byItem[item] = &component{items: []int32{item}}
	}
	return cs.byItem[item].findRoot()
}

// unite joins two roots, and reports whether that was consistent. If not, it changes nothing.
func unite(a, b *component) bool {
	if a == b {
		return true
	}
	if len(a.items) < len(b.items) {
		a, b = b, a
	}
	if a.id != 0 && b.id != 0 || min(a.id, b.id) == noCluster ||
		slices.ContainsFunc(b.apart, func(other *component) bool { return other.findRoot() == a }) {
		return false
	}
	b.parent, a.id, a.items, a.apart = a, max(a.id, b.id), append(a.items, b.items...), append(a.apart, b.apart...)
	return true
}

// addLabel puts item in the one cluster of ids, or in none if ids is empty. It reports whether that was consistent.
func (cs *components) addLabel(item int32, ids []int32) bool {
	root := cs.find(item)
	if len(ids) == 0 {
		isConsistent := len(root.items) == 1 && root.id <= 0
		if isConsistent {
			root.id = noCluster
		}
		return isConsistent
	}
	if cs.byID[ids[0]] == nil {
		cs.byID[ids[0]] = &component{id: ids[0]}
	}
	return unite(root, cs.byID[ids[0]].findRoot())
}

// addPair reports whether pair was consistent.
func (cs *components) addPair(pair pairStatement) bool {
	a, b := cs.find(pair.A), cs.find(pair.B)
	if pair.isTogether {
		return unite(a, b)
	}
	if a != b {
		a.apart, b.apart = append(a.apart, b), append(b.apart, a)
	}
	return a != b
}
