package driver

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/services/solver/input"
)

func chain(length int) (pairs []cluster.Question, answers []answer.Answer) {
	for i := range int32(length) {
		pairs = append(pairs, cluster.Question{A: i + 1, B: i})
		answers = append(answers, answer.Answer{Pair: pairs[i].Pair, Verdict: answer.Yes})
	}
	return pairs, answers
}

func TestLockstepRestoresOrderAndSides(t *testing.T) {
	pairs, expected := chain(100)
	pairs, expected = append(pairs, pairs[99]), append(expected, expected[99])
	w := newWindow(lockstepFrom)
	w.ask(pairs)
	for _, i := range rand.New(rand.NewPCG(1, 2)).Perm(len(expected)) {
		if w.ready() {
			t.Fatal("ready before the round is answered")
		}
		w.receive(input.Batch{Pairs: []answer.Answer{{A: expected[i].B, B: expected[i].A, Verdict: answer.Yes}}})
	}
	if !w.ready() || !slices.Equal(w.take(false).Pairs, expected) || w.open() != 0 {
		t.Error("the round did not come back as it was proposed")
	}
}

func TestPipelineStepsDoNotDependOnBatching(t *testing.T) {
	pairs, answers := chain(128)
	steps := func(batch int) (sizes []int) {
		w := newWindow(64)
		w.ask(pairs)
		for chunk := range slices.Chunk(answers, batch) {
			for w.receive(input.Batch{Pairs: chunk}); w.open() > 0 && w.ready(); {
				sizes = append(sizes, w.take(false).Len())
			}
		}
		return sizes
	}
	expected := steps(1)
	for _, batch := range []int{7, 64, 128} {
		if got := steps(batch); !slices.Equal(got, expected) || got[0] != 32 {
			t.Errorf("batches of %d: steps %v, but singly %v", batch, got, expected)
		}
	}
}

func TestUnaskedAnswersAreKeptButEndNoWait(t *testing.T) {
	pairs, answers := chain(3)
	w := newWindow(1)
	w.ask(pairs[:1])
	if w.receive(input.Batch{Pairs: answers[1:]}); w.ready() {
		t.Error("ready with no answer to the open question")
	}
	if w.receive(input.Batch{Pairs: answers[:1]}); !w.ready() || w.take(false).Len() != 3 {
		t.Error("the step lacks the late answers")
	}
}

func TestAnAnswerClosesOnlyTheQuestionOfItsKindAndRole(t *testing.T) {
	set, pair := answer.Set{Items: []int32{0, 1}, Names: []string{"refunds"}}, answer.Pair{A: 0, B: 1}
	reordered := answer.Set{Items: []int32{1, 0}, Names: set.Names}
	w := newWindow(lockstepFrom)
	w.ask([]cluster.Question{{Set: &set, IsReview: true}, {Pair: pair, IsReview: true}, {Set: &set}, {Pair: pair}})
	firstLabelerBatch := input.Batch{Pairs: []answer.Answer{{Pair: pair}}, Sets: []answer.SetAnswer{{Set: reordered}}}
	w.receive(firstLabelerBatch)
	if w.receive(firstLabelerBatch); w.waiting != 2 {
		t.Fatalf("%d questions are waiting, expected the reviewer's 2", w.waiting)
	}
	w.receive(input.Batch{Pairs: []answer.Answer{{Pair: pair, IsReview: true}}, Sets: []answer.SetAnswer{{Set: set, IsReview: true}}})
	if !w.ready() {
		t.Fatal("the round is not ready")
	}
	// Answers that no question waited for come first.
	if step := w.take(false); len(step.Pairs) != 3 || len(step.Sets) != 3 || !step.Pairs[1].IsReview || !step.Sets[1].IsReview {
		t.Errorf("the step %+v is not in the order proposed", step)
	}
}
