package driver

import (
	"github.com/akin/akin/cluster"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/solver/input"
	"github.com/akin/akin/services/solver/registry"
)

// Validate returns the error with which a run of itemCount items would fail to start, and refuses vectors that the
// algorithm would not read. Clients call it before they pay for anything.
func Validate(entry registry.Entry, settings *solverv1.Settings, itemCount int) error {
	if settings.GetVectorSource() != "" && !entry.Features {
		return rpc.Invalid("the algorithm %s uses no vectors: leave out --embed", entry.Name)
	}
	_, err := newModel(entry, buildOptions(settings, nil), &input.Items{IDs: make([]string, itemCount)}, input.Features{}, cluster.Constraints{}, nil)
	return err
}

// checkSetAnswers refuses an algorithm that would ignore some of the answers.
func checkSetAnswers(entry registry.Entry, hasSetAnswers bool) error {
	if hasSetAnswers && !entry.IsMixed {
		return rpc.Invalid("the algorithm %s reads only pairs, and some of the answers are to sets: use %s", entry.Name, registry.Default)
	}
	return nil
}
