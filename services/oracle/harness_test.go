package oracle_test

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"go.uber.org/goleak"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/testing/protocmp"
	"google.golang.org/protobuf/types/known/durationpb"

	"github.com/akin/akin/cluster/answer"
	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/internal/wire"
	"github.com/akin/akin/services/oracle"
	"github.com/akin/akin/services/oracle/labeler"
)

func TestMain(m *testing.M) {
	actAsProgram()
	goleak.VerifyTestMain(m)
}

const (
	run = "things"
	yes = labelerv1.Verdict_VERDICT_YES
	no  = labelerv1.Verdict_VERDICT_NO
)

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T any](t testing.TB, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, protocmp.Transform()); diff != "" {
		t.Fatalf("-want +got:\n%s", diff)
	}
}

func refused(t testing.TB, err error, code codes.Code, phrase string) {
	t.Helper()
	if err == nil || status.Code(err) != code || !strings.Contains(err.Error(), phrase) || strings.Contains(err.Error(), "\n") {
		t.Fatalf("got %v (%v), want %v and one line with %q", err, status.Code(err), code, phrase)
	}
}

// server is an oracle on a loopback port, and a client of it.
type server struct {
	oraclev1.OracleServiceClient
	t        testing.TB
	ctx      context.Context
	location string
	config   oracle.Config
	rpc      *rpc.Server
	db       *database.DB
	stop     func()
}

// serve starts an oracle on a store, or in memory if location is empty.
func serve(t testing.TB, location string, config oracle.Config) *server {
	s := &server{t: t, ctx: t.Context(), location: location, config: config}
	s.start("127.0.0.1:0")
	conn, err := rpc.Dial(s.rpc.Addr(), rpc.DialConfig{})
	must(t, err)
	t.Cleanup(func() { must(t, conn.Close()); s.stop() })
	s.OracleServiceClient = oraclev1.NewOracleServiceClient(conn)
	return s
}

func (s *server) start(address string) {
	var err error
	if s.location != "" {
		s.db, err = database.Open(s.ctx, s.location)
		must(s.t, err)
	}
	s.rpc, err = rpc.NewServer(rpc.Config{Listen: address, HTTP: "127.0.0.1:0"})
	must(s.t, err)
	s.config.DB, s.config.Advertise = s.db, s.rpc.Addr()
	service, err := oracle.New(s.ctx, s.config)
	must(s.t, err)
	must(s.t, service.Register(s.rpc))
	stop, db := s.rpc.Start(), s.db
	s.stop = sync.OnceFunc(func() {
		stop()
		service.Close()
		if db != nil {
			_ = db.Close()
		}
	})
}

// crash restarts the oracle, and lets it write nothing more on its way down.
func (s *server) crash() {
	_ = s.db.Close()
	s.stop()
	s.start(s.rpc.Addr())
	must(s.t, rpc.Retry(s.ctx, func() error {
		_, err := s.ListLedgers(s.ctx, &oraclev1.ListLedgersRequest{})
		return err
	}))
}

func (s *server) put(header *oraclev1.ItemsHeader, items ...*oraclev1.Item) (*oraclev1.PutItemsResponse, error) {
	stream, err := s.PutItems(s.ctx)
	must(s.t, err)
	_ = stream.Send(&oraclev1.PutItemsRequest{Header: header})
	for len(items) > 0 {
		n := min(len(items), 10_000)
		_ = stream.Send(&oraclev1.PutItemsRequest{Items: items[:n]})
		items = items[n:]
	}
	return stream.CloseAndRecv()
}

func header() *oraclev1.ItemsHeader {
	return &oraclev1.ItemsHeader{Run: run, Columns: []string{"text"}}
}

func item(id string, values ...string) *oraclev1.Item { return &oraclev1.Item{Id: id, Values: values} }

// numbered makes the items x0, x1 and so on.
func numbered(n int) []*oraclev1.Item {
	items := make([]*oraclev1.Item, n)
	for i := range items {
		items[i] = item(fmt.Sprint("x", i), fmt.Sprint("text ", i))
	}
	return items
}

func (s *server) with(items int) *server {
	_, err := s.put(header(), numbered(items)...)
	must(s.t, err)
	return s
}

func (s *server) ledger() *oraclev1.Ledger {
	response, err := s.GetLedger(s.ctx, &oraclev1.GetLedgerRequest{Run: run})
	must(s.t, err)
	return response.GetLedger()
}

// answers lists the standing answers, as "x0 x1 YES ann".
func (s *server) answers() (lines []string) {
	s.t.Helper()
	stream, err := s.ListAnswers(s.ctx, &oraclev1.ListAnswersRequest{Run: run})
	must(s.t, err)
	must(s.t, rpc.Each(stream, func(batch *oraclev1.ListAnswersResponse) error {
		for _, r := range batch.GetRecords() {
			lines = append(lines, fmt.Sprint(r.GetA(), " ", r.GetB(), " ", strings.TrimPrefix(r.GetVerdict().String(), "VERDICT_"), " ", r.GetLabeler()))
		}
		return nil
	}))
	return lines
}

