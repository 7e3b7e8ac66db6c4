package cluster_test

import (
	"context"
	"fmt"
	"log"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/features"
)

// compareRemainders is a labeler for whom numbers belong together if they are equal modulo 3.
func compareRemainders(pair answer.Pair) answer.Verdict {
	if pair.A%3 == pair.B%3 {
		return answer.Yes
	}
	return answer.No
}

func ExampleSolve() {
	result, err := cluster.Solve(context.Background(), cluster.Problem{Items: 60}, compareRemainders)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Reason)
	fmt.Println(result.Memberships[0][0] == result.Memberships[3][0], result.Memberships[0][0] == result.Memberships[1][0])
	// Output:
	// the result is exact with probability at least 0.95
	// true false
}

// With the items' text, the first questions go to similar items. Trace says why each question is asked.
func ExampleSolve_trace() {
	texts := []string{"card was declined", "reset my password", "parcel is late", "my card got declined", "password reset link", "late parcel again"}
	itemFeatures, err := features.FromColumns(context.Background(), [][]string{texts})
	if err != nil {
		log.Fatal(err)
	}
	var questions []cluster.Question
	problem := cluster.Problem{Items: len(texts), Features: itemFeatures, Trace: func(q cluster.Question) { questions = append(questions, q) }}
	if _, err := cluster.Solve(context.Background(), problem, compareRemainders); err != nil {
		log.Fatal(err)
	}
	fmt.Println(questions[0].Purpose, compareRemainders(questions[0].Pair) == answer.Yes)
	// Output: assign true
}

// A Solver can be driven a batch at a time, as when people answer. Result may be called at any point.
func ExampleSolver() {
	ctx := context.Background()
	solver := cluster.NewSolver(cluster.Problem{Items: 90, Options: cluster.Options{MaxError: 0.02}})
	for {
		pairs, err := solver.Propose(ctx, 10)
		if err != nil {
			log.Fatal(err)
		}
		if len(pairs) == 0 {
			break
		}
		for _, pair := range pairs {
			solver.Observe([]answer.Answer{{Pair: pair, Verdict: compareRemainders(pair)}})
		}
	}
	fmt.Println(solver.Progress().Clusters, "clusters")
	// Output: 3 clusters
}
