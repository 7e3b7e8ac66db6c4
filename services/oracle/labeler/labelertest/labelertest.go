// Package labelertest puts a labeler to work on a real oracle, with the test in the solver's place.
package labelertest

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle"
	"github.com/akin/akin/services/oracle/labeler"
)

// Question is the run's question.
const Question = "Are both numbers odd, or both even?"

const name = "run"

// Run is a stored run. Item i has the id "item-i", its text in the shown column "text", and a column that is not shown.
type Run struct {
	t      *testing.T
	oracle oraclev1.OracleServiceClient
	// Start is sent with each Ask. Set its caps and window beforehand.
	Start *oraclev1.AskStart
}

// Numbers makes a run whose texts are the numbers below n.
func Numbers(t *testing.T, n int) *Run {
	texts := make([]string, n)
	for i := range texts {
		texts[i] = strconv.Itoa(i)
	}
	return New(t, texts...)
}

// Together answers Question for two texts of Numbers.
func Together(a, b string) bool { return a[len(a)-1]%2 == b[len(b)-1]%2 }

// Chain makes n pairs among the first n+2 items, half of which belong together.
func Chain(n int) (pairs []answer.Pair) {
	for i := range int32(n) {
		pairs = append(pairs, answer.Pair{A: i, B: i + 1 + i%2})
	}
	return pairs
}

// New makes a run of items with these texts.
func New(t *testing.T, texts ...string) *Run {
	t.Helper()
	db, err := database.OpenMemory(t.Context())
	Must(t, err)
	t.Cleanup(func() { _ = db.Close() })
	service, err := oracle.New(t.Context(), oracle.Config{DB: db})
	Must(t, err)
	t.Cleanup(service.Close)
	server, err := rpc.NewServer(rpc.Config{})
	Must(t, err)
	Must(t, service.Register(server))
	t.Cleanup(server.Start())

	r := &Run{t: t, oracle: oraclev1.NewOracleServiceClient(server.Conn()), Start: &oraclev1.AskStart{Run: name}}
	request := &oraclev1.PutItemsRequest{
		Header: &oraclev1.ItemsHeader{Run: name, Question: Question, Columns: []string{"text", "private"}, Show: []string{"text"}},
	}
	for i, text := range texts {
		request.Items = append(request.Items, &oraclev1.Item{Id: fmt.Sprint("item-", i), Values: []string{text, "hidden"}})
	}
	upload, err := r.oracle.PutItems(t.Context())
	Must(t, err)
	Must(t, upload.Send(request))
	_, err = upload.CloseAndRecv()
	Must(t, err)
	return r
}

// Must ends the test at an error.
func Must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Asking is a labeler at work.
type Asking struct {
	stream oraclev1.OracleService_AskClient
	// settled is closed once every pair has an answer, or a cap is reached.
	settled chan struct{}
	served  chan struct{}
	drained chan struct{}
	failure error
}

// Ask attaches a labeler and asks it about some pairs.
func (r *Run) Ask(l labeler.Labeler, pairs ...answer.Pair) *Asking {
	r.t.Helper()
	return r.AskMixed(l, pairs, nil)
}

// AskSets attaches a labeler and asks it about some sets.
func (r *Run) AskSets(l labeler.Labeler, sets ...answer.Set) *Asking {
	r.t.Helper()
	return r.AskMixed(l, nil, sets)
}

