package render

import (
	"cmp"
	"fmt"
	"io"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/goscope/goscope/internal/base/plaintext"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/compare"
	"github.com/goscope/goscope/internal/gate"
	"github.com/goscope/goscope/internal/lab/bench"
	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/result"
	"github.com/goscope/goscope/internal/stack"
)

// Bench renders what a change did to benchmarks.
type Bench struct{ *bench.Report }

const intervalsNote = "per operation; the 99% intervals allow for the number of benchmarks"

func (b Bench) base() string {
	const short = 10
	return fmt.Sprintf("%s (%s), against the working tree", b.Base.Name, b.Base.Commit[:short])
}

// nameOf has the package too, if there are several.
func (b Bench) nameOf(r *bench.Result) string {
	if slices.ContainsFunc(b.Results, func(other *bench.Result) bool { return other.Package != r.Package }) {
		return plaintext.Clean(path.Base(r.Package) + "." + r.Name)
	}
	return plaintext.Clean(r.Name)
}

func (b Bench) times() *table {
	t := newTable("benchmark ", "runs", "old", "new", "wall time", "CPU time", "verdict ")
	add := func(name string, o *result.Outcome) {
		if o.Wall != nil {
			t.add(name, strconv.Itoa(o.Runs), perOpText(o.Wall.Baseline), perOpText(o.Wall.Treated),
				ChangeText(o.Wall), ChangeText(o.CPU), verdictText(o))
		}
	}
	for _, r := range b.Results {
		add(b.nameOf(r), &r.Outcome)
		if r.GCControlled != nil {
			add("  with equal GC pacing", r.GCControlled)
		}
	}
	t.keepsText = true
	return t
}

// allocations leaves out the benchmarks that make none.
func (b Bench) allocations() *table {
	t := newTable("benchmark ", "old", "new", "bytes", "old", "new", "allocations")
	cells := func(a result.Amount, format func(float64) string) []string {
		change := ChangeText(&result.Time{Change: a.Change})
		if a.Change != nil && a.Low == a.High {
			change = fmt.Sprintf("%+.1f%%", 100*a.Delta)
		}
		return []string{format(a.Baseline), format(a.Treated), change}
	}
	inBytes := func(n float64) string { return units.Bytes(int64(math.Round(n))) }
	for _, r := range b.Results {
		if r.Bytes.Baseline+r.Bytes.Treated > 0 {
			t.add(slices.Concat([]string{b.nameOf(r)}, cells(r.Bytes, inBytes), cells(r.Allocs, rateText))...)
		}
	}
	return t
}

// functionTable has those whose change stands out from the sampling, and always the first.
func functionTable(r *bench.Result) *table {
	const most, least = 5, 0.02
	t := newTable("function ", "line ", "old", "new", "of the whole")
	for i, f := range r.Functions {
		share := (f.New - f.Old) / r.Wall.Baseline
		if i == most || i > 0 && math.Abs(share) < least {
			break
		}
		t.add(stack.Tidy(f.Func), f.FileLine(), perOpText(f.Old), perOpText(f.New), fmt.Sprintf("%+.1f%%", 100*share))
	}
	return t
}

func cameAndWent(r *bench.Result) []item {
	if len(r.Came)+len(r.Went) == 0 {
		return nil
	}
	return findingItems(&compare.Findings{Came: r.Came, Went: r.Went})
}

func (b Bench) notes() (items []item) {
	for _, r := range b.Results {
		note := func(applies bool, text string) {
			if applies {
				items = append(items, item{"Note", b.nameOf(r) + " " + text})
			}
		}
		note(r.Verdict == result.TooFewRuns, "needs a higher -budget, since each run does its set-up again.")
		note(r.Method == overhead.LongRuns, "mostly waits, so the two sides ran one after the other, and not in turns.")
		note(slices.Contains(r.Notes, result.MostlyWaiting),
			"was off the CPU for over half its time. "+
				"If it waits, its times are too low, since waits go on between turns.")
		if r.GCControlled != nil || slices.Contains(r.Notes, result.GCPacingUnmeasured) {
			note(true, fmt.Sprintf("went from %s to %s GC cycles per operation.",
				rateText(r.Baseline.GCCycles), rateText(r.Treated.GCCycles)))
		}
	}
	return items
}

