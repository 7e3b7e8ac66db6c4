package report

import (
	"cmp"
	"slices"
	"strings"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	"github.com/akin/akin/services/bench/grid"
)

// maxFigures bounds the figures of one plot, since a large grid could ask for thousands. The tables have every cell.
const maxFigures = 12

var measures = map[string][]measure{
	"questions": {questions}, "exact": {exact}, "wrong": {wrong}, "f1": {pairF1}, "rounds": {rounds}, "seconds": {seconds},
	"items-shown": {itemsShown}, "review-questions": {reviewQuestions}, "inferences": {rightInferences, wrongInferences},
}

func (p *panel) figures() []figure {
	plots := p.GetPlots()
	if len(plots) == 0 {
		plots = []*benchv1.Plot{{Show: "questions"}, {Show: "exact"}}
	}
	var figures []figure
	for _, plot := range plots {
		drawn := p.draw(plot)
		figures = append(figures, drawn[:min(len(drawn), maxFigures)]...)
	}
	return figures
}

func (p *panel) draw(plot *benchv1.Plot) (figures []figure) {
	cells := slices.DeleteFunc(slices.Clone(p.cells), func(c *cell) bool { return len(c.Outcome.Trials) == 0 })
	shown := measures[plot.GetShow()]
	switch axis := cmp.Or(plot.GetAgainst(), p.axis()); {
	case plot.GetShow() == "triangle-counts":
		for _, c := range cells {
			figures = append(figures, triangleCounts(p.title(c.All()), c)...)
		}
	case plot.GetShow() == "steps":
		for _, c := range cells {
			figures = append(figures, steps(p.title(c.All()), c)...)
		}
	case axis != "":
		for _, alike := range groupBy(cells, func(c *cell) string { return c.Instance.Without(axis).String() }) {
			figures = append(figures, curves(p.title(alike[0].Instance.Without(axis)), alike, axis, shown))
		}
	default:
		for some := range slices.Chunk(cells, maxDots) {
			figures = append(figures, dots(p.title(commonInstance(some)), some, shown))
		}
	}
	return figures
}

func (p *panel) title(settings grid.Facets) string {
	return strings.TrimSpace(p.GetTitle() + "\n" + settings.String())
}

// numbers lists the names of the numeric settings of the panel's cells.
func (p *panel) numbers() (names []string) {
	for _, c := range p.cells {
		for _, facet := range c.All() {
			if _, ok := c.Number(facet.Name); ok && !slices.Contains(names, facet.Name) {
				names = append(names, facet.Name)
			}
		}
	}
	return names
}

// axis is the number along which cells that are otherwise alike take the most values, or empty if none takes two.
func (p *panel) axis() (axis string) {
	most := 1
	for _, name := range p.numbers() {
		for _, series := range groupBy(p.cells, func(c *cell) string { return c.All().Without(name).String() }) {
			values := map[float64]bool{}
			for _, c := range series {
				if value, ok := c.Number(name); ok {
					values[value] = true
				}
			}
			if len(values) > most {
				axis, most = name, len(values)
			}
		}
	}
	return axis
}
