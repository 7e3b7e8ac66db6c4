package direct

import (
	"errors"
	"math"
	"testing"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/published/internal/staged/stagedtest"
	"github.com/akin/akin/internal/combinatorics"
	"github.com/akin/akin/internal/simulate"
)

var countNoise = simulate.Noise{Counts: true}

func TestRecoversBothEnsemblesWithThePapersQuestions(t *testing.T) {
	for seed := range uint64(10) {
		for _, c := range []struct {
			truth      [][]int32
			options    cluster.Options
			sampleSize float64
		}{
			{simulate.Uniform(500, 8, 2, seed), stagedtest.NewUniformOptions(8, 2), 28. / 6 * (1 + math.Log(8*500))},
			{simulate.Uniform(500, 20, 3, seed), stagedtest.NewUniformOptions(20, 3), 1140. / 136 * (1 + math.Log(20*500))},
			{simulate.IID(500, 8, 0.25, seed), cluster.Options{Clusters: 8, Params: map[string]string{"p": "0.25"}}, 7 - math.Log(8*500)/math.Log(0.75)},
			// Eq. 8 gives 26, which is under the minimum of 2k+1.
			{simulate.IID(500, 14, 0.5, seed), cluster.Options{Clusters: 14, Params: map[string]string{"p": "0.5"}}, 29},
		} {
			c.options.Seed = seed
			run, m := stagedtest.AssertExact(t, New, c.truth, countNoise, c.options), int(math.Ceil(c.sampleSize))
			if expected := combinatorics.CountPairs(m) + int64(c.options.Clusters*(500-m)); run.Questions != expected {
				t.Errorf("%d questions, expected %d", run.Questions, expected)
			}
		}
	}
}

func TestStopsAtTheFirstYesOrNo(t *testing.T) {
	askedCount := 0
	_, err := cluster.RunInProcess(t.Context(), New, cluster.Problem{Items: 100, Options: stagedtest.NewUniformOptions(8, 2)}, func(pair answer.Pair, _ int) answer.Answer {
		askedCount++
		return answer.Answer{Pair: pair, Verdict: answer.No}
	})
	if configError := new(cluster.ConfigError); !errors.As(err, &configError) || askedCount != 1 {
		t.Errorf("got %v after %d questions", err, askedCount)
	}
}

func TestViolatedAssumptionsGiveNoFalseSuccess(t *testing.T) {
	for seed := range uint64(10) {
		for _, truth := range [][][]int32{
			simulate.Uniform(200, 9, 2, seed), simulate.Uniform(200, 7, 2, seed), simulate.Uniform(200, 8, 3, seed), simulate.IID(200, 8, 0.25, seed),
		} {
			options := stagedtest.NewUniformOptions(8, 2)
			options.Seed = seed
			stagedtest.AssertNoFalseSuccess(t, New, truth, countNoise, options)
			stagedtest.AssertNoFalseSuccess(t, New, truth, countNoise, cluster.Options{Seed: seed, Clusters: 8, Sample: 20})
		}
	}
}

func TestReportsAFactorizationThatIsNotUnique(t *testing.T) {
	run, _ := stagedtest.RunMethod(t, New, simulate.Uniform(200, 6, 3, 1), countNoise, stagedtest.NewUniformOptions(6, 3))
	if run.Stop == cluster.Met || len(run.Ambiguities) != 1 {
		t.Errorf("stop %d with %d ambiguities: %s", run.Stop, len(run.Ambiguities), run.Reason)
	}
}

func TestGivesTheRealFactorWhereNoBinaryOneExists(t *testing.T) {
	// Two groups whose members share 2 clusters have rank 2, but need 4 clusters.
	problem := cluster.Problem{Items: 40, Options: cluster.Options{Clusters: 2, Sample: 20}}
	countShared := func(pair answer.Pair) uint16 { return uint16(2 - 2*((pair.A+pair.B)%2)) }
	run, err := cluster.RunInProcess(t.Context(), New, problem, func(pair answer.Pair, _ int) answer.Answer {
		return answer.Answer{Pair: pair, Verdict: answer.Count, Shared: countShared(pair)}
	})
	if err != nil || run.Stop != cluster.Misfit || len(run.Diagnostics) != 1 {
		t.Fatalf("got %+v, %v", run, err)
	}
	x := run.Diagnostics[0].Values
	for b := range int32(40) {
		if dot := x[0]*x[2*b] + x[1]*x[2*b+1]; math.Abs(float64(dot)-float64(countShared(answer.Pair{B: b}))) > 1e-4 {
			t.Errorf("items 0 and %d have the similarity %v", b, dot)
		}
	}
}
