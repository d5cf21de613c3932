package recordhttp

import (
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
	ask(Middleware(flight, time.Millisecond, mux), "GET", "/cart/slow?token=secret")
	if err := flight.Stop(); err != nil {
		t.Fatal(err)
	}
	if manifest := read(t, flight.Dir(), "manifest.json"); !strings.Contains(manifest, `"trigger": "GET /cart/{id} took `) {
		t.Errorf("the manifest is %s", manifest)
	}
	trace := read(t, flight.Dir(), "trace.out")
	for text, want := range map[string]bool{"GET /cart/{id}": true, "/cart/quick": true, "/cart/slow": true, "secret": false, "MADEUP": false} {
		if strings.Contains(trace, text) != want {
			t.Errorf("%q is in the trace: %v", text, !want)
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
	get, first, second := ask(Save(flight), "GET", "/"), ask(Save(flight), "POST", "/?reason=paged"), ask(Save(flight), "POST", "/")
	if get.Code != http.StatusMethodNotAllowed || first.Code != http.StatusOK || second.Code != http.StatusTooManyRequests {
		t.Fatalf("the statuses are %d, %d, %d", get.Code, first.Code, second.Code)
	}
	if manifest := read(t, strings.TrimSpace(first.Body.String()), "manifest.json"); !strings.Contains(manifest, `"trigger": "paged"`) {
		t.Errorf("the manifest is %s", manifest)
	}
}