// AskMixed attaches a labeler and asks it, in its own role, about the sets and then the pairs.
func (r *Run) AskMixed(l labeler.Labeler, pairs []answer.Pair, sets []answer.Set) *Asking {
	r.t.Helper()
	request := &oraclev1.AskRequest{Start: r.Start, Pairs: wire.PackPairs(pairs)}
	if l.Traits().IsReviewer {
		request.Pairs, request.ReviewPairs = nil, request.GetPairs()
	}
	for _, set := range sets {
		request.Sets = append(request.Sets, wire.PackSet(set, l.Traits().IsReviewer))
	}
	ctx := r.t.Context()
	session, err := labeler.Attach(ctx, r.oracle, name, l)
	Must(r.t, err)
	a := &Asking{settled: make(chan struct{}), served: make(chan struct{}), drained: make(chan struct{})}
	go func() {
		defer close(a.served)
		a.failure = session.Serve(ctx)
	}()
	a.stream, err = r.oracle.Ask(ctx)
	Must(r.t, err)
	Must(r.t, a.stream.Send(request))
	go func() {
		defer close(a.drained)
		settle, open := func() { close(a.settled) }, len(pairs)+len(sets)
		_ = rpc.Each(a.stream, func(event *oraclev1.AskResponse) error {
			open -= len(event.GetAnswers().GetA()) + len(event.GetKnown().GetA())
			open -= len(event.GetAnswers().GetSets()) + len(event.GetKnown().GetSets())
			if open <= 0 || event.GetCapReached() != nil {
				settle()
				settle = func() {}
			}
			return nil
		})
	}()
	return a
}

// Finish waits until all is answered, a cap is reached or the labeler has left, and then stops.
func (a *Asking) Finish() error {
	select {
	case <-a.settled:
	case <-a.served:
	}
	return a.Stop()
}

// Stop stops asking, and returns the labeler's failure, if any.
func (a *Asking) Stop() error {
	_ = a.stream.CloseSend()
	<-a.served
	<-a.drained
	return a.failure
}

// Answers returns the standing answers, each as "A-B verdict labeler" with A below B, oldest first.
func (r *Run) Answers() (answers []string) {
	r.t.Helper()
	r.each(func(a, b, verdict, who string) {
		answers = append(answers, fmt.Sprintf("%s-%s %s %s", a, b, verdict, who))
	})
	return answers
}

// SetAnswers returns the standing answers to sets, oldest first. GetLedger has the names of their labelers.
func (r *Run) SetAnswers() (answers []answer.SetAnswer) {
	r.t.Helper()
	stream, err := r.oracle.ListAnswers(r.t.Context(), &oraclev1.ListAnswersRequest{Run: name, Packed: true})
	Must(r.t, err)
	Must(r.t, rpc.Each(stream, func(batch *oraclev1.ListAnswersResponse) error {
		answers = append(answers, wire.UnpackSetAnswers(batch.GetPacked())...)
		return nil
	}))
	return answers
}

// ExpectRight fails the test unless a run of Numbers has this many answers, all of them right.
func (r *Run) ExpectRight(count int) {
	r.t.Helper()
	r.each(func(a, b, verdict, _ string) {
		if want := map[bool]string{true: "yes", false: "no"}[Together(a, b)]; verdict != want {
			r.t.Errorf("the answer on %s and %s is %s, want %s", a, b, verdict, want)
		}
	})
	if got := len(r.Answers()); got != count {
		r.t.Errorf("the ledger has %d answers, want %d", got, count)
	}
}

func (r *Run) each(visit func(a, b, verdict, who string)) {
	stream, err := r.oracle.ListAnswers(r.t.Context(), &oraclev1.ListAnswersRequest{Run: name})
	Must(r.t, err)
	Must(r.t, rpc.Each(stream, func(batch *oraclev1.ListAnswersResponse) error {
		for _, record := range batch.GetRecords() {
			a, b := strings.TrimPrefix(record.GetA(), "item-"), strings.TrimPrefix(record.GetB(), "item-")
			if cmp.Or(len(a)-len(b), strings.Compare(a, b)) > 0 {
				a, b = b, a
			}
			visit(a, b, strings.ToLower(strings.TrimPrefix(record.GetVerdict().String(), "VERDICT_")), record.GetLabeler())
		}
		return nil
	}))
}

// GetLedger returns the run's ledger as it stands.
func (r *Run) GetLedger() *oraclev1.Ledger {
	response, err := r.oracle.GetLedger(r.t.Context(), &oraclev1.GetLedgerRequest{Run: name})
	Must(r.t, err)
	return response.GetLedger()
}

// Spent is what the run has spent.
func (r *Run) Spent() *oraclev1.Spending { return r.GetLedger().GetSpent() }

// ExpectError fails the test unless err says all of these things.
func ExpectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Fatalf("got the error %v, want one with %q", err, part)
		}
	}
}
