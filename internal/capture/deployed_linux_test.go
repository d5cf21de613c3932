package capture_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/testenv"
)

// publicDir is one that other users may enter, as t.TempDir is not.
func publicDir(t *testing.T) string {
	dir, err := os.MkdirTemp("/tmp", "goscope-test-")
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	check(t, os.Chmod(dir, 0o777))
	return dir
}

func (s setting) buildDeployed(t *testing.T, flags ...string) string {
	t.Helper()
	binary := filepath.Join(publicDir(t), "deployed")
	s.startExactly(t, slices.Concat([]string{"build", "-o", binary}, flags, []string{"./deployed"})...).wait(0)
	return binary
}

// deployed is a process of testdata/subject/deployed.
type deployed struct {
	t            *testing.T
	cmd          *exec.Cmd
	pid, address string
	commands     io.WriteCloser
	answers      *bufio.Reader
	stderr       strings.Builder
}

func deploy(t *testing.T, cmd *exec.Cmd) *deployed {
	t.Helper()
	d := &deployed{t: t, cmd: cmd}
	stdout, err := cmd.StdoutPipe()
	check(t, err)
	d.commands, err = cmd.StdinPipe()
	check(t, err)
	cmd.Stderr, d.answers = &d.stderr, bufio.NewReader(stdout)
	check(t, cmd.Start())
	t.Cleanup(func() { _, _ = cmd.Process.Kill(), cmd.Wait() })
	_, d.address, _ = strings.Cut(d.await("ready"), " ")
	d.pid = fmt.Sprint(cmd.Process.Pid)
	return d
}

func deployPlainly(t *testing.T, binary string, args ...string) *deployed {
	t.Helper()
	return deploy(t, setting{}.command(t, binary, args...))
}

func (d *deployed) await(prefix string) string {
	d.t.Helper()
	line, err := d.answers.ReadString('\n')
	if err != nil {
		d.t.Fatalf("the program ended: %v\n%s", d.cmd.Wait(), &d.stderr)
	}
	return strings.TrimSpace(strings.TrimPrefix(line, prefix))
}

func (d *deployed) tell(command string) string {
	d.t.Helper()
	fmt.Fprintln(d.commands, command)
	return d.await("done")
}

const (
	asleep = "block=false mutex=0 heap=524288 trace=false"
	awake  = "block=true mutex=10 heap=524288 trace=true"
)

func (d *deployed) awaitRates(want string) {
	d.t.Helper()
	for deadline := time.Now().Add(time.Minute); d.tell("rates") != want; time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			d.t.Fatalf("the rates are %s, want %s", d.tell("rates"), want)
		}
	}
}

func (d *deployed) attach(flags ...string) *invocation {
	d.t.Helper()
	return setting{env: []string{"PATH="}}.start(d.t, "attach", append([]string{"-pid", d.pid}, flags...)...)
}

func (d *deployed) sleepsOnceGoscopeIsKilled() {
	d.t.Helper()
	killed := d.attach("-duration=1h")
	d.awaitRates(awake)
	killed.signal(syscall.SIGKILL, false)
	killed.wait(-1)
	d.awaitRates(asleep)
}

func hasEverything(t *testing.T, dir, endpoint string) {
	t.Helper()
	r := reportOn(t, dir)
	validTrace(t, filepath.Join(dir, recording.TraceFile))
	contains(t, names(t, dir),
		"block.pprof", "cpu.pprof", "goroutine.pprof", "heap.pprof", "metrics.jsonl", "mutex.pprof")
	equal(t, "the endpoint", r.Tasks[0].Name, endpoint)
	equal(t, "what allocates most", r.Memory.Allocated.ByBytes[0].Func, "main.order")
	equal(t, "waits for the lock", r.Contention.LockHolders.Sites[0].Func, "main.order")
	equal(t, "CPU samples", r.CPUProfile.Samples > 0 && r.CPU.Samples > 0, true)
	equal(t, "readings", r.Metrics.Readings > 2, true)
}

func TestWakingAgainAndAgain(t *testing.T) {
	t.Parallel() // it mostly waits
	eachRelease(t, func(t *testing.T, s setting) {
		d := deployPlainly(t, s.buildDeployed(t))
		equal(t, "the rates at first", d.tell("rates"), asleep)
		first := d.attach("-duration=1s").wait(0)
		first.whole()
		hasEverything(t, first.dir, "GET /orders/{id}")
		equal(t, "a snapshot that nobody asked for", first.hasSnapshot(), false)
		equal(t, "the rates after", d.tell("rates"), asleep)

		d.tell("own-rates")
		second := d.attach("-duration=1s", "-profilers=all,holders").wait(0)
		m, _ := second.whole()
		hasEverything(t, second.dir, "GET /orders/{id}")
		equal(t, "the recording's mutex fraction", m.Rates.MutexFraction, 3)
		equal(t, "the largest holder", second.memory().Memory.Holders[0].Path, "main.archive")
		equal(t, "the program's own rates", d.tell("rates"), "block=true mutex=3 heap=524288 trace=false")

		// One window's allocations are its own.
		requests, allocated := reportOn(t, second.dir).Tasks[0].Count, second.memory().Memory.Allocated.Bytes
		if ratio := float64(allocated) / float64(requests*256<<10); ratio < 0.6 || ratio > 1.6 {
			t.Errorf("%d requests allocated %d bytes", requests, allocated)
		}
	})
}

