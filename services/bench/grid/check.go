package grid

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/akin/akin/cluster/answer"
	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	"github.com/akin/akin/internal/files"
	"github.com/akin/akin/internal/simulate"
)

// The limits on an experiment.
const (
	// MaxTrials bounds the seeds of all cells together. A search counts once.
	MaxTrials      = 100_000
	maxClusters    = 4096
	maxMemberships = 8_000_000
	maxName        = 100
	maxTimeout     = 24 * time.Hour
)

// Shows lists what a plot can show.
var Shows = []string{
	"questions", "items-shown", "review-questions", "exact", "wrong", "f1", "rounds", "seconds", "inferences", "triangle-counts", "steps",
}

// NeedsDiagnostics reports whether a plot is drawn from the algorithm's own numbers.
func NeedsDiagnostics(plot *benchv1.Plot) bool {
	return slices.Contains([]string{"inferences", "triangle-counts", "steps"}, plot.GetShow())
}

// validName admits what is safe as the start of a folder's name.
func validName(name string) bool {
	for i, r := range []rune(name) {
		if allowed := unicode.IsLetter(r) || unicode.IsDigit(r) || i > 0 && strings.ContainsRune("._-", r); !allowed || i >= maxName {
			return false
		}
	}
	return name != ""
}

func checkExperiment(experiment *benchv1.Experiment) error {
	if !validName(experiment.GetName()) {
		return fmt.Errorf("%q cannot name an experiment: set name to at most %d letters, digits, dots, dashes and underscores", experiment.GetName(), maxName)
	}
	if timeout := experiment.GetTimeout().AsDuration(); timeout < 0 || timeout > maxTimeout {
		return fmt.Errorf("the timeout must be between 0 and %v", maxTimeout)
	}
	for name, data := range experiment.GetDataSets() {
		if name == "" || !wellFormed(data) {
			return fmt.Errorf("data set %q needs a name and, for each item, a value a column and clusters that ascend from 0 without gaps in the numbering", name)
		}
	}
	trials := 0
	for _, panel := range experiment.GetPanels() {
		for _, cell := range panel.GetCells() {
			trials += max(int(cell.GetSeeds()), 1)
		}
		if err := checkPanel(panel); err != nil {
			return err
		}
	}
	if trials == 0 || trials > MaxTrials {
		return fmt.Errorf("the experiment has %d trials: it needs at least 1, and the limit is %d", trials, MaxTrials)
	}
	return nil
}

func wellFormed(data *benchv1.DataSet) bool {
	highest, memberships := int32(-1), 0
	for _, item := range data.GetItems() {
		last := int32(-1)
		for _, cluster := range item.GetClusters() {
			if cluster <= last {
				return false
			}
			last = cluster
		}
		highest, memberships = max(highest, last), memberships+len(item.GetClusters())
		if len(item.GetValues()) != len(data.GetColumns()) {
			return false
		}
	}
	return int(highest) < memberships
}

func checkPanel(panel *benchv1.Panel) error {
	if len(panel.GetCells()) == 0 {
		return errors.New("a panel has no cells")
	}
	for label, questions := range panel.GetMarks() {
		if !(questions >= 1 && questions <= AllPairs(files.MaxItems)) {
			return fmt.Errorf("the mark %q must be a number of questions", label)
		}
	}
	for _, plot := range panel.GetPlots() {
		if err := CheckPlot(plot, panel.GetCells()); err != nil {
			return err
		}
	}
	return nil
}

// CheckPlot refuses a plot that cannot be drawn from these cells.
func CheckPlot(plot *benchv1.Plot, cells []*benchv1.Cell) error {
	if !slices.Contains(Shows, plot.GetShow()) {
		return fmt.Errorf("a plot cannot show %q: choose one of %s", plot.GetShow(), strings.Join(Shows, ", "))
	}
	hasAxis := func(cell *benchv1.Cell) bool {
		_, ok := Describe(cell).Number(plot.GetAgainst())
		return ok
	}
	if plot.GetAgainst() != "" && !slices.ContainsFunc(cells, hasAxis) {
		return fmt.Errorf("cannot plot against %q: name a number of the truth, the labeler or the algorithm, such as items", plot.GetAgainst())
	}
	return nil
}

