package web

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/akin/akin/cluster/answer"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/labeler/labelertest"
	"github.com/akin/akin/services/oracle/labelers/images"
)

// page is a browser's view of a link.
type page struct {
	t    *testing.T
	link string
}

func open(t *testing.T, run *labelertest.Run, site Standalone, pairs ...answer.Pair) (page, *labelertest.Asking) {
	return openMixed(t, run, site, pairs)
}

func openMixed(t *testing.T, run *labelertest.Run, site Standalone, pairs []answer.Pair, sets ...answer.Set) (page, *labelertest.Asking) {
	ready := make(chan string, 1)
	site.Ready = func(local string, _ []string) { ready <- local }
	asking := run.AskMixed(site, pairs, sets)
	t.Cleanup(func() { _ = asking.Stop() })
	return page{t, <-ready}, asking
}

func (p page) fetch(method, address string, body any, headers ...string) (int, http.Header, string) {
	p.t.Helper()
	encoded, _ := json.Marshal(body)
	r, err := http.NewRequest(method, address, bytes.NewReader(encoded))
	labelertest.Must(p.t, err)
	for header := range slices.Chunk(headers, 2) {
		r.Header.Set(header[0], header[1])
	}
	r.Host, r.Close = r.Header.Get("Host"), true
	response, err := http.DefaultClient.Do(r)
	labelertest.Must(p.t, err)
	defer response.Body.Close()
	text, _ := io.ReadAll(response.Body)
	return response.StatusCode, response.Header, string(text)
}

func (p page) call(route string, body request) (reply state) {
	p.t.Helper()
	_, _, text := p.fetch(http.MethodPost, p.link+route, body)
	if json.Unmarshal([]byte(text), &reply) != nil {
		p.t.Fatalf("%s replied %s", route, text)
	}
	return reply
}

func (p page) next(name string) []pageQuestion {
	for {
		if pairs := p.call("next", request{Name: name, Wait: true}).Questions; len(pairs) > 0 {
			return pairs
		}
	}
}

func (p page) answer(r request) {
	p.t.Helper()
	if refused := p.call("answer", r).Refused; refused != "" {
		p.t.Fatalf("%+v was refused: %s", r, refused)
	}
}

func (p page) root() string { return p.link[:strings.Index(p.link, "/label/")] }

func expectAnswers(t *testing.T, run *labelertest.Run, want ...string) {
	t.Helper()
	if got := run.Answers(); !slices.Equal(got, want) {
		t.Fatalf("the ledger has %q, want %q", got, want)
	}
}

func TestPeopleKeepTheirOwnPairsAndCanUndo(t *testing.T) {
	run := labelertest.Numbers(t, 10)
	p, _ := open(t, run, Standalone{}, labelertest.Chain(6)...)
	ann, bob := p.next("ann"), p.next("bob")
	if again := p.next("ann"); again[0].ID != ann[0].ID || ann[0].A.Key != 0 || bob[0].A.Key != 2 || len(ann[0].A.Fields) != 1 {
		t.Fatalf("ann has %v and then %v, and bob %v", ann, again, bob)
	}
	for _, step := range []struct {
		answer string
		again  bool
		want   []string
	}{{"yes", false, []string{"0-1 yes ann"}}, {"undo", false, nil}, {"no", true, []string{"0-1 no ann"}}} {
		for range 2 {
			p.answer(request{Name: "ann", ID: ann[0].ID, Answer: step.answer, Again: step.again})
			expectAnswers(t, run, step.want...)
		}
	}
	for _, r := range []request{
		{Name: "bob", ID: ann[0].ID, Answer: "undo"}, {Name: "ann", ID: "7-" + ann[0].ID[2:], Answer: "no"}, {Name: "ann", ID: ann[1].ID, Answer: "maybe"},
	} {
		if p.call("answer", r).Refused == "" {
			t.Errorf("%+v was accepted", r)
		}
	}
	expectAnswers(t, run, "0-1 no ann")
}

func TestASharedLinkAndItsPairsSurviveARestart(t *testing.T) {
	for _, name := range []string{"HOME", "XDG_CONFIG_HOME", "AppData"} {
		t.Setenv(name, t.TempDir())
	}
	run, site := labelertest.Numbers(t, 10), Standalone{Share: true, Listen: "127.0.0.1:0"}
	before, asking := open(t, run, site, labelertest.Chain(2)...)
	held := before.next("ann")
	labelertest.Must(t, asking.Stop())

	after, _ := open(t, run, site, answer.Pair{A: 5, B: 6})
	after.link = after.root() + strings.TrimPrefix(before.link, before.root())
	after.answer(request{Name: "ann", ID: held[0].ID, Answer: "no"})
	expectAnswers(t, run, "0-1 no ann")

	other, _ := open(t, labelertest.Numbers(t, 10), site, labelertest.Chain(2)...)
	for _, address := range []string{
		after.root() + "/", after.root() + "/label/", after.root() + "/metrics", after.link + "../../metrics",
		after.link[:len(after.link)-2] + "/", after.root() + "/akin.oracle.v1.OracleService/ListLedgers",
	} {
		if code, _, _ := after.fetch(http.MethodGet, address, nil); code != http.StatusUnauthorized {
			t.Errorf("%s gives %d", address, code)
		}
	}
	stray := other.root() + strings.TrimPrefix(after.link, after.root()) + "next"
	if code, _, _ := other.fetch(http.MethodPost, stray, request{Name: "ann"}); code == http.StatusOK {
		t.Error("one run's link opens another")
	}
}

