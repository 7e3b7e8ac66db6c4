package report

import "slices"

const overlapsShown = 14

// overlaps is a table of how many items each two clusters share, for the clusters that share the most.
type overlaps struct {
	Rows []overlapRow
	// Items counts those in more than one cluster.
	Items int
	// Partial says that some overlapping clusters are left out.
	Partial bool
}

type overlapRow struct {
	Cluster
	Cells []overlapCell
}

type overlapCell struct {
	With  Cluster
	Items int
	// Share is the part of the row's cluster that is also in the column's.
	Share    float64
	Diagonal bool
}

// newOverlaps returns nil if no item is in two of the clusters.
func newOverlaps(r *Run, clusters []profile) *overlaps {
	o, sharing := &overlaps{}, make([]int, len(r.Clusters))
	for _, row := range r.rows() {
		if len(row) > 1 {
			o.Items++
			for _, cluster := range row {
				sharing[cluster]++
			}
		}
	}
	shown := slices.DeleteFunc(slices.Clone(clusters), func(p profile) bool { return sharing[p.number] == 0 })
	if len(shown) < 2 {
		return nil
	}
	if o.Partial = len(shown) > overlapsShown; o.Partial {
		slices.SortStableFunc(shown, func(a, b profile) int { return sharing[b.number] - sharing[a.number] })
		shown = shown[:overlapsShown]
	}
	// The clusters that are not shown all have place 0.
	place := make([]int, len(r.Clusters))
	for i, p := range shown {
		place[p.number] = i + 1
	}
	var shared [overlapsShown + 1][overlapsShown + 1]int
	for _, row := range r.rows() {
		for _, a := range row {
			for _, b := range row {
				shared[place[a]][place[b]]++
			}
		}
	}
	for i, a := range shown {
		row := overlapRow{Cluster: r.Clusters[a.number]}
		for j, b := range shown {
			items := shared[i+1][j+1]
			row.Cells = append(row.Cells, overlapCell{r.Clusters[b.number], items, float64(items) / float64(a.size), i == j})
		}
		o.Rows = append(o.Rows, row)
	}
	return o
}
