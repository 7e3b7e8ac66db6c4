package main

import (
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/akin/akin/internal/files"
)

func TestDemoFindsTheExample(t *testing.T) {
	d := newDesk(t, 0)
	d.akin(0, "demo").says("315 items in 8 clusters", "315 of 315 items match", "model-labelled", " kitchen ", "With pairs")
	if _, err := os.Stat(d.path(".akin")); err == nil {
		t.Error("the demo stored a run")
	}
	d.akin(0, "demo", "--save", "example")
	d.akin(0, "score", "example/truth.csv", "example/truth.csv").says("8 found, 8 true")
	d.akin(2, "demo", "--save", "example").says("exists")
}

func TestAKilledRunAsksAgainOnlyWhatWasOpen(t *testing.T) {
	d := newDesk(t, 120)
	solve := []string{"solve", "items.csv", "--out=out.csv", "--in-flight=16", "--no-features"}
	killed := d.start(append(solve, d.program("before", "stall:100"))...)
	killed.Await(stalled)
	killed.Kill()
	kept := d.akin(0, "runs", "export", "items", "answers").out
	d.akin(0, "runs", "list").says("interrupted")

	d.akin(0, append(solve, d.program("after", "fine"))...).says("Continuing")
	d.expectExact("out.csv")
	answers := strings.Split(strings.TrimSpace(kept), "\n")[1:]
	if len(answers) < 100-16 {
		t.Errorf("%d of 100 answers were kept, with at most 16 open", len(answers))
	}
	for _, row := range answers {
		cells := strings.Split(row, ",")
		if pair := min(cells[0], cells[1]) + " " + max(cells[0], cells[1]); slices.Contains(d.lines("after"), pair) {
			t.Errorf("%s was asked again", pair)
		}
	}
}

func TestAnInterruptWritesTheResultSoFar(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send an interrupt to one process")
	}
	d := newDesk(t, 120)
	running := d.start("solve", "items.csv", "--out=out.csv", d.program("log", "stall:30"))
	running.Await(stalled)
	d.akin(1, "solve", "items.csv", d.program("second", "fine")).says("another process")
	running.Signal(os.Interrupt)
	running.Expect(exitUnmet)
	if rows := d.lines("out.csv"); len(rows) < 121 {
		t.Errorf("the result has %d lines", len(rows))
	}
}

func TestAFailedLabelerLosesNothing(t *testing.T) {
	for trouble, cause := range map[string]string{"die:20": "7", "garbage:20": "line 21"} {
		t.Run(trouble, func(t *testing.T) {
			d := newDesk(t, 120)
			d.akin(1, "solve", "items.csv", d.program("log", trouble)).says(cause)
			d.akin(0, "solve", "items.csv", d.program("log", "fine")).says("from 20 answers")
		})
	}
}

func TestABudgetHoldsAcrossRuns(t *testing.T) {
	d := newDesk(t, 120)
	solve := []string{"solve", "items.csv", "--json", d.program("log", "fine")}
	for _, args := range [][]string{append(solve, "--budget=50"), solve} {
		s := d.akin(3, args...).summary()
		if asked := len(d.lines("log")); s.Met || s.Stop != "budget" || asked > 50 || len(s.Result) == 0 {
			t.Errorf("asked %d, and stopped as %q", asked, s.Stop)
		}
	}
	if s := d.akin(0, append(solve, "--budget=5000")...).summary(); s.Questions != int64(len(d.lines("log"))) {
		t.Errorf("the summary has %d questions, and the labeler %d", s.Questions, len(d.lines("log")))
	}
}

