package trace

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"
)

// generation is about a second of trace, with its tables parsed.
type generation struct {
	*layout
	clock     clock
	wallStart time.Time // when the trace began; zero before format 1.25
	monoStart Time      // the same on the monotonic clock

	text      []byte // the string batches, as they are in the file
	stringIDs idTable[stringEntry]
	stackIDs  idTable[StackID]
	allStacks stackList
	cpuEvents []rawEvent // sorted by time
}

type stringEntry struct {
	offset uint32
	size   uint16
	// Filled in on first use.
	name   NameID
	symbol uint32
}

func (g *generation) textOf(s *stringEntry) []byte { return g.text[s.offset:][:s.size] }

// clock turns ticks into times.
type clock struct {
	nsPerTick float64
	origin    int64
}

func (c clock) span(ticks uint64) Time { return Time(float64(ticks) * c.nsPerTick) }
func (c clock) at(ticks uint64) Time   { return c.span(ticks) - Time(c.origin) }

func plausible(t Time) bool { return uint64(t+maxDuration) <= uint64(2*maxDuration) }

var errTooLong = fmt.Errorf("a timestamp is further from the start than the limit of %d days", maxDuration/day)

// loader parses the tables of one generation after another.
type loader struct {
	src     io.ReaderAt
	stacks  *stackTable
	origin  *int64
	scratch []byte
	frames  []uint32
}

// load fills g, whose buffers it reuses, with the generation that l describes.
func (ld *loader) load(g *generation, l *layout) error {
	g.layout = l
	for _, step := range []func(*generation) error{ld.loadClock, ld.loadStrings, ld.loadStacks, ld.loadSamples} {
		if err := step(g); err != nil {
			return err
		}
	}
	g.allStacks = ld.stacks.stackList
	return nil
}

// eachEntry calls parse for each entry of a table's batches, after its type byte.
func (ld *loader) eachEntry(batches []batch, typ wireType, parse func(*payload)) (err error) {
	for _, b := range batches {
		ld.scratch, err = b.appendTo(ld.scratch[:0], ld.src)
		if err != nil {
			return err
		}
		p := payload{data: ld.scratch[1:]}
		for p.more() {
			p.expect(typ)
			parse(&p)
		}
		if p.err != nil {
			return p.err
		}
	}
	return nil
}

func (ld *loader) loadClock(g *generation) (err error) {
	if len(g.clocks) != 1 {
		return fmt.Errorf("a generation states its clock frequency %d times", len(g.clocks))
	}
	ld.scratch, err = g.clocks[0].appendTo(ld.scratch[:0], ld.src)
	if err != nil {
		return err
	}
	var frequency, wallTicks, mono uint64
	var wall time.Time
	p := payload{data: ld.scratch}
	for p.more() {
		switch typ := wireType(p.byte()); typ {
		case wireSync:
		case wireFrequency:
			frequency = p.uvarint()
		case wireClockSnapshot:
			wallTicks = g.clocks[0].ticks + p.uvarint()
			mono = p.uvarint()
			wall = time.Unix(int64(p.uvarint()), int64(p.uvarint()))
		default:
			p.fail(fmt.Errorf("a clock batch has an entry of type %d", typ))
		}
	}
	if p.err != nil || frequency == 0 {
		return cmp.Or(p.err, errors.New("a generation has no clock frequency"))
	}
	g.clock = clock{nsPerTick: 1 / (float64(frequency) / 1e9)}
	if ld.origin == nil {
		ld.origin = new(int64(g.clock.span(g.firstTick)))
	}
	g.clock.origin = *ld.origin
	g.wallStart = (time.Time{})
	if wall.Year() >= 1970 && wall.Year() < 9000 {
		g.wallStart, g.monoStart = wall.Add(-g.clock.at(wallTicks)), Time(mono)-g.clock.at(wallTicks)
	}
	if !plausible(g.clock.at(g.firstTick)) {
		return errTooLong
	}
	return nil
}

func totalSize(batches []batch) (size int) {
	for _, b := range batches {
		size += b.size
	}
	return size
}

func (ld *loader) loadStrings(g *generation) error {
	size := totalSize(g.strings)
	g.text = slices.Grow(g.text[:0], size)
	g.stringIDs.reset(size, stringEntry{})
	return ld.eachEntry(g.strings, wireString, func(p *payload) {
		id := p.uvarint()
		text := p.bytes(p.count("a string's length", maxStringSize))
		if !g.stringIDs.put(id, stringEntry{offset: uint32(len(g.text)), size: uint16(len(text))}) {
			p.fail(fmt.Errorf("string %d is defined twice", id))
		}
		g.text = append(g.text, text...)
	})
}

func (ld *loader) loadStacks(g *generation) error {
	symbol := func(p *payload) uint32 {
		id := p.uvarint()
		s := g.stringIDs.get(id)
		if s == nil {
			p.fail(fmt.Errorf("string %d is missing", id))
			return 0
		}
		if s.symbol == 0 {
			s.symbol = ld.stacks.internText(g.textOf(s))
		}
		return s.symbol
	}
	g.stackIDs.reset(totalSize(g.stacks), NoStack)
	return ld.eachEntry(g.stacks, wireStack, func(p *payload) {
		id := p.uvarint()
		ld.frames = ld.frames[:0]
		for range p.count("a stack's depth", MaxFrames) {
			key := frameKey{pc: p.uvarint(), function: symbol(p), file: symbol(p), line: p.uvarint()}
			ld.frames = append(ld.frames, ld.stacks.internFrame(key))
		}
		if stack, err := ld.stacks.internStack(ld.frames); err != nil {
			p.fail(err)
		} else if !g.stackIDs.put(id, stack) {
			p.fail(fmt.Errorf("stack %d is defined twice", id))
		}
	})
}

func (ld *loader) loadSamples(g *generation) error {
	g.cpuEvents = g.cpuEvents[:0]
	err := ld.eachEntry(g.samples, wireCPUSample, func(p *payload) {
		e := rawEvent{typ: wireCPUSample, thread: uint32(len(g.threads)), time: g.clock.at(p.uvarint())}
		for i := range e.args { // thread, p, g, stack
			e.args[i] = p.uvarint()
		}
		if !plausible(e.time) {
			p.fail(errTooLong)
		}
		g.cpuEvents = append(g.cpuEvents, e)
	})
	slices.SortStableFunc(g.cpuEvents, func(a, b rawEvent) int { return cmp.Compare(a.time, b.time) })
	return err
}
