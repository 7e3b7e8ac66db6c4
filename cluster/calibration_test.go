// These tests are too slow for the race detector, which covers the parallel passes in parallel_test.go.
//go:build !race

package cluster_test

import (
	"flag"
	"fmt"
	"math"
	"math/rand/v2"
	"testing"

	"gonum.org/v1/gonum/stat/distuv"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/simulate"
)

var (
	calibrationRunCount  = flag.Int("runs", 20, "runs of each calibration test")
	calibrationItemCount = flag.Float64("items", 300, "most items in a run of a calibration test")
	calibrationSeed      = flag.Uint64("seed", 1000, "first seed of each calibration test")
)

// drawProblem draws the size, the clusters and independent noise.
func drawProblem(seed uint64, maxItemCount float64) (p testProblem, name string) {
	r := rand.New(rand.NewPCG(seed, 77))
	n := int(20 * math.Pow(maxItemCount/20, r.Float64()))
	k := 2 + r.IntN(min(14, n/8))
	switch ensemble := r.IntN(4); ensemble {
	case 0:
		p.truth, name = simulate.Uniform(n, k, 1+r.IntN(max(min(3, (k-1)/2), 1)), seed), "uniform"
	case 1:
		p.truth, name = simulate.IID(n, k, (0.7+1.5*r.Float64())/float64(k+1), seed), "i.i.d."
	default:
		p.truth, name = simulate.Planted(drawSizes(n, k, r), seed), "disjoint"
		if ensemble == 3 {
			p.options, name = asPartition, "partition"
		}
	}
	p.options.Seed = seed
	p.noise = []simulate.Noise{
		{}, {}, {Counts: true},
		simulate.Flip(0.002 * math.Pow(15, r.Float64())),
		simulate.Flip(0.03 + 0.17*r.Float64()),
		simulate.YesRates(1-0.3*r.Float64(), 0.2*r.Float64()),
		{Sigma: 0.3 + 0.3*r.Float64()},
	}[r.IntN(7)]
	return p, fmt.Sprintf("seed %d: %d items, %d %s clusters, yes rates %.3f and %.3f", seed, len(p.truth), k, name, p.noise.YesProbability(1), p.noise.YesProbability(0))
}

// drawSizes draws log-normal sizes of at least 2 that add up to about n.
func drawSizes(n, k int, r *rand.Rand) []int {
	weights, total := make([]float64, k), 0.0
	for i := range weights {
		weights[i] = math.Exp(r.NormFloat64())
		total += weights[i]
	}
	sizes := make([]int, k)
	for i, weight := range weights {
		sizes[i] = 2 + int(math.Round(weight/total*float64(n-2*k)))
	}
	return sizes
}

// countWrongAbove counts the wrong items, leaving out the true clusters under a resolution and those found in their place.
func countWrongAbove(truth, found [][]int32, resolution int) (count int) {
	sizes, match, foundSizes := membership.Sizes(truth), membership.Match(found, truth), membership.Sizes(found)
	for _, item := range membership.Wrong(truth, found) {
		isExcused := false
		for _, c := range truth[item] {
			isExcused = isExcused || sizes[c] < resolution
		}
		for _, c := range found[item] {
			isExcused = isExcused || foundSizes[c] < resolution && match[c] >= 0 && sizes[match[c]] < resolution
		}
		if !isExcused {
			count++
		}
	}
	return count
}

// isRecoverable reports whether a fit on all pairs is exact. For many items it is taken to be, which only makes the
// test harder.
func (p testProblem) isRecoverable(t *testing.T) bool {
	return len(p.truth) > 400 || len(membership.Wrong(p.truth, fitAnswers(t, p.buildProblem(), p.answerAllPairs()).Memberships)) == 0
}

