package plan

import (
	"math"

	"github.com/akin/akin/cluster/published"
	"github.com/akin/akin/cluster/published/cliques"
	"github.com/akin/akin/cluster/published/direct"
	"github.com/akin/akin/cluster/published/disjoint"
	"github.com/akin/akin/cluster/published/triangles"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/combinatorics"
)

// sufficient lists the theorems of Huleihel et al. whose assumptions the problem meets.
func (p problem) sufficient() []*solverv1.PlanEstimate {
	const epsilon = published.DefaultEpsilon
	n, k := p.items, p.clusters
	var estimates []*solverv1.PlanEstimate
	// Each method asks all pairs of its sample, and the other items against at most so many of it.
	add := func(algorithm, source string, sample float64, partners int) {
		sample = math.Ceil(sample)
		m := int(min(sample, float64(n)))
		estimates = append(estimates, &solverv1.PlanEstimate{
			Algorithm: algorithm, Source: source, Sample: sample, Rounds: int32(1 + min(1, n-m)),
			Questions: float64(combinatorics.CountPairs(m)) + float64(min(partners, m))*float64(n-m),
		})
	}
	clean := p.noise.YesProbability(0) == 0 && p.noise.YesProbability(1) == 1
	if clean && p.perItem == 1 {
		add("disjoint", "Proposition 1", disjoint.ComputeSampleSize(n, k, float64(n)/float64(k), epsilon), k)
	}
	separable := p.perItem > 0 && !math.IsInf(triangles.ComputeUniformSampleSize(n, k, p.perItem, p.noise, epsilon), 1)
	switch {
	case p.noise.Counts && p.perItem > 0:
		add("direct", "Theorem 1, eq. 9", direct.ComputeUniformSampleSize(n, k, p.perItem, epsilon), k)
	case p.noise.Counts:
		add("direct", "Theorem 1, eq. 8", direct.ComputeIIDSampleSize(n, k, p.p, epsilon), k)
	case separable && p.noise.Sigma > 0:
		add("triangles-dithered", "Theorem 6, eq. 94", triangles.ComputeUniformSampleSize(n, k, p.perItem, p.noise, epsilon), n)
	case separable:
		add("triangles", "Theorem 2, eq. 53", triangles.ComputeUniformSampleSize(n, k, p.perItem, p.noise, epsilon), n)
		add("triangles-blind", "Theorem 4, eq. 90", triangles.ComputeBlindSampleSize(n, k, p.perItem, p.noise, epsilon), n)
	case p.perItem == 0 && p.noise.Sigma == 0:
		add("triangles-iid", "Theorem 3, eq. 80", triangles.ComputeIIDSampleSize(n, k, p.p, p.noise, epsilon), n)
	}
	switch {
	case !clean || p.noise.Counts:
	case p.perItem == 0:
		add("cliques", "Theorem 5", cliques.ComputeExclusiveSampleSize(n, k, p.p*math.Pow(1-p.p, float64(k-1))), n)
	case p.perItem == 1:
		add("cliques", "Theorem 5", cliques.ComputeExclusiveSampleSize(n, k, 1/float64(k)), n)
	case p.perItem == 2 && k > 4:
		add("cliques", "Theorem 9", cliques.ComputePairSampleSize(n, k, float64(k-3)/combinatorics.Binomial(k, 2)), n)
	}
	return estimates
}