func TestTheDefaultPortGivesItsLinkToNobody(t *testing.T) {
	p, _ := open(t, labelertest.Numbers(t, 5), Standalone{}, labelertest.Chain(2)...)
	for _, path := range []string{"/", "/label", "/label/"} {
		if code, _, text := p.fetch(http.MethodGet, p.root()+path, nil); code != http.StatusNotFound {
			t.Errorf("%s gives %d: %s", path, code, text)
		}
	}
}

func TestOtherSitesAndMachinesAreKeptOut(t *testing.T) {
	run := labelertest.Numbers(t, 5)
	p, asking := open(t, run, Standalone{}, labelertest.Chain(2)...)
	code, header, _ := p.fetch(http.MethodGet, p.link, nil)
	if policy := header.Get("Content-Security-Policy"); code != http.StatusOK || !strings.Contains(policy, "script-src 'self';") {
		t.Errorf("the page gives %d with the policy %q", code, policy)
	}
	for _, header := range [][]string{{"Origin", "http://example.com"}, {"Host", "example.com"}} {
		if code, _, _ := p.fetch(http.MethodPost, p.link+"next", request{Name: "ann"}, header...); code != http.StatusForbidden {
			t.Errorf("%v gives %d", header, code)
		}
	}
	labelertest.Must(t, asking.Stop())
	labelertest.ExpectError(t, run.Ask(Standalone{Listen: "0.0.0.0:0"}, labelertest.Chain(2)...).Finish(), "--share")
}

func TestImagesAreServedOnlyForPairsGivenOut(t *testing.T) {
	dir := t.TempDir()
	for _, name := range []string{"a b#.png", "other.png"} {
		labelertest.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(name), 0o600))
	}
	run := labelertest.New(t, "a b#.png", "https://example.com/b.jpg", "other.png")
	p, _ := open(t, run, Standalone{Images: images.Directory(dir)}, answer.Pair{A: 0, B: 1})
	shown := p.next("ann")[0]
	local := p.link + shown.A.Fields[0].Image
	if _, header, body := p.fetch(http.MethodGet, local, nil); body != "a b#.png" || header.Get("Content-Type") != "image/png" ||
		shown.B.Fields[0].Image != "https://example.com/b.jpg" {
		t.Errorf("%+v gives %q", shown, body)
	}
	for _, address := range []string{strings.Replace(local, "image/0-", "image/2-", 1), local + "1", p.link + "image/other.png"} {
		if code, _, _ := p.fetch(http.MethodGet, address, nil); code != http.StatusNotFound {
			t.Errorf("%s gives %d", address, code)
		}
	}
}

func TestOnAServerASilentPersonStallsNobody(t *testing.T) {
	server, err := rpc.NewServer(rpc.Config{HTTP: "127.0.0.1:0", Token: "token"})
	labelertest.Must(t, err)
	site := Mount(server, "token", "")
	site.idleTimeout = 0
	t.Cleanup(server.Start())
	run := labelertest.Numbers(t, 5)
	asking := run.Ask(site, labelertest.Chain(2)...)
	p := page{t: t}
	for p.link == "" {
		_, _, list := p.fetch(http.MethodGet, server.URL()+"/label/", nil, "Authorization", "Bearer token")
		if _, rest, listed := strings.Cut(list, `href="`); listed {
			p.link = server.URL() + rest[:strings.Index(rest, `"`)]
		}
	}
	slow := p.next("ann")
	taken := p.next("bob")
	p.answer(request{Name: "bob", ID: taken[0].ID, Answer: "no"})
	p.answer(request{Name: "ann", ID: slow[0].ID, Answer: "yes"})
	expectAnswers(t, run, "0-1 no bob", "0-1 yes ann")
	labelertest.Must(t, asking.Stop())
	if !p.call("status", request{}).Over {
		t.Error("the page is not told that the run has stopped")
	}
}

func TestLinksOfEveryInterface(t *testing.T) {
	local, shared := links("http://[::]:8/label/x/")
	if local != "http://127.0.0.1:8/label/x/" || len(shared) == 0 || !strings.HasSuffix(shared[0], ":8/label/x/") || shared[0] == local {
		t.Errorf("the links are %s and %v", local, shared)
	}
}
