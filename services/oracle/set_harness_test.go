package oracle_test

import (
	"fmt"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
)

func newSet(items ...int32) *oraclev1.IndexSet { return &oraclev1.IndexSet{Items: items} }

func newGroup(name string, ids ...string) *labelerv1.Group {
	return &labelerv1.Group{Name: name, Items: ids}
}

func (s *solver) askSets(sets ...*oraclev1.IndexSet) *solver {
	_ = s.Send(&oraclev1.AskRequest{Sets: sets})
	return s
}

// awaitSets reads new answers to sets until it has count of them, or a cap is reached.
func (s *solver) awaitSets(count int) (answers []*oraclev1.SetAnswer, reached *oraclev1.CapReached) {
	s.t.Helper()
	for len(answers) < count && reached == nil {
		event := s.next()
		answers, reached = append(answers, event.GetAnswers().GetSets()...), event.GetCapReached()
	}
	return answers, reached
}

func (s *solver) replaySets() (answers []*oraclev1.SetAnswer, constraints []*oraclev1.Constraint) {
	s.t.Helper()
	must(s.t, s.Send(&oraclev1.AskRequest{Replay: true}))
	for event := s.next(); event.GetReplayEnd() == nil; event = s.next() {
		if answers = append(answers, event.GetReplayed().GetSets()...); event.GetConstraint() != nil {
			constraints = append(constraints, event.GetConstraint())
		}
	}
	return answers, constraints
}

// submitGroups submits an answer as late, so that it is accepted after a restart.
func (s *server) submitGroups(labeler string, id uint64, groups ...*labelerv1.Group) error {
	_, err := s.Submit(s.ctx, &oraclev1.SubmitRequest{Run: run, Labeler: labeler, Late: true, Answers: []*labelerv1.Answer{{Id: id, Groups: groups}}})
	return err
}

func (s *server) listSetRecords(request *oraclev1.ListAnswersRequest) (records []*oraclev1.SetRecord) {
	s.t.Helper()
	request.Run = run
	stream, err := s.ListAnswers(s.ctx, request)
	must(s.t, err)
	must(s.t, rpc.Each(stream, func(batch *oraclev1.ListAnswersResponse) error {
		records = append(records, batch.GetSetRecords()...)
		return nil
	}))
	return records
}

// listSetAnswers formats each standing answer as "LABELER: [ITEMS] NAME[MEMBERS]...".
func (s *server) listSetAnswers() (lines []string) {
	s.t.Helper()
	for _, record := range s.listSetRecords(&oraclev1.ListAnswersRequest{}) {
		line := fmt.Sprint(record.GetLabeler(), ": ", record.GetItems())
		for _, group := range record.GetGroups() {
			line += fmt.Sprint(" ", group.GetName(), group.GetItems())
		}
		lines = append(lines, line)
	}
	return lines
}

func (s *server) importSets(records ...*oraclev1.SetRecord) (*oraclev1.ImportAnswersResponse, error) {
	stream, err := s.ImportAnswers(s.ctx)
	must(s.t, err)
	_ = stream.Send(&oraclev1.ImportAnswersRequest{Run: run, SetRecords: records})
	return stream.CloseAndRecv()
}
