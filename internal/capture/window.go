package capture

import (
	"bufio"
	"cmp"
	"context"
	"debug/buildinfo"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/progress"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/capture/inject"
	"github.com/goscope/goscope/internal/capture/sleeper"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/stack"
)

// WindowOptions say what to record of a process that is running.
type WindowOptions struct {
	Limits
	Profiling
	Dir string // "" for a new folder under recording.DefaultRoot
	// Timeout is how long the process may take beyond the duration.
	Timeout time.Duration
	// Started, if set, is called once the recorder has been woken.
	Started  func()
	Progress *progress.Line
}

// describe returns what a manifest can say of a process before it is recorded. Its arguments may hold secrets.
func describe(process *sleeper.Process) recording.Manifest {
	m := recording.Manifest{Format: recording.Format, Producer: recording.ByAttach, Service: process.Name}
	m.ProcessStart, _, m.CPUs = process.Usage()
	if info, err := buildinfo.Read(process.Executable); err == nil { // without it, files' paths tell
		m.Modules, m.GoVersion = stack.ModulesOf(info), plaintext.Clean(info.GoVersion)
	}
	if loss := process.Method.LossInWindow(); loss != "" {
		m.Warnings = []string{loss}
	}
	return m
}

// RecordWindow wakes the recorder in a process, and returns the recording's folder. Ending ctx ends the window early.
func RecordWindow(ctx context.Context, pid int, opts WindowOptions) (dir string, err error) {
	process, err := sleeper.Find(pid)
	if err != nil {
		return "", err
	}
	defer process.Close()
	folder, err := recording.NewFolder(opts.Dir, process.Name)
	if err != nil {
		return "", err
	}
	defer folder.RemoveIfEmpty()
	w := &window{WindowOptions: opts, process: process, manifest: describe(process)}
	w.Dir = folder.Path
	if err := w.record(ctx); err != nil {
		recording.Discard(w.Dir)
		return "", err
	}
	return w.Dir, recording.WriteManifest(w.Dir, &w.manifest)
}

type window struct {
	WindowOptions
	process  *sleeper.Process
	manifest recording.Manifest
	stream   *stream
}

// record fails only if there is nothing to keep.
func (w *window) record(ctx context.Context) error {
	m, order := &w.manifest, w.order(w.Limits, w.process.Method)
	m.Start, m.Rates = time.Now(), recording.Rates{CPUHz: order.Rates.CPUHz}
	if order.Trace {
		m.Files = traceEntries(m.Start)
	}
	if err := recording.WriteManifest(w.Dir, m); err != nil {
		return err
	}
	traceFile, err := recording.CreateFile(filepath.Join(w.Dir, recording.TraceFile))
	if err != nil {
		return err
	}
	defer traceFile.Close()
	awake, err := w.process.Wake(ctx, order)
	if err != nil {
		return err
	}
	defer awake.Close()
	if w.Started != nil {
		w.Started()
	}
	defer context.AfterFunc(ctx, awake.Finish)()
	progress := w.receive(awake, traceFile)
	if progress.Start.IsZero() {
		return fmt.Errorf("%s did not answer\nCheck that it is running, and not stopped or paused", w.process)
	}
	w.complete(progress, ctx.Err() != nil)
	return nil
}

// receive returns when the recorder is asleep again, the process has ended, or its time is up.
func (w *window) receive(awake *sleeper.Window, traceFile io.Writer) inject.Progress {
	const longestLog = 16 << 20
	limit := time.AfterFunc(w.Duration+w.Timeout, awake.Close)
	defer limit.Stop()
	w.stream = newStream(w.Dir, w.Progress)
	w.stream.opening = map[recording.FileKind]*profile.File{}
	go w.stream.read(awake.Stream, time.Now())

	var log []byte
	var writeErr error
	var reading sync.WaitGroup
	reading.Go(func() {
		_, writeErr = io.Copy(traceFile, io.LimitReader(awake.Trace, w.MaxBytes))
		_, _ = io.Copy(io.Discard, awake.Trace) // the profiles go on
	})
	_, cpuBefore, _ := w.process.Usage()
	for lines := bufio.NewScanner(io.LimitReader(awake.Log, longestLog)); lines.Scan(); {
		log = append(append(log, lines.Bytes()...), '\n')
		_, cpuNow, _ := w.process.Usage()
		switch event, _, _ := strings.Cut(lines.Text(), " "); event {
		case "start":
			cpuBefore = cpuNow
		case "ending":
			w.manifest.CPUTime = max(0, cpuNow-cpuBefore)
		case "paused":
			limit.Stop() // a snapshot takes as long as the heap is large
		}
	}
	reading.Wait()
	if !errors.Is(writeErr, os.ErrClosed) {
		warnOf(&w.manifest, writeErr)
	}
	if err := w.stream.drain(); !errors.Is(err, os.ErrClosed) {
		warnOf(&w.manifest, err)
	}
	return inject.ParseProgress(string(log))
}

func (w *window) complete(progress inject.Progress, interrupted bool) {
	m := &w.manifest
	m.Start, m.End = progress.Start, cmp.Or(progress.Ending, time.Now())
	m.GOMAXPROCS = progress.GOMAXPROCS
	m.Rates.BlockNanos, m.Rates.MutexFraction = progress.Rates.BlockNanos, progress.Rates.MutexFraction
	took := units.Duration(m.Length())
	switch progress.Cause {
	case inject.CausePanic:
		m.Exit = recording.Exit{Reason: recording.ExitPanic, Status: 2}
	case inject.CauseDuration:
		if interrupted && m.Length() < w.Duration {
			m.Warnings = append(m.Warnings, fmt.Sprintf("goscope was interrupted after %s of the %v asked for", took,
				w.Duration))
		}
	case inject.CauseExec, "":
	default:
		m.Warnings = append(m.Warnings, fmt.Sprintf("the process ended after %s of the %v asked for", took, w.Duration))
	}
	m.Warnings = append(m.Warnings, w.losses(progress, m.Exit, true)...)
	warnOf(m, finishTrace(w.Dir, m, progress))
	if w.stream.heap != nil {
		executable := fmt.Sprint("/proc/self/fd/", w.process.Executable.Fd())
		warnOf(m, w.stream.findHolders(executable, m.Start))
	}
	warnOf(m, w.stream.finish(m))
	if w.has(recording.KindHeap) && progress.Finished && m.Rates.MemBytes == 0 {
		m.Warnings = append(m.Warnings, "there is no heap profile, because the program has it off; "+
			"leave runtime.MemProfileRate as it is")
	}
}
