package result

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/base/uniq"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/lab/overhead"
	"github.com/goscope/goscope/internal/lab/plan"
	"github.com/goscope/goscope/internal/lab/stats"
	"github.com/goscope/goscope/internal/lab/store"
)

// Analyse computes the results of some sets. Runs of different sets are never
// pooled, since nothing says that they had the same conditions.
func Analyse(sets ...*store.Set) *Report {
	r := &Report{Schema: Schema, Warnings: []string{}, Sources: []Source{}, Results: []*Result{}, Sweeps: []*Sweep{}}
	for _, set := range sets {
		r.Sources = append(r.Sources, Source{set.Name, set.Machine})
		for _, warning := range warningsOf(set) {
			if len(sets) > 1 {
				warning = set.Name + ": " + warning
			}
			r.Warnings = append(r.Warnings, warning)
		}
		for _, m := range set.Measurements {
			if m.Failure != "" || m.Plain.Ending == "" {
				r.Incomplete++
			}
			if m.Job.Sweep == "" && m.Plain.Runs() > 0 {
				r.Results = append(r.Results, resultOf(set.Name, m, stats.Alpha))
			}
		}
		r.Sweeps = append(r.Sweeps, sweepsOf(set)...)
	}
	var plain, controlled []*Outcome
	for _, result := range r.Results {
		plain = append(plain, &result.Outcome)
		if result.GCControlled != nil {
			controlled = append(controlled, result.GCControlled)
		}
	}
	judge(plain)
	judge(controlled)
	for _, result := range r.Results {
		result.Notes = notesOf(result)
	}
	return r
}

func warningsOf(set *store.Set) []string {
	warnings, waiting := slices.Clone(set.Warnings), 0
	for _, m := range set.Measurements {
		switch {
		case m.Failure != "":
			cause, _, _ := strings.Cut(m.Failure, "\n")
			warnings = append(warnings, fmt.Sprintf("%v failed: %s", m.Job, cause))
		case len(m.Plain.Treated) == 0:
			waiting++
		}
	}
	if waiting > 0 {
		warnings = append(warnings, fmt.Sprintf("the run ended before %s had begun; -resume continues it",
			units.Plural(waiting, "comparison")))
	}
	return warnings
}

func resultOf(source string, m *store.Measurement, alpha float64) *Result {
	r := &Result{
		Subject: subjectOf(source, m), Duration: m.Job.Load,
		Outcome: outcomeOf(m, &m.Plain, alpha), Perf: differingFuncs(m.Perf), Raw: m,
	}
	if m.Controlled.Runs() > 0 {
		r.GCControlled = new(outcomeOf(m, &m.Controlled, alpha))
	}
	return r
}

func subjectOf(source string, m *store.Measurement) Subject {
	j, p, run := m.Job, m.Job.Profilers, m.Plain.Treated[0]
	s := Subject{
		Workload: j.Workload.Name, Package: j.Workload.Package,
		JSONFile: j.Workload.JSONFile, Concurrency: j.Concurrency, Profilers: p.Name,
		GoVersion: run.GoVersion, GOMAXPROCS: run.GOMAXPROCS, Method: j.Method,
		Ballast: j.GC.Ballast, GCOff: j.GC.MemoryCap, Source: source,
	}
	if !m.TimesOnly {
		s.Rates = &Rates{p.CPUHz, p.MemBytes, p.BlockNanos, p.MutexFraction, p.Period}
		if p.Name == plan.None {
			s.Rates.Period = 0
		}
	}
	return s
}

// judge gives the verdicts, and replaces each p-value by one that allows for the others.
func judge(outcomes []*Outcome) {
	outcomes = slices.DeleteFunc(outcomes, func(o *Outcome) bool { return o.P == nil })
	p := make([]float64, len(outcomes))
	for i, o := range outcomes {
		p[i] = *o.P
	}
	for i, adjusted := range stats.Holm(p) {
		o := outcomes[i]
		*o.P = adjusted
		switch {
		case adjusted >= stats.Alpha || o.BenchstatP != nil && *o.BenchstatP >= stats.Alpha:
			o.Verdict = NoDifference
		case o.Wall.Delta > 0:
			o.Verdict = Slower
		default:
			o.Verdict = Faster
		}
	}
}

