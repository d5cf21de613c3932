package trace

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	xtrace "golang.org/x/exp/trace"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/slab"
)

// legacyPass reads a trace of format 1.11 to 1.21 with the Go team's parser.
func (r *reading) legacyPass(consumers []Consumer) (*Info, error) {
	if n, _ := r.src.ReadAt(make([]byte, 1), maxLegacySize); n > 0 {
		return nil, fmt.Errorf("a trace of format %v must fit in memory, and this one is larger than the limit of "+
			"%d MiB\n"+
			"Record a shorter one, or use Go 1.22 or later", r.version, maxLegacySize>>20)
	}
	c := &converter{emitter: newEmitter(consumers), table: newStackTable(), stackIDs: map[xtrace.Stack]StackID{}}
	c.open(new(piece))
	if err := c.convertAll(r.ctx, io.NewSectionReader(r.src, r.header, maxLegacySize)); err != nil {
		return nil, fmt.Errorf("the trace is damaged or cut short, and no part of format %v can be read alone: %s\n"+
			"Copy or record it again",
			r.version, plaintext.Clean(err.Error()))
	}
	var texts strayTexts
	texts.add(r.leadingText)
	return c.complete(&Info{Version: r.version}, texts), nil
}

// converter turns the events of x/exp/trace, which are already ordered, into ours.
type converter struct {
	emitter
	table     *stackTable
	stackIDs  map[xtrace.Stack]StackID
	inSyscall []slab.Slot // by processor: the goroutine that last entered one on it
}

func (c *converter) convertAll(ctx context.Context, r io.Reader) (err error) {
	defer func() {
		// The parser panics on some damaged files.
		if p := recover(); p != nil {
			err = fmt.Errorf("%v", p)
		}
	}()
	reader, err := xtrace.NewReader(r)
	if err != nil {
		return err
	}
	var origin xtrace.Time
	for ; c.err == nil; c.count++ {
		e, err := reader.ReadEvent()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return err
		}
		if c.count == 0 {
			origin = e.Time()
		}
		c.now = max(c.now, e.Time().Sub(origin))
		if !plausible(c.now) {
			return errTooLong
		}
		c.convert(e)
		if c.full() {
			c.flush()
			c.fail(ctx.Err())
		}
	}
	if c.goroutines.Peak() == 0 {
		c.fail(errors.New("it holds no events"))
	}
	c.checkTotals()
	return c.err
}

func (c *converter) convert(e xtrace.Event) {
	g, p, stack := c.goroutines.Find(uint64(e.Goroutine())), NoProc, c.stack(e.Stack())
	if id := e.Proc(); id >= 0 && id < maxProcs { // larger ids stand for timers and the poller
		p = Proc(id)
	}
	annotate := func(kind Kind, task xtrace.TaskID, name string) *Event {
		if g == slab.None {
			c.failf("an annotation belongs to no goroutine")
		}
		event := c.emit(kind, g, p, stack)
		event.a, event.Name = uint64(task), c.names.intern([]byte(name), MaxNames)
		return event
	}
	switch e.Kind() {
	case xtrace.EventStateTransition:
		if t := e.StateTransition(); t.Resource.Kind == xtrace.ResourceGoroutine {
			c.goroutineChange(t, g, p, stack)
		} else {
			c.procChange(t)
		}
	case xtrace.EventRangeBegin, xtrace.EventRangeEnd:
		c.rangeEdge(e.Range().Name, e.Kind() == xtrace.EventRangeBegin, g, p, stack)
	case xtrace.EventMetric:
		switch m := e.Metric(); m.Name {
		case "/sched/gomaxprocs:threads":
			c.setMaxProcs(m.Value.Uint64(), g, p, stack)
		case "/gc/heap/goal:bytes":
			c.emit(HeapGoal, g, p, NoStack).a = m.Value.Uint64()
		case "/memory/classes/heap/objects:bytes":
			c.emit(HeapAlloc, g, p, NoStack).a = m.Value.Uint64()
		}
	case xtrace.EventLabel:
		c.label(g, []byte(e.Label().Label), p)
	case xtrace.EventStackSample:
		c.emit(CPUSample, g, p, stack)
	case xtrace.EventTaskBegin:
		task := e.Task()
		if event := annotate(TaskBegin, task.ID, task.Type); task.Parent != xtrace.NoTask {
			event.b = uint64(task.Parent)
		}
	case xtrace.EventTaskEnd:
		annotate(TaskEnd, e.Task().ID, "")
	case xtrace.EventRegionBegin:
		annotate(RegionBegin, e.Region().Task, e.Region().Type)
	case xtrace.EventRegionEnd:
		annotate(RegionEnd, e.Region().Task, e.Region().Type)
	case xtrace.EventLog:
		log := e.Log()
		c.setMessage(annotate(Log, log.Task, log.Category), []byte(log.Message))
	}
}

