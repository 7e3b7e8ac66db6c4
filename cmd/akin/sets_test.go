package main

import (
	"encoding/csv"
	"slices"
	"strconv"
	"strings"
	"testing"
)

func TestASetRunNamesItsClustersAndKeepsItsSetSize(t *testing.T) {
	d := newDesk(t, 60)
	solve := []string{"solve", "items.csv", d.program("log", "fine"), "--no-features", "--json", "--out=out.csv"}
	summary := d.akin(0, append(solve, "--set-size=6")...).summary()
	d.expectExact("out.csv")
	var itemsShown int64
	for _, line := range d.lines("log") {
		itemsShown += int64(len(strings.Fields(strings.TrimPrefix(line, "set "))))
	}
	if summary.ItemsShown != itemsShown || summary.Questions != int64(len(d.lines("log"))) || itemsShown <= 2*summary.Questions {
		t.Errorf("the summary has %d questions and %d items shown, and the labeler saw %d", summary.Questions, summary.ItemsShown, itemsShown)
	}
	if row := d.lines("out.csv")[1]; !strings.HasPrefix(row, "x0,") || !strings.HasSuffix(row, ",letter p") {
		t.Errorf("the first row is %q", row)
	}
	if again := d.akin(0, solve...).summary(); again.Questions != summary.Questions {
		t.Errorf("the same command again went from %d questions to %d", summary.Questions, again.Questions)
	}
	d.akin(0, "runs", "name", "items", d.clusterOf("out.csv")["x0"], "mine")
	if shown := d.akin(0, "runs", "show", "items").says("Set size  6", "mine", "letter q"); strings.Contains(shown.out, "letter p") {
		t.Errorf("the labeler's name overrules the user's:\n%s", shown.out)
	}
	d.akin(2, append(solve, "--algorithm=disjoint")...).says("answers are to sets")
	d.akin(2, append(solve, "--algorithm=disjoint", "--set-size=6", "--run=other")...).says("only pairs")
	d.akin(2, append(solve, "--set-size=65")...).says("from 2 to 64")
}

func TestAKilledSetRunKeepsItsAnswersAndFinishes(t *testing.T) {
	d := newDesk(t, 200)
	solve := []string{"solve", "items.csv", "--out=out.csv", "--in-flight=1", "--no-features", "--set-size=5"}
	killed := d.start(append(solve, d.program("before", "stall:20"))...)
	// With one question in flight, the labeler gets the next only once its answer is committed.
	killed.Await(stalled)
	killed.Kill()
	d.akin(0, "runs", "export", "items", "answers", "--out=kept.jsonl")
	kept := d.lines("kept.jsonl")
	if len(kept) != 20 {
		t.Errorf("%d of 20 answers were kept", len(kept))
	}
	d.akin(0, append(solve, d.program("after", "fine"))...).says("Continuing")
	d.expectExact("out.csv")
	d.akin(0, "runs", "export", "items", "answers", "--out=all.jsonl")
	all := d.lines("all.jsonl")
	for _, line := range kept {
		if !slices.Contains(all, line) {
			t.Errorf("the finished run lacks %s", line)
		}
	}
	if expected := len(kept) + len(d.lines("after")); len(all) != expected {
		t.Errorf("the run has %d answers, expected %d", len(all), expected)
	}
}

