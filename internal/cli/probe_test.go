//go:build linux && amd64

package cli

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/goscope/goscope/internal/capture"
	"github.com/goscope/goscope/internal/capture/probe"
	"github.com/goscope/goscope/internal/capture/probe/probetest"
	"github.com/goscope/goscope/internal/testenv"
)

func runProbe(t *testing.T, args ...string) (status int, stdout, stderr string) {
	var out, errs bytes.Buffer
	status = Main(t.Context(), append([]string{"goscope", "probe"}, args...), nil, &out, &errs)
	return status, out.String(), errs.String()
}

// probeProcess runs the command in a copy of the test binary, which can be sent signals.
func probeProcess(args ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], append([]string{"-test.run=^TestProbeUsage$", "probe"}, args...)...)
	cmd.Env = append(os.Environ(), "GOSCOPE_TEST_PROBE=1")
	return cmd
}

// awaitBreakpoint waits until a process's pLeaf has a breakpoint, or has none.
func awaitBreakpoint(t *testing.T, pid int, want bool) {
	t.Helper()
	plan, err := probe.PlanProcess(pid, regexp.MustCompile("pLeaf"))
	if err != nil {
		t.Fatal(err)
	}
	defer plan.Close()
	memory, err := os.Open(fmt.Sprintf("/proc/%d/mem", pid))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = memory.Close() }()
	for deadline, code := time.Now().Add(time.Minute), []byte{0}; ; time.Sleep(10 * time.Millisecond) {
		if _, err := memory.ReadAt(code, int64(plan.Funcs[0].Bodies[0].Entry)); err != nil ||
			time.Now().After(deadline) {
			t.Fatalf("waiting for a breakpoint (%t): %v", want, err)
		}
		if (code[0] == 0xcc) == want {
			return
		}
	}
}

func TestProbe(t *testing.T) {
	path := probetest.Build(t, nil)
	status, stdout, stderr := runProbe(t, "-json", "pLeaf|pPartly", "--", path)
	if strings.Contains(stderr, probe.ErrRefused.Error()) {
		testenv.Refused(t, stderr)
	}
	var got struct {
		Schema int
		probe.Result
	}
	if err := json.Unmarshal([]byte(stderr), &got); err != nil || status != 0 || stdout != "done\n" ||
		got.Schema != 1 || len(got.Warnings) != 1 || len(got.Calls) != 2 || got.Calls[0].Count != 10 {
		t.Fatalf("status %d, %v\n%s%s", status, err, stdout, stderr)
	}

	t.Run("the program's status and flags", func(t *testing.T) {
		if status, _, stderr := runProbe(t, "pRead", path, "-json"); status != 7 ||
			!regexp.MustCompile(`main.pRead +1 `).MatchString(stderr) {
			t.Errorf("status %d\n%s", status, stderr)
		}
	})
	t.Run("-o keeps the result apart, and overwrites nothing", func(t *testing.T) {
		file := filepath.Join(t.TempDir(), "calls.json")
		if status, stdout, stderr := runProbe(t, "-json", "-o", file, "pLeaf", path); status != 0 ||
			stdout+stderr != "done\n" {
			t.Errorf("status %d\n%s%s", status, stdout, stderr)
		}
		if status, stdout, stderr := runProbe(t, "-o", file, "pLeaf", path); status != capture.StatusFailed ||
			stdout != "" || !strings.Contains(stderr, "new file") {
			t.Errorf("status %d\n%s%s", status, stdout, stderr)
		}
		var r probe.Result
		if err := json.Unmarshal(testenv.ReadFile(t, file), &r); err != nil || len(r.Calls) != 1 ||
			r.Calls[0].Count != 10 {
			t.Errorf("got %+v, %v", r, err)
		}
	})
	t.Run("the table says what it lacks", func(t *testing.T) {
		_, _, stderr := runProbe(t, "main.p(Partly|Read|Panic)", path)
		for _, want := range []string{`main.pPartly +10 .*\n(.*too short.*\n)? +also inlined`,
			`5 calls not seen to return`, `No call seen of main.pRead\.`} {
			if !regexp.MustCompile(want).MatchString(stderr) {
				t.Errorf("%q is missing from:\n%s", want, stderr)
			}
		}
	})
	t.Run("duration ends a started program", func(t *testing.T) {
		if err := probetest.Start(t, probeProcess("-duration=2s", "pLeaf", path, "wait")).Wait(); err != nil {
			t.Error(err)
		}
	})
	t.Run("a started program survives kill -9", func(t *testing.T) {
		target := probetest.Start(t, probeProcess("main.p", path, "wait"))
		target.Work()
		_, _ = target.Process.Kill(), target.Wait()
		target.Work()
	})
	for _, ending := range []string{"kill -9", "interrupt", "exit"} {
		t.Run(ending, func(t *testing.T) {
			target := probetest.Start(t, exec.Command(path, "wait"))
			var out bytes.Buffer
			cmd := probeProcess("main.p", "-pid", strconv.Itoa(target.Process.Pid))
			cmd.Stdout = &out
			if err := cmd.Start(); err != nil {
				t.Fatal(err)
			}
			awaitBreakpoint(t, target.Process.Pid, true)
			target.Work()
			switch ending {
			case "kill -9":
				_ = cmd.Process.Kill()
			case "interrupt":
				_ = cmd.Process.Signal(os.Interrupt)
			default:
				target.Quit()
			}
			if err := cmd.Wait(); ending != "kill -9" && (err != nil || !strings.HasPrefix(out.String(), "Calls")) {
				t.Errorf("%v\n%s", err, &out)
			}
			if ending != "exit" {
				awaitBreakpoint(t, target.Process.Pid, false)
				target.Work()
			}
		})
	}
	t.Run("without privileges", func(t *testing.T) {
		// A new user namespace reads the same files, and has no right to BPF.
		file := filepath.Join(t.TempDir(), "calls.txt")
		cmd := probeProcess("-o", file, "pLeaf", path)
		cmd.SysProcAttr = &syscall.SysProcAttr{Cloneflags: syscall.CLONE_NEWUSER}
		out, err := cmd.CombinedOutput()
		if cmd.ProcessState == nil {
			testenv.Refused(t, err)
		}
		if cmd.ProcessState.ExitCode() != capture.StatusFailed ||
			!strings.Contains(string(out), "privileges are missing") {
			t.Errorf("%v\n%s", err, out)
		}
		if _, err := os.Stat(file); err == nil {
			t.Error("an empty result is left")
		}
	})
}

func TestProbeUsage(t *testing.T) {
	if os.Getenv("GOSCOPE_TEST_PROBE") != "" {
		os.Exit(Main(t.Context(), os.Args[1:], os.Stdin, os.Stdout, os.Stderr))
	}
	for _, args := range []string{"", "f", "-pid 0 f", "-top 0 f ./none", "-duration -1s f ./none",
		"-print perf f ./none", "-print delve -json f ./none", "( ./none"} {
		if status, _, stderr := runProbe(t, strings.Fields(args)...); status != exitUsage {
			t.Errorf("%q: status %d\n%s", args, status, stderr)
		}
	}
	if status, _, stderr := runProbe(t, "f", "./none"); status != capture.StatusFailed {
		t.Errorf("status %d\n%s", status, stderr)
	}
}
