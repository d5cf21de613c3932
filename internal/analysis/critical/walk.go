package critical

import (
	"math"
	"time"

	"github.com/goscope/goscope/internal/analysis/history"
	"github.com/goscope/goscope/internal/analysis/history/journal"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/analysis/watch"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Walker follows critical paths through a history.
type Walker struct {
	history *history.History
	watched *watch.Watcher
	symbols *trace.Symbols
	modules stack.Modules
	period  time.Duration // of the CPU samples

	inModule, isOwn, isPrograms, locks trace.PerStack[bool]
	shared                             trace.PerStack[sharing]
	opens                              trace.PerStack[bool]
	polling                            trace.PerStack[string]
	entries                            int // read so far
}

// NewWalker takes the consumers of a trace that has ended, and the rate of its CPU samples or 0.
func NewWalker(h *history.History, watched *watch.Watcher, symbols *trace.Symbols, modules stack.Modules,
	cpuHz int) *Walker {
	return &Walker{
		history: h, watched: watched, symbols: symbols, modules: modules, period: tally.SamplePeriod(cpuHz),
		inModule:   trace.PerStack[bool]{Find: stack.Stack.InModule},
		isOwn:      trace.PerStack[bool]{Find: modules.HasOwn},
		isPrograms: trace.PerStack[bool]{Find: stack.Stack.IsPrograms},
		locks:      trace.PerStack[bool]{Find: stack.Stack.WaitsForLock},
		shared:     trace.PerStack[sharing]{Find: sharingOf},
		opens:      trace.PerStack[bool]{Find: stack.Stack.OpensConnection},
		polling:    trace.PerStack[string]{Find: pollingFunction},
	}
}

// Err says why the history is lost. From then on the walker finds nothing.
func (w *Walker) Err() error { return w.history.Journal.Err() }

// wakerMatters holds the waits that another goroutine's progress ends. Timers and
// the network are polled by whoever happens to run, and the GC's waits are best left as such.
const wakerMatters trace.StateSet = 1<<trace.BlockedUnknown | 1<<trace.BlockedSelect | 1<<trace.BlockedCond |
	1<<trace.BlockedSync | 1<<trace.BlockedChanSend | 1<<trace.BlockedChanReceive |
	1<<trace.BlockedSynctest | 1<<trace.BlockedCoroutine

// Walk is one path on its way backwards.
type Walk struct {
	*Walker
	window    trace.Window
	visit     func(*Walk, Cause, trace.Window)
	Goroutine uint64     // the goroutine that the path is on, if the journal tells
	now       trace.Time // all after this is accounted for

	// left are the latest waits at which the path went over to a waker, and has not come back.
	left []departure
	// waiter is the last such wait in the user's own code, and lockSince the earliest for a lock.
	waiter      trace.StackID
	waiterSince trace.Time
	lockSince   trace.Time
	// comesBack says that the path is of one piece of work. turn is then the wait for its turn that the path is in.
	comesBack bool
	turn      turn
	// EndedBy is the waker's stack while the rest of a departure's wait is booked.
	EndedBy trace.StackID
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

// Follow visits the steps of the path that leads to a moment, last first. They
// are cut to the window, and leave no gap in it.
// The path is that of one piece of work, so it follows the holder of a lock or a pool only while that is waited for.
func (w *Walker) Follow(end history.Moment, window trace.Window, visit func(*Walk, Cause, trace.Window)) {
	w.follow(end, window, true, visit)
}

func (w *Walker) follow(end history.Moment, window trace.Window, comesBack bool,
	visit func(*Walk, Cause, trace.Window)) {
	k := &Walk{Walker: w, window: window, visit: visit, now: window.To, lockSince: window.To, comesBack: comesBack}
	at, endStack, preempted := end.Head, end.Stack, false
	var e journal.Entry
	if end.Time < window.To {
		k.book(Cause{how: idle}, end.Time)
	}
	for k.now > k.window.From {
		if k.turn.sharing != notShared && (k.now <= k.turn.stopped || at == journal.None) {
			at, endStack = k.comeBack()
			preempted = false
			continue
		}
		if at == journal.None {
			k.book(Cause{State: trace.NotExist, Stack: endStack}, 0)
			return
		}
		stayed := at == e.Previous
		w.history.Journal.Read(at, &e)
		w.entries++
		if e.Owner != 0 || !stayed { // what came before the trace has no owner
			k.Goroutine = e.Owner
		}
		if e.Kind == journal.Sample {
			k.sample(&e)
			at = e.Previous
			continue
		}
		// A preemption strikes at an arbitrary instant, so it shows what the goroutine was busy with.
		if preempted || e.Stack == trace.NoStack {
			k.book(Cause{State: trace.Running, Stack: endStack}, e.Resumed)
		} else {
			k.book(Cause{State: trace.Running, Stack: e.Stack, otherStacks: otherStacks{endStack: endStack}}, e.Resumed)
		}
		queuedAt := e.Stack
		if e.Kind == journal.Birth && e.WakerStack != trace.NoStack {
			queuedAt = e.WakerStack // the entry is often just a wrapper
		}
		if e.Paused > 0 {
			k.book(Cause{State: trace.Runnable, Stack: queuedAt, how: inPause}, e.Resumed-e.Paused)
		}
		k.book(Cause{State: trace.Runnable, Stack: queuedAt}, e.Woken)
		at, endStack = k.cross(&e, endStack)
		preempted = e.State == trace.Runnable && e.Kind == journal.Wait
	}
}

// book accounts for the time from a moment up to now, if there is any.
func (k *Walk) book(cause Cause, from trace.Time) {
	from = max(from, k.window.From, k.turn.stopped)
	if from < k.now {
		k.emit(cause, trace.Window{From: from, To: k.now})
		k.now = from
	}
}

// Stop ends the walk, and leaves the rest of its window unaccounted for.
func (k *Walk) Stop() { k.window.From = math.MaxInt64 }

func (k *Walk) sample(e *journal.Entry) {
	if max(k.window.From, k.turn.stopped) <= e.Resumed && e.Resumed <= k.now {
		k.emit(Cause{State: trace.Running, Stack: e.Stack, how: sampled}, trace.Window{From: e.Resumed, To: e.Resumed})
	}
}

func (k *Walk) emit(cause Cause, w trace.Window) {
	if middle := w.From + w.Length()/2; middle > k.lockSince {
		cause.how |= behindLock
	}
	if k.turn.sharing == sharesPool {
		cause.how |= behindPool
	}
	if w.To > k.waiterSince && k.waiter != cause.Stack {
		cause.waiter = k.waiter
	}
	k.visit(k, cause, w)
}

// Goroutines yields the one that the path is on, and then those that wait for it, nearest first.
// The history must have Owners.
func (k *Walk) Goroutines(yield func(id uint64) bool) {
	for i, more := len(k.left), yield(k.Goroutine); more && i > 0; i-- {
		more = yield(k.left[i-1].owner)
	}
}
