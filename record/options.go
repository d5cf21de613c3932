// Package record makes goscope recordings from inside a program: the execution
// trace, every profile and the runtime's metrics, in a folder that
// 'goscope report' and Go's own tools read.
//
//	defer record.Start(record.Options{}).Stop()
//
// [StartContinuous] keeps profiling under a disk cap, and [StartFlight] keeps
// the last seconds in memory until something triggers it.
//
// A recorder works on a goroutine of its own. When something fails, it goes on
// with the rest, and the error goes to [Options.OnError] and [Recorder.Err].
package record

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"
)

// Profilers is a set of things to record.
type Profilers uint

// The profilers.
const (
	Trace Profilers = 1 << iota
	CPU
	Heap
	Block
	Mutex
	Goroutine
	// GoroutineLeak costs a GC cycle for each recording. It is left out where the toolchain lacks it.
	GoroutineLeak
	Metrics

	// All also covers those of later releases.
	All = ^Profilers(0)
)

// Options configure a recorder. The zero value is ready to use.
type Options struct {
	// Dir gets a new folder for each recording, which only its owner can read.
	// The default is ".goscope".
	Dir string
	// Service names the recordings. The default is the program's name.
	Service string
	// Version tells one deploy from another. The default is the main module's
	// version in the program's build information, or else its commit.
	Version string
	// Host is where the program runs. The default is the system's host name.
	Host string
	// Profilers is All by default, and for StartContinuous All &^ Trace.
	Profilers Profilers

	// BlockRate is as in package runtime; 10,000 suits most programs. By default
	// the rate is left to the program. Go does not tell what it was, so after a
	// recorder that was given one, block profiling is off.
	BlockRate int
	// MutexFraction is as in package runtime: 10 by default, unless the program
	// has set one. A negative value leaves it to the program. The heap is sampled
	// at runtime.MemProfileRate.
	MutexFraction int

	// Period is the length of each of StartContinuous's recordings: a minute by
	// default. For Start it is the time between periodic profiles, each set of
	// which leaves about 6 MB of garbage. By default that is a minute, or less
	// once the program itself has allocated 50 times as much.
	Period time.Duration
	// CPUShare is the part of each Period for which StartContinuous profiles the CPU: by default a quarter,
	// or with the trace all of it. Go has one CPU profiler, which is free for others the rest of the time.
	CPUShare float64
	// MaxBytes caps the disk space, 1 GB by default and at least 256 KiB. Start's recording
	// stays under it. The others remove from Dir this service's oldest finished
	// recordings of their own kind, continuous or flight.
	MaxBytes int64

	// OnError is told of each failure, on the recorder's goroutine. The recorder
	// waits for it, so it must call Stop or Save on another.
	OnError func(error)
}

func (o Options) withDefaults(profilers Profilers) Options {
	const shortestPeriod, smallestCap = 100 * time.Millisecond, 256 << 10
	o.Dir, o.Profilers = cmp.Or(o.Dir, ".goscope"), cmp.Or(o.Profilers, profilers)
	if absolute, err := filepath.Abs(o.Dir); err == nil { // the program may change its folder
		o.Dir = absolute
	}
	if o.Service == "" && len(os.Args) > 0 {
		o.Service = strings.TrimSuffix(filepath.Base(os.Args[0]), ".exe")
	}
	if build, ok := debug.ReadBuildInfo(); ok && o.Version == "" {
		o.Version = versionOf(build)
	}
	if o.Host == "" {
		o.Host, _ = os.Hostname() // what is not known is left out
	}
	if o.Period != 0 {
		o.Period = max(o.Period, shortestPeriod)
	}
	switch {
	case o.CPUShare > 0:
	case o.Profilers&Trace != 0: // its running time is placed by the samples
		o.CPUShare = 1
	default:
		o.CPUShare = 0.25
	}
	o.MaxBytes = max(cmp.Or(o.MaxBytes, 1e9), smallestCap)
	return o
}

// versionOf returns "" for a build that names neither a version nor a commit.
func versionOf(build *debug.BuildInfo) string {
	if v := build.Main.Version; v != "" && v != "(devel)" {
		return v
	}
	settings := map[string]string{}
	for _, s := range build.Settings {
		settings[s.Key] = s.Value
	}
	commit := settings["vcs.revision"]
	commit = commit[:min(len(commit), 12)]
	if commit != "" && settings["vcs.modified"] == "true" {
		return commit + "+dirty"
	}
	return commit
}
