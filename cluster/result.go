package cluster

// Result is an algorithm's clusters and its estimates of their quality.
type Result struct {
	// Memberships holds each item's clusters in ascending order, numbered from 0. The sets may share memory: do not modify them.
	Memberships [][]int32
	// Names holds, by cluster, the name that labelers or Constraints gave it, or "". It is nil if no cluster has one.
	Names []string
	// Confidence holds the probability that each item's whole membership set is right, or is nil if the algorithm gives none.
	Confidence []float64
	// Unasked marks the items that were placed by their features alone, or is nil.
	Unasked []bool

	Stop Stop
	// Reason says in a sentence why the run stopped.
	Reason string
	// Exact is the probability that every membership set is right, and ExpectedWrong the expected number of wrong ones. Both
	// hold only for clusters of at least Resolution items, and only where Confidence is given.
	Exact, ExpectedWrong float64
	// Resolution is the size below which a cluster could have been missed, or 0 if unknown.
	Resolution int
	// Noise is the learned noise of all answers together, or nil. Labelers has it by answer.Answer.Labeler.
	Noise    *Noise
	Labelers []Noise
	// FeatureBits is how much the features told of an item's membership set, on average, before any answer.
	FeatureBits float64
	// Notes are sentences for the user: a contradicted hint, a failed assumption.
	Notes []string
	// Ambiguities lists where the answers allow another explanation.
	Ambiguities []Ambiguity
	Diagnostics []Diagnostic
}

// Stop says why a run ended. Only Met is a success.
type Stop uint8

// The ways to stop.
const (
	// Unfinished means that more answers would help: the budget ran out, the run was stopped, or it was a fit.
	Unfinished Stop = iota
	// Met means that the stop rule was met.
	Met
	// Exhausted means that the pairs that would help have all been asked.
	Exhausted
	// Stalled means that more answers no longer help.
	Stalled
	// NoClusters means that the answers show no cluster at all.
	NoClusters
	// Misfit means that the answers contradict the algorithm's assumptions or a hint.
	Misfit
	// Partial means that some items were left unclustered.
	Partial
)

// Noise describes the answers of one labeler, or of all.
type Noise struct {
	Answers                   int64
	FalseYes, FalseNo, Unsure float64
	// Misplaced is the probability that an item of a set is not in exactly its right groups.
	Misplaced float64
}

// Ambiguity is another explanation that the answers allow.
type Ambiguity struct {
	// Clusters are those concerned, numbered as in Result.Memberships.
	Clusters []int32
	// Text speaks of "these clusters" and never of their numbers, which the solver service changes.
	Text string
}

// Diagnostic is a named table of numbers for plots: a series or histogram when Columns is 1, else a matrix by rows.
type Diagnostic struct {
	Name    string
	Columns int
	Values  []float32
}
