package report

import (
	"cmp"
	"image/color"
	"maps"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
)

const (
	intervalNote = "Dots are means, and thin bars their 95% intervals."
	hollowNote   = "hollow: too few of these runs were exact (under 90%, or under the search's share)"
)

var axisLabels = map[string]string{
	"items": "items (n)", "clusters": "clusters (k)", "memberships": "clusters of each item (Δ)", "p": "chance of each membership (p)",
	"flip": "chance that an answer is flipped (q)", "sigma": "dither (σ)", "sample": "items in the sample", "rho": "share of pairs asked (ρ)",
}

var boundColour = color.Gray{Y: 90}

// curves plots measures against a number, with a line for each method. The cells share the rest of their instance.
func curves(title string, cells []*cell, axis string, shown []measure) figure {
	p := newPlot(cmp.Or(axisLabels[axis], axis), valueLabel(shown))
	f := figure{title: title, height: plotHeight, draw: p.Draw}
	// A cell without the number, such as the adaptive solver among sample sizes, stands at both ends.
	var all []float64
	for _, c := range cells {
		if x, ok := c.Number(axis); ok {
			all = append(all, x)
		}
	}
	positions := func(c *cell) []float64 {
		if x, ok := c.Number(axis); ok || len(all) == 0 {
			return []float64{x}
		}
		return []float64{slices.Min(all), slices.Max(all)}
	}
	hollow := false
	for s, series := range groupBy(cells, func(c *cell) string { return c.Method.Without(axis).String() }) {
		for i, m := range shown {
			line := newLine(nil, colour(s*len(shown)+i), nil)
			for _, c := range series {
				e := m.estimate(c.Outcome.Trials)
				if !e.known {
					continue
				}
				e = m.plottable(e)
				solid := !m.logarithmic || c.works()
				hollow = hollow || !solid
				for _, x := range positions(c) {
					line.XYs = append(line.XYs, plotter.XY{X: x, Y: e.value})
					p.Add(newWhisker(plotter.XY{X: x, Y: e.low}, plotter.XY{X: x, Y: e.high}, line.Color), newDot(x, e.value, line.Color, solid))
				}
			}
			slices.SortStableFunc(line.XYs, func(a, b plotter.XY) int { return cmp.Compare(a.X, b.X) })
			p.Add(line)
			label := series[0].Method.Without(axis).String()
			if len(shown) > 1 {
				label += ": " + m.label
			}
			f.explain(label, line, newDot(0, 0, line.Color, true))
		}
	}
	if hollow {
		f.explain(hollowNote, newDot(0, 0, color.Black, false))
	}
	if shown[0].hasBounds {
		f.addBoundLines(p, cells, positions)
	}
	f.explain(intervalNote)
	shown[0].fit(&p.Y, upward)
	return f
}

func (f *figure) addBoundLines(p *plot.Plot, cells []*cell, positions func(*cell) []float64) {
	var labels []string
	values := map[string]map[float64]float64{}
	for _, c := range cells {
		for _, b := range c.bounds {
			if values[b.label] == nil {
				labels, values[b.label] = append(labels, b.label), map[float64]float64{}
			}
			for _, x := range positions(c) {
				values[b.label][x] = b.questions
			}
		}
	}
	for i, label := range labels {
		line, shape := newLine(nil, boundColour, plotutil.Dashes(1+i%4)), boundShape(i)
		line.Width = 0.75
		for _, x := range slices.Sorted(maps.Keys(values[label])) {
			line.XYs = append(line.XYs, plotter.XY{X: x, Y: values[label][x]})
		}
		marks := &plotter.Scatter{XYs: line.XYs, GlyphStyle: shape}
		p.Add(line, marks)
		f.explain(label, line, marks)
	}
}

func valueLabel(shown []measure) string {
	if len(shown) > 1 {
		return "pairs of the sample"
	}
	return shown[0].label
}

func newLine(points plotter.XYs, c color.Color, dashes []vg.Length) *plotter.Line {
	return &plotter.Line{XYs: points, LineStyle: draw.LineStyle{Color: c, Width: 1.5, Dashes: dashes}}
}

func newWhisker(low, high plotter.XY, c color.Color) *plotter.Line {
	whisker := newLine(plotter.XYs{low, high}, c, nil)
	whisker.Width = 0.75
	return whisker
}

func newDot(x, y float64, c color.Color, solid bool) *plotter.Scatter {
	style := draw.GlyphStyle{Color: c, Radius: 3.5, Shape: draw.CircleGlyph{}}
	if !solid {
		style.Radius, style.Shape = 4.5, draw.RingGlyph{}
	}
	return &plotter.Scatter{XYs: plotter.XYs{{X: x, Y: y}}, GlyphStyle: style}
}

func boundShape(i int) draw.GlyphStyle {
	shapes := []draw.GlyphDrawer{draw.SquareGlyph{}, draw.CrossGlyph{}, draw.TriangleGlyph{}, draw.PlusGlyph{}, draw.PyramidGlyph{}, draw.BoxGlyph{}}
	return draw.GlyphStyle{Color: boundColour, Radius: 3.5, Shape: shapes[i%len(shapes)]}
}
