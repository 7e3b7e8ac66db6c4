package oracle_test

import (
	"context"
	"fmt"
	"io"
	"testing"

	"google.golang.org/grpc/codes"

	"github.com/akin/akin/cluster/answer"
	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle"
	"github.com/akin/akin/services/oracle/labeler"
)

// newNamedSet has the items x2, x0 and x1, and lists "Refunds" with the example x3.
func newNamedSet() *oraclev1.IndexSet {
	return &oraclev1.IndexSet{
		Items: []int32{2, 0, 1}, Names: []string{"Refunds"},
		Examples: []*oraclev1.IndexGroup{{Items: []int32{3}}}, Suggestion: []*oraclev1.IndexGroup{{Items: []int32{0}, Name: "Refunds"}},
	}
}

func TestASetAndItsAnswerSurviveCrashes(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *server) {
		s.with(5).ask(&oraclev1.AskStart{}).askSets(newSet(3, 4), newNamedSet())
		ids := s.lease("ann", 2, 0)
		s.crash()
		must(t, s.submitGroups("ann", ids[1], newGroup("refunds ", "x0"), newGroup("fees", "x0", "x1")))
		s.crash()

		solver := s.ask(&oraclev1.AskStart{})
		expected := []*oraclev1.SetAnswer{{Set: newNamedSet(), QuestionId: ids[1], Grouping: &oraclev1.Grouping{
			Groups: []*oraclev1.IndexGroup{{Items: []int32{0}, Name: "Refunds"}, {Items: []int32{0, 1}, Name: "fees"}},
		}}}
		replayed, _ := solver.replaySets()
		equal(t, replayed, expected)

		// A reordered set is a repeat, and an unanswered one keeps its id.
		solver.askSets(&oraclev1.IndexSet{Items: []int32{0, 1, 2}, Names: []string{"Refunds"}}, newSet(3, 4), newSet(4, 3))
		equal(t, solver.next().GetKnown().GetSets(), expected)
		equal(t, s.lease("ann", 9, 0), ids[:1])
		must(t, s.submitGroups("ann", ids[0], newGroup("FEES", "x3", "x4")))
		must(t, s.submitGroups("ann", ids[0]))
		equal(t, s.listSetAnswers(), []string{"ann: [x2 x0 x1] Refunds[x0] fees[x0 x1]", "ann: [x3 x4] fees[x3 x4]"})
		equal(t, []int64{s.ledger().GetAnswers(), s.ledger().GetSetAnswers()}, []int64{2, 2})
	})
}

func TestALateAnswerClosesAWaitingRepeatOfItsSet(t *testing.T) {
	s := serve(t, t.TempDir(), oracle.Config{}).with(5)
	s.ask(&oraclev1.AskStart{}).askSets(newSet(0, 1))
	lateID := s.lease("ann", 1, 0)[0]
	s.crash()
	s.ask(&oraclev1.AskStart{}).askSets(newSet(2, 3), newSet(1, 0), newSet(3, 4))
	s.lease("bo", 1, 0)
	must(t, s.submitGroups("ann", lateID))
	equal(t, len(s.lease("bo", 9, 0)), 1)
}

func TestASetIsOneQuestionOfTheBudget(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(9)
	solver := s.ask(budget(2)).askSets(newNamedSet(), newSet(4, 5, 6, 7), newSet(7, 8))
	ids := s.lease("ann", 9, 0)
	equal(t, s.ledger().GetSpent(), &oraclev1.Spending{Questions: 2, ItemsShown: 7.3})
	_, err := s.Release(s.ctx, &oraclev1.ReleaseRequest{Run: run, Labeler: "ann", Ids: ids[:1], Unbilled: true})
	must(t, err)
	equal(t, s.ledger().GetSpent(), &oraclev1.Spending{Questions: 1, ItemsShown: 4})
	for _, id := range append(s.lease("ann", 9, 0), ids[1]) {
		must(t, s.submitGroups("ann", id))
	}
	answers, reached := solver.awaitSets(3)
	equal(t, len(answers), 2)
	equal(t, reached.GetReason(), "the budget of 2 questions is spent")
}

