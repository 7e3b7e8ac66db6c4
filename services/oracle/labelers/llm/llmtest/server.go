// Package llmtest is a stand-in for an OpenAI-compatible endpoint. Its requests, replies and errors follow the API's
// reference for POST /v1/chat/completions, and use none of the client's types. Its hooks give it a provider's behavior.
package llmtest

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

// The only key and model that the server accepts.
const (
	Key   = "sk-test-0123456789abcdef"
	Model = "judge"
)

// Fault is a way for a request to go wrong.
type Fault int

// The faults. Those from CutOff on are billed.
const (
	None Fault = iota
	RateLimit
	NoQuota
	ServerError
	BadGateway
	CutOff
	Stall
	BrokenBody
	Malformed
	Refusal
	// SkipsPair omits the first pair, or the first item of a set.
	SkipsPair
)

// Pair is one line of a prompt.
type Pair struct {
	Pair int
	A, B map[string]string
}

// Request is what the server was asked.
type Request struct {
	Number int
	// Text is the user message, which holds the Pairs, or the Names and Items of a set.
	System, Text                   string
	Pairs                          []Pair
	Names                          []string
	Items                          []SetItem
	Images                         []string
	Structured                     bool
	MaxTokens, MaxCompletionTokens int
	HTTP                           *http.Request
}

// Response is sent as it is.
type Response struct {
	Status int
	Header http.Header
	Body   string
}

// Completion is a billed reply before it is sent.
type Completion struct {
	Message      map[string]any
	FinishReason string
	// PromptTokens, CompletionTokens and TotalTokens are reported, whatever was billed.
	PromptTokens, CompletionTokens, TotalTokens int
	// Replacement, if set, is sent instead.
	Replacement *Response
}

// Server answers by a rule, and keeps the bill.
type Server struct {
	Together func(a, b map[string]string) bool
	// GetGroupNames returns a new slice with the names of an item's groups. Sets need it.
	GetGroupNames func(fields map[string]string) []string
	// Fault, if set, chooses what happens to each request. Calls to it may overlap.
	Fault func(Request) Fault
	// Reject, if set, may answer a request without billing it. Edit may change a reply. Calls to them may overlap.
	Reject func(Request) *Response
	Edit   func(Request, *Completion)
	// IgnoredLimit names a parameter that does not limit the reply: "max_completion_tokens", or "all".
	IgnoredLimit string
	// Thinking is the tokens of reasoning that come before each reply.
	Thinking int

	mu                                             sync.Mutex
	requests                                       []Request
	inputTokens, outputTokens, billedQuestionCount int
}

// Start serves until the test ends, and returns the base URL.
func (s *Server) Start(t testing.TB) string {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /v1/chat/completions", s.complete)
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

// Requests returns every request that had the right key and model.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.requests[:len(s.requests):len(s.requests)]
}

// CountBilledQuestions counts the pairs and sets in the requests that were billed.
func (s *Server) CountBilledQuestions() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.billedQuestionCount
}

// Bill is what the requests cost at these prices for a million tokens.
func (s *Server) Bill(inputPrice, outputPrice float64) float64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return (float64(s.inputTokens)*inputPrice + float64(s.outputTokens)*outputPrice) / 1e6
}

func (s *Server) complete(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	body, _ := io.ReadAll(r.Body)
	request, model, err := parseRequest(body)
	request.HTTP = r
	switch key := strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "); {
	case key != Key:
		fail(w, http.StatusUnauthorized, "invalid_api_key", "Incorrect API key provided: "+key)
	case err != nil:
		fail(w, http.StatusBadRequest, "", err.Error())
	case model != Model:
		fail(w, http.StatusNotFound, "model_not_found", "The model "+model+" does not exist")
	default:
		s.mu.Lock()
		request.Number = len(s.requests)
		s.requests = append(s.requests, request)
		s.mu.Unlock()
		s.respond(w, r, request)
	}
}

