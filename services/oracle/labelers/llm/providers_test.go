package llm

import (
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/services/oracle/labeler/labelertest"
	"github.com/akin/akin/services/oracle/labelers/llm/llmtest"
)

// These two are as llama.cpp b9222 sent them.
const (
	llamaContextExceeded = `{"error":{"code":400,"message":"request (1631 tokens) exceeds the available context size (1024 tokens), ` +
		`try increasing it","type":"exceed_context_size_error","n_prompt_tokens":1631,"n_ctx":1024}}`
	llamaNoImages = `{"error":{"code":500,"message":"image input is not supported - hint: if this is unexpected, you may need to ` +
		`provide the mmproj","type":"server_error"}}`
)

type predicate = func(llmtest.Request) bool

func everyRequest(llmtest.Request) bool { return true }

func everyOtherRequest(request llmtest.Request) bool {
	return request.Number < 20 && request.Number%2 == 0
}

func containsText(text string) predicate {
	return func(request llmtest.Request) bool { return strings.Contains(request.Text, text) }
}

func rejectIf(matches predicate, response llmtest.Response) func(llmtest.Request) *llmtest.Response {
	return func(request llmtest.Request) *llmtest.Response {
		if matches(request) {
			return &response
		}
		return nil
	}
}

func replaceIfCutOff(body string) func(llmtest.Request, *llmtest.Completion) {
	return func(_ llmtest.Request, completion *llmtest.Completion) {
		if completion.FinishReason == "length" {
			completion.Replacement = &llmtest.Response{Status: 400, Body: body}
		}
	}
}

func wrapContent(format string) func(llmtest.Request, *llmtest.Completion) {
	return func(_ llmtest.Request, completion *llmtest.Completion) {
		completion.Message["content"] = fmt.Sprintf(format, completion.Message["content"])
	}
}

func formatGeminiQuotaError(period string) string {
	return `[{"error":{"code":429,"message":"You exceeded your current quota, please check your plan and billing details.",` +
		`"status":"RESOURCE_EXHAUSTED","details":[{"violations":[{"quotaId":"GenerateRequests` + period + `PerProjectPerModel-FreeTier"}]},` +
		`{"@type":"type.googleapis.com/google.rpc.RetryInfo","retryDelay":"0.002s"}]}}]`
}

