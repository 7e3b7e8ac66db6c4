package describe

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/akin/akin/cluster/features"
)

const (
	// A cluster is described from a sample of its members, against a sample of all items.
	memberSampleSize, itemSampleSize = 200, 4000
	maxKeywordCount                  = 6
	// maxCellLength is how many runes of each cell are read.
	maxCellLength = 480
)

// Vocabulary knows how common each word is among items. It is safe for concurrent use.
type Vocabulary struct {
	cells       [][]string
	itemCount   int
	frequencies map[string]float64
	// wordsByItem caches listWords.
	wordsByItem sync.Map
}

// NewVocabulary reads a sample of cells, which are indexed by column and then by item.
func NewVocabulary(cells [][]string, itemCount int) *Vocabulary {
	v := &Vocabulary{cells: cells, itemCount: itemCount}
	v.frequencies = v.computeFrequencies(SampleEvenly(itemCount, itemSampleSize))
	return v
}

// listWords returns an item's distinct words, without numbers and stop words.
func (v *Vocabulary) listWords(item int32) (words []string) {
	if cached, ok := v.wordsByItem.Load(item); ok {
		return cached.([]string)
	}
	for _, column := range v.cells {
		words = append(words, features.SplitWords(Truncate(column[item], maxCellLength))...)
	}
	slices.Sort(words)
	words = slices.DeleteFunc(slices.Compact(words), func(word string) bool {
		return len(word) < 2 || !strings.ContainsFunc(word, unicode.IsLetter) || isStopWord[word]
	})
	v.wordsByItem.Store(item, words)
	return words
}

// computeFrequencies returns the fraction of items that has each word.
func (v *Vocabulary) computeFrequencies(items []int32) map[string]float64 {
	frequencies := map[string]float64{}
	for _, item := range items {
		for _, word := range v.listWords(item) {
			frequencies[word] += 1 / float64(len(items))
		}
	}
	return frequencies
}

func sampleMembers(members []int32) []int32 {
	sample := SampleEvenly(len(members), memberSampleSize)
	for i, index := range sample {
		sample[i] = members[index]
	}
	return sample
}

// ListKeywords returns the words that most distinguish a cluster, by their terms in the Kullback-Leibler divergence of
// its members from all items. members may be a sample of the cluster, which has size members.
func (v *Vocabulary) ListKeywords(members []int32, size int) []string {
	sample, scores := sampleMembers(members), map[string]float64{}
	for word, frequency := range v.computeFrequencies(sample) {
		logRatio := math.Log(frequency / max(v.frequencies[word], frequency*float64(size)/float64(v.itemCount)))
		// The last test requires more evidence than chance gives among many words.
		if count := frequency * float64(len(sample)); count > 1.5 && logRatio > 0.3 && (count*logRatio > 5 || frequency > 0.5) {
			scores[word] = frequency * logRatio
		}
	}
	words := slices.SortedFunc(maps.Keys(scores), func(a, b string) int { return cmp.Or(cmp.Compare(scores[b], scores[a]), cmp.Compare(a, b)) })
	words = words[:min(len(words), maxKeywordCount)]
	// Words with a far lower score than the first mostly just occur with it.
	for len(words) > 1 && scores[words[len(words)-1]] < scores[words[0]]/6 {
		words = words[:len(words)-1]
	}
	return words
}

// NewSimilarity returns a function that scores how many rare words other items share with items, on average.
func (v *Vocabulary) NewSimilarity(items []int32) func(others []int32) float64 {
	weights := v.computeFrequencies(sampleMembers(items))
	for word := range weights {
		weights[word] *= -math.Log(max(v.frequencies[word], 0.5/itemSampleSize))
	}
	return func(others []int32) (similarity float64) {
		for _, other := range others {
			words := v.listWords(other)
			for _, word := range words {
				similarity += weights[word] / math.Sqrt(float64(len(words))) / float64(len(others))
			}
		}
		return similarity
	}
}
