package report

import (
	"bytes"
	"cmp"
	_ "embed"
	"encoding/base64"
	"html/template"
	"slices"
	"sync"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"github.com/akin/akin/services/bench/grid"
)

//go:embed page.html
var pageSource string

var (
	pageTemplate = sync.OnceValue(func() *template.Template { return template.Must(template.New("page").Parse(pageSource)) })
	// english writes numbers with separators between their thousands.
	english = message.NewPrinter(language.English)
)

// section is a panel as the page shows it.
type section struct {
	Title, Description string
	// Common is what all its instances share, which its rows leave out.
	Common  string
	Figures []picture
	Rows    []row
	Errors  []string
}

type picture struct {
	Title  string
	Source template.URL
}

type row struct {
	Case    string
	Numbers []string
}

var columns = []string{
	"Exact", "Sure and wrong", "Questions", "95% interval", "An item", "× adaptive", "Items shown", "Rounds", "Wrong items", "Pair F1", "Seconds",
}

func embed(title string, png []byte) picture {
	return picture{title, template.URL("data:image/png;base64," + base64.StdEncoding.EncodeToString(png))}
}

func (p *panel) section() section {
	common := commonInstance(p.cells)
	s := section{Title: p.GetTitle(), Description: p.GetDescription(), Common: common.String()}
	ratios := p.timesAdaptive()
	for _, c := range p.cells {
		trials := c.Outcome.Trials
		asked := questions.estimate(trials)
		s.Rows = append(s.Rows, row{c.caption(common), []string{
			english.Sprintf("%d of %d", count(trials, grid.Exact), len(trials)), english.Sprint(count(trials, sureAndWrong)),
			asked.text("%.0f", asked.value), asked.text("%.0f – %.0f", asked.low, asked.high), asked.text("%.1f", asked.value/float64(c.Items())),
			ratios[c].text("%.1f", ratios[c].value), asked.text("%.0f", itemsShown.estimate(trials).value),
			asked.text("%.0f", rounds.estimate(trials).value), asked.text("%.1f", wrong.estimate(trials).value),
			asked.text("%.3f", pairF1.estimate(trials).value), asked.text("%.2f", seconds.estimate(trials).value),
		}})
		var errors []string
		for _, step := range c.Steps {
			for _, trial := range step.Trials {
				if failed(trial) {
					errors = append(errors, trial.GetError())
				}
			}
		}
		for _, same := range groupBy(errors, func(text string) string { return text }) {
			s.Errors = append(s.Errors, english.Sprintf("%s: %s (%d×)", c.caption(common), same[0], len(same)))
		}
	}
	return s
}

func (e estimate) text(format string, numbers ...any) string {
	if !e.known {
		return ""
	}
	return english.Sprintf(format, numbers...)
}

// commonInstance lists the settings of truth and labeler on which all the cells agree.
func commonInstance(cells []*cell) grid.Facets {
	return slices.DeleteFunc(slices.Clone(cells[0].Instance), func(facet grid.Facet) bool {
		return slices.ContainsFunc(cells, func(c *cell) bool { return !slices.Contains(c.Instance, facet) })
	})
}

// caption tells the cell from others that have these settings in common with it, and gives what its search found.
func (c *cell) caption(common grid.Facets) string {
	own := slices.DeleteFunc(slices.Clone(c.Instance), func(facet grid.Facet) bool { return slices.Contains(common, facet) })
	caption := append(own, c.Method...).String()
	switch {
	case c.GetSearch() == nil:
		return caption
	case len(c.Next) > 0:
		return caption + ": still searching"
	case c.Found:
		return caption + " = " + cellText(c.Outcome.Value)
	default:
		return caption + ": none up to " + cellText(c.Outcome.Value)
	}
}

func (r *Report) page(sections []section) (File, error) {
	var out bytes.Buffer
	err := pageTemplate().Execute(&out, map[string]any{
		"Title": cmp.Or(r.experiment.GetTitle(), r.experiment.GetName()), "Description": r.experiment.GetDescription(),
		"Status": r.status, "Columns": columns, "Sections": sections,
	})
	return File{"report.html", out.Bytes()}, err
}
