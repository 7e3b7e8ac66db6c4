package cliques

import (
	"math"
	"testing"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/published/internal/staged/stagedtest"
	"github.com/akin/akin/internal/combinatorics"
	"github.com/akin/akin/internal/simulate"
)

func TestRecoversBothModelsWithThePapersQuestions(t *testing.T) {
	const items = 400
	for seed := range uint64(10) {
		for _, c := range []struct {
			truth      [][]int32
			options    cluster.Options
			sampleSize float64
		}{
			{simulate.IID(items, 5, 0.25, seed), cluster.Options{Clusters: 5}, math.Log(5*items) / 0.07},
			{simulate.Uniform(items, 8, 2, seed), stagedtest.NewUniformOptions(8, 2), math.Log(8*8*8*items) / 0.07},
		} {
			c.options.Seed, c.options.Params = seed, map[string]string{"alpha": "0.07"}
			run, m := stagedtest.AssertExact(t, New, c.truth, simulate.Noise{}, c.options), int(math.Ceil(c.sampleSize))
			if expected := combinatorics.CountPairs(m) + int64(m*(items-m)); run.Questions != expected {
				t.Errorf("%d questions, expected %d", run.Questions, expected)
			}
		}
	}
}

func TestNeedsNoHint(t *testing.T) {
	stagedtest.AssertExact(t, New, simulate.UniformRange(600, 20, 1, 2, 1), simulate.Noise{}, cluster.Options{})
	stagedtest.AssertExact(t, New, simulate.Uniform(600, 20, 2, 1), simulate.Noise{}, cluster.Options{})
}

// With four clusters, the items that avoid one form a clique too, contrary to Theorem 10.
func TestReportsASecondCover(t *testing.T) {
	run, _ := stagedtest.RunMethod(t, New, simulate.Uniform(100, 4, 2, 1), simulate.Noise{}, cluster.Options{})
	if run.Stop == cluster.Met || len(run.Ambiguities) != 1 {
		t.Errorf("stop %d with %d ambiguities: %s", run.Stop, len(run.Ambiguities), run.Reason)
	}
}

func TestViolatedAssumptionsGiveNoFalseSuccess(t *testing.T) {
	for seed := range uint64(30) {
		options := cluster.Options{Seed: seed, Sample: 60}
		stagedtest.AssertNoFalseSuccess(t, New, simulate.Uniform(150, 9, 3, seed), simulate.Noise{}, options)
		for _, q := range []float64{0.0003, 0.02} {
			stagedtest.AssertNoFalseSuccess(t, New, simulate.UniformRange(150, 4, 1, 2, seed), simulate.Flip(q), options)
			stagedtest.AssertNoFalseSuccess(t, New, simulate.Uniform(60, 2, 1, seed), simulate.Noise{FalseNo: q}, options)
		}
		options.Sample = 12
		stagedtest.AssertNoFalseSuccess(t, New, simulate.Uniform(150, 7, 2, seed), simulate.Noise{}, options)
	}
}
