package verdict

import (
	"cmp"
	"iter"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/analysis/groups"
	"github.com/goscope/goscope/internal/analysis/hang"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/format/metrics"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// facts is the input, with what every detector works out from it.
type facts struct {
	Input
	// Signals are empty without a trace.
	*analysis.Signals
	window trace.Window
	// cores is how many goroutines can truly run at once.
	cores  float64
	groups map[string]*groups.Group
	owners map[string]ownership

	// work is all goroutines' time on the CPU and in system calls, and servers are the groups that answer requests.
	work    parts
	servers map[string]bool
	// readers are the groups that take messages from connections.
	readers map[string]bool

	subject Subject
	// accounts has the elapsed time first, and then each task and tail.
	accounts []*account
	elapsed  *account
	// servedShare is the part of the calls' time that a server in this same process accounts for.
	servedShare float64
	// stages are the queues in which work is handed over.
	stages []*queue

	// These are worked out when they are first needed.
	callers   map[string]stack.Stack
	lockUsers *lockUsers

	// dumped and traced are the goroutines in the dump or profile, and at the end of the trace.
	dumped, traced hang.Snapshot
}

func factsOf(in Input) *facts {
	f := &facts{
		Input: in, Signals: new(analysis.Signals), cores: 1,
		groups: map[string]*groups.Group{}, owners: map[string]ownership{},
	}
	f.Manifest = cmp.Or(f.Manifest, new(recording.Manifest))
	if t := in.Trace; t != nil {
		f.Signals, f.window = t.Signals, trace.Window{From: t.Trace.From, To: t.Trace.To}
		if t.Processors != nil {
			f.cores = ratio(t.Processors.Capacity, f.window.Length())
		}
	}
	if f.Manifest.CPUs > 0 {
		f.cores = min(f.cores, float64(f.Manifest.CPUs))
	}
	for i := range f.Groups {
		f.groups[f.Groups[i].Name] = &f.Groups[i]
	}
	if f.Trace != nil {
		f.work, f.servers, f.readers = f.allWork(), f.findServers(), f.findReaders()
	}
	f.keepAccounts()
	f.findSnapshots()
	f.stages = f.queues(f.stageOf)
	return f
}

// ownership is remembered by function, since hashing its file too took most of a verdict's time.
type ownership struct {
	file  string
	owner stack.Owner
}

func (f *facts) owner(frame stack.Frame) stack.Owner {
	known, ok := f.owners[frame.Func]
	if !ok || known.file != frame.File {
		known = ownership{frame.File, f.Manifest.Modules.Owner(frame)}
		f.owners[frame.Func] = known
	}
	return known.owner
}

// innermost returns the index of the first frame of one of the owners, or the length of the stack.
func (f *facts) innermost(s stack.Stack, owners ...stack.Owner) int {
	for i, frame := range s {
		if slices.Contains(owners, f.owner(frame)) {
			return i
		}
	}
	return len(s)
}

func (f *facts) hasOwn(s stack.Stack) bool { return f.innermost(s, stack.Own) < len(s) }

// share returns a time as a part of the elapsed time.
func (f *facts) share(d time.Duration) float64 { return ratio(d, f.elapsed.time) }

func ratio[N ~int64 | ~uint64 | ~float64](part, whole N) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

func scaled(d time.Duration, factor float64) time.Duration { return time.Duration(float64(d) * factor) }

// steps divides a span as finely as gauges divide the window.
func (f *facts) steps(span trace.Window) iter.Seq[trace.Window] {
	return func(yield func(trace.Window) bool) {
		step := f.window.Length()/tally.GaugeSteps + 1
		for from := span.From; from < span.To; from += step {
			if !yield(trace.Window{From: from, To: min(from+step, span.To)}) {
				return
			}
		}
	}
}

// spareCores returns the mean number that were idle in a span.
func (f *facts) spareCores(span trace.Window) float64 { return max(0, f.cores-f.Busy.Mean(span)) }

func (f *facts) coresAreFull(span trace.Window) bool { return f.spareCores(span) < f.cores/8 }

// busyTime returns the time in a span for which any goroutine was at work.
func (f *facts) busyTime(span trace.Window) (busy time.Duration) {
	for step := range f.steps(span) {
		busy += scaled(step.Length(), min(1, f.Busy.Mean(step)))
	}
	return busy
}

// tracedMostOf reports whether the trace tells of most of the time that another source covers, and so tells it better.
func (f *facts) tracedMostOf(d time.Duration) bool { return ratio(f.window.Length(), d) > most }

// metric returns a runtime metric at the first and the last reading.
func (f *facts) metric(name string) (metrics.Change, bool) {
	if m := f.Digest.Metrics; m != nil {
		if i := slices.IndexFunc(m.Values, func(c metrics.Change) bool { return c.Name == name }); i >= 0 {
			return m.Values[i], true
		}
	}
	return metrics.Change{}, false
}
