package main

import (
	"maps"
	"os"
	"slices"
	"strings"
	"testing"
)

// solved returns a desk with a finished run of real answers, and its result in first.csv.
func solved(t *testing.T) desk {
	d := newDesk(t, 80)
	d.solve(0, "--out=first.csv")
	return d
}

func (d desk) solve(code int, args ...string) output {
	d.Helper()
	return d.akin(code, append([]string{"solve", "items.csv", d.program("log", "fine")}, args...)...)
}

func (d desk) expectNoPairAskedTwice() {
	d.Helper()
	asked := slices.Sorted(slices.Values(d.lines("log")))
	if distinct := len(slices.Compact(slices.Clone(asked))); distinct != len(asked) {
		d.Errorf("%d pairs were asked again", len(asked)-distinct)
	}
}

func TestClustersKeepTheirIDsAndNamesAsItemsChange(t *testing.T) {
	d := solved(t)
	first := d.clusterOf("first.csv")
	d.akin(0, "runs", "name", "items", first["x1"], "=Queues")

	d.writeItems(100)
	rows := d.lines("items.csv")
	slices.Reverse(rows[1:])
	d.write("items.csv", strings.Join(rows[:len(rows)-1], "\n"))
	d.solve(0, "--out=second.csv").says("20 added, 1 left out", "=Queues")
	d.expectNoPairAskedTwice()

	second := d.clusterOf("second.csv")
	delete(first, "x0")
	for id, cluster := range first {
		if second[id] != cluster {
			t.Errorf("%s went from cluster %q to %q", id, cluster, second[id])
		}
	}
	if rows := d.lines("second.csv"); len(rows) != 100 || !strings.HasPrefix(rows[1], "x99,") {
		t.Errorf("the result is not in the items' order: %d lines, from %q", len(rows), rows[1])
	}
	if exported := d.akin(0, "runs", "export", "items").says(",'=Queues").out; exported != d.read("second.csv") {
		t.Errorf("the export differs from the result:\n%s", exported)
	}
}

func TestItemsWithNoIDsAreKnownByContent(t *testing.T) {
	d := newDesk(t, 0)
	texts := strings.Fields("pa qa pb qb pc qc pd qd pe qe pf qf pg qg ph qh pa")
	solve := func() summaryJSON {
		d.write("words.txt", strings.Join(texts, "\n"))
		return d.akin(0, "solve", "words.txt", "--json", "--out=out.csv", d.program("log", "fine")).summary()
	}
	before := solve()
	clusters := d.clusterOf("out.csv")
	texts[0], texts[1] = texts[1], texts[0]
	clusters["1"], clusters["2"] = clusters["2"], clusters["1"]
	if after := solve(); after.Questions < before.Questions || !maps.Equal(clusters, d.clusterOf("out.csv")) {
		t.Errorf("got %v, want %v", d.clusterOf("out.csv"), clusters)
	}
}

func TestARunIsNeverContinuedWithAnotherMeaning(t *testing.T) {
	d := solved(t)
	answers := d.akin(0, "runs", "export", "items", "answers").out
	d.solve(2, "--question=Same colour?").says("question", "--run")
	d.akin(2, "solve", "items.csv", "--labeler=truth:truth.csv").says("simulat", "--run")
	d.write("items.csv", strings.Replace(d.read("items.csv"), "x5,q5", "x5,r5", 1))
	d.solve(2).says("x5", "--run")
	d.akin(2, "runs", "delete", "items").says("--delete-answers")
	if d.akin(0, "runs", "export", "items", "answers").out != answers {
		t.Error("a refusal changed the answers")
	}
	d.akin(0, "runs", "delete", "items", "--delete-answers")
	d.akin(0, "runs", "list").says("no runs")
}

func TestAmendingAnswers(t *testing.T) {
	d := solved(t)
	exported := func() string { return d.akin(0, "runs", "export", "items", "answers").out }
	original := exported()
	pair := strings.Split(strings.Split(original, "\n")[1], ",")[:2]

	d.write("crowd.csv", "a;b;Answer;Labeler\nx1;x2;Yes;eve\nx1;x3;yes;eve\nx2;x3;;\n")
	d.akin(0, "runs", "import", "items", "crowd.csv").says("Imported 2 answers", "1 row with no answer")
	d.akin(0, "runs", "import", "items", "crowd.csv").says("Imported 0 answers")
	d.akin(0, "runs", "show", "items").says("eve (2)", "80 items in 4 clusters")
	d.akin(0, "runs", "drop-labeler", "items", "eve").says("Withdrew 2 answers")
	if exported() != original {
		t.Error("dropping the labeler did not restore the answers")
	}

	row := "\n" + strings.Join(pair, ",") + ","
	d.akin(0, "runs", "correct", "items", pair[0], pair[1], "unsure").says("in place of 1 answer")
	if got := exported(); strings.Count(got, row) != 1 || !strings.Contains(got, row+"unsure") {
		t.Errorf("the correction is not the pair's only answer:\n%s", got)
	}
	d.akin(0, "runs", "withdraw", "items", pair[0], pair[1])
	if strings.Contains(exported(), row) {
		t.Error("the withdrawn answer still stands")
	}
	d.solve(0, "--out=out.csv")
	if !maps.Equal(d.clusterOf("out.csv"), d.clusterOf("first.csv")) {
		t.Error("the clusters changed")
	}
}

func TestExports(t *testing.T) {
	d := solved(t)
	d.akin(0, "runs", "export", "items", "--out=report.html")
	if !strings.Contains(d.read("report.html"), "<html") {
		t.Error("the report is not a page")
	}
	d.akin(0, "runs", "export", "items", "similarity").says("id,x0,x1,", "\nx0,1,0,0,0,1,")
	if shared := d.akin(0, "runs", "similarity", "items", "x1", "x5").out; shared != "1\n" {
		t.Errorf("x1 and x5 share %q", shared)
	}
	d.akin(0, "runs", "export", "items", "answers", "--out=answers.csv")
	d.solve(0, "--run=copy", "--answers=answers.csv", "--out=out.csv")
	d.expectExact("out.csv")
	d.expectNoPairAskedTwice()
}

func TestAnOfflineCrowdFinishesARun(t *testing.T) {
	d := newDesk(t, 24)
	solve := []string{"solve", "items.csv", "--labeler=offline:questions.csv", "--out=out.csv"}
	d.akin(3, solve...).says("--answers", "waiting for the answers to")
	if listing := d.akin(0, "runs", "list").out; strings.Contains(listing, "cancelled") {
		t.Errorf("the round is listed as\n%s", listing)
	}
	d.akin(2, solve...).says("may hold replies")
	if open := d.akin(0, "runs", "export", "items", "questions").out; "\ufeff"+open != d.read("questions.csv") {
		t.Errorf("the open questions are\n%s\nbut the file has\n%s", open, d.read("questions.csv"))
	}
	for range 200 {
		rows := d.lines("questions.csv")
		for i, row := range rows[1:] {
			cells := strings.Split(row, ",")
			cells[2] = map[bool]string{true: "yes", false: "no"}[cells[4][0] == cells[5][0]]
			rows[i+1] = strings.Join(cells, ",")
		}
		d.write("replies.csv", strings.Join(rows, "\n"))
		d.must(os.Remove(d.path("questions.csv")))
		if d.start(append(solve, "--answers=replies.csv")...).Wait() != exitUnmet {
			break
		}
	}
	d.expectExact("out.csv")
}
