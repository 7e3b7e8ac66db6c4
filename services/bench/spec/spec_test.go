package spec_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/akin/akin/experiments"
	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	"github.com/akin/akin/internal/table"
	"github.com/akin/akin/services/bench/grid"
	"github.com/akin/akin/services/bench/spec"
)

const truth = "truth: {planted: [3, 2]}\n"

func TestListsAreAxesAndPanelsInherit(t *testing.T) {
	experiment, err := spec.Read(strings.NewReader(`
seeds: 2
truth: [{uniform: {items: [10, 20], clusters: 3}}, {planted: [4, 1]}]
algorithm: &peel {name: peel, params: {rho: [0.5, 1]}, tell: [noise]}
panels:
  - algorithm: adaptive
  - {truth: {iid: {items: 9, clusters: 2, p: 0.5}}, labeler: [counts, "yes=0.7,0.3"], algorithm: *peel}
`), "my grid.yaml")
	if err != nil {
		t.Fatal(err)
	}
	got := []string{experiment.GetName()}
	for _, panel := range experiment.GetPanels() {
		for _, cell := range panel.GetCells() {
			got = append(got, fmt.Sprint(grid.Describe(cell).All(), " ", cell.GetSeeds(), cell.GetSetup().GetTell()))
		}
	}
	want := []string{
		"my-grid",
		"uniform, items=10, clusters=3, memberships=1, flip=0, adaptive 2 []",
		"uniform, items=20, clusters=3, memberships=1, flip=0, adaptive 2 []",
		"planted=4+1, flip=0, adaptive 2 []",
		"iid, items=9, clusters=2, p=0.5, counts, peel, rho=0.5 2 [FACT_NOISE]",
		"iid, items=9, clusters=2, p=0.5, counts, peel, rho=1 2 [FACT_NOISE]",
		"iid, items=9, clusters=2, p=0.5, yes=0.7,0.3, peel, rho=0.5 2 [FACT_NOISE]",
		"iid, items=9, clusters=2, p=0.5, yes=0.7,0.3, peel, rho=1 2 [FACT_NOISE]",
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

var refusals = map[string]string{
	"":                                     "the file is empty",
	"seeds: 3":                             "line 1: truth is missing",
	truth + "sedes: 3":                     `line 2: unknown key "sedes": the keys here are algorithm, description`,
	truth + "seeds: 2.5":                   "line 2: seeds must be",
	truth + "seeds: 1\nseeds: 2":           "line 3: seeds is given twice",
	truth + "seeds: 100001":                "past the limit of 100000 trials",
	truth + "timeout: 10":                  "line 2: timeout must be a time",
	truth + "name: ../up":                  "cannot name an experiment",
	truth + "labeler:":                     "line 2: labeler has no value",
	truth + "labeler: flip=2":              `line 2: labeler "flip=2"`,
	truth + "labeler: [yes=0.7,0.3]":       "put quotes around",
	truth + "plot: pie":                    `line 2: a plot cannot show "pie"`,
	truth + "plot: {show: f1, against: n}": `line 2: cannot plot against "n"`,
	truth + "---\n" + truth:                "line 3: a file holds one experiment",
	truth + "algorithm: &a [*a]":           "line 2: this is nested too deeply",
	truth + "algorithm: {search: rho}":     `line 2: a search over "rho" needs from and to`,
	truth + "algorithm: {tell: truth}":     `line 2: cannot tell "truth"`,
	truth + "algorithm:\n- name: peel\n  search:\n    ovre: rho":     `line 5: unknown key "ovre"`,
	truth + "panels:\n- title: a\n- titel: b":                        `line 4: unknown key "titel"`,
	"truth:\n  uniform:\n    items: many":                            "line 3: items must be a whole number",
	"truth: {uniform: {items: 9, clusters: 2, memberships: 3}}":      "line 1: memberships must be from 1 to the 2 clusters",
	"truth: {uniform: {items: 5000001, clusters: 2}}":                "the limit is 5000000",
	"truth: {planted: [2], iid: {items: 9, clusters: 2, p: 1}}":      "a truth is of one kind",
	truth + "labeler: similar=1,0.5":                                 "similar needs items with content",
	"truth: {generated: {items: 9}}":                                 "line 1: a generated truth needs one of clusters and duplicates",
	"truth: {generated: {items: 9, duplicates: 5}}":                  "1 to 4 duplicates",
	"truth: {generated: {items: 9, clusters: 1, second-cluster: 1}}": "needs at least 2 clusters",
	"truth: {generated: {items: 9, clusters: 2, text: .nan}}":        "must be between 0 and 1",
	"truth: {generated: {items: 250001, clusters: 2}}":               "past the limit of 250000 items",
	"truth: {data: nowhere}":                                         "line 1: " + filepath.Join("nowhere", "items.csv"),
	"truth:\n\tplanted: [2]":                                         "not valid YAML: line 2",
}

func TestRefusalsNameTheCauseAndTheLine(t *testing.T) {
	for text, want := range refusals {
		_, err := spec.Read(strings.NewReader(text), "test.yaml")
		if _, ok := errors.AsType[*table.Error](err); !ok || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %q", text, err, want)
		}
	}
}

func TestDataFoldersAreFoundBesideTheFile(t *testing.T) {
	folder := t.TempDir()
	for name, content := range map[string]string{"items.csv": "id,text\na,ant\nb,bee\n", "truth.csv": "id,cluster\nb,x\nb,y\na,\n"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	experiment, err := spec.Read(strings.NewReader("truth: {data: .}"), filepath.Join(folder, "test.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	var got []string
	for _, item := range experiment.GetDataSets()["."].GetItems() {
		got = append(got, fmt.Sprint(item.GetValues(), item.GetClusters()))
	}
	if diff := cmp.Diff([]string{"[ant] []", "[bee] [0 1]"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestShippedExperimentsAreValid(t *testing.T) {
	for _, name := range experiments.Names() {
		text, _ := experiments.Text(name)
		if _, err := spec.Read(strings.NewReader(text), name); err != nil {
			t.Error(err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for text := range refusals {
		f.Add(text)
	}
	quick, _ := experiments.Text("quick")
	f.Add(quick)
	f.Fuzz(func(t *testing.T, text string) {
		experiment, err := spec.Read(strings.NewReader(text), "test.yaml")
		if err != nil {
			return
		}
		g, err := grid.New(experiment)
		if err != nil {
			t.Fatal(err)
		}
		if status := g.Status(func(string) map[int32]*benchv1.Trial { return nil }); status.GetLeft() < 1 {
			t.Errorf("a new experiment has %d trials left", status.GetLeft())
		}
	})
}
