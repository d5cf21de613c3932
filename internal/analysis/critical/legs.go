package critical

import (
	"cmp"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Leg is the time of a task's path that one goroutine spent in one way, at one line of the user's own code.
type Leg struct {
	LegKey
	Time  time.Duration `json:"time_ns"`
	Steps int           `json:"steps"`
	// Stack is that of the longest step, and Waiter the code that waited for it on another goroutine.
	Stack  []stack.Place `json:"stack"`
	Waiter stack.Place   `json:"waiter,omitzero"`
	// Stays are in the order of time. Those that would touch on a screen are one, with the goroutine of its end.
	Stays []Stay `json:"stays"`

	longest time.Duration
}

// LegKey is what the steps of a leg have in common.
type LegKey struct {
	stack.Place
	// Goroutine is 0 for the holders of a lock or a pool, who may be hundreds. It is also for all after mostLegs.
	Goroutine uint64 `json:"goroutine"`
	// Activity is as [StackTime.Activity] has it, and State is the goroutine's own.
	Activity string `json:"activity"`
	State    string `json:"state"`
}

const mostLegs, screenWidth = 2000, 2000

// legs adds up the steps of a path, which come last first.
type legs struct {
	window  trace.Window
	byCause map[Cause]*StackTime
	byKey   map[LegKey]*Leg
	all     []*Leg
}

func newLegs(window trace.Window) *legs {
	return &legs{window: window, byCause: map[Cause]*StackTime{}, byKey: map[LegKey]*Leg{}, all: []*Leg{}}
}

func (l *legs) add(k *Walk, cause Cause, step trace.Window) {
	if step.Length() == 0 {
		return
	}
	if l.byCause[cause] == nil {
		l.byCause[cause] = new(k.export(cause, tally.Tally{}))
	}
	at := l.byCause[cause]
	key := LegKey{k.modules.Place(at.Stack.Named(profile.NoStack)), k.Goroutine, at.Activity(), at.State}
	if at.BehindPool || at.BehindLock {
		key.Goroutine = 0
	}
	leg := l.legOf(key)
	leg.Time += step.Length()
	leg.Steps++
	if step.Length() > leg.longest {
		leg.longest, leg.Stack, leg.Waiter = step.Length(), at.Stack.Places(), k.modules.Place(at.Waiter)
	}
	if n := len(leg.Stays); n > 0 && l.touches(step, leg.Stays[n-1], k.Goroutine) {
		leg.Stays[n-1].Start = step.From
	} else {
		leg.Stays = append(leg.Stays, Stay{k.Goroutine, step.From, step.To})
	}
}

func (l *legs) touches(step trace.Window, next Stay, goroutine uint64) bool {
	pixel := l.window.Length() / screenWidth
	return next.Start-step.To <= pixel && (goroutine == next.Goroutine || step.Length() <= pixel)
}

func (l *legs) legOf(key LegKey) *Leg {
	if l.byKey[key] == nil && len(l.all) >= mostLegs {
		key.Goroutine = 0
	}
	if l.byKey[key] == nil {
		l.byKey[key] = &Leg{LegKey: key}
		l.all = append(l.all, l.byKey[key])
	}
	return l.byKey[key]
}

// byStart ends the adding.
func (l *legs) byStart() []*Leg {
	for _, leg := range l.all {
		slices.Reverse(leg.Stays)
	}
	slices.SortFunc(l.all, func(a, b *Leg) int { return cmp.Compare(a.Stays[0].Start, b.Stays[0].Start) })
	return l.all
}
