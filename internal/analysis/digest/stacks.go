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
	// Counts has the goroutines in each dump of the process, oldest first, if there are several.
	Counts []int64 `json:"counts,omitempty"`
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
	// Counts is as in Stacks, and Stayed counts the goroutines that every dump has at this stack.
	Counts []int64 `json:"counts,omitempty"`
	Stayed int64   `json:"stayed,omitempty"`

	Each []dump.Goroutine `json:"-"`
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
		d.Dump = dump.FromProfile(counted)
		d.addEarlierProfiles()
		d.Stacks = stacksOf(d.Dump)
		if full != nil {
			d.Warnings = append(d.Warnings, "the goroutine profile, which has them all, stands in for the dump")
		}
	case full == nil:
	case full.Type == profile.Leak:
		d.Leaks = stacksOf(full)
	default:
		d.Dump, d.Stacks = full, stacksOf(full)
		d.checkElided(d.Stacks)
	}
	// Even then the waits are lost, from which a deadlock shows.
	d.Incomplete = d.Incomplete || full != nil && full.Cut
	if p := d.view(d.file(recording.KindLeak), profile.Leak, ""); p != nil {
		d.Leaks = stacksOf(dump.FromProfile(p))
	}
}

// addEarlierProfiles makes a series of a bundle's instants. A recorder has metrics and a trace for that.
func (d *digester) addEarlierProfiles() {
	if d.recording.Manifest != nil && d.recording.Manifest.Producer != "" {
		return
	}
	var before *dump.Dump
	for file, err := range d.recording.ProfilesOverTime(recording.KindGoroutine) {
		if err != nil {
			continue // it has been reported, or is no loss to the last
		}
		if p := d.view(file, profile.Goroutine, ""); p != nil {
			next := dump.FromProfile(p)
			next.Earlier, d.Dump.Earlier, before = before, before, next
		}
	}
}

func stacksOf(all *dump.Dump) *Stacks {
	const mostIDs = 5
	s := &Stacks{Cause: all.Cause, Groups: []StackGroup{}}
	for _, g := range all.Groups {
		group := StackGroup{
			Place: stack.Place{Func: profile.NoStack}, Count: g.Count, Runtime: g.IsRuntimes(), State: g.State,
			LongestWait: g.LongestWait(), CreatedBy: g.CreatedBy.Place(),
			Truncated: g.Truncated, Stack: g.Stack.Places(), Each: g.Each,
		}
		for _, one := range g.Each[:min(mostIDs, len(g.Each))] {
			group.IDs = append(group.IDs, one.ID)
		}
		if len(g.Stack) > 0 {
			group.Place = group.Stack[max(0, g.Stack.Responsible())]
		}
		s.Goroutines, s.Groups = s.Goroutines+g.Count, append(s.Groups, group)
	}
	if all.Earlier != nil {
		s.addSeries(all)
	}
	return s
}

func (s *Stacks) addSeries(last *dump.Dump) {
	series := last.Series()
	keys, sightings := make([]string, len(last.Groups)), make([]map[uint64]int, len(last.Groups))
	for i, g := range last.Groups {
		keys[i], sightings[i] = g.Key(), map[uint64]int{}
	}
	for _, d := range series {
		s.Counts = append(s.Counts, d.Goroutines)
		byStack := d.ByStack()
		for i := range last.Groups {
			var count int64
			for _, g := range byStack[keys[i]] {
				count += g.Count
				for _, one := range g.Each {
					sightings[i][one.ID]++
					if sightings[i][one.ID] == len(series) {
						s.Groups[i].Stayed++
					}
				}
			}
			s.Groups[i].Counts = append(s.Groups[i].Counts, count)
		}
	}
}
