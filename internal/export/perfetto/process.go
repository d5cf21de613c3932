package perfetto

import (
	"cmp"
	"context"
	"fmt"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/trace"
)

// process turns one recording's events into tracks.
type process struct {
	*sequence
	survey    *survey
	maxTracks int

	processorsTrack, goroutinesTrack, tasksTrack trackID
	logsTrack, samplesTrack                      trackID
	stateNames                                   [trace.NumStates]nameID
	createName, wakeName, sampleName, cycleName  nameID

	live         []goroutine // by slot
	groups       []*group    // by origin
	processors   []processor
	tasks        map[string]*lanes
	olderRegions []olderRegion // that end in this chunk
	cycle, pause phase

	byClass              [numClasses]counter
	heap, goal, maxProcs counter

	hiddenGoroutines, hiddenRegions int
}

func writeProcess(ctx context.Context, seq *sequence, s *survey, maxTracks int) error {
	p := &process{
		sequence: seq, survey: s, maxTracks: maxTracks, live: make([]goroutine, 1), tasks: map[string]*lanes{},
	}
	p.layOut()
	info, err := s.source.Stream(ctx, p.closed, p.consume)
	if err != nil {
		return err
	}
	s.source.WarnAll(info.Warnings)
	if p.hiddenGoroutines > 0 {
		s.source.Warn(fmt.Sprintf("left out the states and regions of %s, since a group has at most "+
			"%s; -max-tracks changes that",
			units.Plural(p.hiddenGoroutines, "goroutine"), units.Plural(maxTracks, "track")))
	}
	if p.hiddenRegions > 0 {
		s.source.Warn(fmt.Sprintf("left out %s nested more than %d deep",
			units.Plural(p.hiddenRegions, "region"), maxRegionDepth))
	}
	return nil
}

// layOut describes the tracks that every process has. Perfetto hides those that stay empty.
func (p *process) layOut() {
	root, rank := p.describeProcess(), 0
	add := func(parent trackID, name string, unit uint64) trackID {
		rank++
		return p.addTrack(track{parent: parent, name: name, rank: rank, unit: unit})
	}
	p.processorsTrack = add(root, "Processors", 0)
	p.maxProcs = p.newCounter(add(p.processorsTrack, "GOMAXPROCS", unitCount))
	gc := add(root, "GC", 0)
	p.cycle.track, p.pause.track = add(gc, "Cycles", 0), add(gc, "Pauses", 0)
	p.heap, p.goal = p.newCounter(add(gc, "Heap", unitBytes)), p.newCounter(add(gc, "Heap goal", unitBytes))
	counts := add(root, "Goroutines by state", 0)
	for c := absent + 1; c < numClasses; c++ {
		p.byClass[c] = p.newCounter(add(counts, classNames[c], unitCount))
		p.byClass[c].set(0, p.survey.older[c])
	}
	p.tasksTrack, p.logsTrack, p.samplesTrack = add(root, "Tasks", 0), add(root, "Logs", 0), add(root, "CPU samples", 0)
	p.goroutinesTrack = add(root, "Goroutines", 0)

	for state := trace.Running; state < trace.NumStates; state++ {
		name := state.String()
		if state.Blocked() {
			name = "blocked: " + name
		}
		p.stateNames[state] = p.name(name)
	}
	p.createName = p.name("go")
	p.wakeName = p.name("wake")
	p.sampleName = p.name("CPU sample")
	p.cycleName = p.name("GC cycle")
	p.formGroups()
}

// describeProcess numbers the processes from 1, since a trace does not tell the real id.
func (p *process) describeProcess() trackID {
	source := p.survey.source
	p.lastTrack++
	m, packet := p.openPacket()
	m, descriptor := m.Open(packetTrack)
	m, fields := m.Uint(trackUUID, uint64(p.lastTrack)).Uint(trackOrdering, orderByRank).Open(trackProcess)
	m = m.Uint(processID, p.id).Text(processName, source.Service()).Text(processLabel, source.Name)
	for _, word := range source.Command() {
		m = m.Text(processCommand, plaintext.Clean(word))
	}
	p.closePacket(m.Close(fields).Close(descriptor), packet)
	return p.lastTrack
}

func (p *process) consume(c *trace.Chunk) error {
	p.symbols = &c.Symbols
	events := c.Events()
	for i := range events {
		if e := &events[i]; e.Kind <= trace.GoCut {
			p.change(e)
		} else {
			p.note(c, e)
		}
	}
	p.olderRegions = p.olderRegions[:0]
	return cmp.Or(p.err, p.survey.origins.err)
}

func (p *process) note(c *trace.Chunk, e *trace.Event) {
	switch g := &p.live[e.G]; e.Kind {
	case trace.GoStack:
		g.stack = cmp.Or(g.stack, e.Stack) // it has waited here since before the trace
	case trace.CPUSample:
		if p.holds(e.Time) {
			p.number(goroutineArg, g.id)
			p.event(instant, p.samplesTrack, e.Time, &label{category: ofSample, name: p.sampleName, stack: e.Stack})
		}
	case trace.Log:
		if p.holds(e.Time) {
			p.text(messageArg, plaintext.Clean(string(c.Message(e))))
			p.number(goroutineArg, g.id)
			p.number(taskArg, uint64(e.Task()))
			p.event(instant, p.logsTrack, e.Time, &label{
				category: ofLog, name: p.name(cmp.Or(c.Symbols.Name(e.Name), "log")), stack: e.Stack,
			})
		}
	case trace.RegionBegin:
		p.beginRegion(g, e)
	case trace.RegionEnd:
		p.endRegion(g, e)
	case trace.GCBegin:
		p.beginPhase(&p.cycle, e.Time, label{category: ofGC, name: p.cycleName, goroutine: g.id, stack: e.Stack})
	case trace.GCEnd:
		p.endPhase(&p.cycle, e.Time, false)
	case trace.PauseBegin:
		p.beginPhase(&p.pause, e.Time, label{
			category: ofPause, name: p.name(c.Symbols.Name(e.Name)), goroutine: g.id, stack: e.Stack,
		})
	case trace.PauseEnd:
		p.endPhase(&p.pause, e.Time, false)
	case trace.MaxProcs:
		p.maxProcs.set(e.Time, int64(e.Value()))
	case trace.HeapAlloc:
		p.heap.set(e.Time, int64(e.HeapBytes()))
	case trace.HeapGoal:
		p.goal.set(e.Time, int64(e.HeapBytes()))
	case trace.TraceEnd:
		p.endPhase(&p.cycle, e.Time, true)
		p.endPhase(&p.pause, e.Time, true)
		for _, c := range append(p.byClass[absent+1:], p.heap, p.goal, p.maxProcs) {
			c.flush()
		}
	}
}

// phase is the GC cycle, or the pause, that is under way.
type phase struct {
	track trackID
	open  bool
	since trace.Time
	label label
}

func (p *process) beginPhase(ph *phase, now trace.Time, l label) {
	p.endPhase(ph, now, true)
	ph.open, ph.since, ph.label = true, now, l
}

func (p *process) endPhase(ph *phase, now trace.Time, incomplete bool) {
	if start, end, ok := p.clip(ph.since, now); ok && ph.open {
		p.number(goroutineArg, ph.label.goroutine)
		p.flag(incompleteArg, incomplete || end-start != now-ph.since)
		p.slice(ph.track, start, end, &ph.label)
	}
	ph.open = false
}
