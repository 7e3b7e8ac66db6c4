package plan

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/akin/akin/cluster"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
)

const (
	simulationTimeout = 2 * time.Minute
	// Each end of a range is one run, so these factors allow for the variation between runs.
	lowFactor, highFactor = 0.7, 1.3
)

// addSimulations fills in plan.Ranges and, if the clusters are given, plan.Adaptive.
func (p problem) addSimulations(ctx context.Context, plan *solverv1.PlanResponse, newAlgorithm cluster.Factory) error {
	timeoutCtx, cancel := context.WithTimeout(ctx, simulationTimeout)
	defer cancel()
	var simulations errgroup.Group
	simulations.SetLimit(runtime.GOMAXPROCS(0))
	// A simulation that is too large leaves its target nil.
	startSimulation := func(target **solverv1.PlanEstimate, s scenario, setSize int, factor float64) {
		s.setSize = setSize
		simulations.Go(func() error {
			estimate, err := p.estimate(timeoutCtx, newAlgorithm, s)
			if errors.Is(err, errTooLarge) || errors.Is(err, context.DeadlineExceeded) {
				return ctx.Err()
			} else if err == nil {
				p.scaleEstimate(estimate, factor)
				*target = estimate
			}
			return err
		})
	}
	if p.clusters > 0 {
		startSimulation(&plan.Adaptive, p.buildStatedScenario(), 2, 1)
	}
	var rangesBySize [][]*solverv1.PlanRange
	for _, setSize := range slices.Compact([]int{2, p.setSize}) {
		var ranges []*solverv1.PlanRange
		for _, s := range p.listShapes() {
			r := &solverv1.PlanRange{SetSize: int32(setSize), Shape: s.name}
			startSimulation(&r.Low, s.easy, setSize, lowFactor)
			startSimulation(&r.High, s.hard, setSize, highFactor)
			ranges = append(ranges, r)
		}
		rangesBySize = append(rangesBySize, ranges)
	}
	if err := simulations.Wait(); err != nil {
		return err
	}
	for _, ranges := range rangesBySize {
		overall := mergeRanges(ranges)
		if len(ranges) > 1 {
			plan.Ranges = append(plan.Ranges, ranges...)
		}
		plan.Ranges = append(plan.Ranges, overall)
	}
	plan.Notes = append(p.describeSimulations(plan), plan.Notes...)
	return nil
}

// mergeRanges returns the range that covers all of ranges. It lacks an end that any of them lacks.
func mergeRanges(ranges []*solverv1.PlanRange) *solverv1.PlanRange {
	merged := &solverv1.PlanRange{SetSize: ranges[0].GetSetSize(), Low: proto.CloneOf(ranges[0].GetLow()), High: proto.CloneOf(ranges[0].GetHigh())}
	mergeEnd := func(end, other *solverv1.PlanEstimate, choose func(a, b float64) float64) *solverv1.PlanEstimate {
		if end == nil || other == nil {
			return nil
		}
		end.Questions, end.ItemsShown = choose(end.Questions, other.Questions), choose(end.ItemsShown, other.ItemsShown)
		end.Rounds = int32(choose(float64(end.Rounds), float64(other.Rounds)))
		return end
	}
	for _, r := range ranges[1:] {
		merged.Low, merged.High = mergeEnd(merged.Low, r.Low, math.Min), mergeEnd(merged.High, r.High, math.Max)
	}
	return merged
}

func (p problem) describeSimulations(plan *solverv1.PlanResponse) []string {
	stopRule := fmt.Sprintf("--confidence %g", 1-p.miss)
	if p.maxError > 0 {
		stopRule = fmt.Sprintf("--max-error %g", p.maxError)
	}
	notes := []string{"Each range comes from simulated runs to " + stopRule + ", from an easy case to a hard one."}
	if !p.isNoiseKnown {
		notes = append(notes, "The easy case has no errors, and the hard one those of a careful person or model. --flip states yours.")
	}
	if p.clusters == 0 && !p.mayHaveFeatures() {
		notes = append(notes, "The items have no text or numbers to compare, so finding duplicates would take most of all pairs. --embeddings helps.")
	}
	isIncomplete := func(r *solverv1.PlanRange) bool { return r.GetLow() == nil || r.GetHigh() == nil }
	if slices.ContainsFunc(plan.GetRanges(), isIncomplete) || p.clusters > 0 && plan.GetAdaptive() == nil {
		notes = append(notes, "A figure is missing where its simulation would take over two minutes or 3 million questions.")
	}
	return notes
}
