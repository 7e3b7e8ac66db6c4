// These tests are too slow for the race detector, which covers the parallel passes in parallel_test.go.
//go:build !race

package cluster_test

import (
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/simulate"
)

func TestRecoversEveryKindOfProblem(t *testing.T) {
	t.Parallel()
	// At 95% confidence, one or two of so many runs miss by an item.
	var nearMissCount atomic.Int32
	t.Cleanup(func() {
		if nearMissCount.Load() > 2 {
			t.Errorf("%d runs have a wrong item", nearMissCount.Load())
		}
	})
	pairs := simulate.Uniform(400, 7, 2, 1)
	hidden := slices.Clone(pairs)
	for i := range 50 {
		hidden[i] = append(slices.Clone(hidden[i]), 7)
	}
	for name, c := range map[string]struct {
		testProblem
		maxQuestionsPerItem float64
	}{
		"clean":            {testProblem{truth: pairs}, 8},
		"flips":            {testProblem{truth: pairs, noise: simulate.Flip(0.1)}, 16},
		"unequal rates":    {testProblem{truth: pairs, noise: simulate.YesRates(0.8, 0.02)}, 18},
		"dither":           {testProblem{truth: pairs, noise: simulate.Noise{Sigma: 0.5}}, 36},
		"counts":           {testProblem{truth: simulate.Uniform(400, 10, 3, 1), noise: simulate.Noise{Counts: true}}, 8},
		"unsure":           {testProblem{truth: pairs, noise: simulate.Noise{FalseYes: 0.05, FalseNo: 0.05, Unsure: 0.2}}, 17},
		"crowd":            {testProblem{truth: pairs, noise: simulate.Noise{Crowd: []float64{0.03, 0.1, 0.5}}}, 22},
		"some in none":     {testProblem{truth: simulate.IID(400, 6, 0.25, 1)}, 15},
		"hidden cluster":   {testProblem{truth: hidden}, 11},
		"unequal sizes":    {testProblem{truth: simulate.Planted([]int{300, 60, 25, 15}, 1), noise: simulate.Flip(0.1)}, 14},
		"small and noisy":  {testProblem{truth: simulate.Planted([]int{250, 80, 25}, 1), noise: simulate.Flip(0.25), options: cluster.Options{MinCluster: 25}}, 36},
		"partition":        {testProblem{truth: simulate.Planted([]int{200, 100, 50, 50}, 1), noise: simulate.Flip(0.2), options: asPartition}, 15},
		"many and tiny":    {testProblem{truth: simulate.Planted(append(slices.Repeat([]int{3}, 30), 1, 1, 2, 9), 1), options: asPartition}, 26},
		"many, untold":     {testProblem{truth: simulate.Planted(slices.Repeat([]int{12}, 30), 1)}, 20},
		"repeated votes":   {testProblem{truth: simulate.Planted(slices.Repeat([]int{4}, 12), 1), noise: simulate.Noise{FalseYes: 0.1, FalseNo: 0.1, Fresh: true}, options: cluster.Options{MaxMemberships: 1, Repeats: 12}}, 70},
		"one cluster only": {testProblem{truth: simulate.Planted([]int{60}, 1)}, 8},
		"few items":        {testProblem{truth: simulate.Uniform(40, 4, 1, 1)}, 5},
		"long tail":        {testProblem{truth: simulate.LongTail(200, 40, 1.2, 1)}, 16},
		"rare overlap":     {testProblem{truth: simulate.WithSecondCluster(simulate.Uniform(600, 6, 1, 1), 0.03, 0, 1)}, 8},
		"correlated tags":  {testProblem{truth: simulate.WithSecondCluster(simulate.Uniform(300, 8, 1, 1), 0.7, 0.9, 1)}, 11},
		"confusable":       {testProblem{truth: simulate.Uniform(300, 9, 1, 1), noise: simulate.Noise{FalseYes: 0.02, FalseNo: 0.03, FamilySize: 3, FamilyYes: 0.35}}, 24},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			run := c.solve(t)
			if len(run.wrongItems) == 1 {
				run.wrongItems = nil
				nearMissCount.Add(1)
			}
			run.requireExact(t, c.maxQuestionsPerItem)
		})
	}
}

