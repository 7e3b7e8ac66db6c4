// Package stagedtest runs published methods against simulated labelers, in tests.
package stagedtest

import (
	"testing"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/simulate"
)

// RunMethod runs a method to its end, and returns the run and the number of wrong items.
func RunMethod(t testing.TB, newAlgorithm cluster.Factory, truth [][]int32, noise simulate.Noise, options cluster.Options) (*cluster.RunResult, int) {
	t.Helper()
	labeler := simulate.Labeler{Truth: truth, Noise: noise, Seed: options.Seed}
	run, err := cluster.RunInProcess(t.Context(), newAlgorithm, cluster.Problem{Items: len(truth), Options: options}, labeler.Answer)
	if err != nil {
		t.Fatalf("seed %d: %v", options.Seed, err)
	}
	if run.Reason == "" {
		t.Errorf("seed %d: stop %d has no reason", options.Seed, run.Stop)
	}
	return run, len(membership.Wrong(truth, run.Memberships))
}

// AssertExact fails unless the method finds the truth and reports success.
func AssertExact(t testing.TB, newAlgorithm cluster.Factory, truth [][]int32, noise simulate.Noise, options cluster.Options) *cluster.RunResult {
	t.Helper()
	run, wrongCount := RunMethod(t, newAlgorithm, truth, noise, options)
	if wrongCount > 0 || run.Stop != cluster.Met {
		t.Errorf("seed %d: %d wrong items, and stop %d: %s", options.Seed, wrongCount, run.Stop, run.Reason)
	}
	return run
}

// AssertNoFalseSuccess fails if the method claims success with a wrong result.
func AssertNoFalseSuccess(t testing.TB, newAlgorithm cluster.Factory, truth [][]int32, noise simulate.Noise, options cluster.Options) *cluster.RunResult {
	t.Helper()
	run, wrongCount := RunMethod(t, newAlgorithm, truth, noise, options)
	if wrongCount > 0 && run.Stop == cluster.Met {
		t.Errorf("seed %d, noise %+v: success with %d wrong items: %s", options.Seed, noise, wrongCount, run.Reason)
	}
	return run
}

// NewUniformOptions returns the options that describe the uniform ensemble.
func NewUniformOptions(clusterCount, membershipCount int) cluster.Options {
	return cluster.Options{Clusters: clusterCount, MinMemberships: membershipCount, MaxMemberships: membershipCount}
}
