package report

import (
	"bytes"
	"image/color"
	"math"
	"slices"
	"strings"

	"golang.org/x/text/number"
	"gonum.org/v1/plot"
	"gonum.org/v1/plot/font"
	"gonum.org/v1/plot/plotter"
	"gonum.org/v1/plot/text"
	"gonum.org/v1/plot/vg"
	"gonum.org/v1/plot/vg/draw"
	"gonum.org/v1/plot/vg/vgimg"
)

const (
	figureWidth = 8 * vg.Inch
	plotHeight  = 4 * vg.Inch
	margin      = 10 * vg.Length(1)
	lineHeight  = 15 * vg.Length(1)
	dotsPerInch = 160
)

// colours are those of Okabe and Ito, which colour-blind readers can tell apart.
var colours = []color.Color{
	color.RGBA{0, 114, 178, 255}, color.RGBA{213, 94, 0, 255}, color.RGBA{0, 158, 115, 255},
	color.RGBA{204, 121, 167, 255}, color.RGBA{230, 159, 0, 255}, color.RGBA{86, 180, 233, 255},
}

func colour(i int) color.Color { return colours[i%len(colours)] }

// figure is a title, a drawing and a legend, one above the other, so that the legend never hides the data.
type figure struct {
	title  string
	height vg.Length
	draw   func(draw.Canvas)
	legend []entry
}

type entry struct {
	label  string
	sample []plot.Thumbnailer
}

// explain adds a line to the legend, unless it has it.
func (f *figure) explain(label string, sample ...plot.Thumbnailer) {
	if !slices.ContainsFunc(f.legend, func(e entry) bool { return e.label == label }) {
		f.legend = append(f.legend, entry{label, sample})
	}
}

func (f figure) png() ([]byte, error) {
	titleHeight := lineHeight*vg.Length(1+strings.Count(f.title, "\n")) + margin
	legendHeight := lineHeight*vg.Length(len(f.legend)) + margin
	image := vgimg.NewWith(vgimg.UseWH(figureWidth, titleHeight+f.height+legendHeight+2*margin), vgimg.UseDPI(dotsPerInch))
	canvas := draw.Crop(draw.New(image), margin, -2*margin, margin, -margin)

	heading := textStyle(12)
	heading.YAlign = draw.YTop
	canvas.FillText(heading, vg.Point{X: canvas.Min.X, Y: canvas.Max.Y}, f.title)
	f.draw(draw.Crop(canvas, 0, 0, legendHeight, -titleHeight))

	legend := plot.NewLegend()
	legend.TextStyle, legend.Left, legend.ThumbnailWidth, legend.Padding = textStyle(10), true, 28, 4
	for _, e := range f.legend {
		legend.Add(e.label, e.sample...)
	}
	legend.Draw(canvas)

	var out bytes.Buffer
	_, err := vgimg.PngCanvas{Canvas: image}.WriteTo(&out)
	return out.Bytes(), err
}

func textStyle(size vg.Length) text.Style {
	return text.Style{Color: color.Black, Font: sans(size), Handler: plot.DefaultTextHandler}
}

func sans(size vg.Length) font.Font {
	return font.Font{Typeface: "Liberation", Variant: "Sans", Size: size}
}

func newPlot(x, y string) *plot.Plot {
	p := plot.New()
	p.Title.TextStyle.Font = sans(10)
	p.X.Label.Text, p.Y.Label.Text = x, y
	for _, axis := range []*plot.Axis{&p.X, &p.Y} {
		axis.Label.TextStyle.Font, axis.Label.Padding, axis.Tick.Label.Font = sans(11), 4, sans(10)
		axis.Tick.Marker = plot.TickerFunc(linearTicks)
	}
	lines := plotter.NewGrid()
	lines.Vertical.Color, lines.Horizontal.Color = color.Gray{Y: 225}, color.Gray{Y: 225}
	p.Add(lines)
	return p
}

// fit sets an axis up for a measure, once the data are in.
func (m measure) fit(axis *plot.Axis, room labelRoom) {
	switch {
	case m.logarithmic && axis.Min <= axis.Max:
		axis.Label.Text += " (logarithmic)"
		axis.Scale, axis.Tick.Marker = plot.LogScale{}, room
		axis.Min, axis.Max = axis.Min/1.5, axis.Max*1.5
	case m.share || axis.Max <= 0:
		axis.Min, axis.Max = 0, 1
	default:
		axis.Min = 0
	}
}

// plottable keeps an estimate above the zero that a logarithmic axis lacks.
func (m measure) plottable(e estimate) estimate {
	if m.logarithmic {
		e.value = max(e.value, 1)
		e.low, e.high = max(e.low, e.value/10), max(e.high, e.value)
	}
	return e
}

// roundSteps are the multiples of a power of ten that ticks fall on.
var roundSteps = []float64{1, 2, 5}

func linearTicks(low, high float64) (ticks []plot.Tick) {
	const mostTicks = 8
	step := 0.0
	for i, power := 0, math.Floor(math.Log10((high-low)/mostTicks)); step*mostTicks < high-low; i++ {
		step = roundSteps[i%3] * math.Pow(10, power+float64(i/3))
	}
	for i := range mostTicks + 1 {
		if value := (math.Ceil(low/step) + float64(i)) * step; value <= high+step/1e6 {
			ticks = append(ticks, plot.Tick{Value: min(value, high), Label: english.Sprint(number.Decimal(value, number.MaxFractionDigits(6)))})
		}
	}
	return ticks
}

// labelRoom is the widest ratio of its ends at which a logarithmic axis can label more than the powers of ten.
type labelRoom float64

const across, upward labelRoom = 50, 10_000

// Ticks implements plot.Ticker.
func (room labelRoom) Ticks(low, high float64) (ticks []plot.Tick) {
	for power := math.Floor(math.Log10(low)); power <= math.Log10(high); power++ {
		for _, step := range roundSteps {
			tick := plot.Tick{Value: step * math.Pow(10, power)}
			if step == 1 || high/low < float64(room) {
				tick.Label = english.Sprint(number.Decimal(tick.Value))
			}
			if tick.Value >= low && tick.Value <= high {
				ticks = append(ticks, tick)
			}
		}
	}
	return ticks
}
