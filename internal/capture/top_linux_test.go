package capture_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/goscope/goscope/internal/testenv"
)

// liveLine is what a script would read of top's output.
type liveLine struct {
	Waiting   string
	Endpoints []struct {
		Name      string
		PerSecond float64       `json:"per_second"`
		P50       time.Duration `json:"p50_ns"`
	}
	States     map[string]time.Duration `json:"states_ns"`
	Goroutines int
	Findings   []struct {
		ID      string
		Culprit struct{ Func string }
	}
}

func (s *invocation) awaitLive(what string, isWanted func(liveLine) bool) (line liveLine) {
	s.t.Helper()
	for range 120 {
		line = liveLine{}
		check(s.t, json.Unmarshal([]byte("{"+s.awaitLine("{")), &line))
		if isWanted(line) {
			return line
		}
	}
	s.t.Fatalf("top never showed %s; the last line is %+v", what, line)
	return line
}

func hasEndpoint(line liveLine) bool { return len(line.Endpoints) > 0 }

func TestTopSeesAProblemAndOutlastsARestart(t *testing.T) {
	testenv.Full(t, "slow")
	binary := setting{}.buildDeployed(t)
	for _, by := range []string{"pid", "address"} {
		t.Run(by, func(t *testing.T) {
			t.Parallel()
			d := deployPlainly(t, binary, by)
			target := map[string]string{"pid": "-pid=" + d.pid, "address": d.address}[by]
			top := setting{}.startExactly(t, "top", "-window=2s", target)
			line := top.awaitLive("an endpoint", hasEndpoint)
			equal(t, "the endpoint", line.Endpoints[0].Name, "GET /orders/{id}")
			equal(t, "goroutines and states", line.Goroutines > 8 && len(line.States) > 0, true)

			d.tell("slow")
			top.awaitLive("the lock", func(line liveLine) bool {
				return hasEndpoint(line) && line.Endpoints[0].P50 > 20*time.Millisecond &&
					line.Endpoints[0].PerSecond < 51 &&
					len(line.Findings) > 0 && line.Findings[0].ID == "lock-contention" &&
					line.Findings[0].Culprit.Func == "main.order"
			})

			_, _ = d.cmd.Process.Kill(), d.cmd.Wait()
			top.awaitLive("that it waits", func(line liveLine) bool { return line.Waiting != "" && !hasEndpoint(line) })
			_, port, _ := strings.Cut(d.address, ":")
			d = deploy(t, setting{env: []string{"PORT=" + port}}.command(t, binary, by))
			top.awaitLive("the new process", hasEndpoint)
			top.signal(syscall.SIGINT, false)
			top.wait(0)
			d.awaitRates(asleep)
		})
	}
}

func TestTopOnATerminal(t *testing.T) {
	t.Parallel() // it mostly waits
	d := deployPlainly(t, setting{}.buildDeployed(t))
	dir := t.TempDir()
	top := setting{dir: dir, env: []string{"TERM=xterm"}}.command(t, goscope, "top", "-pid", d.pid)
	top.SysProcAttr = nil // the terminal gives it a session
	terminal, err := pty.StartWithSize(top, &pty.Winsize{Rows: 24, Cols: 80})
	check(t, err)
	defer terminal.Close()
	screen := bufio.NewReader(terminal)
	for shown := ""; !strings.Contains(shown, "/orders/{id}"); {
		more, err := screen.ReadString('}')
		check(t, err)
		shown += more
	}
	fmt.Fprint(terminal, "sq")
	rest, _ := io.ReadAll(screen) // a terminal ends with an error
	check(t, top.Wait())
	_, saved, _ := strings.Cut(string(rest), "goscope: the recording is in ")
	r := reportOn(t, filepath.Join(dir, strings.TrimSpace(saved)))
	equal(t, "the saved endpoint", r.Tasks[0].Name, "GET /orders/{id}")
	equal(t, "its warnings", fmt.Sprint(r.Warnings), "[]")
}

func TestTopKeepsUpWithAnIdleServer(t *testing.T) {
	testenv.Full(t, "slow")
	t.Parallel() // it mostly waits
	d := deployPlainly(t, setting{}.buildDeployed(t), "idle")
	top := setting{}.startExactly(t, "top", "-duration=14s", d.address)
	for range 8 {
		equal(t, "why it waits", top.awaitLive("a line", func(liveLine) bool { return true }).Waiting, "")
	}
	top.wait(0)

	check(t, d.cmd.Process.Signal(syscall.SIGSTOP))
	contains(t, setting{}.startExactly(t, "top", "-duration=2s", "-pid="+d.pid).wait(1).stderr, "sent no trace")
}
