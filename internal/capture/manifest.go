package capture

import (
	"cmp"
	"fmt"
	"os"
	"time"

	"github.com/goscope/goscope/internal/capture/inject"
	"github.com/goscope/goscope/internal/recording"
)

// openingManifest is what remains if goscope is killed.
func (p *program) openingManifest() *recording.Manifest {
	now := time.Now()
	m := &recording.Manifest{
		Format:    recording.Format,
		Service:   p.service,
		Command:   append([]string{programName(p.executable)}, p.args...),
		GoVersion: p.GoVersion,
		Rates:     recording.Rates{CPUHz: cpuHz},
		Start:     now,
		Files:     []recording.FileEntry{{Name: recording.TraceFile, Kind: recording.KindTrace, Aggregation: recording.Delta, Start: now}},
	}
	if p.Fallback != "" {
		m.Warnings = []string{p.Fallback}
	}
	return m
}

// complete finishes the recording of a program that has ended. Its troubles are
// warnings, because the program's exit status has to get through.
func (p *program) complete(m *recording.Manifest, state *os.ProcessState, timeWasUp bool) outcome {
	var warnings []string
	warnOf := func(err error) {
		if err != nil {
			warnings = append(warnings, "the recording could not be completed: "+err.Error())
		}
	}
	progress, err := inject.ReadProgress(p.executable)
	warnOf(err)

	m.End = time.Now()
	m.CPUTime = state.UserTime() + state.SystemTime()
	m.GoVersion = cmp.Or(progress.GoVersion, m.GoVersion)
	m.GOMAXPROCS = progress.GOMAXPROCS
	m.TraceFlushed = progress.Flushed && progress.Cause != inject.CauseSize && progress.Cause != inject.CauseGuest
	m.Exit = exitOf(state)
	switch {
	case timeWasUp:
		m.Exit.Reason = recording.ExitDuration
	case progress.Cause == inject.CausePanic:
		m.Exit.Reason = recording.ExitPanic
	case progress.Cause == inject.CauseDeadlock:
		m.Exit.Reason = recording.ExitDeadlock
	}
	warnings = append(warnings, losses(progress, m.Exit)...)

	if !progress.End.IsZero() {
		warnOf(os.Truncate(p.tracePath(), progress.Size))
	}
	info, err := os.Stat(p.tracePath())
	traced := err == nil && info.Size() > 0
	if traced && !progress.Start.IsZero() {
		m.Files[0].Start, m.Files[0].End, m.Files[0].Bytes = progress.Start, progress.End, info.Size()
	} else if !traced {
		m.Files, m.Rates, m.TraceFlushed = nil, recording.Rates{}, false
		warnOf(os.RemoveAll(p.tracePath()))
	}

	m.Warnings = append(m.Warnings, warnings...)
	result := outcome{Exit: m.Exit, Traced: traced, Warnings: warnings}
	if err := recording.WriteManifest(p.dir, m); err != nil {
		result.Trouble = "the manifest could not be completed: " + err.Error()
	}
	return result
}

// losses puts into words what a recording lacks.
func losses(p inject.Progress, exit recording.Exit) []string {
	var lost []string
	add := func(format string, args ...any) { lost = append(lost, fmt.Sprintf(format, args...)) }
	elapsed := p.End.Sub(p.Start).Round(time.Millisecond)
	const lastSecond = "before the trace was flushed; up to its last second is missing"
	switch {
	case p.Start.IsZero():
		add("the recorder did not start, so there is no trace")
	case p.WriteErr != nil:
		add("writing the trace failed after %v (%v); the program went on unrecorded", elapsed, p.WriteErr)
	case p.Capped || p.Cause == inject.CauseSize:
		add("the trace reached its size cap after %v, and the program went on unrecorded; raise -max-size to keep more", elapsed)
	case p.Cause == inject.CauseGuest:
		add("the trace ends after %v, when the program started a trace of its own", elapsed)
	case p.Cause == inject.CauseExec:
		add("the trace ends after %v, when the program called exec", elapsed)
	case !p.Flushed && exit.Signal != "":
		add("%s killed the program %s", exit.Signal, lastSecond)
	case !p.Flushed:
		add("the program ended %s", lastSecond)
	}
	if p.SamplingEnded {
		add("the program started a CPU profile of its own; the trace has CPU samples only until that stopped")
	} else if p.OtherCPUHz != 0 {
		add("the program profiled its CPU at %d Hz, and the trace's samples from that time have that rate, not %d Hz", p.OtherCPUHz, cpuHz)
	}
	return lost
}
