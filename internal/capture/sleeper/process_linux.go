package sleeper

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/procstat"
	"github.com/goscope/goscope/internal/capture/inject"
)

func procPath(pid int, name string) string { return filepath.Join("/proc", strconv.Itoa(pid), name) }

// Find looks at a process, and sends it nothing.
func Find(pid int) (*Process, error) {
	executable, err := os.Open(procPath(pid, "exe"))
	if err != nil {
		return nil, explain(pid, err)
	}
	path := programOf(pid)
	p := &Process{
		PID: pid, Name: plaintext.Clean(filepath.Base(path)), Executable: executable,
		identity: identityOf(pid), seen: int64(sinceBoot() / tick),
	}
	p.Method, err = inject.ReadMark(executable)
	if err == nil && p.Method == inject.None {
		err = errors.New("it has no recorder in it\nBuild it with 'goscope build' in place of 'go build', and " +
			"restart it. If it mounts net/http/pprof, give that address instead")
	}
	if err != nil {
		p.Close()
		return nil, fmt.Errorf("%s: %w", p, err)
	}
	return p, nil
}

func explain(pid int, err error) error {
	switch {
	case errors.Is(err, fs.ErrPermission):
		return fmt.Errorf("process %d is not yours to record\nRun goscope as the process's own user, or as root. "+
			"One with capabilities, or that has changed its user, needs root", pid)
	case errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ESRCH):
		return fmt.Errorf("process %d: %w", pid, ErrGone)
	}
	return err
}

// programOf is empty for a process that is gone, or another's.
func programOf(pid int) string {
	path, _ := os.Readlink(procPath(pid, "exe"))
	return strings.TrimSuffix(path, " (deleted)")
}

// identityOf returns the program, the user and the arguments.
func identityOf(pid int) string {
	arguments, _ := os.ReadFile(procPath(pid, "cmdline")) // then it matches no process that can be read
	var folder unix.Stat_t
	_ = unix.Stat(procPath(pid, ""), &folder)
	return fmt.Sprintf("%q %d %q", programOf(pid), folder.Uid, arguments)
}

// startOf is in ticks since the system started, or 0 for a process that is gone.
func startOf(pid int) int64 {
	stat, _ := os.ReadFile(procPath(pid, "stat"))
	start, _ := procstat.StartTicks.In(string(stat))
	return start
}

// Successor returns the process if it still runs its program. Otherwise it looks for one that has started
// since, with the same program, user and arguments. It does not choose among several.
func (p *Process) Successor() (*Process, error) {
	if identityOf(p.PID) == p.identity {
		return Find(p.PID)
	}
	entries, err := os.ReadDir("/proc")
	if err != nil {
		return nil, err
	}
	var alike []int
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err == nil && startOf(pid) >= p.seen && identityOf(pid) == p.identity {
			alike = append(alike, pid)
		}
	}
	switch len(alike) {
	case 0:
		return nil, fmt.Errorf("%s: %w", p, ErrGone)
	case 1:
		return Find(alike[0])
	}
	return nil, fmt.Errorf("%s has ended, and %d others like it have started", p, len(alike))
}

const tick = 10 * time.Millisecond

func sinceBoot() time.Duration {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_BOOTTIME, &now) // it fails only for other clocks
	return time.Duration(now.Nano())
}

// Usage returns when the process started, its CPU time and the CPUs that it may run on. All are zero once it is gone.
func (p *Process) Usage() (started time.Time, cpuTime time.Duration, cpus int) {
	stat, err := os.ReadFile(procPath(p.PID, "stat"))
	var allowed unix.CPUSet
	if err != nil || unix.SchedGetaffinity(p.PID, &allowed) != nil {
		return time.Time{}, 0, 0
	}
	since := func(field procstat.Field) time.Duration {
		ticks, _ := field.In(string(stat))
		return time.Duration(ticks) * tick
	}
	started = time.Now().Add(since(procstat.StartTicks) - sinceBoot())
	return started, since(procstat.UserTicks) + since(procstat.SystemTicks), allowed.Count()
}
