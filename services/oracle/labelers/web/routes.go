package web

import (
	"embed"
	"html/template"
	"net/http"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/labelers/images"
)

const (
	pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
		"img-src 'self' https: http:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; " +
		"require-trusted-types-for 'script'"
	// imagePolicy keeps an SVG file inert when it is opened by itself.
	imagePolicy = "default-src 'none'; style-src 'unsafe-inline'; sandbox"
)

//go:embed static
var static embed.FS

var linkList = template.Must(template.New("links").Parse(`<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width"><title>akin</title>
<h1>Labeling pages</h1>
<p>Whoever has a run's link can answer its questions, and do nothing else.</p>
<ul>{{range $run, $path := .}}<li><a href="{{$path}}">{{$run}}</a></li>{{else}}<li>No run is asking people just now.</li>{{end}}</ul>
`))

func (s *Site) route(server *rpc.Server) {
	pages := http.NewServeMux()
	pages.HandleFunc("GET /label/{link}/{$}", func(w http.ResponseWriter, r *http.Request) {
		http.ServeFileFS(w, r, static, "static/index.html")
	})
	pages.HandleFunc("GET /label/{link}/static/{file}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", assetTypes[path.Ext(r.PathValue("file"))])
		http.ServeFileFS(w, r, static, "static/"+r.PathValue("file"))
	})
	pages.HandleFunc("GET /label/{link}/image/{item}/{column}", s.image)
	pages.HandleFunc("POST /label/{link}/status", s.api((*runHandler).status))
	pages.HandleFunc("POST /label/{link}/next", s.api((*runHandler).next))
	pages.HandleFunc("POST /label/{link}/answer", s.api((*runHandler).answer))

	signed := func(r *http.Request) bool {
		link, _, _ := strings.Cut(strings.TrimPrefix(r.URL.Path, "/label/"), "/")
		return s.signer.verifyLink(link)
	}
	server.HandleLink("/label/", http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", pagePolicy)
		w.Header().Set("Cache-Control", "no-store")
		if !signed(r) {
			http.Error(w, "this link is not valid: ask for it again, and check that none of it was cut off", http.StatusNotFound)
			return
		}
		pages.ServeHTTP(w, r)
	}), signed)
}

// assetTypes are not left to the system, since Windows may call a script plain text, which browsers will not run.
var assetTypes = map[string]string{".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8", ".svg": "image/svg+xml"}

// listLinks is how holders of the token get the links, which must not go to a log.
func (s *Site) listLinks(w http.ResponseWriter, _ *http.Request) {
	paths := map[string]string{}
	s.mu.Lock()
	for _, h := range s.runs {
		if h != nil {
			paths[h.queue.Run().Name] = s.Path(h.queue.Run())
		}
	}
	s.mu.Unlock()
	w.Header().Set("Content-Security-Policy", pagePolicy)
	w.Header().Set("Cache-Control", "no-store")
	_ = linkList.Execute(w, paths)
}

// image serves a file by the item and column that name it, so a request never holds a path.
func (s *Site) image(w http.ResponseWriter, r *http.Request) {
	h, _ := s.find(r.PathValue("link"))
	index, signed := s.signer.verifyTicket(r.PathValue("link"), imagePurpose, r.PathValue("item"))
	column, err := strconv.ParseUint(r.PathValue("column"), 10, 16)
	var name string
	if h != nil && signed && err == nil {
		if values := h.queue.Item(int32(index)).Values; int(column) < len(values) {
			name = values[column]
		}
	}
	file, err := s.images.Open(name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	defer file.Close()
	w.Header().Set("Content-Type", images.MediaType(name))
	w.Header().Set("Content-Security-Policy", imagePolicy)
	w.Header().Set("Cache-Control", "private, max-age=3600")
	http.ServeContent(w, r, "", time.Time{}, file)
}