func TestWindowsLeaveNoMemoryMapped(t *testing.T) {
	testenv.Full(t, "slow")
	t.Parallel() // it mostly waits
	d := deployPlainly(t, setting{}.buildDeployed(t), "idle")
	mappedAfter := func(windows int) (kB int) {
		for range windows {
			d.attach("-duration=1s", "-profilers=trace").wait(0)
		}
		status, err := os.ReadFile("/proc/" + d.pid + "/status")
		check(t, err)
		_, size, _ := strings.Cut(string(status), "VmData:")
		_, err = fmt.Sscan(size, &kB)
		check(t, err)
		return kB
	}
	// A new thread maps 8 MB, so the least growth counts.
	first, second, third, fourth := mappedAfter(2), mappedAfter(1), mappedAfter(1), mappedAfter(1)
	if least := min(second-first, third-second, fourth-third); least > 1000 {
		t.Errorf("each window leaves %d kB or more", least)
	}
}

func TestRecorderSleepsAgainWithoutGoscope(t *testing.T) {
	t.Parallel() // it mostly waits
	d := deployPlainly(t, setting{}.buildDeployed(t))
	d.sleepsOnceGoscopeIsKilled()

	interrupted := d.attach("-duration=1h")
	d.awaitRates(awake)
	interrupted.signal(syscall.SIGINT, false)
	contains(t, interrupted.wait(0).stderr, "interrupted after")
	equal(t, "trace_flushed", readManifest(t, interrupted.dir).TraceFlushed, true)
	equal(t, "the rates after", d.tell("rates"), asleep)
}

func TestOneGoscopeAtATime(t *testing.T) {
	testenv.Full(t, "slow")
	t.Parallel() // it mostly waits
	d := deployPlainly(t, setting{}.buildDeployed(t))
	stopped := d.attach("-duration=1h")
	d.awaitRates(awake)
	contains(t, d.attach().wait(1).stderr, "another goscope is recording it")

	// One that stops reading must not fill the program's memory.
	stopped.signal(syscall.SIGSTOP, false)
	d.awaitRates(asleep)
	d.attach("-duration=1s").wait(0).whole()
	stopped.signal(syscall.SIGCONT, false)
	contains(t, stopped.wait(0).stderr, "warning")
}

func TestProgramKeepsItsOwnTracer(t *testing.T) {
	t.Parallel() // it mostly waits
	d := deployPlainly(t, setting{}.buildDeployed(t))
	attach := d.attach("-duration=1h")
	d.awaitRates(awake)
	d.tell("untrace")
	equal(t, "the program's trace.Start", d.tell("trace"), "<nil>")
	attach.signal(syscall.SIGINT, false)
	contains(t, attach.wait(0).stderr, "when the program started a trace of its own")
	validTrace(t, filepath.Join(attach.dir, recording.TraceFile))

	attach = d.attach("-duration=1s").wait(0)
	contains(t, attach.stderr, "the program was tracing itself")
	equal(t, "CPU samples all the same", reportOn(t, attach.dir).CPUProfile.Samples > 0, true)
	d.tell("untrace")
	equal(t, "the rates after", d.tell("rates"), asleep)
}

func TestEndingsInAWindow(t *testing.T) {
	t.Parallel() // it mostly waits
	binary := setting{}.buildDeployed(t)
	for ending, end := range map[string]func(*deployed){
		"exit status 2":      func(d *deployed) { fmt.Fprintln(d.commands, "panic") },
		"<nil>":              func(d *deployed) { check(t, d.commands.Close()) },
		"signal: terminated": func(d *deployed) { check(t, d.cmd.Process.Signal(syscall.SIGTERM)) },
	} {
		d := deployPlainly(t, binary)
		attach := d.attach("-duration=1h")
		d.awaitRates(awake)
		end(d)
		equal(t, "the ending", fmt.Sprint(d.cmd.Wait()), ending)
		m := readManifest(t, attach.wait(0).dir)
		equal(t, "trace_flushed after "+ending, m.TraceFlushed, true)
		equal(t, "a crash", m.Exit.Crashed(), ending == "exit status 2")
		contains(t, names(t, attach.dir), "heap.pprof")
	}
}

