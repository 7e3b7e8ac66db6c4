package oracle_test

import (
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/akin/akin/cluster/answer"
	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/labelers/registry"
)

// fromFile makes a labeler of a kind that reads a file.
func fromFile(t *testing.T, kind, content, query string) labeler.Labeler {
	path := filepath.Join(t.TempDir(), "file.csv")
	must(t, os.WriteFile(path, []byte(content), 0o600))
	l, err := registry.Parse(kind+":"+path+query, registry.Options{})
	must(t, err)
	return l
}

// answerWith has a labeler answer a run's pairs.
func (s *server) answerWith(l labeler.Labeler, start *oraclev1.AskStart, pairs ...answer.Pair) []answer.Answer {
	s.t.Helper()
	wait := s.attach(l)
	solver := s.ask(start, pairs...)
	answers, _ := solver.await(len(pairs))
	solver.finish()
	must(s.t, wait())
	return answers
}

const clusters = "id,cluster\nx0,a\nx0,b\nx1,a\nx1,b\nx2,b\nx3,\nx4,c\nx5,c\nx6,c\nx7,c\n"

func TestTruthCounts(t *testing.T) {
	var shared []uint16
	s := serve(t, "", oracle.Config{}).with(4)
	for _, a := range s.answerWith(fromFile(t, "truth", clusters, "?counts"), &oraclev1.AskStart{}, star(1, 3)...) {
		shared = append(shared, a.Shared)
	}
	equal(t, shared, []uint16{2, 1, 0})
}

func TestASimulatedAnswerDependsOnTheSeedAndTheIdsAlone(t *testing.T) {
	noisy := fromFile(t, "truth", clusters, "?flip=0.4")
	answers := func(seed uint64, reversed bool) []string {
		s, items := serve(t, "", oracle.Config{}), numbered(8)
		var pairs []answer.Pair
		for b := range int32(8) {
			for a := range b {
				if pairs = append(pairs, answer.Pair{A: a, B: b}); reversed {
					pairs[len(pairs)-1] = answer.Pair{A: 7 - a, B: 7 - b}
				}
			}
		}
		if reversed {
			slices.Reverse(items)
		}
		_, err := s.put(header(), items...)
		must(t, err)
		s.answerWith(noisy, &oraclev1.AskStart{Seed: seed}, pairs...)
		return s.answers()
	}
	equal(t, answers(1, true), answers(1, false))
	equal(t, slices.Equal(answers(1, false), answers(2, false)), false)
}

func TestSimulatedAndRealAnswersNeverMix(t *testing.T) {
	truth, s := fromFile(t, "truth", clusters, ""), serve(t, "", oracle.Config{}).with(3)
	s.answerWith(truth, &oraclev1.AskStart{}, star(1, 1)...)
	_, err := labeler.Attach(s.ctx, s, run, agreeable(nil))
	refused(t, err, codes.FailedPrecondition, "holds simulated answers")
	_, err = s.importAnswers(record("x0", "x2", yes, ""))
	refused(t, err, codes.FailedPrecondition, "holds simulated answers")
	_, err = s.DeleteLedger(s.ctx, &oraclev1.DeleteLedgerRequest{Run: run})
	must(t, err)

	s.with(3).imported(record("x0", "x2", yes, ""))
	_, err = labeler.Attach(s.ctx, s, run, truth)
	refused(t, err, codes.FailedPrecondition, "holds real answers")
}

func TestReplayGivesEachRecordedVoteOnce(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(3)
	recorded := fromFile(t, "replay", "a,b,answer,labeler\nx1,x0,yes,ann\nx0,x9,no,ann\nx0,x1,no,\n", "")
	s.answerWith(recorded, &oraclev1.AskStart{Repeats: 3}, append(slices.Repeat(star(1, 1), 3), star(2, 2)...)...)
	equal(t, s.answers(), []string{"x0 x1 YES ann", "x0 x1 NO replay", "x0 x1 UNSURE unrecorded", "x0 x2 UNSURE unrecorded"})
}

// answerSetsWith has a labeler answer a run's sets.
func (s *server) answerSetsWith(l labeler.Labeler, sets ...*oraclev1.IndexSet) {
	s.t.Helper()
	wait := s.attach(l)
	solver := s.ask(&oraclev1.AskStart{}).askSets(sets...)
	solver.awaitSets(len(sets))
	solver.finish()
	must(s.t, wait())
}

func TestReplayGivesTheAnswerToASetWithTheSameItems(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(4)
	recorded := fromFile(t, "replay", "question,id,group,labeler\n1,x3,a,ann\n1,x9,,ann\n1,x0,,ann\n1,x1,a,ann\n", "")
	s.answerSetsWith(recorded, newSet(0, 1, 3), newSet(0, 1, 2))
	equal(t, s.listSetAnswers(), []string{"ann: [x0 x1 x3] [x3 x1]", "unrecorded: [x0 x1 x2]"})
}

func TestTruthGroupsASetUnderTheFilesNames(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(8)
	s.answerSetsWith(fromFile(t, "truth", clusters, "?true-names"), &oraclev1.IndexSet{Items: []int32{0, 2, 3, 4}, Names: []string{"c"}})
	equal(t, s.listSetAnswers(), []string{"truth: [x0 x2 x3 x4] c[x4] b[x0 x2]"})
}

