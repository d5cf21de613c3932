package perf

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/gofunc"
	"github.com/goscope/goscope/internal/trace"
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
		if pkg := gofunc.Package(name); name[0] != '[' && (pkg == "" || pkg == "runtime") {
			name = runtimeRow
		}
		if rows[name] == nil {
			if rows[name] = (&Compared{Func: name}); seesKernel {
				rows[name].Kernel = new(time.Duration)
			}
		}
		return rows[name]
	}
	for _, s := range e.samples {
		value, place := time.Duration(s.value), d.place(e, s, opts.PID)
		if c.PerfAll += value; place == otherProcess {
			continue
		}
		name := outsideGoRow
		if place != otherThread {
			name = s.goCaller()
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
	for _, s := range opts.GoProfile.Samples {
		*c.GoProfile += time.Duration(s.Value)
		row(responsibleInGoProfile(s.Stack)).GoProfile += time.Duration(s.Value)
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

// responsibleInGoProfile leaves out inlined calls, which perf cannot see. They share their caller's address.
func responsibleInGoProfile(stack []trace.Frame) string {
	var names []string
	for i, f := range stack {
		if f.Func == "runtime._ExternalCode" {
			return outsideGoRow
		}
		inlined := f.PC != 0 && i+1 < len(stack) && stack[i+1].PC == f.PC
		if !inlined && gofunc.Package(f.Func) != "" {
			names = append(names, withoutTypeArguments(f.Func))
		}
	}
	return responsible(names)
}
