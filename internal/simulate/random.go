package simulate

import (
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/akin/akin/cluster/answer"
)

// Stream identifiers separate the draws of each purpose from one another, and from those of a solver with the same seed.
const (
	ensembleStream = 0x656e73656d626c65 + iota
	outlierStream
	secondClusterStream
	textStream
	clusterEffectStream
	itemEffectStream
	pairEffectStream
	workerEffectStream
	setStream
)

// splitMix is a SplitMix64 generator, which unlike those of math/rand is well mixed from its first draw on any seed.
type splitMix uint64

func (s *splitMix) drawBits() uint64 {
	*s += 0x9e3779b97f4a7c15
	z := uint64(*s)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// derive returns an independent generator for key.
func (s splitMix) derive(key uint64) splitMix { return splitMix(s.drawBits() ^ key) }

// derivePair is derive for an unordered pair of keys.
func (s splitMix) derivePair(a, b uint64) splitMix { return s.derive(min(a, b)).derive(max(a, b)) }

func (s *splitMix) drawUniform() float64 { return float64(s.drawBits()>>11) / (1 << 53) }

func (s *splitMix) drawIndex(count int) int { return int(s.drawUniform() * float64(count)) }

// peekNormal returns the standard normal number that the generator's state determines.
func (s splitMix) peekNormal() float64 { return computeProbit(s.drawUniform()) }

// computeProbit is the standard normal quantile of probability, clamped to about ±6 so that it is finite.
func computeProbit(probability float64) float64 {
	const minProbability = 1e-9
	return distuv.UnitNormal.Quantile(min(max(probability, minProbability), 1-minProbability))
}

// DrawUniform returns a number in [0,1) that is fixed for seed and pair, and independent of a Labeler's answer to pair.
func DrawUniform(seed uint64, pair answer.Pair) float64 {
	generator := splitMix(seed ^ ensembleStream).derive(pair.Key())
	return generator.drawUniform()
}
