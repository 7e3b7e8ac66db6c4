package report

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/akin/akin/cluster"
	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/membership"
	"github.com/akin/akin/internal/rpc"
)

const markup = `</script><img src=x onerror="document.title='run'"><!--`

// stored is a Source in memory.
type stored struct {
	sync.Mutex
	run     Run
	answers []answer.Answer
	sets    []answer.SetAnswer
}

func (s *stored) Run(context.Context) (*Run, error) {
	s.Lock()
	defer s.Unlock()
	run := s.run
	run.Clusters = slices.Clone(run.Clusters)
	return &run, nil
}

func (s *stored) Answers(_ context.Context, visit func([]answer.Answer, []answer.SetAnswer)) error {
	visit(s.answers, s.sets)
	return nil
}

func (s *stored) Rename(_ context.Context, id, name string) error {
	s.Lock()
	defer s.Unlock()
	number := s.run.clusterNumber(id)
	if number < 0 {
		return rpc.NotFound("no cluster %s", id)
	}
	s.run.Clusters[number].Name = name
	return nil
}

// sample has the clusters "even" and "third" of numbered things. Each is asked against the next few, and one answer
// is wrong. Item 1 is doubtful, and markup stands wherever a user's text can.
func sample(items, partners int) *stored {
	result := &cluster.Result{
		Reason: "the stop rule was met", Exact: 0.6, ExpectedWrong: 0.45, Resolution: 5, Notes: []string{markup},
		Noise:       &cluster.Noise{Answers: int64(items * partners), FalseYes: 0.02},
		Labelers:    []cluster.Noise{{Answers: 30, FalseNo: 0.125}, {Answers: 20}},
		Ambiguities: []cluster.Ambiguity{{Clusters: []int32{0, 1}, Text: markup}},
	}
	s := &stored{run: Run{
		Name: markup, Question: markup, State: "finished", Questions: int64(items * partners),
		Columns: []string{markup}, Cells: make([][]string, 1), Labelers: []string{"ana", markup},
		Result: result, Clusters: []Cluster{{ID: "7"}, {ID: "9", Name: markup, Typical: []int32{3}}},
		History: []Point{{0, -1, 0}, {10, 50, 3}, {100, 4, 40}, {180, 0, 60}},
	}}
	for i := range items {
		row, text := []int32{}, fmt.Sprint("thing ", i)
		for cluster, word := range []string{" even", " third"} {
			if i%(cluster+2) == 0 {
				row, text = append(row, int32(cluster)), text+word
			}
		}
		s.run.IDs, s.run.Cells[0] = append(s.run.IDs, fmt.Sprint("i", i)), append(s.run.Cells[0], text)
		result.Memberships, result.Confidence = append(result.Memberships, row), append(result.Confidence, 0.9999)
	}
	s.run.IDs[1], s.run.Cells[0][1], result.Confidence[1] = markup, markup, 0.55
	for i := range items * partners {
		a := answer.Answer{Pair: answer.Pair{A: int32(i / partners), B: int32((i/partners + i%partners + 1) % items)}, Verdict: answer.No}
		if membership.Shared(result.Memberships[a.A], result.Memberships[a.B]) > 0 || i == 0 {
			a.Verdict, a.Labeler = answer.Yes, 1
		}
		s.answers = append(s.answers, a)
	}
	return s
}

