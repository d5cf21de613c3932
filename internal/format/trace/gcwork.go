package trace

import "github.com/goscope/goscope/internal/base/slab"

// gcWork is the set of things that a goroutine is in the middle of for the GC.
type gcWork uint8

const (
	sweeping gcWork = 1 << iota
	assisting
	marking
	markingIdle
)

// executing holds the state of an executing goroutine by its work. The
// innermost activity, which is the lowest bit, counts.
var executing = func() (states [16]State) {
	for work := range states {
		states[work] = Running
		for bit, state := range []State{Sweeping, Assisting, Marking, MarkingIdle} {
			if work&-work == 1<<bit {
				states[work] = state
			}
		}
	}
	return states
}()

func (g *goroutine) executing() State { return executing[g.work%16] }

// label handles the label that says in which mode a GC worker has been started.
// Go 1.26 at times leaves a mode on a processor, and then labels every goroutine
// that runs there, so the label alone does not make a worker.
func (em *emitter) label(s slab.Slot, label []byte, p Proc) {
	isWorker := em.gcRunning
	if frames := em.stacks.at(em.goroutines.At(s).lastStack); len(frames) > 0 {
		isWorker = em.stacks.frames[frames[len(frames)-1]].Func == "runtime.gcBgMarkWorker"
	}
	switch {
	case !isWorker:
	case string(label) == "GC (dedicated)", string(label) == "GC (fractional)":
		em.setWork(s, marking, true, p, NoStack)
	case string(label) == "GC (idle)":
		em.setWork(s, markingIdle, true, p, NoStack)
	}
}

// setWork records that a goroutine takes up or lays down some work for the GC.
func (em *emitter) setWork(s slab.Slot, work gcWork, on bool, p Proc, stack StackID) {
	if s == slab.None {
		return // the scheduler itself may sweep
	}
	g := em.goroutines.At(s)
	g.work &^= work
	if on {
		g.work |= work
	}
	if g.state.Executing() && g.state != g.executing() {
		em.change(GoWork, s, g.executing(), p, stack)
		if stack != NoStack {
			g.lastStack = stack
		}
	}
}

// resumeWork follows a goroutine's return to Running, in case it left in the middle of an assist.
func (em *emitter) resumeWork(s slab.Slot, p Proc) {
	if g := em.goroutines.At(s); g.work != 0 {
		em.change(GoWork, s, g.executing(), p, NoStack)
	}
}
