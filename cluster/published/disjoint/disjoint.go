// Package disjoint is Algorithm 1 of Huleihel, Mazumdar, Médard and Pal, "Same-Cluster Querying for Overlapping
// Clusters" (NeurIPS 2019): a partition from answers with no errors.
//
// It asks all pairs of a sample of m items, takes a representative of each of the k clusters there, and asks every
// other item against each representative: m(m−1)/2 + k(n−m) questions. Items that match none start the method again.
package disjoint

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/published/internal/staged"
)

const assumption = "disjoint clusters and no errors"

// ComputeSampleSize returns the size in Appendix C, which holds a member of every cluster of at least minClusterSize items.
func ComputeSampleSize(itemCount, clusterCount int, minClusterSize, epsilon float64) float64 {
	n := float64(itemCount)
	return n / minClusterSize * (math.Log(float64(clusterCount)) + epsilon*math.Log(n))
}

// New starts the method.
func New(problem cluster.Problem) (cluster.Algorithm, error) {
	var epsilon float64
	err := cmp.Or(
		staged.ReadParams("disjoint", problem.Options, staged.NewEpsilonParam(&epsilon)),
		staged.RejectNoise("disjoint", problem.Options),
		staged.RejectOverlap("disjoint", problem.Options),
	)
	if err != nil {
		return nil, err
	}
	// Any size gives the right clusters, so with no hint take one whose pairs cost half a question an item.
	size := math.Sqrt(float64(problem.Items))
	if problem.Items > 0 && (problem.Clusters > 0 || problem.MinCluster > 0) {
		clusterCount := cmp.Or(problem.Clusters, max(1, problem.Items/max(1, problem.MinCluster)))
		minClusterSize := cmp.Or(float64(problem.MinCluster), float64(problem.Items)/float64(clusterCount))
		size = ComputeSampleSize(problem.Items, clusterCount, minClusterSize, epsilon)
	}
	m := &method{
		answers:     staged.NewAnswerMatrix(problem),
		sampleSize:  staged.ChooseSampleSize(problem, size),
		memberships: make([][]int32, problem.Items),
		unassigned:  staged.ListRange(0, problem.Items),
	}
	m.nextStep = m.askSample
	return staged.NewAlgorithm(m, m.answers, problem.Options), nil
}

type method struct {
	answers    *staged.AnswerMatrix
	sampleSize int
	nextStep   func() *staged.Stage
	isFinished bool

	memberships  [][]int32
	clusterCount int32
	// unassigned holds the items with no cluster yet, and representatives a member of each cluster of the latest sample.
	unassigned, representatives []int32
}

func (m *method) GetNextStage(context.Context) (*staged.Stage, error) {
	stage := m.nextStep()
	m.isFinished = stage == nil
	return stage, nil
}

func (m *method) getSample() []int32 { return m.unassigned[:min(m.sampleSize, len(m.unassigned))] }

func (m *method) askSample() *staged.Stage {
	m.assignItems(m.memberships)
	m.unassigned = slices.DeleteFunc(m.unassigned, func(item int32) bool { return m.memberships[item] != nil })
	for item := range int32(len(m.memberships)) {
		if !m.isConsistent(item, m.representatives) {
			return nil
		}
	}
	if len(m.unassigned) == 0 {
		return nil
	}
	m.nextStep, m.representatives = m.askRemainingItems, nil
	return staged.NewAllPairsStage("asking a sample", m.getSample())
}

func (m *method) askRemainingItems() *staged.Stage {
	sample := m.getSample()
	for _, item := range sample {
		if m.memberships[item] = m.matchRepresentative(item); m.memberships[item] == nil {
			m.memberships[item] = []int32{m.clusterCount}
			m.clusterCount++
			m.representatives = append(m.representatives, item)
		}
	}
	for i, item := range sample {
		if !m.isConsistent(item, sample[:i]) {
			return nil
		}
	}
	// Items that an earlier sample assigned are asked too: otherwise one wrong answer could go unnoticed.
	others := slices.DeleteFunc(staged.ListRange(0, len(m.memberships)), func(item int32) bool {
		_, sampled := slices.BinarySearch(sample, item)
		return sampled
	})
	m.nextStep = m.askSample
	return staged.NewBipartiteStage("placing items", others, m.representatives)
}

func (m *method) assignItems(memberships [][]int32) {
	for _, item := range m.unassigned {
		if memberships[item] == nil {
			memberships[item] = m.matchRepresentative(item)
		}
	}
}

// matchRepresentative returns the membership set of the first representative that said yes, or nil.
func (m *method) matchRepresentative(item int32) []int32 {
	for _, representative := range m.representatives {
		if shared, _ := m.answers.GetSharedCount(item, representative); shared > 0 {
			return m.memberships[representative]
		}
	}
	return nil
}

// isConsistent reports whether the item's answers against the partners are those that their memberships predict.
func (m *method) isConsistent(item int32, partners []int32) bool {
	for _, partner := range partners {
		shared, known := m.answers.GetSharedCount(item, partner)
		if item != partner && (!known || (shared > 0) != slices.Equal(m.memberships[item], m.memberships[partner])) {
			return false
		}
	}
	return true
}

func (m *method) Result(context.Context) (*cluster.Result, error) {
	memberships := slices.Clone(m.memberships)
	if !m.isFinished {
		m.assignItems(memberships)
		return &cluster.Result{Memberships: memberships}, nil
	}
	result := m.answers.CheckNoiselessFit(memberships, assumption)
	// A cluster that the sample missed is undetectable if all its members have another.
	result.Resolution = staged.ComputeResolution(len(memberships), m.sampleSize)
	return result, nil
}
