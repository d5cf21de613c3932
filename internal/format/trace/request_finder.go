package trace

import (
	"slices"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/stack"
)

// requestFinder adds the tasks of requests to each chunk.
//
// A request begins when its goroutine is woken for it, so that its wait for a processor counts. That a wake-up
// brought a request, and not the end of the connection, shows later; if it did not, the task is taken back.
type requestFinder struct {
	stacks serverStacks
	names  requestNames
	live   []server // by slot
	last   TaskID
	// hijackers are the handlers that have been seen to take a connection over.
	hijackers map[FrameID]bool
	// forerunners are no handlers: another function of a chain has been seen to follow each.
	forerunners map[FrameID]bool

	// passes says that the chunks have their requests already.
	passes  bool
	chunk   *Chunk
	changes []change
	// firstInChunk is the lowest id whose beginning is still among the changes.
	firstInChunk TaskID
	chunks       int
}

// server is a goroutine that may serve requests.
type server struct {
	request
	// waits is the phase in which it is blocked, if that is one of waiting for a request.
	waits stack.Phase
	// isFresh says that it is from before the trace, and has not been seen between requests.
	isFresh bool
	// isConnection says that it has been seen between requests.
	isConnection bool
	// hijacked and fetches say that its connection is no longer HTTP's, and that it has served a profiler.
	hijacked, fetches bool
	// helps is the request that it was started for, on the goroutine in the slot owner.
	helps TaskID
	owner slab.Slot
}

// request is one under way, if it has an id.
type request struct {
	id      TaskID
	change  int32 // the index of its beginning
	handler FrameID
	inChain FrameID // the latest to run
	route   NameID
	facts   Request
	flushes uint8
	// isSure says that it has shown to be a request.
	isSure bool
	mark
}

func newRequestFinder() *requestFinder {
	return &requestFinder{
		last: FirstRequest - 1, live: make([]server, 1),
		hijackers: map[FrameID]bool{}, forerunners: map[FrameID]bool{},
		names: requestNames{
			table: newNameTable(), ofEmitter: []NameID{NoName, OtherNames},
			byHandler: map[FrameID]NameID{}, taken: map[string]bool{},
			routes: map[[2]NameID]map[string]NameID{},
		},
	}
}

// Consume implements [Consumer].
func (f *requestFinder) Consume(c *Chunk) {
	if f.passes {
		c.Symbols.names = f.names.table.names
		return
	}
	if c.begins != nil {
		c.begins.servers, c.begins.lastRequest = slices.Clone(f.live), f.last
	}
	f.names.renumber(c)
	if !f.stacks.update(c.Symbols) {
		f.dropRoutes(c)
		return
	}
	f.chunk, f.changes, f.firstInChunk = c, f.changes[:0], f.last+1
	f.chunks++
	var room [pickSize]uint16
	for from := 0; from < c.len; from += pickSize {
		for _, i := range f.pick(from, &room) {
			f.follow(int(i), &c.events[i%chunkCap])
		}
	}
	c.apply(f.changes)
	c.Symbols.names = f.names.table.names
}

// followed are the kinds that matter whatever their stack.
var followed = Kinds(GoFound, GoCreate, GoExit, GoCut, TaskEnd, Log)

// idle are the states in which a server may wait for a request.
const idle StateSet = 1<<BlockedNetwork | 1<<BlockedUnknown | 1<<BlockedChanReceive

// pick lists some of the events that may matter. It takes no branch, since that would be mispredicted.
func (f *requestFinder) pick(from int, room *[pickSize]uint16) []uint16 {
	var n uint
	events, tells, kinds := f.chunk.events[from:min(from+pickSize, f.chunk.len)], f.stacks.tells, followed
	for i := range events {
		e := &events[i]
		room[n%pickSize] = uint16(from + i)
		n += (uint(tells[e.Stack]) | uint(kinds>>(e.Kind%32)) | uint(idle>>(e.From%32))) & 1
	}
	return room[:n]
}

