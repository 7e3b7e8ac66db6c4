//go:build e2e

package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/akin/akin/internal/simulate"
)

// service is an HTTP labeler that takes a while, and notes how long it was at work.
type service struct {
	url   string
	asked sync.Map
	twice atomic.Int64
	busy  atomic.Int64
}

func (w *world) serve(delay time.Duration) *service {
	s := &service{}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		start := time.Now()
		var question struct {
			A, B struct{ Fields struct{ Name string } }
		}
		must(0, json.NewDecoder(r.Body).Decode(&question))
		a, b := question.A.Fields.Name, question.B.Fields.Name
		if _, before := s.asked.Swap(min(a, b)+" "+max(a, b), true); before {
			s.twice.Add(1)
		}
		time.Sleep(delay)
		_, _ = fmt.Fprintf(out, `{"answer": %q}`, word(w.together(a, b)))
		s.busy.Add(int64(time.Since(start)))
	}))
	w.t.Cleanup(server.Close)
	s.url = server.URL
	return s
}

func TestAddedItemsCostLittleAndClustersKeepTheirIds(t *testing.T) {
	for name, truth := range map[string][][]int32{"overlapping": simulate.Uniform(2200, 8, 2, 1), "disjoint": simulate.Uniform(2200, 10, 1, 1)} {
		w := newWorld(t).set(truth[:2000])
		labeler := w.serve(0)
		first := summaryOf(w.solve(nil, "--labeler", labeler.url).Expect(0)).Questions
		before := w.found()
		added := summaryOf(w.set(truth).solve(nil, "--labeler", labeler.url).Expect(0)).Questions - first
		w.expectExact()

		ratio := float64(added) / 200 / (float64(first) / 2000)
		t.Logf("%s: %d questions for 2,000 items and %d for 200 more: %.2f times as many an item", name, first, added, ratio)
		if ratio > 1.2 || labeler.twice.Load() > 0 || !slices.EqualFunc(before, w.found()[:2000], slices.Equal) {
			t.Errorf("%s: the ratio is %.2f, %d pairs were asked twice, or clusters changed their ids", name, ratio, labeler.twice.Load())
		}
	}
}

// BenchmarkBusy reports the share of the whole command's time for which the labeler's 64 places were at work.
func BenchmarkBusy(b *testing.B) {
	var busy time.Duration
	for b.Loop() {
		w := newWorld(b).set(simulate.Uniform(2000, 8, 2, 1))
		labeler := w.serve(50 * time.Millisecond)
		s := summaryOf(w.solve(nil, "--labeler", labeler.url, "--in-flight", "64").Expect(0))
		w.expectExact()
		busy += time.Duration(labeler.busy.Load())
		b.ReportMetric(float64(s.Questions), "questions")
	}
	b.ReportMetric(100*busy.Seconds()/64/b.Elapsed().Seconds(), "%busy")
}
