package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/akin/akin/internal/akintest"
)

// embedder is an OpenAI-compatible endpoint whose vectors tell a text's first letter.
type embedder struct {
	sync.Mutex
	url  string
	sold []string
	// trouble, if it returns true, has answered the request in place of the endpoint.
	trouble func(w http.ResponseWriter, texts []string) bool
	// omitsIndex keeps the order and sends no index, as Gemini does.
	omitsIndex bool
}

const embedderKey = "sk-key-for-this-test"

func newEmbedder(d desk) *embedder {
	e := &embedder{}
	server := httptest.NewServer(e)
	d.Cleanup(server.Close)
	e.url = server.URL + "/v1"
	return e
}

func (e *embedder) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	e.Lock()
	defer e.Unlock()
	w.Header().Set("Content-Type", "application/json")
	var request struct {
		Model string
		Input []string
	}
	switch {
	case r.Header.Get("Authorization") != "Bearer "+embedderKey:
		w.WriteHeader(http.StatusUnauthorized)
	case json.NewDecoder(r.Body).Decode(&request) != nil || r.URL.Path != "/v1/embeddings" || request.Model != "letters":
		w.WriteHeader(http.StatusNotFound)
		_, _ = fmt.Fprintf(w, `{"error": {"message": "no such model for %s"}}`, embedderKey)
	case e.trouble == nil || !e.trouble(w, request.Input):
		var data []map[string]any
		for i, text := range slices.Backward(request.Input) {
			vector := make([]float32, 40)
			vector[text[0]%4], vector[4+text[len(text)-1]%32] = 1, 0.3
			data = append(data, map[string]any{"object": "embedding", "index": i, "embedding": vector})
		}
		if e.omitsIndex {
			slices.Reverse(data)
			for _, entry := range data {
				delete(entry, "index")
			}
		}
		e.sold = append(e.sold, request.Input...)
		_ = json.NewEncoder(w).Encode(map[string]any{"object": "list", "model": request.Model, "data": data, "usage": map[string]int{"prompt_tokens": len(request.Input)}})
	}
}

// solve runs akin against the endpoint, and returns all that it printed and every text sold so far.
func (e *embedder) solve(d desk, code int, key, model string, trouble func(http.ResponseWriter, []string) bool, flags ...string) (output, []string) {
	d.Helper()
	e.Lock()
	e.trouble = trouble
	e.Unlock()
	process := akintest.StartProgram(d, d.folder, []string{"AKIN_DATA=", "OPENAI_BASE_URL=" + e.url, "OPENAI_API_KEY=" + key},
		d.self(), append([]string{"as-akin", "solve", "items.csv", "--labeler=truth:truth.csv", "--show=text", "--out=out.csv", "--embed", model}, flags...)...)
	printed := process.Expect(code).Stderr()
	if strings.Contains(printed, key) {
		d.Errorf("the key is in:\n%s", printed)
	}
	e.Lock()
	defer e.Unlock()
	return output{desk: d, out: process.Stdout(), err: printed}, slices.Sorted(slices.Values(e.sold))
}

