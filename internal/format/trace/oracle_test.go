package trace_test

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/fnv"
	"io"
	"slices"
	"strings"
	"time"

	xtrace "golang.org/x/exp/trace"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// history is a trace as both readers can tell it: what happened to each
// goroutine ("g7"), to each processor ("p0"), and to a few global things.
type history map[string][]entry

type entry struct {
	time time.Duration
	what string
}

func (h history) add(subject string, at time.Duration, parts ...any) {
	h[subject] = append(h[subject], entry{at, fmt.Sprintln(parts...)})
}

type tester interface {
	Helper()
	Fatalf(string, ...any)
}

// compareWithOracle checks our reader against x/exp/trace, and returns what both say.
func compareWithOracle(t tester, data []byte) history {
	t.Helper()
	want, err := theirHistory(data)
	if err != nil {
		t.Fatalf("x/exp/trace: %v", err)
	}
	got, info, err := ourHistory(data)
	if err != nil || len(info.Warnings) > 0 {
		t.Fatalf("Read: %v, %+v", err, info)
	}
	for _, h := range []history{got, want} {
		// Samples that were taken at one instant may come in any order.
		slices.SortStableFunc(h["samples"], func(a, b entry) int { return cmp.Compare(a.what, b.what) })
	}
	if len(got) != len(want) {
		t.Fatalf("got %d subjects, want %d", len(got), len(want))
	}
	for subject, entries := range want {
		for i, w := range entries[:min(len(entries), len(got[subject]))] {
			if g := got[subject][i]; g.what != w.what || (g.time-w.time).Abs() > time.Microsecond {
				t.Fatalf("%s, entry %d: got %v, want %v", subject, i, g, w)
			}
		}
		if same := min(len(entries), len(got[subject])); len(got[subject]) != len(entries) {
			t.Fatalf("%s: after %v, got %v, want %v", subject, entries[max(0, same-3):same], got[subject][same:],
				entries[same:])
		}
	}
	return got
}

func digest(frames stack.Stack) string {
	if len(frames) == 0 || len(frames) == 1 && frames[0].Func == "" {
		return "-"
	}
	h := fnv.New64()
	fmt.Fprint(h, frames)
	return fmt.Sprintf("%s#%x", frames[0].Func, h.Sum64())
}

