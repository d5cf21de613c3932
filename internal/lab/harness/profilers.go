//go:build unix && go1.22

package harness

import (
	"bytes"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"runtime/pprof"
	"runtime/trace"
	"sync/atomic"
	"time"
)

// How the two formats begin.
const (
	gzipMagic  = "\x1f\x8b"
	traceMagic = "go 1."
)

// profiler is one that is switched on. Only collect must be set.
type profiler struct {
	name string
	out  *sink
	// start is called once, collect at the end of each period, and resume after all but the last.
	start, collect, resume func(io.Writer) error
}

// sink counts output and drops it, so that no disk is measured.
type sink struct {
	magic      []byte
	bytes      atomic.Int64
	recognised atomic.Bool
}

func (s *sink) Write(p []byte) (int, error) {
	if bytes.HasPrefix(p, s.magic) {
		s.recognised.Store(true)
	}
	s.bytes.Add(int64(len(p)))
	return len(p), nil
}

func newSink(magic string) *sink { return &sink{magic: []byte(magic)} }

// profilersFor lists what the configuration asks for. The lab has turned heap sampling off through GODEBUG.
func profilersFor(config Config, cpuProfiled *time.Duration) []profiler {
	var list []profiler
	on := config.Profilers
	if on.CPUHz > 0 {
		list = append(list, cpuProfiler(on.CPUHz, filepath.Join(config.Dir, CPUProfileFile), cpuProfiled))
	}
	if on.MemBytes > 0 {
		list = append(list, snapshots("mem", "allocs", func() { runtime.MemProfileRate = on.MemBytes }))
	}
	if on.BlockNanos > 0 {
		list = append(list, snapshots("block", "block", func() { runtime.SetBlockProfileRate(on.BlockNanos) }))
	}
	if on.MutexFraction > 0 {
		list = append(list, snapshots("mutex", "mutex", func() { runtime.SetMutexProfileFraction(on.MutexFraction) }))
	}
	if on.Goroutine {
		list = append(list, snapshots("goroutine", "goroutine", func() {}))
	}
	if on.Trace {
		stop := func(io.Writer) error { trace.Stop(); return nil }
		list = append(list, profiler{
			name: "trace", out: newSink(traceMagic), start: trace.Start, collect: stop, resume: trace.Start,
		})
	}
	if on.Flight {
		list = append(list, flightRecorder())
	}
	return list
}

func snapshots(name, profile string, switchOn func()) profiler {
	return profiler{
		name:    name,
		out:     newSink(gzipMagic),
		start:   func(io.Writer) error { switchOn(); return nil },
		collect: func(w io.Writer) error { return pprof.Lookup(profile).WriteTo(w, 0) },
	}
}

// cpuProfiler keeps its first profile for the lab to inspect, and notes the CPU time that it spans.
func cpuProfiler(hz int, path string, profiled *time.Duration) profiler {
	begin := func(w io.Writer) error {
		if hz != 100 { // the only way to another rate; the runtime complains, and keeps it
			runtime.SetCPUProfileRate(hz)
		}
		return pprof.StartCPUProfile(w)
	}
	var first *os.File
	var user, sys time.Duration
	return profiler{
		name: "cpu",
		out:  newSink(gzipMagic),
		start: func(w io.Writer) (err error) {
			first, err = os.Create(path)
			if err != nil {
				return err
			}
			user, sys = cpuTime()
			return begin(io.MultiWriter(w, first))
		},
		collect: func(io.Writer) error {
			userNow, sysNow := cpuTime()
			pprof.StopCPUProfile()
			if first == nil {
				return nil
			}
			*profiled = userNow - user + sysNow - sys
			err := first.Close()
			first = nil
			return err
		},
		resume: begin,
	}
}
