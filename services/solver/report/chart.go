package report

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

const (
	chartPoints = 400
	// chartFloor is where the logarithmic axis ends: nobody minds a hundredth of an item.
	chartFloor = 0.01
)

// chart is uncertainty against questions. Places are percentages from the top left, so that it fits any screen.
type chart struct {
	Title, Points  string
	XTicks, YTicks []tick
}

type tick struct {
	At    float64
	Label string
}

// newChart returns nil until there is a line to draw.
func newChart(history []Point, items int) *chart {
	c := &chart{Title: "Expected number of wrong items"}
	value := func(p Point) float64 { return max(p.ExpectedWrong, chartFloor) }
	points := slices.DeleteFunc(slices.Clone(history), func(p Point) bool { return !(p.ExpectedWrong >= 0) })
	if len(points) < 2 {
		c.Title, points = "Items not yet settled", history
		value = func(p Point) float64 { return max(float64(items-p.Settled), 1) }
	}
	low, high, questions := math.Inf(1), 0.0, 0.0
	for _, p := range points {
		low, high, questions = min(low, value(p)), max(high, value(p)), max(questions, float64(p.Questions))
	}
	if len(points) < 2 || questions == 0 {
		return nil
	}
	bottom := math.Floor(math.Log10(low))
	top := max(math.Ceil(math.Log10(high)), bottom+1)
	y := func(power float64) float64 { return 100 * (top - power) / (top - bottom) }

	var line strings.Builder
	for i, p := range points {
		if i%(len(points)/chartPoints+1) == 0 || i == len(points)-1 {
			fmt.Fprintf(&line, "%.2f,%.2f ", 100*float64(p.Questions)/questions, y(math.Log10(value(p))))
		}
	}
	c.Points = line.String()
	for power := bottom; power <= top; power++ {
		c.YTicks = append(c.YTicks, tick{y(power), compact(math.Pow(10, power))})
	}
	for x, step := 0.0, roundStep(questions/5); x <= questions; x += step {
		c.XTicks = append(c.XTicks, tick{100 * x / questions, compact(x)})
	}
	return c
}

// roundStep returns the first of 1, 2, 5, 10, 20 and so on that is at least least.
func roundStep(least float64) float64 {
	for decade := 1.0; ; decade *= 10 {
		for _, step := range []float64{decade, 2 * decade, 5 * decade} {
			if step >= least {
				return step
			}
		}
	}
}
