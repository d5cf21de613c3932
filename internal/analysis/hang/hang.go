// Package hang works out who waits for whom among the goroutines of one moment: a dump's, or those left at the end of
// a trace. Neither says who holds a lock, so holders are inferred, and each result says from what.
package hang

import (
	"slices"
	"strings"
	"time"
	"unique"

	"github.com/goscope/goscope/internal/format/dump"
	"github.com/goscope/goscope/internal/stack"
)

// Snapshot is the goroutines of a process at one time, and what else is known of them.
type Snapshot struct {
	*dump.Dump
	// Progress says how a group's waits have gone.
	Progress func(*dump.Group) Progress
	// Precision is how far off a wait's length may be.
	Precision time.Duration
	// Taken are stacks at which a lock or a connection was seen to be taken earlier.
	Taken []stack.Stack
}

// Progress is what is known of a wait besides that it is one.
type Progress uint8

// The kinds of progress. Of a queue's, the last here counts.
const (
	Recent  Progress = iota // it has only just begun
	Unknown                 // it may have lasted any time
	Moving                  // others have lately got past that place
	Stuck                   // it has lasted long
)

func (p Progress) mayBeStuck() bool { return p == Unknown || p == Stuck }

// activity is what a goroutine does, as far as that matters to those who wait for it.
type activity uint8

const (
	runs activity = iota
	sleeps
	awaitsPeer // on the network, or in a system call
	awaitsClient
	receives // or selects
	awaitsCond
	awaitsForever
	sends
	joins
	awaitsLock
	awaitsPool
)

// isBusy reports whether it goes on without another goroutine's help.
func (a activity) isBusy() bool { return a <= awaitsPeer }

// group is goroutines that are alike, with what is read from their stack.
type group struct {
	*dump.Group
	activity activity
	progress Progress
	kind     identity // of what it waits for
	// site is the index of the frame that waits. From entry on, the frames are what the goroutine was started to run.
	site, entry int
	// isCalled says that a closure calls the frame at entry, as is done with a single job just as with a loop.
	isCalled bool
	// types has each frame's receiver type, or for a function its package.
	types []string
	// lines has the frames in a form that is quick to compare.
	lines []unique.Handle[stack.Frame]
	// members has one that stands for all, if they were only counted.
	members []*goroutine
}

type goroutine struct {
	*group
	dump.Goroutine
	count  int64
	awaits *resource
}

func (g *goroutine) receiver(frame int) uint64 {
	if frame < len(g.Receivers) {
		return g.Receivers[frame]
	}
	return 0
}

func (m Snapshot) groups() (groups []*group) {
	for _, source := range m.Groups {
		if len(source.Stack) == 0 || source.IsRuntimes() {
			continue
		}
		g := &group{Group: source, activity: activityOf(source), progress: m.Progress(source)}
		g.site = siteOf(g.Stack)
		g.entry = max(0, g.Stack.Entry())
		if g.entry > g.site && stack.Enclosing(g.Stack[g.entry].Func) != g.Stack[g.entry].Func {
			g.entry, g.isCalled = g.entry-1, true // go func() { s.run() }()
		}
		for _, f := range g.Stack {
			f.PC = 0
			g.types, g.lines = append(g.types, typeOf(f.Func)), append(g.lines, unique.Make(f))
		}
		g.members = make([]*goroutine, 0, len(g.Each))
		for _, one := range g.Each {
			g.members = append(g.members, &goroutine{group: g, Goroutine: one, count: 1})
		}
		if len(g.Each) == 0 {
			g.members = []*goroutine{{group: g, count: g.Count}}
		}
		groups = append(groups, g)
	}
	return groups
}

// siteOf returns the index of the frame that waits. A sync.Locker around one of Go's locks only passes the call on.
func siteOf(s stack.Stack) int {
	site := max(0, slices.IndexFunc(s, func(f stack.Frame) bool { return !isWaitsOwn(f) }))
	for site < s.Entry() && s.WaitsForLock() && s[site].IsLocker() {
		site++
	}
	return site
}

// isWaitsOwn reports whether a frame is one of those by which Go blocks a goroutine. A Once is a lock's user.
func isWaitsOwn(f stack.Frame) bool {
	pkg := stack.Package(f.Func)
	return pkg == "runtime" || pkg == "internal/sync" || pkg == "sync" && !strings.HasPrefix(f.Func, "sync.(*Once)")
}

func activityOf(g *dump.Group) activity {
	state := g.State
	if state == "semacquire" { // before Go 1.24, that is several things
		state = dump.StateOf(g.Stack)
	}
	is := func(words ...string) bool {
		return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(state, w) })
	}
	called := g.Stack[siteOf(g.Stack):]
	switch {
	case is("(nil chan)", "(no cases)"):
		return awaitsForever
	case is("select", "chan ") && called.PoolSetting() != "" && !g.Stack.Meaning().Has(stack.Connects):
		return awaitsPool
	case is("Mutex"):
		return awaitsLock
	case is("WaitGroup"):
		return joins
	case is("chan send"):
		return sends
	case is("Cond"):
		return awaitsCond
	case is("select", "chan receive", "coroutine", "synctest"):
		return receives
	case is("sleep"):
		return sleeps
	case g.Stack.Meaning().Has(stack.AwaitsRequest):
		return awaitsClient
	case is("IO wait", "syscall"):
		return awaitsPeer
	}
	return runs
}

// typeOf returns "main.(*T)" for a method and the closures of one with a pointer receiver, and else the package.
func typeOf(function string) string {
	pkg := stack.Package(function)
	rest := strings.ReplaceAll(function[len(pkg):], "[...]", "")
	// A closure of a method that was inlined is named after both.
	open := strings.LastIndex(rest, ".(*")
	if end := strings.LastIndexByte(rest, ')'); 0 <= open && open < end {
		return pkg + rest[open:end+1]
	}
	if parts := strings.Split(rest, "."); len(parts) == 3 && stack.Enclosing(function) == function {
		return pkg + ".(*" + parts[1] + ")"
	}
	return pkg
}

func isType(name string) bool { return strings.HasSuffix(name, ")") }
