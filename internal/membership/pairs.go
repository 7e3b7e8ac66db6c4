package membership

import (
	"math"
	"slices"
)

// pairTable counts pairs of items: [t][f] is how many share t true clusters and f found ones.
type pairTable [][]int64

// kind stands for all the items with one true row and one found row. Its clusters are those not yet expanded.
type kind struct {
	truth, found []int32
	items        int64
}

// pairCounter fills a pairTable without visiting every pair.
//
// Read the table as the polynomial Σ x^t·y^f over pairs. Writing each factor x as 1+(x−1), and y likewise, turns
// the sum over a group's pairs into their number plus, for each cluster, (x−1) times the same sum over the cluster's
// members and the later clusters only. terms holds the sums by their powers of (x−1) and (y−1).
type pairCounter struct {
	longestTruth, longestFound int
	terms                      map[[2]int]pairTable
}

func countPairs(truth, found [][]int32) pairTable {
	counter := pairCounter{terms: map[[2]int]pairTable{}}
	kinds := kindsOf(truth, found)
	for _, k := range kinds {
		counter.longestTruth = max(counter.longestTruth, len(k.truth))
		counter.longestFound = max(counter.longestFound, len(k.found))
	}
	counter.add(kinds, 0, 0)
	total := counter.newTable()
	for powers, term := range counter.terms {
		term.expand(powers[0], powers[1])
		for t, row := range term {
			for f, pairs := range row {
				total[t][f] += pairs
			}
		}
	}
	return total
}

func kindsOf(truth, found [][]int32) []kind {
	_, truthIndex := Distinct(truth)
	_, foundIndex := Distinct(found)
	var kinds []kind
	seen := map[[2]int32]int{}
	for item := range truth {
		key := [2]int32{truthIndex[item], foundIndex[item]}
		at, ok := seen[key]
		if !ok {
			at, seen[key] = len(kinds), len(kinds)
			kinds = append(kinds, kind{truth: truth[item], found: found[item]})
		}
		kinds[at].items++
	}
	return kinds
}

func (c *pairCounter) newTable() pairTable {
	table := make(pairTable, c.longestTruth+1)
	for t := range table {
		table[t] = make([]int64, c.longestFound+1)
	}
	return table
}

func (c *pairCounter) add(group []kind, xPower, yPower int) {
	term := c.terms[[2]int{xPower, yPower}]
	if term == nil {
		term = c.newTable()
		c.terms[[2]int{xPower, yPower}] = term
	}
	var items int64
	subsets := 0.0
	for _, k := range group {
		items += k.items
		subsets += math.Ldexp(1, len(k.truth)+len(k.found))
	}
	if size := float64(len(group)); size*size <= 4*subsets {
		term.enumerate(group)
		return
	}
	term[0][0] += items * (items - 1) / 2
	byTruth, byFound := map[int32][]kind{}, map[int32][]kind{}
	for _, k := range group {
		for i, cluster := range k.truth {
			byTruth[cluster] = append(byTruth[cluster], kind{k.truth[i+1:], k.found, k.items})
		}
		for i, cluster := range k.found {
			byFound[cluster] = append(byFound[cluster], kind{nil, k.found[i+1:], k.items})
		}
	}
	for _, members := range byTruth {
		c.add(members, xPower+1, yPower)
	}
	for _, members := range byFound {
		c.add(members, xPower, yPower+1)
	}
}

func (table pairTable) enumerate(group []kind) {
	for i, a := range group {
		table[len(a.truth)][len(a.found)] += a.items * (a.items - 1) / 2
		for _, b := range group[:i] {
			table[Shared(a.truth, b.truth)][Shared(a.found, b.found)] += a.items * b.items
		}
	}
}

// expand multiplies the table by (x−1)^xPower·(y−1)^yPower. Overflow on the way cancels in the total.
func (table pairTable) expand(xPower, yPower int) {
	for range xPower {
		for t, row := range slices.Backward(table) {
			for f := range row {
				row[f] = -row[f]
				if t > 0 {
					row[f] += table[t-1][f]
				}
			}
		}
	}
	for range yPower {
		for _, row := range table {
			for f := len(row) - 1; f > 0; f-- {
				row[f] = row[f-1] - row[f]
			}
			row[0] = -row[0]
		}
	}
}

// PairsTogether counts the pairs of items that share a cluster.
func PairsTogether(rows [][]int32) int64 {
	var together int64
	for _, row := range countPairs(rows, make([][]int32, len(rows)))[1:] {
		together += row[0]
	}
	return together
}
