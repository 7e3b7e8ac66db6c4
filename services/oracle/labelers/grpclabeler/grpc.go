// Package grpclabeler puts questions to a user's own LabelerService.
package grpclabeler

import (
	"cmp"
	"context"
	"net/url"
	"slices"
	"sync"

	labelerv1 "github.com/akin/akin/gen/akin/labeler/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/labelers/pool"
	"github.com/akin/akin/services/oracle/remote"
)

// batchCount is the number of parts in which the window is refilled, as answers come.
const batchCount = 64

// Labeler is a service that answers over gRPC.
type Labeler struct {
	name, address string
	dial          rpc.DialConfig
	timing        remote.Timing
}

// New makes a labeler of the service at grpc://HOST:PORT, or at grpcs://HOST:PORT over TLS. A token is sent as a bearer
// token.
func New(address, token string, timing remote.Timing) (*Labeler, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Port() == "" || len(parsed.Path) > 1 || parsed.User != nil || parsed.RawQuery != "" {
		return nil, rpc.Invalid("the labeler needs an address such as grpc://localhost:50051")
	}
	return &Labeler{
		name: parsed.Scheme + "://" + parsed.Host, address: parsed.Host,
		dial:   rpc.DialConfig{Token: token, TLS: parsed.Scheme == "grpcs", PingInterval: rpc.ForeignPingInterval},
		timing: timing,
	}, nil
}

// Traits implements labeler.Labeler.
func (l *Labeler) Traits() labeler.Traits {
	return labeler.Traits{Name: l.name, InFlight: pool.ServiceInFlight, IsIdempotent: true}
}

// Label implements labeler.Labeler.
func (l *Labeler) Label(ctx context.Context, queue labeler.Queue) error {
	conn, err := rpc.Dial(l.address, l.dial)
	if err != nil {
		return err
	}
	defer conn.Close()
	batchSize := max(1, queue.Run().InFlight/batchCount)
	s := &session{Labeler: l, queue: queue, client: labelerv1.NewLabelerServiceClient(conn), caller: pool.NewServiceCaller(queue, l.name, l.timing, batchSize)}
	err = pool.Run(ctx, queue, batchSize, s.answerQuestions)
	if s.current != nil {
		<-s.current.ended
	}
	return pool.ExplainServiceError(l.name, err)
}

// session keeps one stream open for all workers.
type session struct {
	*Labeler
	queue  labeler.Queue
	client labelerv1.LabelerServiceClient
	caller *remote.Caller

	mu      sync.Mutex
	current *stream
}

// answerQuestions is a pool.Work. What a broken stream left open goes out again on the next, under the same ids.
func (s *session) answerQuestions(ctx, inFlightCtx context.Context, questions []labeler.Question) error {
	isUnbilled := true
	for len(questions) > 0 {
		err := s.caller.Call(ctx, func() (err error) {
			openCount := len(questions)
			questions, err = s.exchange(inFlightCtx, questions)
			isUnbilled = isUnbilled && len(questions) == openCount && remote.IsUnbilled(err)
			if kind := remote.GetKind(err); len(questions) < openCount && (kind == remote.Transient || kind == remote.Timeout) {
				return nil // A stream that gave answers before it broke does not count towards remote.MaxAttempts.
			}
			return err
		})
		if err != nil && isUnbilled {
			return cmp.Or(s.queue.Refund(inFlightCtx, questions...), err)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// exchange sends questions on one stream and submits their answers. It returns those that the stream left open.
func (s *session) exchange(ctx context.Context, questions []labeler.Question) ([]labeler.Question, error) {
	answers := make(chan labeler.Answer, len(questions))
	current := s.getStream(ctx)
	current.sendQuestions(questions, answers)
	for len(questions) > 0 {
		batch := current.waitForAnswers(answers)
		if len(batch) == 0 {
			return questions, remote.ClassifyStreamError(current.failure, current.call != nil)
		}
		if err := s.queue.Submit(ctx, batch...); err != nil {
			return questions, err
		}
		questions = slices.DeleteFunc(questions, func(q labeler.Question) bool {
			return slices.ContainsFunc(batch, func(a labeler.Answer) bool { return a.ID == q.ID })
		})
	}
	return nil, nil
}

func (s *session) getStream(ctx context.Context) *stream {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.current == nil || s.current.hasEnded() {
		s.current = openStream(ctx, s.client, s.queue, s.timing.GetTimeout())
	}
	return s.current
}
