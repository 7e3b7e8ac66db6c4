package outcome

import (
	"cmp"
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/membership"
)

// Lineage is what a run had before its next outcome. Any part may be nil.
type Lineage struct {
	Result, Checkpoint *Outcome
	// Names holds the names that users gave, by cluster id.
	Names map[int32]string
	// IsResultDamaged is true if Result is nil because the stored result could not be decoded.
	IsResultDamaged bool
	// Version changes whenever Result or Checkpoint is replaced in the store.
	Version string
}

// Latest is the checkpoint if there is one, since a result replaces it, and otherwise the result.
func (l Lineage) Latest() *Outcome { return cmp.Or(l.Checkpoint, l.Result) }

// Inherit gives the clusters their ids, and renumbers them in that order. A cluster has the id of its match in the
// last result. New ones are numbered from the largest down.
//
// Checkpoints pass ids on among themselves, so that the live page holds still. But a result takes an id from a
// checkpoint only if a user has named that cluster: checkpoints fall by the clock, and results must be reproducible.
func (o *Outcome) Inherit(earlier Lineage) {
	sizes := membership.Sizes(o.Result.Memberships)
	ids := make([]int32, len(sizes))
	taken := map[int32]bool{}
	inherit := func(from *Outcome, offered func(id int32) bool) {
		if from == nil {
			return
		}
		for cluster, partner := range o.match(from) {
			if partner < 0 || ids[cluster] != 0 {
				continue
			}
			if id := from.Clusters[partner]; offered(id) && !taken[id] {
				ids[cluster], taken[id] = id, true
			}
		}
	}
	inherit(earlier.Result, func(int32) bool { return true })
	inherit(earlier.Checkpoint, func(id int32) bool { return !o.Final || earlier.Names[id] != "" })

	o.NextID = 1
	if earlier.Result != nil {
		o.NextID = earlier.Result.NextID
	}
	order := make([]int32, 0, len(sizes))
	for cluster, size := range sizes {
		if size > 0 {
			order = append(order, int32(cluster))
		}
	}
	slices.SortStableFunc(order, func(a, b int32) int { return sizes[b] - sizes[a] })
	fresh := o.NextID
	for _, cluster := range order {
		for ; ids[cluster] == 0; fresh++ {
			if !taken[fresh] && earlier.Names[fresh] == "" {
				ids[cluster] = fresh
			}
		}
		o.NextID = max(o.NextID, ids[cluster]+1)
	}
	slices.SortFunc(order, func(a, b int32) int { return cmp.Compare(ids[a], ids[b]) })
	o.renumber(order, ids)
}

// match gives each cluster's partner in an earlier outcome, or -1. It judges by the items that both have placed, and
// partners have at least half of the smaller one in common.
func (o *Outcome) match(earlier *Outcome) []int32 {
	now, before := slices.Clone(o.Result.Memberships), earlier.RowsFor(o.Indices)
	for position, row := range before {
		if row == nil || now[position] == nil {
			now[position], before[position] = nil, nil
		}
	}
	partners := membership.Match(now, before)
	common := make([]int, len(partners))
	for position, row := range now {
		for _, cluster := range row {
			if slices.Contains(before[position], partners[cluster]) {
				common[cluster]++
			}
		}
	}
	sizesNow, sizesBefore := membership.Sizes(now), membership.Sizes(before)
	for cluster, partner := range partners {
		if partner >= 0 && 2*common[cluster] < min(sizesNow[cluster], sizesBefore[partner]) {
			partners[cluster] = -1
		}
	}
	return partners
}

// renumber keeps the listed clusters, in that order, and drops placeholder names.
// It copies what it changes, which may be the algorithm's own.
func (o *Outcome) renumber(order, ids []int32) {
	to := slices.Repeat([]int32{-1}, len(ids))
	typical := make([][]int32, len(order))
	o.Clusters = make([]int32, len(order))
	var names []string
	if o.Result.Names != nil {
		names = make([]string, len(order))
	}
	for number, cluster := range order {
		to[cluster], o.Clusters[number] = int32(number), ids[cluster]
		if int(cluster) < len(o.Typical) {
			typical[number] = o.Typical[cluster]
		}
		if int(cluster) < len(o.Result.Names) && !answer.IsPlaceholder(o.Result.Names[cluster]) {
			names[number] = o.Result.Names[cluster]
		}
	}
	o.Result.Memberships, o.Result.Names, o.Typical = membership.Renumber(o.Result.Memberships, to), names, typical
	o.Result.Ambiguities = slices.Clone(o.Result.Ambiguities)
	for i, ambiguity := range o.Result.Ambiguities {
		known := slices.DeleteFunc(slices.Clone(ambiguity.Clusters), func(cluster int32) bool { return int(cluster) >= len(to) })
		o.Result.Ambiguities[i].Clusters = membership.Renumber([][]int32{known}, to)[0]
	}
}
