// Package cliques is Algorithms 3 and 17 of Huleihel, Mazumdar, Médard and Pal, "Same-Cluster Querying for
// Overlapping Clusters" (NeurIPS 2019): overlapping clusters of any shape from yes/no answers with no errors. Either
// each cluster has a member of its own, or no item has more than two clusters and no cluster lies within two others.
//
// It asks every item against a sample of m items: m(m−1)/2 + m(n−m) questions. The clusters are the maximal cliques
// that cover the sample's yeses, and an item joins each clique that all says yes.
package cliques

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/published/internal/staged"
	"github.com/akin/akin/internal/membership"
)

// defaultAlpha is α if no option implies it: the fraction of the items that belong to one cluster alone.
const defaultAlpha = 0.02

// ComputeExclusiveSampleSize returns the size in Appendix K, where a fraction α of the items belongs to each cluster alone.
func ComputeExclusiveSampleSize(itemCount, clusters int, alpha float64) float64 {
	return (math.Log(float64(clusters)) + math.Log(float64(itemCount))) / alpha
}

// ComputePairSampleSize returns the size in Theorem 9, where a fraction α of the items belongs to each cluster and to neither of any
// two others.
func ComputePairSampleSize(itemCount, clusters int, alpha float64) float64 {
	return (3*math.Log(float64(clusters)) + math.Log(float64(itemCount))) / alpha
}

// New starts the method.
func New(problem cluster.Problem) (cluster.Algorithm, error) {
	itemCount := max(problem.Items, 1)
	alpha := cmp.Or(min(1, float64(problem.MinCluster)/float64(itemCount)), defaultAlpha)
	err := cmp.Or(
		staged.ReadParams("cliques", problem.Options, staged.Param{Name: "alpha", Value: &alpha, Max: 1}),
		staged.RejectNoise("cliques", problem.Options),
	)
	if err != nil {
		return nil, err
	}
	computeSampleSize := ComputeExclusiveSampleSize
	if problem.MaxMemberships == 2 {
		computeSampleSize = ComputePairSampleSize
	}
	size := computeSampleSize(itemCount, cmp.Or(problem.Clusters, int(math.Ceil(1/max(alpha, 1e-9)))), alpha)
	m := &method{answers: staged.NewAnswerMatrix(problem), options: problem.Options, sampleSize: staged.ChooseSampleSize(problem, size)}
	return staged.NewAlgorithm(m, m.answers, problem.Options), nil
}

type method struct {
	answers    *staged.AnswerMatrix
	options    cluster.Options
	sampleSize int

	stageCount             int
	cover                  []staged.BitSet
	hasFailed, isAmbiguous bool
}

func (m *method) GetNextStage(ctx context.Context) (*staged.Stage, error) {
	var stage *staged.Stage
	switch m.stageCount {
	case 0:
		stage = staged.NewAllPairsStage("asking a sample", staged.ListRange(0, m.sampleSize))
	case 1:
		if err := m.findCover(ctx); err != nil || m.hasFailed {
			return nil, err
		}
		stage = staged.NewBipartiteStage("placing items", staged.ListRange(m.sampleSize, m.answers.CountItems()), staged.ListRange(0, m.sampleSize))
	}
	m.stageCount++
	return stage, nil
}

func (m *method) findCover(ctx context.Context) error {
	g := newGraph(m.answers.BuildGrid(m.sampleSize))
	if cover, ok := g.findExclusiveCover(); ok {
		m.cover = cover
		return nil
	}
	search := pairSearch{graph: g, ctx: ctx}
	if search.extendCover(nil); ctx.Err() != nil {
		return ctx.Err()
	}
	if m.hasFailed = len(search.covers) == 0; !m.hasFailed {
		m.cover, m.isAmbiguous = search.covers[0], !search.canContinue()
	}
	return nil
}

func (m *method) Result(context.Context) (*cluster.Result, error) {
	if m.hasFailed {
		return staged.NewResult(nil, cluster.Misfit, "no cliques cover the sample's yeses as the method assumes: it needs answers with no errors, "+
			"and either a sampled member of each cluster alone or at most two clusters an item; raise --sample, or try --algorithm adaptive"), nil
	}
	memberships, unmatchedCount := m.assignItems()
	if m.stageCount < 3 {
		return &cluster.Result{Memberships: memberships}, nil
	}
	result := m.answers.CheckNoiselessFit(memberships, "no errors and a sample that shows every cluster")
	result.Resolution = staged.ComputeResolution(len(memberships), m.sampleSize)
	// One wrong answer can split a cluster into two with a member of their own each. Only --clusters rules that out.
	minSupport := 2
	if m.options.Clusters > 0 {
		minSupport = 1
	}
	const advice = "give --clusters if you know them, or raise --sample"
	switch {
	case result.Stop != cluster.Met:
	case m.isAmbiguous:
		staged.MarkAmbiguous(result)
	case computeMinSupport(memberships) < minSupport:
		result.Stop, result.Reason = cluster.Misfit, "a cluster lies almost wholly within others, so it may come from a wrong answer; "+
			"give --clusters if you know them, or try --algorithm adaptive"
	case m.options.Clusters > 0 || m.sampleSize == len(memberships):
	case unmatchedCount > 1:
		result.Stop = cluster.Partial
		result.Reason = fmt.Sprintf("%d items match no clique, and may form clusters that the sample missed; %s", unmatchedCount, advice)
	case slices.Min(append(membership.Sizes(memberships), len(memberships))) < result.Resolution:
		result.Stop, result.Reason = cluster.Exhausted, "the sample could have missed clusters as large as some that it found; "+advice
	}
	return result, nil
}

// assignItems returns the memberships, and the number of items outside the sample that have no cluster.
func (m *method) assignItems() (memberships [][]int32, unmatchedCount int) {
	grid := m.answers.BuildGrid(m.sampleSize)
	var clusters [][]int32
	for _, clique := range m.cover {
		var members []int32
		size := clique.Len()
		for position, yes := range grid.Yes {
			if position < m.sampleSize && clique.Has(position) || yes.CountCommon(clique) == size {
				members = append(members, int32(position))
			}
		}
		if len(members) > 1 || m.options.MinMemberships > 0 {
			clusters = append(clusters, members)
		}
	}
	memberships = membership.FromMembers(m.answers.CountItems(), clusters)
	for _, set := range memberships[m.sampleSize:] {
		if set == nil {
			unmatchedCount++
		}
	}
	return memberships, unmatchedCount
}

// computeMinSupport returns the minimum over clusters of the members that distinguish one: those in no other cluster, or, where no item has
// more than two, those outside the two others that it intersects most.
func computeMinSupport(memberships [][]int32) int {
	atMostTwo := !slices.ContainsFunc(memberships, func(set []int32) bool { return len(set) > 2 })
	minSupport := math.MaxInt
	clusters := membership.Members(memberships)
	for cluster, members := range clusters {
		support, intersections := 0, make([]int, len(clusters)+1)
		for _, item := range members {
			if len(memberships[item]) == 1 {
				support++
			}
			for _, other := range memberships[item] {
				intersections[other]++
			}
		}
		if intersections[cluster] = 0; atMostTwo {
			slices.Sort(intersections)
			support = len(members) - intersections[len(intersections)-1] - intersections[len(intersections)-2]
		}
		if len(members) > 1 {
			minSupport = min(minSupport, support)
		}
	}
	return minSupport
}
