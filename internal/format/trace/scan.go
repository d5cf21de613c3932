package trace

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/goscope/goscope/internal/base/plaintext"
)

// batch locates the payload of one batch in the file.
type batch struct {
	offset int64
	size   int
	ticks  uint64
}

type batchHeader struct {
	batch
	generation, thread uint64
	content            wireType // the payload's first byte, which tells tables from events
}

// layout says where the parts of one generation are. Only headers are read to
// make it; the events stay in the file until their turn comes.
type layout struct {
	number     uint64
	start, end int64

	threads                          []threadBatches
	strings, stacks, samples, clocks []batch

	threadIndex          map[uint64]int
	batches, tableBytes  int
	firstTick, lastTick  uint64
	endsInStrings, ended bool
	texts                strayTexts
}

type threadBatches struct {
	thread  uint64
	batches []batch
}

func (l *layout) add(h batchHeader) error {
	if l.batches == 0 {
		l.number, l.firstTick = h.generation, h.ticks
	}
	l.batches++
	l.firstTick, l.lastTick = min(l.firstTick, h.ticks), max(l.lastTick, h.ticks)
	table := func(list *[]batch) {
		*list = append(*list, h.batch)
		l.tableBytes += h.size
	}
	switch h.content {
	case wireExperimentalBatch:
	case wireFrequency, wireSync:
		table(&l.clocks)
	case wireCPUSamples:
		table(&l.samples)
	case wireStrings:
		table(&l.strings)
		l.endsInStrings = true
	case wireStacks:
		table(&l.stacks)
		l.endsInStrings = false
	default:
		i, ok := l.threadIndex[h.thread]
		if !ok {
			i = len(l.threads)
			l.threadIndex[h.thread] = i
			l.threads = append(l.threads, threadBatches{thread: h.thread})
		}
		l.threads[i].batches = append(l.threads[i].batches, h.batch)
		l.endsInStrings = false
	}
	switch {
	case l.batches > maxBatches:
		return fmt.Errorf("a generation has more batches than the limit of %d", maxBatches)
	case len(l.threads) > maxThreads:
		return fmt.Errorf("a generation has more threads than the limit of %d", maxThreads)
	case l.tableBytes > maxTableBytes:
		return fmt.Errorf("a generation's tables are larger than the limit of %d MiB", maxTableBytes>>20)
	}
	return nil
}

// scanner splits a file of format 1.22 or later into generations.
type scanner struct {
	src     io.ReaderAt
	version Version
	pos     int64
	last    uint64 // number of the latest generation, or 0

	window      []byte
	windowStart int64
	textBytes   int64

	// end is set once nothing more can be read.
	end *ending
}

var errCut = errors.New("cut short")

// next returns the next whole generation, or nil after the last one.
func (s *scanner) next() *layout {
	if s.end != nil {
		return nil
	}
	l := &layout{start: s.pos, threadIndex: map[uint64]int{}}
	err := s.fill(l)
	l.end = s.pos
	if err != nil {
		s.end = &ending{offset: s.pos, cause: err}
	}
	if l.ended {
		s.last = l.number
		return l
	}
	s.end.partial = l
	return nil
}

// fill adds batches to l. It returns nil when the next generation begins, and
// otherwise the reason why the file can be read no further.
func (s *scanner) fill(l *layout) error {
	for {
		text, err := s.skipText()
		var h batchHeader
		if err == nil {
			h, err = s.header(s.pos)
		}
		continues := h.generation == l.number || l.batches == 0
		if !continues {
			l.ended = s.endsHere(l, &text, h.generation)
		}
		l.texts.add(text)
		switch {
		case err != nil:
			return err
		case !continues && l.ended:
			return nil
		case !continues, l.batches == 0 && s.last != 0 && h.generation != s.last+1:
			return fmt.Errorf("a batch of generation %d is out of place", h.generation)
		}
		if err := l.add(h); err != nil {
			return err
		}
		s.pos = h.offset + int64(h.size)
	}
}

