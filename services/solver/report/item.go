package report

import "github.com/akin/akin/internal/describe"

// labelRunes is how much of an item's text stands for it in a list.
const labelRunes = 120

func (r *Run) rows() [][]int32 {
	if r.Result == nil {
		return nil
	}
	return r.Result.Memberships
}

// row is nil for an item that has not been placed.
func (r *Run) row(item int32) []int32 {
	if rows := r.rows(); int(item) < len(rows) {
		return rows[item]
	}
	return nil
}

// confidence is negative if the algorithm gives none.
func (r *Run) confidence(item int32) float64 {
	if r.Result == nil || int(item) >= len(r.Result.Confidence) {
		return -1
	}
	return r.Result.Confidence[item]
}

// label is an item's caption. An item with no text has its id, followed by its first numbers.
func (r *Run) label(item int32) string {
	if r.captioner == nil {
		r.captioner = describe.NewCaptioner(r.Columns, r.Cells)
	}
	return r.captioner.GetLabel(item, r.IDs[item], labelRunes)
}

// Title is the cluster's name, or else its id.
func (c Cluster) Title() string {
	if c.Name != "" {
		return c.Name
	}
	return "Cluster " + c.ID
}
