package trace

import (
	"cmp"
	"errors"
	"slices"

	"github.com/goscope/goscope/internal/base/slab"
)

// Clocks are not exact, so an event may come before one that it depends on.
// Its thread then waits, with all its later events, until that one has come.

var (
	errStuck   = errors.New("a thread waits for an event that is missing")
	errTangled = errors.New("the timestamps bear no relation to the order of events")
)

// order emits a block's events, or as many of them as can happen yet.
func (o *orderer) order(b *block) {
	if b.first {
		o.beginGeneration(b.generation)
	}
	o.count += int64(b.len)
	if o.goroutines.Len() > slab.Cached {
		o.warm(b.events[:b.len])
	}
	for events := b.events[:b.len]; len(events) > 0 && o.err == nil; {
		if len(o.waiting) == 0 {
			events = events[o.orderReady(events):]
		}
		if o.full() {
			o.flush()
		}
		if len(events) > 0 {
			o.orderCarefully(&events[0])
			events = events[1:]
		}
	}
	if b.err != nil {
		o.fail(b.err)
	}
	if b.last {
		o.endGeneration()
	}
}

// orderReady is the common case, in which no thread waits. It emits events until
// one must, or the chunk might fill, and returns their number.
func (o *orderer) orderReady(events []rawEvent) int {
	events = events[:min(len(events), o.room())]
	for i := range events {
		e, before := &events[i], o.now
		o.now = max(e.time, before+1)
		if !o.step(o.threadsByIndex[e.thread], e) { // try, which is too large to be inlined
			o.now = before
			return i
		}
	}
	return len(events)
}

// warm looks up the goroutines that the events wake, so that their cache misses overlap.
// The result only keeps the loads from being optimized away.
//
//go:noinline
func (o *orderer) warm(events []rawEvent) (sum uint64) {
	for i := range events {
		if e := &events[i]; e.typ == wireGoUnblock {
			sum += o.goroutines.Touch(e.args[0])
		}
	}
	return sum
}

func (o *orderer) try(t *thread, e *rawEvent) bool {
	before := o.now
	o.now = max(e.time, before+1)
	if o.step(t, e) {
		return true
	}
	o.now = before
	return false
}

func (o *orderer) orderCarefully(e *rawEvent) {
	t := o.threadsByIndex[e.thread]
	if len(t.held) == 0 && o.try(t, e) {
		o.retry()
		return
	}
	t.held = append(t.held, *e)
	if len(t.held) == 1 {
		o.enqueue(t)
	}
	o.held++
	if o.held > maxHeldEvents {
		o.fail(errStuck)
	}
}

func (o *orderer) enqueue(t *thread) {
	i, _ := slices.BinarySearchFunc(o.waiting, t.held[0].time+1, func(other *thread, time Time) int {
		return cmp.Compare(other.held[0].time, time)
	})
	o.waiting = slices.Insert(o.waiting, i, t)
	o.retries += int64(len(o.waiting)) / 16
}

// retry emits the held events that can now happen, earliest first.
func (o *orderer) retry() {
	for i := 0; i < len(o.waiting) && o.err == nil; i++ {
		// Without a budget, many stuck threads would make this quadratic.
		o.retries++
		if o.retries > 64*o.count+1<<22 {
			o.fail(errTangled)
		}
		if o.full() {
			o.flush()
		}
		t := o.waiting[i]
		if !o.try(t, &t.held[0]) {
			continue
		}
		o.held--
		o.waiting = slices.Delete(o.waiting, i, i+1)
		t.held = t.held[1:]
		if len(t.held) > 0 {
			o.enqueue(t)
		}
		i = -1
	}
}
