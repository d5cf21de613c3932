package render

import (
	"fmt"

	"github.com/goscope/goscope/internal/analysis/annotation"
	"github.com/goscope/goscope/internal/analysis/critical"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/stack"
)

func (t *text) pathHeading() {
	p := t.Path
	of := "wall time, by what main was waiting for or doing"
	switch p.Of {
	case critical.OfTask:
		of = fmt.Sprintf("the %s of task %d, by what it was waiting for or doing", units.Duration(p.Duration), p.Task)
	case critical.OfLastGoroutine:
		of = "wall time, back from the goroutine that ran last"
	}
	t.heading("Critical path", of)
}

func (t *text) pathOverview(most int) {
	t.pathHeading()
	table := newTable("", " ", " ").withExtra(" ")
	for i, part := range t.Path.Parts[:min(most, len(t.Path.Parts))] {
		if i == 0 || part.Time >= t.Path.Duration/100 {
			table.add(units.Share(part.Time, t.Path.Duration), part.State, t.name(part.Func), part.FileLine())
		}
	}
	t.table(table)
}

func (t *text) path() {
	p := t.Path
	t.pathHeading()
	t.item("  States", shares(partsOf(p.States), p.Duration, len(p.States)))
	table := newTable("time", "share", "state ", "function ", " ").withExtra("waited for by ")
	shown, rest := p.Parts[:min(2*t.opts.Top, len(p.Parts))], p.Duration
	for _, part := range shown {
		table.add(units.Duration(part.Time), units.Share(part.Time, p.Duration), part.State, stack.Tidy(part.Func),
			part.FileLine(), stack.Tidy(part.Waiter.Func))
		rest -= part.Time
	}
	if more := len(p.Parts) - len(shown); more > 0 {
		table.add(units.Duration(rest), units.Share(rest, p.Duration), "", units.Count(more)+" more (-top)", "", "")
	}
	t.table(table)
	t.heading("Longest steps", "of the path, in order")
	table = newTable("start", "time", "state ", "function ", " ").withExtra("waited for by ")
	for _, step := range p.Steps {
		table.add(units.Duration(step.Start), units.Duration(step.Time), step.State, stack.Tidy(step.Func),
			step.FileLine(), stack.Tidy(step.Waiter.Func))
	}
	t.table(table)
}

// tailNote names the main reason for a long tail, or is "".
func tailNote(a *annotation.Annotation) string {
	tail := a.Tail
	if tail == nil || len(tail.Parts) == 0 || tail.Slow < 2*tail.Typical {
		return ""
	}
	top := tail.Parts[0]
	return fmt.Sprintf("slow ones take %s more, most for %s in %s (+%s)", units.Duration(tail.Slow-tail.Typical),
		top.State, stack.Tidy(top.Func), units.Duration(top.Slow-top.Typical))
}

func (t *text) tail(tail *critical.Tail) {
	t.item("  Tail", fmt.Sprintf("the mean critical path of %s from p99 up (%s), against %s around p50 (%s)",
		units.Count(tail.SlowCount), units.Duration(tail.Slow), units.Count(tail.TypicalCount),
		units.Duration(tail.Typical)))
	table := newTable("p99", "p50", "more", "state ", "function ").withExtra(" ")
	for _, p := range tail.Parts {
		if max(p.Slow, p.Typical) >= tail.Slow/200 {
			table.add(units.Duration(p.Slow), units.Duration(p.Typical), units.Duration(p.Slow-p.Typical), p.State,
				stack.Tidy(p.Func), p.FileLine())
		}
	}
	t.table(table)
}
