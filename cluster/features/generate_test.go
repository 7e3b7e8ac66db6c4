package features

import (
	"math/rand/v2"
	"strings"
)

// generateTopicTexts returns short texts of pseudo-words. Half of a text's words are its topic's, and the rest follow Zipf's law.
func generateTopicTexts(n int) []string {
	rng := rand.New(rand.NewPCG(1, 2))
	words := make([]string, 20_000)
	for i := range words {
		for range 2 + rng.IntN(2) {
			words[i] += string("bcdfghklmnprstvz"[rng.IntN(16)]) + string("aeiou"[rng.IntN(5)])
		}
	}
	common := rand.NewZipf(rng, 1.1, 2, uint64(len(words)-1))
	texts := make([]string, n)
	for i := range texts {
		topic := rng.IntN(200)
		var text []string
		for range 4 {
			text = append(text, words[1000+topic*30+rng.IntN(30)], words[common.Uint64()])
		}
		texts[i] = strings.Join(text, " ")
	}
	return texts
}

// generateBlobVectors imitates embeddings: Gaussian blobs in 16 latent dimensions, randomly projected, plus noise.
func generateBlobVectors(n, dimensions int) []float32 {
	const latentDimensions, blobCount = 16, 50
	rng := rand.New(rand.NewPCG(3, 4))
	drawNormalMatrix := func(size int) *denseMatrix {
		d := &denseMatrix{dimensions: size, values: make([]float32, size*max(latentDimensions, blobCount))}
		for i := range d.values {
			d.values[i] = float32(rng.NormFloat64())
		}
		return d
	}
	axes, centers := drawNormalMatrix(dimensions), drawNormalMatrix(latentDimensions)
	d := &denseMatrix{dimensions: dimensions, values: make([]float32, n*dimensions)}
	for item := range n {
		for axis, coordinate := range centers.getRow(item % blobCount) {
			axes.Vector(int32(axis)).AddTo(d.getRow(item), coordinate+0.7*float32(rng.NormFloat64()))
		}
		for i := range dimensions {
			d.getRow(item)[i] += 2 + rng.Float32()
		}
	}
	return d.values
}