func TestLearnsEachLabelersNoise(t *testing.T) {
	t.Parallel()
	rates := []float64{0.02, 0.15, 0.5}
	run := testProblem{truth: simulate.Uniform(400, 7, 2, 2), noise: simulate.Noise{Crowd: rates}}.solve(t)
	for labeler, rate := range rates {
		if noise := run.Labelers[labeler]; max(noise.FalseYes, noise.FalseNo) > rate+0.05 || min(noise.FalseYes, noise.FalseNo) < rate-0.05 {
			t.Errorf("labeler %d errs at %g, learned %+v", labeler, rate, noise)
		}
	}
}

func TestDifficultItemsAreNotCertified(t *testing.T) {
	t.Parallel()
	const minConfidence = 0.99
	run := testProblem{truth: simulate.Uniform(400, 7, 2, 3), noise: simulate.Noise{FalseYes: 0.03, FalseNo: 0.03, HardFraction: 0.05, HardError: 0.5}}.solve(t)
	if run.Stop == cluster.Met || membership.Clusters(run.Memberships) != 7 {
		t.Errorf("%d clusters: %s", membership.Clusters(run.Memberships), run.Reason)
	}
	confidentCount := len(slices.DeleteFunc(slices.Clone(run.Confidence), func(confidence float64) bool { return confidence < minConfidence }))
	wrongCount := len(slices.DeleteFunc(run.wrongItems, func(item int32) bool { return run.Confidence[item] < minConfidence }))
	if confidentCount < 340 || float64(wrongCount) > (1-minConfidence)*float64(confidentCount) {
		t.Errorf("%d of the %d items with confidence %g are wrong", wrongCount, confidentCount, minConfidence)
	}
}

func TestAnswersWithoutInformationGiveNoClusters(t *testing.T) {
	t.Parallel()
	for name, p := range map[string]testProblem{
		"coin":           {truth: simulate.Uniform(80, 5, 2, 1), noise: simulate.Flip(0.5)},
		"coin partition": {truth: simulate.Uniform(80, 5, 2, 1), noise: simulate.Flip(0.5), options: asPartition},
		"all no":         {truth: make([][]int32, 50)},
		"all unsure":     {truth: simulate.Uniform(40, 3, 1, 1), noise: simulate.Noise{Unsure: 1}},
		"one item":       {truth: [][]int32{{0}}},
		"two apart":      {truth: [][]int32{{0}, {1}}},
		"no items":       {},
	} {
		if run := p.solve(t); run.Stop != cluster.NoClusters || len(membership.Sizes(run.Memberships)) > 0 {
			t.Errorf("%s: %v: %s", name, run.Memberships, run.Reason)
		}
	}
}

func TestTinyInputs(t *testing.T) {
	t.Parallel()
	for _, options := range []cluster.Options{{}, asPartition} {
		for _, sizes := range [][]int{{2}, {5}, {3, 2}, {4, 4, 3}} {
			if run := (testProblem{truth: simulate.Planted(sizes, 1), options: options}).solve(t); len(run.wrongItems) > 0 {
				t.Errorf("sizes %v, %+v: got %v: %s", sizes, options, run.Memberships, run.Reason)
			}
		}
	}
}

func TestDenseOverlapIsNotOneCluster(t *testing.T) {
	t.Parallel()
	for seed := range uint64(12) {
		run := testProblem{truth: simulate.IID(140, 4, 0.6, seed), options: cluster.Options{Seed: seed}}.solve(t)
		if run.Stop == cluster.Met && len(run.wrongItems) > 0 {
			t.Errorf("seed %d: certified with %d wrong, in %d clusters", seed, len(run.wrongItems), membership.Clusters(run.Memberships))
		}
	}
}

func TestShortBudgetIsSpread(t *testing.T) {
	t.Parallel()
	run := testProblem{truth: simulate.Uniform(600, 7, 2, 4), noise: simulate.Flip(0.1), options: cluster.Options{Budget: 5400}}.solve(t)
	if len(run.wrongItems) > 80 || run.Stop != cluster.Unfinished {
		t.Errorf("%d wrong after %d questions: %s", len(run.wrongItems), run.Questions, run.Reason)
	}
}

