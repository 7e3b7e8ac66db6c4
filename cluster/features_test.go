// These tests are too slow for the race detector, which covers the parallel passes in parallel_test.go.
//go:build !race

package cluster_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/state"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/simulate"
)

func TestFeaturesHelpAndNeverOverrule(t *testing.T) {
	t.Parallel()
	for name, p := range map[string]testProblem{
		"partition": {truth: simulate.Planted(slices.Repeat([]int{40}, 20), 1), options: asPartition},
		"overlap":   {truth: simulate.Uniform(800, 8, 2, 1), noise: simulate.Flip(0.05)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			costWithout := p.solve(t).questionsPerItem
			p.features = buildVectorFeatures(t, p.truth, 1, 0)
			run := p.solve(t)
			if run.requireExact(t, 0.8*costWithout); run.FeatureBits < 1 {
				t.Errorf("the features are said to tell %g bits", run.FeatureBits)
			}
			p.features = buildVectorFeatures(t, p.truth, 1, 0.1)
			// At 95% confidence, a run may miss by an item.
			if run = p.solve(t); len(run.wrongItems) > 1 || run.Stop != cluster.Met || run.questionsPerItem > costWithout {
				t.Errorf("partly shuffled: %d wrong at %.1f questions an item: %s", len(run.wrongItems), run.questionsPerItem, run.Reason)
			}
			p.features = buildVectorFeatures(t, p.truth, 1, 1)
			p.solve(t).requireExact(t, 1.1*costWithout)
		})
	}
}

func TestFeaturesThatSplitEveryOverlappingCluster(t *testing.T) {
	t.Parallel()
	p := testProblem{truth: simulate.WithSecondCluster(simulate.Uniform(800, 4, 1, 1), 0.3, 0, 1), noise: simulate.Flip(0.05), options: cluster.Options{MaxError: 0.02}}
	p.features = buildVectorFeatures(t, simulate.Uniform(800, 3, 1, 2), 0.5, 0)
	if run := p.solve(t); len(run.wrongItems) > 32 || membership.Clusters(run.Memberships) != 4 {
		t.Errorf("%d wrong in %d clusters: %s", len(run.wrongItems), membership.Clusters(run.Memberships), run.Reason)
	}
}

func TestAShortBudgetMergesTheFragmentsThatItCouldNotAsk(t *testing.T) {
	t.Parallel()
	p := testProblem{truth: simulate.Uniform(1200, 40, 1, 1), options: cluster.Options{Budget: 60}}
	p.features = buildVectorFeatures(t, p.truth, 0.6, 0)
	if score := membership.Score(p.truth, p.solve(t).Memberships); score.F1 < 0.9 {
		t.Errorf("the score is %+v", score)
	}
}

func TestDuplicatesAreFoundWithNoFlag(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		noise         simulate.Noise
		maxWrongCount int
	}{{simulate.Noise{}, 0}, {simulate.Flip(0.03), 12}} {
		p := testProblem{truth: buildDuplicates(80, 500, 1), noise: c.noise}
		p.features = buildVectorFeatures(t, p.truth, 0.4, 0)
		if run := p.solve(t); len(run.wrongItems) > c.maxWrongCount || run.questionsPerItem > 5 {
			t.Errorf("%+v: %d wrong at %.1f questions an item", c.noise, len(run.wrongItems), run.questionsPerItem)
		}
	}
}

func TestCertainItemsNeedNoQuestion(t *testing.T) {
	t.Parallel()
	p := testProblem{truth: simulate.Planted(slices.Repeat([]int{200}, 5), 1), options: asPartition}
	p.options.MaxError, p.features = 0.02, buildVectorFeatures(t, p.truth, 0.8, 0)
	run := p.solve(t)
	if run.Stop != cluster.Met || run.questionsPerItem > 0.6 || len(run.wrongItems) > 20 {
		t.Errorf("%d wrong at %.2f questions an item: %s", len(run.wrongItems), run.questionsPerItem, run.Reason)
	}
	isAsked := make([]bool, len(p.truth))
	for _, a := range run.answers {
		isAsked[a.A], isAsked[a.B] = true, true
	}
	for item, isUnasked := range run.Unasked {
		if isUnasked == isAsked[item] {
			t.Fatalf("item %d: asked %v, marked unasked %v", item, isAsked[item], isUnasked)
		}
	}
}

