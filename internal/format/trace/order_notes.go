package trace

import "github.com/goscope/goscope/internal/base/slab"

// The rules for the GC and for annotations, which schedule nothing.

func (o *orderer) gcPhase(t *thread, e *rawEvent) bool {
	if o.gcKnown && e.args[0] != o.gcSeq+1 || !o.gcKnown && e.typ == wireGCEnd {
		return false
	}
	if o.gcKnown && o.gcRunning == (e.typ == wireGCBegin) {
		return o.failf("GC phase %d does not follow from the one before", e.args[0])
	}
	switch {
	case e.typ == wireGCEnd:
		o.emit(GCEnd, t.g, t.p, NoStack)
	case e.typ == wireGCBegin:
		o.emit(GCBegin, t.g, t.p, o.stack(e.args[1]))
	case !o.gcKnown:
		o.emit(GCBegin, slab.None, t.p, NoStack)
	}
	o.gcSeq, o.gcKnown, o.gcRunning = e.args[0], true, e.typ != wireGCEnd
	return true
}

// note handles the events that never wait for another thread.
func (o *orderer) note(t *thread, e *rawEvent) bool {
	switch e.typ {
	case wireHeapAlloc:
		o.emit(HeapAlloc, t.g, t.p, NoStack).a = e.args[0]
	case wireHeapGoal:
		o.emit(HeapGoal, t.g, t.p, NoStack).a = e.args[0]
	case wireSweepBegin:
		o.setWork(t.g, sweeping, true, t.p, o.stack(e.args[0]))
	case wireSweepEnd:
		o.setWork(t.g, sweeping, false, t.p, NoStack)
	case wireSweepActive:
		if p := o.proc(e.args[0]); p != nil && p.holder != nil {
			o.setWork(p.holder.g, sweeping, true, p.holder.p, NoStack)
		}
	case wireAssistActive:
		o.setWork(o.goroutines.Find(e.args[0]), assisting, true, t.p, NoStack)
	case wireCPUSample:
		p := NoProc
		if e.args[1] < maxProcs {
			p = Proc(e.args[1])
		}
		o.emit(CPUSample, o.goroutines.Find(e.args[2]), p, o.stack(e.args[3]))
	default:
		return e.typ >= wireAllocFree || o.noteOfGoroutine(t, e)
	}
	return true
}

// noteOfGoroutine handles the notes that only a goroutine can make.
func (o *orderer) noteOfGoroutine(t *thread, e *rawEvent) bool {
	if t.g == slab.None {
		return o.misplaced(t, e)
	}
	switch e.typ {
	case wireProcsChange:
		o.setMaxProcs(e.args[0], t.g, t.p, o.stack(e.args[1]))
	case wireSTWBegin:
		o.emit(PauseBegin, t.g, t.p, o.stack(e.args[1])).Name = o.name(e.args[0], maxNamesWithPauses)
	case wireSTWEnd:
		o.emit(PauseEnd, t.g, t.p, NoStack)
	case wireAssistBegin:
		o.setWork(t.g, assisting, true, t.p, o.stack(e.args[0]))
	case wireAssistEnd:
		o.setWork(t.g, assisting, false, t.p, NoStack)
	case wireGoLabel:
		o.label(t.g, o.gen.textOf(o.string(e.args[0])), t.p)
	case wireTaskBegin:
		o.annotate(TaskBegin, t, e.args[0], o.name(e.args[2], MaxNames), e.args[3]).b = e.args[1]
	case wireTaskEnd:
		o.annotate(TaskEnd, t, e.args[0], NoName, e.args[1])
	case wireRegionBegin:
		o.annotate(RegionBegin, t, e.args[0], o.name(e.args[1], MaxNames), e.args[2])
	case wireRegionEnd:
		o.annotate(RegionEnd, t, e.args[0], o.name(e.args[1], MaxNames), e.args[2])
	case wireLog:
		log := o.annotate(Log, t, e.args[0], o.name(e.args[1], MaxNames), e.args[3])
		o.setMessage(log, o.gen.textOf(o.string(e.args[2])))
	}
	return true
}

func (o *orderer) annotate(kind Kind, t *thread, task uint64, name NameID, stack uint64) *Event {
	e := o.emit(kind, t.g, t.p, o.stack(stack))
	e.a, e.Name = task, name
	return e
}
