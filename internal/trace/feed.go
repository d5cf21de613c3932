package trace

import (
	"context"
	"sync"
)

const (
	blockCap       = 1 << 12
	blocksInFlight = 16
)

// block is a run of one generation's events, in order of time.
type block struct {
	generation  *generation
	first, last bool
	err         error // damage that the merger found; this block is then the last
	len         int
	events      [blockCap]rawEvent
}

// feed runs the two stages before the orderer, each on a goroutine: one finds
// the next generation and parses its tables, and one decodes and merges events.
// Generations and blocks go round in fixed numbers, which bounds the memory.
type feed struct {
	ctx    context.Context
	cancel context.CancelFunc
	stages sync.WaitGroup

	loaded, spareGenerations chan *generation
	blocks, spareBlocks      chan *block
	current                  *block

	// end says why there are no more generations, once next has returned nil.
	// It stays nil if the limit was reached.
	end *ending
}

// startFeed feeds at most limit of the scanner's generations.
func startFeed(scan *scanner, limit int) *feed {
	f := &feed{
		loaded: make(chan *generation, 2), spareGenerations: make(chan *generation, 2),
		blocks: make(chan *block, blocksInFlight), spareBlocks: make(chan *block, blocksInFlight),
	}
	f.ctx, f.cancel = context.WithCancel(context.Background())
	for range cap(f.spareGenerations) {
		f.spareGenerations <- nil
	}
	for range cap(f.spareBlocks) {
		f.spareBlocks <- nil
	}
	f.stages.Go(func() { f.load(scan, limit) })
	f.stages.Go(func() { f.merge(&merger{src: scan.src, counts: scan.version.varintCounts()}) })
	return f
}

// spare waits for a buffer, which is made on first use. It returns nil once the feed is stopped.
func spare[T any](ctx context.Context, spares chan *T) *T {
	select {
	case <-ctx.Done():
		return nil
	case buffer := <-spares:
		if buffer == nil {
			return new(T)
		}
		return buffer
	}
}

func (f *feed) load(scan *scanner, limit int) {
	defer close(f.loaded)
	ld := &loader{src: scan.src, stacks: newStackTable()}
	for range limit {
		g := spare(f.ctx, f.spareGenerations)
		if g == nil {
			return
		}
		l := scan.next()
		if l == nil {
			f.end = scan.end
			return
		}
		if err := ld.load(g, l); err != nil {
			f.end = damage(l, err)
			return
		}
		f.loaded <- g
	}
}

func (f *feed) merge(m *merger) {
	defer close(f.blocks)
	for g := range f.loaded {
		err := m.open(g)
		for first, last := true, false; !last; first = false {
			b := spare(f.ctx, f.spareBlocks)
			if b == nil {
				return
			}
			if b.len = 0; err == nil {
				b.len, err = m.merge(b.events[:])
			}
			last = err != nil || len(m.frontier) == 0
			b.generation, b.first, b.last, b.err = g, first, last, err
			f.blocks <- b
		}
		if err != nil {
			return
		}
	}
}

// next returns the next block, or nil, and takes back the one before.
func (f *feed) next() *block {
	if b := f.current; b != nil {
		if b.last {
			f.spareGenerations <- b.generation
		}
		f.spareBlocks <- b
	}
	f.current = <-f.blocks
	return f.current
}

func (f *feed) stop() {
	f.cancel()
	f.stages.Wait()
}
