package watch

import (
	"cmp"
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// BriefRun is a running time beside which starting and ending a goroutine is a real cost.
const BriefRun = 10 * time.Microsecond

// Births are the goroutines that were started from one stack, and ended, in the window.
type Births struct {
	Stack stack.Stack
	// Creator is as in Survivors, and Group is theirs if it shows. Both are those of the last.
	Creator stack.Stack
	Group   string
	// Lives tallies their lifetimes.
	Lives       tally.Tally
	LongestLife time.Duration
	// Brief counts those that ran for less than BriefRun, and BriefTotal is how long they did.
	Brief      int64
	BriefTotal time.Duration

	creator, lastSeen trace.StackID
}

// Survivors are goroutines of the program that are alike, and alive at the window's end.
type Survivors struct {
	// Stack is where they last blocked. Creator is the nearest go statement under the
	// user's own code that led to them, and Siblings are the ended ones from their own.
	Stack, Creator stack.Stack
	Siblings       Births
	State          trace.State
	// Test is the one that started them, if any.
	Test string
	// Each has a span from its birth, which is 0 if before the trace, to the start of its present state.
	Each []trace.Window
}

type lives struct {
	window    trace.Window
	births    []Births // by StackID
	isOwn     trace.PerStack[bool]
	isCut     bool
	survivors []*Survivors
	notifier  stack.Stack
}

func newLives(window trace.Window, modules stack.Modules) *lives {
	return &lives{window: window, isOwn: trace.PerStack[bool]{Find: modules.HasOwn}}
}

func (a *lives) ownCreationOf(create *trace.Event, creator *goroutine, symbols *trace.Symbols) trace.StackID {
	if a.isOwn.Of(create.Stack, symbols) {
		return create.Stack
	}
	return creator.ownCreation
}

func (a *lives) end(g *goroutine, now trace.Time) {
	if g.born <= a.window.From || a.isCut {
		return
	}
	b := slab.Grow(&a.births, slab.Slot(g.created))
	b.Lives.Add(g.born, now)
	b.creator, b.lastSeen = g.ownCreation, cmp.Or(g.stack, g.sent, b.lastSeen)
	b.LongestLife = max(b.LongestLife, now-g.born)
	if g.ran < BriefRun {
		b.Brief, b.BriefTotal = b.Brief+1, b.BriefTotal+g.ran
	}
}

// cut notes the survivors, the first time that it is called.
func (a *lives) cut(live []goroutine, symbols *trace.Symbols) {
	if !a.isCut {
		a.isCut = true
		a.noteSurvivors(live, symbols)
	}
}

func (a *lives) noteSurvivors(live []goroutine, symbols *trace.Symbols) {
	type likeness struct {
		created, ownCreation, stack trace.StackID
		state                       trace.State
		test                        trace.NameID
	}
	alike := map[likeness]*Survivors{}
	for i := range live {
		g := &live[i]
		if g.state == trace.NotExist {
			continue
		}
		key := likeness{g.created, g.ownCreation, g.stack, g.state, g.test}
		s := alike[key]
		if s == nil {
			s = &Survivors{Stack: symbols.Stack(g.stack), Creator: symbols.Stack(g.ownCreation), State: g.state}
			s.Test = symbols.Name(g.test)
			if int(g.created) < len(a.births) {
				s.Siblings = a.births[g.created]
			}
			if s.Creator.Calls("os/signal.") {
				a.notifier = s.Creator
			}
			alike[key] = s
			if s.Stack.IsPrograms() {
				a.survivors = append(a.survivors, s)
			}
		}
		s.Each = append(s.Each, trace.Window{From: g.born, To: g.since})
	}
}

func (a *lives) result(symbols trace.Symbols) (births []Births) {
	for id, b := range a.births {
		if b.Lives.Count > 0 {
			b.Stack = symbols.Stack(trace.StackID(id))
			b.Creator, b.Group = symbols.Stack(b.creator), symbols.Stack(b.lastSeen).Group()
			births = append(births, b)
		}
	}
	return births
}
