package report

import (
	"fmt"
	"image"
	"image/color"
	"slices"

	"gonum.org/v1/plot"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/plotutil"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
)

const (
	tilesAcross = 3
	tileHeight  = 2.75 * vg.Inch
	// tileZoom keeps a matrix's cells sharp, which the canvas would blur as it scales them.
	tileZoom = 4
)

// The columns of the diagnostic "steps".
const (
	stepItems = iota
	stepKappa
	stepRho
	stepAccepted
	stepQuestions
	stepColumns
)

// diagnostic is that of the cell's first seed, or nil.
func (c *cell) diagnostic(name string) *solverv1.Diagnostic {
	for _, diagnostic := range c.Outcome.Trials[0].GetDiagnostics() {
		if diagnostic.GetName() == name && len(diagnostic.GetValues()) > 0 {
			return diagnostic
		}
	}
	return nil
}

// triangleCounts is the histogram from which the triangles methods tell how many clusters a pair shares.
func triangleCounts(title string, c *cell) []figure {
	counts := c.diagnostic("triangle-counts").GetValues()
	first := slices.IndexFunc(counts, func(pairs float32) bool { return pairs > 0 })
	if first < 0 {
		return nil
	}
	p := newPlot("items that both of a pair said yes to (triangle count T)", "pairs")
	f := figure{title: title, height: plotHeight, draw: p.Draw}
	bars := &plotter.Histogram{Width: 1, FillColor: colour(0), LineStyle: draw.LineStyle{Color: colour(0), Width: 0.25}}
	for t, pairs := range counts {
		if pairs > 0 {
			bars.Bins = append(bars.Bins, plotter.HistogramBin{Min: float64(t) - 0.5, Max: float64(t) + 0.5, Weight: float64(pairs)})
		}
	}
	p.Add(bars)
	f.explain("pairs with this count, in the run with seed 1", bars)
	for shared, expected := range c.diagnostic("triangle-expected").GetValues() {
		line := newLine(plotter.XYs{{X: float64(expected)}, {X: float64(expected), Y: p.Y.Max}}, colour(1+shared), plotutil.Dashes(1))
		p.Add(line)
		f.explain(fmt.Sprintf("expected count when shared clusters = %d", shared), line)
	}
	return []figure{f}
}

// steps shows the convex program's solution K at each step of a peeling.
func steps(title string, c *cell) []figure {
	var tiles []*plot.Plot
	for step := range slices.Chunk(c.diagnostic("steps").GetValues(), stepColumns) {
		matrix := c.diagnostic(fmt.Sprintf("K-%d", len(tiles)+1))
		if matrix == nil || len(step) < stepColumns {
			break
		}
		p, side := newPlot("item", "item"), float64(step[stepItems])
		p.Title.Text = english.Sprintf("Step %d: κ = %.3g, ρ = %.3g\n%.0f items left, clusters taken: %.0f\n%.0f questions so far",
			len(tiles)+1, step[stepKappa], step[stepRho], side, step[stepAccepted], step[stepQuestions])
		ends := plot.ConstantTicks{{Label: "1"}, {Value: side, Label: english.Sprintf("%.0f", side)}}
		p.X.Tick.Marker, p.Y.Tick.Marker = ends, ends
		p.Add(plotter.NewImage(heatMap(matrix), 0, 0, side, side))
		tiles = append(tiles, p)
	}
	if len(tiles) == 0 {
		return nil
	}
	layout := draw.Tiles{Cols: tilesAcross, Rows: (len(tiles) + tilesAcross - 1) / tilesAcross, PadX: margin, PadY: margin}
	f := figure{title: title, height: tileHeight * vg.Length(layout.Rows), draw: func(canvas draw.Canvas) {
		for i, tile := range tiles {
			tile.Draw(layout.At(canvas, i%tilesAcross, i/tilesAcross))
		}
	}}
	for _, value := range []float32{1, 0.5, 0} {
		f.explain(fmt.Sprintf("K = %g", value), &plotter.Polygon{Color: shade(value)})
	}
	f.explain("The solution K at each step of the run with seed 1. Items are in the order of the clusters found.")
	return []figure{f}
}

// heatMap has its first row at the bottom, as the axes count.
func heatMap(matrix *solverv1.Diagnostic) image.Image {
	side := int(matrix.GetColumns())
	picture := image.NewRGBA(image.Rect(0, 0, side*tileZoom, side*tileZoom))
	for y := range side * tileZoom {
		for x := range side * tileZoom {
			picture.Set(x, side*tileZoom-1-y, shade(matrix.GetValues()[y/tileZoom*side+x/tileZoom]))
		}
	}
	return picture
}

func shade(value float32) color.Color {
	mix := func(light, dark float32) uint8 { return uint8(light + (dark-light)*min(max(value, 0), 1)) }
	return color.RGBA{mix(238, 0), mix(241, 70), mix(246, 130), 255}
}
