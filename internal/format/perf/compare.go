package perf

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/stack"
)

// Comparison sets perf's CPU time beside that of Go's profile and of the process.
type Comparison struct {
	Event string `json:"event"`
	// Perf is the time in the program, and PerfAll includes its children, as Process does.
	Perf      time.Duration  `json:"perf_ns"`
	PerfAll   time.Duration  `json:"perf_all_ns"`
	GoProfile *time.Duration `json:"go_profile_ns,omitempty"`
	Process   time.Duration  `json:"process_cpu_ns,omitempty"`
	Functions []Compared     `json:"functions"`
}

// Compared is the time in a function and the library code that it calls, as each profiler has it.
type Compared struct {
	Func      string        `json:"func"`
	GoProfile time.Duration `json:"go_profile_ns"`
	Perf      time.Duration `json:"perf_ns"`
	// These are parts of Perf.
	Kernel *time.Duration `json:"kernel_ns,omitempty"`
	C      time.Duration  `json:"c_ns"`
}

// The rows that are no function.
const (
	runtimeRow   = "[Go runtime]"
	outsideGoRow = "[threads outside Go]"
)

func (d *Data) compare(e *Event, opts Options) *Comparison {
	c := &Comparison{Event: e.Name, Process: opts.ProcessCPU, Functions: []Compared{}}
	rows := map[string]*Compared{}
	_, seesKernel := e.sees()
	row := func(name string) *Compared {
		// The two profilers follow the runtime's own stacks to different roots.
		if pkg := stack.Package(name); name[0] != '[' && (pkg == "" || pkg == "runtime") {
			name = runtimeRow
		}
		if rows[name] == nil {
			rows[name] = &Compared{Func: name}
			if seesKernel {
				rows[name].Kernel = new(time.Duration)
			}
		}
		return rows[name]
	}
	seen := map[sighting]time.Duration{}
	for _, s := range e.samples {
		value, place := time.Duration(s.value), d.place(e, s, opts.PID)
		c.PerfAll += value
		if place == otherProcess {
			continue
		}
		name := outsideGoRow
		if place != otherThread {
			names := s.goFunctions()
			name = responsible(names)
			seen[sightingOf(names)] += value
		}
		r := row(name)
		c.Perf, r.Perf = c.Perf+value, r.Perf+value
		if s.code() == cCode {
			r.C += value
		} else if s.code() == kernelCode && seesKernel {
			*r.Kernel += value
		}
	}
	if opts.GoProfile == nil {
		return c
	}
	c.GoProfile = new(time.Duration)
	inGoProfile := map[sightings]time.Duration{}
	for _, s := range opts.GoProfile.Samples {
		*c.GoProfile += time.Duration(s.Value)
		inGoProfile[possibleSightings(s.Stack)] += time.Duration(s.Value)
	}
	for possible, value := range inGoProfile {
		row(possible.likeliest(value, seen).row).GoProfile += value
	}
	if !d.tellsThreads(e) {
		return c // without callers and names, the rows would not match
	}
	for _, r := range rows {
		c.Functions = append(c.Functions, *r)
	}
	slices.SortFunc(c.Functions, func(a, b Compared) int {
		return cmp.Or(cmp.Compare(max(b.Perf, b.GoProfile), max(a.Perf, a.GoProfile)), strings.Compare(a.Func, b.Func))
	})
	c.Functions = c.Functions[:min(opts.Top, len(c.Functions))]
	return c
}

// sighting is a stack's innermost Go function, and the row that the stack belongs to.
type sighting struct{ innermost, row string }

func sightingOf(names []string) sighting {
	if len(names) == 0 {
		return sighting{row: noGoCaller}
	}
	return sighting{names[0], responsible(names)}
}

// sightings are the ways in which perf may see a stack of Go's profile: whole; without the caller
// of a function that has no frame; and with no callers, as in assembly that overwrites the frame pointer.
type sightings struct{ whole, skipping, alone sighting }

// possibleSightings leaves out inlined calls, which perf cannot see. They share their caller's address.
func possibleSightings(frames stack.Stack) sightings {
	var names []string
	for i, f := range frames {
		if f.Func == "runtime._ExternalCode" {
			outside := sighting{row: outsideGoRow}
			return sightings{outside, outside, outside}
		}
		inlined := f.PC != 0 && i+1 < len(frames) && frames[i+1].PC == f.PC
		if !inlined && stack.Package(f.Func) != "" {
			names = append(names, withoutTypeArguments(f.Func))
		}
	}
	whole := sightingOf(names)
	if len(names) < 2 {
		return sightings{whole, whole, whole}
	}
	return sightings{whole, sightingOf(slices.Concat(names[:1], names[2:])), sightingOf(names[:1])}
}

// likeliest takes the first way in which perf has a fair part of a value. Time that both
// profilers saw would otherwise be in two rows, each looking as if one of them had missed it.
func (s sightings) likeliest(value time.Duration, seen map[sighting]time.Duration) sighting {
	for _, way := range []sighting{s.whole, s.skipping, s.alone} {
		if seen[way] > value/4 {
			return way
		}
	}
	return s.whole
}
