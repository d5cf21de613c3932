package parquet

import (
	"encoding/hex"
	"slices"

	"github.com/goscope/goscope/internal/analysis/stream"
)

// annotationSink writes the tasks and regions, as far as they are wanted.
func annotationSink(files *drafts, stacks *stackTable) func(*stream.Closed) error {
	tasks, regions := newWriter[taskRow](files, Tasks), newWriter[regionRow](files, Regions)
	return func(c *stream.Closed) error {
		switch {
		case c.IsTask && tasks != nil:
			tasks.add(taskRow{
				regionRow: annotationRow(c, stacks), Parent: int64(c.Parent),
				TraceID: hexID(c.Span.Trace[:]), SpanID: hexID(c.Span.Span[:]), ParentSpan: hexID(c.Span.Parent[:]),
			})
		case !c.IsTask && regions != nil:
			regions.add(annotationRow(c, stacks))
		}
		return nil
	}
}

func annotationRow(c *stream.Closed, stacks *stackTable) regionRow {
	row := regionRow{
		Name: c.Name, Task: int64(c.Task), Goroutine: int64(c.Goroutine),
		End: int64(c.Start + c.Duration), Duration: int64(c.Duration),
		Incomplete: c.Incomplete, Stack: stacks.ofTrace(c.Stack, c.Symbols),
	}
	if b := c.States; b != nil {
		times := &[...]int64{int64(b.Exec), int64(b.Assist), int64(b.SchedWait), int64(b.Syscall), int64(b.Blocked())}
		row.Exec, row.Assist = &times[0], &times[1]
		row.SchedWait, row.Syscall, row.Blocked = &times[2], &times[3], &times[4]
		if len(b.Block) > 0 {
			row.Block = make(map[string]int64, len(b.Block))
		}
		for reason, d := range b.Block {
			row.Block[reason] = int64(d)
		}
	}
	return row
}

// hexID returns "" for an id of zeros, which stands for none.
func hexID(id []byte) string {
	if slices.Max(id) == 0 {
		return ""
	}
	return hex.EncodeToString(id)
}