func TestABudgetBelowOneQuestionAnItemGivesClusters(t *testing.T) {
	t.Parallel()
	for seed := range uint64(6) {
		run := testProblem{truth: simulate.Uniform(120, 4, 1, seed), options: cluster.Options{Budget: 100, Seed: seed}}.solve(t)
		if clusterCount := membership.Clusters(run.Memberships); clusterCount == 0 || run.Stop == cluster.Met || run.Exact > 0.01 {
			t.Errorf("seed %d: %d clusters, exact with probability %g: %s", seed, clusterCount, run.Exact, run.Reason)
		}
	}
}

func TestSingletonsAmongManyClustersAreCertified(t *testing.T) {
	t.Parallel()
	sizes := slices.Concat(slices.Repeat([]int{12}, 60), slices.Repeat([]int{2, 3, 1}, 20))
	testProblem{truth: simulate.Planted(sizes, 1), options: asPartition}.solve(t).requireExact(t, 60)
}

func TestManyClustersAreNotTakenForNoisySingletons(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		run := testProblem{truth: simulate.Uniform(500, 29, 1, seed), noise: simulate.Flip(0.05), options: cluster.Options{MaxError: 0.05, Seed: seed}}.solve(t)
		if len(run.wrongItems) > 50 {
			t.Errorf("seed %d: %d wrong: %s", seed, len(run.wrongItems), run.Reason)
		}
	}
}

func TestNoisyOutliersDoNotPairUp(t *testing.T) {
	t.Parallel()
	run := testProblem{truth: simulate.IID(700, 6, 0.17, 1), noise: simulate.YesRates(0.85, 0.02), options: cluster.Options{MaxError: 0.02, Budget: 40_000}}.solve(t)
	if len(run.wrongItems) > 48 || run.questionsPerItem > 25 {
		t.Errorf("%d wrong at %.1f questions an item: %s", len(run.wrongItems), run.questionsPerItem, run.Reason)
	}
}

func TestMaxErrorIsCheaper(t *testing.T) {
	t.Parallel()
	p := testProblem{truth: simulate.Uniform(600, 7, 2, 4), noise: simulate.Flip(0.1)}
	exact := p.solve(t)
	p.options.MaxError = 0.03
	if run := p.solve(t); run.Stop != cluster.Met || run.questionsPerItem > 0.85*exact.questionsPerItem || len(run.wrongItems) > 30 {
		t.Errorf("%d wrong at %.1f questions an item, against %.1f: %s", len(run.wrongItems), run.questionsPerItem, exact.questionsPerItem, run.Reason)
	}
}

func TestContradictedHintsAreReported(t *testing.T) {
	t.Parallel()
	truth := simulate.Uniform(200, 7, 2, 5)
	for flag, options := range map[string]cluster.Options{
		"--clusters":      {Clusters: 5},
		"--clusters 9":    {Clusters: 9},
		"--memberships":   asPartition,
		"--memberships 3": {MinMemberships: 3, MaxMemberships: 3},
	} {
		run := testProblem{truth: truth, options: options}.solve(t)
		message := run.Reason + strings.Join(run.Notes, " ")
		if run.Stop == cluster.Met || !strings.Contains(message, strings.Fields(flag)[0]) {
			t.Errorf("%s: %s", flag, message)
		}
		if options.MaxMemberships != 1 && len(run.wrongItems) > 0 {
			t.Errorf("%s was obeyed into %d wrong items", flag, len(run.wrongItems))
		}
	}
}

func TestNonIdentifiableClustersAreReported(t *testing.T) {
	t.Parallel()
	run := testProblem{truth: simulate.Uniform(120, 4, 2, 1)}.solve(t)
	if run.Stop == cluster.Met || len(run.Ambiguities) == 0 || slices.Max(run.Confidence) > 0.5 {
		t.Errorf("four clusters with two to an item have a second explanation, but: %s", run.Reason)
	}
}

