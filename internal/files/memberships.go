package files

import (
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/akin/akin/internal/printable"
	"github.com/akin/akin/internal/table"
)

// Memberships say which clusters each item is in: a truth, or a result.
type Memberships struct {
	IDs []string
	// Rows holds each item's clusters in ascending order, as indices of Clusters.
	Rows     [][]int32
	Clusters []string

	path string
}

var (
	clusterNames = []string{"cluster", "clusters", "label", "group", "class", "community", "cluster_id"}
	// nullLabels are what other tools write for an item in no cluster. They can also be real labels.
	nullLabels = []string{"-1", "-1.0", "na", "n/a", "nan", "null", "none", "noise", "outlier"}
)

// ReadMemberships reads `id,cluster`: a row a membership, with an empty cluster for an item in none.
func ReadMemberships(path string, options table.Options) (*Memberships, error) {
	rows, err := table.Open(path, options, table.Layout{Known: append([]string{"id"}, clusterNames...), Positional: true})
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	builder := membershipBuilder{&Memberships{path: path}, OpenIndex(), OpenIndex()}
	idColumn, clusterColumn := findMembershipColumns(rows)
	hasItemTable := rows.Column("id") < 0 && min(rows.Column(clusterNameColumn), rows.Column(confidenceColumn)) >= 0
	var idName string
	switch {
	case clusterColumn >= 0 && hasItemTable:
		idName, err = builder.addItemTable(rows, clusterColumn)
	case clusterColumn >= 0 && idColumn >= 0:
		idName, err = rows.Columns[idColumn], builder.addRows(rows, idColumn, clusterColumn)
	default:
		err = rows.Errorf("expected the columns id and cluster, but found %q: name them with %s COLUMN=id,COLUMN=cluster",
			rows.Columns, options.Flag("rename"))
	}
	if err == nil && len(builder.Rows) == 0 {
		err = errNoItems
	}
	if err != nil {
		return nil, table.InFile(path, err)
	}
	m := builder.Memberships
	m.IDs, m.Clusters = builder.items.IDs, builder.clusters.IDs
	clusterClause := fmt.Sprintf("%s from %q", printable.FormatCount(len(m.Clusters), "cluster"), rows.Columns[clusterColumn])
	options.Report(rows.Summarize(append([]string{describeIDs(idName), clusterClause}, m.describeLabels(options)...)...))
	return m, nil
}

// findMembershipColumns returns -1 for a column that it does not find. It takes a column without a known name for the
// id or the cluster if no other could be.
func findMembershipColumns(rows *table.Reader) (idColumn, clusterColumn int) {
	idColumn, clusterColumn = rows.Column("id"), rows.Column(clusterNames...)
	var others, keys []int
	for column, name := range rows.Columns {
		isIndex := table.IsDataFrameIndex(name) && len(rows.Columns) > 2 && !rows.Headless
		if column == idColumn || column == clusterColumn || isIndex {
			continue
		}
		if others = append(others, column); isKeyName(name) {
			keys = append(keys, column)
		}
	}
	switch {
	case idColumn < 0 && clusterColumn < 0 && len(others) == 2:
		return others[0], others[1]
	case idColumn < 0 && len(others) == 1:
		return others[0], clusterColumn
	case idColumn < 0 && len(keys) == 1:
		return keys[0], clusterColumn
	case clusterColumn < 0 && len(others) == 1 && others[0] > idColumn:
		return idColumn, others[0]
	}
	return idColumn, clusterColumn
}

// describeLabels returns clauses that name the labels that are likely to be mistakes.
func (m *Memberships) describeLabels(options table.Options) (clauses []string) {
	for _, label := range m.Clusters {
		if slices.Contains(nullLabels, strings.ToLower(label)) {
			clauses = append(clauses, fmt.Sprintf("%s counts as a cluster (give %s=%s if it means none)", label, options.Flag("null"), label))
		}
	}
	return append(clauses, describeNearDuplicates("clusters", m.Clusters)...)
}

type membershipBuilder struct {
	*Memberships
	items, clusters *Index
}

func (b membershipBuilder) addRows(rows *table.Reader, idColumn, clusterColumn int) error {
	for rows.Next() {
		if err := b.add(rows.Row()[idColumn], rows.Row()[clusterColumn]); err != nil {
			return rows.Errorf("%w", err)
		}
	}
	return rows.Err()
}

// addItemTable reads what Result.JoinItems writes. It finds the ids as ReadItems does, and returns their column.
func (b membershipBuilder) addItemTable(rows *table.Reader, clusterColumn int) (string, error) {
	items, err := readItemRows(rows, -1, false)
	if err != nil {
		return "", err
	}
	clusterCells := items.Cells[clusterColumn]
	items.promoteKeyColumn(nil)
	for i, id := range items.IDs {
		if err := b.add(id, clusterCells[i]); err != nil {
			return "", err
		}
	}
	return items.IDColumn, nil
}

func (b membershipBuilder) add(id, clusterCell string) error {
	if id == "" {
		return errors.New("the row has no id")
	}
	item, ok := b.items.Number(id)
	if !ok {
		return errTooManyItems
	}
	if int(item) == len(b.Rows) {
		b.Rows = append(b.Rows, []int32{})
	}
	for _, name := range parseClusterCell(clusterCell) {
		cluster, ok := b.clusters.Number(name)
		if !ok {
			return fmt.Errorf("there are more clusters than the limit on items, %d million", MaxItems/1_000_000)
		}
		if index, isListed := slices.BinarySearch(b.Rows[item], cluster); !isListed {
			b.Rows[item] = slices.Insert(b.Rows[item], index, cluster)
		}
	}
	return nil
}

// parseClusterCell reads a cell that holds no cluster, one, or a list of them in the syntax of JSON or Python.
func parseClusterCell(cell string) []string {
	if cell == "" {
		return nil
	}
	var elements []jsontext.Value
	parse := func(text string) bool { return json.Unmarshal([]byte(text), &elements) == nil }
	if cell[0] != '[' || !parse(cell) && !parse(strings.ReplaceAll(cell, "'", `"`)) {
		return []string{cell}
	}
	var names []string
	for _, element := range elements {
		var name string
		if json.Unmarshal(element, &name) != nil {
			name = string(element)
		}
		if name = table.Clean(name); name != "" {
			names = append(names, name)
		}
	}
	return names
}

// Align returns the rows of the given items, in their order. It is an error if one is not listed.
func (m *Memberships) Align(ids []string) ([][]int32, error) {
	if slices.Equal(ids, m.IDs) {
		return m.Rows, nil
	}
	index, rows := NewIndex(m.IDs), make([][]int32, len(ids))
	for i, id := range ids {
		number, listed := index.Resolve(id)
		if !listed {
			return nil, table.Errorf(m.path, 0, "the item %.60q is not listed: add a row for it, with an empty cluster if it is in none", id)
		}
		rows[i] = m.Rows[number]
	}
	return rows, nil
}
