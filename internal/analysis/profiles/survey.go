package profiles

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/goscope/goscope/internal/analysis/filter"
	"github.com/goscope/goscope/internal/analysis/tasks"
	"github.com/goscope/goscope/internal/base/slab"
	"github.com/goscope/goscope/internal/format/trace"
)

// survey is the first pass that a filter by task or region needs. Two things only show
// after the fact: that a task was handed on, and that a region was open when the trace began.
type survey struct {
	window trace.Window
	// tasks and regions have all the names in the window, and then the chosen ones.
	tasks, regions   nameSet
	handedOn, pooled taskSet
	olderRegions     map[uint64][]trace.NameID // by goroutine id
}

// taskSet is a bit set, 64 tasks to a word.
type taskSet map[trace.TaskID]uint64

func (set taskSet) add(id trace.TaskID)      { set[id/64] |= 1 << (id % 64) }
func (set taskSet) has(id trace.TaskID) bool { return set[id/64]>>(id%64)&1 != 0 }

// nameSet has the tasks of each name. That of a request only shows as it ends.
type nameSet map[trace.NameID]taskSet

// narrow keeps the names that a user means by want.
func (set nameSet) narrow(kind, want string, symbols trace.Symbols) error {
	ids := slices.Sorted(maps.Keys(set))
	err := filter.Keep(&ids, kind, want, symbols.Name)
	maps.DeleteFunc(set, func(id trace.NameID, _ taskSet) bool {
		_, kept := slices.BinarySearch(ids, id)
		return !kept
	})
	return err
}

// scopes returns a maker of the scope that the options ask for, since a reading may start again.
func scopes(ctx context.Context, src trace.Source, opts *Options) (func() profileScope, error) {
	if opts.Filter.Task == "" && opts.Filter.Region == "" {
		return func() profileScope { return wholeWindow{opts.Window} }, nil
	}
	var s *survey
	info, _, err := trace.ReadWindow(ctx, src, opts.Read, opts.Window, func() []trace.Consumer {
		s = &survey{
			window: opts.Window, tasks: nameSet{}, regions: nameSet{},
			handedOn: taskSet{}, pooled: taskSet{}, olderRegions: map[uint64][]trace.NameID{},
		}
		return []trace.Consumer{tasks.NewTracker(opts.Window, s)}
	})
	if err != nil {
		return nil, err
	}
	return func() profileScope { return newScope(s, opts.Filter) }, cmp.Or(
		s.tasks.narrow("task", opts.Filter.Task, info.Symbols),
		s.regions.narrow("region", opts.Filter.Region, info.Symbols),
	)
}

func (*survey) Works(slab.Slot, tasks.Role, trace.TaskID, trace.NameID, trace.Time, int) {}

func (s *survey) Closed(in *tasks.Record) {
	if in.HandedOn {
		s.handedOn.add(in.Task)
	}
	if in.Pooled {
		s.pooled.add(in.Task)
	}
	if in.Older && !in.IsTask {
		s.olderRegions[in.Goroutine] = append(s.olderRegions[in.Goroutine], in.Name)
	}
	switch {
	case !s.window.Touches(in.Start, in.End):
	case !in.IsTask:
		s.regions[in.Name] = nil
	case !in.Older:
		if s.tasks[in.Name] == nil {
			s.tasks[in.Name] = taskSet{}
		}
		s.tasks[in.Name].add(in.Task)
	}
}
