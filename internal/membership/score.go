package membership

import "math"

// Scores compare found clusters with true ones. Clusters of one item are left out on both sides.
type Scores struct {
	Items, Wrong                int
	TrueClusters, FoundClusters int
	// Precision, Recall and F1 are those of "these two share a cluster", over all pairs.
	Precision, Recall, F1 float64
	// Omega is the agreement on how many clusters each pair shares, corrected for chance (Collins and Dent, 1988).
	// On partitions it is the adjusted Rand index.
	Omega float64
	// NMI is the overlapping normalised mutual information of McDaid, Greene and Hurley (2011), normalised by the
	// larger entropy.
	NMI float64
}

// Score compares two clusterings of the same items.
func Score(truth, found [][]int32) Scores {
	truth, found = WithoutSmall(truth, 2), WithoutSmall(found, 2)
	scores := Scores{
		Items:         len(truth),
		Wrong:         len(Wrong(truth, found)),
		TrueClusters:  inUse(truth),
		FoundClusters: inUse(found),
		NMI:           overlappingNMI(truth, found),
	}
	table := countPairs(truth, found)
	var all, hits, agreed float64
	byTruth, byFound := make([]float64, len(table)), make([]float64, len(table[0]))
	for t, row := range table {
		for f, count := range row {
			pairs := float64(count)
			all += pairs
			byTruth[t] += pairs
			byFound[f] += pairs
			if t > 0 && f > 0 {
				hits += pairs
			}
			if t == f {
				agreed += pairs
			}
		}
	}
	together, claimed := all-byTruth[0], all-byFound[0]
	scores.Precision, scores.Recall, scores.F1 = ratio(hits, claimed), ratio(hits, together), ratio(2*hits, together+claimed)
	chance := 0.0
	for shared := range min(len(byTruth), len(byFound)) {
		chance += byTruth[shared] * byFound[shared]
	}
	scores.Omega = ratio(agreed*all-chance, all*all-chance)
	return scores
}

// ratio is 1 where there was nothing to get right.
func ratio(part, whole float64) float64 {
	if whole == 0 {
		return 1
	}
	return part / whole
}

func inUse(rows [][]int32) int {
	used := 0
	for _, size := range Sizes(rows) {
		used += min(size, 1)
	}
	return used
}

func overlappingNMI(truth, found [][]int32) float64 {
	truthEntropy, truthLeft := entropyGiven(truth, found)
	foundEntropy, foundLeft := entropyGiven(found, truth)
	return ratio((truthEntropy-truthLeft+foundEntropy-foundLeft)/2, max(truthEntropy, foundEntropy))
}

// entropyGiven sums the entropies of the clusters of rows, and what is left of each once the most telling cluster of
// given is known.
func entropyGiven(rows, given [][]int32) (entropy, left float64) {
	n := len(rows)
	h := func(count int) float64 {
		if count == 0 {
			return 0
		}
		return -float64(count) * math.Log2(float64(count)/float64(n))
	}
	sizes, givenSizes := Sizes(rows), Sizes(given)
	least := make([]float64, len(sizes))
	for cluster, size := range sizes {
		least[cluster] = h(size) + h(n-size)
		entropy += least[cluster]
	}
	consider := func(from, to, both int) {
		x, y := sizes[from], givenSizes[to]
		alike, unlike := h(both)+h(n-x-y+both), h(x-both)+h(y-both)
		if alike >= unlike { // a cluster's complement must not count as a match
			least[from] = min(least[from], alike+unlike-h(y)-h(n-y))
		}
	}
	met := map[[2]int]bool{}
	for _, m := range meetings(rows, given) {
		met[[2]int{int(m.from), int(m.to)}] = true
		consider(int(m.from), int(m.to), m.both)
	}
	// Two clusters with no item in common pass the test only if they hold half of the items between them.
	considerApart := func(from, to int) {
		if !met[[2]int{from, to}] {
			consider(from, to, 0)
		}
	}
	for from, size := range sizes {
		for to := 0; 4*size >= n && to < len(givenSizes); to++ {
			considerApart(from, to)
		}
	}
	for to, size := range givenSizes {
		for from := 0; 4*size >= n && from < len(sizes); from++ {
			considerApart(from, to)
		}
	}
	for _, bits := range least {
		left += bits
	}
	return entropy, left
}
