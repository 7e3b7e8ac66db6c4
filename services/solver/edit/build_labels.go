package edit

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/printable"
	"github.com/akin/akin/internal/rpc"
)

const maxNameLength = 200

// CheckName returns an error unless name is valid for a cluster.
func CheckName(name string) error {
	if !utf8.ValidString(name) || utf8.RuneCountInString(name) > maxNameLength || strings.ContainsFunc(name, unicode.IsControl) {
		return rpc.Invalid("a cluster's name must be one line of text, of at most %d characters", maxNameLength)
	}
	return nil
}

func (e *editor) buildLabels(known *solverv1.KnownLabels) (*constraint, error) {
	var names []string
	nameIndices := map[string]int32{}
	nameSets := make([][]int32, len(e.Items.IDs))
	for _, item := range known.GetItems() {
		positions, err := e.findPositions(item.GetId())
		if err != nil {
			return nil, err
		}
		set := &nameSets[positions[0]]
		for _, name := range item.GetNames() {
			if name = strings.TrimSpace(name); name == "" {
				continue
			}
			if _, isListed := nameIndices[name]; !isListed {
				if err := CheckName(name); err != nil {
					return nil, rpc.Invalid("the label %.80q: %w", name, err)
				}
				nameIndices[name], names = int32(len(names)), append(names, name)
			}
			*set = append(*set, nameIndices[name])
		}
		*set = normalizeIDs(*set)
	}
	ids := e.assignClusterIDs(names, nameSets)
	c := &constraint{kind: kindLabels, names: map[int32]string{}}
	for index, id := range ids {
		c.names[id] = names[index]
	}
	for position, set := range membership.Renumber(nameSets, ids) {
		if set != nil {
			c.labels = append(c.labels, label{item: e.Items.Indices[position], ids: set})
		}
	}
	if len(c.labels) == 0 {
		return nil, rpc.Invalid("the labels list no item")
	}
	slices.SortFunc(c.labels, func(a, b label) int { return cmp.Compare(a.item, b.item) })
	c.description = "Label " + printable.FormatCount(len(c.labels), "item") + " with " + printable.FormatCount(len(names), "name")
	return c, nil
}

// assignClusterIDs returns an id for each of names: that of the cluster with the name, or else of the unnamed cluster
// that best matches the name's items, or else a new one. nameSets holds indices into names, by position.
func (e *editor) assignClusterIDs(names []string, nameSets [][]int32) []int32 {
	idByName, isNamed := map[string]int32{}, map[int32]bool{}
	userNames := maps.Clone(e.UserNames)
	maps.DeleteFunc(userNames, func(id int32, _ string) bool { return e.findClusterIndex(id) < 0 })
	for _, nameByID := range []map[int32]string{userNames, e.Series.getNames()} {
		for _, id := range slices.Sorted(maps.Keys(nameByID)) {
			idByName[nameByID[id]], isNamed[id] = id, true
		}
	}
	presentSets := make([][]int32, len(nameSets))
	for position, set := range nameSets {
		if set != nil {
			presentSets[position] = e.present.Sets[position]
		}
	}
	ids, nextID := membership.Match(nameSets, presentSets), e.present.NextID
	for index, name := range names {
		if id := idByName[name]; id != 0 {
			ids[index] = id
		} else if ids[index] < 0 || isNamed[ids[index]] {
			ids[index] = nextID
			nextID++
		}
	}
	return ids
}

func (c *constraint) hasSameLabels(other *constraint) bool {
	return other.kind == c.kind && maps.Equal(other.names, c.names) &&
		slices.EqualFunc(c.labels, other.labels, func(a, b label) bool { return a.item == b.item && slices.Equal(a.ids, b.ids) })
}
