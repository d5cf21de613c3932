package capture

import (
	"cmp"
	"debug/buildinfo"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/goscope/goscope/internal/capture/inject"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/stack"
)

// openingManifest is what remains if goscope is killed.
func (p *program) openingManifest() *recording.Manifest {
	m := &recording.Manifest{
		Format:    recording.Format,
		Producer:  recording.ByRun,
		Service:   p.service,
		Command:   append([]string{programName(p.executable)}, p.args...),
		GoVersion: p.GoVersion,
		CPUs:      runtime.NumCPU(), // the program inherits them
		Start:     time.Now(),
	}
	if info, err := buildinfo.ReadFile(p.executable); err == nil { // without it, files' paths tell
		m.Modules, m.GoVersion = stack.ModulesOf(info), cmp.Or(m.GoVersion, info.GoVersion)
	}
	if p.Fallback != "" {
		m.Warnings = []string{p.Fallback}
	}
	return m
}

// complete finishes the recording of a program that has ended. Its troubles are
// warnings, because the program's exit status has to get through.
func (p *program) complete(m *recording.Manifest, state *os.ProcessState, timeWasUp bool) outcome {
	earlier := len(m.Warnings)
	progress, err := inject.ReadProgress(p.orderBase)
	warnOf(m, err)

	m.End = time.Now()
	m.CPUTime = state.UserTime() + state.SystemTime()
	m.GoVersion = cmp.Or(progress.GoVersion, m.GoVersion)
	m.GOMAXPROCS, m.Tests, m.Benchmarks = progress.GOMAXPROCS, progress.Tests, progress.Benchmarks
	m.Exit = ExitOf(state)
	switch {
	case timeWasUp:
		m.Exit.Reason = recording.ExitDuration
	case progress.Cause == inject.CausePanic:
		m.Exit.Reason = recording.ExitPanic
	case progress.Cause == inject.CauseDeadlock:
		m.Exit.Reason = recording.ExitDeadlock
	}
	m.Warnings = append(m.Warnings, p.losses(progress, m.Exit, p.stream != nil)...)

	warnOf(m, finishTrace(p.dir, m, progress))
	warnOf(m, p.stream.drain())
	warnOf(m, p.finishHolders(m))
	warnOf(m, p.stream.finish(m))

	m.Warnings = append(m.Warnings, p.finishPerf(m)...)
	result := outcome{Exit: m.Exit, HasData: len(m.Files) > 0, Warnings: m.Warnings[earlier:]}
	if err := recording.WriteManifest(p.dir, m); err != nil {
		result.Trouble = "the manifest could not be completed: " + err.Error()
	}
	return result
}

func warnOf(m *recording.Manifest, err error) {
	if err != nil {
		m.Warnings = append(m.Warnings, "the recording could not be completed: "+err.Error())
	}
}

// finishTrace cuts the trace to what is worth keeping. The manifest lists nothing else yet.
func finishTrace(dir string, m *recording.Manifest, progress inject.Progress) (err error) {
	path := filepath.Join(dir, recording.TraceFile)
	info, statErr := os.Stat(path)
	size := int64(0)
	if statErr == nil {
		size = info.Size()
	}
	if !progress.End.IsZero() && progress.Size < size {
		size, err = progress.Size, os.Truncate(path, progress.Size)
	}
	if size == 0 || len(m.Files) == 0 {
		m.Files = nil
		return errors.Join(err, os.RemoveAll(path))
	}
	wentOn := progress.Capped || progress.Yielded || progress.Cause == inject.CauseExec
	m.TraceFlushed = progress.Flushed && !wentOn
	if !progress.Start.IsZero() {
		m.Files[0].Start, m.Files[0].End, m.Files[0].Bytes = progress.Start, progress.End, size
	}
	return err
}

// finish adds the profiles to the manifest. The stream has been drained, or is nil.
func (s *stream) finish(m *recording.Manifest) error {
	profiles, err := s.close()
	if rate := s.heapRate(); rate > 0 { // the program may have set its own
		m.Rates.MemBytes = rate
	}
	m.Files = append(m.Files, profiles...)
	if len(m.Files) == 0 {
		m.Rates = recording.Rates{}
	}
	return err
}

// losses puts into words what a recording lacks.
func (p Profiling) losses(progress inject.Progress, exit recording.Exit, hasStream bool) []string {
	if progress.Start.IsZero() {
		return []string{"the recorder did not start, so nothing was recorded"}
	}
	ended := "the program ended"
	if exit.Signal != "" {
		ended = exit.Signal + " killed the program"
	}
	var lost []string
	if p.has(recording.KindTrace) {
		lost = traceLosses(progress, ended, p.Rates.CPUHz)
	} else if progress.Cause == inject.CauseExec {
		lost = []string{"the recording ends " + recording.ExecWarning}
	}
	if progress.Paused {
		lost = append(lost, ended+" while the snapshot of its heap was taken, so there are no holders")
	}
	if hasStream && !progress.Finished && progress.Cause != inject.CauseExec {
		lost = append(lost, ended+" before the last profiles were written, so they end at the last periodic ones, "+
			"if any")
	}
	return lost
}

func traceLosses(p inject.Progress, ended string, cpuHz int) []string {
	var lost []string
	add := func(format string, args ...any) { lost = append(lost, fmt.Sprintf(format, args...)) }
	elapsed := p.End.Sub(p.Start).Round(time.Millisecond)
	switch {
	case p.WriteErr != nil:
		add("writing the trace failed after %v (%v); the program went on untraced", elapsed, p.WriteErr)
	case p.TracerTaken:
		add("there is no trace, since the program was tracing itself, as it does with a flight recorder")
	case p.Capped:
		add("the trace reached its size cap after %v, and the program went on untraced; raise -max-size to keep more",
			elapsed)
	case p.Yielded:
		add("the trace ends after %v, when the program started a trace of its own", elapsed)
	case p.Cause == inject.CauseExec:
		add("the trace ends after %v, %s", elapsed, recording.ExecWarning)
	case !p.Flushed:
		add("%s before the trace was flushed; up to its last second is missing", ended)
	}
	if p.SamplingEnded {
		add("the program started a CPU profile of its own; the trace has CPU samples only until that stopped")
	} else if p.OtherCPUHz != 0 {
		add("the program profiled its CPU at %d Hz, and the trace's samples from that time have that rate, not %d Hz",
			p.OtherCPUHz, cpuHz)
	}
	return lost
}
