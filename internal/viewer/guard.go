package viewer

import (
	"crypto/rand"
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
)

// Guard keeps everyone from a handler who does not have the address: other sites, machines and users.
//
// The token is in the path. A cookie would also go to whoever listens on another port of the same host.
type Guard struct {
	token    string
	loopback bool
	ticket   atomic.Pointer[string]
}

// NewGuard makes the guard for a server that listens on loopback, or beyond it.
func NewGuard(loopback bool) *Guard { return &Guard{token: rand.Text(), loopback: loopback} }

// Path is where the page is.
func (g *Guard) Path() string { return "/" + g.token + "/" }

// Ticket returns a path that leads to the page once. It is for a browser's command line, which other users can read.
func (g *Guard) Ticket() (path string, revoke func()) {
	ticket := new(rand.Text())
	g.ticket.Store(ticket)
	return "/" + *ticket + "/", func() { g.ticket.CompareAndSwap(ticket, nil) }
}

func (g *Guard) redeem(given string) bool {
	ticket := g.ticket.Load()
	return ticket != nil && isSecret(given, *ticket) && g.ticket.CompareAndSwap(ticket, nil)
}

func isSecret(given, secret string) bool {
	return subtle.ConstantTimeCompare([]byte(given), []byte(secret)) == 1
}

// Protect serves next under the guard's path.
func (g *Guard) Protect(next http.Handler) http.Handler {
	next = http.StripPrefix("/"+g.token, next)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy",
			"default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cache-Control", "no-store")
		given, rest, isFolder := strings.Cut(strings.TrimPrefix(r.URL.Path, "/"), "/")
		hasToken := isSecret(given, g.token)
		switch {
		case g.loopback && !isLoopback(r.Host): // a page elsewhere has pointed its own name here
			http.Error(w, "the viewer only answers to localhost", http.StatusForbidden)
		case isForeign(r, rest == ""):
			http.Error(w, "the viewer does not answer other sites", http.StatusForbidden)
		case hasToken && isFolder:
			next.ServeHTTP(w, r)
		case hasToken || g.redeem(given):
			http.Redirect(w, r, g.Path(), http.StatusSeeOther)
		default:
			http.Error(w, "open the address that goscope printed, with its token", http.StatusUnauthorized)
		}
	})
}

// isLoopback reports whether a host, with or without a port, can only be this machine.
func isLoopback(host string) bool {
	if name, _, err := net.SplitHostPort(host); err == nil {
		host = name
	}
	ip, err := netip.ParseAddr(strings.Trim(host, "[]"))
	return strings.EqualFold(host, "localhost") || err == nil && ip.IsLoopback()
}

// isForeign lets a link from elsewhere open the page, and nothing else.
func isForeign(r *http.Request, isPage bool) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		if u, err := url.Parse(origin); err != nil || u.Host != r.Host {
			return true
		}
	}
	site := r.Header.Get("Sec-Fetch-Site")
	return !isPage && (site == "cross-site" || site == "same-site")
}
