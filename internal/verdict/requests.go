package verdict

import (
	"cmp"
	"maps"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// servesOthers reports whether requests from other processes are what the program is for.
func (f *facts) servesOthers() bool {
	var requests tally.Tally
	askedInRequests := map[stack.Place]bool{}
	for _, a := range f.Annotations {
		if a.IsRequest && !a.Streams && len(a.ByStack) > 0 {
			requests.Merge(tally.Tally{Count: a.Count - a.Incomplete, Total: a.Total})
			for _, call := range a.Calls {
				askedInRequests[call.Place] = true
			}
		}
	}
	// Calls that could be these same requests, seen from their clients.
	var asked int64
	helpers, accepted := f.requestsHelpers(), f.startedOnAccept()
	for _, call := range f.Calls {
		meaning, group := call.Stack.Meaning(), call.Stack.Group()
		dialsForAnother := call.Stack.Has("net/http.(*Transport).dialConn") // whose own wait is counted
		mayBeRequest := !meaning.Has(stack.SQL|stack.Redis) && !dialsForAnother &&
			(meaning.Has(stack.AwaitsAnswer) || f.hasOwn(call.Stack))
		isServers := askedInRequests[call.Place] || call.Stack.Phase() != stack.NoPhase || helpers[group] ||
			accepted[group] || f.readers[group]
		if mayBeRequest && !isServers {
			asked += call.Count
		}
	}
	// A daemon that answers a health check now and then is there for its other work.
	other := f.work.where(func(p *part) bool { return p.Stack.InModule() && !helpers[p.Stack.Group()] })
	return requests.Count >= often && 2*asked < requests.Count && requests.Total >= scaled(other.total(), goodPart) &&
		f.Program != nil && (f.waitsForWork() || f.waitsInFewSyscalls())
}

// requestsHelpers returns the groups that handlers start or hand work to, and those that
// these start. They cannot be the requests' clients.
func (f *facts) requestsHelpers() map[string]bool {
	helpers := map[string]bool{}
	isHandlers := func(s stack.Stack) bool { return s.Phase() == stack.Handling && f.hasOwn(s.WithinHandler()) }
	for _, b := range f.Births {
		helpers[b.Group] = helpers[b.Group] || isHandlers(b.Creator)
	}
	for i := range f.Handoffs {
		switch h := &f.Handoffs[i]; {
		case h.Count < often || !isQueueWait(h):
		case isHandlers(h.Waker):
			helpers[h.Waiter.Group()] = true
		case isHandlers(h.Waiter):
			helpers[h.Waker.Group()] = true
		}
	}
	starters := maps.Clone(helpers)
	starters[""], starters["main.main"] = false, false // main starts everything
	for _, b := range f.Births {
		helpers[b.Group] = helpers[b.Group] || starters[b.Stack.Group()]
	}
	return helpers
}

// weighForRequests finds what each candidate would save of the time of all requests,
// and the endpoint that suffers most. It drops those that say nothing of them or of the user's code.
func (f *facts) weighForRequests(candidates []*candidate) []*candidate {
	return slices.DeleteFunc(candidates, func(c *candidate) bool {
		if c.account.isOfRequest() {
			f.weighForEndpoint(c)
			return false
		}
		if c.Cost == 0 || c.ID == Deadlock || c.ID == CPUStarved || c.account != nil && c.account.of != nil {
			return false
		}
		if c.ID == MemoryLimit { // it slows every request, wherever the memory is allocated
			c.saving = scaled(f.requestTime(), c.share)
			return false
		}
		endpoint := f.endpointUnder(c.Culprit)
		if endpoint == nil && (c.ID == NetworkWait || c.ID == RepeatedCalls) {
			return !c.holdsUpClients // no request waits for these calls
		}
		if endpoint == nil && c.ID == SchedulerLatency { // work in the background, for which requests wait all the same
			c.saving = f.requestsRunnable()
		}
		if endpoint == nil {
			// A library's idle connections and background loops hold nobody up.
			return c.Culprit.Func != "" && !f.isOwn(c.Culprit) && c.ID != GCPressure
		}
		c.Task, c.saving = endpoint.of.Name, c.Cost*time.Duration(max(1, c.occasions))
		return c.isAccounted
	})
}

func (f *facts) isOwn(p stack.Place) bool {
	return f.owner(stack.Frame{Func: p.Func, File: p.File}) == stack.Own
}

func (f *facts) weighForEndpoint(c *candidate) {
	a := c.account
	if a.isTail {
		const slowShare = 0.01
		c.saving = scaled(c.Cost, max(1, slowShare*float64(a.count())))
		return
	}
	c.saving = max(c.saving, c.Cost*time.Duration(a.count()))
	if a.count() >= often {
		c.noticeable = cmp.Or(c.noticeable, noticeableInEach)
	} else {
		c.noticeable = 0
	}
}

// endpointUnder returns the account of the requests with the most time under a function, or nil if none have any.
func (f *facts) endpointUnder(culprit stack.Place) (endpoint *account) {
	var longest time.Duration
	for _, a := range f.subjectAccounts() {
		under := a.parts.where(func(p *part) bool { return p.located.Has(culprit.Func) || p.Waiter.Has(culprit.Func) })
		if time := under.total() * time.Duration(a.count()); time > longest {
			endpoint, longest = a, time
		}
	}
	return endpoint
}

// worstTail is about the endpoint with the highest p99. It returns "" if that is hardly more than its p50.
func (f *facts) worstTail() string {
	const forP99 = 100 // with fewer requests it is only the slowest one's, and counts for less
	badness := func(a *account) time.Duration { return a.of.P99 * time.Duration(min(forP99, a.count())) }
	worst := slices.MaxFunc(f.subjectAccounts(), func(a, b *account) int {
		return cmp.Compare(badness(a), badness(b))
	}).of
	if worst.Tail == nil || ratio(worst.P99-worst.P50, worst.P50) < goodPart {
		return ""
	}
	tail := f.tailAccount(worst)
	if tail.time <= 0 {
		return ""
	}
	f.locateParts(tail, true)
	top := f.answerParts(tail.withQueues())[0]
	if top.State == trace.Running.String() && !f.isOwn(top.Culprit) {
		top.Culprit = stack.Place{} // a few slow requests have too few samples to say where
	}
	return tail.spends(top.Time) + " " + top.words() + "."
}

// perInstance returns how often a mean task does something that shows on its path.
func (a *account) perInstance(does func(*critical.StackTime) bool) float64 {
	var sampled time.Duration
	var count int64
	for i := range a.of.ByStack {
		spent := &a.of.ByStack[i]
		sampled += spent.Total
		if !spent.BehindPool && !spent.BehindLock && does(spent) {
			count += spent.Count
		}
	}
	return float64(count) * ratio(a.of.Mean(), sampled)
}

// requestsRunnable returns the time for which all requests together waited for a processor.
func (f *facts) requestsRunnable() (total time.Duration) {
	for _, a := range f.subjectAccounts() {
		waits := a.parts.where(func(p *part) bool { return p.State == trace.Runnable.String() })
		total += waits.total() * time.Duration(a.count())
	}
	return total
}

// requestTime returns that of all requests together.
func (f *facts) requestTime() (total time.Duration) {
	for _, a := range f.subjectAccounts() {
		total += a.of.Total
	}
	return total
}
