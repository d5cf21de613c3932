package parquet

import (
	"bufio"
	"encoding/binary"
	"io"

	"github.com/goscope/goscope/internal/analysis/groups"
	"github.com/goscope/goscope/internal/base/tempfile"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// goroutineTable parks the goroutines in a temporary file, since groups have no names until the trace has ended.
type goroutineTable struct {
	rows    *writer[goroutineRow]
	grouper *groups.Grouper
	file    *tempfile.File
	parked  *bufio.Writer
	count   int
}

type endedGoroutine struct {
	ID, CreatedBy, Stack, Start, End, Group, Alive int64
	Exec, SchedWait, Syscall, Blocked              int64
}

func (g *endedGoroutine) fields() [11]*int64 {
	return [...]*int64{
		&g.ID, &g.CreatedBy, &g.Stack, &g.Start, &g.End, &g.Group,
		&g.Alive, &g.Exec, &g.SchedWait, &g.Syscall, &g.Blocked,
	}
}

func (g *endedGoroutine) book(s trace.State, length int64) {
	switch {
	case s.Executing():
		g.Exec += length
	case s == trace.Runnable:
		g.SchedWait += length
	case s.InSyscall():
		g.Syscall += length
	default:
		g.Blocked += length
	}
}

func newGoroutineTable(rows *writer[goroutineRow]) (*goroutineTable, error) {
	file, err := tempfile.New("goroutines")
	if err != nil {
		return nil, err
	}
	return &goroutineTable{rows: rows, grouper: groups.NewGrouper(), file: file,
		parked: bufio.NewWriterSize(file, 64<<10)}, nil
}

func (t *goroutineTable) close() { _ = t.file.Close() }

func (t *goroutineTable) retire(e *trace.Event, g *endedGoroutine) {
	g.End, g.Group = int64(e.Time), int64(t.grouper.Retire(e))
	if e.Kind == trace.GoCut && e.From != trace.NotExist {
		g.Alive = 1
	}
	data := t.parked.AvailableBuffer()
	for _, field := range g.fields() {
		data = binary.AppendUvarint(data, uint64(*field))
	}
	_, _ = t.parked.Write(data) // Flush tells of a failure
	t.count++
}

func (t *goroutineTable) write() error {
	if err := t.parked.Flush(); err != nil {
		return err
	}
	if _, err := t.file.Seek(0, io.SeekStart); err != nil {
		return err
	}
	parked, names := bufio.NewReaderSize(t.file, 64<<10), t.grouper.Names()
	isRuntimes := make([]bool, len(names))
	for i, name := range names {
		isRuntimes[i] = stack.StartsRuntimeGoroutine(name)
	}
	var g endedGoroutine
	for range t.count {
		for _, field := range g.fields() {
			value, err := binary.ReadUvarint(parked)
			if err != nil {
				return err
			}
			*field = int64(value)
		}
		t.rows.add(goroutineRow{
			Goroutine: g.ID, Group: names[g.Group], Runtime: isRuntimes[g.Group],
			End: g.End, Duration: g.End - g.Start, Alive: g.Alive != 0,
			CreatedBy: g.CreatedBy, Stack: g.Stack, Exec: g.Exec,
			SchedWait: g.SchedWait, Syscall: g.Syscall, Blocked: g.Blocked,
		})
	}
	return nil
}
