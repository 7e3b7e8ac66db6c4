//go:build slow && linux

package main

import (
	"strconv"

	"github.com/akin/akin/cluster/answer"
	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/wire"
)

// ring pairs each item with those from first to last places after it.
func (r *remoteRun) ring(first, last int) (pairs []answer.Pair) {
	for step := first; step <= last; step++ {
		for item := range r.truth {
			pairs = append(pairs, answer.Pair{A: int32(item), B: int32((item + step) % len(r.truth))})
		}
	}
	return pairs
}

func (r *remoteRun) answersTo(pairs []answer.Pair) *oraclev1.Answers {
	var answers []answer.Answer
	for _, pair := range pairs {
		answers = append(answers, r.answer(pair))
	}
	packed := wire.Pack(answers)
	packed.NewLabelers = []string{"crowd"}
	return packed
}

// reply answers a question whose items' ids are their indices.
func (r *remoteRun) reply(questions []*labelerv1.Question) (answers []*labelerv1.Answer) {
	for _, q := range questions {
		a, _ := strconv.Atoi(q.GetA().GetId())
		b, _ := strconv.Atoi(q.GetB().GetId())
		verdict := r.answer(answer.Pair{A: int32(a), B: int32(b)}).Verdict
		answers = append(answers, &labelerv1.Answer{Id: q.GetId(), Verdict: wire.Verdict(verdict)})
	}
	return answers
}

// timeOracle uses a ledger of ten answers an item.
func (s *stopwatch) timeOracle() {
	o, run := s.oracle, s.name
	s.once("oracle PutItems", func() error { return s.putItems(s.ctx, false) })
	imported := &oraclev1.ImportAnswersRequest{Run: run, Packed: s.answersTo(s.ring(1, 10))}
	s.once("oracle ImportAnswers", func() error {
		stream, err := o.ImportAnswers(s.ctx)
		s.must(err)
		s.must(stream.Send(imported))
		_, err = stream.CloseAndRecv()
		return err
	})
	s.thrice("oracle ListItems", drained(s, o.ListItems, &oraclev1.ListItemsRequest{Run: run}))
	s.thrice("oracle ListAnswers", drained(s, o.ListAnswers, &oraclev1.ListAnswersRequest{Run: run}))
	s.thrice("oracle GetLedger", unary(s, o.GetLedger, &oraclev1.GetLedgerRequest{Run: run}))
	s.thrice("oracle ListLedgers", unary(s, o.ListLedgers, &oraclev1.ListLedgersRequest{}))
	s.thrice("oracle ListLabelers", unary(s, o.ListLabelers, &oraclev1.ListLabelersRequest{}))

	vectors := &oraclev1.Vectors{Dimensions: 32, Values: make([]float32, 32*len(s.truth))}
	for item := range s.truth {
		vectors.Indices = append(vectors.Indices, int32(item))
	}
	s.thrice("oracle PutVectors", unary(s, o.PutVectors, &oraclev1.PutVectorsRequest{Run: run, Source: run, Vectors: vectors, Replace: true}))
	s.thrice("oracle ListVectors", drained(s, o.ListVectors, &oraclev1.ListVectorsRequest{Run: run, Source: run}))

	s.timeQueue()
	for item := range 3 {
		correction := &oraclev1.Record{A: strconv.Itoa(item), B: strconv.Itoa(item + 1), Verdict: labelerv1.Verdict_VERDICT_UNSURE}
		s.once("oracle CorrectAnswer", unary(s, o.CorrectAnswer, &oraclev1.CorrectAnswerRequest{Run: run, Answer: correction}))
	}
	s.once("oracle DropLabeler", unary(s, o.DropLabeler, &oraclev1.DropLabelerRequest{Run: run, Labeler: "crowd"}))
	s.once("oracle DeleteLedger", unary(s, o.DeleteLedger, &oraclev1.DeleteLedgerRequest{Run: run, DeleteRealAnswers: true}))

	simulation := &oraclev1.Simulation{}
	for _, row := range s.truth {
		simulation.Memberships, simulation.Clusters = append(simulation.Memberships, int32(len(row))), append(simulation.Clusters, row...)
	}
	s.must(s.putItems(s.ctx, true))
	s.thrice("oracle Simulate", unary(s, o.Simulate, &oraclev1.SimulateRequest{Run: run, Simulation: simulation}))
	s.must(unary(s, o.DeleteLedger, &oraclev1.DeleteLedgerRequest{Run: run})())
}

// timeQueue opens a question an item, takes a few of them one by one, and answers the rest on a stream.
func (s *stopwatch) timeQueue() {
	const person, byHand = "person", 3
	o, run := s.oracle, s.name
	ask, err := o.Ask(s.ctx)
	s.must(err)
	s.once("oracle Ask", func() error {
		s.must(ask.Send(&oraclev1.AskRequest{Start: &oraclev1.AskStart{Run: run}, Replay: true, Pairs: wire.PackPairs(s.ring(11, 11))}))
		return until(ask, func(response *oraclev1.AskResponse) bool { return response.GetReplayEnd() != nil })
	})
	for range byHand {
		var questions *oraclev1.PackedQuestions
		lease := func() (err error) {
			questions, err = s.lease(s.ctx, person, 1)
			return err
		}
		s.once("oracle Lease", lease)
		s.once("oracle Release", unary(s, o.Release, &oraclev1.ReleaseRequest{Run: run, Labeler: person, Ids: questions.GetIds()}))
		s.must(lease())
		s.once("oracle Submit", func() error {
			_, err := s.submit(s.ctx, person, questions)
			return err
		})
	}
	s.thrice("oracle ListQuestions", drained(s, o.ListQuestions, &oraclev1.ListQuestionsRequest{Run: run}))

	label, err := o.Label(s.ctx)
	s.must(err)
	var session string
	s.once("oracle Label", func() error {
		s.must(label.Send(&oraclev1.LabelRequest{Start: &oraclev1.LabelStart{Run: run, Labeler: &oraclev1.LabelerTraits{Name: "program", InFlight: 4096}}}))
		return until(label, func(response *oraclev1.LabelResponse) bool {
			session += response.GetSession()
			if len(response.GetQuestions()) > 0 {
				s.must(label.Send(&oraclev1.LabelRequest{Answers: s.reply(response.GetQuestions())}))
			}
			return response.GetSaved() == int64(len(s.truth)-byHand)
		})
	})
	for range 3 {
		var permit *oraclev1.ReserveResponse
		s.once("oracle Reserve", func() (err error) {
			permit, err = o.Reserve(s.ctx, &oraclev1.ReserveRequest{Run: run, Session: session, Cost: 1})
			return err
		})
		s.once("oracle Settle", unary(s, o.Settle, &oraclev1.SettleRequest{Run: run, Reservation: permit.GetReservation(), Cost: 0.5}))
	}
	s.thrice("oracle PutCaps", unary(s, o.PutCaps, &oraclev1.PutCapsRequest{Run: run}))
	s.thrice("oracle ReportFailure", unary(s, o.ReportFailure, &oraclev1.ReportFailureRequest{Kind: "timeout"}))
	s.must(finish(ask))
	s.must(finish(label))
}
