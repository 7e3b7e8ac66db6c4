package report

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	"github.com/akin/akin/internal/table"
	"github.com/akin/akin/services/bench/grid"
)

// field is a named value, or nil for one that is not known.
type field struct {
	name  string
	value any
}

// record is a row of a CSV file and an object of the JSON one.
type record []field

// MarshalJSON implements json.Marshaler.
func (r record) MarshalJSON() ([]byte, error) {
	object := map[string]any{}
	for _, f := range r {
		object[f.name] = f.value
	}
	return json.Marshal(object)
}

func (r *Report) tables() ([]File, error) {
	summary, trials := []record{}, []record{}
	for _, p := range r.panels {
		axes, ratios := p.numbers(), p.timesAdaptive()
		for _, c := range p.cells {
			heading := c.heading(p, axes)
			summary = append(summary, slices.Concat(heading, c.summary(ratios[c])))
			for _, step := range c.Steps {
				for _, trial := range step.Trials {
					trials = append(trials, slices.Concat(heading, trialRecord(step.Value, trial)))
				}
			}
		}
	}
	document, err := json.MarshalIndent(record{
		{"name", r.experiment.GetName()}, {"title", r.experiment.GetTitle()}, {"trials_left", r.status.GetLeft()},
		{"summary", summary}, {"trials", trials},
	}, "", "  ")
	return []File{{"summary.csv", toCSV(summary)}, {"trials.csv", toCSV(trials)}, {"report.json", append(document, '\n')}}, err
}

// heading says which cell a row is of. The numbers that describe cells get columns of their own, for plotting.
func (c *cell) heading(p *panel, axes []string) record {
	heading := record{
		{"panel", p.number}, {"instance", c.Instance.String()}, {"method", c.Method.String()},
		{"algorithm", grid.Algorithm(c.GetSetup())}, {"items", c.Items()},
	}
	for _, name := range axes {
		if number, ok := c.Number(name); ok && name != "items" {
			heading = append(heading, field{name, number})
		}
	}
	return heading
}

func (c *cell) summary(timesAdaptive estimate) record {
	trials := c.Outcome.Trials
	asked, share := questions.estimate(trials), exact.estimate(trials)
	return record{
		{"smallest", when(c.Found, c.Outcome.Value)},
		{"runs", len(trials)}, {"failed", count(trials, failed)}, {"exact", count(trials, grid.Exact)},
		{"exact_low", when(share.known, share.low)}, {"exact_high", when(share.known, share.high)},
		{"sure_and_wrong", count(trials, sureAndWrong)},
		{"questions", asked.orNil()}, {"questions_low", when(asked.known, asked.low)}, {"questions_high", when(asked.known, asked.high)},
		{"times_adaptive", timesAdaptive.orNil()},
		{"rounds", rounds.estimate(trials).orNil()}, {"wrong", wrong.estimate(trials).orNil()},
		{"f1", pairF1.estimate(trials).orNil()}, {"seconds", seconds.estimate(trials).orNil()},
		{"items_shown", itemsShown.estimate(trials).orNil()}, {"review_questions", reviewQuestions.estimate(trials).orNil()},
	}
}

func trialRecord(searched float64, t *benchv1.Trial) record {
	result := record{
		{"stop", strings.ToLower(strings.TrimPrefix(t.GetStop().String(), "STOP_"))},
		{"questions", t.GetQuestions()}, {"rounds", t.GetRounds()}, {"wrong", t.GetWrong()}, {"found_clusters", t.GetClusters()},
		{"precision", when(true, t.GetPrecision())}, {"recall", when(true, t.GetRecall())}, {"f1", when(true, t.GetF1())},
		{"wrong_inferences", when(t.GetRightInferences()+t.GetWrongInferences() > 0, float64(t.GetWrongInferences()))},
		{"seconds", when(true, t.GetSeconds())}, {"items_shown", when(true, getItemsShown(t))}, {"review_questions", t.GetReviewQuestions()},
	}
	if failed(t) {
		for i := range result {
			result[i].value = nil
		}
	}
	return slices.Concat(record{{"searched", when(searched > 0, searched)}, {"seed", t.GetSeed()}, {"exact", grid.Exact(t)}},
		result, record{{"error", t.GetError()}})
}

// when gives a number to six decimals, or nil.
func when(known bool, number float64) any {
	if !known || math.IsNaN(number) {
		return nil
	}
	return math.Round(number*1e6) / 1e6
}

func (e estimate) orNil() any { return when(e.known, e.value) }

// toCSV has a column for every name that any record has, each after the one that it follows there.
func toCSV(records []record) []byte {
	var columns []string
	for _, r := range records {
		at := -1
		for _, f := range r {
			if known := slices.Index(columns, f.name); known >= 0 {
				at = known
			} else {
				at++
				columns = slices.Insert(columns, at, f.name)
			}
		}
	}
	var out bytes.Buffer
	w := table.NewWriter(&out)
	w.Write(columns...)
	for _, r := range records {
		cells := make([]string, len(columns))
		for _, f := range r {
			cells[slices.Index(columns, f.name)] = cellText(f.value)
		}
		w.Write(cells...)
	}
	_ = w.Flush() // A buffer takes everything.
	return out.Bytes()
}

func cellText(value any) string {
	switch value := value.(type) {
	case nil:
		return ""
	case float64:
		return strconv.FormatFloat(value, 'f', -1, 64)
	default:
		return fmt.Sprint(value)
	}
}
