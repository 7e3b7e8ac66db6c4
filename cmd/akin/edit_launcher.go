package main

import (
	"crypto/rand"
	"net/http"
	"sync"
)

// browserLauncher opens links that hold the owner's token. Other users of the machine can read a browser's command
// line, so the browser gets a link that redirects to the real one, and works once.
type browserLauncher struct {
	baseURL      string
	linkByTicket sync.Map
}

// mount is a step of startServices.
func (l *browserLauncher) mount(s *services) error {
	l.baseURL = s.server.URL()
	s.server.HandleLink("GET /open/{ticket}", l, func(*http.Request) bool { return true })
	return nil
}

func (l *browserLauncher) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	link, found := l.linkByTicket.LoadAndDelete(r.PathValue("ticket"))
	if !found {
		http.Error(w, "this link works only once: open the one that akin printed", http.StatusNotFound)
		return
	}
	http.Redirect(w, r, link.(string), http.StatusSeeOther)
}

// createLink returns a single-use link that redirects to link.
func (l *browserLauncher) createLink(link string) string {
	ticket := rand.Text()
	l.linkByTicket.Store(ticket, link)
	return l.baseURL + "/open/" + ticket
}
