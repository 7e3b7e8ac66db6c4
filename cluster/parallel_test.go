package cluster_test

import (
	"runtime"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/internal/simulate"
)

func TestSameQuestionsOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	longTail := simulate.LongTail(120, 20, 1, 6)
	for _, p := range []testProblem{
		{truth: simulate.Uniform(120, 5, 2, 6), noise: simulate.Flip(0.02)},
		{truth: simulate.Planted([]int{60, 30, 20, 5, 1}, 6), noise: simulate.Flip(0.05), options: asPartition},
		{truth: longTail, noise: simulate.Flip(0.05), features: buildVectorFeatures(t, longTail, 1, 0), options: cluster.Options{MaxError: 0.02}},
	} {
		runtime.GOMAXPROCS(1)
		one := p.solve(t)
		runtime.GOMAXPROCS(5)
		five := p.solve(t)
		if !slices.Equal(one.answers, five.answers) || !cmp.Equal(one.Result, five.Result) {
			t.Errorf("%d questions on one core, %d on five", one.Questions, five.Questions)
		}
	}
}

func TestSameSetsOnAnyNumberOfCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	for _, truth := range [][][]int32{simulate.Uniform(150, 6, 2, 6), simulate.LongTail(200, 20, 1, 6)} {
		p := mixedProblem{}
		p.truth, p.noise, p.features = truth, simulate.Noise{Misplace: 0.05}, buildVectorFeatures(t, truth, 1.5, 0)
		p.options = cluster.Options{SetSize: 10, MaxError: 0.02, HasReviewer: true, ReviewBudget: 5}
		p.constraints.Labels = []cluster.Label{{Item: 0, Keys: truth[0]}, {Item: 1, Keys: truth[1], IsPartial: true}}
		runtime.GOMAXPROCS(1)
		one := p.solve(t)
		runtime.GOMAXPROCS(5)
		if five := p.solve(t); !cmp.Equal(one.sets, five.sets) || !cmp.Equal(one.Result, five.Result) {
			t.Errorf("%d sets on one core, %d on five", len(one.sets), len(five.sets))
		}
	}
}
