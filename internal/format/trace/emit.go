package trace

import (
	"fmt"

	"github.com/goscope/goscope/internal/base/slab"
)

// emitter keeps the state of goroutines and processors, and writes their
// changes to chunks. Every trace format is read through it.
type emitter struct {
	now          Time
	count        int64 // of events in the file
	goroutines   slab.Table[goroutine]
	procs        []*proc // by id
	peakMaxProcs int
	gcRunning    bool
	stacks       stackList
	names        *nameTable
	requests     *requestFinder

	piece *piece
	len   uint
	pipe  *pipeline

	// err is the first thing that went wrong. What is emitted after it is never delivered.
	err error
}

type goroutine struct {
	since     Time
	seq       uint64
	lastStack StackID // where it last left its own code, or its entry
	state     State
	opener    Kind
	work      gcWork
}

type proc struct {
	active bool
	since  Time
	status procStatus
	seq    uint64
	holder *thread
}

func newEmitter(consumers []Consumer) emitter {
	em := emitter{goroutines: slab.New[goroutine](), names: newNameTable()}
	em.connect(newRequestFinder(), consumers)
	return em
}

func (em *emitter) connect(requests *requestFinder, consumers []Consumer) {
	em.requests, em.pipe = requests, newPipeline(append([]Consumer{requests}, consumers...))
}

// fail records err. It returns false, so that a rule can end with it.
func (em *emitter) fail(err error) bool {
	if em.err == nil {
		em.err = err
	}
	return false
}

func (em *emitter) failf(format string, args ...any) bool {
	return em.fail(fmt.Errorf(format, args...))
}

// room returns how many more entries of the file surely fit in the chunk.
func (em *emitter) room() int {
	const mostEventsPerEntry = 4
	return (chunkCap/2 - int(em.len)) / mostEventsPerEntry
}

func (em *emitter) full() bool { return em.room() == 0 }

// open has the events go to a piece's chunk.
func (em *emitter) open(at *piece) {
	at.chunk.messages, at.chunk.begins = at.chunk.messages[:0], nil
	em.piece, em.len = at, 0
}

// seal makes the chunk ready for consumers.
func (em *emitter) seal() { em.piece.chunk.len, em.piece.chunk.Symbols = int(em.len), em.symbols() }

// flush delivers the chunk here and now, and starts it afresh.
func (em *emitter) flush() {
	em.seal()
	if em.err == nil {
		em.pipe.deliver(em.piece)
	}
	em.open(em.piece)
}

func (em *emitter) symbols() Symbols { return Symbols{em.stacks, em.names.names} }

// emit appends an event, for the caller to complete.
func (em *emitter) emit(kind Kind, g slab.Slot, p Proc, stack StackID) *Event {
	c, i := &em.piece.chunk, em.len%chunkCap
	em.len++
	c.kinds[i] = byte(kind)
	// A composite literal would be built on the stack and copied, and loading
	// what was just stored in small pieces stalls: it cost a quarter of the time.
	e := &c.events[i]
	*e = Event{}
	e.Time, e.Kind, e.G, e.Proc, e.Stack = em.now, kind, g, p, stack
	return e
}

// move makes e close the current span of g, and opens one in state to.
func (g *goroutine) move(to State, e *Event) *Event {
	e.a, g.since = uint64(g.since), e.Time
	e.From, e.To, g.state = g.state, to, to
	e.Opener, g.opener = g.opener, e.Kind
	return e
}

func (em *emitter) change(kind Kind, s slab.Slot, to State, p Proc, stack StackID) *Event {
	return em.goroutines.At(s).move(to, em.emit(kind, s, p, stack))
}

// introduce emits the GoFound or GoCreate of a goroutine that has no slot yet.
func (em *emitter) introduce(kind Kind, id uint64, state State, p Proc, stack StackID) *Event {
	e := em.emit(kind, em.goroutines.Add(id), p, stack)
	e.a, e.To = id, state
	g := em.goroutines.At(e.G)
	*g = goroutine{}
	g.state, g.opener = state, kind
	if kind == GoCreate {
		g.since = em.now
	}
	return e
}

// create introduces a goroutine that another one starts.
func (em *emitter) create(id uint64, state State, by slab.Slot, p Proc, entry, stack StackID) *goroutine {
	e := em.introduce(GoCreate, id, state, p, stack)
	e.b = uint64(entry)<<32 | uint64(by)
	g := em.goroutines.At(e.G)
	g.lastStack = entry
	return g
}

// leave stops a goroutine's executing, which ends a worker's shift.
func (em *emitter) leave(kind Kind, s slab.Slot, to State, p Proc, stack StackID) {
	g := em.goroutines.At(s)
	g.work &= assisting
	g.lastStack = stack
	g.move(to, em.emit(kind, s, p, stack))
}

func (em *emitter) exit(kind Kind, s slab.Slot, p Proc) {
	em.change(kind, s, NotExist, p, NoStack)
	em.goroutines.Remove(s)
}

// proc returns the processor with an id from the file, or nil if it is too large.
func (em *emitter) proc(id uint64) *proc {
	if id >= maxProcs {
		em.failf("processor %d is past the limit of %d", id, maxProcs)
		return nil
	}
	p := slab.Grow(&em.procs, slab.Slot(id))
	if *p == nil {
		*p = new(proc)
	}
	return *p
}

func (em *emitter) startProc(id Proc, since Time, thread uint64) {
	if p := em.procs[id]; !p.active {
		p.active, p.since = true, since
		em.emit(ProcStart, slab.None, id, NoStack).a = thread
	}
}

// stopProc idles a processor. If goroutine s held it in a system call, that
// call is now a blocked one.
func (em *emitter) stopProc(id Proc, s slab.Slot) {
	if em.goroutines.At(s).state == Syscall {
		em.change(SyscallBlock, s, SyscallBlocked, id, NoStack)
	}
	if p := em.procs[id]; p.active {
		p.active = false
		em.emit(ProcStop, slab.None, id, NoStack).a = uint64(p.since)
	}
}

func (em *emitter) setMaxProcs(n uint64, s slab.Slot, p Proc, stack StackID) {
	if n == 0 || n > maxProcs {
		em.failf("GOMAXPROCS is %d, and the limit is %d", n, maxProcs)
	}
	em.peakMaxProcs = max(em.peakMaxProcs, int(n))
	em.emit(MaxProcs, s, p, stack).a = n
}

func (em *emitter) setMessage(e *Event, message []byte) {
	c := &em.piece.chunk
	e.b = uint64(len(c.messages))<<32 | uint64(len(message))
	c.messages = append(c.messages, message...)
	if len(c.messages) > 1<<20 {
		em.flush()
	}
}

// checkTotals fails if times summed over goroutines or processors could overflow.
func (em *emitter) checkTotals() {
	if float64(max(em.goroutines.Peak(), len(em.procs), em.peakMaxProcs))*float64(em.now) > float64(maxSummedTime) {
		em.failf("the goroutines' lifetimes add up to more than the limit of %d years", maxSummedTime/year)
	}
}

// finish closes every span that is still open, and delivers the last chunk.
func (em *emitter) finish() {
	if em.full() {
		em.flush()
	}
	for s := range em.goroutines.Slots() {
		em.exit(GoCut, s, NoProc)
		if em.full() {
			em.flush()
		}
	}
	for id, p := range em.procs {
		if p != nil {
			em.stopProc(Proc(id), slab.None)
		}
		if em.full() {
			em.flush()
		}
	}
	em.emit(TraceEnd, slab.None, NoProc, NoStack)
	em.flush()
}
