package web

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/akin/akin/internal/rpc"
)

const (
	maxRequestBytes = 256 << 10
	maxNameLength   = 40
)

// request is what the page sends, to any route.
type request struct {
	Name string `json:"name"`
	Wait bool   `json:"wait"`
	// ID is a question's ticket, and Again says that an answer to it was undone.
	ID     string `json:"id"`
	Answer string `json:"answer"`
	Again  bool   `json:"again"`
	// Groups and Unsure go with the Answer "accept", to a set.
	Groups []group `json:"groups"`
	Unsure []int32 `json:"unsure"`
}

// state is what every route replies.
type state struct {
	// Over means that the run has stopped, and nothing else is set.
	Over     bool   `json:"over,omitempty"`
	Run      string `json:"run"`
	Question string `json:"question"`
	Answered int64  `json:"answered"`
	// Left is negative if unknown.
	Left      int64          `json:"left"`
	Questions []pageQuestion `json:"questions,omitempty"`
	// Refused is why an answer can never be saved.
	Refused string `json:"refused,omitempty"`
}

// api serves a JSON route. The page repeats a request that gets a status of 500 or more.
func (s *Site) api(call func(*runHandler, context.Context, request) (state, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var body request
		if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequestBytes)).Decode(&body); err != nil {
			http.Error(w, "the request is not understood: reload the page", http.StatusBadRequest)
			return
		}
		h, known := s.find(r.PathValue("link"))
		reply, err := state{Over: true}, error(nil)
		if h != nil {
			reply, err = call(h, r.Context(), body)
		}
		switch {
		case h == nil && (!known || body.Answer != ""):
			http.Error(w, "the run is not asking just now", http.StatusServiceUnavailable)
		case err != nil && h.closed.Err() == nil && rpc.IsUsage(err):
			http.Error(w, err.Error(), http.StatusBadRequest)
		case err != nil:
			http.Error(w, "the run's store cannot be reached just now", http.StatusServiceUnavailable)
		default:
			w.Header().Set("Content-Type", "application/json")
			_ = json.NewEncoder(w).Encode(reply)
		}
	}
}

func (h *runHandler) state() state {
	run, status := h.queue.Run(), h.queue.Status()
	if status.Done || h.closed.Err() != nil {
		return state{Over: true}
	}
	return state{Run: run.Name, Question: run.Question, Answered: status.Answers, Left: status.Left()}
}

func (h *runHandler) status(ctx context.Context, r request) (state, error) {
	if r.Wait {
		h.waitForStop(ctx)
	}
	return h.state(), nil
}

func (h *runHandler) next(ctx context.Context, r request) (state, error) {
	if r.Name == "" || r.Name != strings.TrimSpace(r.Name) || utf8.RuneCountInString(r.Name) > maxNameLength ||
		strings.ContainsFunc(r.Name, unicode.IsControl) {
		return state{}, rpc.Invalid("choose a name of 1 to %d ordinary characters", maxNameLength)
	}
	questions, err := h.lease(ctx, r.Name, r.Wait)
	reply := h.state()
	for _, question := range questions {
		reply.Questions = append(reply.Questions, h.encodeQuestion(r.Name, question))
	}
	return reply, err
}

func (h *runHandler) answer(ctx context.Context, r request) (state, error) {
	err := h.save(ctx, r)
	reply := h.state()
	if rpc.IsUsage(err) && !reply.Over {
		reply.Refused, err = err.Error(), nil
	}
	return reply, err
}