func TestDyingByItsOwnSignalLeavesAWholeTrace(t *testing.T) {
	eachRelease(t, func(t *testing.T, s setting) {
		m, _ := s.start(t, "run", ".", "signal-without-handler").wait(143).whole("init", "last")
		equal(t, "exit", m.Exit, recording.Exit{Reason: "signal", Status: 143, Signal: "SIGTERM"})
	})
}

func TestDeadlockShowsAsleepAndAfterAWindow(t *testing.T) {
	t.Parallel() // it mostly waits
	binary := setting{}.buildDeployed(t)
	for _, woken := range []bool{false, true} {
		d := deployPlainly(t, binary, "deadlock")
		if woken {
			d.attach("-duration=1s").wait(0)
		}
		fmt.Fprintln(d.commands)
		equal(t, "the ending", fmt.Sprint(d.cmd.Wait()), "exit status 2")
		contains(t, d.stderr.String(), "all goroutines are asleep")
		equal(t, "the recorder in the dump", strings.Contains(d.stderr.String(), "goscope"), false)
	}
}

func TestOnlyItsUserOrRootWakesIt(t *testing.T) {
	if os.Getuid() != 0 {
		testenv.Refused(t, "only root can start processes as two other users")
	}
	t.Parallel() // it mostly waits
	const owner, stranger = 54321, 54322
	binary := setting{}.buildDeployed(t)
	dir := filepath.Dir(binary)
	tool := filepath.Join(dir, "goscope")
	check(t, os.WriteFile(tool, testenv.ReadFile(t, goscope), 0o755))
	as := func(user uint32, name string, args ...string) *exec.Cmd {
		cmd := setting{dir: dir, env: []string{"PATH=", "TMPDIR=" + dir}}.command(t, name, args...)
		cmd.SysProcAttr.Credential = &syscall.Credential{Uid: user, Gid: user}
		return cmd
	}
	d := deploy(t, as(owner, binary))
	out, err := as(stranger, tool, "attach", "-pid", d.pid, "-o", "stranger").CombinedOutput()
	equal(t, "the stranger's ending", fmt.Sprint(err), "exit status 1")
	contains(t, string(out), "not yours to record")
	// Nor without goscope's own checks.
	out, _ = as(stranger, "/bin/sh", "-c", "echo >/proc/"+d.pid+"/fd/250").CombinedOutput()
	contains(t, string(out), "Permission denied")
	equal(t, "the rates", d.tell("rates"), asleep)

	out, err = as(owner, tool, "attach", "-pid", d.pid, "-duration=1s", "-o", "owner").CombinedOutput()
	equal(t, "the owner's error", err, nil)
	contains(t, string(out), "GET /orders/{id}")
	d.attach("-duration=1s").wait(0).whole()
}

func TestWakingInAContainer(t *testing.T) {
	testenv.Full(t, "slow")
	binary := setting{}.buildDeployed(t, "-trimpath", "-ldflags=-s")
	// As in a scratch image: nothing but the binary, no network, and another process id.
	cmd := setting{dir: "/"}.command(t, "/deployed", "deadlock")
	cmd.SysProcAttr.Chroot = filepath.Dir(binary)
	cmd.SysProcAttr.Cloneflags = syscall.CLONE_NEWNS | syscall.CLONE_NEWPID |
		syscall.CLONE_NEWNET | syscall.CLONE_NEWIPC
	if os.Getuid() != 0 {
		testenv.Refused(t, "only root can make namespaces")
	}
	d := deploy(t, cmd)
	attach := d.attach("-duration=1s", "-profilers=all,holders").wait(0)
	m, _ := attach.whole()
	equal(t, "the service", m.Service, "deployed")
	equal(t, "a snapshot", attach.hasSnapshot(), true)
	equal(t, "the files in the image", names(t, filepath.Dir(binary)), "deployed")
}

func TestRunRecordsADeployedBinary(t *testing.T) {
	t.Parallel() // it mostly waits
	binary := setting{}.buildDeployed(t)
	withoutGo := setting{env: []string{"PATH="}, stdin: strings.NewReader("environment\nrates\n")}
	run := withoutGo.start(t, "run", binary).wait(0)
	run.whole()
	contains(t, run.stdout, "done false", awake)
	equal(t, "the files beside it", names(t, filepath.Dir(binary)), "deployed")
	equal(t, "the largest holder", run.memory().Memory.Holders[0].Path, "main.archive")
	contains(t, setting{}.start(t, "run", "-race", binary).wait(125).stderr, "-race means nothing")

	// Whoever can write beside a deployed binary gives it no orders.
	victim := filepath.Join(t.TempDir(), "victim")
	check(t, os.WriteFile(victim, nil, 0o600))
	check(t, os.WriteFile(binary+".goscope", []byte("1000000 0 0 1 0 0 0 0 0 0 0 0 "+victim+"\x00"), 0o666))
	equal(t, "the rates", deployPlainly(t, binary).tell("rates"), asleep)
}

