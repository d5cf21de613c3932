package timeline

import (
	"slices"
	"sort"

	"github.com/goscope/goscope/internal/format/trace"
)

// blockSize trades the memory of the block lists against what one pixel's edge may have to decode.
const blockSize = 1 << 10

// block is some records. Since it knows the sums before it, any stretch costs two blocks at most.
type block struct {
	start trace.Time
	extent
	before [Classes]float64
}

// track is a finished series of records. A short one has just its data.
type track struct {
	blocks []block
	data   []byte
}

// trackWriter makes a track. Its zero value is empty.
type trackWriter struct {
	data []byte
	last trace.Time
	long *longTrack
}

type longTrack struct {
	blocks []block
	// meter takes each record as it comes, which spares decoding it. before is its sums at the open block's start.
	meter  meter
	before [Classes]float64
	// run has the blocks from stored on, which go to the file together: a view then
	// needs few reads, which matters most from a cold disk.
	run    []byte
	stored int
}

// longestRun is in blocks. Shorter tracks have shorter runs, since there may be very many of them.
const longestRun = 64

func (t *longTrack) storeRun(s *store) {
	for at := s.add(t.run); t.stored < len(t.blocks); t.stored++ {
		t.blocks[t.stored].offset += at.offset
	}
	t.run = t.run[:0]
}

// add takes records in the order of time.
func (w *trackWriter) add(s *store, r record) {
	if len(w.data) >= blockSize {
		w.flush(s, r.time)
	}
	if w.long != nil {
		w.long.meter.take(&r)
	}
	w.data, w.last = r.appendTo(w.data, w.last), r.time
}

// flush writes a block, and begins the next with the levels that hold at its start.
func (w *trackWriter) flush(s *store, now trace.Time) {
	if w.long == nil {
		var soFar blockMeter
		soFar.begin(w.data)
		soFar.advance(now + 1)
		w.long = &longTrack{meter: soFar.meter}
	}
	t, m := w.long, &w.long.meter
	var first record
	first.next(w.data)
	t.blocks = append(t.blocks, block{first.time, extent{int64(len(t.run)), uint32(len(w.data))}, t.before})
	t.run = append(t.run, w.data...)
	if len(t.blocks)-t.stored > min(longestRun, t.stored/16) {
		t.storeRun(s)
	}
	t.before = m.sumsAt(now)
	w.data, w.last = w.data[:0], 0
	for class := 0; m.hasLevels && class < int(Classes); class++ {
		r := record{time: now, tag: setLevel + tag(class), other: uint64(int64(m.levels[class]))}
		w.data, w.last = r.appendTo(w.data, w.last), now
	}
}

// finish returns a track that shares no memory with the writer, and empties that.
func (w *trackWriter) finish(s *store) track {
	var t track
	if w.long != nil {
		w.flush(s, w.last)
		w.long.storeRun(s)
		t.blocks = slices.Clone(w.long.blocks)
	} else {
		t.data = slices.Clone(w.data)
	}
	w.reset()
	return t
}

func (w *trackWriter) reset() { w.data, w.last, w.long = w.data[:0], 0, nil }

// blockAt returns the index of the last block that starts before a time, or 0.
func (t track) blockAt(time trace.Time) int {
	return max(0, sort.Search(len(t.blocks), func(i int) bool { return t.blocks[i].start >= time })-1)
}

// blockReader reads a track's blocks in rising order, with those after each that lie next to it in the file.
type blockReader struct {
	*store
	track
	last   int // the last that may be wanted
	offset int64
	held   []byte
}

// load returns data that is good until the next call.
func (r *blockReader) load(i int) []byte {
	if r.blocks == nil {
		return r.data
	}
	at := r.blocks[i].extent
	if at.offset < r.offset || at.offset+int64(at.size) > r.offset+int64(len(r.held)) {
		run := at
		for next := i + 1; next <= min(r.last, i+longestRun) &&
			r.blocks[next].offset == run.offset+int64(run.size); next++ {
			run.size += r.blocks[next].size
		}
		r.offset, r.held = run.offset, r.read(run, r.held)
		if len(r.held) == 0 {
			return nil // the store has the error
		}
	}
	return r.held[at.offset-r.offset:][:at.size]
}

// pixels returns the amounts in each pixel of a view. A pixel's edge inside a
// block is placed exactly, unless that block is shorter than blur pixels: then by proportion.
func (t track) pixels(s *store, v View, blur float64) [][Classes]float64 {
	short := trace.Time(blur * float64(v.To-v.From) / float64(v.Width))
	out := make([][Classes]float64, v.Width)
	var m blockMeter
	blocks := blockReader{store: s, track: t, last: t.blockAt(v.To)}
	i := t.blockAt(v.From)
	// Kept apart from the part within a block, since their sum would round away a short pixel.
	var lastBefore, lastWithin [Classes]float64
	loaded := -1
	for x := 0; x <= v.Width; x++ {
		edge := v.edge(x)
		if i+1 < len(t.blocks) && t.blocks[i+1].start < edge {
			i = t.blockAt(edge)
		}
		var before, within [Classes]float64
		if t.blocks != nil {
			before = t.blocks[i].before
		}
		if i+1 < len(t.blocks) && edge > t.blocks[i].start && t.blocks[i+1].start-t.blocks[i].start < short {
			part := float64(edge-t.blocks[i].start) / float64(t.blocks[i+1].start-t.blocks[i].start)
			for class := range within {
				within[class] = (t.blocks[i+1].before[class] - before[class]) * part
			}
		} else {
			if i != loaded {
				loaded = i
				m.begin(blocks.load(i))
			}
			m.advance(edge)
			within = m.sumsAt(edge)
		}
		for class := 0; x > 0 && class < int(Classes); class++ {
			out[x-1][class] = before[class] - lastBefore[class] + (within[class] - lastWithin[class])
		}
		lastBefore, lastWithin = before, within
	}
	return out
}

// sums returns the amounts in a window.
func (t track) sums(s *store, w trace.Window) [Classes]float64 {
	return t.pixels(s, View{w.From, w.To, 1}, 0)[0]
}

// around returns the records of a stretch and at least two on either side,
// if there are any. It gives up beyond some blocks.
func (t track) around(s *store, from, to trace.Time, mostBlocks int) (records []record, ok bool) {
	first, last := max(0, t.blockAt(from)-1), min(max(0, len(t.blocks)-1), t.blockAt(to+1)+1)
	if last-first > mostBlocks {
		return nil, false
	}
	blocks := blockReader{store: s, track: t, last: last}
	for i := first; i <= last; i++ {
		var r record
		for data := blocks.load(i); len(data) > 0; records = append(records, r) {
			data = r.next(data)
		}
	}
	return records, true
}
