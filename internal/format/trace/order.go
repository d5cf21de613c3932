package trace

import (
	"cmp"
	"maps"

	"github.com/goscope/goscope/internal/base/slab"
)

// orderer knows the scheduler's rules. It decides whether a thread's next event
// can happen yet, and gives it the context that the file leaves out: which
// goroutine and processor the thread has.
type orderer struct {
	emitter
	gen         *generation
	generations int
	// seqBase is added to sequence numbers, which restart in each generation,
	// so that one left from an earlier generation never matches.
	seqBase        uint64
	threads        map[uint64]*thread
	threadsByIndex []*thread // as the generation lists them

	waiting       []*thread // by the time of their first held event
	held, retries int64

	// Shortcuts into the generation's tables, by id.
	firstStacks []StackID // up to the first gap
	reasons     [64]State // NotExist until first used

	index *Index // if one is being made

	gcSeq   uint64
	gcKnown bool
}

type thread struct {
	id   uint64
	g    slab.Slot
	p    Proc
	held []rawEvent
}

func (o *orderer) beginGeneration(g *generation) {
	if o.index != nil {
		o.piece.chunk.begins = o.index.add(o, g.layout)
	}
	o.gen, o.stacks = g, g.allStacks
	o.generations++
	if o.generations > 1 {
		o.now = max(o.now+1, g.clock.at(g.firstTick))
	}
	o.seqBase += 1 << 36
	o.firstStacks, o.reasons = g.stackIDs.appendFirst(o.firstStacks[:0]), [64]State{}
	o.threadsByIndex = o.threadsByIndex[:0]
	for _, t := range g.threads {
		o.threadsByIndex = append(o.threadsByIndex, o.thread(t.thread))
	}
	o.threadsByIndex = append(o.threadsByIndex, &thread{id: noThread, p: NoProc}) // for the CPU samples
}

func (o *orderer) endGeneration() {
	if len(o.waiting) > 0 {
		o.fail(errStuck)
	}
	o.checkTotals()
	// C code may make a thread for each call.
	maps.DeleteFunc(o.threads, func(_ uint64, t *thread) bool { return t.g == slab.None && t.p == NoProc })
}

func (o *orderer) thread(id uint64) *thread {
	t := o.threads[id]
	if t == nil {
		t = &thread{id: id, p: NoProc}
		o.threads[id] = t
	}
	return t
}

// step emits e, the next event of t. It returns false if e must wait for another
// thread, or if it breaks the rules, in which case err is set.
func (o *orderer) step(t *thread, e *rawEvent) bool {
	switch e.typ {
	case wireGoStart:
		s := o.goroutines.Find(e.args[0])
		g := o.goroutines.At(s)
		if g.state != Runnable || g.seq+1 != o.seqBase+e.args[1] {
			return false
		}
		if t.p == NoProc || t.g != slab.None {
			return o.misplaced(t, e)
		}
		g.seq++
		t.g = s
		g.move(Running, o.emit(GoStart, s, t.p, NoStack))
		if g.work != 0 {
			o.resumeWork(s, t.p)
		}
	case wireGoUnblock:
		s := o.goroutines.Find(e.args[0])
		g := o.goroutines.At(s)
		if !g.state.Blocked() || g.seq+1 != o.seqBase+e.args[1] {
			return false
		}
		g.seq++
		g.move(Runnable, o.emit(GoUnblock, s, t.p, o.stack(e.args[2]))).b = uint64(t.g)
	case wireGoBlock:
		if !o.executes(t) {
			return o.misplaced(t, e)
		}
		o.leave(GoBlock, t.g, o.blockedState(e.args[0]), t.p, o.stack(e.args[1]))
		t.g = slab.None
	case wireGoStop:
		if !o.executes(t) {
			return o.misplaced(t, e)
		}
		o.leave(GoStop, t.g, Runnable, t.p, o.stack(e.args[1]))
		t.g = slab.None
	case wireGoDestroy:
		if !o.executes(t) {
			return o.misplaced(t, e)
		}
		o.exit(GoExit, t.g, t.p)
		t.g = slab.None
	case wireGoCreate:
		return o.goCreate(t, e, Runnable)
	case wireGoCreateBlocked:
		return o.goCreate(t, e, BlockedCoroutine)
	case wireGoSwitch, wireGoSwitchDestroy:
		return o.goSwitch(t, e)
	case wireGoStatus:
		return o.goStatus(t, e, NoStack)
	case wireGoStatusStack:
		return o.goStatus(t, e, o.stack(e.args[3]))
	case wireGoSyscallBegin:
		return o.syscallBegin(t, e)
	case wireGoSyscallEnd:
		return o.syscallEnd(t, e)
	case wireGoSyscallEndBlocked:
		return o.syscallEndBlocked(t, e)
	case wireGoCreateSyscall:
		return o.callbackBegin(t, e)
	case wireGoDestroySyscall:
		return o.callbackEnd(t, e)
	case wireProcStart:
		return o.procStart(t, e)
	case wireProcStop:
		return o.procStop(t, e)
	case wireProcSteal:
		return o.procSteal(e)
	case wireProcStatus:
		return o.procStatus(t, e)
	case wireGCActive, wireGCBegin, wireGCEnd:
		return o.gcPhase(t, e)
	default:
		return o.note(t, e)
	}
	return true
}

