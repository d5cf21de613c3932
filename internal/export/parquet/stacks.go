package parquet

import (
	"crypto/sha256"
	"encoding/binary"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// stackTable writes each stack when it is first referred to. Its id is a hash of
// its frames, so it is the same in the trace, in a profile and in every recording.
type stackTable struct {
	rows    *writer[stackRow]
	written map[int64]bool
	inTrace []int64 // by StackID
	scratch []byte
}

func newStackTable(files *drafts) *stackTable {
	return &stackTable{rows: newWriter[stackRow](files, Stacks), written: map[int64]bool{}}
}

func (t *stackTable) ofTrace(id trace.StackID, symbols *trace.Symbols) int64 {
	known := slab.Grow(&t.inTrace, slab.Slot(id))
	if *known == 0 && id != trace.NoStack {
		*known = t.of(symbols.Stack(id))
	}
	return *known
}

// of returns 0 for no stack.
func (t *stackTable) of(frames stack.Stack) int64 {
	// Only some sources end a stack with this frame.
	if n := len(frames); n > 1 && frames[n-1].Func == "runtime.goexit" {
		frames = frames[:n-1]
	}
	if len(frames) == 0 {
		return 0
	}
	t.scratch = t.scratch[:0]
	for _, f := range frames {
		t.scratch = append(append(t.scratch, f.Func...), 0)
		t.scratch = binary.AppendVarint(append(append(t.scratch, f.File...), 0), f.Line)
	}
	sum := sha256.Sum256(t.scratch)
	id := max(1, int64(binary.BigEndian.Uint64(sum[:])>>1))
	if !t.written[id] {
		t.written[id] = true
		place := frames.Place()
		row := stackRow{Stack: id, Func: place.Func, File: place.File, Line: place.Line}
		for _, f := range frames {
			row.Funcs = append(row.Funcs, f.Func)
			row.Files = append(row.Files, f.File)
			row.Lines = append(row.Lines, f.Line)
		}
		t.rows.add(row)
	}
	return id
}
