package digest

import (
	"time"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/calls"
)

// Traced lets a digest embed the summary of calls, beside a report's Summary of the trace.
type Traced = calls.Summary

func (d *digester) readCalls() {
	sums, err := d.recording.Calls()
	d.note(err)
	if sums == nil {
		return
	}
	var origin int64
	if d.trace != nil {
		origin = d.trace.Trace.Origin
	}
	d.Traced = sums.Summarize(calls.PerTop*d.Top, origin)
	d.checkCalls(sums)
	probes := sums.Probe * time.Duration(d.Count())
	if m := d.recording.Manifest; m != nil && probes > m.CPUTime/20 && m.CPUTime > 0 {
		d.caveat("call-probes", "the probes of -calls took about %s of %s of CPU time: "+
			"that is taken out of the calls' times, but is in the trace and the profiles",
			units.Duration(min(probes, m.CPUTime)), units.Duration(m.CPUTime))
	}
}

func (d *digester) checkCalls(sums *calls.Sums) {
	if len(sums.Functions) == 0 {
		d.caveat("no-calls", "none of the functions that -calls and -calls-func chose was called")
	}
	if !sums.Final {
		d.caveat("calls-cut", "the calls are those of the first %s, and the ones then under way have no time",
			units.Duration(sums.Duration))
	}
	if sums.TreeIsFull() {
		d.caveat("call-tree-full", "the call tree is full, so later paths end in [more calls]; "+
			"each function's own figures are whole")
	}
}

// CaveatsOfCalls returns the texts of those that the sums show by themselves.
func CaveatsOfCalls(sums *calls.Sums) []string {
	d := &digester{Digest: new(Digest)}
	d.checkCalls(sums)
	return d.caveatTexts()
}
