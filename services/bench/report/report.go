// Package report turns an experiment's trials into tables, figures and a page.
package report

import (
	"fmt"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	"github.com/akin/akin/services/bench/grid"
)

// Report is an experiment with its trials so far.
type Report struct {
	experiment *grid.Grid
	status     *benchv1.Status
	panels     []*panel
}

type panel struct {
	*benchv1.Panel
	// number counts from 1.
	number int
	cells  []*cell
}

type cell struct {
	*grid.Cell
	grid.Description
	grid.Course
	// bounds are numbers of questions to compare the cell's with.
	bounds []bound
}

// File is one file of a report.
type File struct {
	Name    string
	Content []byte
}

// New collects an experiment's trials.
func New(experiment *grid.Grid, stored grid.Stored) *Report {
	r := &Report{experiment: experiment, status: experiment.Status(stored)}
	for i, cells := range experiment.Cells {
		p := &panel{Panel: experiment.GetPanels()[i], number: i + 1}
		for _, c := range cells {
			p.cells = append(p.cells, &cell{Cell: c, Description: grid.Describe(c.Cell), Course: c.Course(stored)})
		}
		r.panels = append(r.panels, p)
	}
	return r
}

// Files returns report.html, which stands alone, then its figures as PNG, and the numbers as CSV and JSON.
func (r *Report) Files() ([]File, error) {
	var figures []File
	var sections []section
	for _, p := range r.panels {
		s := p.section()
		for i, figure := range p.figures() {
			image, err := figure.png()
			if err != nil {
				return nil, fmt.Errorf("cannot draw %q: %w", figure.title, err)
			}
			figures = append(figures, File{fmt.Sprintf("figure-%d-%d.png", p.number, i+1), image})
			s.Figures = append(s.Figures, embed(figure.title, image))
		}
		sections = append(sections, s)
	}
	page, err := r.page(sections)
	if err != nil {
		return nil, err
	}
	tables, err := r.tables()
	return append(append([]File{page}, figures...), tables...), err
}

// groupBy keeps the order in which keys first appear.
func groupBy[T any](values []T, key func(T) string) [][]T {
	var groups [][]T
	places := map[string]int{}
	for _, value := range values {
		name := key(value)
		if _, ok := places[name]; !ok {
			places[name] = len(groups)
			groups = append(groups, nil)
		}
		groups[places[name]] = append(groups[places[name]], value)
	}
	return groups
}
