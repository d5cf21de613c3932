package tracetest

import (
	"maps"
	"slices"
	"time"

	"pgregory.net/rapid"
)

// Schedule is a trace, with the truth about it.
type Schedule struct {
	Trace    []byte
	Duration time.Duration
	Procs    int
	// Ticks holds each goroutine's state during each millisecond: "running",
	// "assist", "runnable", "syscall", "blocked syscall", or a reason for blocking.
	Ticks []map[G]string
}

// RandomSchedule draws a legal schedule, with one step in each millisecond.
func RandomSchedule(t *rapid.T) Schedule {
	schedule := Schedule{Procs: rapid.IntRange(1, 4).Draw(t, "procs")}
	r := &randomizer{Sim: NewSim(schedule.Procs), t: t, reasons: map[G]string{}, last: 1}
	statuses := rapid.SliceOfN(rapid.SampledFrom([]Status{Runnable, Waiting, Syscall}), 0, 3)
	for _, status := range statuses.Draw(t, "older") {
		r.last++
		r.reasons[r.last] = "unknown"
		r.Found(r.last, status, "main.older:1")
	}
	for range rapid.IntRange(1, 200).Draw(t, "steps") {
		steps := r.legalSteps()
		steps[rapid.IntRange(0, len(steps)-1).Draw(t, "step")]()
		schedule.Ticks = append(schedule.Ticks, r.states())
		schedule.Duration += time.Millisecond
		r.At(schedule.Duration)
	}
	schedule.Trace = r.Bytes()
	return schedule
}

type randomizer struct {
	*Sim
	t       *rapid.T
	reasons map[G]string
	last    G
}

func (r *randomizer) states() map[G]string {
	states := map[G]string{}
	for id, g := range r.goroutines {
		states[id] = map[Status]string{
			Runnable: "runnable", Running: "running", Syscall: "syscall", Waiting: r.reasons[id],
		}[g.status]
		if g.status == Running && g.assisting {
			states[id] = "assist"
		} else if g.status == Syscall && g.proc == nil {
			states[id] = "blocked syscall"
		}
	}
	return states
}

func (r *randomizer) legalSteps() (steps []func()) {
	ids := slices.Sorted(maps.Keys(r.goroutines))
	for _, id := range ids {
		switch g := r.goroutines[id]; g.status {
		case Running:
			steps = append(steps, r.runningSteps(id)...)
			for _, other := range ids {
				if r.goroutines[other].status == Waiting {
					steps = append(steps, func() { r.Wake(id, other, "main.wake:3") },
						func() { r.reasons[id] = "coroutine"; r.Switch(id, other) })
				}
			}
		case Runnable:
			for i, p := range r.procs {
				if p.g == 0 {
					steps = append(steps, func() { r.Run(id, i) })
				}
			}
		case Waiting:
			steps = append(steps, func() { r.Wake(0, id, "") })
		case Syscall:
			steps = append(steps, func() { r.Return(id) })
			if g.proc != nil {
				steps = append(steps, func() { r.Steal(id) })
			}
		}
	}
	for i, p := range r.procs {
		if p.g == 0 && p.active {
			steps = append(steps, func() { r.Idle(i) })
		}
	}
	return append(steps, func() { r.NextGeneration() })
}

func (r *randomizer) runningSteps(id G) []func() {
	reasons := []string{"sleep", "select", "sync", "chan send", "chan receive", "network", "forever"}
	return []func(){
		func() {
			r.last++
			r.Go(id, r.last, rapid.SampledFrom([]string{"main.a", "main.b"}).Draw(r.t, "entry"), "main.spawn:2")
		},
		func() {
			r.reasons[id] = rapid.SampledFrom(reasons).Draw(r.t, "reason")
			r.Block(id, r.reasons[id], "main.wait:4")
		},
		func() { r.Preempt(id, "main.spin:5") },
		func() { r.Syscall(id, "syscall.read < main.load:6") },
		func() { r.Assist(id, "runtime.mallocgc < main.build:7") },
		func() { r.Exit(id) },
	}
}
