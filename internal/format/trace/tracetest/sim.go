package tracetest

import (
	"bytes"
	"maps"
	"slices"
	"time"
)

// G is a goroutine's id.
type G uint64

// Status is a goroutine's state as the format knows it.
type Status int

// The statuses.
const (
	Runnable Status = iota + 1
	Running
	Syscall
	Waiting
)

// Sim writes the trace that the runtime would for a schedule given step by step.
// It starts with goroutine 1 running on processor 0. Steps at one instant are
// read a nanosecond apart.
//
// A stack is written innermost first, as in "time.Sleep < main.work:12".
type Sim struct {
	writer
	goroutines map[G]*goroutine
	procs      []*proc
	threads    uint64
	gcSeq      uint64
	gcActive   bool
}

type goroutine struct {
	status    Status
	seq       uint64
	thread    uint64
	proc      *proc
	stack     string
	assisting bool
}

type proc struct {
	id, seq, thread uint64
	active          bool
	g               G
}

// NewSim starts a trace with a number of processors.
func NewSim(procs int) *Sim {
	s := &Sim{writer: newWriter(), goroutines: map[G]*goroutine{}}
	for id := range uint64(procs) {
		s.procs = append(s.procs, &proc{id: id, thread: s.newThread()})
	}
	s.procs[0].active, s.procs[0].g = true, 1
	s.goroutines[1] = &goroutine{status: Running, thread: s.procs[0].thread, proc: s.procs[0]}
	s.announce()
	return s.Note(1, "ProcsChange", procs, Stack(""))
}

func (s *Sim) newThread() uint64 {
	s.threads++
	return s.threads
}

// At sets the time of the steps that follow.
func (s *Sim) At(t time.Duration) *Sim {
	s.now = t
	return s
}

// WallClock moves the date at which the trace begins.
func (s *Sim) WallClock(offset time.Duration) *Sim {
	s.wallOffset = offset
	return s
}

// Note writes any event on g's thread. Strings and Stacks among args become ids.
func (s *Sim) Note(g G, event string, args ...any) *Sim {
	s.event(s.goroutines[g].thread, event, args...)
	return s
}

// Found introduces a goroutine from before the trace that is not running.
func (s *Sim) Found(g G, status Status, stack string) *Sim {
	s.goroutines[g] = &goroutine{status: status, stack: stack, thread: s.newThread()}
	s.announceGoroutine(g)
	return s
}

// Go has a running goroutine start another.
func (s *Sim) Go(by, g G, entry, stack string) *Sim {
	s.goroutines[g] = &goroutine{status: Runnable}
	return s.Note(by, "GoCreate", g, Stack(entry), Stack(stack))
}

// AfterFunc has a timer start a goroutine, on a free processor.
func (s *Sim) AfterFunc(g G, processor int, entry string) *Sim {
	s.goroutines[g] = &goroutine{status: Runnable}
	s.event(s.activate(processor).thread, "GoCreate", g, Stack(entry), Stack(""))
	return s
}

func (s *Sim) activate(processor int) *proc {
	p := s.procs[processor]
	if !p.active {
		p.seq++
		p.active = true
		s.event(p.thread, "ProcStart", p.id, p.seq)
	}
	return p
}

// Run puts a runnable goroutine on a free processor.
func (s *Sim) Run(id G, processor int) *Sim {
	g, p := s.goroutines[id], s.activate(processor)
	g.seq++
	g.status, g.thread, g.proc, p.g = Running, p.thread, p, id
	return s.Note(id, "GoStart", id, g.seq)
}

// Idle stops a free processor.
func (s *Sim) Idle(processor int) *Sim {
	if p := s.procs[processor]; p.active {
		p.active = false
		s.event(p.thread, "ProcStop")
	}
	return s
}

func (s *Sim) leave(id G, status Status, stack string) *Sim {
	g := s.goroutines[id]
	g.status, g.stack, g.proc.g, g.proc = status, stack, 0, nil
	return s
}

// Block blocks a running goroutine.
func (s *Sim) Block(g G, reason, stack string) *Sim {
	return s.Note(g, "GoBlock", reason, Stack(stack)).leave(g, Waiting, stack)
}

// Preempt makes a running goroutine runnable.
func (s *Sim) Preempt(g G, stack string) *Sim {
	return s.Note(g, "GoStop", "preempted", Stack(stack)).leave(g, Runnable, stack)
}

// Exit ends a running goroutine.
func (s *Sim) Exit(g G) *Sim {
	s.Note(g, "GoDestroy").leave(g, 0, "")
	delete(s.goroutines, g)
	return s
}

// Wake has a running goroutine, or a timer if by is 0, make a blocked one runnable.
func (s *Sim) Wake(by, id G, stack string) *Sim {
	g, thread := s.goroutines[id], timerThread
	if by != 0 {
		thread = s.goroutines[by].thread
	}
	g.seq++
	g.status = Runnable
	s.event(thread, "GoUnblock", id, g.seq, Stack(stack))
	return s
}

