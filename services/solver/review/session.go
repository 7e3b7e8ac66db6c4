package review

import (
	"context"
	"io"
	"net/http"
	"sync"
	"time"
)

// Session lets a command wait while its owner has the page open.
type Session struct {
	mu         sync.Mutex
	openCount  int
	isFinished bool
	// changed has room for one notification, for the one waiter.
	changed chan struct{}
}

// NewSession returns a session with no open page.
func NewSession() *Session { return &Session{changed: make(chan struct{}, 1)} }

func (s *Session) update(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	select {
	case s.changed <- struct{}{}:
	default:
	}
}

// servePresence is an event stream with no events, which counts as an open page for as long as it lasts.
func (s *Session) servePresence(w http.ResponseWriter, r *http.Request) {
	s.update(func() { s.openCount++ })
	defer s.update(func() { s.openCount-- })
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, "retry: 500\n\n")
	_ = http.NewResponseController(w).Flush()
	<-r.Context().Done()
}

func (s *Session) serveFinish(w http.ResponseWriter, _ *http.Request) {
	s.update(func() { s.isFinished = true })
	w.WriteHeader(http.StatusNoContent)
}

// Wait returns when the owner finishes the review, ctx ends, or no page has been open for idleTimeout. It calls onOpen
// when it first sees an open page, and reports whether it did.
func (s *Session) Wait(ctx context.Context, idleTimeout time.Duration, onOpen func()) (wasOpen bool) {
	for {
		s.mu.Lock()
		isOpen, isFinished := s.openCount > 0, s.isFinished
		s.mu.Unlock()
		if isFinished {
			return true
		}
		var timeout <-chan time.Time
		if !isOpen {
			timeout = time.After(idleTimeout)
		} else if !wasOpen {
			wasOpen = true
			onOpen()
		}
		select {
		case <-s.changed:
		case <-timeout:
			return wasOpen
		case <-ctx.Done():
			return wasOpen
		}
	}
}
