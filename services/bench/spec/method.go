package spec

import (
	"strings"

	"go.yaml.in/yaml/v3"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/services/bench/grid"
)

// method is a cell that lacks its truth, its labeler and its seeds.
type method struct {
	cell *benchv1.Cell
	node *yaml.Node
}

func readMethod(node *yaml.Node) (method, error) {
	settings := &solverv1.Settings{Algorithm: grid.DefaultAlgorithm}
	setup := &benchv1.Setup{Settings: settings}
	cell := &benchv1.Cell{Setup: setup}
	var tell *yaml.Node
	var err error
	if node.Kind == yaml.ScalarNode {
		settings.Algorithm = node.Value
	} else {
		err = keys{
			"name": &settings.Algorithm, "label": &cell.Label, "tell": &tell, "budget": &setup.Budget,
			"clusters": &settings.Clusters, "min-memberships": &settings.MinMemberships, "max-memberships": &settings.MaxMemberships,
			"min-cluster": &settings.MinCluster, "confidence": &settings.Confidence, "max-error": &settings.MaxError,
			"repeats": &settings.Repeats, "no-features": &settings.NoFeatures,
			"set-size": &settings.SetSize, "review-budget": &setup.ReviewBudget,
			"reviewer": func(value *yaml.Node) (err error) {
				setup.Reviewer, err = readLabeler(value)
				return err
			},
			"sample": &settings.Sample, "kappa": &settings.Kappa, "params": &settings.Params,
			"search": func(value *yaml.Node) (err error) {
				cell.Search, err = readSearch(value)
				return err
			},
		}.read(node)
	}
	switch {
	case err != nil:
	case tell != nil:
		setup.Tell, err = readFacts(tell)
	case settings.GetAlgorithm() != grid.DefaultAlgorithm:
		setup.Tell = []benchv1.Fact{benchv1.Fact_FACT_CLUSTERS, benchv1.Fact_FACT_MEMBERSHIPS, benchv1.Fact_FACT_NOISE}
	}
	return method{cell, node}, err
}

func readSearch(node *yaml.Node) (*benchv1.Search, error) {
	search := &benchv1.Search{Over: node.Value}
	if node.Kind == yaml.ScalarNode {
		return search, nil
	}
	return search, keys{
		"over": &search.Over, "share": &search.Share, "from": &search.From, "to": &search.To, "tolerance": &search.Tolerance,
	}.read(node)
}

func readFacts(node *yaml.Node) ([]benchv1.Fact, error) {
	var facts []benchv1.Fact
	for _, word := range list(node) {
		fact := benchv1.Fact(benchv1.Fact_value["FACT_"+strings.ToUpper(word.Value)])
		if fact == benchv1.Fact_FACT_UNSPECIFIED {
			return nil, errorAt(word, "cannot tell %q: choose from clusters, memberships and noise", word.Value)
		}
		facts = append(facts, fact)
	}
	return facts, nil
}
