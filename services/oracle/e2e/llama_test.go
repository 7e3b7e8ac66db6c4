//go:build e2e

package e2e

import (
	"os"
	"strings"
	"testing"

	"github.com/akin/akin/internal/akintest"
)

// startLlamaServer serves the GGUF file that an environment variable names on one thread, and returns the base URL.
func startLlamaServer(t *testing.T, variable string, flags ...string) string {
	model := os.Getenv(variable)
	if model == "" {
		t.Skipf("set %s to a GGUF file, and put llama-server on PATH, to test with a real model", variable)
	}
	server := akintest.StartProgram(t, t.TempDir(), nil, "llama-server", append(flags, "--model", model, "--port", "0", "--threads", "1", "--parallel", "1")...)
	return server.Await(`server is listening on (http://\S+)\s`) + "/v1"
}

// newFruitWorld has two clusters of words. With hasLongItem, item 0 is too long for either server.
func newFruitWorld(t *testing.T, itemCount int, hasLongItem bool) *world {
	names := strings.Fields("apple hammer banana wrench cherry screwdriver mango pliers peach chisel")[:itemCount]
	truth := make([][]int32, itemCount)
	for i := range names {
		truth[i] = []int32{int32(i % 2)}
	}
	if hasLongItem {
		names[0] = strings.Repeat("a sweet red apple ", 400) + "pie"
	}
	return newWorld(t).set(truth, names...)
}

func TestLlamaServerAsALabeler(t *testing.T) {
	env := []string{"OPENAI_BASE_URL=" + startLlamaServer(t, "AKIN_TEST_CHAT_GGUF", "--ctx-size", "1024")}
	for kind, setSize := range map[string]string{"pairs": "2", "sets": "10"} {
		t.Run(kind, func(t *testing.T) {
			solve := func(w *world) *akintest.Process {
				akin := w.solve(env, "--labeler", "llm:local", "--set-size", setSize, "--question", "Are both fruits, or both tools?",
					"--price", "1,1", "--max-cost", "0.05")
				t.Logf("exit code %d:\n%s", akin.State().ExitCode(), akin.Stdout())
				t.Log(akintest.Run(t, w.dir, nil, 0, "runs", "export", "items", "answers").Stdout())
				return akin
			}
			// A small model answers badly, and then akin must not claim a result.
			w := newFruitWorld(t, 10, false)
			if akin := solve(w); akin.Wait() == 0 {
				w.expectExact()
			} else if s := summaryOf(akin.Expect(3)); s.Questions == 0 || s.Spent.Cost > 0.05 {
				t.Errorf("the summary is %+v", s)
			}
			if !strings.Contains(solve(newFruitWorld(t, 3, true)).Stdout(), `The item \"0\" was set aside`) {
				t.Error("the item over the context is not named")
			}
		})
	}
}

func TestLlamaServerForEmbeddings(t *testing.T) {
	env := []string{"AKIN_EMBED_BASE_URL=" + startLlamaServer(t, "AKIN_TEST_EMBEDDING_GGUF", "--embeddings")}
	w := newFruitWorld(t, 10, true)
	akin := w.solve(env, "--labeler", w.serve(0).url, "--embed", "local", "--embed-price", "1", "--price", "0", "--max-cost", "0.05")
	akin.Wait()
	t.Logf("%s%s", akin.Stdout(), akin.Stderr())
	if s := summaryOf(akin); s.Spent.Cost == 0 || !strings.Contains(akin.Stdout(), `"features": "vectors"`) {
		t.Errorf("the summary is %+v", s)
	}
	w.expectExact()
}
