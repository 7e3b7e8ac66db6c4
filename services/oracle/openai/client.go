package openai

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"net/http"

	oraclev1 "github.com/akin/akin/gen/akin/oracle/v1"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/remote"
)

const maxResponseBytes = 64 << 20

// lenientJSON accepts a reply that a token limit has cut in the middle of a character.
var lenientJSON = json.JoinOptions(jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true))

// Client is one run's calls to an endpoint. It is safe for concurrent use.
type Client struct {
	*Endpoint
	meter  labeler.Meter
	caller *remote.Caller
	http   *http.Client
}

// NewClient starts with one request at a time, so that a wrong key or model fails only that one.
func NewClient(endpoint *Endpoint, meter labeler.Meter, timing remote.Timing, maxConcurrency int) *Client {
	return &Client{endpoint, meter, remote.NewCaller(remote.Config{
		Timing: timing, Name: endpoint.baseURL.Host, InitialConcurrency: 1, MaxConcurrency: maxConcurrency, ReportFailure: meter.ReportFailure,
	}), remote.NewHTTPClient(timing.GetTimeout())}
}

// Close closes the idle connections.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Charge is what the attempts of a request count against a budget.
type Charge struct {
	QuestionCount int
	// IsPrepaid means that the questions' lease was charged, and no attempt that may have been billed has used that up.
	IsPrepaid bool
}

// Request is one call.
type Request struct {
	// Path is relative to the base URL.
	Path string
	// Build is called for each attempt, so that one that has waited for its turn uses what was learned meanwhile.
	// It returns the body, and the most tokens that it can be billed for.
	Build  func() (body any, maxTokens labeler.Tokens)
	Charge *Charge
}

// envelope is what all responses have in common.
type envelope struct {
	Usage struct {
		PromptTokens     int64 `json:"prompt_tokens"`
		CompletionTokens int64 `json:"completion_tokens"`
		TotalTokens      int64 `json:"total_tokens"`
	} `json:"usage"`
	Error   jsontext.Value `json:"error"`
	Choices []struct {
		Error        jsontext.Value `json:"error"`
		FinishReason string         `json:"finish_reason"`
	} `json:"choices"`
}

// countTokens includes the thinking tokens that Gemini bills but reports only in the total.
func (e *envelope) countTokens() labeler.Tokens {
	if e.Usage.PromptTokens <= 0 {
		return labeler.Tokens{}
	}
	return labeler.Tokens{Input: e.Usage.PromptTokens, Output: max(0, e.Usage.CompletionTokens, e.Usage.TotalTokens-e.Usage.PromptTokens)}
}

// findError returns the error that a gateway such as OpenRouter puts inside a 200 response, or nil.
func (e *envelope) findError() error {
	body := e.Error
	if len(e.Choices) > 0 && !isPresent(body) {
		if body = e.Choices[0].Error; !isPresent(body) && e.Choices[0].FinishReason == "error" {
			body = jsontext.Value(`"the model stopped with an error"`)
		}
	}
	if !isPresent(body) {
		return nil
	}
	return remote.ClassifyResponse(http.StatusOK, nil, body)
}

func isPresent(value jsontext.Value) bool { return len(value) > 0 && value.Kind() != 'n' }

// Post decodes the response into result, and returns the tokens that it reports, which are 0 if it reports none.
// Every attempt is reserved first and settled afterwards. Attempts run under inFlightCtx, and none starts once ctx ends.
func (c *Client) Post(ctx, inFlightCtx context.Context, request Request, result any) (billed labeler.Tokens, err error) {
	err = c.caller.Call(ctx, func() error {
		body, maxTokens := request.Build()
		encoded, err := json.Marshal(body, lenientJSON)
		if err != nil {
			return err
		}
		retryCount := request.Charge.QuestionCount
		if request.Charge.IsPrepaid {
			retryCount = 0
		}
		reservation, err := c.meter.Reserve(ctx, retryCount, maxTokens)
		if err != nil {
			return err
		}
		billed, err = c.send(inFlightCtx, request.Path, encoded, result)
		settlement := oraclev1.Settlement_SETTLEMENT_UNKNOWN
		if billed.Input > 0 {
			settlement = oraclev1.Settlement_SETTLEMENT_UNSPECIFIED
		} else if remote.IsUnbilled(err) {
			settlement = oraclev1.Settlement_SETTLEMENT_UNBILLED
		}
		request.Charge.IsPrepaid = request.Charge.IsPrepaid && settlement == oraclev1.Settlement_SETTLEMENT_UNBILLED
		if failure, ok := errors.AsType[*remote.Error](err); ok {
			failure.Message = c.Redact(failure.Message)
		}
		return cmp.Or(c.meter.Settle(inFlightCtx, reservation, settlement, billed), err)
	})
	return billed, err
}

func (c *Client) send(ctx context.Context, path string, body []byte, result any) (labeler.Tokens, error) {
	responseBody, err := remote.PostJSON(ctx, c.http, c.baseURL.JoinPath(path).String(), c.header, body, maxResponseBytes)
	if err != nil {
		return labeler.Tokens{}, err
	}
	errMalformed := &remote.Error{Kind: remote.Transient, Message: fmt.Sprintf("the response is cut off or in another format: %.80s", responseBody)}
	var response envelope
	if json.Unmarshal(responseBody, &response, lenientJSON) != nil {
		return labeler.Tokens{}, errMalformed
	}
	if err = response.findError(); err == nil && json.Unmarshal(responseBody, result, lenientJSON) != nil {
		err = errMalformed
	}
	return response.countTokens(), err
}

// ExplainError adds the remedy to an error of Post that ends the run.
func (c *Client) ExplainError(err error, model string) error {
	host := c.baseURL.Host
	switch remote.GetKind(err) {
	case remote.Unreachable:
		return fmt.Errorf("cannot reach the model: %s; check %s", err.Error(), c.urlVariable)
	case remote.Unauthorized: // The server's own message may quote part of the key.
		return rpc.Invalid("%s refused the key: check %s", host, c.keyVariable)
	case remote.Quota:
		return fmt.Errorf("%s said %.500q: add credit or wait for the quota, then run the same command to continue", host, err.Error())
	case remote.Rejected, remote.Fatal, remote.OutputLimit:
		return rpc.Invalid("%s said %.500q: check the model %q, its options and %s", host, err.Error(), model, c.urlVariable)
	default:
		return err
	}
}
