package digest

import (
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/tally"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/trace"
	"github.com/goscope/goscope/internal/stack"
)

const recordingCost = "recording-cost"

// checkRecordingCost goes by the CPU samples.
func (d *digester) checkRecordingCost(p *profile.Profile, total int64) {
	var own int64
	for _, s := range p.Samples {
		if slices.ContainsFunc(s.Stack, func(f stack.Frame) bool { return stack.IsRecordingWork(f.Func) }) {
			own += s.Value
		}
	}
	d.noteRecordingCost(own, total, "about", "has "+units.Share(own, total)+" of the CPU samples")
}

// leastPerEvent is what the tracer takes for an event with a shallow stack, as in the benchmark's chan shape.
const leastPerEvent = 50 * time.Nanosecond

// checkTracingCost goes by the number of events, where there are too few samples to tell.
func (d *digester) checkTracingCost() {
	t := d.trace
	if t == nil || t.Processors == nil || d.CPUProfile != nil && d.CPUProfile.Samples >= enoughSamples {
		return
	}
	busy := t.Processors.Capacity - t.Processors.Idle
	own := time.Duration(t.Trace.EventRate * t.Trace.Duration.Seconds() * float64(leastPerEvent))
	if t.Trace.From == 0 && busy >= measurable {
		rate := units.Count(int64(t.Trace.EventRate))
		d.noteRecordingCost(int64(own), int64(busy), "at least", "wrote "+rate+" events a second")
	}
}

// noteRecordingCost takes recording's part of the CPU time. That delays only a program that computes.
func (d *digester) noteRecordingCost(own, total int64, bound, evidence string) {
	added := d.computingShare() * min(1, float64(own)/float64(total))
	if added <= (1-added)/10 {
		return
	}
	by := "more than half"
	if added < 1.0/3 {
		by = bound + " " + units.Percent(added/(1-added))
	}
	d.caveat(recordingCost, "recording probably slowed the program by %s: it %s. "+
		"Its cost grows with goroutine switches and with distinct deep stacks; -profilers no-trace spares most of it",
		by, evidence)
}

// computingShare is the part of the requests' time, or else of the elapsed time, that faster code would shorten.
func (d *digester) computingShare() float64 {
	if d.trace == nil || d.trace.Path == nil {
		return 1
	}
	spent := map[string]time.Duration{}
	for _, task := range d.trace.Tasks {
		for state, each := range task.Spent {
			if task.IsRequest {
				spent[state] += each * time.Duration(task.Count)
			}
		}
	}
	if len(spent) == 0 {
		spent = d.trace.Path.States
	}
	var all time.Duration
	for _, part := range spent {
		all += part
	}
	computing := spent[trace.Running.String()] + spent[trace.Runnable.String()] + spent[trace.Syscall.String()]
	return tally.Ratio(int64(computing), int64(all))
}
