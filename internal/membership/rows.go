// Package membership works on rows and compares one set of them with another.
// A row is an item's clusters in ascending order, numbered from 0. Rows are never changed in place.
package membership

import (
	"encoding/binary"
	"slices"
)

// Shared counts the clusters that two rows have in common.
func Shared(a, b []int32) int {
	shared := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch {
		case a[i] < b[j]:
			i++
		case a[i] > b[j]:
			j++
		default:
			shared++
			i++
			j++
		}
	}
	return shared
}

// Clusters is one more than the highest cluster number in the rows.
func Clusters(rows [][]int32) int {
	clusters := 0
	for _, row := range rows {
		if len(row) > 0 {
			clusters = max(clusters, int(row[len(row)-1])+1)
		}
	}
	return clusters
}

// Sizes counts each cluster's members.
func Sizes(rows [][]int32) []int {
	sizes := make([]int, Clusters(rows))
	for _, row := range rows {
		for _, cluster := range row {
			sizes[cluster]++
		}
	}
	return sizes
}

// Members lists each cluster's items in ascending order.
func Members(rows [][]int32) [][]int32 {
	members := make([][]int32, Clusters(rows))
	for item, row := range rows {
		for _, cluster := range row {
			members[cluster] = append(members[cluster], int32(item))
		}
	}
	return members
}

// FromMembers is the inverse of Members for the given number of items.
func FromMembers(items int, members [][]int32) [][]int32 {
	rows := make([][]int32, items)
	for cluster, list := range members {
		for _, item := range list {
			rows[item] = append(rows[item], int32(cluster))
		}
	}
	return rows
}

// Renumber gives cluster c the number to[c], and drops it if that is negative. Nil rows stay nil.
func Renumber(rows [][]int32, to []int32) [][]int32 {
	total := 0
	for _, row := range rows {
		total += len(row)
	}
	cells := make([]int32, 0, total)
	renumbered := make([][]int32, len(rows))
	for item, row := range rows {
		if row == nil {
			continue
		}
		start := len(cells)
		for _, cluster := range row {
			if to[cluster] >= 0 {
				cells = append(cells, to[cluster])
			}
		}
		renumbered[item] = slices.Clip(cells[start:])
		slices.Sort(renumbered[item])
	}
	return renumbered
}

// WithoutSmall drops the clusters of fewer than least items. The others keep their numbers.
func WithoutSmall(rows [][]int32, least int) [][]int32 {
	sizes := Sizes(rows)
	to := make([]int32, len(sizes))
	for cluster, size := range sizes {
		to[cluster] = int32(cluster)
		if size < least {
			to[cluster] = -1
		}
	}
	return Renumber(rows, to)
}

// Distinct returns the different rows in order of first appearance, and each item's index among them.
func Distinct(rows [][]int32) (distinct [][]int32, index []int32) {
	index = make([]int32, len(rows))
	seen := map[string]int32{}
	var key []byte
	for item, row := range rows {
		key = key[:0]
		for _, cluster := range row {
			key = binary.LittleEndian.AppendUint32(key, uint32(cluster))
		}
		at, ok := seen[string(key)]
		if !ok {
			at = int32(len(distinct))
			seen[string(key)] = at
			distinct = append(distinct, row)
		}
		index[item] = at
	}
	return distinct, index
}
