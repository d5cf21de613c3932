package trace

import "sync"

// blockCap leaves room in one chunk for all that a block gives rise to, as a rule.
const blockCap = chunkCap / 8

// block is a run of one generation's events, in order of time.
type block struct {
	generation  *generation
	first, last bool
	err         error // damage that the merger found; this block is then the last
	len         int
	events      [blockCap]rawEvent
}

// feed makes blocks from one generation while its goroutine finds the next and
// parses that one's tables. The two generations swap their buffers.
type feed struct {
	loaded, spare chan *generation
	stopped       chan struct{}
	stop          func()
	loading       sync.WaitGroup

	merger  merger
	current *generation
	failed  bool

	// end says why there are no more generations, once fill has returned false.
	// It stays nil if the limit was reached.
	end *ending
}

// startFeed feeds at most limit of the scanner's generations.
func startFeed(scan *scanner, tables *loader, limit int) *feed {
	f := &feed{
		loaded: make(chan *generation, 2), spare: make(chan *generation, 2), stopped: make(chan struct{}),
		merger: merger{src: scan.src, counts: scan.version.varintCounts()},
	}
	f.stop = sync.OnceFunc(func() { close(f.stopped) })
	f.recycle(new(generation))
	f.recycle(new(generation))
	f.loading.Go(func() { f.load(scan, tables, limit) })
	return f
}

func (f *feed) load(scan *scanner, tables *loader, limit int) {
	defer close(f.loaded)
	for range limit {
		var g *generation
		select {
		case g = <-f.spare:
		case <-f.stopped:
			return
		}
		l := scan.next()
		if l == nil {
			f.end = scan.end
			return
		}
		if err := tables.load(g, l); err != nil {
			f.end = damage(l, err)
			return
		}
		f.loaded <- g
	}
}

// fill makes the next block, and reports whether there was one.
func (f *feed) fill(b *block) bool {
	if f.failed {
		return false
	}
	b.first, b.len, b.err = f.current == nil, 0, nil
	if b.first {
		f.current = <-f.loaded
		if f.current == nil {
			return false
		}
		b.err = f.merger.open(f.current)
	}
	if b.err == nil {
		b.len, b.err = f.merger.merge(b.events[:])
	}
	f.failed = b.err != nil
	b.generation, b.last = f.current, f.failed || len(f.merger.frontier) == 0
	if b.last {
		f.current = nil
	}
	return true
}

// recycle takes back a generation whose last block has been ordered.
func (f *feed) recycle(g *generation) { f.spare <- g }
