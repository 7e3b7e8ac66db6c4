package spec

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v3"

	"github.com/akin/akin/internal/table"
	"github.com/akin/akin/services/bench/grid"
)

// keys says where each key of a mapping goes: into a pointer, or to a func(*yaml.Node) error.
type keys map[string]any

// at puts the node's line on an error.
func at(node *yaml.Node, err error) error {
	if err == nil {
		return nil
	}
	return &table.Error{Line: node.Line, Err: err}
}

func errorAt(node *yaml.Node, format string, args ...any) error {
	return at(node, fmt.Errorf(format, args...))
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

// read stores a mapping's values, and refuses a key that is unknown, repeated or empty.
func (k keys) read(mapping *yaml.Node) error {
	known := strings.Join(slices.Sorted(maps.Keys(k)), ", ")
	if mapping = resolve(mapping); mapping.Kind != yaml.MappingNode {
		return errorAt(mapping, "expected KEY: VALUE, with keys from %s", known)
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, value := pair[0], resolve(pair[1])
		target, ok := k[key.Value]
		switch {
		case !ok:
			return errorAt(key, "unknown key %q: the keys here are %s", key.Value, known)
		case seen[key.Value]:
			return errorAt(key, "%s is given twice: to try several values, put them in a list", key.Value)
		case isEmpty(value) && !slices.Contains(mayBeEmpty, key.Value):
			return errorAt(key, "%s has no value", key.Value)
		}
		seen[key.Value] = true
		if err := store(key.Value, value, target); err != nil {
			return err
		}
	}
	return nil
}

var mayBeEmpty = []string{"title", "description", "label", "tell"}

func isEmpty(node *yaml.Node) bool {
	return node.Tag == "!!null" || node.Kind == yaml.SequenceNode && len(node.Content) == 0
}

func store(key string, value *yaml.Node, target any) error {
	wanted := "text"
	switch target := target.(type) {
	case func(*yaml.Node) error:
		return target(value)
	case **yaml.Node:
		*target = value
		return nil
	case *int32, *int64:
		wanted = "a whole number, without quotes"
		// The library would cut 2.5 down to 2.
		if value.Tag == "!!float" {
			return errorAt(value, "%s must be %s", key, wanted)
		}
	case *float64:
		wanted = "a number, without quotes"
	case *bool:
		wanted = "true or false"
	case *time.Duration:
		wanted = "a time such as 90s or 10m"
	case *map[string]float64:
		wanted = "a mapping from labels to numbers"
	case *map[string]string:
		wanted = "a mapping from names to values"
	}
	if value.Decode(target) != nil {
		return errorAt(value, "%s must be %s", key, wanted)
	}
	return nil
}

// list returns a sequence's elements, or else the node alone.
func list(node *yaml.Node) []*yaml.Node {
	if node.Kind != yaml.SequenceNode {
		return []*yaml.Node{node}
	}
	elements := make([]*yaml.Node, len(node.Content))
	for i, element := range node.Content {
		elements[i] = resolve(element)
	}
	return elements
}

// maxDepth is deeper than any key, and ends an alias that refers to itself.
const maxDepth = 6

// expand writes a grid out: every list in the node is an axis, and each result has one choice in its place. The lists
// under planted and tell are values.
func expand(node *yaml.Node, depth int) ([]*yaml.Node, error) {
	node = resolve(node)
	switch {
	case depth > maxDepth:
		return nil, errorAt(node, "this is nested too deeply")
	case node.Kind == yaml.SequenceNode && len(node.Content) == 0:
		return nil, errorAt(node, "this list is empty")
	case node.Kind == yaml.MappingNode:
		return combine(node, depth)
	case node.Kind != yaml.SequenceNode:
		return []*yaml.Node{node}, nil
	}
	var choices []*yaml.Node
	for _, element := range node.Content {
		more, err := expand(element, depth+1)
		if err != nil {
			return nil, err
		}
		if choices = append(choices, more...); len(choices) > grid.MaxTrials {
			return nil, tooLarge(node)
		}
	}
	return choices, nil
}

func combine(mapping *yaml.Node, depth int) ([]*yaml.Node, error) {
	combinations := []*yaml.Node{{Kind: yaml.MappingNode, Line: mapping.Line}}
	for pair := range slices.Chunk(mapping.Content, 2) {
		key, values := pair[0], pair[1:]
		if key.Value != "planted" && key.Value != "tell" {
			var err error
			if values, err = expand(pair[1], depth+1); err != nil {
				return nil, err
			}
		}
		if len(combinations)*len(values) > grid.MaxTrials {
			return nil, tooLarge(key)
		}
		var longer []*yaml.Node
		for _, start := range combinations {
			for _, value := range values {
				combination := *start
				combination.Content = append(slices.Clip(start.Content), key, value)
				longer = append(longer, &combination)
			}
		}
		combinations = longer
	}
	return combinations, nil
}

func tooLarge(node *yaml.Node) error {
	return errorAt(node, "the grid is past the limit of %d trials: split it into several experiments", grid.MaxTrials)
}

// axis reads each choice of a node.
func axis[T any](node *yaml.Node, read func(*yaml.Node) (T, error)) ([]T, error) {
	choices, err := expand(node, 0)
	if err != nil {
		return nil, err
	}
	values := make([]T, len(choices))
	for i, choice := range choices {
		if values[i], err = read(choice); err != nil {
			return nil, err
		}
	}
	return values, nil
}
