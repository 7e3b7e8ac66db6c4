package web

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"github.com/akin/akin/internal/rpc"
	"github.com/akin/akin/services/oracle/labeler"
	"github.com/akin/akin/services/oracle/labelers/images"
)

// A run's default port lies below the range that systems give to outgoing connections.
const firstPort, ports, maxPortAttempts = 20000, 10000, 10

// shutdownDelay lets a page that is between two requests hear that the run has stopped.
const shutdownDelay = 300 * time.Millisecond

// Standalone is the labeling page on a server of its own, which lasts as long as the run.
type Standalone struct {
	// Listen is PORT or HOST:PORT. By default each run has a port of its own, the same every time.
	Listen string
	// Share lets other machines in, by the link alone.
	Share           bool
	TLSCert, TLSKey string
	Images          images.Directory
	// Ready is told the page's link on this machine, and with Share its links for others.
	Ready func(local string, shared []string)
}

// Traits implements labeler.Labeler.
func (Standalone) Traits() labeler.Traits { return traits }

// Label implements labeler.Labeler.
func (s Standalone) Label(ctx context.Context, queue labeler.Queue) error {
	// With no secret the link follows from the run's id, which is random and kept in the private store.
	var secret string
	if s.Share {
		var err error
		if secret, err = loadLinkSecret(); err != nil {
			return fmt.Errorf("cannot keep the secret that signs shared links: %w", err)
		}
	}
	server, err := s.bind(queue.Run())
	if err != nil {
		return err
	}
	// No route gives the link away, since any user of this machine can reach the port.
	site := mountPages(server, secret, s.Images)
	path := site.Path(queue.Run())
	handler := site.open(queue)
	defer server.Start()()
	s.Ready(links(server.URL() + path))
	defer time.Sleep(shutdownDelay)
	return handler.serve(ctx)
}

func (s Standalone) bind(run labeler.Run) (server *rpc.Server, err error) {
	config := rpc.Config{HTTP: s.Listen, TLSCert: s.TLSCert, TLSKey: s.TLSKey}
	host := "127.0.0.1"
	if s.Share {
		// Nobody is told this token, so only the link opens anything.
		host, config.Token = "", rand.Text()
	}
	if _, err := strconv.Atoi(s.Listen); err == nil {
		config.HTTP = net.JoinHostPort(host, s.Listen)
	}
	if address, err := net.ResolveTCPAddr("tcp", config.HTTP); s.Listen != "" && err == nil && !s.Share && !address.IP.IsLoopback() {
		return nil, rpc.Invalid("other machines could reach %s: add --share, or listen on 127.0.0.1", s.Listen)
	}
	if s.Listen != "" {
		return rpc.NewServer(config)
	}
	for try := range uint32(maxPortAttempts) {
		port := firstPort + (crc32.ChecksumIEEE([]byte(run.ID))%ports+try)%ports
		config.HTTP = net.JoinHostPort(host, strconv.Itoa(int(port)))
		if server, err = rpc.NewServer(config); err == nil {
			break
		}
	}
	return server, err
}

// links turns the address of a page served on every interface into ones that a browser can use.
func links(bound string) (local string, shared []string) {
	page, err := url.Parse(bound)
	if err != nil || net.ParseIP(page.Hostname()).IsLoopback() {
		return bound, nil
	}
	if !net.ParseIP(page.Hostname()).IsUnspecified() {
		return bound, []string{bound}
	}
	at := func(host string) string {
		page.Host = net.JoinHostPort(host, page.Port())
		return page.String()
	}
	interfaces, _ := net.Interfaces()
	for _, device := range interfaces {
		addresses, _ := device.Addrs()
		for _, address := range addresses {
			network, ok := address.(*net.IPNet)
			if ok && device.Flags&net.FlagRunning != 0 && network.IP.IsGlobalUnicast() && network.IP.To4() != nil {
				shared = append(shared, at(network.IP.String()))
			}
		}
	}
	if name, err := os.Hostname(); err == nil && len(shared) == 0 {
		shared = append(shared, at(name))
	}
	return at("127.0.0.1"), shared
}

// loadLinkSecret is kept with the user's settings and not with the runs, so that a copy of the data opens no page.
func loadLinkSecret() (string, error) {
	settings, err := os.UserConfigDir()
	if err != nil {
		return "", err
	}
	path := filepath.Join(settings, "akin", "link-secret")
	if secret, err := os.ReadFile(path); len(secret) > 0 || err != nil && !errors.Is(err, fs.ErrNotExist) {
		return string(secret), err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return "", err
	}
	secret := rand.Text()
	return secret, os.WriteFile(path, []byte(secret), 0o600)
}
