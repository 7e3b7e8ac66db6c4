package grpclabeler

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/protobuf/proto"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/labeler"
)

const (
	// A message is sent once it holds messageBytes, well below the 4 MiB that gRPC servers accept by default.
	messageBytes = 1 << 20
	// malformedGracePeriod is how long the other open questions may still be answered after a malformed answer.
	malformedGracePeriod = 2 * time.Second
)

// stream is one call of Label. It hands each answer to the worker that asked.
type stream struct {
	call    labelerv1.LabelerService_LabelClient
	queue   labeler.Queue
	sending sync.Mutex
	// failure is set before ended is closed.
	ended   chan struct{}
	failure error

	mu      sync.Mutex
	waiting map[uint64]waitingQuestion
	// idleTimer ends a stream that owes answers and gives none. A service that works through a backlog is left alone.
	idleTimer *time.Timer
	timeout   time.Duration
	// malformed is the error for the first malformed answer. No question is sent after it.
	malformed error
}

// waitingQuestion is a question that was sent, and the channel of the worker that awaits its answer.
type waitingQuestion struct {
	labeler.Question
	answers chan<- labeler.Answer
}

// openStream calls Label. When streamCtx ends, the service sees its input end, and has a moment to return.
func openStream(streamCtx context.Context, client labelerv1.LabelerServiceClient, queue labeler.Queue, timeout time.Duration) *stream {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(streamCtx))
	s := &stream{queue: queue, ended: make(chan struct{}), waiting: map[uint64]waitingQuestion{}, timeout: timeout}
	s.idleTimer = time.AfterFunc(timeout, func() { cancel(rpc.Errorf(codes.DeadlineExceeded, "no answer in %v", timeout)) })
	s.sending.Lock()
	defer s.sending.Unlock()
	stopAfterFunc := context.AfterFunc(streamCtx, func() {
		time.AfterFunc(time.Second, func() { cancel(nil) })
		s.sending.Lock()
		defer s.sending.Unlock()
		if s.call != nil {
			_ = s.call.CloseSend()
		}
	})
	var err error
	s.call, err = client.Label(ctx)
	go func() {
		defer stopAfterFunc()
		for err == nil {
			err = s.receive()
		}
		s.failure = cmp.Or(s.malformed, context.Cause(ctx), err)
		s.idleTimer.Stop()
		cancel(nil)
		close(s.ended)
	}()
	return s
}

func (s *stream) hasEnded() bool {
	select {
	case <-s.ended:
		return true
	default:
		return false
	}
}

// sendQuestions sends questions. answers must have room for them all. A failed send shows as the stream's failure.
func (s *stream) sendQuestions(questions []labeler.Question, answers chan<- labeler.Answer) {
	if s.call == nil {
		return
	}
	s.mu.Lock()
	if s.malformed != nil {
		s.mu.Unlock()
		return
	}
	if len(s.waiting) == 0 {
		s.idleTimer.Reset(s.timeout)
	}
	for _, question := range questions {
		s.waiting[question.ID] = waitingQuestion{question, answers}
	}
	s.mu.Unlock()

	s.sending.Lock()
	defer s.sending.Unlock()
	run := s.queue.Run()
	var batch []*labelerv1.Question
	size := 0
	for i, question := range questions {
		message := labeler.QuestionMessage(s.queue, question)
		batch, size = append(batch, message), size+proto.Size(message)
		if size >= messageBytes || i == len(questions)-1 {
			_ = s.call.Send(&labelerv1.LabelRequest{Questions: batch, Text: run.Question, RunId: run.ID})
			batch, size = nil, 0
		}
	}
}

// waitForAnswers returns the answers that have come, once there are any. It returns none only if the stream has ended.
func (s *stream) waitForAnswers(answers <-chan labeler.Answer) (batch []labeler.Answer) {
	select {
	case first := <-answers:
		batch = append(batch, first)
	case <-s.ended:
	}
	for range len(answers) {
		batch = append(batch, <-answers)
	}
	return batch
}

// receive goes on past a malformed answer while other questions are open, since their answers are paid for too.
func (s *stream) receive() error {
	response, err := s.call.Recv()
	if err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, message := range response.GetAnswers() {
		asked, isOpen := s.waiting[message.GetId()]
		delete(s.waiting, message.GetId())
		answer, err := labeler.AnswerFromMessage(message, asked.Set, labeler.NewIDGetter(s.queue))
		if !isOpen {
			err = fmt.Errorf("question %d is unknown, or was answered already", message.GetId())
		}
		if err != nil {
			s.malformed, s.timeout = cmp.Or(s.malformed, err), min(s.timeout, malformedGracePeriod)
		} else {
			asked.answers <- answer
		}
		s.idleTimer.Reset(s.timeout)
	}
	if len(s.waiting) > 0 {
		return nil
	}
	s.idleTimer.Stop()
	return s.malformed
}
