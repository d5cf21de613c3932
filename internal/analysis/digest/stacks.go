package digest

import (
	"time"

	"github.com/goscope/goscope/internal/format/dump"
	"github.com/goscope/goscope/internal/format/profile"
	"github.com/goscope/goscope/internal/format/recording"
	"github.com/goscope/goscope/internal/stack"
)

// Stacks is the goroutines at one time, grouped by stack.
type Stacks struct {
	Goroutines int64        `json:"goroutines"`
	Cause      string       `json:"cause,omitempty"`
	Groups     []StackGroup `json:"groups"`
}

// StackGroup is goroutines that are alike. Its place is the frame that a reader would go to.
type StackGroup struct {
	stack.Place
	Count       int64         `json:"count"`
	Runtime     bool          `json:"runtime"`
	State       string        `json:"state,omitempty"`
	LongestWait time.Duration `json:"longest_wait_ns,omitempty"`
	CreatedBy   stack.Place   `json:"created_by,omitzero"`
	IDs         []uint64      `json:"ids,omitempty"`
	Truncated   bool          `json:"truncated,omitempty"`
	Stack       []stack.Place `json:"stack"`
}

func (d *digester) readStacks() {
	full, err := d.recording.Dump()
	d.note(err)
	if full != nil {
		d.Warnings = append(d.Warnings, full.Warnings...)
	}
	var counted *profile.Profile
	if full == nil || full.Cut {
		counted = d.view(d.file(recording.KindGoroutine), profile.Goroutine, "")
	}
	switch {
	case counted != nil:
		d.Stacks = stacksOf(dump.FromProfile(counted))
		if full != nil {
			d.Warnings = append(d.Warnings, "the goroutine profile, which has them all, stands in for the dump")
		}
	case full == nil:
	case full.Type == profile.Leak:
		d.Leaks = stacksOf(full)
	default:
		d.Stacks = stacksOf(full)
		d.checkElided(d.Stacks)
	}
	// Even then the waits are lost, from which a deadlock shows.
	d.Incomplete = d.Incomplete || full != nil && full.Cut
	if p := d.view(d.file(recording.KindLeak), profile.Leak, ""); p != nil {
		d.Leaks = stacksOf(dump.FromProfile(p))
	}
}

func stacksOf(all *dump.Dump) *Stacks {
	s := &Stacks{Cause: all.Cause, Groups: []StackGroup{}}
	for _, g := range all.Groups {
		group := StackGroup{
			Place: stack.Place{Func: profile.NoStack}, Count: g.Count, Runtime: g.IsRuntimes(), State: g.State,
			LongestWait: g.LongestWait,
			CreatedBy:   g.CreatedBy.Place(), IDs: g.IDs, Truncated: g.Truncated, Stack: []stack.Place{},
		}
		for _, frame := range g.Stack {
			group.Stack = append(group.Stack, frame.Place())
		}
		if len(g.Stack) > 0 {
			group.Place = group.Stack[max(0, g.Stack.Responsible())]
		}
		s.Goroutines, s.Groups = s.Goroutines+g.Count, append(s.Groups, group)
	}
	return s
}
