package plan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/lab/overhead"
)

// Rates are the sampling rates of the profilers that have one.
type Rates struct {
	CPUHz, MemBytes, BlockNanos, MutexFraction int
}

// DefaultRates are the runtime's own for cpu and mem, and the published studies' for block and mutex.
var DefaultRates = Rates{CPUHz: 100, MemBytes: 512 << 10, BlockNanos: 10_000, MutexFraction: 10}

// None is the name of having no profiler on.
const None = "none"

// ProfilerNames are the single profilers.
var ProfilerNames = []string{"cpu", "mem", "block", "mutex", "goroutine", "trace", "flight"}

// Profilers reads a name such as "cpu", "cpu+mem", "all" or "none".
func (r Rates) Profilers(name string) (overhead.Profilers, error) {
	p := overhead.Profilers{Name: name}
	if name == None {
		return p, nil
	}
	parts := strings.Split(name, "+")
	for i, part := range parts {
		parts[i] = strings.TrimSpace(part)
		if parts[i] == "heap" || parts[i] == "allocs" { // as 'goscope run' and net/http/pprof call it
			parts[i] = "mem"
		}
		if parts[i] != "all" && !slices.Contains(ProfilerNames, parts[i]) {
			return p, fmt.Errorf("%q is not one of %s, all, a+b, or none alone",
				part, strings.Join(ProfilerNames, ", "))
		}
	}
	on := func(name string) bool { return slices.Contains(parts, name) || slices.Contains(parts, "all") }
	rate := func(name string, rate int) int {
		if on(name) {
			return rate
		}
		return 0
	}
	p.CPUHz, p.MemBytes = rate("cpu", r.CPUHz), rate("mem", r.MemBytes)
	p.BlockNanos, p.MutexFraction = rate("block", r.BlockNanos), rate("mutex", r.MutexFraction)
	p.Goroutine, p.Trace = on("goroutine"), on("trace")
	// "all" has the tracer on already; the flight recorder is another way to read it.
	p.Flight = slices.Contains(parts, "flight")
	return p, nil
}
