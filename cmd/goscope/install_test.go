//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/goscope/goscope/internal/testenv"
)

const program = `package main

import "time"

func nap(done chan bool) {
	time.Sleep(20 * time.Millisecond)
	close(done)
}

func main() {
	done := make(chan bool)
	go nap(done)
	<-done
	println("awake")
}
`

func TestInstall(t *testing.T) {
	testenv.Full(t, "slow")
	r := newRelease(t)
	proxy := r.proxy(t)
	t.Run("from a git URL", func(t *testing.T) { installAndUse(t, r, r.fromGit(), r.version, "go", "git") })
	t.Run("from a module zip", func(t *testing.T) { installAndUse(t, r, r.offline(proxy), "latest", "go") })
	t.Run("in the CI recipe", func(t *testing.T) { followRecipe(t, r.offline(proxy)) })
}

// onlyTools returns a PATH with nothing else in it, and so with no Node and no C compiler.
func onlyTools(t *testing.T, names ...string) string {
	dir := t.TempDir()
	for _, name := range names {
		path, err := exec.LookPath(name)
		check(t, err)
		check(t, os.Symlink(path, filepath.Join(dir, name)))
	}
	return "PATH=" + dir
}

func installAndUse(t *testing.T, r release, source []string, query string, tools ...string) {
	bin := t.TempDir()
	home := place{t.TempDir(), source}
	home.with("GOBIN="+bin, onlyTools(t, tools...)).run(t, "go", "install", module+"/cmd/goscope@"+query)
	r.forget(t)
	home = home.with("GOPROXY=off", onlyTools(t, "go"))
	goscope := filepath.Join(bin, "goscope")

	if got := home.run(t, goscope, "version"); !strings.HasPrefix(got, "goscope "+r.version+" go1.") {
		t.Errorf("version prints %q, want %s", got, r.version)
	}

	home.write(t, "go.mod", "module example.com/nap\n\ngo 1.26\n")
	home.write(t, "main.go", program)
	out, err := home.command(goscope, "run", "-o", "recording", ".").CombinedOutput()
	if err != nil || !strings.Contains(string(out), "awake") || !strings.Contains(string(out), "main.nap") {
		t.Fatalf("run: %v\n%s", err, out)
	}
	testenv.ReadFile(t, filepath.Join(home.dir, "recording", "heap.pprof")) // only the full recorder writes it

	checkViewer(t, home.command(goscope, "view", "-no-browser", "recording"), "main.nap")

	var overhead struct {
		Results []struct {
			Workload string
			Wall     struct {
				Baseline float64 `json:"baseline_ns"`
			}
		}
	}
	text := home.run(t, goscope, "overhead", "-json", "-workload=chan", "-profilers=cpu", "-runs=3", "-duration=50ms")
	check(t, json.Unmarshal([]byte(text), &overhead))
	if got := overhead.Results; len(got) != 1 || got[0].Workload != "chan" || got[0].Wall.Baseline <= 0 {
		t.Errorf("overhead prints:\n%s", text)
	}
}

// checkViewer starts a command that prints the viewer's address, and looks for a text in its report.
func checkViewer(t *testing.T, view *exec.Cmd, reported string) {
	view.Stderr = t.Output()
	stdout, err := view.StdoutPipe()
	check(t, err)
	check(t, view.Start())
	defer func() { _, _ = view.Process.Signal(os.Interrupt), view.Wait() }()
	var link string
	for lines := bufio.NewReader(stdout); !strings.HasPrefix(link, "http://"); {
		link, err = lines.ReadString('\n')
		check(t, err)
	}
	link, _, _ = strings.Cut(strings.TrimSpace(link), "#")
	page := func(name string) string {
		return string(testenv.ReadFile(t, testenv.Root("internal", "viewer", "page", name)))
	}
	for path, want := range map[string]string{
		"": "viewer.js", "viewer.js": page("viewer.js"), "viewer.css": page("viewer.css"), "api/report": reported,
	} {
		response, err := http.Get(link + path)
		check(t, err)
		body, err := io.ReadAll(response.Body)
		check(t, err)
		check(t, response.Body.Close())
		if response.StatusCode != http.StatusOK || !strings.Contains(string(body), want) {
			t.Errorf("/%s: got %d %.200s", path, response.StatusCode, body)
		}
	}
}
