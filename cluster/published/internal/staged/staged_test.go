package staged

import (
	"context"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/simulate"
)

// twoStageMethod asks a sample of ten and then the rest against it, and checks that each stage's answers are all in.
type twoStageMethod struct {
	t          *testing.T
	answers    *AnswerMatrix
	stageCount int
}

func (m *twoStageMethod) GetNextStage(context.Context) (*Stage, error) {
	for position := range int32([]int{0, 10, m.answers.CountItems()}[m.stageCount]) {
		for partner := range min(position, 10) {
			if _, known := m.answers.GetSharedCount(position, partner); !known {
				m.t.Errorf("stage %d ended with no answer for %d and %d", m.stageCount, position, partner)
			}
		}
	}
	m.stageCount++
	return []*Stage{NewAllPairsStage("", ListRange(0, 10)), NewBipartiteStage("", ListRange(10, m.answers.CountItems()), ListRange(0, 10)), nil}[m.stageCount-1], nil
}

func (m *twoStageMethod) Result(context.Context) (*cluster.Result, error) {
	return &cluster.Result{}, nil
}

func TestAsksEachPairOnceInAnyAnswerOrder(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 1))
	answers := NewAnswerMatrix(cluster.Problem{Items: 100})
	algorithm := NewAlgorithm(&twoStageMethod{t: t, answers: answers}, answers, cluster.Options{})
	earlier := answer.Pair{A: answers.GetItem(50), B: answers.GetItem(3)}
	algorithm.Observe([]answer.Answer{{Pair: earlier, Verdict: answer.Yes}})
	asked := map[uint64]bool{earlier.Key(): true}
	var pending []answer.Pair
	for {
		pairs, err := algorithm.Propose(t.Context(), 1+rng.IntN(5))
		if _, resultErr := algorithm.Result(t.Context()); err != nil || resultErr != nil {
			t.Fatal(err, resultErr)
		}
		for _, pair := range pairs {
			if asked[pair.Key()] {
				t.Fatalf("%v was asked twice", pair)
			}
			asked[pair.Key()] = true
		}
		if pending = append(pending, pairs...); len(pending) == 0 {
			break
		}
		index := rng.IntN(len(pending))
		algorithm.Observe([]answer.Answer{{Pair: pending[index], Verdict: answer.No}})
		pending = slices.Delete(pending, index, index+1)
	}
	if len(asked) != 45+900 {
		t.Errorf("asked %d pairs, expected 945", len(asked))
	}
}

func TestAddedItemsKeepTheOrderOfTheOthers(t *testing.T) {
	before, after := NewAnswerMatrix(cluster.Problem{Items: 100}).items, NewAnswerMatrix(cluster.Problem{Items: 110}).items
	if !slices.Equal(before, slices.DeleteFunc(after, func(item int32) bool { return item >= 100 })) {
		t.Error("the order changed")
	}
}

func TestVotesUseTheMajority(t *testing.T) {
	answers := NewAnswerMatrix(cluster.Problem{Items: 2})
	for i, step := range []struct {
		verdict answer.Verdict
		shared  int
		known   bool
	}{{answer.Unsure, 0, false}, {answer.Yes, 1, true}, {answer.No, 0, false}, {answer.No, 0, true}, {answer.Unsure, 0, true}} {
		answers.recordAnswer(answer.Answer{Pair: answer.Pair{A: 1}, Verdict: step.verdict})
		if shared, known := answers.GetSharedCount(0, 1); shared != step.shared || known != step.known {
			t.Errorf("after vote %d: %d, %v", i, shared, known)
		}
	}
}

func TestNoisyFitAcceptsOnlyTheTruth(t *testing.T) {
	truth, noise := simulate.Uniform(300, 6, 2, 1), simulate.Flip(0.1)
	answers, labeler := NewAnswerMatrix(cluster.Problem{Items: 300}), simulate.Labeler{Truth: truth, Noise: noise}
	memberships := make([][]int32, 300)
	for i := range int32(300) {
		memberships[i] = truth[answers.GetItem(i)]
		for j := range min(i, 150) {
			answers.recordAnswer(labeler.Answer(answer.Pair{A: answers.GetItem(i), B: answers.GetItem(j)}, 0))
		}
	}
	checkFit := func(memberships [][]int32, assumed simulate.Noise) cluster.Stop {
		return answers.BuildGrid(150).CheckNoisyFit(memberships, NoiseAssumptions{YesProbability: assumed.YesProbability, HasFixedMembershipCount: true}, cluster.Options{}).Stop
	}
	if checkFit(memberships, noise) != cluster.Met || checkFit(memberships, simulate.Flip(0.05)) != cluster.Misfit {
		t.Error("the truth must pass at its own noise, and not at less")
	}
	for _, position := range []int{0, 299} {
		for _, set := range simulate.UniformRange(30, 6, 1, 3, 2) {
			changed := slices.Clone(memberships)
			if changed[position] = set; !slices.Equal(set, memberships[position]) && checkFit(changed, noise) == cluster.Met {
				t.Errorf("%v passed in place of %v", set, memberships[position])
			}
		}
	}
}
