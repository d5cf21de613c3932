package perf

import (
	"cmp"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/stack"
)

// Summary is the model behind the report of a perf recording. docs/reference/perf.md documents its fields.
type Summary struct {
	Duration   time.Duration   `json:"duration_ns"`
	Lost       int64           `json:"lost_samples,omitempty"`
	Events     []*EventSummary `json:"events"`
	Comparison *Comparison     `json:"comparison,omitempty"`
}

// EventSummary says where one event was counted.
type EventSummary struct {
	Event   string `json:"event"`
	Unit    string `json:"unit"`
	Total   int64  `json:"total"`
	Samples int64  `json:"samples"`
	// These add up to Total. One is nil if the recording cannot show it.
	Go             *int64 `json:"go,omitempty"`
	Kernel         *int64 `json:"kernel,omitempty"`
	C              *int64 `json:"c,omitempty"`
	Unknown        int64  `json:"unknown"`
	OtherThreads   *int64 `json:"other_threads,omitempty"`
	OtherProcesses *int64 `json:"other_processes,omitempty"`

	Functions     []Function `json:"functions"`
	KernelCallers []Source   `json:"kernel_callers"`
	CCallers      []Source   `json:"c_callers"`
	Threads       []Source   `json:"threads"`
	Processes     []Source   `json:"processes"`
}

// Function is a function's part of an event.
type Function struct {
	Func string `json:"func"`
	Flat int64  `json:"flat"`
	Cum  int64  `json:"cum"`
}

// Source is a Go function, or the threads of one name, with the largest thing that it did.
type Source struct {
	Name        string `json:"name"`
	Value       int64  `json:"value"`
	MostIn      string `json:"most_in"`
	MostInValue int64  `json:"most_in_value"`
}

// Format writes one of the event's values for people.
func (e *EventSummary) Format(value int64) string { return profile.Measure{Unit: e.Unit}.Format(value) }

// Options say what to sum up.
type Options struct {
	Top int
	// PID is that of the recorded program, or 0 if all Go processes count as the program.
	PID int
	// GoProfile and ProcessCPU are compared with, where they are known for the same time.
	GoProfile  *profile.Profile
	ProcessCPU time.Duration
}

// Summarize sums up every event.
func (d *Data) Summarize(opts Options) *Summary {
	if opts.PID != 0 && !d.goProcesses[opts.PID] && len(d.goProcesses) > 0 {
		opts.PID = d.firstGoPID // a wrapper started the program
	}
	s := &Summary{Duration: d.duration, Lost: d.Lost, Events: []*EventSummary{}}
	for _, e := range d.Events {
		s.Events = append(s.Events, d.summarize(e, opts))
	}
	if len(d.Events) > 0 && d.Events[0].Measure().IsTime() && (opts.GoProfile != nil || opts.ProcessCPU > 0) {
		s.Comparison = d.compare(d.Events[0], opts)
	}
	return s
}

// The places beside the kinds of code.
const (
	otherThread  code = "thread"
	otherProcess code = "process"
)

// place returns the kind of code that a sample hit, if that was on one of Go's threads in the program.
func (d *Data) place(e *Event, s *sample, pid int) code {
	switch {
	case s.pid != unknownPID &&
		(pid != 0 && s.pid != pid || pid == 0 && len(d.goProcesses) > 0 && !d.goProcesses[s.pid]):
		return otherProcess
	case d.tellsThreads(e) && !d.goThreads[s.tid]:
		return otherThread
	}
	return s.code()
}

// tellsThreads is false without callers, as one of Go's threads may then never be seen in Go code.
func (d *Data) tellsThreads(e *Event) bool { return e.hasCallers && len(d.goThreads) > 0 }

