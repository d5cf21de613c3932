package digest

import (
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
)

// Caveat is a reason to trust some figures less.
type Caveat struct {
	ID   string `json:"id"`
	Text string `json:"text"`
}

// ShortOfCPU is the ID of the caveat that the machine kept the program waiting.
const ShortOfCPU = "short-of-cpu"

// caveat keeps the first of each id.
func (d *digester) caveat(id, format string, args ...any) {
	if !slices.ContainsFunc(d.Caveats, func(c Caveat) bool { return c.ID == id }) {
		d.Caveats = append(d.Caveats, Caveat{id, fmt.Sprintf(format, args...)})
	}
}

// CaveatsOf returns the texts of those that one profile of a recording shows by itself.
func CaveatsOf(r *recording.Recording, file *profile.File, p *profile.Profile) []string {
	d := &digester{Digest: new(Digest), recording: r}
	d.checkProfile(file, p)
	if p.Measure.Name == "cpu" {
		d.checkCPUProfile(p)
	}
	return d.caveatTexts()
}

func (d *digester) caveatTexts() (texts []string) {
	for _, c := range d.Caveats {
		texts = append(texts, c.Text)
	}
	return texts
}

// enoughSamples bring the 95% interval of a share within ten points.
const enoughSamples = 100

func (d *digester) checkSamples(id, what string, samples int64, remedy string) {
	switch {
	case samples >= enoughSamples:
	case samples < 10:
		d.caveat(id, "%s: too few to tell anything; %s", units.Plural(samples, what), remedy)
	default:
		d.caveat(id, "only %s, so a share may be off by %.0f points; %s", units.Plural(samples, what),
			100/math.Sqrt(float64(samples)), remedy)
	}
}

func (d *digester) checkHeapSamples(file *profile.File, allocated int64) {
	// Below this, how a program allocates does not matter.
	const trivial = 16 << 20
	switch rate := file.BytesPerSample(); {
	case allocated == 0 && file.Duration() > 0:
		d.caveat("few-heap-samples", "no allocation shows: there were too few to be sampled, "+
			"or no GC cycle ended, without which Go's heap profile does not advance")
	case rate > 1 && (allocated >= trivial || d.trace == nil):
		advice := "record for longer, or lower runtime.MemProfileRate"
		if d.isByRun() {
			advice = "lower -mem-rate"
		}
		d.checkSamples("few-heap-samples", "heap sample", max(allocated/rate, file.SampleCount()), advice)
	}
}

func (d *digester) checkProfile(file *profile.File, p *profile.Profile) {
	if !file.HasNames() {
		d.caveat("no-symbols", "the profile has addresses and no names; "+
			"add them with 'go tool pprof -proto BINARY PROFILE'")
	}
	if p.IsDifference() {
		d.caveat("difference", "the %s profile is a difference of two: "+
			"its values are changes, and shares are of the net change", p.Type)
		return
	}
	if p.Type == profile.Heap && !file.InUseIsDifference() {
		d.checkHeapAge(file, p)
	}
	var truncated, total int64
	for _, s := range p.Samples {
		total += s.Value
		if s.Truncated(p.Type) {
			truncated += s.Value
		}
	}
	if truncated > 0 && truncated >= total/100 {
		d.caveat("truncated-stacks", "%s of the %s profile has stacks too deep for Go to keep whole, "+
			"so their outer callers get too little", units.Share(truncated, total), p.Type)
	}
}

// checkHeapAge knows that Go's heap profile is as of the last GC cycle, and before the first counts all as in use.
func (d *digester) checkHeapAge(file *profile.File, p *profile.Profile) {
	// A heap doubles between cycles as a rule, and a small one has too few samples to compare.
	const farBehind, trivial = 2.5, 16 << 20
	inUse, _ := p.Total()
	switch footer := file.Footer; {
	case footer != nil && footer.NumGC == 0:
		d.caveat("heap-before-gc", "the heap profile is from before any GC cycle, so garbage counts as in use; "+
			"fetch it with ?gc=1")
	case footer != nil && p.Measure.Name == profile.BytesInUse &&
		float64(max(footer.HeapAlloc, inUse)) > farBehind*float64(min(footer.HeapAlloc, inUse))+trivial:
		d.caveat("stale-heap", "the heap profile is out of date: it has %s in use as of the last GC cycle, "+
			"and its footer's HeapAlloc is %s; fetch it with ?gc=1", units.Bytes(inUse), units.Bytes(footer.HeapAlloc))
	case footer == nil && !d.hasCollected() && file.Duration() == 0 && file.NothingFreed():
		d.caveat("heap-before-gc", "nothing in the heap profile was ever freed, so it is probably from before any "+
			"GC cycle, and garbage counts as in use; fetch it with ?gc=1")
	}
}