func TestAMalformedSetAnswerLosesNoOtherAnswer(t *testing.T) {
	for cause, malformed := range map[string]*labelerv1.Answer{
		`group 1 has the item "x4", which is not in the question`: {Groups: []*labelerv1.Group{newGroup("", "x0", "x4")}},
		`it is a set, so its answer needs "groups"`:               {Verdict: yes},
	} {
		for _, isStream := range []bool{false, true} {
			s := serve(t, "", oracle.Config{}).with(5)
			_ = s.ask(&oraclev1.AskStart{}).Send(&oraclev1.AskRequest{
				Sets: []*oraclev1.IndexSet{newSet(0, 1, 2), newSet(2, 3, 4)}, Pairs: &oraclev1.Pairs{A: []int32{0}, B: []int32{4}},
			})
			buildAnswers := func(ids []uint64) []*labelerv1.Answer {
				malformed.Id = ids[0]
				return []*labelerv1.Answer{malformed, {Id: ids[1], Groups: []*labelerv1.Group{newGroup("", "x3", "x4")}}, {Id: ids[2], Verdict: no}}
			}
			var err error
			if isStream {
				err = s.answerOnStream(3, buildAnswers)
			} else {
				_, err = s.Submit(s.ctx, &oraclev1.SubmitRequest{Run: run, Answers: buildAnswers(s.lease("", 3, 0))})
			}
			refused(t, err, codes.InvalidArgument, fmt.Sprintf("question %d: %s", malformed.GetId(), cause))
			equal(t, s.listSetAnswers(), []string{"client: [x2 x3 x4] [x3 x4]"})
			equal(t, s.answers(), []string{"x0 x4 NO client"})
		}
	}
}

// answerOnStream answers the first count questions of a Label stream in one message, and returns the stream's error.
func (s *server) answerOnStream(count int, buildAnswers func(ids []uint64) []*labelerv1.Answer) error {
	stream, err := s.Label(s.ctx)
	must(s.t, err)
	_ = stream.Send(&oraclev1.LabelRequest{Start: &oraclev1.LabelStart{Run: run}})
	var ids []uint64
	for len(ids) < count {
		response, err := stream.Recv()
		must(s.t, err)
		for _, question := range response.GetQuestions() {
			ids = append(ids, question.GetId())
		}
	}
	_ = stream.Send(&oraclev1.LabelRequest{Answers: buildAnswers(ids)})
	return rpc.Each(stream, func(*oraclev1.LabelResponse) error { return nil })
}

func TestAMalformedSetEndsTheAskStream(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(3)
	for cause, set := range map[string]*oraclev1.IndexSet{
		"it has 1 items":         newSet(0),
		"no item of index 3":     newSet(0, 3),
		"index 1 twice":          newSet(1, 1),
		"distinct and not empty": {Items: []int32{0}, Names: []string{"a", "a"}},
		"examples for 1 names":   {Items: []int32{0, 1}, Examples: []*oraclev1.IndexGroup{{}}},
		"its suggestion has":     {Items: []int32{0, 1}, Suggestion: []*oraclev1.IndexGroup{{Items: []int32{2}}}},
	} {
		_, err := s.ask(&oraclev1.AskStart{}).askSets(set).Recv()
		refused(t, err, codes.InvalidArgument, cause)
	}
}

