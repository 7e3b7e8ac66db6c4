package cluster_test

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/features"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/simulate"
)

var asPartition = cluster.Options{MinMemberships: 1, MaxMemberships: 1}

// testProblem is a truth, its labeler, and what the solver is told.
type testProblem struct {
	truth    [][]int32
	noise    simulate.Noise
	options  cluster.Options
	features features.Features
}

type testRun struct {
	*cluster.RunResult
	answers          []answer.Answer
	wrongItems       []int32
	questionsPerItem float64
}

func (p testProblem) buildProblem() cluster.Problem {
	return cluster.Problem{Items: len(p.truth), Options: p.options, Features: p.features}
}

func (p testProblem) buildLabeler() simulate.Labeler {
	labeler := simulate.Labeler{Truth: p.truth, Noise: p.noise, Seed: p.options.Seed}
	if p.features != nil {
		labeler.Similarity = p.features.CosineSimilarity
	}
	return labeler
}

func (p testProblem) answerAllPairs() (answers []answer.Answer) {
	for a := range int32(len(p.truth)) {
		for b := range a {
			answers = append(answers, p.buildLabeler().Answer(answer.Pair{A: a, B: b}, 0))
		}
	}
	return answers
}

func (p testProblem) solve(t testing.TB) testRun { return p.resume(t, nil, nil) }

// resume solves from earlier answers and sets, and fails if one of those answers is asked for again.
func (p testProblem) resume(t testing.TB, earlier []answer.Answer, warm [][]int32) (run testRun) {
	t.Helper()
	problem, reply := p.buildProblem(), p.buildLabeler().NewAnswerFunc(int64(len(earlier)))
	problem.Warm = warm
	isKnown := map[uint64]bool{}
	for _, a := range earlier {
		isKnown[a.Key()] = true
	}
	newAlgorithm := func(problem cluster.Problem) (cluster.Algorithm, error) {
		solver := cluster.NewSolver(problem)
		solver.Observe(earlier)
		return solver, nil
	}
	var err error
	run.RunResult, err = cluster.RunInProcess(t.Context(), newAlgorithm, problem, func(pair answer.Pair, repeatIndex int) answer.Answer {
		if isKnown[pair.Key()] {
			t.Fatalf("asked %v again", pair)
		}
		run.answers = append(run.answers, reply(pair, repeatIndex))
		return run.answers[len(run.answers)-1]
	})
	if err != nil {
		t.Fatal(err)
	}
	run.wrongItems, run.questionsPerItem = membership.Wrong(p.truth, run.Memberships), float64(run.Questions)/float64(max(len(p.truth), 1))
	return run
}

func fitAnswers(t testing.TB, problem cluster.Problem, answers []answer.Answer) *cluster.Result {
	t.Helper()
	solver := cluster.NewSolver(problem)
	solver.Observe(answers)
	result, err := solver.Result(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func (r testRun) requireExact(t *testing.T, maxQuestionsPerItem float64) {
	t.Helper()
	if len(r.wrongItems) > 0 || r.Stop != cluster.Met || r.questionsPerItem > maxQuestionsPerItem {
		t.Errorf("%d wrong at %.1f questions an item (expected at most %.1f): %s", len(r.wrongItems), r.questionsPerItem, maxQuestionsPerItem, r.Reason)
	}
}

func buildTextFeatures(t testing.TB, texts []string) features.Features {
	f, err := features.FromColumns(t.Context(), [][]string{texts})
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// buildVectorFeatures gives each item the sum of its clusters' random directions, plus noise of the given deviation.
// The fraction shuffledShare of the items then trade vectors at random.
func buildVectorFeatures(t testing.TB, truth [][]int32, deviation, shuffledShare float64) features.Features {
	const dimensionCount = 48
	random := rand.New(rand.NewPCG(1, 2))
	centers := make([][dimensionCount]float64, membership.Clusters(truth))
	for c := range centers {
		for d := range dimensionCount {
			centers[c][d] = random.NormFloat64()
		}
	}
	apparent, shuffled := slices.Clone(truth), random.Perm(len(truth))[:int(shuffledShare*float64(len(truth)))]
	for i, item := range shuffled {
		apparent[item] = truth[shuffled[(i+1)%len(shuffled)]]
	}
	var values []float32
	for _, set := range apparent {
		for d := range dimensionCount {
			value := deviation * random.NormFloat64()
			for _, c := range set {
				value += centers[c][d]
			}
			values = append(values, float32(value))
		}
	}
	f, err := features.FromVectors(t.Context(), dimensionCount, values)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

// buildDuplicates returns pairCount clusters of two, and singletonCount clusters of one.
func buildDuplicates(pairCount, singletonCount int, seed uint64) [][]int32 {
	return simulate.Planted(append(slices.Repeat([]int{2}, pairCount), slices.Repeat([]int{1}, singletonCount)...), seed)
}
