package grpclabeler

import (
	"reflect"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/akin/akin/cluster/answer"
	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/labeler/labelertest"
	"github.com/akin/akin/services/oracle/remote"
)

// service replies to each question, or says nothing if reply gives nil.
type service struct {
	labelerv1.UnimplementedLabelerServiceServer
	streams atomic.Int32
	reply   func(stream int32, question *labelerv1.Question) (*labelerv1.Answer, error)
}

func (s *service) Label(stream labelerv1.LabelerService_LabelServer) error {
	number := s.streams.Add(1)
	return rpc.Each(stream, func(request *labelerv1.LabelRequest) error {
		for _, question := range request.GetQuestions() {
			answer, err := s.reply(number, question)
			if answer != nil {
				err = stream.Send(&labelerv1.LabelResponse{Answers: []*labelerv1.Answer{answer}})
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
}

func (s *service) start(t *testing.T, token string) (l *Labeler, stop func()) {
	server, err := rpc.NewServer(rpc.Config{Listen: "127.0.0.1:0", Token: "token"})
	labelertest.Must(t, err)
	labelerv1.RegisterLabelerServiceServer(server, s)
	stop = server.Start()
	t.Cleanup(stop)
	l, err = New("grpc://"+server.Addr(), token, remote.Timing{Timeout: time.Second, InitialBackoff: time.Millisecond})
	labelertest.Must(t, err)
	return l, stop
}

func right(question *labelerv1.Question) *labelerv1.Answer {
	answer := &labelerv1.Answer{Id: question.GetId(), Verdict: labelerv1.Verdict_VERDICT_NO}
	if labelertest.Together(question.GetA().GetFields()["text"], question.GetB().GetFields()["text"]) {
		answer.Verdict = labelerv1.Verdict_VERDICT_YES
	}
	return answer
}

func TestOpenQuestionsSurviveBrokenAndSilentStreams(t *testing.T) {
	for _, window := range []int32{8, 4096} {
		var seen atomic.Int32
		var ids sync.Map
		s := &service{reply: func(stream int32, question *labelerv1.Question) (*labelerv1.Answer, error) {
			if id, _ := ids.LoadOrStore(question.GetA().GetId()+question.GetB().GetId(), question.GetId()); id != question.GetId() {
				t.Errorf("a pair has the ids %d and %d", id, question.GetId())
			}
			switch count := seen.Add(1); {
			case stream == 1 && count == 30:
				return nil, rpc.Unavailable("restarting")
			case stream == 2 && count%20 == 0:
				return nil, nil
			default:
				return right(question), nil
			}
		}}
		l, _ := s.start(t, "token")
		run := labelertest.Numbers(t, 210)
		run.Start.InFlight = window
		labelertest.Must(t, run.Ask(l, labelertest.Chain(200)...).Finish())
		run.ExpectRight(200)
		if s.streams.Load() < 3 || run.Spent().GetQuestions() != 200 {
			t.Errorf("%d streams, %v", s.streams.Load(), run.Spent())
		}
	}
}

func TestFailuresNameTheirCause(t *testing.T) {
	for expected, reply := range map[string]func(*labelerv1.Question) (*labelerv1.Answer, error){
		"is unknown":         func(*labelerv1.Question) (*labelerv1.Answer, error) { return &labelerv1.Answer{Id: 1 << 40}, nil },
		"verdict":            func(q *labelerv1.Question) (*labelerv1.Answer, error) { return &labelerv1.Answer{Id: q.GetId()}, nil },
		"no such column":     func(*labelerv1.Question) (*labelerv1.Answer, error) { return nil, rpc.Invalid("no such column") },
		"12 times in a row":  func(*labelerv1.Question) (*labelerv1.Answer, error) { return nil, rpc.Unavailable("busy") },
		"AKIN_LABELER_TOKEN": nil,
		"cannot reach":       nil,
	} {
		s := &service{reply: func(_ int32, q *labelerv1.Question) (*labelerv1.Answer, error) { return reply(q) }}
		l, stop := s.start(t, map[bool]string{true: "token"}[reply != nil])
		if expected == "cannot reach" {
			stop()
		}
		run := labelertest.Numbers(t, 5)
		labelertest.ExpectError(t, run.Ask(l, labelertest.Chain(2)...).Finish(), expected)
		run.ExpectRight(0)
		if reply == nil && run.Spent().GetQuestions() > 0 {
			t.Errorf("%s: %v was counted", expected, run.Spent())
		}
	}
}

func TestGroupsThatFollowAMalformedAnswerAreSaved(t *testing.T) {
	s := &service{reply: func(_ int32, question *labelerv1.Question) (*labelerv1.Answer, error) {
		return &labelerv1.Answer{Id: question.GetId(), Groups: []*labelerv1.Group{{Items: []string{question.GetItems()[0].GetId(), "item-3"}}}}, nil
	}}
	l, _ := s.start(t, "token")
	run := labelertest.Numbers(t, 4)
	set := answer.Set{Items: []int32{1, 2, 3}}
	run.Start.InFlight = 2 * batchCount // Both sets go in one request.
	labelertest.ExpectError(t, run.AskSets(l, answer.Set{Items: []int32{3, 0}}, set).Finish(), "question ", "group 1 has the item", "item-3", "twice")
	expected := []answer.SetAnswer{{Set: set, Groups: []answer.Group{{Items: []int32{1, 3}}}}}
	if actual := run.SetAnswers(); !reflect.DeepEqual(actual, expected) {
		t.Errorf("answers = %v, expected %v", actual, expected)
	}
}
