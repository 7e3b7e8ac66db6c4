package acquisition

import (
	"cmp"
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/state"
)

// prefersPairs reports whether a person is looking for sparse duplicates, where a second pair on the screen saves nothing.
func (p *Planner) prefersPairs() bool {
	const minAssignedCount = 100
	b := p.belief
	return p.Sets.IsPresorted && b.AssignedCount > minAssignedCount && b.CountClusters(3)*minAssignedCount < b.AssignedCount && b.CountClusters(tuned.LargeClusterSize) == 0
}

// orderByCluster puts the items that probably belong together next to each other.
func (k *packer) orderByCluster(d *draft) {
	keys := map[int32]int32{}
	for _, item := range d.items {
		keys[item] = k.belief.Sets[item][0]
	}
	for _, s := range d.subjects {
		if len(s.shares) > 0 {
			main := s.shares[0].cluster
			if k.belief.Sizes[main] == 1 && k.belief.IsSingleton(s.item) {
				main = min(main, keys[s.item])
			}
			keys[s.item] = main
		}
	}
	slices.SortStableFunc(d.items, func(x, y int32) int { return cmp.Compare(keys[x], keys[y]) })
}

// presort adds examples and a suggestion. Some items stay unsorted, since only those show how often a person accepts
// a wrong suggestion.
func (k *packer) presort(d *draft, clusters []int32, set *answer.Set) {
	const exampleCount = 3
	b := k.belief
	// The least certain suggestions come first.
	compareErrors := func(x, y int32) int { return cmp.Compare(b.Items[y].Error, b.Items[x].Error) }
	subjects := slices.SortedStableFunc(slices.Values(d.subjects), func(x, y *subject) int { return compareErrors(x.item, y.item) })
	for index, cluster := range clusters {
		var examples []int32
		for item := range b.Log.ListJoiners(k.names[cluster][0]) {
			if len(examples) == exampleCount {
				break
			}
			if slices.Contains(b.Sets[item], cluster) && !slices.Contains(d.items, item) && !slices.Contains(examples, item) {
				examples = append(examples, item)
			}
		}
		if len(examples) == 0 {
			if item := k.chooseRepresentative(k.listMembers(cluster), func(item int32) bool { return !slices.Contains(d.items, item) }); item != state.None {
				examples = append(examples, item)
			}
		}
		group := answer.Group{Name: set.Names[index]}
		for _, s := range subjects {
			isUnsorted := float64(state.Hash(uint64(s.item)<<8+uint64(b.CountAppearances(s.item)))>>11)/(1<<53) < tuned.UnsortedShare
			if slices.Contains(s.suggestion, cluster) && !isUnsorted {
				group.Items = append(group.Items, s.item)
			}
		}
		if set.Examples = append(set.Examples, examples); len(group.Items) > 0 {
			set.Suggestion = append(set.Suggestion, group)
		}
	}
	slices.SortStableFunc(set.Suggestion, func(x, y answer.Group) int { return compareErrors(x.Items[0], y.Items[0]) })
}
