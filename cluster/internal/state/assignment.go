package state

import "slices"

// Group is the items that have one membership set. They are interchangeable as reference items.
type Group struct {
	Set []int32
	// Bits is FoldSet(Set).
	Bits    uint64
	Index   int32
	Members []int32
}

// PackedState is all that a conditional reads of another item, in few enough bytes to stay in the cache: the index of
// its group and its uncertainty level.
type PackedState uint32

const uncertaintyBits = 4

// IsAssigned reports whether the item has a membership set.
func (p PackedState) IsAssigned() bool { return p>>uncertaintyBits != 0 }

// GroupIndex is the index of the item's group in Assignment.Groups.
func (p PackedState) GroupIndex() int32 { return int32(p>>uncertaintyBits) - 1 }

// UncertaintyLevel is the value last given to Assignment.SetUncertaintyLevel.
func (p PackedState) UncertaintyLevel() uint8 { return uint8(p & (1<<uncertaintyBits - 1)) }

// Assignment gives items their membership sets. An assigned item that shares no cluster has a singleton cluster.
type Assignment struct {
	// Sets holds each item's membership set, or nil if it is unassigned.
	Sets   [][]int32
	Packed []PackedState
	Groups []*Group
	// Sizes and PureGroups are indexed by cluster. A pure group is the items that have that cluster and no other.
	Sizes      []int32
	PureGroups []*Group
	// Masses, if not nil, weights each item, and ClusterMasses sums the weights by cluster.
	Masses, ClusterMasses []float64

	AssignedCount int
	// OverlapCount is the number of items with several clusters.
	OverlapCount int
	// MoveCount counts the changes of any item's set.
	MoveCount int

	memberIndices []int32
	groupsByKey   map[uint64]*Group
	freeClusters  []int32
}

// NewAssignment returns an assignment of itemCount unassigned items.
func NewAssignment(itemCount int) *Assignment {
	return &Assignment{
		Sets: make([][]int32, itemCount), Packed: make([]PackedState, itemCount), memberIndices: make([]int32, itemCount),
		groupsByKey: map[uint64]*Group{},
	}
}

// GetGroup returns the item's group, or nil if it is unassigned.
func (a *Assignment) GetGroup(item int32) *Group {
	if packed := a.Packed[item]; packed.IsAssigned() {
		return a.Groups[packed.GroupIndex()]
	}
	return nil
}

// IsSingleton reports whether the item is assigned and shares no cluster.
func (a *Assignment) IsSingleton(item int32) bool {
	set := a.Sets[item]
	return len(set) == 1 && a.Sizes[set[0]] == 1
}

// IsPure reports whether the cluster has members, none of which has another cluster.
func (a *Assignment) IsPure(cluster int32) bool {
	return a.PureGroups[cluster] != nil && a.Sizes[cluster] > 0 && len(a.PureGroups[cluster].Members) == int(a.Sizes[cluster])
}

// SetUncertaintyLevel stores a level below 16 for the item.
func (a *Assignment) SetUncertaintyLevel(item int32, level uint8) {
	a.Packed[item] = a.Packed[item]>>uncertaintyBits<<uncertaintyBits | PackedState(level)
}

// NewCluster returns a cluster number that has been unused since the last Compact.
func (a *Assignment) NewCluster() int32 {
	for len(a.freeClusters) > 0 {
		cluster := a.freeClusters[len(a.freeClusters)-1]
		if a.freeClusters = a.freeClusters[:len(a.freeClusters)-1]; a.PureGroups[cluster] == nil && a.Sizes[cluster] == 0 {
			return cluster
		}
	}
	a.extendClusters(len(a.Sizes) + 1)
	return int32(len(a.Sizes) - 1)
}

func (a *Assignment) extendClusters(count int) {
	a.Sizes, a.PureGroups, a.ClusterMasses = Extend(a.Sizes, count), Extend(a.PureGroups, count), Extend(a.ClusterMasses, count)
}

// Move gives the item a copy of set. The empty set makes it a singleton, and nil unassigns it.
// It reports whether anything changed.
func (a *Assignment) Move(item int32, set []int32) bool {
	if set != nil && len(set) == 0 {
		if a.IsSingleton(item) {
			return false
		}
		set = []int32{a.NewCluster()}
	}
	source := a.GetGroup(item)
	if source == nil && set == nil || source != nil && slices.Equal(source.Set, set) {
		return false
	}
	a.MoveCount++
	if source != nil {
		last := source.Members[len(source.Members)-1]
		source.Members[a.memberIndices[item]], a.memberIndices[last] = last, a.memberIndices[item]
		source.Members = source.Members[:len(source.Members)-1]
		a.addToCounts(item, source.Set, -1)
	}
	if set == nil {
		a.Sets[item], a.Packed[item] = nil, 0
		return true
	}
	target := a.internGroup(set)
	a.Sets[item], a.memberIndices[item] = target.Set, int32(len(target.Members))
	target.Members = append(target.Members, item)
	a.setGroupIndex(item, target.Index)
	a.addToCounts(item, target.Set, 1)
	return true
}

func (a *Assignment) setGroupIndex(item, index int32) {
	a.Packed[item] = PackedState(index+1)<<uncertaintyBits | PackedState(a.Packed[item].UncertaintyLevel())
}

func (a *Assignment) addToCounts(item int32, set []int32, sign int) {
	a.AssignedCount += sign
	if len(set) > 1 {
		a.OverlapCount += sign
	}
	for _, cluster := range set {
		a.Sizes[cluster] += int32(sign)
		if a.Masses != nil {
			a.ClusterMasses[cluster] += float64(sign) * a.Masses[item]
		}
	}
}

func (a *Assignment) internGroup(set []int32) *Group {
	key := HashSet(set)
	if group := a.groupsByKey[key]; group != nil {
		return group
	}
	group := &Group{Set: slices.Clone(set), Bits: FoldSet(set), Index: int32(len(a.Groups))}
	a.groupsByKey[key], a.Groups = group, append(a.Groups, group)
	a.extendClusters(int(set[len(set)-1]) + 1)
	if len(set) == 1 {
		a.PureGroups[set[0]] = group
	}
	return group
}

// Compact removes the empty groups and frees the numbers of the empty clusters. It renumbers the groups.
func (a *Assignment) Compact() {
	a.Groups = slices.DeleteFunc(a.Groups, func(group *Group) bool {
		if len(group.Members) > 0 {
			return false
		}
		delete(a.groupsByKey, HashSet(group.Set))
		if len(group.Set) == 1 {
			a.PureGroups[group.Set[0]] = nil
		}
		return true
	})
	for index, group := range a.Groups {
		if group.Index != int32(index) {
			group.Index = int32(index)
			for _, item := range group.Members {
				a.setGroupIndex(item, group.Index)
			}
		}
	}
	a.freeClusters = a.freeClusters[:0]
	for cluster, size := range slices.Backward(a.Sizes) {
		if size == 0 {
			a.freeClusters = append(a.freeClusters, int32(cluster))
		}
	}
}

// GetSharedSet returns the item's set, with the empty set for a singleton.
func (a *Assignment) GetSharedSet(item int32) []int32 {
	if a.IsSingleton(item) {
		return EmptySet
	}
	return a.Sets[item]
}

// CountClusters returns the number of clusters with at least minSize members.
func (a *Assignment) CountClusters(minSize int32) (count int) {
	for _, size := range a.Sizes {
		if size >= minSize {
			count++
		}
	}
	return count
}