func TestFit(t *testing.T) {
	d := newDesk(t, 40)
	edges := "a,b\n"
	for _, a := range d.lines("truth.csv")[1:] {
		for _, b := range d.lines("truth.csv")[1:] {
			if a < b && a[len(a)-1] == b[len(b)-1] {
				edges += a[:len(a)-1] + b[:len(b)-2] + "\n"
			}
		}
	}
	d.write("edges.csv", edges)
	d.akin(0, "fit", "edges.csv", "--items=items.csv", "--out=out.csv")
	d.expectExact("out.csv")
	if _, err := os.Stat(d.path(".akin")); err == nil {
		t.Error("a fit stored a run")
	}
}

func TestBadUsageGetsOneLineAndStoresNothing(t *testing.T) {
	d := newDesk(t, 10)
	const itemsSummary = "Read items.csv: 10 rows, 2 columns (id, text); ids from \"id\".\n"
	d.write("empty.csv", "")
	d.write("twice.csv", "id\n1\n2\n1\n")
	d.write("long.csv", "id,text\n"+strings.Repeat("x", 70_000)+",1\n")
	d.write("answers.csv", "a,b,answer\nx1,x2,perhaps\n")
	for line, want := range map[string]string{
		"solv":                                           "unknown command",
		"solve":                                          "ITEMS is missing",
		"solve items.csv --budgt=5":                      "--budgt",
		"solve gone.csv":                                 "gone.csv",
		"solve empty.csv":                                "empty",
		"solve twice.csv":                                "line 4",
		"solve long.csv":                                 "64 KiB",
		"solve items.csv --out=items.csv":                "overwrite an input",
		"solve items.csv --out=gone/out.csv":             "cannot write",
		"solve items.csv --show=colour":                  `["text"]`,
		"solve items.csv --memberships=3-1":              "--memberships",
		"solve items.csv --budget=-1":                    "--budget",
		"solve items.csv --max-cost=5":                   "--price",
		"solve items.csv --labeler=oracle":               "oracle",
		"solve items.csv --labeler=offline:round.xlsx":   "extension .csv",
		"solve items.csv --labeler=none":                 "--server",
		"solve items.csv --labeler=llm:m":                "--question",
		"solve items.csv --answers=answers.csv":          "line 2",
		"solve items.csv --no-features --embed=m":        "not both",
		"solve items.csv --confidence=.9 --max-error=.1": "not both",
		"fit answers.csv --unlisted=yes":                 "--unlisted",
		"score truth.csv items.csv extra":                "one too many",
		"runs show items":                                "no runs",
		"runs lst":                                       "unknown command",
		"serve solver":                                   "--oracle",
		"serve --listen=0.0.0.0:0":                       "token",
	} {
		got := d.akin(2, strings.Fields(line)...).says(want)
		if message := strings.TrimPrefix(got.err, itemsSummary); strings.Count(message, "\n") != 1 || got.out != "" {
			t.Errorf("akin %s printed %q and %q", line, got.out, got.err)
		}
	}
	if _, err := os.Stat(d.path(".akin")); err == nil {
		t.Error("a refused command stored a run")
	}
}

func TestEveryCommandHasAnExample(t *testing.T) {
	var check func(*cobra.Command)
	check = func(cmd *cobra.Command) {
		if !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("%s has no example", cmd.CommandPath())
		}
		for _, sub := range cmd.Commands() {
			check(sub)
		}
	}
	check(newRootCommand())
}

func TestItemTextCannotSteerATerminal(t *testing.T) {
	d := newDesk(t, 24)
	d.write("items.csv", strings.ReplaceAll(d.read("items.csv"), ",p", ",\x1b[2Jp"))
	if got := d.akin(0, "solve", "items.csv", "--labeler=truth:truth.csv").says("[2Jp"); strings.Contains(got.err, "\x1b") {
		t.Errorf("the summary holds an escape: %q", got.err)
	}
}

func TestTooManyItemsAreRefusedByName(t *testing.T) {
	d := newDesk(t, 0)
	d.write("many.txt", strings.Repeat("x\n", files.MaxItems+1))
	d.akin(2, "solve", "many.txt").says("line 5000001", "limit of 5 million")
}
