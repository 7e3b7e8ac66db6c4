// Package answer holds the values that labelers, ledgers and algorithms all speak of.
package answer

// Pair is a question: do the items with these two indices share a cluster?
type Pair struct{ A, B int32 }

// Key is the same for both orders of a pair.
func (p Pair) Key() uint64 {
	return uint64(min(p.A, p.B))<<32 | uint64(max(p.A, p.B))
}

// Verdict is what a labeler said.
type Verdict uint8

// The verdicts. Count means that the labeler said how many clusters the two items share.
const (
	Unsure Verdict = iota
	No
	Yes
	Count
)

// Answer is one vote on a pair.
type Answer struct {
	Pair
	// Labeler numbers whoever answered, densely from 0.
	Labeler int32
	// Shared is the number of shared clusters, when Verdict is Count.
	Shared  uint16
	Verdict Verdict
	// IsReview means that the reviewer answered.
	IsReview bool
}

// Together reports whether the answer says that the two items share a cluster.
func (a Answer) Together() bool {
	return a.Verdict == Yes || a.Verdict == Count && a.Shared > 0
}
