package analysis

import (
	"cmp"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/journal"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// history writes the journal from which critical paths are read, and feeds the analyses that point into it.
type history struct {
	window  Window
	journal *journal.Journal
	origin  journal.Ref // stands for all that came before the window
	live    []chain     // by slot
	// heads has, for each annotation in the chunk, its goroutine's latest entry.
	heads       []journal.Ref
	annotations *annotations
	locks       *locks

	paused     time.Duration // so far, without the pause under way
	pauseStart trace.Time
	pausing    bool
	parties    stackFacts[party]
	// main and last, the last of the program's goroutines to stop in the window, are where its path may begin.
	main, last   ending
	beforeLast   ending // another goroutine's, for when last turns out to serve a profiler
	mainWaitsOut bool   // main never wakes again
	keepsCuts    bool   // every goroutine that outlives the trace gets its last entry
}

// party is whom a stack works for.
type party uint8

const (
	forNeither party = iota
	forProgram
	forProfiler
)

func partyOf(s stack.Stack) party {
	switch {
	case s.IsProfilers():
		return forProfiler
	case s.IsPrograms() && !s.Has(stack.ConnectionWatcher):
		return forProgram
	}
	return forNeither
}

// ending is a goroutine, with the first moment from the window's end on at which its history is known.
type ending struct {
	g slab.Slot
	moment
}

// chain is a goroutine's latest entry, and the one that it has begun.
type chain struct {
	head    journal.Ref
	open    journal.Entry
	running bool
	// profilers says that it has served a profiler, so the program's path cannot begin with it.
	profilers bool
}

// moment is a point in a goroutine's history: it has been running since its entry head.
type moment struct {
	head  journal.Ref
	time  trace.Time
	stack trace.StackID
}

func newHistory(window Window, memory int, a *annotations) *history {
	j := journal.New(memory)
	a.history = &history{
		annotations: a, locks: newLocks(window),
		window: window, journal: j, origin: j.Append(&journal.Entry{Kind: journal.Birth}),
		live: make([]chain, 1), parties: stackFacts[party]{find: partyOf},
	}
	return a.history
}

func (h *history) Consume(c *trace.Chunk) {
	warm(h.live, c)
	events := c.Events()
	h.heads = slices.Grow(h.heads[:0], len(events))[:len(events)]
	for i := range events {
		switch e := &events[i]; {
		case trace.Transitions.Has(e.Kind):
			h.transition(e, &c.Symbols)
		case e.Kind <= trace.PauseEnd:
			h.note(e, &c.Symbols)
		default:
			h.heads[i] = h.live[e.G].head
		}
	}
	h.annotations.Consume(c)
}

func (h *history) pausedUntil(now trace.Time) time.Duration {
	if h.pausing {
		return h.paused + now - h.pauseStart
	}
	return h.paused
}

func (h *history) transition(e *trace.Event, symbols *trace.Symbols) {
	g := &h.live[e.G]
	open := &g.open
	g.running = e.To == trace.Running
	if e.G == h.beforeLast.g && e.To == trace.NotExist {
		h.beforeLast.g = slab.None
	}
	switch e.From {
	case trace.Running:
		h.stopped(e, g, symbols)
		g.begin(e.To, e.Time, e.Stack)
		if e.To == trace.BlockedSync {
			h.locks.block(e, symbols)
		}
	case trace.Runnable:
		open.Paused = h.pausedUntil(e.Time) - open.Paused
		h.resume(e, g)
	default:
		open.Woken = e.Time
		if e.Kind == trace.GoUnblock || e.Kind == trace.GoResume {
			open.Waker, open.WakerStack = h.headOf(e.By(), e.Time), e.Stack
			if e.From == trace.BlockedSync {
				h.locks.wake(e, open.Waker, symbols)
			}
		}
		if e.To != trace.Runnable {
			h.resume(e, g)
		}
	}
	if e.To == trace.Runnable {
		open.Paused = h.pausedUntil(e.Time)
	}
}

func (g *chain) begin(state trace.State, now trace.Time, stack trace.StackID) {
	open := &g.open
	open.Kind, open.State, open.Stack, open.Stopped, open.Woken = journal.Wait, state, stack, now, now
	open.Waker, open.WakerStack, open.Paused = journal.None, trace.NoStack, 0
}

// headOf returns the entry that leads up to now, for a goroutine that may be in the middle of work for the GC.
func (h *history) headOf(s slab.Slot, now trace.Time) journal.Ref {
	g := &h.live[s]
	if !g.running && g.open.State.Executing() {
		g.open.Woken = now
		h.write(g, &g.open, now)
		g.begin(g.open.State, now, g.open.Stack)
	}
	return g.head
}

// stopped notes the places from which the program's path may begin.
func (h *history) stopped(e *trace.Event, g *chain, symbols *trace.Symbols) {
	here := ending{e.G, moment{g.head, e.Time, e.Stack}}
	if e.Kind == trace.GoExit {
		here.g = slab.None
	}
	if e.G == h.main.g && (e.Time >= h.window.To || e.To == trace.NotExist) && h.main.head == journal.None {
		h.main, h.mainWaitsOut = here, e.Kind == trace.GoExit && e.Time < h.window.To
	}
	if h.sight(e.G, cmp.Or(e.Stack, g.open.Stack), symbols) && e.Since() < h.window.To {
		if h.last.g != e.G {
			h.beforeLast = h.last
		}
		h.last = here
	}
}

// sight reports whether a goroutine works for the program at a stack.
func (h *history) sight(s slab.Slot, at trace.StackID, symbols *trace.Symbols) bool {
	g, party := &h.live[s], h.parties.of(at, symbols)
	if party == forProfiler && !g.profilers {
		g.profilers = true
		if h.last.g == s {
			h.last = h.beforeLast
		}
	}
	return party == forProgram && !g.profilers
}

// resume writes the open entry, and begins another unless the goroutine is back in its own code.
func (h *history) resume(e *trace.Event, g *chain) {
	open, cut := &g.open, e.Kind == trace.GoCut || e.Kind == trace.GoExit
	if cut && e.G != h.main.g && e.G != h.last.g && !h.keepsCuts {
		return
	}
	if cut && e.From.Blocked() {
		open.Kind = journal.Unfinished
	}
	h.write(g, open, e.Time)
	if cut && e.G == h.main.g && h.main.head == journal.None {
		h.main.moment, h.mainWaitsOut = moment{g.head, e.Time, open.Stack}, e.From.Blocked()
	}
	if e.G == h.last.g && (cut || e.Time >= h.window.To) && h.last.time < h.window.To {
		h.last.moment = moment{g.head, e.Time, open.Stack}
	}
	if cut && e.G == h.main.g {
		h.main.g = slab.None
	}
	if cut && e.G == h.last.g {
		h.last.g = slab.None
	}
	if e.To != trace.Running {
		g.begin(e.To, e.Time, cmp.Or(e.Stack, open.Stack))
	}
}

func (h *history) write(g *chain, entry *journal.Entry, now trace.Time) {
	if now < h.window.From || now > h.window.To && h.main.head != journal.None && !h.mainWaitsOut {
		return // no path leads here
	}
	entry.Previous, entry.Resumed, entry.Owner = g.head, now, g.open.Owner
	g.head = h.journal.Append(entry)
}

func (h *history) note(e *trace.Event, symbols *trace.Symbols) {
	switch e.Kind {
	case trace.GoFound:
		g := slab.Grow(&h.live, e.G)
		g.head, g.running, g.profilers = h.origin, e.To == trace.Running, false
		h.sight(e.G, e.Stack, symbols)
		h.name(g, e)
		g.begin(e.To, 0, e.Stack)
		if e.GoID() == mainGoroutine {
			h.main.g = e.G
		}
	case trace.GoCreate:
		g := slab.Grow(&h.live, e.G)
		g.head, g.running, g.profilers = h.origin, false, false
		h.name(g, e)
		g.begin(e.To, e.Time, e.Entry())
		g.open.Kind, g.open.Waker, g.open.WakerStack = journal.Birth, h.headOf(e.By(), e.Time), e.Stack
		if e.To == trace.Runnable {
			g.open.Paused = h.pausedUntil(e.Time)
		} else {
			h.resume(e, g)
		}
	case trace.GoStack:
		h.sight(e.G, e.Stack, symbols)
		if open := &h.live[e.G].open; open.Stack == trace.NoStack {
			open.Stack = e.Stack
		}
	case trace.CPUSample:
		if g := &h.live[e.G]; g.running {
			h.write(g, &journal.Entry{Kind: journal.Sample, Stopped: e.Time, Woken: e.Time, Stack: e.Stack}, e.Time)
		}
	case trace.PauseBegin, trace.PauseEnd:
		h.paused = h.pausedUntil(e.Time)
		h.pauseStart, h.pausing = e.Time, e.Kind == trace.PauseBegin
	}
}

// name spends journal space on a goroutine's id only if a trail is wanted.
func (h *history) name(g *chain, e *trace.Event) {
	if !h.annotations.opts.Trail {
		return
	}
	// One that is found running may wake another before it has any entry to carry its id.
	g.open.Owner = e.GoID()
	if g.running {
		h.write(g, &journal.Entry{Stopped: e.Time, Woken: e.Time, Stack: e.Stack, State: trace.Running}, e.Time)
	}
}

// programEnd returns where the program's path begins, and what that is. A main
// that waits to the end, as a server's does, gives way to the goroutine that ran last.
func (h *history) programEnd(symbols trace.Symbols) (moment, string) {
	exiting := symbols.Stack(h.main.stack).IsRecorders()
	if h.main.head != journal.None && (!h.mainWaitsOut || exiting || h.last.head == journal.None) {
		return h.main.moment, OfMain
	}
	return h.last.moment, OfLastGoroutine
}
