package render

import (
	"fmt"
	"io"
	"slices"
	"strconv"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/lab/plan"
	"github.com/goscope/goscope/internal/lab/result"
)

// OverheadSections are the tables that the text has on request.
var OverheadSections = []Section{"times", "latency", "gc", "memory"}

// overheadTable is a table of figures for each result, in the text and in the HTML page.
type overheadTable struct {
	title, note string
	header      []string
	cells       func(*result.Outcome) []string // nil leaves the result out
}

var changeTable = overheadTable{
	"Overhead", "change per operation, with its 95% interval",
	[]string{"runs", "wall time", "CPU time", "verdict "},
	func(o *result.Outcome) []string {
		return []string{strconv.Itoa(o.Runs), ChangeText(o.Wall), ChangeText(o.CPU), verdictText(o)}
	},
}

var detailTables = map[Section]overheadTable{
	"times": {
		"Times", "nanoseconds per operation", []string{"wall, off", "wall, on", "CPU, off", "CPU, on"},
		func(o *result.Outcome) []string { return append(timeRecord(o.Wall)[:2], timeRecord(o.CPU)[:2]...) },
	},
	"latency": {
		"Latency", "of one operation with the profilers off, and its change",
		[]string{"p50", "change", "p99", "change"},
		func(o *result.Outcome) []string {
			if o.P50 == nil || o.P99 == nil {
				return nil
			}
			return []string{perOpText(o.P50.Baseline), ChangeText(o.P50), perOpText(o.P99.Baseline), ChangeText(o.P99)}
		},
	},
	"gc": {
		"GC", "per operation, off → on", []string{"allocations", "cycles", "pause", "heap goal"},
		func(o *result.Outcome) []string {
			if o.Baseline == nil {
				return nil
			}
			b, t := o.Baseline, o.Treated
			return []string{offOn(rateText, b.Allocs, t.Allocs), offOn(rateText, b.GCCycles, t.GCCycles),
				offOn(perOpText, b.GCPause, t.GCPause), offOn(units.Bytes, b.HeapGoal, t.HeapGoal)}
		},
	},
	"memory": {
		"Memory", "what the profilers hold and write, and what one collection takes",
		[]string{"peak RSS, off → on", "held", "written", "collection", "pause"},
		func(o *result.Outcome) []string {
			c := o.Profiler
			if c == nil || c.Memory == nil {
				return nil
			}
			return []string{
				offOn(units.Bytes, o.Baseline.PeakRSS, o.Treated.PeakRSS), units.Bytes(*c.Memory),
				units.Bytes(int64(c.BytesPerSecond)) + "/s", units.Duration(c.CollectTime), units.Duration(c.Pause),
			}
		},
	},
}

func offOn[T any](format func(T) string, off, on T) string { return format(off) + " → " + format(on) }

const equalPacingLabel = "  equal pacing"

func (o Overhead) fill(spec overheadTable) *table {
	t, names := newTable(append([]string{"workload ", "×", "profilers "}, spec.header...)...), o.workloadNames()
	for i, r := range o.Results {
		cells := spec.cells(&r.Outcome)
		if cells == nil {
			continue
		}
		t.add(append([]string{names[i], strconv.Itoa(r.Concurrency), plaintext.Clean(r.Profilers)}, cells...)...)
		if r.GCControlled == nil {
			continue
		}
		if cells := spec.cells(r.GCControlled); cells != nil {
			t.add(append([]string{"", "", equalPacingLabel}, cells...)...)
		}
	}
	return t
}

func perfTable(r *result.Result) *table {
	t := newTable("off", "on", "function ")
	for _, f := range r.Perf {
		t.add(perOpText(f.Baseline), perOpText(f.Treated), plaintext.Clean(f.Name))
	}
	return t
}

func sweepTable(s *result.Sweep) *table {
	x, y := sweepAxisOf(s.X), sweepAxisOf(s.Y)
	t := newTable(x.title, y.title, "runs")
	if s.Sweep == plan.SweepGoroutines {
		t.header = append(t.header, "whole collection")
	}
	for _, p := range s.Points {
		t.add([]string{x.format(float64(p.X)), y.format(p.Y), strconv.Itoa(p.Runs),
			units.Duration(p.CollectTime)}[:len(t.header)]...)
	}
	return t
}

// WriteText writes the table of changes, its notes, and the sections in show.
func (o Overhead) WriteText(w io.Writer, terminal Terminal, show []Section) error {
	p := &page{Terminal: terminal}
	for _, line := range o.conditions() {
		p.item(line[0], line[1])
	}
	o.section(p, changeTable)
	p.items(o.noteItems())
	for _, section := range OverheadSections {
		if slices.Contains(show, section) {
			o.section(p, detailTables[section])
		}
	}
	for i, title := range o.titles() {
		if r := o.Results[i]; len(r.Perf) > 0 {
			p.heading("perf", title+": CPU time per operation where it differs most, from one process a side")
			p.table(perfTable(r))
		}
	}
	for _, s := range o.Sweeps {
		p.heading("Sweep", sweepTitle(s)+": "+fitText(s))
		p.table(sweepTable(s))
	}
	return p.writeTo(w)
}

func (o Overhead) section(p *page, spec overheadTable) {
	t := o.fill(spec)
	if len(t.rows) == 0 {
		return
	}
	p.heading(spec.title, spec.note)
	t.keepsText = true // cutting a verdict would lose its figure
	p.table(t)
}

func (o Overhead) noteItems() (items []item) {
	for _, n := range o.pacingNotes() {
		items = append(items, item{n.Name, n.Of + ": " + n.Meaning})
	}
	for _, n := range o.explainedNotes() {
		items = append(items, item{"Note", fmt.Sprintf("%s (%s): %s", n.Name, n.Of, n.Meaning)})
	}
	return items
}
