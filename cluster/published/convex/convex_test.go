package convex

import (
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/published/internal/staged/stagedtest"
	"github.com/akin/akin/internal/combinatorics"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/simulate"
)

var (
	noise = simulate.Flip(0.15)
	rates = &cluster.YesRates{Same: 0.85, Different: 0.15}
)

func TestEachMethodRecoversAPartition(t *testing.T) {
	for seed := range uint64(2) {
		for _, given := range []*cluster.YesRates{rates, nil} {
			options := cluster.Options{Seed: seed, YesRates: given}
			even, uneven := simulate.Planted([]int{80, 70, 50}, seed), simulate.Planted([]int{220, 60, 20}, seed)
			if run := stagedtest.AssertExact(t, New, even, noise, options); run.Questions != combinatorics.CountPairs(200) {
				t.Errorf("convex asked %d questions", run.Questions)
			}
			if run := stagedtest.AssertExact(t, NewPeel, uneven, noise, options); run.Questions != combinatorics.CountPairs(300) {
				t.Errorf("peel asked %d questions", run.Questions)
			}
			run := stagedtest.AssertExact(t, NewPeelActive, uneven, noise, options)
			if expected := countQuestionsByRates(run.Diagnostics[0]); math.Abs(float64(run.Questions)/expected-1) > 0.03 || expected > 0.5*float64(combinatorics.CountPairs(300)) {
				t.Errorf("peel-active asked %d questions, and its rates give %.0f", run.Questions, expected)
			}
		}
	}
}

// countQuestionsByRates returns the paper's count: each step adds its rise in ρ times the pairs of the remaining items.
func countQuestionsByRates(steps cluster.Diagnostic) (questions float64) {
	var rate float32
	for step := range slices.Chunk(steps.Values, steps.Columns) {
		questions += float64(step[2]-rate) * float64(combinatorics.CountPairs(int(step[0])))
		rate = step[2]
	}
	return questions
}

func TestManyCleanClusters(t *testing.T) {
	stagedtest.AssertExact(t, NewPeel, simulate.Planted(slices.Repeat([]int{20}, 15), 1), simulate.Noise{}, cluster.Options{})
}

// generateAnswers lists a fraction of the pairs' answers, or of their yeses.
func generateAnswers(truth [][]int32, noise simulate.Noise, fraction float64, yesOnly bool) (answers []answer.Answer) {
	labeler := simulate.Labeler{Truth: truth, Noise: noise, Seed: 1}
	for a := range int32(len(truth)) {
		for b := range a {
			if reply := labeler.Answer(answer.Pair{A: a, B: b}, 0); simulate.DrawUniform(9, reply.Pair) < fraction && (reply.Together() || !yesOnly) {
				answers = append(answers, reply)
			}
		}
	}
	return answers
}

func fitAnswers(t testing.TB, newAlgorithm cluster.Factory, items int, answers []answer.Answer, options cluster.Options) *cluster.Result {
	t.Helper()
	algorithm, err := newAlgorithm(cluster.Problem{Items: items, Options: options})
	if err != nil {
		t.Fatal(err)
	}
	algorithm.Observe(answers)
	result, err := algorithm.Result(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func TestFitsEdgeListsAndPartialAnswers(t *testing.T) {
	truth := simulate.Planted([]int{120, 100, 80}, 1)
	for _, newAlgorithm := range []cluster.Factory{New, NewPeel, NewPeelActive} {
		for edges, fraction := range map[bool]float64{true: 1, false: 0.6} {
			result := fitAnswers(t, newAlgorithm, 300, generateAnswers(truth, noise, fraction, edges), cluster.Options{UnlistedNo: edges})
			if wrong := membership.Wrong(truth, result.Memberships); len(wrong) > 0 || result.Stop != cluster.Met || math.Abs(result.Noise.FalseNo-0.15) > 0.02 {
				t.Errorf("edges %v: %d wrong, noise %+v: %s", edges, len(wrong), result.Noise, result.Reason)
			}
		}
	}
}

func TestLeavesSmallClustersUnclustered(t *testing.T) {
	truth := simulate.Planted([]int{200, 100, 5, 3}, 1)
	run, wrong := stagedtest.RunMethod(t, New, truth, noise, cluster.Options{YesRates: rates})
	if run.Stop != cluster.Partial || wrong != 8 || !slices.Equal(membership.Sizes(run.Memberships), []int{200, 100}) {
		t.Errorf("stop %d with clusters of %v: %s", run.Stop, membership.Sizes(run.Memberships), run.Reason)
	}
}

func TestViolatedAssumptionsGiveNoFalseSuccess(t *testing.T) {
	for seed := range uint64(1) {
		planted := simulate.Planted([]int{60, 40, 30}, seed)
		oneInTwo := append(slices.Clone(planted), []int32{0, 1})
		for _, newAlgorithm := range []cluster.Factory{New, NewPeel, NewPeelActive} {
			for _, given := range []*cluster.YesRates{rates, nil} {
				options := cluster.Options{Seed: seed, YesRates: given}
				stagedtest.AssertNoFalseSuccess(t, newAlgorithm, planted, simulate.Flip(0.5), options)
				stagedtest.AssertNoFalseSuccess(t, newAlgorithm, planted, simulate.YesRates(0.9, 0.5), options)
				stagedtest.AssertNoFalseSuccess(t, newAlgorithm, simulate.Uniform(120, 5, 2, seed), noise, options)
				stagedtest.AssertNoFalseSuccess(t, NewPeel, oneInTwo, noise, options)
			}
		}
	}
}

func TestRejectsTooManyItems(t *testing.T) {
	_, err := New(cluster.Problem{Items: MaxItems + 1})
	if configError := new(cluster.ConfigError); !errors.As(err, &configError) {
		t.Errorf("got %v", err)
	}
}

func BenchmarkFitExperiment1(b *testing.B) {
	answers := generateAnswers(simulate.Planted([]int{800, 200, 80, 20}, 1), simulate.Flip(0.3), 1, true)
	for b.Loop() {
		fitAnswers(b, New, 1100, answers, cluster.Options{UnlistedNo: true, YesRates: &cluster.YesRates{Same: 0.7, Different: 0.3}})
	}
}
