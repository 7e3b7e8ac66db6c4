package rpc_test

import (
	"io"
	"net/http"
	"net/http/cookiejar"
	"strings"
	"testing"

	"github.com/akin/akin/internal/rpc"
)

const getRunPath = "/akin.solver.v1.SolverService/GetRun"

func pages(server *rpc.Server) {
	page := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.String()) })
	server.Handle("/page/", page)
	server.HandleLink("/label/", page, func(r *http.Request) bool { return r.URL.Query().Get("key") == "link" })
}

func fetch(client *http.Client, method, url, body string, headers ...string) (int, string) {
	request := must(http.NewRequest(method, url, strings.NewReader(body)))
	request.Close = true
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	if host := request.Header.Get("Host"); host != "" {
		request.Host = host
	}
	response, err := client.Do(request)
	if err != nil {
		return 0, err.Error()
	}
	defer func() { _ = response.Body.Close() }()
	return response.StatusCode, string(must(io.ReadAll(response.Body)))
}

func TestOtherSitesAreRefused(t *testing.T) {
	server, _ := serve(t, rpc.Config{HTTP: "0"}, "", pages)
	for _, c := range []struct {
		header, value string
		want          int
	}{
		{"Origin", server.URL(), 200}, {"Host", "localhost:80", 200}, {"Host", "[::1]", 200},
		{"Origin", "https://other.example", 403}, {"Origin", "http://127.0.0.1:1", 403}, {"Origin", "null", 403},
		{"Host", "other.example", 403}, {"Host", "127.0.0.1.other.example", 403},
	} {
		for path, method := range map[string]string{"/page/": "GET", "/label/": "POST", "/metrics": "GET", getRunPath: "POST"} {
			if got, _ := fetch(http.DefaultClient, method, server.URL()+path, "{}", c.header, c.value); got != c.want {
				t.Errorf("%s with %s %s: got %d, want %d", path, c.header, c.value, got, c.want)
			}
		}
	}
}

func TestLinkOpensOnlyItsRoute(t *testing.T) {
	server, _ := serve(t, rpc.Config{HTTP: "0", Token: "token"}, "", pages)
	for path, want := range map[string]int{
		"/label/?key=link": 200, "/label/?key=other": 401, "/label/": 401, "/page/?key=link": 401, "/metrics?key=link": 401,
		"/label/../page/?key=link": 401, getRunPath + "?key=link": 401, "/page/?token=link": 401, "/nowhere": 401,
	} {
		if got, _ := fetch(http.DefaultClient, "GET", server.URL()+path, ""); got != want {
			t.Errorf("%s: got %d, want %d", path, got, want)
		}
	}
}

func TestBrowserSignsInOnce(t *testing.T) {
	server, _ := serve(t, rpc.Config{HTTP: "0", Token: "a;b c"}, "", pages)
	browser := &http.Client{Jar: must(cookiejar.New(nil))}
	if _, address := fetch(browser, "GET", server.URL()+"/page/?id=7&token=a%3Bb+c", ""); address != "/page/?id=7" {
		t.Errorf("after signing in, the address is %q", address)
	}
	if code, body := fetch(browser, "POST", server.URL()+getRunPath, "{}"); code != 200 {
		t.Errorf("with the cookie: %d %s", code, body)
	}
}

func TestJSON(t *testing.T) {
	server, _ := serve(t, rpc.Config{HTTP: "0", Token: "token"}, "found")
	for body, want := range map[string]struct {
		code int
		text string
	}{
		`{"run": "x"}`: {200, `"found"`}, `{"run": "wrapped"}`: {404, "no such run"},
		`{"run": `: {400, "EOF"}, `{"rnu": "x"}`: {400, "rnu"},
	} {
		code, text := fetch(http.DefaultClient, "POST", server.URL()+getRunPath, body, "Authorization", "Bearer token")
		if code != want.code || !strings.Contains(text, want.text) {
			t.Errorf("%s: got %d %s, want %v", body, code, text, want)
		}
	}
}
