package recordhttp

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/goscope/goscope/record"
)

func ask(h http.Handler, method, target string) *httptest.ResponseRecorder {
	w := httptest.NewRecorder()
	h.ServeHTTP(w, httptest.NewRequest(method, target, nil))
	return w
}

func read(t *testing.T, dir, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestSlowRequestTriggers(t *testing.T) {
	flight := record.StartFlight(record.FlightOptions{Options: record.Options{Dir: t.TempDir()}})
	mux := http.NewServeMux()
	mux.HandleFunc("GET /cart/{id}", func(http.ResponseWriter, *http.Request) { time.Sleep(2 * time.Millisecond) })
	ask(Middleware(flight, time.Hour, mux), "GET", "/cart/quick")
	ask(Middleware(nil, time.Millisecond, mux), "MADEUP", "/other")
	mux.HandleFunc("/debug/pprof/", func(http.ResponseWriter, *http.Request) {})
	ask(Middleware(flight, time.Nanosecond, mux), "GET", "/debug/pprof/profile")
	hidden := http.NewServeMux()
	hidden.HandleFunc("/reset/{token}/", func(http.ResponseWriter, *http.Request) {})
	for _, request := range []string{"GET /reset/secret/", "GET /reset/secret", "CONNECT /reset/secret"} {
		method, path, _ := strings.Cut(request, " ")
		ask(Middleware(nil, 0, http.HandlerFunc(hidden.ServeHTTP)), method, path)
	}
	ask(Middleware(flight, time.Millisecond, mux), "GET", "/cart/secret?token=secret")
	if err := flight.Stop(); err != nil {
		t.Fatal(err)
	}
	if manifest := read(t, flight.Dir(), "manifest.json"); !strings.Contains(manifest,
		`"trigger": "GET /cart/{id} took `) {
		t.Errorf("the manifest is %s", manifest)
	}
	trace := read(t, flight.Dir(), "trace.out")
	for text, want := range map[string]bool{
		"GET /cart/{id}": true, "/reset/{token}/": true, "/cart/quick": false, "secret": false, "MADEUP": false,
		"/debug/pprof/": false,
	} {
		if strings.Contains(trace, text) != want {
			t.Errorf("%q is in the trace: %v", text, !want)
		}
	}
}

func TestOuterHandlersSeeWhatTheyWouldWithoutIt(t *testing.T) {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /cart/{id}/{rest...}", func(_ http.ResponseWriter, r *http.Request) { r.FormValue("item") })
	mux.HandleFunc("POST /{$}", func(http.ResponseWriter, *http.Request) {})
	for _, path := range []string{"/cart/7/a/b", "/", "/none"} {
		seenAfter := func(h http.Handler) string {
			r := httptest.NewRequest("POST", path, strings.NewReader("item=tea"))
			r.Header.Set("Content-Type", "application/x-www-form-urlencoded")
			h.ServeHTTP(httptest.NewRecorder(), r)
			return fmt.Sprintln(r.Pattern, r.PathValue("id"), r.PathValue("rest"), r.PathValue("$"), r.Form, r.PostForm)
		}
		if got, want := seenAfter(Middleware(nil, 0, mux)), seenAfter(mux); got != want {
			t.Errorf("%s: got %q, want %q", path, got, want)
		}
	}
}

func TestUploadsLeaveNoFile(t *testing.T) {
	temporary := t.TempDir()
	t.Setenv("TMPDIR", temporary)
	const body = "--b\r\nContent-Disposition: form-data; name=\"f\"; filename=\"f\"\r\n\r\ncontent\r\n--b--\r\n"
	request := httptest.NewRequest("POST", "/", strings.NewReader(body))
	request.Header.Set("Content-Type", "multipart/form-data; boundary=b")
	Middleware(nil, 0, http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		if err := r.ParseMultipartForm(1); err != nil {
			t.Error(err)
		}
	})).ServeHTTP(httptest.NewRecorder(), request)
	if left, _ := os.ReadDir(temporary); len(left) > 0 {
		t.Errorf("%v is left", left)
	}
}

func TestSave(t *testing.T) {
	flight := record.StartFlight(record.FlightOptions{Options: record.Options{Dir: t.TempDir()}})
	defer func() { _ = flight.Stop() }()
	get, first, second := ask(Save(flight), "GET", "/"), ask(Save(flight), "POST", "/?reason=paged"),
		ask(Save(flight), "POST", "/")
	if get.Code != http.StatusMethodNotAllowed || first.Code != http.StatusOK ||
		second.Code != http.StatusTooManyRequests {
		t.Fatalf("the statuses are %d, %d, %d", get.Code, first.Code, second.Code)
	}
	if manifest := read(t, strings.TrimSpace(first.Body.String()), "manifest.json"); !strings.Contains(manifest,
		`"trigger": "paged"`) {
		t.Errorf("the manifest is %s", manifest)
	}
}
