package trace

import "strings"

// beginMarked takes a task that the program begins. The first may stand for the request.
func (f *requestFinder) beginMarked(e *Event, g *server, seen *sighting) {
	if g.id == NoTask || g.marked != NoTask || !seen.marks {
		return
	}
	g.marked, g.markedName = e.Task(), e.Name
	g.renames = seen.renames
}

func (f *requestFinder) endMarked(e *Event, g *server) {
	if g.id == NoTask || g.marked != e.Task() {
		return
	}
	g.isCovered = true
	e.b = uint64(g.handler)<<32 | uint64(g.allFacts()&^Void|Marked)
	if !g.renames {
		return
	}
	e.Name = g.route
	if g.route == NoName && g.handler != 0 && !strings.Contains(f.chunk.Symbols.Name(g.markedName), "/") {
		e.Name = f.names.ofHandler(g.handler, f.chunk.Symbols)
	}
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
