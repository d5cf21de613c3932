package analysis

import (
	"time"

	"github.com/goscope/goscope/internal/journal"
	"github.com/goscope/goscope/internal/slab"
	"github.com/goscope/goscope/internal/trace"
)

// history writes the journal from which critical paths are read.
type history struct {
	window  Window
	journal *journal.Journal
	origin  journal.Ref // stands for all that came before the window
	live    []chain     // by slot
	// heads has, for each event of the chunk, the latest entry of the goroutine whose stack it carries.
	heads []journal.Ref
	// followers are consumers that need heads.
	followers []trace.Consumer

	paused       time.Duration // so far, without the pause under way
	pauseStart   trace.Time
	pausing      bool
	isPrograms   stackFacts[bool]
	main         slab.Slot
	mainEnd      moment // the first at or after the window's end at which main's history is known
	lastStop     moment // of any of the program's goroutines, in the window
	mainWaitsOut bool   // main never wakes again
}

// chain is a goroutine's latest entry, and the one that it has begun.
type chain struct {
	head    journal.Ref
	open    journal.Entry
	running bool
}

// moment is a point in a goroutine's history: it has been running since its entry head.
type moment struct {
	head  journal.Ref
	time  trace.Time
	stack trace.StackID
}

func newHistory(window Window, memory int) *history {
	j := journal.New(memory)
	return &history{
		window: window, journal: j, origin: j.Append(&journal.Entry{Kind: journal.Birth}),
		live: make([]chain, 1), isPrograms: stackFacts[bool]{find: Stack.IsPrograms},
	}
}

func (h *history) Consume(c *trace.Chunk) {
	events := c.Events()
	h.heads = append(h.heads[:0], make([]journal.Ref, len(events))...)
	for i := range events {
		e := &events[i]
		h.heads[i] = h.live[min(int(e.StackOwner()), len(h.live)-1)].head
		if trace.Transitions.Has(e.Kind) {
			h.transition(e, &c.Symbols)
		} else if e.Kind <= trace.PauseEnd {
			h.note(e)
		}
	}
	for _, follower := range h.followers {
		follower.Consume(c)
	}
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
	switch {
	case e.From == trace.Running:
		h.stopped(e, g, symbols)
		g.begin(e.To, e.Time, e.Stack)
	case e.From == trace.Runnable:
		open.Paused = h.pausedUntil(e.Time) - open.Paused
		h.resume(e, g)
	default:
		if open.Woken = e.Time; e.Kind == trace.GoUnblock || e.Kind == trace.GoResume {
			open.Waker, open.WakerStack = h.live[e.By()].head, e.Stack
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

// stopped notes the places from which the program's path may begin.
func (h *history) stopped(e *trace.Event, g *chain, symbols *trace.Symbols) {
	here := moment{g.head, e.Time, e.Stack}
	if e.G == h.main && (e.Time >= h.window.To || e.To == trace.NotExist) && h.mainEnd.head == journal.None {
		h.mainEnd = here
	}
	if e.Since() < h.window.To && (h.isPrograms.of(e.Stack, symbols) || e.Stack == trace.NoStack && h.isPrograms.of(g.open.Stack, symbols)) {
		h.lastStop = here
	}
	if e.G == h.main && e.Kind == trace.GoExit {
		h.main, h.mainWaitsOut = slab.None, e.Time < h.window.To
	}
}

// resume writes the open entry, and begins another unless the goroutine is back in its own code.
func (h *history) resume(e *trace.Event, g *chain) {
	open := &g.open
	if e.Kind == trace.GoCut {
		if e.G != h.main || h.mainEnd.head != journal.None {
			return
		}
		if e.From.Blocked() {
			open.Kind, h.mainWaitsOut = journal.Unfinished, true
		}
		h.write(g, open, e.Time)
		h.mainEnd = moment{g.head, e.Time, open.Stack}
		return
	}
	h.write(g, open, e.Time)
	if e.To != trace.Running {
		stack := e.Stack
		if stack == trace.NoStack {
			stack = open.Stack
		}
		g.begin(e.To, e.Time, stack)
	}
}

func (h *history) write(g *chain, entry *journal.Entry, now trace.Time) {
	if now < h.window.From || now > h.window.To && h.mainEnd.head != journal.None && !h.mainWaitsOut {
		return // no path leads here
	}
	entry.Previous, entry.Resumed = g.head, now
	g.head = h.journal.Append(entry)
}

func (h *history) note(e *trace.Event) {
	const mainGoroutine = 1
	switch e.Kind {
	case trace.GoFound:
		g := slab.Grow(&h.live, e.G)
		g.head, g.running = h.origin, e.To == trace.Running
		if g.begin(e.To, 0, e.Stack); e.GoID() == mainGoroutine {
			h.main = e.G
		}
	case trace.GoCreate:
		g := slab.Grow(&h.live, e.G)
		g.head, g.running = h.origin, false
		g.begin(e.To, e.Time, e.Entry())
		g.open.Kind, g.open.Waker, g.open.WakerStack = journal.Birth, h.live[e.By()].head, e.Stack
		if e.To == trace.Runnable {
			g.open.Paused = h.pausedUntil(e.Time)
		} else {
			h.resume(e, g)
		}
	case trace.GoStack:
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

// programEnd returns where the program's path begins, and what that is. A main
// that waits to the end, as a server's does, gives way to the goroutine that ran last.
func (h *history) programEnd(symbols trace.Symbols) (moment, string) {
	exiting := Stack(symbols.Stack(h.mainEnd.stack)).IsRecorders()
	if h.mainEnd.head != journal.None && (!h.mainWaitsOut || exiting || h.lastStop.head == journal.None) {
		return h.mainEnd, OfMain
	}
	return h.lastStop, OfLastGoroutine
}
