//go:build linux || darwin

package capture_test

import (
	"bufio"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/testenv"
)

func startShop(t *testing.T, s setting, shop string, flags ...string) (address string, process *os.Process) {
	t.Helper()
	cmd := s.command(t, shop, append(flags, "serve")...)
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	check(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	line, err := bufio.NewReader(stdout).ReadString('\n')
	check(t, err)
	return strings.TrimSpace(line), cmd.Process
}

func awaitFile(t *testing.T, dir, name string) {
	t.Helper()
	for deadline := time.Now().Add(5 * time.Minute); time.Now().Before(deadline); time.Sleep(20 * time.Millisecond) {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil {
			return
		}
	}
	t.Fatalf("%s never appeared", name)
}

func TestAttachToServerThatDies(t *testing.T) {
	testenv.Full(t, "slow")
	eachRelease(t, func(t *testing.T, s setting) {
		address, server := startShop(t, s, buildShop(t, s))
		attach := s.start(t, "attach", "-duration=9s", "http://"+address+"/debug/pprof/heap?debug=1")
		awaitFile(t, attach.dir, recording.PeriodicFile(recording.KindHeap, 2))
		check(t, server.Kill())
		contains(t, attach.wait(0).stderr, "dropped the connection", "connection refused")
		equal(t, "trace_flushed", readManifest(t, attach.dir).TraceFlushed, false)
		r := reportOn(t, attach.dir)
		equal(t, "CPU samples in what arrived of the trace", r.CPU.Samples > 0, true)
		equal(t, "what allocates most", r.Memory.Allocated.ByBytes[0].Func, "main.churn")
		equal(t, "that is a difference", r.Memory.Allocated.Duration > 0, true)
		equal(t, "readings", r.Metrics.Readings > 1, true)
	})
}

func TestAttachKeepsWhatWorks(t *testing.T) {
	s := setting{}
	shop := buildShop(t, s)
	withoutGo := setting{env: []string{"PATH="}}

	address, _ := startShop(t, s, shop, "-plain")
	attach := withoutGo.start(t, "attach", "-duration=1s", "-dump", address).wait(0)
	contains(t, attach.stderr, "cpu profiling already in use", "runtime.SetBlockProfileRate(10000)",
		"runtime.SetMutexProfileFraction(10)", "serves no runtime metrics")
	equal(t, "the creator, from the dump", reportOn(t, attach.dir).Stacks.Groups[0].CreatedBy.Func != "", true)

	address, _ = startShop(t, s, shop, "-write-timeout=1s")
	attach = s.start(t, "attach", "-duration=2s", address).wait(0)
	contains(t, attach.stderr, "write timeout")
	equal(t, "the heap profile", reportOn(t, attach.dir).Memory.InUse.Bytes >= shopBlock, true)
	_, err := os.Stat(filepath.Join(attach.dir, recording.DumpFile))
	equal(t, "no dump unless asked for", os.IsNotExist(err), true)

	address, _ = startShop(t, s, shop)
	attach = s.start(t, "attach", "-duration=1h", address)
	awaitFile(t, attach.dir, recording.TraceFile)
	attach.signal(syscall.SIGINT, false)
	contains(t, attach.wait(0).stderr, "interrupted")
	equal(t, "trace_flushed", readManifest(t, attach.dir).TraceFlushed, true)
	equal(t, "the heap profile", reportOn(t, attach.dir).Memory.InUse.Bytes >= shopBlock, true)
}

func TestAttachNamesItsProxy(t *testing.T) {
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "not through me", http.StatusForbidden)
	}))
	defer proxy.Close()
	s := setting{}
	address, _ := startShop(t, s, buildShop(t, s))
	_, port, _ := strings.Cut(address, ":")
	s.env = []string{"HTTP_PROXY=" + strings.Replace(proxy.URL, "//", "//me:proxy-secret@", 1), "NO_PROXY=",
		"no_proxy="}
	s.start(t, "attach", "-duration=1s", "-profilers=heap", "0.0.0.0:"+port).wait(0)
	// With its dot, net/http does not know the name for this machine's.
	stderr := s.start(t, "attach", "-duration=1s", "localhost.:"+port).wait(1).stderr
	contains(t, stderr, "through the proxy "+proxy.Listener.Addr().String(), "not through me", "NO_PROXY")
	equal(t, "the proxy's password shows", strings.Contains(stderr, "proxy-secret"), false)
}

func TestDiffLeavesOutWhatAttachAllocates(t *testing.T) {
	s := setting{}
	address, _ := startShop(t, s, buildShop(t, s))
	dir := s.start(t, "attach", "-duration=1s", address).wait(0).dir
	var diff struct {
		Allocated struct{ Source string } `json:"allocated_bytes"`
	}
	check(t, json.Unmarshal([]byte(s.startExactly(t, "diff", "-json", dir, dir).wait(0).stdout), &diff))
	equal(t, "the source", diff.Allocated.Source, "profile")
}
