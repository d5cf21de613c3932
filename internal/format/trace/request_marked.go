package trace

import (
	"slices"
	"strings"
)

// mark is the program's own task for a request.
type mark struct {
	marked     TaskID
	markedName NameID
	// renames says that a route or a handler would be a better name.
	renames bool
	// isCovered says that nothing was done after the task ended, with the event at endedAt in the chunk endedIn.
	isCovered        bool
	endedAt, endedIn int
}

// beginMarked takes a task that the program begins. The first may stand for the request.
func (f *requestFinder) beginMarked(e *Event, g *server, seen *sighting) {
	if g.id == NoTask || g.marked != NoTask || !seen.marks {
		return
	}
	// Outside a router, otelhttp has only the method to name a span by.
	isMethod := slices.Contains(methods, f.chunk.Symbols.Name(e.Name))
	g.mark = mark{marked: e.Task(), markedName: e.Name, renames: seen.renames || isMethod}
}

func (f *requestFinder) endMarked(i int, e *Event, g *server) {
	if g.id == NoTask || g.marked == NoTask || g.marked != e.Task() {
		return
	}
	g.isCovered, g.endedAt, g.endedIn = true, i, f.chunks
	handler := f.handlerOf(&g.request)
	e.b = uint64(handler)<<32 | uint64(g.allFacts()&^Void|Marked)
	if !g.renames {
		return
	}
	e.Name = g.route
	if g.route == NoName && handler != 0 && !strings.Contains(f.chunk.Symbols.Name(g.markedName), "/") {
		e.Name = f.names.ofHandler(handler, f.chunk.Symbols)
	}
}

// uncover takes a handler that works on. A task that has ended was then only a part of the request.
func (f *requestFinder) uncover(m *mark) {
	if m.isCovered && m.endedIn == f.chunks {
		end := &f.chunk.events[m.endedAt]
		end.b, end.Name = 0, NoName
	}
	m.isCovered = false
}

func (f *requestFinder) log(i int, e *Event, g *server) {
	_, isRoute := f.names.methodOf(e.Name)
	pattern := f.chunk.Message(e)
	if !isRoute {
		if g.renames && g.route == NoName && e.Task() == g.marked && f.chunk.Symbols.Name(e.Name) == "pattern" {
			g.route = f.names.table.intern(pattern, MaxNames)
		}
		return
	}
	// A request that was read along with the one before may have shown in nothing else yet.
	if g.isConnection {
		f.confirm(i, e, e.G)
	}
	f.changes = append(f.changes, change{at: i, removes: true})
	r := f.requestOf(g)
	if r == nil {
		return
	}
	r.route, r.isSure = f.names.ofRoute(r.route, e.Name, pattern), true
	if strings.Contains(f.names.table.names[r.route], "/debug/pprof/") {
		r.facts |= Void
	}
}
