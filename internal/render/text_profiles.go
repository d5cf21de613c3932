package render

import (
	"fmt"
	"time"

	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/stack"
)

func spanText(s digest.Span) string {
	if s.Duration == 0 {
		return "since the process started"
	}
	return "in " + units.Duration(s.Duration)
}

func (t *text) functions() {
	title, top := "CPU profile", t.CPUProfile
	if top == nil {
		title, top = "Profile of "+t.OtherProfile.Measure, t.OtherProfile
	}
	note := top.Format(top.Total) + profile.Measure{Unit: top.Unit}.Noun()
	if top.Samples > 0 {
		note += " from " + units.Plural(top.Samples, "sample")
	}
	if top.Duration > 0 {
		note += ", " + spanText(top.Span)
	}
	t.heading(title, note)
	if len(top.Functions) == 0 {
		return
	}
	table := newTable("flat", "flat%", "cum%", "function ").withExtra(" ")
	for _, f := range top.Functions {
		table.add(top.Format(f.Flat), units.Share(f.Flat, top.Total), units.Share(f.Cum, top.Total), stack.Tidy(f.Func),
			f.FileLine())
		if f.NotInlined != "" {
			table.annotate("not inlined: " + f.NotInlined)
		}
	}
	t.table(table)
	if len(top.WithLibrary) > 0 && top.WithLibrary[0].Flat != top.Functions[0].Flat {
		t.withLibrary(title, top, len(top.WithLibrary))
	}
}

func (t *text) withLibrary(title string, top *digest.Functions, most int) {
	t.heading(title, "share of "+top.Format(top.Total)+", with the Go library code each calls")
	table := newTable("", " ", " ")
	for _, f := range top.WithLibrary[:min(most, len(top.WithLibrary))] {
		table.add(t.hotspot(units.Share(f.Flat, top.Total), f.Place)...)
	}
	t.table(table)
}

func (t *text) hotspot(share string, at stack.Place) (cells []string) {
	if at.Func == "runtime.mcall" {
		return []string{share, "Go's scheduler", ""}
	}
	return []string{share, t.name(at.Func), at.FileLine()}
}

func (t *text) lockItems() {
	c := t.Contention
	if c == nil {
		return
	}
	// The runtime's own locks are contended in any program, and no user can act on them.
	holders, waiters := c.LockHolders, c.LockWaiters
	const worthALine = 10 * time.Millisecond
	hasHolder := holders != nil && holders.Total >= worthALine && holders.Sites[0].On != digest.RuntimeLock
	var line string
	switch {
	case waiters != nil && waiters.Total >= worthALine:
		line = fmt.Sprintf("%s of summed waiting, most in %v", units.Duration(waiters.Total),
			t.place(waiters.Sites[0].Place))
		if hasHolder {
			line += fmt.Sprintf(", most for the unlock in %v", t.place(holders.Sites[0].Place))
		}
	case hasHolder:
		line = fmt.Sprintf("%s of summed waiting, most for the unlock in %v", units.Duration(holders.Total),
			t.place(holders.Sites[0].Place))
	default:
		return
	}
	t.item("Locks", line)
}

func (t *text) contention() {
	t.waits("Waiting for locks", "who waits", t.Contention.LockWaiters)
	t.waits("Holding locks", "who makes them wait, at the unlock", t.Contention.LockHolders)
	t.waits("Other waiting", "which is often just idleness", t.Contention.OtherWaiters)
}

func (t *text) waits(title, note string, w *digest.Waits) {
	if w == nil {
		return
	}
	if len(w.Sites) == 0 {
		t.heading(title, "none was recorded")
		return
	}
	t.heading(title, fmt.Sprintf("%s: %s summed, %s", note, units.Duration(w.Total), spanText(w.Span)))
	table := newTable("time", "share", "waits", "function ", " ").withExtra("on ")
	for _, s := range w.Sites {
		table.add(units.Duration(s.Total), units.Share(s.Total, w.Total), units.Count(s.Count), stack.Tidy(s.Func),
			s.FileLine(), s.On)
	}
	t.table(table)
}
