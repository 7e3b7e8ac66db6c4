package simulate

import (
	"math"
	"testing"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/membership"
)

func TestAnswersFollowTheirNoise(t *testing.T) {
	truth := Planted([]int{300, 300}, 1)
	for name, c := range map[string]struct {
		noise           Noise
		different, same float64
	}{
		"clean":  {Noise{}, 0, 1},
		"counts": {Noise{Counts: true}, 0, 1},
		"rates":  {YesRates(0.7, 0.1), 0.1, 0.7},
		"dither": {Noise{Sigma: 1}, 0.5, 0.8413},
		"unsure": {Noise{Unsure: 0.2}, 0, 0.8},
		"crowd":  {Noise{Crowd: []float64{0, 0.4}}, 0.2, 0.8},
		"hard":   {Noise{HardFraction: 1, HardError: 0.3}, 0.3, 0.7},
	} {
		labeler := Labeler{Truth: truth, Noise: c.noise, Seed: 7}
		var yes, all [2]float64
		for a := range int32(len(truth)) {
			for b := range a {
				reply := labeler.Answer(answer.Pair{A: a, B: b}, 0)
				if labeler.Answer(answer.Pair{A: b, B: a}, 0).Verdict != reply.Verdict {
					t.Fatalf("%s: the order of a pair changed its answer", name)
				}
				if c.noise.Crowd == nil && labeler.Answer(reply.Pair, 1) != reply {
					t.Fatalf("%s: asking again changed an answer", name)
				}
				shared := membership.Shared(truth[a], truth[b])
				all[shared]++
				if reply.Together() {
					yes[shared]++
				}
			}
		}
		if math.Abs(yes[0]/all[0]-c.different) > 0.006 || math.Abs(yes[1]/all[1]-c.same) > 0.006 {
			t.Errorf("%s: yes rates %.3f and %.3f, expected %v and %v", name, yes[1]/all[1], yes[0]/all[0], c.same, c.different)
		}
	}
}

func TestValidateRejectsImpossibleNoise(t *testing.T) {
	for _, noise := range []Noise{Flip(1.5), Flip(math.NaN()), {Sigma: -1}, {Counts: true, Sigma: 1}, {Crowd: []float64{2}}} {
		if noise.Validate() == nil {
			t.Errorf("%+v passed", noise)
		}
	}
}
