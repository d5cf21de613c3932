package viewer

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
)

func get(g *Guard, url, header, value string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodGet, strings.Replace(url, "TOKEN", g.token, 1), nil)
	if header != "" {
		request.Header.Set(header, value)
	}
	response := httptest.NewRecorder()
	echo := func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.Path) }
	g.Protect(http.HandlerFunc(echo)).ServeHTTP(response, request)
	return response
}

func TestGuard(t *testing.T) {
	const ok, forbidden, unauthorized = http.StatusOK, http.StatusForbidden, http.StatusUnauthorized
	local, public := NewGuard(true), NewGuard(false)
	for _, c := range []struct {
		guard              *Guard
		url, header, value string
		want               int
	}{
		{local, "http://127.0.0.1:81/TOKEN/api/report", "", "", ok},
		{local, "http://127.0.0.1:81/TOKEN", "", "", http.StatusSeeOther},
		{local, "http://127.0.0.1:81/api/report", "", "", unauthorized},
		{local, "http://127.0.0.1:81/", "", "", unauthorized},
		{local, "http://127.0.0.1:81/TOKENx/api/report", "", "", unauthorized},
		{local, "http://127.0.0.1:81" + public.Path(), "", "", unauthorized},
		{local, "http://localhost:82/TOKEN/api/report", "Origin", "http://localhost:82", ok},
		{local, "http://[::1]:81/TOKEN/", "Sec-Fetch-Site", "cross-site", ok},
		{local, "http://rebound.example:81/TOKEN/api/report", "", "", forbidden},
		{local, "http://localhost.example/TOKEN/", "", "", forbidden},
		{local, "http://localhost:81/TOKEN/api/report", "Origin", "http://localhost:82", forbidden},
		{local, "http://localhost:81/TOKEN/api/report", "Origin", "null", forbidden},
		{local, "http://localhost:81/TOKEN/api/report", "Sec-Fetch-Site", "cross-site", forbidden},
		{public, "http://box.example:81/", "", "", unauthorized},
		{public, "http://box.example:81/TOKEN/", "", "", ok},
		{public, "http://box.example:81/TOKEN/", "Origin", "http://other.example", forbidden},
	} {
		response := get(c.guard, c.url, c.header, c.value)
		if response.Code != c.want || response.Header().Get("Set-Cookie") != "" {
			t.Errorf("%+v: got %d %v", c, response.Code, response.Header())
		}
		if _, path, _ := strings.Cut(c.url, "TOKEN"); c.want == ok && response.Body.String() != path {
			t.Errorf("%s reaches %s", c.url, response.Body)
		}
	}
}

func TestTicketWorksOnce(t *testing.T) {
	g := NewGuard(true)
	leadsTo := func(path string) string { return get(g, "http://localhost"+path, "", "").Header().Get("Location") }
	ticket, _ := g.Ticket()
	if first, second := leadsTo(ticket), leadsTo(ticket); first != g.Path() || second != "" || ticket == g.Path() {
		t.Errorf("%s leads to %q, and then to %q", ticket, first, second)
	}
	ticket, revoke := g.Ticket()
	revoke()
	if got := leadsTo(ticket); got != "" {
		t.Errorf("a revoked ticket leads to %q", got)
	}
}
