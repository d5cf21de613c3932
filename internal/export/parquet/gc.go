package parquet

import (
	"cmp"

	"github.com/goscope/goscope/internal/format/trace"
)

// gcTables holds the cycle and the pause under way. Until one ends, its End is its start.
type gcTables struct {
	cycles *writer[cycleRow]
	pauses *writer[pauseRow]
	cycle  *cycleRow
	pause  *pauseRow
	// ended waits for the live size and the next goal, which the runtime gives after a cycle, in that order.
	ended *cycleRow
	heap  int64
}

func (t *traceTables) noteGC(e *trace.Event) {
	gc, now := &t.gc, int64(e.Time)
	switch e.Kind {
	case trace.PauseBegin:
		gc.endPause(now)
		gc.pause = &pauseRow{
			End: now, Reason: cmp.Or(t.symbols.Name(e.Name), "unknown"),
			Goroutine: t.live[e.G].ID, Stack: t.stack(e.Stack),
		}
	case trace.PauseEnd:
		gc.endPause(now)
	case trace.GCBegin:
		gc.writeCycle()
		gc.cycle = &cycleRow{End: now, Stack: t.stack(e.Stack)}
	case trace.GCEnd:
		gc.endCycle(now, false)
	case trace.HeapAlloc:
		gc.heap = int64(e.Value())
	case trace.HeapGoal:
		if gc.ended != nil {
			gc.ended.Live, gc.ended.Goal = gc.heap, int64(e.HeapBytes())
		}
		gc.writeCycle()
	case trace.TraceEnd:
		gc.endPause(now)
		gc.endCycle(now, true)
		gc.writeCycle()
	}
}

func (gc *gcTables) endPause(now int64) {
	if p := gc.pause; p != nil {
		p.Duration, p.End, gc.pause = now-p.End, now, nil
		gc.pauses.add(*p)
	}
}

func (gc *gcTables) endCycle(now int64, cut bool) {
	if c := gc.cycle; c != nil {
		c.Duration, c.End, c.Incomplete = now-c.End, now, cut
		gc.cycle, gc.ended = nil, c
	}
}

func (gc *gcTables) writeCycle() {
	if gc.ended != nil {
		gc.cycles.add(*gc.ended)
		gc.ended = nil
	}
}