func TestASetAnswerIsCorrectedWithdrawnAndDropped(t *testing.T) {
	onEachStore(t, func(t *testing.T, s *server) {
		wait := s.with(4).attach(script{labeler.Traits{Name: "ann", Human: true}, func(ctx context.Context, queue labeler.Queue) error {
			questions, err := queue.Lease(ctx, labeler.Lease{Limit: 3})
			must(t, err)
			equal(t, questions[0].Set, &answer.Set{
				Items: []int32{2, 0, 1}, Names: []string{"Refunds"}, Examples: [][]int32{{3}}, Suggestion: []answer.Group{{Items: []int32{0}, Name: "Refunds"}},
			})
			must(t, queue.Submit(ctx, questions[0].ReplyUnsure(""), questions[1].ReplyUnsure(""), questions[2].ReplyUnsure("bo")))
			correction := labeler.Answer{ID: questions[0].ID, Grouping: &labeler.Grouping{Groups: []answer.Group{{Items: []int32{1, 3}}}}}
			refused(t, queue.Correct(ctx, correction), codes.InvalidArgument, "not in the question")
			correction.Grouping.Groups[0].Items[1] = 2
			must(t, queue.Correct(ctx, correction))
			must(t, queue.Withdraw(ctx, "", questions[1].ID))
			must(t, queue.Withdraw(ctx, "", questions[2].ID))
			return io.EOF
		}})
		s.ask(&oraclev1.AskStart{}).askSets(newNamedSet(), newSet(0, 3), newSet(1, 3))
		refused(t, wait(), codes.Unknown, "EOF")
		s.crash()
		equal(t, s.listSetAnswers(), []string{"bo: [x1 x3]", "ann: [x2 x0 x1] [x1 x2]"})
		equal(t, s.ledger().GetSpent(), &oraclev1.Spending{Questions: 3, ItemsShown: 7.3})

		dropped, err := s.DropLabeler(s.ctx, &oraclev1.DropLabelerRequest{Run: run, Labeler: "bo"})
		must(t, err)
		equal(t, []int64{dropped.GetWithdrawn(), s.ledger().GetAnswers(), s.ledger().GetSetAnswers()}, []int64{1, 1, 1})
		s.ask(&oraclev1.AskStart{}).askSets(newNamedSet(), newSet(0, 3), newSet(1, 3))
		equal(t, len(s.lease("ann", 9, 0)), 2)
	})
}

func TestRepeatsOfASetGoToDifferentPeople(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(4)
	solver := s.ask(&oraclev1.AskStart{Repeats: 2}).askSets(newSet(2, 3))
	s.lease("bo", 1, 0)
	solver.askSets(newSet(0, 1), newSet(1, 0), newSet(0, 1))
	annIDs, boIDs := s.lease("ann", 9, 0), s.lease("bo", 9, 0)
	equal(t, []int{len(annIDs), len(boIDs)}, []int{1, 1})
	must(t, s.submitGroups("ann", annIDs[0]))
	must(t, s.submitGroups("bo", boIDs[0]))
	equal(t, s.listSetAnswers(), []string{"ann: [x0 x1]", "bo: [x1 x0]"})
}

func TestSetAnswersAreExportedAndImportedWithoutLoss(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(5)
	records := []*oraclev1.SetRecord{
		{
			Items: []string{"x1", "x0", "x2"}, Names: []string{"a"}, Examples: []*labelerv1.Group{newGroup("", "x4")},
			Suggestion: []*labelerv1.Group{newGroup("a", "x1")}, Groups: []*labelerv1.Group{newGroup("a", "x0")}, Unsure: []string{"x2"},
			Labeler: "ann", Review: true,
		},
		{Items: []string{"x3", "x4"}, Labeler: "bo"},
	}
	_, err := s.importSets(records[1], &oraclev1.SetRecord{Items: []string{"x0", "x9"}})
	refused(t, err, codes.InvalidArgument, `set answer 2 of the import: the run has no item "x9"`)
	for _, expected := range []*oraclev1.ImportAnswersResponse{{Added: 2}, {Known: 2}} {
		response, err := s.importSets(records...)
		must(t, err)
		equal(t, response, expected)
	}
	exported := s.listSetRecords(&oraclev1.ListAnswersRequest{})
	records[0].QuestionId, records[1].QuestionId = exported[0].GetQuestionId(), exported[1].GetQuestionId()
	equal(t, exported, records)
	equal(t, s.listSetRecords(&oraclev1.ListAnswersRequest{Item: "x4"}), records[1:])
	equal(t, s.listSetRecords(&oraclev1.ListAnswersRequest{Labeler: "ann"}), records[:1])
	equal(t, s.ledger().GetReviewAnswers(), 1)
}

