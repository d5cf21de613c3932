// Package journal keeps each goroutine's history as a chain of entries that can
// be followed backwards, and across to the goroutine that woke it. What does
// not fit in a fixed amount of memory goes to a temporary file.
package journal

import (
	"encoding/binary"
	"fmt"

	"github.com/goscope/goscope/internal/base/tempfile"
	"github.com/goscope/goscope/internal/format/trace"
)

const (
	// A page begins with the time that its entries count from, and no entry crosses its end.
	pageSize     = 16 << 10
	pageHeadSize = 8
	// DefaultMemory holds the journal of a trace of 10 MB or so.
	DefaultMemory = 16 << 20
	cachedPages   = 256
)

// Journal is written first, and read afterwards.
type Journal struct {
	memory int
	recent []byte // whole pages
	used   int
	base   trace.Time // of the page being written

	file    *tempfile.File
	spilled Ref // the length of the file
	cache   [cachedPages]*page
	err     error
}

type page struct {
	start Ref
	data  [pageSize]byte
}

// New returns a journal that keeps about so many bytes in memory.
func New(memory int) *Journal { return &Journal{memory: max(pageSize, memory)} }

// Append adds an entry, which must not be resumed earlier than the last.
func (j *Journal) Append(e *Entry) Ref {
	if j.used+maxEntry > len(j.recent) {
		j.beginPage(e.Resumed)
	}
	at := j.spilled + Ref(j.used)
	j.used += e.encode((*[maxEntry]byte)(j.recent[j.used:]), at, j.base)
	return at
}

func (j *Journal) beginPage(now trace.Time) {
	if len(j.recent) >= j.memory {
		j.spill()
	}
	start := len(j.recent)
	if start == cap(j.recent) {
		// Few steps, so that little is left for the collector, and small traces stay cheap.
		j.recent = append(make([]byte, 0, min(j.memory+pageSize, max(pageSize, 32*start))), j.recent...)
	}
	j.recent = j.recent[:start+pageSize]
	binary.LittleEndian.PutUint64(j.recent[start:], uint64(now))
	j.used, j.base = start+pageHeadSize, now
}

func (j *Journal) spill() {
	if j.file == nil && j.err == nil {
		j.file, j.err = tempfile.New("path")
	}
	if j.err == nil {
		_, j.err = j.file.Write(j.recent)
		if j.err != nil {
			_ = j.file.Truncate(0) // others may need the space
		}
	}
	j.spilled, j.recent = j.spilled+Ref(len(j.recent)), j.recent[:0]
}

// Read fills in the entry at a Ref from Append. Once Err is set, it gives a goroutine's beginning instead.
func (j *Journal) Read(at Ref, e *Entry) {
	offset := at % pageSize
	var data []byte
	if start := at - offset; start >= j.spilled {
		data = j.recent[start-j.spilled:]
	} else {
		data = j.load(start)
		if j.err != nil {
			*e = Entry{Kind: Birth}
			return
		}
	}
	e.decode((*[maxEntry]byte)(data[offset:]), at, trace.Time(binary.LittleEndian.Uint64(data)))
}

func (j *Journal) load(start Ref) []byte {
	p := &j.cache[start/pageSize%cachedPages]
	if *p == nil {
		*p = &page{start: start + 1}
	}
	if (*p).start != start && j.err == nil {
		(*p).start = start
		_, j.err = j.file.ReadAt((*p).data[:], int64(start))
	}
	return (*p).data[:]
}

// Err says why entries have been lost.
func (j *Journal) Err() error {
	if j.err == nil {
		return nil
	}
	return fmt.Errorf("its temporary file failed: %w; set TMPDIR to a folder with room for twice the trace", j.err)
}

// Close removes the temporary file.
func (j *Journal) Close() {
	if j.file != nil {
		_ = j.file.Close()
	}
}
