package driver

import (
	"bytes"
	"testing"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	solverv1 "github.com/akin/akin/gen/akin/solver/v1"
	"github.com/akin/akin/internal/vectors"
	"github.com/akin/akin/services/solver/input"
	"github.com/akin/akin/services/solver/outcome"
)

func TestAnswerHashDependsOnlyOnContent(t *testing.T) {
	newAnswer := func(a, b, labeler int32, verdict answer.Verdict) answer.Answer {
		return answer.Answer{Pair: answer.Pair{A: a, B: b}, Labeler: labeler, Verdict: verdict}
	}
	labelers, first := []string{"ann", "bob"}, newAnswer(0, 1, 0, answer.Yes)
	expected := hashAnswers([]answer.Answer{first, newAnswer(1, 2, 1, answer.No)}, labelers)
	reordered := []answer.Answer{newAnswer(2, 1, 0, answer.No), newAnswer(1, 0, 1, answer.Yes)}
	if actual := hashAnswers(reordered, []string{"bob", "ann"}); actual != expected {
		t.Errorf("reordered answers hash to %x, expected %x", actual, expected)
	}
	for _, changed := range []answer.Answer{newAnswer(1, 2, 1, answer.Yes), newAnswer(1, 2, 0, answer.No), newAnswer(0, 2, 1, answer.No)} {
		if hashAnswers([]answer.Answer{first, changed}, labelers) == expected {
			t.Errorf("the answer %+v did not change the hash", changed)
		}
	}
}

func TestOnlyAMetResultIsReusedWithOtherLabelersOrCaps(t *testing.T) {
	hashStart := func(budget int64, labelerNames ...string) []byte {
		return hashLabelersAndCaps(&oraclev1.AskStarted{LabelerNames: labelerNames, Ledger: &oraclev1.Ledger{Caps: &oraclev1.Caps{Budget: &budget}}})
	}
	for stop, expected := range map[solverv1.Stop][4]bool{
		solverv1.Stop_STOP_MET:     {true, true, true, true},
		solverv1.Stop_STOP_STALLED: {true, false, false, false},
		solverv1.Stop_STOP_MISFIT:  {},
		solverv1.Stop_STOP_BUDGET:  {},
	} {
		d := &driver{Job: Job{Settings: &solverv1.Settings{}}, items: &input.Items{}, model: &model{}, labelersAndCapsHash: hashStart(10, "ann")}
		d.Earlier = &outcome.Outcome{Stop: stop, Fingerprint: d.computeFingerprint(stop)}
		var actual [4]bool
		for index, hash := range [][]byte{hashStart(10, "ann"), hashStart(10, "bob"), hashStart(20, "ann"), hashStart(10)} {
			d.labelersAndCapsHash = hash
			actual[index] = d.canReuseEarlier()
		}
		if actual != expected {
			t.Errorf("reuse after %v with no change, another labeler, another budget and no labeler is %v, expected %v", stop, actual, expected)
		}
	}
}

func TestFeatureHashDependsOnCellsAndVectors(t *testing.T) {
	hashCells := func(cells ...string) []byte {
		return hashFeatureInput(&input.Items{Columns: []string{"text"}, Cells: [][]string{cells}}, nil)
	}
	if bytes.Equal(hashCells("ab", "c"), hashCells("a", "bc")) {
		t.Error("different cells have equal hashes")
	}
	hashVector := func(value float32) []byte {
		return hashFeatureInput(&input.Items{}, &vectors.Matrix{Dimensions: 1, Values: []float32{value}})
	}
	if bytes.Equal(hashVector(1), hashVector(2)) {
		t.Error("different vectors have equal hashes")
	}
}
