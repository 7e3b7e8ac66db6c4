package grid_test

import (
	"maps"
	"math"
	"slices"
	"strconv"
	"testing"

	"pgregory.net/rapid"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	"github.com/akin/akin/services/bench/grid"
)

func newCell(t rapid.TB, items, seeds int, search *benchv1.Search) *grid.Cell {
	truth := &benchv1.Truth{Model: &benchv1.Truth_Planted{Planted: &benchv1.Planted{Sizes: []int32{int32(items)}}}}
	cell := &benchv1.Cell{Setup: &benchv1.Setup{Truth: truth}, Seeds: int32(seeds), Search: search}
	g, err := grid.New(&benchv1.Experiment{Name: "test", Panels: []*benchv1.Panel{{Cells: []*benchv1.Cell{cell}}}})
	if err != nil {
		t.Fatal(err)
	}
	return g.All()[0]
}

// play finishes one pending trial at a time, the one that pick chooses, and returns all that it ran.
func play(t rapid.TB, cell *grid.Cell, exact func(grid.Task) bool, pick func(pending int) int) (grid.Course, map[grid.Task]bool) {
	trials, ran := map[string]map[int32]*benchv1.Trial{}, map[grid.Task]bool{}
	for {
		course := cell.Course(func(key string) map[int32]*benchv1.Trial { return trials[key] })
		if (course.Left == 0) != (len(course.Next) == 0) {
			t.Fatalf("%d trials are left, with %d pending", course.Left, len(course.Next))
		}
		if course.Left == 0 {
			return course, ran
		}
		task := course.Next[pick(len(course.Next))]
		if ran[task] {
			t.Fatalf("%+v was asked for twice", task)
		}
		ran[task] = true
		_, key := cell.At(task.Value)
		if trials[key] == nil {
			trials[key] = map[int32]*benchv1.Trial{}
		}
		trials[key][task.Seed] = &benchv1.Trial{Seed: task.Seed}
		if !exact(task) {
			trials[key][task.Seed].Wrong = 1
		}
	}
}

func first(int) int { return 0 }

func TestSearchFindsTheSmallestValueInAnyOrder(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		const items, tolerance = 1000, 0.05
		needs := rapid.SliceOfN(rapid.IntRange(1, items+200), 1, 10).Draw(t, "the sample that each seed needs")
		hits := rapid.IntRange(1, len(needs)).Draw(t, "exact runs wanted")
		cell := newCell(t, items, len(needs), &benchv1.Search{Over: "sample", Share: float64(hits) / float64(len(needs)), From: 1})
		exact := func(task grid.Task) bool { return task.Value >= float64(needs[task.Seed-1]) }

		course, ran := play(t, cell, exact, func(pending int) int { return rapid.IntRange(0, pending-1).Draw(t, "next") })
		smallest := float64(slices.Sorted(slices.Values(needs))[hits-1])
		if found := course.Outcome.Value; course.Found != (smallest <= items) || course.Found && (found < smallest || found > smallest*(1+tolerance)) {
			t.Fatalf("found %v (%v), and the smallest is %v", found, course.Found, smallest)
		}
		if _, inOrder := play(t, cell, exact, first); !maps.Equal(ran, inOrder) {
			t.Fatalf("the order changed the trials: %v against %v", ran, inOrder)
		}
	})
}

func TestSearchOverAParameter(t *testing.T) {
	cell := newCell(t, 100, 3, &benchv1.Search{Over: "rho", From: 0.01, To: 1})
	course, _ := play(t, cell, func(task grid.Task) bool {
		setup, _ := cell.At(task.Value)
		rho, err := strconv.ParseFloat(setup.GetSettings().GetParams()["rho"], 64)
		return err == nil && rho >= 0.3
	}, first)
	if math.Abs(course.Outcome.Value-0.308) > 0.008 || !course.Found {
		t.Errorf("found %v, want from 0.3 to 5%% above it", course.Outcome.Value)
	}
}

func TestHopelessValuesCostFewTrials(t *testing.T) {
	cell := newCell(t, 64, 20, &benchv1.Search{Over: "sample"})
	course, ran := play(t, cell, func(grid.Task) bool { return false }, first)
	// Three misses rule out 18 hits of 20, at each of 16, 32 and 64.
	if course.Found || course.Outcome.Value != 64 || len(ran) != 9 {
		t.Errorf("ended at %v (found: %v) after %d trials", course.Outcome.Value, course.Found, len(ran))
	}
}
