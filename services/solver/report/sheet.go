package report

import (
	"context"
	"slices"
	"strings"

	"github.com/akin/akin/cluster/answer"
)

// sheet is the data from which the page's script lists items and shows their answers.
// An export holds one, and the live page fetches one for each search.
type sheet struct {
	Columns  []string `json:"columns"`
	Labelers []string `json:"labelers"`
	// Clusters holds the titles of those that Items refer to, by id.
	Clusters map[string]string `json:"clusters"`
	// Items starts with the Listed items that are told in full. The rest are only the other sides of their answers.
	Items  []*entry `json:"items"`
	Listed int      `json:"listed"`
	// Total is how many items there were to list.
	Total int `json:"total"`

	run    *Run
	places map[int32]int32
}

type entry struct {
	ID         string   `json:"id"`
	Label      string   `json:"label"`
	Clusters   []string `json:"clusters"`
	Cells      []string `json:"cells,omitempty"`
	Confidence *float32 `json:"confidence,omitempty"`
	Unasked    bool     `json:"unasked,omitempty"`
	Unplaced   bool     `json:"unplaced,omitempty"`
	// Answers has three numbers for each: the other item's place in Items, what was said, and the labeler.
	Answers []int32 `json:"answers,omitempty"`
	// Placements has an entry for each group that an answer to a set put the item in, or for the answer if in none.
	Placements []placement `json:"placements,omitempty"`
}

// What was said is a count of shared clusters, or one of these.
var said = map[answer.Verdict]int32{answer.Unsure: -3, answer.No: -2, answer.Yes: -1}

func newSheet(r *Run, items []int32, total int) *sheet {
	s := &sheet{Columns: r.Columns, Clusters: map[string]string{}, Items: []*entry{}, Total: total, run: r, places: map[int32]int32{}}
	for number := range r.Labelers {
		s.Labelers = append(s.Labelers, r.labeler(int32(number)))
	}
	for _, item := range items {
		e := s.Items[s.place(item)]
		e.Unasked = r.unasked(item)
		for _, column := range r.Cells {
			e.Cells = append(e.Cells, column[item])
		}
		if confidence := r.confidence(item); confidence >= 0 {
			e.Confidence = new(float32(confidence))
		}
	}
	s.Listed = len(s.Items)
	return s
}

// place returns where an item is in Items, after adding it if need be.
func (s *sheet) place(item int32) int32 {
	place, ok := s.places[item]
	if ok {
		return place
	}
	r := s.run
	e := &entry{ID: r.IDs[item], Label: r.label(item), Clusters: []string{}, Unplaced: r.Live && r.row(item) == nil}
	for _, cluster := range r.clusters(r.row(item)) {
		e.Clusters, s.Clusters[cluster.ID] = append(e.Clusters, cluster.ID), cluster.Title()
	}
	s.places[item], s.Items = int32(len(s.Items)), append(s.Items, e)
	return s.places[item]
}

func (s *sheet) addAnswers(ctx context.Context, source Source) error {
	listed := make([]*entry, len(s.run.IDs))
	for item, place := range s.places {
		listed[item] = s.Items[place]
	}
	return visitAnswers(ctx, source, len(listed), func(item, other int32, a answer.Answer) {
		if e := listed[item]; e != nil {
			word, ok := said[a.Verdict]
			if !ok {
				word = int32(a.Shared)
			}
			e.Answers = append(e.Answers, s.place(other), word, a.Labeler)
		}
	}, func(item int32, p placement) {
		if e := listed[item]; e != nil {
			for i, other := range p.Others {
				p.Others[i] = s.place(other)
			}
			e.Placements = append(e.Placements, p)
		}
	})
}

// search returns the first items that hold a text, in any letter case, and are in a cluster, and how many there are.
// An empty text or cluster id matches all.
func (r *Run) search(text, clusterID string, limit int) (found []int32, total int) {
	text = strings.ToLower(text)
	holds := func(cell string) bool { return strings.Contains(strings.ToLower(cell), text) }
	cluster := int32(r.clusterNumber(clusterID))
	for item := range int32(len(r.IDs)) {
		if clusterID != "" && !slices.Contains(r.row(item), cluster) {
			continue
		}
		if text == "" || holds(r.IDs[item]) || slices.ContainsFunc(r.Cells, func(column []string) bool { return holds(column[item]) }) {
			if total++; total <= limit {
				found = append(found, item)
			}
		}
	}
	return found, total
}

func (r *Run) clusterNumber(id string) int {
	return slices.IndexFunc(r.Clusters, func(c Cluster) bool { return c.ID == id })
}
