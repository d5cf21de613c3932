package watch

import (
	"cmp"
	"math"
	"slices"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/histogram"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// NetworkCall is the waits for an answer at one place. A server's wait for a request is none.
type NetworkCall struct {
	Stack stack.Stack
	// Place is the line of the user's own code, since all queries wait at one line of their driver.
	Place stack.Place
	tally.Tally
	Lengths histogram.Histogram
	Longest trace.Window
	// Series counts the times that a goroutine came here from some other wait. The rest of the calls followed in a row.
	Series int64

	function int32 // the same for all calls that one function makes, and not 0
}

// networkCalls finds the waits that the network ended, directly or through a
// goroutine that reads a connection for others, and that followed a request.
type networkCalls struct {
	window trace.Window
	list   []*NetworkCall
	sites  trace.PerStack[*NetworkCall]
	writes trace.PerStack[bool]
	// asked remembers answersTo, by the stack that waits and that of the last sending.
	asked map[[2]trace.StackID]bool
	last  []lastAnswer // by the stack that waits
	// stacks are those that have waited for an answer.
	stacks map[trace.StackID]bool
	// lengths are by the stack that waits, since one function may make calls of many kinds for its callers.
	lengths []histogram.Histogram
}

type lastAnswer struct {
	sent        trace.StackID
	asked, seen bool
}

func newNetworkCalls(window trace.Window, modules stack.Modules) *networkCalls {
	a := &networkCalls{
		window: window, asked: map[[2]trace.StackID]bool{}, stacks: map[trace.StackID]bool{},
		writes: trace.PerStack[bool]{Find: func(s stack.Stack) bool {
			return s.Library().Calls("net.") && s.Library().Calls("internal/poll.(*FD).Write", "net.(*netFD).connect")
		}},
	}
	functions := map[string]int32{}
	a.sites = trace.PerPlace(&a.list, modules.Place, func(s stack.Stack) *NetworkCall {
		name := modules.Place(s).Func
		functions[name] = cmp.Or(functions[name], int32(len(functions)+1))
		return &NetworkCall{Stack: s, Place: modules.Place(s), function: functions[name]}
	})
	return a
}

func (a *networkCalls) enterSyscall(g *goroutine, e *trace.Event, symbols *trace.Symbols) {
	if a.writes.Of(e.Stack, symbols) {
		g.sent, g.wrote = e.Stack, e.Stack
	}
}

// receiving are the states in which a goroutine may be given news by another.
const receiving = QueueWaits &^ (1 << trace.BlockedChanSend)

// wake reports whether the wait was for an answer.
func (a *networkCalls) wake(g, waker *goroutine, e *trace.Event, symbols *trace.Symbols) bool {
	direct := e.From == trace.BlockedNetwork
	sent := g.sent
	g.heard = 0
	if direct {
		// A goroutine that reads a connection for others wakes them all the time, and asks for nothing by that.
		g.heard, sent = e.Time, g.wrote
	} else if waker.heard <= e.Since() || !receiving.Has(e.From) {
		if e.From != trace.BlockedSync { // an unlock asks for nothing
			waker.sent = e.Stack // perhaps a request, for a goroutine that writes to a connection
		}
		if e.By() == slab.None {
			g.call = 0
		}
		return false
	}
	if !a.follows(g.stack, sent, symbols) {
		g.call = 0
		return false
	}
	g.answers = min(g.answers, math.MaxUint8-1) + 1
	if call := a.sites.Of(g.stack, symbols); call != nil && a.window.Holds(e.Since(), e.Time) {
		call.Add(e.Since(), e.Time)
		if g.call != call.function {
			call.Series, g.call = call.Series+1, call.function
		}
		slab.Grow(&a.lengths, slab.Slot(g.stack)).Add(e.Time - e.Since())
		if e.Time-e.Since() > call.Longest.Length() {
			call.Longest = trace.Window{From: e.Since(), To: e.Time}
		}
	}
	return true
}

func (a *networkCalls) follows(wait, sent trace.StackID, symbols *trace.Symbols) bool {
	last := slab.Grow(&a.last, slab.Slot(wait))
	if !last.seen || last.sent != sent {
		key := [2]trace.StackID{wait, sent}
		asked, ok := a.asked[key]
		if !ok {
			asked = answersTo(symbols.Stack(wait), symbols.Stack(sent))
			if len(a.asked) < maxHandoffs {
				a.asked[key] = asked
			}
		}
		*last = lastAnswer{sent, asked, true}
		if asked {
			a.stacks[wait] = true
		}
	}
	return last.asked
}

// answersTo reports whether a wait is for the answer to what was last sent. A client
// and a server both write and read in turn, but a client's code writes first.
func answersTo(wait, sent stack.Stack) bool {
	library := wait.Library()
	switch meaning := library.Meaning(); {
	case !wait.InModule() && !wait.Calls("net/http.(*Transport).roundTrip"):
		return false
	case wait.PoolSetting() != "" && !meaning.Has(stack.Connects):
		return false // whoever gives the place back has just had an answer, but to a request of its own
	case meaning.Has(stack.RoundTrip):
		return true
	case meaning.Has(stack.AwaitsRequest) || library.Calls("internal/poll.") && !library.Calls("net."):
		return false
	case library.Calls("internal/poll.(*FD).Write"):
		return true // the peer does not read
	}
	return sent.Precedes(wait)
}

func (a *networkCalls) result(symbols *trace.Symbols) []*NetworkCall {
	for id := range a.lengths {
		if lengths := &a.lengths[id]; lengths.Count() > 0 {
			a.sites.Of(trace.StackID(id), symbols).Lengths.Merge(lengths)
		}
	}
	return slices.DeleteFunc(a.list, func(c *NetworkCall) bool { return c.Count == 0 })
}
