package simulate

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
)

const (
	defaultWordCount = 12
	// The vocabularies of a cluster or family, and of the words that all items use. Each follows Zipf's law.
	topicVocabularySize, backgroundVocabularySize = 20, 2000
	// familyWordFraction of an item's topic words come from its cluster's family, if there are families.
	familyWordFraction = 0.5
)

// TextOptions configure GenerateTexts.
type TextOptions struct {
	// Signal is the probability that a word comes from one of the item's clusters, and not from the background
	// vocabulary. At 0 the texts are independent of the truth.
	Signal float64
	// WordCount is the length of each text: 12 if not given.
	WordCount int
	// FamilySize, if positive, makes that many consecutive clusters share part of their vocabulary, as in Noise.FamilySize.
	FamilySize int
}

// GenerateTexts returns a text of pseudo-words for each item of truth, from a mixture of unigram models.
// An item in no cluster has a vocabulary of its own.
func GenerateTexts(truth [][]int32, options TextOptions, seed uint64) []string {
	const backgroundTopic, clusterTopic, familyTopic, outlierTopic = 0, 1, 2, 3
	rng := rand.New(rand.NewPCG(seed, textStream))
	topicCDF, backgroundCDF := computeZipfCDF(topicVocabularySize, 1), computeZipfCDF(backgroundVocabularySize, 1)
	drawWord := func(topicKind uint64, topicIndex int, cdf []float64) string {
		rank, _ := slices.BinarySearch(cdf, rng.Float64())
		generator := splitMix(seed ^ textStream).derive(topicKind).derive(uint64(topicIndex)).derive(uint64(rank))
		return formatWord(generator.drawBits())
	}
	texts, words := make([]string, len(truth)), make([]string, cmp.Or(options.WordCount, defaultWordCount))
	for item, clusters := range truth {
		for i := range words {
			switch {
			case rng.Float64() >= options.Signal:
				words[i] = drawWord(backgroundTopic, 0, backgroundCDF)
			case len(clusters) == 0:
				words[i] = drawWord(outlierTopic, item, topicCDF)
			case options.FamilySize > 0 && rng.Float64() < familyWordFraction:
				words[i] = drawWord(familyTopic, int(clusters[rng.IntN(len(clusters))])/options.FamilySize, topicCDF)
			default:
				words[i] = drawWord(clusterTopic, int(clusters[rng.IntN(len(clusters))]), topicCDF)
			}
		}
		texts[item] = strings.Join(words, " ")
	}
	return texts
}

// formatWord encodes the low digits of hash as four consonant-vowel syllables.
func formatWord(hash uint64) string {
	const consonants, vowels = "bcdfghjklmnprstvwxyz", "aeiou"
	var word [8]byte
	for i := range word {
		letters := [2]string{consonants, vowels}[i%2]
		word[i], hash = letters[hash%uint64(len(letters))], hash/uint64(len(letters))
	}
	return string(word[:])
}
