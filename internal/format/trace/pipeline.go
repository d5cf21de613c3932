package trace

import (
	"math"
	"runtime"
	"slices"
	"sync"
	"time"
)

// maxWorkers bounds the memory in flight, whatever the number of cores. There are no more stages to keep busy.
const maxWorkers = 12

// pipeline runs the stages of reading on several cores at once: merging, ordering, finding requests, and each consumer.
//
// Each stage takes the pieces in order, so the results do not depend on the number of workers. A stage does not have a
// goroutine of its own. Instead, a worker carries one piece as far as it can, so that its events stay in one core's
// cache, and takes up another where it would have to wait.
type pipeline struct {
	mu       sync.Mutex
	advanced sync.Cond
	stages   []*stage
	pieces   []*piece
	// inFlight has those by their numbers, and end is the number of pieces in all once that is known.
	inFlight [places]*piece
	end      int
}

// piece is a block, and the chunk that it turns into.
type piece struct {
	block
	chunk   Chunk
	number  int
	workers int
}

// Clearing pieces would be most of the work of reading a small trace.
var sparePieces = sync.Pool{New: func() any { return new(piece) }}

type stage struct {
	name string
	// run reports whether there was such a piece, and it is sound.
	run   func(*piece) bool
	after *stage
	done  int
	busy  bool
	took  time.Duration
}

// The first two stages make chunks, and the rest take them.
const firstTaker = 2

// newPipeline returns one in which the first consumer may change a chunk, before the others are given it.
func newPipeline(consumers []Consumer) *pipeline {
	merge := &stage{name: "merge"}
	p := &pipeline{stages: []*stage{merge, {name: "order", after: merge}}, end: math.MaxInt}
	p.advanced.L = &p.mu
	for i, consumer := range consumers {
		p.add(consumer, p.stages[min(i, 1)+firstTaker-1])
	}
	return p
}

// add gives each of some consumers in step a stage of its own.
func (p *pipeline) add(consumer Consumer, after *stage) {
	if steps, ok := consumer.(InStep); ok {
		for _, step := range steps {
			p.add(step, after)
			after = p.stages[len(p.stages)-1]
		}
		return
	}
	consume := func(at *piece) bool {
		consumer.Consume(&at.chunk)
		return true
	}
	p.stages = append(p.stages, &stage{name: nameOf(consumer), run: consume, after: after})
}

// run goes on until merge or order returns false.
func (p *pipeline) run(merge, order func(*piece) bool) {
	p.stages[0].run, p.stages[1].run = merge, order
	count := min(runtime.GOMAXPROCS(0), maxWorkers)
	for place := range min(2*count, places) {
		at := sparePieces.Get().(*piece)
		defer sparePieces.Put(at)
		at.number, at.chunk.place = -1, place
		p.pieces = append(p.pieces, at)
	}
	var workers sync.WaitGroup
	for range count {
		workers.Go(func() { p.work(p.stages, &p.end) })
	}
	workers.Wait()
}

// work runs some of the stages until they have all come to the end.
func (p *pipeline) work(stages []*stage, end *int) {
	p.mu.Lock()
	defer p.mu.Unlock()
	var carried *piece
	for slices.ContainsFunc(stages, func(s *stage) bool { return s.done < *end }) {
		s := p.choose(stages, carried)
		if s == nil {
			p.advanced.Wait()
			continue
		}
		if s.after == nil {
			p.begin(s.done, carried)
		}
		carried = p.nextOf(s)
		p.step(s, carried)
		p.advanced.Broadcast()
	}
}

func (p *pipeline) nextOf(s *stage) *piece { return p.inFlight[s.done%places] }

// begin gives a number to a piece that is free: if it can, to the one that is in this core's cache.
func (p *pipeline) begin(number int, at *piece) {
	oldest := p.oldest()
	isFree := func(at *piece) bool { return at != nil && at.number < oldest }
	if !isFree(at) {
		at = p.pieces[slices.IndexFunc(p.pieces, isFree)]
	}
	at.number, p.inFlight[number%places] = number, at
}

func (p *pipeline) oldest() int {
	oldest := math.MaxInt
	for _, s := range p.stages {
		oldest = min(oldest, s.done)
	}
	return oldest
}

// step gives up the lock meanwhile.
func (p *pipeline) step(s *stage, at *piece) {
	s.busy = true
	at.workers++
	p.mu.Unlock()
	start := time.Now()
	sound := s.run(at)
	s.took += time.Since(start)
	p.mu.Lock()
	s.busy = false
	at.workers--
	if !sound {
		p.end = min(p.end, s.done)
	}
	s.done++
}

// choose returns a stage that can run, or nil. It prefers the piece at hand, and then the oldest that nobody has.
func (p *pipeline) choose(stages []*stage, carried *piece) (best *stage) {
	bestRank := math.MaxInt
	for _, s := range stages {
		rank := s.done
		switch {
		case s.busy || s.done >= p.end:
			continue
		case s.after == nil:
			if s.done == p.oldest()+len(p.pieces) {
				continue
			}
		case s.done == s.after.done:
			continue
		case p.nextOf(s) == carried:
			return s
		case p.nextOf(s).workers > 0:
			rank += places
		}
		if rank < bestRank {
			best, bestRank = s, rank
		}
	}
	return best
}

// deliver gives a chunk to each consumer here and now, once they have had all the pieces that have been ordered.
func (p *pipeline) deliver(at *piece) {
	takers := p.stages[firstTaker:]
	p.work(takers, new(min(p.stages[1].done, p.knownEnd())))
	for _, s := range takers {
		s.run(at)
	}
}

func (p *pipeline) knownEnd() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.end
}
