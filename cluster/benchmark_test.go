package cluster_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/simulate"
)

// runBenchmark reports the questions, the wrong items, and how long the slowest round takes to choose.
func runBenchmark(b *testing.B, p testProblem) {
	var questionCount, wrongCount int
	var longestWait time.Duration
	for b.Loop() {
		solver, labeler := cluster.NewSolver(p.buildProblem()), p.buildLabeler()
		for answers := []answer.Answer{{}}; len(answers) > 0; {
			start := time.Now()
			pairs, err := solver.Propose(b.Context(), p.options.InFlight)
			if longestWait = max(longestWait, time.Since(start)); err != nil {
				b.Fatal(err)
			}
			answers = answers[:0]
			for _, pair := range pairs {
				answers = append(answers, labeler.Answer(pair, 0))
			}
			solver.Observe(answers)
			questionCount += len(pairs)
		}
		result, err := solver.Result(b.Context())
		if err != nil {
			b.Fatal(err)
		}
		wrongCount += len(membership.Wrong(p.truth, result.Memberships))
	}
	b.ReportMetric(float64(questionCount)/float64(b.N*len(p.truth)), "questions/item")
	b.ReportMetric(float64(wrongCount)/float64(b.N), "wrong")
	b.ReportMetric(float64(longestWait.Milliseconds()), "ms/slowest-round")
}

func BenchmarkSolve(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		options := cluster.Options{InFlight: 4096}
		b.Run(fmt.Sprint("overlap/", n), func(b *testing.B) {
			runBenchmark(b, testProblem{truth: simulate.Uniform(n, 16, 2, 1), noise: simulate.Flip(0.05), options: options})
		})
		options.MaxError = 0.02
		for name, truth := range map[string][][]int32{
			"topics":     simulate.Uniform(n, 50, 1, 1),
			"tiny":       simulate.Planted(slices.Repeat([]int{4}, n/4), 1),
			"duplicates": buildDuplicates(n/10, n-n/5, 1),
		} {
			b.Run(fmt.Sprint(name, "/", n), func(b *testing.B) {
				texts := simulate.GenerateTexts(truth, simulate.TextOptions{Signal: 0.8}, 1)
				runBenchmark(b, testProblem{truth: truth, noise: simulate.Flip(0.02), options: options, features: buildTextFeatures(b, texts)})
			})
		}
	}
}

// BenchmarkFitSparse has clusters of four, an answer on each pair inside one, and as many on random pairs.
func BenchmarkFitSparse(b *testing.B) {
	for _, n := range []int{2000, 20_000} {
		p, random := testProblem{truth: simulate.Planted(slices.Repeat([]int{4}, n/4), 1), noise: simulate.Flip(0.02)}, rand.New(rand.NewPCG(1, 1))
		var answers []answer.Answer
		for _, members := range membership.Members(p.truth) {
			for index, item := range members {
				for _, other := range members[:index] {
					answers = append(answers, p.buildLabeler().Answer(answer.Pair{A: item, B: other}, 0), p.buildLabeler().Answer(answer.Pair{A: item, B: random.Int32N(int32(n))}, 0))
				}
			}
		}
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			var wrongCount int
			for b.Loop() {
				wrongCount = len(membership.Wrong(p.truth, fitAnswers(b, p.buildProblem(), answers).Memberships))
			}
			b.ReportMetric(float64(wrongCount), "wrong")
		})
	}
}

// BenchmarkSolveSets has short texts on 50 topics, in sets of 12.
func BenchmarkSolveSets(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			p := mixedProblem{}
			p.truth, p.noise = simulate.Uniform(n, 50, 1, 1), simulate.Noise{Misplace: 0.02}
			p.options = cluster.Options{SetSize: 12, MaxError: 0.02, InFlight: 4096}
			texts := simulate.GenerateTexts(p.truth, simulate.TextOptions{Signal: 0.4}, 1)
			var run mixedRun
			for b.Loop() {
				p.features = buildTextFeatures(b, texts)
				run = p.solve(b)
			}
			b.ReportMetric(run.shownPerItem, "shown/item")
			b.ReportMetric(float64(len(run.wrongItems)), "wrong")
		})
	}
}
