package render

import (
	"strings"

	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/verdict"
)

// brevity is how much an overview leaves out to fit a terminal. Each step includes those before it.
type brevity int

const (
	inFull brevity = iota
	withoutGoroutines
	withoutFunctions
	withOneFinding
	withoutRuntime
	withoutEndpoints
	withoutDetails
)

// fitted returns the fullest text on a recording that fits the terminal, or else the briefest.
func fitted(one *model.Report, opts TextOptions) *text {
	const linesAfter = 4 // on how to see more, and the prompt
	for b := inFull; ; b++ {
		t := &text{
			page: page{Terminal: opts.Terminal}, opts: opts, brevity: b,
			Summary: one.Summary, Digest: one.Digest, Verdict: one.Verdict,
		}
		t.title(one)
		t.body(one.Recording)
		fits := strings.Count(t.text.String(), "\n")+linesAfter <= opts.Height
		if fits || b == withoutDetails || opts.Height == 0 || len(opts.Show) > 0 {
			return t
		}
	}
}

func (t *text) overview() {
	if t.brevity < withoutRuntime {
		t.linef("")
		t.processorItems()
		t.gcItems()
		t.digestItems()
	}
	if t.Traced != nil {
		t.callTable(8)
	}
	if t.brevity < withoutFunctions {
		t.functionOverview()
	}
	if t.brevity < withoutGoroutines {
		t.groupTable(3)
		t.annotationOverview()
	}
	t.slowestTrace()
	t.acrossDumps()
}

func (t *text) functionOverview() {
	if t.CPU != nil {
		t.hotspots(3)
	}
	// That of a server only says that main waits, that of a benchmark has its set-up, and tests have their table.
	isIdle := t.Answer != nil && t.Answer.Parts[0].State == critical.StateIdle
	if t.Path != nil && !t.isServer() && !isIdle && !t.isAbout(verdict.OfBenchmark) && !t.isAbout(verdict.OfTests) {
		t.pathOverview(3)
	}
}

func (t *text) digestItems() {
	t.memoryItems()
	t.holderItems()
	t.lockItems()
	t.leakItems()
}

// overviewWithoutTrace shows a single file in full, since there is room.
func (t *text) overviewWithoutTrace() {
	var present []func()
	for _, section := range []Section{CPU, Memory, Contention, Stacks} {
		if s := t.writerOf(section); s.present && (section != Memory || t.Memory.Allocated != nil) {
			present = append(present, s.write)
		}
	}
	if t.Metrics != nil {
		t.linef("")
		t.metricItems()
	}
	switch len(present) {
	case 0:
		if t.Memory != nil {
			t.memory()
		}
	case 1:
		present[0]()
	default:
		if t.Metrics == nil {
			t.linef("")
		}
		t.digestItems()
		if t.CPUProfile != nil {
			t.withLibrary("CPU", t.CPUProfile, 3)
		}
		if t.Stacks != nil && len(t.Stacks.Groups) > 0 && !t.Stacks.Groups[0].Runtime {
			t.stackTable("Goroutines", "at the end", t.Stacks, 3)
		}
		t.acrossDumps()
	}
}

func (t *text) hotspots(most int) {
	t.heading("CPU", "share of "+units.Plural(t.CPU.Samples, "sample")+", with the Go library code each calls")
	table := newTable("", " ", " ")
	for _, f := range t.CPU.Functions[:min(most, len(t.CPU.Functions))] {
		table.add(t.hotspot(units.Share(f.Samples, t.CPU.Samples), f.Place)...)
	}
	t.table(table)
}
