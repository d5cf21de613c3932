package render

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/units"
)

// part is a share of some time.
type part struct {
	name string
	time time.Duration
}

// partsOf lists times by their names.
func partsOf(times map[string]time.Duration) (parts []part) {
	for _, name := range slices.Sorted(maps.Keys(times)) {
		parts = append(parts, part{name, times[name]})
	}
	return parts
}

// largest lists the largest parts that are not zero, each with its time in some format.
func largest(parts []part, most int, format func(time.Duration) string) string {
	slices.SortStableFunc(parts, func(a, b part) int { return cmp.Compare(b.time, a.time) })
	var list []string
	for _, p := range parts[:min(most, len(parts))] {
		if p.time > 0 {
			list = append(list, p.name+" "+format(p.time))
		}
	}
	return strings.Join(list, ", ")
}

// shares reads as "select 80%, running 15%".
func shares(parts []part, whole time.Duration, most int) string {
	return largest(parts, most, func(d time.Duration) string { return units.Share(d, whole) })
}

func stateParts(b *tally.Breakdown) []part {
	parts := []part{
		{"running", b.Exec - b.Assist - b.Sweep}, {"GC assist", b.Assist}, {"GC sweep", b.Sweep},
		{"sched wait", b.SchedWait},
		{"syscall", b.Syscall - b.SyscallBlocked}, {"blocked syscall", b.SyscallBlocked},
	}
	for _, reason := range b.Reasons() {
		parts = append(parts, part{reasonName(reason), b.Block[reason]})
	}
	return parts
}

// reasonName shortens the reasons that would crowd a table.
func reasonName(reason string) string {
	return cmp.Or(map[string]string{
		"GC mark assist wait for work": "GC assist wait",
		"sync.(*Cond).Wait":            "sync.Cond",
		"unknown":                      "waits from before the trace",
	}[reason], reason)
}

// states lists every state with its time, as in "select 8.00ms, running 2.00ms".
func states(b *tally.Breakdown) string { return largest(stateParts(b), math.MaxInt, units.Duration) }
