package files

import (
	"cmp"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"io"
	"math"
	"slices"
	"strconv"

	"github.com/akin/akin/internal/table"
)

// Result is the clusters of each item, in the items' order.
type Result struct {
	IDs []string
	// Rows holds the ids of each item's clusters.
	Rows [][]int32
	// Confidence is nil if the algorithm gives none.
	Confidence []float64
	// Unasked marks the items placed with no question, and may be nil.
	Unasked []bool
	// Names holds the names that users have given to clusters.
	Names map[int32]string
}

// getConfidence rounds down, so that it never claims more than the algorithm did.
func (r *Result) getConfidence(item int) float64 { return math.Floor(r.Confidence[item]*1e6) / 1e6 }

func (r *Result) formatConfidence(item int) string {
	if r.Confidence == nil {
		return ""
	}
	return strconv.FormatFloat(r.getConfidence(item), 'f', -1, 64)
}

// GetTable returns `id,cluster,confidence`, a row a membership. The column name follows if a cluster has one, and
// the column unasked if an item was placed with no question.
func (r *Result) GetTable() table.Output {
	hasNames, hasUnasked := len(r.Names) > 0, slices.Contains(r.Unasked, true)
	output := table.Output{
		Header: []string{"id", clusterIDColumn, confidenceColumn},
		Types:  []table.ColumnType{table.Text, table.Integer, table.Float},
	}
	if hasNames {
		output.Header, output.Types = append(output.Header, "name"), append(output.Types, table.Text)
	}
	if hasUnasked {
		output.Header, output.Types = append(output.Header, "unasked"), append(output.Types, table.Boolean)
	}
	output.Rows = func(yield func([]string) bool) {
		var cells []string
		for item, id := range r.IDs {
			for i := range max(len(r.Rows[item]), 1) {
				var cluster, name string
				if len(r.Rows[item]) > 0 {
					cluster, name = strconv.Itoa(int(r.Rows[item][i])), r.Names[r.Rows[item][i]]
				}
				if cells = append(cells[:0], id, cluster, r.formatConfidence(item)); hasNames {
					cells = append(cells, name)
				}
				if hasUnasked {
					cells = append(cells, strconv.FormatBool(r.Unasked[item]))
				}
				if !yield(cells) {
					return
				}
			}
		}
	}
	return output
}

type placement struct {
	ID         string   `json:"id"`
	Clusters   []int32  `json:"clusters"`
	Confidence *float64 `json:"confidence"`
	Names      []string `json:"names,omitempty"`
	Unasked    bool     `json:"unasked,omitzero"`
}

// WriteJSON writes an array with an object an item, each on a line of its own.
func (r *Result) WriteJSON(w io.Writer) error {
	var marshalErr error
	err := table.WriteJSONArray(w, func(yield func(jsontext.Value) bool) {
		for item, id := range r.IDs {
			p := placement{ID: id, Clusters: r.Rows[item], Unasked: r.Unasked != nil && r.Unasked[item]}
			if r.Confidence != nil {
				p.Confidence = new(r.getConfidence(item))
			}
			if len(r.Names) > 0 {
				p.Names = r.getClusterNames(item)
			}
			var object []byte
			if object, marshalErr = json.Marshal(p, jsontext.AllowInvalidUTF8(true)); marshalErr != nil || !yield(object) {
				return
			}
		}
	})
	return cmp.Or(marshalErr, err)
}

// getClusterNames returns a name, which may be empty, for each of an item's clusters.
func (r *Result) getClusterNames(item int) (names []string) {
	for _, cluster := range r.Rows[item] {
		names = append(names, r.Names[cluster])
	}
	return names
}
