package request

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"github.com/goscope/goscope/internal/analysis/spans"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/trace"
)

// step is a step in some recording, with its window in the request's time.
type step struct {
	spans.Step
	in   *Recording
	span *Span
}

// splicer joins the paths that each recording has of its own spans.
type splicer struct {
	byID      map[[8]byte]*Span
	calls     map[*Span][]*Span // by caller
	following map[*Span]bool
	steps     []step // last first
}

// followPath follows the first span's path. Where that waits for a call, it goes on in the callee.
func (r *Request) followPath(mostSteps int) {
	sp := &splicer{byID: map[[8]byte]*Span{}, calls: map[*Span][]*Span{}, following: map[*Span]bool{}}
	for _, s := range r.Spans {
		sp.byID[s.task.IDs.Span] = s
		if s.isCall() {
			sp.calls[s.parent] = append(sp.calls[s.parent], s)
			s.Queued = s.queuedCall()
		}
	}
	if first := r.Spans[0]; first.Parent != "" {
		first.Queued = first.task.Start - first.task.Arrival
	}
	sp.follow(r.Spans[0], trace.Window{To: r.Duration})
	slices.Reverse(sp.steps)
	r.Path = Path{
		States: map[string]time.Duration{}, Services: map[string]time.Duration{}, Parts: partsOf(sp.steps),
		Steps: longest(sp.steps, mostSteps),
	}
	for _, s := range sp.steps {
		s.span.OnPath += s.Length()
		if s.Call {
			s.span.Unrecorded += sp.unrecorded(s)
		}
	}
	r.warnOfUnrecorded()
	for _, part := range r.Path.Parts {
		r.Path.States[part.State] += part.Time
		r.Path.Services[part.Service] += part.Time
	}
}

// queuedCall returns how long a call was in its service before its span began.
func (s *Span) queuedCall() time.Duration {
	queued, wait := s.task.Start-s.task.Arrival, s.parent.calling()
	if s.Start-queued+clockSlack >= s.parent.Start {
		return queued
	}
	// An earlier call woke the goroutine that accepts or reads, and this one joined
	// the queue later. It is taken to have travelled as long as its answer did.
	if !s.wasAnswered() {
		return 0
	}
	travel := max(0, wait.To-(s.Start+s.Duration))
	return min(queued, max(0, s.Start-wait.From-travel))
}

// calling covers a span's own waits for another process.
func (s *Span) calling() trace.Window {
	return trace.Window{From: s.in.Start + s.task.Calling.From, To: s.in.Start + s.task.Calling.To}
}

// unrecorded returns how much of a wait that stayed the caller's may be a callee's. The rest is the network's.
func (sp *splicer) unrecorded(wait step) time.Duration {
	calling, isCalled := wait.span.calling(), false
	for _, callee := range sp.calls[wait.span] {
		extent := callee.extent()
		if callee.Cut == "end" && extent.To <= wait.From || callee.Cut == "start" && extent.From >= wait.To {
			return wait.Length()
		}
		isCalled = isCalled || extent.From < calling.To && extent.To > calling.From
	}
	if isCalled {
		return 0
	}
	return wait.Length()
}

func (r *Request) warnOfUnrecorded() {
	var total time.Duration
	for _, s := range r.Spans {
		total += s.Unrecorded
	}
	if total > r.Duration/10 {
		most := slices.MaxFunc(r.Spans, func(a, b *Span) int { return cmp.Compare(a.Unrecorded, b.Unrecorded) })
		r.warnf("for %s of the path, the other end of a call is in no recording, so it all shows as waiting, "+
			"most in %q in %s: if that calls a Go service, add a recording of it that covers the call",
			units.Duration(total), most.Name, most.Service)
	}
}

// extent is the time for which a span has a path.
func (s *Span) extent() trace.Window {
	return trace.Window{From: s.Start - s.Queued, To: s.Start + s.Duration}
}