func theirHistory(data []byte) (history, error) {
	r, err := xtrace.NewReader(bytes.NewReader(data))
	if err != nil {
		return nil, err
	}
	h, digests := history{}, map[xtrace.Stack]string{}
	stack := func(s xtrace.Stack) string {
		if digests[s] == "" {
			var frames stack.Stack
			for f := range s.Frames() {
				frames = append(frames, stack.Frame{PC: f.PC, Func: f.Func, File: f.File, Line: int64(f.Line)})
			}
			digests[s] = digest(frames)
		}
		return digests[s]
	}
	active := map[xtrace.ProcID]bool{}
	lastStacks := map[xtrace.GoID]xtrace.Stack{}
	running := map[xtrace.GoID]bool{}
	var gcRunning bool
	var switching xtrace.GoID
	var events []xtrace.Event
	for {
		e, err := r.ReadEvent()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		events = append(events, e)
	}
	for i, e := range events {
		at, g := e.Time().Sub(events[0].Time()), fmt.Sprint("g", e.Goroutine())
		switch e.Kind() {
		case xtrace.EventStateTransition:
			t := e.StateTransition()
			if t.Resource.Kind == xtrace.ResourceProc {
				if _, to := t.Proc(); active[t.Resource.Proc()] != (to == xtrace.ProcRunning) {
					active[t.Resource.Proc()] = to == xtrace.ProcRunning
					h.add(fmt.Sprint("p", t.Resource.Proc()), at, to == xtrace.ProcRunning)
				}
				continue
			}
			id := t.Resource.Goroutine()
			subject := fmt.Sprint("g", id)
			from, to := t.Goroutine()
			running[id] = to == xtrace.GoRunning
			isFirstSight := (from == xtrace.GoUndetermined || from == to) && stack(lastStacks[id]) == "-"
			leaves := from == xtrace.GoRunning && to != from
			if from == xtrace.GoNotExist && to != xtrace.GoSyscall || leaves || isFirstSight {
				lastStacks[id] = t.Stack
			}
			switch {
			case from == to:
			case from == xtrace.GoUndetermined:
				h.add(subject, at, "found", to)
			case from == xtrace.GoWaiting && isSwitch(events[i:]):
				switching = id
			case id == switching:
				switching = 0
				h.add(subject, at, "resumed")
			case to == xtrace.GoWaiting:
				reason := cmp.Or(t.Reason, "unknown")
				if switching != 0 || from == xtrace.GoNotExist {
					reason = "coroutine"
				}
				h.add(subject, at, from, to, stack(e.Stack()), reason)
			case from == xtrace.GoNotExist && to == xtrace.GoRunnable:
				h.add(subject, at, from, to, stack(e.Stack()), max(0, e.Goroutine()), stack(t.Stack))
			case from == xtrace.GoWaiting:
				h.add(subject, at, from, to, stack(e.Stack()), max(0, e.Goroutine()))
			case to == xtrace.GoRunning:
				h.add(subject, at, from, to, e.Proc())
			default:
				h.add(subject, at, from, to, stack(e.Stack()))
			}
		case xtrace.EventRangeBegin, xtrace.EventRangeEnd, xtrace.EventRangeActive:
			begins := e.Kind() != xtrace.EventRangeEnd
			switch name := e.Range().Name; {
			case name == "GC concurrent mark phase":
				if begins != gcRunning {
					h.add("gc", at, begins)
				}
				gcRunning = begins
			case strings.HasPrefix(name, "stop-the-world") && begins:
				h.add(g, at, name, stack(e.Stack()))
			case strings.HasPrefix(name, "stop-the-world"):
				h.add(g, at, "start-the-world")
			// A thread may also sweep on its way into a system call.
			case running[e.Goroutine()] && stack(e.Stack()) != "-":
				h.add(g, at, name, stack(e.Stack()))
			}
		case xtrace.EventLabel:
			// The runtime also labels goroutines that are no workers.
			if last := lastStacks[e.Goroutine()]; stack(last) == "-" && gcRunning ||
				strings.Contains(last.String(), "runtime.gcBgMarkWorker @") {
				h.add(g, at, strings.NewReplacer("dedicated", "busy", "fractional", "busy").Replace(e.Label().Label))
			}
		case xtrace.EventMetric:
			h.add(fmt.Sprint("metrics of p", e.Proc()), at, e.Metric().Name, e.Metric().Value.Uint64())
		case xtrace.EventStackSample:
			h.add("samples", at, stack(e.Stack()))
		case xtrace.EventTaskBegin:
			task := e.Task()
			h.add(g, at, "task", task.ID, task.Parent%xtrace.NoTask, task.Type, stack(e.Stack()))
		case xtrace.EventTaskEnd:
			h.add(g, at, "task end", e.Task().ID, stack(e.Stack()))
		case xtrace.EventRegionBegin, xtrace.EventRegionEnd:
			h.add(g, at, "region", e.Kind() == xtrace.EventRegionBegin, e.Region().Task, e.Region().Type,
				stack(e.Stack()))
		case xtrace.EventLog:
			h.add(g, at, "log", e.Log().Task, e.Log().Category, e.Log().Message, stack(e.Stack()))
		}
	}
	for p, stillActive := range active {
		if stillActive {
			h.add(fmt.Sprint("p", p), events[len(events)-1].Time().Sub(events[0].Time()), false)
		}
	}
	return h, nil
}

// isSwitch recognises the three events that x/exp/trace makes of a coroutine switch.
func isSwitch(events []xtrace.Event) bool {
	if len(events) < 3 || events[2].Time() != events[0].Time()+2 || events[0].Stack() != xtrace.NoStack {
		return false
	}
	for _, e := range events[1:3] {
		if e.Kind() != xtrace.EventStateTransition || e.Thread() != events[0].Thread() ||
			e.StateTransition().Reason != "" {
			return false
		}
	}
	return events[1].Goroutine() == events[0].Goroutine() &&
		events[2].StateTransition().Resource == events[0].StateTransition().Resource &&
		events[0].Goroutine() != xtrace.NoGoroutine
}

type historian struct {
	history history
	ids     []uint64
	digests map[trace.StackID]string
	validator
}

