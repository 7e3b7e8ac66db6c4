package oracle_test

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"google.golang.org/grpc/codes"

	"github.com/akin/akin/cluster/answer"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/database"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle"
)

func TestAnAcknowledgedAnswerOutlivesACrashAndIsNotAskedAgain(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *server) {
		s.with(3).ask(&oraclev1.AskStart{}, star(1, 2)...)
		ids := s.lease("ann", 2, 0)
		s.submitted("ann", yes, ids[0])
		s.crash()

		solver := s.ask(&oraclev1.AskStart{}, answer.Pair{A: 1}, answer.Pair{A: 2})
		known := solver.next().GetKnown()
		equal(t, solver.unpack(known), []answer.Answer{{Pair: answer.Pair{A: 1}, Verdict: answer.Yes}})
		equal(t, known.GetNewLabelers(), []string{"ann"})
		equal(t, s.lease("bo", 5, 0), ids[1:])
	})
}

func TestSubmittingIsSafeToRepeatAndAllOrNothing(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(9)
	s.ask(&oraclev1.AskStart{}, star(1, 2)...)
	ids := s.lease("ann", 2, 0)
	_, err := s.submit("ann", yes, ids[0], 20)
	refused(t, err, codes.InvalidArgument, "question 20 is not open")
	_, err = s.submit("ann", yes, ids[0], 1<<40)
	refused(t, err, codes.InvalidArgument, "has no question")
	_, err = s.submit("ann", 0, ids[0])
	refused(t, err, codes.InvalidArgument, "no verdict")
	equal(t, s.answers(), nil)

	equal(t, s.submitted("ann", yes, ids[0], ids[0]), 1)
	equal(t, s.submitted("ann", yes, ids...), 1)
	equal(t, s.answers(), []string{"x0 x1 YES ann", "x0 x2 YES ann"})
}

func TestAVanishedPersonStallsNobodyAndTheirLateAnswerIsKept(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(2)
	solver := s.ask(&oraclev1.AskStart{}, star(1, 1)...)
	ids := s.lease("ann", 1, 20*time.Millisecond)
	equal(t, s.lease("bo", 1, 0), ids)
	s.submitted("bo", no, ids...)
	s.submitted("ann", yes, ids...)
	answers, _ := solver.await(2)
	equal(t, len(answers), 2)
	equal(t, s.ledger().GetSpent().GetQuestions(), 1)
}

func TestAPairIsAskedAsOftenAsRepeatsAllows(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(3)
	solver := s.ask(&oraclev1.AskStart{Repeats: 3}, slices.Repeat(star(1, 1), 2)...)
	first := s.lease("ann", 9, 0)
	s.submitted("ann", yes, first[1])
	solver.ask(slices.Repeat(star(1, 1), 5)...)
	ids := append(first, s.lease("ann", 9, 0)...)
	equal(t, len(slices.Compact(slices.Sorted(slices.Values(ids)))), 3)
	equal(t, s.submitted("ann", no, ids...), 2)
	equal(t, len(s.answers()), 3)
}

func TestAskRefusesBadPairsAndSettings(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(2)
	for _, pair := range []answer.Pair{{A: 1, B: 1}, {A: 0, B: 2}, {A: -1, B: 1}} {
		_, err := s.ask(&oraclev1.AskStart{}, pair).Recv()
		refused(t, err, codes.InvalidArgument, "not those of two items")
	}
	_, err := s.open(&oraclev1.AskStart{Repeats: 101})
	refused(t, err, codes.InvalidArgument, "limits of 1 and 100")
	_, err = s.open(&oraclev1.AskStart{Run: "other"})
	refused(t, err, codes.NotFound, "no run named")
}

func TestCorrectionsReachTheSolverAndLast(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *server) {
		s.with(4).imported(record("x0", "x1", yes, "ann"), record("x1", "x0", yes, "bo"), record("x0", "x2", no, "ann"), record("x0", "x3", no, "cy"))
		solver := s.ask(&oraclev1.AskStart{})
		correct := func(r *oraclev1.Record, only string, withdrawn int64) {
			response, err := s.CorrectAnswer(s.ctx, &oraclev1.CorrectAnswerRequest{Run: run, Answer: r, OnlyLabeler: only})
			must(t, err)
			equal(t, response.GetWithdrawn(), withdrawn)
			equal(t, solver.next().GetRevised(), s.ledger().GetRevision())
		}
		correct(record("x1", "x0", no, ""), "", 2)
		correct(record("x0", "x2", 0, ""), "ann", 1)
		dropped, err := s.DropLabeler(s.ctx, &oraclev1.DropLabelerRequest{Run: run, Labeler: "cy"})
		must(t, err)
		equal(t, dropped.GetWithdrawn(), 1)
		equal(t, len(solver.replay()), 1)

		s.crash()
		s.ask(&oraclev1.AskStart{}, star(1, 3)...)
		equal(t, s.submitted("cy", yes, s.lease("cy", 9, 0)...), 2)
		equal(t, s.answers(), []string{"x1 x0 NO corrected", "x0 x2 YES cy", "x0 x3 YES cy"})
		equal(t, s.ledger().GetAnswers(), 3)
	})
}

