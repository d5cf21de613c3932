package diagnose

import (
	"fmt"
	"iter"
	"slices"
	"strings"
	"time"

	"github.com/goscope/goscope/internal/analysis"
	"github.com/goscope/goscope/internal/metrics"
	"github.com/goscope/goscope/internal/plaintext"
	"github.com/goscope/goscope/internal/recording"
)

// facts is the input with what every rule works out from it.
type facts struct {
	Input
	*analysis.Signals
	window  analysis.Window
	elapsed time.Duration
	// cores is how many goroutines can truly run at once.
	cores  float64
	groups map[string]*analysis.Group
}

func factsOf(in Input) *facts {
	f := &facts{Input: in, cores: 1, groups: map[string]*analysis.Group{}}
	if f.Manifest == nil {
		f.Manifest = new(recording.Manifest)
	}
	if in.Trace == nil {
		if m := in.Digest.Metrics; m != nil {
			f.elapsed = m.Duration
		}
		return f
	}
	f.Signals, f.window, f.elapsed = in.Trace.Signals, analysis.Window{From: in.Trace.Trace.From, To: in.Trace.Trace.To}, in.Trace.Trace.Duration
	if p := in.Trace.Processors; p != nil {
		f.cores = float64(p.Capacity) / float64(f.elapsed)
	}
	if f.Manifest.CPUs > 0 {
		f.cores = min(f.cores, float64(f.Manifest.CPUs))
	}
	for i := range f.Groups {
		f.groups[f.Groups[i].Name] = &f.Groups[i]
	}
	return f
}

// share returns a time as a part of the elapsed time.
func (f *facts) share(d time.Duration) float64 { return ratio(d, f.elapsed) }

func ratio[N ~int64 | ~uint64 | ~float64](part, whole N) float64 {
	if whole == 0 {
		return 0
	}
	return float64(part) / float64(whole)
}

func scaled(d time.Duration, factor float64) time.Duration { return time.Duration(float64(d) * factor) }

// noticeable is the least cost in wall time that is worth a finding.
const noticeable = 50 * time.Millisecond

func (f *facts) severity(cost time.Duration) Severity {
	switch share := f.share(cost); {
	case share >= 0.3:
		return High
	case share >= 0.1:
		return Medium
	}
	return Low
}

// latencySeverity goes by what a person would feel, since the trace's length says nothing of it.
func latencySeverity(cost time.Duration) Severity {
	if cost >= 100*time.Millisecond {
		return High
	}
	return Medium
}

// steps divides the window as finely as gauges do.
func (f *facts) steps() iter.Seq[analysis.Window] {
	return func(yield func(analysis.Window) bool) {
		step := f.elapsed/analysis.GaugeSteps + 1
		for from := f.window.From; from < f.window.To; from += step {
			if !yield(analysis.Window{From: from, To: min(from+step, f.window.To)}) {
				return
			}
		}
	}
}

// spareCores returns the mean number that were idle in a window.
func (f *facts) spareCores(w analysis.Window) float64 { return max(0, f.cores-f.Busy.Mean(w)) }

// onPath returns the legs of the program's critical path that pass a test, and their sum.
func (f *facts) onPath(test func(*analysis.Leg) bool) ([]analysis.Leg, analysis.Tally) {
	if f.Program == nil {
		return nil, analysis.Tally{}
	}
	return legsWhere(f.Program.Legs, test)
}

func legsWhere(all []analysis.Leg, test func(*analysis.Leg) bool) (legs []analysis.Leg, sum analysis.Tally) {
	for i := range all {
		if test(&all[i]) {
			legs = append(legs, all[i])
			sum.Merge(all[i].Tally)
		}
	}
	return legs, sum
}

// command completes a command line, whose arguments are quoted as needed.
func (f *facts) command(args ...string) string {
	words := []string{"goscope"}
	for _, arg := range args {
		words = append(words, plaintext.ShellWord(arg))
	}
	if f.Windowed && !slices.Contains(args, "-from") {
		words = append(words, windowFlags(f.window)...)
	}
	return strings.TrimSpace(strings.Join(append(words, f.Name), " "))
}

func windowFlags(w analysis.Window) []string {
	milliseconds := func(d time.Duration) string { return fmt.Sprintf("%.3fms", float64(d)/1e6) }
	return []string{"-from", milliseconds(w.From), "-to", milliseconds(max(w.To, w.From+time.Microsecond))}
}

// metric returns a runtime metric at the first and the last reading.
func (f *facts) metric(name string) (metrics.Change, bool) {
	if m := f.Digest.Metrics; m != nil {
		if i := slices.IndexFunc(m.Values, func(c metrics.Change) bool { return c.Name == name }); i >= 0 {
			return m.Values[i], true
		}
	}
	return metrics.Change{}, false
}
