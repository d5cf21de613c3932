package analysis

import (
	"cmp"

	"github.com/goscope/goscope/internal/analysis/journal"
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
	moment
}

// stopped notes the places from which the program's path may begin.
func (h *history) stopped(e *trace.Event, g *chain, symbols *trace.Symbols) {
	here := ending{e.G, moment{g.head, e.Time, e.Stack}}
	if e.Kind == trace.GoExit {
		here.g = slab.None
	}
	if e.G == h.main.g && (e.Time >= h.opts.Window.To || e.To == trace.NotExist) && h.main.head == journal.None {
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

// programEnd returns where the program's path begins, and whether that is in main. A main
// that waits to the end, as a server's does, gives way to the goroutine that ran last.
func (h *history) programEnd(symbols trace.Symbols) (end moment, isMain bool) {
	exiting := symbols.Stack(h.main.stack).IsRecorders()
	if h.main.head != journal.None && (!h.mainWaitsOut || exiting || h.last.head == journal.None) {
		return h.main.moment, true
	}
	return h.last.moment, false
}
