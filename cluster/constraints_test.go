// These tests are too slow for the race detector, which covers the parallel passes in parallel_test.go.
//go:build !race

package cluster_test

import (
	"errors"
	"flag"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/simulate"
)

var constraintRunCount = flag.Int("constraint-runs", 150, "runs of the property test of constraints")

func sharesCluster(sets [][]int32, pair answer.Pair) bool {
	return slices.ContainsFunc(sets[pair.A], func(c int32) bool { return slices.Contains(sets[pair.B], c) })
}

// drawConstraints draws constraints that the owner's sets satisfy.
func drawConstraints(r *rand.Rand, owners [][]int32, isDisjoint bool) (c cluster.Constraints) {
	n := len(owners)
	for _, item := range r.Perm(n)[:r.IntN(n/3+1)] {
		label := cluster.Label{Item: int32(item), Keys: owners[item]}
		if len(label.Keys) > 0 && r.IntN(3) == 0 {
			label.Keys, label.IsPartial = label.Keys[:1], true
		}
		c.Labels = append(c.Labels, label)
	}
	for range r.IntN(n) {
		if pair := (answer.Pair{A: r.Int32N(int32(n)), B: r.Int32N(int32(n))}); pair.A != pair.B && sharesCluster(owners, pair) {
			c.Together = append(c.Together, pair)
		} else if pair.A != pair.B && r.IntN(2) == 0 {
			c.Apart = append(c.Apart, pair)
		}
	}
	hasBlock, hasDistinct, ranks := r.IntN(3) == 0, r.IntN(3) == 0, map[int32]int32{}
	for item, set := range owners {
		own := append(slices.Clone(set), int32(1000+item))[0]
		if ranks[own]++; isDisjoint && hasDistinct {
			c.DistinctWithin = append(c.DistinctWithin, ranks[own]-2)
		}
		if isDisjoint && hasBlock {
			c.Block = append(c.Block, own%3)
		}
	}
	return c
}

func checkConstraints(t *testing.T, c cluster.Constraints, run mixedRun) {
	t.Helper()
	sets := run.Memberships
	// A key's cluster must be common to all of its items.
	candidates := map[int32][]int32{}
	for _, label := range c.Labels {
		if own := sets[label.Item]; len(own) < len(label.Keys) || !label.IsPartial && len(own) != len(label.Keys) {
			t.Errorf("%+v has the clusters %v", label, own)
		}
		for _, key := range label.Keys {
			if _, ok := candidates[key]; !ok {
				candidates[key] = slices.Clone(sets[label.Item])
			}
			if candidates[key] = slices.DeleteFunc(candidates[key], func(c int32) bool { return !slices.Contains(sets[label.Item], c) }); len(candidates[key]) == 0 {
				t.Errorf("the items of key %d share no cluster", key)
			}
		}
	}
	for _, first := range c.Labels {
		for _, second := range c.Labels {
			if pair := (answer.Pair{A: 0, B: 1}); !first.IsPartial && !second.IsPartial &&
				sharesCluster([][]int32{first.Keys, second.Keys}, pair) != sharesCluster([][]int32{sets[first.Item], sets[second.Item]}, pair) {
				t.Errorf("%+v and %+v have the clusters %v and %v", first, second, sets[first.Item], sets[second.Item])
			}
		}
	}
	for side, pairs := range [][]answer.Pair{c.Apart, c.Together} {
		for _, pair := range pairs {
			if toIndex(sharesCluster(sets, pair)) != side {
				t.Errorf("%v (together: %d) has the clusters %v and %v", pair, side, sets[pair.A], sets[pair.B])
			}
		}
	}
	isForbidden := func(p answer.Pair) bool {
		return c.Block != nil && c.Block[p.A] != c.Block[p.B] || c.DistinctWithin != nil && c.DistinctWithin[p.A] >= 0 && c.DistinctWithin[p.A] == c.DistinctWithin[p.B]
	}
	for a := range int32(len(sets)) {
		for b := range a {
			if pair := (answer.Pair{A: a, B: b}); isForbidden(pair) && sharesCluster(sets, pair) {
				t.Errorf("the forbidden pair %v shares a cluster", pair)
			}
		}
	}
	if slices.ContainsFunc(run.pairs[len(run.pairs)-min(run.questionCounts[0], len(run.pairs))*toIndex(len(run.sets) == 0):], func(a answer.Answer) bool { return isForbidden(a.Pair) }) {
		t.Error("a forbidden pair was asked")
	}
}

