package bench_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"image/png"
	"strconv"
	"strings"
	"testing"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	"github.com/akin/akin/internal/database/databasetest"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/bench"
)

const partition = "truth: {planted: [30, 20, 10]}\nplot: questions\n"

func TestReport(t *testing.T) {
	u, _ := start(t, t.TempDir(), bench.Config{})
	u.create(partition + `
title: <script>alert(1)</script>
seeds: 3
algorithm:
  - adaptive
  - {name: disjoint, label: "=1+1", sample: 40}
  - {name: triangles, tell: []}
  - {name: disjoint, budget: 10}
`)
	report := u.report()
	summary, trials := report.rows(t, "summary.csv"), report.rows(t, "trials.csv")
	var got []string
	for _, row := range summary {
		got = append(got, fmt.Sprintf("%s: %s exact, %s failed", row["method"], row["exact"], row["failed"]))
	}
	want := "adaptive: 3 exact, 0 failed; '=1+1, sample=40: 3 exact, 0 failed; triangles: 0 exact, 3 failed; disjoint, budget=10: 0 exact, 0 failed"
	if strings.Join(got, "; ") != want {
		t.Errorf("the summary is %q", got)
	}
	if failed := trials[6]; failed["error"] == "" || failed["questions"] != "" {
		t.Errorf("a failed trial is %v", failed)
	}
	if capped := trials[9]; capped["questions"] != "10" || capped["stop"] != "budget" {
		t.Errorf("a trial with a budget of 10 is %v", capped)
	}
	var document struct{ Trials []struct{ Questions int } }
	check(t, json.Unmarshal(report["report.json"], &document))
	if len(document.Trials) != 12 || strconv.Itoa(document.Trials[0].Questions) != trials[0]["questions"] {
		t.Errorf("the JSON has %v", document.Trials)
	}
	if page := string(report["report.html"]); strings.Contains(page, "<script") || !strings.Contains(page, `src="data:image/png`) {
		t.Error("the page must hold its figures, and its title as text")
	}
	_, err := png.Decode(bytes.NewReader(report["figure-1-1.png"]))
	check(t, err)
}

type trialCounts struct {
	Exact           bool
	Questions       float64
	ItemsShown      float64 `json:"items_shown"`
	ReviewQuestions int     `json:"review_questions"`
}

// runTrials runs an experiment with one figure, and returns its trials.
func runTrials(t *testing.T, experiment string) []trialCounts {
	u, _ := start(t, t.TempDir(), bench.Config{})
	u.create("seeds: 1\ntruth: {planted: [40, 30, 20, 10]}\n" + experiment)
	report := u.report()
	_, err := png.Decode(bytes.NewReader(report["figure-1-1.png"]))
	check(t, err)
	var document struct{ Trials []trialCounts }
	check(t, json.Unmarshal(report["report.json"], &document))
	return document.Trials
}

func TestTrialsWithSetsCountTheItemsShown(t *testing.T) {
	trials := runTrials(t, "algorithm: {set-size: [2, 12]}\nplot: items-shown")
	pairs, sets := trials[0], trials[1]
	if !pairs.Exact || pairs.ItemsShown != 2*pairs.Questions || !sets.Exact || sets.ItemsShown <= 2*sets.Questions || sets.Questions >= pairs.Questions {
		t.Errorf("pairs gave %+v, and sets %+v", pairs, sets)
	}
}

func TestATrialsReviewerIsAskedWithinItsBudget(t *testing.T) {
	trial := runTrials(t, "labeler: flip=0.1&hard=0.1,0.5\nalgorithm: {reviewer: flip=0, review-budget: 20}\nplot: review-questions")[0]
	if trial.ReviewQuestions < 1 || trial.ReviewQuestions > 20 || trial.ItemsShown != 2*trial.Questions {
		t.Errorf("a review budget of 20 gave %+v", trial)
	}
}

func TestFiguresFromDiagnostics(t *testing.T) {
	u, _ := start(t, t.TempDir(), bench.Config{})
	u.create(`
seeds: 1
panels:
  - truth: {uniform: {items: 100, clusters: 4, memberships: 1}}
    labeler: [flip=0, flip=0.3]
    algorithm: {name: triangles, sample: 80}
    plot: [inferences, triangle-counts]
  - {truth: {planted: [70, 40]}, labeler: "yes=0.95,0.05", algorithm: peel, plot: steps}
`)
	report := u.report()
	for _, name := range []string{"figure-1-1.png", "figure-1-3.png", "figure-2-1.png"} {
		if len(report[name]) == 0 {
			t.Errorf("%s is missing", name)
		}
	}
	trials := report.rows(t, "trials.csv")
	clean, cleanErr := strconv.Atoi(trials[0]["wrong_inferences"])
	noisy, noisyErr := strconv.Atoi(trials[1]["wrong_inferences"])
	if cleanErr != nil || noisyErr != nil || clean > 80*79/2/10 || noisy <= clean {
		t.Errorf("wrong inferences must be few without noise, and more with it: %v", trials[:2])
	}
}