const functionsNote = "self time, with the Go library code each calls; sampled, so good to about 3% of the whole"

// WriteText writes the report for a person to read.
func (b Bench) WriteText(w io.Writer, terminal Terminal) error {
	p := &page{Terminal: terminal}
	p.item("Base", plaintext.Clean(b.base()))
	p.item("Machine", b.Machine.String())
	for _, s := range []struct {
		title, note string
		*table
	}{{"Time", intervalsNote, b.times()}, {"Allocation", "per operation", b.allocations()}} {
		if len(s.rows) > 0 {
			p.heading(s.title, s.note)
			p.table(s.table)
		}
	}
	for _, r := range b.Results {
		if r.HasChanged() && len(r.Functions) > 0 {
			p.heading(fmt.Sprintf("Why %s is %s", b.nameOf(r), r.Verdict), functionsNote)
			p.table(functionTable(r))
			p.items(cameAndWent(r))
		}
	}
	p.items(append(b.notes(), b.omissions()...))
	if r := b.Recordings; r != nil {
		p.linef("\nMore: goscope view %s %s", plaintext.ShellPath(r.Old), plaintext.ShellPath(r.New))
	}
	return p.writeTo(w)
}

func (b Bench) omissions() (items []item) {
	for _, o := range b.LeftOut {
		items = append(items, item{"Left out", o.String()})
	}
	return items
}

// WriteMarkdown writes a comment for a pull request, with what became of a gate, if there is one.
func (b Bench) WriteMarkdown(w io.Writer, gates ...gate.Result) error {
	p, opening := new(page), []item{{"Base", b.base()}, {"Machine", b.Machine.String()}}
	for _, g := range gates {
		opening = append(opening, item{outcomeLabels[g.Outcome], cmp.Or(g.Message, "no interval is above the limit")})
	}
	p.linef("## goscope bench")
	p.markdownItems(opening)
	p.markdownTable("**Time**, "+intervalsNote, b.times())
	p.markdownTable("**Allocation**, per operation", b.allocations())
	for _, r := range b.Results {
		if r.HasChanged() {
			p.markdownTable(fmt.Sprintf("**Why** %s is %s: %s", markdownCode(b.nameOf(r)), r.Verdict, functionsNote),
				functionTable(r))
			p.markdownItems(cameAndWent(r))
		}
	}
	p.markdownItems(append(b.notes(), itemsLabelled("Warning", b.Warnings)...))
	return p.writeTo(w)
}

func (p *page) markdownTable(title string, t *table) {
	if len(t.rows) == 0 {
		return
	}
	var rule string
	for i := range t.header {
		rule += map[bool]string{true: "---|", false: "--:|"}[t.isText(i)]
	}
	p.linef("\n%s\n", title)
	for i, row := range append([][]string{t.header}, t.rows...) {
		line := "|"
		for _, cell := range row {
			// A table ends a cell at a bar even inside code, where markdownText does not escape it.
			line += " " + strings.ReplaceAll(strings.ReplaceAll(markdownText(cell), `\|`, "|"), "|", `\|`) + " |"
		}
		p.linef("%s", line)
		if i == 0 {
			p.linef("|%s", rule)
		}
	}
}

// WriteBenchmarks writes a line for each process in the Go benchmark format, for 'benchstat -col revision'.
func (b Bench) WriteBenchmarks(w io.Writer) error {
	writer := benchfmt.NewWriter(w)
	for side, revision := range []string{"base", "tree"} {
		for _, r := range b.Results {
			var config []benchfmt.Config
			for _, pair := range [][2]string{
				{"goos", b.Machine.OS}, {"goarch", b.Machine.Arch}, {"pkg", r.Package}, {"cpu", b.Machine.CPU},
				{"revision", revision},
			} {
				value := []byte(plaintext.Clean(pair[1]))
				config = append(config, benchfmt.Config{Key: pair[0], Value: value, File: true})
			}
			for _, run := range [][]overhead.Run{r.Raw.Plain.Baseline, r.Raw.Plain.Treated}[side] {
				err := writer.Write(&benchfmt.Result{
					Config: config, Name: []byte(strings.TrimPrefix(plaintext.Clean(r.Name), "Benchmark")),
					Iters: int(run.Ops), Values: benchmarkValues(run, false),
				})
				if err != nil {
					return err
				}
			}
		}
	}
	return nil
}
