// These tests are too slow for the race detector, which covers the parallel passes in parallel_test.go.
//go:build !race

package cluster_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/simulate"
)

func TestSetsRecoverEveryKindOfProblem(t *testing.T) {
	t.Parallel()
	disjoint, overlapping, noisy := simulate.Uniform(400, 10, 1, 1), simulate.Uniform(400, 8, 2, 1), simulate.Noise{Misplace: 0.05}
	unnamed := simulate.Noise{Misplace: 0.03, Naming: simulate.NoNames}
	for name, c := range map[string]struct {
		truth    [][]int32
		noise    simulate.Noise
		maxError float64
		maxShown float64
	}{
		"exact":                 {disjoint, simulate.Noise{}, 0, 2},
		"exact, overlapping":    {overlapping, simulate.Noise{}, 0, 2},
		"noisy":                 {disjoint, noisy, 0.02, 2.6},
		"noisy, overlapping":    {overlapping, noisy, 0.02, 2.2},
		"very noisy, few":       {simulate.Uniform(300, 3, 1, 1), simulate.Noise{Misplace: 0.15}, 0.05, 3},
		"some in none":          {simulate.IID(400, 6, 0.25, 1), noisy, 0.02, 6},
		"long tail":             {simulate.LongTail(200, 40, 1.2, 1), simulate.Noise{}, 0.02, 5},
		"unsure":                {disjoint, simulate.Noise{Unsure: 0.1}, 0.02, 2.2},
		"true names":            {overlapping, simulate.Noise{Misplace: 0.05, Naming: simulate.TrueNames}, 0.02, 2.2},
		"no names":              {disjoint, unnamed, 0.02, 5},
		"no names, overlapping": {overlapping, unnamed, 0.02, 6},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := mixedProblem{clusterNames: []string{"a", "b", "c", "d", "e", "f", "g", "h"}}
			p.truth, p.noise, p.options = c.truth, c.noise, cluster.Options{SetSize: 12, MaxError: c.maxError, Budget: 400}
			run := p.solve(t)
			if float64(len(run.wrongItems)) > 2*c.maxError*float64(len(c.truth)) || run.Stop != cluster.Met || run.shownPerItem > c.maxShown {
				t.Errorf("%d wrong at %.1f shown an item (expected at most %.1f): %s", len(run.wrongItems), run.shownPerItem, c.maxShown, run.Reason)
			}
			if isNamed := len(run.Names) > 0 && !slices.Contains(run.Names, ""); isNamed != (c.noise.Naming != simulate.NoNames) {
				t.Errorf("the names are %q", run.Names)
			}
		})
	}
}

func TestSetsAreCalibrated(t *testing.T) {
	t.Parallel()
	var wrongCount, expectedCount, misplaced float64
	for seed := range uint64(12) {
		p := mixedProblem{}
		p.truth, p.noise = simulate.Uniform(300, 8, 1+int(seed%2), seed), simulate.Noise{Misplace: 0.08}
		p.options = cluster.Options{SetSize: 10, MaxError: 0.03, Seed: seed}
		if seed%3 == 0 {
			p.features = buildVectorFeatures(t, p.truth, 1.5, 0)
		}
		run := p.solve(t)
		wrongCount, expectedCount = wrongCount+float64(len(run.wrongItems)), expectedCount+run.ExpectedWrong
		misplaced += run.Noise.Misplaced * float64(1-seed%2) / 6
	}
	if wrongCount > 1.6*expectedCount || misplaced < 0.05 || misplaced > 0.12 {
		t.Errorf("%g wrong, %.1f expected, with %.3f misplaced", wrongCount, expectedCount, misplaced)
	}
}

func TestSetsResumeFromAnyPrefixAndAfterPairs(t *testing.T) {
	t.Parallel()
	for _, truth := range [][][]int32{simulate.Uniform(200, 6, 1, 1), simulate.Uniform(200, 6, 2, 1)} {
		p := mixedProblem{}
		p.truth, p.options = truth, cluster.Options{Budget: 700}
		pairs := p.solve(t).pairs
		p.options = cluster.Options{SetSize: 10}
		labeler := p.buildSetLabeler()
		first := p.resume(t, mixedRun{}, labeler)
		for _, earlier := range []mixedRun{{sets: first.sets[:1]}, {sets: first.sets[:len(first.sets)/2]}, first, {pairs: pairs}} {
			run := p.resume(t, earlier, labeler)
			if len(run.wrongItems) > 0 || run.Stop != cluster.Met || len(run.sets) > 3*len(first.sets)/2 && earlier.pairs == nil {
				t.Errorf("from %d sets and %d pairs: %d wrong after %d sets, against %d: %s", len(earlier.sets), len(earlier.pairs), len(run.wrongItems), len(run.sets), len(first.sets), run.Reason)
			}
		}
	}
}

