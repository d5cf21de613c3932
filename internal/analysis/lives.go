package analysis

import (
	"time"

	"github.com/goscope/goscope/internal/slab"
	"github.com/goscope/goscope/internal/trace"
)

// BriefRun is a running time beside which starting and ending a goroutine is a real cost.
const BriefRun = 10 * time.Microsecond

// Births are the goroutines that were started from one stack, and ended, in the window.
type Births struct {
	Stack Stack
	// Lives tallies their lifetimes.
	Lives       Tally
	LongestLife time.Duration
	// Brief counts those that ran for less than BriefRun, and BriefTotal is how long they did.
	Brief      int64
	BriefTotal time.Duration
}

// Survivors are goroutines of the program that are alike, and alive at the window's end.
type Survivors struct {
	// Stack is where they last blocked. Sponsor is the nearest go statement under the
	// user's code that led to them, and Siblings are the ended ones from their own.
	Stack, Sponsor Stack
	Siblings       *Births
	State          trace.State
	// Each has a span from its birth, which is 0 if before the trace, to the start of its present state.
	Each []Window
}

type lives struct {
	window  Window
	live    []life   // by slot
	births  []Births // by StackID
	isUsers stackFacts[bool]
	cut     bool
}

type life struct {
	born, since             trace.Time
	ran                     time.Duration
	created, sponsor, stack trace.StackID
	state                   trace.State
}

func newLives(window Window) *lives {
	return &lives{window: window, live: make([]life, 1), isUsers: stackFacts[bool]{find: Stack.IsUsers}}
}

func (a *lives) Consume(c *trace.Chunk) {
	events := c.Events()
	for i := 0; i < len(events) && !a.cut; i++ {
		switch e := &events[i]; {
		case e.Kind == trace.GoCut || e.Time > a.window.To:
			a.cut = true
		case e.From != trace.NotExist || e.Kind == trace.GoAttach:
			g := &a.live[e.G]
			g.ran += time.Duration(isWorking[e.From%32]) * (e.Time - e.Since())
			if g.state, g.since = e.To, e.Time; e.Kind == trace.GoBlock {
				g.stack = e.Stack
			} else if e.Kind == trace.GoExit && g.born > a.window.From {
				a.end(g, e.Time)
			}
		case e.Kind == trace.GoCreate:
			sponsor := e.Stack
			if !a.isUsers.of(e.Stack, &c.Symbols) {
				sponsor = a.live[e.By()].sponsor
			}
			g := slab.Grow(&a.live, e.G)
			g.born, g.since, g.ran, g.created, g.sponsor, g.stack, g.state = e.Time, e.Time, 0, e.Stack, sponsor, trace.NoStack, e.To
		case e.Kind == trace.GoFound:
			*slab.Grow(&a.live, e.G) = life{stack: e.Stack, state: e.To}
		case e.Kind == trace.GoStack && a.live[e.G].stack == trace.NoStack:
			a.live[e.G].stack = e.Stack
		}
	}
}

func (a *lives) end(g *life, now trace.Time) {
	b := slab.Grow(&a.births, slab.Slot(g.created))
	b.Lives.add(g.born, now)
	if b.LongestLife = max(b.LongestLife, now-g.born); g.ran < BriefRun {
		b.Brief, b.BriefTotal = b.Brief+1, b.BriefTotal+g.ran
	}
}

func (a *lives) result(symbols trace.Symbols) (births []Births, survivors []*Survivors) {
	for id := range a.births {
		if b := &a.births[id]; b.Lives.Count > 0 {
			b.Stack = symbols.Stack(trace.StackID(id))
			births = append(births, *b)
		}
	}
	alike := map[life]*Survivors{}
	for _, g := range a.live {
		if g.state == trace.NotExist {
			continue
		}
		key := life{created: g.created, sponsor: g.sponsor, stack: g.stack, state: g.state}
		s := alike[key]
		if s == nil {
			s = &Survivors{Stack: symbols.Stack(g.stack), Sponsor: symbols.Stack(g.sponsor), Siblings: new(Births), State: g.state}
			if int(g.created) < len(a.births) {
				s.Siblings = &a.births[g.created]
			}
			if alike[key] = s; s.Stack.IsPrograms() {
				survivors = append(survivors, s)
			}
		}
		s.Each = append(s.Each, Window{g.born, g.since})
	}
	return births, survivors
}
