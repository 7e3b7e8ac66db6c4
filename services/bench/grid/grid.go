// Package grid says which trials an experiment consists of. That follows from the experiment and the trials so far
// alone, so any process can take up the work of another.
package grid

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
)

const defaultTimeout = 30 * time.Minute

// Grid is an experiment that has been checked. It must not be changed.
type Grid struct {
	*benchv1.Experiment
	// Cells holds the cells of each panel.
	Cells [][]*Cell
	byID  map[string]*Cell
}

// Cell is one point of a grid.
type Cell struct {
	*benchv1.Cell
	// ID is the same for cells that are alike in every way.
	ID string
	// Data is the data set that the truth names, if any.
	Data       *benchv1.DataSet
	dataDigest string
}

// New checks an experiment.
func New(experiment *benchv1.Experiment) (*Grid, error) {
	if err := checkExperiment(experiment); err != nil {
		return nil, err
	}
	digests := map[string]string{}
	for name, data := range experiment.GetDataSets() {
		digests[name] = digest(data, "")
	}
	g := &Grid{Experiment: experiment, byID: map[string]*Cell{}}
	for p, panel := range experiment.GetPanels() {
		var cells []*Cell
		for c, given := range panel.GetCells() {
			if err := CheckCell(given, experiment.GetDataSets()); err != nil {
				return nil, fmt.Errorf("panel %d, cell %d: %w", p+1, c+1, err)
			}
			name := given.GetSetup().GetTruth().GetData()
			cell := &Cell{Cell: given, ID: digest(given, digests[name]), Data: experiment.GetDataSets()[name], dataDigest: digests[name]}
			cells = append(cells, cell)
			g.byID[cell.ID] = cell
		}
		g.Cells = append(g.Cells, cells)
	}
	return g, nil
}

// Cell returns the cell with this ID, or nil.
func (g *Grid) Cell(id string) *Cell { return g.byID[id] }

// TrialTimeout is how long a trial may take.
func (g *Grid) TrialTimeout() time.Duration {
	return cmp.Or(g.GetTimeout().AsDuration(), defaultTimeout)
}

// Items is the number of items in each of the cell's instances.
func (c *Cell) Items() int { return countItems(c.GetSetup().GetTruth(), c.Data) }

func countItems(truth *benchv1.Truth, data *benchv1.DataSet) int {
	items := int(truth.GetUniform().GetItems()+truth.GetIid().GetItems()) + len(data.GetItems())
	for _, size := range truth.GetPlanted().GetSizes() {
		items += int(size)
	}
	return items
}

// AllPairs is the number of different questions about so many items.
func AllPairs(items int) float64 { return float64(items) * float64(items-1) / 2 }

// Algorithm is the name of the method that a setup runs.
func Algorithm(setup *benchv1.Setup) string {
	return cmp.Or(setup.GetSettings().GetAlgorithm(), DefaultAlgorithm)
}

// DefaultAlgorithm is what the solver runs when none is named, and what reports compare the others with.
const DefaultAlgorithm = "adaptive"

func digest(message proto.Message, salt string) string {
	// Only text that is not UTF-8 fails to marshal, and such a message cannot have come through the API.
	encoded, _ := proto.MarshalOptions{Deterministic: true}.MarshalAppend([]byte(salt), message)
	sum := sha256.Sum256(encoded)
	return hex.EncodeToString(sum[:12])
}

// All lists the cells of every panel.
func (g *Grid) All() []*Cell { return slices.Concat(g.Cells...) }
