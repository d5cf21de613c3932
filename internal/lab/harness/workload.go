//go:build unix && go1.22

package harness

import (
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"
)

// Operation does one unit of a workload's work, and checks the answer.
type Operation func() error

// Main runs a built-in workload. setUp is called once, and what it returns once for each worker.
func Main(setUp func(Config) (newWorker func() Operation)) {
	p := connect()
	if p == nil {
		Fatal(errors.New("this program is a workload of goscope overhead, which must start it"))
	}
	newWorker := setUp(p.Config)
	p.switchOn()
	crew := newCrew(p.Config, p.clock, newWorker)
	crew.work(p.clock.now()+min(max(p.Load/20, 20*time.Millisecond), time.Second), func() {})
	p.meter.settle()
	p.announce(Ready)
	p.measure(crew)
	p.finish(Report{Ops: crew.ops.Load(), P50: latencies.quantile(0.5), P99: latencies.quantile(0.99)})
}

func (p *process) measure(crew *crew) {
	crew.counting = true
	p.meter.reset()
	p.collector.reset()
	end := p.clock.now() + p.Load
	// A collection that is due at the very end still happens under load.
	catchUp := func() { p.collector.catchUp() }
	for p.Yields && end-p.clock.now() > p.Slice {
		crew.work(p.clock.now()+p.Slice, catchUp)
		p.announce(Yield)
	}
	crew.work(end, func() { catchUp(); p.collector.rest() })
	ended := p.clock.now()
	p.meter.settle()
	p.meter.stop(ended)
}

// crew is the goroutines that repeat the operation.
type crew struct {
	clock    *loadClock
	slowdown float64
	counting bool // false while warming up
	wake     []chan struct{}
	halt     atomic.Bool
	busy     sync.WaitGroup
	ops      atomic.Int64
}

func newCrew(config Config, clock *loadClock, newWorker func() Operation) *crew {
	c := &crew{clock: clock, slowdown: config.Slowdown}
	for range config.Concurrency {
		wake := make(chan struct{}, 1)
		c.wake = append(c.wake, wake)
		go c.repeat(newWorker(), wake)
	}
	return c
}

// work keeps the crew busy until a time has come and last has returned. It cuts no operation short.
func (c *crew) work(until time.Duration, last func()) {
	c.halt.Store(false)
	c.busy.Add(len(c.wake))
	for _, wake := range c.wake {
		wake <- struct{}{}
	}
	c.clock.sleepUntil(until)
	last()
	c.halt.Store(true)
	c.busy.Wait()
}

func (c *crew) repeat(operation Operation, wake <-chan struct{}) {
	// A slowdown does that share of the operations twice, so its true size needs no
	// clock. Starting at random keeps the share exact on average in a short run.
	owed := rand.Float64()
	for range wake {
		var ops int64
		for began := c.clock.now(); ops == 0 || !c.halt.Load(); ops++ {
			for owed += 1 + c.slowdown; owed >= 1; owed-- {
				must(operation())
			}
			ended := c.clock.now()
			if c.counting {
				latencies.add(ended - began)
			}
			began = ended
		}
		if c.counting {
			c.ops.Add(ops)
		}
		c.busy.Done()
	}
}
