package sleeper

import (
	"context"
	"errors"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/sys/unix"

	"github.com/goscope/goscope/internal/capture/inject"
)

// The recorder's descriptors, in order: the reading and the writing end of each pipe.
const (
	bellEnd, ringerEnd = 0, 1
	logEnd             = 2
	traceEnd           = 4
	streamEnd          = 6
	allEnds            = 8
)

// end is one of the recorder's descriptors.
type end struct {
	path string
	pipe string // as its link names it
}

var (
	errAwake = errors.New("another goscope is recording it\nTry again when that has finished")
	errDeaf  = errors.New("its recorder does not listen\n" +
		"That is so under 'goscope run', and in a program that may have fewer than 260 open files")
)

// Wake gives the recorder an order. It waits a moment for one that is just starting, or going back to sleep.
func (p *Process) Wake(ctx context.Context, order inject.Order) (*Window, error) {
	const patience, interval = 3 * time.Second, 50 * time.Millisecond
	for deadline := time.Now().Add(patience); ; time.Sleep(interval) {
		w, err := p.open()
		switch {
		case err == nil:
			if _, err := w.bell.Write(order.Text()); err != nil {
				w.Close()
				return nil, fmt.Errorf("%s: %w", p, err)
			}
			return w, nil
		case !errors.Is(err, errAwake) && !errors.Is(err, errDeaf):
			return nil, explain(p.PID, err)
		case time.Now().After(deadline) || ctx.Err() != nil:
			return nil, fmt.Errorf("%s: %w", p, err)
		}
	}
}

func (p *Process) open() (_ *Window, err error) {
	ends, err := p.ends()
	switch {
	case err != nil:
		return nil, err
	case len(ends) == 0:
		return nil, errDeaf
	case len(ends) < allEnds || ends[bellEnd].pipe != ends[ringerEnd].pipe:
		return nil, errAwake
	}
	w := new(Window)
	defer func() {
		if err != nil {
			w.Close()
		}
	}()
	for _, i := range []int{bellEnd, logEnd, traceEnd, streamEnd} {
		pipe, err := ends[i].open(map[bool]int{true: os.O_WRONLY, false: os.O_RDONLY}[i == bellEnd])
		if err != nil {
			return nil, err
		}
		w.pipes = append(w.pipes, pipe)
	}
	w.bell, w.Log, w.Trace, w.Stream = w.pipes[0], w.pipes[1], w.pipes[2], w.pipes[3]
	// Two that come at once both see a sleeping recorder.
	isFirst := unix.Flock(int(w.bell.Fd()), unix.LOCK_EX|unix.LOCK_NB) == nil
	if !isFirst || pipeAt(ends[ringerEnd].path) != ends[bellEnd].pipe {
		return nil, errAwake
	}
	return w, nil
}

// open makes sure that the descriptor has not become another file's in the meantime.
func (e end) open(mode int) (*os.File, error) {
	const roomy = 1 << 20
	fd, err := unix.Open(e.path, mode|unix.O_NONBLOCK|unix.O_CLOEXEC|unix.O_NOCTTY, 0)
	if errors.Is(err, os.ErrPermission) {
		return nil, err
	} else if err != nil {
		return nil, errAwake
	}
	if pipeAt(fmt.Sprint("/proc/self/fd/", fd)) != e.pipe {
		_ = unix.Close(fd)
		return nil, errAwake
	}
	_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETPIPE_SZ, roomy) // a small pipe is only slower
	return os.NewFile(uintptr(fd), e.path), nil
}

// pipeAt returns the name of the pipe behind a descriptor, or "".
func pipeAt(path string) string {
	if target, _ := os.Readlink(path); strings.HasPrefix(target, "pipe:") {
		return target
	}
	return ""
}

var openFlags = regexp.MustCompile(`(?m)^flags:\s*([0-7]+)$`)

// ends stops at the last, since a server may have very many descriptors.
func (p *Process) ends() (ends []end, err error) {
	entries, err := os.ReadDir(procPath(p.PID, "fd"))
	var numbers []int
	for _, entry := range entries {
		number, _ := strconv.Atoi(entry.Name()) // there are only numbers
		numbers = append(numbers, number)
	}
	slices.Sort(numbers)
	for _, number := range numbers {
		path := procPath(p.PID, fmt.Sprint("fd/", number))
		if pipe := pipeAt(path); pipe != "" && p.isMarked(number) {
			ends = append(ends, end{path, pipe})
		}
		if len(ends) == allEnds {
			break
		}
	}
	return ends, err
}

func (p *Process) isMarked(descriptor int) bool {
	info, _ := os.ReadFile(procPath(p.PID, fmt.Sprint("fdinfo/", descriptor))) // it may have been closed
	match := openFlags.FindSubmatch(info)
	if match == nil {
		return false
	}
	flags, _ := strconv.ParseUint(string(match[1]), 8, 64)
	return flags&unix.O_NOATIME != 0
}
