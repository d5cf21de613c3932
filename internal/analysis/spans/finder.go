package spans

import (
	"github.com/goscope/goscope/internal/analysis/history"
	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// finder picks the tasks that stand for the wanted spans.
type finder struct {
	history *history.History
	tracker *tasks.Tracker
	symbols *trace.Symbols
	wanted  func(tasks.TraceID) bool
	list    []*Span
	// own has the tasks of the spans. inside also has the tasks under those, each with its nearest span.
	own, inside map[trace.TaskID]*Span
	// older has the parent tasks that may be spans from before the trace. Each is one if the trace has its end.
	older map[trace.TaskID]*Span
	// cuts has the last moment of each goroutine that outlives the trace, by its id.
	cuts map[uint64]history.Moment
}

func newFinder(window trace.Window, wanted func(tasks.TraceID) bool) *finder {
	f := &finder{
		history: history.New(history.Options{Window: window, Owners: true, Cuts: true}),
		wanted:  wanted, cuts: map[uint64]history.Moment{},
		own: map[trace.TaskID]*Span{}, inside: map[trace.TaskID]*Span{}, older: map[trace.TaskID]*Span{},
	}
	f.tracker = tasks.NewTracker(window, f)
	return f
}

// close may be called before there is a finder.
func (f *finder) close() {
	if f != nil {
		f.history.Journal.Close()
	}
}

func (f *finder) Consume(c *trace.Chunk) {
	f.symbols = &c.Symbols
	f.history.Consume(c)
	for i := range c.Events() {
		f.note(c, i)
		f.tracker.Step(c, i)
	}
}

func (f *finder) note(c *trace.Chunk, i int) {
	switch e := &c.Events()[i]; e.Kind {
	case trace.GoCut:
		id, last := f.history.Cut(e)
		f.cuts[id] = last
	case trace.TaskBegin:
		if s := f.inside[e.Parent()]; s != nil {
			f.inside[e.Task()] = s
		}
	case trace.Log:
		if s := f.own[e.Task()]; s == nil {
			if ids := tasks.SpanIn(c, e); ids.Valid() && f.wanted(ids.Trace) {
				f.begin(e.Task(), ids, f.history.At(c, i))
			}
		} else if c.Symbols.Name(e.Name) == tasks.KindCategory {
			kind := string(c.Message(e))
			s.Producer, s.Consumer = kind == "producer", kind == "consumer"
		}
	case trace.TaskEnd:
		for _, s := range []*Span{f.own[e.Task()], f.older[e.Task()]} {
			if s != nil && s.CutAtEnd {
				s.CutAtEnd, s.end, s.ender = false, f.history.At(c, i), f.tracker.GoID(e.G)
			}
		}
	}
}

func (f *finder) begin(id trace.TaskID, ids tasks.SpanIDs, here history.Moment) {
	t, isOpen := f.tracker.Task(id)
	if !isOpen {
		if id != trace.NoTask { // the trace begins between the task and its log
			f.older[id] = &Span{IDs: ids, CutAtStart: true, CutAtEnd: true}
		}
		return
	}
	outer := f.inside[id]
	s := &Span{
		IDs: ids, CutAtEnd: true, Nested: outer != nil && outer.IDs.Span == ids.Parent, begin: here, ender: t.Goroutine,
	}
	s.begin.Stack = t.Stack
	f.own[id], f.inside[id] = s, s
	_, parentIsOpen := f.tracker.Task(t.Parent)
	if outer == nil && t.Parent != trace.NoTask && ids.Parent != [8]byte{} && f.older[t.Parent] == nil &&
		!parentIsOpen {
		f.older[t.Parent] = &Span{
			IDs: tasks.SpanIDs{Trace: ids.Trace, Span: ids.Parent}, CutAtStart: true, CutAtEnd: true,
		}
	}
}

func (*finder) Works(slab.Slot, tasks.Role, trace.TaskID, trace.NameID, trace.Time, int) {}

func (f *finder) Closed(in *tasks.Record) {
	s := f.own[in.Task]
	if in.Older {
		s = f.older[in.Task]
	}
	if in.IsTask && s != nil && s.Task == trace.NoTask {
		s.Instance, s.Name = in.Export(*f.symbols), tasks.NameOf(in.Name, *f.symbols)
		f.list = append(f.list, s)
	}
}
