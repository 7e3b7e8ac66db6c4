// Package httplabeler puts each question to a user's service in a POST request.
package httplabeler

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"
	"net/url"

	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/labelers/pool"
	"github.com/akin/akin/services/oracle/remote"
)

const maxResponseBytes = 1 << 20

// Labeler is a service that answers over HTTP.
type Labeler struct {
	url, name, token string
	timing           remote.Timing
}

// New makes a labeler of the service at address. A token is sent as a bearer token.
func New(address, token string, timing remote.Timing) (*Labeler, error) {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Hostname() == "" {
		return nil, rpc.Invalid("the labeler needs an address such as http://localhost:8000/label")
	}
	return &Labeler{url: address, name: parsed.Scheme + "://" + parsed.Host, token: token, timing: timing}, nil
}

// Traits implements labeler.Labeler. The name leaves out the parts of the address that may hold a secret.
func (l *Labeler) Traits() labeler.Traits {
	return labeler.Traits{Name: l.name, InFlight: pool.ServiceInFlight, IsIdempotent: true}
}

// Label implements labeler.Labeler.
func (l *Labeler) Label(ctx context.Context, queue labeler.Queue) error {
	s := session{Labeler: l, queue: queue, client: remote.NewHTTPClient(l.timing.GetTimeout()), caller: pool.NewServiceCaller(queue, l.name, l.timing, 1)}
	defer s.client.CloseIdleConnections()
	return pool.ExplainServiceError(l.name, pool.Run(ctx, queue, 1, s.answerQuestion))
}

type session struct {
	*Labeler
	queue  labeler.Queue
	client *http.Client
	caller *remote.Caller
}

func (s *session) answerQuestion(ctx, inFlightCtx context.Context, questions []labeler.Question) error {
	question := questions[0]
	header, requestBody, err := s.buildRequest(question)
	if err != nil {
		return err
	}
	var responseBody []byte
	isUnbilled := true
	err = s.caller.Call(ctx, func() (err error) {
		responseBody, err = remote.PostJSON(inFlightCtx, s.client, s.url, header, requestBody, maxResponseBytes)
		isUnbilled = isUnbilled && remote.IsUnbilled(err)
		return err
	})
	if err != nil && isUnbilled {
		return cmp.Or(s.queue.Refund(inFlightCtx, question), err)
	}
	if err != nil {
		return err
	}

	parsed, err := labeler.ParseAnswerJSON(responseBody, func(id uint64) (labeler.Question, error) {
		if id != 0 && id != question.ID {
			return question, errors.New(`its "id" is another question's`)
		}
		return question, nil
	}, labeler.NewIDGetter(s.queue))
	if err != nil {
		return fmt.Errorf("the reply of %s to question %d, %.80q, is no answer: %w", s.name, question.ID, responseBody, err)
	}
	return s.queue.Submit(inFlightCtx, parsed)
}

func (s *session) buildRequest(question labeler.Question) (http.Header, []byte, error) {
	run := s.queue.Run()
	header := http.Header{"Idempotency-Key": {fmt.Sprintf("%s-%d", run.ID, question.ID)}}
	if s.token != "" {
		header.Set("Authorization", "Bearer "+s.token)
	}
	encodeItem := func(index int32) []byte { return labeler.AppendItemJSON(nil, run.Columns, s.queue.Item(index)) }
	var fields map[string]jsontext.Value
	err := json.Unmarshal(labeler.AppendQuestionJSON(nil, question, encodeItem), &fields)
	if err != nil {
		return nil, nil, err
	}
	if fields["question"], err = json.Marshal(run.Question); err != nil {
		return nil, nil, err
	}
	body, err := json.Marshal(fields, json.Deterministic(true))
	return header, body, err
}
