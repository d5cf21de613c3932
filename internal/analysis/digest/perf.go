package digest

import (
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/perf"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
)

// AddPerf sums up perf's samples. With opts.TraceOnly they are those of a window, and are compared with nothing.
func (d *Digest) AddPerf(r *recording.Recording, data *perf.Data, opts Options) {
	entry := r.PerfEntry()
	beside := perf.Options{Top: opts.Top, PID: entry.PID}
	// Only a recorder vouches that perf saw the same run as Go's profiler, and all of it.
	if !entry.End.IsZero() && !data.Cut && !opts.TraceOnly {
		beside.ProcessCPU = r.Manifest.CPUTime
		if file, _ := r.Profile(recording.KindCPU); file != nil { // Of has noted a failure
			beside.GoProfile, _ = file.Profile(profile.CPU, "") // only a named measure can be missing
		}
	}
	d.Perf, d.Warnings = data.Summarize(beside), append(d.Warnings, data.Warnings...)
	if len(data.Events) == 0 {
		d.Warnings = append(d.Warnings, "perf took no samples")
		return
	}
	notes := &digester{Digest: d}
	notes.checkPerf(data, data.Events[0], d.Perf.Events[0].Samples)
	if d.Perf.Comparison != nil {
		notes.checkPerfComparison(beside.GoProfile)
	}
}

func (d *digester) checkPerfComparison(goProfile *profile.Profile) {
	c, seesKernel := d.Perf.Comparison, d.Perf.Events[0].Kernel != nil
	if seesKernel && c.Process > 0 && max(c.Process, c.PerfAll) >= measurable &&
		(c.PerfAll-c.Process).Abs() > c.Process/5 {
		d.caveat("perf-mismatch", "perf's samples add up to %s, and the process used %s, so they may mislead. "+
			"Causes are lost or throttled samples, "+
			"short-lived threads, children that were not waited for, and time that a hypervisor took",
			units.Duration(c.PerfAll), units.Duration(c.Process))
	}
	// After -duration, exec or SIGKILL, perf has seen more of the run.
	if goProfile != nil && goProfile.Duration > 0 &&
		d.Perf.Duration-goProfile.Duration > max(measurable, d.Perf.Duration/20) {
		d.caveat("perf-longer", "perf sampled for %s and Go's profiler for %s, "+
			"so perf's figures may be larger for that reason alone",
			units.Duration(d.Perf.Duration), units.Duration(goProfile.Duration))
	}
}

func (d *digester) checkPerf(data *perf.Data, e *perf.Event, samples int64) {
	for _, c := range data.Caveats(e) {
		d.caveat(c.ID, "%s", c.Text)
	}
	if e.Measure().IsTime() {
		d.checkSamples("few-perf-samples", "perf sample", samples, "record for longer, or at a higher rate")
	}
}

// CaveatsOfPerf is CaveatsOf for the profile of a perf event.
func CaveatsOfPerf(data *perf.Data, e *perf.Event, p *profile.Profile) []string {
	d := &digester{Digest: new(Digest)}
	_, samples := p.Total()
	d.checkPerf(data, e, samples)
	return d.caveatTexts()
}
