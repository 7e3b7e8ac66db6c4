package grid

import (
	"cmp"
	"strconv"

	"google.golang.org/protobuf/proto"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
)

// Task names a trial of a cell.
type Task struct {
	Cell string `json:"cell"`
	// Value is that of the setting searched over, or 0.
	Value float64 `json:"value"`
	Seed  int32   `json:"seed"`
}

// Stored returns, by seed, the finished trials of the setup with this key.
type Stored func(key string) map[int32]*benchv1.Trial

// Step is a cell's finished trials at one value of its search, or all of them if it has none.
type Step struct {
	Value  float64
	Trials []*benchv1.Trial
}

// Course is how far a cell has come.
type Course struct {
	// Steps are in the order taken.
	Steps []Step
	// Outcome stands for the cell. In a search it is the smallest value that works, if Found, and else the last tried.
	Outcome Step
	Found   bool
	// Next holds the trials that can start now, and is empty only when the cell is finished.
	Next []Task
	// Left estimates the trials to come, those in Next included.
	Left int
}

// Exact reports whether a trial put every item in just its true clusters.
func Exact(trial *benchv1.Trial) bool { return trial.GetError() == "" && trial.GetWrong() == 0 }

// At returns what the cell runs at a value of its search, and the key under which those trials are stored. The key
// depends on nothing but what is run, so trials outlast edits to the rest of the experiment.
func (c *Cell) At(value float64) (setup *benchv1.Setup, key string) {
	setup = proto.CloneOf(c.GetSetup())
	if setup.Settings == nil {
		setup.Settings = &solverv1.Settings{}
	}
	switch over := c.GetSearch().GetOver(); over {
	case "":
	case overSample:
		setup.Settings.Sample = int32(value)
	case overBudget:
		setup.Budget = int64(value)
	default:
		proto.Merge(setup.Settings, &solverv1.Settings{Params: map[string]string{over: strconv.FormatFloat(value, 'g', -1, 64)}})
	}
	return setup, digest(setup, c.dataDigest)
}

// Course works out the cell's state from its trials.
func (c *Cell) Course(stored Stored) Course {
	if c.GetSearch() != nil {
		return c.search(stored)
	}
	_, key := c.At(0)
	var step Step
	next := c.collect(&step, stored(key), c.GetSeeds())
	return Course{Steps: []Step{step}, Outcome: step, Next: next, Left: len(next)}
}

// collect adds the trials of the next seeds to a step, and returns those of them that have not finished.
func (c *Cell) collect(step *Step, finished map[int32]*benchv1.Trial, seeds int32) (missing []Task) {
	first := int32(len(step.Trials)) + 1
	for seed := first; seed < first+seeds; seed++ {
		if trial, ok := finished[seed]; ok {
			step.Trials = append(step.Trials, trial)
		} else {
			missing = append(missing, Task{c.ID, step.Value, seed})
		}
	}
	return missing
}

// Status counts an experiment's trials. One that several cells share counts for each.
func (g *Grid) Status(stored Stored) *benchv1.Status {
	status := &benchv1.Status{Name: g.GetName()}
	for _, cell := range g.All() {
		course := cell.Course(stored)
		status.Left += int32(course.Left)
		for _, step := range course.Steps {
			status.Finished += int32(len(step.Trials))
			for _, trial := range step.Trials {
				if trial.GetError() != "" {
					status.Failed++
					status.FirstError = cmp.Or(status.FirstError, trial.GetError())
				}
			}
		}
	}
	return status
}
