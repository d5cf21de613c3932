//go:build unix

package capture

import (
	"io"
	"os"
	"os/exec"
	"strconv"
	"syscall"

	"golang.org/x/sys/unix"
)

// tether has a child killed if this process dies before it calls release. Linux
// could do so itself, but only by the thread, and not for a child that changes its user.
func tether(child *os.Process) (release func()) {
	guard := exec.Command("/bin/sh", "-c", `read released || kill -KILL "$0"`, strconv.Itoa(child.Pid))
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // away from the signals that the program gets
	input, err := guard.StdinPipe()
	if err != nil || guard.Start() != nil {
		return func() {}
	}
	return func() {
		_, _ = io.WriteString(input, "\n") // a guard that is gone needs no telling
		_ = guard.Wait()
	}
}

// holdLifeline locks a new file until release is called or this process dies.
func holdLifeline(path string) (release func()) {
	file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return func() {}
	}
	if unix.Flock(int(file.Fd()), unix.LOCK_EX) != nil {
		_ = os.Remove(path) // or it would look released
	}
	return func() { _ = file.Close() }
}

// dieWithLifeline kills this process once the holder of a lifeline, which need not be its parent, is gone.
func dieWithLifeline(path string) {
	file, err := os.Open(path)
	if err != nil {
		return
	}
	defer file.Close()
	if unix.Flock(int(file.Fd()), unix.LOCK_SH) == nil {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
	}
}
