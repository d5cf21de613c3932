package perfetto

import (
	"fmt"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

type processor struct {
	track  trackID
	holder slab.Slot
	since  trace.Time // when it last changed hands
}

// occupy follows a goroutine onto and off its processor, which it keeps during a quick system call.
func (p *process) occupy(g *goroutine, e *trace.Event, now trace.Time) {
	proc := trace.NoProc
	if e.To.Executing() || e.To == trace.Syscall {
		proc = e.Proc
		if proc == trace.NoProc {
			proc = g.proc
		}
	}
	if proc == g.proc {
		return
	}
	if g.proc != trace.NoProc {
		p.vacate(g.proc, now)
	}
	if proc != trace.NoProc {
		next := slab.Grow(&p.processors, slab.Slot(proc))
		if next.holder != slab.None {
			p.vacate(proc, e.Time)
		}
		next.holder, next.since, g.proc = e.G, max(now, next.since), proc
	}
}

func (p *process) vacate(id trace.Proc, now trace.Time) {
	proc := &p.processors[id]
	g := &p.live[proc.holder]
	if start, end, ok := p.clip(proc.since, now); ok {
		if proc.track == 0 {
			const afterCounter = 100
			proc.track = p.addTrack(track{
				parent: p.processorsTrack, name: fmt.Sprint("P", int(id)), rank: afterCounter + int(id),
			})
		}
		p.number(goroutineArg, g.id)
		p.slice(proc.track, start, end, &label{category: ofProcessor, name: g.group.name})
	}
	proc.holder, proc.since, g.proc = slab.None, now, trace.NoProc
}
