package driver

import (
	"context"
	"errors"
	"testing"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/services/solver/input"
)

func TestFeatureCacheBuildsOnlyForNewInput(t *testing.T) {
	var cache FeatureCache
	for index, step := range []struct {
		inputHash    string
		settings     *solverv1.Settings
		buildErr     error
		expectsBuild bool
	}{
		{"a", nil, context.Canceled, true},
		{"a", nil, nil, true},
		{"a", &solverv1.Settings{Fit: true}, nil, false},
		{"b", nil, nil, true},
		{"b", &solverv1.Settings{FeatureColumns: []string{"title"}}, nil, true},
		{"b", &solverv1.Settings{Block: "title"}, nil, true},
		{"b", &solverv1.Settings{Block: "title"}, nil, false},
	} {
		isBuilt := false
		features, err := cache.getFeatures([]byte(step.inputHash), step.settings, func() (input.Features, error) {
			isBuilt = true
			return input.Features{Source: step.inputHash}, step.buildErr
		})
		if isBuilt != step.expectsBuild || !errors.Is(err, step.buildErr) || features.Source != step.inputHash {
			t.Errorf("step %d: built %t, features of %q, error %v; expected %+v", index, isBuilt, features.Source, err, step)
		}
	}
}
