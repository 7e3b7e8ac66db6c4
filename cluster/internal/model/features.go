package model

import (
	"math"

	"github.com/akin/akin/cluster/features"
	"github.com/akin/akin/cluster/internal/state"
)

// identicalSimilarity is the cosine from which two items have the same content, up to rounding.
const identicalSimilarity = 0.9999

// FeatureModel turns the items' features into covariates. An item's own membership set never enters its covariates.
type FeatureModel struct {
	Features features.Features
	// scale is the mean margin of an item's nearest neighbor over its background similarity.
	scale float32
	// nearestSimilarities holds each item's similarity to its nearest neighbor.
	nearestSimilarities []float32
	centroids           centroids
	keywords            keywords
}

// ClusterFeatures is what an item's features say of one cluster. A margin is a similarity above the item's background,
// in units of FeatureModel.scale.
type ClusterFeatures struct {
	// nearest is the margin of the cluster's nearest member, and topThree the mean over its three nearest.
	nearest, topThree float32
	// logRank is the log of the nearest member's rank among the item's neighbors.
	logRank float32
	// vote is the cluster's fraction of the neighbors, weighted by margin.
	vote float32
	// mutual is near 1 if the item is also the nearest member's own nearest neighbor.
	mutual    float32
	identical float32
	// centroid is the standardized similarity to the cluster's centroid.
	centroid float32
	// keyword is the highest fraction of members among the items with one of the item's terms, and termPrecision is the mean.
	keyword, termPrecision float32
	neighborCount          int32
}

// FeatureBuffer holds one item's ClusterFeatures.
type FeatureBuffer struct {
	ByCluster []ClusterFeatures
	// NeighborClusters lists the clusters that hold one of the item's neighbors.
	NeighborClusters []int32
	// BestMargin is the margin of the item's nearest neighbor, assigned or not.
	BestMargin float32

	centroidClusters []int32
	dotProducts      []float32
}

// NewFeatureModel returns the model for itemCount items.
func NewFeatureModel(f features.Features, itemCount int) *FeatureModel {
	m := &FeatureModel{Features: f, nearestSimilarities: make([]float32, itemCount)}
	var marginSum, count float64
	for item := range m.nearestSimilarities {
		if neighbors := f.Neighbors(int32(item)); len(neighbors) > 0 {
			m.nearestSimilarities[item] = neighbors[0].Similarity
			marginSum, count = marginSum+float64(neighbors[0].Similarity-getBackground(neighbors)), count+1
		}
	}
	m.scale = float32(max(marginSum/max(count, 1), 0.02))
	return m
}

// getBackground returns the similarity from which an item's neighbors stand out.
func getBackground(neighbors []features.Neighbor) float32 {
	const minFullCount = 16
	if len(neighbors) < minFullCount {
		return 0
	}
	return neighbors[len(neighbors)-1].Similarity
}

// VisitNeighbors visits the item's neighbors with their vote weights.
func (m *FeatureModel) VisitNeighbors(item int32, visit func(neighbor int32, weight float64)) {
	neighbors := m.Features.Neighbors(item)
	background := getBackground(neighbors)
	for _, neighbor := range neighbors {
		margin := float64((neighbor.Similarity-background)/m.scale) + 0.1
		visit(neighbor.Item, margin*margin)
	}
}

// Update recomputes the centroids and the keywords from the assignment.
func (m *FeatureModel) Update(assignment *state.Assignment) {
	m.centroids.rebuild(m.Features, assignment)
	m.keywords = keywords{}
	if len(m.centroids.clusters) > 0 {
		m.keywords.rebuild(m.Features, assignment, m.centroids.columns)
	}
}

// Gather fills buffer with the item's features against each cluster.
func (m *FeatureModel) Gather(buffer *FeatureBuffer, assignment *state.Assignment, item int32) {
	m.GatherNeighbors(buffer, assignment, item)
	buffer.centroidClusters = m.centroids.clusters
	m.centroids.compare(m, buffer, item)
	m.keywords.compare(m.Features, buffer, item)
}

// GetAffinity returns how much the cluster resembles the item, from 0 to 1.
func (f *ClusterFeatures) GetAffinity() float64 { return math.Sqrt(float64(f.vote)) }

// GatherNeighbors is the part of Gather that the item's nearest neighbors give.
func (m *FeatureModel) GatherNeighbors(buffer *FeatureBuffer, assignment *state.Assignment, item int32) {
	for _, clusters := range [][]int32{buffer.NeighborClusters, buffer.centroidClusters} {
		for _, cluster := range clusters {
			buffer.ByCluster[cluster] = ClusterFeatures{}
		}
	}
	buffer.ByCluster, buffer.NeighborClusters = state.Extend(buffer.ByCluster, len(assignment.Sizes)), buffer.NeighborClusters[:0]
	buffer.centroidClusters = nil
	neighbors := m.Features.Neighbors(item)
	background := getBackground(neighbors)
	buffer.BestMargin = (m.nearestSimilarities[item] - background) / m.scale
	var voteTotal float32
	for rank, neighbor := range neighbors {
		packed := assignment.Packed[neighbor.Item]
		if !packed.IsAssigned() {
			continue
		}
		margin := (neighbor.Similarity - background) / m.scale
		vote := margin + 0.1
		voteTotal += vote * float32(1-GetGuessProbability(packed.UncertaintyLevel()))
		for _, cluster := range assignment.Sets[neighbor.Item] {
			f := &buffer.ByCluster[cluster]
			if f.neighborCount == 0 {
				buffer.NeighborClusters = append(buffer.NeighborClusters, cluster)
				f.nearest, f.logRank = margin, GetLog(int32(rank+1))
				f.mutual = 1 / (1 + 8*max(m.nearestSimilarities[neighbor.Item]-neighbor.Similarity, 0)/m.scale)
				if neighbor.Similarity > identicalSimilarity {
					f.identical = 1
				}
			}
			if f.neighborCount++; f.neighborCount <= 3 {
				f.topThree += margin / 3
			}
			f.vote += vote
		}
	}
	for _, cluster := range buffer.NeighborClusters {
		f := &buffer.ByCluster[cluster]
		f.vote = min(f.vote/(voteTotal+0.3), 1)
	}
}
