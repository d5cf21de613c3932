// Package trace turns the bytes of a Go execution trace into ordered events.
// It knows nothing of analyses; docs/internals/architecture.md explains why it is fast.
package trace

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"time"
)

// Source is a trace file.
type Source interface {
	io.ReaderAt
	// Size returns the length of the file, or -1 while that is unknown. It is
	// known once ReadAt has returned io.EOF.
	Size() int64
}

// Options adjust the reading of a trace.
type Options struct {
	// Flushed says that the recorder vouches for the end of the trace.
	Flushed bool
	// WrittenSize, if not 0, is the size that the recorder says the trace has.
	WrittenSize int64
	// Progress, if set, is told from time to time how many bytes have been read.
	Progress func(offset int64)
	// Preview, if set, is given what ReadOnce's first pass found, before any consumer is given an event.
	Preview func(*Info)
	// Indexed, if set, is given an index once a trace of format 1.22 or later has been read.
	Indexed func(*Index)
	// Index, if set, is of this same trace. ReadWindow then reads only what it needs.
	Index *Index
}

// Info describes what was read.
type Info struct {
	Version Version
	Start   time.Time // zero before format 1.25
	// Origin is the runtime's monotonic clock at time 0, or 0 before format 1.22.
	Origin   int64
	Duration Time
	Events   int64
	Symbols  Symbols
	// Monotonic is Start on the runtime's monotonic clock.
	Monotonic Time
	// Cut says that the file is damaged or cut short, so that an unknown part of the run is missing.
	Cut      bool
	Warnings []string
	Stages   []Stage
}

// Stage is a part of the reading that only one core at a time can run, with the time that it took.
type Stage struct {
	Name string
	Took time.Duration
}

// Read streams the events of a trace to the consumers that start returns.
//
// Consumers only ever see whole generations. When one proves to be damaged
// half-way, Read calls start again, and gives the new consumers those before it.
func Read(ctx context.Context, src Source, opts Options, start func() []Consumer) (*Info, error) {
	r, err := newReading(ctx, src, opts)
	if err != nil {
		return nil, err
	}
	return r.run(start)
}

// ReadOnce is Read for consumers that cannot start again, such as those that write as they go.
// It costs one more pass, which finds how much of the trace is sound.
func ReadOnce(ctx context.Context, src Source, opts Options, consumers ...Consumer) (*Info, error) {
	r, err := newReading(ctx, src, opts)
	if err != nil {
		return nil, err
	}
	r.opts.Progress = nil
	preview, err := r.run(func() []Consumer { return nil })
	if err != nil {
		return nil, err
	}
	if opts.Preview != nil {
		opts.Preview(preview)
	}
	r.opts.Progress = opts.Progress
	info, err := r.pass(consumers)
	err = cmp.Or(ctx.Err(), err)
	if info == nil && err == nil {
		err = errChanged
	}
	return info, err
}

func newReading(ctx context.Context, src Source, opts Options) (*reading, error) {
	head := make([]byte, SniffSize)
	n, _ := src.ReadAt(head, 0) // an error comes again when the reader gets that far
	offset, version, err := parseHeader(head[:n])
	if err != nil {
		return nil, err
	}
	r := &reading{ctx: ctx, src: src, opts: opts, version: version, header: int64(offset), limit: math.MaxInt}
	r.leadingText.extend(head[:offset])
	return r, nil
}

func (r *reading) run(start func() []Consumer) (*Info, error) {
	for {
		info, err := r.pass(start())
		if err := r.ctx.Err(); err != nil {
			return nil, err
		}
		if info != nil || err != nil {
			return info, err
		}
	}
}

// reading is the state that lasts from one pass over a file to the next.
type reading struct {
	ctx         context.Context
	src         Source
	opts        Options
	version     Version
	header      int64
	leadingText strayText

	// limit is the number of generations that an earlier pass found sound, and
	// end is what it found after them.
	limit int
	end   *ending
}

// pass reads the file once. It returns neither result if another pass is needed.
func (r *reading) pass(consumers []Consumer) (*Info, error) {
	if r.version < go122 {
		return r.legacyPass(consumers)
	}
	index, tables := new(Index), &loader{src: r.src, stacks: newStackTable()}
	o := &orderer{threads: map[uint64]*thread{}}
	indexing := newIndexer(index)
	if r.opts.Indexed != nil {
		o.index, consumers = index, append(consumers, indexing)
	}
	o.emitter = newEmitter(consumers)
	info := &Info{Version: r.version}
	var texts strayTexts
	texts.add(r.leadingText)
	var kept int64
	feed := startFeed(&scanner{src: r.src, version: r.version, pos: r.header + headerSize}, tables, r.limit)
	r.feedAll(o, feed, func(g *generation) {
		if o.generations == 1 {
			info.Start, info.Origin, info.Monotonic = g.wallStart, g.clock.origin, g.monoStart
		}
		texts.merge(g.texts)
		kept = g.end
	})
	last := sparePieces.Get().(*piece)
	defer sparePieces.Put(last)
	o.open(last)
	switch {
	case o.err != nil && r.limit == 0:
		return nil, r.end.failure(r.src.Size())
	case o.err != nil:
		return nil, nil
	}
	end := cmp.Or(feed.end, r.end)
	if o.generations == 0 {
		return nil, end.failure(r.src.Size())
	}
	if end.partial != nil && !end.damaged() {
		texts.merge(end.partial.texts)
	}
	info.Cut = end.damaged() || end.cut() || r.src.Size() >= 0 && r.src.Size() < r.opts.WrittenSize
	info.Warnings = end.warnings(kept, r.src.Size(), o.now, r.opts)
	for _, s := range o.pipe.stages {
		info.Stages = append(info.Stages, Stage{s.name, s.took})
	}
	o.complete(info, texts)
	if r.opts.Indexed != nil && !indexing.isFull {
		index.info, index.generations = *info, o.generations
		index.stacks, index.names, index.requests = tables.stacks, o.names, o.requests
		r.opts.Indexed(index)
	}
	return info, nil
}

// feedAll runs the pipeline until the feed ends or the orderer fails, and tells of each generation that is sound.
func (r *reading) feedAll(o *orderer, feed *feed, ordered func(*generation)) {
	merge := func(at *piece) bool { return feed.fill(&at.block) }
	o.pipe.run(merge, func(at *piece) bool {
		o.open(at)
		o.order(&at.block)
		o.seal()
		o.fail(r.ctx.Err())
		g := at.generation
		if o.err != nil {
			r.limit, r.end = o.generations-1, damage(g.layout, o.err)
			feed.stop()
			return false
		}
		if at.last {
			ordered(g)
			if r.opts.Progress != nil {
				r.opts.Progress(g.end)
			}
			feed.recycle(g)
		}
		return true
	})
	feed.loading.Wait()
}

// complete ends the stream, and fills in the rest of info.
func (em *emitter) complete(info *Info, texts strayTexts) *Info {
	em.finish()
	names := em.requests.names.table
	info.Duration, info.Events, info.Symbols = em.now, em.count, Symbols{em.stacks, names.names}
	if texts.places > 0 {
		info.Warnings = append(info.Warnings, texts.warning())
	}
	if em.names.overflowed || names.overflowed {
		info.Warnings = append(info.Warnings, fmt.Sprintf(
			"tasks, regions and logs have more than %d different names; the rest count as %q", MaxNames,
			info.Symbols.Name(OtherNames)))
	}
	return info
}