func formatWord(number uint64) string { return strconv.FormatUint(state.Hash(number+1)>>32, 36) + " " }

// Each item has a word for each of its clusters, among twenty that mean nothing.
func TestOneInformativeWordIsFound(t *testing.T) {
	t.Parallel()
	p := testProblem{truth: simulate.Uniform(600, 8, 2, 1), options: cluster.Options{MaxError: 0.02}}
	costWithout := p.solve(t).questionsPerItem
	random, texts := rand.New(rand.NewPCG(1, 2)), make([]string, len(p.truth))
	for item, set := range p.truth {
		for range 20 {
			texts[item] += formatWord(100 + random.Uint64N(400))
		}
		for _, c := range set {
			texts[item] += formatWord(uint64(c))
		}
	}
	p.features = buildTextFeatures(t, texts)
	if run := p.solve(t); len(run.wrongItems) > 12 || run.questionsPerItem > costWithout/2 {
		t.Errorf("%d wrong at %.1f questions an item, and %.1f with no text", len(run.wrongItems), run.questionsPerItem, costWithout)
	}
}

func TestIdenticalRowsAreStrongEvidenceButAudited(t *testing.T) {
	t.Parallel()
	const itemCount, textCount = 300, 6
	texts, byText, byParity := make([]string, itemCount), make([][]int32, itemCount), make([][]int32, itemCount)
	for item := range texts {
		texts[item] = fmt.Sprint(formatWord(uint64(item%textCount)), formatWord(uint64(100+item%textCount)))
		byText[item], byParity[item] = []int32{int32(item % textCount / 2)}, []int32{int32(item / textCount % 2)}
	}
	p := testProblem{truth: byText, features: buildTextFeatures(t, texts), options: cluster.Options{MaxError: 0.01}}
	p.solve(t).requireExact(t, 0.4)
	// This labeler knows more than the text.
	p.truth = byParity
	if run := p.solve(t); len(run.wrongItems) > 6 {
		t.Errorf("%d wrong at %.1f questions an item: %s", len(run.wrongItems), run.questionsPerItem, run.Reason)
	}
}

func TestBlankRowsCostFewQuestions(t *testing.T) {
	t.Parallel()
	const blankCount = 15
	p := testProblem{truth: simulate.Uniform(200, 5, 1, 1)}
	texts := simulate.GenerateTexts(p.truth, simulate.TextOptions{Signal: 0.6}, 1)
	clear(texts[:blankCount])
	p.features = buildTextFeatures(t, texts)
	var unsureCount int
	run, err := cluster.Solve(t.Context(), p.buildProblem(), func(pair answer.Pair) answer.Verdict {
		if min(pair.A, pair.B) < blankCount {
			unsureCount++
			return answer.Unsure
		}
		return p.buildLabeler().Answer(pair, 0).Verdict
	})
	if err != nil {
		t.Fatal(err)
	}
	if wrong := membership.Wrong(p.truth[blankCount:], run.Memberships[blankCount:]); len(wrong) > 0 || unsureCount > 10*blankCount {
		t.Errorf("%d wrong, and %d questions showed a blank row", len(wrong), unsureCount)
	}
}

func TestTheFirstQuestionsFindRareDuplicates(t *testing.T) {
	t.Parallel()
	p := testProblem{truth: buildDuplicates(40, 500, 1)}
	p.features = buildVectorFeatures(t, p.truth, 0.4, 0)
	for seed := range uint64(10) {
		p.options = cluster.Options{Budget: 40, Seed: seed}
		if score := membership.Score(p.truth, p.solve(t).Memberships); score.F1 < 0.5 {
			t.Errorf("seed %d: the score is %+v", seed, score)
		}
	}
}
