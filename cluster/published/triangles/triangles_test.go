package triangles

import (
	"errors"
	"testing"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/published/internal/staged/stagedtest"
	"github.com/akin/akin/internal/combinatorics"
	"github.com/akin/akin/internal/simulate"
)

func newOptions(clusterCount, membershipCount, sample int, q float64) cluster.Options {
	options := stagedtest.NewUniformOptions(clusterCount, membershipCount)
	options.Sample, options.YesRates = sample, &cluster.YesRates{Same: 1 - q, Different: q}
	return options
}

func TestEachMethodRecoversItsModelWithThePapersQuestions(t *testing.T) {
	const items = 500
	blind, dithered, independent := newOptions(7, 2, 450, 0), newOptions(3, 1, 450, 0), newOptions(3, 0, 450, 0.02)
	blind.YesRates, dithered.YesRates = nil, nil
	dithered.Params, independent.Params = map[string]string{"sigma": "0.3"}, map[string]string{"p": "0.35"}
	for name, c := range map[string]struct {
		start   cluster.Factory
		noise   simulate.Noise
		options cluster.Options
	}{
		"clean":    {New, simulate.Noise{}, newOptions(8, 2, 400, 0)},
		"flips":    {New, simulate.Flip(0.05), newOptions(7, 2, 400, 0.05)},
		"blind":    {NewBlind, simulate.Flip(0.02), blind},
		"dithered": {NewDithered, simulate.Noise{Sigma: 0.3}, dithered},
		"iid":      {NewIID, simulate.Flip(0.02), independent},
	} {
		t.Run(name, func(t *testing.T) {
			for seed := range uint64(4) {
				truth := simulate.Uniform(items, c.options.Clusters, c.options.MaxMemberships, seed)
				if name == "iid" {
					truth = simulate.IID(items, c.options.Clusters, 0.35, seed)
				}
				c.options.Seed = seed
				run, m := stagedtest.AssertExact(t, c.start, truth, c.noise, c.options), c.options.Sample
				if expected := combinatorics.CountPairs(m) + int64(m*(items-m)); run.Questions != expected {
					t.Errorf("%d questions, expected %d", run.Questions, expected)
				}
			}
		})
	}
}

func TestViolatedAssumptionsGiveNoFalseSuccess(t *testing.T) {
	for seed := range uint64(3) {
		oneMore := simulate.Uniform(300, 7, 2, seed)
		oneMore[0] = []int32{0, 1, 2}
		for _, q := range []float64{0, 0.05} {
			options := newOptions(7, 2, 250, q)
			options.Seed = seed
			for _, truth := range [][][]int32{oneMore, simulate.Uniform(300, 8, 2, seed), simulate.IID(300, 7, 0.28, seed)} {
				stagedtest.AssertNoFalseSuccess(t, New, truth, simulate.Flip(q), options)
			}
			for options.Sample = 20; options.Sample < 200; options.Sample += 30 {
				stagedtest.AssertNoFalseSuccess(t, New, simulate.Uniform(300, 7, 2, seed), simulate.Flip(q), options)
			}
		}
	}
}

func TestBlindReportsCountsThatCannotBeSplit(t *testing.T) {
	options := stagedtest.NewUniformOptions(7, 2)
	options.Sample = 100
	run, _ := stagedtest.RunMethod(t, NewBlind, simulate.Uniform(300, 7, 2, 1), simulate.Flip(0.3), options)
	if run.Stop != cluster.Misfit || run.Questions != combinatorics.CountPairs(100) {
		t.Errorf("stop %d after %d questions: %s", run.Stop, run.Questions, run.Reason)
	}
}

func TestReportsConfigErrorsBeforeAsking(t *testing.T) {
	misspelled := newOptions(8, 2, 0, 0)
	misspelled.Params = map[string]string{"sigam": "1"}
	for name, c := range map[string]struct {
		start   cluster.Factory
		options cluster.Options
	}{
		"no clusters":    {New, newOptions(0, 2, 0, 0)},
		"no memberships": {New, newOptions(8, 0, 0, 0)},
		"no rates":       {New, stagedtest.NewUniformOptions(8, 2)},
		"useless rates":  {New, newOptions(8, 2, 0, 0.5)},
		"few clusters":   {New, newOptions(4, 2, 0, 0)},
		"unknown param":  {New, misspelled},
		"no p":           {NewIID, newOptions(8, 0, 0, 0)},
		"no sigma":       {NewDithered, stagedtest.NewUniformOptions(8, 2)},
	} {
		_, err := c.start(cluster.Problem{Items: 100, Options: c.options})
		if configError := new(cluster.ConfigError); !errors.As(err, &configError) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
