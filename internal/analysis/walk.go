package analysis

import (
	"math"
	"time"

	"github.com/goscope/goscope/internal/analysis/journal"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// walker follows critical paths through a history.
type walker struct {
	history *history
	watched *watcher
	symbols *trace.Symbols
	period  time.Duration // of the CPU samples

	inModule, isOwn, isPrograms, locks stackFacts[bool]
	polling                            stackFacts[string]
	entries                            int // read so far
}

// newWalker takes the consumers of a trace that has ended, and the rate of its CPU samples or 0.
func newWalker(h *history, watched *watcher, symbols *trace.Symbols, modules stack.Modules, cpuHz int) *walker {
	return &walker{
		history: h, watched: watched, symbols: symbols, period: samplePeriod(cpuHz),
		inModule:   stackFacts[bool]{find: stack.Stack.InModule},
		isOwn:      stackFacts[bool]{find: modules.HasOwn},
		isPrograms: stackFacts[bool]{find: stack.Stack.IsPrograms},
		locks:      stackFacts[bool]{find: stack.Stack.WaitsForLock},
		polling:    stackFacts[string]{find: pollingFunction},
	}
}

// Err says why the history is lost. From then on the walker finds nothing.
func (w *walker) Err() error { return w.history.journal.Err() }

// wakerMatters holds the waits that another goroutine's progress ends. Timers and
// the network are polled by whoever happens to run, and the GC's waits are best left as such.
const wakerMatters trace.StateSet = 1<<trace.BlockedUnknown | 1<<trace.BlockedSelect | 1<<trace.BlockedCond | 1<<trace.BlockedSync |
	1<<trace.BlockedChanSend | 1<<trace.BlockedChanReceive | 1<<trace.BlockedSynctest | 1<<trace.BlockedCoroutine

// walk is one path on its way backwards.
type walk struct {
	*walker
	window Window
	visit  func(*walk, leg, Window)
	owner  uint64     // the goroutine that the path is on, if the journal tells
	now    trace.Time // all after this is accounted for

	// left are the latest waits at which the path went over to a waker, and has not come back.
	left []departure
	// waiter is the last such wait in the user's own code, and lockSince the earliest for a lock.
	waiter      trace.StackID
	waiterSince trace.Time
	lockSince   trace.Time
	// endedBy is the waker's stack while the rest of a departure's wait is booked.
	endedBy trace.StackID
}

type departure struct {
	stopped  trace.Time
	previous journal.Ref
	stack    trace.StackID
	endedBy  trace.StackID
	state    trace.State
	owner    uint64
	// habitSince is when the goroutine is first known to have waited at this stack, once that has been looked up.
	habitSince trace.Time
	lookedUp   bool
}

// follow visits the steps of the path that leads to a moment, last first. They
// are cut to the window, and leave no gap in it.
func (w *walker) follow(end moment, window Window, visit func(*walk, leg, Window)) {
	k := &walk{walker: w, window: window, visit: visit, now: window.To, lockSince: window.To}
	at, endStack, preempted := end.head, end.stack, false
	var e journal.Entry
	if end.time < window.To {
		k.book(leg{how: idle}, end.time)
	}
	for k.now > k.window.From {
		if at == journal.None {
			k.book(leg{state: trace.NotExist, stack: endStack}, 0)
			return
		}
		stayed := at == e.Previous
		w.history.journal.Read(at, &e)
		w.entries++
		if e.Owner != 0 || !stayed { // what came before the trace has no owner
			k.owner = e.Owner
		}
		if e.Kind == journal.Sample {
			k.sample(&e)
			at = e.Previous
			continue
		}
		// A preemption strikes at an arbitrary instant, so it shows what the goroutine was busy with.
		if preempted || e.Stack == trace.NoStack {
			k.book(leg{state: trace.Running, stack: endStack}, e.Resumed)
		} else {
			k.book(leg{state: trace.Running, stack: e.Stack, endStack: endStack}, e.Resumed)
		}
		queuedAt := e.Stack
		if e.Kind == journal.Birth && e.WakerStack != trace.NoStack {
			queuedAt = e.WakerStack // the entry is often just a wrapper
		}
		if e.Paused > 0 {
			k.book(leg{state: trace.Runnable, stack: queuedAt, how: inPause}, e.Resumed-e.Paused)
		}
		k.book(leg{state: trace.Runnable, stack: queuedAt}, e.Woken)
		at, endStack = k.cross(&e, endStack)
		preempted = e.State == trace.Runnable && e.Kind == journal.Wait
	}
}

// book accounts for the time from a moment up to now, if there is any.
func (k *walk) book(l leg, from trace.Time) {
	from = max(from, k.window.From)
	if from < k.now {
		k.emit(l, Window{from, k.now})
		k.now = from
	}
}

// stop ends the walk, and leaves the rest of its window unaccounted for.
func (k *walk) stop() { k.window.From = math.MaxInt64 }

func (k *walk) sample(e *journal.Entry) {
	if k.window.From <= e.Resumed && e.Resumed <= k.now {
		k.emit(leg{state: trace.Running, stack: e.Stack, how: sampled}, Window{e.Resumed, e.Resumed})
	}
}

func (k *walk) emit(l leg, w Window) {
	if middle := w.From + w.Length()/2; middle > k.lockSince {
		l.how |= behindLock
	}
	if w.To > k.waiterSince && k.waiter != l.stack {
		l.waiter = k.waiter
	}
	k.visit(k, l, w)
}

// Goroutines yields the one that the path is on, and then those that wait for it, nearest first.
// The history must have Owners.
func (k *walk) Goroutines(yield func(id uint64) bool) {
	for i, more := len(k.left), yield(k.owner); more && i > 0; i-- {
		more = yield(k.left[i-1].owner)
	}
}
