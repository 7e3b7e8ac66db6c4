package report

import (
	"bytes"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc/status"

	"github.com/akin/akin/internal/rpc"
)

const maxListed = 5000

// Handler serves the live page of the run that open finds. Mount it on a pattern that ends in a slash, behind the
// checks of token and origin. Under that address it serves the page, GET items, GET item and POST name.
func Handler(open func(*http.Request) (Source, error)) http.Handler {
	routes := map[string]func(http.ResponseWriter, *http.Request, Source) error{
		"GET ": servePage, "HEAD ": servePage, "GET items": serveItems, "GET item": serveItem, "POST name": rename,
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		serve := routes[r.Method+" "+r.URL.Path[strings.LastIndexByte(r.URL.Path, '/')+1:]]
		if serve == nil {
			http.NotFound(w, r)
			return
		}
		w.Header().Set("Cache-Control", "no-store")
		source, err := open(r)
		if err == nil {
			err = serve(w, r, source)
		}
		if err != nil {
			http.Error(w, err.Error(), runtime.HTTPStatusFromCode(status.Code(err)))
		}
	})
}

func servePage(w http.ResponseWriter, r *http.Request, source Source) error {
	run, err := source.Run(r.Context())
	if err != nil {
		return err
	}
	var page bytes.Buffer
	if err := writePage(&page, newOverview(run), nil); err != nil {
		return err
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	_, err = page.WriteTo(w)
	return err
}

func serveItems(w http.ResponseWriter, r *http.Request, source Source) error {
	run, err := source.Run(r.Context())
	if err != nil {
		return err
	}
	limit, _ := strconv.Atoi(r.FormValue("limit"))
	items, total := run.search(r.FormValue("text"), r.FormValue("cluster"), min(limit, maxListed))
	return newSheet(run, items, total).serve(w)
}

func serveItem(w http.ResponseWriter, r *http.Request, source Source) error {
	run, err := source.Run(r.Context())
	if err != nil {
		return err
	}
	item := slices.Index(run.IDs, r.FormValue("id"))
	if item < 0 {
		return rpc.NotFound("no item has the id %.60q", r.FormValue("id"))
	}
	s := newSheet(run, []int32{int32(item)}, 1)
	if err := s.addAnswers(r.Context(), source); err != nil {
		return err
	}
	return s.serve(w)
}

func (s *sheet) serve(w http.ResponseWriter) error {
	w.Header().Set("Content-Type", "application/json")
	return json.NewEncoder(w).Encode(s)
}

func rename(w http.ResponseWriter, r *http.Request, source Source) error {
	if err := source.Rename(r.Context(), r.PostFormValue("cluster"), strings.TrimSpace(r.PostFormValue("name"))); err != nil {
		return err
	}
	w.WriteHeader(http.StatusNoContent)
	return nil
}
