package trace

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
)

// strayText is what a program printed between two batches, when it traced to
// its own standard output.
type strayText struct {
	offset, size int64
	head         []byte // enough to quote
	hasMarker    bool
}

func (t *strayText) extend(text []byte) {
	const quoted = 512
	t.size += int64(len(text))
	t.head = append(t.head, text[:min(len(text), quoted-len(t.head))]...)
	t.hasMarker = t.hasMarker || bytes.IndexByte(text, byte(wireEndOfGeneration)) >= 0
}

func (t *strayText) shorten(n int64) {
	t.size -= n
	t.head = t.head[:min(int64(len(t.head)), t.size)]
}

// takeEndMarker removes the end-of-generation marker, if the text holds one.
func (t *strayText) takeEndMarker() bool {
	if !t.hasMarker || t.size == 0 {
		return false
	}
	if t.head[0] == byte(wireEndOfGeneration) {
		t.head = t.head[1:]
		t.offset++
	} else if i := bytes.LastIndexByte(t.head, byte(wireEndOfGeneration)); i >= 0 && t.size == int64(len(t.head)) {
		t.head = slices.Delete(t.head, i, i+1)
	}
	t.size--
	return true
}

// strayTexts sums up the stray text of a stretch of the file.
type strayTexts struct {
	first  strayText
	places int
	bytes  int64
}

func (ts *strayTexts) add(t strayText) {
	if t.size > 0 {
		ts.merge(strayTexts{t, 1, t.size})
	}
}

func (ts *strayTexts) merge(later strayTexts) {
	if ts.places == 0 {
		ts.first = later.first
	}
	ts.places += later.places
	ts.bytes += later.bytes
}

func (ts *strayTexts) warning() string {
	more := ""
	if ts.places > 1 {
		more = fmt.Sprintf(" and in %s (%s in all)", units.Plural(ts.places-1, "more place"), units.Bytes(ts.bytes))
	}
	return fmt.Sprintf("skipped text that the program printed into the trace: %s at offset %d%s; "+
		"write the trace to a file of its own",
		plaintext.Quote(ts.first.head), ts.first.offset, more)
}
