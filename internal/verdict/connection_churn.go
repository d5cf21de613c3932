package verdict

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/trace"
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
	// The goroutine that dials may run nothing but Go's library.
	if named := clients.where(func(p *part) bool { return p.located.InModule() }); len(named) > 0 {
		clients = named
	}
	at := f.locateCall(clients)
	c := a.propose(f, opening, at)
	c.Summary = fmt.Sprintf("%s opening connections in %s, %s of them in all.", a.spends(c.Cost), where(at),
		units.Count(opened))
	if share := opening.shareOf(stack.Handshake); share >= worthShowing {
		c.Summary += fmt.Sprintf(" %s of that goes on TLS handshakes.", units.Percent(share))
	}
	if a.of != nil && !a.isTail {
		connects, handshakes := a.perInstance(dials), a.perInstance(greets)
		c.Evidence["connects_per_task"], c.Evidence["handshakes_per_task"] = connects, handshakes
		made := fmt.Sprintf("%.1f connects", connects)
		if handshakes > 0 {
			made += fmt.Sprintf(" and %.1f TLS handshakes", handshakes)
		}
		c.Summary += fmt.Sprintf(" On average a %s makes %s.", a.of.Noun(), made)
		c.noticeable = noticeableByShape
	}
	c.Advice = "Use connections again, so that one dial and handshake serve many requests. " +
		cmp.Or(churnCauses[clients.heaviest().located.CallKind()], churnCauses["other"])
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

// churnCauses are the usual ones, by the kind of call.
var churnCauses = map[string]string{
	"http": "The usual causes are a new Client or Transport for each call, a response that is not read to its end " +
		"and closed, DisableKeepAlives, and MaxIdleConnsPerHost, which is 2 unless it is set.",
	"sql": "The usual causes are a new pool for each call, a short lifetime, " +
		"and SetMaxIdleConns, which is 2 unless it is set.",
	"redis": "The usual causes are a new client for each call, and a pool that keeps none idle, " +
		"as redigo's does unless MaxIdle is set.",
	"other": "Share one client, read each response to its end and close it, " +
		"and let the pool keep as many idle as are used at once.",
}

func dials(t *critical.StackTime) bool {
	return t.Reason == trace.Syscall && t.Stack.Has("syscall.connect")
}

// greets reports whether it is the first write of a TLS client.
func greets(t *critical.StackTime) bool {
	i := slices.IndexFunc(t.Stack, func(f stack.Frame) bool { return f.Func == "crypto/tls.(*Conn).clientHandshake" })
	return t.Reason == trace.Syscall && i > 0 && t.Stack[i-1].Func == "crypto/tls.(*Conn).writeHandshakeRecord"
}
