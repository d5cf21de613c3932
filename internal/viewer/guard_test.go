package viewer

import (
	"net/http"
	"net/http/httptest"
	"testing"
)

func TestGuard(t *testing.T) {
	const ok, forbidden, unauthorized = http.StatusOK, http.StatusForbidden, http.StatusUnauthorized
	for _, c := range []struct {
		token, url, header, value string
		want                      int
	}{
		{"", "http://127.0.0.1:81/api/report", "", "", ok},
		{"", "http://localhost:82/api/report", "Origin", "http://localhost:82", ok},
		{"", "http://[::1]:81/", "Sec-Fetch-Site", "cross-site", ok},
		{"", "http://rebound.example:81/api/report", "", "", forbidden},
		{"", "http://localhost.example/", "", "", forbidden},
		{"", "http://localhost:81/api/report", "Origin", "http://localhost:82", forbidden},
		{"", "http://localhost:81/api/report", "Origin", "null", forbidden},
		{"", "http://localhost:81/api/report", "Sec-Fetch-Site", "cross-site", forbidden},
		{"secret", "http://box.example:81/", "", "", unauthorized},
		{"secret", "http://localhost:81/?token=guess", "", "", unauthorized},
		{"secret", "http://box.example:81/?token=secret", "", "", ok},
		{"secret", "http://box.example:81/api/report", "Cookie", tokenCookie + "81=secret", ok},
		{"secret", "http://box.example:81/?token=secret", "Origin", "http://other.example", forbidden},
	} {
		request, response := httptest.NewRequest(http.MethodGet, c.url, nil), httptest.NewRecorder()
		if c.header != "" {
			request.Header.Set(c.header, c.value)
		}
		if guard(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}), c.token).ServeHTTP(response, request); response.Code != c.want {
			t.Errorf("%+v: got %d", c, response.Code)
		}
	}
}
