package verdict

import (
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/watch"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// serving returns what servers in this process spent their time on, and the time that their clients in it waited.
// A handler's plain sleep stays the network's time: it is how a program plays a distant peer.
func (f *facts) serving() (served parts, callTime time.Duration) {
	servers := f.servers
	clients := map[string]bool{}
	var waits []critical.StackTime
	for _, call := range f.Calls {
		if servers[call.Stack.Group()] {
			state := trace.BlockedNetwork
			waits = append(waits, critical.StackTime{
				Stack: call.Stack, State: state.String(), Reason: state, Tally: call.Tally, Call: true,
			})
		} else {
			clients[call.Stack.Group()] = true
			callTime += call.Total
		}
	}
	if callTime == 0 || len(servers) == 0 && !f.accepts() {
		return nil, 0
	}
	for _, h := range f.Handoffs {
		plainSleep := h.State == trace.BlockedSleep && !f.inLibraryCall(h.Waiter)
		if !servers[h.Waiter.Group()] || !f.hasOwn(h.Waiter) || h.State == trace.BlockedNetwork || plainSleep ||
			f.callAt(h.Waiter) != nil {
			continue
		}
		waits = append(waits, timeOf(&h))
	}
	work := f.work.where(func(p *part) bool { return !clients[p.Stack.Group()] })
	var queued time.Duration
	for _, g := range f.Groups {
		if !g.Runtime && !clients[g.Name] && f.coresAreFull(f.window) {
			queued += g.SchedWait
		}
	}
	return slices.Concat(f.partsOf(waits), work.scaledTo(work.total()+queued)), callTime
}

// findServers returns the groups that wait for requests and write answers.
func (f *facts) findServers() map[string]bool {
	writers, servers := map[string]bool{}, map[string]bool{}
	for _, s := range f.Syscalls {
		if usesSocket(s.Stack) && s.Stack.Calls("internal/poll.(*FD).Write") {
			writers[s.Stack.Group()] = true
		}
	}
	for _, h := range f.Handoffs {
		if h.State == trace.BlockedNetwork && writers[h.Waiter.Group()] && f.callAt(h.Waiter) == nil {
			servers[h.Waiter.Group()] = true
		}
	}
	// A connection that is used once may never have to wait for its request.
	if f.groups[stack.HTTPConnection] != nil {
		servers[stack.HTTPConnection] = true
	}
	return servers
}

// accepts reports whether the process listens for connections.
func (f *facts) accepts() bool {
	awaits := func(s stack.Stack) bool { return s.Meaning().Has(stack.AwaitsRequest) }
	return slices.ContainsFunc(f.Survivors, func(s *watch.Survivors) bool { return awaits(s.Stack) }) ||
		slices.ContainsFunc(f.Handoffs, func(h watch.Handoff) bool { return awaits(h.Waiter) })
}

// startedOnAccept returns the groups that serve connections.
// In a protocol where the server speaks first, as in SMTP, they look like clients.
func (f *facts) startedOnAccept() map[string]bool {
	started := map[string]bool{}
	for _, h := range f.Handoffs {
		if h.Waiter.Calls("internal/poll.(*FD).Accept") {
			for _, b := range f.Births {
				started[b.Group] = started[b.Group] || h.Waiter.Precedes(b.Stack)
			}
		}
	}
	return started
}

// servesUnseen reports whether a program that waits for work takes it from connections whose requests do not show.
func (f *facts) servesUnseen() bool {
	hasRequests := func(a annotation.Annotation) bool { return a.IsRequest && a.Count >= often }
	return f.Program != nil && f.accepts() && f.waitsForWork() &&
		len(f.readers) > 0 && !slices.ContainsFunc(f.Annotations, hasRequests)
}

// findReaders returns the groups that wait again and again for what a peer sends unasked, as on a WebSocket.
func (f *facts) findReaders() map[string]bool {
	readers := map[string]bool{}
	for _, h := range f.Handoffs {
		if h.State == trace.BlockedNetwork && h.Count >= often && usesSocket(h.Waiter) && h.Waiter.InModule() &&
			h.Waiter.Calls("internal/poll.(*FD).Read") && f.callAt(h.Waiter) == nil {
			readers[h.Waiter.Group()] = true
		}
	}
	return readers
}

func usesSocket(s stack.Stack) bool { return s.Library().Calls("net.") }

// callAt returns the waits for an answer at a stack's place, or nil if it waits for none.
func (f *facts) callAt(s stack.Stack) *watch.NetworkCall {
	own, place := f.Manifest.Modules.Place(s), s.Place()
	i := slices.IndexFunc(f.Calls, func(c *watch.NetworkCall) bool {
		return c.Place == own && c.Stack.Place() == place
	})
	if i < 0 {
		return nil
	}
	return f.Calls[i]
}

// unserved returns the share of a call's time that no goroutine of this process accounts for.
func (f *facts) unserved(call *watch.NetworkCall) float64 {
	if f.servers[call.Stack.Group()] {
		return 1
	}
	return 1 - f.servedShare
}
