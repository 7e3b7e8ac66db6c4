package main

import (
	"encoding/json/v2"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/akin/akin/internal/akintest"
	"github.com/akin/akin/internal/retry"
	"github.com/akin/akin/services/oracle/labelers/llm/llmtest"
)

// billingService is an http labeler that bills each idempotency key once. It holds its responses until released.
type billingService struct {
	url string
	// received has a value for each request, as far as its capacity allows.
	received chan struct{}
	release  func()

	mu   sync.Mutex
	keys map[string]bool
}

func newBillingService(d desk) *billingService {
	released := make(chan struct{})
	s := &billingService{received: make(chan struct{}, 64), release: sync.OnceFunc(func() { close(released) }), keys: map[string]bool{}}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var question struct {
			A, B struct{ Fields map[string]string }
		}
		if json.UnmarshalRead(r.Body, &question, json.MatchCaseInsensitiveNames(true)) != nil {
			return
		}
		s.mu.Lock()
		s.keys[r.Header.Get("Idempotency-Key")] = true
		s.mu.Unlock()
		select {
		case s.received <- struct{}{}:
		default:
		}
		<-released
		_, _ = fmt.Fprintf(w, `{"answer": %t}`, question.A.Fields["text"][0] == question.B.Fields["text"][0])
	}))
	d.Cleanup(server.Close)
	d.Cleanup(s.release)
	s.url = server.URL
	return s
}

func (s *billingService) waitForRequests(count int) {
	for range count {
		<-s.received
	}
}

func (s *billingService) countBilled() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.keys)
}

func countAnswers(d desk, flags ...string) int {
	return strings.Count(d.akin(0, append([]string{"runs", "export", "items", "answers"}, flags...)...).out, "\n") - 1
}

func TestAHangupKeepsTheAnswersInFlight(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGHUP")
	}
	d := newDesk(t, 60)
	service := newBillingService(d)
	process := d.start("solve", "items.csv", "--labeler", service.url, "--in-flight=4")
	service.waitForRequests(4)
	process.Signal(syscall.SIGHUP)
	process.Signal(syscall.SIGHUP)
	service.release()
	if exitCode, answerCount := process.Wait(), countAnswers(d); exitCode < 0 || answerCount != service.countBilled() {
		t.Errorf("exit code %d, with %d of %d answers kept", exitCode, answerCount, service.countBilled())
	}
}

func TestAServicesAnswersAreFetchedAfterAKill(t *testing.T) {
	d := newDesk(t, 60)
	service := newBillingService(d)
	solve := []string{"solve", "items.csv", "--labeler", service.url, "--in-flight=4", "--json"}
	process := d.start(append(solve, "--budget=4")...)
	service.waitForRequests(4)
	process.Kill()
	service.release()
	if s := d.akin(3, append(solve, "--seed=2")...).summary(); s.Questions != 4 || s.Spent.Questions != 4 || service.countBilled() != 4 {
		t.Errorf("%d answers, %d questions counted and %d billed", s.Questions, s.Spent.Questions, service.countBilled())
	}
}

func TestAServersRunStopsWithItsClientUnlessDetached(t *testing.T) {
	d := newDesk(t, 60)
	service := newBillingService(d)
	server := "--server=" + d.serve("--labeler=paid="+service.url)
	solve := []string{"solve", "items.csv", server, "--labeler=server:paid", "--in-flight=4"}
	d.akin(2, append(solve, "--max-cost=5")...).says("--price")
	waitForState := func(state string) {
		for !strings.Contains(d.akin(0, "runs", "list", server).out, state) {
			d.must(retry.Sleep(d.Context(), 200*time.Millisecond))
		}
	}

	process := d.start(solve...)
	service.waitForRequests(4)
	process.Kill()
	waitForState("cancelled")
	if service.release(); service.countBilled() != 4 {
		t.Errorf("%d questions were bought", service.countBilled())
	}
	d.akin(0, append(solve, "--detach")...)
	waitForState(" met ")
}

func TestAModelThatAlwaysSaysYesGetsNoConfidence(t *testing.T) {
	d := newDesk(t, 60)
	model := &llmtest.Server{Together: func(_, _ map[string]string) bool { return true }}
	environment := []string{"AKIN_DATA=", "OPENAI_BASE_URL=" + model.Start(t), "OPENAI_API_KEY=" + llmtest.Key}
	process := akintest.StartProgram(d, d.folder, environment, d.self(),
		"as-akin", "solve", "items.csv", "--labeler=llm:judge?pairs=2", "--question=Same?", "--budget=1000", "--json").Expect(3)
	if s := (output{desk: d, out: process.Stdout()}).says("no information").summary(); s.Exact != nil || s.Questions > 100 {
		t.Errorf("the summary is %+v", s)
	}
}
