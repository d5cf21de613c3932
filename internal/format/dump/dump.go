// Package dump groups goroutines by stack, from any text that has their tracebacks or from a profile.
package dump

import (
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/stack"
)

// Dump is the goroutines of a process at one time.
type Dump struct {
	Groups     []*Group // the one that crashed first, then the program's, and the largest first
	Goroutines int64
	// Cause is the line that says why the runtime printed it, as in "panic: ...", or "".
	Cause string
	// Tests are those that 'go test' lists as running when it times out.
	Tests    []Test
	Warnings []string
	// Cut says that it lacks some of the goroutines.
	Cut bool
	// Type is Leak for the leak profile with debug=1, which has only those goroutines, and else Goroutine.
	Type profile.Type
	// Earlier is the dump of the same process before this one, if there is any.
	Earlier *Dump
}

// Test is a test or subtest, and how long it has run.
type Test struct {
	Name string
	Ran  time.Duration
}

// Group is goroutines with one stack, state and creator.
type Group struct {
	Count int64
	State string      // "" if not known
	Stack stack.Stack // innermost first
	// Only tracebacks tell these.
	CreatedBy stack.Frame
	Each      []Goroutine
	Truncated bool

	byLabels map[string]int64 // divides Count, by the labels as they were printed
}

// Goroutine is what a traceback tells of one goroutine besides its stack. What it does not tell is 0.
type Goroutine struct {
	ID, Parent uint64
	// Wait is in whole minutes, and counts from the first GC cycle after the goroutine blocked.
	Wait time.Duration
	// Receivers has an address for each frame: that of a method's receiver, or of a semaphore.
	Receivers []uint64
}

// LongestWait returns that of any of the goroutines.
func (g *Group) LongestWait() (longest time.Duration) {
	for _, one := range g.Each {
		longest = max(longest, one.Wait)
	}
	return longest
}

// How the causes begin that say that a program hangs.
const (
	allAsleep   = "fatal error: all goroutines are asleep"
	mainExited  = "fatal error: no goroutines (main called runtime.Goexit)"
	testTimeout = "panic: test timed out after "
)

// Deadlocked reports whether the runtime found that no goroutine can go on.
func (d *Dump) Deadlocked() bool {
	// A message may only quote the runtime.
	runs := func(g *Group) bool { return g.State == "running" && !g.IsRuntimes() }
	return (strings.HasPrefix(d.Cause, allAsleep) || strings.HasPrefix(d.Cause, mainExited)) &&
		!slices.ContainsFunc(d.Groups, runs)
}

// Timeout returns the time after which 'go test' gave up, or 0 if that is not why the dump was printed.
func (d *Dump) Timeout() time.Duration {
	text, _ := strings.CutPrefix(d.Cause, testTimeout)
	timeout, _ := time.ParseDuration(string(firstWord([]byte(text))))
	return timeout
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

// FromProfile groups the goroutines of a goroutine or leak profile.
func FromProfile(p *profile.Profile) *Dump {
	gs := grouper{leaked: p.Type == profile.Leak}
	for _, s := range p.Samples {
		gs.add(&Group{
			Count: s.Value, State: StateOf(s.Stack), Stack: slices.Clip(s.Stack), Truncated: s.Truncated(p.Type),
		}, "")
	}
	return gs.dump()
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
