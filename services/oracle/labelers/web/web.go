// Package web is the labeling page, on which people answer a run's questions.
package web

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/akin/akin/internal/retry"
	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/labelers/images"
)

// The solver keeps up to twice InFlight questions open. That suits eight people, and wastes few for one.
var traits = labeler.Traits{Name: "web", InFlight: 12, Human: true}

// Site serves the page of every run that it labels, under /label/ on a server.
type Site struct {
	signer signer
	images images.Directory
	// idleTimeout is how long someone may be silent before a colleague with nothing to do takes their questions.
	idleTimeout time.Duration

	mu   sync.Mutex
	runs map[string]*runHandler // by link; nil once the run has stopped
}

// Mount adds the labeling pages to a server. Links are signed with secret, so they work for as long as it is the same.
func Mount(server *rpc.Server, secret string, imageDirectory images.Directory) *Site {
	site := mountPages(server, secret, imageDirectory)
	server.Handle("GET /label/{$}", http.HandlerFunc(site.listLinks))
	return site
}

// mountPages is Mount without the list of links.
func mountPages(server *rpc.Server, secret string, imageDirectory images.Directory) *Site {
	site := &Site{signer: signer(secret), images: imageDirectory, idleTimeout: 10 * time.Second, runs: map[string]*runHandler{}}
	site.route(server)
	return site
}

// Traits implements labeler.Labeler.
func (*Site) Traits() labeler.Traits { return traits }

// Label implements labeler.Labeler.
func (s *Site) Label(ctx context.Context, queue labeler.Queue) error {
	return s.open(queue).serve(ctx)
}

// Path is that of a run's page. Whoever has it can answer the run's questions, and do nothing else.
func (s *Site) Path(run labeler.Run) string { return "/label/" + s.signer.link(run.ID) + "/" }

func (s *Site) open(queue labeler.Queue) *runHandler {
	link := s.signer.link(queue.Run().ID)
	h := &runHandler{site: s, link: link, queue: queue, leasesByUser: map[string]userLeases{}}
	h.closed, h.close = context.WithCancel(context.Background())
	s.mu.Lock()
	defer s.mu.Unlock()
	s.runs[link] = h
	return h
}

// serve waits until the run stops.
func (h *runHandler) serve(ctx context.Context) error {
	defer func() {
		h.site.mu.Lock()
		defer h.site.mu.Unlock()
		if h.site.runs[h.link] == h {
			h.site.runs[h.link] = nil
		}
		h.close()
	}()
	for !h.queue.Status().Done {
		if err := retry.Sleep(ctx, 100*time.Millisecond); err != nil {
			return err
		}
	}
	return labeler.ErrDone
}

// find returns a link's runHandler, or nil, and whether this server has had one.
func (s *Site) find(link string) (h *runHandler, known bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	h, known = s.runs[link]
	return h, known
}