func TestTwoNamesForOneClusterAreMerged(t *testing.T) {
	t.Parallel()
	p := mixedProblem{clusterNames: []string{"refunds", "login"}}
	p.truth, p.noise, p.options = simulate.Planted([]int{30, 30}, 1), simulate.Noise{}, cluster.Options{SetSize: 6}
	labeler, members := p.buildSetLabeler(), membership.Members(p.truth)
	var earlier mixedRun
	for index := range 4 {
		earlier.sets = append(earlier.sets, labeler.Answer(answer.Set{Items: members[index%2][5*index : 5*index+5]}, 0))
	}
	if run := p.resume(t, earlier, labeler); len(run.wrongItems) > 0 || len(run.Names) != 2 {
		t.Errorf("%d wrong, with the names %q", len(run.wrongItems), run.Names)
	}
}

func TestAPersonGetsSuggestionsAndPairsOfDuplicates(t *testing.T) {
	t.Parallel()
	p := mixedProblem{}
	p.truth, p.options = simulate.Uniform(200, 6, 1, 1), cluster.Options{SetSize: 8, Presorted: true, MaxError: 0.02, InFlight: 2}
	p.features = buildVectorFeatures(t, p.truth, 1.5, 0)
	var shownCount, suggestedCount int
	run := p.solve(t)
	for _, a := range run.sets {
		if shownCount += len(a.Items); len(a.Examples) != len(a.Names) {
			t.Fatalf("%d examples for %d names", len(a.Examples), len(a.Names))
		}
		for _, group := range a.Suggestion {
			suggestedCount += len(group.Items)
		}
	}
	if 3*suggestedCount < shownCount || suggestedCount == shownCount || len(run.wrongItems) > 8 {
		t.Errorf("%d of %d items were suggested, and %d are wrong", suggestedCount, shownCount, len(run.wrongItems))
	}
	p.truth = buildDuplicates(100, 600, 1)
	p.features = buildVectorFeatures(t, p.truth, 0.5, 0)
	if run = p.solve(t); len(run.pairs) < len(run.sets) || len(run.wrongItems) > 32 {
		t.Errorf("%d pairs and %d sets, with %d wrong", len(run.pairs), len(run.sets), len(run.wrongItems))
	}
}

func TestSetsShrinkWhereLargeOnesFail(t *testing.T) {
	t.Parallel()
	truth := simulate.Uniform(600, 6, 1, 1)
	labeler, random := simulate.NewSetLabeler(simulate.Labeler{Truth: truth}, nil), rand.New(rand.NewPCG(1, 1))
	var sizes []int
	_, err := cluster.SolveSets(t.Context(), cluster.Problem{Items: len(truth), SetSize: 20, MaxError: 0.02}, func(set answer.Set) []answer.Group {
		sizes = append(sizes, len(set.Items))
		groups := labeler.Answer(set, 0).Groups
		for index := range groups {
			groups[index].Items = slices.DeleteFunc(groups[index].Items, func(int32) bool { return len(set.Items) > 10 && random.Float64() < 0.35 })
		}
		return groups
	})
	if err != nil || slices.Max(sizes[len(sizes)/2:]) > 10 {
		t.Errorf("%v, with the sizes %v", err, sizes)
	}
}

func TestFitsManyNoisySetsWithoutNames(t *testing.T) {
	t.Parallel()
	truth, random := simulate.Uniform(150, 5, 1, 1), rand.New(rand.NewPCG(1, 1))
	labeler := simulate.NewSetLabeler(simulate.Labeler{Truth: truth, Noise: simulate.Noise{Misplace: 0.25, Naming: simulate.NoNames}}, nil)
	solver := cluster.NewSolver(cluster.Problem{Items: len(truth)})
	for range 800 {
		var set answer.Set
		for _, item := range random.Perm(len(truth))[:5] {
			set.Items = append(set.Items, int32(item))
		}
		solver.ObserveSets([]answer.SetAnswer{labeler.Answer(set, 0)})
	}
	result, err := solver.Result(t.Context())
	if err != nil || len(membership.Wrong(truth, result.Memberships)) > 3 {
		t.Errorf("%v, with %d wrong", err, len(membership.Wrong(truth, result.Memberships)))
	}
}
