package perfetto

import (
	"encoding/hex"

	"github.com/goscope/goscope/internal/analysis/stream"
	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/format/trace"
)

// maxFreeLanes bounds the lanes that are kept for the tasks of one name. More are used once.
const maxFreeLanes = 4096

func (p *process) closed(c *stream.Closed) error {
	if c.IsTask {
		p.writeTask(c)
	} else if c.Incomplete && c.Start == 0 && c.Stack == trace.NoStack {
		p.olderRegions = append(p.olderRegions, olderRegion{c.Goroutine, c.Duration})
	}
	return p.err
}

// writeTask puts the tasks of one name on tracks that Perfetto shows as one.
func (p *process) writeTask(c *stream.Closed) {
	start, end, ok := p.clip(c.Start, c.Start+c.Duration)
	if !ok {
		return
	}
	ls := p.tasks[c.Name]
	if ls == nil {
		ls = new(lanes)
		p.tasks[c.Name] = ls
	}
	l := ls.take(start)
	if l == nil {
		l = &lane{track: p.addTrack(track{parent: p.tasksTrack, name: orUnnamed(c.Name), merged: true})}
	}
	if len(ls.free) < maxFreeLanes {
		ls.release(l, end)
	}

	whole := !c.Incomplete && end-start == c.Duration
	p.number(taskArg, uint64(c.Task))
	p.number(parentArg, uint64(c.Parent))
	p.number(goroutineArg, c.Goroutine)
	p.flag(incompleteArg, !whole)
	if c.Span != (tasks.SpanIDs{}) {
		p.text(traceArg, hex.EncodeToString(c.Span.Trace[:]))
		p.text(spanArg, hex.EncodeToString(c.Span.Span[:]))
	}
	if states := c.States; whole && states != nil {
		p.number(execArg, uint64(states.Exec))
		p.number(schedWaitArg, uint64(states.SchedWait))
		p.number(syscallArg, uint64(states.Syscall))
		p.number(blockedArg, uint64(states.Blocked()))
	}
	p.symbols = c.Symbols
	p.slice(l.track, start, end, &label{category: ofTask, name: p.name(c.Name), stack: c.Stack})
}
