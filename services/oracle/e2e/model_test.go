//go:build e2e

package e2e

import (
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/akin/akin/internal/akintest"
	"github.com/akin/akin/internal/simulate"
	"github.com/akin/akin/services/oracle/labelers/llm/llmtest"
)

func TestAModelRunSurvivesFaultsAndKillsWithinItsCaps(t *testing.T) {
	const inputPrice, outputPrice = 100, 400
	w := newWorld(t).set(simulate.Uniform(150, 4, 1, 1))
	faults := []llmtest.Fault{
		llmtest.RateLimit, llmtest.ServerError, llmtest.BadGateway, llmtest.Stall,
		llmtest.CutOff, llmtest.BrokenBody, llmtest.Malformed, llmtest.Refusal,
	}
	var doomed atomic.Pointer[akintest.Process]
	model := &llmtest.Server{
		Together: func(a, b map[string]string) bool { return w.together(a["name"], b["name"]) },
		Fault: func(request llmtest.Request) llmtest.Fault {
			if request.Number%25 == 24 {
				if akin := doomed.Swap(nil); akin != nil {
					akin.Kill()
				}
			}
			if draw := rand.New(rand.NewPCG(1, uint64(request.Number))).IntN(4 * len(faults)); draw < len(faults) {
				return faults[draw]
			}
			return llmtest.None
		},
	}
	env := []string{"OPENAI_BASE_URL=" + model.Start(t), "OPENAI_API_KEY=" + llmtest.Key}
	var printed string
	solve := func(killed bool, caps ...string) *akintest.Process {
		akin := w.solve(env, append(caps, "--labeler", "llm:judge?pairs=3", "--question", "Same kind?", "--price", "100,400", "--labeler-timeout", "2s")...)
		if killed {
			doomed.Store(akin)
		}
		akin.Wait()
		printed += akin.Stdout() + akin.Stderr()
		t.Logf("with %v: exit %d, %d questions received, a bill of %.2f", caps, akin.Wait(), model.CountBilledQuestions(), model.Bill(inputPrice, outputPrice))
		return akin
	}

	solve(false).Expect(2)
	solve(true, "--budget", "150").Expect(-1)
	if s := summaryOf(solve(false).Expect(3)); s.Stop != "budget" || model.CountBilledQuestions() > 150 {
		t.Fatalf("%+v, after %d questions", s, model.CountBilledQuestions())
	}
	solve(true, "--budget", "5000", "--max-cost", "8").Expect(-1)
	if s := summaryOf(solve(false).Expect(3)); s.Stop != "cost" || s.Spent.Cost > 8 || model.Bill(inputPrice, outputPrice) > s.Spent.Cost {
		t.Fatalf("%+v, with a bill of %v", s, model.Bill(inputPrice, outputPrice))
	}
	t.Logf("%+v", summaryOf(solve(false, "--max-cost", "500").Expect(0)))
	w.expectExact()

	folder := os.DirFS(w.dir)
	must(0, fs.WalkDir(folder, ".", func(path string, _ fs.DirEntry, err error) error {
		content, _ := fs.ReadFile(folder, path)
		printed += string(content)
		return err
	}))
	if strings.Contains(printed, llmtest.Key) {
		t.Error("the key was printed or stored")
	}
}

func TestTheBillNeverPassesMaxCost(t *testing.T) {
	const inputPrice, outputPrice, startCount = 100, 400, 5
	for seed := range uint64(8) {
		random := rand.New(rand.NewPCG(seed, 0))
		w := newWorld(t).set(simulate.Uniform(600, 4, 1, 1))
		maxCost, faultRate := 4+12*random.Float64(), 0.3*random.Float64()
		var running atomic.Pointer[akintest.Process]
		model := &llmtest.Server{
			Together: func(a, b map[string]string) bool { return w.together(a["name"], b["name"]) },
			Thinking: random.IntN(2) * random.IntN(600),
			// The thinking is billed, but shows only in the total.
			Edit: func(_ llmtest.Request, completion *llmtest.Completion) { completion.CompletionTokens = 3 },
			Fault: func(request llmtest.Request) llmtest.Fault {
				draw := rand.New(rand.NewPCG(seed, uint64(1+request.Number)))
				akin := running.Load()
				if akin == nil {
					return llmtest.None
				}
				if draw.IntN(25) == 0 {
					akin.Signal([]os.Signal{os.Kill, os.Kill, syscall.SIGTERM, syscall.SIGHUP}[draw.IntN(4)])
				}
				faults := []llmtest.Fault{llmtest.RateLimit, llmtest.NoQuota, llmtest.CutOff, llmtest.BrokenBody, llmtest.Malformed, llmtest.Refusal, llmtest.SkipsPair}
				if draw.Float64() < faultRate {
					return faults[draw.IntN(len(faults))]
				}
				return llmtest.None
			},
		}
		env := []string{"OPENAI_BASE_URL=" + model.Start(t), "OPENAI_API_KEY=" + llmtest.Key}
		var exitCodes []int
		for start := range startCount {
			akin := w.solve(env, "--labeler", fmt.Sprint("llm:judge?pairs=", 1+random.IntN(4)), "--question", "Same kind?",
				"--price", "100,400", "--max-cost", fmt.Sprint(maxCost))
			// The last start has no faults, so it spends all that the cap leaves.
			if running.Store(nil); start < startCount-1 {
				running.Store(akin)
			}
			exitCodes = append(exitCodes, akin.Wait())
		}
		bill := model.Bill(inputPrice, outputPrice)
		t.Logf("seed %d: a bill of %.2f under a cap of %.2f, with the exit codes %v", seed, bill, maxCost, exitCodes)
		if bill > maxCost || bill == 0 {
			t.Errorf("seed %d: the bill is %v", seed, bill)
		}
	}
}
