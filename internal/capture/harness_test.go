//go:build linux || darwin

package capture_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"golang.org/x/exp/trace"

	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/testenv"
)

// Both paths have a space in them.
var goscope, subject string

func TestMain(m *testing.M) {
	root, err := os.MkdirTemp("", "capture test")
	if err != nil {
		log.Fatal(err)
	}
	goscope, subject = filepath.Join(root, "goscope"), filepath.Join(root, "subject")
	build := exec.Command("go", "build", "-pgo=off", "-o", goscope, "../../cmd/goscope")
	if out, err := build.CombinedOutput(); err != nil {
		log.Fatalf("%v\n%s", err, out)
	}
	if err := os.CopyFS(subject, os.DirFS("testdata/subject")); err != nil {
		log.Fatal(err)
	}
	m.Run()
	if err := os.RemoveAll(root); err != nil {
		log.Fatal(err)
	}
}

// touchInputs makes go test's cached result depend on what TestMain built and
// copied. Go notes only the files that are looked at while tests run.
var touchInputs = sync.OnceValue(func() error {
	return filepath.WalkDir("..", func(_ string, _ fs.DirEntry, err error) error { return err })
})

// setting is where and how goscope is started.
type setting struct {
	dir   string   // subject by default
	env   []string // on top of the test's own
	stdin io.Reader
}

func (s setting) command(t *testing.T, name string, args ...string) *exec.Cmd {
	check(t, touchInputs())
	// The limit is for a hang, and leaves a cold build on a busy machine plenty of time.
	ctx, cancel := context.WithTimeout(context.Background(), 8*time.Minute)
	t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, name, args...)
	cmd.Dir = subject
	if s.dir != "" {
		cmd.Dir = s.dir
	}
	// Without cgo, importing net leaves Go's deadlock detection on.
	cmd.Env = slices.Concat(cmd.Environ(), []string{"CGO_ENABLED=0", "GOFLAGS=-buildvcs=false"}, s.env)
	cmd.Stdin = s.stdin
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	return cmd
}

// invocation is one goscope command.
type invocation struct {
	t      *testing.T
	cmd    *exec.Cmd
	dir    string // the recording
	lines  *bufio.Reader
	errors bytes.Buffer

	// Set by wait.
	stdout, stderr string
}

// start runs "goscope verb -o <a new folder> args".
func (s setting) start(t *testing.T, verb string, args ...string) *invocation {
	t.Helper()
	dir := filepath.Join(t.TempDir(), "a recording")
	invocation := s.startExactly(t, slices.Concat([]string{verb, "-o", dir}, args)...)
	invocation.dir = dir
	return invocation
}

func (s setting) startExactly(t *testing.T, args ...string) *invocation {
	t.Helper()
	invocation := &invocation{t: t, cmd: s.command(t, goscope, args...)}
	invocation.cmd.Stderr = &invocation.errors
	stdout, err := invocation.cmd.StdoutPipe()
	check(t, err)
	invocation.lines = bufio.NewReader(stdout)
	check(t, invocation.cmd.Start())
	return invocation
}

// awaitLine returns the rest of the next line of output that starts with prefix.
func (s *invocation) awaitLine(prefix string) string {
	s.t.Helper()
	for {
		line, err := s.lines.ReadString('\n')
		if err != nil {
			s.t.Fatalf("no line starts with %q; goscope: %v\n%s", prefix, s.cmd.Wait(), &s.errors)
		}
		if rest, ok := strings.CutPrefix(line, prefix); ok {
			return strings.TrimSpace(rest)
		}
	}
}

// awaitReady returns the program's process id.
func (s *invocation) awaitReady() (pid int) {
	s.t.Helper()
	_, err := fmt.Sscan(s.awaitLine("ready"), &pid)
	check(s.t, err)
	return pid
}

// signal sends sig to goscope alone or, as a terminal does, to its whole group.
func (s *invocation) signal(sig syscall.Signal, toGroup bool) {
	s.t.Helper()
	pid := s.cmd.Process.Pid
	if toGroup {
		pid = -pid
	}
	check(s.t, syscall.Kill(pid, sig))
}

func (s *invocation) wait(wantStatus int) *invocation {
	s.t.Helper()
	stdout, err := io.ReadAll(s.lines)
	check(s.t, err)
	err = s.cmd.Wait()
	s.stdout, s.stderr = string(stdout), s.errors.String()
	if s.cmd.ProcessState.ExitCode() != wantStatus {
		s.t.Fatalf("%q: %v, want status %d\n%s%s", s.cmd.Args[1:], err, wantStatus, s.stdout, s.stderr)
	}
	return s
}