func TestEachShownTextIsEmbeddedOnce(t *testing.T) {
	d := newDesk(t, 0)
	e := newEmbedder(d)
	var texts []string
	writeItems := func(n int) {
		d.writeItems(n)
		lines := d.lines("items.csv")
		d.write("items.csv", strings.Join(lines, ",secret\n")+",secret\n")
		texts = nil
		for _, line := range lines[1:] {
			texts = append(texts, strings.Split(line, ",")[1])
		}
		slices.Sort(texts)
	}

	writeItems(100)
	requests := 0
	out, _ := e.solve(d, 1, embedderKey, "letters", func(w http.ResponseWriter, _ []string) bool {
		switch requests++; requests {
		case 1:
			w.Header().Set("Retry-After-Ms", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		case 3:
			_, _ = fmt.Fprint(w, `{"data": []}`)
		}
		return requests == 1 || requests == 3
	})
	out.says("0 vectors for")

	for _, n := range []int{100, 120} {
		writeItems(n)
		if _, sold := e.solve(d, 0, embedderKey, "letters", nil); !slices.Equal(sold, texts) {
			t.Errorf("for %d items the endpoint sold %q", n, sold)
		}
		d.expectExact("out.csv")
	}
}

func TestABadKeyOrEmbeddingModelIsNamed(t *testing.T) {
	d := newDesk(t, 8)
	e := newEmbedder(d)
	out, _ := e.solve(d, 2, "sk-another-key", "letters", nil)
	out.says("OPENAI_API_KEY")
	out, _ = e.solve(d, 2, embedderKey, "lettres", nil)
	out.says("no such model", `"lettres"`)
}

func TestEmbeddingEndpointBehaviors(t *testing.T) {
	rejectIf := func(matches func(text string) bool, status int, body string) func(http.ResponseWriter, []string) bool {
		return func(w http.ResponseWriter, texts []string) bool {
			if !slices.ContainsFunc(texts, matches) {
				return false
			}
			w.WriteHeader(status)
			_, _ = fmt.Fprint(w, body)
			return true
		}
	}
	rejectionCount := 0
	for name, c := range map[string]struct {
		trouble    func(http.ResponseWriter, []string) bool
		omitsIndex bool
		expected   string
	}{
		// The body is as llama.cpp b9222 sent it.
		"a 512-token limit": {trouble: rejectIf(func(text string) bool { return len(text) > 2048 }, 500, `{"error":{"code":500,"message":`+
			`"input (1602 tokens) is too large to process. increase the physical batch size (current batch size: 512)","type":"server_error"}}`)},
		"a per-minute quota": {trouble: rejectIf(func(string) bool { rejectionCount++; return rejectionCount <= 15 }, 429,
			`[{"error":{"code":429,"message":"You exceeded your current quota. Please retry in 1ms.","status":"RESOURCE_EXHAUSTED"}}]`)},
		"no index": {omitsIndex: true},
		"a refused text": {expected: `"x9" gets no embedding`,
			trouble: rejectIf(func(text string) bool { return text == "q9" }, 400, `{"error":{"message":"flagged"}}`)},
	} {
		t.Run(name, func(t *testing.T) {
			d := newDesk(t, 60)
			d.write("items.csv", strings.Replace(d.read("items.csv"), "x5,q5", "x5,q5"+strings.Repeat(" long", 1500), 1))
			e := newEmbedder(d)
			e.omitsIndex = c.omitsIndex
			out, _ := e.solve(d, 0, embedderKey, "letters", c.trouble)
			out.says(c.expected)
			d.expectExact("out.csv")
		})
	}
}

func TestEmbeddingsAreValidatedFirstCappedAndCounted(t *testing.T) {
	d := newDesk(t, 200)
	e := newEmbedder(d)
	for flags, exitCode := range map[string]int{
		"--budget=0": 3, "--algorithm=unknown": 2, "--algorithm=convex": 2, "--repeats=1000": 2, "--max-error=7": 2,
		"--labeler=llm:judge --question=Same?": 2, "--max-cost=1 --price=0.01": 2,
	} {
		if _, sold := e.solve(d, exitCode, embedderKey, "letters", nil, strings.Fields(flags)...); len(sold) > 0 {
			t.Fatalf("%s bought %d embeddings", flags, len(sold))
		}
	}
	// A text costs 1, and a request reserves about 250.
	out, sold := e.solve(d, 3, embedderKey, "letters", nil, "--json", "--embed-price=1e6", "--max-cost=300", "--price=1000")
	if s := out.summary(); len(sold) == 0 || len(sold) == 200 || s.Stop != "cost" || s.Spent.Cost != float64(len(sold)) || s.Spent.InputTokens != int64(len(sold)) {
		t.Errorf("%d embeddings were bought, and the summary is %+v with %+v", len(sold), s, s.Spent)
	}
}

func TestEmbeddingsCanHaveTheirOwnEndpoint(t *testing.T) {
	d := newDesk(t, 40)
	e := newEmbedder(d)
	environment := []string{"AKIN_DATA=", "OPENAI_BASE_URL=" + e.url + "/wrong", "OPENAI_API_KEY=other", "AKIN_EMBED_BASE_URL=" + e.url}
	arguments := []string{"as-akin", "solve", "items.csv", "--labeler=truth:truth.csv", "--embed=letters"}
	akintest.StartProgram(d, d.folder, environment, d.self(), arguments...).Expect(2).Await("AKIN_EMBED_API_KEY")
	akintest.StartProgram(d, d.folder, append(environment, "AKIN_EMBED_API_KEY="+embedderKey), d.self(), arguments...).Expect(0)
}

func TestEmbeddingsSaveQuestions(t *testing.T) {
	const items = 400
	d := newDesk(t, items)
	rows := "id,x,y,z\n"
	for i := items - 1; i >= 0; i-- {
		rows += fmt.Sprintf("x%d,%d,%d,%g\n", i, i%2, i%4/2, float64(i%97)/400)
	}
	d.write("vectors.csv", rows)
	d.write("ragged.csv", strings.Replace(rows, "x397,1,", "x397,", 1))
	solve := []string{"solve", "items.csv", "--labeler=truth:truth.csv", "--memberships=1", "--out=out.csv", "--json"}
	d.akin(2, append(solve, "--embeddings=ragged.csv")...).says("ragged.csv, line 4")

	blind := d.akin(0, append(solve, "--run=blind", "--no-features")...).summary()
	helped := d.akin(0, append(solve, "--embeddings=vectors.csv")...).summary()
	d.expectExact("out.csv")
	if helped.Features != "vectors" || helped.Questions >= blind.Questions {
		t.Errorf("with the features %q it took %d questions, and with none %d", helped.Features, helped.Questions, blind.Questions)
	}
}
