package analysis

import (
	"cmp"
	"maps"
	"slices"

	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Leg is a path's time at one stack.
type Leg struct {
	Stack, Waiter stack.Stack
	State         string
	// Reason is the goroutine's own state, which for a timer tells a sleep from a timeout.
	Reason trace.State
	Tally
	// BehindLock says that the path went on through a lock that this goroutine held.
	BehindLock bool
	// Call says that it is a wait for an answer over the network.
	Call bool
	// Timer describes all the waits at this stack that a timer ended itself, and not through a context. It may be nil.
	Timer *Timer
	// JoinedLate says that it is the rest of a wait for a timer, which was well under way when the waiter came.
	JoinedLate bool
	// OnBehalf says that the goroutine runs none of the user's own code, so its stack goes on with the waiter's.
	OnBehalf bool
}

// pathTotals adds up steps. A path may have millions, so a small cache spares most lookups in the map.
type pathTotals struct {
	all    map[leg]*Tally
	recent [256]struct {
		stacks, rest uint64 // a leg, packed, since comparing it field by field took most of the time
		*Tally
	}
}

// add takes a step. It fits [Walker.Follow].
func (t *pathTotals) add(_ *walk, l leg, w Window) {
	stacks, rest := uint64(l.stack)<<32|uint64(l.endStack), uint64(l.waiter)<<32|uint64(l.state)<<8|uint64(l.how)
	cached := &t.recent[(stacks*0x9e3779b97f4a7c15+rest)*0xd6e8feb86659fd93>>56]
	if cached.stacks != stacks || cached.rest != rest || cached.Tally == nil {
		if t.all == nil {
			t.all = map[leg]*Tally{}
		}
		cached.stacks, cached.rest, cached.Tally = stacks, rest, t.all[l]
		if cached.Tally == nil {
			cached.Tally = &Tally{Span: w}
			t.all[l] = cached.Tally
		}
	}
	sum := cached.Tally
	sum.Count++
	sum.Total += w.Length()
	sum.Span.From, sum.Span.To = min(sum.Span.From, w.From), max(sum.Span.To, w.To)
}

func (w *walker) export(l leg, sum Tally) Leg {
	out := Leg{
		Stack: charge{stack: l.stack, endStack: l.endStack}.framesOf(*w.symbols), Waiter: w.symbols.Stack(l.waiter),
		State: l.stateName(), Reason: l.state, Tally: sum,
		BehindLock: l.how&behindLock != 0, Call: l.state == trace.BlockedNetwork && !l.TimedOut() && w.watched.IsCall(l.stack),
		Timer: w.watched.Timer(l.stack), JoinedLate: l.how&joinedLate != 0,
	}
	const mayBeCutShort = 60
	if len(out.Waiter) > 0 && len(out.Stack) < mayBeCutShort && !w.isOwn.find(out.Stack) {
		out.Stack, out.OnBehalf = slices.Concat(out.Stack, out.Waiter), true
	}
	return out
}

// hasSamples reports whether enough CPU samples fell on the path to say where it ran.
func (t *pathTotals) hasSamples() bool {
	const fewest = 10
	var samples int64
	for l, sum := range t.all {
		if l.how&sampled != 0 {
			samples += sum.Count
		}
	}
	return samples >= fewest
}

// legs places the running time by those samples if asked, as the wall profile does.
func (w *walker) legs(totals *pathTotals, bySamples bool) (legs []Leg) {
	keys := slices.SortedFunc(maps.Keys(totals.all), func(a, b leg) int {
		return cmp.Or(cmp.Compare(a.stack, b.stack), cmp.Compare(a.endStack, b.endStack), cmp.Compare(a.waiter, b.waiter),
			cmp.Compare(a.state, b.state), cmp.Compare(a.how, b.how))
	})
	charges := make([]heldCharge, len(keys))
	for i, l := range keys {
		sum := totals.all[l]
		charges[i] = heldCharge{charge{state: l.state, sampled: l.how&sampled != 0}, sum.Count, sum.Total}
	}
	if bySamples {
		placeRunningTime(charges, w.period)
	}
	for i, l := range keys {
		if sum := *totals.all[l]; charges[i].time > 0 {
			sum.Total = charges[i].time
			legs = append(legs, w.export(l, sum))
		}
	}
	slices.SortStableFunc(legs, func(a, b Leg) int { return cmp.Compare(b.Total, a.Total) })
	return legs
}

func (l *Leg) part() PathPart {
	part := PathPart{Place: l.Stack.Place(), State: l.State, Time: l.Total, Waiter: l.Waiter.Place()}
	part.Func = cmp.Or(part.Func, profile.NoStack)
	if part.Waiter == part.Place {
		part.Waiter = stack.Place{}
	}
	return part
}
