//go:build slow

package convex

import (
	"slices"
	"testing"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/published/internal/staged/stagedtest"
	"github.com/akin/akin/internal/simulate"
)

// TestPublishedExperiments repeats experiments 1 to 3A of Ailon, Chen and Xu, and logs the figures.
func TestPublishedExperiments(t *testing.T) {
	for _, e := range []struct {
		name           string
		start          cluster.Factory
		sizes          []int
		p, q           float64
		params         map[string]string
		runs, minExact int
	}{
		{"1", NewPeel, []int{800, 200, 80, 20}, 0.7, 0.3, nil, 20, 18},
		{"2", NewPeel, []int{800, 200, 50, 50}, 0.7, 0.1, map[string]string{"rho": "0.3"}, 20, 14},
		{"3", NewPeelActive, []int{800, 200, 50, 50}, 0.7, 0.3, nil, 20, 19},
		{"3A", NewPeelActive, []int{3200, 800, 200, 200, 50, 50}, 0.8, 0.2, nil, 3, 3},
	} {
		t.Run(e.name, func(t *testing.T) {
			var exact, met, falseSuccesses int
			var questions []int64
			for seed := range uint64(e.runs) {
				options := cluster.Options{Seed: seed + 1, YesRates: &cluster.YesRates{Same: e.p, Different: e.q}, Params: e.params}
				run, wrong := stagedtest.RunMethod(t, e.start, simulate.Planted(e.sizes, options.Seed), simulate.YesRates(e.p, e.q), options)
				questions = append(questions, run.Questions)
				exact += 1 - min(wrong, 1)
				if run.Stop == cluster.Met {
					met++
					falseSuccesses += min(wrong, 1)
				}
				if seed == 0 || wrong > 0 {
					t.Logf("seed %d: %d wrong; items, κ, ρ, clusters, questions: %.3f", options.Seed, wrong, slices.Collect(slices.Chunk(run.Diagnostics[0].Values, 5)))
				}
			}
			slices.Sort(questions)
			t.Logf("exact %d of %d; stop rule met %d, of them wrong %d; questions: median %d, from %d to %d",
				exact, e.runs, met, falseSuccesses, questions[e.runs/2], questions[0], questions[e.runs-1])
			if exact < e.minExact {
				t.Errorf("expected at least %d exact", e.minExact)
			}
		})
	}
}
