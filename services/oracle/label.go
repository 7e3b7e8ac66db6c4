package oracle

import (
	"cmp"
	"context"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/runstate"
)

const (
	defaultWindow = 64
	// answersAhead is how many answers are read during a commit, to share the next one.
	answersAhead   = 4096
	statusInterval = 200 * time.Millisecond
)

// Label implements OracleService.
func (s *Service) Label(stream oraclev1.OracleService_LabelServer) error {
	first, err := receiveFirst(stream)
	if err != nil {
		return err
	}
	start := first.GetStart()
	return s.withRun(stream.Context(), start.GetRun(), mustExist, func(run *ownedRun) error {
		session, err := run.Attach(stream.Context(), start)
		if err != nil {
			return err
		}
		defer session.Close()
		ctx, stop := context.WithCancelCause(stream.Context())
		defer stop(nil)
		l := &link{
			run: run, session: session, start: start, stream: stream, open: map[uint64]bool{},
			statuses: make(chan *oraclev1.QueueStatus), answers: make(chan labeler.Answer, answersAhead),
			capacityUpdates: make(chan int, 1), questions: make(chan []*labelerv1.Question),
		}
		if l.status, err = session.Status(ctx, nil); err != nil {
			return err
		}
		if err := stream.Send(&oraclev1.LabelResponse{Session: session.ID, Status: l.status}); err != nil {
			return err
		}
		go func(status *oraclev1.QueueStatus) { stop(l.watch(ctx, status)) }(l.status)
		go func() {
			defer close(l.answers)
			l.receiveErr = l.listen(ctx, first)
		}()
		go func() { stop(l.lease(ctx)) }()
		return l.serve(ctx)
	})
}

// link is one Label stream. serve alone sends on it and keeps its state; the other methods wait on its behalf.
type link struct {
	run     *ownedRun
	session *runstate.Session
	start   *oraclev1.LabelStart
	stream  oraclev1.OracleService_LabelServer

	statuses        chan *oraclev1.QueueStatus
	answers         chan labeler.Answer
	capacityUpdates chan int
	questions       chan []*labelerv1.Question
	// receiveErr says why answers was closed, or is nil if the client closed its side.
	receiveErr error

	status *oraclev1.QueueStatus
	open   map[uint64]bool
	saved  int64
}

func (l *link) serve(ctx context.Context) error {
	window, leasing := int(cmp.Or(max(l.start.GetLabeler().GetInFlight(), 0), defaultWindow)), l.start.GetPull()
	for l.start.GetPull() || !l.status.GetFinished() || len(l.open) > 0 {
		if !leasing && len(l.open) < window && !l.status.GetFinished() {
			l.capacityUpdates <- window - len(l.open)
			leasing = true
		}
		response := &oraclev1.LabelResponse{}
		select {
		case l.status = <-l.statuses:
			response.Status = l.status
		case response.Questions = <-l.questions:
			for _, question := range response.Questions {
				l.open[question.GetId()] = true
			}
			if leasing = false; len(response.Questions) == 0 {
				continue
			}
		case first, more := <-l.answers:
			if !more {
				return l.receiveErr
			}
			if err := l.submit(first); err != nil {
				return err
			}
		case <-ctx.Done():
			if len(l.answers) > 0 {
				_ = l.submit(<-l.answers) // Nobody is left to tell, but they are paid for.
			}
			return context.Cause(ctx)
		}
		response.Saved = l.saved
		if err := l.stream.Send(response); err != nil {
			return err
		}
	}
	return nil
}

// submit commits an answer and those that have come since. A stray one ends the stream, but spoils no other.
func (l *link) submit(first labeler.Answer) error {
	answers := []labeler.Answer{first}
	for range len(l.answers) {
		answers = append(answers, <-l.answers)
	}
	var stray error
	answers = slices.DeleteFunc(answers, func(a labeler.Answer) bool {
		open := l.open[a.ID]
		if delete(l.open, a.ID); !open {
			stray = rpc.Invalid("question %d is not open on this stream", a.ID)
		}
		return !open
	})
	_, err := submitAnswers(l.run, &oraclev1.SubmitRequest{Traits: l.start.GetLabeler(), Late: true}, labeler.PackAnswers(answers...))
	l.saved += int64(len(answers))
	return cmp.Or(err, stray)
}

func sendWithContext[T any](ctx context.Context, to chan<- T, value T) error {
	select {
	case to <- value:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// listen ends at a message with a malformed answer, once it has passed on the message's other answers.
func (l *link) listen(ctx context.Context, first *oraclev1.LabelRequest) error {
	return receiveAll(first, l.stream, func(request *oraclev1.LabelRequest) (parseErr error) {
		for _, message := range request.GetAnswers() {
			parsed, err := parseAnswer(ctx, l.run, message)
			if err != nil {
				parseErr = cmp.Or(parseErr, err)
			} else if err := sendWithContext(ctx, l.answers, parsed); err != nil {
				return err
			}
		}
		return parseErr
	})
}

func (l *link) watch(ctx context.Context, last *oraclev1.QueueStatus) error {
	for ctx.Err() == nil {
		tick, cancel := context.WithTimeout(ctx, statusInterval)
		status, err := l.session.Status(tick, last)
		cancel()
		if err == nil && !proto.Equal(status, last) {
			err = sendWithContext(ctx, l.statuses, status)
		}
		if err != nil {
			return err
		}
		last = status
	}
	return ctx.Err()
}

func (l *link) lease(ctx context.Context) error {
	lease := runstate.Lease{Holder: cmp.Or(l.start.GetLabeler().GetName(), unnamed), Session: l.session.ID, Wait: maxWait}
	for {
		select {
		case lease.Limit = <-l.capacityUpdates:
		case <-ctx.Done():
			return ctx.Err()
		}
		leased, err := leaseFrom(ctx, l.run, lease, false)
		if err == nil {
			err = sendWithContext(ctx, l.questions, leased.GetQuestions())
		}
		if err != nil {
			return err
		}
	}
}