func TestProviderBehaviors(t *testing.T) {
	const pairCount, longItem = 24, 6
	isLong := containsText("verbose")
	var busySlots atomic.Int32
	for _, c := range []struct {
		name   string
		server *llmtest.Server
		// query and environment configure the endpoint.
		query       string
		environment map[string]string
		// hasExactCost and hasExactBudget say that the ledger must count the bill and the answers, and nothing more.
		hasExactCost, hasExactBudget bool
		skipsLongItem                bool
		expectedError                string
	}{
		{name: "Gemini reports thinking only in the total", hasExactCost: true, server: &llmtest.Server{
			Thinking: 650, Edit: func(_ llmtest.Request, c *llmtest.Completion) { c.CompletionTokens = 3 },
		}},
		{name: "OpenAI's reasoning models reject max_tokens, and an overrun is a 400", server: &llmtest.Server{
			Thinking: 2000,
			Reject: rejectIf(func(r llmtest.Request) bool { return r.MaxTokens > 0 }, llmtest.Response{Status: 400, Body: `{"error":{"message":` +
				`"Unsupported parameter: 'max_tokens' is not supported with this model. Use 'max_completion_tokens' instead.",` +
				`"type":"invalid_request_error","param":"max_tokens","code":"unsupported_parameter"}}`}),
			Edit: replaceIfCutOff(`{"error":{"message":"Could not finish the message because max_tokens or model output limit was reached. ` +
				`Please try again with higher max_tokens.","type":"invalid_request_error","param":null,"code":null}}`),
		}},
		{name: "Groq fails to validate a cut-off reply, and bounds the limit", server: &llmtest.Server{
			Thinking: 6000,
			Reject: rejectIf(func(r llmtest.Request) bool { return r.MaxTokens > 8192 }, llmtest.Response{Status: 400,
				Body: "{\"error\":{\"message\":\"`max_tokens` must be less than or equal to `8192`\",\"type\":\"invalid_request_error\"}}"}),
			Edit: replaceIfCutOff(`{"error":{"message":"Failed to generate JSON. Please adjust your prompt.","code":"json_validate_failed",` +
				`"failed_generation":"max completion tokens reached before generating a valid document"}}`),
		}},
		{name: "a 429 is not billed", hasExactCost: true, hasExactBudget: true, server: &llmtest.Server{
			Reject: rejectIf(everyOtherRequest, llmtest.Response{Status: 429, Header: http.Header{"Retry-After-Ms": {"2"}, "Retry-After": {"3600"}}}),
		}},
		{name: "Gemini's per-minute quota", hasExactBudget: true, server: &llmtest.Server{
			Reject: rejectIf(everyOtherRequest, llmtest.Response{Status: 429, Body: formatGeminiQuotaError("PerMinute")}),
		}},
		{name: "llama.cpp's context is exceeded", skipsLongItem: true, hasExactCost: true, server: &llmtest.Server{
			Reject: rejectIf(isLong, llmtest.Response{Status: 400, Body: llamaContextExceeded}),
		}},
		{name: "vLLM's error has an integer code and no envelope", skipsLongItem: true, server: &llmtest.Server{
			Reject: rejectIf(isLong, llmtest.Response{Status: 400,
				Body: `{"object":"error","message":"This model's maximum context length is 4096 tokens.","type":"BadRequestError","code":400}`}),
		}},
		{name: "OpenRouter flags an item with a 403", skipsLongItem: true, server: &llmtest.Server{
			Reject: rejectIf(isLong, llmtest.Response{Status: 403,
				Body: `{"error":{"code":403,"message":"Your input was flagged","metadata":{"reasons":["violence"]}}}`}),
		}},
		{name: "an image format is unsupported", skipsLongItem: true, server: &llmtest.Server{
			Reject: rejectIf(isLong, llmtest.Response{Status: 400,
				Body: `{"error":{"message":"You uploaded an unsupported image.","code":"invalid_image_format"}}`}),
		}},
		{name: "llama.cpp refuses an image with a 500", skipsLongItem: true, server: &llmtest.Server{
			Reject: rejectIf(isLong, llmtest.Response{Status: 500, Body: llamaNoImages}),
		}},
		// TestConcurrencyAdaptsToTheServer in package remote has the server that queues silently.
		{name: "Ollama serves one request at a time", hasExactBudget: true, server: &llmtest.Server{
			Reject: rejectIf(func(llmtest.Request) bool { return !busySlots.CompareAndSwap(0, 1) },
				llmtest.Response{Status: 503, Body: `{"error":"server busy, please try again.  maximum pending requests exceeded"}`}),
			Edit: func(llmtest.Request, *llmtest.Completion) { busySlots.Store(0) },
		}},
		{name: "Ollama cuts a long prompt and answers", skipsLongItem: true, server: &llmtest.Server{
			Edit: func(_ llmtest.Request, c *llmtest.Completion) {
				if c.PromptTokens > 2048 {
					c.PromptTokens, c.Message["content"] = 1026, "1: unsure"
				}
			},
		}},
		{name: "Ollama ignores max_completion_tokens", hasExactCost: true, server: &llmtest.Server{Thinking: 900, IgnoredLimit: "max_completion_tokens"}},
		{name: "a server ignores every limit", hasExactCost: true, hasExactBudget: true, server: &llmtest.Server{Thinking: 900, IgnoredLimit: "all"}},
		{name: "DeepSeek refuses json_schema", hasExactBudget: true, server: &llmtest.Server{
			Reject: rejectIf(func(r llmtest.Request) bool { return r.Structured }, llmtest.Response{Status: 400,
				Body: `{"error":{"message":"This response_format type is unavailable now","type":"invalid_request_error"}}`}),
		}},
		{name: "a server refuses json_schema and does not say so", server: &llmtest.Server{
			Reject: rejectIf(func(r llmtest.Request) bool { return r.Structured }, llmtest.Response{Status: 422, Body: "Unprocessable"}),
		}},
		{name: "Anthropic ignores json_schema", hasExactBudget: true, server: &llmtest.Server{
			Edit: wrapContent("Here is my judgement {as asked}:\n```json\n%s\n```\nI hope this helps."),
		}},
		{name: "the reply starts with a thought", hasExactBudget: true, server: &llmtest.Server{Edit: wrapContent("<thought>\n1: unsure\n</thought>%s")}},
		{name: "LM Studio answers in reasoning_content", hasExactBudget: true, server: &llmtest.Server{
			Edit: func(_ llmtest.Request, c *llmtest.Completion) {
				c.Message["reasoning_content"], c.Message["content"] = c.Message["content"], ""
			},
		}},
		{name: "OpenRouter puts a rate limit inside a 200", hasExactBudget: true, server: &llmtest.Server{
			Reject: rejectIf(everyOtherRequest, llmtest.Response{Status: 200, Body: `{"error":{"code":429,"message":"Rate limited"}}`}),
		}},
		{name: "OpenRouter puts a failure inside a choice", server: &llmtest.Server{
			Reject: rejectIf(func(r llmtest.Request) bool { return r.Number < 4 }, llmtest.Response{Status: 200,
				Body: `{"choices":[{"finish_reason":"error","message":{"content":"1: unsure"},"error":{"code":502,"message":"Provider down"}}]}`}),
		}},
		{name: "OpenRouter puts a lack of credit inside a 200", expectedError: "Insufficient credits", server: &llmtest.Server{
			Reject: rejectIf(everyRequest, llmtest.Response{Status: 200, Body: `{"error":{"code":402,"message":"Insufficient credits"}}`}),
		}},
		{name: "Gemini wraps its daily quota in an array", expectedError: "You exceeded your current quota", server: &llmtest.Server{
			Reject: rejectIf(everyRequest, llmtest.Response{Status: 429, Body: formatGeminiQuotaError("PerDay")}),
		}},
		{name: "OpenAI's credit is exhausted", expectedError: "Nothing is left", server: &llmtest.Server{
			Reject: rejectIf(everyRequest, llmtest.Response{Status: 429, Body: `{"error":{"message":"Nothing is left","code":"credit_balance_exhausted"}}`}),
		}},
		{
			name: "Azure needs its query and headers", hasExactBudget: true, query: "?api-version=2024-10-21",
			environment: map[string]string{"OPENAI_ORG_ID": "org-1", "OPENAI_PROJECT_ID": "project-1", "OPENAI_CUSTOM_HEADERS": "X-A: 1\nX-B: b:2"},
			server: &llmtest.Server{Reject: rejectIf(func(r llmtest.Request) bool {
				get := r.HTTP.Header.Get
				return r.HTTP.URL.RawQuery != "api-version=2024-10-21" || get("Api-Key") != llmtest.Key ||
					get("OpenAI-Organization")+get("OpenAI-Project")+get("X-A")+get("X-B") != "org-1project-11b:2"
			}, llmtest.Response{Status: 404})},
		},
	} {
		t.Run(c.name, func(t *testing.T) {
			texts := make([]string, pairCount+2)
			for i := range texts {
				texts[i] = strconv.Itoa(i)
			}
			texts[longItem] = strings.Repeat("a verbose item ", 700) + texts[longItem]
			run, server := withBudget(labelertest.New(t, texts...)), c.server
			server.Together, run.Start.Caps.MaxCost = newParityServer().Together, new(1000.0)
			model := newModel(t, server, "?pairs=2", func(config *Config) {
				environment := map[string]string{"OPENAI_BASE_URL": server.Start(t) + c.query, "OPENAI_API_KEY": llmtest.Key}
				maps.Copy(environment, c.environment)
				config.Endpoint = readEndpoint(t, environment)
			})
			pairs := append(labelertest.Chain(pairCount-1), answer.Pair{B: longItem})
			err := run.Ask(model, pairs...).Finish()

			ledger, bill := run.GetLedger(), server.Bill(inputPrice, outputPrice)
			spent := ledger.GetSpent()
			if c.expectedError != "" {
				labelertest.ExpectError(t, err, c.expectedError)
				if len(server.Requests()) > defaultConcurrency || spent.GetQuestions() > 0 || spent.GetCost() > 1e-9 {
					t.Errorf("%d requests were sent, and %v is counted", len(server.Requests()), spent)
				}
				return
			}
			labelertest.Must(t, err)
			if spent.GetCost() < bill-1e-9 || c.hasExactCost && math.Abs(spent.GetCost()-bill) > 1e-9 ||
				spent.GetQuestions() < int64(server.CountBilledQuestions()) || c.hasExactBudget && spent.GetQuestions() != pairCount {
				t.Errorf("%v is counted for a bill of %v and %d pairs", spent, bill, server.CountBilledQuestions())
			}
			if !c.skipsLongItem {
				run.ExpectRight(pairCount)
				return
			}
			unsure := slices.DeleteFunc(run.Answers(), func(line string) bool { return !strings.Contains(line, "unsure") })
			skippedIDs := slices.Collect(maps.Keys(ledger.GetSkippedItems()))
			if slices.Sort(unsure); !slices.Equal(unsure, []string{"0-6 unsure skipped", "6-7 unsure skipped"}) ||
				!slices.Equal(skippedIDs, []string{"item-6"}) || len(run.Answers()) != pairCount {
				t.Errorf("of %d answers %q are unsure, and the items %q are set aside", len(run.Answers()), unsure, skippedIDs)
			}
		})
	}
}
