package main

import (
	"fmt"
	"strings"
	"testing"
)

// exportSimulatedAnswers asks 150 questions of the truth: labeler, and returns them as (a, b, answer, labeler) in order.
func exportSimulatedAnswers(d desk, noise string, args ...string) (records [][]string) {
	d.Helper()
	d.akin(3, append([]string{
		"solve", "items.csv", "--data=data", "--labeler=truth:truth.csv?" + noise, "--algorithm=convex", "--budget=150",
	}, args...)...)
	for line := range strings.Lines(d.akin(0, "runs", "export", "items", "answers", "--data=data").out) {
		records = append(records, strings.Split(strings.TrimSpace(line), ","))
	}
	return records[1:]
}

func TestSimulatedErrorsFollowTextsOrEmbeddings(t *testing.T) {
	for name, args := range map[string][]string{"texts": nil, "embeddings": {"--embeddings=vectors.csv"}} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, 30)
			// Texts are equal for equal i%2, and vectors for equal i%3. The truth is i%4.
			items, vectors, groups := "id,text\n", "id,x,y,z\n", map[string]int{}
			for i := range 30 {
				id := fmt.Sprint("x", i)
				items += id + "," + []string{"red apple", "slow bus"}[i%2] + "\n"
				vectors += id + "," + []string{"1,0,0", "0,1,0", "0,0,1"}[i%3] + "\n"
				groups[id] = i % (2 + len(args))
			}
			d.write("items.csv", items)
			d.write("vectors.csv", vectors)
			for _, record := range exportSimulatedAnswers(d, "yes=0,0&similar=1,1", args...) {
				if (record[2] == "yes") != (groups[record[0]] == groups[record[1]]) {
					t.Errorf("the answer %v does not follow the similarity", record)
				}
			}
		})
	}
}

func TestSimulatedDriftCountsTheAnswersOfAResumedRun(t *testing.T) {
	const noise = "yes=0,0&drift=100,1,1&workers=3,0"
	d := newDesk(t, 30)
	exportSimulatedAnswers(d, noise, "--budget=60")
	workers := map[string]bool{}
	for i, record := range exportSimulatedAnswers(d, noise) {
		if workers[record[3]] = true; (record[2] == "yes") != (i >= 100) {
			t.Errorf("answer %d is %v", i+1, record)
		}
	}
	if len(workers) != 3 {
		t.Errorf("the workers are %v, expected 3", workers)
	}
}