func (s *Server) respond(w http.ResponseWriter, r *http.Request, request Request) {
	if s.Reject != nil {
		if rejection := s.Reject(request); rejection != nil {
			rejection.write(w)
			return
		}
	}
	fault := None
	if s.Fault != nil {
		fault = s.Fault(request)
	}
	switch fault {
	case RateLimit:
		w.Header().Set("Retry-After", "0")
		fail(w, http.StatusTooManyRequests, "rate_limit_exceeded", "Rate limit reached")
	case NoQuota:
		fail(w, http.StatusTooManyRequests, "insufficient_quota", "You exceeded your current quota")
	case ServerError:
		fail(w, http.StatusInternalServerError, "", "The server had an error")
	case BadGateway:
		http.Error(w, "<html>Bad Gateway</html>", http.StatusBadGateway)
	case Stall:
		s.generate(request, fault)
		<-r.Context().Done()
	case BrokenBody:
		whole := s.generate(request, fault).Body
		_, _ = io.WriteString(w, whole[:len(whole)/2])
	default:
		s.generate(request, fault).write(w)
	}
}

func (r *Response) write(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.Header)
	w.WriteHeader(r.Status)
	_, _ = io.WriteString(w, r.Body)
}

// generate makes a chat completion and bills it, at four bytes a token.
func (s *Server) generate(request Request, fault Fault) *Response {
	content := s.content(request, fault)
	c := Completion{Message: map[string]any{"role": "assistant", "content": content, "refusal": nil}, FinishReason: "stop"}
	in, out := len(request.System+request.Text)/4+85*len(request.Images), s.Thinking+len(content)/4+1
	limit := map[string]int{"": request.MaxTokens + request.MaxCompletionTokens, "max_completion_tokens": request.MaxTokens}[s.IgnoredLimit]
	switch {
	case limit > 0 && out > limit:
		c.Message["content"], c.FinishReason, out = "", "length", limit
	case fault == CutOff:
		c.Message["content"], c.FinishReason = "1: no", "length" // It would have gone on: "t sure".
	case fault == Malformed:
		c.Message["content"] = `No, wait: {"answers": [{"pair`
	case fault == Refusal:
		c.Message["content"], c.Message["refusal"] = nil, "No. I cannot help with that."
	}
	s.mu.Lock()
	s.inputTokens, s.outputTokens, s.billedQuestionCount = s.inputTokens+in, s.outputTokens+out, s.billedQuestionCount+max(1, len(request.Pairs))
	s.mu.Unlock()
	c.PromptTokens, c.CompletionTokens, c.TotalTokens = in, out, in+out
	if s.Edit != nil {
		s.Edit(request, &c)
	}
	body, _ := json.Marshal(map[string]any{
		"id": fmt.Sprint("chatcmpl-", request.Number), "object": "chat.completion", "created": 1, "model": Model,
		"choices": []any{map[string]any{"index": 0, "message": c.Message, "finish_reason": c.FinishReason, "logprobs": nil}},
		"usage":   map[string]int{"prompt_tokens": c.PromptTokens, "completion_tokens": c.CompletionTokens, "total_tokens": c.TotalTokens},
	})
	return cmp.Or(c.Replacement, &Response{Status: http.StatusOK, Body: string(body)})
}

func (s *Server) content(request Request, fault Fault) string {
	skippedCount := 0
	if fault == SkipsPair {
		skippedCount = 1
	}
	form, isJSON := "%d: %s", strings.Contains(request.System, "Reply with JSON")
	if len(request.Items) > 0 {
		return s.formatSetReply(request, request.Items[skippedCount:], isJSON)
	}
	if isJSON {
		form = `{"pair":%d,"answer":%q}`
	}
	var parts []string
	for _, pair := range request.Pairs[skippedCount:] {
		verdict := "no"
		if pair.B["id"] == "" && s.Together(pair.A, pair.B) {
			verdict = "yes"
		}
		parts = append(parts, fmt.Sprintf(form, pair.Pair, verdict))
	}
	if isJSON {
		return `{"answers":[` + strings.Join(parts, ",") + `]}`
	}
	return strings.Join(parts, "\n")
}

func fail(w http.ResponseWriter, status int, code, message string) {
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(map[string]any{
		"error": map[string]any{"message": message, "type": "invalid_request_error", "param": nil, "code": code},
	})
}