func TestBinaryWithoutARecorder(t *testing.T) {
	t.Parallel() // it mostly waits
	contains(t, setting{}.start(t, "run", goscope).wait(125).stderr, "no recorder in it", "goscope build")
	plain := setting{}.command(t, "sleep", "600")
	check(t, plain.Start())
	defer func() { _, _ = plain.Process.Kill(), plain.Wait() }()
	pid := fmt.Sprint(plain.Process.Pid)
	attach := setting{}.start(t, "attach", "-pid", pid).wait(1)
	contains(t, attach.stderr, "no recorder in it", "goscope build", "net/http/pprof")
	contains(t, setting{}.startExactly(t, "top", "-pid", pid).wait(1).stderr, "no recorder in it")
	_, err := os.Stat(attach.dir)
	equal(t, "no folder is left", os.IsNotExist(err), true)
	contains(t, setting{}.start(t, "attach", "-pid", "99999999").wait(1).stderr, "no such process")
}

func TestGOFLAGSAddsTheRecorder(t *testing.T) {
	t.Parallel() // it mostly waits
	flag := strings.TrimSpace(setting{}.startExactly(t, "build", "-goflags").wait(0).stdout)
	s, binary := setting{env: []string{"GOFLAGS=-buildvcs=false " + flag}}, filepath.Join(t.TempDir(), "deployed")
	out, err := s.command(t, "go", "build", "-o", binary, "./deployed").CombinedOutput()
	equal(t, "what go says", fmt.Sprint(string(out), err), "<nil>")
	hasEverything(t, deployPlainly(t, binary).attach("-duration=1s").wait(0).dir, "GET /orders/{id}")
	s.start(t, "run", ".", "return").wait(0).whole("last")
}

func TestBuildCrossCompiles(t *testing.T) {
	testenv.Full(t, "slow")
	for _, target := range []string{"linux/arm64", "linux/386", "darwin/arm64", "windows/amd64"} {
		goos, goarch, _ := strings.Cut(target, "/")
		s, binary := setting{env: []string{"GOOS=" + goos, "GOARCH=" + goarch}}, filepath.Join(t.TempDir(), "bare")
		build := s.startExactly(t, "build", "-o", binary, "./bare").wait(0)
		equal(t, target+" falls back", strings.Contains(build.stderr, "public APIs"), goos == "windows")
		equal(t, target+" has the mark", strings.Contains(string(testenv.ReadFile(t, binary)), "EXCHANGE 1,"), true)
	}
	broken := setting{}.startExactly(t, "build", "-o", os.DevNull, "./broken").wait(1)
	contains(t, broken.stderr, "broken/main.go:3:15: undefined")
}

func TestFallbackOnOlderReleases(t *testing.T) {
	for _, release := range []string{"go1.24", "go1.25"} {
		t.Run(release, func(t *testing.T) {
			tools := filepath.Dir(testenv.Tool(t, "_"+release+"/bin/go"))
			s := setting{env: []string{"GOTOOLCHAIN=local", "GOROOT=", "PATH=" + tools + ":" + os.Getenv("PATH")}}
			idle, w := io.Pipe()
			defer w.Close()
			s.stdin = idle
			run := s.start(t, "run", "-duration=1s", "./deployed")
			awaitFile(t, run.dir, "heap.pprof")
			check(t, w.Close())
			contains(t, run.wait(0).stderr, "does not know the runtime of "+release, "no exact routes")
			hasEverything(t, run.dir, "main.order")

			s.stdin = nil
			d := deployPlainly(t, s.buildDeployed(t))
			for range 2 {
				attach := d.attach("-duration=1s").wait(0)
				contains(t, attach.stderr, "public APIs")
				hasEverything(t, attach.dir, "main.order")
				equal(t, "the rates after", d.tell("rates"), asleep)
			}
			d.sleepsOnceGoscopeIsKilled()

			stopped := d.attach("-duration=1h")
			d.awaitRates(awake)
			stopped.signal(syscall.SIGSTOP, false)
			d.awaitRates(asleep)
			stopped.signal(syscall.SIGKILL, false)
			stopped.wait(-1)

			last := d.attach("-duration=1h")
			d.awaitRates(awake)
			equal(t, "the program after an exec", d.tell("exec"), "survived")
			last.wait(0)
		})
	}
}
