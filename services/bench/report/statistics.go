package report

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/services/bench/grid"
)

// upperQuantile makes every interval a two-sided one of 95%.
const upperQuantile = 0.975

// estimate is a value with its interval, or nothing if not known.
type estimate struct {
	value, low, high float64
	known            bool
}

// measure is a number that each trial gives.
type measure struct {
	label string
	of    func(*benchv1.Trial) float64
	// share is for a number from 0 to 1, and logarithmic for one that spans orders of magnitude.
	share, logarithmic bool
	// hasBounds adds the reference numbers of questions to the measure's figures.
	hasBounds bool
}

var (
	questions       = measure{label: "questions", logarithmic: true, hasBounds: true, of: func(t *benchv1.Trial) float64 { return float64(t.GetQuestions()) }}
	rounds          = measure{label: "rounds of questions", of: func(t *benchv1.Trial) float64 { return float64(t.GetRounds()) }}
	wrong           = measure{label: "wrong items", of: func(t *benchv1.Trial) float64 { return float64(t.GetWrong()) }}
	seconds         = measure{label: "seconds", of: (*benchv1.Trial).GetSeconds}
	pairF1          = measure{label: "pair F1", share: true, of: (*benchv1.Trial).GetF1}
	itemsShown      = measure{label: "items shown", logarithmic: true, of: getItemsShown}
	reviewQuestions = measure{label: "questions to the reviewer", of: func(t *benchv1.Trial) float64 { return float64(t.GetReviewQuestions()) }}
	// exact alone counts failed trials, so it has no function.
	exact           = measure{label: "share of runs exact", share: true}
	rightInferences = measure{label: "right inferences", of: func(t *benchv1.Trial) float64 { return float64(t.GetRightInferences()) }}
	wrongInferences = measure{label: "wrong inferences", of: func(t *benchv1.Trial) float64 { return float64(t.GetWrongInferences()) }}
)

// getItemsShown allows for a trial that was stored without items_shown, and so asked only pairs.
func getItemsShown(trial *benchv1.Trial) float64 {
	return cmp.Or(trial.GetItemsShown(), 2*float64(trial.GetQuestions()))
}

// estimate is the mean over the trials that gave a result, with Student's interval.
func (m measure) estimate(trials []*benchv1.Trial) estimate {
	if m.of == nil {
		return wilson(count(trials, grid.Exact), len(trials))
	}
	var values []float64
	for _, trial := range trials {
		if !failed(trial) {
			values = append(values, m.of(trial))
		}
	}
	if len(values) == 0 {
		return estimate{}
	}
	mean, deviation := stat.MeanStdDev(values, nil)
	var reach float64
	if n := float64(len(values)); n > 1 {
		reach = distuv.StudentsT{Sigma: 1, Nu: n - 1}.Quantile(upperQuantile) * stat.StdErr(deviation, n)
	}
	e := estimate{mean, max(mean-reach, 0), mean + reach, true}
	if m.share {
		e.high = min(e.high, 1)
	}
	return e
}

// wilson is Wilson's score interval, which keeps some width when all runs succeed or none does.
func wilson(hits, runs int) estimate {
	if runs == 0 {
		return estimate{}
	}
	z, n := distuv.UnitNormal.Quantile(upperQuantile), float64(runs)
	share := float64(hits) / n
	centre := (share + z*z/(2*n)) / (1 + z*z/n)
	reach := z * math.Sqrt(share*(1-share)/n+z*z/(4*n*n)) / (1 + z*z/n)
	return estimate{share, max(min(centre-reach, share), 0), min(max(centre+reach, share), 1), true}
}

func count(trials []*benchv1.Trial, test func(*benchv1.Trial) bool) (n int) {
	for _, trial := range trials {
		if test(trial) {
			n++
		}
	}
	return n
}

func failed(trial *benchv1.Trial) bool { return trial.GetError() != "" }

// sureAndWrong is for a run that met its stop rule with a result that is not exact.
func sureAndWrong(trial *benchv1.Trial) bool {
	return trial.GetStop() == solverv1.Stop_STOP_MET && !grid.Exact(trial)
}

// works reports whether enough of the cell's runs were exact for its cost to mean something.
func (c *cell) works() bool {
	if c.GetSearch() != nil {
		return c.Found
	}
	return exact.estimate(c.Outcome.Trials).value >= grid.Share(nil)
}

// timesAdaptive gives each cell's mean questions as a multiple of those of the first adaptive cell on its instance.
func (p *panel) timesAdaptive() map[*cell]estimate {
	baselines := map[string]float64{}
	for _, c := range slices.Backward(p.cells) {
		if grid.Algorithm(c.GetSetup()) == grid.DefaultAlgorithm {
			baselines[c.Instance.String()] = questions.estimate(c.Outcome.Trials).value
		}
	}
	ratios := map[*cell]estimate{}
	for _, c := range p.cells {
		if own, baseline := questions.estimate(c.Outcome.Trials), baselines[c.Instance.String()]; own.known && baseline > 0 {
			ratios[c] = estimate{value: own.value / baseline, known: true}
		}
	}
	return ratios
}