// CheckCell refuses a cell whose trials could not be set up.
func CheckCell(cell *benchv1.Cell, dataSets map[string]*benchv1.DataSet) error {
	setup := cell.GetSetup()
	if err := CheckTruth(setup.GetTruth(), dataSets); err != nil {
		return err
	}
	noise, labelerErr := simulate.ParseNoise(setup.GetLabeler())
	reviewerNoise, reviewerErr := simulate.ParseNoise(setup.GetReviewer())
	if err := cmp.Or(labelerErr, reviewerErr); err != nil {
		return err
	}
	switch search := cell.GetSearch(); {
	case (noise.Similar != nil || reviewerNoise.Similar != nil) && len(dataSets[setup.GetTruth().GetData()].GetColumns()) == 0:
		return errors.New("the labeler setting similar needs items with content: use a data truth, or a generated one with text")
	case cell.GetSeeds() < 1:
		return errors.New("seeds must be 1 or more")
	case setup.GetBudget() < 0 || setup.GetReviewBudget() < 0:
		return errors.New("the budget cannot be negative")
	case setup.GetReviewBudget() > 0 && setup.GetReviewer() == "":
		return errors.New("review-budget needs a reviewer, such as reviewer: flip=0")
	case setup.GetSettings().GetSetSize() != 0 && (setup.GetSettings().GetSetSize() < 2 || setup.GetSettings().GetSetSize() > answer.MaxSetSize):
		return fmt.Errorf("set-size must be from 2 to %d", answer.MaxSetSize)
	case slices.Contains(setup.GetTell(), benchv1.Fact_FACT_UNSPECIFIED):
		return errors.New("tell holds an unspecified fact")
	case search != nil:
		return checkSearch(search, countItems(setup.GetTruth(), dataSets[setup.GetTruth().GetData()]))
	}
	return nil
}

// CheckTruth refuses a truth that cannot be drawn.
func CheckTruth(truth *benchv1.Truth, dataSets map[string]*benchv1.DataSet) error {
	data, uniform, iid := dataSets[truth.GetData()], truth.GetUniform(), truth.GetIid()
	items, clusters := countItems(truth, data), uniform.GetClusters()+iid.GetClusters()
	perItem := float64(uniform.GetMemberships()) + float64(clusters)*iid.GetP()
	switch {
	case truth.GetModel() == nil:
		return errors.New("the truth needs one of uniform, iid, planted, generated and data")
	case truth.GetData() != "" && data == nil:
		return fmt.Errorf("the experiment has no data set %q", truth.GetData())
	case slices.ContainsFunc(truth.GetPlanted().GetSizes(), func(size int32) bool { return size < 1 }):
		return errors.New("planted sizes must be 1 or more")
	case items < 2 || items > files.MaxItems:
		return fmt.Errorf("the truth has %d items: it needs at least 2, and the limit is %d", items, files.MaxItems)
	case (uniform != nil || iid != nil) && (clusters < 1 || clusters > maxClusters):
		return fmt.Errorf("clusters must be from 1 to the limit of %d", maxClusters)
	case uniform != nil && (uniform.GetMemberships() < 1 || uniform.GetMemberships() > clusters):
		return fmt.Errorf("memberships must be from 1 to the %d clusters", clusters)
	case iid != nil && !(iid.GetP() > 0 && iid.GetP() <= 1):
		return errors.New("p must be above 0 and at most 1")
	case float64(items)*perItem > maxMemberships:
		return fmt.Errorf("the truth is past the limit of %d memberships in all", maxMemberships)
	}
	return nil
}