// The owner's sets are partly unrelated to what the labeler says, so the constraints must overrule answers.
func TestEveryResultSatisfiesTheConstraints(t *testing.T) {
	t.Parallel()
	for seed := range uint64(*constraintRunCount) {
		r := rand.New(rand.NewPCG(seed, 21))
		n, isDisjoint := 4+r.IntN(50), r.IntN(3) > 0
		drawSets := func(seed uint64) [][]int32 { return simulate.IID(n, 4, 0.3, seed) }
		if isDisjoint {
			clusterCount := 1 + r.IntN(n/2)
			drawSets = func(seed uint64) [][]int32 {
				return simulate.WithOutliers(simulate.LongTail(n, clusterCount, 1, seed), 0.1, seed)
			}
		}
		p := mixedProblem{}
		p.truth, p.noise = drawSets(seed), simulate.Noise{FalseYes: 0.03 * float64(r.IntN(2)), Misplace: 0.1 * float64(r.IntN(2)), Naming: simulate.Naming(r.IntN(2))}
		p.options = cluster.Options{Seed: seed, SetSize: 8 * r.IntN(2), MaxError: 0.05, Budget: int64(r.IntN(2) * r.IntN(100))}
		if r.IntN(2) == 0 {
			p.features = buildTextFeatures(t, simulate.GenerateTexts(p.truth, simulate.TextOptions{Signal: 0.7}, seed))
		}
		var earlier mixedRun
		labeler := p.buildSetLabeler()
		if r.IntN(2) == 0 {
			earlier = p.resume(t, earlier, labeler)
		}
		owners := drawSets(seed + 1000)
		for item := range owners {
			if r.IntN(4) > 0 {
				owners[item] = p.truth[item]
			}
		}
		p.constraints = drawConstraints(r, owners, isDisjoint)
		if checkConstraints(t, p.constraints, p.resume(t, earlier, labeler)); t.Failed() {
			t.Fatalf("seed %d", seed)
		}
	}
}

func TestLabelsNameClustersAndSaveQuestions(t *testing.T) {
	t.Parallel()
	p := mixedProblem{clusterNames: make([]string, 30)}
	p.truth, p.options = simulate.Uniform(900, 30, 1, 1), cluster.Options{MaxError: 0.02}
	p.features = buildVectorFeatures(t, p.truth, 1.6, 0)
	without := p.solve(t)
	for item := range int32(180) {
		p.constraints.Labels = append(p.constraints.Labels, cluster.Label{Item: item, Keys: p.truth[item]})
	}
	p.constraints.Names = []string{"first"}
	run := p.solve(t)
	if 4*run.questionCounts[0] > 3*without.questionCounts[0] || len(run.wrongItems) > 27 {
		t.Errorf("%d questions with labels and %d without, %d wrong", run.questionCounts[0], without.questionCounts[0], len(run.wrongItems))
	}
	if item := slices.IndexFunc(p.truth, func(set []int32) bool { return set[0] == 0 }); run.Names[run.Memberships[item][0]] != "first" {
		t.Errorf("the names are %q", run.Names)
	}
}

func TestLinkageCostsLessThanDeduplication(t *testing.T) {
	t.Parallel()
	p, ranks := mixedProblem{}, map[int32]int32{}
	p.truth, p.noise, p.options = buildDuplicates(300, 0, 1), simulate.Flip(0.03), cluster.Options{MaxError: 0.02}
	p.features = buildVectorFeatures(t, p.truth, 1, 0)
	without := p.solve(t)
	for _, set := range p.truth {
		p.constraints.DistinctWithin = append(p.constraints.DistinctWithin, ranks[set[0]])
		ranks[set[0]]++
	}
	run := p.solve(t)
	if checkConstraints(t, p.constraints, run); run.questionCounts[0] >= without.questionCounts[0] || len(run.wrongItems) > 24 {
		t.Errorf("%d questions with the constraint and %d without, %d wrong", run.questionCounts[0], without.questionCounts[0], len(run.wrongItems))
	}
}

func TestAReviewerSettlesWhatTheFirstLabelerCannot(t *testing.T) {
	t.Parallel()
	for _, setSize := range []int{2, 8} {
		p := mixedProblem{}
		p.truth, p.noise = simulate.Uniform(200, 4, 1, 1), simulate.Noise{FalseYes: 0.15, FalseNo: 0.15, Misplace: 0.02}
		p.options = cluster.Options{MaxError: 0.01, SetSize: setSize, Budget: map[int]int64{2: 1000, 8: 20}[setSize]}
		labeler := p.buildSetLabeler()
		first := p.resume(t, mixedRun{}, labeler)
		p.options.HasReviewer, p.options.ReviewBudget = true, p.options.Budget/5+10
		run := p.resume(t, first, labeler)
		if run.questionCounts[0] > 0 || int64(run.questionCounts[1]) > p.options.ReviewBudget || 2*len(run.wrongItems) >= len(first.wrongItems) || run.Labelers[1].FalseYes > 0.02 {
			t.Errorf("%d wrong before, and %d after %v questions, with the noise %+v", len(first.wrongItems), len(run.wrongItems), run.questionCounts, run.Labelers)
		}
	}
}

func TestConstraintsOnUnknownItemsAreRefused(t *testing.T) {
	for _, c := range []cluster.Constraints{{Labels: []cluster.Label{{Item: 3}}}, {Apart: []answer.Pair{{A: 0, B: -1}}}, {Block: []int32{1}}} {
		_, err := cluster.NewSolver(cluster.Problem{Items: 3, Constraints: c}).Result(t.Context())
		if _, ok := errors.AsType[*cluster.ConfigError](err); !ok {
			t.Errorf("%+v: %v", c, err)
		}
	}
}