func TestImportingAgainAddsOnlyWhatIsNew(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(3)
	votes := []*oraclev1.Record{record("x0", "x1", yes, ""), record("x1", "x0", yes, ""), record("x0", "x2", no, "ann")}
	equal(t, s.imported(votes...), 3)
	_, err := s.DropLabeler(s.ctx, &oraclev1.DropLabelerRequest{Run: run, Labeler: "ann"})
	must(t, err)
	equal(t, s.imported(votes...), 0)
	equal(t, s.imported(append(votes, votes[0])...), 1)
	_, err = s.importAnswers(record("x1", "x2", no, ""), record("x1", "x9", no, ""))
	refused(t, err, codes.InvalidArgument, `"x9"`)
	equal(t, len(s.answers()), 3)
}

func TestOpenQuestionsCanGoToAnOfflineCrowd(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *server) {
		s.with(4).ask(&oraclev1.AskStart{}, star(1, 3)...)
		s.lease("ann", 1, 0)
		open := func() (ids []string) {
			stream, err := s.ListQuestions(s.ctx, &oraclev1.ListQuestionsRequest{Run: run})
			must(t, err)
			must(t, rpc.Each(stream, func(batch *oraclev1.ListQuestionsResponse) error {
				for _, question := range batch.GetQuestions() {
					ids = append(ids, question.GetB().GetId())
				}
				return nil
			}))
			return ids
		}
		equal(t, open(), []string{"x1", "x2", "x3"})
		solver := s.ask(&oraclev1.AskStart{}, star(2, 3)...)
		solver.finish()
		s.crash()
		s.imported(record("x0", "x2", yes, "crowd"))
		equal(t, open(), []string{"x1", "x3"})
	})
}

func TestDeletingRealAnswersNeedsItsFlag(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *server) {
		s.with(2).imported(record("x0", "x1", yes, ""))
		solver := s.ask(&oraclev1.AskStart{})
		_, err := s.DeleteLedger(s.ctx, &oraclev1.DeleteLedgerRequest{Run: run})
		refused(t, err, codes.FailedPrecondition, "1 real answers")
		_, err = s.DeleteLedger(s.ctx, &oraclev1.DeleteLedgerRequest{Run: run, DeleteRealAnswers: true})
		must(t, err)
		_, err = solver.Recv()
		refused(t, err, codes.NotFound, "no run named")
		equal(t, s.with(2).answers(), nil)
	})
}

func TestManyPeopleAtOnce(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *server) {
		const people, each = 20, 10
		solver := s.with(people*each+1).ask(&oraclev1.AskStart{}, star(1, people*each)...)
		var group sync.WaitGroup
		for person := range people {
			group.Go(func() {
				for range each {
					if _, err := s.submit(fmt.Sprint(person), yes, s.lease(fmt.Sprint(person), 1, 0)...); err != nil {
						t.Error(err)
					}
				}
			})
		}
		solver.await(people * each)
		group.Wait()
		s.crash()
		equal(t, len(slices.Compact(slices.Sorted(slices.Values(s.answers())))), people*each)
	})
}

func TestDamageIsReportedAndNeverReadAsAnswers(t *testing.T) {
	for _, damage := range []string{
		"UPDATE oracle_blocks SET data = x'00010001' WHERE series LIKE 'answers/%'",
		"DELETE FROM oracle_blocks WHERE series LIKE 'answers/%' AND position = 0",
	} {
		s := serve(t, t.TempDir(), oracle.Config{}).with(3)
		s.imported(record("x0", "x1", yes, ""))
		s.imported(record("x0", "x2", yes, ""))
		must(t, s.db.Write(s.ctx, func(tx *database.Tx) error { _, err := tx.Exec(damage); return err }))
		s.crash()
		_, err := s.open(&oraclev1.AskStart{})
		refused(t, err, codes.DataLoss, "is damaged")
	}
}

func TestAnAnswerThatCannotBeSavedIsNeitherAcknowledgedNorPassedOn(t *testing.T) {
	s := serve(t, t.TempDir(), oracle.Config{}).with(3)
	pragma := func(setting string) {
		must(t, s.db.Write(s.ctx, func(tx *database.Tx) error { _, err := tx.Exec("PRAGMA " + setting); return err }))
	}
	solver := s.ask(&oraclev1.AskStart{}, star(1, 2)...)
	ids := s.lease("ann", 2, 0)
	s.submitted("ann", yes, ids[0])
	solver.await(1)
	pragma("max_page_count = 1")
	_, err := s.importAnswers(slices.Repeat([]*oraclev1.Record{record("x1", "x2", no, "")}, 9000)...)
	refused(t, err, codes.Internal, "disk is full")
	_, err = solver.Recv()
	refused(t, err, codes.Internal, "disk is full")

	pragma("max_page_count = 1000000")
	equal(t, len(s.ask(&oraclev1.AskStart{}).replay()), 1)
}

func TestAToolCanLabelOverJSON(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(2)
	s.ask(&oraclev1.AskStart{}, star(1, 1)...)
	post := func(method, body string) string {
		response, err := http.Post(s.rpc.URL()+"/akin.oracle.v1.OracleService/"+method, "application/json", strings.NewReader(body))
		must(t, err)
		reply, err := io.ReadAll(response.Body)
		must(t, err)
		must(t, response.Body.Close())
		return string(reply)
	}
	if reply := post("Lease", `{"run": "things", "wait": "60s"}`); !strings.Contains(reply, "text 1") {
		t.Fatal(reply)
	}
	post("Submit", `{"run": "things", "answers": [{"id": 1, "verdict": "VERDICT_YES"}]}`)
	equal(t, s.answers(), []string{"x0 x1 YES client"})
}