func TestAClientCanOnlyPickALabelerThatTheOperatorNamed(t *testing.T) {
	s := serve(t, "", oracle.Config{Labelers: map[string]labeler.Labeler{"house": agreeable(new(atomic.Int64))}}).with(3)
	_, err := s.open(&oraclev1.AskStart{Labeler: "exec:" + os.Args[0]})
	refused(t, err, codes.InvalidArgument, `choose from ["house"]`)
	solver := s.ask(&oraclev1.AskStart{Labeler: "house"}, star(1, 2)...)
	solver.await(2)
	solver.finish()
	equal(t, s.answers(), []string{"x0 x1 YES agreeable", "x0 x2 YES agreeable"})
}

func TestATrialLivesInMemoryWithItsTruth(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *server) {
		h := header()
		h.InMemory = true
		_, err := s.put(h, numbered(3)...)
		must(t, err)
		simulation := &oraclev1.Simulation{Memberships: []int32{2, 1, 0}, Clusters: []int32{5, 3}}
		_, err = s.Simulate(s.ctx, &oraclev1.SimulateRequest{Run: run, Simulation: simulation})
		refused(t, err, codes.InvalidArgument, "do not add up")
		simulation.Clusters = []int32{5, 3, 3}
		_, err = s.Simulate(s.ctx, &oraclev1.SimulateRequest{Run: run, Simulation: simulation})
		must(t, err)
		s.ask(&oraclev1.AskStart{}, star(1, 2)...).await(2)
		equal(t, s.answers(), []string{"x0 x1 YES truth", "x0 x2 NO truth"})
		s.crash()
		_, err = s.GetLedger(s.ctx, &oraclev1.GetLedgerRequest{Run: run})
		refused(t, err, codes.NotFound, "no run named")
	})
}

func TestAnUndoneAnswerIsReplaced(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(3)
	wait := s.attach(script{labeler.Traits{Name: "web", Human: true}, func(ctx context.Context, queue labeler.Queue) error {
		questions, err := queue.Lease(ctx, labeler.Lease{Holder: "ann", Limit: 1})
		must(t, err)
		mistake := labeler.Answer{ID: questions[0].ID, Verdict: answer.Yes, Labeler: "ann"}
		must(t, queue.Submit(ctx, mistake))
		for range 2 {
			must(t, queue.Withdraw(ctx, "ann", mistake.ID))
		}
		mistake.Verdict = answer.No
		must(t, queue.Correct(ctx, mistake))
		return queue.Correct(ctx, mistake)
	}})
	s.ask(&oraclev1.AskStart{}, star(1, 1)...)
	must(t, wait())
	equal(t, s.answers(), []string{"x0 x1 NO ann"})
}

func TestALabelerCarriesOnThroughACrashAndIsNotAskedTwice(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *server) {
		leased := make(chan struct{})
		wait := s.with(4).attach(script{labeler.Traits{Name: "slow"}, func(ctx context.Context, queue labeler.Queue) error {
			before, err := queue.Lease(ctx, labeler.Lease{Limit: 2})
			must(t, err)
			close(leased)
			after, err := queue.Lease(ctx, labeler.Lease{Limit: 9})
			must(t, err)
			equal(t, len(after), 1)
			for _, q := range append(before, after...) {
				must(t, queue.Submit(ctx, labeler.Answer{ID: q.ID, Verdict: answer.No}))
			}
			return nil
		}})
		s.ask(&oraclev1.AskStart{}, star(1, 2)...)
		<-leased
		s.crash()
		s.ask(&oraclev1.AskStart{}, star(1, 3)...).await(3)
		must(t, wait())
	})
}

func TestAClientAnswersOnOneStream(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(21)
	label := func() oraclev1.OracleService_LabelClient {
		stream, err := s.Label(s.ctx)
		must(t, err)
		must(t, stream.Send(&oraclev1.LabelRequest{Start: &oraclev1.LabelStart{Run: run, Labeler: &oraclev1.LabelerTraits{Name: "me", InFlight: 3}}}))
		return stream
	}
	solver, quitter := s.ask(&oraclev1.AskStart{}, star(1, 20)...), label()
	err := rpc.Each(quitter, func(message *oraclev1.LabelResponse) error {
		if len(message.GetQuestions()) > 0 {
			must(t, quitter.Send(&oraclev1.LabelRequest{Answers: []*labelerv1.Answer{{Id: 3, Verdict: yes}}}))
		}
		return nil
	})
	refused(t, err, codes.InvalidArgument, "question 3 is not open")

	go func() {
		solver.await(20)
		_ = solver.CloseSend()
	}()
	stream, sent, saved := label(), int64(0), int64(0)
	must(t, rpc.Each(stream, func(message *oraclev1.LabelResponse) error {
		saved = message.GetSaved()
		for _, q := range message.GetQuestions() {
			if sent++; sent > saved+3 {
				return io.ErrShortBuffer
			}
			must(t, stream.Send(&oraclev1.LabelRequest{Answers: []*labelerv1.Answer{{Id: q.GetId(), Verdict: no}}}))
		}
		return nil
	}))
	equal(t, saved, 20)
}
