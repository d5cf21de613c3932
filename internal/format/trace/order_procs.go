package trace

import "github.com/goscope/goscope/internal/base/slab"

// The rules for processors, and for system calls, during which a thread may lose its own.

func (o *orderer) procStatus(t *thread, e *rawEvent) bool {
	p := o.proc(e.args[0])
	if p == nil {
		return false
	}
	if e.args[1] < uint64(procRunning) || e.args[1] > uint64(procAbandoned) {
		return o.failf("processor %d has the unknown status %d", e.args[0], e.args[1])
	}
	id, status := Proc(e.args[0]), procStatus(e.args[1])
	p.seq = o.seqBase
	switch {
	case status == procAbandoned && p.status == procSyscall:
		// A thief announces it without knowing the holder, whom we remember.
		return true
	case p.status != procUnknown && p.status != status:
		return o.failf("processor %d is announced with status %d and has status %d", id, status, p.status)
	}
	p.status = status
	if status == procIdle || status == procAbandoned {
		return true
	}
	if p.holder != nil && p.holder != t || t.p != NoProc && t.p != id || t.id == noThread {
		return o.misplaced(t, e)
	}
	t.p, p.holder = id, t
	if o.generations == 1 {
		o.startProc(id, 0, t.id)
	} else {
		o.startProc(id, o.now, t.id)
	}
	return true
}

func (o *orderer) procStart(t *thread, e *rawEvent) bool {
	p := o.proc(e.args[0])
	if p == nil || p.status != procIdle || p.seq+1 != o.seqBase+e.args[1] || t.p != NoProc {
		return false
	}
	if t.id == noThread {
		return o.misplaced(t, e)
	}
	p.seq++
	p.status, p.holder, t.p = procRunning, t, Proc(e.args[0])
	o.startProc(t.p, o.now, t.id)
	return true
}

func (o *orderer) procStop(t *thread, e *rawEvent) bool {
	if t.p == NoProc {
		return o.misplaced(t, e)
	}
	o.release(t, procIdle)
	return true
}

// release parts a thread from its processor.
func (o *orderer) release(t *thread, status procStatus) {
	p := o.procs[t.p]
	o.stopProc(t.p, t.g)
	p.status, p.holder, t.p = status, nil, NoProc
}

func (o *orderer) procSteal(e *rawEvent) bool {
	p := o.proc(e.args[0])
	if p == nil || p.status != procSyscall && p.status != procAbandoned || p.seq+1 != o.seqBase+e.args[1] {
		return false
	}
	p.seq++
	if p.status == procAbandoned {
		p.status = procIdle
		return true
	}
	if p.holder.id != e.args[2] {
		return o.failf("processor %d is stolen from thread %d, which does not have it", e.args[0], e.args[2])
	}
	o.release(p.holder, procIdle)
	return true
}

func (o *orderer) syscallBegin(t *thread, e *rawEvent) bool {
	if !o.executes(t) {
		return o.misplaced(t, e)
	}
	p := o.procs[t.p]
	p.seq++
	if p.seq != o.seqBase+e.args[0] {
		return o.failf("a system call on processor %d is out of sequence", t.p)
	}
	p.status = procSyscall
	o.leave(SyscallBegin, t.g, Syscall, t.p, o.stack(e.args[1]))
	return true
}

func (o *orderer) inSyscall(t *thread) bool { return o.goroutines.At(t.g).state.InSyscall() }

func (o *orderer) syscallEnd(t *thread, e *rawEvent) bool {
	if !o.inSyscall(t) || t.p == NoProc || o.procs[t.p].status != procSyscall {
		return o.misplaced(t, e)
	}
	o.procs[t.p].status = procRunning
	o.change(SyscallEnd, t.g, Running, t.p, NoStack)
	o.resumeWork(t.g, t.p)
	return true
}

func (o *orderer) syscallEndBlocked(t *thread, e *rawEvent) bool {
	if t.p != NoProc && o.procs[t.p].status == procSyscall {
		return false // the steal comes first
	}
	if !o.inSyscall(t) {
		return o.misplaced(t, e)
	}
	o.change(SyscallEnd, t.g, Runnable, t.p, NoStack)
	t.g = slab.None
	return true
}

// callbackBegin handles a C thread's call into Go. The runtime lends the same
// goroutines to such threads again and again, so they keep their slots.
func (o *orderer) callbackBegin(t *thread, e *rawEvent) bool {
	if t.g != slab.None || t.id == noThread {
		return o.misplaced(t, e)
	}
	switch s := o.goroutines.Find(e.args[0]); {
	case s == slab.None:
		t.g = o.introduce(GoCreate, e.args[0], SyscallBlocked, t.p, NoStack).G
	case o.goroutines.At(s).state == NotExist:
		t.g = o.change(GoAttach, s, SyscallBlocked, t.p, NoStack).G
	default:
		return o.failf("goroutine %d is created twice", e.args[0])
	}
	o.goroutines.At(t.g).seq = o.seqBase
	return true
}

func (o *orderer) callbackEnd(t *thread, e *rawEvent) bool {
	if !o.inSyscall(t) || t.p != NoProc && o.procs[t.p].status != procSyscall {
		return o.misplaced(t, e)
	}
	o.change(GoDetach, t.g, NotExist, t.p, NoStack)
	t.g = slab.None
	if t.p != NoProc {
		o.release(t, procAbandoned)
		o.now++ // Go's own reader makes an event of this
	}
	return true
}
