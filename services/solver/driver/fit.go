package driver

import (
	"context"
	"slices"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/vectors"
	"github.com/akin/akin/services/solver/edit"
	"github.com/akin/akin/services/solver/input"
	"github.com/akin/akin/services/solver/outcome"
	"github.com/akin/akin/services/solver/registry"
)

// Fit infers clusters from answers, which it releases as it reads them. The outcome has its cluster ids.
func Fit(ctx context.Context, entry registry.Entry, settings *solverv1.Settings, items *input.Items, embeddings *vectors.Matrix,
	answers *input.InlineAnswers, series *edit.Series,
) (*outcome.Outcome, error) {
	if err := checkSetAnswers(entry, slices.ContainsFunc(answers.Batches, func(batch input.Batch) bool { return len(batch.Sets) > 0 })); err != nil {
		return nil, err
	}
	constraints, err := addColumnConstraints(series.Compile(items.Indices, edit.IsPartition(settings, nil), nil), settings, items)
	if err != nil {
		return nil, err
	}
	var features input.Features
	if usesFeatures(entry, settings) {
		if features, err = input.BuildFeatures(ctx, settings, items, embeddings); err != nil {
			return nil, err
		}
	}
	m, err := newModel(entry, buildOptions(settings, nil), items, features, constraints, nil)
	if err != nil {
		return nil, err
	}
	for i, batch := range answers.Batches {
		m.observe(items.RemapIndices(batch), answers.Labelers)
		answers.Batches[i] = input.Batch{}
	}
	final, _, err := m.result(ctx, interruption{})
	if err != nil {
		return nil, err
	}
	final.Inherit(outcome.Lineage{})
	return series.Enforce(final, edit.IsPartition(settings, final)), nil
}