// Switch is a coroutine switch from a running goroutine to a blocked one.
func (s *Sim) Switch(from, to G) *Sim {
	g, p := s.goroutines[to], s.goroutines[from].proc
	g.seq++
	s.Note(from, "GoSwitch", to, g.seq).leave(from, Waiting, "")
	g.status, g.thread, g.proc, p.g = Running, p.thread, p, to
	return s
}

// Syscall has a running goroutine enter a system call.
func (s *Sim) Syscall(id G, stack string) *Sim {
	g := s.goroutines[id]
	g.proc.seq++
	g.status, g.stack = Syscall, stack
	return s.Note(id, "GoSyscallBegin", g.proc.seq, Stack(stack))
}

// Steal takes the processor from a goroutine in a system call.
func (s *Sim) Steal(id G) *Sim {
	g := s.goroutines[id]
	p := g.proc
	p.seq++
	s.event(timerThread, "ProcSteal", p.id, p.seq, p.thread)
	p.active, p.thread = false, s.newThread()
	return s.leave(id, Syscall, g.stack)
}

// Return ends a system call. If the processor was stolen, the goroutine is then runnable.
func (s *Sim) Return(id G) *Sim {
	g := s.goroutines[id]
	if g.proc == nil {
		g.status = Runnable
		return s.Note(id, "GoSyscallEndBlocked")
	}
	g.status = Running
	return s.Note(id, "GoSyscallEnd")
}

// Pause has g stop the world from now for a length of time, which passes.
func (s *Sim) Pause(g G, reason, stack string, length time.Duration) *Sim {
	return s.Note(g, "STWBegin", reason, Stack(stack)).At(s.now+length).Note(g, "STWEnd")
}

// GC has g begin a cycle, or end the one under way.
func (s *Sim) GC(g G) *Sim { return s.GCFrom(g, "") }

// GCFrom is GC with the stack that begins the cycle.
func (s *Sim) GCFrom(g G, stack string) *Sim {
	s.gcSeq++
	s.gcActive = !s.gcActive
	if s.gcActive {
		return s.Note(g, "GCBegin", s.gcSeq, Stack(stack))
	}
	return s.Note(g, "GCEnd", s.gcSeq)
}

// Assist has g begin a mark assist, or end the one under way.
func (s *Sim) Assist(id G, stack string) *Sim {
	g := s.goroutines[id]
	g.assisting = !g.assisting
	if g.assisting {
		return s.Note(id, "GCMarkAssistBegin", Stack(stack))
	}
	return s.Note(id, "GCMarkAssistEnd")
}

// Task has g begin a task.
func (s *Sim) Task(g G, task int, name string) *Sim {
	return s.Note(g, "UserTaskBegin", task, 0, name, Stack("main.handle:5"))
}

// EndTask has g end a task.
func (s *Sim) EndTask(g G, task int) *Sim { return s.Note(g, "UserTaskEnd", task, Stack("")) }

// Region has g begin a region.
func (s *Sim) Region(g G, task int, name, stack string) *Sim {
	return s.Note(g, "UserRegionBegin", task, name, Stack(stack))
}

// EndRegion has g end a region.
func (s *Sim) EndRegion(g G, task int, name, stack string) *Sim {
	return s.Note(g, "UserRegionEnd", task, name, Stack(stack))
}

// Sample takes a CPU sample of a running goroutine.
func (s *Sim) Sample(id G, stack string) *Sim {
	g := s.goroutines[id]
	s.sample(g.thread, g.proc.id, id, Stack(stack+" < runtime.goexit"))
	return s
}

// NextGeneration ends a generation and begins another.
func (s *Sim) NextGeneration() *Sim {
	s.endGeneration()
	s.announce()
	return s
}

// Bytes ends the trace at the current time, and returns it.
func (s *Sim) Bytes() []byte {
	s.event(timerThread, "Span", 0, 0, 0) // an event that only moves the clock
	s.endGeneration()
	return Assemble(s.text.String())
}

// Reader is Bytes as a source for the trace reader.
func (s *Sim) Reader() *bytes.Reader { return bytes.NewReader(s.Bytes()) }

func (s *Sim) announce() {
	const running, idle, inSyscall = 1, 2, 3
	for _, p := range s.procs {
		status := idle
		if p.g != 0 && s.goroutines[p.g].status == Syscall {
			status = inSyscall
		} else if p.active {
			status = running
		}
		p.seq = 0
		s.event(p.thread, "ProcStatus", p.id, status)
	}
	for _, id := range slices.Sorted(maps.Keys(s.goroutines)) {
		s.announceGoroutine(id)
	}
}

func (s *Sim) announceGoroutine(id G) {
	g := s.goroutines[id]
	g.seq = 0
	switch g.status {
	case Running:
		s.Note(id, "GoStatus", id, g.thread, g.status)
	case Syscall:
		s.Note(id, "GoStatusStack", id, g.thread, g.status, Stack(g.stack))
	default:
		s.event(timerThread, "GoStatusStack", id, noThread, g.status, Stack(g.stack))
	}
}