func TestStoppedExperimentResumes(t *testing.T) {
	const text = partition + "seeds: 4\nalgorithm: [adaptive, {name: disjoint, search: {over: budget, from: 8}}]"
	undisturbed, _ := start(t, t.TempDir(), bench.Config{})
	undisturbed.create(text)
	want := undisturbed.report()

	databasetest.Each(t, func(t *testing.T, location string) {
		first, stop := start(t, location, bench.Config{Workers: 1})
		first.create(text)
		first.await(1)
		stop()
		second, _ := start(t, location, bench.Config{Adopt: true, Workers: 3})
		second.report().checkSame(t, want)
	})
}

func TestRunningAgainKeepsWhatFinished(t *testing.T) {
	databasetest.Each(t, func(t *testing.T, location string) {
		u, _ := start(t, location, bench.Config{})
		u.create(partition + "seeds: 2\ntimeout: 1ns")
		if late := u.await(all); late.GetFailed() != 2 || !strings.Contains(late.GetFirstError(), "timeout") {
			t.Fatalf("with no time: %v", late)
		}
		u.create(partition + "seeds: 2")
		if retried := u.await(all); retried.GetFinished() != 2 || retried.GetFailed() != 0 {
			t.Fatalf("with time: %v", retried)
		}
		if extended := u.create(partition + "seeds: 3\npanels: [{}, {}, {labeler: flip=0.1}]"); extended.GetFinished() != 4 || extended.GetLeft() != 5 {
			t.Fatalf("with more seeds and panels: %v", extended)
		}
		u.await(all)
		listed, err := u.ListExperiments(t.Context(), &benchv1.ListExperimentsRequest{})
		if list := listed.GetExperiments(); err != nil || len(list) != 1 || list[0].GetFinished() != 9 {
			t.Fatalf("listed %v, %v", list, err)
		}
		for _, want := range []codes.Code{codes.OK, codes.NotFound} {
			if _, err := u.DeleteExperiment(t.Context(), &benchv1.DeleteExperimentRequest{Name: "test"}); status.Code(err) != want {
				t.Fatalf("deleting gave %v, want %v", err, want)
			}
		}
		if fresh := u.create(partition + "seeds: 2"); fresh.GetFinished() != 0 {
			t.Fatalf("after deleting: %v", fresh)
		}
	})
}

func TestBadExperimentsAreRefusedWhole(t *testing.T) {
	u, _ := start(t, t.TempDir(), bench.Config{})
	if _, err := u.tryCreate(partition + "algorithm: [adaptive, adaptiv]"); !rpc.IsUsage(err) || !strings.Contains(err.Error(), `"adaptiv"`) {
		t.Errorf("a misspelt algorithm gave %v", err)
	}
	panels := []*benchv1.Panel{{Cells: []*benchv1.Cell{{Seeds: 1, Setup: &benchv1.Setup{Truth: &benchv1.Truth{Model: &benchv1.Truth_Data{Data: "d"}}}}}}}
	for _, data := range []*benchv1.DataSet{
		{Items: []*benchv1.DataItem{{Values: []string{"no column"}}, {}}},
		{Items: []*benchv1.DataItem{{Clusters: []int32{-1}}, {}}},
		{Items: []*benchv1.DataItem{{Clusters: []int32{1 << 30}}, {}}},
		{},
	} {
		experiment := &benchv1.Experiment{Name: "test", Panels: panels, DataSets: map[string]*benchv1.DataSet{"d": data}}
		if _, err := u.CreateExperiment(t.Context(), &benchv1.CreateExperimentRequest{Experiment: experiment}); !rpc.IsUsage(err) {
			t.Errorf("the data set %v gave %v", data, err)
		}
	}
	if listed, err := u.ListExperiments(t.Context(), &benchv1.ListExperimentsRequest{}); err != nil || len(listed.GetExperiments()) > 0 {
		t.Errorf("stored %v, %v", listed, err)
	}
}
