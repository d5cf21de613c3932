package probe

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// Process probes a running process until it exits, the duration passes or the context ends.
func (p *Plan) Process(ctx context.Context, pid int, opts Options) (*Result, error) {
	return p.run(ctx, opts, func() (*session, error) { return attach(p, pid, opts.Top, defaultSetup()) })
}

// Command starts cmd with the probes in place, and goes on as Process does.
// Unless cmd.Process is nil, the caller must wait for cmd.
func (p *Plan) Command(ctx context.Context, cmd *exec.Cmd, opts Options) (*Result, error) {
	return p.run(ctx, opts, func() (*session, error) { return p.start(cmd, opts.Top, defaultSetup()) })
}

// start holds the program before its first instruction while the probes go in.
// Unlike a stop signal, ptrace lets go of it if goscope dies meanwhile.
func (p *Plan) start(cmd *exec.Cmd, top int, how setup) (*session, error) {
	runtime.LockOSThread() // the tracer is a thread
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{Ptrace: true}
	if err := cmd.Start(); errors.Is(err, unix.EPERM) {
		return nil, fmt.Errorf("%w: starting a program needs ptrace; start it yourself and use -pid", ErrRefused)
	} else if err != nil {
		return nil, err
	}
	pid := cmd.Process.Pid
	_, err := unix.Wait4(pid, nil, 0, nil)
	for errors.Is(err, unix.EINTR) {
		_, err = unix.Wait4(pid, nil, 0, nil)
	}
	var s *session
	if err == nil {
		s, err = attach(p, pid, top, how)
	}
	if err == nil {
		if err = unix.PtraceDetach(pid); err == nil {
			return s, nil
		}
		s.close()
	}
	_ = cmd.Process.Kill() // it has done nothing yet
	return nil, err
}

func (p *Plan) run(ctx context.Context, opts Options, begin func() (*session, error)) (*Result, error) {
	if err := supported(); err != nil {
		return nil, err
	}
	cost, costErr := measureCost()
	if errors.Is(costErr, ErrRefused) {
		return nil, costErr
	}
	if ctx.Err() != nil { // a program started now would miss the signal
		return nil, errors.New("interrupted before the probing began")
	}
	s, err := begin()
	if err != nil {
		return nil, err
	}
	defer s.close()
	if opts.Attached != nil {
		var dearest time.Duration
		for _, f := range p.Funcs {
			if c := cost.of(f); c != nil {
				dearest = max(dearest, c.PerCall)
			}
		}
		opts.Attached(s.pid, dearest)
	}
	if opts.Duration > 0 {
		var cancel func()
		ctx, cancel = context.WithTimeout(ctx, opts.Duration)
		defer cancel()
	}
	if err := s.watch(ctx); err != nil {
		return nil, fmt.Errorf("watching process %d: %w", s.pid, err)
	}
	r, err := s.finish(cost)
	if err != nil {
		return nil, err
	}
	if costErr != nil {
		r.Warnings = append(r.Warnings, "the cost of a probe could not be measured: "+costErr.Error())
	}
	return r, nil
}

// watch takes in calls until the process or the context ends.
func (s *session) watch(ctx context.Context) error {
	const pollMilliseconds = 20
	fd, err := unix.PidfdOpen(s.pid, 0)
	if errors.Is(err, unix.ESRCH) {
		return nil
	} else if err != nil {
		return err
	}
	defer func() { _ = unix.Close(fd) }()
	for ctx.Err() == nil {
		if exited, _ := unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLIN}}, pollMilliseconds); exited > 0 {
			break
		}
		if err := s.drain(); err != nil {
			return err
		}
	}
	return nil
}

// relay passes a signal to a started program, unless the terminal has sent it there too.
func relay(to *os.Process, signal os.Signal) {
	if tty, err := os.Open("/dev/tty"); err == nil {
		group, err := unix.IoctlGetUint32(int(tty.Fd()), unix.TIOCGPGRP)
		_ = tty.Close()
		if err == nil && signal == os.Interrupt && int(group) == unix.Getpgrp() {
			return
		}
	}
	_ = to.Signal(signal)
}
