package analysis

import (
	"slices"

	"github.com/goscope/goscope/internal/histogram"
	"github.com/goscope/goscope/internal/slab"
	"github.com/goscope/goscope/internal/trace"
)

// NetworkCall is the waits for an answer at one place. A server's wait for a request is none.
type NetworkCall struct {
	Stack Stack
	Tally
	Lengths histogram.Histogram
	Longest Window
}

// networkCalls finds the waits that the network ended, directly or through a
// goroutine that reads a connection for others, and that followed a request.
type networkCalls struct {
	window Window
	list   []*NetworkCall
	sites  stackFacts[*NetworkCall]
	writes stackFacts[bool]
	// asked remembers answersTo, by the stack that waits and that of the last sending.
	asked map[[2]trace.StackID]bool
	last  []lastAnswer // by the stack that waits
	// stacks are those that have waited for an answer.
	stacks map[trace.StackID]bool
}

type lastAnswer struct {
	sent        trace.StackID
	asked, seen bool
}

func newNetworkCalls(window Window) *networkCalls {
	a := &networkCalls{
		window: window, asked: map[[2]trace.StackID]bool{}, stacks: map[trace.StackID]bool{},
		writes: stackFacts[bool]{find: func(s Stack) bool {
			return s.Library().Calls("net.") && s.Library().Calls("internal/poll.(*FD).Write", "net.(*netFD).connect")
		}},
	}
	a.sites = perPlace(&a.list, func(s Stack) *NetworkCall { return &NetworkCall{Stack: s} })
	return a
}

func (a *networkCalls) enterSyscall(g *actor, e *trace.Event, symbols *trace.Symbols) {
	if a.writes.of(e.Stack, symbols) {
		g.sent = e.Stack
	}
}

// receiving are the states in which a goroutine may be given news by another.
const receiving = QueueWaits &^ (1 << trace.BlockedChanSend)

func (a *networkCalls) wake(g, waker *actor, e *trace.Event, symbols *trace.Symbols) {
	direct := e.From == trace.BlockedNetwork
	if g.heard = 0; direct {
		g.heard = e.Time
	} else if waker.heard <= e.Since() || !receiving.Has(e.From) {
		waker.sent = e.Stack // perhaps a request, for a goroutine that writes to a connection
		return
	}
	if !a.follows(g, symbols) {
		return
	}
	if call := a.sites.of(g.stack, symbols); call != nil && a.window.holds(e.Since(), e.Time) {
		call.add(e.Since(), e.Time)
		if call.Lengths.Add(e.Time - e.Since()); e.Time-e.Since() > call.Longest.Length() {
			call.Longest = Window{e.Since(), e.Time}
		}
	}
}

func (a *networkCalls) follows(g *actor, symbols *trace.Symbols) bool {
	last := slab.Grow(&a.last, slab.Slot(g.stack))
	if !last.seen || last.sent != g.sent {
		key := [2]trace.StackID{g.stack, g.sent}
		asked, ok := a.asked[key]
		if !ok {
			if asked = answersTo(symbols.Stack(g.stack), symbols.Stack(g.sent)); len(a.asked) < maxHandoffs {
				a.asked[key] = asked
			}
		}
		if *last = (lastAnswer{g.sent, asked, true}); asked {
			a.stacks[g.stack] = true
		}
	}
	return last.asked
}

// answersTo reports whether a wait is for the answer to what was last sent. A client
// and a server both write and read in turn, but a client's code writes first.
func answersTo(wait, sent Stack) bool {
	switch library := wait.Library(); {
	case !wait.IsUsers() && !wait.Calls("net/http.(*Transport).roundTrip"):
		return false
	case library.Calls("net/http.(*Transport).roundTrip", "net/http.(*bodyEOFSignal).", "net/rpc.(*Client).", "net.(*Dialer).", "net.(*Resolver)."):
		return true
	case library.Calls("internal/poll.(*FD).Accept", "net/http.(*body).") || library.Calls("internal/poll.") && !library.Calls("net."):
		return false
	case library.Calls("internal/poll.(*FD).Write"):
		return true // the peer does not read
	}
	for i := 1; i <= min(len(wait), len(sent)); i++ {
		waitsAt, sentAt := wait[len(wait)-i], sent[len(sent)-i]
		if waitsAt.Func != sentAt.Func || waitsAt.Line != sentAt.Line {
			return waitsAt.Func == sentAt.Func && sentAt.Line < waitsAt.Line
		}
	}
	return false
}

func (a *networkCalls) result() []*NetworkCall {
	return slices.DeleteFunc(a.list, func(c *NetworkCall) bool { return c.Count == 0 })
}
