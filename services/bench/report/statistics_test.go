package report

import (
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
)

func TestIntervals(t *testing.T) {
	trials := []*benchv1.Trial{{Questions: 90}, {Questions: 100}, {Questions: 110, Wrong: 1}, {Error: "no result"}}
	for name, test := range map[string]struct{ got, want estimate }{
		"a mean leaves out failures":   {questions.estimate(trials), estimate{100, 75.1586, 124.8414, true}},
		"a failure is not exact":       {exact.estimate(trials), estimate{0.5, 0.1500, 0.8500, true}},
		"all exact still leaves doubt": {wilson(20, 20), estimate{1, 0.8389, 1, true}},
		"one run has no interval":      {questions.estimate(trials[:1]), estimate{90, 90, 90, true}},
		"failures alone have no mean":  {questions.estimate(trials[3:]), estimate{}},
	} {
		if diff := cmp.Diff(test.want, test.got, cmp.AllowUnexported(estimate{}), cmpopts.EquateApprox(0, 1e-4)); diff != "" {
			t.Errorf("%s: %s", name, diff)
		}
	}
}

func TestEveryAxisHasAFewDistinctLabels(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		low := rapid.Float64Range(0, 1e6).Draw(t, "low")
		high := low + rapid.Float64Range(1e-3, 1e7).Draw(t, "width")
		labels := map[string]bool{}
		ticks := linearTicks(low, high)
		for _, tick := range ticks {
			labels[tick.Label] = true
		}
		if len(labels) != len(ticks) || len(labels) < 3 || len(labels) > 9 {
			t.Fatalf("ticks: %v", ticks)
		}
	})
}
