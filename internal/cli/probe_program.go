package cli

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/goscope/goscope/internal/capture"
	"github.com/goscope/goscope/internal/capture/probe"
)

// probeProgram starts a program, probes it, and exits as it does.
func (a *app) probeProgram(ctx context.Context, out *probeOutput, plan *probe.Plan, program *exec.Cmd, opts probe.Options) error {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)
	program.Stdin, program.Stdout, program.Stderr = a.stdin, a.stdout, a.stderr
	result, err := plan.Command(ctx, program, opts)
	if program.Process == nil {
		return &exitError{capture.StatusFailed, err}
	}
	timedOut := err == nil && ctx.Err() == nil && opts.Duration > 0 && result.Duration >= opts.Duration
	if timedOut {
		_ = program.Process.Signal(syscall.SIGTERM)
		defer time.AfterFunc(capture.ExitGrace, func() { _ = program.Process.Kill() }).Stop()
	}
	exited := make(chan struct{})
	go func() {
		_ = program.Wait() // its status is read below
		close(exited)
	}()
	// The report follows the program's last words, unless a signal asks for it now.
	shown := err != nil
	for running := true; running; {
		select {
		case s := <-signals:
			probe.Relay(program.Process, s)
		case <-exited:
			running = false
		}
		if !shown {
			err, shown = a.showProbes(out, result), true
		}
	}
	switch {
	case err != nil || program.ProcessState == nil:
		return &exitError{capture.StatusFailed, err}
	case timedOut || program.ProcessState.Success():
		return nil
	}
	if status, ok := program.ProcessState.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return &exitError{status: 128 + int(status.Signal())}
	}
	return &exitError{status: program.ProcessState.ExitCode()}
}