// follow adds the steps of a span that lie in a window.
func (sp *splicer) follow(of *Span, window trace.Window) {
	sp.following[of] = true
	defer delete(sp.following, of)
	steps, start := of.task.Steps, of.in.Start
	steps = steps[:sort.Search(len(steps), func(i int) bool { return start+steps[i].From >= window.To })]
	for _, local := range slices.Backward(steps) {
		if start+local.To < window.From {
			if local.Length() == 0 { // a sample, whose run may reach into the window
				continue
			}
			return
		}
		s := step{local, of.in, sp.byID[local.Span.IDs.Span]}
		s.From, s.To = max(start+local.From, window.From), min(start+local.To, window.To)
		switch {
		case s.Length() == 0 && local.Length() > 0: // it only touches the window
		case s.Call:
			sp.wait(s)
		default:
			sp.steps = append(sp.steps, s)
		}
	}
}

// wait gives as much of a wait as it can to the calls that it is for. The rest stays the caller's.
func (sp *splicer) wait(rest step) {
	for rest.Length() > 0 {
		callee := sp.lastCallee(rest)
		if callee == nil {
			sp.steps = append(sp.steps, rest)
			return
		}
		extent := callee.extent()
		if after := rest; extent.To < rest.To {
			after.From, rest.To = extent.To, extent.To
			sp.steps = append(sp.steps, after)
		}
		from := max(extent.From, rest.From)
		sp.follow(callee, trace.Window{From: from, To: rest.To})
		rest.To = from
	}
}

// lastCallee returns the call that held up the end of a wait, or nil. That is the last to
// end in it, and otherwise one that goes on, as under a streamed answer or a timeout.
func (sp *splicer) lastCallee(wait step) (last *Span) {
	caller := wait.span
	endsInWait := func(s *Span) bool { return s.extent().To <= wait.To }
	for _, s := range sp.calls[caller] {
		switch extent := s.extent(); {
		case extent.From >= wait.To || extent.To <= wait.From || extent.Length() == 0 || sp.following[s]:
		case extent.To > caller.extent().To+clockSlack && len(caller.children) > 1: // one of several, and left behind
		case last == nil || cmp.Or(trueFirst(endsInWait(s), endsInWait(last)),
			cmp.Compare(last.extent().To, extent.To)) < 0:
			last = s
		}
	}
	return last
}

// partsOf adds up steps by service, the name of their span, function and state.
func partsOf(steps []step) []Part {
	type group struct {
		in   *Recording
		name string
	}
	var groups []group
	members := map[group][]spans.Step{}
	for _, s := range steps {
		g := group{s.in, s.span.Name}
		if members[g] == nil {
			groups = append(groups, g)
		}
		members[g] = append(members[g], s.Step)
	}
	parts, index := []Part{}, map[[4]string]int{}
	for _, g := range groups {
		found, bySamples := g.in.spans.Parts(members[g])
		for _, part := range found {
			rough := !bySamples && part.State == trace.Running.String()
			key := [4]string{g.in.Service, g.name, part.Func, part.State}
			if at, ok := index[key]; ok { // in another replica
				parts[at].Time, parts[at].Rough = parts[at].Time+part.Time, parts[at].Rough || rough
			} else {
				index[key], parts = len(parts), append(parts, Part{g.in.Service, g.name, part, rough})
			}
		}
	}
	slices.SortStableFunc(parts, func(a, b Part) int { return cmp.Compare(b.Time, a.Time) })
	return parts
}

// longest returns the longest runs of steps that have one span and one state.
func longest(steps []step, most int) []Step {
	type run struct {
		trace.Window
		steps []step
	}
	var runs []run
	for len(steps) > 0 {
		n, first := 0, &steps[0]
		var window trace.Window
		isAlike := func(s step) bool { return s.span == first.span && s.in == first.in && s.State() == first.State() }
		for ; n < len(steps) && isAlike(steps[n]); n++ {
			if steps[n].Length() > 0 { // a sample says nothing of where its run ends
				window = window.Cover(steps[n].Window)
			}
		}
		if window.Length() > 0 {
			runs = append(runs, run{window, steps[:n]})
		}
		steps = steps[n:]
	}
	slices.SortStableFunc(runs, func(a, b run) int { return cmp.Compare(b.Length(), a.Length()) })
	list := []Step{}
	for _, r := range runs[:min(most, len(runs))] {
		s := Step{Start: r.From, SpanID: r.steps[0].span.ID, Part: partsOf(r.steps)[0]}
		s.Time = r.Length()
		list = append(list, s)
	}
	slices.SortFunc(list, func(a, b Step) int { return cmp.Compare(a.Start, b.Start) })
	return list
}
