// Package inference finds the most probable assignment, and the probabilities of the alternatives around it: other
// membership sets for an item, and merges, splits and moves of blocks of items.
package inference

import (
	"math"
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/cluster/features"
	"github.com/akin/akin/cluster/internal/model"
	"github.com/akin/akin/cluster/internal/state"
	"github.com/akin/akin/cluster/internal/tuning"
)

var tuned = &tuning.Default

// Belief is the assignment, the fitted model, and the uncertainty about both items and clusters.
type Belief struct {
	// HasNoResolution means that the result will claim a mean error, which covers clusters of every size.
	HasNoResolution bool
	*state.Assignment
	Graph *state.Graph
	// Constraints is nil if there are none.
	Constraints *state.Constraints
	Items       []ItemBelief
	Seed        uint64
	Hint        model.CardinalityHint
	// ModelsSelectionBias means that someone else chose the pairs, so that a pair's having an answer may be evidence.
	ModelsSelectionBias bool

	Noise *model.Noise
	// Counts is the answers by class and level at the last Update.
	Counts  *model.SufficientStatistics
	Channel *model.Channel
	// ReviewChannel is Channel for the reviewer, who gets the questions while IsReviewing.
	ReviewChannel *model.Channel
	IsReviewing   bool
	Table         *model.Table
	Effects       *model.PairEffects
	// DifficultShare is the fraction of the items that labelers often answer at random.
	DifficultShare float64
	// ShareProbability is the probability that two random items share a cluster.
	ShareProbability float64

	// Log and Misplacement are nil unless the run has sets. MisplacedCounts counts the misplaced items by kind of showing.
	Log             *state.ShowingLog
	Misplacement    *model.Misplacement
	MisplacedCounts []model.BinomialCount

	// CanTestMerges means that sets can still be asked about a merge that is only probable.
	CanTestMerges bool

	SizePrior *model.SizeDistribution
	// SetPrior is nil while the clusters are disjoint.
	SetPrior *model.SetPrior
	Softmax  model.Softmax
	// Features is nil if the items have none. FeatureGain is what they tell of an item, in nats.
	Features    *model.FeatureModel
	FeatureGain float64

	// Clusters is indexed by cluster.
	Clusters []ClusterBelief

	ranking clusterRanking
	// persistence caches Misplacement.GetPersistence, and repeatWeights the weight of an outcome by twice the number of
	// equal ones before it. untestedOffsets is indexed by cluster.
	persistence     float64
	repeatWeights   [32]float64
	untestedOffsets []float64
	// temperingLoss is 1 minus the power to which the odds of an error are raised.
	temperingLoss float64
	// fragmentation caches Misplacement.GetFragmentation.
	fragmentation float64
	isTempered    bool
	// mergeProbabilities is keyed by two anchored clusters in ascending order.
	mergeProbabilities map[[2]int32]float64
	// clusterKeys holds 1 + the key of each labeled cluster, and keyAnchors the anchor of each key's name or state.None.
	clusterKeys, keyAnchors []int32
	// unlistedStep is what a pair with no edge adds to the log-likelihood if it shares a cluster. It is 0 except in a
	// sparse graph.
	unlistedStep float64
	// novelties holds, for a singleton, the probability that it is in no known cluster, and for an item of a pair, that
	// it is a singleton. Unlike ItemBelief, it does not change during a parallel pass.
	novelties   []float32
	isDifficult []bool
	workers     []*Worker
}

const (
	// AlternativeCount is how many alternative sets an ItemBelief keeps.
	AlternativeCount  = 3
	priorClusterCount = 4
)

// ItemBelief summarizes an item's conditional.
type ItemBelief struct {
	// Alternatives holds the most probable other sets as state.FoldSet, and AlternativeShares their shares in 255ths.
	Alternatives [AlternativeCount]uint64
	// countedKey is the hash of the set under which SetPrior counted the item, so that it is no evidence for itself.
	countedKey uint64
	// priorClusters holds the other clusters with the highest prior, ownPrior the prior of the item's own cluster.
	priorClusters [priorClusterCount]clusterProbability
	ownPrior      float32
	// Error is the probability that the best set is wrong, given the sets of all other items.
	Error float32
	// bestCluster is 1 + the only cluster of the best set, or 0.
	bestCluster int32
	novelty     float32
	// BlockError is the probability that a block that holds the item belongs elsewhere.
	BlockError float32
	// ReferenceError is the probability that the item's assigned set misleads those who are compared with it.
	ReferenceError float32
	// DifficultProbability is the posterior probability that the item is difficult, and difficultLogRatio its log Bayes factor.
	DifficultProbability, difficultLogRatio float32
	AlternativeShares                       [AlternativeCount]uint8
	// IsStale means that the item has answers or reference items that these numbers do not reflect.
	IsStale bool
	// IsTraining means that the item has been placed under the present clusters, so that the prior may learn from it.
	IsTraining bool
	// IsAdmitted means that the item has at least been taken up under the present clusters.
	IsAdmitted bool
	// HasGuess means that the best set has more clusters than the assigned one.
	HasGuess bool
	// isAdopted means that the set came from outside and has no conditional yet, without which no block can be scored.
	isAdopted bool
	isMoving  bool
}

