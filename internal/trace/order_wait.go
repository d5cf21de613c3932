package trace

import (
	"cmp"
	"errors"
	"slices"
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
	threads, events := o.threadsByIndex, b.events[:b.len]
	for i := range events {
		e := &events[i]
		t, before := threads[e.thread], o.now
		o.now = max(e.time, before+1)
		if len(t.held) > 0 || !o.step(t, e) {
			if o.now = before; !o.hold(t, e) {
				return
			}
			continue
		}
		if o.full() {
			o.flush()
		}
		if len(o.waiting) > 0 && !o.retry() {
			return
		}
	}
	if b.err != nil {
		o.fail(b.err)
	}
	if b.last {
		o.endGeneration()
	}
}

// hold sets an event aside, and reports whether ordering can go on.
func (o *orderer) hold(t *thread, e *rawEvent) bool {
	if t.held = append(t.held, *e); len(t.held) == 1 {
		o.enqueue(t)
	}
	if o.held++; o.held > maxHeldEvents {
		o.fail(errStuck)
	}
	return o.err == nil
}

func (o *orderer) enqueue(t *thread) {
	i, _ := slices.BinarySearchFunc(o.waiting, t.held[0].time+1, func(other *thread, time Time) int { return cmp.Compare(other.held[0].time, time) })
	o.waiting = slices.Insert(o.waiting, i, t)
	o.retries += int64(len(o.waiting)) / 16
}

// retry emits the held events that can now happen, earliest first, and reports
// whether ordering can go on.
func (o *orderer) retry() bool {
	for i := 0; i < len(o.waiting) && o.err == nil; i++ {
		// Without a budget, many stuck threads would make this quadratic.
		if o.retries++; o.retries > 64*o.count+1<<22 {
			return o.fail(errTangled)
		}
		t, before := o.waiting[i], o.now
		if o.now = max(t.held[0].time, before+1); !o.step(t, &t.held[0]) {
			o.now = before
			continue
		}
		if o.held--; o.full() {
			o.flush()
		}
		o.waiting = slices.Delete(o.waiting, i, i+1)
		if t.held = t.held[1:]; len(t.held) > 0 {
			o.enqueue(t)
		}
		i = -1
	}
	return o.err == nil
}
