package watch

import (
	"maps"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// pools finds how many places each known pool has. While goroutines queue, every place that is given back wakes
// one, so a place can be followed from holder to holder. One that no wake-up has handed out is one more.
type pools struct {
	at        trace.PerStack[*pool]
	givesBack trace.PerStack[bool]
	feeds     trace.PerStack[bool]
	bySetting map[string]*pool
	lastQueue uint32
}

type pool struct {
	waiting int
	emptied trace.Time
	// queue numbers the time for which it has had waiters without a break.
	queue            uint32
	places, handoffs int
	// handoffsBySize has the hand-offs of the past queues, by the number of places that each showed.
	handoffsBySize map[int]int
}

// poolUser is a goroutine's part in this.
type poolUser struct {
	awaitsPool bool
	// heldIn is the queue in which it, or its creator, last got or gave a place.
	heldIn uint32
	// feeder started it in an errgroup, and fed counts the live ones that it has started so itself.
	feeder slab.Slot
	fed    int32
}

func newPools() *pools {
	a := &pools{bySetting: map[string]*pool{}}
	a.givesBack.Find, a.feeds.Find = stack.Stack.GivesBack, stack.Stack.FeedsErrgroup
	a.at.Find = func(s stack.Stack) *pool {
		setting := s.PoolSetting()
		if setting != "" && a.bySetting[setting] == nil {
			a.bySetting[setting] = &pool{handoffsBySize: map[int]int{}}
		}
		return a.bySetting[setting]
	}
	return a
}

func (a *pools) create(g, creator *goroutine, e *trace.Event, symbols *trace.Symbols) {
	g.heldIn = creator.heldIn
	if a.feeds.Of(e.Stack, symbols) {
		g.feeder = e.By()
		creator.fed++
	}
}

func (a *pools) exit(g *goroutine, live []goroutine) {
	// A later goroutine may have the feeder's slot.
	if g.feeder != slab.None && live[g.feeder].born <= g.born {
		live[g.feeder].fed--
	}
}

func (a *pools) block(g *goroutine, e *trace.Event, symbols *trace.Symbols) {
	// A lone feeder leaves the queue each time that it is woken, and is back at once.
	const noBreak = 100 * time.Microsecond
	p := a.at.Of(e.Stack, symbols)
	if p == nil {
		return
	}
	// Few of an errgroup's goroutines wake its feeder, but all can be counted.
	if a.feeds.Of(e.Stack, symbols) {
		p.handoffsBySize[int(g.fed)]++
		return
	}
	if p.waiting == 0 && (p.queue == 0 || e.Time-p.emptied > noBreak) {
		p.endQueue()
		a.lastQueue++
		p.queue = a.lastQueue
	}
	p.waiting++
	g.awaitsPool = true
}

func (a *pools) wake(g, waker *goroutine, e *trace.Event, symbols *trace.Symbols) {
	p := a.at.Of(g.stack, symbols)
	p.waiting--
	p.emptied, g.awaitsPool = e.Time, false
	if e.By() == slab.None || !a.givesBack.Of(e.Stack, symbols) {
		return
	}
	if waker.heldIn != p.queue {
		p.places++
	}
	p.handoffs++
	g.heldIn, waker.heldIn = p.queue, p.queue
}

func (p *pool) endQueue() {
	// Only a queue that went round more than once has shown all places.
	if p.handoffs > p.places {
		p.handoffsBySize[p.places] += p.handoffs
	}
	p.places, p.handoffs = 0, 0
}

// result returns the size that the most hand-offs agree on, by the pool's setting.
func (a *pools) result() map[string]int {
	sizes := map[string]int{}
	for setting, p := range a.bySetting {
		p.endQueue()
		most := 0
		for _, size := range slices.Sorted(maps.Keys(p.handoffsBySize)) {
			if size > 0 && p.handoffsBySize[size] >= most {
				sizes[setting], most = size, p.handoffsBySize[size]
			}
		}
	}
	return sizes
}