type clusterProbability struct {
	cluster     int32
	probability float32
}

// NewBelief returns the belief before any answer. f may be nil.
func NewBelief(itemCount int, f features.Features, hint model.CardinalityHint, seed uint64) *Belief {
	b := &Belief{
		Assignment: state.NewAssignment(itemCount), Graph: state.NewGraph(itemCount), Items: make([]ItemBelief, itemCount),
		novelties: make([]float32, itemCount), Hint: hint, Seed: seed, Softmax: model.NewSoftmax(),
	}
	for range runtime.GOMAXPROCS(0) {
		b.workers = append(b.workers, &Worker{Index: len(b.workers)})
	}
	if f != nil {
		b.Features = model.NewFeatureModel(f, itemCount)
	}
	b.Counts = model.NewSufficientStatistics(b.Graph)
	b.setNoise(model.NewNoise(tuned.InitialErrorRate, tuned.InitialErrorRate))
	b.RefitPriors()
	return b
}

// AddAnswers adds answers to the graph. mayRepeat reports whether an answer's pair can have earlier votes.
func (b *Belief) AddAnswers(answers []answer.Answer, mayRepeat func(answer.Answer) bool) {
	var repeatedItems []int32
	b.Clusters = state.Extend(b.Clusters, len(b.Sizes))
	for _, a := range answers {
		if a.A == a.B {
			continue
		}
		class := state.ObservationClass{Labeler: a.Labeler, Verdict: a.Verdict, SharedCount: uint8(min(a.Shared, state.MaxSharedCount))}
		if a.IsReview {
			if class.Source = state.SourceReviewer; a.Verdict == answer.Count {
				class.Verdict, class.SharedCount = answer.No+answer.Verdict(min(a.Shared, 1)), 0
			}
		} else if b.Features != nil && b.Masses == nil {
			class.SimilarityBin = model.QuantizeSimilarity(b.Features.Features.CosineSimilarity(a.A, a.B))
		}
		b.Graph.AddAnswer(a.Pair, class)
		if mayRepeat(a) {
			repeatedItems = append(repeatedItems, a.A, a.B)
		}
		for _, item := range [2]int32{a.A, a.B} {
			if b.Items[item].IsStale = true; len(b.Sets[item]) == 1 {
				b.Clusters[b.Sets[item][0]].changeCount++
			}
		}
	}
	b.Graph.NumberRepeats(repeatedItems)
}

// AddConstraintPairs adds the owner's verdict on each pair as an answer that is never wrong.
func (b *Belief) AddConstraintPairs(pairs []answer.Pair, verdict answer.Verdict) {
	for _, pair := range pairs {
		if pair.A != pair.B {
			b.Graph.AddAnswer(pair, state.ObservationClass{Verdict: verdict, Source: state.SourceOwner})
		}
	}
}

// GetAskedSource returns who gets the next questions.
func (b *Belief) GetAskedSource() state.Source {
	if b.IsReviewing {
		return state.SourceReviewer
	}
	return state.SourceLabeler
}

// GetAskedChannel returns the channel of whoever gets the next questions.
func (b *Belief) GetAskedChannel() *model.Channel {
	if b.IsReviewing {
		return b.ReviewChannel
	}
	return b.Channel
}

// CountReviewedItems returns the reviewer's answers on pairs plus the items that it was shown in sets.
func (b *Belief) CountReviewedItems() int {
	count := b.Graph.SourceCounts[state.SourceReviewer]
	for kind, counts := range b.MisplacedCounts {
		if b.Log.Kinds[kind].IsReview {
			count += int(counts.Trials)
		}
	}
	return count
}

func (b *Belief) setNoise(noise *model.Noise) {
	b.Noise = noise
	b.Channel = model.NewChannel(noise.ComputeRates(b.Counts, state.SourceLabeler))
	b.ReviewChannel = model.NewChannel(noise.ComputeRates(b.Counts, state.SourceReviewer))
	b.Table = model.NewTable(noise, max(b.ShareProbability, tuned.MinShareProbability))
	b.Table.Extend(b.Graph)
	if b.Masses != nil {
		b.unlistedStep = math.Log(b.Channel.FalseNegativeRate() / (1 - b.Channel.FalsePositiveRate()))
	}
}

