package files

import (
	"slices"
	"strconv"
	"strings"

	"github.com/akin/akin/internal/table"
)

// The columns that a result adds to the items' own.
const (
	clusterIDColumn   = "cluster"
	clusterNameColumn = "cluster_name"
	confidenceColumn  = "confidence"
	// inputPrefix renames a column of the items that has one of those names.
	inputPrefix = "input_"
)

// JoinItems returns the items' own table, a row an item, plus the columns cluster, cluster_name and confidence. An item
// in several clusters has a JSON array of their ids. The result must be in the items' order.
func (r *Result) JoinItems(items *Items) table.Output {
	header, appendCells := items.getOwnTable()
	resultHeader := []string{clusterIDColumn, clusterNameColumn, confidenceColumn}
	for i, name := range header {
		if table.FindColumn(resultHeader, name) >= 0 {
			header[i] = inputPrefix + name
		}
	}
	clusterType := table.Integer
	if slices.ContainsFunc(r.Rows, func(clusters []int32) bool { return len(clusters) > 1 }) {
		clusterType = table.Text
	}
	return table.Output{
		Header: slices.Concat(header, resultHeader),
		Types:  append(slices.Repeat([]table.ColumnType{table.Text}, len(header)), clusterType, table.Text, table.Float),
		Rows: func(yield func([]string) bool) {
			var cells []string
			for item, clusters := range r.Rows {
				names := slices.DeleteFunc(r.getClusterNames(item), func(name string) bool { return name == "" })
				cells = append(appendCells(cells[:0], item), formatClusters(clusters), strings.Join(names, "; "), r.formatConfidence(item))
				if !yield(cells) {
					return
				}
			}
		},
	}
}

// getOwnTable returns a header that the caller may change, and a function that appends an item's cell for each column.
func (t *Items) getOwnTable() (header []string, appendCells func(cells []string, item int) []string) {
	switch {
	case t.Original != nil:
		return slices.Clone(t.Original.Header), func(cells []string, item int) []string {
			row := t.Original.Rows[item]
			return append(append(cells, row...), make([]string, len(t.Original.Header)-len(row))...)
		}
	case t.Numbered:
		return slices.Clone(t.Columns), func(cells []string, item int) []string { return append(cells, t.Values(item)...) }
	}
	return slices.Concat([]string{"id"}, t.Columns), func(cells []string, item int) []string {
		return append(append(cells, t.IDs[item]), t.Values(item)...)
	}
}

func formatClusters(clusters []int32) string {
	ids := make([]string, len(clusters))
	for i, cluster := range clusters {
		ids[i] = strconv.Itoa(int(cluster))
	}
	if len(ids) > 1 {
		return "[" + strings.Join(ids, ",") + "]"
	}
	return strings.Join(ids, "")
}
