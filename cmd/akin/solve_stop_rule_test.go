package main

import (
	"testing"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
)

func TestStopRuleDefaultsByLabelerAndPersists(t *testing.T) {
	d := newDesk(t, 40)
	address := d.serve()
	connection, err := rpc.Dial(address, rpc.DialConfig{})
	d.must(err)
	t.Cleanup(func() { _ = connection.Close() })
	program := d.program("log", "fine")
	for _, step := range []struct {
		run                  string
		flags                []string
		confidence, maxError float64
	}{
		{"web", nil, 0, 0.02},
		{"terminal", []string{"--labeler=terminal"}, 0, 0.02},
		{"offline", []string{"--labeler=offline:questions.csv"}, 0, 0.02},
		{"llm", []string{"--labeler=llm:model", "--question=Same?"}, 0, 0.02},
		{"exec", []string{program}, 0.95, 0},
		{"exec", []string{"--labeler=web"}, 0.95, 0},
		{"exec", []string{program, "--max-error=0.1"}, 0, 0.1},
		{"exec", []string{program}, 0, 0.1},
		{"web", []string{program}, 0, 0.02},
		{"web", []string{"--confidence=0.9"}, 0.9, 0},
		{"web", nil, 0.9, 0},
	} {
		d.akin(3, append([]string{"solve", "items.csv", "--budget=0", "--server", address, "--run", step.run}, step.flags...)...)
		response, err := solverv1.NewSolverServiceClient(connection).GetRun(t.Context(), &solverv1.GetRunRequest{Run: step.run})
		d.must(err)
		if actual := response.GetRun().GetSettings(); actual.GetConfidence() != step.confidence || actual.GetMaxError() != step.maxError {
			t.Errorf("run %q with %q has confidence %v and max-error %v, expected %v and %v",
				step.run, step.flags, actual.GetConfidence(), actual.GetMaxError(), step.confidence, step.maxError)
		}
	}
}

func TestTheSameCommandOnAStalledRunAsksNothing(t *testing.T) {
	d := newDesk(t, 120)
	solve := []string{"solve", "items.csv", "--labeler=truth:truth.csv?flip=0.3", "--confidence=0.999", "--json"}
	first := d.akin(3, solve...)
	if stop := first.summary().Stop; stop != "stalled" && stop != "exhausted" {
		t.Fatalf("the run stopped as %q, expected stalled or exhausted", stop)
	}
	for _, args := range [][]string{solve, append(solve, "--budget=0"), solve} {
		if actual := d.akin(3, args...); actual.out != first.out {
			t.Errorf("%q gave another result, from %d answers after %d", args, actual.summary().Questions, first.summary().Questions)
		}
	}
}

func TestTheSameCommandOnAFinishedRunAsksNothing(t *testing.T) {
	d := newDesk(t, 200)
	solve := []string{"solve", "items.csv", "--labeler=truth:truth.csv?flip=0.05", "--max-error=0.01"}
	expectedResult, expectedCount := d.akin(0, solve...).out, countAnswers(d)
	if d.akin(0, solve...).out != expectedResult {
		t.Error("the second result differs from the first")
	}
	if actualCount := countAnswers(d); actualCount != expectedCount {
		t.Errorf("the run has %d answers, expected %d", actualCount, expectedCount)
	}
}
