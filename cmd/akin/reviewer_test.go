package main

import (
	"slices"
	"strings"
	"testing"
)

func TestAReviewerIsAddedToAFinishedRun(t *testing.T) {
	d := newDesk(t, 120)
	solve := []string{"solve", "items.csv", "--no-features", "--max-error=0.05", "--json"}
	first := d.akin(0, append(solve, "--labeler=truth:truth.csv?flip=0.1")...).summary()
	d.akin(2, append(solve, "--review-budget=30")...).says("needs --reviewer")

	process := d.start(append(solve, "--reviewer=truth:truth.csv", "--review-budget=30")...)
	process.Wait()
	reviewed := output{d, process.Stdout(), process.Stderr()}.says("Only the reviewer").summary()
	if reviewed.Questions != first.Questions || reviewed.ReviewQuestions == 0 || reviewed.ReviewQuestions > 30 {
		t.Errorf("the labeler went from %d questions to %d, and the reviewer got %d", first.Questions, reviewed.Questions, reviewed.ReviewQuestions)
	}
	if !slices.ContainsFunc(reviewed.Labelers, func(n *noiseJSON) bool { return n.IsReviewer && n.Answers == reviewed.ReviewQuestions }) {
		t.Errorf("no labeler in the summary is the reviewer:\n%s", process.Stdout())
	}
	d.akin(0, "runs", "show", "items").says("Review budget", "as the reviewer")
	d.akin(0, "runs", "export", "items", "answers").says("the reviewer's role")
	d.akin(0, "runs", "export", "items", "answers", "--out=answers.jsonl")
	if actual := strings.Count(d.read("answers.jsonl"), `"by_reviewer":true`); int64(actual) != reviewed.ReviewQuestions {
		t.Errorf("the export marks %d of the reviewer's %d answers", actual, reviewed.ReviewQuestions)
	}
}

func TestReviewAnswersAreImportedAsTheReviewers(t *testing.T) {
	d := newDesk(t, 8)
	d.write("review.csv", "a,b,answer\nx0,x4,yes\nx0,x1,no\n")
	if s := d.akin(3, "solve", "items.csv", "--review-answers=review.csv", "--budget=0", "--json").summary(); s.ReviewQuestions != 2 || s.Questions != 0 {
		t.Errorf("the summary has %d questions and %d of the reviewer", s.Questions, s.ReviewQuestions)
	}
}
