package main

import (
	"cmp"
	"fmt"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
)

func (c *planCommand) print(p *printer, plan *solverv1.PlanResponse) error {
	c.printRanges(p, plan.GetRanges())
	if plan.GetFloor() != nil {
		c.printEstimates(p, plan)
	} else {
		p.linef("All pairs would be %.0f questions.", plan.GetAllPairs().GetQuestions())
	}
	for i, note := range plan.GetNotes() {
		if i == 0 {
			p.linef("")
		}
		p.linef("%s", note)
	}
	return p.flush()
}

// formatFigure returns "" for 0.
func formatFigure(format string, value float64) string {
	switch {
	case value == 0:
		return ""
	case value >= 1e12:
		return fmt.Sprintf("%.2g", value)
	}
	return english.Sprintf(format, value)
}

func (c *planCommand) getCostHeading() string {
	if c.request.GetPrice() > 0 {
		return "Cost"
	}
	return ""
}

func (c *planCommand) printRanges(p *printer, ranges []*solverv1.PlanRange) {
	for i, r := range ranges {
		if i == 0 || ranges[i-1].GetShape() == "" {
			heading := "Pairs"
			if r.GetSetSize() > 2 {
				heading = english.Sprintf("Sets of %d", r.GetSetSize())
			}
			p.linef("%s\tQuestions\tTimes an item is shown\t%s", heading, c.getCostHeading())
		}
		formatRange := func(format string, low, high float64) string {
			return cmp.Or(formatFigure(format, low), "?") + " to " + cmp.Or(formatFigure(format, high), "?")
		}
		low, high, itemCount, cost := r.GetLow(), r.GetHigh(), float64(c.request.GetItems()), ""
		if c.request.GetPrice() > 0 {
			cost = formatRange("%.2f", low.GetCost(), high.GetCost())
		}
		p.linef("  %s\t%s\t%s\t%s", cmp.Or(r.GetShape(), "overall"), formatRange("%.0f", low.GetQuestions(), high.GetQuestions()),
			formatRange("%.1f", low.GetItemsShown()/itemCount, high.GetItemsShown()/itemCount), cost)
		if r.GetShape() == "" {
			p.linef("")
		}
	}
}

func (c *planCommand) printEstimates(p *printer, plan *solverv1.PlanResponse) {
	printRow := func(name string, e *solverv1.PlanEstimate) {
		p.linef("%s\t%.0f\t%.1f\t%s\t%s\t%s\t%s", name, e.GetQuestions(), e.GetQuestions()/float64(c.request.GetItems()),
			formatFigure("%.0f", float64(e.GetRounds())), formatFigure("%.0f", e.GetSample()), e.GetSource(), formatFigure("%.2f", e.GetCost()))
	}
	p.linef("\tQuestions\tAn item\tRounds\tSample\tFrom\t%s", c.getCostHeading())
	printRow("All pairs", plan.GetAllPairs())
	for _, e := range plan.GetSufficient() {
		printRow(e.GetAlgorithm(), e)
	}
	if e := plan.GetAdaptive(); e != nil {
		printRow(e.GetAlgorithm(), e)
	}
	for _, e := range plan.GetLower() {
		printRow("Published lower bound", e)
	}
	printRow("Floor for any solver", plan.GetFloor())
}
