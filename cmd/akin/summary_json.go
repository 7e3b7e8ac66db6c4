package main

import (
	"bytes"
	"encoding/json"
	"io"
	"strings"

	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
)

// summaryJSON is what --json prints. Unlike the API's JSON, it gives every count as a number.
type summaryJSON struct {
	Run             string                `json:"run,omitempty"`
	Algorithm       string                `json:"algorithm"`
	Met             bool                  `json:"met"`
	Stop            string                `json:"stop"`
	Reason          string                `json:"reason"`
	Items           int32                 `json:"items"`
	Unclustered     int32                 `json:"unclustered"`
	Unasked         int32                 `json:"unasked"`
	Questions       int64                 `json:"questions"`
	ItemsShown      int64                 `json:"items_shown"`
	ReviewQuestions int64                 `json:"review_questions"`
	AllPairs        int64                 `json:"all_pairs"`
	Rounds          int64                 `json:"rounds"`
	Spent           *spentJSON            `json:"spent,omitempty"`
	Exact           *float64              `json:"exact"`
	ExpectedWrong   *float64              `json:"expected_wrong"`
	Resolution      int32                 `json:"resolution"`
	Features        string                `json:"features"`
	FeatureBits     float64               `json:"feature_bits"`
	Noise           *noiseJSON            `json:"noise"`
	Labelers        []*noiseJSON          `json:"labelers"`
	Clusters        []*solverv1.Cluster   `json:"clusters"`
	LeastCertain    []*solverv1.Placement `json:"least_certain"`
	Ambiguities     []*solverv1.Ambiguity `json:"ambiguities"`
	Notes           []string              `json:"notes"`
	Result          json.RawMessage       `json:"result,omitempty"`
}

type spentJSON struct {
	Questions       int64   `json:"questions"`
	Cost            float64 `json:"cost"`
	InputTokens     int64   `json:"input_tokens"`
	OutputTokens    int64   `json:"output_tokens"`
	ReviewQuestions int64   `json:"review_questions"`
	ReviewCost      float64 `json:"review_cost"`
}

type noiseJSON struct {
	Labeler    string  `json:"labeler,omitempty"`
	Answers    int64   `json:"answers"`
	FalseYes   float64 `json:"false_yes"`
	FalseNo    float64 `json:"false_no"`
	Unsure     float64 `json:"unsure"`
	Misplaced  float64 `json:"misplaced"`
	IsReviewer bool    `json:"reviewer,omitempty"`
}

func newNoiseJSON(n *solverv1.Noise) *noiseJSON {
	if n == nil {
		return nil
	}
	return &noiseJSON{n.GetLabeler(), n.GetAnswers(), n.GetFalseYes(), n.GetFalseNo(), n.GetUnsure(), n.GetMisplaced(), n.GetReviewer()}
}

// enumWord turns the name of an enum's value into a word.
func enumWord(name, prefix string) string { return strings.ToLower(strings.TrimPrefix(name, prefix)) }

// list makes JSON show no elements as [] and not as null.
func list[T any](elements []T) []T { return append([]T{}, elements...) }

func (o *outcome) printJSON(w io.Writer, withResult bool) error {
	s := o.Summary
	summary := summaryJSON{
		Run: o.ledger.GetRun(), Algorithm: s.GetAlgorithm(),
		Met: o.unmet() == nil, Stop: enumWord(s.GetStop().String(), "STOP_"), Reason: s.GetReason(),
		Items: s.GetItems(), Unclustered: s.GetUnclustered(), Unasked: s.GetUnasked(),
		Questions: s.GetQuestions(), ItemsShown: s.GetItemsShown(), ReviewQuestions: s.GetReviewQuestions(),
		AllPairs: o.allPairs(), Rounds: s.GetRounds(),
		Exact: s.Exact, ExpectedWrong: s.ExpectedWrong, Resolution: s.GetResolution(),
		Features: s.GetFeatures(), FeatureBits: s.GetFeatureBits(),
		Noise: newNoiseJSON(s.GetNoise()), Labelers: []*noiseJSON{},
		Clusters: list(o.Clusters), LeastCertain: list(s.GetLeastCertain()), Ambiguities: list(s.GetAmbiguities()), Notes: list(o.listNotes()),
	}
	for _, noise := range s.GetLabelers() {
		summary.Labelers = append(summary.Labelers, newNoiseJSON(noise))
	}
	if o.ledger != nil {
		spent := o.ledger.GetSpent()
		summary.Spent = &spentJSON{spent.GetQuestions(), spent.GetCost(), spent.GetInputTokens(), spent.GetOutputTokens(), spent.GetReviewQuestions(), spent.GetReviewCost()}
	}
	if withResult {
		var result bytes.Buffer
		if err := o.WriteJSON(&result); err != nil {
			return err
		}
		summary.Result = result.Bytes()
	}
	return printJSON(w, summary)
}
