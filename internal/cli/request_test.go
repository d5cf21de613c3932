package cli

import (
	"bufio"
	"encoding/json"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/testenv"
)

// startService runs one of the bridge's example services, and returns its address.
func startService(t *testing.T, program string, args ...string) (address string, stop func()) {
	cmd := exec.Command(program, append(args, "-http", "localhost:0")...)
	cmd.Stderr = os.Stderr
	out := must(cmd.StdoutPipe())
	mustSucceed(t, cmd.Start())
	stop = sync.OnceFunc(func() {
		_ = cmd.Process.Signal(os.Interrupt) // Wait tells if it has ended already
		if err := cmd.Wait(); err != nil {
			t.Errorf("%s: %v", program, err)
		}
	})
	t.Cleanup(stop)
	line, err := bufio.NewReader(out).ReadString('\n')
	mustSucceed(t, err)
	return strings.TrimSpace(line), stop
}

// recordCheckouts returns a folder with a recording of each service, and the trace ids of two
// requests: one on new connections, and one on those that are kept alive.
func recordCheckouts(t *testing.T) (dir string, ids []string) {
	testenv.Full(t, "OpenTelemetry's modules")
	if runtime.GOOS == "windows" {
		t.Skip("the services are stopped by a signal")
	}
	programs, dir := t.TempDir(), t.TempDir()
	example := testenv.Root("otelbridge", "example")
	build := exec.Command("go", "build", "-C", example, "-o", programs, "./frontend", "./stock")
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	stock, stopStock := startService(t, filepath.Join(programs, "stock"), "-o", dir)
	frontend, stopFrontend := startService(t, filepath.Join(programs, "frontend"), "-o", dir, "-stock", stock)
	for range 2 {
		response, err := http.Get(frontend + "/checkout")
		mustSucceed(t, err)
		words := strings.Fields(string(must(io.ReadAll(response.Body))))
		response.Body.Close()
		ids = append(ids, words[len(words)-1])
	}
	stopFrontend()
	stopStock()
	return dir, ids
}

func TestARequestThroughTheExampleServices(t *testing.T) {
	dir, ids := recordCheckouts(t)
	var runnable time.Duration
	for _, id := range ids {
		stdout, stderr := succeed(t, "report", "-json", "-top", "100000", "-trace-id", id, dir)
		var whole model.Request
		mustSucceed(t, json.Unmarshal([]byte(stdout), &whole))
		r := whole.Request
		var tree []string
		var onPath time.Duration
		for _, s := range r.Spans {
			tree, onPath = append(tree, strings.Repeat(">", s.Depth)+s.Service+" "+s.Name), onPath+s.OnPath
		}
		const wantTree = "frontend GET /checkout, >frontend GET, >>stock GET /reserve, >>>stock sign ticket"
		if got := strings.Join(tree, ", "); got != wantTree || stderr != "" {
			t.Fatalf("got the spans %s\n%s", got, stderr)
		}
		if r.TraceID.String() != id || onPath != r.Duration || r.Recordings[1].AlignedBy != "clock" {
			t.Errorf("the spans have %v of the path in %s", onPath, stdout)
		}
		var ofSteps time.Duration
		for _, step := range r.Path.Steps {
			ofSteps += step.Time
		}
		if ofSteps != r.Duration {
			t.Errorf("the steps have %v of the path in %s", ofSteps, stdout)
		}
		runnable += r.Path.States["runnable"]
		// The ticket takes 20 ms of work. The example counts up to 1 ms of each interruption as work.
		times := map[string]time.Duration{}
		for _, part := range r.Path.Parts {
			if part.Span == "sign ticket" {
				times[part.State] += part.Time
			}
		}
		if times["running"] < 15*time.Millisecond || r.Path.Parts[0].Service != "stock" {
			t.Errorf("the ticket has %v of the path in %s", times, stdout)
		}
		task := r.Spans[3].States
		if r.Spans[3].OnPath != r.Spans[3].Duration || times["runnable"]+times["stop-the-world"] < task.SchedWait {
			t.Errorf("the ticket has %v of the path, and its task %+v", times, task)
		}
	}
	// A request waits behind six goroutines that each run for 10 ms at least, unless by luck it is never preempted.
	if runnable < 30*time.Millisecond {
		t.Errorf("the two requests were runnable for %v", runnable)
	}

	id := ids[1]
	frontend := must(filepath.Glob(filepath.Join(dir, "*frontend")))[0]
	stock := must(filepath.Glob(filepath.Join(dir, "*stock")))[0]
	wantWords := func(output string, words ...string) {
		t.Helper()
		for _, word := range words {
			if !strings.Contains(output, word) {
				t.Errorf("no %q in\n%s", word, output)
			}
		}
	}
	stdout, _ := succeed(t, "report", "-trace-id", "00-"+id+"-00f067aa0ba902b7-01", stock, frontend)
	wantWords(stdout, "Request "+id, "4 spans in 2 recordings", "sign ticket", "main.go:", "net/http.(*conn).serve")
	stdout, stderr := succeed(t, "report", "-trace-id", id, frontend)
	wantWords(stdout+stderr, "2 spans in 1 recording", "for something in no recording", "warning: for ")
	stdout, _ = succeed(t, "report", "-show", "tasks", stock)
	wantWords(stdout, "-trace-id "+ids[0], "-trace-id "+id, "by main.signTicket")

	link, fragment, _ := strings.Cut(startView(t, "-trace-id", id, stock, frontend), "#")
	wantWords(fragment, "-frontend&trace="+id)
	wantAnswer(t, link+"api/request?trace="+id, http.StatusOK, `"name":"sign ticket"`)
	wantAnswer(t, link+"api/request?trace=abc", http.StatusOK, `"missing":"no span has the trace id abc`)
	wantAnswer(t, link+"api/request", http.StatusBadRequest, "")
}