// executes reports whether t is running a goroutine on a processor.
func (o *orderer) executes(t *thread) bool {
	return t.p != NoProc && o.goroutines.At(t.g).state.Executing()
}

func (o *orderer) misplaced(t *thread, e *rawEvent) bool {
	return o.failf("an event of type %d cannot happen on thread %d, whose processor is %d and whose goroutine's "+
		"state is %q",
		e.typ, t.id, t.p, o.goroutines.At(t.g).state)
}

func (o *orderer) goCreate(t *thread, e *rawEvent, state State) bool {
	if t.p == NoProc {
		return o.misplaced(t, e)
	}
	if o.goroutines.Find(e.args[0]) != slab.None {
		return o.failf("goroutine %d is created twice", e.args[0])
	}
	o.create(e.args[0], state, t.g, t.p, o.stack(e.args[1]), o.stack(e.args[2])).seq = o.seqBase
	return true
}

func (o *orderer) goSwitch(t *thread, e *rawEvent) bool {
	if !o.executes(t) {
		return o.misplaced(t, e)
	}
	s := o.goroutines.Find(e.args[0])
	next := o.goroutines.At(s)
	if !next.state.Blocked() || next.seq+1 != o.seqBase+e.args[1] {
		return false
	}
	next.seq++
	// Go's own reader makes three events of a switch, a nanosecond apart.
	o.now += 2
	o.change(GoResume, s, Running, t.p, NoStack).b = uint64(t.g)
	o.resumeWork(s, t.p)
	if e.typ == wireGoSwitchDestroy {
		o.exit(GoExit, t.g, t.p)
	} else {
		o.leave(GoBlock, t.g, BlockedCoroutine, t.p, NoStack)
	}
	t.g = s
	return true
}

func statusOf(s State) uint64 {
	switch {
	case s == Runnable:
		return statusRunnable
	case s.Executing():
		return statusRunning
	case s.InSyscall():
		return statusSyscall
	case s.Blocked():
		return statusWaiting
	}
	return 0
}

// goStatus handles the announcement that precedes a goroutine's first event in
// each generation. Only in the first does it tell anything new.
func (o *orderer) goStatus(t *thread, e *rawEvent, stack StackID) bool {
	id, status := e.args[0], e.args[2]
	if status < statusRunnable || status > statusWaiting {
		return o.failf("goroutine %d has the unknown status %d", id, status)
	}
	if status == statusSyscall {
		t = o.thread(e.args[1])
	}
	s := o.goroutines.Find(id)
	onThread := status == statusRunning || status == statusSyscall
	known := s != slab.None
	switch {
	case known && statusOf(o.goroutines.At(s).state) != status:
		return o.failf("goroutine %d is announced with status %d in state %q", id, status, o.goroutines.At(s).state)
	case !known && o.generations > 1:
		return o.failf("goroutine %d appears without having been created", id)
	case onThread && (t.g != s || t.id == noThread):
		return o.failf("goroutine %d is announced on thread %d, which does not have it", id, t.id)
	case !known:
		state := [...]State{
			statusRunnable: Runnable, statusRunning: Running,
			statusSyscall: Syscall, statusWaiting: BlockedUnknown,
		}[status]
		if state == Syscall && t.p == NoProc {
			state = SyscallBlocked
		}
		s = o.introduce(GoFound, id, state, t.p, stack).G
		if onThread {
			t.g = s
		}
	case stack != NoStack:
		o.emit(GoStack, s, NoProc, stack)
	}
	g := o.goroutines.At(s)
	g.seq, g.lastStack = o.seqBase, cmp.Or(g.lastStack, stack)
	return true
}

// stack is kept small enough to be inlined.
func (o *orderer) stack(id uint64) StackID {
	if id < uint64(len(o.firstStacks)) {
		return o.firstStacks[id]
	}
	return o.laterStack(id)
}

func (o *orderer) laterStack(id uint64) StackID {
	stack := o.gen.stackIDs.get(id)
	if stack == nil {
		o.failf("stack %d is missing", id)
		return NoStack
	}
	return *stack
}

func (o *orderer) string(id uint64) *stringEntry {
	s := o.gen.stringIDs.get(id)
	if s == nil {
		o.failf("string %d is missing", id)
		return new(stringEntry)
	}
	return s
}

func (o *orderer) blockedState(reason uint64) State {
	if reason < uint64(len(o.reasons)) && o.reasons[reason] != NotExist {
		return o.reasons[reason]
	}
	state := blockedState(o.gen.textOf(o.string(reason)))
	if reason < uint64(len(o.reasons)) {
		o.reasons[reason] = state
	}
	return state
}

func (o *orderer) name(id uint64, limit int) NameID {
	s := o.string(id)
	if s.name == NoName {
		s.name = o.names.intern(o.gen.textOf(s), limit)
	}
	return s.name
}
