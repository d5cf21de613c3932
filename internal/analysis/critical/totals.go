package critical

import (
	"cmp"
	"maps"
	"slices"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/analysis/watch"
	"github.com/goscope/goscope/internal/base/histogram"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// StackTime is a path's time at one stack.
type StackTime struct {
	Stack, Waiter stack.Stack
	State         string
	// Reason is the goroutine's own state, which for a timer tells a sleep from a timeout.
	Reason trace.State
	tally.Tally
	// BehindLock says that the path went on through a lock that this goroutine held.
	BehindLock bool
	// BehindPool says the same of a place in a pool, for which Waiter waited. Only the path of a task has it.
	BehindPool bool
	// Call says that it is a wait for an answer over the network.
	Call bool
	// Answers has the lengths of all such waits at this stack. It may be nil.
	Answers *histogram.Histogram
	// Timer describes all the waits at this stack that a timer ended itself, and not through a context. It may be nil.
	Timer *watch.Timer
	// JoinedLate says that it is the rest of a wait for a timer, which was well under way when the waiter came.
	JoinedLate bool
	// OnBehalf says that the goroutine runs none of the user's own code, so its stack goes on with the waiter's.
	OnBehalf bool
}

// Totals adds up steps. A path may have millions, so a small cache spares most lookups in the map.
type Totals struct {
	all    map[Cause]*tally.Tally
	recent [256]struct {
		stacks, rest uint64 // a Cause, packed, since comparing it field by field took most of the time
		*tally.Tally
	}
}

// Add takes a step. It fits [Walker.Follow].
func (t *Totals) Add(_ *Walk, cause Cause, w trace.Window) {
	stacks := uint64(cause.Stack)<<32 | uint64(cause.endStack)
	rest := uint64(cause.waiter)<<32 | uint64(cause.State)<<8 | uint64(cause.how)
	cached := &t.recent[(stacks*0x9e3779b97f4a7c15+rest)*0xd6e8feb86659fd93>>56]
	if cached.stacks != stacks || cached.rest != rest || cached.Tally == nil {
		if t.all == nil {
			t.all = map[Cause]*tally.Tally{}
		}
		cached.stacks, cached.rest, cached.Tally = stacks, rest, t.all[cause]
		if cached.Tally == nil {
			cached.Tally = &tally.Tally{Span: w}
			t.all[cause] = cached.Tally
		}
	}
	sum := cached.Tally
	sum.Count++
	sum.Total += w.Length()
	sum.Span.From, sum.Span.To = min(sum.Span.From, w.From), max(sum.Span.To, w.To)
}

func (w *Walker) export(cause Cause, sum tally.Tally) StackTime {
	out := StackTime{
		Stack: cause.charge().Frames(*w.symbols), Waiter: w.symbols.Stack(cause.waiter),
		State: cause.StateName(), Reason: cause.State, Tally: sum,
		BehindLock: cause.how&behindLock != 0, BehindPool: cause.how&behindPool != 0,
		Call:    cause.State == trace.BlockedNetwork && !cause.TimedOut() && w.watched.IsCall(cause.Stack),
		Answers: w.watched.Answers(cause.Stack), Timer: w.watched.Timer(cause.Stack),
		JoinedLate: cause.how&joinedLate != 0,
	}
	if len(out.Waiter) > 0 && !out.Stack.MayBeCutShort() && !w.isOwn.Find(out.Stack) {
		out.Stack, out.OnBehalf = slices.Concat(out.Stack, out.Waiter), true
	}
	return out
}

// HasSamples reports whether enough CPU samples fell on the path to say where it ran.
func (t *Totals) HasSamples() bool {
	const fewest = 10
	var samples int64
	for cause, sum := range t.all {
		if cause.how&sampled != 0 {
			samples += sum.Count
		}
	}
	return samples >= fewest
}

// ByStack places the running time by those samples if asked, as the wall profile does.
func (w *Walker) ByStack(totals *Totals, bySamples bool) (byStack []StackTime) {
	keys := slices.SortedFunc(maps.Keys(totals.all), func(a, b Cause) int {
		return cmp.Or(cmp.Compare(a.Stack, b.Stack), cmp.Compare(a.endStack, b.endStack),
			cmp.Compare(a.waiter, b.waiter),
			cmp.Compare(a.State, b.State), cmp.Compare(a.how, b.how))
	})
	charges := make([]tally.Booked, len(keys))
	for i, cause := range keys {
		sum := totals.all[cause]
		charges[i] = tally.Booked{Charge: cause.charge(), Count: sum.Count, Time: sum.Total}
	}
	if bySamples {
		tally.PlaceRunningTime(charges, w.period)
	}
	for i, cause := range keys {
		if sum := *totals.all[cause]; charges[i].Time > 0 {
			sum.Total = charges[i].Time
			byStack = append(byStack, w.export(cause, sum))
		}
	}
	slices.SortStableFunc(byStack, func(a, b StackTime) int { return cmp.Compare(b.Total, a.Total) })
	return byStack
}

func (t *StackTime) part() Part {
	part := Part{Place: t.Stack.Place(), State: t.State, Time: t.Total, Waiter: t.Waiter.Place()}
	part.Func = cmp.Or(part.Func, profile.NoStack)
	if part.Waiter == part.Place {
		part.Waiter = stack.Place{}
	}
	return part
}

// Activity returns the state as the one who waits for the path sees it: in a queue, or in a call of some kind.
func (t *StackTime) Activity() string {
	switch {
	case t.BehindPool:
		return StatePool
	case t.BehindLock:
		return StateLock
	case t.Call && t.Stack.CallKind() != "other":
		return t.Stack.CallKind()
	}
	return t.State
}
