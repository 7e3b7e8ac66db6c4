package disjoint

import (
	"math"
	"slices"
	"testing"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/published/internal/staged/stagedtest"
	"github.com/akin/akin/internal/simulate"
)

func TestRecoversAPartitionWithThePapersQuestions(t *testing.T) {
	sample := int64(math.Ceil(10 * math.Log(4*600)))
	for seed := range uint64(20) {
		truth := simulate.Planted([]int{300, 140, 100, 60}, seed)
		run := stagedtest.AssertExact(t, New, truth, simulate.Noise{}, cluster.Options{Seed: seed, Clusters: 4, MinCluster: 60})
		if expected := sample*(sample-1)/2 + 4*(600-sample); run.Questions != expected || run.Rounds != 2 {
			t.Errorf("%d questions in %d rounds, expected %d in 2", run.Questions, run.Rounds, expected)
		}
	}
}

func TestFindsClustersThatTheSampleMissed(t *testing.T) {
	sizes := append(slices.Repeat([]int{1, 2, 3}, 15), 200)
	for seed := range uint64(10) {
		stagedtest.AssertExact(t, New, simulate.Planted(sizes, seed), simulate.Noise{}, cluster.Options{Seed: seed})
	}
}

func TestDetectsRareErrors(t *testing.T) {
	for seed := range uint64(100) {
		truth := simulate.Planted([]int{100, 60, 40}, seed)
		stagedtest.AssertNoFalseSuccess(t, New, truth, simulate.Noise{FalseNo: 0.005}, cluster.Options{Seed: seed})
		stagedtest.AssertNoFalseSuccess(t, New, truth, simulate.Noise{FalseYes: 0.005}, cluster.Options{Seed: seed})
	}
}
