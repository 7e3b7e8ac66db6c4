package driver

import (
	"fmt"
	"sync/atomic"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/services/solver/input"
)

// FeatureCache holds the features that a job built last. Building them is most of the cost of a fit on texts.
// It is safe for concurrent use, and a nil *FeatureCache holds nothing.
type FeatureCache struct {
	last atomic.Pointer[cachedFeatures]
}

type cachedFeatures struct {
	key      string
	features input.Features
}

// getFeatures calls build unless the cached features have the same inputHash and the same selection of columns.
func (c *FeatureCache) getFeatures(inputHash []byte, settings *solverv1.Settings, build func() (input.Features, error)) (input.Features, error) {
	if c == nil {
		return build()
	}
	key := fmt.Sprintf("%x %q %q %q %q", inputHash, settings.GetVectorSource(), settings.GetFeatureColumns(), settings.GetDistinctWithin(), settings.GetBlock())
	if last := c.last.Load(); last != nil && last.key == key {
		return last.features, nil
	}
	c.last.Store(nil) // Releases the previous features before the new ones are allocated.
	features, err := build()
	if err == nil {
		c.last.Store(&cachedFeatures{key, features})
	}
	return features, err
}
