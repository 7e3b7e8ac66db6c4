package terminal

import (
	"slices"
	"strings"
	"testing"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/services/oracle/labeler/labelertest"
)

func runSession(t *testing.T, run *labelertest.Run, typed string, pairs []answer.Pair, sets []answer.Set) (shown string) {
	var out strings.Builder
	left := make(chan struct{})
	asking := run.AskMixed(Labeler{In: strings.NewReader(typed), Out: &out, Name: "ann", Quit: func() { close(left) }}, pairs, sets)
	<-left
	labelertest.Must(t, asking.Stop())
	return out.String()
}

func TestAnswersUndoAndTheEndOfInput(t *testing.T) {
	run := labelertest.Numbers(t, 10)
	shown := runSession(t, run, "z\ny\n\nwhat\nYES\r\nz\nundo\nn\ny\nunsure\n", labelertest.Chain(6), nil)
	if got, want := run.Answers(), []string{"0-1 no ann", "1-3 yes ann", "2-3 unsure ann"}; !slices.Equal(got, want) {
		t.Errorf("the ledger has %v, want %v, after\n%s", got, want, shown)
	}
	for _, part := range []string{labelertest.Question, "nothing to undo", "unsure, saved", "every answer is saved"} {
		if !strings.Contains(shown, part) {
			t.Errorf("%q is missing from\n%s", part, shown)
		}
	}
}

func TestAnItemKeepsItsPlaceAndCannotControlTheTerminal(t *testing.T) {
	run := labelertest.New(t, "first", "\x1b[2Jsecond\r\nline", "third")
	shown := runSession(t, run, "y\nq\n", []answer.Pair{{A: 0, B: 1}, {A: 2, B: 0}}, nil)
	if !strings.Contains(shown, "= A  first\n  B  third") || strings.ContainsAny(shown, "\x1b\r") || strings.Contains(shown, "hidden") {
		t.Errorf("the screen is %q", shown)
	}
}
