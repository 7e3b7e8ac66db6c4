package cluster

import (
	"fmt"
	"slices"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/features"
	"github.com/akin/akin/cluster/internal/inference"
	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
)

// Constraints are the owner's decisions. Every result of Solver satisfies them, provided that they are consistent, and
// it asks nothing that they already decide.
type Constraints struct {
	// Labels puts items in clusters that are known by a key. Equal keys are one cluster, and different keys are two.
	Labels []Label
	// Names holds, by key, the name of the cluster or "". It may be shorter than the keys.
	Names []string
	// Together lists pairs that share a cluster, and Apart pairs that share none.
	Together, Apart []answer.Pair
	// DistinctWithin and Block hold a value for each item, or are nil. Two items with the same DistinctWithin value
	// share no cluster, nor do two with different Block values. A negative value constrains nothing.
	DistinctWithin, Block []int32
}

// Label gives known clusters of one item. An item has at most one Label.
type Label struct {
	Item int32
	// Keys are small nonnegative numbers.
	Keys []int32
	// IsPartial means that the item may have other clusters too. Otherwise it has exactly these, which may be none.
	IsPartial bool
}

// IsEmpty reports whether there is no constraint.
func (c *Constraints) IsEmpty() bool {
	return len(c.Labels)+len(c.Together)+len(c.Apart)+len(c.DistinctWithin)+len(c.Block) == 0
}

// validate checks that the constraints are on the problem's itemCount items.
func (c *Constraints) validate(itemCount int) error {
	isOutside := func(item int32) bool { return item < 0 || int(item) >= itemCount }
	for _, label := range c.Labels {
		if isOutside(label.Item) || slices.ContainsFunc(label.Keys, func(key int32) bool { return key < 0 }) {
			return &ConfigError{Message: fmt.Sprintf("the label of item %d needs an item below %d and nonnegative keys", label.Item, itemCount)}
		}
	}
	for _, pair := range slices.Concat(c.Together, c.Apart) {
		if isOutside(pair.A) || isOutside(pair.B) {
			return &ConfigError{Message: fmt.Sprintf("the constraint on items %d and %d needs items below %d", pair.A, pair.B, itemCount)}
		}
	}
	for _, values := range [][]int32{c.DistinctWithin, c.Block} {
		if len(values) > 0 && len(values) != itemCount {
			return &ConfigError{Message: fmt.Sprintf("DistinctWithin or Block has %d values for %d items", len(values), itemCount)}
		}
	}
	return nil
}

// newBelief returns the belief before any answer, with the labeled items in their clusters.
func newBelief(problem *Problem) (*inference.Belief, error) {
	c, hint := &problem.Constraints, model.CardinalityHint{Min: problem.MinMemberships, Max: problem.MaxMemberships}
	if err := c.validate(problem.Items); err != nil {
		return nil, err
	}
	if c.IsEmpty() {
		return inference.NewBelief(problem.Items, problem.Features, hint, problem.Seed), nil
	}
	constraints, f := state.NewConstraints(problem.Items, c.DistinctWithin, c.Block), problem.Features
	for _, label := range c.Labels {
		constraints.Labels[label.Item] = &state.Label{Keys: label.Keys, IsPartial: label.IsPartial}
		for _, key := range label.Keys {
			constraints.KeyClusters = state.Extend(constraints.KeyClusters, int(key)+1)
		}
	}
	for item, label := range constraints.Labels {
		if label != nil {
			constraints.LabeledItems = append(constraints.LabeledItems, int32(item))
		}
	}
	constraints.ClearCounts()
	if len(c.DistinctWithin) > 0 && hint.Max == 0 {
		// Linked records are of one entity each.
		hint.Max = 1
	}
	if f != nil && constraints.HasColumnRules() {
		f = newAllowedFeatures(f, constraints)
	}
	b := inference.NewBelief(problem.Items, f, hint, problem.Seed)
	b.Constraints = constraints
	b.Adopt(nil, nil, nil)
	return b, nil
}

// allowedFeatures hides the neighbors that an item may not share a cluster with.
type allowedFeatures struct {
	features.Features
	neighbors [][]features.Neighbor
}

func newAllowedFeatures(f features.Features, constraints *state.Constraints) features.Features {
	allowed := allowedFeatures{f, make([][]features.Neighbor, len(constraints.Labels))}
	for item := range int32(len(allowed.neighbors)) {
		allowed.neighbors[item] = slices.DeleteFunc(slices.Clone(f.Neighbors(item)), func(n features.Neighbor) bool { return constraints.ForbidsPair(item, n.Item) })
	}
	return allowed
}

func (f allowedFeatures) Neighbors(item int32) []features.Neighbor { return f.neighbors[item] }
