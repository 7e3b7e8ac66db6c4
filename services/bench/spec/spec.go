// Package spec reads experiment files.
package spec

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/types/known/durationpb"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/table"
	"github.com/akin/akin/services/bench/grid"
)

const (
	defaultSeeds = 10
	maxFileBytes = 1 << 20
)

// Read parses an experiment and reads its data sets. The path names the file in errors, gives the experiment its
// default name, and is where relative paths start from. Every error is a *table.Error.
func Read(text io.Reader, path string) (*benchv1.Experiment, error) {
	r := reader{folder: filepath.Dir(path), experiment: &benchv1.Experiment{
		Name:     strings.Join(strings.Fields(strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))), "-"),
		DataSets: map[string]*benchv1.DataSet{},
	}}
	if err := r.file(text); err != nil {
		return nil, table.InFile(path, err)
	}
	return r.experiment, nil
}

type reader struct {
	folder     string
	experiment *benchv1.Experiment
	trials     int

	generatedItemCount int
}

// section holds the keys that a panel takes from the top of the file unless it has its own.
type section struct {
	truth, labeler, algorithm, plot *yaml.Node
	seeds                           int32
}

func (s *section) keys(panel *benchv1.Panel) keys {
	return keys{
		"truth": &s.truth, "labeler": &s.labeler, "algorithm": &s.algorithm, "plot": &s.plot,
		"title": &panel.Title, "description": &panel.Description, "marks": &panel.Marks,
		"seeds": func(value *yaml.Node) error {
			if store("seeds", value, &s.seeds) != nil || s.seeds < 1 {
				return errorAt(value, "seeds must be the number of runs of each cell, 1 or more, without quotes")
			}
			return nil
		},
	}
}

func parse(text io.Reader) (*yaml.Node, error) {
	content, err := io.ReadAll(io.LimitReader(text, maxFileBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxFileBytes {
		return nil, errors.New("the file is past the limit of 1 MiB for an experiment")
	}
	var documents []*yaml.Node
	for decoder := yaml.NewDecoder(bytes.NewReader(content)); ; {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, fmt.Errorf("not valid YAML: %s (indent with plain spaces, not tabs)", strings.TrimPrefix(err.Error(), "yaml: "))
		}
		if document.Content[0].Tag != "!!null" {
			documents = append(documents, document.Content[0])
		}
	}
	switch len(documents) {
	case 0:
		return nil, errors.New("the file is empty: `akin bench examples quick` prints one to start from")
	case 1:
		return documents[0], nil
	default:
		return nil, errorAt(documents[1], "a file holds one experiment: list its parts under panels")
	}
}

func (r *reader) file(text io.Reader) error {
	root, err := parse(text)
	if err != nil {
		return err
	}
	top, heading := section{seeds: defaultSeeds}, &benchv1.Panel{}
	var panels *yaml.Node
	var timeout time.Duration
	known := top.keys(heading)
	known["name"], known["timeout"], known["panels"] = &r.experiment.Name, &timeout, &panels
	if err := known.read(root); err != nil {
		return err
	}
	r.experiment.Title, r.experiment.Description = heading.GetTitle(), heading.GetDescription()
	r.experiment.Timeout = durationpb.New(timeout)
	if panels == nil {
		panels = &yaml.Node{Kind: yaml.MappingNode, Line: root.Line}
	}
	for _, node := range list(panels) {
		own, panel := top, &benchv1.Panel{Marks: maps.Clone(heading.GetMarks())}
		if err := own.keys(panel).read(node); err != nil {
			return err
		}
		if err := r.fill(panel, own, node); err != nil {
			return err
		}
		r.experiment.Panels = append(r.experiment.Panels, panel)
	}
	if size := proto.Size(r.experiment); size >= rpc.MaxMessageBytes-1024 {
		return fmt.Errorf("with its data sets the experiment takes %d MiB, past the limit of %d", size>>20, rpc.MaxMessageBytes>>20)
	}
	_, err = grid.New(r.experiment)
	return err
}

// fill gives a panel a cell for each truth, labeler and algorithm.
func (r *reader) fill(panel *benchv1.Panel, s section, node *yaml.Node) error {
	if s.truth == nil {
		return errorAt(node, "truth is missing, such as truth: {uniform: {items: 1000, clusters: 8, memberships: 2}}")
	}
	truths, err := axis(s.truth, r.truth)
	if err != nil {
		return err
	}
	labelers, err := axis(orWord(s.labeler, "flip=0"), readLabeler)
	if err != nil {
		return err
	}
	methods, err := axis(orWord(s.algorithm, grid.DefaultAlgorithm), readMethod)
	if err != nil {
		return err
	}
	if float64(r.trials)+float64(len(truths)*len(labelers))*float64(len(methods))*float64(s.seeds) > grid.MaxTrials {
		return tooLarge(node)
	}
	for _, truth := range truths {
		for _, labeler := range labelers {
			for _, method := range methods {
				cell := proto.CloneOf(method.cell)
				cell.Seeds, cell.Setup.Truth, cell.Setup.Labeler = s.seeds, truth, labeler
				if err := grid.CheckCell(cell, r.experiment.GetDataSets()); err != nil {
					return at(method.node, err)
				}
				panel.Cells = append(panel.Cells, cell)
				r.trials += int(s.seeds)
			}
		}
	}
	if s.plot != nil {
		panel.Plots, err = axis(s.plot, func(node *yaml.Node) (*benchv1.Plot, error) { return readPlot(node, panel.GetCells()) })
	}
	for _, cell := range panel.GetCells() {
		cell.Setup.Diagnostics = slices.ContainsFunc(panel.GetPlots(), grid.NeedsDiagnostics)
	}
	return err
}

func orWord(node *yaml.Node, word string) *yaml.Node {
	return cmp.Or(node, &yaml.Node{Kind: yaml.ScalarNode, Value: word})
}

func readPlot(node *yaml.Node, cells []*benchv1.Cell) (*benchv1.Plot, error) {
	plot := &benchv1.Plot{Show: node.Value}
	if node.Kind != yaml.ScalarNode {
		if err := (keys{"show": &plot.Show, "against": &plot.Against}).read(node); err != nil {
			return nil, err
		}
	}
	return plot, at(node, grid.CheckPlot(plot, cells))
}
