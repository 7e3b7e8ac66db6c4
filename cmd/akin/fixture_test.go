package main

import (
	"maps"
	"os"
	"strings"
	"testing"
)

// testdata/stored holds a data folder as the first release wrote it, with the files that it exported. Never write
// them again: every later version must open them.
func TestARunStoredByTheFirstReleaseOpensAndContinues(t *testing.T) {
	d := newDesk(t, 40)
	d.must(os.CopyFS(d.folder, os.DirFS("testdata/stored")))
	for _, part := range []string{"clusters", "answers"} {
		if got := d.akin(0, "runs", "export", "items", part, "--data=data").out; got != d.read(part+".csv") {
			t.Errorf("the %s have changed:\n%s", part, got)
		}
	}
	d.akin(0, "runs", "show", "items", "--data=data").says("Same first letter?", "40 items in 4 clusters", "of 2,000 spent")

	exported := d.akin(0, "runs", "export", "items", "answers", "--data=data", "--out=answers.jsonl")
	if actual, expected := len(d.lines("answers.jsonl")), len(d.lines("answers.csv"))-1; actual != expected {
		t.Errorf("the lossless export has %d of %d answers: %s", actual, expected, exported.err)
	}
	// The default labeler asks sets only in a new run.
	d.akin(3, "solve", "items.csv", "--data=data", "--budget=0", "--confidence=0.999999999999")
	if shown := d.akin(0, "runs", "show", "items", "--data=data").out; strings.Contains(shown, "Set size") {
		t.Errorf("the run no longer asks pairs:\n%s", shown)
	}

	d.writeItems(48)
	d.solve(0, "--data=data", "--out=out.csv", "--confidence=0.95").says("8 added", "Queues", "of all 1,128 pairs")
	d.expectExact("out.csv")
	found := d.clusterOf("out.csv")
	stored := d.clusterOf("clusters.csv")
	maps.DeleteFunc(found, func(id, _ string) bool { return stored[id] == "" })
	if !maps.Equal(found, stored) {
		t.Errorf("the clusters' ids went from %v to %v", stored, found)
	}
}

// testdata/stored_sets holds a data directory at version 2 of the oracle's tables, with the files that it exported. Its
// run has sets, pairs, a reviewer, constraints and names. Never write them again.
func TestARunStoredWithSetsOpensAndContinues(t *testing.T) {
	d := newDesk(t, 40)
	d.must(os.CopyFS(d.folder, os.DirFS("testdata/stored_sets")))
	for part, name := range map[string]string{"clusters": "clusters.csv", "answers": "answers.jsonl"} {
		d.akin(0, "runs", "export", "items", part, "--data=data", "--out=new-"+name)
		if actual := d.read("new-" + name); actual != d.read(name) {
			t.Errorf("the %s have changed:\n%s", part, actual)
		}
	}
	d.akin(0, "runs", "show", "items", "--data=data").says("Set size", "of 5 spent", "as the reviewer", "Queues", "letter p")

	d.writeItems(48)
	d.akin(0, "solve", "items.csv", "--run=items", d.program("log", "fine"), "--data=data", "--out=out.csv").says("8 added", "Queues")
	found := d.clusterOf("out.csv")
	for id, expected := range d.clusterOf("clusters.csv") {
		if found[id] != expected {
			t.Errorf("%s went from cluster %q to %q", id, expected, found[id])
		}
	}
	d.akin(0, "runs", "undo", "items", "--data=data").says("x0")
}
