package cluster_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/simulate"
)

// mixedProblem is a testProblem that may have sets, constraints and a reviewer, who makes no errors.
type mixedProblem struct {
	testProblem
	constraints cluster.Constraints
	// clusterNames are the names that the labeler knows the true clusters by.
	clusterNames []string
}

type mixedRun struct {
	*cluster.Result
	pairs      []answer.Answer
	sets       []answer.SetAnswer
	wrongItems []int32
	// questionCounts counts the new questions to the first labeler and to the reviewer.
	questionCounts [2]int
	// shownPerItem is the items that the first labeler read, with a listed name as 0.3, for each item.
	shownPerItem float64
}

func (p mixedProblem) solve(t testing.TB) mixedRun {
	return p.resume(t, mixedRun{}, p.buildSetLabeler())
}

func (p mixedProblem) buildSetLabeler() *simulate.SetLabeler {
	return simulate.NewSetLabeler(p.buildLabeler(), p.clusterNames)
}

// resume solves from the answers of an earlier run, and fails if a question is repeated or over a limit.
func (p mixedProblem) resume(t testing.TB, earlier mixedRun, setLabeler *simulate.SetLabeler) mixedRun {
	t.Helper()
	problem := p.buildProblem()
	problem.Constraints = p.constraints
	solver, run, isAsked := cluster.NewSolver(problem), mixedRun{pairs: slices.Clone(earlier.pairs), sets: slices.Clone(earlier.sets)}, map[string]bool{}
	getKey := func(items []int32, names []string, isReview bool) string {
		return fmt.Sprint(slices.Sorted(slices.Values(items)), slices.Sorted(slices.Values(names)), isReview)
	}
	for _, a := range run.pairs {
		isAsked[getKey([]int32{a.A, a.B}, []string{"pair"}, a.IsReview)] = true
	}
	for _, a := range run.sets {
		isAsked[getKey(a.Items, a.Names, a.IsReview)] = true
	}
	solver.Observe(run.pairs)
	solver.ObserveSets(run.sets)
	for {
		questions, err := solver.ProposeQuestions(t.Context(), max(p.options.InFlight, 1<<20*toIndex(p.options.InFlight == 0)))
		if err != nil {
			t.Fatal(err)
		}
		if len(questions) == 0 {
			break
		}
		for _, q := range questions {
			items, names, shownCount := []int32{q.A, q.B}, []string{"pair"}, 2.0
			if q.Set != nil {
				items, names, shownCount = q.Set.Items, q.Set.Names, float64(len(q.Set.Items))+0.3*float64(len(q.Set.Names))
			}
			key := getKey(items, names, q.IsReview)
			if isAsked[key] || len(items) > max(p.options.SetSize, 2) || len(items)+len(names) < 2 || len(slices.Compact(slices.Sorted(slices.Values(items)))) < len(items) {
				t.Fatalf("may not ask %s", key)
			}
			isAsked[key] = true
			if run.questionCounts[toIndex(q.IsReview)]++; !q.IsReview {
				run.shownPerItem += shownCount / float64(len(p.truth))
			}
			if q.Set == nil {
				run.pairs = append(run.pairs, p.answerPair(q))
				solver.Observe(run.pairs[len(run.pairs)-1:])
			} else {
				a := setLabeler.Answer(*q.Set, 0)
				a.IsReview, a.Labeler = q.IsReview, int32(toIndex(q.IsReview))
				run.sets = append(run.sets, a)
				solver.ObserveSets([]answer.SetAnswer{a})
			}
		}
	}
	var err error
	if run.Result, err = solver.Result(t.Context()); err != nil {
		t.Fatal(err)
	}
	run.wrongItems = membership.Wrong(membership.WithoutSmall(p.truth, 2), membership.WithoutSmall(run.Memberships, 2))
	return run
}

func (p mixedProblem) answerPair(q cluster.Question) answer.Answer {
	if !q.IsReview {
		return p.buildLabeler().Answer(q.Pair, 0)
	}
	a := simulate.Labeler{Truth: p.truth}.Answer(q.Pair, 0)
	a.IsReview, a.Labeler = true, 1
	return a
}

func toIndex(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
