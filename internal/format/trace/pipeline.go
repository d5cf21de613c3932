package trace

import (
	"runtime"
	"sync"
)

// maxWorkers bounds the memory in flight, whatever the number of cores. More
// would not help: the slowest stage takes about a third of the time.
const maxWorkers = 4

// pipeline runs the stages of reading, which are merging, ordering and each
// consumer, on several cores at once.
//
// A stage does not have a goroutine of its own. Instead, each worker carries one
// block through all of them, so events are not passed between cores, and no core
// idles because stages are unequal. A stage is a lock, and a worker takes the
// next before it releases the last, so none can overtake.
type pipeline struct {
	merging, ordering sync.Mutex
	consumers         []Consumer
	consuming         []sync.Mutex
}

// Clearing these buffers would be most of the work of reading a small trace.
var (
	blocks = sync.Pool{New: func() any { return new(block) }}
	chunks = sync.Pool{New: func() any { return new(Chunk) }}
)

func newPipeline(consumers []Consumer) *pipeline {
	return &pipeline{consumers: consumers, consuming: make([]sync.Mutex, len(consumers))}
}

// run goes on until merge or order returns false.
func (p *pipeline) run(merge func(*block) bool, order func(*block, *Chunk) bool) {
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), runtime.NumCPU(), maxWorkers) {
		workers.Go(func() {
			b, chunk := blocks.Get().(*block), chunks.Get().(*Chunk)
			defer blocks.Put(b)
			defer chunks.Put(chunk)
			for {
				p.merging.Lock()
				merged := merge(b)
				p.ordering.Lock()
				p.merging.Unlock()
				if !merged || !order(b, chunk) {
					p.ordering.Unlock()
					return
				}
				p.deliver(chunk, &p.ordering)
			}
		})
	}
	workers.Wait()
}

// deliver gives a chunk to each consumer, and on the way releases held, if there is one.
func (p *pipeline) deliver(chunk *Chunk, held *sync.Mutex) {
	for i, consumer := range p.consumers {
		p.consuming[i].Lock()
		if held != nil {
			held.Unlock()
		}
		held = &p.consuming[i]
		consumer.Consume(chunk)
	}
	if held != nil {
		held.Unlock()
	}
}
