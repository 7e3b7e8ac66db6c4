package report

import (
	"image/color"
	"slices"
	"strings"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/vg"
)

const (
	maxDots      = 30
	dotRowHeight = 28 * vg.Length(1)
	axisHeight   = 44 * vg.Length(1)
	captionWidth = 48
)

// dots plots measures for cells that lie along no one number, a row a cell.
func dots(title string, cells []*cell, shown []measure) figure {
	p := newPlot(valueLabel(shown), "case")
	f := figure{title: title, height: axisHeight + dotRowHeight*vg.Length(len(cells)), draw: p.Draw}
	common := commonInstance(cells)
	var rows plot.ConstantTicks
	for i, c := range cells {
		y := float64(-i)
		rows = append(rows, plot.Tick{Value: y, Label: wrap(c.caption(common))})
		for j, m := range shown {
			if e := m.plottable(m.estimate(c.Outcome.Trials)); e.known {
				interval := newWhisker(plotter.XY{X: e.low, Y: y}, plotter.XY{X: e.high, Y: y}, colour(j))
				solid := !m.logarithmic || c.works()
				p.Add(interval, newDot(e.value, y, colour(j), solid))
				f.explain(m.label+", with the 95% interval", interval, newDot(0, 0, colour(j), true))
				if !solid {
					f.explain(hollowNote, newDot(0, 0, color.Black, false))
				}
			}
		}
	}
	if shown[0].hasBounds {
		f.addBoundMarks(p, cells)
	}
	shown[0].fit(&p.X, across)
	p.Y.Tick.Marker, p.Y.Min, p.Y.Max = rows, 0.5-float64(len(cells)), 0.5
	return f
}

func (f *figure) addBoundMarks(p *plot.Plot, cells []*cell) {
	var labels []string
	for i, c := range cells {
		for _, b := range c.bounds {
			if !slices.Contains(labels, b.label) {
				labels = append(labels, b.label)
			}
			mark := &plotter.Scatter{XYs: plotter.XYs{{X: b.questions, Y: float64(-i)}}, GlyphStyle: boundShape(slices.Index(labels, b.label))}
			p.Add(mark)
			f.explain(b.label, mark)
		}
	}
}

// wrap puts a long caption on two lines, and shortens one that is longer still.
func wrap(caption string) string {
	runes := []rune(strings.Join(strings.Fields(caption), " "))
	if len(runes) <= captionWidth {
		return string(runes)
	}
	first := string(runes[:captionWidth])
	if end := strings.LastIndex(first, ", "); end > 0 {
		first = first[:end+2]
	}
	second := runes[len([]rune(first)):]
	if len(second) > captionWidth {
		second = append([]rune("…"), second[len(second)-captionWidth:]...)
	}
	return strings.TrimSpace(first) + "\n" + string(second)
}
