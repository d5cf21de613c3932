package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/goscope/goscope/internal/analysis/digest"
	"github.com/goscope/goscope/internal/base/units"
	"github.com/goscope/goscope/internal/stack"
)

func (t *text) leakItems() {
	if t.Leaks != nil && len(t.Leaks.Groups) > 0 {
		t.item("Leaked", fmt.Sprintf("%s can never wake, most in %v", units.Plural(t.Leaks.Goroutines, "goroutine"),
			t.Leaks.Groups[0].Place))
	}
}

func (t *text) stacks() {
	if s := t.Stacks; s != nil {
		if s.Cause != "" {
			t.linef("")
			t.item("Cause", s.Cause)
		}
		t.acrossDumps()
		t.stackList("Goroutines", "by stack", s)
	}
	if t.Leaks != nil {
		t.stackList("Leaked goroutines", "which can never wake", t.Leaks)
	}
}

// acrossDumps says what grew and what stayed, with those that only wait for work or for a peer last.
func (t *text) acrossDumps() {
	s := t.Stacks
	if s == nil || len(s.Counts) == 0 {
		return
	}
	growth := func(g digest.StackGroup) int64 { return max(0, g.Count-g.Counts[0]) }
	mayBeIdle := func(g digest.StackGroup) int {
		states := []string{"sync.Mutex", "sync.RW", "chan send", "sync.Wait", "chan", "sync", "select", ""}
		return slices.IndexFunc(states, func(state string) bool { return strings.HasPrefix(g.State, state) })
	}
	groups := slices.DeleteFunc(slices.Clone(s.Groups), func(g digest.StackGroup) bool {
		// A profile has no ids, so there a stack stays if every one has it.
		stays := g.Stayed > 0 || g.IDs == nil && !slices.Contains(g.Counts, 0)
		return g.Runtime || len(g.Stack) == 0 || !stays && (growth(g) == 0 || g.Count == 1)
	})
	slices.SortStableFunc(groups, func(a, b digest.StackGroup) int {
		return cmp.Or(cmp.Compare(growth(b)/10, growth(a)/10), cmp.Compare(mayBeIdle(a), mayBeIdle(b)))
	})
	t.heading(fmt.Sprintf("Across %d dumps", len(s.Counts)),
		fmt.Sprintf("from %s to %s", units.Count(s.Counts[0]), units.Plural(s.Goroutines, "goroutine")))
	table := newTable(" ", "first", "last", "in all", "state ", "function ", " ")
	for _, g := range groups[:min(t.opts.Top, len(groups))] {
		stayed := ""
		if g.IDs != nil {
			stayed = units.Count(g.Stayed)
		}
		table.add(map[bool]string{true: "grew", false: "stayed"}[growth(g) > 0],
			units.Count(g.Counts[0]), units.Count(g.Count), stayed, g.State, stack.Tidy(g.Func), g.FileLine())
	}
	t.table(table)
	if len(groups) > t.opts.Top {
		t.linef("  and %s (-top)", units.Plural(len(groups)-t.opts.Top, "other stack"))
	}
}

// chooseGroups writes a heading, and returns the groups to show and a line about the rest.
func (t *text) chooseGroups(title, note string, s *digest.Stacks, most int) (shown []digest.StackGroup, rest string) {
	t.heading(title, units.Count(s.Goroutines)+", "+note)
	var others, runtimes int64
	for _, g := range s.Groups {
		switch {
		case g.Runtime && !t.opts.Runtime:
			runtimes += g.Count
		case len(shown) == most:
			others += g.Count
		default:
			shown = append(shown, g)
		}
	}
	if others > 0 {
		rest = "  and " + units.Count(others) + " on other stacks (-top)"
	}
	if runtimes > 0 {
		rest = cmp.Or(rest, " ") + " and " + units.Count(runtimes) + " of the runtime's (-runtime)"
	}
	return shown, rest
}

func (t *text) stackTable(title, note string, s *digest.Stacks, most int) {
	shown, rest := t.chooseGroups(title, note, s, most)
	table := newTable("", " ", " ", " ")
	for _, g := range shown {
		table.add(units.Count(g.Count), g.State, t.name(g.Func), g.FileLine())
	}
	t.table(table)
	if rest != "" {
		t.linef("%s", rest)
	}
}

func (t *text) stackList(title, note string, s *digest.Stacks) {
	shown, rest := t.chooseGroups(title, note, s, t.opts.Top)
	for _, g := range shown {
		head := units.Plural(g.Count, "goroutine")
		if g.Count == 1 && len(g.IDs) == 1 {
			head = fmt.Sprint("goroutine ", g.IDs[0])
		}
		if g.State != "" {
			head += ": " + g.State
		}
		if g.LongestWait > 0 {
			head += ", for up to " + units.Plural(int64(g.LongestWait.Minutes()), "minute")
		}
		t.linef("")
		t.linef("  %s", t.bold(head))
		t.table(framesTable(g))
	}
	if rest != "" {
		t.linef("")
		t.linef("%s", rest)
	}
}

// framesTable begins at the call that the responsible function made. JSON has whole stacks.
func framesTable(g digest.StackGroup) *table {
	const most = 8
	frames := slices.Compact(slices.Clone(g.Stack[max(0, slices.Index(g.Stack, g.Place)-1):]))
	frames = slices.DeleteFunc(frames, func(p stack.Place) bool { return stack.IsWrapper(p.Func) })
	table := newTable("", " ", " ")
	for _, f := range frames[:min(most, len(frames))] {
		table.add("", stack.Tidy(f.Func), f.FileLine())
	}
	if len(frames) > most || g.Truncated {
		table.add("", "…", "")
	}
	if g.CreatedBy.Func != "" {
		table.add("", "created by "+stack.Tidy(g.CreatedBy.Func), g.CreatedBy.FileLine())
	}
	return table
}
