//go:build unix

package capture

import (
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/goscope/goscope/internal/format/recording"
)

var relayedSignals = []os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT, syscall.SIGUSR1,
	syscall.SIGUSR2}

// witness tells a signal to the process group from one to goscope alone, which
// a signal handler cannot. It is an idle process in the group that handles no
// signals: the kernel dooms it while it sends one, so its exit status is an
// answer that depends on no timing.
type witness struct {
	cmd   *exec.Cmd // nil if it could not start; then every signal is passed on
	input io.Closer // closing it lets the process exit
	seen  map[os.Signal]bool
}

func newWitness() *witness {
	w := &witness{seen: map[os.Signal]bool{}}
	w.start()
	return w
}

func (w *witness) start() {
	w.cmd = nil
	cmd := exec.Command("/bin/sh", "-c", "ulimit -c 0; exec cat")
	cmd.Env = []string{"PATH=/bin:/usr/bin:" + os.Getenv("PATH")}
	if input, err := cmd.StdinPipe(); err == nil && cmd.Start() == nil {
		w.cmd, w.input = cmd, input
	}
}

// saw reports whether the group got sig since the last time that it said so.
func (w *witness) saw(sig os.Signal) bool {
	w.collect()
	saw := w.seen[sig]
	delete(w.seen, sig)
	return saw
}

// collect replaces the process, and returns the signal that killed the old one, if any.
func (w *witness) collect() os.Signal {
	old := *w
	w.start()
	sig := old.dismiss()
	if sig != nil {
		w.seen[sig] = true
	}
	return sig
}

func (w *witness) dismiss() os.Signal {
	if w.cmd == nil {
		return nil
	}
	_ = w.input.Close()
	_ = w.cmd.Wait() // dying is its job
	if sig, ok := fatalSignal(w.cmd.ProcessState); ok {
		return sig
	}
	return nil
}

func fatalSignal(state *os.ProcessState) (syscall.Signal, bool) {
	if state == nil {
		return 0, false
	}
	status, ok := state.Sys().(syscall.WaitStatus)
	return status.Signal(), ok && status.Signaled()
}

// ExitOf says how a process ended.
func ExitOf(state *os.ProcessState) recording.Exit {
	if sig, ok := fatalSignal(state); ok {
		return recording.Exit{Reason: recording.ExitSignal, Status: 128 + int(sig), Signal: unix.SignalName(sig)}
	}
	return recording.Exit{Reason: recording.ExitNormal, Status: state.ExitCode()}
}

// imitateDeath kills this process by the signal that killed a test binary, so
// that go test prints what it would have.
func imitateDeath(exit recording.Exit) {
	switch sig := unix.SignalNum(exit.Signal); sig {
	case syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL: // the others would dump goscope's goroutines
		if exit.Reason == recording.ExitSignal && syscall.Kill(os.Getpid(), sig) == nil {
			time.Sleep(time.Second) // delivery is not instant
		}
	}
}

func inOurGroup(pid int) bool {
	theirs, err := unix.Getpgid(pid)
	ours, _ := unix.Getpgid(0)
	return err != nil || theirs == ours
}

func isRunning(pid int) bool { return syscall.Kill(pid, 0) == nil }

func makePipe(path string) error { return syscall.Mkfifo(path, 0o600) }
