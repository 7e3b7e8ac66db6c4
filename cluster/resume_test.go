// These tests are too slow for the race detector, which covers the parallel passes in parallel_test.go.
//go:build !race

package cluster_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/simulate"
)

func TestResumesFromAnyPrefix(t *testing.T) {
	t.Parallel()
	for _, p := range []testProblem{
		{truth: simulate.Uniform(150, 6, 2, 7), noise: simulate.Noise{FalseYes: 0.03, FalseNo: 0.03, Unsure: 0.05}},
		{truth: simulate.Planted([]int{70, 40, 25, 15}, 7), noise: simulate.Flip(0.05), options: asPartition},
	} {
		// Twenty runs must all be exact, which the default confidence does not promise.
		p.options.Confidence = 0.999
		whole := p.solve(t)
		for _, count := range []int{1, 37, 200, len(whole.answers) / 2, len(whole.answers)} {
			t.Run(fmt.Sprint(p.options.MaxMemberships, "/", count), func(t *testing.T) {
				t.Parallel()
				prefix := whole.answers[:count]
				partial := fitAnswers(t, p.buildProblem(), prefix)
				if count == len(whole.answers) && len(membership.Wrong(p.truth, partial.Memberships)) > 0 {
					t.Errorf("a fit of all the answers is wrong: %s", partial.Reason)
				}
				for _, warm := range [][][]int32{nil, partial.Memberships} {
					p.resume(t, prefix, warm).requireExact(t, 1.5*whole.questionsPerItem-float64(count)/float64(len(p.truth)))
				}
			})
		}
	}
}

func TestAClusterInsideAnotherIsDropped(t *testing.T) {
	t.Parallel()
	p := testProblem{truth: simulate.Uniform(400, 7, 2, 1), noise: simulate.Flip(0.05)}
	duplicated := slices.Clone(p.truth)
	for item, set := range duplicated {
		if slices.Contains(set, 0) {
			duplicated[item] = append(slices.Clone(set), 7)
		}
	}
	if run := p.resume(t, p.solve(t).answers, duplicated); len(run.wrongItems) > 1 {
		t.Errorf("%d items are wrong", len(run.wrongItems))
	}
}

func TestFinishedRunResumesToTheSameResult(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		for _, p := range []testProblem{
			{truth: simulate.Uniform(300, 6, 2, seed), noise: simulate.Flip(0.05)},
			{truth: simulate.Uniform(300, 6, 2, seed)},
			{truth: simulate.Planted([]int{150, 80, 40, 20}, seed), noise: simulate.Flip(0.05), options: asPartition},
		} {
			whole := p.solve(t)
			again := p.resume(t, whole.answers, whole.Memberships)
			if again.Questions > 0 || again.Stop != whole.Stop || len(membership.Wrong(whole.Memberships, again.Memberships)) > 0 {
				t.Errorf("seed %d: %d more questions: %s", seed, again.Questions, again.Reason)
			}
		}
	}
}

// A warm start has no conditionals yet, and so nothing to tell how well the features separate two clusters.
func TestAWarmStartKeepsClustersThatFewAnswersSeparate(t *testing.T) {
	t.Parallel()
	for seed := range uint64(4) {
		p := testProblem{truth: simulate.Uniform(600, 20, 1, seed), noise: simulate.Flip(0.05), options: cluster.Options{MaxError: 0.03, Seed: seed}}
		p.features = buildVectorFeatures(t, p.truth, 1.2, 0)
		first := p.solve(t)
		problem := p.buildProblem()
		problem.Warm = first.Memberships
		if wrong := membership.Wrong(p.truth, fitAnswers(t, problem, first.answers).Memberships); len(wrong) > len(first.wrongItems)+10 {
			t.Errorf("seed %d: %d wrong, and %d before", seed, len(wrong), len(first.wrongItems))
		}
	}
}

func TestResumingFromCoinTossesFindsNoClusters(t *testing.T) {
	t.Parallel()
	for seed := range uint64(2) {
		p := testProblem{truth: simulate.Uniform(60, 4, 1, seed), noise: simulate.Flip(0.5), options: cluster.Options{Seed: seed}}
		first := p.solve(t)
		if run := p.resume(t, first.answers, first.Memberships); run.Stop != cluster.NoClusters || run.Questions > 0 {
			t.Errorf("seed %d: %d questions: %s", seed, run.Questions, run.Reason)
		}
	}
}

func TestAddedItemsCostNoMoreThanTheFirst(t *testing.T) {
	t.Parallel()
	all := testProblem{truth: simulate.Uniform(660, 7, 2, 1), noise: simulate.Flip(0.05)}
	first := testProblem{truth: all.truth[:600], noise: all.noise}.solve(t)
	all.resume(t, first.answers, append(slices.Clone(first.Memberships), make([][]int32, 60)...)).requireExact(t, 1.2*first.questionsPerItem/11)
}

func TestAddedItemsCanFormANewCluster(t *testing.T) {
	t.Parallel()
	truth := simulate.Uniform(300, 5, 1, 1)
	first := testProblem{truth: truth}.solve(t)
	all := testProblem{truth: append(truth, slices.Repeat([][]int32{{5}}, 25)...)}
	all.resume(t, first.answers, append(slices.Clone(first.Memberships), make([][]int32, 25)...)).requireExact(t, 1.5)
}

