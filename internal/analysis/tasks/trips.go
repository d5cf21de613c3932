package tasks

import (
	"slices"
	"time"

	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

// RoundTrips are a task's requests to other processes from one stack, and its time waiting for their answers.
type RoundTrips struct {
	Stack trace.StackID
	Count int64
	Time  time.Duration
}

// tripStack is what a goroutine does toward a round trip when it blocks or makes a system call at a stack.
type tripStack uint8

const (
	noTrip tripStack = iota
	writes
	// reads is from a connection of the goroutine's own, or the rest of an answer.
	reads
	// awaitsHead waits for the goroutines of a client, which write and read for it.
	awaitsHead
	// awaitsHeadOnce does so with one wait for each call, which may show in no other event.
	awaitsHeadOnce
)

func tripStackOf(s stack.Stack) tripStack {
	meaning, library := s.WithinHandler().Meaning(), s.Library()
	// Sending a file reads it within package net.
	switch onSocket := library.Calls("net.") && !library.Calls("os.(*File)."); {
	case !s.InModule() || meaning.Has(stack.Connects|stack.Handshake|stack.AwaitsRequest) || s.Phase() > stack.Handling:
		return noTrip
	case meaning.Has(stack.AwaitsAnswer) && meaning.Has(stack.GRPC):
		return awaitsHeadOnce
	case meaning.Has(stack.AwaitsAnswer):
		return awaitsHead
	case onSocket && library.Has("internal/poll.(*FD).Write"):
		return writes
	case onSocket && library.Has("internal/poll.(*FD).Read") || meaning.Has(stack.RoundTrip):
		return reads
	}
	return noTrip
}

// openTrip is a goroutine's latest round trip. One is counted at the first read after a
// write, and not by its waits: there may be none, if the answer is quick, or several.
type openTrip struct {
	counted trace.StackID
	last    tripStack
}

// followTrip takes a transition of a goroutine that works for a task.
func (a *Tracker) followTrip(t *work, e *trace.Event) {
	switch e.Kind {
	case trace.GoUnblock, trace.SyscallBlock, trace.SyscallEnd:
		if t.last >= reads && t.counted != trace.NoStack {
			a.addTrips(t, RoundTrips{t.counted, 0, e.Time - e.Since()})
		}
	case trace.GoBlock, trace.SyscallBegin:
		now := a.tripStacks.Of(e.Stack, a.symbols)
		if now >= awaitsHead && e.To != trace.BlockedSelect && e.To != trace.BlockedChanReceive {
			now = noTrip // such as a wait for the client's lock
		}
		if now == reads && t.last == writes || now == awaitsHead && t.last != awaitsHead || now == awaitsHeadOnce {
			t.counted = e.Stack
			a.addTrips(t, RoundTrips{e.Stack, 1, 0})
		}
		// Something else may come between a write and its read, such as a wait for the GC.
		if now != noTrip || t.last != writes {
			t.last = now
		}
	}
}

// endHeadWait takes a goroutine that wakes or starts another, as it does to send its next request.
func (a *Tracker) endHeadWait(g slab.Slot) {
	if t := a.live[g].work; t != nil && t.last == awaitsHead {
		t.last = reads
	}
}

// addTrips books to every task that a goroutine works for.
func (a *Tracker) addTrips(t *work, trips RoundTrips) {
	const innermost = 4
	for _, id := range t.begun[max(0, len(t.begun)-innermost):] {
		a.addTripsTo(id, trips)
	}
	a.addTripsTo(t.inherited, trips)
	if n := len(t.regions); n > 0 && t.regions[n-1].ownTask == slab.None && t.regions[n-1].task != t.inherited {
		if id := t.regions[n-1].task; !slices.Contains(t.begun, id) {
			a.addTripsTo(id, trips)
		}
	}
}

func (a *Tracker) addTripsTo(id trace.TaskID, trips RoundTrips) {
	const mostStacks = 256
	s := a.tasks.Find(uint64(id))
	if s == slab.None {
		return
	}
	t := a.tasks.At(s)
	for i := len(t.trips) - 1; i >= 0; i-- {
		if t.trips[i].Stack == trips.Stack {
			t.trips[i].Count += trips.Count
			t.trips[i].Time += trips.Time
			return
		}
	}
	if trips.Count > 0 && len(t.trips) < mostStacks {
		t.trips = append(t.trips, trips)
	}
}
