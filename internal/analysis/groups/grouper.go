package groups

import (
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// origin is what is known of where some goroutines come from. Either part may
// be missing: a trace gives no site for goroutines older than itself, and
// behind a wrapper such as wg.Go the entry only shows if a stack is recorded.
type origin struct {
	entry   string      // the first function that is not a wrapper
	runtime bool        // follows from entry
	serves  bool        // so does this: they call HTTP handlers, and a profiler's would make them its own
	site    stack.Place // the statement that started them
}

type originID uint32

const unknownOrigin originID = 0

// Grouper follows the origin of every live goroutine, for a consumer that
// groups them. Groups are only named at the end, when all origins are known.
type Grouper struct {
	live    []membership // by slot
	pending int          // how many of them still lack an entry
	list    []origin     // by originID
	ids     map[origin]originID
	entries map[string]stack.Place // a place in each entry function

	// Stacks are looked at once: these remember the answers, by StackID.
	created []lastOrigin
	refined []lastOrigin
	known   map[originKey]originID
}

type membership struct {
	origin  originID
	pending bool // the entry is not yet known, or may yet be a profiler's
	runtime bool
	looks   uint8 // at the stacks of one that serves
}

// mostLooks is enough for a request to reach its handler. A connection that has
// been busy for longer is the program's, even if a proxy sends it a profiler's request.
const mostLooks = 64

// originKey is a question: which origin does a stack give, in a context?
type originKey struct {
	stack   trace.StackID
	context uint32 // the entry stack at a creation; otherwise the origin so far
	created bool
}

// lastOrigin saves the map lookup when a stack comes in the same context as last time.
type lastOrigin struct {
	context uint32
	origin  originID
	valid   bool
}

// NewGrouper returns a Grouper that has seen no event.
func NewGrouper() *Grouper {
	return &Grouper{
		live: make([]membership, 1), list: []origin{{}},
		ids: map[origin]originID{{}: 0}, entries: map[string]stack.Place{}, known: map[originKey]originID{},
	}
}

func (o *Grouper) intern(value origin) originID {
	id, ok := o.ids[value]
	if !ok {
		id = originID(len(o.list))
		o.list, o.ids[value] = append(o.list, value), id
	}
	return id
}

func (o *Grouper) assign(g slab.Slot, id originID) {
	m := slab.Grow(&o.live, g)
	o.forget(g)
	m.origin, m.runtime = id, o.list[id].runtime
	if o.list[id].entry == "" || o.list[id].serves {
		m.pending = true
		o.pending++
	}
}

// forget gives up on learning a goroutine's entry, as when it has ended.
func (o *Grouper) forget(g slab.Slot) {
	if m := &o.live[g]; m.pending {
		m.pending = false
		o.pending--
	}
}

// introduce must see every GoFound and GoCreate.
func (o *Grouper) introduce(e *trace.Event, symbols *trace.Symbols) {
	slab.Grow(&o.live, e.G).looks = 0
	switch {
	case e.Kind == trace.GoCreate:
		o.assign(e.G, o.lookup(&o.created, originKey{e.Stack, uint32(e.Entry()), true}, symbols))
	case e.GoID() == trace.MainGoroutine:
		o.assign(e.G, o.intern(origin{entry: "main.main"})) // also while packages initialise
	default:
		o.assign(e.G, unknownOrigin)
	}
}

// canLearnFrom reports whether e may reveal an entry, and so must go to learn.
func (o *Grouper) canLearnFrom(e *trace.Event) bool {
	return o.pending > 0 && o.live[e.StackOwner()].pending && e.Stack != trace.NoStack
}

func (o *Grouper) learn(e *trace.Event, symbols *trace.Symbols) {
	// The bottom of a deep stack, and of most CPU samples, may be cut off.
	if depth := symbols.Depth(e.Stack); depth > trace.SurelyWhole ||
		e.Kind == trace.CPUSample && symbols.Stack(e.Stack)[depth-1].Func != "runtime.goexit" {
		return
	}
	g := e.StackOwner()
	o.assign(g, o.lookup(&o.refined, originKey{stack: e.Stack, context: uint32(o.live[g].origin)}, symbols))
	if m := &o.live[g]; o.list[m.origin].serves {
		m.looks++
		if m.looks == mostLooks {
			o.forget(g)
		}
	}
}

func (o *Grouper) lookup(cache *[]lastOrigin, key originKey, symbols *trace.Symbols) originID {
	last := slab.Grow(cache, slab.Slot(key.stack))
	if !last.valid || last.context != key.context {
		id, ok := o.known[key]
		if !ok {
			id = o.intern(o.derive(key, symbols))
			o.known[key] = id
		}
		*last = lastOrigin{key.context, id, true}
	}
	return last.origin
}

func (o *Grouper) derive(key originKey, symbols *trace.Symbols) origin {
	var site stack.Place
	frames := symbols.Stack(key.stack)
	if key.created {
		site = frames.Innermost(func(f stack.Frame) bool { return !stack.IsPlumbing(f.Func, f.File) })
		frames = symbols.Stack(trace.StackID(key.context))
	} else {
		site = o.list[key.context].site
	}
	if i := frames.Profiler(); i >= 0 {
		return origin{entry: frames[i].Func, runtime: true, site: site}
	}
	if !key.created && o.list[key.context].serves {
		return o.list[key.context]
	}
	i := frames.Entry()
	if i < 0 {
		return origin{site: site}
	}
	entry := frames[i].Place()
	if site != (stack.Place{}) && mayLackCaller(frames[:i]) && !isLiteralAt(entry, site) {
		return origin{site: site}
	}
	name := strings.TrimSuffix(entry.Func, "-fm") // a method value
	if _, ok := o.entries[name]; !ok {
		o.entries[name] = entry
	}
	return origin{name, stack.StartsRuntimeGoroutine(name), stack.ServesHTTP(name), site}
}

// mayLackCaller reports whether a function with these callees was preempted by
// a signal, in itself or in what it inlines. If it has no frame of its own, the
// runtime's unwinding then skips its caller.
func mayLackCaller(callees stack.Stack) bool {
	const inlined = 2
	return slices.ContainsFunc(callees[max(0, len(callees)-1-inlined):], func(f stack.Frame) bool {
		return f.Func == "runtime.asyncPreempt"
	})
}

// Observe must see every event, before Retire does.
func (o *Grouper) Observe(e *trace.Event, symbols *trace.Symbols) {
	if e.Kind <= trace.GoCreate {
		o.introduce(e, symbols)
	}
	if o.canLearnFrom(e) {
		o.learn(e, symbols)
	}
}

// Retire takes a GoExit or GoCut, and returns the index in Names of that goroutine's group.
func (o *Grouper) Retire(e *trace.Event) int {
	o.forget(e.G)
	return int(o.live[e.G].origin)
}

// Of returns the index in Names of a live goroutine's group, and whether that is final.
func (o *Grouper) Of(g slab.Slot) (group int, final bool) {
	return int(o.live[g].origin), !o.live[g].pending
}
