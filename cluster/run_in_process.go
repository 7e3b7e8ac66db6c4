package cluster

import (
	"context"
	"fmt"
	"math"

	"github.com/akin/akin/cluster/answer"
)

// RunResult is a finished RunInProcess.
type RunResult struct {
	*Result
	Questions int64
	Rounds    int
}

// RunInProcess runs an algorithm to its end in lockstep, in this process and with no ledger. reply answers the repeat-th
// asking of a pair, counted from 0. RunInProcess stops at Options.Budget, and fails if a pair is proposed that may not be asked.
func RunInProcess(ctx context.Context, newAlgorithm Factory, problem Problem, reply func(pair answer.Pair, repeat int) answer.Answer) (*RunResult, error) {
	algorithm, err := newAlgorithm(problem)
	if err != nil {
		return nil, err
	}
	budget := problem.Budget
	if budget == 0 {
		budget = math.MaxInt64
	}
	var run RunResult
	var answers []answer.Answer
	askedCounts := map[uint64]int32{}
	for run.Questions < budget {
		if err := ctx.Err(); err != nil {
			return nil, err
		}
		limit := int(min(budget-run.Questions, math.MaxInt32))
		pairs, err := algorithm.Propose(ctx, limit)
		if err != nil {
			return nil, err
		}
		if len(pairs) == 0 {
			break
		}
		if len(pairs) > limit {
			return nil, fmt.Errorf("proposed %d pairs, over the limit of %d", len(pairs), limit)
		}
		answers = answers[:0]
		for _, pair := range pairs {
			repeat := int(askedCounts[pair.Key()])
			if pair.A == pair.B || repeat >= max(1, problem.Repeats) {
				return nil, fmt.Errorf("proposed items %d and %d, which may not be asked (again)", pair.A, pair.B)
			}
			askedCounts[pair.Key()]++
			answers = append(answers, reply(pair, repeat))
		}
		algorithm.Observe(answers)
		run.Questions += int64(len(pairs))
		run.Rounds++
	}
	if run.Result, err = algorithm.Result(ctx); err != nil {
		return nil, err
	}
	return &run, nil
}
