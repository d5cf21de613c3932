package annotation

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// Call is the round trips that the tasks of one name make from one line of the user's code.
type Call struct {
	stack.Place
	// Kind is "sql", "http", "grpc", "redis" or "other".
	Kind string `json:"kind"`
	// PerTask and Time are means over the complete tasks.
	PerTask float64       `json:"per_task"`
	Time    time.Duration `json:"time_ns"`
	// Stack is the one from which most were made.
	Stack stack.Stack `json:"-"`
}

// requestTotals is what the tasks of one name did as requests, and asked of others.
type requestTotals struct {
	requests, streams int64
	older             int64 // of the requests
	facts             trace.Request
	handlers          map[trace.FrameID]int64
	trips             map[trace.StackID]*tasks.RoundTrips
}

func (t *requestTotals) addRequest(in *tasks.Record) {
	if in.Request == 0 {
		return
	}
	t.requests++
	t.facts |= in.Request
	if in.Request.Has(trace.Streams) {
		t.streams++
	}
	if in.Request.Has(trace.Older) {
		t.older++
	}
	if in.Handler != 0 {
		t.handlers[in.Handler]++
	}
}

// joinOlderRequests counts those that were routed before the trace began, and so
// have only their handler's name, with that handler's endpoint if it has just one.
func (a *Consumer) joinOlderRequests(symbols trace.Symbols) {
	for id, older := range a.tasks {
		if older == nil || older.older == 0 || older.older < older.requests {
			continue
		}
		handler := symbols.Frame(older.usualHandler()).Func
		endpoints := slices.DeleteFunc(slices.Clone(a.tasks), func(t *nameTotals) bool {
			return t == nil || t == older || symbols.Frame(t.usualHandler()).Func != handler
		})
		if len(endpoints) != 1 || symbols.Name(trace.NameID(id)) != stack.Short(handler) {
			continue
		}
		endpoint := endpoints[0]
		if older.incomplete.Max() > max(endpoint.durations.Max(), endpoint.incomplete.Max()) {
			continue // such as a long poll, on a route that the trace does not show
		}
		endpoint.requests += older.requests
		endpoint.streams += older.streams
		endpoint.incomplete.Merge(&older.incomplete)
		endpoint.slowest.Merge(a.opts.Top, &older.slowest)
		a.tasks[id] = nil
	}
}

// usualHandler is 0 if none showed.
func (t *requestTotals) usualHandler() (most trace.FrameID) {
	for _, handler := range slices.Sorted(maps.Keys(t.handlers)) {
		if t.handlers[handler] > t.handlers[most] {
			most = handler
		}
	}
	return most
}

func (t *requestTotals) addTrips(in *tasks.Record) {
	for _, trips := range in.Trips {
		if sum := t.trips[trips.Stack]; sum != nil {
			sum.Count += trips.Count
			sum.Time += trips.Time
		} else {
			t.trips[trips.Stack] = new(trips)
		}
	}
}

// describe completes the annotation of a task.
func (t *requestTotals) describe(a *Annotation, modules stack.Modules, symbols trace.Symbols) {
	a.IsRequest, a.Streams, a.Kind = 2*t.requests > a.Count, 2*t.streams > a.Count, t.facts.Kind()
	a.Handler = symbols.Frame(t.usualHandler()).Place()
	a.Calls = t.calls(max(1, a.Count-a.Incomplete), modules, symbols)
}

func (t *requestTotals) calls(complete int64, modules stack.Modules, symbols trace.Symbols) []Call {
	mostFirst := func(a, b *tasks.RoundTrips) int {
		return cmp.Or(cmp.Compare(b.Count, a.Count), cmp.Compare(a.Stack, b.Stack))
	}
	calls := []Call{}
	for _, trips := range slices.SortedFunc(maps.Values(t.trips), mostFirst) {
		s := symbols.Stack(trips.Stack)
		call := Call{Place: modules.Place(s), Kind: s.CallKind(), Stack: s}
		i := slices.IndexFunc(calls, func(c Call) bool { return c.Place == call.Place && c.Kind == call.Kind })
		if i < 0 {
			i, calls = len(calls), append(calls, call)
		}
		calls[i].PerTask += tally.Ratio(trips.Count, complete)
		calls[i].Time += trips.Time / time.Duration(complete)
	}
	for i := range calls {
		calls[i].PerTask = math.Round(calls[i].PerTask*1e4) / 1e4
	}
	slices.SortStableFunc(calls, func(a, b Call) int { return cmp.Compare(b.Time, a.Time) })
	return calls
}

// divideTime scales the paths of the sample to the mean of all.
func (a *Annotation) divideTime() {
	var sampled time.Duration
	a.Spent = map[string]time.Duration{}
	for i := range a.ByStack {
		a.Spent[a.ByStack[i].Activity()] += a.ByStack[i].Total
		sampled += a.ByStack[i].Total
	}
	for activity, spent := range a.Spent {
		a.Spent[activity] = time.Duration(float64(a.Mean()) * float64(spent) / float64(sampled))
	}
}

// Mean returns how long a complete one takes.
func (a *Annotation) Mean() time.Duration {
	if a.Distribution == nil {
		return 0
	}
	return a.Total / time.Duration(a.Count-a.Incomplete)
}
