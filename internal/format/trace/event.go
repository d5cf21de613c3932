package trace

import (
	"time"

	"github.com/goscope/goscope/internal/base/slab"
)

// Time is the time since the start of the trace.
type Time = time.Duration

// Proc is the id of a processor (a P).
type Proc int16

// NoProc stands for no processor.
const NoProc Proc = -1

// TaskID identifies a user task.
type TaskID uint64

// NoTask is the task of regions and logs that have none.
const NoTask TaskID = 0

// Kind says what an event reports.
type Kind uint8

// The kinds up to GoCut are about goroutine G. Unless a comment says otherwise,
// Stack is G's own, or NoStack.
const (
	// GoFound introduces a goroutine that has been in state To since before
	// the trace began. It may come at any time in the first generation.
	GoFound Kind = iota
	// GoCreate introduces a new goroutine. Stack is that of its creator, By.
	GoCreate

	// The transitions: each closes the span that G spent in state From.

	GoStart
	GoStop // preempted, or yielding
	GoBlock
	GoUnblock // Stack is that of the waker, By
	GoResume  // a coroutine switch from By, straight from blocked to executing
	GoWork    // an executing goroutine takes up or lays down work for the GC; no other kind takes it up
	SyscallBegin
	SyscallBlock
	SyscallEnd
	GoDetach // a C thread returns from its call into Go
	GoAttach // the same goroutine serves another such call
	GoExit   // G's slot is free after this event
	GoCut    // the trace ends while G is alive; its slot is free too

	GoStack   // where G has been for a whole generation
	CPUSample // G is slab.None if no known goroutine was running

	ProcStart
	ProcStop // closes the span for which Proc was active, at the trace's end too
	MaxProcs // Value is GOMAXPROCS

	PauseBegin // G stops the world, for the reason in Name
	PauseEnd
	GCBegin // also for a cycle that was under way when the trace began
	GCEnd
	HeapAlloc // Value is in bytes
	HeapGoal

	TaskBegin
	TaskEnd
	RegionBegin
	RegionEnd
	Log // Name is the category

	TraceEnd // the last event
)

// KindSet is a set of kinds.
type KindSet uint32

// Kinds returns the set of the given kinds.
func Kinds(kinds ...Kind) KindSet {
	var set KindSet
	for _, k := range kinds {
		set |= 1 << k
	}
	return set
}

// Transitions are the kinds that close a goroutine's span.
const Transitions KindSet = 1<<(GoCut+1) - 1<<GoStart

// Has reports whether k is in the set.
func (set KindSet) Has(k Kind) bool { return set>>(k%32)&1 != 0 }

// Event is one thing that happened. Times never decrease along the stream.
// It is 40 bytes and holds no pointer, so the collector never scans a chunk.
type Event struct {
	Time Time
	a, b uint64 // by kind; the methods name them
	// G is the goroutine's slot: a small number that is its own from GoFound or
	// GoCreate until GoExit or GoCut, so a consumer can keep its state in a slice.
	G     slab.Slot
	Stack StackID
	Proc  Proc // where the event happened
	Name  NameID
	Kind  Kind
	// From and To are NotExist unless the event is about G's state.
	From, To State
	// Opener is the kind of event that began the span that a transition closes.
	Opener Kind
}

// Since returns when the span began that a transition or a ProcStop closes.
func (e *Event) Since() Time { return Time(e.a) }

// GoID returns Go's own id for the goroutine of a GoFound or GoCreate.
func (e *Event) GoID() uint64 { return e.a }

// By returns the goroutine that caused a GoCreate, GoUnblock or GoResume, or
// slab.None if the scheduler did, as for timers and the network.
func (e *Event) By() slab.Slot { return slab.Slot(e.b) }

// Entry returns the one-frame stack of the function that a GoCreate starts.
func (e *Event) Entry() StackID { return StackID(e.b >> 32) }

// Value returns the reading of a MaxProcs, HeapAlloc or HeapGoal.
func (e *Event) Value() uint64 { return e.a }

// HeapBytes returns the reading of a HeapAlloc or HeapGoal. It gives 0 for
// the goal while the GC is off, which is near 1<<63.
func (e *Event) HeapBytes() uint64 {
	if e.a >= 1<<52 {
		return 0
	}
	return e.a
}

// Thread returns the system's id of the thread on which a ProcStart starts its processor, if the trace tells.
func (e *Event) Thread() (id uint64, known bool) { return e.a, e.a != noThread }

// Task returns the task of a task, region or log event.
func (e *Event) Task() TaskID { return TaskID(e.a) }

// Parent returns the parent of the task that a TaskBegin begins.
func (e *Event) Parent() TaskID { return TaskID(e.b) }

// StackOwner returns the goroutine whose stack Stack is.
func (e *Event) StackOwner() slab.Slot {
	// Arithmetic, because a branch here would be mispredicted on every other event.
	const others = 1<<GoCreate | 1<<GoUnblock
	isOthers := slab.Slot(others) >> (e.Kind % 32) & 1
	return e.G + isOthers*(e.By()-e.G)
}
