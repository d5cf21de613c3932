package main

import (
	"sync/atomic"
)

// Each goroutine fills a holder, says so, and uses it again after never.
var filled, never = make(chan bool), make(chan int)

func inGoroutine(run func()) func() {
	return func() {
		go run()
		<-filled
	}
}

func hold() int {
	filled <- true
	return <-never
}

func appends() {
	var history []*record
	for i := range count {
		history = append(history, newRecord(i))
	}
	println(history[hold()])
}

func remembers() {
	names := map[int]string{}
	seen := map[int]*record{}
	for i := range count {
		names[i%20], seen[i] = "", newRecord(i)
	}
	println(seen[hold()], names[0])
}

func counts() {
	visits := make(map[int32]int16)
	names := map[int16]string{1: ""}
	for i := range int32(100 * count) {
		visits[i]++
	}
	println(visits[int32(hold())], names[0])
}

func points() {
	s := &memorySink{}
	for i := range count {
		s.write(newRecord(i))
	}
	i := hold()
	println(s.written[i])
}

func newCache() *cache[int, *record] { return &cache[int, *record]{entries: map[int]*record{}} }

func constructs() {
	c := newCache()
	for i := range count {
		c.entries[i] = newRecord(i)
	}
	i := hold()
	println(c.entries[i])
}

func captures() {
	var kept []*record
	go func() {
		for i := range count {
			kept = append(kept, newRecord(i))
		}
		i := hold()
		println(kept[i])
	}()
}

type pool struct {
	busy int
	jobs []*record
}

//go:noinline
func (p *pool) serve() {
	for i := range count {
		p.jobs = append(p.jobs, newRecord(i))
	}
	p.busy = hold()
}

func owns() {
	var p pool
	p.serve()
}

//go:noinline
func gathers[T any](make func(int) T) {
	var all []T
	for i := range count {
		all = append(all, make(i))
	}
	println(any(all[hold()]).(*record).id)
}

func waits(r *record) {
	r.id = hold()
}

func defers() {
	for i := range count {
		r := newRecord(i)
		defer func() { println(r.id) }()
	}
	hold()
}

var spinning atomic.Bool

func spins() {
	var head *link
	for i := range count {
		head = &link{next: head, value: newRecord(i)}
	}
	filled <- true
	for !spinning.Load() {
	}
	println(head)
}

func selects() {
	jobs := make(chan *record, count)
	for i := range count {
		jobs <- newRecord(i)
	}
	filled <- true
	select {
	case jobs <- nil:
	case <-never:
	}
	close(jobs)
}

var locals = []shape{
	{"slice", "main.appends.history", inGoroutine(appends)},
	{"stack-map", "main.remembers.seen", inGoroutine(remembers)},
	{"undescribed-map", "main.counts.visits", inGoroutine(counts)},
	{"stack-pointer", "main.points.s.written", inGoroutine(points)},
	{"constructor", "main.constructs.c.entries", inGoroutine(constructs)},
	{"captured", "main.captures.func1.kept", inGoroutine(captures)},
	{"stack-struct", "main.owns.p.jobs", inGoroutine(owns)},
	{"generic-local", "main.gathers[...].all", inGoroutine(func() { gathers(newRecord) })},
	{"goroutines", "main.waits.r.body", func() {
		for range 40 {
			go waits(&record{body: make([]byte, count*size/40)})
			<-filled
		}
	}},
	{"defers", "main.defers.defer", inGoroutine(defers)},
	{"select", "main.selects.jobs", inGoroutine(selects)},
	{"running", "main.spins.head", inGoroutine(spins)},
}
