package verdict

import (
	"fmt"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/stack"
)

// ConnectionChurn is connections that are opened again and again.
const ConnectionChurn ID = "connection-churn"

// connectionChurn proposes the time that goes on opening connections, if many are opened.
func connectionChurn(f *facts, a *account) []candidate {
	var opened int64
	for _, s := range f.Syscalls {
		if s.Stack.Has("syscall.connect") {
			opened += s.Count
		}
	}
	opening := a.parts.where(func(p *part) bool {
		return p.meaning.Has(stack.Connects|stack.Handshake) ||
			p.standsIn && p.Waiter.Meaning().Has(stack.Connects) && !f.hasOwn(p.Stack)
	})
	// Goroutines that keep their connections open one each.
	if opened < often || len(opening) == 0 || float64(opened) < 2*f.callersAtOnce() {
		return nil
	}
	clients := opening.where(func(p *part) bool { return !p.standsIn })
	if len(clients) == 0 {
		clients = opening
	}
	at := f.locateCall(clients)
	c := a.propose(f, opening, at)
	c.Summary = fmt.Sprintf("%s opening connections in %s, %s of them in all.", a.spends(c.Cost), where(at),
		units.Count(opened))
	if share := opening.shareOf(stack.Handshake); share >= worthShowing {
		c.Summary += fmt.Sprintf(" %s of that goes on TLS handshakes.", units.Percent(share))
	}
	c.Advice = adviceAt(at, "Use connections again, so that one dial and handshake serve many requests: share one "+
		"client, read each response to its end and close it, and let the pool keep as many idle as are used at once.")
	c.Evidence["connections"] = float64(opened)
	return []candidate{*c}
}

// callersAtOnce returns how many goroutines wait for an answer at a time, where most do.
func (f *facts) callersAtOnce() (callers float64) {
	for _, call := range f.Calls {
		callers = max(callers, ratio(call.Total, call.Span.Length()))
	}
	return callers
}
