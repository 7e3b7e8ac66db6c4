package web

import (
	"testing"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/services/oracle/labeler/labelertest"
)

func TestASetIsLeasedAloneAndItsAnswerValidated(t *testing.T) {
	run := labelertest.Numbers(t, 10)
	p, _ := openMixed(t, run, Standalone{}, nil, answer.Set{Items: []int32{0, 1, 2}}, answer.Set{Items: []int32{3, 4}})
	leased := p.next("ann")
	if len(leased) != 1 || len(leased[0].Items) != 3 || len(p.next("bob")[0].Items) != 2 {
		t.Fatalf("ann has %+v", leased)
	}
	for _, r := range []request{
		{Name: "ann", Answer: "yes"},
		{Name: "bob", Answer: "accept"},
		{Name: "ann", Answer: "accept", Groups: []group{{Items: []int32{0, 3}}}},
		{Name: "ann", Answer: "accept", Groups: []group{{Items: []int32{0, 1}}}, Unsure: []int32{1}},
	} {
		if r.ID = leased[0].ID; p.call("answer", r).Refused == "" {
			t.Errorf("%+v was accepted", r)
		}
	}
	// The page repeats a request whose reply is lost.
	for range 2 {
		p.answer(request{Name: "ann", ID: leased[0].ID, Answer: "accept", Groups: []group{{Items: []int32{0, 2}, Name: "even"}}})
	}
	run.ExpectGroupings("even[0 2]")
}
