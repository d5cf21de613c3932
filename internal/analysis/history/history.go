// Package history records the wake-up graph: each wait of each goroutine, and who ended it.
package history

import (
	"cmp"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/history/journal"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// Options choose what a history holds.
type Options struct {
	Window trace.Window
	// Memory is how many bytes of the journal stay in memory, or 0 for the default.
	Memory int
	// Owners gives each entry its goroutine's id, which takes space.
	Owners bool
	// Cuts gives every goroutine that outlives the trace its last entry.
	Cuts bool
}

// History writes the journal from which critical paths are read.
type History struct {
	opts    Options
	Journal *journal.Journal
	origin  journal.Ref // stands for all that came before the window
	live    []chain     // by slot
	notes   trace.PerChunk[notes]
	latest  *notes

	paused     time.Duration // so far, without the pause under way
	pauseStart trace.Time
	pausing    bool
	parties    trace.PerStack[party]
	// main and last, the last of the program's goroutines to stop in the window, are where its path may begin.
	main, last   ending
	beforeLast   ending // another goroutine's, for when last turns out to serve a profiler
	mainWaitsOut bool   // main never wakes again
}

// notes are what the consumers that follow in step may ask of a chunk.
type notes struct {
	heads []journal.Ref // by the index of an event
	syncs []int
}

// chain is a goroutine's latest entry, and the one that it has begun.
type chain struct {
	head    journal.Ref
	open    journal.Entry
	running bool
	// profilers says that it has served a profiler, so the program's path cannot begin with it.
	profilers bool
}

// Moment is a point in a goroutine's history: it has been running since its entry head.
type Moment struct {
	Head  journal.Ref
	Time  trace.Time
	Stack trace.StackID
}

// New returns a consumer whose Journal must be closed.
func New(opts Options) *History {
	j := journal.New(cmp.Or(opts.Memory, journal.DefaultMemory))
	return &History{
		opts: opts, Journal: j, origin: j.Append(&journal.Entry{Kind: journal.Birth}),
		live: make([]chain, 1), parties: trace.PerStack[party]{Find: partyOf},
	}
}

// At returns where the goroutine was that made an event of a chunk: an annotation, or a wake-up in Syncs.
func (h *History) At(c *trace.Chunk, i int) Moment {
	e := &c.Events()[i]
	return Moment{h.notes.Of(c).heads[i], e.Time, e.Stack}
}

// Syncs returns the indexes of a chunk's events that begin or end a wait in package sync.
func (h *History) Syncs(c *trace.Chunk) []int { return h.notes.Of(c).syncs }

// Cut takes a GoCut, and returns that goroutine's id and last moment. It needs Owners and Cuts.
func (h *History) Cut(e *trace.Event) (uint64, Moment) {
	g := &h.live[e.G] // no other goroutine gets its slot
	return g.open.Owner, Moment{g.head, e.Time, g.open.Stack}
}

// Consume implements [trace.Consumer].
func (h *History) Consume(c *trace.Chunk) {
	trace.Warm(h.live, c)
	events := c.Events()
	h.latest = h.notes.Of(c)
	*h.latest = notes{slices.Grow(h.latest.heads[:0], len(events))[:len(events)], h.latest.syncs[:0]}
	for i := range events {
		switch e := &events[i]; {
		case trace.Transitions.Has(e.Kind):
			h.transition(i, e, &c.Symbols)
		case e.Kind <= trace.PauseEnd:
			h.note(e, &c.Symbols)
		default:
			h.latest.heads[i] = h.live[e.G].head
		}
	}
}

func (h *History) pausedUntil(now trace.Time) time.Duration {
	if h.pausing {
		return h.paused + now - h.pauseStart
	}
	return h.paused
}

func (h *History) transition(i int, e *trace.Event, symbols *trace.Symbols) {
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
			h.latest.syncs = append(h.latest.syncs, i)
		}
	case trace.Runnable:
		open.Paused = h.pausedUntil(e.Time) - open.Paused
		h.resume(e, g)
	default:
		open.Woken = e.Time
		if e.Kind == trace.GoUnblock || e.Kind == trace.GoResume {
			open.Waker, open.WakerStack = h.headOf(e.By(), e.Time), e.Stack
			if e.From == trace.BlockedSync {
				h.latest.heads[i] = open.Waker
				h.latest.syncs = append(h.latest.syncs, i)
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
	open.Kind, open.State, open.Stack = journal.Wait, state, stack
	open.Stopped, open.Woken = now, now
	open.Waker, open.WakerStack, open.Paused = journal.None, trace.NoStack, 0
}

// headOf returns the entry that leads up to now, for a goroutine that may be in the middle of work for the GC.
func (h *History) headOf(s slab.Slot, now trace.Time) journal.Ref {
	g := &h.live[s]
	if !g.running && g.open.State.Executing() {
		g.open.Woken = now
		h.write(g, &g.open, now)
		g.begin(g.open.State, now, g.open.Stack)
	}
	return g.head
}

// resume writes the open entry, and begins another unless the goroutine is back in its own code.
func (h *History) resume(e *trace.Event, g *chain) {
	open, cut := &g.open, e.Kind == trace.GoCut || e.Kind == trace.GoExit
	if cut && e.G != h.main.g && e.G != h.last.g && !h.opts.Cuts {
		return
	}
	if cut && e.From.Blocked() {
		open.Kind = journal.Unfinished
	}
	h.write(g, open, e.Time)
	if cut && e.G == h.main.g && h.main.Head == journal.None {
		h.main.Moment, h.mainWaitsOut = Moment{g.head, e.Time, open.Stack}, e.From.Blocked()
	}
	if e.G == h.last.g && (cut || e.Time >= h.opts.Window.To) && h.last.Time < h.opts.Window.To {
		h.last.Moment = Moment{g.head, e.Time, open.Stack}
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

func (h *History) write(g *chain, entry *journal.Entry, now trace.Time) {
	if now < h.opts.Window.From || now > h.opts.Window.To && h.main.Head != journal.None && !h.mainWaitsOut {
		return // no path leads here
	}
	entry.Previous, entry.Resumed, entry.Owner = g.head, now, g.open.Owner
	g.head = h.Journal.Append(entry)
}

func (h *History) note(e *trace.Event, symbols *trace.Symbols) {
	switch e.Kind {
	case trace.GoFound:
		g := slab.Grow(&h.live, e.G)
		g.head, g.running, g.profilers = h.origin, e.To == trace.Running, false
		h.sight(e.G, e.Stack, symbols)
		h.name(g, e)
		g.begin(e.To, 0, e.Stack)
		if e.GoID() == trace.MainGoroutine {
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

// name spends journal space on a goroutine's id only if that is wanted.
func (h *History) name(g *chain, e *trace.Event) {
	if !h.opts.Owners {
		return
	}
	// One that is found running may wake another before it has any entry to carry its id.
	g.open.Owner = e.GoID()
	if g.running {
		h.write(g, &journal.Entry{Stopped: e.Time, Woken: e.Time, Stack: e.Stack, State: trace.Running}, e.Time)
	}
}
