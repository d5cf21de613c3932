package dump

import (
	"slices"
	"strings"
)

// Series returns the dumps of the process up to this one, oldest first.
func (d *Dump) Series() (series []*Dump) {
	for ; d != nil; d = d.Earlier {
		series = append(series, d)
	}
	slices.Reverse(series)
	return series
}

// HasTracebacks reports whether the dump tells of each goroutine, and does not only count them.
func (d *Dump) HasTracebacks() bool { return len(d.Groups) > 0 && d.Groups[0].Each != nil }

// Follows reports whether a dump may be a later one of the same process.
func (d *Dump) Follows(earlier *Dump) bool {
	ended := earlier.Cause != "" && !strings.HasPrefix(earlier.Cause, "panic serving ")
	if ended || d.Goroutines < 2 || d.Type != earlier.Type || d.HasTracebacks() != earlier.HasTracebacks() {
		return false
	}
	if !d.HasTracebacks() {
		before := earlier.ByStack()
		return slices.ContainsFunc(d.Groups, func(g *Group) bool { return before[g.Key()] != nil })
	}
	type sighting struct {
		*Group
		Goroutine
	}
	before := map[uint64]sighting{}
	for _, g := range earlier.Groups {
		for _, one := range g.Each {
			before[one.ID] = sighting{g, one}
		}
	}
	// An id is never used again. Objects on the heap do not move, but those on a stack do, so those get a vote each.
	shared, moved, stayed := false, 0, 0
	for _, g := range d.Groups {
		for _, one := range g.Each {
			old, ok := before[one.ID]
			if !ok || old.Truncated || g.Truncated {
				continue
			}
			if old.CreatedBy != g.CreatedBy || old.Parent != one.Parent {
				return false
			}
			shared = true
			switch {
			case !slices.Equal(old.Stack, g.Stack) || len(g.Stack) == 0 || slices.Max(one.Receivers) == 0:
			case slices.Contains(old.Receivers, slices.Max(one.Receivers)):
				stayed++
			default:
				moved++
			}
		}
	}
	return shared && moved <= stayed
}

// Key is the same for the groups of several dumps that have one stack and creator.
func (g *Group) Key() string {
	var key strings.Builder
	for _, f := range g.Stack {
		// Only some ways of printing a dump show these.
		if !strings.HasPrefix(f.Func, "runtime.") {
			key.WriteString(f.Func + f.Place().FileLine())
		}
	}
	return key.String() + g.State + g.CreatedBy.Place().FileLine()
}

// ByStack returns the groups by their keys.
func (d *Dump) ByStack() map[string][]*Group {
	groups := map[string][]*Group{}
	for _, g := range d.Groups {
		groups[g.Key()] = append(groups[g.Key()], g)
	}
	return groups
}