func TestCalibration(t *testing.T) {
	t.Parallel()
	var certifiedCount, inexactCount, exactCount, withheldCount float64
	for index := range uint64(*calibrationRunCount) {
		p, name := drawProblem(*calibrationSeed+index, *calibrationItemCount)
		run := p.solve(t)
		if run.Stop != cluster.Met {
			if p.isRecoverable(t) {
				withheldCount++
				t.Logf("%s: %d wrong, %.2f expected, but %s", name, len(run.wrongItems), run.ExpectedWrong, run.Reason)
			}
			continue
		}
		certifiedCount++
		wrongCount := countWrongAbove(p.truth, run.Memberships, run.Resolution)
		if wrongCount > 0 {
			inexactCount++
			t.Logf("%s: certified with %d wrong", name, wrongCount)
		} else if len(run.wrongItems) == 0 {
			exactCount++
		}
		if wrongCount > max(2, len(p.truth)/100) {
			t.Errorf("%s: certified with %d wrong, at a resolution of %d", name, wrongCount, run.Resolution)
		}
	}
	t.Logf("%g certified, %g of them inexact above their resolution; %g certified and exact, %g withheld where all pairs would do",
		certifiedCount, inexactCount, exactCount, withheldCount)
	for claim, test := range map[string]struct{ failureCount, trialCount, rate float64 }{
		"95% of certified runs are exact":         {inexactCount, certifiedCount, 0.05},
		"90% of runs that could be are certified": {withheldCount, withheldCount + exactCount, 0.1},
	} {
		if p := (distuv.Binomial{N: test.trialCount, P: test.rate}).Survival(test.failureCount - 1); p < 0.01 {
			t.Errorf("%s: %g of %g are not (p = %.4f)", claim, test.failureCount, test.trialCount, p)
		}
	}
}

// drawCorrelatedProblem draws texts, and errors that depend on their similarity, the pair of clusters, the item and the worker.
func drawCorrelatedProblem(t testing.TB, seed uint64, maxItemCount float64) testProblem {
	r := rand.New(rand.NewPCG(seed, 78))
	n := int(80 * math.Pow(maxItemCount/80, r.Float64()))
	p := testProblem{truth: simulate.LongTail(n, 4+r.IntN(n/8), r.Float64(), seed), options: cluster.Options{Seed: seed, MaxError: 0.05}}
	p.features = buildTextFeatures(t, simulate.GenerateTexts(p.truth, simulate.TextOptions{Signal: 0.4 + 0.4*r.Float64(), FamilySize: 2}, seed))
	p.noise = simulate.Noise{
		FalseYes: 0.003, FalseNo: 0.05 + 0.25*r.Float64(), Similar: &simulate.Rates{Same: 0.99, Different: 0.1 + 0.4*r.Float64()},
		Workers: 5, Effects: simulate.Effects{Cluster: 0.3, Item: 0.2, Worker: 0.1},
	}
	return p
}

func TestCalibrationUnderCorrelatedErrors(t *testing.T) {
	t.Parallel()
	var itemCount, wrongCount, expectedCount, confidentCount, confidentWrongCount float64
	for index := range uint64(*calibrationRunCount) {
		p := drawCorrelatedProblem(t, *calibrationSeed+index, *calibrationItemCount)
		run := p.solve(t)
		itemCount, wrongCount, expectedCount = itemCount+float64(len(p.truth)), wrongCount+float64(len(run.wrongItems)), expectedCount+run.ExpectedWrong
		for _, confidence := range run.Confidence {
			if confidence >= 0.99 {
				confidentCount++
			}
		}
		for _, item := range run.wrongItems {
			if run.Confidence[item] >= 0.99 {
				confidentWrongCount++
			}
		}
	}
	t.Logf("%g of %g items wrong, %.1f expected; %g of the %g at confidence 0.99 wrong", wrongCount, itemCount, expectedCount, confidentWrongCount, confidentCount)
	if wrongCount > 2*expectedCount || confidentWrongCount > 0.02*confidentCount {
		t.Error("the confidences are too high")
	}
}

// These draws have two clusters joined with no yes between them, overlaps that resemble false noes, counts that two
// distant sets both fit, a cluster that can be found twice, and two large ones that overlap and resemble one.
func TestDifficultDraws(t *testing.T) {
	t.Parallel()
	for _, seed := range []uint64{1236, 1182, 5100, 5119, 5200, 5214, 9071} {
		p, name := drawProblem(seed, 5000)
		if run := p.solve(t); run.Stop == cluster.Met && countWrongAbove(p.truth, run.Memberships, run.Resolution) > 0 {
			t.Errorf("%s: certified with %d wrong", name, len(run.wrongItems))
		}
	}
}
