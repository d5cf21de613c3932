package viewer

import (
	"crypto/subtle"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
)

const tokenCookie = "goscope-token"

// guard keeps other sites, and without the token other machines, away from a handler.
//
// Without a token the server is on loopback, and a Host that is not a name for
// that is a page elsewhere which has pointed its own name here.
func guard(next http.Handler, token string) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := w.Header()
		h.Set("Content-Security-Policy", "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'; base-uri 'none'; form-action 'none'")
		h.Set("X-Content-Type-Options", "nosniff")
		h.Set("Referrer-Policy", "no-referrer")
		h.Set("Cache-Control", "no-store")
		switch {
		case token == "" && !isLoopback(r.Host):
			http.Error(w, "the viewer only answers to localhost", http.StatusForbidden)
		case isForeign(r):
			http.Error(w, "the viewer does not answer other sites", http.StatusForbidden)
		case token == "" || hasToken(w, r, token):
			next.ServeHTTP(w, r)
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
func isForeign(r *http.Request) bool {
	if origin := r.Header.Get("Origin"); origin != "" {
		if u, err := url.Parse(origin); err != nil || u.Host != r.Host {
			return true
		}
	}
	site := r.Header.Get("Sec-Fetch-Site")
	return r.URL.Path != "/" && (site == "cross-site" || site == "same-site")
}

func hasToken(w http.ResponseWriter, r *http.Request, token string) bool {
	is := func(given string) bool { return subtle.ConstantTimeCompare([]byte(given), []byte(token)) == 1 }
	// Cookies do not tell ports apart, so each viewer on a host needs its own.
	_, port, _ := net.SplitHostPort(r.Host)
	if is(r.URL.Query().Get("token")) {
		http.SetCookie(w, &http.Cookie{Name: tokenCookie + port, Value: token, Path: "/", HttpOnly: true, SameSite: http.SameSiteStrictMode})
		return true
	}
	cookie, err := r.Cookie(tokenCookie + port)
	return err == nil && is(cookie.Value)
}
