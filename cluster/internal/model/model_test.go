package model

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/combin"
	"pgregory.net/rapid"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/state"
)

func TestFastExpAndFastLog(t *testing.T) {
	for x := -40.0; x < 40; x += 0.0137 {
		if ratio := FastExp(x) / math.Exp(x); math.Abs(ratio-1) > 3e-4 {
			t.Fatalf("e^%g is off by a factor of %g", x, ratio)
		}
		if actual := FastLog(math.Exp(x)); math.Abs(actual-x) > 1e-5 {
			t.Fatalf("log e^%g is %g", x, actual)
		}
	}
}

func TestSetPriorSumsToItsCardinalityShares(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		anySet := rapid.Map(rapid.SliceOfNDistinct(rapid.Int32Range(0, 5), 0, 4, rapid.ID), func(set []int32) []int32 { return slices.Sorted(slices.Values(set)) })
		var sets []SetCount
		for _, set := range rapid.SliceOfNDistinct(anySet, 1, 20, state.HashSet).Draw(t, "sets") {
			sets = append(sets, SetCount{set, float64(rapid.IntRange(1, 30).Draw(t, "count"))})
		}
		prior := FitSetPrior(sets, CardinalityHint{}, 0.1)
		for cardinality, logShare := range prior.Base.LogShares {
			var total float64
			for _, indices := range combin.Combinations(len(prior.Base.Clusters), cardinality) {
				var set []int32
				for _, index := range indices {
					set = append(set, prior.Base.Clusters[index])
				}
				count, _ := prior.GetCount(state.HashSet(set))
				total += math.Exp(prior.ComputeLogProbability(cardinality, prior.Base.SumLogWeights(set), count))
			}
			if math.Abs(math.Log(total)-logShare) > 1e-3 {
				t.Fatalf("sets of cardinality %d add up to %g, expected %g", cardinality, total, math.Exp(logShare))
			}
		}
	})
}

func TestNoiseGradientMatchesFiniteDifferences(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		noise := &Noise{parameters: rapid.SliceOfN(rapid.Float64Range(-1.5, 1.5), parameterFirstLabeler+4, parameterFirstLabeler+4).Draw(t, "parameters"), errorScale: 1}
		small := rapid.Uint8Range(0, 2)
		class := state.ObservationClass{
			Labeler: rapid.Int32Range(0, 2).Draw(t, "labeler"), Verdict: answer.Verdict(rapid.IntRange(0, 3).Draw(t, "verdict")), SharedCount: small.Draw(t, "shared"),
			SimilarityBin: rapid.Uint8Range(0, similarityBinCount).Draw(t, "bin"), EarlierYesCount: small.Draw(t, "yeses"), EarlierNoCount: small.Draw(t, "noes"),
		}
		level, gradient := int(small.Draw(t, "level")), make([]float64, len(noise.parameters))
		noise.addGradient(class, level, 1, gradient)
		for i, actual := range gradient {
			const step = 1e-6
			before := math.Log(noise.ComputeLikelihood(class, level, 0))
			noise.parameters[i] += step
			if expected := (math.Log(noise.ComputeLikelihood(class, level, 0)) - before) / step; math.Abs(actual-expected) > 1e-3 {
				t.Fatalf("parameter %d: %g, expected %g", i, actual, expected)
			}
		}
	})
}

// buildCounts counts answerCount answers at each level, with the given yes rates.
func buildCounts(answerCount float64, yesRates ...float64) *SufficientStatistics {
	graph := state.NewGraph(0)
	yes, no := graph.InternClass(state.ObservationClass{Verdict: answer.Yes}), graph.InternClass(state.ObservationClass{Verdict: answer.No})
	counts := NewSufficientStatistics(graph)
	for level, rate := range yesRates {
		counts.Add(yes, level, answerCount*rate)
		counts.Add(no, level, answerCount*(1-rate))
	}
	return counts
}

func TestLearnsTheYesRateAtEachLevel(t *testing.T) {
	for _, expected := range [][]float64{{0.1, 0.9, 0.9}, {0.3, 0.7, 0.7}, {0.5, 0.9, 0.99}} {
		counts := buildCounts(10_000, expected...)
		rates := (&NoiseEvidence{Counts: counts}).FitNoise(NewNoise(0.03, 0.03), 1).ComputeRates(counts, state.SourceLabeler)
		for level, rate := range rates.YesRates {
			if math.Abs(rate-expected[level]) > 0.003 {
				t.Errorf("learned %v, expected %v", rates.YesRates, expected)
			}
		}
	}
}

func TestAnswersThatAloneDecideSayNothingOfTheNoise(t *testing.T) {
	const itemCount = 500
	fitFalsePositiveRate := func(cases []NoiseCase) float64 {
		// Each item had one no and one yes, and would be elsewhere had either been wrong.
		counts := buildCounts(itemCount, 0, 1)
		return (&NoiseEvidence{Counts: counts, Cases: cases, TreeEdgeCount: itemCount}).FitNoise(NewNoise(0.03, 0.03), 1).ComputeRates(counts, state.SourceLabeler).FalsePositiveRate()
	}
	counts := buildCounts(0)
	yesIsFalse, noIsFalse := CellChange{counts.GetCell(0, 1), counts.GetCell(0, 0)}, CellChange{counts.GetCell(1, 0), counts.GetCell(1, 1)}
	cases := []NoiseCase{{Weight: itemCount, Alternatives: []Alternative{{Changes: []CellChange{yesIsFalse}}, {Changes: []CellChange{yesIsFalse, noIsFalse}}}}}
	if counted, expanded := fitFalsePositiveRate(nil), fitFalsePositiveRate(cases); counted > 1e-4 || expanded < 20*counted {
		t.Errorf("the false positive rate is %g by counting, and %g with the alternatives", counted, expanded)
	}
}

func TestSoftmaxLearnsOnlyFromCasesWithEvidence(t *testing.T) {
	const weight = 3
	random := rand.New(rand.NewPCG(1, 1))
	var informative, uninformative []SoftmaxCase
	for range 2000 {
		options := make([]SoftmaxOption, 4)
		chosen, best := 0, math.Inf(-1)
		for i := range options {
			options[i].Covariates[covariateNearest], options[i].Likelihood = float32(random.NormFloat64()), 1
			if score := weight*float64(options[i].Covariates[covariateNearest]) - math.Log(random.ExpFloat64()); score > best {
				chosen, best = i, score
			}
		}
		uninformative = append(uninformative, SoftmaxCase{Options: slices.Clone(options)})
		for i := range options {
			if i != chosen {
				options[i].Likelihood = 1e-6
			}
		}
		informative = append(informative, SoftmaxCase{Options: options})
	}
	if actual := FitSoftmax(informative, NewSoftmax(), 30).Weights[covariateNearest]; math.Abs(float64(actual)-weight) > 0.3 {
		t.Errorf("learned %g, expected %d", actual, weight)
	}
	if actual := FitSoftmax(uninformative, NewSoftmax(), 30); actual != NewSoftmax() {
		t.Errorf("learned %v from no evidence", actual)
	}
}
