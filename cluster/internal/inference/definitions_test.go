package inference

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
	"github.com/akin/akin/internal/simulate"
)

// These test the fast sums against their slow definitions.

var allClusters = []int32{0, 1, 2, 3, 4, 5}

var anySet = rapid.Custom(func(t *rapid.T) []int32 {
	return append([]int32{}, slices.Sorted(slices.Values(rapid.SliceOfNDistinct(rapid.SampledFrom(allClusters), 0, 4, rapid.ID).Draw(t, "set")))...)
})

var anyClass = rapid.Custom(func(t *rapid.T) state.ObservationClass {
	class := state.ObservationClass{Verdict: answer.Verdict(rapid.IntRange(0, 3).Draw(t, "verdict"))}
	if class.Verdict == answer.Count {
		class.SharedCount = rapid.Uint8Range(0, 4).Draw(t, "shared")
	}
	return class
})

func TestAccumulatorIsTheLogLikelihood(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		classes, references := rapid.SliceOfN(anyClass, 12, 12).Draw(t, "classes"), rapid.SliceOfN(anySet, 12, 12).Draw(t, "references")
		graph, noise := state.NewGraph(0), model.NewNoise(0.1, 0.2)
		for _, class := range append(classes, state.ObservationClass{Verdict: answer.Count, SharedCount: 4}) {
			graph.InternClass(class)
		}
		var a likelihoodAccumulator
		a.reset(model.NewUnsmoothedTable(noise, graph), len(allClusters))
		for i, class := range classes {
			a.addObservation(i, graph.InternClass(class), 0, references[i])
		}
		set := anySet.Draw(t, "own")
		a.moveTo(anySet.Draw(t, "earlier"))
		a.visitEdits(set, allClusters, true, func(drop, add int32, total model.LogLikelihood) {
			var expected float64
			for i, class := range classes {
				expected += math.Log(noise.ComputeLikelihood(class, state.CountShared(state.EditSet(set, drop, add), references[i]), 0))
			}
			if math.Abs(expected-float64(total.Regular)) > 1e-3 {
				t.Fatalf("without %d and with %d: %g, expected %g", drop, add, total.Regular, expected)
			}
		})
	})
}

func buildGraph(truth [][]int32, noise simulate.Noise, seed uint64) (*state.Graph, []answer.Answer) {
	graph, labeler := state.NewGraph(len(truth)), simulate.Labeler{Truth: truth, Noise: noise, Seed: seed}
	var answers []answer.Answer
	for a := range int32(len(truth)) {
		for b := range a {
			if pair := (answer.Pair{A: a, B: b}); simulate.DrawUniform(seed, pair) < 0.4 {
				answers = append(answers, labeler.Answer(pair, 0))
				graph.AddAnswer(pair, state.ObservationClass{Verdict: answers[len(answers)-1].Verdict})
			}
		}
	}
	return graph, answers
}

func TestSearchMovesKeepTheScoreExactAndNeverLowerIt(t *testing.T) {
	for seed := range uint64(6) {
		graph, _ := buildGraph(simulate.Uniform(40, 6, 2, seed), simulate.Flip(0.05), seed)
		s := NewSearch(graph, sampleSets(40, 4, model.CardinalityHint{}, seed), model.CardinalityHint{}, seed)
		for _, move := range s.listMoves(true) {
			before := s.ComputeScore()
			isKept := s.try(0, move.apply)
			after, expected := s.ComputeScore(), NewSearch(graph, s.Sets, model.CardinalityHint{}, 0).ComputeScore()
			if math.Abs(after-expected) > 1e-3 || isKept && after <= before || !isKept && math.Abs(after-before) > 1e-3 {
				t.Fatalf("seed %d: kept %v, score %g to %g, recomputed %g", seed, isKept, before, after, expected)
			}
		}
	}
}

// With no features and no pair effects, a merge's odds are the ratio of the joint probabilities.
func TestMergeOddsAreTheRatioOfJointProbabilities(t *testing.T) {
	truth := simulate.Planted([]int{5, 3}, 1)
	_, answers := buildGraph(truth, simulate.Flip(0.3), 1)
	b := NewBelief(len(truth), nil, model.CardinalityHint{}, 1)
	b.AddAnswers(answers, func(answer.Answer) bool { return false })
	b.Adopt([]int32{0, 1, 2, 3, 4, 5, 6, 7}, truth, nil)
	b.setNoise(model.NewNoise(0.3, 0.3))
	for side := range b.Effects.RobustLogWeights {
		b.Effects.RobustLogWeights[side] = model.EffectVector{-99, -99, -99, 0, -99, -99, -99}
	}
	computeLogJoint := func(sets [][]int32, sizes ...int32) (sum float64) {
		for _, size := range sizes {
			sum += model.LogGamma(float64(size+1)) + b.SizePrior.GetLogCount(size)
		}
		b.Graph.VisitAnswers(sets, func(item int32, link state.Link) {
			sum += math.Log(b.Noise.ComputeLikelihood(b.Graph.Classes[link.Class], state.CountShared(sets[item], sets[link.Other]), 0))
		})
		return sum
	}
	expected := computeLogJoint(slices.Repeat([][]int32{{0}}, len(truth)), 8) - computeLogJoint(truth, 5, 3)
	b.Prepare()
	smaller := int32(slices.Index(b.Sizes, 3))
	block := b.evaluateBlock(b.workers[0], b.PureGroups[smaller].Members, smaller, false)
	if actual := model.Logit(block.Error); math.Abs(actual-expected) > 1e-2 {
		t.Errorf("log-odds %g, expected %g", actual, expected)
	}
}

func TestSubtreesIncludeEveryPartThatHangsOnOneYes(t *testing.T) {
	// Two triangles and a square, joined in a chain.
	graph := state.NewGraph(10)
	for _, pair := range [][2]int32{{0, 1}, {1, 2}, {0, 2}, {2, 3}, {3, 4}, {4, 5}, {5, 6}, {6, 3}, {3, 5}, {6, 7}, {7, 8}, {8, 9}, {7, 9}} {
		graph.AddAnswer(answer.Pair{A: pair[0], B: pair[1]}, state.ObservationClass{Verdict: answer.Yes})
	}
	members := []int32{0, 1, 2, 3, 4, 5, 6, 7, 8, 9}
	edges, _ := buildMemberGraph(graph, members)
	subtrees := listSubtrees(edges, members)
	for _, expected := range [][]int32{{0, 1, 2}, {7, 8, 9}} {
		if !slices.ContainsFunc(subtrees, func(subtree []int32) bool { return isSameSubset(subtree, expected) }) {
			t.Errorf("%v is not among %v", expected, subtrees)
		}
	}
}