func (d *Data) summarize(e *Event, opts Options) *EventSummary {
	total, rows := d.Profile(e).Top(false)
	out := &EventSummary{
		Event: e.Name, Unit: e.Measure().Unit, Total: total.Flat, Samples: total.Count, Functions: []Function{},
	}
	for _, row := range rows[:min(opts.Top, len(rows))] {
		if row.Flat > 0 {
			out.Functions = append(out.Functions, Function{row.Func, row.Flat, row.Cum})
		}
	}
	sums, hasPIDs := map[code]int64{}, false
	by := map[code]sources{kernelCode: {}, cCode: {}, otherThread: {}, otherProcess: {}}
	for _, s := range e.samples {
		place := d.place(e, s, opts.PID)
		sums[place], hasPIDs = sums[place]+s.value, hasPIDs || s.pid != unknownPID
		switch {
		case place == otherThread || place == otherProcess:
			by[place].add(s.name, s.leaf(), s.value)
		case place == kernelCode && d.tellsThreads(e):
			by[place].add(s.goCaller(), s.kernelEntry(), s.value)
		case place == cCode && d.tellsThreads(e):
			by[place].add(s.goCaller(), s.leaf(), s.value)
		}
	}
	part := func(place code, measured bool) *int64 {
		if !measured && sums[place] == 0 {
			return nil
		}
		return new(sums[place])
	}
	user, kernel := e.sees()
	named := sums[unnamedCode] < out.Total
	out.Go, out.C = part(goCode, user && named && len(d.goThreads) > 0), part(cCode, user && named)
	out.Kernel, out.Unknown = part(kernelCode, kernel && named), sums[unnamedCode]
	out.OtherThreads = part(otherThread, d.tellsThreads(e))
	out.OtherProcesses = part(otherProcess, hasPIDs && len(d.goProcesses) > 0)
	out.KernelCallers, out.CCallers = by[kernelCode].top(opts.Top), by[cCode].top(opts.Top)
	out.Threads, out.Processes = by[otherThread].top(opts.Top), by[otherProcess].top(opts.Top)
	return out
}

// sources holds values by a name, and then by what was done.
type sources map[string]map[string]int64

func (s sources) add(name, in string, value int64) {
	if s[name] == nil {
		s[name] = map[string]int64{}
	}
	s[name][in] += value
}

func (s sources) top(most int) []Source {
	list := []Source{}
	for name, parts := range s {
		source := Source{Name: name}
		for _, in := range slices.Sorted(maps.Keys(parts)) {
			source.Value += parts[in]
			if parts[in] > source.MostInValue {
				source.MostIn, source.MostInValue = in, parts[in]
			}
		}
		list = append(list, source)
	}
	slices.SortFunc(list, func(a, b Source) int {
		return cmp.Or(cmp.Compare(b.Value, a.Value), strings.Compare(a.Name, b.Name))
	})
	return list[:min(most, len(list))]
}

func (s *sample) leaf() string {
	if len(s.stack) == 0 {
		return profile.NoStack
	}
	return s.stack[0].name
}

const noGoCaller = "[no Go caller]"

func (s *sample) goCaller() string { return responsible(s.goFunctions()) }

func (s *sample) goFunctions() (names []string) {
	for _, f := range s.stack {
		if f.code == goCode {
			names = append(names, f.name)
		}
	}
	return names
}

// responsible picks from Go functions, innermost first, the one that a reader would go to.
func responsible(names []string) string {
	if len(names) == 0 {
		return noGoCaller
	}
	var frames stack.Stack
	for _, name := range names {
		isCgoStub := strings.Contains(name, "._Cfunc_") || strings.Contains(name, "._C2func_")
		if !isCgoStub && !strings.HasPrefix(name, "type:") && !threadRoot.MatchString(name) {
			frames = append(frames, stack.Frame{Func: name})
		}
	}
	if i := frames.Responsible(); i >= 0 {
		return frames[i].Func
	}
	return names[0]
}

var (
	// A tail call leaves the prefix ksys_.
	systemCall = regexp.MustCompile(`^(?:__(?:x64|ia32|arm64|riscv|s390x|se|do)_|k)?sys_(\w+)`)
	pageFault  = regexp.MustCompile(`page_fault|^do_mem_abort`)
	interrupt  = regexp.MustCompile(`^asm_(sysvec_|common_interrupt)|^el[01]_interrupt`)
)

// kernelEntry says why the kernel ran, or failing that, where.
func (s *sample) kernelEntry() string {
	for _, f := range slices.Backward(s.stack) {
		if f.code != kernelCode {
			continue
		}
		switch call := systemCall.FindStringSubmatch(strings.TrimSuffix(f.name, kernelSuffix)); {
		case call != nil:
			return "system call " + call[1]
		case pageFault.MatchString(f.name):
			return "page faults"
		case interrupt.MatchString(f.name):
			return "interrupts"
		}
	}
	return s.leaf()
}
