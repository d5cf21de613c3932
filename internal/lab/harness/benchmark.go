//go:build unix && go1.22

package harness

import (
	"os"
	"path/filepath"
	"sync"
	"time"
)

// Benchmark follows the timer of one of the user's benchmarks. Package testing
// calls its methods, and runs the benchmark as it always does.
type Benchmark struct {
	process *process
	once    sync.Once
}

// NewBenchmark returns nil in a process that the lab did not start.
func NewBenchmark() *Benchmark {
	p := connect()
	if p == nil {
		return nil
	}
	return &Benchmark{process: p}
}

// Watches reports whether a benchmark is the one to measure.
func (b *Benchmark) Watches(name string) bool {
	return !b.process.Listing && name == b.process.Benchmark
}

// OpTime is the expected time of one iteration.
func (b *Benchmark) OpTime() time.Duration {
	return max(b.process.Load/time.Duration(b.process.Iterations), 1)
}

// Begin precedes each call of the benchmark's function.
func (b *Benchmark) Begin() {
	b.once.Do(func() {
		b.process.switchOn()
		b.process.announce(Ready)
	})
}

// Reset follows B.ResetTimer.
func (b *Benchmark) Reset() {
	b.process.collector.reset()
	b.process.meter.reset()
}

// Start follows B.StartTimer.
func (b *Benchmark) Start() { b.process.meter.start() }

// Stop precedes B.StopTimer.
func (b *Benchmark) Stop() { b.process.meter.stop(b.process.clock.now()) }

// Enter and Leave surround each call of any benchmark's function. One that fails is not left.
func (b *Benchmark) Enter(name string) { b.list(Entered, name) }

// Leave is described at Enter.
func (b *Benchmark) Leave(name string) { b.list(Left, name) }

func (b *Benchmark) list(mark, name string) {
	if p := b.process; p.Listing {
		list, err := os.OpenFile(filepath.Join(p.Dir, BenchmarksFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
		must(err)
		_, err = list.WriteString(mark + name + "\n")
		must(err)
		must(list.Close())
	}
}

// End follows each successful call of a benchmark that has no sub-benchmarks.
func (b *Benchmark) End(name string, iterations int) {
	switch p := b.process; {
	case p.Listing:
		b.list(Timed, name)
	case name == p.Benchmark && iterations == p.Iterations: // not the trial with one iteration
		p.collector.rest()
		p.meter.settle()
		p.finish(Report{Ops: int64(iterations)})
	}
}
