package report

import "slices"

// memberSample is the most members from which a cluster is described.
const memberSample = 200

// profile describes a cluster by its sample.
type profile struct {
	number int32
	size   int
	sample []int32
}

// profiles lists the clusters that have members, largest first.
func profiles(r *Run) []profile {
	all := make([]profile, len(r.Clusters))
	for _, row := range r.rows() {
		for _, cluster := range row {
			all[cluster].size++
		}
	}
	passed := make([]int, len(all))
	for item, row := range r.rows() {
		for _, cluster := range row {
			p := &all[cluster]
			if p.number = cluster; passed[cluster]*memberSample >= len(p.sample)*p.size {
				p.sample = append(p.sample, int32(item))
			}
			passed[cluster]++
		}
	}
	all = slices.DeleteFunc(all, func(p profile) bool { return p.size == 0 })
	slices.SortStableFunc(all, func(a, b profile) int { return b.size - a.size })
	return all
}