func notesOf(r *Result) []Note {
	m, notes := r.Raw, []Note{}
	note := func(n Note, applies bool) {
		if applies {
			notes = append(notes, n)
		}
	}
	few := func(runs []overhead.Run, count metric) bool {
		return !m.TimesOnly && math.Round(mean(runs, count)) < plan.Several
	}
	cycles := func(r overhead.Run) float64 { return r.GCCycles }
	note(GCPacing, r.GCControlled != nil)
	note(GCPacingUnmeasured, r.GCControlled == nil && PacingDiffers(m))
	if c := r.GCControlled; c != nil && c.Baseline != nil {
		const stillApart = 1.5
		a, b := c.Baseline.GCCycles, c.Treated.GCCycles
		note(UnequalPacing, max(a, b) > stillApart*min(a, b))
	}
	note(MostlyWaiting, r.Package != "" && r.Method == overhead.Slices &&
		mean(m.Plain.Baseline, CPUPerOp) < mean(m.Plain.Baseline, WallPerOp)/2)
	note(FewGCCycles, r.GCOff == 0 && (few(m.Plain.Baseline, cycles) || few(m.Plain.Treated, cycles)))
	note(FewCollections, r.Profilers != plan.None && few(m.Plain.Treated, collections))
	const muchOfTheTime = 0.2
	collecting := func(r overhead.Run) float64 { return collectTime(r) / float64(r.Wall) }
	note(MuchCollecting, mean(m.Plain.Treated, collecting) > muchOfTheTime)
	note(Unconfirmed, r.Verdict == NoDifference && (r.Wall.Low > 0 || r.Wall.High < 0))
	note(Unfinished, m.Plain.Ending == "" || r.GCControlled != nil && m.Controlled.Ending == "")
	return notes
}

// PacingDiffers reports whether the GC ran more often per operation on one
// side, surely enough and by enough to be worth measuring again.
func PacingDiffers(m *store.Measurement) bool {
	const leastDifference = 0.05
	s := &m.Plain
	if m.TimesOnly || m.Job.Sweep != "" || m.Job.GC.MemoryCap != 0 || s.Runs() < fewestPairs {
		return false
	}
	var cycles float64
	differences := make([]float64, s.Runs())
	for i := range differences {
		// Not a ratio, since one side may have no cycles at all.
		if b, t := gcCycles(s.Baseline[i]), gcCycles(s.Treated[i]); b+t > 0 {
			differences[i] = 2 * (t - b) / (t + b)
		}
		cycles += max(s.Baseline[i].GCCycles, s.Treated[i].GCCycles)
	}
	e := stats.Mean(differences)
	// Below a cycle per process, the GC has not run and so cannot have cost anything.
	return cycles >= float64(s.Runs()) && math.Abs(e.Value) >= leastDifference && e.P() < stats.Alpha
}

// differingFuncs returns the functions whose time per operation differs most.
func differingFuncs(p *overhead.Perf) []Func {
	const most = 15
	if p == nil || p.BaselineOps <= 0 || p.TreatedOps <= 0 {
		return nil
	}
	var funcs []Func
	for _, name := range uniq.Keys(p.Baseline, p.Treated) {
		funcs = append(funcs, Func{
			name, float64(p.Baseline[name]) / float64(p.BaselineOps),
			float64(p.Treated[name]) / float64(p.TreatedOps),
		})
	}
	slices.SortStableFunc(funcs, func(a, b Func) int {
		return cmp.Compare(math.Abs(b.Treated-b.Baseline), math.Abs(a.Treated-a.Baseline))
	})
	return funcs[:min(len(funcs), most)]
}
