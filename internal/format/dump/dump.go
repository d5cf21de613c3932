// Package dump groups goroutines by stack, from any text that has their tracebacks or from a profile.
package dump

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/stack"
)

// Dump is the goroutines of a process at one time.
type Dump struct {
	Groups []*Group // the one that crashed first, then the program's, and the largest first
	// Cause is the line that says why the runtime printed it, as in "panic: ...", or "".
	Cause    string
	Warnings []string
	// Cut says that it lacks some of the goroutines.
	Cut bool
	// Type is Leak for the leak profile with debug=1, which has only those goroutines, and else Goroutine.
	Type profile.Type
}

// Group is goroutines with one stack, state and creator.
type Group struct {
	Count int64
	State string      // "" if not known
	Stack stack.Stack // innermost first
	// Only tracebacks tell these. The runtime gives waits in whole minutes.
	CreatedBy   stack.Frame
	LongestWait time.Duration
	IDs         []uint64 // the first few
	Truncated   bool

	byLabels map[string]int64 // divides Count, by the labels as they were printed
}

// IsRuntimes reports whether the goroutines work for the runtime, a profiler or a recorder.
func (g *Group) IsRuntimes() bool {
	if g.Stack.IsProfilers() {
		return true
	}
	for _, f := range slices.Backward(g.Stack) {
		if !stack.IsWrapper(f.Func) {
			inModule := func(f stack.Frame) bool { return stack.InModule(f.Func, f.File) }
			return stack.StartsRuntimeGoroutine(f.Func) && !slices.ContainsFunc(g.Stack, inModule)
		}
	}
	return false
}

// grouper adds up groups that are alike.
type grouper struct {
	byKey  map[string]*Group
	groups []*Group
	total  int64
	leaked bool
	key    []byte
}

func (gs *grouper) add(g *Group, labels string) {
	const mostIDs = 5
	gs.key = append(gs.key[:0], g.State...)
	for _, f := range append(g.Stack, g.CreatedBy) {
		gs.key = strconv.AppendInt(append(append(append(gs.key, 0), f.Func...), f.File...), f.Line, 10)
	}
	known := gs.byKey[string(gs.key)]
	if known == nil {
		if gs.byKey == nil {
			gs.byKey = map[string]*Group{}
		}
		known = &Group{
			State: g.State, Stack: slices.Clone(g.Stack), CreatedBy: g.CreatedBy, byLabels: map[string]int64{},
		}
		gs.byKey[string(gs.key)], gs.groups = known, append(gs.groups, known)
	}
	gs.total += g.Count
	known.Count += g.Count
	known.byLabels[labels] += g.Count
	known.LongestWait, known.Truncated = max(known.LongestWait, g.LongestWait), known.Truncated || g.Truncated
	known.IDs = append(known.IDs, g.IDs[:min(len(g.IDs), mostIDs-len(known.IDs))]...)
}

func (gs *grouper) dump(cause string) *Dump {
	rank := map[*Group]int{}
	for i, g := range gs.groups {
		// The runtime prints the goroutine that crashed first. SIGQUIT hits any.
		if i == 0 && cause != "" && !strings.HasPrefix(cause, "SIGQUIT") {
			rank[g] = -1
		} else if g.IsRuntimes() {
			rank[g] = 1
		}
	}
	slices.SortStableFunc(gs.groups, func(a, b *Group) int {
		return cmp.Or(cmp.Compare(rank[a], rank[b]), cmp.Compare(b.Count, a.Count))
	})
	d := &Dump{Groups: gs.groups, Cause: cause, Type: profile.Goroutine}
	if gs.leaked {
		d.Type = profile.Leak
	}
	return d
}

// FromProfile groups the goroutines of a goroutine or leak profile.
func FromProfile(p *profile.Profile) *Dump {
	gs := grouper{leaked: p.Type == profile.Leak}
	for _, s := range p.Samples {
		gs.add(&Group{
			Count: s.Value, State: StateOf(s.Stack), Stack: slices.Clip(s.Stack), Truncated: s.Truncated(p.Type),
		}, "")
	}
	return gs.dump("")
}

// Profile counts the goroutines by stack and labels, with their state as one more label.
func (d *Dump) Profile() *profile.Profile {
	p := &profile.Profile{Type: d.Type, Measure: profile.Measure{Name: string(d.Type), Unit: "count"}}
	for _, g := range d.Groups {
		s := profile.Sample{Stack: g.Stack, State: g.State}
		if len(s.Stack) == 0 {
			s.Stack = stack.Stack{{Func: profile.NoStack}}
		}
		for _, labels := range slices.Sorted(maps.Keys(g.byLabels)) {
			s.Value, s.Labels = g.byLabels[labels], parseLabels(labels)
			p.Samples = append(p.Samples, s)
		}
	}
	return p
}

// waits gives the state that a traceback would, by how the name of a function on the stack begins.
var waits = [][2]string{
	{"runtime.chanrecv", "chan receive"},
	{"runtime.chansend", "chan send"},
	{"runtime.selectgo", "select"},
	{"runtime.block", "select (no cases)"},
	{"time.Sleep", "sleep"},
	{"internal/poll.runtime_pollWait", "IO wait"},
	{"runtime.coroswitch", "coroutine"},
	{"sync.(*RWMutex).RLock", "sync.RWMutex.RLock"},
	{"sync.(*RWMutex).Lock", "sync.RWMutex.Lock"},
	{"sync.(*Mutex).Lock", "sync.Mutex.Lock"},
	{"internal/sync.(*Mutex).Lock", "sync.Mutex.Lock"},
	{"sync.(*WaitGroup).Wait", "sync.WaitGroup.Wait"},
	{"sync.(*Cond).Wait", "sync.Cond.Wait"},
	{"syscall.Syscall", "syscall"},
	{"syscall.syscall", "syscall"},
	{"runtime.cgocall", "syscall"},
	{"os/signal.signal_recv", "syscall"},
	{"runtime.asyncPreempt", "runnable"},
	{"runtime.Gosched", "runnable"},
	{"runtime.gcAssistAlloc", "GC assist"},
}

// StateOf says what a stack from a profile waits for, or "" if it does not show.
func StateOf(frames stack.Stack) string {
	for _, f := range frames {
		if stack.InModule(f.Func, f.File) {
			break
		}
		if i := slices.IndexFunc(waits, func(w [2]string) bool { return strings.HasPrefix(f.Func, w[0]) }); i >= 0 {
			return waits[i][1]
		}
	}
	return ""
}
