// Package direct is Algorithm 2 of Huleihel, Mazumdar, Médard and Pal, "Same-Cluster Querying for Overlapping
// Clusters" (NeurIPS 2019), for a labeler that says exactly how many clusters two items share.
//
// It asks all pairs of a sample of m items, picks k of them with independent membership vectors, and asks every other item against
// those: m(m−1)/2 + k(n−m) questions. Each item's vector then solves a k×k system.
package direct

import (
	"cmp"
	"context"
	"math"
	"math/rand/v2"

	"gonum.org/v1/gonum/mat"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/published/internal/factor"
	"github.com/akin/akin/cluster/published/internal/staged"
	"github.com/akin/akin/internal/combinatorics"
)

// maxBasisCandidates bounds the part of the sample in which a basis is sought, at a cubic cost.
const maxBasisCandidates = 1000

// ComputeUniformSampleSize is eq. 9, with c1 = 1 and c2 = ε.
func ComputeUniformSampleSize(itemCount, clusterCount, membershipCount int, epsilon float64) float64 {
	ratio := combinatorics.Binomial(clusterCount, membershipCount) / combinatorics.Binomial(clusterCount-membershipCount, membershipCount-1)
	return ratio * (1 + math.Log(float64(clusterCount)) + epsilon*math.Log(float64(itemCount)))
}

// ComputeIIDSampleSize is eq. 8, but at least 2k+1. The paper assumes that each item's own number of clusters is known. No
// question gives it, and inferring it takes two disjoint groups of k other items: see factor.CompleteDiagonal.
func ComputeIIDSampleSize(itemCount, clusterCount int, p, epsilon float64) float64 {
	k := float64(clusterCount)
	return max(2*k+1, k-1-(math.Log(k)+epsilon*math.Log(float64(itemCount)))/math.Log(max(p, 1-p)))
}

// New starts the method.
func New(problem cluster.Problem) (cluster.Algorithm, error) {
	var epsilon, p float64
	err := cmp.Or(
		staged.ReadParams("direct", problem.Options, staged.NewEpsilonParam(&epsilon), staged.Param{Name: "p", Value: &p, Max: 0.99}),
		staged.RequireClusters("direct", problem.Options, factor.MaxClusters),
		staged.RejectNoise("direct", problem.Options),
	)
	if err != nil {
		return nil, err
	}
	m := &method{options: problem.Options, membershipCount: staged.GetFixedMembershipCount(problem.Options)}
	var size float64
	switch {
	case m.membershipCount > 0:
		size = ComputeUniformSampleSize(max(problem.Items, 1), problem.Clusters, m.membershipCount, epsilon)
	case p > 0:
		size = ComputeIIDSampleSize(max(problem.Items, 1), problem.Clusters, p, epsilon)
	case problem.Sample == 0:
		return nil, staged.NewConfigError("direct needs the size of its sample: give --memberships N, --param p=P or --sample N")
	}
	m.answers, m.sampleSize = staged.NewAnswerMatrix(problem), staged.ChooseSampleSize(problem, size)
	return staged.NewAlgorithm(m, m.answers, problem.Options), nil
}

type method struct {
	answers         *staged.AnswerMatrix
	options         cluster.Options
	membershipCount int
	sampleSize      int

	stageCount int
	basis      *factor.Basis
	failure    *cluster.Result
}

func (m *method) GetNextStage(context.Context) (*staged.Stage, error) {
	if m.answers.HasVotes && !m.answers.HasCounts {
		return nil, staged.NewConfigError(`direct needs a labeler that answers with counts, such as truth:FILE?counts; for yes and no use triangles or cliques`)
	}
	switch m.stageCount++; m.stageCount {
	case 1:
		// Only an answer shows whether the labeler gives counts, so one pair of the sample is asked first.
		return staged.NewAllPairsStage("checking for counts", staged.ListRange(0, min(2, m.sampleSize))), nil
	case 2:
		return staged.NewAllPairsStage("asking a sample", staged.ListRange(0, m.sampleSize)), nil
	case 3:
		if m.failure = m.findBasis(); m.failure != nil {
			return nil, nil
		}
		var partners []int32
		for _, position := range m.basis.Items {
			partners = append(partners, int32(position))
		}
		return staged.NewBipartiteStage("placing items", staged.ListRange(m.sampleSize, m.answers.CountItems()), partners), nil
	}
	return nil, nil
}

func (m *method) getSharedCount(i, j int) float64 {
	count, _ := m.answers.GetSharedCount(int32(i), int32(j))
	return float64(count)
}

// findBasis returns a result only if the sample makes it impossible to continue.
func (m *method) findBasis() *cluster.Result {
	k, size := m.options.Clusters, min(m.sampleSize, maxBasisCandidates)
	if size < 2 {
		return staged.NewResult(nil, cluster.NoClusters, "there is no pair to ask")
	}
	gram := mat.NewSymDense(size, nil)
	for i := range size {
		gram.SetSym(i, i, float64(m.membershipCount))
		for j := range i {
			gram.SetSym(j, i, m.getSharedCount(i, j))
		}
	}
	rank := k
	if m.membershipCount == 0 {
		rank = factor.CompleteDiagonal(gram, k, rand.New(rand.NewPCG(m.options.Seed, 1)))
	}
	if rank == k {
		m.basis = factor.NewBasis(gram, k)
		rank = len(m.basis.Items)
		if !m.reproducesGram(gram) {
			rank = k + 1
		}
	}
	switch {
	case rank > k:
		return staged.NewResult(nil, cluster.Misfit, "the counts do not fit %d clusters: check --clusters and --memberships, or try --algorithm adaptive", k)
	case rank < k:
		return staged.NewResult(nil, cluster.Exhausted, "the sample of %d items tells only %d of %d clusters apart: raise --sample, or check --clusters", m.sampleSize, rank, k)
	}
	return nil
}

func (m *method) reproducesGram(gram *mat.SymDense) bool {
	points := make([][]float64, gram.SymmetricDim())
	for i := range points {
		points[i] = m.basis.SolvePoint(func(b int) float64 { return gram.At(i, b) })
		for j := range i + 1 {
			if !factor.HasSimilarity(points[i], points[j], gram.At(i, j)) {
				return false
			}
		}
	}
	return true
}
