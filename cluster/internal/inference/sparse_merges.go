package inference

import (
	"maps"
	"math"
	"slices"

	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// sparsePartition summarizes a partition of a sparse graph: its edges inside clusters, the sum of the clusters' squared
// masses, and the sum of size·log(size).
type sparsePartition struct{ insideCount, squaredMass, sizeTerm float64 }

// computeScore returns the log posterior of the partition at its own best edge rates, up to a constant:
//
//	m₁·log(m₁/e) + m₀·log(m₀/(1 − e)) + Σ size·log(size),
//
// for m₁ edges inside clusters and m₀ between them, where e is the fraction of random edges that would be inside.
func (p sparsePartition) computeScore(edgeCount, totalMass float64) float64 {
	share := model.Clamp(p.squaredMass/(totalMass*totalMass), 1e-12, 1-1e-12)
	outsideCount := edgeCount - p.insideCount
	return p.insideCount*math.Log(p.insideCount/share+1e-300) + outsideCount*math.Log(outsideCount/(1-share)+1e-300) + p.sizeTerm
}

// mergeSparseClusters merges clusters greedily down to one, and adopts the best partition on the way. Fragments raise
// the fitted edge rate inside clusters, under which no single merge is probable. It reports whether it merged any.
func (b *Belief) mergeSparseClusters() bool {
	if b.CountClusters(2) > model.MaxDenseClusterCount {
		return false
	}
	var current sparsePartition
	var edgeCount, totalMass float64
	edgeCounts := map[[2]int32]float64{}
	getKey := func(x, y int32) [2]int32 { return [2]int32{min(x, y), max(x, y)} }
	b.Graph.VisitAnswers(b.Sets, func(item int32, link state.Link) {
		x, y := b.Sets[item][0], b.Sets[link.Other][0]
		if edgeCount++; x == y {
			current.insideCount++
		} else if b.Sizes[x] > 1 && b.Sizes[y] > 1 {
			edgeCounts[getKey(x, y)]++
		}
	})
	masses, sizes := slices.Clone(b.ClusterMasses), slices.Clone(b.Sizes)
	for _, mass := range masses {
		totalMass, current.squaredMass = totalMass+mass, current.squaredMass+mass*mass
	}
	computeSizeTerm := func(size int32) float64 { return float64(size) * math.Log(float64(size)) }
	var merges [][2]int32
	bestScore, bestCount := current.computeScore(edgeCount, totalMass)+tuned.MinStructureLogRatio, 0
	for len(edgeCounts) > 0 {
		keys := slices.SortedFunc(maps.Keys(edgeCounts), func(x, y [2]int32) int { return slices.Compare(x[:], y[:]) })
		var merge [2]int32
		start, score := current, math.Inf(-1)
		for _, key := range keys {
			x, y := key[0], key[1]
			next := sparsePartition{
				start.insideCount + edgeCounts[key], start.squaredMass + 2*masses[x]*masses[y],
				start.sizeTerm + computeSizeTerm(sizes[x]+sizes[y]) - computeSizeTerm(sizes[x]) - computeSizeTerm(sizes[y]),
			}
			if nextScore := next.computeScore(edgeCount, totalMass); nextScore > score {
				merge, current, score = key, next, nextScore
			}
		}
		kept, dropped := merge[0], merge[1]
		masses[kept], sizes[kept] = masses[kept]+masses[dropped], sizes[kept]+sizes[dropped]
		for _, key := range keys {
			if other := key[0] + key[1] - dropped; slices.Contains(key[:], dropped) {
				if other != kept {
					edgeCounts[getKey(kept, other)] += edgeCounts[key]
				}
				delete(edgeCounts, key)
			}
		}
		if merges = append(merges, merge); score > bestScore && len(edgeCounts) > 0 {
			bestScore, bestCount = score, len(merges)
		}
	}
	for _, merge := range merges[:bestCount] {
		for _, item := range slices.Clone(b.PureGroups[merge[1]].Members) {
			b.moveItem(item, merge[:1])
		}
	}
	if bestCount > 0 {
		b.Adopt(nil, nil, nil)
	}
	return bestCount > 0
}
