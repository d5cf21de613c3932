package viewer

import (
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"strconv"
	"time"

	"github.com/pkg/browser"
)

// Site is a server that is listening.
type Site struct {
	origin string
	guard  *Guard
	server *http.Server
	failed chan error
}

// Start serves the page on a TCP listener. Requests end with the context.
func (s *Server) Start(ctx context.Context, listener net.Listener) *Site {
	bound := listener.Addr().(*net.TCPAddr)
	site := &Site{origin: originOf(bound), guard: NewGuard(bound.IP.IsLoopback()), failed: make(chan error, 1)}
	site.server = &http.Server{
		Handler: s.handler(site.guard), ReadHeaderTimeout: 10 * time.Second,
		BaseContext: func(net.Listener) context.Context { return ctx },
	}
	go func() { site.failed <- site.server.Serve(listener) }()
	return site
}

func originOf(address *net.TCPAddr) string {
	host := address.IP.String()
	if name, err := os.Hostname(); err == nil && address.IP.IsUnspecified() {
		host = name
	}
	return "http://" + net.JoinHostPort(host, strconv.Itoa(address.Port))
}

// Link is the page's address, with its token.
func (s *Site) Link() string { return s.origin + s.guard.Path() }

func init() { browser.Stdout, browser.Stderr = io.Discard, io.Discard }

// OpenBrowser opens the page at a fragment, which may be "". It may last as long as the browser does.
func (s *Site) OpenBrowser(fragment string) (warnings []string) {
	const timeToStart = time.Minute
	ticket, revoke := s.guard.Ticket()
	time.AfterFunc(timeToStart, revoke)
	if browser.OpenURL(s.origin+ticket+fragment) != nil {
		revoke()
		return []string{"no browser could be started; open the address yourself"}
	}
	return nil
}

// Wait serves until the listener fails, or the context ends. That must be the one that Start took.
func (s *Site) Wait(ctx context.Context) error {
	select {
	case err := <-s.failed:
		return err
	case <-ctx.Done():
		// A browser's spare connections are not worth waiting for.
		soon, cancel := context.WithTimeout(context.WithoutCancel(ctx), 200*time.Millisecond)
		defer cancel()
		_ = s.server.Shutdown(soon)
		return s.server.Close()
	}
}