func ourHistory(data []byte) (history, *trace.Info, error) {
	var h *historian
	info, err := trace.Read(context.Background(), bytes.NewReader(data), trace.Options{Flushed: true},
		func() []trace.Consumer {
			h = &historian{history: history{}, ids: []uint64{0}, digests: map[trace.StackID]string{}}
			return []trace.Consumer{h}
		})
	if err != nil {
		return nil, nil, err
	}
	return h.history, info, h.verdict()
}

func coarse(s trace.State) xtrace.GoState {
	switch {
	case s.Executing():
		return xtrace.GoRunning
	case s.InSyscall():
		return xtrace.GoSyscall
	case s.Blocked():
		return xtrace.GoWaiting
	case s == trace.Runnable:
		return xtrace.GoRunnable
	}
	return xtrace.GoNotExist
}

func (h *historian) Consume(c *trace.Chunk) {
	h.validator.Consume(c)
	stack := func(id trace.StackID) string {
		if h.digests[id] == "" {
			h.digests[id] = digest(c.Symbols.Stack(id))
		}
		return h.digests[id]
	}
	for _, e := range c.Events() {
		if e.Kind == trace.GoFound || e.Kind == trace.GoCreate {
			*slab.Grow(&h.ids, e.G) = e.GoID()
		}
		if (e.Kind == trace.TaskBegin || e.Kind == trace.TaskEnd) && e.Task() >= trace.FirstRequest {
			continue // the file does not have it
		}
		add := func(parts ...any) { h.history.add(fmt.Sprint("g", h.ids[e.G]), e.Time, parts...) }
		from, to, name := coarse(e.From), coarse(e.To), c.Symbols.Name(e.Name)
		switch e.Kind {
		case trace.GoCut, trace.SyscallBlock, trace.GoStack, trace.TraceEnd:
		case trace.GoFound:
			add("found", to)
		case trace.GoResume:
			add("resumed")
		case trace.GoWork:
			if e.Stack != trace.NoStack {
				add(workNames[e.To], stack(e.Stack))
			} else if e.From == trace.Running && e.To >= trace.Marking {
				add(workNames[e.To])
			}
		case trace.ProcStart, trace.ProcStop:
			h.history.add(fmt.Sprint("p", e.Proc), e.Time, e.Kind == trace.ProcStart)
		case trace.GCBegin, trace.GCEnd:
			h.history.add("gc", e.Time, e.Kind == trace.GCBegin)
		case trace.PauseBegin:
			add("stop-the-world ("+name+")", stack(e.Stack))
		case trace.PauseEnd:
			add("start-the-world")
		case trace.MaxProcs, trace.HeapAlloc, trace.HeapGoal:
			h.history.add(fmt.Sprint("metrics of p", e.Proc), e.Time, metricNames[e.Kind], e.Value())
		case trace.CPUSample:
			h.history.add("samples", e.Time, stack(e.Stack))
		case trace.TaskBegin:
			add("task", e.Task(), e.Parent(), name, stack(e.Stack))
		case trace.TaskEnd:
			add("task end", e.Task(), stack(e.Stack))
		case trace.RegionBegin, trace.RegionEnd:
			add("region", e.Kind == trace.RegionBegin, e.Task(), name, stack(e.Stack))
		case trace.Log:
			add("log", e.Task(), name, string(c.Message(&e)), stack(e.Stack))
		default:
			switch {
			case to == xtrace.GoWaiting:
				add(from, to, stack(e.Stack), e.To)
			case from == xtrace.GoNotExist && to == xtrace.GoRunnable:
				add(from, to, stack(e.Stack), h.ids[e.By()], stack(e.Entry()))
			case from == xtrace.GoWaiting:
				add(from, to, stack(e.Stack), h.ids[e.By()])
			case to == xtrace.GoRunning:
				add(from, to, e.Proc)
			default:
				add(from, to, stack(e.Stack))
			}
		}
	}
}

var workNames = map[trace.State]string{
	trace.Assisting: "GC mark assist", trace.Sweeping: "GC incremental sweep",
	trace.Marking: "GC (busy)", trace.MarkingIdle: "GC (idle)",
}

var metricNames = map[trace.Kind]string{
	trace.MaxProcs:  "/sched/gomaxprocs:threads",
	trace.HeapAlloc: "/memory/classes/heap/objects:bytes", trace.HeapGoal: "/gc/heap/goal:bytes",
}
