package rpc

import (
	"context"
	"io"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"github.com/prometheus/client_golang/prometheus/promhttp"
	"golang.org/x/sync/semaphore"
	"google.golang.org/grpc"
)

const tokenCookie = "akin_token"

// routes is the HTTP side of a server. The token is checked before any routing, so no route can forget it.
// Only /healthz is open.
type routes struct {
	server  *Server
	mux     *http.ServeMux
	gateway gateway
	open    *semaphore.Weighted
	links   map[string]func(*http.Request) bool
}

func newRoutes(s *Server) *routes {
	r := &routes{server: s, mux: http.NewServeMux(), links: map[string]func(*http.Request) bool{}}
	r.open = semaphore.NewWeighted(int64(s.config.MaxStreams))
	r.gateway = newGateway()
	r.mux.Handle("GET /metrics", promhttp.HandlerFor(s.Metrics, promhttp.HandlerOpts{}))
	return r
}

// Gateway serves a service as JSON, at POST /package.Service/Method. It takes a generated RegisterXServiceHandler.
func (s *Server) Gateway(register func(context.Context, *runtime.ServeMux, *grpc.ClientConn) error) error {
	return register(s.closing, s.routes.gateway.ServeMux, s.conn)
}

// Handle adds an HTTP route for holders of the token. The pattern is that of http.ServeMux.
func (s *Server) Handle(pattern string, handler http.Handler) { s.routes.mux.Handle(pattern, handler) }

// HandleLink adds an HTTP route that is also open, without the token, to the requests that allow accepts.
// It is for a labeler's link, whose key opens nothing else.
func (s *Server) HandleLink(pattern string, handler http.Handler, allow func(*http.Request) bool) {
	s.Handle(pattern, handler)
	s.routes.links[pattern] = allow
}

func (rs *routes) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("X-Frame-Options", "DENY")
	w.Header().Set("Referrer-Policy", "same-origin")
	w.Header().Set("Cross-Origin-Resource-Policy", "same-origin")
	if rs.server.config.Token == "" && !isLoopbackHost(r.Host) || !isSameOrigin(r) {
		http.Error(w, "requests from other sites are refused: open the address that akin printed", http.StatusForbidden)
		return
	}
	// A probe needs neither the token nor a free slot. The listener closes when the server does.
	if r.URL.Path == "/healthz" && (r.Method == http.MethodGet || r.Method == http.MethodHead) {
		_, _ = io.WriteString(w, "serving\n")
		return
	}
	if rs.signIn(w, r) {
		return
	}
	_, pattern := rs.mux.Handler(r)
	if allow := rs.links[pattern]; !rs.server.admits(requestToken(r)) && (allow == nil || !allow(r)) {
		w.Header().Set("WWW-Authenticate", "Bearer")
		http.Error(w, errNoToken.Error()+", or add ?token=... to a page's address", http.StatusUnauthorized)
		return
	}
	if !rs.open.TryAcquire(1) {
		http.Error(w, "the server has reached its limit of open requests: try again later", http.StatusTooManyRequests)
		return
	}
	defer rs.open.Release(1)
	r.Body = http.MaxBytesReader(w, r.Body, MaxMessageBytes)
	if strings.HasPrefix(r.URL.Path, "/akin.") {
		rs.gateway.ServeHTTP(w, r)
		return
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	defer context.AfterFunc(rs.server.closing, cancel)()
	rs.mux.ServeHTTP(w, r.WithContext(ctx))
}

// signIn moves a right ?token= from a browser's address bar into a cookie, and reports whether it did.
func (rs *routes) signIn(w http.ResponseWriter, r *http.Request) bool {
	query := r.URL.Query()
	token := query.Get("token")
	if r.Method != http.MethodGet || token == "" || !rs.server.admits(token) {
		return false
	}
	http.SetCookie(w, &http.Cookie{
		Name: tokenCookie, Value: url.QueryEscape(token), Path: "/",
		HttpOnly: true, Secure: r.TLS != nil, SameSite: http.SameSiteLaxMode,
	})
	query.Del("token")
	target := url.URL{Path: "/" + strings.TrimLeft(r.URL.Path, "/"), RawQuery: query.Encode()}
	http.Redirect(w, r, target.String(), http.StatusSeeOther)
	return true
}

func requestToken(r *http.Request) string {
	if scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "bearer") {
		return token
	}
	cookie, err := r.Cookie(tokenCookie)
	if err != nil {
		return ""
	}
	token, _ := url.QueryUnescape(cookie.Value)
	return token
}

// isLoopbackHost stops a site that points its own name at 127.0.0.1.
func isLoopbackHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return strings.EqualFold(name, "localhost") || net.ParseIP(name).IsLoopback()
}

// isSameOrigin checks every method, where http.CrossOriginProtection would let reads through.
func isSameOrigin(r *http.Request) bool {
	origin := r.Header.Get("Origin")
	if origin == "" {
		return true
	}
	parsed, err := url.Parse(origin)
	return err == nil && parsed.Host == r.Host
}
