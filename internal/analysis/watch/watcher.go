// Package watch keeps sums over all goroutines, since the problems of a server need not lie on any
// one path: who woke whom, calls over the network, timers, late wake-ups, and who is left at the end.
package watch

import (
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/histogram"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Result is what all the program's goroutines did, whether on a critical path or not.
type Result struct {
	Load
	Handoffs []Handoff
	Calls    []*NetworkCall
	Syscalls []Syscalls
	// Timed counts the waits that a timer ended, in the whole trace.
	Timed     []tally.Weighted
	Births    []Births
	Survivors []*Survivors
	// Notifier is where the program asked for signals, if it did so in the trace.
	Notifier stack.Stack
	Wakeups  []*Wakeups
	// AheadOfWakeups is what ran while those waited: by CPU samples, or else by preemptions.
	AheadOfWakeups []tally.Weighted
	// PoolSizes has the number of places that each pool seems to have, by its setting, if its queues showed that.
	PoolSizes map[string]int
}

// Watcher feeds the sums that follow every goroutine. They share one loop and
// one record for each goroutine: as consumers of their own, each paid for the same
// mispredicted branches and cache misses, and together they took twice as long.
type Watcher struct {
	window trace.Window
	live   []goroutine // by slot

	load     *load
	handoffs *handoffs
	calls    *networkCalls
	syscalls *syscalls
	lives    *lives
	wakeups  *wakeups
	timers   *timers
	pools    *pools
	// poolSizes is set when the trace ends.
	poolSizes map[string]int
}

// goroutine is what is known of a live goroutine.
type goroutine struct {
	born, since trace.Time    // since is when it entered its state
	ran         time.Duration // executing, or in a system call with a processor
	idle        time.Duration // in the window, on channels and conditions, but not for an answer over the network
	// heard is when the network ended its last wait, or 0 if something else did.
	heard trace.Time
	// stack is where it last blocked, wrote where it last wrote to the network, and sent that or where it woke another.
	stack, wrote, sent trace.StackID
	// call is the function in which it last waited for an answer, unless it has since waited for a request or a timer.
	call   int32
	state  trace.State
	waited bool
	// acted says that it has made a system call, or woken or started another, since a timer last woke it.
	acted bool
	// answers counts those that it has had over the network since then, up to a few.
	answers uint8
	// test is the one that it runs, or that started it.
	test trace.NameID
	openWakeup
	openCall
	poolUser
	created, ownCreation trace.StackID
}

// NewWatcher returns a consumer that has seen no event.
func NewWatcher(window trace.Window, modules stack.Modules) *Watcher {
	return &Watcher{
		window: window, live: make([]goroutine, 1),
		load: newLoad(window), handoffs: newHandoffs(window), calls: newNetworkCalls(window, modules),
		syscalls: &syscalls{window: window}, lives: newLives(window, modules), wakeups: newWakeups(window),
		timers: &timers{window: window}, pools: newPools(),
	}
}

// Consume implements [trace.Consumer].
func (w *Watcher) Consume(c *trace.Chunk) {
	trace.Warm(w.live, c)
	events := c.Events()
	w.load.count(events)
	mayEnd := len(events) > 0 && events[len(events)-1].Time > w.window.To || c.Has(trace.GoCut)
	for i := range events {
		e := &events[i]
		if mayEnd && (e.Time > w.window.To || e.Kind == trace.GoCut) {
			w.lives.cut(w.live, &c.Symbols)
		}
		if !trace.Transitions.Has(e.Kind) {
			if noted.Has(e.Kind) {
				w.note(i, e, &c.Symbols)
			}
			continue
		}
		g := &w.live[e.G]
		g.ran += time.Duration(countsOf[e.From].working()) * (e.Time - e.Since())
		g.state, g.since = e.To, e.Time
		switch e.Kind {
		case trace.GoStart:
			if g.queued {
				w.wakeups.start(g, e)
			}
		case trace.GoUnblock:
			waker := &w.live[e.By()]
			answered := w.calls.wake(g, waker, e, &c.Symbols)
			w.handoffs.wake(g, waker, e, answered)
			w.wakeups.wake(g, waker, e, &c.Symbols)
			if g.awaitsPool {
				w.pools.wake(g, waker, e, &c.Symbols)
			}
			waker.acted = true
			if e.By() == slab.None && timerWaits.Has(e.From) {
				w.timers.wake(g, e)
			}
		case trace.GoBlock:
			g.stack = e.Stack
			if QueueWaits.Has(e.To) {
				w.pools.block(g, e, &c.Symbols)
			}
			w.wakeups.rest(g)
			w.sawActivity(i, e)
		case trace.GoStop:
			w.sawActivity(i, e)
		case trace.SyscallBegin:
			g.openCall, g.acted = openCall{e.Time, e.Stack}, true
			w.calls.enterSyscall(g, e, &c.Symbols)
			w.sawActivity(i, e)
		case trace.SyscallEnd:
			w.syscalls.end(&g.openCall, e.Time)
		case trace.GoExit:
			w.wakeups.rest(g)
			w.pools.exit(g, w.live)
			w.lives.end(g, e.Time)
		}
	}
}

var noted = trace.Kinds(trace.GoCreate, trace.GoFound, trace.GoStack, trace.CPUSample, trace.TaskBegin, trace.TraceEnd)

func (w *Watcher) note(i int, e *trace.Event, symbols *trace.Symbols) {
	switch e.Kind {
	case trace.GoCreate:
		ownCreation := w.lives.ownCreationOf(e, &w.live[e.By()], symbols)
		w.live[e.By()].acted = true
		g := slab.Grow(&w.live, e.G)
		*g = goroutine{born: e.Time, since: e.Time, state: e.To, created: e.Stack, ownCreation: ownCreation}
		g.test = w.live[e.By()].test
		w.pools.create(g, &w.live[e.By()], e, symbols)
	case trace.GoFound:
		*slab.Grow(&w.live, e.G) = goroutine{stack: e.Stack, state: e.To, waited: true}
	case trace.GoStack:
		if g := &w.live[e.G]; g.stack == trace.NoStack {
			g.stack = e.Stack
		}
	case trace.CPUSample:
		w.sawActivity(i, e)
	case trace.TaskBegin:
		if e.Task().TestPhase() != trace.NoTest {
			w.live[e.G].test = e.Name
		}
	case trace.TraceEnd:
		w.lives.cut(w.live, symbols)
		w.poolSizes = w.pools.result()
	}
}

// sawActivity takes the chunk's event with the given index, which shows where a goroutine ran.
func (w *Watcher) sawActivity(i int, e *trace.Event) {
	if !w.window.Holds(e.Time, e.Time) {
		return
	}
	if w.load.wasAlone[i] {
		w.load.alone.Add(e)
	}
	if w.wakeups.queued > 0 {
		w.wakeups.ahead.Add(e)
	}
}

// Result takes the window that the trace covered.
func (w *Watcher) Result(window trace.Window, symbols trace.Symbols) Result {
	return Result{
		Load: w.load.result(window, symbols), Handoffs: w.handoffs.result(w.timers, symbols),
		Calls: w.calls.result(&symbols), Syscalls: w.syscalls.result(symbols), Timed: w.timers.ever.Result(symbols),
		Births: w.lives.result(symbols), Survivors: w.lives.survivors, Notifier: w.lives.notifier,
		PoolSizes: w.poolSizes, Wakeups: w.wakeups.result(), AheadOfWakeups: w.wakeups.ahead.Result(symbols),
	}
}

// Adopt takes what holds for any window from a watcher that has seen all of the trace.
func (w *Watcher) Adopt(whole *Watcher) {
	w.calls.stacks, w.timers.ever, w.poolSizes = whole.calls.stacks, whole.timers.ever, whole.poolSizes
}

// IsCall reports whether a goroutine has waited at a stack for an answer over the network.
func (w *Watcher) IsCall(id trace.StackID) bool { return w.calls.stacks[id] }

// Answers returns how long the waits for an answer at a stack took, or nil if there were none.
func (w *Watcher) Answers(id trace.StackID) *histogram.Histogram {
	if int(id) >= len(w.calls.lengths) || w.calls.lengths[id].Count() == 0 {
		return nil
	}
	return &w.calls.lengths[id]
}

// Timer returns the rhythm of the waits at a stack that a timer ended, or nil if there were none.
func (w *Watcher) Timer(id trace.StackID) *Timer { return w.timers.at(id) }
