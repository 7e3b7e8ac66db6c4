package llm

import (
	"context"
	"fmt"
	"strings"
	"sync"

	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/openai"
	"github.com/akin/akin/services/oracle/remote"
)

const (
	maxOutputLimit = 16384
	// outputLimitGrowth multiplies the output limit when a reply reaches it.
	outputLimitGrowth = 4
)

// chat completes prompts of any kind, and adapts its requests to the server. It is safe for concurrent use.
type chat struct {
	client *openai.Client
	spec   spec

	mu       sync.Mutex
	settings requestSettings
	// acceptedLimit is an output limit that the server is taken to accept, and limitCeiling the highest that it may.
	acceptedLimit, limitCeiling int64
	// overrun is reserved on top of each request's own bound, once the server has billed for more than that.
	overrun labeler.Tokens
}

type requestSettings struct {
	dialect
	outputLimit int64
}

// reply is a model's text, which is empty unless the model finished: a cut-off "no" may have been "not sure".
type reply struct {
	text      string
	isRefusal bool
}

type completion struct {
	Choices []struct {
		FinishReason string `json:"finish_reason"`
		Message      struct {
			Content          string `json:"content"`
			Refusal          string `json:"refusal"`
			ReasoningContent string `json:"reasoning_content"`
			Reasoning        string `json:"reasoning"`
		} `json:"message"`
	} `json:"choices"`
}

// newChat starts with an output limit of twice expectedOutputTokens, but at least minOutputLimit.
func newChat(client *openai.Client, spec spec, minOutputLimit, expectedOutputTokens int64) *chat {
	return &chat{
		client: client, spec: spec, acceptedLimit: minOutputLimit, limitCeiling: maxOutputLimit,
		settings: requestSettings{dialect{omitsSchema: spec.isPlain}, min(max(minOutputLimit, 2*expectedOutputTokens), maxOutputLimit)},
	}
}

// complete repeats a request while a change of its parameters may help. If fixedDialect is not nil, it keeps to that one.
// An error of the kind remote.Rejected concerns the prompt, or a parameter that the error does not name.
func (c *chat) complete(ctx, inFlightCtx context.Context, p *prompt, charge *openai.Charge, fixedDialect *dialect) (reply, error) {
	for {
		var sent requestSettings
		var response completion
		billed, err := c.client.Post(ctx, inFlightCtx, openai.Request{Path: "chat/completions", Charge: charge, Build: func() (any, labeler.Tokens) {
			c.mu.Lock()
			defer c.mu.Unlock()
			if sent = c.settings; fixedDialect != nil {
				sent.dialect = *fixedDialect
			}
			return c.buildBody(p, sent), labeler.Tokens{Input: p.getMaxTokens() + c.overrun.Input, Output: max(sent.outputLimit, c.overrun.Output)}
		}}, &response)
		c.recordOverrun(billed, labeler.Tokens{Input: p.getMaxTokens(), Output: sent.outputLimit})

		kind := remote.GetKind(err)
		switch {
		case kind == remote.Rejected && c.adaptToRejection(sent, err.Error(), fixedDialect == nil):
			continue
		case err != nil && kind != remote.OutputLimit:
			return reply{}, err
		case p.isTruncated(billed.Input):
			return reply{}, &remote.Error{Kind: remote.Rejected, Message: fmt.Sprintf(
				"the server read only %d tokens of a prompt of %d bytes, so its context is too small", billed.Input, p.text.Len())}
		}
		result, isCutOff := readCompletion(response)
		// A reply that stops short of the limit was cut by the server's context, which a higher limit does not help.
		if kind == remote.OutputLimit || isCutOff && (billed.Output == 0 || billed.Output >= sent.outputLimit*9/10) {
			if c.raiseOutputLimit(sent.outputLimit) {
				continue
			}
		}
		c.mu.Lock()
		c.acceptedLimit = max(c.acceptedLimit, sent.outputLimit)
		c.mu.Unlock()
		return result, nil
	}
}

func (c *chat) buildBody(p *prompt, settings requestSettings) map[string]any {
	body := map[string]any{"model": c.spec.model, "messages": p.buildMessages()}
	if settings.usesMaxCompletionTokens {
		body["max_completion_tokens"] = settings.outputLimit
	} else {
		body["max_tokens"] = settings.outputLimit
	}
	if !settings.omitsSchema {
		body["response_format"] = map[string]any{
			"type": "json_schema", "json_schema": map[string]any{"name": "answers", "strict": true, "schema": p.schema},
		}
	}
	if c.spec.temperature != nil {
		body["temperature"] = *c.spec.temperature
	}
	if c.spec.reasoningEffort != "" {
		body["reasoning_effort"] = c.spec.reasoningEffort
	}
	return body
}

func readCompletion(response completion) (result reply, isCutOff bool) {
	if len(response.Choices) == 0 {
		return reply{}, false
	}
	choice := response.Choices[0]
	switch message := choice.Message; {
	case message.Refusal != "" || strings.HasPrefix(choice.FinishReason, "content_filter"):
		return reply{isRefusal: true}, false
	case choice.FinishReason == "length":
		return reply{}, true
	case strings.TrimSpace(message.Content) == "":
		// With a schema, LM Studio puts a reasoning model's whole reply here.
		return reply{text: message.ReasoningContent + message.Reasoning}, false
	default:
		return reply{text: message.Content}, false
	}
}

// recordOverrun makes later reservations hold for a server that does not keep to the output limit or to the input bound.
func (c *chat) recordOverrun(billed, bound labeler.Tokens) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.overrun.Input = max(c.overrun.Input, 2*(billed.Input-bound.Input))
	if billed.Output > bound.Output {
		c.overrun.Output = max(c.overrun.Output, outputLimitGrowth*billed.Output)
	}
}

// raiseOutputLimit reports whether the limit is now above reachedLimit. Only the model can show how much its reasoning needs.
func (c *chat) raiseOutputLimit(reachedLimit int64) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.acceptedLimit = max(c.acceptedLimit, reachedLimit)
	c.settings.outputLimit = max(c.settings.outputLimit, min(outputLimitGrowth*reachedLimit, c.limitCeiling))
	return c.settings.outputLimit > reachedLimit
}

// adaptToRejection reports whether the next request would differ from the rejected one.
func (c *chat) adaptToRejection(sent requestSettings, message string, mayChangeDialect bool) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if mayChangeDialect {
		if c.settings.dialect = c.settings.adaptToError(message); c.settings.dialect != sent.dialect {
			return true
		}
	}
	if sent.outputLimit > c.acceptedLimit && strings.Contains(message, "token") {
		// The limit may be above the model's own, or above what its context leaves.
		c.limitCeiling = max(c.acceptedLimit, min(c.limitCeiling, sent.outputLimit/2))
		c.settings.outputLimit = min(c.settings.outputLimit, c.limitCeiling)
	}
	return c.settings.outputLimit < sent.outputLimit
}

// negotiateDialect sends a prompt that any server accepts in each dialect, and keeps the first that works.
// If none does, it returns the first error.
func (c *chat) negotiateDialect(ctx, inFlightCtx context.Context, p *prompt, charge *openai.Charge) error {
	var rejections []error
	for _, alternative := range c.getDialect().listAlternatives() {
		_, err := c.complete(ctx, inFlightCtx, p, charge, &alternative)
		if err == nil {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.settings.dialect = alternative
		}
		if remote.GetKind(err) != remote.Rejected {
			return err
		}
		rejections = append(rejections, err)
	}
	return rejections[0]
}

func (c *chat) getDialect() dialect {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.settings.dialect
}