// runPipelined keeps at most windowSize questions open and answers one at a time, in a random order, until answerLimit.
// It calls visit after each proposal.
func runPipelined(t testing.TB, p testProblem, windowSize, answerLimit int, visit func(*cluster.Solver, int)) (*cluster.Result, int) {
	p.options.InFlight = windowSize
	solver, random := cluster.NewSolver(p.buildProblem()), rand.New(rand.NewPCG(p.options.Seed, 5))
	var open []answer.Pair
	isAsked, answerCount := map[uint64]bool{}, 0
	for ; answerCount < answerLimit; answerCount++ {
		pairs, err := solver.Propose(t.Context(), windowSize-len(open))
		if err != nil {
			t.Fatal(err)
		}
		for _, pair := range pairs {
			if isAsked[pair.Key()] || pair.A == pair.B {
				t.Fatalf("asked %v, which may not be asked", pair)
			}
			isAsked[pair.Key()] = true
		}
		if open = append(open, pairs...); len(open) == 0 {
			break
		}
		if visit != nil {
			visit(solver, answerCount)
		}
		index := random.IntN(len(open))
		solver.Observe([]answer.Answer{p.buildLabeler().Answer(open[index], 0)})
		open = slices.Delete(open, index, index+1)
	}
	result, err := solver.Result(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return result, answerCount
}

func TestAnswersOutOfOrder(t *testing.T) {
	t.Parallel()
	for _, p := range []testProblem{
		{truth: simulate.Uniform(200, 6, 2, 9), noise: simulate.Flip(0.05)},
		{truth: simulate.Planted([]int{100, 50, 30, 20}, 9), noise: simulate.Flip(0.05), options: asPartition},
	} {
		p.options.Anchored = true
		result, answerCount := runPipelined(t, p, 8, 1<<30, nil)
		run := testRun{RunResult: &cluster.RunResult{Result: result}, wrongItems: membership.Wrong(p.truth, result.Memberships), questionsPerItem: float64(answerCount) / 200}
		run.requireExact(t, 15)
	}
}

func TestResultEndsWhereverARunIsCut(t *testing.T) {
	t.Parallel()
	for cut := 40; cut < 600; cut += 80 {
		if result, _ := runPipelined(t, testProblem{truth: simulate.Uniform(120, 6, 2, uint64(cut))}, 16, cut, nil); len(result.Memberships) != 120 || result.Stop == cluster.Met {
			t.Errorf("cut after %d answers: %s", cut, result.Reason)
		}
	}
}

func TestRemainingQuestionsAreEstimatedWithinAFactorOfTwo(t *testing.T) {
	t.Parallel()
	tickets := simulate.Uniform(400, 12, 1, 1)
	for name, p := range map[string]testProblem{
		"overlap":   {truth: simulate.Uniform(400, 7, 2, 1), noise: simulate.Flip(0.05)},
		"partition": {truth: simulate.Uniform(400, 8, 1, 1), noise: simulate.Flip(0.1)},
		"long tail": {truth: simulate.LongTail(300, 60, 1.1, 1)},
		"features":  {truth: tickets, features: buildVectorFeatures(t, tickets, 2, 0), noise: simulate.Flip(0.02), options: cluster.Options{MaxError: 0.02}},
	} {
		var estimates []int64
		_, total := runPipelined(t, p, 32, 1<<30, func(solver *cluster.Solver, _ int) { estimates = append(estimates, solver.Progress().QuestionsToGo) })
		for _, fifth := range []int{1, 2, 3} {
			done := total * fifth / 5
			if ratio := float64(estimates[done]) / float64(total-done); ratio < 0.5 || ratio > 2 {
				t.Errorf("%s: after %d of %d answers, the estimate is %d", name, done, total, estimates[done])
			}
		}
	}
}

// solveInRounds runs as an offline crowd does: each round has a new solver, which starts from a fit of the answers.
func (p testProblem) solveInRounds(t *testing.T, maxRoundCount int) (roundSizes []int, memberships [][]int32) {
	t.Helper()
	problem, reply := p.buildProblem(), p.buildLabeler().NewAnswerFunc(0)
	var answers []answer.Answer
	for len(roundSizes) < maxRoundCount {
		solver := cluster.NewSolver(problem)
		solver.Observe(answers)
		pairs, err := solver.Propose(t.Context(), problem.InFlight)
		if err != nil {
			t.Fatal(err)
		}
		if len(pairs) == 0 {
			break
		}
		for _, pair := range pairs {
			answers = append(answers, reply(pair, 0))
		}
		roundSizes, problem.Warm = append(roundSizes, len(pairs)), fitAnswers(t, problem, answers).Memberships
	}
	return roundSizes, problem.Warm
}

func TestAFewNoisyAnswersDoNotEndAResumedRun(t *testing.T) {
	t.Parallel()
	const roundCount = 11
	p := testProblem{truth: simulate.Uniform(150, 6, 2, 2), noise: simulate.Flip(0.05), options: cluster.Options{MaxError: 0.02, InFlight: 4096, Seed: 2}}
	if roundSizes, _ := p.solveInRounds(t, roundCount); len(roundSizes) < roundCount {
		t.Errorf("the run ended after rounds of %v questions", roundSizes)
	}
}

func TestBatchedRoundsAreFewAndFull(t *testing.T) {
	t.Parallel()
	const maxRoundCount = 25
	p := testProblem{truth: simulate.Uniform(150, 6, 2, 2), noise: simulate.Flip(0.05), options: cluster.Options{MaxError: 0.02, InFlight: 4096, Batched: true, Seed: 2}}
	roundSizes, memberships := p.solveInRounds(t, maxRoundCount)
	if wrongCount := len(membership.Wrong(p.truth, memberships)); wrongCount > 6 || len(roundSizes) == maxRoundCount || slices.Min(roundSizes) < 10 {
		t.Errorf("%d wrong after rounds of %v questions", wrongCount, roundSizes)
	}
}