func TestSetAnswersAndConstraintsSurviveAnExport(t *testing.T) {
	d := newDesk(t, 40)
	d.akin(0, "solve", "items.csv", d.program("log", "fine"), "--set-size=6", "--no-features", "--out=out.csv")
	d.akin(0, "runs", "export", "items", "answers", "--out=answers.csv")
	d.akin(0, "fit", "answers.csv", "--items=items.csv", "--no-features", "--max-error=0.05", "--out=fit.csv").says("letter p")
	d.expectExact("fit.csv")
	d.akin(0, "runs", "import", "items", "answers.csv").says("Imported 0 answers")

	d.akin(0, "runs", "move", "items", "x0", d.clusterOf("out.csv")["x1"])
	d.akin(0, "runs", "export", "items", "answers").says("question,id,group", "leaves out 1 constraint", ".jsonl")
	d.akin(0, "runs", "export", "items", "answers", "--out=first.jsonl")
	flags := []string{"--no-features", "--max-error=0.1", "--out=moved.csv"}
	for _, command := range [][]string{
		{"fit", "first.jsonl", "--items=items.csv"},
		{"solve", "items.csv", "--run=copy", "--answers=first.jsonl", "--budget=0"},
	} {
		d.akin(0, append(command, flags...)...)
		if found := d.clusterOf("moved.csv"); found["x0"] != found["x1"] || found["x0"] == found["x4"] {
			t.Errorf("after %s, the moved item x0 is in %q, x1 in %q and x4 in %q", command[0], found["x0"], found["x1"], found["x4"])
		}
	}
	d.akin(0, "runs", "import", "copy", "first.jsonl").says("Imported 0 answers", "Imported 0 constraints")
	d.akin(0, "runs", "export", "copy", "answers", "--out=second.jsonl")
	if first, second := d.read("first.jsonl"), d.read("second.jsonl"); first != second {
		t.Errorf("the copy exports\n%s\nand the original\n%s", second, first)
	}

	d.akin(0, "runs", "undo", "copy")
	d.akin(0, "runs", "move", "copy", "x2")
	d.akin(2, "runs", "import", "copy", "first.jsonl").says("constraint 1 of the file")
}

func TestOfflineRoundsOfSetsFinish(t *testing.T) {
	d := newDesk(t, 30)
	solve := []string{"solve", "items.csv", "--set-size=8", "--no-features", "--out=out.csv"}
	var answersFlag []string
	for round := range 40 {
		path := "round" + strconv.Itoa(round) + ".csv"
		process := d.start(slices.Concat(solve, answersFlag, []string{"--labeler=offline:" + path})...)
		if process.Wait() == exitMet {
			d.expectExact("out.csv")
			return
		}
		process.Expect(exitUnmet)
		if answersFlag = []string{"--answers", path}; round == 0 {
			d.akin(2, "runs", "import", "items", path).says("holds no answers")
		}
		d.fillInQuestions(path)
	}
	t.Fatal("the run did not finish")
}

// fillInQuestions answers a table of pairs or of sets by the first letter of each item's text.
func (d desk) fillInQuestions(path string) {
	rows, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(d.read(path), "\ufeff"))).ReadAll()
	d.must(err)
	for _, row := range rows[1:] {
		if last := len(row) - 1; rows[0][0] == "question" {
			row[2], row[3] = row[last][:1], "letter "+row[last][:1]
		} else {
			row[2] = strconv.FormatBool(row[last][0] == row[last-1][0])
		}
	}
	var text strings.Builder
	d.must(csv.NewWriter(&text).WriteAll(rows))
	d.write(path, text.String())
}

func TestSetSizeDefaultsByLabelerAndPersists(t *testing.T) {
	d := newDesk(t, 10)
	program := d.program("log", "fine")
	for _, step := range []struct {
		run      string
		flags    []string
		expected string
	}{
		{"web", nil, "8"},
		{"web", []string{"--labeler=llm:model", "--question=Same?"}, "8"},
		{"web", []string{program}, ""},
		{"llm", []string{"--labeler=llm:model", "--question=Same?"}, "10"},
		{"llm-pairs", []string{"--labeler=llm:model?pairs=5", "--question=Same?"}, ""},
		{"piped", []string{"--labeler=terminal"}, ""},
		{"exec", []string{program}, ""},
		{"exec", nil, ""},
		{"exec", []string{program, "--set-size=12"}, "12"},
		{"exec", []string{program}, "12"},
	} {
		d.akin(3, append([]string{"solve", "items.csv", "--budget=0", "--run", step.run}, step.flags...)...)
		_, rest, _ := strings.Cut(d.akin(0, "runs", "show", step.run).out, "Set size")
		if actual, _, _ := strings.Cut(strings.TrimSpace(rest), "\n"); actual != step.expected {
			t.Errorf("run %q with %q has the set size %q, expected %q", step.run, step.flags, actual, step.expected)
		}
	}
}
