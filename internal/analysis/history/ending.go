package history

import (
	"cmp"

	"github.com/goscope/goscope/internal/analysis/history/journal"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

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
	Moment
}

// stopped notes the places from which the program's path may begin.
func (h *History) stopped(e *trace.Event, g *chain, symbols *trace.Symbols) {
	here := ending{e.G, Moment{g.head, e.Time, e.Stack}}
	if e.Kind == trace.GoExit {
		here.g = slab.None
	}
	if e.G == h.main.g && (e.Time >= h.opts.Window.To || e.To == trace.NotExist) && h.main.Head == journal.None {
		h.main, h.mainWaitsOut = here, e.Kind == trace.GoExit && e.Time < h.opts.Window.To
	}
	if h.sight(e.G, cmp.Or(e.Stack, g.open.Stack), symbols) && e.Since() < h.opts.Window.To {
		if h.last.g != e.G {
			h.beforeLast = h.last
		}
		h.last = here
	}
}

// sight reports whether a goroutine works for the program at a stack.
func (h *History) sight(s slab.Slot, at trace.StackID, symbols *trace.Symbols) bool {
	g, party := &h.live[s], h.parties.Of(at, symbols)
	if party == forProfiler && !g.profilers {
		g.profilers = true
		if h.last.g == s {
			h.last = h.beforeLast
		}
	}
	return party == forProgram && !g.profilers
}

// ProgramEnd returns where the program's path begins, and whether that is in main. A main
// that waits to the end, as a server's does, gives way to the goroutine that ran last.
func (h *History) ProgramEnd(symbols trace.Symbols) (end Moment, isMain bool) {
	exiting := symbols.Stack(h.main.Stack).IsRecorders()
	if h.main.Head != journal.None && (!h.mainWaitsOut || exiting || h.last.Head == journal.None) {
		return h.main.Moment, true
	}
	return h.last.Moment, false
}