func TestRemovedAndEditedItemsLeaveTheirSets(t *testing.T) {
	s := serve(t, "", oracle.Config{}).with(4)
	_, err := s.importSets(
		&oraclev1.SetRecord{Items: []string{"x0", "x1", "x3"}, Groups: []*labelerv1.Group{newGroup("", "x0", "x3"), newGroup("a", "x1", "x3")}},
		&oraclev1.SetRecord{Items: []string{"x2", "x3"}})
	must(t, err)
	equal(t, s.with(3).listSetAnswers(), []string{"imported: [x0 x1] a[x1]"})
	equal(t, len(s.listSetRecords(&oraclev1.ListAnswersRequest{IncludeRemoved: true})), 2)
	equal(t, s.with(4).listSetAnswers(), []string{"imported: [x0 x1 x3] [x0 x3] a[x1 x3]", "imported: [x2 x3]"})

	edited, withdrawing := append(numbered(4)[1:], item("x0", "edited")), header()
	_, err = s.put(header(), edited...)
	refused(t, err, codes.FailedPrecondition, "--withdraw-edited")
	withdrawing.WithdrawEdited = true
	response, err := s.put(withdrawing, edited...)
	must(t, err)
	equal(t, response.GetWithdrawn(), 1)
	equal(t, s.listSetAnswers(), []string{"imported: [x2 x3]"})
}

func TestOpenSetsAreListedAfterTheRunStops(t *testing.T) {
	s := serve(t, t.TempDir(), oracle.Config{}).with(5)
	s.ask(&oraclev1.AskStart{}).askSets(newSet(3, 4), newNamedSet()).finish()
	_, err := s.importSets(&oraclev1.SetRecord{Items: []string{"x4", "x3"}})
	must(t, err)
	s.crash()
	stream, err := s.ListQuestions(s.ctx, &oraclev1.ListQuestionsRequest{Run: run})
	must(t, err)
	batch, err := stream.Recv()
	must(t, err)
	buildItem := func(number string) *labelerv1.Item {
		return &labelerv1.Item{Id: "x" + number, Fields: map[string]string{"text": "text " + number}}
	}
	equal(t, batch.GetQuestions(), []*labelerv1.Question{{
		Id: batch.GetQuestions()[0].GetId(), Items: []*labelerv1.Item{buildItem("2"), buildItem("0"), buildItem("1")}, Names: []string{"Refunds"},
		Examples: []*labelerv1.Examples{{Items: []*labelerv1.Item{buildItem("3")}}}, Suggestion: []*labelerv1.Group{newGroup("Refunds", "x0")},
	}})
}

func TestAnIdempotentLabelerIsNotChargedTwiceForASet(t *testing.T) {
	s := serve(t, t.TempDir(), oracle.Config{}).with(4)
	traits := labeler.Traits{Name: "service", InFlight: 4, IsIdempotent: true}
	wait := s.attach(script{traits, func(ctx context.Context, queue labeler.Queue) error {
		_, err := queue.Lease(ctx, labeler.Lease{Limit: 1})
		return err
	}})
	s.ask(budget(1)).askSets(newNamedSet())
	must(t, wait())
	s.crash()

	wait = s.attach(script{traits, func(ctx context.Context, queue labeler.Queue) error {
		return labeler.AnswerEach(ctx, queue, func(q labeler.Question) labeler.Answer { return q.ReplyUnsure("") })
	}})
	solver := s.ask(budget(1))
	answers, _ := solver.awaitSets(1)
	solver.finish()
	must(t, wait())
	equal(t, answers[0].GetSet(), newNamedSet())
	equal(t, s.ledger().GetSpent().GetQuestions(), 1)
}