func record(a, b string, verdict labelerv1.Verdict, who string) *oraclev1.Record {
	return &oraclev1.Record{A: a, B: b, Verdict: verdict, Labeler: who}
}

func (s *server) importAnswers(records ...*oraclev1.Record) (*oraclev1.ImportAnswersResponse, error) {
	stream, err := s.ImportAnswers(s.ctx)
	must(s.t, err)
	_ = stream.Send(&oraclev1.ImportAnswersRequest{Run: run, Records: records})
	return stream.CloseAndRecv()
}

func (s *server) imported(records ...*oraclev1.Record) int64 {
	s.t.Helper()
	response, err := s.importAnswers(records...)
	must(s.t, err)
	return response.GetAdded()
}

// lease waits for questions, and returns their ids.
func (s *server) lease(who string, limit int32, ttl time.Duration) (ids []uint64) {
	s.t.Helper()
	response, err := s.Lease(s.ctx, &oraclev1.LeaseRequest{
		Run: run, Labeler: who, Limit: limit, Ttl: durationpb.New(ttl), Wait: durationpb.New(time.Minute),
	})
	must(s.t, err)
	for _, question := range response.GetQuestions() {
		ids = append(ids, question.GetId())
	}
	return ids
}

func (s *server) submit(who string, verdict labelerv1.Verdict, ids ...uint64) (int32, error) {
	request := &oraclev1.SubmitRequest{Run: run, Labeler: who}
	for _, id := range ids {
		request.Answers = append(request.Answers, &labelerv1.Answer{Id: id, Verdict: verdict})
	}
	response, err := s.Submit(s.ctx, request)
	return response.GetAdded(), err
}

func (s *server) submitted(who string, verdict labelerv1.Verdict, ids ...uint64) int32 {
	s.t.Helper()
	added, err := s.submit(who, verdict, ids...)
	must(s.t, err)
	return added
}

// attach runs a labeler, and returns a function that waits for its end.
func (s *server) attach(l labeler.Labeler) func() error {
	s.t.Helper()
	session, err := labeler.Attach(s.ctx, s, run, l)
	must(s.t, err)
	done := make(chan error, 1)
	go func() { done <- session.Serve(s.ctx) }()
	return func() error { return <-done }
}

// script is a labeler made of a function.
type script struct {
	traits labeler.Traits
	label  func(context.Context, labeler.Queue) error
}

func (s script) Traits() labeler.Traits                           { return s.traits }
func (s script) Label(ctx context.Context, q labeler.Queue) error { return s.label(ctx, q) }

// solver is an Ask stream.
type solver struct {
	oraclev1.OracleService_AskClient
	t      testing.TB
	hangUp context.CancelFunc
}

func (s *server) open(start *oraclev1.AskStart) (*solver, error) {
	ctx, cancel := context.WithCancel(s.ctx)
	s.t.Cleanup(cancel)
	stream, err := s.Ask(ctx)
	if err != nil {
		return nil, err
	}
	if start.GetRun() == "" {
		start.Run = run
	}
	_ = stream.Send(&oraclev1.AskRequest{Start: start})
	_, err = stream.Recv()
	return &solver{stream, s.t, cancel}, err
}

func (s *server) ask(start *oraclev1.AskStart, pairs ...answer.Pair) *solver {
	s.t.Helper()
	solver, err := s.open(start)
	must(s.t, err)
	solver.ask(pairs...)
	return solver
}

func (s *solver) ask(pairs ...answer.Pair) {
	_ = s.Send(&oraclev1.AskRequest{Pairs: wire.PackPairs(pairs)})
}

func (s *solver) next() *oraclev1.AskResponse {
	s.t.Helper()
	event, err := s.Recv()
	must(s.t, err)
	return event
}

func (s *solver) unpack(packed *oraclev1.Answers) []answer.Answer {
	answers, err := wire.Unpack(packed)
	must(s.t, err)
	return answers
}

// await reads new answers until it has n, or a cap is reached.
func (s *solver) await(n int) (answers []answer.Answer, reached *oraclev1.CapReached) {
	s.t.Helper()
	for len(answers) < n && reached == nil {
		event := s.next()
		answers, reached = append(answers, s.unpack(event.GetAnswers())...), event.GetCapReached()
	}
	return answers, reached
}

func (s *solver) replay() (answers []answer.Answer) {
	s.t.Helper()
	must(s.t, s.Send(&oraclev1.AskRequest{Replay: true}))
	for event := s.next(); event.GetReplayEnd() == nil; event = s.next() {
		answers = append(answers, s.unpack(event.GetReplayed())...)
	}
	return answers
}

func (s *solver) finish() {
	s.t.Helper()
	must(s.t, s.CloseSend())
	must(s.t, rpc.Each(s, func(*oraclev1.AskResponse) error { return nil }))
}

// star pairs item 0 with the items from..to.
func star(from, to int32) (pairs []answer.Pair) {
	for b := from; b <= to; b++ {
		pairs = append(pairs, answer.Pair{B: b})
	}
	return pairs
}
