package simulate

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/membership"
)

// measureYesRates asks every pair, and returns the fraction of yeses for each value of getGroup.
func measureYesRates[Group comparable](labeler Labeler, getGroup func(answer.Answer) Group) map[Group]float64 {
	rates, counts := map[Group]float64{}, map[Group]float64{}
	for a := range int32(len(labeler.Truth)) {
		for b := range a {
			result := labeler.Answer(answer.Pair{A: a, B: b}, 0)
			group := getGroup(result)
			counts[group]++
			if result.Together() {
				rates[group]++
			}
		}
	}
	for group, count := range counts {
		rates[group] /= count
	}
	return rates
}

func assertNear(t *testing.T, name string, actual, expected, tolerance float64) {
	t.Helper()
	if !(math.Abs(actual-expected) <= tolerance) {
		t.Errorf("%s is %.4f, expected %.4f ± %v", name, actual, expected, tolerance)
	}
}

func TestYesRatesInterpolateInSimilarity(t *testing.T) {
	labeler := Labeler{Truth: Planted([]int{300, 300}, 1), Noise: YesRates(0.6, 0.01)}
	labeler.Noise.Similar = &Rates{Same: 0.95, Different: 0.4}
	labeler.Similarity = func(a, b int32) float32 { return []float32{-0.3, 0.25, 1}[(a+b)%3] }
	rates := measureYesRates(labeler, func(a answer.Answer) [2]int {
		return [2]int{membership.Shared(labeler.Truth[a.A], labeler.Truth[a.B]), int(a.A+a.B) % 3}
	})
	for sharedCount, endpoints := range [][2]float64{{0.01, 0.4}, {0.6, 0.95}} {
		midpoint := distuv.UnitNormal.CDF((distuv.UnitNormal.Quantile(endpoints[0]) + distuv.UnitNormal.Quantile(endpoints[1])) / 2)
		for level, expected := range []float64{endpoints[0], midpoint, endpoints[1]} {
			assertNear(t, "the yes rate", rates[[2]int{sharedCount, level}], expected, 0.01)
		}
	}
}

func TestOnlyClustersOfOneFamilyAreConfused(t *testing.T) {
	labeler := Labeler{Truth: Uniform(400, 4, 1, 1), Noise: Noise{FamilySize: 2, FamilyYes: 0.3}}
	rates := measureYesRates(labeler, func(a answer.Answer) int32 { return labeler.Truth[a.A][0] ^ labeler.Truth[a.B][0] })
	for difference, expected := range []float64{1, 0.3, 0, 0} {
		assertNear(t, "the yes rate", rates[int32(difference)], expected, 0.01)
	}
}

// At a base rate of 1/2, an effect of variance v gives its groups' yes rates the variance asin(v)/2π.
func TestEffectsHaveTheirVarianceAndKeepTheMeanRate(t *testing.T) {
	const variance = 0.4
	// Each cluster has 20 items, and pairs between clusters are 97% of all pairs.
	truth := LongTail(600, 30, 0, 1)
	for name, testCase := range map[string]struct {
		effects  Effects
		getGroup func(answer.Answer) int32
		variance float64
	}{
		"cluster": {Effects{Cluster: variance}, func(a answer.Answer) int32 {
			return 30*min(truth[a.A][0], truth[a.B][0]) + max(truth[a.A][0], truth[a.B][0])
		}, variance},
		"item":   {Effects{Item: variance}, func(a answer.Answer) int32 { return max(a.A, 100) }, variance / 2},
		"worker": {Effects{Worker: variance}, func(a answer.Answer) int32 { return a.Labeler }, variance},
	} {
		labeler := Labeler{Truth: truth, Noise: Noise{FalseNo: 0.5, FalseYes: 0.5, Workers: 500, Effects: testCase.effects}, Seed: 1}
		var rates []float64
		for _, rate := range measureYesRates(labeler, testCase.getGroup) {
			rates = append(rates, rate)
		}
		expected := math.Asin(testCase.variance) / (2 * math.Pi)
		assertNear(t, name+": the variance of the yes rates", stat.Variance(rates, nil), expected, expected/5)

		labeler.Noise.FalseYes = 0.1
		overall := measureYesRates(labeler, func(a answer.Answer) int { return membership.Shared(truth[a.A], truth[a.B]) })
		assertNear(t, name+": the mean false yes rate", overall[0], 0.1, 0.02)
	}
}

func TestPairEffectCorrelatesRepeats(t *testing.T) {
	labeler := Labeler{Truth: Planted([]int{300}, 1), Noise: Noise{FalseNo: 0.5, Fresh: true, Effects: Effects{Pair: 0.5}}}
	rates := measureYesRates(labeler, func(a answer.Answer) bool { return labeler.Answer(a.Pair, 1).Together() })
	assertNear(t, "the yes rate given another yes", rates[true], 0.5+math.Asin(0.5)/math.Pi, 0.01)
}

func TestCorrelatedAnswersAreSymmetricUnderOverlap(t *testing.T) {
	noise := Noise{FalseNo: 0.2, FalseYes: 0.2, FamilySize: 2, FamilyYes: 0.2, Effects: Effects{Cluster: 0.3, Item: 0.2, Pair: 0.1}}
	labeler := Labeler{Truth: UniformRange(300, 40, 0, 3, 1), Noise: noise}
	rates := measureYesRates(labeler, func(a answer.Answer) bool {
		if labeler.Answer(answer.Pair{A: a.B, B: a.A}, 0).Verdict != a.Verdict {
			t.Fatalf("the answer to %v depends on its order", a.Pair)
		}
		return membership.Shared(labeler.Truth[a.A], labeler.Truth[a.B]) > 0
	})
	assertNear(t, "the false yes rate", rates[false], 0.2, 0.03)
}

func TestDriftStartsAfterItsAnswerCount(t *testing.T) {
	labeler := Labeler{Truth: Planted([]int{2}, 1), Noise: Noise{Drift: &Drift{AnswerCount: 5, Rates: Rates{Same: 0}}}}
	getAnswer := labeler.NewAnswerFunc(3)
	for i, expected := range []answer.Verdict{answer.Yes, answer.Yes, answer.No, answer.No} {
		if actual := getAnswer(answer.Pair{A: 0, B: 1}, i).Verdict; actual != expected {
			t.Errorf("answer %d is %v, expected %v", 4+i, actual, expected)
		}
	}
}
