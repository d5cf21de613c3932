package parquet

import (
	"cmp"
	"context"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/export"
	"github.com/goscope/goscope/internal/format/trace"
)

// traceTables turns events into rows. It keeps only what is alive.
type traceTables struct {
	stacks     *stackTable
	symbols    *trace.Symbols
	live       []goroutine // by slot
	spans      *writer[spanRow]
	samples    *writer[sampleRow]
	goroutines *goroutineTable
	gc         gcTables
}

type goroutine struct {
	endedGoroutine
	stack     trace.StackID // where it was last seen
	processor trace.Proc    // the one that it holds
}

func writeTrace(ctx context.Context, files *drafts, stacks *stackTable, s *export.Source) error {
	t := &traceTables{
		stacks: stacks, live: make([]goroutine, 1),
		spans: newWriter[spanRow](files, Spans), samples: newWriter[sampleRow](files, Samples),
		gc: gcTables{cycles: newWriter[cycleRow](files, GCCycles), pauses: newWriter[pauseRow](files, Pauses)},
	}
	if rows := newWriter[goroutineRow](files, Goroutines); rows != nil {
		var err error
		t.goroutines, err = newGoroutineTable(rows)
		if err != nil {
			return outputError(err)
		}
		defer t.goroutines.close()
	}
	chunk := func(c *trace.Chunk) error {
		t.consume(c)
		return outputError(files.err)
	}
	if _, err := s.Stream(ctx, annotationSink(files, stacks), chunk); err != nil || t.goroutines == nil {
		return err
	}
	return outputError(t.goroutines.write())
}

func (t *traceTables) stack(id trace.StackID) int64 { return t.stacks.ofTrace(id, t.symbols) }

func (t *traceTables) consume(c *trace.Chunk) {
	t.symbols = &c.Symbols
	events := c.Events()
	for i := range events {
		e := &events[i]
		if t.goroutines != nil {
			t.goroutines.grouper.Observe(e, t.symbols)
		}
		switch {
		case e.Kind <= trace.GoCreate:
			t.introduce(e)
		case e.Kind <= trace.GoCut:
			t.transition(e)
		case e.Kind == trace.GoStack:
			t.live[e.G].stack = cmp.Or(t.live[e.G].stack, e.Stack) // it has waited there since before the trace
		case e.Kind == trace.CPUSample && t.samples != nil:
			t.samples.add(sampleRow{Time: int64(e.Time), Goroutine: t.live[e.G].ID, Stack: t.stack(e.Stack)})
		case e.Kind >= trace.PauseBegin && e.Kind <= trace.HeapGoal || e.Kind == trace.TraceEnd:
			t.noteGC(e)
		}
	}
}

func (t *traceTables) introduce(e *trace.Event) {
	g := goroutine{endedGoroutine: endedGoroutine{ID: int64(e.GoID())}, stack: e.Stack, processor: trace.NoProc}
	if e.Kind == trace.GoCreate {
		g.stack, g.Start, g.CreatedBy = e.Entry(), int64(e.Time), t.live[e.By()].ID
		if t.goroutines != nil {
			g.Stack = t.stack(e.Stack)
		}
	}
	g.occupy(e)
	*slab.Grow(&t.live, e.G) = g
}

func (g *goroutine) occupy(e *trace.Event) {
	if !e.To.Executing() && e.To != trace.Syscall {
		g.processor = trace.NoProc
	} else if e.Proc != trace.NoProc {
		g.processor = e.Proc
	}
}

func (t *traceTables) transition(e *trace.Event) {
	g, length := &t.live[e.G], int64(e.Time-e.Since())
	woken := e.Kind == trace.GoUnblock || e.Kind == trace.GoResume
	if e.From != trace.NotExist {
		g.book(e.From, length)
		if t.spans != nil {
			row := spanRow{
				Goroutine: g.ID, End: int64(e.Time), Duration: length, State: e.From.String(),
				Stack: t.stack(g.stack), Processor: int32(g.processor),
			}
			if woken {
				row.WokenBy = t.live[e.By()].ID
			}
			t.spans.add(row)
		}
	}
	g.occupy(e)
	if !woken && (e.Stack != trace.NoStack || e.To == trace.BlockedCoroutine) {
		g.stack = e.Stack
	}
	if t.goroutines != nil && (e.Kind == trace.GoExit || e.Kind == trace.GoCut) {
		t.goroutines.retire(e, &g.endedGoroutine)
	}
}
