package spec

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	benchv1 "github.com/akin/akin/gen/akin/bench/v1"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/simulate"
	"github.com/akin/akin/services/bench/grid"
)

// maxGeneratedItems bounds the items of all generated data sets, which travel in the experiment's message.
const maxGeneratedItems = 250_000

// generatedData holds the settings of a `generated:` truth.
type generatedData struct {
	itemCount, clusterCount, pairCount, familySize, seed                     int32
	zipfExponent, outlierFraction, secondFraction, secondCorrelation, signal float64
	hasText                                                                  bool
}

// generateData adds the data set that node describes to the experiment, and returns its name.
func (r *reader) generateData(node *yaml.Node) (name string, err error) {
	g := generatedData{seed: 1}
	err = keys{
		"items": &g.itemCount, "clusters": &g.clusterCount, "zipf": &g.zipfExponent, "duplicates": &g.pairCount,
		"outliers": &g.outlierFraction, "second-cluster": &g.secondFraction, "second-correlation": &g.secondCorrelation,
		"text-families": &g.familySize, "seed": &g.seed,
		"text": func(value *yaml.Node) error {
			g.hasText = true
			return store("text", value, &g.signal)
		},
	}.read(node)
	if err != nil {
		return "", err
	}
	settings := []string{grid.GeneratedData}
	for pair := range slices.Chunk(node.Content, 2) {
		settings = append(settings, pair[0].Value+"="+resolve(pair[1]).Value)
	}
	if name = strings.Join(settings, "&"); r.experiment.GetDataSets()[name] != nil {
		return name, nil
	}
	if err := g.validate(); err != nil {
		return "", at(node, err)
	}
	if r.generatedItemCount += int(g.itemCount); r.generatedItemCount > maxGeneratedItems {
		return "", errorAt(node, "the generated data sets are past the limit of %d items in all", maxGeneratedItems)
	}
	r.experiment.DataSets[name] = g.generate()
	return name, nil
}

func (g generatedData) validate() error {
	isFraction := func(value float64) bool { return value >= 0 && value <= 1 }
	groupCount := g.clusterCount + g.pairCount
	switch {
	case g.itemCount < 2:
		return errors.New("items must be 2 or more")
	case (g.clusterCount == 0) == (g.pairCount == 0):
		return errors.New("a generated truth needs one of clusters and duplicates")
	case groupCount < 0 || g.clusterCount > g.itemCount || g.pairCount > g.itemCount/2:
		return fmt.Errorf("%d items allow 1 to %d clusters, or 1 to %d duplicates", g.itemCount, g.itemCount, g.itemCount/2)
	case !(g.zipfExponent >= 0) || g.zipfExponent > 0 && g.clusterCount == 0:
		return errors.New("zipf must be 0 or more, and needs clusters")
	case !isFraction(g.outlierFraction) || !isFraction(g.secondFraction) || !isFraction(g.secondCorrelation) || !isFraction(g.signal):
		return errors.New("outliers, second-cluster, second-correlation and text must be between 0 and 1")
	case g.secondFraction > 0 && groupCount < 2:
		return errors.New("second-cluster needs at least 2 clusters")
	case g.familySize < 0 || g.familySize > 0 && !g.hasText:
		return errors.New("text-families must be 1 or more, and needs text")
	}
	return nil
}

func (g generatedData) generate() *benchv1.DataSet {
	seed := uint64(g.seed)
	var truth [][]int32
	if g.pairCount > 0 {
		truth = simulate.DuplicatePairs(int(g.itemCount), int(g.pairCount), seed)
	} else {
		truth = simulate.LongTail(int(g.itemCount), int(g.clusterCount), g.zipfExponent, seed)
	}
	truth = simulate.WithOutliers(simulate.WithSecondCluster(truth, g.secondFraction, g.secondCorrelation, seed), g.outlierFraction, seed)
	// Outliers can empty a cluster, and a data set's cluster numbers must have no gaps.
	truth = membership.FromMembers(len(truth), slices.DeleteFunc(membership.Members(truth), func(members []int32) bool { return members == nil }))
	data := &benchv1.DataSet{}
	for _, clusters := range truth {
		data.Items = append(data.Items, &benchv1.DataItem{Clusters: clusters})
	}
	if g.hasText {
		data.Columns = []string{"text"}
		for item, text := range simulate.GenerateTexts(truth, simulate.TextOptions{Signal: g.signal, FamilySize: int(g.familySize)}, seed) {
			data.Items[item].Values = []string{text}
		}
	}
	return data
}