func TestOverview(t *testing.T) {
	o := newOverview(&sample(60, 3).run)
	got := []any{o.Groups, o.Alone, o.Doubtful, o.Doubts[0].index, o.Overlaps.Items, o.Overlaps.Rows[1].Cells[0].Share,
		o.Cards[0].Size, o.Cards[0].Words, o.Cards[1].Words, o.Cards[1].Typical[0].Label, o.Chart.Points}
	want := []any{2, 20, 1, int32(1), 10, 0.5,
		30, []string{"even"}, []string{"third"}, "thing 3 third", "5.56,7.53 55.56,34.95 100.00,100.00 "}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func export(t *testing.T, source Source, budget int) (page string, s sheet) {
	t.Helper()
	var b strings.Builder
	if err := write(t.Context(), &b, source, budget); err != nil {
		t.Fatal(err)
	}
	_, data, _ := strings.Cut(b.String(), `type="application/json">`)
	if err := json.NewDecoder(strings.NewReader(data)).Decode(&s); err != nil {
		t.Fatal(err)
	}
	return b.String(), s
}

func TestExportHoldsEveryAnswerAndNoMarkup(t *testing.T) {
	page, s := export(t, sample(60, 3), exportBytes)
	if strings.Contains(page, "<img") || strings.Contains(page, "ZgotmplZ") || !strings.Contains(page, pageJS) {
		t.Error("the page has a user's markup, a value that the template refused, or a changed script")
	}
	want := []int32{0, -1, 1, 2, -2, 0, 3, -2, 0, 4, -2, 0, 58, -2, 0, 59, -2, 0}
	if item := s.Items[1]; s.Listed != 60 || item.Cells[0] != markup || !slices.Equal(item.Answers, want) {
		t.Errorf("%d items are listed, and the second is %+v", s.Listed, item)
	}
}

// addSetAnswer groups the items 1 and 2 under a name, is unsure of 3, and leaves 4 alone.
func (s *stored) addSetAnswer() *stored {
	s.run.Result.Labelers[1].Misplaced = 0.07
	s.sets = append(s.sets, answer.SetAnswer{
		Set: answer.Set{Items: []int32{1, 2, 3, 4}}, Groups: []answer.Group{{Items: []int32{1, 2}, Name: "#~a pair"}}, Unsure: []int32{3}, Labeler: 1,
	})
	return s
}

func TestExportHoldsTheAnswersToSets(t *testing.T) {
	page, s := export(t, sample(60, 3).addSetAnswer(), exportBytes)
	actual := slices.Concat(s.Items[1].Placements, s.Items[3].Placements, s.Items[4].Placements)
	expected := []placement{{Name: "pair", Others: []int32{2}, IsGrouped: true, Labeler: 1}, {IsUnsure: true, Labeler: 1}, {Labeler: 1}}
	if diff := cmp.Diff(expected, actual); diff != "" || !strings.Contains(page, "<td>7%</td>") {
		t.Errorf("the page lacks the rate of misplaced items, or the placements differ: %s", diff)
	}
}

func TestLargeExportKeepsTheDoubtfulAndSaysWhatItLeftOut(t *testing.T) {
	const budget = 50_000
	source := sample(5000, 3)
	source.run.Result.Confidence[4321] = 0.995
	page, s := export(t, source, budget)
	kept := slices.ContainsFunc(s.Items[:s.Listed], func(e *entry) bool { return e.ID == "i4321" && len(e.Answers) == 18 })
	if !kept || len(page) > 2*budget || !strings.Contains(page, "of the 5,000 items") {
		t.Errorf("the page has %d bytes and %d items; the doubtful one is kept: %v", len(page), s.Listed, kept)
	}
}

func TestRunsWithLittleToShow(t *testing.T) {
	for want, run := range map[string]Run{
		"None was found":          {},
		"None has been found yet": {Live: true, IDs: []string{"a"}, History: []Point{{}, {}}},
		"1 not yet placed":        {Live: true, IDs: []string{"a", "b"}, Result: &cluster.Result{Memberships: [][]int32{nil, {}}}},
		"1 on their own":          {IDs: []string{"a"}, Clusters: []Cluster{{ID: "1"}}, Result: &cluster.Result{Memberships: [][]int32{{0}}}},
	} {
		if page, _ := export(t, &stored{run: run}, exportBytes); !strings.Contains(page, want) {
			t.Errorf("the page does not say %q", want)
		}
	}
}

func serve(t *testing.T, source Source) string {
	server := httptest.NewServer(Handler(func(*http.Request) (Source, error) { return source, nil }))
	t.Cleanup(server.Close)
	return server.URL + "/runs/sample/"
}

func TestLiveRoutes(t *testing.T) {
	address := serve(t, sample(60, 3))
	for _, c := range []struct {
		route string
		form  url.Values
		code  int
		want  string
	}{
		{"name", url.Values{"cluster": {"7"}, "name": {" Evens "}}, 204, ""},
		{"name", url.Values{"cluster": {"8"}}, 404, "no cluster 8"},
		{"name?cluster=7&name=Odd", nil, 404, ""},
		{"", nil, 200, ">Evens<"},
		{"items?text=THIRD&cluster=7&limit=3", nil, 200, `"listed":3,"total":10`},
		{"items?cluster=8&limit=3", nil, 200, `"items":[]`},
		{"item?id=i0", nil, 200, `"answers":[1,-1,1,`},
		{"item?id=none", nil, 404, "no item has the id"},
	} {
		send := http.Get
		if c.form != nil {
			send = func(to string) (*http.Response, error) { return http.PostForm(to, c.form) }
		}
		response, err := send(address + c.route)
		if err != nil {
			t.Fatal(err)
		}
		body, _ := io.ReadAll(response.Body)
		response.Body.Close()
		if response.StatusCode != c.code || !strings.Contains(string(body), c.want) {
			t.Errorf("%s: got %d %.300s, want %d with %s", c.route, response.StatusCode, body, c.code, c.want)
		}
	}
}

func BenchmarkMillionItems(b *testing.B) {
	source := sample(1_000_000, 17)
	b.Run("page", func(b *testing.B) {
		for b.Loop() {
			_ = writePage(io.Discard, newOverview(&source.run), nil)
		}
	})
	b.Run("export", func(b *testing.B) {
		for b.Loop() {
			var page strings.Builder
			if err := Write(b.Context(), &page, source); err != nil {
				b.Fatal(err)
			}
			b.ReportMetric(float64(page.Len())/(1<<20), "MiB")
		}
	})
}