// hasCollected reports whether the recording shows a GC cycle. 'run' ends with one.
func (d *digester) hasCollected() bool {
	return d.trace != nil && d.trace.GC.Cycles > 0 ||
		d.Metrics != nil && d.Metrics.GCCycles != nil && *d.Metrics.GCCycles > 0 || d.isByRun()
}

func (d *digester) isByRun() bool {
	return d.recording != nil && d.recording.Manifest != nil && d.recording.Manifest.Producer == recording.ByRun
}

func (d *digester) checkElided(s *Stacks) {
	var count int64
	for _, g := range s.Groups {
		if g.Truncated {
			count += g.Count
		}
	}
	if count > 0 {
		d.caveat("truncated-stacks", "frames are left out of the stacks of %s",
			units.Plural(count, "goroutine"))
	}
}

// measurable is enough CPU time that clock ticks and start-up do not matter.
const measurable = 500 * time.Millisecond

func (d *digester) checkCPUSamples(samples int64) {
	d.checkSamples("few-cpu-samples", "CPU sample", samples, "record for longer")
}

func (d *digester) checkCPUProfile(p *profile.Profile) {
	total, samples := p.Total()
	if samples == 0 && p.Period > 0 {
		samples = total / int64(p.Period)
	}
	if (samples > 0 || total == 0) && !p.IsDifference() {
		d.checkCPUSamples(samples)
	}
	if samples >= enoughSamples && !p.IsDifference() {
		d.checkRecordingCost(p, total)
	}
}

func (d *digester) checkCPU() {
	switch {
	case d.CPUProfile != nil:
		d.checkCPUProfile(d.Whole.CPU)
		d.checkSampledTime()
	case d.trace != nil && d.trace.CPU != nil:
		d.checkCPUSamples(d.trace.CPU.Samples)
	}
	d.checkTracingCost()
	held, used, ok := d.heldAndUsed()
	if ok {
		d.CPUUse = &CPUUse{held, used}
	}
	if ok && held >= measurable && used < held*3/4 {
		d.caveat(ShortOfCPU, "the machine was short of CPU: "+
			"goroutines held processors for %s, and the system gave the process %s. "+
			"Running times include waiting for a quota or for other processes", units.Duration(held),
			units.Duration(used))
	}
}

// CPUUse sets the time for which goroutines held processors beside the CPU time that the process got.
type CPUUse struct {
	Held, Used time.Duration
}

// processCPU returns the process's CPU time over a window, if the recording tells.
func (d *digester) processCPU(start time.Time, length time.Duration) (time.Duration, bool) {
	if d.Metrics != nil && !start.IsZero() {
		if cpu, ok := d.Metrics.CPUBetween(start, start.Add(length)); ok {
			return cpu, true
		}
	}
	m := d.recording.Manifest
	if m == nil || m.CPUTime <= 0 || m.End.IsZero() || (m.End.Sub(m.Start)-length).Abs() > length/10 {
		return 0, false
	}
	return m.CPUTime, true
}

// sampledTime is the whole process's, with the profilers' own.
func (d *digester) sampledTime() time.Duration {
	return time.Duration(d.CPUProfile.Total + d.Whole.CPU.Profilers)
}

func (d *digester) checkSampledTime() {
	sampled := d.sampledTime()
	used, ok := d.processCPU(d.Whole.CPU.Start, d.Whole.CPU.Duration)
	// Threads that wake only briefly, as on a quiet server, always lose up to a quarter.
	if ok && max(used, sampled) >= measurable && (sampled-used).Abs() > used/3 {
		d.caveat("cpu-mismatch", "the CPU samples add up to %s, and the process used %s, so the profile may mislead. "+
			"Causes are a rate above the kernel's tick, short-lived threads, and blocked signals",
			units.Duration(sampled), units.Duration(used))
	}
}

// heldAndUsed compares the time for which Go kept processors busy with the CPU time that the process got.
func (d *digester) heldAndUsed() (held, used time.Duration, ok bool) {
	if t := d.trace; t != nil && t.Processors != nil {
		held = t.Processors.Program + t.Processors.GC
		start := t.Trace.Start
		if !start.IsZero() {
			start = start.Add(t.Trace.From)
		}
		used, ok = d.processCPU(start, t.Trace.Duration)
		if !ok && d.Whole.CPU != nil && (d.Whole.CPU.Duration-t.Trace.Duration).Abs() <= t.Trace.Duration/5 {
			return held, d.sampledTime(), true
		}
		return held, used, ok
	}
	if m := d.Metrics; m != nil && m.CPUTime != nil {
		return m.Busy, *m.CPUTime, true
	}
	return 0, 0, false
}
