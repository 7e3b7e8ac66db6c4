//go:build slow

package triangles

import (
	"testing"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/published/internal/staged/stagedtest"
	"github.com/akin/akin/internal/simulate"
)

// TestPublishedSample repeats the setting of Figure 2d of Huleihel et al. at decreasing sample sizes, and logs the figures.
func TestPublishedSample(t *testing.T) {
	const runs = 40
	for _, sample := range []int{500, 400, 300, 200, 150, 100, 70, 50} {
		var exact, met int
		var questions int64
		for seed := range uint64(runs) {
			options := newOptions(8, 2, sample, 0)
			options.Seed = seed + 1
			run, wrong := stagedtest.RunMethod(t, New, simulate.Uniform(1000, 8, 2, options.Seed), simulate.Noise{}, options)
			exact += 1 - min(wrong, 1)
			questions = max(questions, run.Questions)
			if run.Stop == cluster.Met {
				met++
			}
			if run.Stop == cluster.Met && wrong > 0 {
				t.Errorf("sample %d, seed %d: success with %d wrong items", sample, options.Seed, wrong)
			}
		}
		t.Logf("sample %d: %d questions; exact %d of %d; stop rule met %d", sample, questions, exact, runs, met)
		if sample == 400 && (questions != 319_800 || exact < runs*9/10) {
			t.Error("expected 319,800 questions, and nine runs in ten exact")
		}
	}
}
