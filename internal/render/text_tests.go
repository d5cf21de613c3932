package render

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/model"
	"github.com/goscope/goscope/internal/stack"
	"github.com/goscope/goscope/internal/verdict"
)

func (t *text) isAbout(subject verdict.Subject) bool {
	return t.Answer != nil && t.Answer.Subject == subject
}

func countTests(tasks []annotation.Annotation) (count int64) {
	for i := range tasks {
		if tasks[i].IsTest() {
			count++
		}
	}
	return count
}

// tests lists those that set the run's length.
func (t *text) tests() {
	const rows = 8
	tests, all := annotation.CriticalTests(t.Tasks), countTests(t.Tasks)
	t.heading("Tests", "those that set the run's length; waiting for a turn is no test's time")
	table := newTable("test ", "time", "of the run", "its time goes on ").withExtra("mostly in ")
	for i, a := range tests {
		if i == rows || i > 0 && a.Critical < t.Trace.Duration/100 {
			break
		}
		time, spent := "at least "+units.Duration(a.Slowest[0].Duration), "not finished"
		if a.Incomplete == 0 {
			time, spent = units.Duration(a.Total), spentOn(&a)
		}
		table.add(a.Name, time, units.Share(a.Critical, t.Trace.Duration), spent, mostlyIn(&a))
	}
	t.table(table)
	t.more(all-int64(len(table.rows)), "-show tasks")
	if s := t.Answer.Serial; s != nil {
		t.hanging("  ", describeSerial(s))
	}
}

func describeSerial(s *verdict.Serial) string {
	text := fmt.Sprintf("%s run one after another, for %s. With t.Parallel, %d at a time, that could save up to %s",
		units.Plural(s.Tests, "test"), units.Duration(s.Time), s.AtOnce, units.Duration(s.Saving))
	if s.Most > s.Saving+s.Saving/4 {
		text += ", and with a higher -parallel " + units.Duration(s.Most)
	}
	return text + "."
}

func mostlyIn(a *annotation.Annotation) string {
	parts := critical.PartsOf(a.ByStack)
	if len(parts) == 0 || parts[0].File == "" {
		return ""
	}
	return fmt.Sprintf("%s (%s)", stack.Short(parts[0].Func), parts[0].FileLine())
}

// benchmarks lists the timed loops.
func (t *text) benchmarks(results []recording.BenchmarkRun) {
	const rows = 10
	loops := map[string]annotation.Annotation{}
	for _, a := range t.Tasks {
		loops[a.Name] = a
	}
	t.heading("Benchmarks", "each with its timer on, and slowed by the recorder")
	table := newTable("benchmark ", "an operation", "its time goes on ").withExtra("mostly in ")
	all := recording.JoinRuns(results)
	for _, run := range all[:min(rows, len(all))] {
		if a, ok := loops[run.Name]; ok {
			table.add(a.Name, perOpText(float64(run.Time)/float64(run.Ops)), spentOn(&a), mostlyIn(&a))
		}
	}
	t.table(table)
	t.more(int64(max(0, len(all)-rows)), "-show tasks")
}

func failureOfTests(exit recording.Exit) string {
	if exit.Crashed() {
		return fmt.Sprintf("the run ended early, by a %s, so later tests did not run", exit.Reason)
	}
	return fmt.Sprintf("the tests exited with status %d", exit.Status)
}

// packages sums up the recordings of several test binaries, the longest first.
func (p *page) packages(reports []*model.Report) {
	reports = slices.DeleteFunc(slices.Clone(reports), func(r *model.Report) bool {
		return r.Summary == nil || !r.Recording.IsTest
	})
	if len(reports) < 2 {
		return
	}
	slices.SortStableFunc(reports, func(a, b *model.Report) int {
		return cmp.Compare(b.Trace.Duration, a.Trace.Duration)
	})
	table := newTable("package ", "time", "tests", "set most by ", "its time goes on ").withExtra("first finding ")
	var total time.Duration
	var count int64
	for _, r := range reports {
		tests, all := annotation.CriticalTests(r.Tasks), countTests(r.Tasks)
		total, count = total+r.Trace.Duration, count+all
		var slowest, spent, finding string
		if len(tests) > 0 {
			slowest = fmt.Sprintf("%s (%s)", tests[0].Name, units.Duration(tests[0].Critical))
			spent = cmp.Or(spentOn(&tests[0]), "not finished")
		}
		if len(r.Findings) > 0 {
			finding = string(r.Findings[0].ID)
		}
		name := r.Recording.Service + onlyIf(r.Recording.Exit.Failed(), " (failed)")
		table.add(name, units.Duration(r.Trace.Duration), units.Count(all), slowest, spent, finding)
	}
	p.heading("All packages", fmt.Sprintf("%s in %s, which took %s together; go test runs several at once",
		units.Plural(count, "test"), units.Plural(len(reports), "package"), units.Duration(total)))
	p.table(table)
}