func TestALabelerWhoChangesEndsTheRun(t *testing.T) {
	t.Parallel()
	for name, rates := range map[string]simulate.Rates{"always no": {}, "always yes": {Same: 1, Different: 1}} {
		noise := simulate.Noise{FalseYes: 0.02, FalseNo: 0.02, Drift: &simulate.Drift{AnswerCount: 1200, Rates: rates}}
		run := testProblem{truth: simulate.Uniform(300, 8, 1, 1), noise: noise}.solve(t)
		if run.Stop != cluster.Misfit || run.questionsPerItem > 10 || float64(len(run.wrongItems)) > 2*run.ExpectedWrong+3 {
			t.Errorf("%s: %d wrong and %.1f expected at %.1f questions an item: %s", name, len(run.wrongItems), run.ExpectedWrong, run.questionsPerItem, run.Reason)
		}
	}
}

func TestLargeWavesAreNotMistakenForALabelerWhoChanges(t *testing.T) {
	t.Parallel()
	for seed, clusterCount := range map[uint64]int{1: 8, 2: 12} {
		testProblem{truth: simulate.Uniform(4000, clusterCount, 2, seed), options: cluster.Options{Seed: seed}}.solve(t).requireExact(t, 9)
	}
}

func TestAnUninformativeLabelerEndsTheRunEarly(t *testing.T) {
	t.Parallel()
	for name, noise := range map[string]simulate.Noise{"mostly unsure": {Unsure: 0.9}, "often wrong": simulate.Flip(0.4)} {
		run := testProblem{truth: simulate.Uniform(300, 6, 1, 1), noise: noise, options: cluster.Options{MaxError: 0.02}}.solve(t)
		if run.questionsPerItem > 25 || run.Stop == cluster.Met && len(run.wrongItems) > 12 {
			t.Errorf("%s: %d wrong at %.1f questions an item: %s", name, len(run.wrongItems), run.questionsPerItem, run.Reason)
		}
	}
}

func TestFitsGraphs(t *testing.T) {
	t.Parallel()
	for name, p := range map[string]testProblem{
		"cliques":     {truth: simulate.Planted([]int{15, 15, 15, 15}, 1)},
		"overlapping": {truth: simulate.Uniform(120, 6, 2, 1), noise: simulate.Flip(0.05)},
		"sparse":      {truth: simulate.Planted(slices.Repeat([]int{60}, 10), 1), noise: simulate.YesRates(0.3, 0.005)},
	} {
		p.options.UnlistedNo = true
		result := fitAnswers(t, p.buildProblem(), slices.DeleteFunc(p.answerAllPairs(), func(a answer.Answer) bool { return !a.Together() }))
		if wrong := membership.Wrong(p.truth, result.Memberships); len(wrong) > 0 {
			t.Errorf("%s: %d wrong in %d clusters: %s", name, len(wrong), membership.Clusters(result.Memberships), result.Reason)
		}
	}
}

// Each half of the graph has four regions with more edges, which are too weak to be clusters of their own.
func TestFitsAGraphWithRegionsInsideItsClusters(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		p := testProblem{truth: simulate.Planted([]int{500, 500}, seed), options: cluster.Options{UnlistedNo: true, Seed: seed}}
		var edges []answer.Answer
		for a := range int32(len(p.truth)) {
			for b := range a {
				rate := 0.002
				if p.truth[a][0] == p.truth[b][0] {
					if rate = 0.03; a%4 == b%4 {
						rate = 0.07
					}
				}
				if pair := (answer.Pair{A: a, B: b}); simulate.DrawUniform(seed, pair) < rate {
					edges = append(edges, answer.Answer{Pair: pair, Verdict: answer.Yes})
				}
			}
		}
		if wrong := membership.Wrong(p.truth, fitAnswers(t, p.buildProblem(), edges).Memberships); len(wrong) > 10 {
			t.Errorf("seed %d: %d wrong", seed, len(wrong))
		}
	}
}

func TestFitsSparseAnswersOnManySmallClusters(t *testing.T) {
	t.Parallel()
	p := testProblem{truth: simulate.Planted(slices.Repeat([]int{4}, 80), 1)}
	answers := slices.DeleteFunc(p.answerAllPairs(), func(a answer.Answer) bool { return !a.Together() && simulate.DrawUniform(1, a.Pair) > 0.01 })
	result := fitAnswers(t, p.buildProblem(), answers)
	if wrong := membership.Wrong(p.truth, result.Memberships); len(wrong) > 0 {
		t.Errorf("%d wrong in %d clusters: %s", len(wrong), membership.Clusters(result.Memberships), result.Reason)
	}
}
