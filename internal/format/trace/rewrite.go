package trace

import (
	"cmp"
	"context"
	"encoding/binary"
	"fmt"
	"io"
	"slices"
)

// Renamer gives new text for what a program put into a trace or a profile.
type Renamer interface {
	Frame(function, file string) (newFunction, newFile string)
	// Text renames a task, a region, a log's category or message, or a label.
	Text(string) string
}

// Rewritten says what Rewrite left out.
type Rewritten struct {
	// Missing is how many bytes of the recorded trace were damaged or cut off.
	Missing  int64
	Warnings []string
}

// Rewrite copies the sound generations of a trace with new strings. No byte is
// copied without having been parsed. A trace that cannot be read is refused
// before anything is written.
func Rewrite(ctx context.Context, w io.Writer, src Source, opts Options, names Renamer) (*Rewritten, error) {
	progress, sound := opts.Progress, int64(0)
	opts.Progress = func(offset int64) { sound = offset }
	r, err := newReading(ctx, src, opts)
	if err != nil {
		return nil, err
	}
	if r.version < go122 {
		return nil, fmt.Errorf("a trace of format %v cannot be rewritten; record with Go 1.22 or later", r.version)
	}
	info, err := r.run(func() []Consumer { return nil })
	if err != nil {
		return nil, err
	}
	result := &Rewritten{Warnings: info.Warnings}
	if info.Cut {
		result.Missing = max(1, max(src.Size(), opts.WrittenSize)-sound)
	}
	rw := &rewriter{
		loader: loader{src: src}, out: batchWriter{w: w}, names: names,
		version: r.version, counts: r.version.varintCounts(),
	}
	rw.out.write(fmt.Appendf(nil, "go %v trace\x00\x00\x00", r.version))
	s := &scanner{src: src, version: r.version, pos: r.header + headerSize}
	experimental := false
	for l := s.next(); l != nil && l.end <= sound; l = s.next() {
		if err := cmp.Or(ctx.Err(), rw.generation(l), rw.out.err); err != nil {
			return nil, err
		}
		known := len(l.strings) + len(l.stacks) + len(l.samples) + len(l.clocks)
		for _, t := range l.threads {
			known += len(t.batches)
		}
		experimental = experimental || known < l.batches
		if progress != nil {
			progress(l.end)
		}
	}
	if experimental {
		result.Warnings = append(result.Warnings, "left out the trace's experimental batches")
	}
	return result, rw.out.err
}

// role is what a string is used for. The runtime shares one string among its
// uses, so a task may have the id of a reason to block.
type role uint8

const (
	notString role = iota
	runtimesText
	usersText
)

// roles holds the role of each varint of a timed event.
var roles = func() (all [256][5]role) {
	byName := map[string]role{
		"reason": runtimesText, "label": runtimesText, "name": usersText,
		"category": usersText, "message": usersText,
	}
	for typ, spec := range timedEvents {
		for i, arg := range spec.args {
			all[typ][1+i] = byName[arg]
		}
	}
	return all
}()

type rewriter struct {
	loader
	out     batchWriter
	names   Renamer
	version Version
	counts  *varintCounts
	entry   []byte

	// These last for one generation. The new table has only the strings in use.
	old     generation
	texts   []string
	textIDs map[string]uint64
	renamed [usersText + 1]map[uint64]uint64
}

func (rw *rewriter) generation(l *layout) error {
	rw.old.layout, rw.out.generation = l, l.number
	rw.texts, rw.textIDs = rw.texts[:0], map[string]uint64{"": 0}
	rw.renamed[runtimesText], rw.renamed[usersText] = map[uint64]uint64{}, map[uint64]uint64{}
	if err := rw.loadStrings(&rw.old); err != nil {
		return err
	}
	// These tables hold only numbers, as the first pass has checked.
	for _, b := range slices.Concat(l.clocks, l.samples) {
		data, err := b.appendTo(nil, rw.src)
		if err != nil {
			return err
		}
		rw.out.begin(noThread, b.ticks)
		rw.out.add(data, 0)
		rw.out.flush()
	}
	for _, t := range l.threads {
		for _, b := range t.batches {
			if err := rw.events(t.thread, b); err != nil {
				return err
			}
		}
	}
	if err := rw.stackTable(l); err != nil {
		return err
	}
	rw.out.begin(noThread, l.lastTick, byte(wireStrings))
	for i, text := range rw.texts {
		rw.entry = appendUvarints(append(rw.entry[:0], byte(wireString)), uint64(i+1), uint64(len(text)))
		rw.entry = append(rw.entry, text...)
		rw.out.add(rw.entry, 0)
	}
	rw.out.flush()
	if rw.version >= go126 {
		rw.out.write([]byte{byte(wireEndOfGeneration)})
	}
	return nil
}

func (rw *rewriter) oldText(id uint64) string {
	if s := rw.old.stringIDs.get(id); s != nil {
		return string(rw.old.textOf(s))
	}
	return ""
}

func (rw *rewriter) intern(text string) uint64 {
	text = text[:min(len(text), maxStringSize)]
	id, ok := rw.textIDs[text]
	if !ok {
		rw.texts = append(rw.texts, text)
		id = uint64(len(rw.texts))
		rw.textIDs[text] = id
	}
	return id
}

func (rw *rewriter) rename(id uint64, as role) uint64 {
	renamed, ok := rw.renamed[as][id]
	if !ok {
		text := rw.oldText(id)
		if as == usersText && !isRouteCategory(text) {
			text = rw.names.Text(text)
		}
		renamed = rw.intern(text)
		rw.renamed[as][id] = renamed
	}
	return renamed
}

func (rw *rewriter) events(thread uint64, b batch) (err error) {
	rw.scratch, err = b.appendTo(rw.scratch[:0], rw.src)
	if err != nil {
		return err
	}
	rw.out.begin(thread, b.ticks)
	p := payload{data: rw.scratch}
	for p.more() {
		typ := p.byte()
		if rw.counts[typ] == 0 {
			return fmt.Errorf("an event has the unknown type %d", typ)
		}
		delta := p.uvarint()
		entry := binary.AppendUvarint(append(rw.entry[:0], typ), delta)
		for _, as := range roles[typ][1:rw.counts[typ]] {
			arg := p.uvarint()
			if as != notString {
				arg = rw.rename(arg, as)
			}
			entry = binary.AppendUvarint(entry, arg)
		}
		rw.entry = entry
		rw.out.add(entry, delta)
	}
	rw.out.flush()
	return p.err
}

func (rw *rewriter) stackTable(l *layout) error {
	renamed := map[[2]uint64][2]uint64{}
	// A generation starts with its earliest batch, which may have been one of the old tables.
	rw.out.begin(noThread, l.firstTick, byte(wireStacks))
	defer rw.out.flush()
	return rw.eachEntry(l.stacks, wireStack, func(p *payload) {
		id, depth := p.uvarint(), p.count("a stack's depth", MaxFrames)
		rw.entry = appendUvarints(append(rw.entry[:0], byte(wireStack)), id, uint64(depth))
		for range depth {
			pc, old, line := p.uvarint(), [2]uint64{p.uvarint(), p.uvarint()}, p.uvarint()
			ids, ok := renamed[old]
			if !ok {
				function, file := rw.names.Frame(rw.oldText(old[0]), rw.oldText(old[1]))
				ids = [2]uint64{rw.intern(function), rw.intern(file)}
				renamed[old] = ids
			}
			rw.entry = appendUvarints(rw.entry, pc, ids[0], ids[1], line)
		}
		rw.out.add(rw.entry, 0)
	})
}
