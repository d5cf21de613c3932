// Package capture makes recordings: it builds a program or its tests with a
// recorder inside, runs them or wakes their recorder, and completes the recording's folder.
package capture

import (
	"errors"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/base/progress"
	"github.com/goscope/goscope/internal/capture/goflags"
	"github.com/goscope/goscope/internal/capture/inject"
	"github.com/goscope/goscope/internal/capture/perfrecord"
	"github.com/goscope/goscope/internal/format/recording"
)

// StatusFailed is the exit status when goscope itself or the build failed.
const StatusFailed = 125

// ExitGrace is how long a program has to obey SIGTERM when -duration is up.
const ExitGrace = 3 * time.Second

// ErrBuild means that the go command failed, and has said why.
var ErrBuild = errors.New("the build failed")

// Streams are the standard streams, which belong to the program.
type Streams struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Limits bound each recording.
type Limits struct {
	Duration time.Duration // 0 for none
	MaxBytes int64
}

// Profiling says which profilers are on.
type Profiling struct {
	Profilers []recording.FileKind
	Rates     recording.Rates
	Period    time.Duration // between periodic profiles; 0 lets it grow with the program's age
	Perf      perfrecord.Options
	// HoldersAt, if not 0, is the size of the heap at which to find its holders. Otherwise that is done
	// at the end, for a heap of the usual sizes or HoldersOfAnySize.
	HoldersAt        int64
	HoldersOfAnySize bool
}

func (p Profiling) has(kind recording.FileKind) bool { return slices.Contains(p.Profilers, kind) }

// order asks for as much of what was chosen as a recorder can give.
func (p Profiling) order(limits Limits, method inject.Method) inject.Order {
	order := inject.Order{
		MaxBytes: limits.MaxBytes, Duration: limits.Duration, Period: p.Period, Rates: p.activeRates(),
		Trace: p.has(recording.KindTrace), Goroutines: p.has(recording.KindGoroutine),
		Leaks: p.has(recording.KindLeak), Metrics: p.has(recording.KindMetrics),
		Stream: p.HoldersAt > 0 || !slices.Equal(p.Profilers, []recording.FileKind{recording.KindTrace}),
	}
	if method == inject.Full {
		order.Holders = p.holdersOrder()
	}
	return order
}

// activeRates has 0 for the profilers that are off.
func (p Profiling) activeRates() recording.Rates {
	rate := func(kind recording.FileKind, rate int) int {
		if p.has(kind) {
			return rate
		}
		return 0
	}
	return recording.Rates{
		CPUHz: rate(recording.KindCPU, p.Rates.CPUHz), MemBytes: rate(recording.KindHeap, p.Rates.MemBytes),
		BlockNanos:    rate(recording.KindBlock, p.Rates.BlockNanos),
		MutexFraction: rate(recording.KindMutex, p.Rates.MutexFraction),
	}
}

// Options say what to build and how to record it.
type Options struct {
	Streams
	Limits
	Profiling
	Calls   CallTracing
	Command goflags.Command
	Dir     string // where to record; "" for a new folder under recording.DefaultRoot
	// Warn is told what cannot wait for the report, or is not in a manifest.
	Warn func(message string)
	// SlowBuild is called from another goroutine when a build takes a while.
	SlowBuild func()
	Progress  *progress.Line

	sleeps bool // the binary is only built, to be deployed
}

// Result is the outcome of Run or Test. It is meaningful beside an error too.
type Result struct {
	Status  int    // for goscope to exit with, if there was no error
	Dir     string // a recording or a folder of them; "" if nothing ran
	HasData bool   // Dir holds more than manifests
	// Warnings are those of the manifests that Warn was not told.
	Warnings []string
}

// label names a command's folder after its first package.
func label(c goflags.Command) string {
	name := "."
	if len(c.Packages) > 0 {
		name = c.Packages[0]
		if goflags.HasVersion(name) {
			name, _, _ = strings.Cut(name, "@")
		}
		name, _, _ = strings.Cut(name, "...")
	}
	dir, _ := c.Flags.Lookup("C")
	if absolute, err := filepath.Abs(filepath.Join(dir, name)); err == nil {
		name = absolute
	}
	return strings.TrimSuffix(path.Base(filepath.ToSlash(name)), ".go")
}
