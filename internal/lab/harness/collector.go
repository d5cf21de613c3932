//go:build unix && go1.22

package harness

import (
	"fmt"
	"io"
	"sync"
	"time"
)

// collector collects the profiles after each period under load, while the load goes on.
type collector struct {
	clock       *loadClock
	period      time.Duration
	profilers   []profiler
	cpuProfiled time.Duration

	mu          sync.Mutex
	active      bool
	due, last   time.Duration // of the next collection, and the end of the latest
	rested      time.Duration
	collections int64
	spent       time.Duration
}

func newCollector(config Config, clock *loadClock) *collector {
	c := &collector{clock: clock, period: config.Profilers.Period}
	c.profilers = profilersFor(config, &c.cpuProfiled)
	return c
}

func (c *collector) start() {
	for _, p := range c.profilers {
		p.call(p.start)
	}
	if c.period <= 0 {
		return
	}
	// The baseline has this goroutine too: a pending timer changes the scheduler's work.
	go func() {
		for {
			c.clock.sleepUntil(c.catchUp())
		}
	}()
}

func (p profiler) call(step func(io.Writer) error) {
	if step == nil {
		return
	}
	if err := step(p.out); err != nil {
		Fatal(fmt.Errorf("the %s profiler: %w", p.name, err))
	}
}

// reset begins the first period.
func (c *collector) reset() {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.active, c.due = c.period > 0, c.clock.now()+c.period
	c.collections, c.spent = 0, 0
	for _, p := range c.profilers {
		p.out.bytes.Store(0)
	}
}

// catchUp makes a collection if one is due, and says when to look again.
func (c *collector) catchUp() time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.active {
		return c.clock.now() + c.period
	}
	if c.clock.now() >= c.due {
		c.collect(true)
		for c.due <= c.last { // a collection that outlasts its period gets no backlog
			c.due += c.period
		}
	}
	return c.due
}

func (c *collector) collect(resume bool) {
	began := c.clock.now()
	for _, p := range c.profilers {
		p.call(p.collect)
		if resume {
			p.call(p.resume)
		}
	}
	c.last = c.clock.now()
	if len(c.profilers) > 0 {
		c.collections++
		c.spent += c.last - began
	}
}

// rest ends the periodic collections, and waits for one that is under way.
func (c *collector) rest() {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.active {
		c.active, c.rested = false, c.clock.now()
	}
}

// conclude collects what is left. That counts as a collection unless it holds
// under half a period, which would only drag down the size of the average profile.
func (c *collector) conclude(r *Report) {
	c.mu.Lock()
	defer c.mu.Unlock()
	counts := c.collections == 0 || c.rested-c.last >= c.period/2
	c.tally(r)
	c.collect(false)
	if counts {
		c.tally(r)
	}
	r.Evidence.CPUProfiled = c.cpuProfiled
	r.Evidence.Wrote = map[string]bool{}
	for _, p := range c.profilers {
		r.Evidence.Wrote[p.name] = p.out.recognised.Load()
	}
}

func (c *collector) tally(r *Report) {
	r.Collections, r.CollectTime, r.ProfileBytes = c.collections, c.spent, 0
	for _, p := range c.profilers {
		r.ProfileBytes += p.out.bytes.Load()
	}
}
