package cluster

import "github.com/akin/akin/cluster/features"

// Problem is all that an algorithm is told. It never includes the truth.
type Problem struct {
	// Items is the number of items. They are known by their indices.
	Items int
	Options
	// Features is nil if the items have no informative content.
	Features features.Features
	// Warm holds an earlier guess at each item's clusters, or is nil. A nil membership set is an unassigned item,
	// and an empty one an item in no cluster. Answers overrule it.
	Warm [][]int32
	// Constraints bind the result. Only a MixedAlgorithm reads them.
	Constraints Constraints
	// Trace, if not nil, is told of each question that Solver proposes.
	Trace func(Question)
}

// Options are the user's settings. A zero value means "not given".
type Options struct {
	Seed uint64
	// Clusters is the number of clusters.
	Clusters int
	// MinMemberships and MaxMemberships bound the clusters of one item. A maximum of 1 is a partition.
	MinMemberships, MaxMemberships int
	// MinCluster is the size down to which clusters are searched for.
	MinCluster int
	// Confidence is the target probability that the whole result is exact: 0.95 if not given.
	Confidence float64
	// MaxError, if given, replaces Confidence: it is the allowed expected fraction of wrong items.
	MaxError float64
	// Budget caps the run's answers, those that it already has included. The oracle enforces it; an algorithm
	// reads it to spread a short budget well.
	Budget int64
	// Repeats is how often a pair may be asked: 1 if not given.
	Repeats int
	// InFlight is how many questions the labeler takes at once.
	InFlight int
	// Anchored asks for runs of questions that share their first item, which halves a person's reading.
	Anchored bool
	// Batched asks for few, full rounds at the cost of more questions, for a labeler whose every round takes hours.
	Batched bool
	// SetSize is the most items in one question, up to answer.MaxSetSize. Below 3, every question is a pair.
	SetSize int
	// Presorted means that a person answers on a page: a set then has a Suggestion and Examples.
	Presorted bool
	// HasReviewer allows questions for a second, more trusted labeler. ReviewBudget caps its answers, those that the
	// run already has included, and Budget does not count them.
	HasReviewer  bool
	ReviewBudget int64
	// UnlistedNo means that every pair with no answer is a "no", as in a graph's edge list.
	UnlistedNo bool

	// YesRates are the probabilities of a yes for a pair that shares a cluster and for one that does not.
	YesRates *YesRates
	Sample   int
	Kappa    float64
	Params   map[string]string
}

// YesRates describes a noisy labeler.
type YesRates struct{ Same, Different float64 }

// MaxOverlappingClusters is the limit on clusters that may overlap. A partition has none.
const MaxOverlappingClusters = 4096
