package simulate

import (
	"slices"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"

	"github.com/akin/akin/cluster/features"
)

func TestTextSimilarityFollowsClustersAndFamilies(t *testing.T) {
	truth := Uniform(200, 4, 1, 1)
	// measureSimilarities returns the means within a cluster, within a family and between families.
	measureSimilarities := func(options TextOptions) (means [3]float64) {
		textFeatures, err := features.FromColumns(t.Context(), [][]string{GenerateTexts(truth, options, 1)})
		if err != nil {
			t.Fatal(err)
		}
		var similarities [3][]float64
		for a := range int32(len(truth)) {
			for b := range a {
				relation := min(truth[a][0]^truth[b][0], 2)
				similarities[relation] = append(similarities[relation], float64(textFeatures.CosineSimilarity(a, b)))
			}
		}
		for relation, values := range similarities {
			means[relation] = stat.Mean(values, nil)
		}
		return means
	}
	if means := measureSimilarities(TextOptions{Signal: 0.7, FamilySize: 2}); means[0] < 1.5*means[1] || means[1] < 1.5*means[2] {
		t.Errorf("with signal, the mean similarities are %v", means)
	}
	means := measureSimilarities(TextOptions{})
	assertNear(t, "the similarity within a cluster, without signal", means[0], means[2], 0.005)
}

func TestTextsAreDeterminedByTheSeed(t *testing.T) {
	truth, options := UniformRange(20, 4, 0, 2, 1), TextOptions{Signal: 0.5, WordCount: 5}
	texts := GenerateTexts(truth, options, 1)
	if !slices.Equal(texts, GenerateTexts(truth, options, 1)) || slices.Equal(texts, GenerateTexts(truth, options, 2)) {
		t.Error("expected equal texts for equal seeds only")
	}
	if wordCount := len(strings.Fields(texts[0])); wordCount != 5 {
		t.Errorf("%q has %d words, expected 5", texts[0], wordCount)
	}
}
