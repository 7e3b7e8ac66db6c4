package outcome

import (
	"bytes"
	"encoding/gob"
	"fmt"
	"slices"

	"github.com/akin/akin/cluster"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/services/solver/report"
)

// storedStops lists the stop reasons by their stored number. New ones are appended.
var storedStops = []cluster.Stop{
	cluster.Unfinished, cluster.Met, cluster.Exhausted, cluster.Stalled, cluster.NoClusters, cluster.Misfit, cluster.Partial,
}

// Encode returns the outcome's stored form.
func (o *Outcome) Encode() ([]byte, error) {
	envelope, err := o.toStored()
	if err != nil {
		return nil, err
	}
	var buffer bytes.Buffer
	err = gob.NewEncoder(&buffer).Encode(envelope)
	return buffer.Bytes(), err
}

// Decode is the inverse of Encode. It returns an error if data is not a consistent outcome.
func Decode(data []byte) (*Outcome, error) {
	var envelope storedEnvelope
	if err := gob.NewDecoder(bytes.NewReader(data)).Decode(&envelope); err != nil {
		return nil, err
	}
	if err := envelope.validate(); err != nil {
		return nil, err
	}
	return envelope.toOutcome(), nil
}

func (o *Outcome) toStored() (*storedEnvelope, error) {
	r := &o.Result
	stop := slices.Index(storedStops, r.Stop)
	if stop < 0 {
		return nil, fmt.Errorf("stop reason %d has no stored number", r.Stop)
	}
	envelope := &storedEnvelope{Outcome: storedOutcome{
		Final: o.Final, IDs: o.IDs, Indices: o.Indices, Listing: o.Listing, Clusters: o.Clusters, NextID: o.NextID, Typical: o.Typical,
		Stop: int32(o.Stop), Algorithm: o.Algorithm, Features: o.Features, Labelers: o.Labelers, Questions: o.Questions, Rounds: o.Rounds,
		ItemsShown: o.ItemsShown, ReviewQuestions: o.ReviewQuestions, Reviewers: o.Reviewers, Fingerprint: o.Fingerprint,
		History: convertEach(o.History, func(p report.Point) storedHistoryPoint { return storedHistoryPoint(p) }),
		Result: storedResult{
			Rows: r.Memberships, Names: r.Names, Confidence: r.Confidence, Unasked: r.Unasked, Stop: uint8(stop), Reason: r.Reason,
			Exact: r.Exact, ExpectedWrong: r.ExpectedWrong, Resolution: r.Resolution, FeatureBits: r.FeatureBits, Notes: r.Notes,
			Noise:       (*storedNoise)(r.Noise),
			Labelers:    convertEach(r.Labelers, func(n cluster.Noise) storedNoise { return storedNoise(n) }),
			Ambiguities: convertEach(r.Ambiguities, func(a cluster.Ambiguity) storedAmbiguity { return storedAmbiguity(a) }),
			Diagnostics: convertEach(r.Diagnostics, func(d cluster.Diagnostic) storedDiagnostic { return storedDiagnostic(d) }),
		},
	}}
	for position, membershipSet := range r.Memberships {
		if membershipSet != nil && len(membershipSet) == 0 {
			envelope.Unclustered = append(envelope.Unclustered, int32(position))
		}
	}
	return envelope, nil
}

func (e *storedEnvelope) toOutcome() *Outcome {
	o, r := &e.Outcome, &e.Outcome.Result
	for _, position := range e.Unclustered {
		r.Rows[position] = []int32{}
	}
	return &Outcome{
		Final: o.Final, IDs: o.IDs, Indices: o.Indices, Listing: o.Listing, Clusters: o.Clusters, NextID: o.NextID, Typical: o.Typical,
		Stop: solverv1.Stop(o.Stop), Algorithm: o.Algorithm, Features: o.Features, Labelers: o.Labelers, Questions: o.Questions, Rounds: o.Rounds,
		ItemsShown: o.ItemsShown, ReviewQuestions: o.ReviewQuestions, Reviewers: o.Reviewers, Fingerprint: o.Fingerprint,
		History: convertEach(o.History, func(p storedHistoryPoint) report.Point { return report.Point(p) }),
		Result: cluster.Result{
			Memberships: r.Rows, Names: r.Names, Confidence: r.Confidence, Unasked: r.Unasked, Stop: storedStops[r.Stop], Reason: r.Reason,
			Exact: r.Exact, ExpectedWrong: r.ExpectedWrong, Resolution: r.Resolution, FeatureBits: r.FeatureBits, Notes: r.Notes,
			Noise:       (*cluster.Noise)(r.Noise),
			Labelers:    convertEach(r.Labelers, func(n storedNoise) cluster.Noise { return cluster.Noise(n) }),
			Ambiguities: convertEach(r.Ambiguities, func(a storedAmbiguity) cluster.Ambiguity { return cluster.Ambiguity(a) }),
			Diagnostics: convertEach(r.Diagnostics, func(d storedDiagnostic) cluster.Diagnostic { return cluster.Diagnostic(d) }),
		},
	}
}

// convertEach applies convert to each of values. It returns nil if there are none.
func convertEach[From, To any](values []From, convert func(From) To) (converted []To) {
	for _, value := range values {
		converted = append(converted, convert(value))
	}
	return converted
}
