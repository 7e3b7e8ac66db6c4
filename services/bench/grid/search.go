package grid

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"strconv"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
)

const (
	overSample = "sample"
	overBudget = "budget"

	defaultShare     = 0.9
	defaultTolerance = 0.05
	firstSample      = 16
	// maxSpan bounds the doublings of a search.
	maxSpan = 1 << 44
)

// Share is the part of the seeds that must be exact for a value to work.
func Share(search *benchv1.Search) float64 { return cmp.Or(search.GetShare(), defaultShare) }

func span(search *benchv1.Search, items int) (from, to float64) {
	switch search.GetOver() {
	case overSample:
		from, to = firstSample, float64(items)
	case overBudget:
		from, to = float64(items), AllPairs(items)
	}
	to = cmp.Or(search.GetTo(), to)
	return snap(search, cmp.Or(search.GetFrom(), min(from, to))), snap(search, to)
}

// snap rounds a value to one that the setting can take and a report can print.
func snap(search *benchv1.Search, value float64) float64 {
	if over := search.GetOver(); over == overSample || over == overBudget {
		return math.Round(value)
	}
	snapped, _ := strconv.ParseFloat(strconv.FormatFloat(value, 'g', 3, 64), 64)
	return snapped
}

func checkSearch(search *benchv1.Search, items int) error {
	from, to := span(search, items)
	switch {
	case search.GetOver() == "":
		return errors.New("a search needs over: sample, budget or the name of a parameter")
	case !(Share(search) > 0 && Share(search) <= 1):
		return errors.New("a search's share must be above 0 and at most 1")
	case !(search.GetTolerance() >= 0 && search.GetTolerance() <= 1):
		return errors.New("a search's tolerance must be from 0 to 1")
	case !(from > 0 && from <= to && to/from <= maxSpan && to <= maxSpan):
		return fmt.Errorf("a search over %q needs from and to, above 0 and in that order (only sample and budget have defaults)", search.GetOver())
	case search.GetOver() == overSample && to > float64(items):
		return fmt.Errorf("a search cannot go up to a sample of %.0f among %d items", to, items)
	}
	return nil
}

// search doubles the value until it works and then bisects, as far as the stored trials take it. Small values come
// first because their trials are the cheap ones.
func (c *Cell) search(stored Stored) Course {
	search := c.GetSearch()
	value, last := span(search, c.Items())
	tolerance := cmp.Or(search.GetTolerance(), defaultTolerance)
	var course Course
	var fails float64
	for {
		step, works, next := c.try(value, stored)
		course.Steps = append(course.Steps, step)
		if works || !course.Found {
			course.Outcome, course.Found = step, works
		}
		if len(next) > 0 {
			gap := 2.0
			if course.Found {
				gap = course.Outcome.Value/fails - 1
			}
			course.Next = next
			course.Left = len(next) + int(c.GetSeeds())*int(max(math.Log2(gap/tolerance), 1))/2
			return course
		}
		if !works {
			fails = value
		}
		if best := course.Outcome.Value; course.Found {
			value = snap(search, math.Sqrt(fails*best))
			if value <= fails || value >= best || best <= fails*(1+tolerance) {
				return course
			}
		} else if value = min(snap(search, 2*fails), last); value <= fails {
			return course
		}
	}
}

// try judges one value. Seeds run in waves of just those whose outcome is sure to be needed, so a hopeless value costs
// few trials, and which trials are run does not depend on the order in which they finish.
func (c *Cell) try(value float64, stored Stored) (step Step, works bool, next []Task) {
	_, key := c.At(value)
	finished := stored(key)
	step.Value = value
	const slack = 1e-9 // 0.7 × 10 is a hair above 7.
	hitsNeeded := max(int32(math.Ceil(Share(c.GetSearch())*float64(c.GetSeeds())-slack)), 1)
	missesLeft := c.GetSeeds() - hitsNeeded
	for hitsNeeded > 0 && missesLeft >= 0 {
		judged := len(step.Trials)
		if next = c.collect(&step, finished, min(hitsNeeded, missesLeft+1)); len(next) > 0 {
			return step, false, next
		}
		for _, trial := range step.Trials[judged:] {
			if Exact(trial) {
				hitsNeeded--
			} else {
				missesLeft--
			}
		}
	}
	return step, hitsNeeded == 0, nil
}
