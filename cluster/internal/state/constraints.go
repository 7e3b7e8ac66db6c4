package state

import "slices"

// Label is the clusters that the owner gave an item, by key. IsPartial means that it may have others too.
type Label struct {
	Keys      []int32
	IsPartial bool
}

// Constraints holds the owner's labels and column rules, and the counts that test a cluster against them.
type Constraints struct {
	// Labels is indexed by item, and nil for an item that has none. LabeledItems lists the others in ascending order.
	Labels       []*Label
	LabeledItems []int32
	// KeyClusters holds the cluster of each key, or None.
	KeyClusters []int32

	// distinctValues and blockValues are indexed by item, or nil. A negative value constrains nothing.
	distinctValues, blockValues []int32
	// distinctCounts and blockCounts count a cluster's members by value. blockCounts has their total under None.
	distinctCounts, blockCounts map[[2]int32]int32
	distinctTotals              map[int32]int
	blockMembers                map[int32][]int32
}

// NewConstraints returns constraints with no labels.
func NewConstraints(itemCount int, distinctValues, blockValues []int32) *Constraints {
	c := &Constraints{Labels: make([]*Label, itemCount), distinctTotals: map[int32]int{}, blockMembers: map[int32][]int32{}}
	if len(distinctValues) > 0 {
		c.distinctValues = distinctValues
	}
	if len(blockValues) > 0 {
		c.blockValues = blockValues
	}
	for _, value := range distinctValues {
		c.distinctTotals[value]++
	}
	for item, value := range blockValues {
		c.blockMembers[value] = append(c.blockMembers[value], int32(item))
	}
	c.ClearCounts()
	return c
}

// HasColumnRules reports whether some pairs are forbidden by their values.
func (c *Constraints) HasColumnRules() bool { return c.distinctValues != nil || c.blockValues != nil }

// ClearCounts forgets every cluster.
func (c *Constraints) ClearCounts() {
	c.distinctCounts, c.blockCounts = map[[2]int32]int32{}, map[[2]int32]int32{}
	for key := range c.KeyClusters {
		c.KeyClusters[key] = None
	}
}

func getValue(values []int32, item int32) int32 {
	if values == nil {
		return None
	}
	return values[item]
}

// Count adds sign times the item to each cluster of the set.
func (c *Constraints) Count(item int32, set []int32, sign int32) {
	add := func(counts map[[2]int32]int32, key [2]int32) {
		if counts[key] += sign; counts[key] == 0 {
			delete(counts, key)
		}
	}
	for _, cluster := range set {
		if value := getValue(c.distinctValues, item); value >= 0 {
			add(c.distinctCounts, [2]int32{cluster, value})
		}
		if value := getValue(c.blockValues, item); value >= 0 {
			add(c.blockCounts, [2]int32{cluster, value})
			add(c.blockCounts, [2]int32{cluster, None})
		}
	}
}

// ForbidsCluster reports whether the values of the cluster's other members exclude the item.
func (c *Constraints) ForbidsCluster(item, cluster int32, isMember bool) bool {
	var ownCount int32
	if isMember {
		ownCount = 1
	}
	distinct, block := getValue(c.distinctValues, item), getValue(c.blockValues, item)
	return distinct >= 0 && c.distinctCounts[[2]int32{cluster, distinct}] > ownCount ||
		block >= 0 && c.blockCounts[[2]int32{cluster, None}] > c.blockCounts[[2]int32{cluster, block}]
}

// ForbidsPair reports whether the values of two items keep them apart.
func (c *Constraints) ForbidsPair(a, b int32) bool {
	distinct, first, second := getValue(c.distinctValues, a), getValue(c.blockValues, a), getValue(c.blockValues, b)
	return distinct >= 0 && distinct == c.distinctValues[b] || first >= 0 && second >= 0 && first != second
}

// DecidesPair reports whether the constraints leave nothing to ask about a pair.
func (c *Constraints) DecidesPair(a, b int32) bool {
	first, second := c.Labels[a], c.Labels[b]
	return c.ForbidsPair(a, b) || first.IsEmpty() || second.IsEmpty() ||
		first != nil && second != nil && (!first.IsPartial && !second.IsPartial || CountShared(first.Keys, second.Keys) > 0)
}

// IsEmpty reports whether the label puts its item in no cluster. l may be nil.
func (l *Label) IsEmpty() bool { return l != nil && !l.IsPartial && len(l.Keys) == 0 }

// GetAllowedShare returns roughly the fraction of all items that may share a cluster with the item.
func (c *Constraints) GetAllowedShare(item int32) float64 {
	share, itemCount := 1.0, float64(len(c.Labels))
	if value := getValue(c.distinctValues, item); value >= 0 {
		share -= float64(c.distinctTotals[value]) / itemCount
	}
	if value := getValue(c.blockValues, item); value >= 0 {
		share *= float64(len(c.blockMembers[value])+len(c.blockMembers[None])-1) / itemCount
	}
	return share
}

// ListBlockMates returns the items with the item's block value, or nil if it has none.
func (c *Constraints) ListBlockMates(item int32) []int32 {
	if value := getValue(c.blockValues, item); value >= 0 {
		return c.blockMembers[value]
	}
	return nil
}

// GetLabeledSet returns the clusters of the item's keys.
func (c *Constraints) GetLabeledSet(item int32) []int32 {
	set := make([]int32, len(c.Labels[item].Keys))
	for index, key := range c.Labels[item].Keys {
		set[index] = c.KeyClusters[key]
	}
	slices.Sort(set)
	return slices.Compact(set)
}