// beforeReport is standard error up to where goscope takes it over.
func (s *invocation) beforeReport() string {
	s.t.Helper()
	before, _, found := strings.Cut(s.stderr, "goscope: the recording is in "+s.dir+"\n")
	if !found {
		s.t.Errorf("goscope did not say where the recording is:\n%s", s.stderr)
	}
	return before
}

// whole checks that nothing is missing from the recording, which must have the given marks.
func (s *invocation) whole(marks ...string) (recording.Manifest, traceFacts) {
	s.t.Helper()
	return wholeRecording(s.t, s.dir, marks...)
}

func wholeRecording(t *testing.T, dir string, marks ...string) (recording.Manifest, traceFacts) {
	t.Helper()
	m := readManifest(t, dir)
	if !m.TraceFlushed || len(m.Warnings) > 0 {
		t.Errorf("trace_flushed is %v, with warnings %q", m.TraceFlushed, m.Warnings)
	}
	return m, validTrace(t, filepath.Join(dir, recording.TraceFile), marks...)
}

func readManifest(t *testing.T, dir string) (m recording.Manifest) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(dir, recording.ManifestFile))
	check(t, err)
	check(t, json.Unmarshal(data, &m))
	return m
}

type traceFacts struct {
	marks, regions []string
	sampled        map[string]bool // functions in CPU samples
	started        map[string]bool // functions that goroutines start in
}

func validTrace(t *testing.T, path string, marks ...string) traceFacts {
	t.Helper()
	facts, err := readTrace(path)
	check(t, err)
	for _, mark := range marks {
		if !slices.Contains(facts.marks, mark) {
			t.Errorf("%s has the marks %q, but not %q", path, facts.marks, mark)
		}
	}
	return facts
}

// readTrace also returns what came before an error.
func readTrace(path string) (traceFacts, error) {
	facts := traceFacts{sampled: map[string]bool{}, started: map[string]bool{}}
	data, err := os.ReadFile(path)
	if err != nil {
		return facts, err
	}
	reader, err := trace.NewReader(bytes.NewReader(data))
	if err != nil {
		return facts, err
	}
	for transitions := 0; ; {
		event, err := reader.ReadEvent()
		switch {
		case errors.Is(err, io.EOF) && transitions == 0:
			return facts, errors.New("the trace has no events")
		case errors.Is(err, io.EOF):
			return facts, nil
		case err != nil:
			return facts, err
		}
		switch event.Kind() {
		case trace.EventLog:
			facts.marks = append(facts.marks, event.Log().Message)
		case trace.EventRegionBegin:
			facts.regions = append(facts.regions, event.Region().Type)
		case trace.EventStackSample:
			addFunctions(facts.sampled, event.Stack())
		case trace.EventStateTransition:
			transitions++
			if change := event.StateTransition(); change.Resource.Kind == trace.ResourceGoroutine {
				if from, _ := change.Goroutine(); from == trace.GoNotExist {
					addFunctions(facts.started, change.Stack)
				}
			}
		}
	}
}

func addFunctions(set map[string]bool, stack trace.Stack) {
	for frame := range stack.Frames() {
		set[frame.Func] = true
	}
}

// eachRelease runs test on the installed toolchain and on the next known release.
func eachRelease(t *testing.T, test func(*testing.T, setting)) {
	t.Run("installed", func(t *testing.T) { test(t, setting{}) })
	t.Run("go1.27", func(t *testing.T) {
		testenv.Full(t, "the next Go release")
		test(t, setting{env: []string{"GOTOOLCHAIN=" + testenv.NextGo}})
	})
}

// isolatedModuleCache is the installed toolchain with an empty module cache.
func isolatedModuleCache(t *testing.T) (s setting, goroot string) {
	out, err := exec.Command("go", "env", "GOROOT").Output()
	check(t, err)
	goroot = strings.TrimSpace(string(out))
	s.env = []string{"GOMODCACHE=" + t.TempDir(), "GOTOOLCHAIN=local",
		"PATH=" + filepath.Join(goroot, "bin") + ":" + os.Getenv("PATH")}
	return s, goroot
}

func withCgo(t *testing.T) setting {
	testenv.NeedCgo(t)
	return setting{env: []string{"CGO_ENABLED=1"}}
}

// writeTree makes a temporary folder with the given files in it.
func writeTree(t *testing.T, files map[string]string) string {
	t.Helper()
	root := t.TempDir()
	for name, content := range files {
		path := filepath.Join(root, name)
		check(t, os.MkdirAll(filepath.Dir(path), 0o777))
		check(t, os.WriteFile(path, []byte(content), 0o777))
	}
	return root
}

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func contains(t *testing.T, text string, wants ...string) {
	t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			t.Errorf("%q is not in:\n%s", want, text)
		}
	}
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %#v, want %#v", what, got, want)
	}
}

func warnings(m recording.Manifest) string { return strings.Join(m.Warnings, "\n") }
