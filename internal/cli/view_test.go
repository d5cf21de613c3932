package cli

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goscope/goscope/internal/testenv"
)

// startView runs 'goscope view' until the test ends, and returns the address that it prints.
func startView(t *testing.T, args ...string) string {
	ctx, cancel := context.WithCancel(context.Background())
	out, in := io.Pipe()
	var stderr strings.Builder
	status := make(chan int)
	go func() {
		code := Main(ctx, append([]string{"goscope", "view", "-no-browser"}, args...), nil, in, &stderr)
		in.Close()
		status <- code
	}()
	t.Cleanup(func() {
		cancel()
		if <-status != 0 {
			t.Errorf("view failed: %s", stderr.String())
		}
	})
	link, err := bufio.NewReader(out).ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	return strings.TrimSpace(link)
}

func wantAnswer(t *testing.T, address string, status int, words string) {
	t.Helper()
	response, err := http.Get(address)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, _ := io.ReadAll(response.Body); response.StatusCode != status || !strings.Contains(string(body), words) {
		t.Errorf("%s: got %d %.300s, want %d with %q", address, response.StatusCode, body, status, words)
	}
}

func TestViewAnswers(t *testing.T) {
	file := filepath.Join(t.TempDir(), "shop.trace")
	if err := os.WriteFile(file, shop(), 0o600); err != nil {
		t.Fatal(err)
	}
	link := startView(t, file)
	wantAnswer(t, link, http.StatusOK, "viewer.js")
	origin := strings.TrimSuffix(link, path.Base(link)+"/")
	wantAnswer(t, origin, http.StatusUnauthorized, "the address that goscope printed")
	wantAnswer(t, origin+"api/report", http.StatusUnauthorized, "")
	for path, words := range map[string]string{
		"about":                              `"profiles":["cpu","wall","critical"`,
		"report?from=100000000&to=200000000": `"duration_ns":100000000`,
		"task?task=3":                        `"func":"example.com/shop/internal/checkout.(*Server).handleRequest"`,
		"search?text=g12":                    `"traced":{"id":12,`,
		"members?group=main.main&by=running&limit=5": `"total":1`,
		"path?task=3":                                           `"stays":[{"goroutine":12,`,
		"flame?type=wall&task=checkout":                         `"[select]"`,
		"rows?from=0&to=400000000&width=400&ids=g11,g99":        `"label":"select"`,
		"span?id=g11&at=130000000":                              `"region":"price"`,
		"items?list=tasks&name=checkout&limit=2":                `"more":true`,
		"example?from=0&to=400000000&class=5&func=net/http.Get": `"track":"g12"`,
		"source?type=wall&func=main.main":                       `"has_source":false`,
	} {
		wantAnswer(t, link+"api/"+path, http.StatusOK, words)
	}
	for _, path := range []string{
		"report?rec=1", "report?from=x", "report?from=-1", "report?from=5&to=5", "report?from=999000000000",
		"report?mmu=all", "about?rec=-1", "metrics?rec=x",
		"flame", "flame?type=../cpu", "source?type=cpu", "source?type=cpu&func=%ff",
		"rows?from=0&to=10&width=20&ids=p0", "rows?from=0&to=99999&width=0&ids=p0",
		"rows?ids=p0", "items?list=x&name=a&limit=1", "items?list=tasks&name=a&limit=99999999", "span?id=g1",
		"span?id=g1&at=1e3", "timeline?rec=2",
		"task", "task?task=0", "search?text=", "members?group=a&limit=1&by=age", "dumped",
		"report?from=%zz", "example?from=0&to=9&track=heap",
	} {
		wantAnswer(t, link+"api/"+path, http.StatusBadRequest, "")
	}
	// Source is found by a function of the profile, and never by a path.
	wantAnswer(t, link+"api/source?type=wall&func="+testenv.Root("cmd", "goscope", "main.go"), http.StatusNotFound,
		"no such thing")
}

func TestViewCompares(t *testing.T) {
	traces := testenv.Root("internal", "verdict", "testdata")
	link := startView(t, filepath.Join(traces, "pipeline.trace.gz"), filepath.Join(traces, "pipeline-fixed.trace.gz"))
	wantAnswer(t, link+"api/flame?type=wall", http.StatusOK, `"older":`)
	wantAnswer(t, link+"api/flame?type=wall&group=main.read", http.StatusOK, `"older":`)
	wantAnswer(t, link+"api/search?text=chansend", http.StatusOK, `"func":"runtime.chansend1"`)
	wantAnswer(t, link+"api/report", http.StatusOK, `"findings":[]`)
}
