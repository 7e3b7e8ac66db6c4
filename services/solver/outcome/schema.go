package outcome

import (
	"errors"
	"slices"
)

// The types in this file are the stored form of an Outcome. gob matches fields by name and ignores those it does not
// know, so a field may be added but must never be renamed. They refer to no type outside this file.

type storedEnvelope struct {
	Outcome storedOutcome
	// Unclustered lists the positions of items in no cluster. gob does not distinguish their empty membership sets
	// from the nil ones of unassigned items.
	Unclustered []int32
}

type storedOutcome struct {
	Final            bool
	IDs              []string
	Indices, Listing []int32
	Result           storedResult
	Clusters         []int32
	NextID           int32
	Typical          [][]int32
	// Stop is the number of an akin.solver.v1.Stop.
	Stop                        int32
	Algorithm, Features         string
	Labelers                    []string
	Questions, Rounds           int64
	ItemsShown, ReviewQuestions int64
	Reviewers                   []string
	History                     []storedHistoryPoint
	Fingerprint                 []byte
}

type storedResult struct {
	// Rows holds each item's membership set.
	Rows       [][]int32
	Names      []string
	Confidence []float64
	Unasked    []bool
	// Stop is an index into storedStops.
	Stop                 uint8
	Reason               string
	Exact, ExpectedWrong float64
	Resolution           int
	Noise                *storedNoise
	Labelers             []storedNoise
	FeatureBits          float64
	Notes                []string
	Ambiguities          []storedAmbiguity
	Diagnostics          []storedDiagnostic
}

type storedHistoryPoint struct {
	Questions     int64
	ExpectedWrong float64
	Settled       int
}

type storedNoise struct {
	Answers                   int64
	FalseYes, FalseNo, Unsure float64
	Misplaced                 float64
}

type storedAmbiguity struct {
	Clusters []int32
	Text     string
}

type storedDiagnostic struct {
	Name    string
	Columns int
	Values  []float32
}

// validate checks every length and index that readers rely on. Outcomes stored at schema version 1 have no checksum.
func (e *storedEnvelope) validate() error {
	o, result := &e.Outcome, &e.Outcome.Result
	itemCount, clusterCount := len(o.IDs), len(o.Clusters)
	isValid := len(o.Indices) == itemCount && len(o.Listing) == itemCount && len(result.Rows) == itemCount &&
		(result.Confidence == nil || len(result.Confidence) == itemCount) &&
		(result.Unasked == nil || len(result.Unasked) == itemCount) &&
		(result.Names == nil || len(result.Names) == clusterCount) &&
		len(o.Typical) == clusterCount && int(result.Stop) < len(storedStops) &&
		!slices.ContainsFunc(o.Indices, func(index int32) bool { return index < 0 }) &&
		areInRange(itemCount, o.Listing, e.Unclustered) && areInRange(itemCount, o.Typical...) &&
		areInRange(clusterCount, result.Rows...)
	for _, membershipSet := range result.Rows {
		isValid = isValid && slices.IsSorted(membershipSet)
	}
	for _, ambiguity := range result.Ambiguities {
		isValid = isValid && areInRange(clusterCount, ambiguity.Clusters)
	}
	if !isValid {
		return errors.New("the outcome has inconsistent lengths or an index out of range")
	}
	return nil
}

// areInRange reports whether every index in indexLists lies in [0, length).
func areInRange(length int, indexLists ...[]int32) bool {
	for _, indices := range indexLists {
		if slices.ContainsFunc(indices, func(index int32) bool { return index < 0 || int(index) >= length }) {
			return false
		}
	}
	return true
}
