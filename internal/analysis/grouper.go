package analysis

import "github.com/goscope/goscope/internal/format/trace"

// Grouper puts goroutines in the groups of a summary, for a consumer outside this package.
type Grouper struct{ origins origins }

// NewGrouper returns a Grouper that has seen no event.
func NewGrouper() *Grouper { return &Grouper{newOrigins()} }

// Observe must see every event.
func (g *Grouper) Observe(e *trace.Event, symbols *trace.Symbols) {
	if e.Kind <= trace.GoCreate {
		g.origins.introduce(e, symbols)
	}
	if g.origins.canLearnFrom(e) {
		g.origins.learn(e, symbols)
	}
}

// Retire takes a GoExit or GoCut, and returns the index in Names of that goroutine's group.
func (g *Grouper) Retire(e *trace.Event) int {
	g.origins.forget(e.G)
	return int(g.origins.live[e.G].origin)
}

// Names is good once the trace has ended. A name may be in it more than once.
func (g *Grouper) Names() []string { return g.origins.groupNames() }
