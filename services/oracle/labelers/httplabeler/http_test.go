package httplabeler

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/services/oracle/labeler/labelertest"
	"github.com/akin/akin/services/oracle/remote"
)

func service(t *testing.T, handler http.HandlerFunc) (*Labeler, *httptest.Server) {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	l, err := New(server.URL+"/label?key=secret", "token", remote.Timing{Timeout: time.Second, InitialBackoff: time.Millisecond})
	labelertest.Must(t, err)
	return l, server
}

func TestRetriesKeepTheirKeyAndCountOnce(t *testing.T) {
	var mu sync.Mutex
	bodies := map[string]string{}
	l, server := service(t, func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		var question struct {
			Question string
			A, B     struct{ Fields map[string]string }
		}
		if json.Unmarshal(body, &question) != nil || question.Question != labelertest.Question || len(question.A.Fields) != 1 ||
			r.Header.Get("Authorization") != "Bearer token" {
			t.Errorf("the request is %s", body)
		}
		mu.Lock()
		earlier, again := bodies[r.Header.Get("Idempotency-Key")]
		bodies[r.Header.Get("Idempotency-Key")] = string(body)
		fault := len(bodies) % 5
		mu.Unlock()
		switch {
		case again && earlier != string(body):
			t.Errorf("one key for %s and %s", earlier, body)
		case again || fault == 0:
			_, _ = fmt.Fprintf(w, `{"answer": %t}`, labelertest.Together(question.A.Fields["text"], question.B.Fields["text"]))
		case fault == 1:
			w.WriteHeader(http.StatusTooManyRequests)
		case fault == 2:
			w.WriteHeader(http.StatusInternalServerError)
		case fault == 3:
			w.Header().Set("Content-Length", "100")
			_, _ = io.WriteString(w, `{"answer": "no"}`)
		default:
			<-r.Context().Done()
		}
	})
	run := labelertest.Numbers(t, 60)
	labelertest.Must(t, run.Ask(l, labelertest.Chain(50)...).Finish())
	run.ExpectRight(50)
	server.Close()
	if len(bodies) != 50 || run.Spent().GetQuestions() != 50 || !strings.HasSuffix(run.Answers()[0], " "+server.URL) {
		t.Errorf("%d keys, %v, %s", len(bodies), run.Spent(), run.Answers()[0])
	}
}

func TestFailuresNameTheirCauseAndNoSecret(t *testing.T) {
	for _, c := range []struct {
		status         int
		body, expected string
	}{
		{200, "<html>", "is no answer"},
		{200, `{"id": 999999, "answer": "no"}`, "another question's"},
		{401, "", "AKIN_LABELER_TOKEN"},
		{404, "no such route", "no such route"},
		{302, "", "302 Found"},
		{500, "", "12 times in a row"},
		{0, "", "cannot reach"},
	} {
		l, server := service(t, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Location", "/elsewhere")
			w.WriteHeader(c.status)
			_, _ = io.WriteString(w, c.body)
		})
		if c.status == 0 {
			server.Close()
		}
		run := labelertest.Numbers(t, 5)
		err := run.Ask(l, labelertest.Chain(2)...).Finish()
		labelertest.ExpectError(t, err, c.expected)
		isBillable := c.status == 200 || c.status == 500
		if strings.Contains(err.Error(), "secret") || len(run.Answers()) > 0 || run.Spent().GetQuestions() > 0 != isBillable {
			t.Errorf("%v, with answers %v and spending %v", err, run.Answers(), run.Spent())
		}
	}
}

func TestASetIsPostedAndItsGroupsAreSaved(t *testing.T) {
	l, _ := service(t, func(w http.ResponseWriter, r *http.Request) {
		var question struct {
			Question string
			Items    []struct{ ID string }
			Names    []string
		}
		if err := json.NewDecoder(r.Body).Decode(&question); err != nil || question.Question != labelertest.Question {
			t.Errorf("the request is %v, %v", question, err)
		}
		_, _ = fmt.Fprintf(w, `{"groups": [{"items": [%q], "name": %q}], "unsure": ["item-2"]}`, question.Items[0].ID, question.Names[0])
	})
	run := labelertest.Numbers(t, 3)
	set := answer.Set{Items: []int32{1, 2}, Names: []string{`"odd"`}}
	labelertest.Must(t, run.AskSets(l, set).Finish())
	err := run.AskSets(l, answer.Set{Items: []int32{0}, Names: set.Names}).Finish()
	labelertest.ExpectError(t, err, `"unsure" has the item "item-2", which is not in the question`)
	expected := []answer.SetAnswer{{Set: set, Groups: []answer.Group{{Items: []int32{1}, Name: `"odd"`}}, Unsure: []int32{2}}}
	if actual := run.SetAnswers(); !reflect.DeepEqual(actual, expected) {
		t.Errorf("answers = %v, expected %v", actual, expected)
	}
}
