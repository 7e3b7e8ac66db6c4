package membership

import (
	"cmp"
	"slices"
)

// meeting is a cluster of one clustering, a cluster of another, and the number of items in both.
type meeting struct {
	from, to int32
	both     int
}

// meetings lists every two clusters that have an item in common.
func meetings(from, to [][]int32) []meeting {
	var all []meeting
	both := make([]int, Clusters(to))
	for cluster, members := range Members(from) {
		start := len(all)
		for _, item := range members {
			for _, other := range to[item] {
				if both[other] == 0 {
					all = append(all, meeting{from: int32(cluster), to: other})
				}
				both[other]++
			}
		}
		for i := start; i < len(all); i++ {
			all[i].both, both[all[i].to] = both[all[i].to], 0
		}
	}
	return all
}

// Match pairs the clusters of two clusterings of the same items one to one, those with the highest Jaccard index
// first. It returns each cluster of from's partner in to, or -1 where no free cluster has an item in common with it.
func Match(from, to [][]int32) []int32 {
	fromSize, toSize := Sizes(from), Sizes(to)
	jaccard := func(m meeting) float64 { return float64(m.both) / float64(fromSize[m.from]+toSize[m.to]-m.both) }
	candidates := meetings(from, to)
	slices.SortFunc(candidates, func(a, b meeting) int {
		return cmp.Or(cmp.Compare(jaccard(b), jaccard(a)), cmp.Compare(a.from, b.from), cmp.Compare(a.to, b.to))
	})
	partner := slices.Repeat([]int32{-1}, len(fromSize))
	taken := make([]bool, len(toSize))
	for _, m := range candidates {
		if partner[m.from] < 0 && !taken[m.to] {
			partner[m.from], taken[m.to] = m.to, true
		}
	}
	return partner
}

// Align renumbers rows so that each cluster has the number of its match in earlier. Clusters with no match are
// numbered from fresh, or from the first number that earlier does not use if that is higher. It also returns each
// cluster's new number.
func Align(rows, earlier [][]int32, fresh int32) (aligned [][]int32, numbers []int32) {
	fresh = max(fresh, int32(Clusters(earlier)))
	numbers = Match(rows, earlier)
	for cluster, partner := range numbers {
		if partner < 0 {
			numbers[cluster] = fresh
			fresh++
		}
	}
	return Renumber(rows, numbers), numbers
}

// Wrong lists the items with any membership wrong, once clusters are matched one to one. No question can tell a
// cluster of one item from no cluster, so those are left out on both sides.
func Wrong(truth, found [][]int32) []int32 {
	truth = WithoutSmall(truth, 2)
	found, _ = Align(WithoutSmall(found, 2), truth, 0)
	var wrong []int32
	for item := range truth {
		if !slices.Equal(truth[item], found[item]) {
			wrong = append(wrong, int32(item))
		}
	}
	return wrong
}