// GetError returns the probability that the item's best membership set is wrong, for any reason that the model has.
func (b *Belief) GetError(item int32) float64 {
	own := &b.Items[item]
	set := b.Sets[item]
	if set == nil {
		return 1
	}
	if label := b.GetLabel(item); label != nil && (!label.IsPartial || b.SetPrior == nil && len(label.Keys) > 0) {
		return 0
	}
	itemError := own.Error
	if len(set) == 1 && b.Sizes[set[0]] == 2 {
		// An item of a pair is also wrong if the other one leaves.
		for _, member := range b.PureGroups[set[0]].Members {
			itemError = max(itemError, b.Items[member].Error)
		}
	}
	blockError := own.BlockError
	if own.bestCluster > 0 && int(own.bestCluster) <= len(b.Clusters) && b.IsSingleton(item) {
		// An item that the prior alone puts in a cluster is as uncertain as that cluster.
		blockError = b.Clusters[own.bestCluster-1].meanError
	}
	return float64(itemError + (1-itemError)*blockError)
}

// SelectItems lists the assigned items that satisfy include, in ascending order.
func (b *Belief) SelectItems(include func(item int32, own *ItemBelief) bool) (items []int32) {
	for item := range int32(len(b.Items)) {
		if b.Packed[item].IsAssigned() && include(item, &b.Items[item]) {
			items = append(items, item)
		}
	}
	return items
}

// Worker holds the scratch space of one goroutine.
type Worker struct {
	// Index is below Belief.GetWorkerCount.
	Index int
	// Posterior and References describe the item last given to ComputeConditional. References holds the other item of
	// each of its answers.
	Posterior  Posterior
	References []state.PackedState

	accumulator likelihoodAccumulator
	features    model.FeatureBuffer
	options     []option
	// logPriorOffsets is indexed by cluster.
	logPriorOffsets []float64
	setScores       []setScore
	seenKeys        keySet
	clusterEffects  []clusterEffect
	block           blockBuffer
	showings        showingBuffer
}

// GetWorkerCount returns the number of workers that RunParallel uses.
func (b *Belief) GetWorkerCount() int { return len(b.workers) }

// RunParallel calls run for each index below count. A worker takes chunkSize indices at a time.
func (b *Belief) RunParallel(count, chunkSize int, run func(w *Worker, index int)) {
	var next atomic.Int64
	work := func(w *Worker) {
		for end := int(next.Add(int64(chunkSize))); end-chunkSize < count; end = int(next.Add(int64(chunkSize))) {
			for index := end - chunkSize; index < min(end, count); index++ {
				run(w, index)
			}
		}
	}
	var group sync.WaitGroup
	for _, w := range b.workers[1:max(min(len(b.workers), count/chunkSize), 1)] {
		group.Go(func() { work(w) })
	}
	work(b.workers[0])
	group.Wait()
}

// keySet is a set of hashes that is cleared in constant time.
type keySet struct {
	keys        []uint64
	generations []uint32
	generation  uint32
	count       int
}

func (s *keySet) clear() { s.generation, s.count = s.generation+1, 0 }

// add reports whether key is new. The set must have been cleared once.
func (s *keySet) add(key uint64) bool {
	if 2*s.count >= len(s.keys) {
		previous, capacity := *s, max(2*len(s.keys), 1024)
		s.keys, s.generations, s.count = make([]uint64, capacity), make([]uint32, capacity), 0
		for index, generation := range previous.generations {
			if generation == s.generation {
				s.add(previous.keys[index])
			}
		}
	}
	for index := key; ; index++ {
		if index &= uint64(len(s.keys) - 1); s.generations[index] != s.generation {
			s.keys[index], s.generations[index] = key, s.generation
			s.count++
			return true
		} else if s.keys[index] == key {
			return false
		}
	}
}

// Contradicts reports whether an informative answer differs from what the assignment implies.
func (b *Belief) Contradicts(a answer.Answer) bool {
	return a.Verdict != answer.Unsure && a.Together() != (state.CountShared(b.Sets[a.A], b.Sets[a.B]) > 0)
}

// GetBestClusterSize returns the size of the only cluster of the item's best set, or 0.
func (b *Belief) GetBestClusterSize(item int32) int32 {
	if cluster := b.Items[item].bestCluster; cluster > 0 {
		return b.Sizes[cluster-1]
	}
	return 0
}

// CountClustered returns the number of items whose best set has a cluster.
func (b *Belief) CountClustered() int {
	return len(b.SelectItems(func(item int32, own *ItemBelief) bool { return own.bestCluster > 0 || !b.IsSingleton(item) }))
}
