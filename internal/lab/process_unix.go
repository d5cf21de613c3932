//go:build unix

package lab

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"sync/atomic"
	"syscall"
	"time"
	"unsafe"
)

var errUnsupported error

var freezeSignal, thawSignal os.Signal = syscall.SIGSTOP, syscall.SIGCONT

func attributes(cmd *exec.Cmd) *syscall.SysProcAttr {
	cmd.SysProcAttr = cmp.Or(cmd.SysProcAttr, &syscall.SysProcAttr{})
	return cmd.SysProcAttr
}

// joinGroup makes a command start in a leader's process group, or in a new one for 0.
func joinGroup(cmd *exec.Cmd, leader int) {
	a := attributes(cmd)
	a.Setpgid, a.Pgid = true, leader
}

func runAs(cmd *exec.Cmd, uid, gid int) {
	attributes(cmd).Credential = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
}

// watch tells when a child has stopped, which os/exec cannot, and returns how it exited.
func watch(pid int, stops chan<- time.Time) error {
	for {
		var status syscall.WaitStatus
		_, err := syscall.Wait4(pid, &status, syscall.WUNTRACED, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return err
		case status.Signaled():
			return fmt.Errorf("signal: %v", status.Signal())
		case status.Exited() && status.ExitStatus() != 0:
			return fmt.Errorf("exit status %d", status.ExitStatus())
		case status.Exited():
			return nil
		default: // not status.Stopped, which is false for SIGSTOP on macOS
			select {
			case stops <- time.Now():
			default:
			}
		}
	}
}

// mapCounter makes a file into a counter that other processes can map too.
func mapCounter(file *os.File) (counter *atomic.Int64, unmap func() error, err error) {
	const size = 8
	if _, err := file.Write(make([]byte, size)); err != nil {
		return nil, nil, err
	}
	page, err := syscall.Mmap(int(file.Fd()), 0, size, syscall.PROT_READ|syscall.PROT_WRITE, syscall.MAP_SHARED)
	if err != nil {
		return nil, nil, err
	}
	return (*atomic.Int64)(unsafe.Pointer(&page[0])), func() error { return syscall.Munmap(page) }, nil
}