// dropRoutes is for a program that calls a router with no server, as a test does.
func (f *requestFinder) dropRoutes(c *Chunk) {
	f.changes = f.changes[:0]
	for i, e := range c.Of(Kinds(Log)) {
		if _, isRoute := f.names.methodOf(e.Name); isRoute {
			f.changes = append(f.changes, change{at: i, removes: true})
		}
	}
	c.apply(f.changes)
}

func (f *requestFinder) follow(i int, e *Event) {
	owner, seen := e.StackOwner(), &f.stacks.shows[e.Stack]
	if s := max(e.G, owner); int(s) >= len(f.live) {
		slab.Grow(&f.live, s)
	}
	g := &f.live[e.G]
	if e.Kind == GoFound {
		*g = server{isFresh: true}
		i++ // nothing can be said of it before this
	}
	if owner != slab.None && f.stacks.tells[e.Stack] != 0 {
		f.sight(i, e, owner, seen)
	}
	switch e.Kind {
	case GoCreate:
		f.create(i, e, seen)
	case GoUnblock:
		if g.waits != stack.NoPhase {
			f.begin(i+1, e, e.G).Opener = GoUnblock
			if g.waits == stack.IdleWorker {
				g.facts |= ByGRPC
			}
			g.waits = stack.NoPhase
		}
	case GoExit:
		f.end(i, e, e.G, 0)
		*g = server{}
	case GoCut:
		f.end(i, e, e.G, Unfinished)
	case TaskBegin:
		f.beginMarked(e, g, seen)
	case TaskEnd:
		f.endMarked(i, e, g)
	case Log:
		f.log(i, e, g)
	}
}

// sight takes an event that shows the stack of goroutine s.
func (f *requestFinder) sight(i int, e *Event, s slab.Slot, seen *sighting) {
	g := &f.live[s]
	g.fetches = g.fetches || seen.fetches
	// A sample is placed among the events by its time alone, so it may be on the wrong side of an end.
	if e.Kind != CPUSample || g.isFresh {
		f.enter(i, e, s, seen.phase)
	}
	r := f.requestOf(g)
	if r == nil || seen.phase == stack.Reading {
		return
	}
	r.facts |= seen.facts
	if seen.fetches {
		r.facts |= Void
	}
	if seen.handler != 0 && e.Kind != TaskEnd {
		r.handler = seen.handler
		f.uncover(&r.mark)
	}
	if e.Kind == CPUSample {
		return
	}
	if seen.inChain && g.id != NoTask {
		if r.inChain != 0 && r.inChain != seen.handler {
			f.forerunners[r.inChain] = true
		}
		r.inChain = seen.handler
	}
	switch seen.phase {
	case stack.Handling:
		if seen.awaitsNews && r.flushes > 0 && e.Kind == GoBlock && g.id != NoTask {
			r.facts |= Streams
		}
	case stack.Flushing:
		r.flushes = min(r.flushes+1, manyFlushes)
	case stack.Hijacking:
		f.hijackers[r.handler], g.hijacked = true, true
		f.end(i, e, s, 0)
	}
}

// manyFlushes is how many events in a Flush make a stream. One Flush may show in several.
const manyFlushes = 5

// enter begins and ends requests as a goroutine goes from one phase to another.
func (f *requestFinder) enter(i int, e *Event, s slab.Slot, phase stack.Phase) {
	g := &f.live[s]
	switch phase {
	case stack.Reading, stack.IdleWorker:
		g.isFresh, g.isConnection = false, true
		g.isSure = g.isSure || phase == stack.IdleWorker // it is only woken for a request, or to exit
		blocks := e.G == s && (idle.Has(e.To) || e.Kind == GoStack)
		if g.isSure || blocks {
			f.end(i, e, s, 0)
		}
		if blocks {
			g.waits = phase
		} else if g.id == NoTask && phase == stack.Reading && e.Kind == SyscallBegin {
			f.begin(i, e, s)
		}
	case stack.Handling, stack.Flushing, stack.Hijacking:
		f.confirm(i, e, s)
	case stack.Finishing:
		g.isSure, g.isFresh, g.isConnection = true, false, true
		f.end(i, e, s, 0)
	}
}

