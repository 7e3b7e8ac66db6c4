package model

import (
	"math"
	"slices"

	"gonum.org/v1/gonum/blas/gonum"

	"github.com/akin/akin/cluster/features"
	"github.com/akin/akin/cluster/internal/state"
)

// MaxDenseClusterCount is the most clusters that every item is compared with one by one.
const MaxDenseClusterCount = 256

// centroids holds the sum of each cluster's vectors, by dimension, so that one pass over a vector compares it with all.
type centroids struct {
	clusters []int32
	// columns holds, by cluster, 1 + its index in clusters, and rows, by dimension, 1 + its row in sums.
	columns, rows []int32
	sums          []float32
	squaredNorms  []float32
	// summedSets holds the set under which each item was summed, so that it is not compared with itself.
	summedSets map[int32][]int32
}

func visitEntries(vector features.Vector, visit func(dimension int32, value float32)) {
	for i, value := range vector.Value {
		if vector.Index != nil {
			visit(vector.Index[i], value)
		} else {
			visit(int32(i), value)
		}
	}
}

// rebuild sums up to a few hundred members of each cluster of three or more. It keeps none if there are too many.
func (c *centroids) rebuild(f features.Features, assignment *state.Assignment) {
	const minSize, maxMemberCount, maxSumCount = 3, 300, 1 << 24
	*c = centroids{columns: make([]int32, len(assignment.Sizes)), rows: c.rows, sums: c.sums[:0], summedSets: map[int32][]int32{}}
	for cluster, size := range assignment.Sizes {
		if size >= minSize {
			c.clusters = append(c.clusters, int32(cluster))
			c.columns[cluster] = int32(len(c.clusters))
		}
	}
	width := len(c.clusters)
	if width > MaxDenseClusterCount || width < 2 {
		c.clusters = nil
		return
	}
	c.rows = state.Extend(c.rows, f.Dimensions())
	clear(c.rows)
	summedCounts := make([]int, len(assignment.Sizes))
	for item, set := range assignment.Sets {
		if !slices.ContainsFunc(set, func(cluster int32) bool { return c.columns[cluster] > 0 && summedCounts[cluster] < maxMemberCount }) {
			continue
		}
		c.summedSets[int32(item)] = set
		for _, cluster := range set {
			summedCounts[cluster]++
			visitEntries(f.Vector(int32(item)), func(dimension int32, value float32) {
				if c.rows[dimension] == 0 && len(c.sums) < maxSumCount {
					c.sums = state.Extend(c.sums, len(c.sums)+width)
					c.rows[dimension] = int32(len(c.sums) / width)
				}
				if row := int(c.rows[dimension]); row > 0 && c.columns[cluster] > 0 {
					c.sums[(row-1)*width+int(c.columns[cluster])-1] += value
				}
			})
		}
	}
	c.squaredNorms = make([]float32, width)
	for row := range slices.Chunk(c.sums, width) {
		for column, sum := range row {
			c.squaredNorms[column] += sum * sum
		}
	}
}

// compare stores the item's standardized similarity to each centroid in buffer.
func (c *centroids) compare(m *FeatureModel, buffer *FeatureBuffer, item int32) {
	width := len(c.clusters)
	if width == 0 {
		return
	}
	buffer.dotProducts = state.Extend(buffer.dotProducts, width)
	cosines := buffer.dotProducts[:width]
	clear(cosines)
	var ownSquaredNorm float32
	visitEntries(m.Features.Vector(item), func(dimension int32, value float32) {
		if row := int(c.rows[dimension]); row > 0 {
			gonum.Implementation{}.Saxpy(width, value, c.sums[(row-1)*width:row*width], 1, cosines, 1)
			ownSquaredNorm += value * value
		}
	})
	summedSet := c.summedSets[item]
	var mean, variance float32
	for i, cluster := range c.clusters {
		dot, squaredNorm := cosines[i], c.squaredNorms[i]
		if slices.Contains(summedSet, cluster) {
			dot, squaredNorm = dot-ownSquaredNorm, squaredNorm-2*dot+ownSquaredNorm
		}
		cosines[i] = dot / float32(math.Sqrt(float64(max(squaredNorm, 0.01))))
		mean += cosines[i] / float32(width)
	}
	for _, cosine := range cosines {
		variance += (cosine - mean) * (cosine - mean) / float32(width)
	}
	deviation := float32(math.Sqrt(float64(variance))) + 0.1*m.scale
	for i, cluster := range c.clusters {
		buffer.ByCluster[cluster].centroid = (cosines[i] - mean) / deviation
	}
	// A cluster with no centroid is represented by its nearest member.
	for _, cluster := range buffer.NeighborClusters {
		if int(cluster) >= len(c.columns) || c.columns[cluster] == 0 {
			buffer.ByCluster[cluster].centroid = min(buffer.ByCluster[cluster].nearest*m.scale/deviation, 4)
		}
	}
}
