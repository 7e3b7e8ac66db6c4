package main

import (
	"fmt"
	"slices"
	"testing"

	"google.golang.org/protobuf/encoding/protojson"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
)

func TestPlan(t *testing.T) {
	d := newDesk(t, 2)
	problem := []string{"plan", "--items", "300", "--clusters", "7", "--memberships", "2", "--price", "0.5"}
	d.akin(0, append(problem, "--no-simulation", "--flip", "0.1")...).says("44,850", "22,425.00", "Theorem 2, eq. 53", "Theorem 8, eq. 108")

	var plan solverv1.PlanResponse
	d.must(protojson.Unmarshal([]byte(d.akin(0, append(problem, "--json")...).out), &plan))
	adaptive := plan.GetAdaptive()
	if q := adaptive.GetQuestions(); q < plan.GetFloor().GetQuestions() || q > 44_850/4 || adaptive.GetRounds() < 2 || adaptive.GetCost() != q/2 {
		t.Errorf("the simulation gave %v, with a floor of %v", adaptive, plan.GetFloor())
	}

	d.akin(2, append(problem, "--flip", "0.5")...).says("tell nothing")
	d.akin(2, append(problem, "--flip", "0.1", "--counts")...).says("not both")
	d.akin(2, "plan", "--items", "300", "--memberships", "2").says("clusters")
	d.akin(2, "plan").says("ITEMS")
}

func TestThePlanOfAFileCoversItsRuns(t *testing.T) {
	d := newDesk(t, 60)
	var plan solverv1.PlanResponse
	d.must(protojson.Unmarshal([]byte(d.akin(0, "plan", "items.csv", "--json").out), &plan))
	for _, setSize := range []int32{2, 8} {
		index := slices.IndexFunc(plan.GetRanges(), func(r *solverv1.PlanRange) bool { return r.GetSetSize() == setSize && r.GetShape() == "" })
		if index < 0 {
			t.Fatalf("the plan has no overall range for set size %d: %v", setSize, &plan)
		}
		size := fmt.Sprint(setSize)
		actual := float64(d.akin(0, "solve", "items.csv", d.program("log", "fine"), "--max-error=0.02", "--set-size", size, "--run", size, "--json").summary().Questions)
		if r := plan.GetRanges()[index]; actual < r.GetLow().GetQuestions() || actual > r.GetHigh().GetQuestions() {
			t.Errorf("the run took %v questions, outside %v", actual, r)
		}
	}
	d.akin(0, "plan", "items.csv", "--clusters=4", "--set-size=5").says("Sets of 5", "Floor for any solver")
}
