// Package plan estimates the questions that a problem takes, before any is asked.
package plan

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/combinatorics"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/simulate"
)

const (
	mostItems       = 5_000_000
	mostMemberships = 64
)

// problem is a checked request. If clusters is not 0, exactly one of perItem and p is set.
type problem struct {
	items, clusters, perItem int
	p                        float64
	noise                    simulate.Noise
	isNoiseKnown             bool
	// miss is the allowed probability of a result that is not exact.
	miss     float64
	maxError float64
	setSize  int
	// hasFeatures is nil if it is not known.
	hasFeatures *bool
	seed        uint64
}

// Plan answers a request. It simulates the given algorithm, unless the request says not to.
func Plan(ctx context.Context, request *solverv1.PlanRequest, adaptive cluster.Factory) (*solverv1.PlanResponse, error) {
	p, err := read(request)
	if err != nil {
		return nil, err
	}
	plan := &solverv1.PlanResponse{AllPairs: &solverv1.PlanEstimate{Source: "n(n-1)/2", Questions: float64(combinatorics.CountPairs(p.items)), Rounds: 1}}
	if p.clusters > 0 {
		plan.Sufficient, plan.Lower, plan.Floor = p.sufficient(), []*solverv1.PlanEstimate{p.lowerBound()}, p.floor()
		if slices.ContainsFunc(plan.Sufficient, func(e *solverv1.PlanEstimate) bool { return e.Sample > float64(p.items) }) {
			plan.Notes = append(plan.Notes, "Where a theorem's sample exceeds the items, its method asks all pairs and has no guarantee.")
		}
		if !p.noise.Counts {
			plan.Notes = append(plan.Notes, "The published lower bound assumes pairs drawn at random, so a solver that chooses its pairs can beat it.")
		}
	}
	if !request.GetSkipSimulation() {
		if err := p.addSimulations(ctx, plan, adaptive); err != nil {
			return nil, err
		}
	}
	estimates := slices.Concat(plan.Sufficient, plan.Lower, []*solverv1.PlanEstimate{plan.AllPairs, plan.Floor, plan.Adaptive})
	for _, r := range plan.Ranges {
		estimates = append(estimates, r.Low, r.High)
	}
	for _, e := range estimates {
		if e != nil {
			e.Questions, e.ItemsShown = math.Ceil(e.Questions), math.Ceil(e.ItemsShown)
			e.Cost = e.Questions * request.GetPrice()
		}
	}
	return plan, nil
}

func read(r *solverv1.PlanRequest) (problem, error) {
	p := problem{
		items: int(r.GetItems()), clusters: int(r.GetClusters()), perItem: int(r.GetMemberships()), p: r.GetP(),
		miss: 1 - cmp.Or(r.GetConfidence(), 0.95), seed: r.GetSeed(),
		maxError: r.GetMaxError(), setSize: max(int(r.GetSetSize()), 2), hasFeatures: r.HasFeatures,
	}
	if r.GetYesSame() != 0 || r.GetYesDifferent() != 0 {
		p.noise = simulate.YesRates(r.GetYesSame(), r.GetYesDifferent())
	}
	// The error rate on pairs stands for that on the items of a set.
	p.noise.Misplace = (p.noise.FalseNo + p.noise.FalseYes) / 2
	p.isNoiseKnown = r.GetYesSame() != 0 || r.GetSigma() != 0 || r.GetCounts()
	p.noise.Counts, p.noise.Sigma = r.GetCounts(), r.GetSigma()
	if err := p.noise.Validate(); err != nil {
		return p, rpc.Invalid("the noise is not valid: %v", err)
	}
	switch {
	case p.items < 2 || p.items > mostItems:
		return p, rpc.Invalid("a plan needs from 2 to %d items, not %d", mostItems, p.items)
	case p.noise.YesProbability(1)-p.noise.YesProbability(0) < 1e-4:
		return p, rpc.Invalid("such answers tell nothing: a yes must be likelier for a pair that shares a cluster")
	case !(p.miss > 0 && p.miss < 1):
		return p, rpc.Invalid("the confidence must lie between 0 and 1, not %g", r.GetConfidence())
	case !(p.maxError >= 0 && p.maxError < 1):
		return p, rpc.Invalid("the maximum error must lie between 0 and 1, not %g", p.maxError)
	case r.GetSetSize() < 0 || r.GetSetSize() == 1 || p.setSize > answer.MaxSetSize:
		return p, rpc.Invalid("the set size must be from 2 to %d, not %d", answer.MaxSetSize, r.GetSetSize())
	case !(r.GetPrice() >= 0) || math.IsInf(r.GetPrice(), 1):
		return p, rpc.Invalid("the price must be a number from 0, not %g", r.GetPrice())
	case p.clusters == 0 && (p.perItem != 0 || p.p != 0):
		return p, rpc.Invalid("a plan with memberships or p needs the number of clusters")
	case p.clusters == 0:
	case (p.perItem == 0) == (p.p == 0):
		return p, rpc.Invalid("a plan needs either the memberships of an item or the probability p of each")
	case p.perItem == 1 && p.clusters > p.items:
		return p, rpc.Invalid("%d items cannot fill a partition of %d clusters", p.items, p.clusters)
	case p.clusters < 2 || p.perItem != 1 && p.clusters > cluster.MaxOverlappingClusters:
		return p, rpc.Invalid("a plan needs at least 2 clusters, and at most %d if they overlap, not %d", cluster.MaxOverlappingClusters, p.clusters)
	case p.perItem < 0 || p.perItem >= p.clusters || p.perItem > mostMemberships:
		return p, rpc.Invalid("an item's memberships must be fewer than the clusters and from 1 to %d, not %d", mostMemberships, p.perItem)
	case !(p.p >= 0 && p.p < 1):
		return p, rpc.Invalid("p must lie between 0 and 1, not %g", p.p)
	}
	return p, nil
}
