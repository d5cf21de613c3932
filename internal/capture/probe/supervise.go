package probe

import (
	"context"
	"os"
	"os/exec"
	"os/signal"
	"syscall"
	"time"

	"github.com/goscope/goscope/internal/capture"
)

// Supervise starts a program, probes it, and returns the status to exit with when it has ended.
// It calls show after the program's last words, or at a signal, which it also passes on.
func (p *Plan) Supervise(ctx context.Context, program *exec.Cmd, opts Options, show func(*Result) error) (int, error) {
	signals := make(chan os.Signal, 1)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM)
	defer signal.Stop(signals)
	result, err := p.Command(ctx, program, opts)
	if program.Process == nil {
		return 0, err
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
	shown := err != nil
	for running := true; running; {
		select {
		case s := <-signals:
			relay(program.Process, s)
		case <-exited:
			running = false
		}
		if !shown {
			err, shown = show(result), true
		}
	}
	if timedOut {
		return 0, err
	}
	if program.ProcessState == nil {
		return capture.StatusFailed, err
	}
	return capture.ExitOf(program.ProcessState).Status, err
}
