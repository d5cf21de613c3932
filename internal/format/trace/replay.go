package trace

import (
	"cmp"
	"errors"
	"slices"

	"github.com/goscope/goscope/internal/base/slab"
)

var errChanged = errors.New("the trace changed while it was read")

// readAround gives consumers the generations around a window, and of the others what reaches into those.
func (r *reading) readAround(w Window, consumers []Consumer) (*Info, error) {
	x := r.opts.Index
	from, to := x.around(w)
	o, last := x.resume(from, consumers), x.generations
	if to != nil {
		last = to.order.generations
	}
	at := sparePieces.Get().(*piece)
	defer sparePieces.Put(at)

	o.replay(at, x.before(from))
	o.requests.passes = false
	scan := &scanner{src: r.src, version: r.version, pos: from.offset, last: from.previous}
	tables := &loader{src: r.src, stacks: x.stacks.clone(), origin: new(x.info.Origin)}
	r.feedAll(o, startFeed(scan, tables, last-o.generations), func(*generation) {})
	if o.err != nil || o.generations != last {
		return nil, cmp.Or(r.ctx.Err(), errChanged)
	}
	o.open(at)
	if to != nil {
		o.replay(at, x.after(to, &o.emitter))
		o.now = x.info.Duration
	}
	o.finish()
	info := x.info
	info.Symbols = Symbols{o.stacks, o.requests.names.table.names}
	return &info, nil
}

// replay delivers events that consumers have been given before, so that their requests are found already.
func (em *emitter) replay(at *piece, events []Event) {
	em.requests.passes = true
	em.open(at)
	for run := range slices.Chunk(events, blockCap) {
		for _, e := range run {
			*em.emit(e.Kind, e.G, e.Proc, e.Stack) = e
		}
		em.flush()
	}
}

func byTime(a, b Event) int { return cmp.Compare(a.Time, b.Time) }

// before returns events that bring a consumer to the state at a checkpoint.
func (x *Index) before(c *checkpoint) []Event {
	var events []Event
	born := map[slab.Slot]Time{}
	for _, g := range c.goroutines {
		born[g.birth.G] = g.birth.Time
	}
	wasAlive := func(s slab.Slot, at Time) bool {
		since, isAlive := born[s]
		return isAlive && since <= at
	}
	procOf := map[slab.Slot]Proc{}
	for id, p := range c.order.procs {
		if p != nil && p.active && p.holder != nil {
			events = append(events, Event{Kind: ProcStart, Proc: Proc(id), a: p.holder.id})
			procOf[p.holder.g] = Proc(id)
		}
	}
	for _, g := range c.goroutines {
		birth := g.birth
		birth.Proc = NoProc
		if !wasAlive(birth.By(), birth.Time) {
			birth.setBy(slab.None)
		}
		now := c.order.goroutines.At(birth.G)
		events = appendWayTo(append(events, birth), &birth, now)
		if p, has := procOf[birth.G]; has {
			events[len(events)-1].Proc = p
		}
		if now.opener == GoFound {
			events = append(events, Event{Time: birth.Time, Kind: GoStack, G: birth.G, Stack: now.lastStack})
		}
		if g.shows != NoStack && g.shownAt <= c.time() {
			events = append(events, g.showing())
		}
	}
	for _, t := range c.tasks {
		if wasAlive(t.begin.G, t.begin.Time) {
			events = append(events, t.begin)
			continue
		}
		// Its owner has exited, and comes back for an instant.
		birth := Event{Time: t.begin.Time, a: t.owner, Kind: GoCreate, G: t.begin.G, Proc: NoProc,
			To: Running}
		exit := Event{Time: birth.Time, a: uint64(birth.Time), Kind: GoExit, G: birth.G, Proc: NoProc, From: Running}
		events = append(events, birth, t.begin, exit)
	}
	events = append(events, c.earlier...)
	if c.order.generations > 0 {
		events = x.appendSample(events, c.time())
	}
	slices.SortStableFunc(events, byTime)
	return events
}

// showing returns an event that tells what a goroutine runs. An empty log says nothing of where it waits.
func (l *life) showing() Event {
	e := Event{Time: l.shownAt, Kind: Log, G: l.birth.G, Proc: NoProc, Stack: l.shows}
	if l.telling == servesProfiler {
		e.Kind = GoStack
	}
	return e
}

// appendWayTo appends the shortest run of transitions that leads from a goroutine's birth to its present state.
func appendWayTo(events []Event, birth *Event, now *goroutine) []Event {
	if now.opener <= GoCreate {
		return events
	}
	g := goroutine{state: birth.To, opener: birth.Kind}
	if birth.Kind == GoCreate {
		g.since = birth.Time
	}
	move := func(kind Kind, to State, stack StackID) {
		e := Event{Time: now.since, Kind: kind, G: birth.G, Proc: NoProc, Stack: stack}
		events = append(events, *g.move(to, &e))
	}
	if g.state != Running {
		move(GoStart, Running, NoStack)
	}
	if Kinds(GoBlock, GoStop, SyscallBegin).Has(now.opener) {
		move(now.opener, now.state, now.lastStack)
	} else {
		move(GoBlock, BlockedCoroutine, now.lastStack) // the one wait that may have no stack
		move(now.opener, now.state, NoStack)
	}
	return events
}

// after returns the events that close what is open at a checkpoint, and moves the emitter's goroutines along with them.
func (x *Index) after(c *checkpoint, em *emitter) (events []Event) {
	isOlder := func(l *life) bool { return l != nil && l.birth.Time <= c.time() }
	for _, g := range c.goroutines {
		for _, next := range *g.next {
			if next.Time <= c.time() {
				continue
			}
			// A path that comes to a younger goroutine goes on with its creator.
			for next.by != nil && !isOlder(next.by) {
				next.by = next.by.elder
			}
			next.setBy(slab.None)
			if next.by != nil {
				next.setBy(next.by.birth.G)
			}
			events = append(events, *em.goroutines.At(next.G).move(next.To, &next.Event))
		}
		if g.shownAt > c.time() {
			events = append(events, g.showing())
		}
	}
	ends := slices.Clone(x.olderEnds)
	for _, t := range c.tasks {
		ends = append(ends, t.end)
	}
	for _, end := range ends {
		if !isOlder(end.by) {
			end.G = slab.None
		}
		if end.Time > c.time() {
			events = append(events, end.Event)
		}
	}
	events = x.appendSample(events, c.time())
	slices.SortStableFunc(events, byTime)
	return events
}

func (x *Index) appendSample(events []Event, at Time) []Event {
	if !x.hasSamples {
		return events
	}
	return append(events, Event{Time: at, Kind: CPUSample, Proc: NoProc})
}

func (e *Event) setBy(s slab.Slot) { e.b = e.b>>32<<32 | uint64(s) }