func (c *converter) goroutineChange(t xtrace.StateTransition, by slab.Slot, p Proc, stack StackID) {
	id := uint64(t.Resource.Goroutine())
	s := c.goroutines.Find(id)
	from, to := t.Goroutine()
	state := c.goroutines.At(s).state
	switch {
	case s == slab.None && from == xtrace.GoNotExist:
		c.create(id, Runnable, by, p, c.stack(t.Stack), stack)
	case s == slab.None && from == xtrace.GoUndetermined:
		found := map[xtrace.GoState]State{
			xtrace.GoRunnable: Runnable, xtrace.GoRunning: Running, xtrace.GoSyscall: SyscallBlocked,
		}[to]
		if found == NotExist {
			found = BlockedUnknown
		}
		c.introduce(GoFound, id, found, p, NoStack)
	case s == slab.None:
		c.failf("goroutine %d appears without having been created", id)
	case to == xtrace.GoNotExist:
		c.exit(GoExit, s, p)
	case to == xtrace.GoWaiting:
		c.leave(GoBlock, s, blockedState([]byte(t.Reason)), p, stack)
	case to == xtrace.GoSyscall && !state.Executing():
		c.change(GoAttach, s, SyscallBlocked, p, NoStack)
	case to == xtrace.GoSyscall:
		c.leave(SyscallBegin, s, Syscall, p, stack)
		if p != NoProc {
			*slab.Grow(&c.inSyscall, slab.Slot(p)) = s
		}
	case to == xtrace.GoRunning && state.InSyscall():
		c.change(SyscallEnd, s, Running, p, NoStack)
		c.resumeWork(s, p)
	case to == xtrace.GoRunning:
		c.change(GoStart, s, Running, p, NoStack)
		c.resumeWork(s, p)
	case state.InSyscall():
		c.change(SyscallEnd, s, Runnable, p, NoStack)
	case state.Blocked():
		c.change(GoUnblock, s, Runnable, p, stack).b = uint64(by)
	default:
		c.leave(GoStop, s, Runnable, p, stack)
	}
}

func (c *converter) procChange(t xtrace.StateTransition) {
	id := uint64(t.Resource.Proc())
	if c.proc(id) == nil {
		return
	}
	holder := slab.Grow(&c.inSyscall, slab.Slot(id))
	if _, to := t.Proc(); to == xtrace.ProcRunning {
		c.startProc(Proc(id), c.now, noThread)
	} else {
		c.stopProc(Proc(id), *holder)
	}
	*holder = slab.None
}

func (c *converter) rangeEdge(name string, begins bool, g slab.Slot, p Proc, stack StackID) {
	reason, isPause := strings.CutPrefix(name, "stop-the-world (")
	switch {
	case isPause && begins:
		reason = strings.TrimSuffix(reason, ")")
		c.emit(PauseBegin, g, p, stack).Name = c.names.intern([]byte(reason), maxNamesWithPauses)
	case isPause:
		c.emit(PauseEnd, g, p, NoStack)
	case name == "GC mark assist":
		c.setWork(g, assisting, begins, p, stack)
	case name == "GC incremental sweep":
		c.setWork(g, sweeping, begins, p, stack)
	case begins:
		c.gcRunning = true
		c.emit(GCBegin, g, p, stack)
	default:
		c.gcRunning = false
		c.emit(GCEnd, g, p, NoStack)
	}
}

func (c *converter) stack(stack xtrace.Stack) StackID {
	id, ok := c.stackIDs[stack]
	if ok {
		return id
	}
	var frames []uint32
	for f := range stack.Frames() {
		key := frameKey{f.PC, f.Line, c.table.internText([]byte(f.Func)), c.table.internText([]byte(f.File))}
		frames = append(frames, c.table.internFrame(key))
	}
	id, err := c.table.internStack(frames)
	if err != nil {
		c.fail(err)
	}
	c.stackIDs[stack], c.stacks = id, c.table.stackList
	return id
}