// endsHere decides whether l is whole, given that no more of it follows.
func (s *scanner) endsHere(l *layout, text *strayText, following uint64) bool {
	if s.version >= go126 {
		return text.takeEndMarker()
	}
	// Older formats have no marker, but the runtime writes the strings last.
	return following == l.number+1 || l.endsInStrings && len(l.stacks) > 0 && len(l.clocks) > 0
}

// header parses the batch header at pos, and checks that its payload is there.
// If only the payload is cut, the header is returned beside the error.
func (s *scanner) header(pos int64) (batchHeader, error) {
	const longest = 2 + 4*10 + 1
	data, err := s.peek(pos, longest)
	if len(data) == 0 {
		return batchHeader{}, err
	}
	p := payload{data: data}
	typ := wireType(p.byte())
	if typ == wireExperimentalBatch {
		p.byte()
	} else if typ != wireBatch {
		return batchHeader{}, fmt.Errorf("byte %#02x is where a batch should begin", uint8(typ))
	}
	var h batchHeader
	h.generation, h.thread, h.ticks = p.uvarint(), p.uvarint(), p.uvarint()
	size := p.uvarint()
	switch {
	case p.err != nil && err != nil:
		return batchHeader{}, cutOr(err)
	case p.err != nil || h.generation == 0:
		return batchHeader{}, errors.New("a batch has a malformed header")
	case size > maxBatchSize:
		return batchHeader{}, fmt.Errorf("a batch claims %d bytes, and the format allows %d", size, maxBatchSize)
	}
	h.offset, h.size = pos+int64(len(data)-len(p.data)), int(size)
	if typ == wireExperimentalBatch {
		h.content = typ
	} else if size > 0 {
		h.content = wireType(p.byte())
	}
	if last, err := s.peek(h.offset+int64(h.size)-1, 1); len(last) == 0 {
		return h, cutOr(err)
	}
	return h, nil
}

func cutOr(err error) error {
	if errors.Is(err, io.EOF) {
		return errCut
	}
	return err
}

var errSecondTrace = errors.New("a second trace begins")

// skipText passes over the bytes between two batches. As a rule there are none,
// or only the end-of-generation marker, which is the digit 4.
func (s *scanner) skipText() (strayText, error) {
	text := strayText{offset: s.pos}
	for {
		data, _ := s.peek(s.pos, 1)
		n := plaintext.PrefixLen(data)
		text.extend(data[:n])
		s.pos += int64(n)
		s.textBytes += int64(n)
		if s.textBytes > maxStrayText {
			return text, fmt.Errorf("more text is mixed in than the limit of %d MiB", maxStrayText>>20)
		}
		if n < len(data) || len(data) == 0 {
			break
		}
	}
	if text.size == 0 {
		return text, nil
	}
	back := min(text.size, headerSize)
	data, _ := s.peek(s.pos-back, 2*headerSize)
	if offset, _, ok := findHeader(data); ok {
		s.pos -= back - int64(offset)
		text.shorten(back - int64(offset))
		return text, errSecondTrace
	}
	if s.experimentalBatchAt(s.pos - 1) {
		s.pos--
		text.shorten(1)
	}
	return text, nil
}

// experimentalBatchAt tells a batch of the alloc-free experiment from text that
// ends in the digit 1 before a plain batch: the two have the same header.
func (s *scanner) experimentalBatchAt(pos int64) bool {
	const allocFree, lastTable = 1, 1
	if data, _ := s.peek(pos, 2); !bytes.HasPrefix(data, []byte{byte(wireExperimentalBatch), allocFree}) {
		return false
	}
	asPlain, err := s.header(pos + 1)
	return err != nil || asPlain.content <= lastTable
}

// peek returns the bytes at pos: at least n of them, or else the reason why not.
func (s *scanner) peek(pos int64, n int) ([]byte, error) {
	if at := pos - s.windowStart; at >= 0 && at+int64(n) <= int64(len(s.window)) {
		return s.window[at:], nil
	}
	if s.window == nil {
		s.window = make([]byte, 2<<10)
	}
	got, err := s.src.ReadAt(s.window[:cap(s.window)], pos)
	s.window, s.windowStart = s.window[:got], pos
	if got >= n {
		err = nil
	}
	return s.window, err
}
