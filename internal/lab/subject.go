package lab

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"time"

	"github.com/goscope/goscope/internal/lab/harness"
)

// subject is a measured process. Between its turns it is frozen, GC and tracer
// included, so what it has left to do waits for its own next turn.
type subject struct {
	config  harness.Config
	group   *group
	process *os.Process
	closers []func() error

	events  chan string // closed when the process has closed its end
	proceed *os.File
	stops   chan time.Time // when it was seen to be frozen
	exited  chan struct{}
	failure error // how it exited

	frozen      *atomic.Int64 // shared with the process, whose clock leaves that time out
	frozenSince time.Time     // zero while it runs
	waiting     bool          // for the answer to an event
	done        bool
}

const outputFile = "output"

func startSubject(parent string, program program, config harness.Config) (_ *subject, err error) {
	s := &subject{
		config: config, events: make(chan string, 2), stops: make(chan time.Time, 1), exited: make(chan struct{}),
	}
	defer func() {
		if err != nil {
			s.close()
		}
	}()
	s.config.Dir, err = os.MkdirTemp(parent, "run")
	if err != nil {
		return nil, err
	}
	s.closers = append(s.closers, func() error { return os.RemoveAll(s.config.Dir) })
	if program.isCopied {
		program.path, err = copyInto(s.config.Dir, program.path)
		if err != nil {
			return nil, err
		}
	}
	if err := s.start(program.command(s.config)); err != nil {
		return nil, err
	}
	return s, nil
}

func copyInto(dir, executable string) (copied string, _ error) {
	code, err := os.ReadFile(executable)
	if err != nil {
		return "", err
	}
	copied = filepath.Join(dir, filepath.Base(executable))
	return copied, os.WriteFile(copied, code, 0o700)
}

func (s *subject) start(cmd *exec.Cmd) error {
	output, err := os.Create(filepath.Join(s.config.Dir, outputFile))
	if err != nil {
		return err
	}
	defer output.Close()
	page, err := os.Create(filepath.Join(s.config.Dir, "frozen"))
	if err != nil {
		return err
	}
	defer page.Close()
	frozen, unmap, err := mapCounter(page)
	if err != nil {
		return err
	}
	s.frozen, s.closers = frozen, append(s.closers, unmap)
	events, theirEvents, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirEvents.Close()
	s.closers = append(s.closers, events.Close)
	theirProceed, proceed, err := os.Pipe()
	if err != nil {
		return err
	}
	defer theirProceed.Close()
	s.proceed, s.closers = proceed, append(s.closers, proceed.Close)

	s.group, err = newGroup()
	if err != nil {
		return err
	}
	cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = output, output, []*os.File{theirEvents, theirProceed, page}
	s.group.add(cmd)
	if err := cmd.Start(); err != nil {
		return err
	}
	s.process = cmd.Process
	go func() {
		s.failure = watch(cmd.Process.Pid, s.stops)
		close(s.exited)
	}()
	go func() {
		for lines := bufio.NewScanner(events); lines.Scan(); {
			s.events <- lines.Text() // never blocks for good: the process waits for an answer to each
		}
		close(s.events)
	}()
	return nil
}

// close kills the process and whatever it has started.
func (s *subject) close() {
	if s.group != nil {
		s.group.kill()
	}
	if s.process != nil {
		_ = s.process.Kill() // in case it has left the group
		<-s.exited
		_ = s.process.Release()
	}
	for _, closer := range s.closers {
		_ = closer() // closing the lab removes what is left
	}
}

// next returns the next event, or "" if the timeout comes first.
func (s *subject) next(ctx context.Context, timeout <-chan time.Time) (string, error) {
	select {
	case event, ok := <-s.events:
		if !ok {
			return "", s.died(ctx)
		}
		s.waiting, s.done = true, s.done || event == harness.Done
		return event, nil
	case <-timeout:
		return "", nil
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (s *subject) awaitReady(ctx context.Context) error {
	if _, err := s.next(ctx, nil); err != nil {
		return err
	}
	return s.freeze(ctx)
}

// turn lets the process run for a slice, or to the end if it has the machine to itself.
func (s *subject) turn(ctx context.Context) error {
	s.resume()
	var timeout <-chan time.Time
	if s.config.Slice > 0 && !s.config.Yields {
		timeout = time.After(s.config.Slice)
	}
	if _, err := s.next(ctx, timeout); err != nil {
		return err
	}
	return s.freeze(ctx)
}

func (s *subject) freeze(ctx context.Context) error {
	if s.config.Slice == 0 {
		return nil
	}
	select {
	case <-s.stops: // someone else's doing
	default:
	}
	_ = s.process.Signal(freezeSignal) // fails only if it has exited
	select {
	case s.frozenSince = <-s.stops:
		return nil
	case <-s.exited:
		return s.died(ctx)
	case <-ctx.Done():
		return ctx.Err()
	}
}

// resume reports no error, since the next wait finds a process that has died.
func (s *subject) resume() {
	if s.waiting {
		s.waiting = false
		_, _ = s.proceed.Write([]byte{0})
	}
	if !s.frozenSince.IsZero() {
		defer rotateCPUs(s.process.Pid)()
		s.frozen.Add(int64(time.Since(s.frozenSince)))
		s.frozenSince = time.Time{}
		_ = s.process.Signal(thawSignal)
	}
}

func (s *subject) awaitReport(ctx context.Context) (harness.Report, error) {
	var report harness.Report
	text, err := s.next(ctx, nil)
	if err != nil {
		return report, err
	}
	select {
	case <-s.exited:
	case <-ctx.Done():
		return report, ctx.Err()
	}
	if s.failure != nil {
		return report, s.died(ctx)
	}
	return report, json.Unmarshal([]byte(text), &report)
}

// died explains an untimely end in the process's own words.
func (s *subject) died(ctx context.Context) error {
	select {
	case <-s.exited:
	case <-ctx.Done():
		return ctx.Err()
	}
	failure := cmp.Or(s.failure, errors.New("it ended before it was measured"))
	output, _ := os.ReadFile(filepath.Join(s.config.Dir, outputFile))
	return Quoting(fmt.Errorf("the workload failed (%w)", failure), output)
}
