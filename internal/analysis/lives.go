package analysis

import (
	"cmp"
	"time"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// BriefRun is a running time beside which starting and ending a goroutine is a real cost.
const BriefRun = 10 * time.Microsecond

// Births are the goroutines that were started from one stack, and ended, in the window.
type Births struct {
	Stack stack.Stack
	// Sponsor is as in Survivors, and Group is theirs if it shows. Both are those of the last.
	Sponsor stack.Stack
	Group   string
	// Lives tallies their lifetimes.
	Lives       Tally
	LongestLife time.Duration
	// Brief counts those that ran for less than BriefRun, and BriefTotal is how long they did.
	Brief      int64
	BriefTotal time.Duration

	sponsor, lastSeen trace.StackID
}

// Survivors are goroutines of the program that are alike, and alive at the window's end.
type Survivors struct {
	// Stack is where they last blocked. Sponsor is the nearest go statement under the
	// user's own code that led to them, and Siblings are the ended ones from their own.
	Stack, Sponsor stack.Stack
	Siblings       Births
	State          trace.State
	// Each has a span from its birth, which is 0 if before the trace, to the start of its present state.
	Each []Window
}

type lives struct {
	window    Window
	births    []Births // by StackID
	isOwn     stackFacts[bool]
	isCut     bool
	survivors []*Survivors
	notifier  stack.Stack
}

func newLives(window Window, modules stack.Modules) *lives {
	return &lives{window: window, isOwn: stackFacts[bool]{find: modules.HasOwn}}
}

func (a *lives) sponsorOf(create *trace.Event, creator *actor, symbols *trace.Symbols) trace.StackID {
	if a.isOwn.of(create.Stack, symbols) {
		return create.Stack
	}
	return creator.sponsor
}

func (a *lives) end(g *actor, now trace.Time) {
	if g.born <= a.window.From || a.isCut {
		return
	}
	b := slab.Grow(&a.births, slab.Slot(g.created))
	b.Lives.add(g.born, now)
	b.sponsor, b.lastSeen = g.sponsor, cmp.Or(g.stack, g.sent, b.lastSeen)
	b.LongestLife = max(b.LongestLife, now-g.born)
	if g.ran < BriefRun {
		b.Brief, b.BriefTotal = b.Brief+1, b.BriefTotal+g.ran
	}
}

// cut notes the survivors, the first time that it is called.
func (a *lives) cut(live []actor, symbols *trace.Symbols) {
	if !a.isCut {
		a.isCut = true
		a.noteSurvivors(live, symbols)
	}
}

func (a *lives) noteSurvivors(live []actor, symbols *trace.Symbols) {
	type likeness struct {
		created, sponsor, stack trace.StackID
		state                   trace.State
	}
	alike := map[likeness]*Survivors{}
	for i := range live {
		g := &live[i]
		if g.state == trace.NotExist {
			continue
		}
		key := likeness{g.created, g.sponsor, g.stack, g.state}
		s := alike[key]
		if s == nil {
			s = &Survivors{Stack: symbols.Stack(g.stack), Sponsor: symbols.Stack(g.sponsor), State: g.state}
			if int(g.created) < len(a.births) {
				s.Siblings = a.births[g.created]
			}
			if s.Sponsor.Calls("os/signal.") {
				a.notifier = s.Sponsor
			}
			alike[key] = s
			if s.Stack.IsPrograms() {
				a.survivors = append(a.survivors, s)
			}
		}
		s.Each = append(s.Each, Window{g.born, g.since})
	}
}

func (a *lives) result(symbols trace.Symbols) (births []Births) {
	for id, b := range a.births {
		if b.Lives.Count > 0 {
			b.Stack = symbols.Stack(trace.StackID(id))
			b.Sponsor, b.Group = symbols.Stack(b.sponsor), symbols.Stack(b.lastSeen).Group()
			births = append(births, b)
		}
	}
	return births
}
