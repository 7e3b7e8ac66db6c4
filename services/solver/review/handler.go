package review

import (
	"context"
	"embed"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"io"
	"net/http"
	"path"
	"strings"

	"github.com/grpc-ecosystem/grpc-gateway/v2/runtime"
	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/solver/edit"
)

// Pattern is the route of the page. Mount the handler there, behind the checks of token and origin.
const Pattern = "/runs/{run}/review/"

const pagePolicy = "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
	"img-src 'self' data: https: http:; base-uri 'none'; form-action 'none'; require-trusted-types-for 'script'"

//go:embed static
var static embed.FS

// staticTypes is not left to the system, whose table may give scripts a type that browsers refuse to run.
var staticTypes = map[string]string{".js": "text/javascript; charset=utf-8", ".css": "text/css; charset=utf-8"}

type handler struct {
	source  Source
	config  Config
	indexes indexCache
}

// NewHandler returns the handler for Pattern.
func NewHandler(source Source, config Config) http.Handler {
	h, mux := &handler{source: source, config: config}, http.NewServeMux()
	handle := func(method, route string, serve http.HandlerFunc) { mux.Handle(method+" "+Pattern+route, serve) }
	handle("GET", "{$}", func(w http.ResponseWriter, r *http.Request) { http.ServeFileFS(w, r, static, "static/index.html") })
	handle("GET", "static/{file}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", staticTypes[path.Ext(r.PathValue("file"))])
		http.ServeFileFS(w, r, static, "static/"+r.PathValue("file"))
	})
	handle("GET", "order", h.handlePage(respondWithJSON((*page).listClusterIDs)))
	handle("GET", "view", h.handlePage(respondWithJSON((*page).buildView)))
	handle("GET", "targets", h.handlePage(respondWithJSON((*page).listTargets)))
	handle("GET", "image", h.handlePage((*page).serveImage))
	handle("GET", "download", h.handlePage((*page).serveDownload))
	handle("POST", "edit", handleCall(source.EditRun))
	handle("POST", "undo", handleCall(source.UndoEdit))
	handle("POST", "name", handleCall(source.NameCluster))
	if config.Session != nil {
		handle("GET", "presence", config.Session.servePresence)
		handle("POST", "finish", config.Session.serveFinish)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Security-Policy", pagePolicy)
		w.Header().Set("Cache-Control", "no-store")
		mux.ServeHTTP(w, r)
	})
}

type pageHandler func(*page, http.ResponseWriter, *http.Request) error

func (h *handler) handlePage(serve pageHandler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		run, err := h.source.ReadRun(r.Context(), r.PathValue("run"))
		if err == nil {
			err = serve(&page{h.indexes.get(run), run, h.config, strings.Fields(strings.ToLower(r.FormValue("query")))}, w, r)
		}
		if err != nil {
			writeError(w, err)
		}
	}
}

func respondWithJSON(build func(*page, *http.Request) (any, error)) pageHandler {
	return func(p *page, w http.ResponseWriter, r *http.Request) error {
		value, err := build(p, r)
		if err == nil {
			writeJSON(w, http.StatusOK, value)
		}
		return err
	}
}

// handleCall serves a method of Source as JSON, for the run in the path.
func handleCall[M any, Request interface {
	*M
	proto.Message
}, Response proto.Message](call func(context.Context, Request) (Response, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		request := Request(new(M))
		body, err := io.ReadAll(r.Body)
		if err = errors.Join(err, protojson.Unmarshal(body, request)); err != nil {
			writeError(w, rpc.Invalid("cannot read the request: %w", err))
			return
		}
		message := request.ProtoReflect()
		message.Set(message.Descriptor().Fields().ByName("run"), protoreflect.ValueOfString(r.PathValue("run")))
		response, err := call(r.Context(), request)
		if err == nil {
			body, err = protojson.Marshal(response)
		}
		if err != nil {
			writeError(w, err)
			return
		}
		writeJSON(w, http.StatusOK, jsontext.Value(body))
	}
}

func writeError(w http.ResponseWriter, err error) {
	failure := map[string]string{"message": err.Error()}
	if conflict, ok := errors.AsType[*edit.ConflictError](err); ok {
		failure["edit"], failure["standingEdit"] = conflict.Edit, conflict.Standing
	}
	writeJSON(w, runtime.HTTPStatusFromCode(status.Code(err)), failure)
}

func writeJSON(w http.ResponseWriter, statusCode int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(statusCode)
	// It fails only if the client has disconnected.
	_ = json.MarshalWrite(w, value, jsontext.AllowInvalidUTF8(true))
}
