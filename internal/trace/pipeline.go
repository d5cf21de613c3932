package trace

import (
	"context"
	"runtime"
	"sync"
)

// chunksInFlight bounds the memory between the reader and the consumers,
// whatever the number of cores.
const chunksInFlight = 8

// pipeline carries chunks from the emitter through the consumers and back.
// The consumers are shared out among lanes, each a goroutine that works on a
// chunk and passes it to the next, so a chunk has one user at a time.
type pipeline struct {
	ctx   context.Context
	first chan *Chunk
	free  chan *Chunk
	made  int
	lanes sync.WaitGroup
}

func startPipeline(ctx context.Context, consumers []Consumer) *pipeline {
	p := &pipeline{ctx: ctx, first: make(chan *Chunk, chunksInFlight)}
	lanes := max(1, min(len(consumers), runtime.GOMAXPROCS(0)-1)) // one core reads
	in := p.first
	for lane := range lanes {
		from, to := in, make(chan *Chunk, chunksInFlight)
		p.lanes.Go(func() {
			defer close(to)
			for chunk := range from {
				for i := lane; i < len(consumers); i += lanes {
					consumers[i].Consume(chunk)
				}
				to <- chunk
			}
		})
		in = to
	}
	p.free = in
	return p
}

// take returns a chunk to fill, waiting for one if all are in flight.
func (p *pipeline) take() *Chunk {
	if len(p.free) == 0 && p.made < chunksInFlight {
		p.made++
		return new(Chunk)
	}
	return <-p.free
}

// send delivers a chunk, and reports whether the reading was called off.
func (p *pipeline) send(chunk *Chunk) error {
	p.first <- chunk
	return p.ctx.Err()
}

// stop returns once the consumers have finished with all that was sent.
func (p *pipeline) stop() {
	close(p.first)
	p.lanes.Wait()
}
