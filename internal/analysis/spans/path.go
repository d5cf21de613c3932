package spans

import (
	"cmp"
	"slices"
	"sort"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/history"
	"github.com/goscope/goscope/internal/analysis/history/journal"
	"github.com/goscope/goscope/internal/analysis/watch"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Step is a stretch of a span's critical path. One of no length is a CPU sample.
type Step struct {
	trace.Window
	// Span is the innermost one that the stretch belongs to.
	Span *Span
	// Call says that it is a wait for which another process may be the reason.
	Call  bool
	cause critical.Cause
}

// State names the state of the step, as a path does.
func (s *Step) State() string { return s.cause.StateName() }

// Parts adds up some of the steps by function and state, as a task's path does.
// It reports whether they have enough CPU samples to say where they ran.
func (s *Spans) Parts(steps []Step) (parts []critical.Part, bySamples bool) {
	var totals critical.Totals
	for _, step := range steps {
		totals.Add(nil, step.cause, step.Window)
	}
	bySamples = totals.HasSamples()
	byStack := s.walker.ByStack(&totals, bySamples)
	for i := range byStack {
		byStack[i].Stack = withoutInstrumentation(byStack[i].Stack)
		byStack[i].Waiter = withoutInstrumentation(byStack[i].Waiter)
	}
	return critical.PartsOf(byStack), bySamples
}

// withoutInstrumentation drops the wrappers that would be blamed for every call.
func withoutInstrumentation(s stack.Stack) stack.Stack {
	return slices.DeleteFunc(slices.Clone(s), func(f stack.Frame) bool { return stack.IsInstrumentation(f.Func) })
}

// isClients tells a call that is never answered, which shows no wait for the network.
func isClients(s stack.Stack) bool {
	return s.Calls("net/http.(*Transport).roundTrip", "google.golang.org/grpc.")
}

func cancels(s stack.Stack) bool { return s.Calls("context.(*cancelCtx).cancel") }

// spanWalker follows the paths of spans, and says to which span each step belongs.
type spanWalker struct {
	*critical.Walker
	watcher *watch.Watcher
	stacks  *trace.Symbols
	// turns has, by goroutine and in order, each moment at which another span becomes its innermost.
	turns            map[uint64][]turn
	clients, cancels trace.PerStack[bool]
}

type turn struct {
	since trace.Time
	span  *Span         // nil for none
	stack trace.StackID // of the goroutine then, if it began or ended a span
}

func (s *Spans) walk(cuts map[uint64]history.Moment, watched *watch.Watcher, symbols *trace.Symbols) {
	slices.SortStableFunc(s.List, func(a, b *Span) int { return cmp.Compare(a.Start, b.Start) })
	w := &spanWalker{
		Walker: s.walker, watcher: watched, stacks: symbols, turns: map[uint64][]turn{},
		clients: trace.PerStack[bool]{Find: isClients}, cancels: trace.PerStack[bool]{Find: cancels},
	}
	byGoroutine := map[uint64][]*Span{}
	for _, span := range s.List {
		byGoroutine[span.ender] = append(byGoroutine[span.ender], span)
	}
	for g, spans := range byGoroutine {
		w.turns[g] = turnsOf(spans)
	}
	for _, span := range s.List {
		if span.CutAtEnd {
			span.end = cuts[span.ender] // with no history, if that goroutine has exited
			span.end.Time = span.End()
		}
		w.followSpan(span)
		if !span.Nested {
			w.followArrival(span)
			// The walk meets a run's samples before it divides the run among its spans.
			slices.SortStableFunc(span.Steps, func(a, b Step) int {
				return cmp.Or(cmp.Compare(a.From, b.From), cmp.Compare(a.To, b.To))
			})
		}
	}
}

// turnsOf takes a goroutine's spans in the order of their starts. The innermost is the latest that is open.
func turnsOf(spans []*Span) (turns []turn) {
	var open []*Span
	closeUntil := func(limit trace.Time) {
		for len(open) > 0 && open[len(open)-1].End() <= limit {
			now, stack := open[len(open)-1].End(), open[len(open)-1].end.Stack
			for len(open) > 0 && open[len(open)-1].End() <= now {
				open = open[:len(open)-1]
			}
			turns = append(turns, turn{since: now, stack: stack})
			if len(open) > 0 {
				turns[len(turns)-1].span = open[len(open)-1]
			}
		}
	}
	for _, s := range spans {
		closeUntil(s.Start)
		open, turns = append(open, s), append(turns, turn{since: s.Start, span: s})
		if s.Goroutine == s.ender {
			turns[len(turns)-1].stack = s.begin.Stack
		}
	}
	closeUntil(trace.Window{}.Bounded().To)
	return turns
}

// turnBefore returns the last turn that the walk has taken just before a moment.
// A goroutine that has no span works for the nearest one that waits for it.
func (w *spanWalker) turnBefore(k *critical.Walk, now trace.Time) (last turn) {
	for g := range k.Goroutines {
		turns := w.turns[g]
		if n := sort.Search(len(turns), func(i int) bool { return turns[i].since >= now }); n > 0 {
			last.span, last.since = turns[n-1].span, max(last.since, turns[n-1].since)
			if g == k.Goroutine {
				last.stack = turns[n-1].stack
			}
		}
		if last.span != nil {
			break
		}
	}
	return last
}

func (w *spanWalker) isCall(cause critical.Cause) bool {
	if !watch.QueueWaits.Has(cause.State) {
		return cause.State == trace.BlockedNetwork
	}
	return w.watcher.IsCall(cause.Stack) || w.clients.Of(cause.Stack, w.stacks)
}

// followSpan notes a span's steps, last first.
func (w *spanWalker) followSpan(s *Span) {
	life := trace.Window{From: s.Start, To: s.End()}
	w.Follow(s.end, life, func(k *critical.Walk, cause critical.Cause, rest trace.Window) {
		call := w.isCall(cause)
		for more := true; more; more = rest.Length() > 0 {
			last := w.turnBefore(k, rest.To)
			step := Step{trace.Window{From: max(rest.From, last.since), To: rest.To}, cmp.Or(last.span, s), call, cause}
			if last.since >= rest.From {
				cause, step.cause = cause.SplitAt(last.stack)
			}
			rest.To = step.From
			if !s.Nested {
				s.Steps = append(s.Steps, step)
			}
			if !call || step.Span != s {
				continue
			}
			if s.Calling == (trace.Window{}) {
				gaveUp := cause.TimedOut() || w.cancels.Of(k.EndedBy, w.stacks)
				s.Answered = !s.CutAtEnd && cause.State == trace.BlockedNetwork && !gaveUp
			}
			s.Calling = s.Calling.Cover(step.Window)
		}
	})
}

// followArrival goes on backwards from a span's start. A request that has arrived
// waits for a processor before any code can begin its span.
func (w *spanWalker) followArrival(s *Span) {
	const mostSteps = 1000
	const incidental trace.StateSet = 1<<trace.BlockedPreempted | 1<<trace.BlockedAssist
	s.Arrival = s.Start
	if s.begin.Head == journal.None {
		return
	}
	var steps []Step
	w.Follow(s.begin, trace.Window{To: s.Start}, func(k *critical.Walk, cause critical.Cause, stretch trace.Window) {
		underWay := cause.State != trace.NotExist && !cause.State.Blocked() || incidental.Has(cause.State)
		if underWay && len(steps) < mostSteps {
			steps = append(steps, Step{Window: stretch, Span: s, cause: cause})
			return
		}
		// The trace gives no reason for the wait of a connection that has been idle since before it began.
		listens := cause.State == trace.BlockedNetwork || cause.State == trace.BlockedUnknown
		if listens && !cause.TimedOut() && !w.watcher.IsCall(cause.Stack) {
			s.Arrival, s.Steps = stretch.To, append(s.Steps, steps...)
		}
		k.Stop()
	})
}