// confirm notes that a goroutine is in a request, unless it only helps with one.
func (f *requestFinder) confirm(i int, e *Event, s slab.Slot) {
	g := &f.live[s]
	if g.id == NoTask && g.helps == NoTask && !g.hijacked {
		f.begin(i, e, s)
		if g.isFresh {
			g.facts |= Older
		}
	}
	g.isSure, g.isFresh = true, false
}

func (f *requestFinder) create(i int, e *Event, seen *sighting) {
	g, creator := &f.live[e.G], &f.live[e.By()]
	*g = server{helps: creator.helps, owner: creator.owner}
	if creator.id != NoTask {
		g.helps, g.owner = creator.id, e.By()
	}
	// A gRPC server that sits behind net/http starts a goroutine for what is a request already.
	if seen.phase == stack.Starting && f.requestOf(g) == nil {
		f.begin(i+1, e, e.G).Opener = GoUnblock
		g.isSure, g.facts = true, g.facts|seen.facts
	}
}

// requestOf returns the request that a goroutine serves or helps with, or nil.
func (f *requestFinder) requestOf(g *server) *request {
	if g.id != NoTask {
		return &g.request
	}
	if owner := &f.live[g.owner]; g.helps != NoTask && owner.id == g.helps {
		return &owner.request
	}
	return nil
}

// begin adds a TaskBegin before the event with the index at.
func (f *requestFinder) begin(at int, e *Event, s slab.Slot) *Event {
	f.last++
	f.live[s].request = request{id: f.last, change: int32(len(f.changes)), facts: ByHTTP}
	return f.add(at, TaskBegin, e.Time, s, f.last)
}

// end does nothing if the goroutine is in no request.
func (f *requestFinder) end(at int, e *Event, s slab.Slot, facts Request) {
	g := &f.live[s]
	if g.id == NoTask {
		return
	}
	r := g.request
	g.request = request{}
	facts |= r.allFacts()
	r.handler = f.handlerOf(&r)
	anonymous := r.route == NoName && r.handler == 0
	if !r.isSure || r.isCovered || anonymous && g.fetches || facts.Has(Older) && f.hijackers[r.handler] ||
		facts.Has(Unfinished) && r.marked != NoTask {
		facts |= Void
	}
	if facts.Has(Void) && r.id >= f.firstInChunk {
		f.changes[r.change].adds = false // no consumer has seen it yet
		return
	}
	end := f.add(at, TaskEnd, e.Time, s, r.id)
	end.b, end.Name = uint64(r.handler)<<32|uint64(facts), r.route
	if e.StackOwner() == s {
		end.Stack = e.Stack
	}
	if r.route == NoName && !facts.Has(Void) {
		end.Name = f.names.ofHandler(r.handler, f.chunk.Symbols)
		if r.handler == 0 && facts.Has(ByGRPC) {
			end.Name = f.names.table.intern([]byte(UnknownMethod), MaxNames)
		}
	}
}

func (f *requestFinder) handlerOf(r *request) FrameID {
	if len(f.forerunners) > 0 && f.forerunners[r.handler] {
		return 0
	}
	return r.handler
}

func (r *request) allFacts() Request {
	if r.flushes == manyFlushes {
		return r.facts | Streams
	}
	return r.facts
}

// add returns an event for the caller to complete. It is filled in place, as the emitter's are.
func (f *requestFinder) add(at int, kind Kind, now Time, s slab.Slot, id TaskID) *Event {
	f.changes = append(f.changes, change{})
	added := &f.changes[len(f.changes)-1]
	added.at, added.adds = at, true
	e := &added.event
	e.Time, e.Kind, e.G, e.Proc, e.a = now, kind, s, NoProc, uint64(id)
	return e
}
